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

// submit creates a Job of ann's with one pod for node gpu-1, which sleeps and then exits.
func (r *rig) submit(t *testing.T, queue, name string, gpus int, seconds string, exitCode int) {
	t.Helper()
	r.give(t, fmt.Sprintf(`{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, metadata: {name: %s, namespace: %s}, spec: {queue: allot-queue-%s,
 tasks: [{name: main, replicas: 1, template: {spec: {restartPolicy: Never, nodeSelector: {kubernetes.io/hostname: gpu-1},
 containers: [{name: main, image: busybox, command: [sleep, %q], env: [{name: EXIT_CODE, value: "%d"}], resources: {limits: {nvidia.com/gpu: %d}}}]}}}]}}`,
		name, owned.Namespace(ann), queue, seconds, exitCode, gpus))
}

// awaitPod waits for the pod of such a Job to meet kubectl's conditions, one after the other.
func (r *rig) awaitPod(t *testing.T, job string, conditions ...string) {
	t.Helper()
	for _, condition := range conditions {
		r.kubectl(t, "", "wait", "pod/"+job+"-main-0", "--namespace", owned.Namespace(ann), "--for", condition, "--timeout", conformance.Timeout.String())
	}
}

func TestExitsStopsAndLogs(t *testing.T) {
	ctx, r, namespace := t.Context(), newRig(t), owned.Namespace(ann)
	require.NoError(t, kubedriver.ServeLogs(ctx, r.Client))
	r.give(t, "{apiVersion: v1, kind: Namespace, metadata: {name: team}}")
	a := queueIn(domain.RootTenant, domain.DefaultPool, domain.Allocation{})
	a.Namespaces = []string{"team"}
	r.enforce(t, domain.Plan{Queues: queues{
		"a": a, "owner": queueIn(domain.RootTenant, domain.DefaultPool, domain.Allocation{Min: gpus(8)}),
	}})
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

	r.submit(t, "a", "fails", 1, "1", 3) // no round sees it
	r.awaitPod(t, "fails", "create", "jsonpath={.status.phase}=Failed")
	in("delete", "jobs.batch.volcano.sh", "fails")
	failed := awaitExit("fails")
	assert.Equal(t, domain.Failed, failed.Outcome)
	assert.Contains(t, failed.Reason, "exited with code 3")

	r.submit(t, "a", "missed", 1, "1", 0)
	r.awaitPod(t, "missed", "create", "jsonpath={.status.phase}=Succeeded")
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.NotContains(c, r.kubectl(t, "", "get", "podgroups", "--namespace", namespace, "--output=name"), "missed")
	}, conformance.Timeout, conformance.Tick)
	r.connect(t) // as after downtime
	missed := awaitExit("missed")
	assert.Equal(t, []any{"a", ann, domain.Succeeded, true}, []any{missed.Job.Queue, missed.Job.User, missed.Outcome, missed.Surmised})

	r.submit(t, "a", "borrows", 1, "infinity", 0)
	r.submit(t, "owner", "stays", 1, "infinity", 0)
	var state *domain.State
	r.await(t, func(c *assert.CollectT, _ domain.ApplyReport, now *domain.State) {
		state = now
		require.Len(c, now.Jobs, 2)
		assert.EqualValues(c, 2, now.Jobs[0].RunningPods+now.Jobs[1].RunningPods)
	})
	borrows, stays := *state.Jobs[0], *state.Jobs[1]
	r.submit(t, "owner", "takes", 7, "infinity", 0)
	evicted := awaitExit("borrows")
	assert.Equal(t, &domain.Eviction{Cause: domain.EvictedForFairShare}, evicted.Eviction)
	assert.Equal(t, []any{borrows.Key(), borrows.Started, domain.Outcome("")}, []any{evicted.Job.Key(), evicted.Job.Started, evicted.Outcome})

	kubeconfig, err := controlplane.Kubeconfig(r.Account)
	require.NoError(t, err)
	control, err := volcano.Dialect{}.Control(clusterName, domain.Origin{Kubeconfig: kubeconfig})
	require.NoError(t, err)
	log, err := control.ReadLog(ctx, state, []domain.Job{stays}, cluster.LogRequest{Name: "stays-main-0/main"})
	require.NoError(t, err)
	defer log.Close()
	text, err := io.ReadAll(log)
	require.NoError(t, err)
	assert.Contains(t, string(text), "stays-main-0/main line 1\n")
	_, err = control.ReadLog(ctx, state, []domain.Job{borrows}, cluster.LogRequest{Name: "stays-main-0/main"})
	require.ErrorIs(t, err, domain.ErrNotFound)

	earlier := stays
	earlier.Object = "of-an-earlier-job"
	require.ErrorIs(t, control.Act(ctx, state, domain.Work{Job: &earlier}, domain.JobAction{Verb: domain.StopJob}), domain.ErrStale)
	in("get", "jobs.batch.volcano.sh", "stays")
	require.ErrorContains(t, control.Act(ctx, state, domain.Work{Job: &stays}, domain.JobAction{Verb: domain.HoldJob}), "cannot hold")
	require.NoError(t, control.Act(ctx, state, domain.Work{Job: &stays}, domain.JobAction{Verb: domain.StopJob}))
	assert.Equal(t, domain.Stopped, awaitExit("stays").Outcome)
	r.awaitPod(t, "stays", "delete")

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
