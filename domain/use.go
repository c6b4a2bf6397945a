package domain

import (
	"maps"
	"slices"
	"sync"
)

// Use is what a tenant, queue or user holds of its quota.
type Use struct {
	// Used is the quota that admitted jobs hold, which is what limits go by.
	Used Amounts
	// Borrowed is the part of Used above the guarantee, and Lent the idle part
	// of the guarantee that others are using. Users have neither.
	Borrowed, Lent Amounts
	// Admitted counts the jobs that hold quota, whatever their pods do, as limits on applications count them.
	// Waiting counts the Work that holds none.
	Admitted, Waiting int
	counts            jobCounts
}

// Uses adds up a cluster's jobs.
type Uses struct {
	capacity *Capacity
	byQueue  map[string]*queueJobs
	byTenant map[string]tally
	// loans has the familyLoans of each allotment whose children were asked about.
	loans sync.Map
}

// newUses takes from before the sums of the tenants under which nothing differs.
func newUses(capacity *Capacity, byQueue map[string]*queueJobs, before *Uses) *Uses {
	u := &Uses{capacity: capacity, byQueue: byQueue, byTenant: make(map[string]tally, len(capacity.children))}
	if len(byQueue) > 0 {
		u.addUp(RootTenant, before)
	}
	return u
}

// addUp reports whether the tenant's sum is the one that it had before.
func (u *Uses) addUp(tenant string, before *Uses) (same bool) {
	children := u.capacity.children[tenant]
	sum, same := before.byTenant[tenant]
	same = same && slices.Equal(children, before.capacity.children[tenant])
	for _, child := range children {
		if child.IsQueue() {
			same = same && u.byQueue[child.Name] == before.byQueue[child.Name]
		} else if !u.addUp(child.Name, before) {
			same = false
		}
	}
	if !same {
		sum = tally{}
		for _, child := range children {
			sum.add(u.tallyOf(child))
		}
	}
	u.byTenant[tenant] = sum
	return same
}

func (u *Uses) tallyOf(h Holder) tally {
	if !h.IsQueue() {
		return u.byTenant[h.Name]
	}
	if q := u.byQueue[h.Name]; q != nil {
		return q.total
	}
	return nil
}

// Held is Of without Borrowed and Lent, which take a look at the holder's siblings.
func (u *Uses) Held(h Holder) Use { return u.tallyOf(h).in("") }

// Of returns a tenant's or queue's use over all pools.
func (u *Uses) Of(h Holder) Use {
	use := u.Held(h)
	for _, a := range u.capacity.allotments[h] {
		loan := u.loanOf(a)
		use.Borrowed, use.Lent = sumOf(use.Borrowed, loan.borrowed), sumOf(use.Lent, loan.lent)
	}
	return use
}

// sumOf may return one of its arguments.
func sumOf(a, b Amounts) Amounts {
	if len(a) == 0 {
		return b
	}
	if len(b) > 0 {
		a = maps.Clone(a)
		a.Add(b)
	}
	return a
}

// In returns a tenant's or queue's use in one pool. Waiting jobs are in no pool.
func (u *Uses) In(pool string, h Holder) Use {
	if pool == "" {
		return u.Of(h)
	}
	use := u.tallyOf(h).in(pool)
	if a := u.capacity.Allotment(pool, h); a != nil {
		loan := u.loanOf(a)
		use.Borrowed, use.Lent = loan.borrowed, loan.lent
	}
	return use
}

// UsedBy is the Used of an allotment.
func (u *Uses) UsedBy(a *Allotment) Amounts { return u.tallyOf(a.Holder).in(a.Pool).Used }

// IdleReserve is how much of r stands unused for the reserves of a and those below it.
func (u *Uses) IdleReserve(a *Allotment, r Resource) Amount {
	if a.Figures.Of(r).Reserved == 0 {
		return 0
	}
	var below Amount
	for _, child := range a.Children {
		below = below.Plus(u.IdleReserve(child, r))
	}
	return max(below, a.Figures.Of(r).Reserved.Minus(u.UsedBy(a)[r]))
}

// OfUser returns a user's use in a queue: in one pool, or in all if pool is empty.
func (u *Uses) OfUser(pool, queue, user string) Use {
	if q := u.byQueue[queue]; q != nil {
		return q.byUser()[user].in(pool)
	}
	return Use{}
}

// Jobs returns a queue's jobs: those that hold quota, then those that wait, in their order.
func (u *Uses) Jobs(queue string) []*Job {
	if q := u.byQueue[queue]; q != nil {
		return q.jobs
	}
	return nil
}

// Work returns a queue's jobs as people are shown them, in the same order.
func (u *Uses) Work(queue string) []Work {
	if q := u.byQueue[queue]; q != nil {
		return q.work
	}
	return nil
}

// Position is the place in its queue, from 1, of work that waits in whole or in part. It is 0 for any other.
func (u *Uses) Position(work Work) int {
	waiting := work.waiting()
	if len(waiting) == 0 {
		return 0
	}
	i, _ := slices.BinarySearchFunc(u.byQueue[work.Queue].line, waiting[0], compareJobs)
	return i + 1
}
