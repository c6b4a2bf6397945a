package domain

import (
	"maps"
	"slices"
)

// Narrow returns the part of a plan, of any age, that lies in the tenants which
// the user administers now. The result shares memory with the plan, and is only to be read.
func (a Access) Narrow(plan Plan) Plan {
	if a.user.IsAdmin() {
		return plan
	}
	narrow := Plan{Tenants: map[string]Tenant{}, Queues: map[string]Queue{}}
	for name, queue := range plan.Queues {
		if a.covers(plan, queue.Tenant) {
			narrow.Queues[name] = queue
		}
	}
	for name, tenant := range plan.Tenants {
		if !a.covers(plan, tenant.Parent) {
			tenant.Parent = ""
		}
		if a.covers(plan, name) {
			narrow.Tenants[name] = tenant
		}
	}
	return narrow
}

func (a Access) topmost() (places []TenantPath) {
	if a.user.IsAdmin() {
		return []TenantPath{a.plan.PathOf(TenantHolder(RootTenant))}
	}
	for _, name := range a.tenants {
		if h := TenantHolder(name); !a.Manages(h) {
			places = append(places, a.plan.PathOf(h))
		}
	}
	return places
}

// Places returns the topmost tenants that the user divides.
func (a Access) Places() []TenantPath { return slices.Clone(a.places) }

// Reaches reports whether the place lies in one of the user's tenants.
func (a Access) Reaches(path TenantPath) bool { return slices.ContainsFunc(a.places, path.Within) }

// covers is Divides for another plan than the current one. It goes by whole
// paths, since a tenant admin can take a name that another's tenant once had.
func (a Access) covers(plan Plan, tenant string) bool {
	return a.user.IsAdmin() || a.Reaches(plan.PathOf(TenantHolder(tenant)))
}

// Restore edits a clone of the current plan so that all which the user manages
// is as it was in an earlier plan. For an admin that is everything. A tenant
// admin leaves alone what has since moved into or out of their tenants.
func (a Access) Restore(plan, earlier Plan) {
	earlier = earlier.Clone()
	if a.user.IsAdmin() {
		clear(plan.Pools)
		maps.Copy(plan.Pools, earlier.Pools)
		clear(plan.Unmodelled)
		maps.Copy(plan.Unmodelled, earlier.Unmodelled)
		*plan.Billing = *earlier.Billing
	}
	for _, h := range slices.Concat(a.plan.Holders(), earlier.Holders()) {
		switch {
		case !a.Restores(h, earlier):
		case !earlier.Has(h):
			plan.Remove(h)
		case h.IsQueue():
			plan.Queues[h.Name] = earlier.Queues[h.Name]
		default:
			plan.Tenants[h.Name] = earlier.Tenants[h.Name]
		}
	}
	for _, h := range plan.Holders() {
		plan.openPaths(h) // so that Permit notices a pool which the user's tenant has since lost
	}
}

// Restores reports whether Restore makes h as it was in the earlier plan.
func (a Access) Restores(h Holder, earlier Plan) bool {
	return (!a.plan.Has(h) || a.Manages(h)) && (!earlier.Has(h) || a.covers(earlier, earlier.Parent(h)))
}

// Subjects returns the keys of which a revision needs one for a tenant admin to see it.
func (a Access) Subjects() []string {
	keys := make([]string, len(a.places))
	for i, place := range a.places {
		keys[i] = string(place)
	}
	slices.Sort(keys)
	return keys
}
