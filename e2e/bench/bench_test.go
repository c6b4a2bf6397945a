package main

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
)

// The times are for people to read. What can be counted is tested.
func TestASmallClusterCanBeMeasured(t *testing.T) {
	b := &bench{size: 4, profiles: t.TempDir(), effort: effort{
		visitors: 5, repeats: 1, rounds: 2, firstViews: 1, saves: 2, crowd: time.Second, soak: time.Second, patience: 5 * time.Minute,
	}}
	f, err := b.measure(t.Context(), t.Output())
	require.NoError(t, err)
	printTables(t.Output(), results{tenth: f, full: f})

	assert.Equal(t, map[domain.JobState]int{domain.JobRunning: 4 * runningPerQueue, domain.JobWaiting: 4 * (jobsPerQueue - runningPerQueue)}, f.jobs)
	assert.Zero(t, f.idle.writes)
	assert.NotContains(t, f.idle.rows, "nodes")
	assert.NotContains(t, f.idle.rows, "jobs")
	assert.Len(t, f.saves, 2)
	assert.Zero(t, f.crowd.errors+f.soak.errors)
	assert.Positive(t, f.crowd.requests)
	assert.Len(t, f.soak.heapsMiB, heapProfiles)
	assert.FileExists(t, filepath.Join(b.profiles, "cpu-pages.pprof"))
	require.NotEmpty(t, f.pages)
	for _, p := range f.pages {
		assert.Less(t, p.firstLoad, 100_000, p.name)
		assert.Len(t, p.p95s, 1, p.name)
		assert.Len(t, p.firstViews, 1, p.name)
	}
}

func resultOf(t *testing.T, r results, figure string) result {
	t.Helper()
	for _, target := range r.targets() {
		if strings.HasPrefix(target.figure, figure) {
			return target.result
		}
	}
	require.Fail(t, "there is no target for "+figure)
	return ""
}

func TestWhatWasNotMeasuredMeetsNoTarget(t *testing.T) {
	for _, target := range (results{}).targets() {
		assert.Equal(t, unmeasured, target.result, target.figure)
	}
}

func TestTargetsGoByTheMedianOfTheRepeats(t *testing.T) {
	withPages := func(nodes, users times) figures {
		return figures{pages: []pageFigures{
			{page: page{name: "Nodes"}, p95s: nodes, listP95s: times{20}, fullLists: times{999}}, {page: page{name: "Users"}, p95s: users},
		}}
	}
	r := results{tenth: withPages(times{10}, times{10}), full: withPages(times{90, 20, 1}, times{10})}
	assert.Equal(t, met, resultOf(t, r, "Nodes against the list of one page"))
	assert.Equal(t, missed, resultOf(t, r, "Nodes, faster than the full list"))
	assert.Equal(t, met, resultOf(t, r, "Any page against a tenth"))

	r.full = withPages(times{20}, nil)
	assert.Equal(t, unmeasured, resultOf(t, r, "Any page against a tenth"), "one page failed")
	r.full = withPages(times{21}, times{10})
	assert.Equal(t, missed, resultOf(t, r, "Any page against a tenth"))
	assert.Equal(t, missed, resultOf(t, r, "Nodes against the list of one page"))
}
