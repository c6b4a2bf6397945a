package simulated

import (
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/sim"
)

// Jobs implements cluster.Scheduler.
func (c *Cluster) Jobs(state *domain.State) ([]domain.Job, error) {
	defer c.lock()()
	return domain.Keep(c.jobs(), func(job domain.Job) bool { return state.Plan.Has(domain.QueueHolder(job.Queue)) }), nil
}

func (c *Cluster) jobs() (jobs []domain.Job) {
	for _, job := range c.model.Jobs() {
		jobs = append(jobs, job.Job)
	}
	return jobs
}

// Apply implements cluster.Scheduler. The model refuses no plan.
func (c *Cluster) Apply(_ context.Context, state *domain.State) domain.ApplyReport {
	defer c.lock()()
	if !reflect.DeepEqual(c.plan, state.Plan) {
		c.plan = state.Plan
		c.configure(c.model.Nodes())
	}
	return domain.ApplyReport{ReadyToBind: true}
}

// Items implements cluster.Scheduler.
func (c *Cluster) Items(context.Context, *domain.State) ([]domain.Item, error) {
	defer c.lock()()
	if len(c.plan.Queues) == 0 {
		return nil, nil
	}
	return c.plan.Items(), nil
}

// Stamp implements cluster.Scheduler.
func (c *Cluster) Stamp(context.Context) (domain.Stamp, error) {
	defer c.lock()()
	return c.stamp, nil
}

// SetStamp implements cluster.Scheduler.
func (c *Cluster) SetStamp(_ context.Context, stamp domain.Stamp) error {
	defer c.lock()()
	c.stamp = stamp
	return nil
}

// keptExits bounds both the exits that wait for a worker, and the runs whose logs outlast them.
const keptExits = 10_000

func (c *Cluster) note(e sim.Event) {
	if c.version++; c.report != nil {
		c.report(e)
	}
	if exit, isOne := ExitOf(e, c.workload); isOne {
		c.exits = append(c.exits[max(len(c.exits)-keptExits, 0):], exit)
		if len(exit.Job.Placed) > 0 {
			c.ended = append(c.ended[max(len(c.ended)-keptExits, 0):], exit)
		}
	}
}

// ExitOf tells of an eviction or an end as a scheduler would, and reports false for any other event.
func ExitOf(e sim.Event, workload interface{ Fate(domain.Job) Fate }) (domain.Exit, bool) {
	exit := domain.Exit{Job: e.Job.Job, At: e.At}
	switch e.Kind {
	case sim.Evicted:
		if exit.Eviction = new(domain.Eviction{Cause: e.Cause}); e.By != nil {
			exit.Eviction.By = e.By.Ref()
		}
		return exit, e.At.After(e.Job.Started) // a run is known by its start, which the next may share with one that took no time
	case sim.Stopped:
		exit.Outcome = domain.Stopped
	case sim.TimedOut:
		exit.Outcome, exit.Reason = domain.TimedOut, domain.ReachedMaxRunTime(e.Job.MaxRunTime)
	case sim.Finished:
		if exit.Outcome, exit.Reason = domain.Succeeded, workload.Fate(e.Job.Job).Failure; exit.Reason != "" {
			exit.Outcome = domain.Failed
		}
	default:
		return exit, false
	}
	return exit, true
}

// Exits implements cluster.Historian. The cluster remembers nothing from before its start.
func (c *Cluster) Exits(_ context.Context, state *domain.State, _ time.Time, keep func([]domain.Exit) error) error {
	unlock := c.lock()
	exits := slices.DeleteFunc(c.exits, func(exit domain.Exit) bool { return !state.Plan.Has(domain.QueueHolder(exit.Job.Queue)) })
	c.exits = nil
	unlock()
	if len(exits) == 0 {
		return nil
	}
	err := keep(exits)
	if err != nil {
		defer c.lock()()
		c.exits = append(exits, c.exits...)
	}
	return err
}
