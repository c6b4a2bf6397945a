package kueue

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/allot-project/allot/domain"
)

// Kueue cannot count jobs, but it can count pods. It looks at nodes only for a job that gets
// everything from one flavor, so each pool counts its own, and a maximum is split over the pools.

const pods = string(corev1.ResourcePods)

// divideApplications gives each subtree with a maximum its own stock of pods.
// The other ClusterQueues count theirs too, for a maximum that is set later.
func (m *mapping) divideApplications(root *branch, now activity) {
	stocks := map[*branch]stock{}
	for b := range root.all() {
		if limit, ok := m.maxApplications(b).Get(); ok {
			stocks[b] = m.stockOf(b, limit, now)
			for below := range b.all() {
				below.stocked, below.rests = true, false
			}
		}
	}
	if len(stocks) == 0 {
		return
	}
	for _, p := range m.pools {
		m.dividePods(root, p, stocks, now)
	}
}

func (m *mapping) dividePods(b *branch, p *pool, stocks map[*branch]stock, now activity) {
	switch {
	case m.allotmentIn(p, b) == nil:
	case stocks[b] == nil:
		for _, child := range b.children {
			m.dividePods(child, p, stocks, now)
		}
	default:
		c := m.claimOnPods(b, p, plenty, stocks, now)
		c.share, c.reserved = c.ceiling, c.ceiling
		c.divide(true)
		c.record([]*meter{{request: request{name: pods, unit: domain.WorthOf(1)}, flavor: p.host, capacity: 1}}, nil)
	}
}

func (m *mapping) claimOnPods(b *branch, p *pool, ceiling domain.Amount, stocks map[*branch]stock, now activity) *claim {
	if own := stocks[b]; own != nil {
		ceiling = min(ceiling, own[p.Name])
	}
	c := &claim{branch: b, weight: 1, ceiling: ceiling}
	for _, job := range b.jobs {
		if !b.isIn(p, job) || now.uncounted[job.ID] {
			continue
		}
		c.demand = c.ceilingOf(c.demand.Plus(job.Pods))
		if job.Admitted() {
			c.running = c.running.Plus(job.Pods)
		}
	}
	if isProtected(b.Name) {
		c.protected, c.ceiling = c.running, c.demand
	}
	for _, child := range b.children {
		if m.allotmentIn(p, child) != nil {
			c.adopt(m.claimOnPods(child, p, ceiling, stocks, now))
		}
	}
	c.guaranteed = c.ceilingOf(c.running) // no job is evicted to free its place
	return c
}

// contenders returns a ClusterQueue's jobs that run or could start next.
func (m *mapping) contenders(b *branch) []*domain.Job {
	first := slices.IndexFunc(b.jobs, func(job *domain.Job) bool { return !job.Admitted() })
	if first >= 0 && m.plan.Queues[b.holder.Name].Ordering == domain.StrictFIFO {
		return b.jobs[:first+1]
	}
	return b.jobs
}

// maxApplications returns the branch's own maximum. A member's is the strictest over the lane's pools.
func (m *mapping) maxApplications(b *branch) domain.Limit {
	if b.role == roleHolder {
		return m.plan.MaxApplicationsOf(b.holder)
	}
	var strictest domain.Limit
	if b.user == "" {
		return strictest
	}
	for _, p := range b.lane.pools {
		policy, _ := m.plan.Queues[b.holder.Name].Allocations[p.Name].PolicyFor(b.user)
		if limit, ok := policy.MaxApplications.Get(); ok {
			strictest = domain.LimitOf(strictest.Cap(limit.Minus(domain.Amount(len(b.elsewhere)))))
		}
	}
	return strictest
}

// podAllowance returns how many pods let up to limit of the jobs run.
//
// The limit itself is always safe, since a job has at least one pod, and it is
// exact for jobs of one. For larger jobs it is raised only while one of them
// has a place to take, and never so far that one more of the jobs would fit.
func podAllowance(limit domain.Amount, jobs []*domain.Job) domain.Amount {
	var running domain.Amount
	var waiting []domain.Amount
	places := limit
	for _, job := range jobs {
		if job.Admitted() {
			running, places = running.Plus(job.Pods), places.Minus(1)
		} else {
			waiting = append(waiting, job.Pods)
		}
	}
	if places == 0 {
		return limit
	}
	slices.Sort(waiting)
	var room domain.Amount
	for _, size := range waiting[:min(domain.Amount(len(waiting)), places+1)] {
		room = room.Plus(size)
	}
	if domain.Amount(len(waiting)) > places {
		room = room.Minus(1)
	}
	return max(limit, running.Plus(room))
}
