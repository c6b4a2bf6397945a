package explain

import (
	"cmp"
	"slices"

	"github.com/allot-project/allot/domain"
)

// waiter finds the limits of the plan that one job meets.
type waiter struct {
	*domain.State
	job    domain.Job
	sees   domain.Sees
	holder domain.Holder
	queue  domain.Queue
	// resources are those of the job's Requests, in display order.
	resources []domain.Resource
}

func newWaiter(s *domain.State, job domain.Job, sees domain.Sees) waiter {
	return waiter{
		State: s, job: job, sees: sees, holder: domain.QueueHolder(job.Queue), queue: s.Plan.Queues[job.Queue], resources: domain.SortedResources(job.Requests),
	}
}

// in returns the same job in another state of the same plan.
func (w waiter) in(s *domain.State) waiter {
	w.State = s
	return w
}

func (w waiter) held() *Wait {
	if w.queue.State != domain.QueueHeld {
		return w.overBudget()
	}
	return wait(WaitHeld, "The queue is held: no job starts until an admin opens it.")
}

func (w waiter) overQuota() *Wait {
	quota := func(r domain.Resource) domain.Limit {
		if slices.Contains(w.Capacity.Resources, r) {
			return w.queue.QuotaOf(r)
		}
		return w.queue.Quota[r]
	}
	return w.overLimits(WaitQueueMaximum, func() string { return "The queue's quota" }, quota, w.Uses.Held(w.holder).Used)
}

// withoutPlace finds a maximum of applications that is reached, the queue's or a tenant's.
func (w waiter) withoutPlace() *Wait {
	if cause := w.overApplications("The queue", w.queue.MaxApplications, w.Uses.Held(w.holder)); cause != nil {
		return cause
	}
	for name := range w.Plan.Ancestors(w.holder) {
		tenant, who := domain.TenantHolder(name), "A tenant above the queue"
		if !w.Plan.MaxApplicationsOf(tenant).IsSet() {
			continue
		}
		if w.sees(tenant) {
			who = domain.Capitalise(tenant.String())
		}
		if cause := w.overApplications(who, w.Plan.MaxApplicationsOf(tenant), w.Uses.Held(tenant)); cause != nil {
			return cause
		}
	}
	return nil
}

func (w waiter) overApplications(who string, limit domain.Limit, use domain.Use) *Wait {
	if limit.Allows(domain.Amount(use.Admitted) + 1) {
		return nil
	}
	return wait(WaitMaxApplications, "%s may run %s at once, and runs %d.",
		who, domain.Count(int(limit.Amount()), "application", "applications"), use.Admitted)
}

// limits returns the limit of each resource.
type limits func(domain.Resource) domain.Limit

// overLimits calls what for the limits' name only if the job passes one, since a page asks about thousands.
func (w waiter) overLimits(kind WaitKind, what func() string, limitOf limits, used domain.Amounts) *Wait {
	for _, r := range w.resources {
		asked, limit := w.job.Requests[r], limitOf(r)
		switch {
		case asked == 0 || limit.Allows(used[r].Plus(asked)):
		case limit.Forbids():
			return wait(kind, "%s allows no %s, and the job asks for %s.", what(), r.Noun(), r.Describe(asked))
		case !limit.Allows(asked):
			return wait(kind, "%s is %s, and the job alone asks for %s. It cannot start unless that is raised.",
				what(), r.Describe(limit.Amount()), r.Format(asked))
		default:
			return wait(kind, "%s is %s, with %s in use; the job asks for %s.",
				what(), r.Describe(limit.Amount()), r.Format(used[r]), r.Format(asked))
		}
	}
	return nil
}

// inPool finds what keeps the job out of one pool, from the user up to the pool itself.
func (w waiter) inPool(a *domain.Allotment) *Wait {
	for _, r := range w.resources {
		if asked, size := w.job.Requests[r], a.PoolCapacity.Installed[r]; asked > size {
			return wait(WaitNeverFits, "Pool %s has %s in all, and the job asks for %s.", domain.Quote(a.Pool), r.Describe(size), r.Format(asked))
		}
	}
	if cause := cmp.Or(w.overMinimum(a), w.overPolicy(a)); cause != nil {
		return cause
	}
	in := func(what string) func() string {
		return func() string { return what + " in pool " + domain.Quote(a.Pool) }
	}
	if cause := w.overLimits(WaitQueueMaximum, in("The queue's maximum"), maximums(a), w.used(a)); cause != nil {
		return cause
	}
	if cause := w.overLimits(WaitQueueMaximum, in("The part of the queue's quota"), quotaParts(a), w.used(a)); cause != nil {
		return cause
	}
	for above := a.Parent; above != nil; above = above.Parent {
		what := func() string { return in("The maximum of " + above.Describe(w.sees))() }
		if cause := w.overLimits(WaitTenantMaximum, what, maximums(above), w.used(above)); cause != nil {
			return w.unlessGuaranteed(a, cause, func(r domain.Resource) bool {
				return w.job.Requests[r] > 0 && !maximums(above)(r).Allows(w.used(above)[r].Plus(w.job.Requests[r]))
			})
		}
	}
	return w.withoutRoom(a)
}

// overPolicy finds a limit of the user's own that the job passes.
func (w waiter) overPolicy(a *domain.Allotment) *Wait {
	if w.job.User == "" || len(a.Allocation.Policies) == 0 {
		return nil
	}
	who := domain.Quote(w.job.User) + " in pool " + domain.Quote(a.Pool)
	policy, _ := a.Allocation.PolicyFor(w.job.User)
	own := w.Uses.OfUser(a.Pool, w.job.Queue, w.job.User)
	return cmp.Or(
		w.overLimits(WaitUserCap, func() string { return "The cap for " + who }, func(r domain.Resource) domain.Limit { return policy.Max[r] }, own.Used),
		w.overApplications("User "+who, policy.MaxApplications, own),
	)
}

// passesGuarantee reports whether the job would take the queue above its guarantee of r.
func (w waiter) passesGuarantee(a *domain.Allotment, r domain.Resource) bool {
	return w.job.Requests[r] > 0 && w.used(a)[r].Plus(w.job.Requests[r]) > a.Figures.Of(r).Guaranteed
}

func (w waiter) used(a *domain.Allotment) domain.Amounts { return w.Uses.UsedBy(a) }

// maximums returns the allotment's own maximums as they stand now.
func maximums(a *domain.Allotment) limits {
	return func(r domain.Resource) domain.Limit {
		f := a.Figures.Of(r)
		if f.Max.IsSet() && a.Allocation.Max[r].IsPercent() {
			return domain.LimitOf(f.CeilingNow)
		}
		return f.Max
	}
}

// quotaParts returns what falls to this pool of each quota that is split.
func quotaParts(a *domain.Allotment) limits {
	return func(r domain.Resource) domain.Limit {
		if why := a.ReachableWhy(r); len(why) > 0 && why[0].Kind == domain.ReasonQuotaSplit {
			return domain.LimitOf(a.Figures.Of(r).Reachable)
		}
		return domain.Limit{}
	}
}

// withoutRoom explains a pool whose free capacity is too small or reserved.
func (w waiter) withoutRoom(a *domain.Allotment) *Wait {
	short := func(r domain.Resource) bool {
		free, reserved, _ := w.room(a, r)
		return w.job.Requests[r] > free.Minus(reserved)
	}
	i := slices.IndexFunc(w.resources, short)
	if i < 0 {
		return nil
	}
	r := w.resources[i]
	asked := w.job.Requests[r]
	free, reserved, holders := w.room(a, r)
	cause := wait(WaitPoolFull, "Pool %s is full: %s of %s free, and the job asks for %s.",
		domain.Quote(a.Pool), r.Number(free), r.Describe(a.PoolCapacity.Schedulable[r]), r.Format(asked))
	if asked <= free {
		cause = wait(WaitSiblingReserve, "Of %s free for the queue in pool %s, a reserve for %s keeps %s; the job asks for %s.",
			r.Describe(free), domain.Quote(a.Pool), domain.ListHolders(holders, w.sees), r.Format(min(reserved, free)), r.Format(asked))
	}
	return w.unlessGuaranteed(a, cause, short)
}

// room returns how much of r is free for g and how much of that others keep
// in reserve, at whichever level above g leaves the least.
func (w waiter) room(a *domain.Allotment, r domain.Resource) (free, reserved domain.Amount, holders []domain.Holder) {
	if a.Parent == nil {
		return a.PoolCapacity.Schedulable[r].Plus(a.PoolCapacity.Stranded[r]).Minus(w.used(a)[r]), 0, nil
	}
	free, reserved, holders = w.room(a.Parent, r)
	if limit, ok := maximums(a.Parent)(r).Get(); ok && limit.Minus(w.used(a.Parent)[r]) < free.Minus(reserved) {
		free, reserved, holders = limit.Minus(w.used(a.Parent)[r]), 0, nil
	}
	if a.Parent.Figures.Of(r).Reserved == 0 { // a tenant's reserve covers its children's
		return free, reserved, holders
	}
	for _, sibling := range a.Parent.Children {
		if idle := w.Uses.IdleReserve(sibling, r); sibling != a && idle > 0 {
			reserved, holders = reserved.Plus(idle), append(holders, sibling.Holder)
		}
	}
	return free, reserved, holders
}

// unlessGuaranteed replaces a lack of room with the more useful cause where
// the queue is guaranteed all that is short: either it is taking that back, or
// it cannot, because the job passes the guarantee in some other resource.
func (w waiter) unlessGuaranteed(a *domain.Allotment, cause *Wait, short func(domain.Resource) bool) *Wait {
	passes := func(r domain.Resource) bool { return w.passesGuarantee(a, r) }
	if w.Cluster.Scheduler.NeverReclaims || slices.ContainsFunc(w.resources, func(r domain.Resource) bool { return short(r) && passes(r) }) {
		return cause
	}
	lent := w.resources[slices.IndexFunc(w.resources, short)]
	guarantee := lent.Describe(a.Figures.Of(lent).Guaranteed)
	if i := slices.IndexFunc(w.resources, passes); i >= 0 {
		r := w.resources[i]
		return wait(WaitOtherResource, "The queue is guaranteed %s in pool %s, but cannot take that back for this job, which passes its guarantee in %s: %s guaranteed, %s in use, %s asked for.",
			guarantee, domain.Quote(a.Pool), r.Noun(), r.Format(a.Figures.Of(r).Guaranteed), r.Format(w.used(a)[r]), r.Format(w.job.Requests[r]))
	}
	return wait(WaitReclaiming, "The job fits the queue's guarantee of %s in pool %s, which others have borrowed.", guarantee, domain.Quote(a.Pool))
}

// overMinimum finds the resource in which a protected job, with those that run, passes the queue's guarantee.
func (w waiter) overMinimum(a *domain.Allotment) *Wait {
	if !w.job.Protected {
		return nil
	}
	used := domain.Amounts{}
	for _, other := range w.Uses.Jobs(w.job.Queue) {
		if other.Protected {
			used.Add(other.Charged[a.Pool])
		}
	}
	what := func() string {
		return "Protected work must fit in the queue's minimum, which in pool " + domain.Quote(a.Pool)
	}
	return w.overLimits(WaitMinimum, what, func(r domain.Resource) domain.Limit { return domain.LimitOf(a.Figures.Of(r).Backed()) }, used)
}
