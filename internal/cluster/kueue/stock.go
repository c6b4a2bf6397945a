package kueue

import (
	"slices"

	"github.com/allot-project/allot/domain"
)

// stock is how many pods a branch with a maximum of applications may run in each pool.
type stock map[string]domain.Amount

// stockOf splits what a maximum allows over the branch's pools: first for the jobs that run,
// then for those that could start next, and the rest where new jobs would go first.
func (m *mapping) stockOf(b *branch, limit domain.Amount, now activity) stock {
	var jobs []*domain.Job
	first, all := map[string]bool{}, map[string]bool{}
	for below := range b.all() {
		jobs = append(jobs, m.contenders(below)...)
		for i, p := range below.lane.pools {
			if all[p.Name] = true; i == 0 || now.unattended {
				first[p.Name] = true
			}
		}
	}
	left, s := podAllowance(limit, jobs), stock{}
	give := func(pool string, amount domain.Amount) { s[pool], left = s[pool]+amount, left-amount }
	for _, job := range jobs {
		if now.uncounted[job.ID] {
			left = left.Minus(job.Pods)
		}
	}
	for _, job := range jobs {
		if pools := domain.SortedNames(job.Charged); len(pools) > 0 && !now.uncounted[job.ID] {
			give(pools[0], min(job.Pods, left))
		}
	}
	if len(all) > 1 {
		for _, next := range m.nextToStart(b) {
			if next.job.Pods <= left {
				give(next.pool, next.job.Pods)
			}
		}
	}
	pools := domain.SortedNames(first)
	for i, part := range domain.Apportion(left, slices.Repeat([]domain.Amount{1}, len(pools))) {
		give(pools[i], part)
	}
	return s
}

// start is a waiting job, and the pool in which it would start if it had a place.
type start struct {
	job  *domain.Job
	pool string
}

// nextToStart returns the jobs that only need a place, the oldest first, as far as the maximums from the branch down have places.
func (m *mapping) nextToStart(b *branch) []start {
	places, running := m.maxApplications(b).Cap(plenty), domain.Amount(0)
	for below := range b.all() {
		for _, job := range below.jobs {
			if job.Admitted() {
				running++
			}
		}
	}
	places = places.Minus(running)

	var starts []start
	for _, job := range m.contenders(b) {
		if job.Admitted() || domain.Amount(len(starts)) >= places {
			continue
		}
		if p := b.poolFor(job); p != nil {
			starts = append(starts, start{job, p.Name})
		}
	}
	if len(b.children) > 0 {
		for _, child := range b.children {
			starts = append(starts, m.nextToStart(child)...)
		}
		slices.SortStableFunc(starts, func(a, b start) int { return a.job.Submitted.Compare(b.job.Submitted) })
	}
	return starts[:min(domain.Amount(len(starts)), places)]
}

// poolFor returns the first of a ClusterQueue's pools with room for the job or, failing that, with a share for it.
func (b *branch) poolFor(job *domain.Job) *pool {
	var owing *pool
	for _, p := range b.lane.pools {
		if !b.isIn(p, job) {
			continue
		}
		if b.hasRoomFor(p, job) {
			return p
		}
		if owing == nil && b.isOwed(p, job) && p.HasNodeFor(job.Pod) {
			owing = p
		}
	}
	return owing
}

// hasRoomFor reports whether a ClusterQueue's job could start in the pool without an eviction.
func (b *branch) hasRoomFor(p *pool, job *domain.Job) bool {
	for r, asked := range job.Requests {
		if b.claims[p.Name][r] == nil || asked > b.roomFor(p, r) {
			return false
		}
	}
	return p.hasFreeNodeFor(job)
}

// isOwed reports whether a ClusterQueue's share of the pool has room for the job.
func (b *branch) isOwed(p *pool, job *domain.Job) bool {
	for r, asked := range job.Requests {
		if c := b.claims[p.Name][r]; c == nil || c.running.Plus(asked) > c.share {
			return false
		}
	}
	return true
}

// roomFor returns how much more of r the branch could get in the pool without an eviction.
func (b *branch) roomFor(p *pool, r domain.Resource) domain.Amount {
	room, ownReserve := plenty, domain.Amount(0)
	for ; b != nil; b = b.parent {
		c := b.claims[p.Name][r]
		othersReserve := c.reservedBelow.Minus(ownReserve)
		room, ownReserve = min(room, c.ceiling.Minus(c.running).Minus(othersReserve)), c.idleReserve().Minus(othersReserve)
	}
	return room
}

func (p *pool) hasFreeNodeFor(job *domain.Job) bool {
	if !p.seesNodes {
		return true // Kueue admits it all the same
	}
	var free domain.Amount
	return slices.ContainsFunc(p.Nodes, func(node domain.Node) bool {
		free = free.Plus(podsIn(job.Pod, node.Free))
		return free >= job.Pods
	})
}

// podsIn counts how often a pod fits in some room.
func podsIn(pod domain.Amounts, room func(domain.Resource) domain.Amount) domain.Amount {
	count := plenty
	for r, amount := range pod {
		if amount > 0 {
			count = min(count, room(r)/amount)
		}
	}
	return count
}
