package sim

import (
	"slices"

	"github.com/allot-project/allot/domain"
)

// account is a level's quota in one pool.
type account struct {
	level    *level
	pool     *pool
	parent   *account
	children []*account
	// quotas is by resource.
	quotas []quota

	// The rest is for a ClusterQueue. running is sorted bySafety.
	running []*job
	// waiting counts the jobs that make up the quotas' asked.
	waiting domain.Amount
	// touched is set while the account is among its pool's unmeasured. See measure for leeway.
	touched bool
	leeway  int
	// lendsIn is the last search in which its jobs were candidates.
	lendsIn uint64
}

// quota is one resource of an account.
type quota struct {
	reserved, guaranteed, ceiling, share domain.Amount
	// load counts against the share: all that runs below, and what stands reserved there.
	load domain.Amount
	// asked is the total of the waiting jobs, and demand and earlier are as in kueue.Load.
	asked, demand, earlier domain.Amount
	// tally is set for a tenant's or queue's resource that is weighed.
	tally *tally
}

// passedUp is how much of a change in load the parent has to count. It counts a reserve whether that is used or not.
func (q *quota) passedUp(change domain.Amount) domain.Amount {
	return max(q.load+change, q.reserved) - max(q.load, q.reserved)
}

func (p *pool) openAccounts(levels []*level) {
	for _, l := range levels {
		if _, hasPart := p.Divisions[domain.CPU].Bounds(l.index); !hasPart {
			continue
		}
		a := &account{level: l, pool: p, quotas: make([]quota, len(p.divisions))}
		if l.parent != nil {
			a.parent = l.parent.accounts[p.index]
			a.parent.children = append(a.parent.children, a)
		}
		for r, division := range p.divisions {
			if division != nil {
				bounds, _ := division.Bounds(l.index)
				a.quotas[r] = quota{reserved: bounds.Reserved, guaranteed: bounds.Guaranteed, ceiling: bounds.Ceiling}
				a.parent.charge(r, bounds.Reserved)
			}
		}
		l.accounts[p.index], p.accounts = a, append(p.accounts, a)
	}
	for _, a := range p.accounts {
		if !a.level.Protected {
			continue
		}
		// Its ceiling in the layout is only what it has now. It can have as much as its member, or else its queue.
		p.overdrawn = true
		bound := a.parent
		if twin := a.twin(); twin != nil {
			bound = twin
		}
		for r := range a.quotas {
			a.quotas[r].ceiling = bound.quotas[r].ceiling
		}
	}
}

func (a *account) twin() *account {
	if a.level.twin == nil {
		return nil
	}
	return a.level.twin.accounts[a.pool.index]
}

// charge changes the load of a resource, here and above.
func (a *account) charge(r int, change domain.Amount) {
	for ; a != nil && change != 0; a = a.parent {
		q := &a.quotas[r]
		q.load, change = q.load+change, q.passedUp(change)
	}
}

func (a *account) chargeAll(asks []ask, sign domain.Amount) {
	for _, ask := range asks {
		a.charge(ask.resource, sign*ask.total)
	}
}

// available is how much more of a resource the ceilings allow, from the account up to top, which is left out.
func (a *account) available(r int, top *account) domain.Amount {
	if a == top {
		return domain.MaxAmount
	}
	q := &a.quotas[r]
	held := max(q.load, q.reserved)
	return held - q.load + min(max(q.ceiling, q.share)-held, a.parent.available(r, top))
}

func (a *account) hasRoom(asks []ask, top *account) bool {
	for _, ask := range asks {
		if ask.total > a.available(ask.resource, top) {
			return false
		}
	}
	return true
}

// allowance is the most that a ClusterQueue may hold beside its twin and, if it is protected, within its queue's minimum.
// held says what counts as held by the queue's other protected ClusterQueues.
func (a *account) allowance(r int, held func(*quota) domain.Amount) domain.Amount {
	most := a.quotas[r].ceiling
	if twin := a.twin(); twin != nil {
		most -= twin.quotas[r].load
	}
	if !a.level.Protected {
		return most
	}
	minimum := a.parent.quotas[r].guaranteed
	for _, other := range a.parent.children {
		if other != a && other.level.Protected {
			minimum -= held(&other.quotas[r])
		}
	}
	return min(most, minimum)
}

// isAllowed checks the maximums of applications, and the limits that come with protected work. No share gives a right to room within those.
func (a *account) isAllowed(asks []ask) bool {
	if !a.level.hasPlace() {
		return false
	}
	if !a.level.Protected && a.level.twin == nil {
		return true
	}
	for _, ask := range asks {
		q, most := &a.quotas[ask.resource], a.allowance(ask.resource, func(q *quota) domain.Amount { return q.load })
		if most < q.ceiling && q.load+ask.total > most {
			return false
		}
	}
	return true
}

// entitlement returns the lowest account, from this one up, whose share has room for all the asks, or else the root.
func (a *account) entitlement(asks []ask) *account {
	up := a
	for up.parent != nil && !a.fitsShareOf(up, asks) {
		up = up.parent
	}
	return up
}

// fitsShareOf reports whether the share of this account, or of one above it, has room for the asks.
func (a *account) fitsShareOf(top *account, asks []ask) bool {
	for _, ask := range asks {
		more := ask.total
		for up := a; up != top; up = up.parent {
			more = up.quotas[ask.resource].passedUp(more)
		}
		if q := &top.quotas[ask.resource]; q.load+more > q.share {
			return false
		}
	}
	return true
}

// causeFor says by what right a job of this account evicts one of another.
func (a *account) causeFor(asks []ask, victim *account) domain.EvictionCause {
	if a == victim {
		return domain.EvictedForPriority
	}
	for ; !a.contains(victim); a = a.parent {
		if !slices.ContainsFunc(asks, func(ask ask) bool { return a.quotas[ask.resource].load+ask.total > a.quotas[ask.resource].guaranteed }) {
			return domain.EvictedForGuarantee
		}
	}
	return domain.EvictedForFairShare
}

func (a *account) contains(other *account) bool {
	return other != nil && (other == a || a.contains(other.parent))
}

// borrows reports whether the account is above its share of any resource that is asked for.
func (a *account) borrows(asks []ask) bool {
	for _, ask := range asks {
		if q := &a.quotas[ask.resource]; q.load > q.share {
			return true
		}
	}
	return false
}

// list adds a job to those that run.
func (a *account) list(j *job) {
	at, _ := slices.BinarySearchFunc(a.running, j, bySafety)
	a.running = slices.Insert(a.running, at, j)
}

func (a *account) strike(j *job) {
	at, _ := slices.BinarySearchFunc(a.running, j, bySafety)
	a.running = slices.Delete(a.running, at, at+1)
}
