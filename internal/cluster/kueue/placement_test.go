package kueue

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

func inPools(pools ...string) func(*domain.Queue) {
	return func(q *domain.Queue) {
		q.Allocations = domain.Allocations{}
		for _, pool := range pools {
			q.Allocations[pool] = domain.Allocation{}
		}
	}
}

func burstPool() domain.Pool {
	return domain.Pool{Selector: "nodepool=burst", Autoscale: &domain.Autoscale{MaxNodes: 4, Node: gpuNode("").Installed}}
}

func TestWhichPoolsHaveATopology(t *testing.T) {
	pools := map[string]domain.Pool{
		"east": {Nodes: []string{"east-1"}, Topology: []string{"rack"}}, "hami": {Nodes: []string{"hami-1"}}, "burst": burstPool(),
	}
	nodes := []domain.Node{labelled(gpuNode("east-1"), "rack=1"), gpuNode("gpu-1"), hamiNode("hami-1")}
	none := domain.Allocation{}
	for name, test := range map[string]struct {
		queues queues
		want   []string
	}{
		"those of fixed nodes":             {queues{"a": queue(none, inPools("default", "east"))}, []string{"default", "east"}},
		"also beside one that can grow":    {queues{"a": queue(none, inPools("default", "burst"))}, []string{"default", "east"}},
		"not in one lane with HAMi's":      {queues{"a": queue(none, inPools("default", "hami"))}, []string{"east"}},
		"nor in one lane with such a pool": {queues{"a": queue(none, inPools("default", "east")), "b": queue(none, inPools("default", "hami"))}, nil},
	} {
		objects := objectsOf(newState(domain.Plan{Pools: pools, Queues: test.queues}, nil, nodes...))
		var got []string
		for _, o := range objects {
			if o.Kind != flavorKind {
				continue
			}
			if topology := specOf[flavorSpec](t, objects, flavorKind, o.Name).TopologyName; topology != "" {
				levels := specOf[topologySpec](t, objects, topologyKind, topology).Levels
				assert.Equal(t, corev1.LabelHostname, levels[len(levels)-1].NodeLabel, name)
				got = append(got, o.Annotations[poolAnnotation])
			}
		}
		assert.Equal(t, test.want, got, name)
	}
}

func TestAnEmptyPoolThatCanGrowHasItsFullQuota(t *testing.T) {
	plan := domain.Plan{Pools: map[string]domain.Pool{"burst": burstPool()}, Queues: queues{"a": queue(domain.Allocation{}, inPools("burst"))}}
	empty, oneUp := objectsOf(newState(plan, waiting(40, "a", "ann"))), objectsOf(newState(plan, waiting(40, "a", "ann"), labelled(gpuNode("new"), "nodepool=burst")))

	const flavor = "allot-pool-burst--exclusive"
	assert.Equal(t, map[string]string{"nodepool": "burst"}, specOf[flavorSpec](t, empty, flavorKind, flavor).NodeLabels)
	for _, objects := range [][]*owned.Object{empty, oneUp} {
		cards := quotaOf(find(objects, clusterQueueKind, "allot-queue-a"), slot{flavor, nvidiaGPU}).NominalQuota
		assert.EqualValues(t, 32, cards.Value())
	}
}

func TestALossOfNodesLeavesEarlierJobsTheirQuota(t *testing.T) {
	lost := gpuNode("gpu-2")
	lost.Cordoned, lost.ImpairedAt = true, time.Unix(100, 0)
	busy := lost
	busy.Used = domain.Amounts{domain.GPU: 6, domain.CPU: 24 * domain.Core}
	later := running(8, "a", "ann")
	for i := range later {
		later[i].Started = lost.ImpairedAt.Add(time.Second)
	}
	halves := queues{"a": queue(domain.Allocation{Min: gpus(8)}), "b": queue(domain.Allocation{Min: gpus(8)})}

	for name, test := range map[string]struct {
		queues queues
		second domain.Node
		jobs   []domain.Job
		want   []int64
	}{
		"within a minimum":             {halves, lost, running(8, "a", "ann"), []int64{8, 4}},
		"within a share by weight":     {queues{"a": queue(domain.Allocation{}), "b": queue(domain.Allocation{})}, lost, running(8, "a", "ann"), []int64{8, 4}},
		"but not what was borrowed":    {queues{"a": queue(domain.Allocation{}), "b": queue(domain.Allocation{Min: gpus(12), Max: gpus(12)})}, lost, running(8, "a", "ann"), []int64{4, 8}},
		"nor what started afterwards":  {halves, lost, later, []int64{4, 4}},
		"what runs there still counts": {halves, busy, slices.Concat(running(7, "a", "ann"), running(7, "b", "bob")), []int64{7, 7}},
	} {
		objects := objectsOf(newState(domain.Plan{Queues: test.queues}, append(test.jobs, waiting(16, "b", "bob")...), gpuNode("gpu-1"), test.second))
		var got []int64
		for _, name := range []string{"allot-queue-a", "allot-queue-b"} {
			nominal := quotaOf(find(objects, clusterQueueKind, name), gpuSlot).NominalQuota
			got = append(got, nominal.Value())
		}
		assert.Equal(t, test.want, got, name)
	}
}

func TestJobsOnANodeThatMovesStayInTheirPoolsQuota(t *testing.T) {
	moved, jobs := gpuNode("gpu-2"), running(8, "a", "ann")
	moved.Used = domain.Amounts{domain.GPU: 8}
	for i, job := range jobs {
		jobs[i].Placed = []domain.Placed{{Node: moved.Name, Pods: 1, Requests: job.Requests}}
	}
	plan := domain.Plan{Pools: map[string]domain.Pool{"east": {Nodes: []string{moved.Name}}}, Queues: queues{"a": queue(domain.Allocation{})}}
	m := mappingToHandOut("lab", newState(plan, jobs, gpuNode("gpu-1"), moved))
	assert.EqualValues(t, 16, m.capacity.Pool("default").Schedulable[domain.GPU])
	assert.Zero(t, m.capacity.Pool("east").Schedulable[domain.GPU])
	assert.Equal(t, modeNone, m.nodeLabels()[moved.Name][ModeLabel], "a full node is in no flavor")

	for i := range jobs {
		jobs[i].Charged = nil
	}
	m = mappingToHandOut("lab", newState(domain.Plan{Queues: plan.Queues}, jobs, gpuNode("gpu-1"), moved))
	assert.EqualValues(t, 8, m.capacity.Pool("default").Schedulable[domain.GPU], "the jobs of a deleted pool keep their cards")
}

func TestAMaximumOfApplicationsIsSplitOverPools(t *testing.T) {
	limited := queue(domain.Allocation{}, inPools("default", "east"), func(q *domain.Queue) { q.MaxApplications = domain.LimitOf(10) })
	plan := domain.Plan{Pools: map[string]domain.Pool{"east": {Nodes: []string{"east-1"}}}, Queues: queues{"a": limited}}
	for name, test := range map[string]struct {
		jobs []domain.Job
		want []int64
	}{
		"all in the first while it has room": {slices.Concat(running(2, "a", "ann"), waiting(3, "a", "ann")), []int64{10, 0}},
		"in the second for those that wait":  {slices.Concat(running(8, "a", "ann"), waiting(1, "a", "ann")), []int64{9, 1}},
		"never more than the maximum":        {slices.Concat(running(8, "a", "ann"), waiting(5, "a", "ann")), []int64{8, 2}},
	} {
		clusterQueue := find(objectsOf(newState(plan, test.jobs, gpuNode("east-1"), gpuNode("gpu-1"))), clusterQueueKind, "allot-queue-a")
		var got []int64
		for _, pool := range []string{"default", "east"} {
			quota := quotaOf(clusterQueue, slot{flavorName(pool, modeExclusive), pods})
			got = append(got, quota.NominalQuota.Value()+quota.BorrowingLimit.Value())
		}
		assert.Equal(t, test.want, got, name)
	}
}

func TestTolerationsThatWereAddedByHandAreKept(t *testing.T) {
	byHand := corev1.Toleration{Key: "site", Operator: corev1.TolerationOpEqual, Value: "x"}
	flavor := owned.Key{Kind: flavorKind, Name: gpuSlot.flavor}
	existing := owned.Objects{flavor: {Object: map[string]any{"spec": map[string]any{
		"nodeLabels": map[string]any{PoolLabel: "default"}, "tolerations": []any{map[string]any{"key": "site", "value": "x"}},
	}}}}
	round := func(pool domain.Pool) []corev1.Toleration {
		state := newState(domain.Plan{Pools: map[string]domain.Pool{"default": pool}}, nil)
		m := mappingOf(state)
		objects := m.objects(m.observe(state, newCensus(), owned.PackAll(existing)))
		for _, k := range []owned.Key{flavor, probeKey} {
			rendered, err := find(objects, k.Kind, k.Name).Render("lab")
			require.NoError(t, err)
			existing[k] = rendered
		}
		return specOf[flavorSpec](t, objects, flavorKind, flavor.Name).Tolerations
	}
	dedicated := domain.Toleration{Key: "dedicated"}

	assert.Subset(t, round(domain.Pool{Tolerations: []domain.Toleration{dedicated}}), []corev1.Toleration{byHand, inKubernetesTerms(dedicated)})
	assert.NotContains(t, round(domain.Pool{}), inKubernetesTerms(dedicated), "what the plan no longer has")
	delete(existing, flavor)
	assert.Contains(t, round(domain.Pool{}), byHand, "after the flavor has gone for a moment")
	round(domain.Pool{Tolerations: []domain.Toleration{{Key: "site", Value: "x"}}})
	assert.NotContains(t, round(domain.Pool{}), byHand, "once the plan has taken it over, and dropped it")
}
