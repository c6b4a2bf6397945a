package volcano

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/allot-project/allot/domain"
)

func specsOf(state *domain.State) map[string]queueSpec {
	specs := map[string]queueSpec{}
	for _, o := range queueObjects(state) {
		specs[o.Name] = specOf(o)
	}
	return specs
}

func texts(list corev1.ResourceList) map[string]string {
	all := map[string]string{}
	for name, quantity := range list {
		all[string(name)] = quantity.String()
	}
	return all
}

func cardsIn(list corev1.ResourceList) (domain.Amount, bool) {
	quantity, has := list[nvidiaGPU]
	return domain.Amount(quantity.Value()), has
}

func TestCapability(t *testing.T) {
	for name, c := range map[string]struct {
		pool  string
		limit domain.Amounts
		want  map[string]string
	}{
		"no limit":         {domain.DefaultPool, nil, map[string]string{}},
		"above the pool":   {domain.DefaultPool, domain.Amounts{domain.GPU: 99}, map[string]string{nvidiaGPU: "99"}},
		"no GPU":           {domain.DefaultPool, domain.Amounts{domain.GPU: 0}, map[string]string{nvidiaGPU: "0"}},
		"no CPU":           {domain.DefaultPool, domain.Amounts{domain.CPU: 0}, map[string]string{"cpu": "1m"}},
		"no memory":        {domain.DefaultPool, domain.Amounts{domain.Memory: 0}, map[string]string{"memory": "1"}},
		"none yet to come": {domain.DefaultPool, domain.Amounts{"example.com/fpga": 0}, map[string]string{"example.com/fpga": "0"}},
		"no vGPU":          {"shared", domain.Amounts{domain.SharedGPU: 0}, map[string]string{vgpuMemory: "0", vgpuCards: "0"}},
		"less than a unit": {"shared", domain.Amounts{domain.SharedGPU: 3}, map[string]string{vgpuMemory: "0", vgpuCards: "0"}},
		"vGPU memory":      {"shared", domain.Amounts{domain.SharedGPU: 8 * domain.SharedGiB}, map[string]string{vgpuMemory: "2048"}},
	} {
		t.Run(name, func(t *testing.T) {
			maximum, quota := queueIn(c.pool, domain.Allocation{Max: domain.Shares{}}), queueIn(c.pool, domain.Allocation{})
			quota.Quota = domain.Limits{}
			for r, amount := range c.limit {
				maximum.Allocations[c.pool].Max[r], quota.Quota[r] = domain.Share{Amount: amount}, domain.LimitOf(amount)
			}
			specs := specsOf(newState(domain.Plan{Queues: queues{"maximum": maximum, "quota": quota}}))
			assert.Equal(t, c.want, texts(specs[QueueName("maximum", c.pool)].Capability))
			assert.Equal(t, c.want, texts(specs[QueueName("quota", c.pool)].Capability))
		})
	}
}

func TestMinimumsOutlastALostNode(t *testing.T) {
	state := newState(domain.Plan{Queues: queues{
		"a": queueIn(domain.DefaultPool, domain.Allocation{Min: gpus(6)}), "b": queueIn(domain.DefaultPool, domain.Allocation{Min: gpus(10)}),
	}})
	short := domain.Inventory{Nodes: slices.Clone(lab.Nodes), Components: lab.Components}
	short.Nodes[1].Ready, short.Nodes[1].ImpairedAt = false, time.Unix(1, 0)
	after := domain.NewState(state.Cluster, state.Plan, short, nil)
	require.EqualValues(t, 3, after.Capacity.Allotment(domain.DefaultPool, domain.QueueHolder("a")).Figures.Of(domain.GPU).Guaranteed)
	assert.Equal(t, specsOf(state), specsOf(after))
}

func TestAHeldQueueHasNoNodes(t *testing.T) {
	held := queueIn("east", domain.Allocation{})
	held.State = domain.QueueHeld
	specs := specsOf(newState(domain.Plan{Queues: queues{"held": held, "open": queueIn("east", domain.Allocation{})}}))
	assert.Equal(t, onlyOn(heldGroup), specs["allot-queue-held--east"].Affinity)
	assert.Equal(t, onlyOn("east"), specs["allot-queue-open--east"].Affinity)
}

func TestEachQueueCanReachWhatAllotShows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		state := newState(drawPlan(t))
		specs := specsOf(state)
		for _, h := range state.Plan.Holders() {
			for _, a := range state.Capacity.AllotmentsOf(h) {
				most := state.Capacity.Pool(a.Pool).Schedulable[domain.GPU]
				if limit, has := cardsIn(specs[nameOf(h, a.Pool)].Capability); has {
					most = min(most, limit)
				}
				require.Equal(t, a.Figures.Of(domain.GPU).Reachable, most, "%s in %s", h, a.Pool)
			}
		}
	})
}

// requireAdmissible states the rules of Volcano's webhook.
func requireAdmissible(t require.TestingT, specs map[string]queueSpec) {
	deservedBelow, guaranteeBelow := map[string]domain.Amount{}, map[string]domain.Amount{}
	for name, spec := range specs {
		deserved, _ := cardsIn(spec.Deserved)
		guarantee, _ := cardsIn(spec.Guarantee.Resource)
		deservedBelow[spec.Parent] += deserved
		guaranteeBelow[spec.Parent] += guarantee
		require.LessOrEqual(t, guarantee, deserved, name)
		if most, has := cardsIn(spec.Capability); has {
			require.LessOrEqual(t, deserved, most, name)
			if above, has := cardsIn(specs[spec.Parent].Capability); has {
				require.LessOrEqual(t, most, above, name)
			}
		}
	}
	for name, spec := range specs {
		deserved, _ := cardsIn(spec.Deserved)
		guarantee, _ := cardsIn(spec.Guarantee.Resource)
		require.LessOrEqual(t, deservedBelow[name], deserved, name)
		require.LessOrEqual(t, guaranteeBelow[name], guarantee, name)
	}
}

func TestTheWebhookAdmitsEachStepOfAChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		live, wanted := specsOf(newState(drawPlan(t))), specsOf(newState(drawPlan(t)))
		requireAdmissible(t, live)
		levels := func(specs map[string]queueSpec) parents {
			p := parents{}
			for name, spec := range specs {
				p[name] = spec.Parent
			}
			return p
		}
		before, after := levels(live), levels(wanted)
		for depth := before.height(); depth > 0; depth-- {
			for _, name := range domain.SortedNames(before) {
				switch want, stays := wanted[name]; {
				case before.depth(name) != depth:
				case stays:
					live[name], _ = shrunk(want, live[name])
				default:
					delete(live, name)
				}
				requireAdmissible(t, live)
			}
		}
		for depth := range after.height() {
			for _, name := range domain.SortedNames(after) {
				if after.depth(name) == depth+1 {
					live[name] = wanted[name]
					requireAdmissible(t, live)
				}
			}
		}
	})
}

func TestAPoolMayNotSelectByAnotherGroup(t *testing.T) {
	plan := domain.Plan{Pools: map[string]domain.Pool{"fast": {Selector: NodeGroupLabel + "=east"}}}
	require.ErrorContains(t, checkSelectors(plan), "name the pool after its group")
	plan.Pools["fast"] = domain.Pool{Selector: NodeGroupLabel + " in (east, fast)"}
	require.NoError(t, checkSelectors(plan))
}

func TestASpentBudgetHoldsAQueue(t *testing.T) {
	spent := queueIn("east", domain.Allocation{})
	spent.Budgets = domain.Budgets{Own: domain.Budget{Hours: domain.GPUHour, Period: domain.Monthly, WhenSpent: domain.SpentHold}, Spent: map[string]int64{"": 1}}
	assert.Equal(t, onlyOn(heldGroup), specsOf(newState(domain.Plan{Queues: queues{"spent": spent}}))["allot-queue-spent--east"].Affinity)
}
