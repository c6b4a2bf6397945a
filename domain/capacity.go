package domain

import (
	"cmp"
	"slices"
	"sync"

	"k8s.io/utils/lru"
)

// Capacity is what a plan gives each tenant and queue on an inventory.
type Capacity struct {
	// Pools has every pool, the default one first.
	Pools []*PoolCapacity
	// Resources is all that any pool offers or any allocation names, in display order.
	Resources []Resource

	// What it was made from.
	plan     Plan
	children map[string][]Holder
	nodes    []Node
	// resized is set if the pools' totals are not those of their nodes.
	resized bool

	poolOfNode map[string]string
	// allotments are in the order of Pools.
	allotments map[Holder][]*Allotment
	resizings  *resizings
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

	memos, hardwareMemos *sync.Map
}

// NewCapacity divides the inventory according to the plan.
func NewCapacity(plan Plan, inventory Inventory) *Capacity {
	return newCapacity(plan, inventory.Nodes, nil)
}

// newCapacity takes from before, which may be nil, all that comes out the same.
func newCapacity(plan Plan, nodes []Node, before *Capacity) *Capacity {
	if before == nil {
		before = &Capacity{resized: true}
	}
	c := &Capacity{plan: plan, nodes: nodes, resizings: before.resizings}
	if c.resizings == nil || !plan.isOne(before.plan) {
		c.resizings = new(resizings)
	}
	if before.hasPoolsOf(plan, nodes) {
		c.poolOfNode, c.Pools = before.poolOfNode, before.copyPools()
	} else {
		c.fillPools()
	}
	c.divide(before)
	return c
}

// hasPoolsOf reports whether the plan would make the same pools of the nodes.
func (c *Capacity) hasPoolsOf(plan Plan, nodes []Node) bool {
	return !c.resized && len(nodes) == len(c.nodes) && (len(nodes) == 0 || &nodes[0] == &c.nodes[0]) &&
		sameMapFunc(plan.Pools, c.plan.Pools, Pool.holdsSameNodes)
}

func (c *Capacity) copyPools() []*PoolCapacity {
	pools := make([]*PoolCapacity, len(c.Pools))
	for i, pool := range c.Pools {
		pools[i] = new(*pool)
	}
	return pools
}

// withUse returns the capacity after jobs have started and ended on the changed nodes, which are among nodes.
func (c *Capacity) withUse(nodes, changed []Node) *Capacity {
	next := &Capacity{Pools: c.copyPools(), plan: c.plan, nodes: nodes, poolOfNode: c.poolOfNode, resizings: c.resizings}
	for i, pool := range next.Pools {
		if own := Keep(changed, func(n Node) bool { return c.PoolOf(n.Name) == pool.Name }); len(own) > 0 {
			next.Pools[i] = pool.withUse(own)
		}
	}
	next.divide(c)
	return next
}

// Resized divides the same pools again, as if each had what schedulable returns for it.
func (c *Capacity) Resized(plan Plan, schedulable func(*PoolCapacity) Amounts) *Capacity {
	resized := &Capacity{Pools: c.copyPools(), plan: plan, resized: true, poolOfNode: c.poolOfNode, resizings: c.resizings}
	for i, pool := range c.Pools {
		resized.Pools[i].Schedulable = schedulable(pool)
	}
	if resized.isAsLargeAs(c) {
		resized.divide(c)
		return resized
	}
	resized.divide(cmp.Or(c.resizings.like(resized), c))
	c.resizings.keep(resized)
	return resized
}

func (c *Capacity) isAsLargeAs(other *Capacity) bool {
	return slices.EqualFunc(c.Pools, other.Pools, (*PoolCapacity).isAsLargeAs)
}

func (p *PoolCapacity) isAsLargeAs(other *PoolCapacity) bool {
	return p.Name == other.Name && sameMap(p.Installed, other.Installed) && sameMap(p.Schedulable, other.Schedulable)
}

// resizings has the latest results of Resized for one plan, since each state is asked for the same few.
type resizings struct {
	mu     sync.Mutex
	latest []*Capacity
}

const keptResizings = 3

func (r *resizings) like(c *Capacity) *Capacity {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.latest, c.isAsLargeAs); i >= 0 {
		return r.latest[i]
	}
	return nil
}

func (r *resizings) keep(c *Capacity) {
	r.mu.Lock()
	defer r.mu.Unlock()
	others := slices.DeleteFunc(r.latest, c.isAsLargeAs)
	r.latest = append([]*Capacity{c}, others[:min(len(others), keptResizings-1)]...)
}

func (c *Capacity) fillPools() {
	c.poolOfNode = AssignNodes(c.plan, c.nodes)
	counts, nodes := map[string]int{}, map[string][]Node{}
	for _, pool := range c.poolOfNode {
		counts[pool]++
	}
	for _, node := range c.nodes {
		pool := c.poolOfNode[node.Name]
		if nodes[pool] == nil {
			nodes[pool] = make([]Node, 0, counts[pool])
		}
		node.Barred = c.plan.Pools[pool].bars(node)
		nodes[pool] = append(nodes[pool], node)
	}
	for _, name := range c.plan.PoolNames() {
		pool := &PoolCapacity{Name: name, Nodes: nodes[name], Up: Total(nodes[name]), Autoscale: c.plan.Pools[name].Autoscale}
		pool.Totals, pool.Models = pool.grown(), once(TotalByModel, pool.Nodes)
		pool.memos, pool.hardwareMemos = new(sync.Map), new(sync.Map)
		c.Pools = append(c.Pools, pool)
	}
}

// namedResources lists all that the pool offers or its allocations name.
func (p *PoolCapacity) namedResources() []Resource {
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
	return SortedResources(named)
}

// open gives all of the pool to the root tenant.
func (p *PoolCapacity) open() {
	p.Root.Figures = newFigureSet(p.Resources)
	for _, r := range p.Resources {
		installed, working := p.Installed[r], p.Schedulable[r]
		var why []cause
		if working < installed {
			why = []cause{p.Root.cause(ReasonLostNodes, installed-working)}
		}
		*p.Root.Figures.at(r) = Figures{
			Min: installed, Guaranteed: working, Reachable: working,
			guaranteedWhy: why, reachableWhy: why, Ceiling: installed, CeilingNow: working,
		}
	}
}

// nodesFor has the latest answers of HasNodeFor, since many jobs are of one size.
var nodesFor = HardwareMemo(func(*PoolCapacity) *lru.Cache { return lru.New(4096) })

// HasNodeFor reports whether any of the pool's nodes could hold the pod if it were
// healthy and ran no job. A node that the pool can add counts too.
func (p *PoolCapacity) HasNodeFor(pod Amounts) bool {
	size := pod.Key()
	answer, _ := nodesFor(p).Get(size)
	if has, known := answer.(bool); known {
		return has
	}
	holds := func(n Node) bool { return n.Barred == "" && Fits(pod, n.Installed.Without(n.Outside)) }
	has := slices.ContainsFunc(p.Nodes, holds) || p.Autoscale != nil && holds(p.NewNode())
	nodesFor(p).Add(size, has)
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

// Children returns the tenants and queues directly under a tenant, as Plan.Children has them. The result is shared.
func (c *Capacity) Children(tenant string) []Holder { return c.children[tenant] }

// Installed adds up the pools.
func (c *Capacity) Installed() Amounts {
	installed := Amounts{}
	for _, pool := range c.Pools {
		installed.Add(pool.Installed)
	}
	return installed
}
