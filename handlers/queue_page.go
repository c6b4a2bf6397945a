package handlers

import (
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/timed"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/views"
)

// jobsPerQueue is how many admitted jobs, and how many waiting ones, a queue's own page lists.
const jobsPerQueue = 10

// ShowQueue shows a queue to those who manage it and to its members.
func ShowQueue(c *Call) error {
	h := c.part().Holder
	if err := c.Access.ExpectSees(h); err != nil {
		return err
	}
	c.App.KeepReady(c.Scope, app.Forecast, app.JobOptions)
	d, err := queueData(c.Scope, h.Name, c.Access.Manages(h))
	if err == nil {
		d.Temporary, err = c.temporary(func(s timed.Setting) bool { return s.Holder == h })
	}
	if err == nil {
		d.Cards, err = c.App.QueueCardUse(c.ctx(), c.Scope, h.Name)
	}
	if err == nil {
		d.Budgets, err = c.App.BudgetsOf(c.ctx(), c.Scope, h)
	}
	if err == nil && c.User.IsAdmin() {
		d.Repairs, err = c.App.Repairs(c.ctx(), c.Scope, h.Name)
	}
	if err != nil {
		return err
	}
	d.Samples.Namespace, d.Samples.Kind = c.query().Get("namespace"), c.query().Get("kind")
	return c.show(views.QueuePage(c.shell(), d))
}

// MyQueues shows a member each of their queues.
func MyQueues(c *Call) error {
	clusters, err := c.App.SeatedClusters(c.ctx(), c.Caller)
	if err != nil {
		return err
	}
	var queues []views.MyQueue
	for _, s := range clusters {
		c.App.KeepReady(s, app.Forecast, app.JobOptions)
		for _, name := range s.OwnQueues() {
			d, err := queueData(s, name, false)
			if err == nil {
				d.Budgets, err = c.App.BudgetsOf(c.ctx(), s, domain.QueueHolder(name))
			}
			if err != nil {
				return err
			}
			queues = append(queues, views.MyQueue{Scope: views.Scope{Scope: s}, QueueData: d})
		}
	}
	return c.show(views.MyQueues(c.shell(), queues))
}

// queueData gathers the users and jobs of a queue: everyone's, or the reader's own.
func queueData(s app.Scope, name string, everyones bool) (d views.QueueData, err error) {
	me, queue := s.Access.User().Name, s.Plan.Queues[name]
	d = views.QueueData{Name: name, Users: map[string][]string{}}
	for pool, allocation := range queue.Allocations {
		d.Users[pool] = []string{me}
		if everyones {
			d.Users[pool] = append(domain.Keep(queue.Members, func(user string) bool {
				_, own := allocation.PolicyFor(user)
				return own || s.Uses.OfUser(pool, name, user).Admitted > 0
			}), domain.DefaultUser)
		}
	}

	jobs := domain.Keep(s.Uses.Work(name), func(job domain.Work) bool { return everyones || s.Access.HasJob(*job.Job) })
	admitted := domain.Keep(jobs, domain.Work.Admitted)
	waiting := jobs[len(admitted):]
	d.Jobs = slices.Concat(admitted[:min(len(admitted), jobsPerQueue)], waiting[:min(len(waiting), jobsPerQueue)])
	d.TotalJobs = len(jobs)

	if adviser, ok := s.Dialect.(cluster.Adviser); ok {
		d.Samples.Options = adviser.JobOptions(s.State, name)
	}
	d.Samples.All, d.Samples.Member, err = cluster.Samples(s.Dialect, s.State, name, me)
	return d, err
}
