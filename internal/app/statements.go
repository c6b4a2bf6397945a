package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/ledger"
)

// StatementMonths lists the months that have a statement.
func (a *App) StatementMonths(ctx context.Context, s Scope) (ledger.Months, error) {
	return a.store.StatementMonths(ctx, s.State, time.Now())
}

// Statement returns as much of one of the months as the user may see, counted up to this second.
func (a *App) Statement(ctx context.Context, s Scope, months ledger.Months, ask ledger.Ask) (ledger.View, error) {
	return a.statement(ctx, s, months, ask, func(month domain.Date, ask ledger.Ask) (ledger.View, error) {
		statement, err := a.store.Statement(ctx, s.State, month, time.Now())
		return statement.View(s.Access, ask), err
	})
}

// RecentStatement is Statement for a page, which makes do with one count in each minute.
func (a *App) RecentStatement(ctx context.Context, s Scope, months ledger.Months, ask ledger.Ask) (ledger.View, error) {
	return a.statement(ctx, s, months, ask, func(month domain.Date, ask ledger.Ask) (ledger.View, error) {
		return a.store.RecentStatement(ctx, s.State, s.Access, month, ask, time.Now())
	})
}

func (a *App) statement(ctx context.Context, s Scope, months ledger.Months, ask ledger.Ask, read func(domain.Date, ledger.Ask) (ledger.View, error)) (ledger.View, error) {
	if len(months.All) == 0 {
		return ledger.View{}, domain.Refuse(domain.ErrNotFound, "There is no statement yet. They begin once the cluster is connected.")
	}
	ask.Month = cmp.Or(ask.Month, ledger.MonthName(months.All[len(months.All)-1]))
	month := domain.Date(ask.Month + "-01")
	if !slices.Contains(months.All, month) {
		return ledger.View{}, domain.Refuse(domain.ErrNotFound, "There is no statement for %s. The first is for %s, and the latest for %s.",
			domain.Quote(ask.Month), domain.Quote(ledger.MonthName(months.All[0])), domain.Quote(ledger.MonthName(months.All[len(months.All)-1])))
	}
	view, err := read(month, ask)
	if err != nil {
		return ledger.View{}, err
	}
	history, err := a.store.UsageHistory(ctx, s.Cluster)
	view.Simulated = s.Cluster.Simulated() || view.From.Before(history.DemoUntil)
	return view, err
}
