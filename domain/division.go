package domain

import "slices"

// division works out a Capacity in two passes down the tenant tree: first
// what is guaranteed and reserved, then what can be reached. Each step handles
// one tenant's children in all pools at once, because a queue's quota spans them.
//
// What lies below a tenant follows from that part of the plan, the tenant's own figures and the size of
// its pools. Where none of these differs from an earlier capacity, a pass shares that one's figures.
type division struct {
	plan             Plan
	capacity, before *Capacity
	// edited has the tenants below which the plan differs, or a budget is spent.
	edited map[string]bool
	// shared has the tenants whose children have the earlier figures, which must not be written to.
	shared map[string]bool
}

func (c *Capacity) divide(before *Capacity) {
	samePlan := before.children != nil && c.plan.isOne(before.plan)
	if c.children = before.children; !samePlan {
		c.children = c.plan.Children()
	}
	c.allotments = make(map[Holder][]*Allotment, 1+len(c.plan.Tenants)+len(c.plan.Queues))
	for _, pool := range c.Pools {
		pool.Root = &Allotment{Pool: pool.Name, Holder: TenantHolder(RootTenant), Weight: 1, PoolCapacity: pool}
		c.allotments[pool.Root.Holder] = append(c.allotments[pool.Root.Holder], pool.Root)
	}
	d := division{plan: c.plan, capacity: c, before: before, edited: map[string]bool{}, shared: map[string]bool{}}
	d.growTrees(RootTenant, samePlan)

	all := map[Resource]bool{}
	for _, pool := range c.Pools {
		if was := before.Pool(pool.Name); samePlan && was != nil && sameMap(was.Installed, pool.Installed) {
			pool.Resources = was.Resources
		} else {
			pool.Resources = pool.namedResources()
		}
		pool.open()
		for _, r := range pool.Resources {
			all[r] = true
		}
	}
	c.Resources = SortedResources(all)

	d.guarantee(RootTenant)
	d.reach(RootTenant)
	for _, pool := range c.Pools {
		pool.forfeitGuarantees()
	}
}

// family is one tenant's allotments, and those of each queue directly under it.
type family struct {
	parents []*Allotment
	queues  []queueAllotments
}

type queueAllotments struct {
	quota      Limits
	allotments []*Allotment
}

func (d division) family(tenant string) family {
	f := family{parents: d.capacity.allotments[TenantHolder(tenant)]}
	for _, child := range d.capacity.children[tenant] {
		if child.IsQueue() {
			f.queues = append(f.queues, queueAllotments{d.plan.Queues[child.Name].Quotas(d.capacity.Resources), d.capacity.allotments[child]})
		}
	}
	return f
}

func (d division) eachSubtenant(tenant string, visit func(tenant string)) {
	for _, child := range d.capacity.children[tenant] {
		if !child.IsQueue() {
			visit(child.Name)
		}
	}
}

// growTrees makes an allotment for each allocation below the tenant, and notes whether any is edited.
func (d division) growTrees(tenant string, samePlan bool) {
	parents, children := d.capacity.allotments[TenantHolder(tenant)], d.capacity.children[tenant]
	edited := !samePlan && !slices.Equal(children, d.before.children[tenant])
	for _, parent := range parents {
		parent.Children = slices.Grow(parent.Children, len(children))
	}
	for _, child := range children {
		allocations, budgets := d.plan.AllocationsOf(child), d.plan.BudgetsOf(child)
		allotments := make([]*Allotment, 0, len(allocations))
		for _, parent := range parents {
			if allocation, ok := allocations[parent.Pool]; ok {
				allotment := &Allotment{Pool: parent.Pool, Holder: child, Allocation: allocation, Parent: parent, PoolCapacity: parent.PoolCapacity}
				allotment.noteForfeit(budgets)
				parent.Children, allotments = append(parent.Children, allotment), append(allotments, allotment)
				edited = edited || allotment.Forfeit != nil
			}
		}
		d.capacity.allotments[child] = allotments
		if !child.IsQueue() {
			d.growTrees(child.Name, samePlan)
			edited = edited || d.edited[child.Name]
		}
		edited = edited || !samePlan && !d.plan.SameEntry(d.before.plan, child)
	}
	d.edited[tenant] = edited
}

// hadSame reports whether the tenant stood in the same pools before, at the same depth, with figures that are the same in some respect.
func (d division) hadSame(tenant string, same func(a, b Figures) bool) bool {
	h := TenantHolder(tenant)
	return slices.EqualFunc(d.capacity.allotments[h], d.before.allotments[h], func(a, was *Allotment) bool {
		return was.Forfeit == nil && a.Depth() == was.Depth() && a.PoolCapacity.isAsLargeAs(was.PoolCapacity) &&
			slices.Equal(a.Figures.resources, was.Figures.resources) && slices.EqualFunc(a.Figures.figures, was.Figures.figures, same)
	})
}

// share gives all below the tenant the figures that they had before.
func (d division) share(tenant string) {
	d.shared[tenant] = true
	for _, child := range d.capacity.children[tenant] {
		allotments := d.capacity.allotments[child]
		for i, was := range d.before.allotments[child] {
			a := allotments[i]
			if a.Weight, a.Figures = was.Weight, was.Figures; child.IsQueue() {
				a.queue = queueAllotments{was.queue.quota, allotments}
			}
		}
	}
	d.eachSubtenant(tenant, d.share)
}

// guarantee settles minimums and reserves below the tenant.
func (d division) guarantee(tenant string) {
	if !d.edited[tenant] && slices.Equal(d.capacity.Resources, d.before.Resources) && d.hadSame(tenant, Figures.guaranteesSame) {
		d.share(tenant)
	} else {
		d.family(tenant).guarantee()
		d.eachSubtenant(tenant, d.guarantee)
	}
	for _, parent := range d.capacity.allotments[TenantHolder(tenant)] {
		for _, r := range parent.PoolCapacity.Resources {
			below := Sum(parent.OfChildren(r, func(f Figures) Amount { return f.Reserved }))
			parent.update(r, func(f *Figures) { f.Reserved = max(f.Reserved, below) })
		}
	}
}

func (f family) guarantee() {
	f.configure()
	f.imply(configured)
	f.honourMinimums()
	f.imply(effective)
	for _, parent := range f.parents {
		for _, child := range parent.Children {
			child.settleReserves()
			child.forfeitReserves()
			child.explainGuarantees()
		}
	}
}

// guaranteesSame compares all that the children's guarantees depend on.
func (f Figures) guaranteesSame(other Figures) bool {
	return f.Min == other.Min && f.Ceiling == other.Ceiling && f.Guaranteed == other.Guaranteed && slices.Equal(f.guaranteedWhy, other.guaranteedWhy)
}

// reachesSame compares all else that the children's ceilings depend on.
func (f Figures) reachesSame(other Figures) bool {
	return f.Max == other.Max && f.CeilingNow == other.CeilingNow && f.Reachable == other.Reachable && slices.Equal(f.reachableWhy, other.reachableWhy)
}

// reach settles the most that each allotment below the tenant can get.
func (d division) reach(tenant string) {
	if d.shared[tenant] && d.hadSame(tenant, Figures.reachesSame) {
		return
	}
	f := d.family(tenant)
	for _, parent := range f.parents {
		if d.shared[tenant] {
			for _, child := range parent.Children {
				child.Figures.figures = slices.Clone(child.Figures.figures)
			}
		}
		for _, r := range parent.PoolCapacity.Resources {
			parent.boundChildren(r)
		}
	}
	for _, queue := range f.queues {
		queue.splitQuota()
		for _, allotment := range queue.allotments {
			allotment.queue = queue
		}
	}
	d.eachSubtenant(tenant, d.reach)
}

// OfChildren collects one figure of each child.
func (a *Allotment) OfChildren(r Resource, figure func(Figures) Amount) []Amount {
	return Collect(a.Children, r, figure)
}

// Collect returns one figure of r for each allotment.
func Collect(allotments []*Allotment, r Resource, figure func(Figures) Amount) []Amount {
	amounts := make([]Amount, len(allotments))
	for i, allotment := range allotments {
		amounts[i] = figure(allotment.Figures.Of(r))
	}
	return amounts
}

// WithResource returns the allotments whose pools have figures for r.
func WithResource(allotments []*Allotment, r Resource) []*Allotment {
	return slices.DeleteFunc(slices.Clone(allotments), func(a *Allotment) bool {
		return !slices.Contains(a.PoolCapacity.Resources, r)
	})
}
