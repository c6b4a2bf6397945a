package kueue

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

func TestAnUrgentJobDisplacesOnlyItsOwnQueues(t *testing.T) {
	plan := domain.Plan{Queues: queues{"a": queue(domain.Allocation{Max: gpus(4)}), "b": queue(domain.Allocation{Min: gpus(16)})}}
	job := waiting(1, "a", "ann")[0]
	waitOf := func(priority int, others ...[]domain.Job) explain.WaitKind {
		job.Priority = priority
		return firstWait(newState(plan, append(slices.Concat(others...), job)), job).Kind
	}
	assert.Equal(t, explain.WaitDisplacing, waitOf(domain.PriorityUrgent, running(4, "a", "bob")))
	assert.Equal(t, explain.WaitQueueMaximum, waitOf(domain.PriorityNormal, running(4, "a", "bob")))
	assert.Equal(t, explain.WaitPoolFull, waitOf(domain.PriorityUrgent, running(16, "b", "bob")))
}

func TestAnUpgradeEvictsNothingForAPodsPriorityClass(t *testing.T) {
	plan := domain.Plan{Queues: queues{"a": queue(domain.Allocation{Max: gpus(4)})}}
	policy := func(before string, priority int) string {
		jobs := append(waiting(1, "a", "ann"), running(4, "a", "bob")...)
		jobs[0].Priority = priority
		state := newState(plan, jobs)
		m := mappingOf(state)
		root := m.dividedTree(m.observe(state, newCensus(), nil))
		o := find(m.treeObjects(root), clusterQueueKind, "allot-queue-a")
		live, err := o.Render(m.owner)
		require.NoError(t, err)
		live.Object["spec"] = map[string]any{"preemption": map[string]any{"withinClusterQueue": before}}
		m.keepOrder(root, owned.PackAll(owned.Objects{o.Key: live}))
		return root.children[0].preemption().WithinClusterQueue
	}
	assert.Equal(t, preemptNever, policy(preemptNever, 1000))
	assert.Equal(t, preemptLower, policy(preemptNever, 0))
	assert.Equal(t, preemptLower, policy(preemptNever, domain.PriorityUrgent))
	assert.Equal(t, preemptLower, policy(preemptLower, 1000))
}
