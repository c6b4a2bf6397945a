package sim

import (
	"cmp"
	"slices"
)

// offer is how a waiting job can start.
type offer struct {
	job *job
	*route
	victims []*job
}

// settle starts jobs, and evicts for them, until none can start.
func (m *Model) settle() {
	m.round++
	for {
		if m.outdated {
			m.rebuild()
		}
		m.weigh()
		for _, p := range m.pools {
			m.placeWaiting(p)
		}
		next, isFinal := m.nextOffer()
		if next.job != nil {
			m.accept(next)
			m.followEviction(next)
		} else if isFinal && !m.reclaim() {
			break
		}
	}
	m.backlog = slices.DeleteFunc(m.backlog, func(l *level) bool {
		l.inBacklog, l.started = len(l.lines) > 0, 0
		return !l.inBacklog
	})
}

// followEviction hands out what an eviction has left over. While the victims left, Kueue tried the other waiting jobs and
// parked them for a second. So the victims come first, and then the jobs that were kept waiting behind the one that evicted.
func (m *Model) followEviction(cause offer) {
	if len(cause.victims) == 0 || m.outdated {
		return
	}
	untried := slices.Clone(cause.victims)
	slices.SortFunc(untried, inLine)
	for _, l := range cause.account.level.lines {
		if inLine(l.jobs[0], cause.job) > 0 {
			untried = append(untried, l.jobs[0])
		}
	}
	for _, j := range untried {
		if j.line == nil || j.line.home.Strict || m.outdated {
			continue
		}
		if o := m.offerFor(j); o.job != nil {
			m.accept(o)
			m.followEviction(o)
		}
	}
	for _, l := range m.backlog {
		l.started = 0
	}
}

// nextOffer returns the one that Kueue would come to first. If there is none, that is final unless shares moved during the search.
func (m *Model) nextOffer() (best offer, isFinal bool) {
	for _, l := range m.backlog {
		if o := m.offerOf(l); o.job != nil && (best.job == nil || o.precedes(best)) {
			best = o
		}
	}
	return best, !slices.ContainsFunc(m.backlog, func(l *level) bool { return l.tried > 0 && l.epoch != l.epochNow() })
}

// precedes follows Kueue's cycles. Each tries one job of every ClusterQueue: those that borrow least first, then as in a line.
func (o offer) precedes(other offer) bool {
	cycle := func(o offer) int { return o.account.level.started + o.job.line.ahead() }
	borrowing := func(o offer) int {
		o.account.pool.divide()
		return o.account.entitlement(o.job.shape.asks).level.height
	}
	if order := cmp.Or(cmp.Compare(o.turn(), other.turn()), cmp.Compare(cycle(o), cycle(other))); order != 0 {
		return order < 0
	}
	return cmp.Or(cmp.Compare(borrowing(o), borrowing(other)), inLine(o.job, other.job)) < 0
}

// epochNow changes with whatever may let one of the ClusterQueue's jobs start.
func (l *level) epochNow() (epoch uint64) {
	for _, a := range l.preferred {
		if l.tried > 0 || a.pool.overdrawn {
			a.pool.divide()
		}
		epoch += a.pool.epoch
	}
	for ; l != nil; l = l.parent {
		epoch += l.vacated
	}
	return epoch
}

// offerOf finds the first of a ClusterQueue's jobs that can start.
func (m *Model) offerOf(l *level) offer {
	if epoch := l.epochNow(); epoch != l.epoch {
		l.epoch, l.tried = epoch, 0
	}
	for ; l.tried < len(l.lines) && (l.tried == 0 || !l.Strict); l.tried++ {
		if o := m.offerFor(l.lines[l.tried].jobs[0]); o.job != nil {
			return o
		}
	}
	return offer{}
}

// offerFor tries the pools that have quota for a waiting job, and only then those where it would have to evict for that.
func (m *Model) offerFor(j *job) offer {
	asks := j.shape.asks
	for _, wantsQuota := range [...]bool{true, false} {
		for _, r := range j.line.routes {
			blind := !r.account.pool.seesNodes()
			if wantsQuota {
				r.hasQuota = r.account.hasRoom(asks, nil)
			}
			if !blind && !r.room.ever || r.hasQuota != wantsQuota {
				continue
			}
			if wantsQuota && r.account.isAllowed(asks) && (blind || r.room.holds()) {
				return offer{job: j, route: r}
			}
			// Nothing takes time here, so jobs that took turns to evict each other would do so for ever.
			if j.evictedIn == m.round {
				continue
			}
			victims, allotMay := m.search.victims(j, r, m.now)
			if len(victims) > 0 {
				return offer{j, r, victims}
			}
			if allotMay && !r.isFailed {
				r.isFailed, m.failed = true, append(m.failed, failure{offer{route: r}, j.line})
			}
		}
	}
	return offer{}
}
