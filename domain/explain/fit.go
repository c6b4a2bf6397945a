package explain

import (
	"cmp"
	"slices"
	"sort"

	"github.com/allot-project/allot/domain"
)

// QueueFit is what would become of a job in one queue.
type QueueFit struct {
	Queue string
	// Placement is the best of the queue's pools, and Others are the rest in order of preference.
	Placement
	Others []Placement
	// NeedsSelector is set if the scheduler, left to itself, might send the job elsewhere.
	NeedsSelector bool
}

// CompareFits puts the better queue first: by verdict, then the shorter line
// for a job that waits, then the one in which the job is safe from eviction.
func CompareFits(a, b QueueFit) int {
	cost := func(f QueueFit) int {
		switch {
		case f.Verdict == Waits:
			return f.Route.Ahead
		case f.Borrows:
			return 1
		default:
			return 0
		}
	}
	return cmp.Or(cmp.Compare(a.Verdict.rank(), b.Verdict.rank()), cmp.Compare(cost(a), cost(b)))
}

// Fitter answers "will it fit?" for one shape, one reader and the queues of one cluster.
type Fitter struct {
	state    *domain.State
	forecast Forecast
	access   domain.Access
	shape    Shape
}

// NewFitter looks at no node yet. Each pool's are looked at once, so that each queue's answer is cheap.
func NewFitter(state *domain.State, forecast Forecast, access domain.Access, shape Shape) *Fitter {
	return &Fitter{state: state, forecast: forecast, access: access, shape: shape}
}

// Fit answers for one queue.
func (f *Fitter) Fit(queue string) QueueFit {
	var placements []Placement
	for _, allotment := range f.state.PreferredAllotments(queue) {
		nodes := surveyOf(f.state, allotment.Pool, f.shape)
		placement := f.waiter(f.shape, queue, nodes).place(f.forecast, allotment, nodes)
		if placement.Verdict != NeverStarts {
			placement.Nodes = nodes.best()
		}
		placements = append(placements, placement)
	}
	if len(placements) == 0 {
		return QueueFit{Queue: queue, Placement: Placement{Verdict: NeverStarts, Limit: *wait(WaitNeverFits, "The queue has no allocation in any pool.")}}
	}
	best := bestOf(placements)
	fit := QueueFit{Queue: queue, Placement: best, NeedsSelector: strays(best, placements) || best.Route.AlwaysSelect && best.Verdict != NeverStarts}
	fit.Others = slices.DeleteFunc(placements, func(p Placement) bool { return p.Pool == best.Pool })
	return fit
}

// waiter has the reader's own job in their queues, and that of a member without a policy in any other.
func (f *Fitter) waiter(shape Shape, queue string, nodes *survey) waiter {
	user := f.access.User().Name
	if !f.state.Plan.Queues[queue].HasMember(user) {
		user = domain.DefaultUser
	}
	return newWaiter(f.state, shape.job(queue, user, nodes.cards()), f.access.Sees)
}

// Headroom returns the most replicas that would start now where a job does, and the limit that one more would meet.
func (f *Fitter) Headroom(fit QueueFit) (domain.Amount, Wait) {
	a, nodes := f.state.Capacity.Allotment(fit.Pool, domain.QueueHolder(fit.Queue)), surveyOf(f.state, fit.Pool, f.shape)
	limitAt := func(count int) *Wait {
		shape := f.shape
		shape.Replicas = domain.Amount(count)
		w := f.waiter(shape, fit.Queue, nodes)
		return cmp.Or(w.overQuota(), w.inPool(a))
	}
	most := sort.Search(int(nodes.free.most()), func(count int) bool { return limitAt(count+1) != nil })
	limit := limitAt(most + 1)
	switch {
	case limit == nil && nodes.roomOnceGrown() > domain.Amount(most):
		limit = wait(WaitGrowing, "More would start once pool %s has grown.", domain.Quote(fit.Pool))
	case limit == nil || limit.Kind == WaitReclaiming || limit.Kind == WaitOtherResource:
		limit = wait(WaitPoolFull, "Nothing more is free for it on the nodes of pool %s.", domain.Quote(fit.Pool))
	}
	return domain.Amount(most), *limit
}

// Choices is what a job can ask for in some queues, beside the standard resources. Each list is in order.
type Choices struct {
	Models []string
	// Resources are MIG slices, other accelerators and whatever else nodes offer.
	Resources []string
	// Levels are the labels of racks and zones.
	Levels []string
}

// Add adds what the pools of the named queues have.
func (c *Choices) Add(s *domain.State, queues []string) {
	pools := map[string]bool{}
	for _, queue := range queues {
		for pool := range s.Plan.Queues[queue].Allocations {
			pools[pool] = true
		}
	}
	for _, pool := range s.Capacity.Pools {
		if !pools[pool.Name] {
			continue
		}
		for _, model := range pool.Models() {
			if model.Model != "" {
				c.Models = append(c.Models, model.Model)
			}
		}
		for r, amount := range pool.Installed {
			if amount > 0 && !slices.Contains(domain.StandardResources(), r) {
				c.Resources = append(c.Resources, string(r))
			}
		}
		c.Levels = append(c.Levels, s.Plan.Pools[pool.Name].Topology...)
	}
	for _, list := range []*[]string{&c.Models, &c.Resources, &c.Levels} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
}
