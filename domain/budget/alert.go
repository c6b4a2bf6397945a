package budget

import "github.com/allot-project/allot/domain"

// Alert is a threshold that a budget has passed.
type Alert struct {
	Standing
	Percent int
}

// Told has the last alert of each budget. Its JSON form is stored.
type Told map[string]told

type told struct {
	Renews  domain.Date     `json:"renews"`
	Allowed domain.GPUHours `json:"allowed"`
	Percent int             `json:"percent"`
}

// Next returns the alerts that are due, and what has been told once they are sent.
// Each threshold is told once in a period, and again after a raise.
func (t Told) Next(standings []Standing) (next Told, alerts []Alert) {
	next = Told{}
	for _, s := range standings {
		key := s.Owner.Holder.Key() + "/" + s.Owner.User
		last := t[key]
		if last.Renews != s.Renews() || s.Allowed() > last.Allowed || !s.Reached(last.Percent/2) { // a move starts from zero
			last = told{}
		}
		for _, percent := range []int{LowAt, SpentAt} {
			if percent > last.Percent && s.Reached(percent) {
				last, alerts = told{s.Renews(), s.Allowed(), percent}, append(alerts, Alert{s, percent})
			}
		}
		if last.Percent > 0 {
			next[key] = last
		}
	}
	return next, alerts
}
