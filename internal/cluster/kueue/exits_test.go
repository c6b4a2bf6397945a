package kueue

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
