package kueue

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

func protected(jobs []domain.Job) []domain.Job {
	for i := range jobs {
		jobs[i].ID, jobs[i].Protected = jobs[i].ID+"p", true
	}
	return jobs
}

// gpuQuota returns a ClusterQueue's nominal quota of GPUs, and the most that it can hold.
func gpuQuota(t *testing.T, objects []*owned.Object, name string) [2]int64 {
	t.Helper()
	o := find(objects, clusterQueueKind, name)
	require.NotNil(t, o, name)
	quota := quotaOf(o, gpuSlot)
	return [2]int64{quota.NominalQuota.Value(), quota.NominalQuota.Value() + quota.BorrowingLimit.Value()}
}

func firstWait(state *domain.State, job domain.Job) explain.Wait {
	return explain.WhyWaits(state, job, forecastOf(state), func(domain.Holder) bool { return true })[0]
}

const protectedA = "allot-protected-queue-a"

func TestProtectedWorkHasAWayInOnlyWithAMinimumAndAClusterQueueOnlyWithWork(t *testing.T) {
	state := newState(domain.Plan{Queues: queues{"a": queue(domain.Allocation{Min: gpus(4)}), "b": queue(domain.Allocation{})}}, nil)
	assert.Contains(t, Dialect{}.JobOptions(state, "a")[1], "`a.protected`")
	assert.Contains(t, Dialect{}.JobOptions(state, "b")[1], "has none")
	assert.Nil(t, find(objectsOf(state), clusterQueueKind, protectedA))
	assert.Nil(t, find(objectsOf(state), cohortKind, "allot-queue-a"))

	job := protected(waiting(1, "b", "ann"))[0]
	assert.Equal(t, explain.WaitMinimum, firstWait(state.WithJobs([]domain.Job{job}), job).Kind)
}

func TestProtectedWorkGetsNoMoreThanTheMinimum(t *testing.T) {
	waits := protected(waiting(3, "a", "ann"))
	plan := domain.Plan{Queues: queues{"a": queue(domain.Allocation{Min: gpus(4), Max: gpus(6)})}}
	objects := objectsOf(newState(plan, slices.Concat(protected(running(2, "a", "ann")), waits, running(4, "a", "bob"))))
	assert.Equal(t, [2]int64{4, 4}, gpuQuota(t, objects, protectedA))
	assert.EqualValues(t, 2, gpuQuota(t, objects, "allot-queue-a")[0])
	assert.True(t, quotaOf(find(objects, cohortKind, "allot-queue-a"), gpuSlot).BorrowingLimit.IsZero(), "the two share the maximum")

	wait := firstWait(newState(plan, slices.Concat(protected(running(4, "a", "ann")), waits)), waits[0])
	assert.Equal(t, explain.WaitMinimum, wait.Kind)
	assert.Contains(t, wait.Text, "with 4 in use")
}

func TestProtectedWorkIsNeverABorrower(t *testing.T) {
	jobs := slices.Concat(protected(running(6, "a", "ann")), running(2, "b", "bob"), waiting(20, "b", "bob"))
	lost := gpuNode("gpu-2")
	lost.Ready, lost.ImpairedAt = false, time.Unix(2, 0)
	for name, state := range map[string]*domain.State{
		"its minimum falls": newState(domain.Plan{Queues: queues{"a": queue(domain.Allocation{Min: gpus(1)}), "b": queue(domain.Allocation{Min: gpus(15)})}}, jobs),
		"its maximum falls": newState(domain.Plan{Queues: queues{"a": queue(domain.Allocation{Min: gpus(1), Max: gpus(1)}), "b": queue(domain.Allocation{})}}, jobs),
		"a node is lost":    newState(domain.Plan{Queues: queues{"a": queue(domain.Allocation{Min: gpus(6)}), "b": queue(domain.Allocation{Min: gpus(10)})}}, jobs, gpuNode("gpu-1"), lost),
		"its places fall": newState(domain.Plan{Queues: queues{
			"a": queue(domain.Allocation{Min: gpus(6)}, func(q *domain.Queue) { q.MaxApplications = domain.LimitOf(2) }), "b": queue(domain.Allocation{}),
		}}, jobs),
	} {
		t.Run(name, func(t *testing.T) {
			objects := objectsOf(state)
			assert.Equal(t, [2]int64{6, 6}, gpuQuota(t, objects, protectedA))
			for s, held := range map[slot]int64{podSlot: 6, {gpuSlot.flavor, "cpu"}: 24} {
				quota := quotaOf(find(objects, clusterQueueKind, protectedA), s)
				assert.GreaterOrEqual(t, quota.NominalQuota.Value(), held, s.resource)
			}
			guaranteed := state.Capacity.Allotment(domain.DefaultPool, domain.QueueHolder("b")).Figures.Of(domain.GPU).Guaranteed
			assert.GreaterOrEqual(t, gpuQuota(t, objects, "allot-queue-b")[0], int64(guaranteed), "it takes nothing from another's minimum")
		})
	}
}

func TestAMembersCapCoversProtectedWorkToo(t *testing.T) {
	capped := domain.Allocation{Min: gpus(8), Policies: map[string]domain.UserPolicy{"ann": {Weight: 1, Max: domain.Limits{domain.GPU: domain.LimitOf(3)}}}}
	objects := objectsOf(newState(domain.Plan{Queues: queues{"a": queue(capped)}}, slices.Concat(running(1, "a", "ann"), protected(waiting(5, "a", "ann")))))
	assert.EqualValues(t, 2, gpuQuota(t, objects, "allot-protected-member-a--ann")[1])
	assert.EqualValues(t, 1, gpuQuota(t, objects, "allot-member-a--ann")[1])
}

func TestAPoolNamedProtectedKeepsItsQueueName(t *testing.T) {
	m := &mapping{plan: domain.Plan{Queues: queues{"a": {Allocations: domain.Allocations{"x": {Min: gpus(1)}, "protected": {Min: gpus(1)}}}}}}
	in := func(name string) []*pool { return []*pool{{PoolCapacity: &domain.PoolCapacity{Name: name}}} }
	twins := m.protectedLanes([]lane{{queue: "a", pools: in("x")}, {queue: "a", pools: in("protected"), suffix: []string{"protected"}}})
	require.Len(t, twins, 2)
	assert.Equal(t, "a.protected.work", twins[0].localQueue())
	assert.Equal(t, "a.protected.protected", twins[1].localQueue())
}

func TestProtectedQuotaOutlastsItsJobBriefly(t *testing.T) {
	l, start := newLingerer(), time.Now()
	after := func(d time.Duration, jobs ...domain.Job) []*domain.Job {
		byQueue := map[string][]*domain.Job{}
		for i := range jobs {
			byQueue["a"] = append(byQueue["a"], &jobs[i])
		}
		l.extend(byQueue, protectedJobs(newState(domain.Plan{Queues: queues{"a": queue(domain.Allocation{})}}, jobs)), start.Add(d))
		return byQueue["a"]
	}
	assert.Len(t, after(0, protected(running(1, "a", "ann"))...), 1)
	assert.Len(t, after(time.Hour), 1)
	assert.Empty(t, after(time.Hour+protectionLinger))
}
