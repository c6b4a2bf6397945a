package main

import (
	"cmp"
	"context"

	"github.com/allot-project/allot/handlers/api"
	"github.com/allot-project/allot/internal/client"
)

type statementCommand struct {
	Month  string `env:"-" placeholder:"MONTH" help:"Such as 2026-03, if it is not the present one."`
	By     string `env:"-" enum:"tenant,queue,user,line" default:"queue" help:"Add up by tenant, queue, user or line."`
	Output string `short:"o" env:"-" enum:"text,json,csv" default:"text" help:"text, json or csv."`

	Remote remoteFlags `embed:""`
}

func (c statementCommand) Run(ctx context.Context) error {
	query := api.StatementQuery{Month: c.Month, By: c.By}
	if c.Output == "csv" {
		file, err := ask(c.Remote, func(server *client.Client) ([]byte, error) { return server.StatementCSV(ctx, query) })
		if err != nil {
			return err
		}
		return printFile(file)
	}
	statement, err := ask(c.Remote, func(server *client.Client) (api.Statement, error) { return server.Statement(ctx, query) })
	if err != nil {
		return err
	}
	return printAs(c.Output, statement, describeStatement)
}

func describeStatement(r *report, s api.Statement) {
	r.line("The statement for %s, in %s, is %s.", s.Month, s.TimeZone, s.Status)
	if s.Simulated {
		r.line("It is the demo's, and simulated.")
	}
	rows := [][]string{{"TENANT", "QUEUE", "USER", "ITEM", "GUARANTEED GPU-H", "BORROWED GPU-H", "IDLE GPU-H", "COST " + string(s.Currency)}}
	for _, row := range append(s.Rows, api.StatementRow{Tenant: "(total)", StatementFigures: s.Total}) {
		hours, cost := row.GPUHours, cmp.Or(row.Cost, &api.StatementSplit{Total: "no price"})
		rows = append(rows, []string{row.Tenant, row.Queue, row.User, string(row.Item), hours.Guaranteed, hours.Borrowed, hours.ReservedIdle, cost.Total})
	}
	r.table(withoutEmptyColumns(rows))
	var gaps []string
	for _, gap := range s.Gaps {
		gaps = append(gaps, gap.Text)
	}
	list(r, "Gaps:", gaps)
}
