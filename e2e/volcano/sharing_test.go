package volcano

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
	"github.com/allot-project/allot/internal/cluster/volcano"
)

// TestSharing holds Volcano to what its declaration says where the conformance suite asks for something else.
func TestSharing(t *testing.T) {
	r := newRig(t)
	ledger := conformance.NewLedger(t, r)
	for name, test := range map[string]func(*testing.T, *conformance.Ledger){
		"free capacity goes by priority, and then by weight":   r.testFreeCapacity,
		"a job within its guarantee under a full tenant":       r.testFullTenant,
		"no outsider is evicted for a job under a full tenant": r.testOutsiders,
		"a job for one rack evicts no one":                     r.testRackJob,
	} {
		t.Run(name, func(t *testing.T) {
			defer ledger.Clear(t)
			_, before := ledger.Totals()
			test(t, ledger)
			_, after := ledger.Totals()
			assert.Equal(t, before, after, "evictions")
		})
	}
	t.Run("a max run time", func(t *testing.T) { r.testMaxRunTime(t, ledger) })
}

func jobOn(node, queue string, n domain.Amount) conformance.Job {
	return conformance.Job{Queue: queue, User: ann, Pod: domain.Amounts{domain.GPU: n}, Selector: map[string]string{domain.HostLabel: node}}
}

func (r *rig) testFreeCapacity(t *testing.T, ledger *conformance.Ledger) {
	weighing := func(weight int) domain.Queue {
		return queueIn(domain.RootTenant, domain.DefaultPool, domain.Allocation{Weight: weight})
	}
	urgent := weighing(1)
	urgent.Priority = 10
	r.enforce(t, domain.Plan{Pools: pools, Queues: queues{"a": weighing(1), "b": weighing(3), "blocks": weighing(1), "urgent": urgent}})
	blocker := ledger.Submit(t, 1, jobOn("gpu-1", "blocks", 8))
	ledger.Settles(t, conformance.ByQueue, conformance.Counts{"blocks": 1})
	ledger.Submit(t, 4, jobOn("gpu-1", "a", 1))
	ledger.Submit(t, 4, jobOn("gpu-1", "b", 1))
	ledger.Submit(t, 4, jobOn("gpu-1", "urgent", 1))
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.Len(c, strings.Fields(r.kubectl(t, "", "get", "pods", "--all-namespaces", "--output=name")), 13)
	}, conformance.Timeout, conformance.Tick)
	ledger.Settles(t, conformance.ByQueue, conformance.Counts{"blocks": 1})
	ledger.Remove(t, blocker...)
	ledger.Settles(t, conformance.ByQueue, conformance.Counts{"urgent": 4, "a": 1, "b": 3})
}

func (r *rig) testMaxRunTime(t *testing.T, ledger *conformance.Ledger) {
	timed := queueIn(domain.RootTenant, domain.DefaultPool, domain.Allocation{})
	timed.MaxRunTime = 3 * domain.Second
	r.enforce(t, domain.Plan{Pools: pools, Queues: queues{"timed": timed}})
	job := jobOn("gpu-1", "timed", 1)
	job.MaxRunTime = timed.MaxRunTime
	job = ledger.Submit(t, 1, job)[0]
	for _, job.MaxRunTime = range []domain.Duration{0, 4 * domain.Second} {
		assert.Contains(t, ledger.Refused(t, job), "set activeDeadlineSeconds to at most 3")
	}
	outcomes := map[string]domain.Outcome{}
	r.await(t, func(c *assert.CollectT, _ domain.ApplyReport, state *domain.State) {
		require.NoError(c, r.scheduler.Exits(t.Context(), state, time.Time{}, func(exits []domain.Exit) error {
			for _, exit := range exits {
				outcomes[exit.Job.Name] = exit.Outcome
			}
			return nil
		}))
		assert.Equal(c, domain.TimedOut, outcomes[job.Name])
	})
}

// waitsFor checks the cause that Allot gives for the one job that waits.
func (r *rig) waitsFor(t *testing.T, kind explain.WaitKind, text string) {
	t.Helper()
	r.await(t, func(c *assert.CollectT, _ domain.ApplyReport, state *domain.State) {
		var causes []explain.Wait
		for _, job := range state.Jobs {
			causes = append(causes, explain.WhyNotRunning(state, *job, volcano.Dialect{}.Forecast(state), func(domain.Holder) bool { return true })...)
		}
		require.Len(c, causes, 1)
		assert.Equal(c, kind, causes[0].Kind)
		assert.Contains(c, causes[0].Text, text)
	})
}

func (r *rig) testFullTenant(t *testing.T, ledger *conformance.Ledger) {
	r.enforce(t, domain.Plan{
		Pools:   pools,
		Tenants: map[string]domain.Tenant{"team": {Parent: domain.RootTenant, Allocations: domain.Allocations{domain.DefaultPool: {Min: gpus(4), Max: gpus(4)}}}},
		Queues: queues{
			"owner": queueIn("team", domain.DefaultPool, domain.Allocation{Min: gpus(2)}), "borrower": queueIn("team", domain.DefaultPool, domain.Allocation{}),
		},
	})
	borrowers := ledger.Submit(t, 2, jobOn("gpu-1", "borrower", 2))
	ledger.Settles(t, conformance.ByQueue, conformance.Counts{"borrower": 2})
	ledger.Submit(t, 1, jobOn("gpu-1", "owner", 1))
	r.waitsFor(t, explain.WaitTenantMaximum, "Volcano evicts only to free a node")
	ledger.Settles(t, conformance.ByQueue, conformance.Counts{"borrower": 2})
	ledger.Remove(t, borrowers[0])
	ledger.Settles(t, conformance.ByQueue, conformance.Counts{"borrower": 1, "owner": 1})
}

// testOutsiders has a job ask for the node that an outside borrower fills. Another under the same tenant
// waits already, so that the test does not depend on which of Allot and Volcano is quicker.
func (r *rig) testOutsiders(t *testing.T, ledger *conformance.Ledger) {
	r.enforce(t, domain.Plan{
		Pools:   pools,
		Tenants: map[string]domain.Tenant{"team": {Parent: domain.RootTenant, Allocations: domain.Allocations{domain.DefaultPool: {Min: gpus(4), Max: gpus(4)}}}},
		Queues: queues{
			"owner": queueIn("team", domain.DefaultPool, domain.Allocation{Min: gpus(2)}), "borrower": queueIn("team", domain.DefaultPool, domain.Allocation{}),
			"outside": queueIn(domain.RootTenant, domain.DefaultPool, domain.Allocation{}),
		},
	})
	ledger.Submit(t, 1, jobOn("gpu-1", "borrower", 4))
	ledger.Submit(t, 1, jobOn("gpu-2", "outside", 8))
	running := conformance.Counts{"borrower": 1, "outside": 1}
	ledger.Reaches(t, conformance.ByQueue, running)
	reclaimable := func(want string) {
		r.await(t, func(c *assert.CollectT, _ domain.ApplyReport, _ *domain.State) {
			assert.Equal(c, want, r.field(t, "allot-queue-outside", ".spec.reclaimable"))
		})
	}
	ledger.Submit(t, 1, jobOn("gpu-1", "owner", 1)) // its node has room, so Volcano evicts no one for it
	reclaimable("false")
	require.NoError(t, r.scheduler.Part(t.Context()))
	assert.Equal(t, "true", r.field(t, "allot-queue-outside", ".spec.reclaimable"), "once Allot has stopped")
	reclaimable("false")
	assert.Empty(t, r.repaired)

	time.Sleep(3 * time.Second) // Volcano's copy of the Queue may lag
	claim := ledger.Submit(t, 1, jobOn("gpu-2", "owner", 1))
	r.await(t, func(c *assert.CollectT, _ domain.ApplyReport, _ *domain.State) {
		assert.Contains(c, r.kubectl(t, "", "get", "pods", "--all-namespaces", "--output=name"), claim[0].Name)
	})
	ledger.Settles(t, conformance.ByQueue, running)
}

func (r *rig) testRackJob(t *testing.T, ledger *conformance.Ledger) {
	const rack = "example.com/rack"
	plan := domain.Plan{Pools: pools, Queues: queues{
		"a": queueIn(domain.RootTenant, domain.DefaultPool, domain.Allocation{Min: gpus(8)}), "b": queueIn(domain.RootTenant, domain.DefaultPool, domain.Allocation{}),
	}}.Clone()
	plan.Pools[domain.DefaultPool] = domain.Pool{Topology: []string{rack}}
	for i, node := range []string{"gpu-1", "gpu-2"} {
		r.kubectl(t, "", "label", "node", node, fmt.Sprint(rack, "=r", i))
	}
	r.enforce(t, plan)
	borrower := ledger.Submit(t, 1, jobOn("gpu-1", "b", 4))
	ledger.Submit(t, 1, jobOn("gpu-2", "b", 4))
	ledger.Submit(t, 1, jobOn("gpu-2", "b", 4))
	ledger.Submit(t, 1, jobOn("gpu-1", "b", 1))
	ledger.Settles(t, conformance.ByQueue, conformance.Counts{"b": 4})

	const within = "networkTopology: {highestTierName: " + rack + "}"
	job := naming("Job", "allot-queue-a")
	for _, evicting := range []string{
		strings.Replace(job, "spec: {", "spec: {"+within+", ", 1),
		strings.Replace(job, "replicas: 1, ", "replicas: 1, partitionPolicy: {totalPartitions: 1, partitionSize: 1, "+within+"}, ", 1),
	} {
		assert.ErrorContains(t, r.try(t, owned.Namespace(ann), evicting, ann), "set spec.priorityClassName to allot-evicts-none", evicting)
	}
	ledger.Submit(t, 1, conformance.Job{Queue: "a", User: ann, Pods: 2, Pod: domain.Amounts{domain.GPU: 2}, Within: rack})
	r.waitsFor(t, explain.WaitPoolFull, "evicts no one for a job that stays within")
	ledger.Settles(t, conformance.ByQueue, conformance.Counts{"b": 4})
	ledger.Remove(t, borrower...)
	ledger.Settles(t, conformance.ByQueue, conformance.Counts{"a": 1, "b": 3})

	r.give(t, "{apiVersion: topology.volcano.sh/v1alpha1, kind: HyperNode, metadata: {name: theirs}, spec: {tier: 1, members: [{type: Node, selector: {exactMatch: {name: gpu-1}}}]}}")
	defer r.kubectl(t, "", "delete", "hypernode", "theirs")
	r.await(t, func(c *assert.CollectT, report domain.ApplyReport, _ *domain.State) {
		assert.Contains(c, strings.Join(report.Warnings, "\n"), "HyperNodes of its own")
		assert.Equal(c, "theirs", r.kubectl(t, "", "get", "hypernodes", "--output=jsonpath={.items[*].metadata.name}"))
	})
}
