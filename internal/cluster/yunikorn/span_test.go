package yunikorn

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
)

func TestAnApplicationKeepsItsKeyWhenItsFirstPodHasGone(t *testing.T) {
	state := planOfA()
	marks := map[string]mark{"root.a": {cluster: state.Cluster.Name, holder: domain.QueueHolder("a")}}
	see := func(h *history, submitted, created int64) domain.Job {
		app := application{ID: "train", Path: "root.a", Submitted: submitted, Waiting: []pod{{Created: created}}}
		jobs := h.trace(activity{applications: []application{app}, marks: marks}, state).jobs(state)
		state = state.WithJobs(jobs)
		return jobs[0]
	}
	h := newHistory()
	first := see(h, 10, 10)
	assert.Equal(t, first.Key(), see(h, 10, 20).Key())
	restarted := see(h, 20, 20)
	assert.Equal(t, []any{first.Key(), first.Submitted}, []any{restarted.Key(), restarted.Submitted}, "YuniKorn has restarted")
	assert.True(t, podSpanOf(restarted).includes(application{Submitted: 20}), "it can still be stopped")
	assert.Equal(t, first.Key(), see(newHistory(), 20, 30).Key(), "so has Allot")
	assert.Equal(t, first.Key(), see(newHistory(), 30, 30).Key(), "both have, at once")
	assert.NotEqual(t, first.Key(), see(newHistory(), 31, 31).Key(), "another has taken the ID")
}
