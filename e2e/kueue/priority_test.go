package kueue

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/internal/cluster/kueue"
)

// TestPriorities runs its parts on one cluster of 8 GPUs.
func TestPriorities(t *testing.T) {
	t.Parallel()
	r := newRig(t, conformance.GPUNode("gpu-1", nil))
	r.start(t, "")
	r.connect(t)
	t.Cleanup(func() { r.disconnect() })

	t.Run("urgent work displaces its own queue's, the lowest first", r.testUrgent)
	t.Run("protected work stays", r.testProtected)
	t.Run("protected work counts towards a member's cap", r.testProtectedCap)
}

func ranked(queue, user string, priority int) conformance.Job {
	job := conformance.GPUJob(queue, user)
	job.Labels = map[string]string{kueue.PriorityLabel: kueue.PriorityClass(priority)}
	return job
}

func (r *rig) assertNeverEvicted(t *testing.T, jobs []conformance.Job) {
	t.Helper()
	for _, job := range jobs {
		assert.False(t, r.jobs.Evicted(job), "%s of %s", job.Name, job.Queue)
	}
}

// awaitWait waits until some job of the queue waits for a cause.
func (r *rig) awaitWait(t *testing.T, queue string, kind explain.WaitKind) {
	t.Helper()
	r.await(t, func(c *assert.CollectT, _ domain.ApplyReport, state *domain.State) {
		var kinds []explain.WaitKind
		for _, job := range state.Uses.Jobs(queue) {
			if !job.Admitted() {
				kinds = append(kinds, explain.WhyWaits(state, *job, kueue.Dialect{}.Forecast(state), func(domain.Holder) bool { return true })[0].Kind)
			}
		}
		assert.Contains(c, kinds, kind)
	})
}

// Both queues borrow all that they run from an idle minimum, so neither has a share that shields it.
func (r *rig) testUrgent(t *testing.T) {
	all := domain.Shares{domain.GPU: {Amount: 8}}
	r.enforce(t, domain.Plan{Queues: queues{"a": queue(domain.Allocation{}), "b": queue(domain.Allocation{}), "idle": queue(domain.Allocation{Min: all})}})
	others := r.jobs.Submit(t, 5, ranked("b", bob, domain.PriorityLow))
	low := r.jobs.Submit(t, 1, ranked("a", bob, domain.PriorityLow))
	r.jobs.Settles(t, conformance.ByQueue, counts{"a": 1, "b": 5})
	normal := r.jobs.Submit(t, 2, conformance.GPUJob("a", bob))
	r.jobs.Settles(t, conformance.ByQueue, counts{"a": 3, "b": 5})

	r.jobs.Submit(t, 1, ranked("a", ann, domain.PriorityUrgent))
	r.jobs.Settles(t, conformance.ByUser, counts{ann: 1, bob: 7})
	assert.True(t, r.jobs.Evicted(low[0]))
	r.assertNeverEvicted(t, normal)

	r.jobs.Submit(t, 4, ranked("a", ann, domain.PriorityUrgent))
	r.jobs.Settles(t, conformance.ByUser, counts{ann: 3, bob: 5})
	r.assertNeverEvicted(t, others)

	r.jobs.Submit(t, 8, ranked("idle", bob, domain.PriorityLow))
	r.jobs.Settles(t, conformance.ByQueue, counts{"idle": 8})
}

func (r *rig) testProtected(t *testing.T) {
	plan := func(minA, minB domain.Amount) domain.Plan {
		a := domain.Allocation{Max: gpus(6), Min: gpus(minA)}
		if minA == 0 {
			a.Min = nil
		}
		return domain.Plan{Queues: queues{"a": queue(a), "b": queue(domain.Allocation{Min: gpus(minB)})}}
	}
	r.enforce(t, plan(3, 5))
	r.jobs.OnStart(t, func(running []conformance.Job) {
		held := counts{}
		for _, job := range running {
			held[job.Queue]++
		}
		assert.LessOrEqual(t, held["a.protected"], 3, "the minimum")
		assert.LessOrEqual(t, held["a"]+held["a.protected"], 6, "the maximum")
	})
	earlier := r.jobs.Submit(t, 3, conformance.GPUJob("a", bob))
	r.jobs.Settles(t, conformance.ByQueue, counts{"a": 3})

	// The servers are the newest and the lowest, which makes them Kueue's first choice.
	servers := r.jobs.Submit(t, 4, ranked("a.protected", ann, domain.PriorityLow))
	r.jobs.Settles(t, conformance.ByQueue, counts{"a": 3, "a.protected": 3})
	r.assertNeverEvicted(t, earlier)
	r.awaitWait(t, "a", explain.WaitMinimum)

	r.jobs.Submit(t, 4, ranked("a", ann, domain.PriorityUrgent))
	r.jobs.Settles(t, conformance.ByUser, counts{ann: 6})

	r.awaitSettled(t)
	r.disconnect()
	r.jobs.Submit(t, 8, ranked("b", bob, domain.PriorityUrgent))
	r.jobs.Settles(t, conformance.ByQueue, counts{"a.protected": 3, "b": 5})
	r.connect(t)

	for _, minimum := range []domain.Amount{1, 0} {
		r.propose(plan(minimum, 8-minimum))
		r.awaitSettled(t)
		r.jobs.Settles(t, conformance.ByQueue, counts{"a.protected": 3, "b": 5})
	}
	r.assertNeverEvicted(t, servers)
	r.awaitWait(t, "a", explain.WaitMinimum)
	require.Contains(t, r.jobs.Refused(t, conformance.GPUJob("a.protected", ann)), "queue")
}

func (r *rig) testProtectedCap(t *testing.T) {
	policy := domain.UserPolicy{Weight: 1, Max: domain.Limits{domain.GPU: domain.LimitOf(3)}}
	r.enforce(t, domain.Plan{Queues: queues{"c": queue(domain.Allocation{Min: gpus(6), Policies: map[string]domain.UserPolicy{ann: policy}})}})
	r.withoutEvictions(t)
	r.jobs.Submit(t, 2, conformance.GPUJob("c.protected", ann))
	r.jobs.Settles(t, conformance.ByQueue, counts{"c.protected": 2})
	r.jobs.Submit(t, 3, conformance.GPUJob("c", ann))
	r.jobs.Settles(t, conformance.ByQueue, counts{"c.protected": 2, "c": 1})
	r.jobs.Submit(t, 1, conformance.GPUJob("c.protected", ann))
	r.jobs.Submit(t, 5, conformance.GPUJob("c.protected", bob))
	r.jobs.Settles(t, conformance.ByUser, counts{ann: 3, bob: 4})
}
