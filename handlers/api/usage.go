package api

import (
	"bytes"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
)

func (r registry) usage() {
	r = r.under("Usage")
	add(r, operation{
		who: signedIn, route: "GET " + clusterPath + "/usage", id: "get-usage", summary: "Report use over time",
		description: "A sub-user gets their queues' totals, and their own GPU-hours and waits.",
	}, getUsage)
	add(r, operation{
		who: signedIn, route: "GET " + clusterPath + "/usage.csv", id: "download-gpu-hours", summary: "Download GPU-hours as CSV", file: "text/csv",
	}, downloadGPUHours)
}

// UsageQuery chooses a report.
type UsageQuery struct {
	Period   string `query:"period" enum:"1h,24h,7d,30d,365d,month,last-month"`
	From     string `query:"from" doc:"A day or a minute, in the cluster's time zone, in place of period."`
	To       string `query:"to" doc:"The same. A day is included."`
	Tenant   string `query:"tenant"`
	Queue    string `query:"queue"`
	Pool     string `query:"pool"`
	User     string `query:"user"`
	Resource string `query:"resource" doc:"The one that is averaged."`
	By       string `query:"by" enum:"tenant,queue,user,model,all" default:"queue" doc:"How GPU-hours are added up."`
}

// UsageReport is use over a period. Only the time that was sampled counts.
type UsageReport struct {
	UsagePoint
	Demo     bool            `json:"demo" doc:"Set if some of the history is made up."`
	Resource domain.Resource `json:"resource"`
	Unit     string          `json:"unit,omitempty" enum:"cores,GiB" doc:"Of the averages. Absent for a resource that is counted."`
	GPUHours *float64        `json:"gpu_hours" doc:"Of pods on nodes. Null if nothing was sampled."`
	Unplaced *float64        `json:"gpu_hours_held_without_pods" doc:"Quota that was held without pods on nodes. Not included in gpu_hours."`
	By       report.Grouping `json:"by"`
	Hours    []GPUHours      `json:"hours" doc:"The GPU-hours, added up as asked."`
	Queues   []QueueUsage    `json:"queues"`
	Points   []UsagePoint    `json:"points"`
	Findings []Finding       `json:"findings" doc:"Starved queues and idle guarantees."`
}

// UsagePoint is an interval.
type UsagePoint struct {
	From           time.Time `json:"from"`
	To             time.Time `json:"to"`
	PercentSampled float64   `json:"percent_sampled"`
	Averages       *Averages `json:"averages,omitempty" doc:"Absent if nothing was sampled, so that the use is unknown."`
}

// Averages are taken over the time that was sampled.
type Averages struct {
	Used               float64       `json:"used" doc:"By pods on nodes."`
	Unplaced           float64       `json:"held_without_pods" doc:"Quota that was held without pods on nodes."`
	Guaranteed         float64       `json:"guaranteed"`
	Reachable          float64       `json:"reachable"`
	JobsWaiting        float64       `json:"jobs_waiting"`
	JobsStarted        domain.Amount `json:"jobs_started" doc:"In all."`
	MeanWaitSeconds    float64       `json:"mean_wait_seconds"`
	LongestWaitSeconds float64       `json:"longest_wait_seconds"`
}

// UsageSubject is whose use a row has.
type UsageSubject struct {
	Tenant string `json:"tenant,omitempty"`
	Queue  string `json:"queue,omitempty"`
	User   string `json:"user,omitempty"`
	Model  string `json:"model,omitempty"`
	Former bool   `json:"moved_or_deleted,omitempty"`
}

// GPUHours is one row of GPU-hours.
type GPUHours struct {
	UsageSubject
	GPUHours     float64 `json:"gpu_hours"`
	Estimated    float64 `json:"with_model_estimated,omitempty"`
	OfSubtenants float64 `json:"of_subtenants,omitempty" doc:"Not included in gpu_hours."`
	Unplaced     float64 `json:"held_without_pods,omitempty" doc:"Not included in gpu_hours."`
}

// QueueUsage is one queue's averages.
type QueueUsage struct {
	UsageSubject
	Averages
}

// Finding is a queue that starved, or a guarantee that sat idle.
type Finding struct {
	Kind     report.FindingKind         `json:"kind" enum:"starved,idle"`
	Queue    string                     `json:"queue"`
	Pool     string                     `json:"pool"`
	Resource domain.Resource            `json:"resource"`
	Percent  float64                    `json:"percent" doc:"The starved part of the time, or the idle part of the guarantee."`
	Text     string                     `json:"text"`
	Proposal map[domain.Column]Quantity `json:"proposal,omitempty" doc:"What to put into the allocation."`
}

func (q UsageQuery) usage(c *call) (*report.Usage, error) {
	if !slices.Contains(report.Groupings(c.Access), report.Grouping(q.By)) {
		return nil, invalid(inQuery("by"), "Only admins and tenant admins can add up by "+q.By+".")
	}
	filter := report.Filter{Tenant: q.Tenant, Queue: q.Queue, Pool: q.Pool, User: q.User, Resource: domain.Resource(q.Resource), By: report.Grouping(q.By)}
	usage, err := c.App.Usage(c.ctx(), c.Scope, filter, report.PeriodChoice{Preset: q.Period, From: q.From, To: q.To})
	return usage, located(err, inQuery)
}

func getUsage(c *call, in *UsageQuery) (*reply[UsageReport], error) {
	usage, err := in.usage(c)
	if err != nil {
		return nil, err
	}
	r, by := usage.Filter.Resource, report.Grouping(in.By)
	showPoint := func(p report.Point) UsagePoint {
		return UsagePoint{p.From.UTC(), p.To.UTC(), showPercent(p.Coverage()), when(p.Sampled() > 0, new(showAverages(r, p.Sums, p.Sampled())))}
	}
	return answer(UsageReport{
		UsagePoint: showPoint(usage.Total), Points: each(usage.Points, showPoint), Demo: usage.Demo(), Resource: r, Unit: r.UnitLabel(),
		GPUHours: when(usage.Total.Sampled() > 0, new(showHours(usage.CardTime()))), By: by,
		Unplaced: when(usage.Total.Sampled() > 0, new(showHours(usage.UnplacedTime()))),
		Hours: each(usage.Hours, func(row report.GPUHours) GPUHours {
			return GPUHours{UsageSubject(row.Subject), showHours(row.Time), showHours(row.Estimated), showHours(row.Below), showHours(row.Unplaced)}
		}),
		Queues: each(usage.Queues, func(q report.QueueUsage) QueueUsage {
			return QueueUsage{UsageSubject(q.Subject), showAverages(r, q.Sums, usage.Total.Sampled())}
		}),
		Findings: each(when(c.Access.IsManager() && in.User == "", usage.Findings), showFinding),
	}), nil
}

func showHours(t report.CardTime) float64 { return t.Hours().InexactFloat64() }

func showAverages(r domain.Resource, sums report.Sums, minutes domain.Amount) Averages {
	const jobs domain.Resource = ""
	mean := func(r domain.Resource, sum domain.Amount) float64 {
		return report.Mean(r, sum, minutes).InexactFloat64()
	}
	return Averages{
		Used: mean(r, sums.Used), Guaranteed: mean(r, sums.Guaranteed), Reachable: mean(r, sums.Reachable), JobsWaiting: mean(jobs, sums.Waiting),
		Unplaced: mean(r, sums.Unplaced), JobsStarted: sums.Starts, MeanWaitSeconds: sums.MeanWait().Seconds(), LongestWaitSeconds: sums.MaxWait().Seconds(),
	}
}

func showFinding(f report.Finding) Finding {
	proposal := map[domain.Column]Quantity{}
	for column, amount := range f.Proposal {
		proposal[column] = Quantity(f.Resource.Input(domain.Share{Amount: amount}))
	}
	return Finding{f.Kind, f.Queue, f.Pool, f.Resource, showPercent(f.Share), f.Text, proposal}
}

func downloadGPUHours(c *call, in *UsageQuery) (*download, error) {
	usage, err := in.usage(c)
	if err != nil {
		return nil, err
	}
	var csv bytes.Buffer
	err = usage.WriteCSV(&csv)
	return newDownload(c.Cluster.Name+"-gpu-hours.csv", "text/csv; charset=utf-8", csv.Bytes()), err
}
