// Package simulated is a live cluster that does not exist: package sim's model of Kueue, run by the
// clock. The worker reads it and applies plans to it as it does with any other, and a Workload brings its jobs.
package simulated

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/sim"
)

// tick is how often the cluster's users act, and how soon the worker hears of what has happened.
const tick = time.Second

// Workload stands for a cluster's users and their programs.
type Workload interface {
	// Act returns the jobs that they submit now, and the IDs of those that they give up on. The state has the plan in force.
	Act(now time.Time, state *domain.State) (submitted []domain.Job, abandoned []string)
	// Fate is the same whenever it is asked about a job, also after a restart.
	Fate(job domain.Job) Fate
}

// Fate is how a job's program will end.
type Fate struct {
	// Duration may be sim.Forever. Resumes is set if it keeps its progress through an eviction.
	Duration time.Duration
	Resumes  bool
	// Failure is a sentence for its owner, and empty if it succeeds.
	Failure string
}

// Config is how a cluster begins, or goes on.
type Config struct {
	// Plan is the one that was last applied.
	Plan      domain.Plan
	Inventory domain.Inventory
	// Jobs are as they were at Since. Those that were due have ended meanwhile, and none has arrived.
	Jobs     []domain.Job
	Since    time.Time
	Recent   domain.RecentUse
	Workload Workload
	// Report, unless nil, hears of the model's events. It must not call the cluster.
	Report func(sim.Event)
}

// Cluster is its own Source, Scheduler, Historian and JobControl. It is safe for concurrent use.
type Cluster struct {
	Adopter
	workload Workload
	report   func(sim.Event)

	mu         sync.Mutex
	model      *sim.Model
	plan       domain.Plan
	components []domain.Component
	stamp      domain.Stamp
	// version rises with every change that the worker should hear of.
	version int
	// exits have yet to be accepted, and ended has the latest runs that are over, for their logs.
	exits, ended []domain.Exit
	// acted is the time of the workload's last turn.
	acted time.Time
}

var _ interface {
	cluster.Source
	cluster.Scheduler
	cluster.JobControl
} = (*Cluster)(nil)

// New returns a cluster. Its jobs run from now on, and its workload acts while it is watched.
func New(config Config) (*Cluster, error) {
	c := &Cluster{workload: config.Workload, report: config.Report, plan: config.Plan, components: withKueue(config.Inventory.Components)}
	since, jobs := config.Since, make([]sim.Job, len(config.Jobs))
	for _, job := range config.Jobs {
		since = slices.MaxFunc([]time.Time{since, job.Submitted, job.Started, job.PlacedAt}, time.Time.Compare)
	}
	for i, job := range config.Jobs {
		// A job that has outlived its fate came from elsewhere, such as a made-up past. It has all of that still to run.
		if jobs[i] = c.withFate(job); len(job.Placed) > 0 && jobs[i].Duration != sim.Forever {
			if ran := since.Sub(job.WaitEnded()); ran > jobs[i].Duration {
				jobs[i].Duration += ran
			}
		}
	}
	var err error
	c.model, err = sim.New(sim.Config{Now: since.UTC(), Plan: c.plan, Nodes: asReported(config.Inventory.Nodes), Jobs: jobs, Recent: config.Recent, Report: c.note})
	return c, err
}

func (c *Cluster) withFate(job domain.Job) sim.Job {
	fate := c.workload.Fate(job)
	return sim.Job{Job: job, Duration: fate.Duration, Resumes: fate.Resumes}
}

// lock brings the model up to the present, and returns the function that unlocks it.
func (c *Cluster) lock() (unlock func()) {
	c.mu.Lock()
	c.model.Advance(time.Now().UTC())
	return c.mu.Unlock
}

// Watch gives the workload its turns, however many watch, and tells of each change.
func (c *Cluster) Watch(ctx context.Context, changed func()) {
	ticker := time.NewTicker(tick / 4)
	defer ticker.Stop()
	for seen := -1; ; {
		if version := c.turn(); version != seen {
			seen = version
			changed()
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (c *Cluster) turn() (version int) {
	defer c.lock()()
	if now := c.model.Now(); now.Sub(c.acted) >= tick {
		c.acted = now
		submitted, abandoned := c.workload.Act(now, domain.NewState(domain.Cluster{}, c.plan, domain.Inventory{Nodes: c.model.Nodes()}, c.jobs()))
		for _, id := range abandoned {
			_ = c.model.Stop(id) // it is one of the jobs just listed
		}
		for _, job := range submitted {
			_ = c.submit(job) // a user who is refused tries again later
		}
	}
	return c.version
}

// Submit adds a job, unless the API server would refuse it.
func (c *Cluster) Submit(job domain.Job) error {
	defer c.lock()()
	return c.submit(job)
}

func (c *Cluster) submit(job domain.Job) error {
	switch queue, exists := c.plan.Queues[job.Queue]; {
	case !exists || !queue.Accepts(job):
		return domain.Refuse(domain.ErrForbidden, "%s is no member of a queue %s.", domain.Quote(job.User), domain.Quote(job.Queue))
	case queue.State == domain.QueueDraining:
		return domain.Refuse(domain.ErrForbidden, "Queue %s is draining, and takes no new jobs.", domain.Quote(job.Queue))
	}
	return c.model.Submit(c.withFate(job))
}
