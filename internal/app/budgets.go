package app

import (
	"context"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/budget"
)

var budgeted = domain.PlanMemo(domain.Plan.Budgeted)

// Budgets returns the budgets that the user may see, the most used first.
func (a *App) Budgets(ctx context.Context, s Scope) ([]budget.Standing, error) {
	standings, err := a.BudgetsOf(ctx, s, domain.Keep(budgeted(s.State), s.Access.Sees)...)
	return budget.MostUsedFirst(standings), err
}

// BudgetsOf returns those of some tenants and queues: each one's own, and then its members' by name.
func (a *App) BudgetsOf(ctx context.Context, s Scope, holders ...domain.Holder) ([]budget.Standing, error) {
	standings, err := a.store.Budgets(ctx, s.State, holders, time.Now())
	return domain.Keep(standings, func(b budget.Standing) bool { return s.Access.SeesBudget(b.Owner) }), err
}

// BurnDown returns a budget with its days. One that the user may not see is refused as if there were none.
func (a *App) BurnDown(ctx context.Context, s Scope, o domain.BudgetOwner) (budget.BurnDown, error) {
	if err := s.Access.ExpectSees(o.Holder); err != nil {
		return budget.BurnDown{}, err
	}
	budgets := s.Plan.BudgetsOf(o.Holder)
	applies := budgets.Stated(o.User).Exists() || budgets.For(o.User).Exists() && s.Plan.Queues[o.Holder.Name].HasMember(o.User)
	if !applies || !s.Access.SeesBudget(o) {
		return budget.BurnDown{}, domain.Refuse(domain.ErrNotFound, "There is no such budget.")
	}
	return a.store.BurnDown(ctx, s.State, o, time.Now())
}

func spentBudgets(s situation) Concern {
	return s.aboutBudgets(budget.Standing.Spent, "spent.", func(b budget.Standing) string { return b.ConsequenceIn(s.State).Effect() })
}

func lowBudgets(s situation) Concern {
	return s.aboutBudgets(budget.Standing.AtRisk, "running low.", budget.Standing.Outlook)
}

func (s situation) aboutBudgets(chosen func(budget.Standing) bool, summary string, next func(budget.Standing) string) Concern {
	cases := domain.Keep(s.budgets, chosen)
	return about(cases, domain.Count(len(cases), "budget is ", "budgets are ")+summary, Link{"List the budgets", s.at().Budgets()}, func(b budget.Standing) Case {
		label := b.Owner.Holder.Name
		if b.Owner.User != "" {
			label = b.Owner.User + " in " + label
		}
		return Case{Link: Link{label, s.at().Budget(b.Owner)}, Text: b.Figures() + " " + next(b)}
	})
}
