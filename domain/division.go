package domain

import "slices"

// division works out a Capacity in two passes down the tenant tree: first
// what is guaranteed and reserved, then what can be reached. Each step handles
// one tenant's children in all pools at once, because a queue's quota spans them.
type division struct {
	plan     Plan
	capacity *Capacity
	children map[string][]Holder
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
	for _, child := range d.children[tenant] {
		if child.IsQueue() {
			f.queues = append(f.queues, queueAllotments{d.plan.Queues[child.Name].Quotas(d.capacity.Resources), d.capacity.allotments[child]})
		}
	}
	return f
}

func (d division) eachSubtenant(tenant string, visit func(tenant string)) {
	for _, child := range d.children[tenant] {
		if !child.IsQueue() {
			visit(child.Name)
		}
	}
}

// growTrees makes an allotment for each allocation below the tenant.
func (d division) growTrees(tenant string) {
	parents := d.capacity.allotments[TenantHolder(tenant)]
	for _, child := range d.children[tenant] {
		allocations := d.plan.AllocationsOf(child)
		allotments := make([]*Allotment, 0, len(allocations))
		for _, parent := range parents {
			if allocation, ok := allocations[parent.Pool]; ok {
				allotment := &Allotment{Pool: parent.Pool, Holder: child, Allocation: allocation, Parent: parent, PoolCapacity: parent.PoolCapacity}
				allotment.noteForfeit(d.plan.BudgetsOf(child))
				parent.Children, allotments = append(parent.Children, allotment), append(allotments, allotment)
			}
		}
		d.capacity.allotments[child] = allotments
	}
	d.eachSubtenant(tenant, d.growTrees)
}

// guarantee settles minimums and reserves below the tenant.
func (d division) guarantee(tenant string) {
	f := d.family(tenant)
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
	d.eachSubtenant(tenant, d.guarantee)

	for _, parent := range f.parents {
		for _, r := range parent.PoolCapacity.Resources {
			below := Sum(parent.OfChildren(r, func(f Figures) Amount { return f.Reserved }))
			parent.update(r, func(f *Figures) { f.Reserved = max(f.Reserved, below) })
		}
	}
}

// reach settles the most that each allotment below the tenant can get.
func (d division) reach(tenant string) {
	f := d.family(tenant)
	for _, parent := range f.parents {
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
