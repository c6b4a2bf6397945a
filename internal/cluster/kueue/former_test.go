package kueue

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// treeWithEarlier returns the tree for a state whose running jobs were admitted by one ClusterQueue, with their CPU from some flavor.
func treeWithEarlier(t *testing.T, state *domain.State, clusterQueue, host string) holdings {
	t.Helper()
	live, err := (&owned.Object{
		Key: owned.Key{Kind: clusterQueueKind, Name: clusterQueue}, Annotations: map[string]string{queueAnnotation: "a"}, Body: struct{}{},
	}).Render("lab")
	require.NoError(t, err)
	workloads := map[owned.Key]*workload{}
	for _, job := range state.Jobs {
		if job.Admitted() {
			flavors := map[string]string{nvidiaGPU: gpuSlot.flavor, "cpu": host, pods: host}
			workloads[keyOf(*job)] = &workload{id: job.ID, clusterQueue: clusterQueue, podTemplate: &podTemplate{[]podSet{{count: 1, flavors: flavors}}}}
		}
	}
	m := mappingToHandOut("lab", state)
	return holdingsOf(m.objects(m.observe(state, censusOf(workloads), owned.PackAll(owned.Objects{{Kind: clusterQueueKind, Name: clusterQueue}: live}))))
}

func (tree holdings) ownCeiling(k owned.Key, s slot) int64 {
	quota := tree[k].quotas()[s]
	return quota.NominalQuota.Value() + quota.BorrowingLimit.Value()
}

func TestJobsUnderAFormerFlavorStillCount(t *testing.T) {
	plan := domain.Plan{Queues: queues{"a": queue(domain.Allocation{Max: domain.Shares{domain.GPU: {Amount: 6}, domain.CPU: {Amount: 20 * domain.Core}}})}}
	mixedHost, a := flavorName(domain.DefaultPool, "host"), annsQueue(plan, "a")
	for name, test := range map[string]struct {
		second             domain.Node
		before, now        string
		ofQueue, ofCluster int64
	}{
		"nothing has changed":         {gpuNode("gpu-2"), gpuSlot.flavor, gpuSlot.flavor, 20, 160},
		"the pool has become mixed":   {hamiNode("hami-1"), gpuSlot.flavor, mixedHost, 20 - 16, 112 - 16},
		"the pool is no longer mixed": {gpuNode("gpu-2"), mixedHost, gpuSlot.flavor, 20 - 16, 160 - 16},
	} {
		tree := treeWithEarlier(t, newState(plan, running(4, "a", "ann"), gpuNode("gpu-1"), test.second), a.Name, test.before)
		cores := slot{test.now, "cpu"}
		assert.Equal(t, test.ofQueue, tree.ownCeiling(a, cores), name)
		assert.EqualValues(t, 6, tree.ownCeiling(a, gpuSlot), "%s: Kueue still counts the cards", name)
		var total int64
		for _, h := range tree {
			nominal := h.quotas()[cores].NominalQuota
			total += nominal.Value()
		}
		assert.Equal(t, test.ofCluster, total, name)
	}
}

func TestAMinimumIsTakenBackFromJobsUnderAFormerFlavor(t *testing.T) {
	plan := domain.Plan{Queues: queues{"a": queue(domain.Allocation{}), "b": queue(domain.Allocation{Min: gpus(8)})}}
	victimsFor := func(queue string) []owned.Key {
		jobs, a := running(16, "a", "ann"), annsQueue(plan, "a")
		workloads, flavors := map[owned.Key]*workload{}, map[string]string{nvidiaGPU: gpuSlot.flavor, "cpu": gpuSlot.flavor, pods: gpuSlot.flavor}
		for i := range jobs {
			jobs[i].ID = "ann/" + jobs[i].ID
			jobs[i].Requests[domain.CPU] = 10 * domain.Core
			workloads[keyOf(jobs[i])] = &workload{id: jobs[i].ID, clusterQueue: a.Name, podTemplate: &podTemplate{[]podSet{{count: 1, pinned: true, flavors: flavors}}}}
		}
		size := domain.Amounts{domain.GPU: 8, domain.CPU: 64 * domain.Core}
		job := domain.Job{ID: "bob/large", Queue: queue, User: "bob", Pods: 1, Pod: size, Requests: size, Message: "insufficient quota"}
		workloads[keyOf(job)] = &workload{id: job.ID, podTemplate: &podTemplate{[]podSet{{count: 1}}}}
		state := newState(plan, append(jobs, job), gpuNode("gpu-1"), gpuNode("gpu-2"), hamiNode("hami-1"))
		live, err := (&owned.Object{Key: a, Annotations: map[string]string{queueAnnotation: "a"}, Body: struct{}{}}).Render("lab")
		require.NoError(t, err)
		m := mappingToHandOut("lab", state)
		return new(reclaimer).next(state, m, m.dividedTree(m.observe(state, censusOf(workloads), owned.PackAll(owned.Objects{a: live}))), workloads).victims
	}
	assert.Len(t, victimsFor("b"), 8)
	assert.Empty(t, victimsFor("a"), "a borrower is owed nothing")
}

func TestJobsInAFormerLaneKeepTheirShareAndCountForTheirUser(t *testing.T) {
	both := queue(domain.Allocation{}, inPools(domain.DefaultPool, "east"))
	both.Allocations[domain.DefaultPool] = domain.Allocation{Policies: map[string]domain.UserPolicy{"ann": {Weight: 1, Max: domain.Limits{domain.GPU: domain.LimitOf(5)}}}}
	plan := domain.Plan{Pools: map[string]domain.Pool{"east": {Nodes: []string{"east-1"}}}, Queues: queues{"a": both, "b": queue(domain.Allocation{})}}
	state := newState(plan, slices.Concat(running(4, "a", "ann"), waiting(8, "b", "bob")), gpuNode("east-1"), gpuNode("gpu-1"), hamiNode("hami-1"))
	tree := treeWithEarlier(t, state, memberQueueName("a", "ann"), gpuSlot.flavor)

	assert.EqualValues(t, 4, tree.nominal(cohortKey(queueName("a"))))
	assert.EqualValues(t, 4, tree.nominal(annsQueue(plan, "b")))
	assert.EqualValues(t, 1, tree.ownCeiling(owned.Key{Kind: clusterQueueKind, Name: memberQueueName("a", "ann", domain.DefaultPool)}, gpuSlot))
}

func TestAJobUnderAFormerFlavorStaysInItsPool(t *testing.T) {
	former := owned.Key{Kind: flavorKind, Name: flavorName(domain.DefaultPool, "host")}
	live, err := (&owned.Object{Key: former, Annotations: map[string]string{poolAnnotation: domain.DefaultPool}, Body: struct{}{}}).Render("lab")
	require.NoError(t, err)
	r := newJobReader(newState(domain.Plan{}, nil), owned.PackAll(owned.Objects{former: live}))
	pool, _ := podSet{flavors: map[string]string{"cpu": former.Name}}.grantedFrom(r.flavors)
	assert.Equal(t, domain.DefaultPool, pool)
}
