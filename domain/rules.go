package domain

import (
	"cmp"
	"maps"
	"slices"
)

// Check runs every rule on a plan that is to replace the state's. roles holds
// the role of each existing user among those whom the new plan names.
//
// Only what the change touches is judged, so that a cluster which has lost
// nodes or components never blocks an edit that makes nothing worse. The error
// is Problems, or ErrInUse for a deletion.
func Check(state *State, after Plan, roles map[string]Role) error {
	return newChecker(state, after, roles).check()
}

// Check is the function Check, within the user's namespaces, and with messages that name no tenant above their own.
func (a Access) Check(state *State, after Plan, roles map[string]Role) error {
	return a.checker(state, after, roles).check()
}

// Violations is Check for a change of many allocations, and of no user. It says whose each problem is.
func (a Access) Violations(state *State, after Plan) Violations {
	c := a.checker(state, after, nil)
	c.checkAll()
	return c.violations
}

func (a Access) checker(state *State, after Plan, roles map[string]Role) *checker {
	c := newChecker(state, after, roles)
	c.sees, c.divides = func(h Holder) bool { return a.Sees(h) || !a.plan.Has(h) }, a.Divides
	return c
}

func (c *checker) check() error {
	c.checkAll()
	var problems Problems
	for _, v := range c.violations {
		if v.InUse {
			return Refuse(ErrInUse, "%s", v.Message)
		}
		problems.Add(v.Field, "%s", v.Message)
	}
	return problems.Err()
}

// newChecker judges an admin's change.
func newChecker(state *State, after Plan, roles map[string]Role) *checker {
	return &checker{
		state: state, before: state.Plan, after: after, roles: roles,
		sees: SeesAll, divides: func(string) bool { return true }, changed: map[Part]bool{},
	}
}

func (c *checker) checkAll() {
	changed := Diff(c.before, c.after)
	for _, part := range changed {
		c.checkPart(part)
		c.blame(part)
	}
	c.checkSubmitters(changed)
	c.checkPoolsAreNamed()
	if c.checkTree() {
		c.checkOwners()
		c.checkDedications()
		capacity := c.state.CapacityOf(c.after)
		c.checkSize(capacity)
		c.checkBounds(capacity)
	}
}

func (c *checker) checkPart(part Part) {
	if part.Billing != "" {
		c.checkBilling(part.Billing)
		return
	}
	if part.Scheduler != "" {
		c.checkUnmodelled(part.Scheduler)
		return
	}
	c.changed[part] = true
	_, exists := c.after.part(part)
	switch h := part.Holder; {
	case !exists:
		if err := c.checkRemoval(part); err != nil {
			c.violations = append(c.violations, Violation{Part: part, Problem: Problem{Message: err.Error()}, InUse: true})
		}
	case h == Holder{}:
		c.checkPool(part.Pool)
	case part.Pool != "":
		c.checkAllocation(h, part.Pool)
	case h.IsQueue():
		c.checkQueue(h.Name)
	default:
		c.checkTenant(h.Name)
	}
}

type checker struct {
	state         *State
	before, after Plan
	roles         map[string]Role
	// sees and divides are the editor's.
	sees    Sees
	divides func(tenant string) bool
	changed map[Part]bool
	// problems are those of the part at hand, until blame makes violations of them.
	problems   Problems
	violations Violations
}

func (c *checker) checkCategories(categories map[Category]string) {
	for _, category := range slices.Sorted(maps.Keys(categories)) {
		if slices.Contains(Categories(), category) {
			c.problems.Check(string(category), category.Label(), checkCategory(categories[category]))
		} else {
			c.problems.Add("", "There is no category named %s.", Quote(string(category)))
		}
	}
}

func (c *checker) checkPoolOrder(old, queue Queue) {
	for i, pool := range queue.PoolOrder {
		switch _, has := queue.Allocations[pool]; {
		case slices.Contains(queue.PoolOrder[:i], pool):
			c.problems.Add("pool_order", "Pool %s is chosen twice. Give each pool one place in the order.", Quote(pool))
			return
		case !has && !slices.Contains(old.PoolOrder, pool):
			c.problems.Add("pool_order", "The queue has no allocation in pool %s, so it cannot prefer it.", Quote(pool))
			return
		}
	}
}

// What a missing component means, for the rules and the forms alike.
const (
	NoGPUManager = "The cluster has no GPU manager: no node offers a GPU resource. Install a device plugin or a GPU operator, or declare the GPUs to the scheduler."
	NotSyncedYet = "Allot has not yet read this cluster, so it cannot tell whether there is a job scheduler."

	holdInstead = "To stop jobs from starting, hold the queue instead."
)

// NoGPUSharing says what a cluster without a GPU sharing component lacks.
func (c Cluster) NoGPUSharing() string {
	return "The cluster has no GPU sharing component, such as " + cmp.Or(c.Scheduler.GPUSharing, "HAMi or NVIDIA time-slicing") + "."
}

// WhyNoNewQueues says why the cluster refuses new queues, or returns "".
func (s *State) WhyNoNewQueues() string {
	scheduler := s.Cluster.Scheduler.Name
	switch {
	case !s.Cluster.Live() || slices.Contains(s.Inventory.Found(JobScheduler), scheduler):
		return ""
	case s.Cluster.SyncedAt.IsZero():
		return NotSyncedYet
	default:
		return "The cluster has no job scheduler that Allot is set to write to, so nothing would enforce a queue. Install " + scheduler +
			", which Allot notices by itself, or choose another in the cluster's settings."
	}
}

func (c *checker) checkScheduler() {
	if why := c.state.WhyNoNewQueues(); why != "" {
		c.problems.Add("", "%s", why)
	}
}

// checkTree reports whether the tenants form a tree, without which nothing can be added up.
func (c *checker) checkTree() bool {
	if _, redefined := c.after.Tenants[RootTenant]; redefined {
		return false
	}
	for _, name := range SortedNames(c.after.Tenants) {
		ancestors := slices.Collect(c.after.Ancestors(TenantHolder(name)))
		switch {
		case slices.Contains(ancestors, name):
			c.problems.Add("parent", "A tenant cannot be moved under itself or one of its own sub-tenants.")
			c.blame(Part{Holder: TenantHolder(name)})
			return false
		case len(ancestors) > MaxDepth && slices.Contains(ancestors, RootTenant):
			c.problems.Add("parent", "Tenants can be nested at most %d deep; %s would be at depth %d.", MaxDepth, Quote(name), len(ancestors))
			c.blame(Part{Holder: TenantHolder(name)})
		}
	}
	return true
}

func (c *checker) checkTenantExists(field, name string) {
	if !c.after.Has(TenantHolder(name)) {
		c.problems.Add(field, "There is no tenant named %s.", Quote(name))
	}
}

func (c *checker) checkUsers(field string, before, after []string) {
	var unknown, admins []string
	for _, name := range after {
		if _, had := slices.BinarySearch(before, name); had {
			continue
		}
		switch c.roles[name] {
		case RoleUser:
		case RoleAdmin:
			admins = append(admins, name)
		default:
			unknown = append(unknown, name)
		}
	}
	if len(unknown) > 0 {
		c.problems.Add(field, "There is no user named %s.", ListNames(unknown))
	}
	if len(admins) > 0 {
		c.problems.Add(field, "Only sub-users can be chosen, not admins such as %s.", ListNames(admins))
	}
}

func (c *checker) checkApplications(field string, limit Limit) {
	if limit.set && limit.amount <= 0 {
		c.problems.Add(field, "Max applications must be above 0, or blank for no limit. %s", holdInstead)
	}
	if limit.amount > MaxApplications {
		c.problems.Add(field, "Max applications can be at most %d, or blank for no limit.", MaxApplications)
	}
}

// allZero reports whether the limits let no job run at all. A zero for GPUs
// alone is an ordinary limit.
func allZero(limits Limits) bool {
	for _, amount := range limits.All() {
		if amount > 0 {
			return false
		}
	}
	return limits[CPU].Forbids() && limits[Memory].Forbids()
}
