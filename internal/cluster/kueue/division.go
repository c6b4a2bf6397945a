package kueue

import (
	"slices"

	"github.com/allot-project/allot/domain"
)

// storage is not in any plan, but Kueue admits no job that requests what its ClusterQueue does not cover.
const storage = "ephemeral-storage"

// divide sets every share in the tree, and the quotas of pods that a maximum of applications calls for.
func (m *mapping) divide(root *branch, now activity) {
	for _, p := range m.pools {
		claims := m.sharesOf(p, root, now.unattended)
		for r, c := range claims {
			c.enter(p.Name, r)
		}
		for r, c := range claims {
			if c.halfLife > 0 && !now.unattended {
				m.takeTurns(p, r, c, now.lulls)
			}
			c.noteOutcomes()
		}
	}
	m.divideApplications(root, now)
}

// enter gives the branches their claims, unless they have them from an earlier round.
func (c *claim) enter(pool string, r domain.Resource) {
	if c.entered {
		return
	}
	put(&c.branch.claims, pool, r, c)
	c.entered = true
	for _, child := range c.children {
		child.enter(pool, r)
	}
}

// record sets the rest of a divided tree's quotas.
func (m *mapping) record(root *branch) {
	for _, p := range m.pools {
		for r, c := range root.claims[p.Name] {
			c.record(p.meters[r], nil)
		}
		m.leaveUnlimited(root, p, storage, pods)
	}
}

// sharesOf returns the root's claim on each of a pool's resources, divided.
func (m *mapping) sharesOf(p *pool, root *branch, handOutAll bool) map[domain.Resource]*claim {
	claims := m.claimsOn(p, root)
	for _, c := range claims {
		c.share = c.ceiling
		c.divide(handOutAll)
	}
	return claims
}

// leaveUnlimited covers some resources in each of the pool's ClusterQueues that has no quota of them.
func (m *mapping) leaveUnlimited(root *branch, p *pool, names ...string) {
	for b := range root.all() {
		if b.rests || b.Kind != clusterQueueKind || m.allotmentIn(p, b) == nil {
			continue
		}
		for _, name := range names {
			if _, limited := b.quotas[slot{p.host.name, name}]; !limited {
				b.put(slot{p.host.name, name}, unlimited(name))
			}
		}
	}
}

// allotmentIn returns the allotment by which a branch has a part in the pool, or nil.
func (m *mapping) allotmentIn(p *pool, b *branch) *domain.Allotment {
	allotment := m.capacity.Allotment(p.Name, b.holder)
	if allotment == nil || b.hasLeft(p.Name) && !b.runsIn(p.Name) {
		return nil
	}
	return allotment
}

// claimsOn returns a branch's claim on each of a pool's resources, or nil if it has no part in the pool.
func (m *mapping) claimsOn(p *pool, b *branch) map[domain.Resource]*claim {
	if b.growth != nil {
		return m.keptClaims(p, b)
	}
	return m.newClaims(p, b)
}

func (m *mapping) newClaims(p *pool, b *branch) map[domain.Resource]*claim {
	allotment := m.allotmentIn(p, b)
	if allotment == nil {
		return nil
	}
	running, protected := runningIn(p, b.jobs), protectedIn(p, slices.Concat(b.jobs, b.promised))
	stillGuaranteed := b.stillGuaranteed(p, allotment)
	claims := make(map[domain.Resource]*claim, len(p.meters))
	for r := range p.meters {
		c := m.boundedClaim(b, p, allotment, r)
		c.running = inWholeUnits(running[r], p.meters[r])
		c.protected = protected[r]
		m.noteHistory(c, p, r)
		if b.lane.protected {
			c.ceiling = c.protected
		}
		if stillGuaranteed != nil {
			c.guaranteed = c.ceilingOf(stillGuaranteed[r])
		}
		if b.role == roleRetired || b.hasLeft(p.Name) {
			c.guaranteed = c.ceilingOf(c.running) // an edit is no reason to evict
		}
		for _, job := range b.jobs {
			if c.halfLife > 0 && !job.Admitted() && b.isIn(p, job) && p.hasNodeFor(job.Pod) {
				c.noteWaiting(job.Requests[r])
			}
		}
		claims[r] = c
	}
	for r, demand := range m.demandOn(p, b, running, claims) {
		if c := claims[r]; c != nil {
			c.demand = c.ceilingOf(inWholeUnits(demand, p.meters[r]))
		}
	}
	for r, used := range b.offMeter[p.Name] {
		claims[r].leaveOut(used)
	}
	for _, child := range b.children {
		for r, c := range m.claimsOn(p, child) {
			claims[r].adopt(c)
		}
	}
	return claims
}

// noteHistory gives a claim what follows from the past: its recent use, and what it keeps after a loss of nodes.
func (m *mapping) noteHistory(c *claim, p *pool, r domain.Resource) {
	if slices.Contains(p.weighed, r) {
		c.halfLife, c.recent = m.plan.Pools[p.Name].HalfLife, m.recent.Of(p.Name, c.branch.holder, r)
	}
	if !m.isWhole {
		c.kept = c.branch.kept[p.Name][r]
	}
}

// boundedClaim returns a claim with what the plan says about it.
func (m *mapping) boundedClaim(b *branch, p *pool, allotment *domain.Allotment, r domain.Resource) *claim {
	figures := allotment.Figures.Of(r)
	c := &claim{branch: b, weight: 1, ceiling: figures.Reachable}
	switch {
	case b.role == roleHolder:
		c.weight, c.reserved, c.guaranteed = domain.Amount(allotment.Weight), figures.Reserved, figures.Guaranteed
		if b.holder.IsQueue() {
			c.priority = m.plan.Queues[b.holder.Name].Priority
		}
	case b.user != "":
		policy, _ := allotment.Allocation.PolicyFor(b.user)
		c.weight = domain.Amount(max(policy.Weight, 1))
		if limit, ok := policy.Max[r].Get(); ok {
			c.ceiling = c.ceilingOf(limit.Minus(runningIn(p, b.elsewhere)[r]))
		}
	}
	return c
}

// demandOn adds to what runs the waiting jobs that the branch's ceilings leave
// room for. A job that they keep out must not hold a share of anything else,
// and one that no node can hold must not get others evicted.
func (m *mapping) demandOn(p *pool, b *branch, running domain.Amounts, claims map[domain.Resource]*claim) domain.Amounts {
	demand := domain.Amounts{}
	demand.Add(running)
	fits := func(job *domain.Job) bool {
		for r, amount := range job.Requests {
			if c := claims[r]; c == nil || demand[r].Plus(amount) > c.ceiling {
				return false
			}
		}
		return true
	}
	limit, applications := m.maxApplications(b), domain.Amount(0)
	for _, job := range b.jobs {
		switch {
		case job.Admitted():
			applications++
		case b.isIn(p, job) && limit.Allows(applications+1) && fits(job) && p.hasNodeFor(job.Pod):
			applications++
			demand.Add(job.Requests)
		}
	}
	return demand
}

// isIn reports whether one of the branch's jobs runs in the pool or may start there.
func (b *branch) isIn(p *pool, job *domain.Job) bool {
	if job.Admitted() {
		return job.Charged[p.Name] != nil
	}
	return b.lane.hasPool(p.Name) && (job.Pools == nil || slices.Contains(job.Pools, p.Name))
}

func runningIn(p *pool, jobs []*domain.Job) domain.Amounts {
	running := domain.Amounts{}
	for _, job := range jobs {
		running.Add(job.Charged[p.Name])
	}
	return running
}

// put stores a value by pool and resource, making the maps on its way.
func put[V any](byPool *map[string]map[domain.Resource]V, pool string, r domain.Resource, value V) {
	if *byPool == nil {
		*byPool = map[string]map[domain.Resource]V{}
	}
	if (*byPool)[pool] == nil {
		(*byPool)[pool] = map[domain.Resource]V{}
	}
	(*byPool)[pool][r] = value
}
