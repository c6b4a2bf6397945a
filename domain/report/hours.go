package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/allot-project/allot/domain"
)

// Grouping is what GPU-hours are added up by.
type Grouping string

// The groupings.
const (
	GroupByTenant Grouping = "tenant"
	GroupByQueue  Grouping = "queue"
	GroupByUser   Grouping = "user"
	GroupByModel  Grouping = "model"
	GroupByAll    Grouping = "all"
)

// Groupings lists those that tell the user something: a sub-user knows of no tenant and no other user.
func Groupings(a domain.Access) []Grouping {
	if !a.IsManager() {
		return []Grouping{GroupByQueue, GroupByModel, GroupByAll}
	}
	return []Grouping{GroupByTenant, GroupByQueue, GroupByUser, GroupByModel, GroupByAll}
}

// Shows reports whether the grouping's rows name what part is grouped by. A queue comes with its tenant.
func (g Grouping) Shows(part Grouping) bool {
	return g == part || g == GroupByAll || g == GroupByQueue && part == GroupByTenant
}

// GPUHours is one row of GPU-hours. The Time of a grouping's rows adds up to the report's.
type GPUHours struct {
	Subject
	Time CardTime
	// Estimated is the part of Time whose model is an estimate.
	Estimated CardTime
	// Below is the time of a tenant's sub-tenants.
	Below CardTime
	// Unplaced is the time for which quota was held without pods on nodes. It is no part of Time.
	Unplaced CardTime
}

// CardTime is the report's total time on GPUs.
func (u *Usage) CardTime() (total CardTime) {
	for _, row := range u.Hours {
		total += row.Time
	}
	return total
}

// UnplacedTime is the report's total time for which quota of GPUs was held without pods on nodes.
func (u *Usage) UnplacedTime() (total CardTime) {
	for _, row := range u.Hours {
		total += row.Unplaced
	}
	return total
}

func (s *scope) gpuHours(totals map[int64]Sums) []GPUHours {
	by, rows := s.Filter.By, map[Subject]GPUHours{}
	add := func(subject Subject, more GPUHours) {
		row := rows[subject]
		rows[subject] = GPUHours{subject, row.Time + more.Time, row.Estimated + more.Estimated, row.Below + more.Below, row.Unplaced + more.Unplaced}
	}
	for id, sums := range totals {
		series := s.chosen[id]
		if series.Kind != SeriesCards {
			continue
		}
		own := GPUHours{Time: CardTime(sums.Used), Unplaced: CardTime(sums.Unplaced)}
		if series.Estimated {
			own.Estimated = own.Time
		}
		add(s.group(by, series), own)
		for above := series.Tenant.Parent(); by == GroupByTenant && s.lists(above); above = above.Parent() {
			add(s.subject(above, ""), GPUHours{Below: own.Time})
		}
	}
	return slices.SortedFunc(maps.Values(rows), func(a, b GPUHours) int {
		return cmp.Or(cmp.Compare(b.Time+b.Below, a.Time+a.Below), compareSubjects(a.Subject, b.Subject))
	})
}

// lists reports whether a tenant is the reader's, and all of it passes the filter's tenant and queue.
func (s *scope) lists(path domain.TenantPath) bool {
	return s.manages(path) && s.Filter.Queue == "" && (s.Filter.Tenant == "" || path.Passes(s.Filter.Tenant))
}

func (s *scope) group(by Grouping, series Series) Subject {
	switch by {
	case GroupByTenant:
		return s.subject(series.Tenant, "")
	case GroupByQueue:
		return s.subject(series.Tenant, series.Queue)
	case GroupByUser:
		return Subject{User: series.User}
	case GroupByModel:
		return Subject{Model: series.Model}
	default:
		subject := s.subject(series.Tenant, series.Queue)
		subject.User, subject.Model = series.User, series.Model
		return subject
	}
}
