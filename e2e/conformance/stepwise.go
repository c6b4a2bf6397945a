package conformance

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/replay"
	"github.com/allot-project/allot/internal/sim"
)

// Jobs of hours run on a real cluster here, by a clock that jumps from one arrival or end to the next, and stands
// still while the cluster reacts. The cluster alone decides what runs, and so when each job ends.

const (
	// restPeriod outlasts the seconds for which Allot leaves an eviction to the scheduler.
	restPeriod = 2 * quietPeriod
	// longRest is granted to a cluster that has just ceased to agree with the model, in case it is only slow.
	longRest = Timeout / 2
	// timestampStep keeps two steps apart for a scheduler that orders jobs by whole seconds.
	timestampStep = 1100 * time.Millisecond
)

// timedJob is a job that needs some time in one piece, and what became of it on the cluster.
type timedJob struct {
	Job
	arrives  time.Time
	duration time.Duration

	// state is the cluster's last word, and interrupted is set by an eviction until the step is over.
	state       State
	interrupted bool

	// since is when its present run began, or zero.
	firstRan, since time.Time
	ran             time.Duration
	evictions       int
	submitted, done bool
}

func (j *timedJob) modelled() sim.Job {
	return sim.Job{Duration: j.duration, Job: domain.Job{ID: j.Name, Queue: j.Queue, User: j.User, Submitted: j.arrives, Pods: domain.Amount(j.Pods), Pod: j.Pod}}
}

// due is when the job next arrives or ends, or zero.
func (j *timedJob) due() time.Time {
	switch {
	case !j.submitted:
		return j.arrives
	case j.since.IsZero():
		return time.Time{}
	default:
		return j.since.Add(j.duration)
	}
}

// book takes in what the cluster did with the job during a step.
func (j *timedJob) book(now time.Time) {
	if !j.since.IsZero() && (j.done || j.interrupted) {
		if j.ran, j.since = j.ran+now.Sub(j.since), (time.Time{}); !j.done {
			j.evictions++
		}
	}
	if j.interrupted = false; j.state == Running && j.since.IsZero() {
		if j.since = now; j.firstRan.IsZero() {
			j.firstRan = now
		}
	}
}

// stepper runs the jobs of one plan. Its model only tells how long to wait, and where the two part ways.
type stepper struct {
	model  *sim.Model
	agreed bool

	mu      sync.Mutex
	jobs    []*timedJob
	changed time.Time
}

// runStepwise submits each job at its time, and ends it once it has run for its duration without an eviction.
func runStepwise(t *testing.T, driver Jobs, setup replay.Setup, jobs []*timedJob) {
	model, err := sim.New(sim.Config{Now: jobs[0].arrives, Plan: setup.Plan, Nodes: setup.Nodes})
	require.NoError(t, err)
	s := &stepper{model: model, agreed: true, jobs: jobs}
	require.NoError(t, driver.Follow(t.Context(), s.hear))
	for range 2 * len(jobs) {
		pending := domain.Keep(jobs, func(j *timedJob) bool { return !j.due().IsZero() })
		require.NotEmpty(t, pending, "jobs wait, and none runs")
		next := slices.MinFunc(pending, func(a, b *timedJob) int { return a.due().Compare(b.due()) })
		now := next.due()
		model.Advance(now)
		if next.done = next.submitted; next.done {
			require.NoError(t, driver.Remove(t.Context(), next.Job))
		} else {
			require.NoError(t, driver.Submit(t.Context(), next.Job))
			require.NoError(t, model.Submit(next.modelled()))
			next.submitted = true
		}
		began := time.Now()
		require.Eventually(t, func() bool { return s.endStep(t, next, began, now) }, 3*Timeout, Tick, "the cluster does not come to rest")
	}
}

func (s *stepper) hear(name string, state State) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, j := range s.jobs {
		if j.Name == name {
			j.interrupted, j.state, s.changed = j.interrupted || j.state == Running && state != Running, state, time.Now()
		}
	}
}

// endStep books the step, and reports true, once the cluster has come to rest.
func (s *stepper) endStep(t *testing.T, cause *timedJob, began, now time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	var running, modelled []string
	rest := timestampStep
	for _, j := range s.jobs {
		if j.state == Running {
			running = append(running, j.Name)
		} else if j.submitted && j.state != Gone {
			rest = restPeriod
		}
		if job, _ := s.model.Job(j.Name); len(job.Placed) > 0 {
			modelled = append(modelled, j.Name)
		}
	}
	agrees := slices.Equal(running, modelled)
	if s.agreed && !agrees {
		rest = longRest
	}
	if min(time.Since(began), time.Since(s.changed)) < rest || cause.done && cause.state != Gone {
		return false
	}
	if s.agreed && !agrees {
		t.Logf("At %s, after a change of %s, the cluster runs %v and the model %v.", now.Format(time.DateTime), cause.Name, running, modelled)
	}
	s.agreed = agrees
	for _, j := range s.jobs {
		j.book(now)
	}
	return true
}
