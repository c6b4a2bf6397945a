package app

import (
	"cmp"
	"slices"

	"github.com/allot-project/allot/domain"
)

// MaxStandings is how many queues Standings returns.
const MaxStandings = 12

// Standing is what a tenant or queue uses against its guarantee, over all its pools.
type Standing struct {
	Holder domain.Holder
	// Depth counts the tenants above it that are listed too.
	Depth int
	// Resource is the first that it uses or is guaranteed, and GPUs come first.
	Resource         domain.Resource
	Used, Guaranteed domain.Amount
}

var acceleratorsFirst = domain.Memo(func(s *domain.State) []domain.Resource {
	all := s.Capacity.Resources
	return append(domain.Keep(all, domain.Resource.IsAccelerator), slices.DeleteFunc(slices.Clone(all), domain.Resource.IsAccelerator)...)
})

func standingOf(s *domain.State, h domain.Holder) Standing {
	used, allotments := s.Uses.Held(h).Used, s.Capacity.AllotmentsOf(h)
	for _, r := range acceleratorsFirst(s) {
		if guaranteed := domain.Sum(domain.Collect(allotments, r, domain.Guaranteed)); used[r] > 0 || guaranteed > 0 {
			return Standing{Holder: h, Resource: r, Used: used[r], Guaranteed: guaranteed}
		}
	}
	return Standing{Holder: h, Resource: domain.GPU}
}

// largerFirst goes by the resource, since amounts of different ones cannot be compared, but puts the idle last.
func largerFirst(a, b Standing) int {
	return cmp.Or(cmp.Compare(min(b.Used, 1), min(a.Used, 1)), domain.CompareResources(a.Resource, b.Resource),
		cmp.Compare(b.Used, a.Used), cmp.Compare(b.Guaranteed, a.Guaranteed), cmp.Compare(a.Holder.Name, b.Holder.Name))
}

var queueStandingsOf = domain.Memo(func(s *domain.State) (all []Standing) {
	for name := range s.Plan.Queues {
		all = append(all, standingOf(s, domain.QueueHolder(name)))
	}
	slices.SortFunc(all, largerFirst)
	return all
})

// Standings returns the queues that use the most among those that the user manages, each under its tenants.
// It also counts the queues that are left out.
func (s Scope) Standings() (standings []Standing, omitted int) {
	queues := domain.Keep(queueStandingsOf(s.State), func(q Standing) bool { return s.Access.Manages(q.Holder) })
	shown := queues[:min(len(queues), MaxStandings)]

	// What lies directly under the root, or under a tenant that the user may not see, is at the top.
	const top = ""
	below, listed := map[string][]Standing{}, map[string]bool{}
	for _, standing := range shown {
		for {
			parent := s.Plan.Parent(standing.Holder)
			if parent == domain.RootTenant || !s.Access.Divides(parent) {
				parent = top
			}
			below[parent] = append(below[parent], standing)
			if parent == top || listed[parent] {
				break
			}
			listed[parent], standing = true, standingOf(s.State, domain.TenantHolder(parent))
		}
	}
	var descend func(tenant string, depth int)
	descend = func(tenant string, depth int) {
		for _, standing := range slices.SortedFunc(slices.Values(below[tenant]), largerFirst) {
			standing.Depth = depth
			standings = append(standings, standing)
			if !standing.Holder.IsQueue() {
				descend(standing.Holder.Name, depth+1)
			}
		}
	}
	descend(top, 0)
	return standings, len(queues) - len(shown)
}
