package kueue

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic/fake"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/informer"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

func TestAllotsOwnEvictionIsNoHold(t *testing.T) {
	const deactivated = "The workload is deactivated"
	started := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	for e, want := range map[eviction]domain.EvictionCause{
		{message: deactivated}: domain.EvictedByHold,
		{message: deactivated, allots: "2026-01-02T03:04:05Z needy"}:                domain.EvictedForFairShare,
		{message: deactivated, allots: "2026-01-02T03:04:05Z"}:                      domain.EvictedOtherwise,
		{message: deactivated, allots: "2026-01-01T00:00:00Z needy"}:                domain.EvictedByHold,
		{message: deactivated + " due to exceeding the maximum execution time"}:     domain.EvictedOtherwise,
		{message: "The ClusterQueue is stopped", allots: "2026-01-02T03:04:05Z id"}: domain.EvictedWithQueue,
	} {
		assert.Equal(t, want, e.verdict(started).cause, "%+v", e)
	}
}

func TestEachOfSeveralQuickEvictionsIsNoted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, start := newHistory(), time.Now()
		var before *workload
		for _, after := range []*workload{
			{}, {started: start}, {started: start, eviction: &eviction{message: "first"}}, {eviction: &eviction{message: "first"}},
			{started: start.Add(time.Second)}, {started: start.Add(2 * time.Second), eviction: &eviction{message: "second"}}, nil,
		} {
			h.step(informer.Step[*workload]{Before: before, After: after})
			before = after
		}
		time.Sleep(time.Second)
		var passages []passage
		require.NoError(t, h.ledger.Tell(start, func(_ time.Time, p passage) []domain.Exit {
			passages = append(passages, p)
			return nil
		}, nil))
		require.Len(t, passages, 3)
		assert.Equal(t, []any{start, "first"}, []any{passages[0].started, passages[0].evicted.message})
		assert.Equal(t, []any{start.Add(time.Second), "second"}, []any{passages[1].started, passages[1].evicted.message})
		assert.True(t, passages[2].ends)
	})
}

func TestAllotsOwnEvictionsLeaveAHoldAlone(t *testing.T) {
	running := parseObject(t, `{apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {namespace: ns, name: w},
  status: {conditions: [{type: QuotaReserved, status: "True", lastTransitionTime: "2026-01-02T03:04:05Z"}]}}`)
	client := fake.NewSimpleDynamicClientWithCustomListKinds(runtime.NewScheme(), map[schema.GroupVersionResource]string{workloadKind.Resource: "WorkloadList"}, running)
	ctx, r, k := t.Context(), &reclaimer{client: client}, owned.Key{Kind: workloadKind, Namespace: "ns", Name: "w"}
	now := func() *workload {
		object, err := client.Tracker().Get(workloadKind.Resource, "ns", "w")
		require.NoError(t, err)
		u, _ := object.(*unstructured.Unstructured)
		w, _ := readWorkload(u)
		return w
	}
	require.NoError(t, r.setAside(ctx, k, "for a share", nil, nil))
	require.True(t, now().setAside)
	require.NoError(t, changeWorkload(ctx, client, k, (*workload).hold))
	require.NoError(t, r.letGo(ctx, k))
	assert.True(t, now().paused)
	require.NoError(t, r.setAside(ctx, k, "for a share", nil, nil))
	assert.True(t, now().paused)
}

func TestAnUnseenEvictionChargesOnlyWhatIsKnown(t *testing.T) {
	at := func(hour int) time.Time { return time.Date(2026, 1, 2, hour, 0, 0, 0, time.UTC) }
	const (
		waits = `{type: Evicted, status: "True"}, {type: Admitted, status: "False", lastTransitionTime: "2026-01-02T09:00:00Z"}`
		again = `{type: Evicted, status: "False"}, {type: QuotaReserved, status: "True", lastTransitionTime: "2026-01-02T20:00:00Z"}`
		noted = again + `, {type: Requeued, status: "True", reason: Preempted, lastTransitionTime: "2026-01-02T09:00:00Z"}`
	)
	for _, c := range []struct {
		name, conditions string
		count            int
		stored, ended    time.Time
	}{
		{"one run, and it waits", waits, 1, at(2), at(9)},
		{"one run of six hours", again, 1, at(2), at(8)},
		{"several runs, and it waits", waits, 2, at(2), at(4)},
		{"several runs", again, 2, at(2), at(4)},
		{"it waited before, and does again", waits, 1, time.Time{}, at(9)},
		{"it waited before, and runs again", noted, 1, time.Time{}, at(9)},
	} {
		w, _ := readWorkload(parseObject(t, fmt.Sprintf(`{apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {uid: w}, status: {conditions: [%s],
  accumulatedPastExecutionTimeSeconds: 21600, schedulingStats: {evictions: [{count: %d}]}}}`, c.conditions, c.count)))
		h := newHistory()
		h.recall([]*domain.Job{{UID: "w", Started: c.stored}})
		started, ended, isNews := h.unseenRun(w, at(4))
		assert.Equal(t, []any{c.stored, c.ended, true}, []any{started, ended, isNews}, c.name)
		_, _, isNews = h.unseenRun(w, at(10))
		assert.Equal(t, !c.stored.IsZero(), isNews, c.name)
	}
	third, second := &eviction{runs: 3, ran: 7 * time.Hour}, &eviction{runs: 2, ran: 4 * time.Hour}
	assert.Equal(t, at(5), third.endOf(at(2), at(4), second), "the watch has seen the earlier total")
}

func TestAJobWhosePodsHaveGoneIsPlacedIfItRan(t *testing.T) {
	started, charge := time.Date(2026, 1, 2, 3, 0, 0, 0, time.UTC), domain.Amounts{domain.GPU: 8}
	template := &podTemplate{[]podSet{{count: 2}}}
	pool, _ := template.podSets[0].grantedFrom(nil)
	placed := func(reason string, ready time.Time) []domain.Placed {
		job := domain.Job{Started: started, Charged: map[string]domain.Amounts{pool: charge}}
		(&workload{podTemplate: template, ready: ready, finish: &metav1.Condition{Reason: reason}}).placeByCharge(&job, nil)
		return job.Placed
	}
	want := []domain.Placed{{Pool: pool, Pods: 2, Requests: charge}}
	assert.Equal(t, want, placed("Succeeded", time.Time{}))
	assert.Equal(t, want, placed("Failed", started.Add(time.Minute)))
	assert.Empty(t, placed("Failed", time.Time{}))
	assert.Empty(t, placed("Failed", started.Add(-time.Minute)), "that was an earlier run")
}
