package explain

import (
	"fmt"
	"slices"

	"github.com/allot-project/allot/domain"
)

// Impact is what a change to a plan, or to the nodes, does to the queues.
type Impact struct {
	// Shifts are in order of queue, then pool.
	Shifts   []Shift
	Excesses []Excess
}

// Shift is how one queue's effective capacity in one pool changes.
type Shift struct {
	Queue, Pool string
	Kind        domain.DifferenceKind
	// Resources has only those that change.
	Resources []ResourceShift
}

// ResourceShift is one resource of a Shift.
type ResourceShift struct {
	Resource      domain.Resource
	Before, After Effective
	Used          domain.Amount
}

// Effective is the part of Figures that says what can be had now.
type Effective struct{ Guaranteed, Reserved, Reachable domain.Amount }

// Exposed is how much of what runs loses its guarantee, so that others may reclaim it.
func (s ResourceShift) Exposed() domain.Amount {
	return min(s.Used, s.Before.Guaranteed).Minus(s.After.Guaranteed)
}

// Excess is work that runs now, above a limit that the change lowers.
type Excess struct {
	Holder domain.Holder
	// Pool is empty for a limit over all pools, and User for one on everyone.
	Pool, User string
	// Resource is empty for a limit on the number of jobs.
	Resource    domain.Resource
	Used, Limit domain.Amount
	// Jobs names the admitted jobs that count towards a queue's or user's limit.
	Jobs []string
}

// String reads as "Queue `vision` in pool `a100` holds quota for 12 GPUs; the new limit is 8."
func (e Excess) String() string {
	who, used := domain.Part{Holder: e.Holder, Pool: e.Pool}.String(), e.Resource.Describe(e.Used)
	if e.User != "" {
		who = "user " + domain.Quote(e.User) + " of " + who
	}
	if e.Resource == "" {
		used = domain.Count(int(e.Used), "job", "jobs")
	}
	return fmt.Sprintf("%s holds quota for %s; the new limit is %s.", domain.Capitalise(who), used, e.Resource.Format(e.Limit))
}

// Queues counts the queues whose capacity changes.
func (i Impact) Queues() int {
	queues := map[string]bool{}
	for _, shift := range i.Shifts {
		queues[shift.Queue] = true
	}
	return len(queues)
}

// NewImpact compares two states of one cluster that have the same jobs. It
// holds only the tenants and queues that the reader administers.
func NewImpact(before, after *domain.State, reader domain.User) Impact {
	c := comparison{before: before, after: after}
	access := domain.NewAccess(reader, before.Plan)
	old, next := access.Narrow(before.Plan), access.Narrow(after.Plan)
	for _, name := range domain.SortedNames(next.Tenants) {
		c.findExcesses(domain.TenantHolder(name))
	}
	pools := domain.Plan{Pools: domain.Union(before.Plan.Pools, after.Plan.Pools)}.PoolNames()
	for _, name := range domain.NamesInEither(old.Queues, next.Queues) {
		for _, pool := range pools {
			c.findShift(name, pool)
		}
		c.findExcesses(domain.QueueHolder(name))
	}
	return c.Impact
}

type comparison struct {
	before, after *domain.State
	Impact
}

// effectiveOf returns nothing for a holder that has no allocation in the pool.
func effectiveOf(c *domain.Capacity, pool string, h domain.Holder) map[domain.Resource]Effective {
	allotment := c.Allotment(pool, h)
	if allotment == nil {
		return nil
	}
	all := make(map[domain.Resource]Effective, len(allotment.PoolCapacity.Resources))
	for r, f := range allotment.Figures.All() {
		all[r] = Effective{Guaranteed: f.Guaranteed, Reserved: f.Reserved, Reachable: f.Reachable}
	}
	return all
}

func (c *comparison) findShift(queue, pool string) {
	h := domain.QueueHolder(queue)
	before, after := effectiveOf(c.before.Capacity, pool, h), effectiveOf(c.after.Capacity, pool, h)
	shift := Shift{Queue: queue, Pool: pool, Kind: domain.KindOfDifference(before != nil, after != nil)}
	for _, r := range domain.ResourcesInEither(before, after) {
		if before[r] != after[r] {
			shift.Resources = append(shift.Resources, ResourceShift{r, before[r], after[r], c.after.Uses.In(pool, h).Used[r]})
		}
	}
	if len(shift.Resources) > 0 {
		c.Shifts = append(c.Shifts, shift)
	}
}

func (c *comparison) findExcesses(h domain.Holder) {
	use := c.after.Uses.Of(h)
	if use.Admitted == 0 {
		return
	}
	c.check(Excess{Holder: h, Used: domain.Amount(use.Admitted)}, c.before.Plan.MaxApplicationsOf(h), c.after.Plan.MaxApplicationsOf(h))
	for _, pool := range c.after.Capacity.Pools {
		used := c.after.Uses.In(pool.Name, h).Used
		before, after := effectiveOf(c.before.Capacity, pool.Name, h), effectiveOf(c.after.Capacity, pool.Name, h)
		for _, r := range domain.SortedResources(used) {
			c.check(Excess{Holder: h, Pool: pool.Name, Resource: r, Used: used[r]}, domain.LimitOf(before[r].Reachable), domain.LimitOf(after[r].Reachable))
		}
		if h.IsQueue() && len(used) > 0 {
			c.findUserExcesses(h, pool.Name)
		}
	}
}

func (c *comparison) findUserExcesses(h domain.Holder, pool string) {
	for _, user := range c.before.Plan.UsersOf(h) {
		use := c.after.Uses.OfUser(pool, h.Name, user)
		if use.Admitted == 0 {
			continue
		}
		before, _ := c.before.Plan.AllocationsOf(h)[pool].PolicyFor(user)
		after, _ := c.after.Plan.AllocationsOf(h)[pool].PolicyFor(user)
		if !c.after.Plan.Queues[h.Name].HasMember(user) {
			after = domain.UserPolicy{MaxApplications: domain.LimitOf(0)}
		}
		c.check(Excess{Holder: h, Pool: pool, User: user, Used: domain.Amount(use.Admitted)}, before.MaxApplications, after.MaxApplications)
		for _, r := range domain.SortedResources(use.Used) {
			c.check(Excess{Holder: h, Pool: pool, User: user, Resource: r, Used: use.Used[r]}, before.Max[r], after.Max[r])
		}
	}
}

// check records the excess if the limit falls, and to below what is used.
func (c *comparison) check(e Excess, before, after domain.Limit) {
	if after.Allows(e.Used) || before.IsSet() && before.Amount() <= after.Amount() {
		return
	}
	e.Limit = after.Amount()
	if e.Holder.IsQueue() {
		for _, work := range c.after.Uses.Work(e.Holder.Name) {
			if slices.ContainsFunc(work.Parts, e.counts) {
				e.Jobs = append(e.Jobs, work.Name)
			}
		}
	}
	c.Excesses = append(c.Excesses, e)
}

func (e Excess) counts(job *domain.Job) bool {
	charged, inPool := job.Charged[e.Pool]
	return job.Admitted() && (e.Pool == "" || inPool) && (e.User == "" || job.User == e.User) && (e.Resource == "" || charged[e.Resource] > 0)
}

// CutQueues names the queues that are guaranteed less of anything after the change.
func CutQueues(impact Impact) []string {
	var queues []string
	for _, shift := range impact.Shifts {
		if slices.ContainsFunc(shift.Resources, func(s ResourceShift) bool { return s.After.Guaranteed < s.Before.Guaranteed }) {
			queues = append(queues, shift.Queue)
		}
	}
	return slices.Compact(queues)
}
