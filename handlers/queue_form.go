package handlers

import (
	"github.com/a-h/templ"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/timed"
	"github.com/allot-project/allot/internal/forms"
	"github.com/allot-project/allot/views"
)

// QueueForm is Create Queue and, where the address names a queue, the form that edits it.
var QueueForm = PlanForm[*forms.Queue]{
	create: func(c *Call) *forms.Queue {
		tenant, pool := c.Access.StartingPlace(c.r.FormValue("tenant"))
		return forms.NewQueue(c.State, tenant, pool)
	},
	edit:    func(s *domain.State, part domain.Part) *forms.Queue { return forms.EditQueue(s, part.Holder.Name) },
	refresh: (*forms.Queue).Refresh,
	page: func(c *Call, f *forms.Queue) (templ.Component, error) {
		f.Pool = f.Placed(c.Access, f.Tenant, f.Pool)
		users, err := c.userOptions(&f.Base, f.Users)
		if err != nil {
			return nil, err
		}
		metering, err := c.App.Metering(c.ctx(), c.Scope)
		if err != nil {
			return nil, err
		}
		temporary, err := c.temporary(func(s timed.Setting) bool { return !f.New && s.Part() == f.Part })
		return views.QueueForm(c.shell(), f, users, categoryValues(c.Plan, c.ManagedQueues()), temporary, metering), err
	},
}
