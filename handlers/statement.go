package handlers

import (
	"slices"

	"github.com/allot-project/allot/domain/ledger"
	"github.com/allot-project/allot/internal/httpd"
	"github.com/allot-project/allot/views"
)

// ShowStatement shows a month's hours and costs.
func ShowStatement(c *Call) error {
	months, err := c.App.StatementMonths(c.ctx(), c.Scope)
	if err != nil {
		return err
	}
	if len(months.All) == 0 {
		return c.show(views.NoStatement(c.shell()))
	}
	view, err := c.App.RecentStatement(c.ctx(), c.Scope, months, c.statementAsk())
	if err != nil {
		return err
	}
	l := c.listing()
	view.Rows = pageOf(&l, view.Rows)
	return c.show(views.Statement(c.shell(), l, months.All, view))
}

// DownloadStatement serves the page's rows, all of them, as CSV.
func DownloadStatement(c *Call) error {
	months, err := c.App.StatementMonths(c.ctx(), c.Scope)
	if err != nil {
		return err
	}
	view, err := c.App.Statement(c.ctx(), c.Scope, months, c.statementAsk())
	if err != nil {
		return err
	}
	httpd.Attach(c.w, view.FileName(c.Cluster.Name), "text/csv; charset=utf-8")
	_ = view.WriteCSV(c.w) // a reader who has left is nothing to act on
	return nil
}

// statementAsk adds up by queue, unless the address has another of the user's groupings.
func (c *Call) statementAsk() ledger.Ask {
	query := c.query()
	ask := ledger.Ask{Month: query.Get("month"), By: ledger.Grouping(query.Get("by")), Tenant: query.Get("tenant"), Queue: query.Get("queue"), User: query.Get("user")}
	if !slices.Contains(ledger.Groupings(c.Access), ask.By) {
		ask.By = ledger.ByQueue
	}
	return ask
}
