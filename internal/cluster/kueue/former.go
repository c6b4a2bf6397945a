package kueue

import (
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// A pool that starts or stops mixing GPU modes gets other flavors, and its queues may get other lanes. Kueue cannot
// charge a running job anew. So what such a job holds under a former flavor is left out of the quotas of the new ones.

// formerFlavors returns those that Kueue keeps for running jobs, though their pools no longer have them.
func (m *mapping) formerFlavors(objects owned.Copies) (flavors []*flavor) {
	for k, object := range objects {
		if k.Kind != flavorKind {
			continue
		}
		p := m.pools[object.Annotation(poolAnnotation)]
		if p != nil && !slices.ContainsFunc(p.flavors(), func(f *flavor) bool { return f.name == k.Name }) {
			flavors = append(flavors, &flavor{name: k.Name, pool: p.Name})
		}
	}
	return flavors
}

// observeFormerFlavors finds the jobs that run under one.
func (m *mapping) observeFormerFlavors(now *activity, state *domain.State, workloads *census) {
	hosts := map[string]bool{}
	for _, p := range m.pools {
		hosts[p.host.name] = true
	}
	now.uncounted, now.offMeter = map[string]bool{}, map[string]map[string]domain.Amounts{}
	isFormer := func(set podSet) bool { return !hosts[set.flavors[pods]] }
	var anyFormer bool
	for template := range workloads.templates {
		anyFormer = anyFormer || slices.ContainsFunc(template.podSets, func(set podSet) bool { return set.flavors != nil && isFormer(set) })
	}
	if !anyFormer {
		return
	}
	for _, w := range workloads.all {
		if _, isOurs := now.occupied[w.clusterQueue]; isOurs && slices.ContainsFunc(w.podSets, isFormer) {
			now.uncounted[w.id] = true
		}
	}
	for _, job := range state.Jobs {
		if now.uncounted[job.ID] {
			now.offMeter[job.ID] = m.offMeter(*job, workloads.all[keyOf(*job)])
		}
	}
}

// offMeter returns what Kueue charges a job under flavors that no longer count it, by pool.
func (m *mapping) offMeter(job domain.Job, w *workload) map[string]domain.Amounts {
	isCharged := func(at *meter) bool {
		return slices.ContainsFunc(w.podSets, func(set podSet) bool { return set.flavors[at.name] != "" })
	}
	isCounted := func(at *meter) bool {
		return slices.ContainsFunc(w.podSets, func(set podSet) bool { return set.flavors[at.name] == at.flavor.name })
	}
	off := map[string]domain.Amounts{}
	for name, p := range m.pools {
		for r, amount := range job.Charged[name] {
			if slices.ContainsFunc(p.meters[r], isCharged) && !slices.ContainsFunc(p.meters[r], isCounted) {
				addTo(off, name, domain.Amounts{r: amount})
			}
		}
	}
	return off
}

// gatherOffMeter sums that up for each branch.
func (b *branch) gatherOffMeter(byJob map[string]map[string]domain.Amounts) {
	if len(byJob) == 0 {
		return
	}
	b.offMeter = map[string]domain.Amounts{}
	add := func(byPool map[string]domain.Amounts) {
		for pool, amounts := range byPool {
			addTo(b.offMeter, pool, amounts)
		}
	}
	for _, job := range b.jobs {
		add(byJob[job.ID])
	}
	for _, child := range b.children {
		child.gatherOffMeter(byJob)
		add(child.offMeter)
	}
}

// leaveOut takes what is in use, but that Kueue does not count, off each of the claim's own figures.
func (c *claim) leaveOut(used domain.Amount) {
	for _, figure := range []*domain.Amount{&c.reserved, &c.guaranteed, &c.ceiling, &c.running, &c.demand, &c.protected} {
		*figure = figure.Minus(used)
	}
}

// hasLeft reports whether a ClusterQueue's lane lacks the pool. It then takes no quota there.
func (b *branch) hasLeft(pool string) bool { return b.role == rolePart && !b.lane.hasPool(pool) }

// runsIn reports whether one of the branch's jobs is charged to the pool.
func (b *branch) runsIn(pool string) bool {
	return slices.ContainsFunc(b.jobs, func(job *domain.Job) bool { return job.Charged[pool] != nil })
}

func addTo(byPool map[string]domain.Amounts, pool string, amounts domain.Amounts) {
	if byPool[pool] == nil {
		byPool[pool] = domain.Amounts{}
	}
	byPool[pool].Add(amounts)
}
