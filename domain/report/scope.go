package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// Filter narrows a report. An empty name means all that the reader may see.
type Filter struct {
	// Tenant takes in all below it. Beside Queue, it tells apart queues that had the same name.
	Tenant, Queue, Pool, User string
	// Resource is the one that is charted.
	Resource domain.Resource
	// By is what the GPU-hours are added up by.
	By Grouping
}

// ListsUsers reports whether the report needs the cards of every user.
func (f Filter) ListsUsers() bool { return f.User == "" && f.By.Shows(GroupByUser) }

// Choices is what a reader can narrow a report to, each in order.
type Choices struct {
	Tenants, Queues, Pools []string
	Resources              []domain.Resource
}

// scope is the part of a cluster's history that one reader has asked for and may see.
type scope struct {
	Filter  Filter
	Choices Choices

	state  *domain.State
	access domain.Access
	// visible is all that the reader may see, and chosen what passes the filter, whatever the user.
	visible, chosen map[int64]Series
	// tenantWaits has the SeriesTenantWaits of the tenants that the reader manages.
	tenantWaits map[domain.TenantPath]int64
}

// newScope picks from a cluster's series, which are keyed by ID. A name
// that the reader cannot see is not found. It takes over the map.
func newScope(state *domain.State, access domain.Access, filter Filter, all map[int64]Series) (*scope, error) {
	s := &scope{Filter: filter, state: state, access: access, visible: all, tenantWaits: map[domain.TenantPath]int64{}}
	maps.DeleteFunc(s.visible, func(_ int64, series Series) bool { return !s.sees(series) })
	s.preferTotals()
	s.Filter.By = cmp.Or(filter.By, GroupByQueue)
	s.Choices = s.choices()
	s.Filter.Resource = cmp.Or(filter.Resource, s.usualResource())

	for _, named := range []struct {
		thing, name string
		choices     []string
	}{{"tenant", filter.Tenant, s.Choices.Tenants}, {"queue", filter.Queue, s.Choices.Queues}, {"pool", filter.Pool, s.Choices.Pools}} {
		if named.name != "" && !slices.Contains(named.choices, named.name) {
			return nil, domain.NotFound(named.thing, named.name)
		}
	}
	if !slices.Contains(s.Choices.Resources, s.Filter.Resource) {
		return nil, domain.NotFound("resource", string(filter.Resource))
	}
	s.choose()
	return s, nil
}

func (s *scope) manages(path domain.TenantPath) bool { return s.access.Reaches(path) }

// current reports whether the plan still has the queue, or else the tenant, in this place.
func (s *scope) current(path domain.TenantPath, queue string) bool {
	h := domain.TenantHolder(path.Name())
	if queue != "" {
		h = domain.QueueHolder(queue)
	}
	return s.state.Plan.Has(h) && s.state.Plan.PathOf(h) == path
}

// sees lets managers see all that was recorded below their tenants, and
// members their queues' totals and their own part.
func (s *scope) sees(series Series) bool {
	if s.manages(series.Tenant) {
		return true
	}
	me := s.access.User().Name
	return (series.Kind == SeriesAllotment || series.User == me) &&
		s.state.Plan.Queues[series.Queue].HasMember(me) && s.current(series.Tenant, series.Queue)
}

// withoutNamesake keeps what a removed user left under the reader's name out of a report. A sub-user's period begins
// with their account if it can. Any other that reaches back further loses the series that only the name opens.
func (s *scope) withoutNamesake(p Period, h History, end time.Time) Period {
	me := s.access.User()
	if !p.From.Before(me.OwnSince()) {
		return p
	}
	if from := h.around(me.OwnSince(), end).To; from.Before(p.To) && !s.access.IsManager() {
		return Period{from.In(p.From.Location()), p.To}
	}
	byName := func(_ int64, series Series) bool { return series.User == me.Name && !s.manages(series.Tenant) }
	maps.DeleteFunc(s.visible, byName)
	maps.DeleteFunc(s.chosen, byName)
	return p
}

// preferTotals lets a queue's total stand in for the series of its users, wherever the report does not tell them apart.
func (s *scope) preferTotals() {
	for id, series := range s.visible {
		keep, added := true, s.Filter.User == "" && s.manages(series.Tenant)
		switch series.Kind {
		case SeriesTenantWaits:
			s.tenantWaits[series.Tenant], keep = id, false
		case SeriesQueueWaits:
			series.Kind = SeriesWaits
		case SeriesQueueCards:
			series.Kind, keep = SeriesCards, !s.Filter.ListsUsers()
		case SeriesWaits:
			keep = !added
		case SeriesCards:
			keep = !added || s.Filter.ListsUsers()
		default:
			continue
		}
		if s.visible[id] = series; !keep {
			delete(s.visible, id)
		}
	}
}

func (s *scope) choices() Choices {
	tenants, queues, pools := s.access.Tenants(), []string{}, s.access.Pools()
	resources := map[domain.Resource]bool{domain.GPU: true, domain.SharedGPU: true, domain.CPU: true, domain.Memory: true}
	for name, queue := range s.state.Plan.Queues {
		if s.access.Sees(domain.QueueHolder(name)) {
			queues, pools = append(queues, name), slices.AppendSeq(pools, maps.Keys(queue.Allocations))
		}
	}
	for _, series := range s.visible {
		if series.Kind != SeriesAllotment {
			continue
		}
		pools, resources[series.Resource] = append(pools, series.Pool), true
		if series.Queue == "" {
			tenants = append(tenants, series.Tenant.Name())
		} else {
			queues = append(queues, series.Queue)
		}
	}
	return Choices{domain.SortedSet(tenants), domain.SortedSet(queues), domain.SortedSet(pools), domain.SortedResources(resources)}
}

// usualResource is the first that the chosen queue and pool have had.
func (s *scope) usualResource() domain.Resource {
	had := map[domain.Resource]bool{}
	for _, series := range s.visible {
		if series.Kind == SeriesAllotment && matches(s.Filter.Queue, series.Queue) && matches(s.Filter.Pool, series.Pool) {
			had[series.Resource] = true
		}
	}
	return append(domain.SortedResources(had), domain.GPU)[0]
}

func matches(wanted, name string) bool { return wanted == "" || wanted == name }

func (s *scope) choose() {
	f, place := s.Filter, s.queueTenant()
	// A waiting job is in no pool, so a pool has all the waits of its queues.
	inPool := map[queuePlace]bool{}
	for _, series := range s.visible {
		if matches(f.Pool, series.Pool) {
			inPool[series.place()] = true
		}
	}
	s.chosen = s.visible
	if f.Tenant+f.Queue+f.Pool == "" {
		return
	}
	s.chosen = maps.Clone(s.visible)
	maps.DeleteFunc(s.chosen, func(_ int64, series Series) bool {
		inTenant := series.Tenant == place || place == "" && (f.Tenant == "" || series.Tenant.Passes(f.Tenant))
		return !inTenant || !matches(f.Queue, series.Queue) || !inPool[series.place()] || series.Pool != "" && !matches(f.Pool, series.Pool)
	})
}

// queueTenant decides which of the queues that have had the filter's name is
// meant: one directly in the filter's tenant, or else today's. It may be neither.
func (s *scope) queueTenant() domain.TenantPath {
	if s.Filter.Queue == "" {
		return ""
	}
	var place domain.TenantPath
	if h := domain.QueueHolder(s.Filter.Queue); s.access.Sees(h) {
		place = s.state.Plan.PathOf(h)
	}
	for _, series := range s.visible {
		if series.Queue == s.Filter.Queue && series.Tenant.Name() == s.Filter.Tenant && place.Name() != s.Filter.Tenant {
			place = series.Tenant
		}
	}
	return place
}

func seriesIDs(all map[int64]Series, wanted func(Series) bool) []int64 {
	var ids []int64
	for id, series := range all {
		if wanted(series) {
			ids = append(ids, id)
		}
	}
	return ids
}

// ofUser lists the chosen series of a kind that are the filter's user's, or anyone's if it has none.
func (s *scope) ofUser(kind SeriesKind) []int64 {
	return seriesIDs(s.chosen, func(series Series) bool {
		return series.Kind == kind && matches(s.Filter.User, series.User) && matches(string(series.Resource), string(s.Filter.Resource))
	})
}

// chartedWaits lists the fewest series that add up to the chosen waits.
func (s *scope) chartedWaits() []int64 {
	ids := s.ofUser(SeriesWaits)
	if s.Filter.User != "" {
		return ids
	}
	partly := map[domain.TenantPath]bool{}
	for id, series := range s.visible {
		if _, chosen := s.chosen[id]; series.Kind == SeriesWaits && !chosen {
			for path := series.Tenant; path != ""; path = path.Parent() {
				partly[path] = true
			}
		}
	}
	for i, id := range ids {
		for path := s.chosen[id].Tenant; s.tenantWaits[path] != 0 && !partly[path]; path = path.Parent() {
			ids[i] = s.tenantWaits[path]
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

type queuePlace struct {
	tenant domain.TenantPath
	queue  string
}

func (s Series) place() queuePlace { return queuePlace{s.Tenant, s.Queue} }

// charted lists the allotments whose sum is the chart's subject: the topmost of
// those chosen or, for a user, the queues that they have been in.
func (s *scope) charted() []int64 {
	tenants, usersQueues := map[domain.TenantPath]bool{}, map[queuePlace]bool{}
	for _, series := range s.chosen {
		if series.Queue == "" {
			tenants[series.Tenant] = true
		} else if series.User == s.Filter.User {
			usersQueues[series.place()] = true
		}
	}
	return seriesIDs(s.chosen, func(series Series) bool {
		switch {
		case series.Kind != SeriesAllotment || series.Resource != s.Filter.Resource:
			return false
		case s.Filter.User != "":
			return usersQueues[series.place()]
		case series.Queue == "":
			return series.Tenant.Name() == domain.RootTenant || !tenants[series.Tenant.Parent()]
		default:
			return !tenants[series.Tenant]
		}
	})
}
