package domain

import (
	"maps"
	"slices"
)

// The methods here edit a plan in place. They keep it whole, but do not judge
// it: that is Check's job. Edit a Clone, whose maps are never nil.

// Clone returns a plan that can be edited without touching p.
func (p Plan) Clone() Plan {
	return Plan{
		Pools:   cloneMap(p.Pools, Pool.Clone),
		Tenants: cloneMap(p.Tenants, Tenant.Clone),
		Queues:  cloneMap(p.Queues, Queue.Clone),

		Unmodelled: cloneMap(p.Unmodelled, copyMap),
		Billing:    p.Billed().clone(),
	}
}

// Clone returns an allocation that can be edited without touching a.
func (a Allocation) Clone() Allocation {
	a.Min, a.Max, a.Reserved = copyMap(a.Min), copyMap(a.Max), copyMap(a.Reserved)
	a.Policies = cloneMap(a.Policies, func(policy UserPolicy) UserPolicy {
		policy.Max = policy.Max.Clone()
		return policy
	})
	return a
}

// cloneMap and copyMap never return nil, so that the result can be added to.
func cloneMap[M ~map[K]V, K comparable, V any](m M, clone func(V) V) M {
	out := make(M, len(m))
	for key, value := range m {
		out[key] = clone(value)
	}
	return out
}

func copyMap[M ~map[K]V, K comparable, V any](m M) M {
	out := make(M, len(m))
	maps.Copy(out, m)
	return out
}

// PutQueue adds or replaces a queue. Those who are no longer members lose their user policies.
// It stops being the default in the namespaces that it leaves, and takes that place from others where it asks for it.
func (p Plan) PutQueue(name string, queue Queue) {
	queue = queue.Clone().sorted()
	queue.DefaultIn = Without(queue.DefaultIn, Without(p.Queues[name].Namespaces, queue.Namespaces))
	for _, namespace := range queue.DefaultIn {
		for _, other := range p.defaultsIn(namespace) {
			p.giveUpDefaults(other, queue.DefaultIn)
		}
	}
	for _, former := range p.Queues[name].Members {
		if _, stays := slices.BinarySearch(queue.Members, former); !stays {
			for _, allocation := range queue.Allocations {
				delete(allocation.Policies, former)
			}
		}
	}
	p.Queues[name] = queue
	p.openPaths(QueueHolder(name))
}

// PutTenant adds or replaces a tenant.
func (p Plan) PutTenant(name string, tenant Tenant) {
	tenant = tenant.Clone()
	tenant.Admins, tenant.Namespaces = SortedSet(tenant.Admins), SortedSet(tenant.Namespaces)
	p.Tenants[name] = tenant
	p.openPaths(TenantHolder(name))
	p.closePaths()
}

// PutPool adds or replaces a pool. The tenant that it is dedicated to gets an allocation in it.
func (p Plan) PutPool(name string, pool Pool) {
	p.storePool(name, pool)
	if owner, ok := p.Tenants[pool.DedicatedTo]; ok {
		p.PutAllocation(TenantHolder(pool.DedicatedTo), name, owner.Allocations[name])
	}
	p.closePaths()
}

// PutAllocation adds or replaces the allocation of a tenant or queue. It does
// nothing for one that does not exist, or for the root, which has every pool whole.
func (p Plan) PutAllocation(h Holder, pool string, allocation Allocation) {
	if !p.HasEntry(h) {
		return
	}
	allocation = allocation.Clone()
	if allocation.Policies[DefaultUser].IsNeutral() {
		delete(allocation.Policies, DefaultUser) // it is built in
	}
	p.AllocationsOf(h)[pool] = allocation
	p.openPaths(h)
}

// openPaths gives the tenants above h a blank allocation wherever h has one and they have none.
func (p Plan) openPaths(h Holder) {
	for ancestor := range p.Ancestors(h) {
		tenant, exists := p.Tenants[ancestor]
		for pool := range p.AllocationsOf(h) {
			if _, has := tenant.Allocations[pool]; exists && !has {
				tenant.Allocations[pool] = Allocation{}
			}
		}
	}
}

// PoolsGainedAbove returns the allocations that the tenants above h have, and did not have in an earlier plan.
// Such an allocation is blank, which gives a tenant the use of the whole pool.
func (p Plan) PoolsGainedAbove(h Holder, before Plan) (gained []Part) {
	for tenant := range p.Ancestors(h) {
		for _, pool := range Without(SortedNames(p.Tenants[tenant].Allocations), SortedNames(before.Tenants[tenant].Allocations)) {
			gained = append(gained, Part{Holder: TenantHolder(tenant), Pool: pool})
		}
	}
	return gained
}

// closePaths takes back the blank allocations that tenants have in pools which
// are dedicated elsewhere. Nobody asked for them, so they must not block a change.
func (p Plan) closePaths() {
	for name, tenant := range p.Tenants {
		maps.DeleteFunc(tenant.Allocations, func(pool string, allocation Allocation) bool {
			return allocation.IsBlank() && !p.MayUse(TenantHolder(name), pool)
		})
	}
}

// IsBlank reports whether nothing was ever set in the allocation.
func (a Allocation) IsBlank() bool {
	return a.Weight == 0 && len(a.Min)+len(a.Max)+len(a.Reserved)+len(a.Policies) == 0
}

// RemovePool deletes a pool, and the blank allocations that tenants have in it.
func (p Plan) RemovePool(name string) {
	delete(p.Pools, name)
	for _, tenant := range p.Tenants {
		if tenant.Allocations[name].IsBlank() {
			delete(tenant.Allocations, name)
		}
	}
}

// Remove deletes a tenant or queue with its allocations.
func (p Plan) Remove(h Holder) {
	if h.IsQueue() {
		delete(p.Queues, h.Name)
	} else {
		delete(p.Tenants, h.Name)
	}
}

// RemoveAllocation takes a tenant or queue out of a pool, and the pool out of a queue's order.
func (p Plan) RemoveAllocation(h Holder, pool string) {
	delete(p.AllocationsOf(h), pool)
	if queue, ok := p.Queues[h.Name]; ok && h.IsQueue() {
		queue.PoolOrder = slices.DeleteFunc(queue.PoolOrder, func(name string) bool { return name == pool })
		p.Queues[h.Name] = queue
	}
}
