package planfile

import (
	"go.yaml.in/yaml/v3"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/schedulers"
)

// The keys here are a released format, which testdata/plan-v1.yaml guards. They are written in this order.

const versionKey = "version"

var planShape = record(zero[domain.Plan],
	member[domain.Plan]{
		key: versionKey, schema: schema{"const": Version, "description": "The version of this format."},
		read:  func(place, *domain.Plan) {}, // checkVersion has
		write: func(_, _ *domain.Plan) *yaml.Node { return whole(Version, Version).write(Version) },
	},
	field("timeZone", func(p *domain.Plan) *string { return &billingOf(p).Zone }, text,
		"The IANA time zone that days, months and the ends of grants follow. A new cluster has UTC."),
	field("currency", func(p *domain.Plan) *domain.Currency { return &billingOf(p).Currency }, currencyShape, "The currency of all prices, such as `EUR`."),
	field("prices", func(p *domain.Plan) *domain.Prices { return &billingOf(p).Prices }, pricesShape,
		"Prices for an hour, by the date from which they hold: of `gpu/MODEL`, `gpu` for all other cards, a core of `cpu`, a GiB of `memory`, or another accelerator."),
	field("pools", func(p *domain.Plan) *map[string]domain.Pool { return &p.Pools }, section(poolShape),
		"Sets of nodes, by name. The pool `default` is built in and holds the rest; it can have remarks, tolerations, a topology and a half-life."),
	field("tenants", func(p *domain.Plan) *map[string]domain.Tenant { return &p.Tenants }, section(tenantShape),
		"The branches of the tree, by name. The tenant `root` is built in."),
	field("queues", func(p *domain.Plan) *map[string]domain.Queue { return &p.Queues }, section(queueShape),
		"The leaves of the tree, to which jobs are submitted, by name."),
	field("unmodelled", func(p *domain.Plan) *unmodelled { return &p.Unmodelled },
		dictionary[unmodelled](dictionary[domain.Unmodelled](text), schedulers.All().Kinds()...),
		"Each scheduler's settings that Allot has no field for. An import keeps them here, and they are written back as they are."),
)

type unmodelled = map[domain.SchedulerKind]domain.Unmodelled

var poolShape = record(zero[domain.Pool],
	field("remarks", func(p *domain.Pool) *string { return &p.Remarks }, text, remarks),
	field("selector", func(p *domain.Pool) *string { return &p.Selector }, text, "A Kubernetes label selector that chooses the nodes."),
	field("nodes", func(p *domain.Pool) *[]string { return &p.Nodes }, names, "The nodes by name, in place of a selector."),
	field("dedicatedTo", func(p *domain.Pool) *string { return &p.DedicatedTo }, text, "The one tenant whose queues may use the pool."),
	field("tolerations", func(p *domain.Pool) *[]domain.Toleration { return &p.Tolerations }, listOf(tolerationShape),
		"The taints, beside the usual ones for GPUs, with which a node still takes the pool's work."),
	field("topology", func(p *domain.Pool) *[]string { return &p.Topology }, names, "The node labels that a job can ask to stay within, the widest first."),
	field("autoscale", func(p *domain.Pool) **domain.Autoscale { return &p.Autoscale }, optional(autoscaleShape),
		"The size that the pool can grow to, by which quotas and guarantees then go."),
	field("halfLife", func(p *domain.Pool) *domain.Duration { return &p.HalfLife }, duration,
		"Gives spare capacity first to those who used little of late. Use counts half after this long, such as `7d`."),
)

var tolerationShape = record(zero[domain.Toleration],
	field("key", func(t *domain.Toleration) *string { return &t.Key }, text, "The taint's key."),
	field("value", func(t *domain.Toleration) *string { return &t.Value }, text, "The taint's value. Left out, it is any."),
	field("effect", func(t *domain.Toleration) *string { return &t.Effect }, choice(domain.TaintEffects()...), "The taint's effect. Left out, it is any."),
)

var autoscaleShape = record(zero[domain.Autoscale],
	field("maxNodes", func(a *domain.Autoscale) *domain.Amount { return &a.MaxNodes }, whole[domain.Amount](1, domain.MaxPoolNodes), "The most nodes that the pool can have."),
	field("node", func(a *domain.Autoscale) *domain.Amounts { return &a.Node }, amounts, "What each node offers to jobs."),
	field("gpuResource", func(a *domain.Autoscale) *string { return &a.GPUResource }, text, "The name by which pods ask for a card. Left out, it is `nvidia.com/gpu`."),
)

const (
	remarks         = "A text for people."
	maxApplications = "How many jobs may run at once. Left out, there is no limit."
)

var tenantShape = record(func() domain.Tenant { return domain.Tenant{Parent: domain.RootTenant} },
	field("parent", func(t *domain.Tenant) *string { return &t.Parent }, text, "The tenant above. Left out, it is `root`."),
	field("remarks", func(t *domain.Tenant) *string { return &t.Remarks }, text, remarks),
	field("admins", func(t *domain.Tenant) *[]string { return &t.Admins }, names, "The sub-users who divide what the tenant is given."),
	field("namespaces", func(t *domain.Tenant) *[]string { return &t.Namespaces }, names, "The namespaces that only the tenant's queues may bind, and that its admins may bind to them."),
	field("maxApplications", func(t *domain.Tenant) *domain.Limit { return &t.MaxApplications }, applications, maxApplications),
	field("budget", func(t *domain.Tenant) *domain.Budget { return &t.Budgets.Own }, budgetShape, budgetDescription),
	field("allocations", func(t *domain.Tenant) *domain.Allocations { return &t.Allocations }, dictionary[domain.Allocations](allocationShape()),
		"What the tenant gets, by pool. It also has a blank allocation wherever something below it has one."),
)

func usualQueue() domain.Queue {
	queue := domain.NewQueue()
	queue.Quota, queue.Allocations = nil, domain.Allocations{domain.DefaultPool: {}}
	return queue
}

var queueShape = record(usualQueue,
	field("tenant", func(q *domain.Queue) *string { return &q.Tenant }, text, "The tenant above. Left out, it is `root`."),
	field("remarks", func(q *domain.Queue) *string { return &q.Remarks }, text, remarks),
	field("categories", func(q *domain.Queue) *map[domain.Category]string { return &q.Categories },
		dictionary[map[domain.Category]string](text, domain.Categories()...), "Ways to class the queue, for people."),
	field("members", func(q *domain.Queue) *[]string { return &q.Members }, names, "The sub-users who may submit jobs."),
	field("groups", func(q *domain.Queue) *[]string { return &q.Groups }, names, "The groups whose people may submit jobs, without the cluster's group prefix."),
	field("serviceAccounts", func(q *domain.Queue) *[]string { return &q.ServiceAccounts }, names, "The service accounts that may submit jobs, each as `namespace/name`."),
	field("namespaces", func(q *domain.Queue) *[]string { return &q.Namespaces }, names, "Existing namespaces whose work is charged to the queue. Allot neither creates nor deletes them."),
	field("defaultIn", func(q *domain.Queue) *[]string { return &q.DefaultIn }, names,
		"Those of its namespaces that have several queues, and send work that names none to this one. Where no queue says so, the default stays where it is."),
	field("quota", func(q *domain.Queue) *domain.Limits { return &q.Quota }, quota,
		"The ceiling over all pools. 0 forbids a resource, and `unlimited` allows an accelerator. One that is left out has no limit, but slices are forbidden where `gpu` and `shared_gpu` are both 0."),
	field("otherAccelerators", func(q *domain.Queue) *domain.OtherAccelerators { return &q.OtherAccelerators }, choice(domain.AcceleratorsNone),
		"Forbids the slices and accelerators that `quota` leaves out, beside `gpu` and `shared_gpu`."),
	field("memoryUnit", func(q *domain.Queue) *domain.MemoryUnit { return &q.MemoryUnit }, choice(domain.UnitGi, domain.UnitMi),
		"The unit in which the console shows the memory quota. Left out, it is Gi."),
	field("maxApplications", func(q *domain.Queue) *domain.Limit { return &q.MaxApplications }, applications, maxApplications),
	field("maxRunTime", func(q *domain.Queue) *domain.Duration { return &q.MaxRunTime }, duration,
		"The longest that a job may run, such as `36h` or `7d`. Left out, there is no limit."),
	field("priority", func(q *domain.Queue) *int { return &q.Priority }, whole(0, domain.MaxPriority), "The queue's rank for spare capacity. Left out, it is 0."),
	field("ordering", func(q *domain.Queue) *domain.Ordering { return &q.Ordering }, choice(domain.BestEffortFIFO, domain.StrictFIFO),
		"Under `strict`, a job that does not fit holds up those behind it."),
	field("state", func(q *domain.Queue) *domain.QueueState { return &q.State }, choice(domain.QueueOpen, domain.QueueHeld, domain.QueueDraining),
		"A held queue starts no job, and a draining one takes no new job."),
	field("stopIdle", func(q *domain.Queue) *domain.IdleRule { return &q.StopIdle }, idleRuleShape,
		"Has Allot stop the jobs whose cards do nothing, but for protected ones. It needs the cluster's Prometheus."),
	field("poolOrder", func(q *domain.Queue) *[]string { return &q.PoolOrder }, names, "The pools that jobs try first."),
	field("budget", func(q *domain.Queue) *domain.Budget { return &q.Budgets.Own }, budgetShape, budgetDescription),
	field("perMember", func(q *domain.Queue) *map[string]domain.Budget { return &q.Budgets.Members }, perMemberShape,
		"What holds for each member over all pools, by name. `defaultUser` covers those without an entry."),
	field("allocations", func(q *domain.Queue) *domain.Allocations { return &q.Allocations }, dictionary[domain.Allocations](allocationShape(
		field("policies", func(a *domain.Allocation) *map[string]domain.UserPolicy { return &a.Policies }, dictionary[map[string]domain.UserPolicy](policyShape),
			"What each member may have, by name. `defaultUser` covers those without a policy."),
	)), "What the queue gets, by pool. Left out, it has a blank allocation in the pool `default`."),
)

var idleRuleShape = record(zero[domain.IdleRule],
	field("after", func(r *domain.IdleRule) *domain.Duration { return &r.After }, duration, "How long every card of a job is idle before it gets a notice, such as `2h`."),
	field("grace", func(r *domain.IdleRule) *domain.Duration { return &r.Grace }, duration, "How long it then has to use them, such as `30m`."),
)

func allocationShape(more ...member[domain.Allocation]) shape[domain.Allocation] {
	return record(zero[domain.Allocation], append([]member[domain.Allocation]{
		field("weight", func(a *domain.Allocation) *int { return &a.Weight }, whole(1, domain.MaxWeight), "The share of spare capacity. Left out, it follows the minimum."),
		field("min", func(a *domain.Allocation) *domain.Shares { return &a.Min }, shares, "What is guaranteed: amounts, or percentages of the parent's."),
		field("max", func(a *domain.Allocation) *domain.Shares { return &a.Max }, shares, "The ceiling. 0 forbids a resource; one that is left out has no limit."),
		field("reserved", func(a *domain.Allocation) *domain.Shares { return &a.Reserved }, shares, "The part of the minimum that is never lent."),
	}, more...)...)
}

var policyShape = record(func() domain.UserPolicy { return domain.UserPolicy{Weight: 1} },
	field("weight", func(p *domain.UserPolicy) *int { return &p.Weight }, whole(1, domain.MaxWeight), "The member's share of the queue. Left out, it is 1."),
	field("max", func(p *domain.UserPolicy) *domain.Limits { return &p.Max }, limits, "The member's ceiling. 0 forbids a resource; one that is left out has no limit."),
	field("maxApplications", func(p *domain.UserPolicy) *domain.Limit { return &p.MaxApplications }, applications, maxApplications),
)
