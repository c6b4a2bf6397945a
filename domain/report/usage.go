package report

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// SumQuery asks for some buckets of some series, added up for each series' ID
// or, if OverTime is set, for each bucket's start in Unix time.
type SumQuery struct {
	Series   []int64
	Buckets  []Bucket
	OverTime bool
}

// Reader answers a SumQuery from storage.
type Reader func(SumQuery) (map[int64]Sums, error)

// Point is a report's subject over some time. Its Minutes are those that
// were sampled; without any it is a gap, and its other sums mean nothing.
type Point struct {
	Period
	Sums
}

// Sampled is how many of the point's minutes have a sample.
func (p Point) Sampled() domain.Amount { return p.Sums.Minutes }

// Missing is how many have none.
func (p Point) Missing() domain.Amount { return p.Period.Minutes().Minus(p.Sampled()) }

// Coverage is the sampled part, rounded down so that only the whole reads as 100%.
func (p Point) Coverage() domain.Percent {
	return domain.Percent(p.Sampled().Scale(domain.Amount(domain.Whole), p.Period.Minutes()))
}

// Subject is whom a row of a report is about. Fields that do not apply are empty.
type Subject struct {
	// Tenant is empty too where the reader does not manage it.
	Tenant, Queue, User, Model string
	// Former is set if the plan no longer has the queue, or else the tenant, in that place.
	Former bool
}

// QueueUsage is one queue over a report's period.
type QueueUsage struct {
	Subject
	Sums
}

// Usage is what one reader may see of a period.
type Usage struct {
	*Scope
	History History
	// Choice is the period as it was asked for, with its default.
	Choice PeriodChoice
	// Total is the sum of Points, each of which is at most PointWidth long.
	Total      Point
	Points     []Point
	PointWidth time.Duration

	// totals has the chosen series that were sampled in the period.
	totals map[int64]Sums
}

// Report reads a period. If the choice has Problems, the report that comes with them has no figures.
func (s *Scope) Report(read Reader, history History, choice PeriodChoice, now time.Time) (*Usage, error) {
	r := &Usage{Scope: s, History: history, Choice: choice.WithDefault(history, now)}
	period, err := r.Choice.Period(history, s.state.Plan.Calendar(), now)
	if err != nil {
		return r, err
	}
	r.Total.Period, r.PointWidth = period, period.PointWidth(history, history.end(now))
	if err := r.readPoints(read, history.end(now)); err != nil {
		return nil, err
	}
	ids := slices.Concat(s.ofUser(SeriesCards), s.ofUser(SeriesWaits), s.ownUse(),
		seriesIDs(s.chosen, func(series Series) bool { return series.Kind == SeriesAllotment && series.Queue != "" }))
	r.totals, err = read(SumQuery{Series: ids, Buckets: history.Buckets(period, Day)})
	return r, err
}

// ownUse lists the series that stand in for the queues' use when the report is about one user.
func (s *Scope) ownUse() []int64 {
	if s.Filter.User == "" {
		return nil
	}
	return s.ofUser(SeriesUser)
}

// narrowed gives a user's use and limit, beside their queue's guarantee.
func (s *Scope) narrowed(queue, user Sums) Sums {
	if s.Filter.User == "" {
		return queue
	}
	return Sums{Used: user.Used, Unplaced: user.Unplaced, Guaranteed: queue.Guaranteed, Reachable: queue.Reachable.Minus(user.Withheld)}
}

func (u *Usage) readPoints(read Reader, now time.Time) error {
	var buckets []Bucket
	periods := u.History.points(u.Total.Period, u.PointWidth, now)
	for _, period := range periods {
		buckets = append(buckets, u.History.Buckets(period, u.PointWidth)...)
	}
	coverage, coverageErr := read(SumQuery{u.coverage(), buckets, true})
	allotments, allotmentsErr := read(SumQuery{u.charted(), buckets, true})
	own, ownErr := read(SumQuery{u.ownUse(), buckets, true})
	waits, waitsErr := read(SumQuery{u.ofUser(SeriesWaits), buckets, true})
	for _, period := range periods {
		point := Point{Period: period}
		for ; len(buckets) > 0 && buckets[0].Start.Before(period.To); buckets = buckets[1:] {
			at := buckets[0].Start.Unix()
			sums := u.narrowed(allotments[at], own[at]).Plus(waits[at])
			sums.Minutes = coverage[at].Minutes
			point.Sums = point.Plus(sums)
		}
		u.Points, u.Total.Sums = append(u.Points, point), u.Total.Plus(point.Sums)
	}
	return errors.Join(coverageErr, allotmentsErr, ownErr, waitsErr)
}

// Demo reports whether any of the period is made up.
func (u *Usage) Demo() bool {
	return u.Total.From.Before(u.History.DemoUntil) && u.Total.To.After(u.History.Began)
}

func (s *Scope) subject(path domain.TenantPath, queue string) Subject {
	subject := Subject{Queue: queue, Former: !s.current(path, queue)}
	if s.manages(path) {
		subject.Tenant = path.Name()
	}
	return subject
}

func compareSubjects(a, b Subject) int {
	return cmp.Or(cmp.Compare(a.Queue, b.Queue), cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.User, b.User), cmp.Compare(a.Model, b.Model))
}

// Queues returns the use of the charted resource, and the waits, of each queue that has had either, by name.
func (u *Usage) Queues() []QueueUsage {
	byKind := map[queuePlace]map[SeriesKind]Sums{}
	for id, sums := range u.totals {
		series := u.chosen[id]
		if place := series.place(); matches(string(series.Resource), string(u.Filter.Resource)) {
			if byKind[place] == nil {
				byKind[place] = map[SeriesKind]Sums{}
			}
			byKind[place][series.Kind] = byKind[place][series.Kind].Plus(sums)
		}
	}
	var queues []QueueUsage
	for place, sums := range byKind {
		_, given := sums[SeriesAllotment]
		_, used := sums[SeriesUser]
		_, waited := sums[SeriesWaits]
		if used || waited || given && u.Filter.User == "" {
			total := u.narrowed(sums[SeriesAllotment], sums[SeriesUser]).Plus(sums[SeriesWaits])
			queues = append(queues, QueueUsage{u.subject(place.tenant, place.queue), total})
		}
	}
	slices.SortFunc(queues, func(a, b QueueUsage) int { return compareSubjects(a.Subject, b.Subject) })
	return queues
}
