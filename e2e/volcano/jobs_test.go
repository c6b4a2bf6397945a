package volcano

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
	"github.com/allot-project/allot/internal/cluster/volcano"
)

func TestJobs(t *testing.T) {
	r := newRig(t)
	plan := domain.Plan{Pools: pools, Queues: queues{
		"a": queueIn(domain.RootTenant, domain.DefaultPool, domain.Allocation{Max: gpus(1)}),
		"b": queueIn(domain.RootTenant, "shared", domain.Allocation{}),
		"c": {Tenant: domain.RootTenant, Members: []string{ann}, State: domain.QueueDraining, Allocations: domain.Allocations{"east": {}}},
		"d": {Tenant: domain.RootTenant, Members: []string{bob}, Allocations: domain.Allocations{"east": {}}},
	}}
	r.enforce(t, plan)
	t.Run("who may submit what", r.testAdmission)
	t.Run("the manifests are what is applied", r.testManifests)
	t.Run("the scheduler's configuration", r.testConfiguration)
	t.Run("usage, and a queue that is deleted under its jobs", r.testUsage)
}

func (r *rig) testAdmission(t *testing.T) {
	_, state := r.round(t.Context(), t)
	sample, err := volcano.Dialect{}.SampleJob(state, "b", ann)
	require.NoError(t, err)
	const notOpen = "spec.queue must name a queue that " + ann + " is a member of and that is not draining: allot-queue-a, allot-queue-b--shared"
	for _, c := range []struct{ user, old, edited, refusal string }{
		{ann, "queue: allot-queue-b--shared", "queue: allot-queue-c--east", notOpen},
		{ann, "queue: allot-queue-b--shared", "queue: allot-queue-d--east", notOpen},
		{ann, "queue: allot-queue-b--shared", "", notOpen},
		{bob, "", "", `cannot create resource "jobs"`},
		{ann, "schedulerName: volcano", "schedulerName: default-scheduler", "only Volcano may place pods here"},
		{ann, "restartPolicy: Never", "nodeName: gpu-1", "only Volcano may place pods here"},
		{ann, "metadata:", "metadata:\n  annotations: {volcano.sh/preemptable: 'false'}", "must be able to take back"},
		{ann, "restartPolicy: Never", "priorityClassName: system-node-critical", "any system priority class"},
		{ann, "schedulerName: volcano", "priorityClassName: system-node-critical", "any system priority class"},
		{ann, "volcano.sh/vgpu-memory", "volcano.sh/vgpu-cores", "must also set the limit volcano.sh/vgpu-memory"},
		{ann, "", "", ""},
	} {
		require.EventuallyWithT(t, func(collect *assert.CollectT) {
			job := strings.Replace(sample, c.old, c.edited, 1)
			_, err := r.Kubectl(t.Context(), []byte(job), "create", "--as", c.user, "--dry-run=server", "--filename", "-")
			if c.refusal == "" {
				assert.NoError(collect, err)
			} else {
				assert.ErrorContains(collect, err, c.refusal)
			}
		}, conformance.Timeout, conformance.Tick, "%q", c.edited)
	}
}

func (r *rig) testManifests(t *testing.T) {
	_, state := r.round(t.Context(), t)
	file, err := volcano.Dialect{}.Manifests(t.Context(), state)
	require.NoError(t, err)
	// diff fails on any difference, so this also holds the members' role against deploy/rbac-volcano.yaml.
	assert.Empty(t, r.kubectl(t, string(file), "diff", "--server-side", "--field-manager", owned.FieldManager, "--filename", "-"))
}

func (r *rig) testConfiguration(t *testing.T) {
	warns := func(about string) {
		t.Helper()
		r.await(t, func(c *assert.CollectT, report domain.ApplyReport, _ *domain.State) {
			assert.Contains(c, strings.Join(report.Warnings, "\n"), about)
		})
	}
	r.await(t, func(c *assert.CollectT, report domain.ApplyReport, _ *domain.State) {
		assert.Empty(c, report.Warnings)
		assert.Empty(c, report.Pending)
	})
	r.kubectl(t, "", "delete", "configmap", "volcano-scheduler-configmap", "--namespace=volcano-system")
	warns("there is no ConfigMap `volcano-scheduler-configmap`")
	r.kubectl(t, "", "create", "configmap", "volcano-scheduler-configmap", "--from-literal", "volcano-scheduler.conf=tiers: [{plugins: [{name: proportion}]}]")
	warns("use the plugin `capacity` in place of `proportion`")
}

func (r *rig) testUsage(t *testing.T) {
	r.submit(t, "a", "first", 1, "infinity", 0)
	r.awaitPod(t, "first", "create", "condition=Ready")
	r.submit(t, "a", "second", 1, "infinity", 0)
	r.await(t, func(c *assert.CollectT, _ domain.ApplyReport, state *domain.State) {
		require.Len(c, state.Jobs, 2)
		first, second := state.Jobs[0], state.Jobs[1]
		assert.Equal(c, map[string]domain.Amounts{domain.DefaultPool: {domain.GPU: 1}}, first.Charged)
		assert.Equal(c, ann, first.User)
		assert.Equal(c, domain.Amounts{domain.GPU: 1}, second.Requests)
		assert.Contains(c, second.Message, "1/1 tasks in gang unschedulable")
		assert.Equal(c, explain.WaitQueueMaximum, explain.WhyWaits(state, *second, volcano.Dialect{}.Forecast(state), func(domain.Holder) bool { return true })[0].Kind)
	})
	require.ErrorIs(t, r.scheduler.Uninstall(t.Context()), domain.ErrInUse)

	r.enforce(t, domain.Plan{})
	assert.Equal(t, []string{"allot-queue-a"}, r.allots(t))
	assert.JSONEq(t, `["allot.held"]`, r.field(t, "allot-queue-a", "..requiredDuringSchedulingIgnoredDuringExecution"))
	r.kubectl(t, "", "delete", "jobs.batch.volcano.sh", "--all", "--namespace", owned.Namespace(ann))
	r.await(t, func(c *assert.CollectT, _ domain.ApplyReport, _ *domain.State) { assert.Empty(c, r.allots(t)) })
}
