package handlers

import (
	"net/url"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
	"github.com/allot-project/allot/internal/httpd"
	"github.com/allot-project/allot/views"
)

// ShowUsage shows use over time: charts, waits, GPU-hours and what stands out.
func ShowUsage(c *Call) error {
	l := c.listing()
	usage, problems, err := c.usageReport(l.Query)
	if err != nil {
		return err
	}
	d := views.UsageData{Report: usage, Problems: problems, Groupings: report.Groupings(c.Access)}
	// The two tables share the page's number, and the shorter stays on its last page.
	d.HoursList, d.QueueList = l, l
	d.Hours, d.Queues = pageOf(&d.HoursList, usage.Hours), pageOf(&d.QueueList, usage.Queues)
	return c.render(statusFor(problems), views.Usage(c.shell(), l, d))
}

// DownloadUsage serves the page's GPU-hours, all rows of them, as CSV.
func DownloadUsage(c *Call) error {
	usage, problems, err := c.usageReport(c.query())
	if err != nil {
		return err
	}
	if len(problems) > 0 {
		return ShowUsage(c)
	}
	name := c.Cluster.Name + "-gpu-hours-by-" + string(usage.Filter.By) + "-" + usage.Total.From.Format(time.DateOnly) + ".csv"
	httpd.Attach(c.w, name, "text/csv; charset=utf-8")
	_ = usage.WriteCSV(c.w) // a reader who has left is nothing to act on
	return nil
}

func (c *Call) usageReport(query url.Values) (*report.Usage, domain.Problems, error) {
	filter := report.Filter{
		Tenant: query.Get("tenant"), Queue: query.Get("queue"), Pool: query.Get("pool"), User: query.Get("user"),
		Resource: domain.Resource(query.Get("resource")), By: c.grouping(query),
	}
	usage, err := c.App.Usage(c.ctx(), c.Scope, filter, report.PeriodChoice{Preset: query.Get("period"), From: query.Get("from"), To: query.Get("to")})
	problems, err := problemsIn(err)
	return usage, problems, err
}

// grouping is the one in the address, or else by queue.
func (c *Call) grouping(query url.Values) report.Grouping {
	if by := report.Grouping(query.Get("by")); slices.Contains(report.Groupings(c.Access), by) {
		return by
	}
	return report.GroupByQueue
}
