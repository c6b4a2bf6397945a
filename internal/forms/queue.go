package forms

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-project/allot/domain"
)

// ObjectTypeUser is the type of the objects that are selected from a list. The others have fields of their own.
const ObjectTypeUser = "user"

// Queue is the Create Queue form, which also edits a queue.
type Queue struct {
	Base
	Name         string   `schema:"name"`
	Remarks      string   `schema:"remarks"`
	Tenant       string   `schema:"tenant"`
	Pool         string   `schema:"pool"`
	PoolOrder    []string `schema:"pool_order"`
	JobType      string   `schema:"job_type"`
	UserGroup    string   `schema:"user_group"`
	ResourceNeed string   `schema:"resource_need"`
	CPU          string   `schema:"cpu"`
	Memory       string   `schema:"memory"`
	MemoryUnit   string   `schema:"memory_unit"`
	// Quotas are those of all resources but CPU and memory.
	Quotas            []Quota  `schema:"-" fields:"gpu_mode gpu shared_gpu_mode shared_gpu quota"`
	OtherAccelerators string   `schema:"other_accelerators"`
	MaxApplications   string   `schema:"max_applications"`
	MaxRunTime        string   `schema:"max_run_time"`
	ObjectType        string   `schema:"object_type"`
	Users             []string `schema:"users"`
	Groups            []string `schema:"groups"`
	ServiceAccounts   []string `schema:"service_accounts"`
	Namespaces        []string `schema:"namespaces"`
	DefaultIn         []string `schema:"default_in"`
	Priority          string   `schema:"priority"`
	Ordering          string   `schema:"ordering"`
	State             string   `schema:"state"`
	IdleAfter         string   `schema:"idle_after"`
	IdleGrace         string   `schema:"idle_grace"`
	// Reviewed is the BindingSubject that the page has shown a preview of. A script leaves it out, and needs none.
	Reviewed string `schema:"reviewed"`

	stored     domain.Queue
	unreadable domain.Problems
}

// NewQueue opens the form for a queue that will be under the tenant and in the pool, unless it says otherwise.
func NewQueue(state *domain.State, tenant, pool string) *Queue {
	f := queueForm(Base{New: true}, "", state.StartingQueue(tenant, pool), state.Capacity.Resources)
	f.Pool, f.PoolOrder = pool, nil
	return f
}

// EditQueue opens the form for a queue of the plan.
func EditQueue(state *domain.State, name string) *Queue {
	return queueForm(editing(state.Plan, domain.Part{Holder: domain.QueueHolder(name)}), name, state.Plan.Queues[name], state.Capacity.Resources)
}

func queueForm(base Base, name string, q domain.Queue, offered []domain.Resource) *Queue {
	return &Queue{
		Base: base, Name: name, Remarks: q.Remarks, Tenant: q.Tenant, stored: q,
		CPU:    limitText(q.Quota[domain.CPU], domain.Core),
		Memory: memoryText(q.Quota[domain.Memory], q.MemoryUnit), MemoryUnit: string(cmp.Or(q.MemoryUnit, domain.UnitGi)),
		MaxApplications: limitText(q.MaxApplications, 1), MaxRunTime: q.MaxRunTime.Input(), Priority: strconv.Itoa(q.Priority),
		Ordering: string(q.Ordering), State: string(q.State), ObjectType: ObjectTypeUser, Users: chosen(q.Members),
		JobType: q.Categories[domain.JobType], UserGroup: q.Categories[domain.UserGroup], ResourceNeed: q.Categories[domain.ResourceNeed],
		Groups: chosen(q.Groups), ServiceAccounts: chosen(q.ServiceAccounts), Namespaces: chosen(q.Namespaces), DefaultIn: chosen(q.DefaultIn),
		IdleAfter: q.StopIdle.After.Input(), IdleGrace: q.StopIdle.Grace.Input(),
		PoolOrder: q.Pools(), Quotas: newQuotas(q, offered), OtherAccelerators: q.OtherAccelerators.Choice(),
	}
}

// Categories returns what stands in the field of each category.
func (f *Queue) Categories() map[domain.Category]string {
	return map[domain.Category]string{domain.JobType: f.JobType, domain.UserGroup: f.UserGroup, domain.ResourceNeed: f.ResourceNeed}
}

// StoredMemory returns the stored quota as it reads in a unit.
func (f *Queue) StoredMemory(unit domain.MemoryUnit) string {
	return memoryText(f.stored.Quota[domain.Memory], unit)
}

func memoryText(limit domain.Limit, unit domain.MemoryUnit) string {
	if amount, ok := limit.Get(); ok {
		return amount.In(unit.Bytes(), 2).String()
	}
	return ""
}

// Read takes in the posted fields. A choice that is blank keeps its value, as one that is left out does.
func (f *Queue) Read(values url.Values) {
	was := *f
	f.posted = values
	decode(f, values)
	f.Users, f.Groups = chosen(f.Users), lines(f.Groups)
	f.ServiceAccounts = chosen(domain.SplitNames(f.ServiceAccounts...))
	f.Namespaces, f.DefaultIn = chosen(domain.SplitNames(f.Namespaces...)), chosen(domain.SplitNames(f.DefaultIn...))
	rebinds := !slices.Equal(f.Namespaces, f.stored.Namespaces) || !slices.Equal(f.DefaultIn, f.stored.DefaultIn)
	f.Unreviewed = rebinds && values.Has("reviewed") && f.Reviewed != f.BindingSubject()
	f.PoolOrder = slices.DeleteFunc(f.PoolOrder, func(pool string) bool { return pool == "" })
	f.Tenant, f.Pool = cmp.Or(f.Tenant, was.Tenant), cmp.Or(f.Pool, was.Pool)
	f.Ordering, f.State = cmp.Or(f.Ordering, was.Ordering), cmp.Or(f.State, was.State)
	f.MemoryUnit, f.ObjectType = cmp.Or(f.MemoryUnit, was.MemoryUnit), cmp.Or(f.ObjectType, was.ObjectType)
	f.OtherAccelerators = cmp.Or(f.OtherAccelerators, was.OtherAccelerators)
	f.readQuotas(values)
	if !values.Has("memory") { // a new unit alone converts the number
		f.Memory = memoryText(f.stored.Quota[domain.Memory], domain.MemoryUnit(f.MemoryUnit))
	}
}

// BindingSubject stands for the bindings that the form asks for.
func (f *Queue) BindingSubject() string {
	return strings.Join(f.Namespaces, ",") + ";" + strings.Join(f.DefaultIn, ",")
}

// Change implements Form.
func (f *Queue) Change() (domain.Change, domain.Problems) {
	problems, posted := slices.Clone(f.unreadable), f.posted
	if f.ObjectType != ObjectTypeUser {
		problems.Add("object_type", "Object type must be `user`. Groups, service accounts and namespaces have their own fields beside it.")
	}
	priority, err := domain.ParseBetween(cmp.Or(f.Priority, "0"), 0, domain.MaxPriority)
	problems.Check("priority", "Priority", err)
	categories := f.Categories()
	maps.DeleteFunc(categories, func(category domain.Category, _ string) bool { return !posted.Has(string(category)) })

	change := domain.QueueChange{
		Name: f.subject(&problems, "queue", f.Name, f.Part.Holder.Name), New: f.New,
		Pool:              picked(posted, "pool", f.Pool),
		Tenant:            picked(posted, "tenant", f.Tenant),
		Remarks:           typed(posted, "remarks", f.Remarks),
		Categories:        categories,
		Quota:             f.quota(&problems),
		OtherAccelerators: picked(posted, "other_accelerators", domain.OtherAcceleratorsOf(f.OtherAccelerators)),
		MemoryUnit:        picked(posted, "memory_unit", domain.MemoryUnit(f.MemoryUnit)),
		Members:           typed(posted, "users", f.Users),
		Groups:            typed(posted, "groups", f.Groups),
		ServiceAccounts:   typed(posted, "service_accounts", f.ServiceAccounts),
		Namespaces:        typed(posted, "namespaces", f.Namespaces),
		DefaultIn:         typed(posted, "default_in", f.DefaultIn),
		PoolOrder:         typed(posted, "pool_order", f.PoolOrder),
		MaxApplications:   typed(posted, "max_applications", readApplications(&problems, "max_applications", f.MaxApplications, f.stored.MaxApplications)),
		MaxRunTime:        typed(posted, "max_run_time", readDuration(&problems, "max_run_time", "Max run time", f.MaxRunTime)),
		Priority:          typed(posted, "priority", priority),
		IdleAfter:         typed(posted, "idle_after", readDuration(&problems, "idle_after", "Idle time", f.IdleAfter)),
		IdleGrace:         typed(posted, "idle_grace", readDuration(&problems, "idle_grace", "Grace", f.IdleGrace)),
		Ordering:          picked(posted, "ordering", domain.Ordering(f.Ordering)),
		State:             picked(posted, "state", domain.QueueState(f.State)),
	}
	return change, problems
}

// Lines lists the fields as people read them.
func (f *Queue) Lines() []Line {
	lines := []Line{{"Remarks", f.Remarks}, {"Tenant", f.Tenant}, {"CPU", f.CPU}, {"Memory", f.Memory + " " + f.MemoryUnit}}
	for _, quota := range f.Quotas {
		lines = append(lines, Line{quota.Label(), quotaWords(quota.Mode, quota.Number)})
	}
	return append(lines, []Line{
		{"Other accelerators", quotaWords(f.OtherAccelerators, "")},
		{"Max applications", f.MaxApplications}, {"Max run time", f.MaxRunTime}, {"Priority", f.Priority}, {"Ordering", f.Ordering},
		{"State", f.State}, {"Members", strings.Join(f.Users, ", ")}, {"Pool order", strings.Join(f.PoolOrder, ", ")},
		{"Idle time", f.IdleAfter}, {"Grace", f.IdleGrace},
		{"Groups", strings.Join(f.Groups, ", ")}, {"Service accounts", strings.Join(f.ServiceAccounts, ", ")},
		{"Namespaces", strings.Join(f.Namespaces, ", ")}, {"Default queue in", strings.Join(f.DefaultIn, ", ")},
		{domain.JobType.Label(), f.JobType}, {domain.UserGroup.Label(), f.UserGroup}, {domain.ResourceNeed.Label(), f.ResourceNeed},
	}...)
}
