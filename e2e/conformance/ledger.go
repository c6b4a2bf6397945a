package conformance

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	// Timeout only ends a test that would otherwise hang.
	Timeout = 90 * time.Second
	// Tick is how often a test looks again.
	Tick = 50 * time.Millisecond
	// quietPeriod outlasts a round of Allot's and a retry of the scheduler's.
	quietPeriod = 2500 * time.Millisecond
)

// Counts is how many jobs run in each queue, or for each user. None is absent.
type Counts map[string]int

// Ledger submits jobs and keeps track of what becomes of them.
type Ledger struct {
	driver Jobs

	mu        sync.Mutex
	jobs      map[string]Job
	running   map[string]bool
	evicted   map[string]bool
	started   map[string]time.Time
	removed   map[string]bool
	starts    int
	evictions int
	onStart   func(running []Job)
	serial    int
}

// NewLedger follows the driver's jobs until the test ends.
func NewLedger(t *testing.T, driver Jobs) *Ledger {
	t.Helper()
	l := &Ledger{driver: driver, jobs: map[string]Job{}, running: map[string]bool{}, evicted: map[string]bool{}, removed: map[string]bool{}, started: map[string]time.Time{}}
	require.NoError(t, driver.Follow(t.Context(), l.record))
	return l
}

func (l *Ledger) record(name string, state State) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if state == Running && l.started[name].IsZero() {
		l.started[name] = time.Now()
	}
	switch _, known := l.jobs[name]; {
	case !known:
	case state == Gone:
		delete(l.jobs, name)
		delete(l.running, name)
	case l.removed[name]: // its pods take a moment to go
	case state == Waiting && l.running[name]:
		l.evictions++
		l.evicted[name] = true
		delete(l.running, name)
	case state == Running && !l.running[name]:
		l.starts++
		l.running[name] = true
		if l.onStart != nil {
			l.onStart(l.runningJobs())
		}
	}
}

func (l *Ledger) runningJobs() []Job {
	jobs := make([]Job, 0, len(l.running))
	for name := range l.running {
		jobs = append(jobs, l.jobs[name])
	}
	return jobs
}

// OnStart shows check all running jobs whenever one starts, until the test ends.
func (l *Ledger) OnStart(t *testing.T, check func(running []Job)) {
	set := func(check func([]Job)) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.onStart = check
	}
	set(check)
	t.Cleanup(func() { set(nil) })
}

// Totals returns how often any job has started, and how often one was evicted.
func (l *Ledger) Totals() (starts, evictions int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.starts, l.evictions
}

// ByQueue is a way to group the running jobs.
func ByQueue(job Job) string { return job.Queue }

// ByUser is a way to group the running jobs.
func ByUser(job Job) string { return job.User }

// Running counts the running jobs in each group.
func (l *Ledger) Running(group func(Job) string) Counts {
	l.mu.Lock()
	defer l.mu.Unlock()
	counts := Counts{}
	for _, job := range l.runningJobs() {
		counts[group(job)]++
	}
	return counts
}

// Runs reports whether a job runs.
func (l *Ledger) Runs(job Job) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.running[job.Name]
}

// FirstRan returns when a job first ran, or zero.
func (l *Ledger) FirstRan(job Job) time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.started[job.Name]
}

// Evicted reports whether a job has ever been evicted.
func (l *Ledger) Evicted(job Job) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.evicted[job.Name]
}

// Jobs returns the jobs that have not been removed.
func (l *Ledger) Jobs() (running, waiting []Job) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for name, job := range l.jobs {
		if !l.running[name] && !l.removed[name] {
			waiting = append(waiting, job)
		}
	}
	return l.runningJobs(), waiting
}

// NodesOf returns the node of each of a job's pods that runs. The driver must be Placements.
func (l *Ledger) NodesOf(t *testing.T, job Job) []string {
	t.Helper()
	placements, knows := l.driver.(Placements)
	require.True(t, knows, "the driver does not say where pods run")
	nodes, err := placements.NodesOf(t.Context(), job)
	require.NoError(t, err)
	return nodes
}

// NeverEvicted counts the running jobs that have not been interrupted.
func (l *Ledger) NeverEvicted(group func(Job) string) Counts {
	l.mu.Lock()
	defer l.mu.Unlock()
	counts := Counts{}
	for _, job := range l.runningJobs() {
		if !l.evicted[job.Name] {
			counts[group(job)]++
		}
	}
	return counts
}

// Reaches waits until the wanted jobs run.
func (l *Ledger) Reaches(t *testing.T, group func(Job) string, want Counts) {
	t.Helper()
	if !assert.EventuallyWithT(t, func(c *assert.CollectT) { assert.Equal(c, want, l.Running(group)) }, Timeout, Tick) {
		l.logWaiting(t)
		t.FailNow()
	}
}

// logWaiting tells of the first two waiting jobs of each queue.
func (l *Ledger) logWaiting(t *testing.T) {
	t.Helper()
	_, waiting := l.Jobs()
	slices.SortFunc(waiting, func(a, b Job) int { return strings.Compare(a.Name, b.Name) })
	var first []Job
	counts := Counts{}
	for _, job := range waiting {
		if counts[job.Queue]++; counts[job.Queue] <= 2 {
			first = append(first, job)
			t.Logf("%s of %s waits in %s for %s. Evicted before: %t.", job.Name, job.User, job.Queue, job.Pod.Describe(), l.Evicted(job))
		}
	}
	t.Logf("Waiting jobs, by queue: %v", counts)
	if diagnostics, has := l.driver.(Diagnostics); has {
		t.Logf("The scheduler says:\n%s", diagnostics.Diagnose(t.Context(), first))
	}
}

// Settles waits until the wanted jobs run, and checks that from then on none starts or is evicted.
// Group as finely as shares are divided: a total is reached while its parts still move.
func (l *Ledger) Settles(t *testing.T, group func(Job) string, want Counts) {
	t.Helper()
	want = maps.Clone(want)
	maps.DeleteFunc(want, func(_ string, count int) bool { return count == 0 })
	l.Reaches(t, group, want)

	starts, evictions := l.Totals()
	time.Sleep(quietPeriod)
	laterStarts, laterEvictions := l.Totals()
	require.Equal(t, want, l.Running(group), "running jobs, once settled")
	require.Zero(t, laterEvictions-evictions, "evictions, once settled")
	require.Zero(t, laterStarts-starts, "starts, once settled")
}

// Try submits a job under a new name, and returns it with that name.
func (l *Ledger) Try(t *testing.T, job Job) (Job, error) {
	l.mu.Lock()
	l.serial++
	job.Name, job.Pods = jobName(l.serial), max(job.Pods, 1)
	l.jobs[job.Name] = job
	l.mu.Unlock()

	err := l.driver.Submit(t.Context(), job)
	if err != nil {
		l.record(job.Name, Gone)
	}
	return job, err
}

// Submit submits n copies of a job. It tries again after a refusal, since
// a cluster needs a moment to let a new member in.
func (l *Ledger) Submit(t *testing.T, n int, job Job) []Job {
	t.Helper()
	jobs := make([]Job, n)
	for i := range jobs {
		var err error
		for deadline := time.Now().Add(Timeout); ; time.Sleep(Tick) {
			if jobs[i], err = l.Try(t, job); !errors.Is(err, ErrRefused) || time.Now().After(deadline) {
				break
			}
		}
		require.NoError(t, err)
	}
	return jobs
}

// Refused waits until the cluster refuses the job, and returns its message.
func (l *Ledger) Refused(t *testing.T, job Job) (message string) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		submitted, err := l.Try(t, job)
		if err == nil {
			l.Remove(t, submitted)
		}
		if assert.ErrorIs(c, err, ErrRefused) {
			message = err.Error()
		}
	}, Timeout, Tick)
	return message
}

// Remove ends jobs.
func (l *Ledger) Remove(t *testing.T, jobs ...Job) {
	t.Helper()
	for _, job := range jobs {
		l.mu.Lock()
		l.removed[job.Name] = true
		delete(l.running, job.Name)
		l.mu.Unlock()
		require.NoError(t, l.driver.Remove(context.WithoutCancel(t.Context()), job)) // cleanups run after the test's context ends
	}
}

// Clear ends all jobs, the waiting ones first so that they do not start meanwhile.
func (l *Ledger) Clear(t *testing.T) {
	t.Helper()
	running, waiting := l.Jobs()
	l.Remove(t, append(waiting, running...)...)
	require.Eventually(t, func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		return len(l.jobs) == 0
	}, Timeout, Tick)
}

func jobName(serial int) string { return fmt.Sprintf("job-%05d", serial) }
