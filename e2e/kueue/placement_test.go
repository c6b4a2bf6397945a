package kueue

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/internal/cluster/kueue"
)

// TestPlacement has 16 GPUs in the default pool, 8 each in east and west, and 64 GiB of shared cards.
func TestPlacement(t *testing.T) {
	t.Parallel()
	r := newRig(t, conformance.GPUNode("gpu-1", nil), conformance.GPUNode("gpu-2", nil),
		conformance.GPUNode("east-1", nil), conformance.GPUNode("west-1", nil), conformance.SharingNode("shared-1", nil))
	r.start(t, controlplane.KueueHAMiSettings)
	r.connect(t)
	t.Cleanup(r.disconnect)

	t.Run("pools are tried in order", r.testPoolOrder)
	t.Run("each verdict comes true", r.testVerdicts)
}

func withPools(tenants map[string]domain.Tenant, all queues) domain.Plan {
	plan := domain.Plan{Tenants: tenants, Queues: all, Pools: map[string]domain.Pool{}}
	for _, pool := range []string{"east", "west", "shared"} {
		plan.Pools[pool] = domain.Pool{Nodes: []string{pool + "-1"}}
	}
	return plan
}

func onlyIn(allocations domain.Allocations, order ...string) domain.Queue {
	return queue(domain.Allocation{}, func(q *domain.Queue) { q.Allocations, q.PoolOrder, q.Quota = allocations, order, nil })
}

// gang is a job of pods with 1 GPU and 4 CPUs each.
func gang(queue, user string, pods int) conformance.Job {
	job := conformance.GPUJob(queue, user)
	job.Pods = pods
	return job
}

func (r *rig) testPoolOrder(t *testing.T) {
	plan := func(order ...string) domain.Plan {
		return withPools(nil, queues{
			"a": onlyIn(domain.Allocations{domain.DefaultPool: {Min: gpus(8)}, "east": {Min: gpus(4)}, "west": {}}, order...),
			"b": onlyIn(domain.Allocations{"east": {}, "west": {Min: gpus(8)}}, "east"),
		})
	}
	startsIn := func(pool string, job conformance.Job) {
		t.Helper()
		require.Equal(t, pool, r.comesTrue(t, job).Pool)
	}
	r.enforce(t, plan("west", "east"))
	r.withoutEvictions(t)
	startsIn("west", gang("a", ann, 4)) // by borrowing, although it has minimums elsewhere

	r.propose(plan("east", "west"))
	r.awaitSettled(t)
	startsIn("east", gang("a", ann, 2))
	startsIn("east", gang("b", bob, 6))
	startsIn("west", gang("a", ann, 2)) // rather than evict for its minimum in east
	startsIn(domain.DefaultPool, gang("a", ann, 4))
}

func (r *rig) testVerdicts(t *testing.T) {
	type jobs = []conformance.Job
	open := queue(domain.Allocation{})
	filled := slices.Repeat(jobs{gang("b", bob, 4)}, 4)
	under := func(q *domain.Queue) { q.Tenant = "lab" }
	// Its minimum leaves 8 GPUs to divide by weight.
	lab := map[string]domain.Tenant{"lab": {Parent: domain.RootTenant, Allocations: domain.Allocations{domain.DefaultPool: {Min: gpus(8)}}}}
	policies := func(policy domain.UserPolicy) domain.Allocation {
		return domain.Allocation{Policies: map[string]domain.UserPolicy{domain.DefaultUser: policy}}
	}
	sharing := queues{"a": onlyIn(domain.Allocations{"shared": {Max: domain.Shares{domain.SharedGPU: {Amount: 12 * domain.SharedGiB}}}})}

	tests := map[string]struct {
		queues queues
		before jobs
		job    conformance.Job
		want   explain.Verdict
		ahead  int
	}{
		"room to borrow":    {queues{"a": open, "b": queue(domain.Allocation{Min: gpus(16)})}, nil, gang("a", ann, 12), explain.StartsNow, 0},
		"a lent minimum":    {queues{"a": queue(domain.Allocation{Min: gpus(8)}), "b": open}, filled, gang("a", ann, 8), explain.StartsAfterReclaiming, 0},
		"a share":           {queues{"a": open, "b": open}, filled, gang("a", ann, 4), explain.StartsAfterReclaiming, 0},
		"more than a share": {queues{"a": open, "b": open}, filled, gang("a", ann, 5), explain.Waits, 0},
		"a sibling's idle minimum": {
			queues{"a": queue(domain.Allocation{}, under), "idle": queue(domain.Allocation{Min: gpus(8)}, under), "b": queue(domain.Allocation{Min: gpus(8)})},
			filled, gang("a", ann, 4), explain.StartsAfterReclaiming, 0,
		},
		"a member's share": {queues{"b": queue(policies(domain.UserPolicy{Weight: 2}))}, filled, gang("b", ann, 4), explain.StartsAfterReclaiming, 0},
		"a user's cap": {
			queues{"a": queue(policies(domain.UserPolicy{Weight: 1, Max: domain.Limits{domain.GPU: domain.LimitOf(4)}}))},
			jobs{gang("a", ann, 3), gang("a", ann, 2)}, gang("a", ann, 2), explain.Waits, 1,
		},
		"max applications": {
			queues{"a": queue(domain.Allocation{}, func(q *domain.Queue) { q.MaxApplications = domain.LimitOf(1) })},
			jobs{gang("a", bob, 1)}, gang("a", ann, 1), explain.Waits, 0,
		},
		"strict order": {
			queues{"a": queue(domain.Allocation{}, func(q *domain.Queue) { q.Ordering = domain.StrictFIFO })},
			jobs{gang("a", bob, 10), gang("a", bob, 10)}, gang("a", ann, 1), explain.Waits, 1,
		},
		"best-effort order":    {queues{"a": open}, jobs{gang("a", bob, 10), gang("a", bob, 10)}, gang("a", ann, 1), explain.StartsNow, 1},
		"above the maximum":    {queues{"a": queue(domain.Allocation{Max: gpus(6)})}, nil, gang("a", ann, 7), explain.NeverStarts, 0},
		"another's reserve":    {queues{"a": open, "b": queue(domain.Allocation{Min: gpus(4), Reserved: gpus(4)})}, nil, gang("a", ann, 13), explain.NeverStarts, 0},
		"shared memory in use": {sharing, jobs{conformance.SharedJob("a", bob)}, conformance.SharedJob("a", ann), explain.Waits, 0},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			r.enforce(t, withPools(lab, tt.queues))
			for _, job := range tt.before {
				r.comesTrue(t, job)
			}
			fit := r.comesTrue(t, tt.job)
			assert.Equal(t, []any{tt.want, tt.ahead}, []any{fit.Verdict, fit.Route.Ahead})
		})
	}
}

// comesTrue asks whether a job will fit, submits it, and checks that Kueue does as was answered.
func (r *rig) comesTrue(t *testing.T, job conformance.Job) explain.QueueFit {
	t.Helper()
	state := r.caughtUp(t)
	fit := ask(state, job)
	t.Logf("%s in %s: %s. %s", shapeOf(job).Total().Describe(), job.Queue, fit.Verdict, fit.Limit.Text)

	before := r.jobs.Running(byName)
	_, evictionsBefore := r.jobs.Totals()
	name := r.jobs.Submit(t, 1, job)[0].Name
	r.await(t, func(c *assert.CollectT, _ domain.ApplyReport, state *domain.State) {
		i := slices.IndexFunc(state.Jobs, func(job *domain.Job) bool { return job.Name == name })
		require.GreaterOrEqual(c, i, 0)
		if fit.Verdict.Starts() {
			assert.Equal(c, []string{fit.Pool}, domain.SortedNames(state.Jobs[i].Charged))
			assert.Contains(c, r.jobs.Running(byName), name)
		}
	})
	switch _, evictions := r.jobs.Totals(); fit.Verdict {
	case explain.StartsNow:
		require.Equal(t, evictionsBefore, evictions, "evictions")
	case explain.StartsAfterReclaiming:
		require.Greater(t, evictions, evictionsBefore, "evictions")
		r.awaitCalm(t)
		require.Contains(t, r.jobs.Running(byName), name)
	default:
		r.jobs.Settles(t, byName, before)
	}
	return fit
}

func shapeOf(job conformance.Job) explain.Shape {
	return explain.Shape{Replicas: domain.Amount(max(job.Pods, 1)), Replica: job.Pod, Within: job.Within}
}

// ask is "Will it fit?", asked by the job's user.
func ask(state *domain.State, job conformance.Job) explain.QueueFit {
	access := domain.NewAccess(domain.User{Name: job.User, Role: domain.RoleUser}, state.Plan)
	return explain.NewFitter(state, kueue.Dialect{}.Forecast(state), access, shapeOf(job)).Fit(job.Queue)
}

func byName(job conformance.Job) string { return job.Name }

// awaitCalm waits for what follows an eviction: the evicted may take back a share of their own.
func (r *rig) awaitCalm(t *testing.T) {
	t.Helper()
	var last counts
	require.Eventually(t, func() bool {
		before := last
		last = r.jobs.Running(byName)
		return maps.Equal(before, last)
	}, conformance.Timeout, 2*time.Second)
}

// caughtUp returns Allot's state once it has the same jobs running as the cluster, and no other pods of a queue on the nodes.
func (r *rig) caughtUp(t *testing.T) (current *domain.State) {
	t.Helper()
	r.await(t, func(c *assert.CollectT, _ domain.ApplyReport, state *domain.State) {
		r.checkCaughtUp(c, state)
		current = state
	})
	return current
}

func (r *rig) checkCaughtUp(c *assert.CollectT, state *domain.State) {
	running := counts{}
	var granted, placed, onNodes domain.Amount
	for _, job := range state.Jobs {
		if job.Admitted() {
			running[job.Name]++
			granted += job.Requests[domain.CPU]
		}
		for _, pods := range job.Placed {
			placed += pods.Requests[domain.CPU]
		}
	}
	for _, node := range state.Inventory.Nodes {
		onNodes += node.Queued(domain.CPU)
	}
	assert.Equal(c, r.jobs.Running(byName), running)
	assert.Equal(c, []domain.Amount{granted, granted}, []domain.Amount{placed, onNodes})
}
