package domain

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Queue is a leaf of the tree, to which its members submit jobs.
type Queue struct {
	Tenant  string `json:"tenant"`
	Remarks string `json:"remarks,omitempty"`
	// Categories has no entry for a category that is blank.
	Categories map[Category]string `json:"categories,omitempty"`
	// Quota is what was stated of the queue's ceiling over all pools. QuotaOf says what holds.
	Quota Limits `json:"quota,omitempty"`
	// OtherAccelerators is the quota of the accelerators that Quota does not name.
	OtherAccelerators OtherAccelerators `json:"otherAccelerators,omitempty"`
	// MemoryUnit is the unit in which the memory quota was entered.
	MemoryUnit MemoryUnit `json:"memoryUnit,omitempty"`
	Members    []string   `json:"members,omitempty"`
	// Groups, and ServiceAccounts as "namespace/name", may submit like members.
	Groups          []string `json:"groups,omitempty"`
	ServiceAccounts []string `json:"serviceAccounts,omitempty"`
	// Namespaces exist apart from Allot, and their work is charged to the queue. See Binding.
	Namespaces []string `json:"namespaces,omitempty"`
	// DefaultIn names those of them that have several queues, and send work that names none to this one.
	DefaultIn       []string `json:"defaultIn,omitempty"`
	MaxApplications Limit    `json:"maxApplications,omitzero"`
	// MaxRunTime is the longest that one of its jobs may run, over all its runs. Zero is no limit.
	MaxRunTime Duration `json:"maxRunTime,omitempty"`
	// StopIdle is carried out by Allot, not by the scheduler.
	StopIdle IdleRule `json:"stopIdle,omitzero"`
	// Priority ranks the queue's jobs against other queues' for spare capacity.
	Priority    int         `json:"priority,omitempty"`
	Ordering    Ordering    `json:"ordering"`
	State       QueueState  `json:"state"`
	Allocations Allocations `json:"allocations,omitempty"`
	// PoolOrder names the pools that jobs try first. It need not name all; see Pools.
	PoolOrder []string `json:"poolOrder,omitempty"`
	Budgets   Budgets  `json:"budgets,omitzero"`
}

// Ordering says whether a job that does not fit holds up those behind it.
type Ordering string

// The orderings.
const (
	BestEffortFIFO Ordering = "best-effort"
	StrictFIFO     Ordering = "strict"
)

// QueueState says whether a queue takes and starts jobs. No state stops a job
// that already runs.
type QueueState string

// The states of a queue.
const (
	QueueOpen     QueueState = "open"     // takes jobs and starts them
	QueueHeld     QueueState = "held"     // takes jobs and starts none
	QueueDraining QueueState = "draining" // takes no new jobs; those that it has still start and finish
)

// NewQueue returns a queue with the defaults: open, and without GPUs.
func NewQueue() Queue {
	return Queue{
		Tenant: RootTenant, Quota: Limits{GPU: LimitOf(0), SharedGPU: LimitOf(0)},
		MemoryUnit: UnitGi, Ordering: BestEffortFIFO, State: QueueOpen,
	}
}

// Clone returns a queue that can be edited without touching q.
func (q Queue) Clone() Queue {
	q.Quota, q.Members = q.statedQuota(), slices.Clone(q.Members)
	q.Groups, q.ServiceAccounts = slices.Clone(q.Groups), slices.Clone(q.ServiceAccounts)
	q.Namespaces, q.DefaultIn = slices.Clone(q.Namespaces), slices.Clone(q.DefaultIn)
	q.Categories, q.PoolOrder = copyMap(q.Categories), slices.Clone(q.PoolOrder)
	q.Allocations = cloneMap(q.Allocations, Allocation.Clone)
	q.Budgets = q.Budgets.Clone()
	return q
}

// HasMember reports whether the user belongs to the queue.
func (q Queue) HasMember(user string) bool { return slices.Contains(q.Members, user) }

// QueueChange creates or edits a queue.
type QueueChange struct {
	Name string
	New  bool
	// Pool is where a new queue starts.
	Pool, Tenant, Remarks Optional[string]
	// Categories has those that change. A blank one is removed.
	Categories map[Category]string
	// Quota has the resources that change, also those that change to no limit.
	Quota                            Limits
	OtherAccelerators                Optional[OtherAccelerators]
	MemoryUnit                       Optional[MemoryUnit]
	Members, Groups, ServiceAccounts Optional[[]string]
	Namespaces, DefaultIn, PoolOrder Optional[[]string]
	MaxApplications                  Optional[Limit]
	MaxRunTime                       Optional[Duration]
	Priority                         Optional[int]
	IdleAfter, IdleGrace             Optional[Duration]
	Ordering                         Optional[Ordering]
	State                            Optional[QueueState]
}

// Part implements Change.
func (c QueueChange) Part() Part { return Part{Holder: QueueHolder(c.Name)} }

// Summary implements Change.
func (c QueueChange) Summary() string { return Saved(c.New, "queue", c.Name) }

// CheckAccess implements Change.
func (c QueueChange) CheckAccess(a Access) error { return a.expectEdits(c.Part(), c.New) }

// Apply implements Change.
func (c QueueChange) Apply(plan Plan, s *State, by Access) (problems Problems) {
	name, old := c.Name, plan.Queues[c.Name]
	if c.New {
		tenant, pool := by.StartingPlace(c.Tenant.Value)
		name, old = claimName(&problems, "queue", name, plan.Has(c.Part().Holder)), s.StartingQueue(tenant, c.Pool.Or(pool))
	} else if _, has := old.Allocations[c.Pool.Value]; c.Pool.Set && !has {
		problems.Add("pool", "To give a queue another pool, add it in that pool's Resource Distribution Policy.")
	}

	q := old.Clone()
	q.Tenant, q.Remarks = c.Tenant.Or(q.Tenant), c.Remarks.Or(q.Remarks)
	q.Members, q.Groups = c.Members.Or(q.Members), c.Groups.Or(q.Groups)
	q.ServiceAccounts = serviceAccountNames(c.ServiceAccounts.Or(q.ServiceAccounts))
	q.Namespaces, q.DefaultIn = c.Namespaces.Or(q.Namespaces), c.DefaultIn.Or(q.DefaultIn)
	q.MaxApplications, q.Priority = c.MaxApplications.Or(q.MaxApplications), c.Priority.Or(q.Priority)
	q.MaxRunTime = c.MaxRunTime.Or(q.MaxRunTime)
	q.Ordering, q.State = c.Ordering.Or(q.Ordering), c.State.Or(q.State)
	q.StopIdle = q.StopIdle.with(c.IdleAfter, c.IdleGrace)
	if c.PoolOrder.Set && !slices.Equal(c.PoolOrder.Value, q.Pools()) { // the order that holds anyway is no change
		q.PoolOrder = c.PoolOrder.Value
	}
	maps.Copy(q.Categories, c.Categories)
	maps.DeleteFunc(q.Categories, func(_ Category, value string) bool { return value == "" })
	problems.Merge(c.applyQuota(&q, old, s))
	problems.Merge(plan.checkDefaultsKept(old, q))
	plan.PutQueue(name, q)
	return problems
}

func (c *checker) checkQueue(name string) {
	queue := c.after.Queues[name]
	old, existed := c.before.Queues[name]
	if !existed {
		old = NewQueue()
		c.checkScheduler()
	}
	c.problems.Check("name", "Queue name", CheckName(name))
	c.problems.Check("remarks", "Remarks", CheckRemarks(queue.Remarks))
	c.checkTenantExists("tenant", queue.Tenant)
	c.checkCategories(queue.Categories)
	c.checkPoolOrder(old, queue)
	c.checkUsers("users", old.Members, queue.Members)
	c.checkNamesOnCluster(Without(queue.Members, old.Members))
	c.checkObjects(old, queue)
	c.checkApplications("max_applications", queue.MaxApplications)
	c.problems.Check("max_run_time", "Max run time", queue.MaxRunTime.Check())
	c.checkQuota(old, queue)
	c.checkIdleRule(queue.StopIdle)
	c.checkBudgets(queue.Budgets)
	if queue.Priority < 0 || queue.Priority > MaxPriority {
		c.problems.Add("priority", "Priority must be from 0 to %d.", MaxPriority)
	}
	if !slices.Contains([]Ordering{BestEffortFIFO, StrictFIFO}, queue.Ordering) {
		c.problems.Add("ordering", "Ordering must be `best-effort` or `strict`.")
	}
	if !slices.Contains([]QueueState{QueueOpen, QueueHeld, QueueDraining}, queue.State) {
		c.problems.Add("state", "State must be `open`, `held` or `draining`.")
	}
}

func (d *Difference) compareQueues(a, b Queue) {
	d.text("Tenant", a.Tenant, b.Tenant)
	d.text("Remarks", a.Remarks, b.Remarks)
	for _, category := range slices.Sorted(maps.Keys(Union(a.Categories, b.Categories))) {
		d.text(category.Label(), a.Categories[category], b.Categories[category])
	}
	for _, r := range ResourcesInEither(a.Quota, b.Quota) {
		d.limit(r.Label()+" quota", r, a.QuotaOf(r), b.QuotaOf(r))
	}
	d.limit("Quota of other accelerators", "", a.OtherAccelerators.Limit(), b.OtherAccelerators.Limit())
	d.text("Memory unit", string(cmp.Or(a.MemoryUnit, UnitGi)), string(cmp.Or(b.MemoryUnit, UnitGi)))
	d.limit("Max applications", "", a.MaxApplications, b.MaxApplications)
	d.text("Max run time", cmp.Or(a.MaxRunTime.String(), TextNoLimit), cmp.Or(b.MaxRunTime.String(), TextNoLimit))
	d.names("Members", a.Members, b.Members)
	d.names("Groups", a.Groups, b.Groups)
	d.names("Service accounts", a.ServiceAccounts, b.ServiceAccounts)
	d.names("Namespaces", a.Namespaces, b.Namespaces)
	d.names("Default queue in", a.DefaultIn, b.DefaultIn)
	d.text("Priority", strconv.Itoa(a.Priority), strconv.Itoa(b.Priority))
	d.text("Order of pools", strings.Join(a.PoolOrder, ", "), strings.Join(b.PoolOrder, ", "))
	d.text("Idle time before a notice", cmp.Or(a.StopIdle.After.String(), TextNoLimit), cmp.Or(b.StopIdle.After.String(), TextNoLimit))
	d.text("Grace before an idle job is stopped", a.StopIdle.Grace.String(), b.StopIdle.Grace.String())
	d.text("Ordering", string(cmp.Or(a.Ordering, BestEffortFIFO)), string(cmp.Or(b.Ordering, BestEffortFIFO)))
	d.text("State", string(cmp.Or(a.State, QueueOpen)), string(cmp.Or(b.State, QueueOpen)))
	d.compareBudgets(a.Budgets, b.Budgets)
}
