package volcano

import (
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/e2e/kubedriver"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
	"github.com/allot-project/allot/internal/cluster/volcano"
)

// startJob writes a Job, its PodGroup and its pod as Volcano's controller would, and binds the pod as its scheduler would.
func (r *rig) startJob(t *testing.T, name, seconds string, exitCode int) {
	metadata := fmt.Sprintf("name: %s, namespace: %s", name, owned.Namespace(ann))
	r.give(t, "{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, metadata: {"+metadata+"}, spec: {queue: allot-queue-a}}")
	uid := r.kubectl(t, "", "get", "jobs.batch.volcano.sh", name, "--namespace", owned.Namespace(ann), "--output", "jsonpath={.metadata.uid}")
	owner := fmt.Sprintf("ownerReferences: [{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, name: %s, uid: %s, controller: true}]", name, uid)
	r.give(t, "{apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup, metadata: {"+metadata+", "+owner+"}, spec: {queue: allot-queue-a, minMember: 1}}")
	r.give(t, fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {%s, %s, annotations: {scheduling.k8s.io/group-name: %s}}, spec: {schedulerName: volcano,
 containers: [{name: main, image: busybox, command: [sleep, %q], env: [{name: EXIT_CODE, value: "%d"}], resources: {limits: {nvidia.com/gpu: 1}}}]}}`,
		metadata, owner, name, seconds, exitCode))
	r.give(t, "{apiVersion: v1, kind: Binding, metadata: {"+metadata+"}, target: {name: gpu-1}}")
}

func TestExitsStopsAndLogs(t *testing.T) {
	ctx, r, namespace := t.Context(), newRig(t, ownCluster(t)), owned.Namespace(ann)
	require.NoError(t, r.StartControllers("garbage-collector-controller"))
	require.NoError(t, kubedriver.PlayKubelets(ctx, r.Client))
	require.NoError(t, kubedriver.ServeLogs(ctx, r.Client))
	r.give(t, "{apiVersion: v1, kind: Namespace, metadata: {name: team}}")
	a := queueIn(domain.RootTenant, domain.DefaultPool, domain.Allocation{})
	a.Namespaces = []string{"team"}
	r.enforce(t, domain.Plan{Queues: queues{"a": a}})
	in := func(args ...string) { r.kubectl(t, "", append(args, "--namespace", namespace)...) }
	exits := map[string]domain.Exit{}
	awaitExit := func(name string) domain.Exit {
		r.await(t, func(c *assert.CollectT, _ domain.ApplyReport, state *domain.State) {
			require.NoError(c, r.scheduler.Exits(ctx, state, time.Time{}, func(told []domain.Exit) error {
				for _, exit := range told {
					exits[exit.Job.Name] = exit
				}
				return nil
			}))
			assert.Contains(c, exits, name)
		})
		require.Len(t, exits[name].Job.Placed, 1)
		assert.Equal(t, domain.Placed{Node: "gpu-1", Pool: domain.DefaultPool, Pods: 1, Requests: domain.Amounts{domain.GPU: 1}}, exits[name].Job.Placed[0])
		return exits[name]
	}

	r.startJob(t, "fails", "1", 3) // no round sees it
	in("wait", "pod/fails", "--for", "jsonpath={.status.phase}=Failed")
	in("delete", "jobs.batch.volcano.sh", "fails")
	failed := awaitExit("fails")
	assert.Equal(t, domain.Failed, failed.Outcome)
	assert.Contains(t, failed.Reason, "exited with code 3")

	r.startJob(t, "borrows", "infinity", 0)
	r.startJob(t, "stays", "infinity", 0)
	var state *domain.State
	r.await(t, func(c *assert.CollectT, _ domain.ApplyReport, now *domain.State) {
		state = now
		require.Len(c, now.Jobs, 2)
		assert.EqualValues(c, 2, now.Jobs[0].RunningPods+now.Jobs[1].RunningPods)
	})
	borrows, stays := state.Jobs[0], state.Jobs[1]
	in("patch", "pod", "borrows", "--subresource", "status", "--patch", `{"status": {"conditions": [
		{"type": "Ready", "status": "False", "reason": "Evict", "message": "Pod is evicted, because of reclaim"},
		{"type": "DisruptionTarget", "status": "True", "reason": "PreemptionByScheduler"}]}}`)
	in("delete", "pod", "borrows")
	evicted := awaitExit("borrows")
	assert.Equal(t, &domain.Eviction{Cause: domain.EvictedForFairShare}, evicted.Eviction)
	assert.Equal(t, []any{borrows.Key(), borrows.Started, domain.Outcome("")}, []any{evicted.Job.Key(), evicted.Job.Started, evicted.Outcome})

	kubeconfig, err := controlplane.Kubeconfig(r.Account)
	require.NoError(t, err)
	control, err := volcano.Dialect{}.Control(clusterName, domain.Origin{Kubeconfig: kubeconfig})
	require.NoError(t, err)
	log, err := control.ReadLog(ctx, state, []domain.Job{stays}, cluster.LogRequest{Name: "stays/main"})
	require.NoError(t, err)
	defer log.Close()
	text, err := io.ReadAll(log)
	require.NoError(t, err)
	assert.Contains(t, string(text), "stays/main line 1\n")
	_, err = control.ReadLog(ctx, state, []domain.Job{borrows}, cluster.LogRequest{Name: "stays/main"})
	require.ErrorIs(t, err, domain.ErrNotFound)

	earlier := stays
	earlier.Object = "of-an-earlier-job"
	require.ErrorIs(t, control.Act(ctx, state, domain.Work{Job: &earlier}, domain.JobAction{Verb: domain.StopJob}), domain.ErrStale)
	in("get", "jobs.batch.volcano.sh", "stays")
	require.ErrorContains(t, control.Act(ctx, state, domain.Work{Job: &stays}, domain.JobAction{Verb: domain.HoldJob}), "cannot hold")
	require.NoError(t, control.Act(ctx, state, domain.Work{Job: &stays}, domain.JobAction{Verb: domain.StopJob}))
	assert.Equal(t, domain.Stopped, awaitExit("stays").Outcome)
	in("wait", "pod/stays", "--for", "delete")

	const account = "system:serviceaccount:allot-system:allot"
	mayRead := func(namespace string) bool {
		_, err := r.Kubectl(ctx, nil, "auth", "can-i", "get", "pods", "--subresource", "log", "--as", account, "--namespace", namespace)
		return err == nil
	}
	assert.True(t, mayRead("team"))
	r.enforce(t, domain.Plan{Queues: queues{"a": queueIn(domain.RootTenant, domain.DefaultPool, domain.Allocation{})}})
	for _, elsewhere := range []string{"team", "kube-system"} {
		assert.EventuallyWithT(t, func(c *assert.CollectT) {
			assert.False(c, mayRead(elsewhere))
			_, err := r.Kubectl(ctx, nil, "create", "rolebinding", "allot-volcano-jobs", "--clusterrole", "allot-volcano-jobs", "--user", account,
				"--as", account, "--namespace", elsewhere, "--dry-run=server")
			assert.ErrorContains(c, err, "Allot takes")
		}, conformance.Timeout, conformance.Tick)
	}
}
