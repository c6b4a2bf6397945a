package domain

// PoolDivision edits many allocations of one pool at once, so that the rules judge only where they all end up.
type PoolDivision struct {
	Pool        string
	Allocations []AllocationChange
}

// Part implements Change.
func (c PoolDivision) Part() Part { return Part{Pool: c.Pool} }

// Summary implements Change. It names no tenant or queue, since not every reader may know of them all.
func (c PoolDivision) Summary() string { return "Divided pool " + Quote(c.Pool) }

// CheckAccess implements Change.
func (c PoolDivision) CheckAccess(a Access) error {
	for _, change := range c.Allocations {
		if err := change.CheckAccess(a); err != nil {
			return err
		}
	}
	return a.ExpectSeesPool(c.Pool)
}

// Apply implements Change.
func (c PoolDivision) Apply(plan Plan, s *State, by Access) (problems Problems) {
	for _, change := range c.Allocations {
		problems.Merge(change.Apply(plan, s, by))
	}
	return problems
}

// VersionFor returns the version that a change has to have been made on: that of its part or, for a division, of all that it divides.
func (a Access) VersionFor(c Change) string {
	if division, ok := c.(PoolDivision); ok {
		return a.DivisionVersion(division.Pool)
	}
	return a.plan.Version(c.Part())
}

// DivisionVersion is a fingerprint of the shares and weights that the user sees in a pool, and of their places in the tree.
func (a Access) DivisionVersion(pool string) string {
	var all []any
	for _, h := range a.plan.Holders() {
		if allocation, has := a.plan.AllocationsOf(h)[pool]; has && a.Oversees(h) {
			allocation.Policies = nil
			all = append(all, h, allocation)
			if a.Manages(h) {
				all = append(all, a.plan.Parent(h))
			}
		}
	}
	return Fingerprint(all)
}

// Oversees reports whether the user manages h, or divides it.
func (a Access) Oversees(h Holder) bool { return a.Manages(h) || !h.IsQueue() && a.Sees(h) }

// SharesOf returns the topmost allotments that the user divides: the whole pool for an admin.
func (a Access) SharesOf(pool *PoolCapacity) (tops []*Allotment) {
	for allotment := range pool.Root.All() {
		if a.Oversees(allotment.Holder) && (allotment.Parent == nil || !a.Manages(allotment.Holder)) {
			tops = append(tops, allotment)
		}
	}
	return tops
}

// MayAdd reports whether h has no allocation in the pool, and the user could give it one.
func (a Access) MayAdd(h Holder, pool string) bool {
	if _, has := a.plan.AllocationsOf(h)[pool]; has || !a.Manages(h) || !a.plan.MayUse(h, pool) {
		return false
	}
	for tenant := range a.plan.Ancestors(h) {
		if _, has := a.plan.Tenants[tenant].Allocations[pool]; !has && tenant != RootTenant && !a.Manages(TenantHolder(tenant)) {
			return false
		}
	}
	return true
}

// Claimed adds up the minimums of r that are stated directly under the allotment.
func (a *Allotment) Claimed(r Resource) Amount { return Sum(a.OfChildren(r, statedMinimum)) }
