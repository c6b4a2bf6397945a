package client

import (
	"context"
	"net/http"

	"github.com/allot-project/allot/handlers/api"
)

// Statement returns a month's hours and costs.
func (c *Client) Statement(ctx context.Context, q api.StatementQuery) (api.Statement, error) {
	return decode[api.Statement](ctx, c, statementRequest("statement", q))
}

// StatementCSV returns the same for a spreadsheet.
func (c *Client) StatementCSV(ctx context.Context, q api.StatementQuery) ([]byte, error) {
	return c.fetch(ctx, statementRequest("statement.csv", q), "text/csv")
}

func statementRequest(path string, q api.StatementQuery) request {
	return request{method: http.MethodGet, path: path, query: map[string]string{"month": q.Month, "by": q.By, "tenant": q.Tenant, "queue": q.Queue, "user": q.User}}
}
