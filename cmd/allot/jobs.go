package main

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/allot-project/allot/handlers/api"
	"github.com/allot-project/allot/internal/client"
)

type jobsCommand struct {
	List     listJobsCommand   `cmd:"" default:"withargs" help:"List the jobs that run or wait. This is the default."`
	History  jobHistoryCommand `cmd:"" help:"List the jobs that have ended, the latest first."`
	Show     showJobCommand    `cmd:"" help:"Print a job's timeline."`
	Log      jobLogCommand     `cmd:"" help:"Print a job's log."`
	Stop     jobActionCommand  `cmd:"" help:"End a job for good."`
	Hold     jobActionCommand  `cmd:"" help:"Keep a job from running until it is released."`
	Release  jobActionCommand  `cmd:"" help:"Let a held job wait for its turn again."`
	Priority rankJobCommand    `cmd:"" help:"Change a job's priority in its queue."`
}

// jobFilterFlags choose among jobs.
type jobFilterFlags struct {
	Search string `env:"-" placeholder:"TEXT" help:"A part of the name, user, kind or namespace."`
	Queue  string `env:"-" placeholder:"NAME" help:"Only this queue's."`
	User   string `env:"-" placeholder:"NAME" help:"Only this user's."`
}

type listJobsCommand struct {
	jobFilterFlags `embed:""`
	State          string `env:"-" placeholder:"STATE" help:"Only those that are running, starting, stuck, waiting-for-node or waiting."`

	outputFlags `embed:""`
	Remote      remoteFlags `embed:""`
}

func (c listJobsCommand) Run(ctx context.Context) error {
	filter := client.JobFilter{Search: c.Search, Queue: c.Queue, User: c.User, State: c.State}
	jobs, err := ask(c.Remote, func(server *client.Client) ([]api.Job, error) { return server.Jobs(ctx, filter) })
	if err != nil {
		return err
	}
	return printAs(c.Output, jobs, describeJobs)
}

func describeJobs(r *report, jobs []api.Job) {
	if len(jobs) == 0 {
		r.line("No jobs found.")
		return
	}
	rows := [][]string{{"KEY", "JOB", "QUEUE", "USER", "STATE", "AGE", "ASKS FOR", "WHY IT DOES NOT RUN"}}
	for _, job := range jobs {
		why := "-"
		if len(job.Why) > 0 {
			why = job.Why[0].Text
		}
		rows = append(rows, []string{
			job.Key, job.Name, job.Queue, cmp.Or(job.User, "-"), string(job.State), duration.HumanDuration(time.Since(job.Submitted)), job.Requests.Describe(), why,
		})
	}
	r.table(rows)
}

type jobHistoryCommand struct {
	jobFilterFlags `embed:""`
	Outcome        string `env:"-" placeholder:"OUTCOME" help:"Only those that ended as succeeded, failed, timed-out, stopped or gone."`
	Evicted        bool   `env:"-" help:"Only those that were evicted at least once."`
	From           string `env:"-" placeholder:"DAY" help:"The first day on which they ended."`
	To             string `env:"-" placeholder:"DAY" help:"The last day."`
	Limit          int    `env:"-" default:"100" placeholder:"N" help:"The most to list, up to 1,000. Default: ${default}"`

	outputFlags `embed:""`
	Remote      remoteFlags `embed:""`
}

func (c jobHistoryCommand) Run(ctx context.Context) error {
	query := api.JobRecordQuery{
		Paging: api.Paging{Limit: c.Limit}, Search: c.Search, Queue: c.Queue, User: c.User, Outcome: c.Outcome, Evicted: c.Evicted, From: c.From, To: c.To,
	}
	records, err := ask(c.Remote, func(server *client.Client) ([]api.JobRecord, error) { return server.JobRecords(ctx, query) })
	if err != nil {
		return err
	}
	return printAs(c.Output, records, describeJobRecords)
}

func describeJobRecords(r *report, records []api.JobRecord) {
	if len(records) == 0 {
		r.line("No jobs found.")
		return
	}
	rows := [][]string{{"KEY", "JOB", "QUEUE", "USER", "OUTCOME", "ENDED (UTC)", "WAITED", "RAN", "EVICTIONS", "GPU-HOURS"}}
	for _, job := range records {
		rows = append(rows, []string{
			job.Key, job.Name, job.Queue, cmp.Or(job.User, "-"), string(job.Outcome), job.Ended.Format(time.DateTime),
			lasting(job.WaitedSeconds), lasting(job.RanSeconds), strconv.Itoa(job.Evictions), hundredths(job.GPUHours),
		})
	}
	r.table(rows)
}

func lasting(seconds float64) string {
	return duration.HumanDuration(time.Duration(seconds) * time.Second)
}
