package volcano

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
)

func TestAJobReclaimsOnlyWithinAMinimum(t *testing.T) {
	forecast := Dialect{}.Forecast(newState(domain.Plan{Queues: queues{
		"a": queueIn("east", domain.Allocation{Min: gpus(2)}), "b": queueIn("east", domain.Allocation{}),
	}}))
	reclaims := func(queue string, n domain.Amount) bool {
		return forecast.Reclaims(domain.Job{Queue: queue, Requests: domain.Amounts{domain.GPU: n, domain.CPU: 70 * domain.Core}}, "east")
	}
	assert.True(t, reclaims("a", 2))
	assert.False(t, reclaims("a", 3))
	assert.False(t, reclaims("b", 1))
}

func TestWhyAJobWithinItsGuaranteeWaits(t *testing.T) {
	inTeam := func(allocation domain.Allocation) domain.Queue {
		queue := queueIn(domain.DefaultPool, allocation)
		queue.Tenant = "team"
		return queue
	}
	gpu := domain.Amounts{domain.GPU: 1}
	for name, c := range map[string]struct {
		team, idle     domain.Allocation
		borrowed, asks domain.Amounts
		within         string
		kind           explain.WaitKind
		says           string
	}{
		"a full tenant": {
			team: domain.Allocation{Max: gpus(8)}, borrowed: domain.Amounts{domain.GPU: 8}, asks: gpu,
			kind: explain.WaitTenantMaximum, says: "A tenant above the queue is at its limit of 8 GPUs",
		},
		"a tenant at what a sibling's reserve leaves": {
			idle: domain.Allocation{Min: gpus(6), Reserved: gpus(6)}, borrowed: domain.Amounts{domain.GPU: 10}, asks: gpu,
			kind: explain.WaitTenantMaximum, says: "at its limit of 10 GPUs",
		},
		"CPUs that only the minimum of GPUs implies": {
			borrowed: domain.Amounts{domain.CPU: 160 * domain.Core}, asks: domain.Amounts{domain.CPU: domain.Core},
			kind: explain.WaitPoolFull, says: "only a minimum that is set",
		},
		"a job for one rack": {
			borrowed: domain.Amounts{domain.GPU: 16}, asks: gpu, within: NodeGroupLabel,
			kind: explain.WaitPoolFull, says: "evicts no one for a job that stays within",
		},
	} {
		c.team.Min = gpus(4)
		plan := newState(domain.Plan{
			Tenants: map[string]domain.Tenant{"team": {Parent: domain.RootTenant, Allocations: domain.Allocations{domain.DefaultPool: c.team}}},
			Queues:  queues{"a": inTeam(domain.Allocation{Min: gpus(4)}), "b": inTeam(domain.Allocation{}), "idle": queueIn(domain.DefaultPool, c.idle)},
		}).Plan
		plan.Pools[domain.DefaultPool] = domain.Pool{Topology: []string{NodeGroupLabel}}
		job := domain.Job{ID: "waits", Queue: "a", Pods: 1, Pod: c.asks, Requests: c.asks, Within: c.within}
		state := domain.NewState(domain.Cluster{Name: "lab"}, plan, lab, []domain.Job{
			{ID: "borrows", Queue: "b", Pods: 1, Requests: c.borrowed, Started: time.Unix(1, 0), Charged: map[string]domain.Amounts{domain.DefaultPool: c.borrowed}}, job,
		})
		causes := explain.WhyWaits(state, job, Dialect{}.Forecast(state), func(domain.Holder) bool { return false })
		require.Len(t, causes, 1, name)
		assert.Equal(t, c.kind, causes[0].Kind, name)
		assert.Contains(t, causes[0].Text, c.says, name)
	}
}
