package api

import (
	"net/http"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
)

func (r registry) queues() {
	r = r.under("Queues")
	add(r, operation{
		who: signedIn, route: "GET " + clusterPath + "/queues", id: "list-queues", summary: "List queues",
		description: "Those that the caller manages or belongs to, by name.",
	}, listQueues)
	add(r, operation{
		who: managers, route: "POST " + clusterPath + "/queues", id: "create-queue", summary: "Create a queue", status: http.StatusCreated,
		description: "It needs a quota of `cpu` and of `memory`, and has no GPUs or other accelerators unless its quota says so.",
	}, createQueue)
	add(r, operation{who: signedIn, route: "GET " + queuePath, id: "get-queue", summary: "Get a queue"}, getQueue)
	add(r, operation{who: managers, route: "PATCH " + queuePath, id: "update-queue", summary: "Change a queue"}, updateQueue)
	add(r, operation{who: managers, route: "DELETE " + queuePath, id: "delete-queue", summary: "Delete a queue"}, deletePart)
	add(r, operation{who: signedIn, route: "GET " + queuePath + "/sample-job", id: "get-sample-job", summary: "Get a job to submit to a queue"}, getSampleJob)
}

// QueueSettings is what can be changed of a queue.
type QueueSettings struct {
	Remarks           Optional[string]         `json:"remarks,omitzero"`
	Tenant            Optional[string]         `json:"tenant,omitzero" doc:"Shown only to those who manage the queue."`
	Quota             Optional[Quantities]     `json:"quota,omitzero" doc:"The ceiling over all pools, of cpu, memory, gpu, shared_gpu and whatever else nodes offer. But for cpu and memory, 0 forbids and null is no limit."`
	OtherAccelerators Optional[string]         `json:"other_accelerators,omitzero" enum:"none,unlimited" nullable:"false" doc:"The quota of accelerators that nodes come to offer later. A new queue has none."`
	MaxApplications   Optional[*domain.Amount] `json:"max_applications,omitzero"`
	MaxRunTime        Optional[*string]        `json:"max_run_time,omitzero" doc:"The longest that a job may run, such as 36h or 7d. Null for no limit."`
	Members           Optional[[]string]       `json:"members,omitzero" doc:"Shown only to those who manage the queue."`
	Groups            Optional[[]string]       `json:"groups,omitzero" doc:"Without the cluster's group prefix. Shown only to those who manage the queue."`
	ServiceAccounts   Optional[[]string]       `json:"service_accounts,omitzero" doc:"Each as namespace/name. Shown only to those who manage the queue."`
	Namespaces        Optional[[]string]       `json:"namespaces,omitzero" doc:"Existing namespaces whose work is charged to the queue."`
	DefaultIn         Optional[[]string]       `json:"default_in,omitzero" doc:"Those of them that have several queues, and send work that names none to this one."`
	Priority          Optional[int]            `json:"priority,omitzero"`
	Ordering          Optional[string]         `json:"ordering,omitzero" enum:"best-effort,strict" nullable:"false"`
	State             Optional[string]         `json:"state,omitzero" enum:"open,held,draining" nullable:"false"`
	IdleAfter         Optional[*string]        `json:"idle_after,omitzero" doc:"How long every card of a job is idle before Allot gives it a notice, such as 2h. Null stops no idle job."`
	IdleGrace         Optional[*string]        `json:"idle_grace,omitzero" doc:"How long after the notice Allot stops it, such as 30m."`
	PoolOrder         Optional[[]string]       `json:"pool_order,omitzero" doc:"The pools that jobs try first."`
	JobType           Optional[string]         `json:"job_type,omitzero"`
	UserGroup         Optional[string]         `json:"user_group,omitzero"`
	ResourceNeed      Optional[string]         `json:"resource_need,omitzero"`
}

// NewQueue asks for a queue.
type NewQueue struct {
	Name string           `json:"name"`
	Pool Optional[string] `json:"pool,omitzero" doc:"Where it starts: default, or a tenant admin's own."`
	QueueSettings
}

// Queue is a queue with its effective capacity and use over all pools.
type Queue struct {
	Name     string             `json:"name"`
	Settings QueueSettings      `json:"settings"`
	Status   domain.ApplyStatus `json:"status" enum:"planned,pending,applied,failed" doc:"Whether the scheduler enforces it as it is saved."`
	Message  string             `json:"message,omitempty" doc:"The cluster's word on the status, for admins."`
	Holdings
}

// Holdings is what a tenant or queue has and uses, over all its pools.
type Holdings struct {
	Pools      []string       `json:"pools" doc:"Where it has an allocation."`
	Guaranteed domain.Amounts `json:"guaranteed" doc:"What it can have on demand now."`
	Reachable  domain.Amounts `json:"reachable" doc:"The most that it can have now, if everyone else is idle."`
	Why        []Shortfall    `json:"why" doc:"Why it gets less than was configured."`
	Used       domain.Amounts `json:"used"`
	JobCounts
	Waiting  int      `json:"waiting"`
	Warnings []string `json:"warnings"`
}

// Shortfall is a reason for which a tenant or queue gets less than was configured.
type Shortfall struct {
	Pool     string          `json:"pool,omitempty"`
	Resource domain.Resource `json:"resource,omitempty"`
	Cause
}

func (c *call) showShortfalls(h domain.Holder) []Shortfall {
	shown, allotments := []Shortfall{}, c.Capacity.AllotmentsOf(h)
	if h.IsQueue() && len(allotments) == 0 {
		return []Shortfall{{Cause: Cause{"no-pool", domain.NoPool}}}
	}
	for _, a := range allotments {
		for _, why := range a.Reasons() {
			shown = append(shown, Shortfall{a.Pool, why.Resource, Cause{string(why.Kind), why.Explain(c.Access.Sees)}})
		}
	}
	return shown
}

func (c *call) showHoldings(h domain.Holder) Holdings {
	use, allotments := c.Uses.Of(h), c.Capacity.AllotmentsOf(h)
	shown := Holdings{
		Pools: each(allotments, func(a *domain.Allotment) string { return a.Pool }), Guaranteed: domain.Amounts{}, Reachable: domain.Amounts{},
		Used: showAmounts(use.Used), JobCounts: countJobs(use), Waiting: use.Waiting, Warnings: []string{}, Why: c.showShortfalls(h),
	}
	for _, a := range allotments {
		for r, figures := range a.Figures.All() {
			shown.Guaranteed[r], shown.Reachable[r] = shown.Guaranteed[r].Plus(figures.Guaranteed), shown.Reachable[r].Plus(figures.Reachable)
		}
	}
	if !h.IsQueue() || c.Access.Manages(h) {
		shown.Warnings = listOf(c.Warnings(h))
	}
	return shown
}

func (c *call) showQueue(name string) Queue {
	h, q := domain.QueueHolder(name), c.Plan.Queues[name]
	status, message := c.Cluster.StatusOf(name)
	manages := c.Access.Manages(h)
	resources := slices.Concat(domain.StandardResources(), c.Capacity.Resources, domain.SortedResources(q.Quota))
	return Queue{Name: name, Status: status, Message: when(c.User.IsAdmin(), message), Holdings: c.showHoldings(h), Settings: QueueSettings{
		Remarks: sent(q.Remarks), Tenant: when(manages, sent(q.Tenant)), Members: when(manages, sent(listOf(q.Members))),
		Groups: when(manages, sent(listOf(q.Groups))), ServiceAccounts: when(manages, sent(listOf(q.ServiceAccounts))),
		Namespaces: sent(listOf(q.Namespaces)), DefaultIn: sent(listOf(q.DefaultIn)),
		Quota: showLimits(q.Quotas(resources), resources...), OtherAccelerators: sent(q.OtherAccelerators.Choice()),
		MaxApplications: sent(showLimit(q.MaxApplications)), MaxRunTime: showDuration(q.MaxRunTime),
		Priority: sent(q.Priority), Ordering: sent(string(q.Ordering)), State: sent(string(q.State)), PoolOrder: sent(listOf(q.Pools())),
		IdleAfter: showDuration(q.StopIdle.After), IdleGrace: showDuration(q.StopIdle.Grace),
		JobType: sent(q.Categories[domain.JobType]), UserGroup: sent(q.Categories[domain.UserGroup]), ResourceNeed: sent(q.Categories[domain.ResourceNeed]),
	}}
}

func (s QueueSettings) change(r *reader, name string, stored domain.Queue) domain.QueueChange {
	change := domain.QueueChange{
		Name:              name,
		Tenant:            choice[string](s.Tenant),
		Remarks:           text(s.Remarks),
		Categories:        map[domain.Category]string{},
		Quota:             r.limits(entries(s.Quota, stored.Quota), domain.QuotaField),
		OtherAccelerators: given(s.OtherAccelerators, domain.OtherAcceleratorsOf),
		Members:           r.names("users", s.Members),
		Groups:            r.names("groups", s.Groups),
		ServiceAccounts:   r.words("service_accounts", s.ServiceAccounts),
		Namespaces:        r.words("namespaces", s.Namespaces),
		DefaultIn:         r.words("default_in", s.DefaultIn),
		PoolOrder:         r.names("pool_order", s.PoolOrder),
		MaxApplications:   given(s.MaxApplications, limitOf),
		MaxRunTime:        r.duration("max_run_time", "Max run time", s.MaxRunTime),
		Priority:          asSent(s.Priority),
		IdleAfter:         r.duration("idle_after", "Idle time", s.IdleAfter),
		IdleGrace:         r.duration("idle_grace", "Grace", s.IdleGrace),
		Ordering:          choice[domain.Ordering](s.Ordering),
		State:             choice[domain.QueueState](s.State),
	}
	for category, value := range map[domain.Category]Optional[string]{domain.JobType: s.JobType, domain.UserGroup: s.UserGroup, domain.ResourceNeed: s.ResourceNeed} {
		if value.Sent {
			change.Categories[category] = domain.TidyText(value.Value)
		}
	}
	if memory, isSent := change.Quota[domain.Memory]; isSent && memory != stored.Quota[domain.Memory] {
		change.MemoryUnit = domain.Some(domain.UnitGi)
		if strings.Contains(s.Quota.Value[domain.Memory].text(), string(domain.UnitMi)) {
			change.MemoryUnit.Value = domain.UnitMi
		}
	}
	return change
}

var queueFields = renamed{"cpu": "quota.cpu", "memory": "quota.memory", "gpu": "quota.gpu", "shared_gpu": "quota.shared_gpu", "users": "members"}

func listQueues(c *call, in *struct {
	Paging
	Search       string `query:"q" doc:"A part of the name, the remarks or a member's name."`
	Tenant       string `query:"tenant"`
	State        string `query:"state" enum:"open,held,draining"`
	JobType      string `query:"job_type"`
	UserGroup    string `query:"user_group"`
	ResourceNeed string `query:"resource_need"`
},
) (*reply[Page[Queue]], error) {
	return paged(c, in.Paging, keep(c.VisibleQueues(), func(name string) bool {
		q, manages := c.Plan.Queues[name], c.Access.Manages(domain.QueueHolder(name))
		return (finds(in.Search, name, q.Remarks) || manages && finds(in.Search, q.Members...)) &&
			admits(in.Tenant, when(manages, q.Tenant)) && admits(in.State, q.State) && admits(in.JobType, q.Categories[domain.JobType]) &&
			admits(in.UserGroup, q.Categories[domain.UserGroup]) && admits(in.ResourceNeed, q.Categories[domain.ResourceNeed])
	}), c.showQueue)
}

func getQueue(c *call, _ *none) (*tagged[Queue], error) {
	h := c.part().Holder
	if err := c.Access.ExpectSees(h); err != nil {
		return nil, err
	}
	return &tagged[Queue]{c.tagOf(domain.Part{Holder: h}), c.showQueue(h.Name)}, nil
}

func createQueue(c *call, in *creation[NewQueue]) (*changed, error) {
	var r reader
	change := in.Body.change(&r, domain.TidyText(in.Body.Name), domain.Queue{})
	change.New, change.Pool = true, choice[string](in.Body.Pool)
	return c.save(in.Editing, change, r, nil, queueFields.locate)
}

func updateQueue(c *call, in *patch[QueueSettings]) (*changed, error) {
	var r reader
	change := in.Body.change(&r, c.param("queue"), c.Plan.Queues[c.param("queue")])
	return c.save(in.Editing, change, r, in.expect, queueFields.locate)
}
