package kueue

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/conformance"
)

func cardsJob(queue, user string, cards domain.Amount) conformance.Job {
	job := conformance.GPUJob(queue, user)
	job.Pod[domain.GPU] = cards
	return job
}

// fragment leaves 3 free cards on each of the two nodes.
func (r *rig) fragment(t *testing.T) {
	r.enforce(t, domain.Plan{Queues: queues{"a": queue(domain.Allocation{})}})
	r.withoutEvictions(t)
	r.jobs.Submit(t, 2, cardsJob("a", ann, 5))
	r.jobs.Settles(t, conformance.ByUser, counts{ann: 2})
}

// stillSeesNodes checks that Kueue knows where the jobs of fragment are.
func (r *rig) stillSeesNodes(t *testing.T) {
	r.jobs.Submit(t, 1, cardsJob("a", bob, 4))
	r.jobs.Submit(t, 2, cardsJob("a", ann, 3))
	r.jobs.Settles(t, conformance.ByUser, counts{ann: 4})
	r.await(t, func(c *assert.CollectT, _ domain.ApplyReport, state *domain.State) {
		assert.Equal(c, 1, state.Uses.Of(domain.QueueHolder("a")).Waiting, "the job that no node has room for holds no quota")
	})
}

func (r *rig) testNewFlavor(t *testing.T) {
	r.kubectl(t, "", "label", "nodes", "--all", "--overwrite", "example.com/rack=1")
	r.fragment(t)
	pool := domain.Pool{Tolerations: []domain.Toleration{{Key: "dedicated", Value: "ml"}}}
	for _, topology := range [][]string{nil, {"example.com/rack"}} {
		pool.Topology = topology
		r.propose(domain.Plan{Pools: map[string]domain.Pool{domain.DefaultPool: pool}, Queues: queues{"a": queue(domain.Allocation{})}})
		r.awaitSettled(t)
	}
	assert.Contains(t, r.kubectl(t, "", "get", "resourceflavors", "-o", "jsonpath={..tolerations}"), "dedicated")
	r.stillSeesNodes(t)
}

// The newest eight borrowers are half of each node, so Kueue by itself would free neither.
func (r *rig) testScatteredBorrowers(t *testing.T) {
	r.enforce(t, domain.Plan{Queues: queues{"a": queue(domain.Allocation{}), "b": queue(domain.Allocation{Min: gpus(8)})}})
	for round := range 2 {
		for _, node := range []string{"gpu-1", "gpu-2"} {
			job := conformance.GPUJob("a", ann)
			job.Selector = map[string]string{"kubernetes.io/hostname": node}
			r.jobs.Submit(t, 4, job)
		}
		r.jobs.Settles(t, conformance.ByQueue, counts{"a": 8 * (round + 1)})
	}
	_, before := r.jobs.Totals()
	large := r.jobs.Submit(t, 1, cardsJob("b", bob, 8))
	r.jobs.Settles(t, conformance.ByQueue, counts{"a": 8, "b": 1})
	_, after := r.jobs.Totals()
	assert.Equal(t, 8, after-before, "evictions")
	r.jobs.Remove(t, large...)
	r.jobs.Settles(t, conformance.ByQueue, counts{"a": 16})
}

// The jobs state limits and no requests, on which Kueue 0.17.8 crashes at its start if it has their topology.
func (r *rig) testKueueRestart(t *testing.T) {
	r.fragment(t)
	r.StopKueue()
	r.await(t, func(c *assert.CollectT, report domain.ApplyReport, _ *domain.State) {
		assert.Contains(c, report.Failure, "until Kueue runs again")
	})
	require.NoError(t, r.RestartKueue(t.Context()))
	r.awaitSettled(t)
	r.stillSeesNodes(t)
}

// TestUpgrade starts from the objects and the rights of the first release, with jobs running.
func TestUpgrade(t *testing.T) {
	t.Parallel()
	nodes := []conformance.Node{conformance.GPUNode("gpu-1", nil), conformance.GPUNode("gpu-2", nil)}
	nodes[1].Taints = []domain.Taint{{Key: "site", Value: "gpu", Effect: "NoSchedule"}}
	r := newRig(t, nodes...)
	r.start(t, "")
	r.kubectl(t, "", "apply", "--filename", "testdata/rbac-v1.yaml")
	objects, err := os.ReadFile("testdata/objects-v1.yaml")
	require.NoError(t, err)
	r.kubectl(t, string(objects), "apply", "--server-side", "--field-manager", "allot", "--filename", "-")
	for line := range strings.Lines(string(objects)) {
		if command, ok := strings.CutPrefix(line, "# kubectl label"); ok {
			r.kubectl(t, "", strings.Fields("label"+command)...)
		}
	}
	r.kubectl(t, "", "patch", "resourceflavor", "allot-pool-default--exclusive", "--type", "merge", "-p", `{"spec":{"tolerations":[{"key":"site","value":"gpu"}]}}`)

	r.jobs.OnStart(t, func(running []conformance.Job) {
		ofA := 0
		for _, job := range running {
			if job.Queue == "a" {
				ofA++
			}
		}
		assert.LessOrEqual(t, ofA, 13, "the maximum of applications")
	})
	earlier := r.jobs.Submit(t, 13, conformance.GPUJob("a", ann))
	r.jobs.Settles(t, conformance.ByQueue, counts{"a": 13})
	r.jobs.Submit(t, 3, conformance.GPUJob("a", ann))

	only := func(user string) func(*domain.Queue) { return func(q *domain.Queue) { q.Members = []string{user} } }
	r.propose(domain.Plan{Queues: queues{
		"a": queue(domain.Allocation{Max: gpus(14)}, only(ann), func(q *domain.Queue) { q.MaxApplications = domain.LimitOf(13) }),
		"b": queue(domain.Allocation{Min: gpus(8), Max: gpus(8)}, only(bob)),
	}})
	r.connect(t)
	t.Cleanup(r.disconnect)
	upgraded := func(warnings int) {
		r.await(t, func(c *assert.CollectT, report domain.ApplyReport, state *domain.State) {
			assert.True(c, report.Settled(), "%+v", report)
			assert.Len(c, report.Warnings, warnings)
			assert.EqualValues(c, 16, state.Capacity.Pools[0].Schedulable[domain.GPU], "the site's toleration counts")
		})
		r.jobs.Settles(t, conformance.ByQueue, counts{"a": 13})
	}
	upgraded(3) // they name the rights that are missing
	r.kubectl(t, "", "apply", "--filename", "../../deploy/rbac.yaml")
	upgraded(0)
	flavor := r.kubectl(t, "", "get", "resourceflavor", "allot-pool-default--exclusive", "-o", "jsonpath={.spec}")
	assert.Contains(t, flavor, `"key":"site"`)
	assert.Contains(t, flavor, "topologyName")

	r.jobs.Remove(t, earlier[0])
	r.jobs.Settles(t, conformance.ByQueue, counts{"a": 13})
	_, evictions := r.jobs.Totals()
	require.Zero(t, evictions)

	// Kueue knows no nodes for the earlier jobs, so it could not evict them for a minimum.
	large := r.jobs.Submit(t, 1, cardsJob("b", bob, 6))[0]
	r.jobs.Settles(t, conformance.ByQueue, counts{"a": 10, "b": 1})
	_, evictions = r.jobs.Totals()
	assert.LessOrEqual(t, evictions, 6, "no more than the node had to give")
	told := r.awaitEviction(t)
	assert.Contains(t, told.Message, "deactivated", "it was Allot's own")
	assert.Equal(t, []any{domain.EvictedForGuarantee, "b"}, []any{told.Eviction.Cause, told.Eviction.By.Queue})
	r.jobs.Remove(t, large)
	r.jobs.Settles(t, conformance.ByQueue, counts{"a": 13})
}
