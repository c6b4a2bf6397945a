package paths

import (
	"net/url"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/timed"
)

// Budgets lists the cluster's budgets.
func (c Cluster) Budgets() string { return c.Page("budgets") }

// Budget is a budget's page.
func (c Cluster) Budget(o domain.BudgetOwner) string {
	return ofMember(c.Holder(o.Holder)+"/budget", o)
}

// EditBudget is the form that sets or removes a budget.
func (c Cluster) EditBudget(o domain.BudgetOwner) string {
	return ofMember(Edit(c.Holder(o.Holder)+"/budget"), o)
}

func ofMember(path string, o domain.BudgetOwner) string {
	if o.User == "" {
		return path
	}
	return With(path, "member", o.User)
}

// MoreBudget is the form that asks to raise a budget.
func (c Cluster) MoreBudget(o domain.BudgetOwner) string {
	query := url.Values{"kind": {string(timed.RequestBudget)}, "cluster": {string(c)}, string(o.Holder.Kind): {o.Holder.Name}}
	if o.User != "" {
		query.Set("personal", "true")
	}
	return NewRequest + "?" + query.Encode()
}
