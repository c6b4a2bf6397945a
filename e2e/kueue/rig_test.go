package kueue

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/kubedriver"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kueue"
	"github.com/allot-project/allot/internal/cluster/schedulers"
)

const clusterName = "lab"

// rig calls the scheduler as Allot's worker does, with a plan that the test sets.
type rig struct {
	*driver
	jobs *conformance.Ledger
	// writes counts the scheduler's requests that are not reads.
	writes    atomic.Int64
	scheduler *kueue.Scheduler
	// disconnect stops the scheduler.
	disconnect func()

	mu       sync.Mutex
	cluster  domain.Cluster
	plan     domain.Plan
	state    *domain.State
	report   domain.ApplyReport
	repaired []domain.Drift
}

func newRig(t *testing.T, nodes ...conformance.Node) *rig {
	t.Helper()
	r := &rig{driver: newDriver(t), cluster: domain.Cluster{Name: clusterName, Scheduler: kueue.Dialect{}.Info()}}
	r.jobs = conformance.NewLedger(t, r.driver)
	require.NoError(t, r.AddNodes(t.Context(), nodes))
	return r
}

// connect starts a new scheduler, as a start of Allot does.
func (r *rig) connect(t *testing.T) {
	t.Helper()
	source, scheduler, err := kueue.Connect(kubedriver.CountingWrites(r.Account, &r.writes), clusterName, schedulers.All())
	require.NoError(t, err)
	r.scheduler = scheduler

	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { source.Watch(ctx, func() {}) })
	running.Go(func() { scheduler.Watch(ctx, func() {}) })
	running.Go(func() {
		for ctx.Err() == nil {
			r.round(ctx, source, scheduler)
			time.Sleep(2 * conformance.Tick)
		}
	})
	r.disconnect = func() {
		cancel()
		running.Wait()
	}
}

func (r *rig) round(ctx context.Context, source cluster.Source, scheduler *kueue.Scheduler) {
	r.mu.Lock()
	defer r.mu.Unlock()
	inventory, err := source.Inventory()
	if err != nil {
		return
	}
	state := domain.NewState(r.cluster, r.plan, inventory, nil)
	jobs, err := scheduler.Jobs(state)
	if err != nil {
		return
	}
	r.state = state.WithJobs(jobs)
	r.report = scheduler.Apply(ctx, r.state)
	r.repaired = append(r.repaired, r.report.Repaired...)
}

// await waits until check passes on the outcome of a round with the latest plan.
func (r *rig) await(t *testing.T, check func(c *assert.CollectT, report domain.ApplyReport, state *domain.State)) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		r.mu.Lock()
		defer r.mu.Unlock()
		require.Equal(c, r.cluster.Revision, r.report.Revision)
		check(c, r.report, r.state)
	}, conformance.Timeout, conformance.Tick)
}

func (r *rig) awaitSettled(t *testing.T) {
	t.Helper()
	r.await(t, func(c *assert.CollectT, report domain.ApplyReport, _ *domain.State) {
		assert.True(c, report.Settled(), "%+v", report)
	})
}

func (r *rig) propose(plan domain.Plan) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.plan, r.repaired = plan, nil
	r.cluster.Revision++
}

// enforce sets the plan and waits until Kueue has it. The test's jobs end with the test.
func (r *rig) enforce(t *testing.T, plan domain.Plan) {
	t.Helper()
	t.Cleanup(func() {
		r.jobs.Clear(t)
		r.await(t, func(c *assert.CollectT, _ domain.ApplyReport, state *domain.State) { assert.Empty(c, state.Jobs) })
	})
	r.propose(plan)
	r.awaitSettled(t)
}

// withoutEvictions fails if a job is evicted between now and the end of the test.
func (r *rig) withoutEvictions(t *testing.T) {
	_, before := r.jobs.Totals()
	t.Cleanup(func() {
		_, after := r.jobs.Totals()
		assert.Zero(t, after-before, "evictions")
	})
}

func (r *rig) kubectl(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	output, err := r.Kubectl(context.WithoutCancel(t.Context()), []byte(stdin), args...)
	require.NoError(t, err)
	return output
}

type queues = map[string]domain.Queue

// queue returns an open queue of ann's and bob's in the default pool.
func queue(allocation domain.Allocation, edits ...func(*domain.Queue)) domain.Queue {
	q := domain.Queue{
		Tenant: domain.RootTenant, Members: []string{ann, bob}, State: domain.QueueOpen, Ordering: domain.BestEffortFIFO,
		Quota:       domain.Limits{domain.SharedGPU: domain.LimitOf(0)},
		Allocations: domain.Allocations{domain.DefaultPool: allocation},
	}
	for _, edit := range edits {
		edit(&q)
	}
	return q
}

func gpus(n domain.Amount) domain.Shares { return domain.Shares{domain.GPU: {Amount: n}} }

// Two users whose names differ only where a namespace's cannot.
const (
	ann = "a.b@example.com"
	bob = "a-b@example.com"
)

// awaitEviction returns the first that the scheduler tells of.
func (r *rig) awaitEviction(t *testing.T) domain.Exit {
	t.Helper()
	var evictions []domain.Exit
	r.await(t, func(c *assert.CollectT, _ domain.ApplyReport, state *domain.State) {
		require.NoError(c, r.scheduler.Exits(t.Context(), state, time.Time{}, func(exits []domain.Exit) error {
			evictions = append(evictions, domain.Keep(exits, func(exit domain.Exit) bool { return exit.Eviction != nil })...)
			return nil
		}))
		assert.NotEmpty(c, evictions)
	})
	return evictions[0]
}
