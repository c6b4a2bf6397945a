package yunikorn

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/e2e/kubedriver"
	"github.com/allot-project/allot/internal/cluster/yunikorn"
)

const markedQueue = `{"queuename": "root", "children": [{"queuename": "root.a", "properties": {"allot.owner": "lab/queue/a", "allot.path": "root.a"}}]}`

// boundFile has the placement rules that the manual advises.
const boundFile = `partitions: [{name: default, placementrules: [{name: provided}, {name: tag, value: namespace.parentqueue}],
  queues: [{name: root, queues: [{name: a, submitacl: ann}]}]}]`

// startPod creates a pod as YuniKorn's admission controller and scheduler would leave it, and returns its UID.
func (r *rig) startPod(t *testing.T, name, app, user, seconds string, exitCode int) string {
	r.kubectl(t, fmt.Sprintf(`---
{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {applicationId: %s}, annotations: {yunikorn.apache.org/user.info: '{"user": %q}'}},
 spec: {schedulerName: yunikorn, nodeName: gpu-1,
  containers: [{name: main, image: busybox, command: [sleep, %q], env: [{name: EXIT_CODE, value: "%d"}], resources: {limits: {nvidia.com/gpu: 1}}}]}}`,
		name, app, user, seconds, exitCode), "create", "--validate=false", "--filename", "-")
	return r.kubectl(t, "", "get", "pod", name, "--output", "jsonpath={.metadata.uid}")
}

func TestExitsStopsAndLogs(t *testing.T) {
	ctx, r := t.Context(), newRig(t, controlplane.New(t))
	require.NoError(t, r.AddNodes(ctx, []conformance.Node{conformance.GPUNode("gpu-1", nil)}))
	require.NoError(t, kubedriver.PlayKubelets(ctx, r.Client))
	require.NoError(t, kubedriver.ServeLogs(ctx, r.Client))
	api := &standIn{replies: map[string]string{"active": "[]", "completed": "[]", "queues": markedQueue, "config": boundFile}}
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	settings := domain.SchedulerSettings{URL: server.URL}
	scheduler := r.connect(t, settings)
	state := stateOf(domain.Plan{Queues: map[string]domain.Queue{"a": {Allocations: domain.Allocations{domain.DefaultPool: {}}}}}.Tidy(), r.inventory(t, scheduler))
	submitted := time.Now().UnixNano()
	app := func(id string, pods ...string) string {
		for i, uid := range pods {
			pods[i] = fmt.Sprintf(`{"allocationKey": %q, "nodeId": "gpu-1", "priority": "0", "allocationTags": {"kubernetes.io/meta/namespace": "default"}}`, uid)
		}
		return fmt.Sprintf(`{"applicationID": %q, "queueName": "root.a", "user": "ann", "submissionTime": %d, "allocations": [%s]}`, id, submitted, strings.Join(pods, ","))
	}
	exits := map[string]domain.Exit{}
	awaitExit := func(id string) domain.Exit {
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			require.NoError(c, scheduler.Exits(ctx, state, time.Time{}, func(told []domain.Exit) error {
				for _, exit := range told {
					exits[exit.Job.ID] = exit
				}
				return nil
			}))
			assert.Contains(c, exits, id)
		}, conformance.Timeout, conformance.Tick)
		require.Len(t, exits[id].Job.Placed, 1)
		assert.Equal(t, "gpu-1", exits[id].Job.Placed[0].Node)
		return exits[id]
	}

	r.startPod(t, "brief", "brief", "ann", "0", 0)
	r.startPod(t, "fails", "fails", "ann", "0", 3)
	long := r.startPod(t, "long", "long", "ann", "infinity", 0)
	r.startPod(t, "lookalike", "long", "eve", "0", 0)
	r.kubectl(t, "", "wait", "pod/fails", "--for", "jsonpath={.status.phase}=Failed")
	r.kubectl(t, "", "wait", "pod/lookalike", "--for", "jsonpath={.status.phase}=Succeeded")
	api.answer("active", "["+app("brief")+","+app("fails")+","+app("long", long)+"]") // no read has seen the first two with a pod
	assert.Equal(t, domain.Succeeded, awaitExit("brief").Outcome)
	assert.NotContains(t, exits, "fails", "it may yet be tried again")
	api.answer("active", "["+app("long", long)+"]")
	assert.Contains(t, awaitExit("fails").Reason, "exited with code 3")

	jobs, err := scheduler.Jobs(state)
	require.NoError(t, err)
	require.Len(t, jobs, 1)
	kubeconfig, err := controlplane.Kubeconfig(r.Account)
	require.NoError(t, err)
	control, err := yunikorn.Dialect{}.Control("lab", domain.Origin{Kubeconfig: kubeconfig, Settings: settings})
	require.NoError(t, err)
	_, err = control.Logs(ctx, state, jobs)
	require.ErrorContains(t, err, "binds its ClusterRole allot-yunikorn-jobs")
	r.kubectl(t, "", "create", "rolebinding", "allot-jobs", "--clusterrole", "allot-yunikorn-jobs", "--serviceaccount", "allot-system:allot")
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		names, err := control.Logs(ctx, state, jobs)
		require.NoError(c, err)
		assert.Equal(c, []string{"long/main"}, names)
	}, conformance.Timeout, conformance.Tick)

	require.NoError(t, control.Act(ctx, state, domain.Work{Job: &jobs[0]}, domain.JobAction{Verb: domain.StopJob}))
	r.kubectl(t, "", "wait", "pod/long", "--for", "jsonpath={.status.phase}=Failed")
	api.answer("active", "[]")
	stopped := awaitExit("long")
	assert.Equal(t, []any{jobs[0].Key(), jobs[0].Started, domain.Stopped}, []any{stopped.Job.Key(), stopped.Job.Started, stopped.Outcome})

	r.startPod(t, "missed", "missed", "ann", "0", 3)
	r.kubectl(t, "", "wait", "pod/missed", "--for", "jsonpath={.status.phase}=Failed")
	api.answer("completed", fmt.Sprintf(`[{"applicationID": "missed", "queueName": "root.a", "user": "ann", "submissionTime": %d, "finishedTime": %d}]`,
		submitted, time.Now().UnixNano()))
	scheduler = r.connect(t, settings) // as after downtime: no list of active applications has had it
	missed := awaitExit("missed")
	assert.Equal(t, []any{"a", "ann", domain.Failed, true}, []any{missed.Job.Queue, missed.Job.User, missed.Outcome, missed.Surmised})

	r.startPod(t, "forgotten", "forgotten", "ann", "0", 0)
	r.kubectl(t, "", "label", "pod", "forgotten", "queue=root.a")
	r.kubectl(t, "", "wait", "pod/forgotten", "--for", "jsonpath={.status.phase}=Succeeded")
	scheduler = r.connect(t, settings) // as if YuniKorn had restarted too
	left := awaitExit("forgotten")
	assert.Equal(t, []any{"a", "ann", domain.Succeeded, true}, []any{left.Job.Queue, left.Job.User, left.Outcome, left.Surmised})

	r.startPod(t, "bound", "bound", "ann", "0", 0)
	r.kubectl(t, "", "annotate", "namespace", "default", "yunikorn.apache.org/parentqueue=root.a")
	r.kubectl(t, "", "wait", "pod/bound", "--for", "jsonpath={.status.phase}=Succeeded")
	api.answer("config", "")
	scheduler = r.connect(t, settings)
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.ErrorContains(c, scheduler.Exits(ctx, state, time.Time{}, func([]domain.Exit) error { return nil }), "The file is empty")
	}, conformance.Timeout, conformance.Tick)
	api.answer("config", boundFile)
	assert.Equal(t, "a", awaitExit("bound").Job.Queue, "its pod names no queue, and the rules could not be read at first")

	api.answer("completed", "not JSON")
	scheduler = r.connect(t, settings)
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.ErrorContains(c, scheduler.Exits(ctx, state, time.Time{}, func([]domain.Exit) error { return nil }), "does not answer as YuniKorn does")
	}, conformance.Timeout, conformance.Tick, "or the worker would never ask for that time again")
}

// After a restart, YuniKorn lists no application at first, and then each as new.
func TestJobsOutlastARestartOfYuniKorn(t *testing.T) {
	const listed = `[{"applicationID": "waits", "queueName": "root.a", "submissionTime": 1, "requests": [{"allocationKey": "1"}]},
		{"applicationID": "goes", "queueName": "root.a", "submissionTime": 1, "requests": [{"allocationKey": "2"}]}]`
	r := newRig(t, controlplane.New(t))
	r.kubectl(t, "", "run", "waits", "--image", "busybox", "--labels", "applicationId=waits", "--overrides", `{"spec": {"schedulerName": "yunikorn"}}`)
	api := &standIn{replies: map[string]string{"active": listed, "completed": "[]", "queues": markedQueue}}
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	scheduler := r.connect(t, domain.SchedulerSettings{URL: server.URL})
	state := stateOf(domain.Plan{Queues: map[string]domain.Queue{"a": {Allocations: domain.Allocations{domain.DefaultPool: {}}}}}.Tidy(), domain.Inventory{})
	jobs, err := scheduler.Jobs(state)
	require.NoError(t, err)
	require.Len(t, jobs, 2)

	api.answer("active", `[{"applicationID": "waits", "queueName": "root.a", "submissionTime": 2, "applicationState": "New"}]`)
	var ended []string
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		require.NoError(c, scheduler.Exits(t.Context(), state, time.Time{}, func(told []domain.Exit) error {
			for _, exit := range told {
				ended = append(ended, exit.Job.ID)
			}
			return nil
		}))
		assert.NotEmpty(c, ended)
	}, conformance.Timeout, conformance.Tick)
	assert.Equal(t, []string{"goes"}, ended)
	left, err := scheduler.Jobs(state.WithJobs(jobs))
	require.NoError(t, err)
	assert.Equal(t, jobs[1:], left)
}
