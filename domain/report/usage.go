package report

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// Reader is a cluster's stored usage. Cuts are moments in order, with one result for the time between each two.
type Reader interface {
	// Sampled counts the minutes that have a sample.
	Sampled(cuts []time.Time) ([]domain.Amount, error)
	// OverTime adds some series together.
	OverTime(series []int64, cuts []time.Time) ([]Sums, error)
	// Totals has those of some series that were sampled in a period.
	Totals(series []int64, period Period) (map[int64]Sums, error)
}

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

// Usage is what one reader may see of a period. It holds on to no state, so it can be kept.
type Usage struct {
	// Filter and Choice are as they were asked for, with their defaults.
	Filter  Filter
	Choice  PeriodChoice
	Choices Choices
	History History
	// Total is the sum of Points, each of which is at most PointWidth long.
	Total      Point
	Points     []Point
	PointWidth time.Duration

	// Queues has the use of the charted resource, and the waits, of each queue that has had either, by name.
	Queues []QueueUsage
	// Hours adds up the time on GPUs by the filter's grouping, the most first.
	Hours []GPUHours
	// Findings has the queues that starved and the guarantees that sat idle, the
	// worst first, among the allocations that the reader can change today.
	Findings []Finding
}

// Ask is a report that someone wants.
type Ask struct {
	Access domain.Access
	Filter Filter
	Period PeriodChoice
}

// Report reads a period of a cluster's series, which are keyed by ID, and takes over their map. A name that
// the reader cannot see is not found. If the period has Problems, the report that comes with them has no figures.
func (h History) Report(state *domain.State, ask Ask, series map[int64]Series, read Reader, now time.Time) (*Usage, error) {
	s, err := newScope(state, ask.Access, ask.Filter, series)
	if err != nil {
		return nil, err
	}
	u := &Usage{Filter: s.Filter, Choices: s.Choices, History: h, Choice: ask.Period.WithDefault(h, now)}
	period, err := u.Choice.Period(h, state.Plan.Calendar(), now)
	if err != nil {
		return u, err
	}
	period = s.withoutNamesake(period, h, h.end(now))
	u.Total.Period, u.PointWidth = period, period.PointWidth(h, h.end(now))
	if u.Points, err = s.points(read, h.points(period, u.PointWidth, h.end(now))); err != nil {
		return nil, err
	}
	for _, point := range u.Points {
		u.Total.Sums = u.Total.Plus(point.Sums)
	}
	totals, err := read.Totals(slices.Concat(s.ofUser(SeriesCards), s.ofUser(SeriesWaits), s.ownUse(),
		seriesIDs(s.chosen, func(series Series) bool { return series.Kind == SeriesAllotment && series.Queue != "" })), period)
	u.Queues, u.Hours, u.Findings = s.queues(totals), s.gpuHours(totals), s.findings(totals)
	return u, err
}

// ownUse lists the series that stand in for the queues' use when the report is about one user.
func (s *scope) ownUse() []int64 {
	if s.Filter.User == "" {
		return nil
	}
	return s.ofUser(SeriesUser)
}

// narrowed gives a user's use and limit, beside their queue's guarantee.
func (s *scope) narrowed(queue, user Sums) Sums {
	if s.Filter.User == "" {
		return queue
	}
	return Sums{Used: user.Used, Unplaced: user.Unplaced, Guaranteed: queue.Guaranteed, Reachable: queue.Reachable.Minus(user.Withheld)}
}

func (s *scope) points(read Reader, periods []Period) ([]Point, error) {
	if len(periods) == 0 {
		return nil, nil
	}
	cuts := []time.Time{periods[0].From}
	for _, period := range periods {
		cuts = append(cuts, period.To)
	}
	sampled, sampledErr := read.Sampled(cuts)
	allotments, allotmentsErr := read.OverTime(s.charted(), cuts)
	own, ownErr := read.OverTime(s.ownUse(), cuts)
	waits, waitsErr := read.OverTime(s.chartedWaits(), cuts)
	if err := errors.Join(sampledErr, allotmentsErr, ownErr, waitsErr); err != nil {
		return nil, err
	}
	points := make([]Point, len(periods))
	for i, period := range periods {
		points[i] = Point{period, s.narrowed(allotments[i], own[i]).Plus(waits[i])}
		points[i].Sums.Minutes = sampled[i]
	}
	return points, nil
}

// Demo reports whether any of the period is made up.
func (u *Usage) Demo() bool {
	return u.Total.From.Before(u.History.DemoUntil) && u.Total.To.After(u.History.Began)
}

func (s *scope) subject(path domain.TenantPath, queue string) Subject {
	subject := Subject{Queue: queue, Former: !s.current(path, queue)}
	if s.manages(path) {
		subject.Tenant = path.Name()
	}
	return subject
}

func compareSubjects(a, b Subject) int {
	return cmp.Or(cmp.Compare(a.Queue, b.Queue), cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.User, b.User), cmp.Compare(a.Model, b.Model))
}

func (s *scope) queues(totals map[int64]Sums) []QueueUsage {
	byKind := map[queuePlace]map[SeriesKind]Sums{}
	for id, sums := range totals {
		series := s.chosen[id]
		if place := series.place(); matches(string(series.Resource), string(s.Filter.Resource)) {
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
		if used || waited || given && s.Filter.User == "" {
			total := s.narrowed(sums[SeriesAllotment], sums[SeriesUser]).Plus(sums[SeriesWaits])
			queues = append(queues, QueueUsage{s.subject(place.tenant, place.queue), total})
		}
	}
	slices.SortFunc(queues, func(a, b QueueUsage) int { return compareSubjects(a.Subject, b.Subject) })
	return queues
}
