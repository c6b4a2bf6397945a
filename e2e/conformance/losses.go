package conformance

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
)

// loss is a way for nodes to be away for a while.
type loss struct {
	name, reason string
	lasts        time.Duration
	set          func(t *testing.T, nodes []string, lost bool)
}

// sharing is how queues "a" and "b" divide 12 GPUs.
type sharing struct {
	name string
	by   domain.Feature
	a, b []string
	runs Counts
}

func (s *nodeSuite) testLostNodes(t *testing.T) {
	losses := []loss{{
		name: "maintenance", reason: "2 nodes are cordoned",
		set: func(t *testing.T, nodes []string, lost bool) {
			if lost {
				s.post(t, "/maintenance", "nodes="+strings.Join(nodes, " "), "note=Firmware", "until=1h")
			} else {
				s.post(t, "/maintenance/end", "nodes="+strings.Join(nodes, " "))
			}
		},
	}, {
		name: "not ready", reason: "2 nodes are not ready", lasts: 20 * time.Second,
		set: func(t *testing.T, nodes []string, lost bool) {
			for _, node := range nodes {
				require.NoError(t, s.cluster.SetReady(t.Context(), node, !lost))
			}
		},
	}}
	var scenarios []scenario
	for _, l := range losses {
		for _, plan := range []sharing{
			{name: "minimums of 4 and 8", by: domain.FeatureMinimum, a: []string{"min.gpu=4"}, b: []string{"min.gpu=8"}, runs: Counts{"a": 4, "b": 8}},
			{name: "equal weights", by: domain.FeatureWeight, runs: Counts{"a": 6, "b": 6}},
		} {
			scenarios = append(scenarios, scenario{name: l.name + ", " + plan.name, needs: needs{plan.by}, test: func(t *testing.T) { s.loseTwoOfThree(t, l, plan) }})
		}
	}
	s.runAll(t, scenarios)
}

// loseTwoOfThree keeps the node that "a" has to itself, so that "b" is left with nothing as its jobs end.
func (s *nodeSuite) loseTwoOfThree(t *testing.T, l loss, plan sharing) {
	pool := s.newPool(t)
	nodes := nodesFor(pool, 3, 4)
	healthy, lost := nodes[0].Name, []string{nodes[1].Name, nodes[2].Name}
	s.join(t, nodes)
	s.queueIn(t, pool, "a", plan.a...)
	s.queueIn(t, pool, "b", plan.b...)
	pinned := plainJob("a", 1)
	pinned.Selector["kubernetes.io/hostname"] = healthy
	kept := s.ledger.Submit(t, 4, pinned)
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, Counts{"a": 4}, s.ledger.Running(ByQueue)) })
	s.ledger.Submit(t, plan.runs["a"]-4, plainJob("a", 1))
	s.ledger.Submit(t, plan.runs["b"], plainJob("b", 1))
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, plan.runs, s.ledger.Running(ByQueue)) })
	for queue, jobs := range plan.runs {
		s.ledger.Submit(t, jobs, plainJob(queue, 1))
	}
	s.settles(t, plan.runs)
	ending := s.jobsOn(t, lost...)
	require.Len(t, ending, 8)

	evictions, began := s.countEvictions(), time.Now()
	l.set(t, lost, true)
	s.says(t, "/queues/b", l.reason)
	for some := range slices.Chunk(ending, 2) {
		time.Sleep(quietPeriod / 2)
		s.ledger.Remove(t, some...)
	}
	s.settles(t, Counts{"a": 4})
	time.Sleep(l.lasts - time.Since(began))
	assert.Zero(t, evictions(), "evictions while the nodes are away")

	l.set(t, lost, false)
	s.settles(t, plan.runs)
	assert.False(t, slices.ContainsFunc(kept, s.ledger.Evicted), "a job on the healthy node was evicted")
}
