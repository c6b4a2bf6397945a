package volcano

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/internal/cluster/volcano"
)

func TestQueues(t *testing.T) {
	r := newRig(t)
	t.Run("the tree grows, shrinks and moves in one round each", r.testChanges)
	t.Run("a limit of 0", r.testZeros)
	t.Run("drift", r.testDrift)
	t.Run("a name that is taken", r.testClash)
	t.Run("Allot's account", r.testAccount)
	t.Run("Volcano is away", r.testAway)
	t.Run("import and withdrawal", r.testAdoption)
	t.Run("what Allot wrote is stamped and read back", func(t *testing.T) {
		conformance.ReadsBack(t, r.scheduler, func(queues queues) *domain.State {
			r.enforce(t, domain.Plan{Pools: pools, Queues: queues})
			_, state := r.round(t.Context(), t)
			return state
		})
		require.NoError(t, r.scheduler.Uninstall(t.Context()))
	})
}

// teamPlan has queue "a" under a tenant, "team" or "other", and gives all on the way to it the same figures.
func teamPlan(tenant string, n domain.Amount) domain.Plan {
	allocation := domain.Allocation{Min: gpus(n), Reserved: gpus(n / 2), Max: gpus(n + 2)}
	return domain.Plan{
		Pools: pools,
		Tenants: map[string]domain.Tenant{
			tenant: {Parent: domain.RootTenant, Allocations: domain.Allocations{domain.DefaultPool: allocation}},
			"unit": {Parent: tenant, Allocations: domain.Allocations{domain.DefaultPool: allocation}},
		},
		Queues: queues{"a": queueIn("unit", domain.DefaultPool, allocation)},
	}
}

func (r *rig) allots(t *testing.T) []string {
	t.Helper()
	return strings.Fields(r.kubectl(t, "", "get", "queues", "--selector", "app.kubernetes.io/managed-by=allot", "--output", "jsonpath={.items[*].metadata.name}"))
}

func (r *rig) testChanges(t *testing.T) {
	r.enforce(t, teamPlan("team", 4))
	for _, plan := range []domain.Plan{teamPlan("team", 10), teamPlan("team", 2), teamPlan("other", 8), teamPlan("team", 6)} {
		r.plan = plan.Tidy()
		report, _ := r.round(t.Context(), t)
		require.Empty(t, report.Failed)
		r.enforce(t, plan)
		require.Empty(t, r.repaired, "a change of plan is no drift")
	}
	assert.Equal(t, []string{"allot-queue-a", "allot-tenant-team", "allot-tenant-unit"}, r.allots(t))
	assert.Equal(t, `allot-tenant-unit {"nvidia.com/gpu":"8"} {"nvidia.com/gpu":"6"} {"nvidia.com/gpu":"3"} ["default"]`,
		r.field(t, "allot-queue-a", ".spec.parent} {.spec.capability} {.spec.deserved} {.spec.guarantee.resource} {..requiredDuringSchedulingIgnoredDuringExecution"))
	assert.Equal(t, "east default default shared", r.nodeGroups(t))
}

func (r *rig) nodeGroups(t *testing.T) string {
	t.Helper()
	return r.kubectl(t, "", "get", "nodes", "east-1", "gpu-1", "gpu-2", "shared-1", "--output", `jsonpath={.items[*].metadata.labels.volcano\.sh/nodegroup-name}`)
}

func (r *rig) testZeros(t *testing.T) {
	none := domain.Allocation{Max: domain.Shares{domain.CPU: {}, domain.GPU: {}, domain.SharedGPU: {}}}
	r.enforce(t, domain.Plan{Pools: pools, Queues: queues{"a": queueIn(domain.RootTenant, "shared", none)}})
	assert.JSONEq(t, `{"cpu": "1m", "nvidia.com/gpu": "0", "volcano.sh/vgpu-memory": "0", "volcano.sh/vgpu-number": "0"}`, r.field(t, "allot-queue-a--shared", ".spec.capability"))

	r.enforce(t, domain.Plan{Pools: pools, Queues: queues{"a": queueIn(domain.RootTenant, "shared", domain.Allocation{})}})
	assert.JSONEq(t, `{}`, r.field(t, "allot-queue-a--shared", ".spec.capability"))
}

func (r *rig) testDrift(t *testing.T) {
	plan := teamPlan("team", 4)
	for change, command := range map[string][]string{
		"spec.capability.nvidia.com/gpu was changed": {"patch", "queue", "allot-queue-a", "--type=merge", `--patch={"spec":{"capability":{"nvidia.com/gpu":"5"}}}`},
		"spec.capability.cpu was changed":            {"patch", "queue", "allot-queue-a", "--type=merge", `--patch={"spec":{"capability":{"cpu":"1"}}}`},
		"closed":                                     {"patch", "queue", "allot-queue-a", "--type=merge", "--subresource=status", `--patch={"status":{"state":"Closed"}}`},
		"deleted":                                    {"delete", "queue", "allot-queue-a"},
	} {
		r.enforce(t, plan)
		r.kubectl(t, "", command...)
		r.await(t, func(c *assert.CollectT, _ domain.ApplyReport, _ *domain.State) {
			assert.Contains(c, r.repaired, domain.Drift{Object: "Queue allot-queue-a", Queue: "a", Change: change})
		})
		assert.JSONEq(t, `{"nvidia.com/gpu": "6"}`, r.field(t, "allot-queue-a", ".spec.capability"))
		assert.NotEqual(t, "Closed", r.field(t, "allot-queue-a", ".status.state"))
	}
}

func queueManifest(name, spec string) string {
	return "{apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: " + name + "}, spec: {" + spec + "}}"
}

func (r *rig) give(t *testing.T, manifest string) {
	t.Helper()
	r.kubectl(t, "---\n"+manifest, "create", "--validate=false", "--filename", "-")
}

func (r *rig) testClash(t *testing.T) {
	r.give(t, queueManifest("allot-queue-b", "capability: {cpu: 3}"))
	defer r.kubectl(t, "", "delete", "queue", "allot-queue-b")
	plan := teamPlan("team", 4)
	plan.Queues["b"] = queueIn(domain.RootTenant, domain.DefaultPool, domain.Allocation{})
	r.plan = plan.Tidy()
	r.await(t, func(c *assert.CollectT, report domain.ApplyReport, _ *domain.State) {
		assert.Equal(c, map[string]string{"b": "name clash: Queue allot-queue-b exists and is not Allot's; rename or delete it"}, report.Failed)
	})
	assert.Equal(t, "3", r.field(t, "allot-queue-b", ".spec.capability.cpu"))
}

func (r *rig) testAccount(t *testing.T) {
	r.give(t, queueManifest("theirs", ""))
	defer r.kubectl(t, "", "delete", "queue", "theirs")
	for refusal, command := range map[string][]string{
		"Allot writes only its own Queues":    {"delete", "queue", "theirs", "--dry-run=server"},
		"Allot only labels and cordons nodes": {"taint", "node", "gpu-1", "a=b:NoExecute", "--dry-run=server"},
		`cannot list resource "configmaps"`:   {"get", "configmaps"},
		`cannot list resource "secrets"`:      {"get", "secrets"},
	} {
		assert.EventuallyWithT(t, func(c *assert.CollectT) {
			_, err := r.Kubectl(t.Context(), nil, append(command, "--as", "system:serviceaccount:allot-system:allot")...)
			assert.ErrorContains(c, err, refusal)
		}, conformance.Timeout, conformance.Tick)
	}
}

// testAway stops Volcano, though not the API server, which then refuses every Queue for want of the webhook.
func (r *rig) testAway(t *testing.T) {
	r.enforce(t, teamPlan("team", 4))
	r.volcano.Stop()
	r.plan = teamPlan("other", 6).Tidy()
	r.await(t, func(c *assert.CollectT, report domain.ApplyReport, _ *domain.State) {
		assert.Contains(c, report.Failed["a"], `failed calling webhook`)
	})
	assert.Equal(t, []string{"allot-queue-a", "allot-tenant-team", "allot-tenant-unit"}, r.allots(t))
	require.NoError(t, r.volcano.Start(t.Context()))
	r.enforce(t, r.plan)
	assert.Equal(t, []string{"allot-queue-a", "allot-tenant-other", "allot-tenant-unit"}, r.allots(t))
}

func (r *rig) testAdoption(t *testing.T) {
	r.enforce(t, teamPlan("team", 4))
	_, state := r.round(t.Context(), t)
	existing := func() domain.Plan {
		files, err := r.scheduler.Existing(t.Context())
		require.NoError(t, err)
		imported, err := volcano.Dialect{}.Import(files, state.Inventory)
		require.NoError(t, err)
		return imported.Plan
	}
	own := existing().Queues["a"]
	assert.Equal(t, []string{ann}, own.Members)
	assert.Equal(t, "unit", own.Tenant)
	assert.Equal(t, gpus(4), own.Allocations[domain.DefaultPool].Min)

	r.give(t, queueManifest("theirs", "capability: {nvidia.com/gpu: 3}, affinity: {nodeGroupAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [shared]}}"))
	defer r.kubectl(t, "", "delete", "queue", "theirs")
	theirs := existing()
	assert.NotContains(t, theirs.Queues, "a")
	assert.Equal(t, domain.Limits{domain.GPU: domain.LimitOf(3)}, theirs.Queues["theirs"].Quota)

	require.NoError(t, r.scheduler.Uninstall(t.Context()))
	assert.Empty(t, r.allots(t))
	assert.Empty(t, r.kubectl(t, "", "get", "rolebindings,validatingadmissionpolicies,validatingadmissionpolicybindings", "-A", "-o", "name", "-l", "app.kubernetes.io/managed-by=allot"))
	assert.Equal(t, "east racked shared", r.nodeGroups(t), "an admin's label stays or returns, and one that another Queue needs stays")
}
