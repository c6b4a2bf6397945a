package main

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/allot-project/allot/handlers/api"
	"github.com/allot-project/allot/internal/client"
)

type usageCommand struct {
	Period   string `env:"-" xor:"from,to" placeholder:"PERIOD" help:"1h, 24h, 7d, 30d, 365d, month or last-month."`
	From     string `env:"-" xor:"from" placeholder:"TIME" help:"A day or a minute in the cluster's time zone, such as 2026-03-01, in place of a period."`
	To       string `env:"-" xor:"to" placeholder:"TIME" help:"The same. A day is included."`
	Tenant   string `env:"-" placeholder:"NAME" help:"Only this tenant, and all below it."`
	Queue    string `env:"-" placeholder:"NAME" help:"Only this queue."`
	Pool     string `env:"-" placeholder:"NAME" help:"Only this pool."`
	User     string `env:"-" placeholder:"NAME" help:"Only this user."`
	Resource string `env:"-" placeholder:"NAME" help:"The resource that is averaged, if it is not gpu."`
	By       string `env:"-" enum:"tenant,queue,user,model,all" default:"queue" help:"Add up GPU-hours by tenant, queue, user, model or all."`
	Output   string `short:"o" env:"-" enum:"text,json,csv" default:"text" help:"text, json, or csv for the GPU-hours alone."`

	Remote remoteFlags `embed:""`
}

func (c usageCommand) Run(ctx context.Context) error {
	query := api.UsageQuery{Period: c.Period, From: c.From, To: c.To, Tenant: c.Tenant, Queue: c.Queue, Pool: c.Pool, User: c.User, Resource: c.Resource, By: c.By}
	if c.Output == "csv" {
		file, err := ask(c.Remote, func(server *client.Client) ([]byte, error) { return server.GPUHoursCSV(ctx, query) })
		if err != nil {
			return err
		}
		return printFile(file)
	}
	usage, err := ask(c.Remote, func(server *client.Client) (api.UsageReport, error) { return server.Usage(ctx, query) })
	if err != nil {
		return err
	}
	return printAs(c.Output, usage, describeUsage)
}

func describeUsage(r *report, usage api.UsageReport) {
	const minute = "2006-01-02 15:04"
	r.line("From %s to %s UTC, of which %v%% was sampled.", usage.From.Format(minute), usage.To.Format(minute), usage.PercentSampled)
	if usage.Demo {
		r.line("Some of this history is the demo's, and made up.")
	}
	if usage.GPUHours == nil {
		return // the use is unknown, which is not zero
	}
	if len(usage.Queues) > 0 {
		r.paragraph("Averages of %s:", withUnit(usage.Resource))
		r.table(averageRows(usage.Queues))
	}
	r.paragraph("GPU-hours: %s", hundredths(*usage.GPUHours))
	if len(usage.Hours) > 0 {
		r.table(hourRows(usage.Hours))
	}
	if usage.Unplaced != nil && *usage.Unplaced > 0 {
		r.paragraph("Quota for another %s GPU-hours was held without pods on nodes.", hundredths(*usage.Unplaced))
	}
	var findings []string
	for _, finding := range usage.Findings {
		findings = append(findings, finding.Queue+" in "+finding.Pool+": "+finding.Text)
	}
	list(r, "Findings:", findings)
}

func averageRows(queues []api.QueueUsage) [][]string {
	wait := func(seconds float64) string { return (time.Duration(seconds) * time.Second).String() }
	rows := [][]string{{"QUEUE", "USED", "GUARANTEED", "REACHABLE", "WAITING", "MEAN WAIT", "LONGEST WAIT"}}
	for _, q := range queues {
		rows = append(rows, []string{
			q.Queue + former(q.UsageSubject), hundredths(q.Used), hundredths(q.Guaranteed), hundredths(q.Reachable), hundredths(q.JobsWaiting),
			wait(q.MeanWaitSeconds), wait(q.LongestWaitSeconds),
		})
	}
	return rows
}

func hourRows(hours []api.GPUHours) [][]string {
	full := [][]string{{"TENANT", "QUEUE", "USER", "MODEL", "GPU-HOURS", "HELD WITHOUT PODS"}}
	for _, row := range hours {
		var unplaced string
		if row.Unplaced > 0 {
			unplaced = hundredths(row.Unplaced)
		}
		full = append(full, []string{row.Tenant, row.Queue, row.User, row.Model, hundredths(row.GPUHours) + former(row.UsageSubject), unplaced})
	}
	return withoutEmptyColumns(full)
}

// withoutEmptyColumns keeps only the columns that a grouping fills.
func withoutEmptyColumns(full [][]string) [][]string {
	rows := make([][]string, len(full))
	for column := range full[0] {
		if slices.ContainsFunc(full[1:], func(row []string) bool { return row[column] != "" }) {
			for i, row := range full {
				rows[i] = append(rows[i], row[column])
			}
		}
	}
	return rows
}

func former(subject api.UsageSubject) string {
	if subject.Former {
		return " (moved or deleted)"
	}
	return ""
}

func hundredths(figure float64) string { return strconv.FormatFloat(figure, 'f', 2, 64) }
