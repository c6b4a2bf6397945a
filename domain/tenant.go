package domain

import "slices"

// Tenant is a branch of the tree. Its admins divide what it was given.
type Tenant struct {
	Parent  string   `json:"parent"`
	Remarks string   `json:"remarks,omitempty"`
	Admins  []string `json:"admins,omitempty"`
	// Namespaces are those that an admin has given the tenant, for the queues below it.
	Namespaces      []string    `json:"namespaces,omitempty"`
	MaxApplications Limit       `json:"maxApplications,omitzero"`
	Allocations     Allocations `json:"allocations,omitempty"`
	Budgets         Budgets     `json:"budgets,omitzero"`
}

// Clone returns a tenant that can be edited without touching t.
func (t Tenant) Clone() Tenant {
	t.Admins, t.Allocations = slices.Clone(t.Admins), cloneMap(t.Allocations, Allocation.Clone)
	t.Namespaces, t.Budgets = slices.Clone(t.Namespaces), t.Budgets.Clone()
	return t
}

// TenantChange creates or edits a tenant.
type TenantChange struct {
	Name string
	New  bool
	// Pool is where a new tenant starts.
	Pool, Parent, Remarks Optional[string]
	Admins, Namespaces    Optional[[]string]
	MaxApplications       Optional[Limit]
}

// Part implements Change.
func (c TenantChange) Part() Part { return Part{Holder: TenantHolder(c.Name)} }

// Summary implements Change.
func (c TenantChange) Summary() string { return Saved(c.New, "tenant", c.Name) }

// CheckAccess implements Change.
func (c TenantChange) CheckAccess(a Access) error { return a.expectEdits(c.Part(), c.New) }

// Apply implements Change.
func (c TenantChange) Apply(plan Plan, _ *State, by Access) (problems Problems) {
	name, t := c.Name, plan.Tenants[c.Name]
	if c.New {
		parent, pool := by.StartingPlace(c.Parent.Value)
		name = claimName(&problems, "tenant", name, plan.Has(c.Part().Holder))
		t = Tenant{Parent: parent, Allocations: Allocations{c.Pool.Or(pool): {}}}
	}
	t.Parent, t.Remarks = c.Parent.Or(t.Parent), c.Remarks.Or(t.Remarks)
	t.Admins, t.Namespaces = c.Admins.Or(t.Admins), c.Namespaces.Or(t.Namespaces)
	t.MaxApplications = c.MaxApplications.Or(t.MaxApplications)
	plan.PutTenant(name, t)
	return problems
}

func (c *checker) checkTenant(name string) {
	tenant := c.after.Tenants[name]
	c.problems.Check("name", "Tenant name", CheckName(name))
	if name == RootTenant {
		c.problems.Add("name", "The tenant `root` is built in.")
	}
	c.problems.Check("remarks", "Remarks", CheckRemarks(tenant.Remarks))
	c.checkTenantExists("parent", tenant.Parent)
	c.checkUsers("admins", c.before.Tenants[name].Admins, tenant.Admins)
	c.checkGivenNamespaces(name)
	c.checkBudgets(tenant.Budgets)
	c.checkApplications("max_applications", tenant.MaxApplications)
}

func (d *Difference) compareTenants(a, b Tenant) {
	d.text("Parent", a.Parent, b.Parent)
	d.text("Remarks", a.Remarks, b.Remarks)
	d.names("Admins", a.Admins, b.Admins)
	d.names("Namespaces", a.Namespaces, b.Namespaces)
	d.limit("Max applications", "", a.MaxApplications, b.MaxApplications)
	d.compareBudgets(a.Budgets, b.Budgets)
}
