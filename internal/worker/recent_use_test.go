package worker_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
)

func TestRecentUseOutlastsARestartAndMakesNoRevision(t *testing.T) {
	r := newRig(t)
	stop := r.startWorker()
	r.untilNodes(2)
	r.addQueue("a")
	r.addQueue("b")
	r.edit(func(plan domain.Plan) { plan.PutPool(domain.DefaultPool, domain.Pool{HalfLife: domain.Minute}) })
	core, long := domain.Amounts{domain.CPU: domain.Core}, time.Now().Add(-time.Hour).UTC().Truncate(time.Second)
	r.cluster.change(func(f *facts) {
		f.jobs = []domain.Job{{
			ID: "1", Queue: "a", Pods: 1, Pod: core, Requests: core, Submitted: long, Started: long,
			Charged: map[string]domain.Amounts{domain.DefaultPool: core}, Placed: []domain.Placed{{Pool: domain.DefaultPool, Pods: 1, Requests: core}},
		}}
	})
	useOf := func(s *domain.State, queue string) float64 {
		return s.Recent.Of(domain.DefaultPool, domain.QueueHolder(queue), domain.CPU)
	}
	r.until("the job's use is stored", func(s *domain.State) bool { return useOf(s, "a") > 0 })
	stop()

	// As if Allot had been down for four half-lives.
	state, err := r.open().State(t.Context(), "lab")
	require.NoError(t, err)
	stored := domain.RecentUse{At: time.Now().Add(-4 * time.Minute)}
	stored.Put(domain.DefaultPool, domain.QueueHolder("b"), domain.CPU, 1600)
	require.NoError(t, r.store.SaveRecentUse(t.Context(), state.Cluster, stored))
	r.startWorker()
	r.until("it goes on from what was stored", func(s *domain.State) bool { return useOf(s, "a") > 0 })
	later, err := r.store.State(t.Context(), "lab")
	require.NoError(t, err)
	down := later.Recent.At.Sub(stored.At)
	assert.InEpsilon(t, domain.Fade(1600, 0, down, domain.Minute), useOf(later, "b"), 0.001)
	assert.InEpsilon(t, domain.Fade(0, domain.Core, down, domain.Minute), useOf(later, "a"), 0.001, "a job that ran throughout")
	assert.Equal(t, state.Cluster.Revision, later.Cluster.Revision)

	r.edit(func(plan domain.Plan) { plan.PutPool(domain.DefaultPool, domain.Pool{}) })
	r.until("it is forgotten with the half-life", func(s *domain.State) bool { return s.Recent.Spare == nil })
}
