package replay

import (
	"cmp"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/timed"
	"github.com/allot-project/allot/domain/whatif"
)

const (
	// maxTrials is how many plans a search replays, and maxDonors from how many others it tries to take in one round.
	maxTrials = 60
	maxDonors = 3
)

// Search looks for the minimums and weights in a pool that shorten the worst queue's wait.
type Search struct {
	// State has the present plan. Only what Access manages is changed, and only those queues' waits count.
	State  *domain.State
	Access domain.Access
	Pool   string
	Period domain.Interval
	Jobs   Jobs
	// Pace is called often with the part of the work that is done. Its error ends the search.
	Pace func(done float64) error

	resource domain.Resource
	nodes    []domain.Node
	tried    map[string]bool
}

// trial is a plan, and the pool's queues under it, the longest wait first.
type trial struct {
	state *domain.State
	waits []whatif.QueueWait
	// waited adds up all waits. It tells apart plans that have the same worst one.
	waited float64
}

func (t trial) worst() whatif.QueueWait {
	if len(t.waits) == 0 {
		return whatif.QueueWait{}
	}
	return t.waits[0]
}

func (t trial) beats(other trial) bool {
	return cmp.Or(cmp.Compare(t.worst().Seconds, other.worst().Seconds), cmp.Compare(t.waited, 0.99*other.waited)) < 0
}

// Suggest fits a plan on the first half of the period, and tries it on the second, which the search never sees.
// It returns the present plan if it finds no better one.
func (s Search) Suggest() (domain.Plan, *whatif.PlanSuggestion, error) {
	s.resource, s.tried = mainResource(s.State.Capacity.Pool(s.Pool)), map[string]bool{}
	_, s.nodes, _ = whatif.NodesForReplay(s.State, nil)
	middle := s.Period.From.Add(s.Period.Until.Sub(s.Period.From) / 2)
	fitted, heldOut := domain.Interval{From: s.Period.From, Until: middle}, domain.Interval{From: middle, Until: s.Period.Until}

	present, err := s.try(s.State, fitted)
	if err != nil {
		return domain.Plan{}, nil, err
	}
	best, err := s.climb(present, fitted)
	if err != nil {
		return domain.Plan{}, nil, err
	}
	if !(whatif.WorstWait{Before: present.worst(), After: best.worst()}).Gains() {
		best = present
	}
	before, err := s.try(s.State, heldOut)
	if err != nil {
		return domain.Plan{}, nil, err
	}
	after, err := s.try(best.state, heldOut)
	return best.state.Plan, &whatif.PlanSuggestion{
		Pool: s.Pool, Resource: s.resource, Settings: s.settingsOf(best.state), Tried: len(s.tried),
		Fitted:  whatif.WorstWait{Period: fitted, Before: present.worst(), After: best.worst()},
		HeldOut: whatif.WorstWait{Period: heldOut, Before: before.worst(), After: after.worst()},
	}, err
}

// mainResource is what a pool is divided by: its cards, or else its cores.
func mainResource(pool *domain.PoolCapacity) domain.Resource {
	for _, r := range pool.Resources {
		if r.IsAccelerator() && pool.Installed[r] > 0 {
			return r
		}
	}
	return domain.CPU
}

// climb takes the best of the steps that help the worst queue, for as long as one does.
func (s Search) climb(best trial, period domain.Interval) (trial, error) {
	for improved := true; improved && best.worst().Seconds > 0; {
		from := best
		for _, division := range s.stepsFrom(from) {
			state, allowed := s.apply(from.state, division)
			if !allowed || len(s.tried) >= maxTrials {
				continue
			}
			s.tried[domain.Fingerprint(state.Plan)] = true
			next, err := s.try(state, period)
			if err != nil {
				return best, err
			}
			if next.beats(best) {
				best = next
			}
		}
		improved = best.state != from.state
	}
	return best, nil
}

func (s Search) try(state *domain.State, period domain.Interval) (trial, error) {
	pace := func(time.Time) error { return s.Pace(float64(len(s.tried)) / maxTrials) }
	side, err := Play(Setup{Plan: state.Plan, Nodes: s.nodes, Period: period, Pace: pace}, s.Jobs)
	t := trial{state: state}
	for a := range state.Capacity.Pool(s.Pool).Root.All() {
		if a.Holder.IsQueue() && s.Access.Manages(a.Holder) {
			figures := side.Queues[a.Holder.Name]
			t.waited += figures.WaitMean * float64(figures.Waits)
			if canStart := state.Plan.Queues[a.Holder.Name].State != domain.QueueHeld; canStart { // no division helps one that is held
				t.waits = append(t.waits, whatif.QueueWait{Queue: a.Holder.Name, Seconds: figures.WaitP95})
			}
		}
	}
	slices.SortStableFunc(t.waits, func(a, b whatif.QueueWait) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return t, err
}

// stepsFrom lists changes in the worst queue's favour: minimum from what nobody has or from those who wait least, and more weight.
func (s Search) stepsFrom(t trial) (divisions [][]domain.AllocationChange) {
	r, allotment := s.resource, func(queue string) *domain.Allotment {
		return t.state.Capacity.Allotment(s.Pool, domain.QueueHolder(queue))
	}
	worst := allotment(t.worst().Queue)
	take := func(donor *domain.Allotment, spare domain.Amount) {
		spare = min(spare, worst.Figures.Of(r).Reachable.Minus(worst.Figures.Of(r).Min)) // more would pass its maximum or quota
		for _, parts := range []domain.Amount{1, 2, 4} {
			if amount := spare / parts / r.Unit() * r.Unit(); amount > 0 {
				divisions = append(divisions, s.changesOf(domain.Move(donor, worst, r, amount)))
			}
		}
	}
	for above := worst.Parent; above != nil && s.Access.Divides(above.Holder.Name); above = above.Parent {
		take(above, above.Figures.Of(r).Min.Minus(above.Claimed(r)))
	}
	donors := 0
	for _, other := range slices.Backward(t.waits[1:]) {
		donor := allotment(other.Queue)
		if f := donor.Figures.Of(r); f.Min > f.Reserve && donors < maxDonors {
			donors++
			take(donor, f.Min-f.Reserve)
		}
	}
	for a := worst; s.Access.Manages(a.Holder); a = a.Parent {
		for _, factor := range []int{2, 8} {
			if weight := min(a.Weight*factor, domain.MaxWeight); weight > a.Weight && len(a.Parent.Children) > 1 {
				divisions = append(divisions, []domain.AllocationChange{{Holder: a.Holder, Pool: s.Pool, Weight: domain.Some(&weight)}})
			}
		}
	}
	return divisions
}

func (s Search) changesOf(p domain.Proposal) (changes []domain.AllocationChange) {
	for column, amounts := range map[domain.Column]map[domain.Holder]domain.Amount{domain.ColumnMin: p.Min, domain.ColumnReserved: p.Reserved} {
		for h, amount := range amounts {
			shares := map[domain.Column]map[domain.Resource]*domain.Share{column: {s.resource: {Amount: amount}}}
			changes = append(changes, domain.AllocationChange{Holder: h, Pool: s.Pool, Shares: shares})
		}
	}
	return changes
}

// apply reports whether a step leads to a new plan that the user could save, and that keeps every reserve.
func (s Search) apply(from *domain.State, changes []domain.AllocationChange) (*domain.State, bool) {
	plan := from.Plan.Clone()
	problems := domain.PoolDivision{Pool: s.Pool, Allocations: changes}.Apply(plan, from, s.Access)
	if len(problems) > 0 || s.tried[domain.Fingerprint(plan)] || s.Access.Permit(plan) != nil || len(s.Access.Violations(s.State, plan)) > 0 {
		return nil, false
	}
	state := s.State.With(plan, s.State.Inventory)
	for a := range s.State.Capacity.Pool(s.Pool).Root.All() {
		if state.Capacity.Allotment(s.Pool, a.Holder).Figures.Of(s.resource).Reserved < a.Figures.Of(s.resource).Reserved {
			return nil, false
		}
	}
	return state, true
}

// settingsOf lists what has to be typed to get from the present plan to another.
func (s Search) settingsOf(state *domain.State) (settings []whatif.SuggestedSetting) {
	for a := range state.Capacity.Pool(s.Pool).Root.All() {
		part := domain.Part{Holder: a.Holder, Pool: s.Pool}
		for _, setting := range []timed.Setting{
			timed.ColumnSetting(domain.ColumnMin, part, s.resource), timed.ColumnSetting(domain.ColumnReserved, part, s.resource), timed.WeightOf(part),
		} {
			text := func(plan domain.Plan) string {
				if value, _ := timed.ValueOf(plan, setting); value.Set {
					return setting.Resource.Input(value.Share)
				}
				return ""
			}
			if before, after := text(s.State.Plan), text(state.Plan); before != after {
				settings = append(settings, whatif.SuggestedSetting{Field: setting.Field(), Label: setting.Label() + " of " + a.Holder.String(), Before: before, After: after})
			}
		}
	}
	return settings
}
