package domain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Tidy returns a plan that came from outside as the forms would have stored it:
// with its sets in order, its defaults stated, and each tenant in the pools of those below it.
func (p Plan) Tidy() Plan {
	p = p.Clone()
	for name, pool := range p.Pools {
		p.storePool(name, pool)
	}
	for name, tenant := range p.Tenants {
		tenant.Admins, tenant.Namespaces = SortedSet(tenant.Admins), SortedSet(tenant.Namespaces)
		p.Tenants[name] = tenant
	}
	for name, queue := range p.Queues {
		queue = queue.sorted()
		queue.MemoryUnit = cmp.Or(queue.MemoryUnit, UnitGi)
		queue.Ordering, queue.State = cmp.Or(queue.Ordering, BestEffortFIFO), cmp.Or(queue.State, QueueOpen)
		maps.DeleteFunc(queue.Categories, func(_ Category, value string) bool { return value == "" })
		p.Queues[name] = queue
	}
	maps.DeleteFunc(p.Unmodelled, func(_ SchedulerKind, settings Unmodelled) bool { return len(settings) == 0 })
	for _, h := range p.Holders() {
		p.openPaths(h)
	}
	return p
}

// WithoutImplied returns the tidy plan without the blank allocations that Tidy gives tenants back.
func (p Plan) WithoutImplied() Plan {
	tidy := p.Tidy()
	short := tidy.Clone()
	for _, h := range tidy.Holders() {
		parent := tidy.Parent(h)
		if parent == "" { // no parent, even in a file that has a tenant without a name
			continue
		}
		above := short.Tenants[parent].Allocations
		for pool := range tidy.AllocationsOf(h) {
			if above[pool].IsBlank() {
				delete(above, pool)
			}
		}
	}
	return short
}

// Users returns every member and tenant admin, by name.
func (p Plan) Users() []string {
	var names []string
	for _, h := range p.Holders() {
		names = append(names, p.UsersOf(h)...)
	}
	return SortedSet(names)
}

// Merge is what comes of taking a whole plan from outside in place of a cluster's own.
type Merge struct {
	Plan Plan
	// Kept lists what only pruning would delete.
	Kept []Part
	// Notes say where the result differs from what came in, and what is likely a slip.
	Notes []string
}

// NewMerge replaces each pool, tenant, queue and allocation that the incoming
// plan has. The others stay, unless they are pruned.
func NewMerge(state *State, incoming Plan, prune bool) Merge {
	m := Merge{Plan: incoming.Tidy()}
	if !prune {
		m.keepDefaultPool(state.Plan, incoming)
		m.keep(state.Plan.Clone())
	}
	m.Plan.KeepDefaults(state.Plan)
	m.forbidMissing(state, GPU, GPUManager)
	m.forbidMissing(state, SharedGPU, GPUSharing)
	m.noteUnoffered(state)
	return m
}

// forbidMissing turns "no limit" into None where the rules allow nothing else.
// Most schedulers' files, and most people, say nothing of GPUs that the cluster lacks.
func (m *Merge) forbidMissing(state *State, r Resource, needs ComponentKind) {
	if m.Plan.Provides(needs, state.Inventory) {
		return
	}
	var added []string
	for _, name := range SortedNames(m.Plan.Queues) {
		quota := m.Plan.Queues[name].Quota
		if old, existed := state.Plan.Queues[name]; !quota[r].IsSet() && (!existed || old.Quota[r].Forbids()) {
			if quota[r] = LimitOf(0); !existed {
				added = append(added, name)
			}
		}
	}
	if len(added) > 0 {
		m.Notes = append(m.Notes, fmt.Sprintf("The cluster offers no %s, so that quota is None, not unlimited, for %s.", r.Noun(), ListNames(added)))
	}
}

func (m *Merge) noteUnoffered(state *State) {
	installed, unoffered := state.Capacity.Installed(), map[string]bool{}
	installed.Add(m.Plan.declared())
	for _, h := range m.Plan.Holders() {
		for r := range m.Plan.ResourcesOf(h) {
			if installed[r] == 0 && !slices.Contains(StandardResources(), r) {
				unoffered[string(r)] = true
			}
		}
	}
	if len(unoffered) > 0 {
		m.Notes = append(m.Notes, fmt.Sprintf("No node offers %s.", ListNames(SortedNames(unoffered))))
	}
}

// ResourcesOf returns the resources that h has a figure for, and whether any of those is other than 0.
func (p Plan) ResourcesOf(h Holder) map[Resource]bool {
	named := map[Resource]bool{}
	note := func(limits Limits) {
		for r, amount := range limits.All() {
			named[r] = named[r] || amount > 0
		}
	}
	if h.IsQueue() {
		note(p.Queues[h.Name].Quota)
	}
	for _, allocation := range p.AllocationsOf(h) {
		for _, column := range Columns() {
			for r, share := range allocation.Column(column) {
				named[r] = named[r] || share != Share{}
			}
		}
		for _, policy := range allocation.Policies {
			note(policy.Max)
		}
	}
	return named
}

// keepDefaultPool leaves the default pool its settings unless the incoming plan has an entry for it, be it a blank one.
func (m *Merge) keepDefaultPool(old, incoming Plan) {
	pool, had := old.Pools[DefaultPool]
	if _, stated := incoming.Pools[DefaultPool]; had && !stated {
		m.Plan.Pools[DefaultPool], m.Kept = pool.Clone(), append(m.Kept, Part{Pool: DefaultPool})
	}
}

// keep puts back the parts of the old plan that the new one lacks.
func (m *Merge) keep(old Plan) {
	if stated, was := m.Plan.Billed(), old.Billed(); len(was.Prices) > 0 && stated.Currency == was.Currency { // each date is kept by itself
		prices := Prices{}
		maps.Copy(prices, was.Prices)
		maps.Copy(prices, stated.Prices)
		m.Plan.Billing.Prices = prices
	}
	incoming := m.Plan.Clone()
	var claimed []string
	for _, queue := range incoming.Queues {
		claimed = append(claimed, queue.DefaultIn...)
	}
	for _, part := range Diff(old, incoming) {
		if _, has := incoming.part(part); has {
			continue
		}
		switch h := part.Holder; {
		case part.Billing != "":
			m.Plan.Billing.take(part.Billing, old.Billed())
		case part.Scheduler != "":
			m.Plan.Unmodelled[part.Scheduler] = old.Unmodelled[part.Scheduler]
		case h == Holder{}:
			m.Plan.Pools[part.Pool] = old.Pools[part.Pool]
		case part.Pool == "" && h.IsQueue():
			m.Plan.Queues[h.Name] = old.Queues[h.Name]
			m.Plan.giveUpDefaults(h.Name, claimed)
		case part.Pool == "":
			m.Plan.Tenants[h.Name] = old.Tenants[h.Name]
		case !incoming.HasEntry(h):
			continue // it stays with its holder
		default:
			allocation := old.AllocationsOf(h)[part.Pool]
			for _, former := range Without(old.UsersOf(h), incoming.UsersOf(h)) {
				delete(allocation.Policies, former)
			}
			if m.Plan.AllocationsOf(h)[part.Pool] = allocation; !h.IsQueue() && allocation.IsBlank() {
				continue // nobody asked for it
			}
		}
		m.Kept = append(m.Kept, part)
	}
	for _, h := range m.Plan.Holders() {
		m.Plan.openPaths(h)
	}
	m.Plan.closePaths()
}
