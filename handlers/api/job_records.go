package api

import (
	"io"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/httpd"
)

func (r registry) jobRecords() {
	const jobPath, forOwners = clusterPath + "/jobs/{job}", "For whoever submitted it, and those who manage its queue."
	r = r.under("Jobs")
	add(r, operation{
		who: signedIn, route: "GET " + clusterPath + "/job-records", id: "search-job-records", summary: "Search the jobs that have ended",
		description: "The latest to end first. `total` counts no further than 10,000 past the offset.",
	}, searchJobRecords)
	add(r, operation{who: signedIn, route: "GET " + jobPath, id: "get-job", summary: "Get a job by its key, with its timeline"}, getJob)
	add(r, operation{who: signedIn, route: "GET " + jobPath + "/logs", id: "list-job-logs", summary: "Name a job's logs", description: forOwners}, listJobLogs)
	add(r, operation{who: signedIn, route: "GET " + jobPath + "/log", id: "read-job-log", summary: "Read a job's log", description: forOwners, file: "text/plain"}, readJobLog)
	summaries := map[domain.JobVerb]string{
		domain.StopJob: "Stop a job", domain.HoldJob: "Hold a job", domain.ReleaseJob: "Release a held job", domain.RankJob: "Change a job's priority",
	}
	for _, verb := range domain.JobVerbs() {
		add(r, operation{who: signedIn, route: "POST " + jobPath + "/" + string(verb), id: string(verb) + "-job", summary: summaries[verb], description: forOwners}, actOnJob(verb))
	}
}

// JobRecord is a job's history in figures.
type JobRecord struct {
	Key           string         `json:"key"`
	ID            string         `json:"id"`
	Name          string         `json:"name"`
	Kind          string         `json:"kind,omitempty"`
	Namespace     string         `json:"namespace,omitempty"`
	Queue         string         `json:"queue"`
	User          string         `json:"user,omitempty"`
	Priority      string         `json:"priority"`
	Requests      domain.Amounts `json:"requests" doc:"Over all its pods."`
	Pods          domain.Amount  `json:"pods"`
	Submitted     time.Time      `json:"submitted"`
	Placed        time.Time      `json:"placed,omitzero" doc:"When its first pod got a node."`
	Ended         time.Time      `json:"ended,omitzero"`
	Outcome       domain.Outcome `json:"outcome,omitempty" enum:"succeeded,failed,timed-out,stopped,gone" doc:"gone is for a job of whose end the cluster says nothing."`
	Reason        string         `json:"reason,omitempty" doc:"Why it ended, such as its exit code."`
	Evictions     int            `json:"evictions"`
	WaitedSeconds float64        `json:"waited_seconds" doc:"The time in which it had no pod on a node."`
	RanSeconds    float64        `json:"ran_seconds"`
	GPUHours      float64        `json:"gpu_hours"`
}

func showJobRecord(s journal.Summary) JobRecord {
	job := s.Job
	shown := JobRecord{
		Key: s.Key, ID: job.ID, Name: job.Name, Kind: job.Kind, Namespace: job.Namespace, Queue: job.Queue, User: job.User, Priority: domain.PriorityName(job.Priority),
		Requests: showAmounts(job.Requests), Pods: job.Pods, Submitted: job.Submitted.UTC(), Placed: s.Placed.UTC(), Evictions: s.Evictions,
		WaitedSeconds: s.Waited.Round(time.Second).Seconds(), RanSeconds: s.Ran.Round(time.Second).Seconds(), GPUHours: showHours(s.CardTime),
	}
	if s.End != nil {
		shown.Ended, shown.Outcome, shown.Reason = s.End.At.UTC(), s.End.Outcome, s.End.Reason
	}
	return shown
}

// JobRecordQuery chooses among the jobs that have ended.
type JobRecordQuery struct {
	Paging
	Search  string `query:"q" doc:"A part of the job's name, ID, user, kind, namespace or exit reason."`
	Queue   string `query:"queue"`
	User    string `query:"user"`
	Outcome string `query:"outcome" enum:"succeeded,failed,timed-out,stopped,gone"`
	Evicted bool   `query:"evicted" doc:"Only those that were evicted at least once."`
	From    string `query:"from" doc:"The first day on which they ended, in the cluster's time zone."`
	To      string `query:"to" doc:"The last day."`
}

func searchJobRecords(c *call, in *JobRecordQuery) (*reply[Page[JobRecord]], error) {
	days, problems := c.Plan.Calendar().ParseDays(in.From, in.To)
	if err := problems.Err(); err != nil {
		return nil, located(err, inQuery)
	}
	search := journal.Search{Text: in.Search, Queue: in.Queue, User: in.User, Outcome: domain.Outcome(in.Outcome), Evicted: in.Evicted, Ended: days}
	return searched(c, in.Paging, func(offset, limit int) ([]journal.Summary, int, error) {
		search.Offset, search.Limit = offset, limit
		return c.App.EndedJobs(c.ctx(), c.Scope, search, false)
	}, showJobRecord)
}

// JobHistory is all that is known of a job.
type JobHistory struct {
	JobRecord
	Current  *Job             `json:"current,omitempty" doc:"How it stands, until it has ended."`
	Actions  []domain.JobVerb `json:"actions" doc:"What the caller can do to it now."`
	CardUse  JobCardUse       `json:"card_use"`
	Nodes    []JobNode        `json:"nodes"`
	Timeline []JobEntry       `json:"timeline"`
}

// JobNode is a node that a job has had pods on.
type JobNode struct {
	Node   string        `json:"node,omitempty"`
	Pool   string        `json:"pool"`
	Pods   domain.Amount `json:"pods"`
	Models []string      `json:"models"`
	From   time.Time     `json:"from"`
	Until  time.Time     `json:"until,omitzero"`
}

// JobEntry is something that happened to a job.
type JobEntry struct {
	At      time.Time         `json:"at"`
	Kind    journal.EntryKind `json:"kind" enum:"submitted,waiting,admitted,started,evicted,action,idle,ended"`
	Part    int               `json:"part,omitempty" doc:"From 1, in a job whose parts get their quota one by one."`
	Text    string            `json:"text"`
	By      domain.JobRef     `json:"by,omitzero" doc:"The job that displaced it, as far as the caller may know."`
	Message string            `json:"message,omitempty" doc:"The scheduler's own word, for admins."`
}

func (c *call) job() (app.Job, error) { return c.App.Job(c.ctx(), c.Scope, c.param("job")) }

func getJob(c *call, _ *none) (*reply[JobHistory], error) {
	job, err := c.job()
	if err != nil {
		return nil, err
	}
	cards, err := c.App.JobCardUse(c.ctx(), c.Scope, job)
	if err != nil {
		return nil, err
	}
	shown := JobHistory{
		JobRecord: showJobRecord(job.Summary), Actions: listOf(c.JobVerbs(job)), CardUse: c.showJobCardUse(cards),
		Nodes: each(journal.Visits(job.Parts, time.Now()), func(v journal.Visit) JobNode {
			return JobNode{v.Node, v.Pool, v.Pods, listOf(v.Models), v.From.UTC(), when(!v.Lasts, v.Until.UTC())}
		}),
		Timeline: each(job.Timeline, func(e journal.Entry) JobEntry { return JobEntry{e.At.UTC(), e.Kind, e.Part, e.Text, e.By, e.Message} }),
	}
	if job.Work != nil {
		shown.Current = new(c.showJob(*job.Work))
	}
	return answer(shown), nil
}

// JobLogs names a job's logs.
type JobLogs struct {
	Names []string `json:"names" doc:"The main one first."`
}

func listJobLogs(c *call, _ *none) (*reply[JobLogs], error) {
	job, err := c.job()
	if err != nil {
		return nil, err
	}
	names, err := c.App.JobLogs(c.ctx(), c.Scope, job)
	return answer(JobLogs{listOf(names)}), err
}

// LogQuery chooses a log, and how much of it.
type LogQuery struct {
	Name   string `query:"name" doc:"By default the main one."`
	Tail   int    `query:"tail" minimum:"0" maximum:"2147483647" doc:"How many of its last lines to start with. By default all."`
	Follow bool   `query:"follow" doc:"Keep sending what is added."`
}

func readJobLog(c *call, in *LogQuery) (*huma.StreamResponse, error) {
	job, err := c.job()
	if err != nil {
		return nil, err
	}
	ctx, cancel := httpd.WhileServing(c.ctx())
	defer cancel()
	_, w := humachi.Unwrap(c.request)
	err = c.App.ReadJobLog(ctx, c.Scope, job, cluster.LogRequest(*in), app.LogReader{Identify: c.identifyAgain, Send: func(log io.Reader) { httpd.StreamText(w, log) }})
	return &huma.StreamResponse{Body: func(huma.Context) {}}, err // it has been sent
}

// JobOrder is what an action on a job takes.
type JobOrder struct {
	Priority string `json:"priority,omitempty" doc:"Only to change the priority: low, normal or urgent."`
	Reason   string `json:"reason,omitempty" doc:"For the job's timeline and the audit log."`
}

// JobEffect is what an action did, or would do.
type JobEffect struct {
	DryRun      bool      `json:"dry_run"`
	Consequence string    `json:"consequence"`
	Job         JobRecord `json:"job" doc:"As it was before."`
}

type jobActionInput struct {
	Trial
	Body *JobOrder
}

func actOnJob(verb domain.JobVerb) func(*call, *jobActionInput) (*reply[JobEffect], error) {
	return func(c *call, in *jobActionInput) (*reply[JobEffect], error) {
		job, err := c.job()
		if err != nil {
			return nil, err
		}
		var order JobOrder
		if in.Body != nil {
			order = *in.Body
		}
		action, options := domain.JobAction{Verb: verb}, app.Options{Reason: domain.TidyText(order.Reason), Preview: in.DryRun}
		if verb == domain.RankJob {
			action.Priority, err = domain.ParsePriority(order.Priority)
			options.Unreadable.Check("priority", "Priority", err)
		} else if order.Priority != "" {
			options.Unreadable.Add("priority", "This action takes no priority.")
		}
		if err := c.App.ActOnJob(c.ctx(), c.Scope, job, action, options); err != nil {
			return nil, err
		}
		return answer(JobEffect{in.DryRun, c.JobTerms(job, verb).Consequence, showJobRecord(job.Summary)}), nil
	}
}
