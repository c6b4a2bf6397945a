package sim

import (
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kueue"
)

// jobsPerChange bounds the work of following a ClusterQueue that asks for more than it may have. Demand
// that took this many jobs to add up is left as it is for one change, which can alter it only a little.
const jobsPerChange = 64

// touch notes that the account's demand may have changed.
func (a *account) touch() {
	if a.leeway--; !a.touched && a.level.Name != "" {
		a.touched, a.pool.unmeasured = true, append(a.pool.unmeasured, a)
	}
}

// touch notes a change in what the ClusterQueue runs, which bears on all its pools and on those that share its limits.
func (l *level) touch() {
	others := []*level{l}
	if l.Protected || l.twin != nil {
		others = l.parent.children
	}
	for _, other := range others {
		for _, a := range other.accounts {
			if a != nil {
				a.touch()
			}
		}
	}
}

// divide brings the shares up to date, as Allot would. It is put off until a decision depends on them.
func (p *pool) divide() {
	for _, a := range p.unmeasured {
		a.measure()
	}
	p.unmeasured = p.unmeasured[:0]
	for r, division := range p.divisions {
		if !p.undivided[r] {
			continue
		}
		p.undivided[r] = false
		division.Divide()
		for _, a := range p.accounts {
			if share := division.Share(a.level.index); share != a.quotas[r].share {
				a.quotas[r].share = share
				p.epoch++
			}
		}
	}
}

// measure works out a ClusterQueue's demand: what it runs, and the waiting jobs that its limits leave room for.
func (a *account) measure() {
	demand, most := make([]domain.Amount, 0, 8), make([]domain.Amount, 0, 8)
	allFit := a.waiting <= a.level.places()
	for r := range a.quotas {
		q := &a.quotas[r]
		demand, most = append(demand, q.load+q.asked), append(most, a.allowance(r, func(q *quota) domain.Amount { return q.demand }))
		allFit = allFit && (q.asked == 0 || demand[r] <= most[r])
	}
	switch {
	case allFit || a.waiting == 0:
		a.leeway = 0
	case a.leeway >= 0:
		for r := range a.quotas {
			demand[r] = max(a.quotas[r].demand, a.quotas[r].load)
		}
	default:
		for r := range a.quotas {
			demand[r] = a.quotas[r].load
		}
		a.leeway = a.addWaiting(demand, most) / jobsPerChange
	}

	a.touched = false
	for r, division := range a.pool.divisions {
		if q := &a.quotas[r]; division != nil {
			q.demand = demand[r]
			if division.SetLoad(a.level.index, kueue.Load{Running: q.load, Demand: q.demand, Earlier: q.earlier}) {
				a.pool.undivided[r] = true
			}
		}
	}
}

// addWaiting adds to demand each waiting job, in order, that keeps it within most. It returns how many it added.
func (a *account) addWaiting(demand, most []domain.Amount) (added int) {
	// Each of these is the rest of a line, and they are kept in the order of their first jobs.
	rests := make([][]*job, 0, 64)
	for _, l := range a.level.lines {
		if slices.ContainsFunc(l.routes, func(r *route) bool { return r.account == a && r.room.hasNode }) {
			rests = append(rests, l.jobs)
		}
	}
	for places := a.level.places(); len(rests) > 0 && domain.Amount(added) < places; {
		rest, asks := rests[0][1:], rests[0][0].shape.asks
		if slices.ContainsFunc(asks, func(ask ask) bool { return demand[ask.resource]+ask.total > most[ask.resource] }) {
			rests = rests[1:]
			continue
		}
		for _, ask := range asks {
			demand[ask.resource] += ask.total
		}
		if added++; len(rest) == 0 {
			rests = rests[1:]
			continue
		}
		at, _ := slices.BinarySearchFunc(rests[1:], rest[0], func(other []*job, next *job) int { return inLine(other[0], next) })
		copy(rests, rests[1:at+1])
		rests[at] = rest
	}
	return added
}
