package handlers

import (
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/views"
)

// ListJobs lists the jobs that the user may see, queue by queue.
func ListJobs(c *Call) error {
	c.App.KeepReady(c.Scope, app.Forecast)
	l, queues := c.listing(), c.VisibleQueues()
	var listed []listPart[domain.Work]
	for _, queue := range queues {
		if admits(l, "queue", queue) {
			listed = append(listed, listedJobs(&c.Scope, l, queue))
		}
	}
	jobs := pageOfAll(&l, listed)
	return c.show(views.JobList(c.shell(), l, jobs, queues))
}

func searchedIn(job domain.Work) []string {
	return []string{job.Name, job.User, job.Kind, job.Namespace}
}

// textOf has all that a search looks at in a queue, so that it can pass over one without a match.
var textOf = domain.QueueMemo(func(jobs []domain.Work) string {
	var texts []string
	for _, job := range jobs {
		texts = append(texts, searchedIn(job)...)
	}
	return strings.ToLower(strings.Join(domain.SortedSet(texts), "\n"))
})

// listedJobs looks at none of a queue's jobs where its counts tell how many are listed.
func listedJobs(s *app.Scope, l views.Listing, queue string) listPart[domain.Work] {
	h, state, search := domain.QueueHolder(queue), l.Query.Get("state"), l.Query.Get("q")
	if search != "" && !strings.Contains(textOf(s.State, queue), strings.ToLower(search)) {
		return listPart[domain.Work]{}
	}
	seesAll := s.Access.Manages(h)
	rows := func() []domain.Work {
		return domain.Keep(s.Uses.Work(queue), func(job domain.Work) bool {
			return job.InState(state) && (seesAll || s.Access.SeesJob(*job.Job)) && searches(l, searchedIn(job)...)
		})
	}
	if seesAll && search == "" {
		return listPart[domain.Work]{s.Uses.Held(h).CountInState(state), rows}
	}
	return listPart[domain.Work]{len(rows()), rows}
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
		c.App.KeepReady(s, app.Forecast)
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
