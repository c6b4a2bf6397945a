package volcano

import (
	"maps"
	"slices"
	"strconv"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// branch is one allocation, on its way to becoming a Queue.
type branch struct {
	allotment *domain.Allotment
	children  []*branch

	capability, deserved, guarantee counts
}

// queueObjects returns a Queue for each allocation, parents first.
func queueObjects(state *domain.State) []*owned.Object {
	var objects []*owned.Object
	mark := state.Cluster.Identity.Mark()
	for _, pool := range state.Capacity.Pools {
		t := poolTree{plan: state.Plan, mark: mark, pool: pool, whole: beforeLosses(state), meters: metersOf(pool.NodesAtFullSize())}
		for _, allotment := range pool.Root.Children {
			top := t.grow(allotment, nil)
			top.fit()
			objects = t.appendObjects(objects, top)
		}
	}
	return objects
}

type poolTree struct {
	plan domain.Plan
	// mark is that of the cluster's identity.
	mark string
	pool *domain.PoolCapacity
	// whole has the minimums.
	whole  *domain.Capacity
	meters meters
}

func (t poolTree) grow(a *domain.Allotment, above domain.Limits) *branch {
	ceilings := t.ceilings(a, above)
	deserved, reserved := domain.Amounts{}, domain.Amounts{}
	for r, figures := range a.Figures.All() {
		if states(a, r, domain.ColumnMin, domain.ColumnReserved) {
			deserved[r] = max(figures.Guaranteed, t.whole.Allotment(a.Pool, a.Holder).Figures.Of(r).Guaranteed)
		}
		if states(a, r, domain.ColumnReserved) {
			reserved[r] = figures.Reserved
		}
	}
	b := &branch{
		allotment:  a,
		capability: forbiddingZeros(t.meters.count(maps.Collect(ceilings.All()))),
		deserved:   t.meters.count(deserved),
		guarantee:  t.meters.count(reserved),
	}
	for _, child := range a.Children {
		b.children = append(b.children, t.grow(child, ceilings))
	}
	return b
}

// states reports whether an admin gave a figure for the resource, here or below.
//
// The CPU and memory that Allot implies from GPUs are left out. Volcano would
// take GPUs for a queue that is below its minimum of CPU, and take nothing from
// one that is below its reserve of memory.
func states(a *domain.Allotment, r domain.Resource, columns ...domain.Column) bool {
	for below := range a.All() {
		if slices.ContainsFunc(columns, func(c domain.Column) bool { return below.Allocation.Column(c)[r] != domain.Share{} }) {
			return true
		}
	}
	return false
}

// ceilings returns the most that an allotment may use. The size of the pool is not
// among them: the nodes see to that, and the Queues need no rewriting when it changes.
func (t poolTree) ceilings(a *domain.Allotment, above domain.Limits) domain.Limits {
	var quota domain.Limits
	if a.Holder.IsQueue() {
		quota = t.plan.Queues[a.Holder.Name].Quotas(t.pool.Resources)
	}
	ceilings := domain.Limits{}
	for _, r := range slices.Concat(t.pool.Resources, domain.SortedResources(quota)) {
		figures := a.Figures.Of(r)
		isSplit := quota[r].IsSet() && len(t.plan.AllocationsOf(a.Holder)) > 1
		if isSplit || figures.Reachable < t.pool.Schedulable[r] {
			ceilings[r] = domain.LimitOf(figures.Reachable)
			continue
		}
		for _, limit := range []domain.Limit{figures.Max, quota[r], above[r]} {
			if amount, ok := limit.Get(); ok {
				ceilings[r] = domain.LimitOf(ceilings[r].Cap(amount))
			}
		}
	}
	return ceilings
}

// forbiddingZeros says "none" in a way that Volcano follows. It reads a zero
// for CPU or memory as no limit, and counts no memory for a vGPU that names none.
func forbiddingZeros(capability counts) counts {
	for _, name := range []string{string(domain.CPU), string(domain.Memory)} {
		if capability.limit(name).Forbids() {
			capability[name] = 1 // a millicore, or a byte
		}
	}
	if capability.limit(vgpuMemory).Forbids() {
		capability[vgpuCards] = 0
	}
	return capability
}

// fit keeps guarantee ≤ deserved ≤ capability, and children within their
// parent, as Volcano's webhook demands. Only an ambiguous meter breaks that.
func (b *branch) fit() {
	b.lowerToOwnBounds()
	for _, child := range b.children {
		child.lowerToOwnBounds()
	}
	for _, column := range []func(*branch) counts{
		func(b *branch) counts { return b.deserved },
		func(b *branch) counts { return b.guarantee },
	} {
		wants := map[string][]domain.Amount{}
		for i, child := range b.children {
			for name, amount := range column(child) {
				if wants[name] == nil {
					wants[name] = make([]domain.Amount, len(b.children))
				}
				wants[name][i] = amount
			}
		}
		for name := range wants {
			for i, amount := range domain.Fit(column(b)[name], wants[name]) {
				column(b.children[i])[name] = amount
			}
		}
	}
	for _, child := range b.children {
		child.fit()
	}
}

// lowerToOwnBounds also drops zeros, which the webhook refuses under a parent that lacks the name.
func (b *branch) lowerToOwnBounds() {
	for name, amount := range b.deserved {
		b.deserved[name] = b.capability.limit(name).Cap(amount)
	}
	for name, amount := range b.guarantee {
		b.guarantee[name] = min(amount, b.deserved[name])
	}
	isZero := func(_ string, amount domain.Amount) bool { return amount == 0 }
	maps.DeleteFunc(b.deserved, isZero)
	maps.DeleteFunc(b.guarantee, isZero)
}

func (t poolTree) appendObjects(objects []*owned.Object, b *branch) []*owned.Object {
	h, pool := b.allotment.Holder, t.pool.Name
	spec := queueSpec{
		Parent: nameOf(b.allotment.Parent.Holder, pool), Reclaimable: true, Affinity: onlyOn(pool),
		Capability: b.capability.list(), Deserved: b.deserved.list(), Guarantee: guarantee{b.guarantee.list()},
	}
	annotations := map[string]string{tenantAnnotation: h.Name, poolAnnotation: pool}
	if h.IsQueue() {
		annotations = map[string]string{queueAnnotation: h.Name, poolAnnotation: pool}
		annotations[hierarchyAnnotation], annotations[weightsAnnotation] = weightedPath(b.allotment)
		spec.Priority = t.plan.Queues[h.Name].Priority
		if t.plan.IsHeld(h.Name) {
			spec.Affinity = onlyOn(heldGroup) // a closed Queue would refuse new jobs too
		}
	}
	annotations[owned.RecordAnnotation] = cluster.EncodeRecord(t.plan, t.mark, h)
	o := queueObject(nameOf(h, pool), annotations, spec)
	for below := range b.allotment.All() {
		if below.Holder.IsQueue() {
			o.Queues = append(o.Queues, below.Holder.Name)
		}
	}
	objects = append(objects, o)
	for _, child := range b.children {
		objects = t.appendObjects(objects, child)
	}
	return objects
}

// weightedPath returns the Queues from the root down to an allotment's, and their weights. The plugin drf goes by them where the plugin capacity sees a tie.
func weightedPath(a *domain.Allotment) (path, weights string) {
	if a.Parent == nil {
		return rootQueue, "1"
	}
	path, weights = weightedPath(a.Parent)
	return path + "/" + nameOf(a.Holder, a.Pool), weights + "/" + strconv.Itoa(max(a.Weight, 1))
}

func queueObject(name string, annotations map[string]string, spec queueSpec) *owned.Object {
	o := &owned.Object{Key: queueKey(name), Annotations: annotations, Body: owned.WithSpec[queueSpec]{Spec: spec}, WholeFields: true}
	if spec.Parent != rootQueue {
		o.Needs = []owned.Key{queueKey(spec.Parent)}
	}
	return o
}

func specOf(queue *owned.Object) queueSpec {
	body, _ := queue.Body.(owned.WithSpec[queueSpec])
	return body.Spec
}

// retiredQueue is one that the plan no longer has. It stays, starting nothing, until its last job has ended.
func retiredQueue(name, queue, pool string) *owned.Object {
	none := counts{}.list()
	return queueObject(name, map[string]string{queueAnnotation: queue, poolAnnotation: pool}, queueSpec{
		Parent: rootQueue, Reclaimable: true, Affinity: onlyOn(heldGroup), Capability: none, Deserved: none, Guarantee: guarantee{none},
	})
}
