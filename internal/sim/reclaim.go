package sim

import (
	"cmp"
	"slices"
)

// Kueue takes the newest borrowers wherever they run, which may free no node for a large pod. Allot then evicts by node.

// failure is a line for which Kueue has found no victims.
type failure struct {
	offer
	line *line
}

// isOwedNodes reports whether Allot would look for victims.
func (s *search) isOwedNodes() bool {
	return s.account.pool.seesNodes() && s.entitled == s.account && s.account.isAllowed(s.job.shape.asks) && s.lenders[0].rank != ownLine
}

// reclaim evicts for one of the jobs that Kueue has failed, if it can. Allot lets Kueue have its turn first, so nothing else may be able to start.
func (m *Model) reclaim() (evicted bool) {
	for !evicted && len(m.failed) > 0 {
		o := m.failed[0]
		m.failed, o.isFailed = slices.Delete(m.failed, 0, 1), false
		s := &m.search
		if len(o.line.jobs) == 0 {
			continue
		}
		if o.job = o.line.jobs[0]; o.job.evictedIn == m.round || !s.prepare(o.job, o.route) || !s.isOwedNodes() {
			continue
		}
		o.victims = s.unlessResting(&o.allotRests, m.now, s.byNode)
		if evicted = len(o.victims) > 0; evicted {
			m.accept(o.offer)
		}
	}
	return evicted
}

// byNode returns the victims that clear nodes for the job, or nil.
func (s *search) byNode() []*job {
	s.lenders = slices.DeleteFunc(s.lenders, func(l lender) bool { return l.rank == ownLine })
	if !s.clearNodes() {
		return nil
	}
	return s.attempt(true)
}

// clearNodes removes the candidates that make room for the job's pods with the
// fewest evictions, node by node. If that cannot be, it removes none and reports false.
func (s *search) clearNodes() bool {
	type clearing struct {
		node *node
		cost int
	}
	var clearings []clearing
	for n := range s.clearable {
		if s.clear(n) {
			clearings = append(clearings, clearing{n, len(s.removed)})
			s.restoreFrom(0)
		}
	}
	slices.SortStableFunc(clearings, func(a, b clearing) int { return cmp.Compare(a.cost, b.cost) })
	for _, c := range clearings {
		for s.room.enough == 0 {
			if !s.clear(c.node) {
				break
			}
		}
	}
	if s.room.enough == 0 || len(s.removed) == 0 {
		s.restoreFrom(0)
		return false
	}
	return true
}

// clearable yields the nodes that would have room for a pod without the lenders' jobs. No eviction frees any other.
func (s *search) clearable(yield func(*node) bool) {
	for _, n := range s.account.pool.nodes {
		if s.effort++; s.room.groups[n.index] >= 0 && s.hasRoomWithoutLenders(n) && !yield(n) {
			return
		}
	}
}

func (s *search) hasRoomWithoutLenders(n *node) bool {
	for _, ask := range slices.Backward(s.job.shape.asks) { // cards come last, and are the first to run out
		left := n.empty.free[ask.resource]
		for i := 0; i < len(n.guests) && left >= ask.pod; i++ {
			if g := &n.guests[i]; g.account.lendsIn != s.serial {
				left -= g.pods * g.shape.pod[ask.resource]
			}
		}
		if left < ask.pod {
			return false
		}
	}
	return true
}

// mayFindNode is false if no choice of victims can give the job a node.
func (s *search) mayFindNode() bool {
	if s.room.enough > 0 || !s.account.pool.seesNodes() {
		return true
	}
	for range s.clearable {
		return true
	}
	return false
}

// clear removes a node's candidates until one more pod fits, or none if that cannot be.
func (s *search) clear(n *node) bool {
	for kept := len(s.removed); ; {
		var next *job
		for _, g := range n.guests {
			if g.account.lendsIn == s.serial && (next == nil || bySafety(g.job, next) > 0) && s.isCandidate(g.job) {
				next = g.job
			}
		}
		if next == nil {
			s.restoreFrom(kept)
			return false
		}
		if s.remove(next) {
			return true
		}
	}
}

func (s *search) isCandidate(j *job) bool {
	for i := range s.lenders {
		if l := &s.lenders[i]; l.account == j.account {
			return s.mayTake(j) && s.stillBorrows(l)
		}
	}
	return false
}
