package handlers

import (
	"github.com/a-h/templ"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/forms"
	"github.com/allot-project/allot/views"
)

// ListTenants shows the part of the tenant tree that the user may see.
func ListTenants(c *Call) error {
	var rows []views.TenantRow
	var walk func(name string, depth int)
	walk = func(name string, depth int) {
		queues := domain.Keep(c.Capacity.Children(name), domain.Holder.IsQueue)
		if c.Access.Divides(name) {
			rows = append(rows, views.TenantRow{Name: name, Depth: depth, Queues: len(queues)})
			depth++
		}
		for _, child := range c.Capacity.Children(name) {
			if !child.IsQueue() {
				walk(child.Name, depth)
			}
		}
	}
	walk(domain.RootTenant, 0)

	l := c.listing()
	rows = pageOf(&l, rows)
	return c.show(views.TenantList(c.shell(), l, rows))
}

// ShowTenant shows a tenant.
func ShowTenant(c *Call) error {
	h := c.part().Holder
	if err := c.Access.ExpectSees(h); err != nil {
		return err
	}
	budgets, err := c.App.BudgetsOf(c.ctx(), c.Scope, h)
	if err != nil {
		return err
	}
	return c.show(views.TenantPage(c.shell(), h, c.Capacity.Children(h.Name), budgets))
}

// TenantForm creates a tenant or, where the address names one, edits it.
var TenantForm = PlanForm[*forms.Tenant]{
	create: func(c *Call) *forms.Tenant { return forms.NewTenant(c.Access.StartingPlace(c.r.FormValue("parent"))) },
	edit: func(s *domain.State, part domain.Part) *forms.Tenant {
		return forms.EditTenant(s.Plan, part.Holder.Name)
	},
	refresh: (*forms.Tenant).Refresh,
	page: func(c *Call, f *forms.Tenant) (templ.Component, error) {
		f.Pool = f.Placed(c.Access, f.Parent, f.Pool)
		users, err := c.userOptions(&f.Base, f.Admins)
		return views.TenantForm(c.shell(), f, users), err
	},
}
