package handlers

import (
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/views"
)

// ListJobs lists the jobs that the user may see, queue by queue.
func ListJobs(c *Call) error {
	l, queues := c.listing(), c.VisibleQueues()
	var listed [][]domain.Work
	for _, queue := range domain.Keep(queues, func(name string) bool { return admits(l, "queue", name) }) {
		listed = append(listed, listedJobs(c.Scope, l, queue))
	}
	jobs := pageOfAll(&l, listed)
	return c.show(views.JobList(c.shell(), l, jobs, queues))
}

// listedJobs copies none of a queue's jobs unless it has to pick among them.
func listedJobs(s app.Scope, l views.Listing, queue string) []domain.Work {
	h, jobs := domain.QueueHolder(queue), s.Uses.Work(queue)
	if state := l.Query.Get("state"); state != "" {
		jobs = domain.Keep(jobs, func(job domain.Work) bool { return job.InState(state) })
	}
	if !s.Access.Manages(h) {
		jobs = domain.Keep(jobs, func(job domain.Work) bool { return s.Access.SeesJob(*job.Job) })
	}
	if l.Query.Get("q") != "" {
		jobs = domain.Keep(jobs, func(job domain.Work) bool { return searches(l, job.Name, job.User, job.Kind, job.Namespace) })
	}
	return jobs
}

// ListEndedJobs searches the records of jobs that have ended.
func ListEndedJobs(c *Call) (err error) {
	l, page := c.listing(), views.EndedJobsPage{Queues: c.VisibleQueues()}
	search := journal.Search{
		Text: l.Query.Get("q"), Queue: l.Query.Get("queue"), User: l.Query.Get("user"), Outcome: domain.Outcome(l.Query.Get("outcome")),
		Evicted: l.Query.Get("evicted") != "", Offset: l.Offset(), Limit: views.PageSize,
	}
	if search.Ended, page.Problems = c.Plan.Calendar().ParseDays(l.Query.Get("from"), l.Query.Get("to")); len(page.Problems) == 0 {
		if page.Jobs, l.Total, err = c.App.EndedJobs(c.ctx(), c.Scope, search, false); err != nil {
			return err
		}
		l.More = l.Total >= search.Offset+journal.CountAhead
	}
	return c.render(statusFor(page.Problems), views.EndedJobs(c.shell(), l, page))
}

// lastEnded is how many of a user's ended jobs their first page shows of each cluster.
const lastEnded = 10

// MyJobs shows the user's jobs in all clusters, and the last that have ended.
func MyJobs(c *Call) error {
	clusters, err := c.App.SeatedClusters(c.ctx(), c.Caller)
	if err != nil {
		return err
	}
	var all []views.OwnJobs
	for _, s := range clusters {
		own := views.OwnJobs{Scope: views.Scope{Scope: s}, Current: s.OwnWork()}
		if own.Ended, _, err = c.App.EndedJobs(c.ctx(), s, journal.Search{Limit: lastEnded}, true); err != nil {
			return err
		}
		if own.Notices, err = c.App.OwnIdleNotices(c.ctx(), s); err != nil {
			return err
		}
		if len(own.Current)+len(own.Ended) > 0 {
			all = append(all, own)
		}
	}
	return c.show(views.MyJobs(c.shell(), all))
}
