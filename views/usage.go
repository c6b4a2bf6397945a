package views

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
)

// notSampled stands wherever a figure would otherwise read as zero.
const notSampled = "Not sampled"

// heldWithoutPods heads the quota that jobs held while their pods had no nodes.
const heldWithoutPods = "Held without pods"

// findingsShown is how many findings the page lists; a narrower report has the rest.
const findingsShown = 10

// UsageData is a report, with one page of each of its tables.
type UsageData struct {
	Report   *report.Usage
	Problems domain.Problems

	Groupings []report.Grouping
	Hours     []report.GPUHours
	Queues    []report.QueueUsage

	HoursList, QueueList Listing
}

var groupingLabels = map[report.Grouping]string{
	report.GroupByTenant: "Tenant", report.GroupByQueue: "Queue", report.GroupByUser: "User",
	report.GroupByModel: "GPU model", report.GroupByAll: "In detail",
}

// usageOf is the address of a tenant's or queue's usage: in one pool, or in all if pool is empty.
func (s Scope) usageOf(h domain.Holder, pool string) string {
	return Listing{Path: s.At().Page("usage")}.setting(string(h.Kind), h.Name, "pool", pool)
}

// setting is the list's first page with parameters, given as name and value in turn, set or else removed.
func (l Listing) setting(pairs ...string) string {
	return l.with(func(query url.Values) {
		query.Del("page")
		for i := 0; i < len(pairs); i += 2 {
			query.Set(pairs[i], pairs[i+1])
		}
		for name := range query {
			if query.Get(name) == "" {
				query.Del(name)
			}
		}
	})
}

func (s Scope) usageCSV(l Listing) string {
	l.Path = s.At().Page("usage.csv")
	return l.setting()
}

// proposalURL is the Modify Resource Allocation window, filled in with a finding's proposal.
func (s Scope) proposalURL(f report.Finding) string {
	var fields []string
	for column, amount := range f.Proposal {
		fields = append(fields, column.Field(f.Resource), f.Resource.Input(domain.Share{Amount: amount}))
	}
	return Listing{Path: s.At().Allocation(f.Pool, domain.QueueHolder(f.Queue))}.setting(fields...)
}

func proposalText(f report.Finding) string {
	minimum, proposed := f.Proposal[domain.ColumnMin]
	if !proposed {
		return "Modify the allocation"
	}
	return either(f.Kind == report.FindingIdle, "Lower", "Raise") + " the minimum to " + f.Resource.Format(minimum)
}

// usageTitle reads as "GPU of user ann in queue vision in pool a100".
func usageTitle(f report.Filter) string {
	title, joint := f.Resource.Label(), " of "
	for _, part := range [][2]string{{"user", f.User}, {"queue", f.Queue}, {"tenant", either(f.Queue == "", f.Tenant, "")}} {
		if part[1] != "" {
			title, joint = title+joint+part[0]+" "+part[1], " in "
		}
	}
	if f.Pool != "" {
		title += " in pool " + f.Pool
	}
	return title
}

func periodText(p report.Period) string {
	sameDay := p.From.Format(time.DateOnly) == p.To.Format(time.DateOnly)
	return p.From.Format(minuteInWords) + " – " + p.To.Format(either(sameDay, "15:04", minuteInWords))
}

// lengthText gives a length of time in its two largest units, as in "2h 59m".
func lengthText(d time.Duration) string {
	unit, rest, format := time.Minute, time.Second, "%dm %ds"
	switch {
	case d >= report.Day:
		unit, rest, format = report.Day, time.Hour, "%dd %dh"
	case d >= time.Hour:
		unit, rest, format = time.Hour, time.Minute, "%dh %dm"
	case d < time.Minute:
		return d.String()
	}
	text, _, _ := strings.Cut(fmt.Sprintf(format, d/unit, d%unit/rest), " 0")
	return text
}

func meanText(r domain.Resource, sum domain.Amount, over report.Point) string {
	return report.FormatMean(report.Mean(r, sum, over.Sampled()))
}

// waitText is a dash where no job started, since then there is no wait to tell.
func waitText(sums report.Sums, wait time.Duration) string {
	return either(sums.Starts == 0, "—", lengthText(wait))
}

func hoursText(t report.CardTime) string { return report.FormatMean(t.Hours()) }

// jobCount stands in for a resource where jobs are counted.
const jobCount domain.Resource = ""

func useChart(usage *report.Usage) chart {
	r, ofUser := usage.Filter.Resource, usage.Filter.User != ""
	mean := func(sum func(report.Point) domain.Amount) func(report.Point) decimal.Decimal {
		return func(p report.Point) decimal.Decimal { return report.Mean(r, sum(p), p.Sampled()) }
	}
	return newChart("use", "Use of "+usageTitle(usage.Filter), usage.Points,
		curve{label: "Used", class: "used", area: true, value: mean(func(p report.Point) domain.Amount { return p.Used })},
		curve{label: either(ofUser, "Queues’ guarantee", "Guarantee"), class: "guarantee", value: mean(func(p report.Point) domain.Amount { return p.Guaranteed })},
		curve{label: "Limit", class: "limit", value: mean(func(p report.Point) domain.Amount { return p.Reachable })},
	)
}

func waitChart(usage *report.Usage) chart {
	return newChart("waits", "Jobs waiting", usage.Points, curve{
		label: "Jobs waiting", class: "waiting", area: true,
		value: func(p report.Point) decimal.Decimal { return report.Mean(jobCount, p.Waiting, p.Sampled()) },
	})
}

func resourceOptions(resources []domain.Resource) []option {
	list := make([]option, len(resources))
	for i, r := range resources {
		list[i] = option{string(r), r.Label()}
	}
	return list
}

func anyOf(names []string) []option { return append([]option{{"", "All"}}, options(names)...) }

func userName(name string) string { return cmp.Or(name, "Unknown user") }
