package handlers

import (
	"github.com/a-h/templ"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/budget"
	"github.com/allot-project/allot/internal/forms"
	"github.com/allot-project/allot/views"
)

// ListBudgets shows the budgets that the user may see, the most used first.
func ListBudgets(c *Call) error {
	standings, err := c.App.Budgets(c.ctx(), c.Scope)
	if err != nil {
		return err
	}
	l := c.listing()
	standings = pageOf(&l, domain.Keep(standings, func(b budget.Standing) bool { return searches(l, b.Owner.Holder.Name, b.Owner.User) }))
	return c.show(views.BudgetList(c.shell(), l, standings))
}

func (c *Call) budgetOwner() domain.BudgetOwner {
	return domain.BudgetOwner{Holder: c.part().Holder, User: c.filled().Get("member")}
}

// ShowBudget shows how a budget burns down.
func ShowBudget(c *Call) error {
	b, err := c.App.BurnDown(c.ctx(), c.Scope, c.budgetOwner())
	if err != nil {
		return err
	}
	return c.show(views.BudgetPage(c.shell(), b))
}

func (c *Call) budgetForm() PlanForm[*forms.Budget] {
	return PlanForm[*forms.Budget]{
		edit:    func(s *domain.State, _ domain.Part) *forms.Budget { return forms.EditBudget(s.Plan, c.budgetOwner()) },
		refresh: (*forms.Budget).Refresh,
		page:    func(c *Call, f *forms.Budget) (templ.Component, error) { return views.BudgetForm(c.shell(), f), nil },
	}
}

// ShowBudgetForm shows the form for the budget of a tenant, of a queue, or of the member in the query.
func ShowBudgetForm(c *Call) error { return c.budgetForm().Show(c) }

// SaveBudget sets or removes a budget.
func SaveBudget(c *Call) error { return c.budgetForm().Submit(c) }
