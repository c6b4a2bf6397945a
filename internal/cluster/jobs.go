package cluster

import (
	"context"
	"io"
	"time"

	"github.com/allot-project/allot/domain"
)

// Historian is the part of a Scheduler that tells what its list of jobs cannot: how they were evicted, and how they ended.
type Historian interface {
	// Exits gives keep the exits of jobs in the plan's queues that it has not yet accepted, in any order, and does not
	// call it if there are none. A new connection starts with all that the cluster remembers from since on. It is
	// called right after Jobs. An exit may come again, or later than Jobs shows its effect, and with more detail.
	//
	// A nil result lets the caller move since on: it says that all which the cluster remembers from since on has been
	// told, but for the last few minutes. Until then Exits hands over what it has and returns ErrNotSynced, and while
	// it cannot read, it returns the cause.
	Exits(ctx context.Context, state *domain.State, since time.Time, keep func([]domain.Exit) error) error
}

// JobManager is the part of a Dialect that acts on single jobs.
type JobManager interface {
	// Control prepares a connection for one request. It watches nothing, and need not reach the cluster yet.
	Control(name string, origin domain.Origin) (JobControl, error)
	// Terms says what an action would mean for some work that has not ended.
	Terms(verb domain.JobVerb, work domain.Work) Terms
}

// StopsIdle is the declaration of every JobManager about domain.FeatureStopIdle.
var StopsIdle = domain.Support{
	Fidelity: domain.Approximated,
	How:      "Allot stops them, not the scheduler, and only while it runs, enforcement is on, and the cluster's Prometheus shows every card of the job idle.",
}

// Terms are whole sentences for the page that asks before an action.
type Terms struct {
	// Obstacle is why the scheduler cannot do it to this work. If there is none, Consequence is what will happen.
	Obstacle, Consequence string
}

// Controller opens a JobControl for a live cluster.
type Controller func(name string, origin domain.Origin) (JobControl, error)

// JobControl reaches the jobs of a live cluster. The caller has judged the user's rights, so it must
// touch nothing but the jobs that it is given: not even a later one of the same name. What the
// cluster refuses, or no longer has, comes back as a domain.Refusal that anyone who sees the job may read.
type JobControl interface {
	// Act does something to all of a piece of work. Doing it twice is doing it once. It refuses a stop that finds nothing to stop.
	Act(ctx context.Context, state *domain.State, work domain.Work, action domain.JobAction) error
	// Logs names the logs that the cluster has of some parts of one piece of work, the main one first. The parts may have ended.
	Logs(ctx context.Context, state *domain.State, parts []domain.Job) ([]string, error)
	// ReadLog opens one of those, and refuses any other name.
	ReadLog(ctx context.Context, state *domain.State, parts []domain.Job, request LogRequest) (io.ReadCloser, error)
}

// LogRequest chooses a log, and how much of it.
type LogRequest struct {
	Name string
	// Tail is the number of lines at its end to start with, or 0 for all.
	Tail int
	// Follow keeps it open for what is added, until the log or the context ends.
	Follow bool
}
