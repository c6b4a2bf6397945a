package kueue

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/internal/cluster/kueue"
)

const migSlice, ascend = "nvidia.com/mig-1g.10gb", "huawei.com/Ascend910"

func TestAcceleratorQuotas(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	require.NoError(t, r.CreateNodes(t.Context(),
		controlplane.ReadyNode("mig-1", nil, controlplane.Resources{"cpu": "32", "memory": "128Gi", migSlice: "7"}),
		controlplane.ReadyNode("npu-1", nil, controlplane.Resources{"cpu": "32", "memory": "128Gi", ascend: "8"}),
	))
	r.start(t, "")
	r.connect(t)
	t.Cleanup(r.disconnect)

	t.Run("None forbids a slice, and a quota and a cap hold", r.testAcceleratorQuotas)
	t.Run("a pod that asks only for an accelerator runs", r.testBareRequests)
}

func (r *rig) testBareRequests(t *testing.T) {
	r.enforce(t, domain.Plan{Queues: queues{"a": queue(domain.Allocation{})}})
	for _, pod := range []domain.Amounts{{migSlice: 1}, {ascend: 1}} {
		r.jobs.Submit(t, 1, conformance.Job{Queue: "a", User: ann, Pod: pod})
	}
	r.jobs.Settles(t, conformance.ByQueue, counts{"a": 2})
}

func (r *rig) testAcceleratorQuotas(t *testing.T) {
	withoutGPUs := func(q *domain.Queue) { q.Quota[domain.GPU] = domain.LimitOf(0) }
	only := func(name domain.Resource, amount domain.Amount) func(*domain.Queue) {
		return func(q *domain.Queue) {
			q.Quota[name], q.OtherAccelerators = domain.LimitOf(amount), domain.AcceleratorsNone
		}
	}
	capped := domain.Allocation{Policies: map[string]domain.UserPolicy{ann: {Weight: 1, Max: domain.Limits{ascend: domain.LimitOf(1)}}}}
	r.enforce(t, domain.Plan{Queues: queues{
		"none":   queue(domain.Allocation{}, withoutGPUs),
		"slices": queue(domain.Allocation{}, withoutGPUs, only(migSlice, 2)),
		"npu":    queue(capped, withoutGPUs, only(ascend, 4)),
	}})
	submit := func(n int, queue, user string, name domain.Resource) {
		r.jobs.Submit(t, n, conformance.Job{Queue: queue, User: user, Pod: domain.Amounts{domain.CPU: domain.Core, name: 1}})
	}
	// What must not start is submitted first, while there is room for it.
	submit(1, "none", ann, migSlice)
	submit(1, "slices", bob, ascend)
	submit(3, "slices", ann, migSlice)
	submit(3, "npu", ann, ascend)
	r.jobs.Settles(t, conformance.ByQueue, counts{"slices": 2, "npu": 1})
	submit(4, "npu", bob, ascend)
	r.jobs.Settles(t, conformance.ByQueue, counts{"slices": 2, "npu": 4})

	r.await(t, func(c *assert.CollectT, _ domain.ApplyReport, state *domain.State) {
		for _, job := range state.Uses.Jobs("none") {
			why := explain.WhyWaits(state, *job, kueue.Dialect{}.Forecast(state), func(domain.Holder) bool { return true })
			require.NotEmpty(c, why)
			assert.Contains(c, why[0].Text, "quota")
		}
		assert.Len(c, state.Uses.Jobs("none"), 1)
	})
}
