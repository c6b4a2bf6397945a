package domain

import (
	"iter"
	"maps"
	"slices"
)

// Names that are built in.
const (
	RootTenant  = "root"        // the top of the tenant tree; it has the whole of every pool
	DefaultPool = "default"     // the nodes that no other pool takes
	DefaultUser = "defaultUser" // the user policy for members without one
)

// Plan says who may use how much of one cluster. Its JSON form is what the
// database stores, so the tags are a released format.
//
// Each map is keyed by name. The root tenant and the default pool always
// exist. The root has no entry, and the default pool one only if it has settings.
type Plan struct {
	Pools   map[string]Pool   `json:"pools,omitempty"`
	Tenants map[string]Tenant `json:"tenants,omitempty"`
	Queues  map[string]Queue  `json:"queues,omitempty"`

	Unmodelled map[SchedulerKind]Unmodelled `json:"unmodelled,omitempty"`
	// Billing may be nil, except in a Clone. Read it through Billed.
	Billing *Billing `json:"billing,omitzero"`
}

// Allocations is a tenant's or queue's allocation in each pool, by pool name.
type Allocations map[string]Allocation

// Allocation is what one tenant or queue gets in one pool.
type Allocation struct {
	// Weight is 0 until someone sets it; see Allotment.Weight.
	Weight   int    `json:"weight,omitempty"`
	Min      Shares `json:"min,omitempty"`
	Max      Shares `json:"max,omitempty"`
	Reserved Shares `json:"reserved,omitempty"`
	// Policies is keyed by user name or DefaultUser. Only queues have them.
	Policies map[string]UserPolicy `json:"policies,omitempty"`
}

// Column is one of the three sets of shares in an allocation.
type Column string

// The columns, as the form's fields name them.
const (
	ColumnMin      Column = "min"
	ColumnMax      Column = "max"
	ColumnReserved Column = "reserved"
)

// Columns returns the columns in display order.
func Columns() []Column { return []Column{ColumnMin, ColumnMax, ColumnReserved} }

// Field is the name of the form field for one resource, such as "min.gpu".
func (c Column) Field(r Resource) string { return string(c) + "." + string(r) }

// Label reads as "Minimum".
func (c Column) Label() string {
	return map[Column]string{ColumnMin: "Minimum", ColumnMax: "Maximum", ColumnReserved: "Reserved"}[c]
}

// Column returns one of the allocation's sets of shares.
func (a Allocation) Column(c Column) Shares {
	switch c {
	case ColumnMin:
		return a.Min
	case ColumnMax:
		return a.Max
	default:
		return a.Reserved
	}
}

// UserPolicy bounds one user inside a queue's allocation.
type UserPolicy struct {
	Weight          int    `json:"weight"`
	Max             Limits `json:"max,omitempty"`
	MaxApplications Limit  `json:"maxApplications,omitzero"`
}

// PolicyFor returns the policy that applies to a member, and whether it is
// their own. A member's own policy replaces the default one as a whole.
func (a Allocation) PolicyFor(user string) (policy UserPolicy, own bool) {
	if policy, ok := a.Policies[user]; ok {
		return policy, user != DefaultUser
	}
	if policy, ok := a.Policies[DefaultUser]; ok {
		return policy, false
	}
	return UserPolicy{Weight: 1}, false
}

// IsNeutral reports whether the policy is the built-in one: weight 1 and no limits.
func (p UserPolicy) IsNeutral() bool {
	return p.Weight == 1 && len(p.Max) == 0 && !p.MaxApplications.IsSet()
}

// HolderKind tells tenants from queues, which may have the same name.
type HolderKind string

// The kinds of holder.
const (
	KindTenant HolderKind = "tenant"
	KindQueue  HolderKind = "queue"
)

// Holder names a tenant or a queue: something that can hold an allocation.
type Holder struct {
	Kind HolderKind
	Name string
}

// TenantHolder names a tenant.
func TenantHolder(name string) Holder { return Holder{KindTenant, name} }

// QueueHolder names a queue.
func QueueHolder(name string) Holder { return Holder{KindQueue, name} }

// IsQueue reports whether h names a queue.
func (h Holder) IsQueue() bool { return h.Kind == KindQueue }

// String reads as "queue `vision`". Pages show text in backquotes as code.
func (h Holder) String() string { return string(h.Kind) + " " + Quote(h.Name) }

// HasPool reports whether the pool exists.
func (p Plan) HasPool(name string) bool {
	_, ok := p.Pools[name]
	return ok || name == DefaultPool
}

// Has reports whether the tenant or queue exists.
func (p Plan) Has(h Holder) bool { return h == TenantHolder(RootTenant) || p.HasEntry(h) }

// HasEntry is Has, but false for the root, which has no settings.
func (p Plan) HasEntry(h Holder) bool {
	if h.IsQueue() {
		_, ok := p.Queues[h.Name]
		return ok
	}
	_, ok := p.Tenants[h.Name]
	return ok
}

// PoolNames returns every pool, the default one first.
func (p Plan) PoolNames() []string {
	return append([]string{DefaultPool}, namesExcept(p.Pools, DefaultPool)...)
}

// Holders returns every tenant but the root, then every queue, each by name.
func (p Plan) Holders() []Holder {
	holders := make([]Holder, 0, len(p.Tenants)+len(p.Queues))
	for _, name := range namesExcept(p.Tenants, RootTenant) {
		holders = append(holders, TenantHolder(name))
	}
	for _, name := range SortedNames(p.Queues) {
		holders = append(holders, QueueHolder(name))
	}
	return holders
}

// Children returns the tenants and queues directly under each tenant.
func (p Plan) Children() map[string][]Holder {
	children := map[string][]Holder{}
	for _, h := range p.Holders() {
		children[p.Parent(h)] = append(children[p.Parent(h)], h)
	}
	return children
}

// Parent returns the tenant directly above h, and "" for the root.
func (p Plan) Parent(h Holder) string {
	if h.IsQueue() {
		return p.Queues[h.Name].Tenant
	}
	return p.Tenants[h.Name].Parent
}

// Ancestors yields the tenants above h, from its parent to the root. It ends
// even on a plan with a cycle, which the rules have yet to refuse.
func (p Plan) Ancestors(h Holder) iter.Seq[string] {
	return func(yield func(string) bool) {
		tenant := p.Parent(h)
		for steps := 0; tenant != "" && steps <= len(p.Tenants) && yield(tenant); steps++ {
			tenant = p.Tenants[tenant].Parent
		}
	}
}

// Within reports whether h is the tenant or lies below it.
func (p Plan) Within(h Holder, tenant string) bool {
	if h == TenantHolder(tenant) {
		return true
	}
	for ancestor := range p.Ancestors(h) {
		if ancestor == tenant {
			return true
		}
	}
	return false
}

// AllocationsOf returns the allocations of a tenant or queue.
func (p Plan) AllocationsOf(h Holder) Allocations {
	if h.IsQueue() {
		return p.Queues[h.Name].Allocations
	}
	return p.Tenants[h.Name].Allocations
}

// MaxApplicationsOf returns how many jobs a tenant or queue may run at once.
func (p Plan) MaxApplicationsOf(h Holder) Limit {
	if h.IsQueue() {
		return p.Queues[h.Name].MaxApplications
	}
	return p.Tenants[h.Name].MaxApplications
}

// namesExcept skips an entry under a built-in name, which the rules have yet to refuse.
func namesExcept[V any](m map[string]V, builtIn string) []string {
	return slices.DeleteFunc(SortedNames(m), func(name string) bool { return name == builtIn })
}

// SortedNames returns the keys of m in order.
func SortedNames[M ~map[string]V, V any](m M) []string { return slices.Sorted(maps.Keys(m)) }

// Same reports whether two policies have the same weight and limits.
func (p UserPolicy) Same(other UserPolicy) bool {
	return p.Weight == other.Weight && p.MaxApplications == other.MaxApplications && maps.Equal(p.Max, other.Max)
}
