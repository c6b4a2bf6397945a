package domain

import (
	"cmp"
	"slices"
)

// Access is what one user may see and change in one plan.
type Access struct {
	user User
	plan Plan
	// tenants are those that list the user among their admins.
	tenants []string
	// places are the paths of the topmost tenants that the user divides.
	places []TenantPath
}

// NewAccess works out the user's rights.
func NewAccess(user User, plan Plan) Access {
	a := Access{user: user, plan: plan}
	for name, tenant := range plan.Tenants {
		if slices.Contains(tenant.Admins, user.Name) {
			a.tenants = append(a.tenants, name)
		}
	}
	a.places = a.topmost()
	return a
}

// User is whose rights these are.
func (a Access) User() User { return a.user }

// IsManager reports whether the user is an admin, or the admin of some tenant.
func (a Access) IsManager() bool { return a.user.IsAdmin() || len(a.tenants) > 0 }

// Divides reports whether the user may create and change what lies under the tenant.
func (a Access) Divides(tenant string) bool {
	return a.user.IsAdmin() || slices.ContainsFunc(a.tenants, func(own string) bool {
		return a.plan.Within(TenantHolder(tenant), own)
	})
}

// Manages reports whether the user may change h and its allocations. A
// tenant's own admins do not manage it: they only divide what it was given.
// Nobody manages the root, which has nothing to change.
func (a Access) Manages(h Holder) bool { return a.plan.HasEntry(h) && a.Divides(a.plan.Parent(h)) }

// Sees reports whether the user may learn that h exists.
func (a Access) Sees(h Holder) bool {
	if h.IsQueue() {
		return a.Manages(h) || a.plan.Queues[h.Name].HasMember(a.user.Name)
	}
	return a.plan.Has(h) && a.Divides(h.Name)
}

// SeesJob reports whether the job is the user's, or in a queue that they manage.
func (a Access) SeesJob(job Job) bool { return a.Manages(QueueHolder(job.Queue)) || a.HasJob(job) }

// ControlsJob reports whether the user may act on the job and read its log. That a job is their team's is
// not enough: Allot would lend them rights in a namespace where they may have none.
func (a Access) ControlsJob(job Job) bool {
	return a.Manages(QueueHolder(job.Queue)) || job.User == a.user.Name && a.HasJob(job)
}

// HasJob reports whether the job is the user's own, or their whole team's.
func (a Access) HasJob(job Job) bool {
	return (job.User == a.user.Name || a.plan.Queues[job.Queue].isTeams(job)) && a.Sees(QueueHolder(job.Queue))
}

// SeesPool reports whether the user has anything to divide in the pool.
func (a Access) SeesPool(pool string) bool {
	return a.plan.HasPool(pool) && (a.user.IsAdmin() || slices.ContainsFunc(a.tenants, func(own string) bool {
		_, given := a.plan.Tenants[own].Allocations[pool]
		return given
	}))
}

// Tenants returns the tenants that the user may divide: the root first, then by name.
func (a Access) Tenants() []string {
	names := append([]string{RootTenant}, SortedNames(a.plan.Tenants)...)
	return slices.DeleteFunc(names, func(name string) bool { return !a.Divides(name) })
}

// People returns the admins of the tenants that the user divides, and the members of the queues under them, by name.
func (a Access) People() []string {
	var people []string
	for _, h := range a.plan.Holders() {
		if a.Manages(h) || !h.IsQueue() && a.Divides(h.Name) {
			people = append(people, a.plan.UsersOf(h)...)
		}
	}
	return SortedSet(people)
}

// Pools returns the pools in which the user has something to divide.
func (a Access) Pools() []string {
	return slices.DeleteFunc(a.plan.PoolNames(), func(name string) bool { return !a.SeesPool(name) })
}

// StartingPlace returns the tenant and pool that a manager's new queue or tenant goes into unless they say otherwise.
// wanted is the tenant, if they have named one. The pool is one that it has, since it would gain any other.
func (a Access) StartingPlace(wanted string) (tenant, pool string) {
	tenant, pools := cmp.Or(wanted, append(a.Tenants(), RootTenant)[0]), append(a.Pools(), DefaultPool)
	own := slices.IndexFunc(pools, func(pool string) bool {
		_, has := a.plan.Tenants[tenant].Allocations[pool]
		return has && a.Divides(tenant)
	})
	return tenant, pools[max(own, 0)]
}

// ExpectSees refuses a tenant or queue that the user may not know of, as if there were none.
func (a Access) ExpectSees(h Holder) error {
	if !a.Sees(h) {
		return NotFound(string(h.Kind), h.Name)
	}
	return nil
}

// ExpectSeesPool is ExpectSees for a pool.
func (a Access) ExpectSeesPool(pool string) error {
	if !a.SeesPool(pool) {
		return NotFound("pool", pool)
	}
	return nil
}

// ExpectManages refuses a pool, a tenant, a queue or an allocation that is not the user's to change.
func (a Access) ExpectManages(part Part) error {
	switch h := part.Holder; {
	case part.Billing != "":
		if !a.user.IsAdmin() {
			return Refuse(ErrForbidden, "Only an admin can change the %s.", part)
		}
	case h == Holder{}:
		return a.ExpectSeesPool(part.Pool)
	case !a.Sees(h):
		return a.ExpectSees(h)
	case h == TenantHolder(RootTenant):
		return Refuse(ErrForbidden, "The tenant `root` is built in, and has the whole of every pool.")
	case !a.Manages(h):
		return Refuse(ErrForbidden, "Only an admin of a tenant above %s can change it.", h)
	case part.Pool != "":
		return a.ExpectSeesPool(part.Pool)
	}
	return nil
}

// expectEdits is ExpectManages for a change that may create its part, which nobody manages yet.
func (a Access) expectEdits(part Part, isNew bool) error {
	if isNew {
		return nil
	}
	return a.ExpectManages(part)
}

// Permit refuses a new plan that differs anywhere outside the user's reach.
// Judging the difference, not the request, leaves no route that could forget to ask.
func (a Access) Permit(after Plan) error {
	if a.user.IsAdmin() {
		return nil
	}
	for _, part := range Diff(a.plan, after) {
		h := part.Holder
		switch {
		case part.Scheduler != "" || part.Billing != "":
			return Refuse(ErrForbidden, "Only an admin can change the %s.", part)
		case h == Holder{}:
			return Refuse(ErrForbidden, "Only an admin can change pools.")
		case part.Pool == "" && h.IsQueue() && differOnlyInDefaults(a.plan, after, h.Name):
			// Binding a namespace can do that to any queue, so the rules judge it, by whose the namespace is.
		case part.Pool != "" && a.Sees(h) && !a.Manages(h):
			return Refuse(ErrForbidden, "Only those above %s can change what it has in pool %s.", h, Quote(part.Pool))
		case a.plan.Has(h) && !a.Manages(h), after.Has(h) && !a.mayPutUnder(after.Parent(h), after):
			return Refuse(ErrForbidden, "You can change only what lies under the tenants that you administer.")
		case !h.IsQueue() && after.Has(h) && !slices.Equal(a.plan.Tenants[h.Name].Namespaces, after.Tenants[h.Name].Namespaces):
			return Refuse(ErrForbidden, "Only an admin can give a tenant namespaces, or take them away.")
		}
	}
	return nil
}

func differOnlyInDefaults(before, after Plan, queue string) bool {
	was, existed := before.Queues[queue]
	is, exists := after.Queues[queue]
	was.DefaultIn, was.Allocations = is.DefaultIn, is.Allocations
	return existed && exists && Fingerprint(was) == Fingerprint(is)
}

// mayPutUnder is Divides, also for a tenant that the same change adds.
func (a Access) mayPutUnder(tenant string, after Plan) bool {
	return a.Divides(tenant) || !a.plan.HasEntry(TenantHolder(tenant)) && a.covers(after, tenant)
}
