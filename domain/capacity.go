package domain

import (
	"fmt"
	"slices"
	"sync"
)

// Capacity is what a plan gives each tenant and queue on an inventory.
type Capacity struct {
	// Pools has every pool, the default one first.
	Pools []*PoolCapacity
	// Resources is all that any pool offers or any allocation names, in display order.
	Resources []Resource

	poolOfNode map[string]string
	// allotments are in the order of Pools.
	allotments map[Holder][]*Allotment
}

// PoolCapacity is a pool's nodes and their division.
type PoolCapacity struct {
	Name  string
	Nodes []Node
	// Totals is what the plan divides, and Up what the nodes have. They differ in a pool that can grow.
	Totals
	Up        Totals
	Autoscale *Autoscale
	// Resources is all that the pool offers or its allocations name, in display order.
	Resources []Resource
	// Root is the root tenant's allotment: the whole pool.
	Root *Allotment
	// Models is TotalByModel of the nodes, worked out on demand.
	Models func() []ModelTotals

	// hasNodeFor has the answers so far, since many jobs are of one size.
	hasNodeFor *sync.Map
}

// NewCapacity divides the inventory according to the plan.
func NewCapacity(plan Plan, inventory Inventory) *Capacity {
	c := &Capacity{}
	c.fillPools(plan, inventory)
	c.divide(plan)
	return c
}

// Resized divides the same pools again, as if each had what schedulable returns for it.
func (c *Capacity) Resized(plan Plan, schedulable func(*PoolCapacity) Amounts) *Capacity {
	resized := &Capacity{poolOfNode: c.poolOfNode}
	for _, pool := range c.Pools {
		other := *pool
		other.Schedulable = schedulable(pool)
		resized.Pools = append(resized.Pools, &other)
	}
	resized.divide(plan)
	return resized
}

func (c *Capacity) divide(plan Plan) {
	c.allotments = make(map[Holder][]*Allotment, 1+len(plan.Tenants)+len(plan.Queues))
	for _, pool := range c.Pools {
		pool.Root = &Allotment{Pool: pool.Name, Holder: TenantHolder(RootTenant), Weight: 1, PoolCapacity: pool}
		c.allotments[pool.Root.Holder] = append(c.allotments[pool.Root.Holder], pool.Root)
	}
	d := division{plan: plan, capacity: c, children: plan.Children()}
	d.growTrees(RootTenant)

	all := map[Resource]bool{}
	for _, pool := range c.Pools {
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

func (c *Capacity) fillPools(plan Plan, inventory Inventory) {
	c.poolOfNode = AssignNodes(plan, inventory.Nodes)
	counts, nodes := map[string]int{}, map[string][]Node{}
	for _, pool := range c.poolOfNode {
		counts[pool]++
	}
	for _, node := range inventory.Nodes {
		pool := c.poolOfNode[node.Name]
		if nodes[pool] == nil {
			nodes[pool] = make([]Node, 0, counts[pool])
		}
		node.Barred = plan.Pools[pool].bars(node)
		nodes[pool] = append(nodes[pool], node)
	}
	for _, name := range plan.PoolNames() {
		pool := &PoolCapacity{Name: name, Nodes: nodes[name], Up: Total(nodes[name]), Autoscale: plan.Pools[name].Autoscale}
		pool.Totals, pool.hasNodeFor = pool.grown(), new(sync.Map)
		pool.Models = sync.OnceValue(func() []ModelTotals { return TotalByModel(pool.Nodes) })
		c.Pools = append(c.Pools, pool)
	}
}

// open lists the pool's resources and gives all of them to the root tenant.
func (p *PoolCapacity) open() {
	named := map[Resource]bool{GPU: true, CPU: true, Memory: true}
	for r := range p.Installed {
		named[r] = true
	}
	for allotment := range p.Root.All() {
		for _, shares := range []Shares{allotment.Allocation.Min, allotment.Allocation.Max, allotment.Allocation.Reserved} {
			for r := range shares {
				named[r] = true
			}
		}
	}
	p.Resources = SortedResources(named)
	for allotment := range p.Root.All() {
		allotment.Figures = FigureSet{p.Resources, make([]Figures, len(p.Resources))}
	}

	for _, r := range p.Resources {
		installed, working := p.Installed[r], p.Schedulable[r]
		var why []Reason
		if working < installed {
			why = []Reason{lostNodes(p, r)}
		}
		*p.Root.Figures.at(r) = Figures{
			Min: installed, Guaranteed: working, Reachable: working,
			GuaranteedWhy: why, ReachableWhy: why, Ceiling: installed, CeilingNow: working,
		}
	}
}

// HasNodeFor reports whether any of the pool's nodes could hold the pod if it were
// healthy and ran no job. A node that the pool can add counts too.
func (p *PoolCapacity) HasNodeFor(pod Amounts) bool {
	size := fmt.Sprint(pod)
	answer, _ := p.hasNodeFor.Load(size)
	if has, known := answer.(bool); known {
		return has
	}
	holds := func(n Node) bool { return n.Barred == "" && Fits(pod, n.Installed.Without(n.Outside)) }
	has := slices.ContainsFunc(p.Nodes, holds) || p.Autoscale != nil && holds(p.NewNode())
	p.hasNodeFor.Store(size, has)
	return has
}

// Pool finds a pool by name, or returns nil.
func (c *Capacity) Pool(name string) *PoolCapacity {
	for _, pool := range c.Pools {
		if pool.Name == name {
			return pool
		}
	}
	return nil
}

// PoolOf returns the name of the pool that a node is in.
func (c *Capacity) PoolOf(node string) string { return c.poolOfNode[node] }

// Allotment returns h's allotment in a pool, or nil if it has no allocation there.
func (c *Capacity) Allotment(pool string, h Holder) *Allotment {
	for _, allotment := range c.allotments[h] {
		if allotment.Pool == pool {
			return allotment
		}
	}
	return nil
}

// AllotmentsOf returns h's allotments, in the order of Pools.
func (c *Capacity) AllotmentsOf(h Holder) []*Allotment { return slices.Clone(c.allotments[h]) }

// Installed adds up the pools.
func (c *Capacity) Installed() Amounts {
	installed := Amounts{}
	for _, pool := range c.Pools {
		installed.Add(pool.Installed)
	}
	return installed
}
