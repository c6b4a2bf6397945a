//go:build yunikorn

package yunikorn

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/kubedriver"
)

const clusterPath = "/clusters/lab"

// lab is Allot on a node of 8 GPUs, all of which are the minimum of queue "b". Ann is a member of that and of "a".
type lab struct {
	*liveRig
	server *allottest.Server
	admin  *allottest.Client
}

func newLab(t *testing.T) *lab {
	ctx, l := t.Context(), &lab{liveRig: newLiveRig(t), server: allottest.New(t)}
	require.NoError(t, l.AddNodes(ctx, []conformance.Node{conformance.GPUNode("gpu-1", nil)}))
	require.NoError(t, kubedriver.PlayKubelets(ctx, l.Client))
	require.NoError(t, l.StartControllers("job-controller", "garbage-collector-controller"))
	l.kubectl(t, "", "create", "rolebinding", "allot-jobs", "--clusterrole", "allot-yunikorn-jobs", "--serviceaccount", "allot-system:allot")
	var err error
	l.admin, err = l.server.Admin(ctx)
	require.NoError(t, err)
	require.NoError(t, l.Connect(ctx, l.admin, "lab"))
	eventually(t, func(c *assert.CollectT) { l.read(c, "/nodes/gpu-1", new(any)) })

	l.post(t, "/users", "username=ann&password=long+enough&role=user")
	for _, queue := range []string{"a", "b"} {
		l.post(t, clusterPath+"/queues", "cpu=1000&memory=10000&gpu_mode=unlimited&users=ann&name="+queue)
	}
	l.post(t, clusterPath+"/pools/default/queues/b", "min.gpu=8")
	l.post(t, clusterPath+"/enforcement", "enforce=on")
	eventually(t, func(c *assert.CollectT) {
		page, err := l.admin.Page(ctx, clusterPath+"/queues/b")
		require.NoError(c, err)
		assert.EqualValues(c, domain.StatusApplied, page.Find("[data-status]").AttrOr("data-status", ""))
	})
	return l
}

func eventually(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, 2*conformance.Timeout, 10*conformance.Tick) // YuniKorn waits for half a minute at several steps
}

func (l *lab) post(t *testing.T, path, query string) {
	t.Helper()
	form, err := url.ParseQuery(query)
	require.NoError(t, err)
	require.NoError(t, l.admin.Post(t.Context(), path, form))
}

func (l *lab) read(t require.TestingT, path string, into any) {
	body, err := l.admin.Get(context.Background(), "/api/v1"+clusterPath+path)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(body, into))
}

// task is a Job of Ann's with one pod.
type task struct {
	name, queue, seconds    string
	gpus, exitCode, retries int
}

func (l *lab) run(t *testing.T, k task) {
	t.Helper()
	l.kubectl(t, fmt.Sprintf(`---
{apiVersion: batch/v1, kind: Job, metadata: {name: %[1]s}, spec: {
 backoffLimit: %[6]d,
 template: {
  metadata: {labels: {yunikorn.apache.org/app-id: %[1]s, yunikorn.apache.org/queue: root.%[2]s}, annotations: {yunikorn.apache.org/user.info: '{"user": "ann"}'}},
  spec: {schedulerName: yunikorn, restartPolicy: Never, containers: [{name: main, image: busybox, command: [sleep, %[3]q],
   env: [{name: EXIT_CODE, value: "%[4]d"}], resources: {limits: {nvidia.com/gpu: %[5]d}}}]}}}}`,
		k.name, k.queue, k.seconds, k.exitCode, k.gpus, k.retries), "create", "--validate=false", "--filename", "-")
}

// record and event are parts of the API's answer for one job.
type record struct {
	Key, Name, Queue, User, Reason string
	Outcome                        domain.Outcome
	Submitted, Placed, Ended       time.Time
	Nodes                          []struct{ Node string }
	Timeline                       []event
}

type event struct {
	Kind, Text string
	By         domain.JobRef
}

func (r record) evictions() []event {
	return domain.Keep(r.Timeline, func(e event) bool { return e.Kind == "evicted" })
}

// await waits until just one job has the name, listed or ended, and its record passes a check.
func (l *lab) await(t *testing.T, name string, check func(*assert.CollectT, record)) (job record) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		var listed, ended struct{ Items []struct{ Key, Name string } }
		l.read(c, "/jobs", &listed)
		l.read(c, "/job-records", &ended)
		named := slices.Compact(domain.Keep(slices.Concat(listed.Items, ended.Items), func(item struct{ Key, Name string }) bool { return item.Name == name }))
		require.Len(c, named, 1, "jobs named %s", name)
		job = record{}
		l.read(c, "/jobs/"+named[0].Key, &job)
		check(c, job)
	})
	return job
}

func (l *lab) awaitStart(t *testing.T, name string) record {
	t.Helper()
	return l.await(t, name, func(c *assert.CollectT, job record) { assert.NotEmpty(c, job.Nodes) })
}

func (l *lab) awaitEnd(t *testing.T, name string, outcome domain.Outcome, reason string) record {
	t.Helper()
	job := l.await(t, name, func(c *assert.CollectT, job record) {
		assert.Equal(c, outcome, job.Outcome, "%+v", job) // it is only gone while YuniKorn would still take another pod for it
		assert.Contains(c, job.Reason, reason, name)
	})
	assert.Equal(t, "ann", job.User, name)
	if assert.NotEmpty(t, job.Nodes, name) {
		assert.Equal(t, "gpu-1", job.Nodes[0].Node)
		assert.False(t, job.Placed.Before(job.Submitted) || job.Ended.Before(job.Placed), "%+v", job)
	}
	return job
}

func (l *lab) stop(t *testing.T, job record) {
	t.Helper()
	_, err := l.admin.PostJSON(t.Context(), "/api/v1"+clusterPath+"/jobs/"+job.Key+"/stop", "{}")
	require.NoError(t, err)
}

func TestJobRecords(t *testing.T) {
	l := newLab(t)
	t.Run("each end is recorded with its reason", l.testEnds)
	t.Run("a preemption names the job that it was for", l.testPreemption)
	t.Run("jobs live wholly while Allot is down", l.testDowntime)
	t.Run("a job keeps its record while YuniKorn restarts", l.testRestart)
	t.Run("both restart, and no job gains or lacks a record", l.testBothRestart)
}

func (l *lab) testEnds(t *testing.T) {
	l.run(t, task{name: "brief", queue: "a", gpus: 1, seconds: "0"})
	l.run(t, task{name: "fails", queue: "a", gpus: 1, seconds: "2", exitCode: 3})
	l.run(t, task{name: "stopped", queue: "a", gpus: 1, seconds: "infinity"})
	l.run(t, task{name: "deleted", queue: "a", gpus: 1, seconds: "infinity"})
	l.stop(t, l.awaitStart(t, "stopped"))
	l.awaitStart(t, "deleted")
	l.kubectl(t, "", "delete", "job", "deleted")

	for _, job := range []record{
		l.awaitEnd(t, "brief", domain.Succeeded, ""),
		l.awaitEnd(t, "fails", domain.Failed, "exited with code 3"),
		l.awaitEnd(t, "stopped", domain.Stopped, allottest.AdminName),
		l.awaitEnd(t, "deleted", domain.Stopped, "deleted"),
	} {
		assert.Empty(t, job.evictions(), job.Name)
	}
}

func (l *lab) testPreemption(t *testing.T) {
	l.run(t, task{name: "borrower", queue: "a", gpus: 8, seconds: "infinity", retries: 1})
	l.awaitStart(t, "borrower")
	l.run(t, task{name: "owner", queue: "b", gpus: 8, seconds: "5"})
	owner := l.awaitEnd(t, "owner", domain.Succeeded, "")
	borrower := l.await(t, "borrower", func(c *assert.CollectT, job record) {
		require.Len(c, job.evictions(), 1, "%+v", job)
		assert.Equal(c, domain.JobRef{Key: owner.Key, Name: "owner", Queue: "b"}, job.evictions()[0].By)
		assert.Contains(c, job.evictions()[0].Text, "guaranteed")
		assert.Empty(c, job.Outcome, "it runs again")
	})
	l.stop(t, borrower)
	assert.Len(t, l.awaitEnd(t, "borrower", domain.Stopped, allottest.AdminName).evictions(), 1)
}

func (l *lab) testDowntime(t *testing.T) {
	l.server.Stop()
	l.run(t, task{name: "unwatched", queue: "a", gpus: 1, seconds: "2", exitCode: 3})
	eventually(t, func(c *assert.CollectT) {
		completed, _, err := ask(t.Context(), "/applications/completed")
		require.NoError(c, err)
		assert.Contains(c, completed, `"unwatched"`)
	})
	l.run(t, task{name: "recent", queue: "b", gpus: 1, seconds: "2"}) // which YuniKorn will still list as active
	l.kubectl(t, "", "wait", "--for", "condition=Complete", "--timeout", conformance.Timeout.String(), "job/recent")
	require.NoError(t, l.server.Restart(t.Context()))

	assert.Equal(t, "a", l.awaitEnd(t, "unwatched", domain.Failed, "exited with code 3").Queue)
	assert.Equal(t, "b", l.awaitEnd(t, "recent", domain.Succeeded, "").Queue)
}

func (l *lab) testRestart(t *testing.T) {
	l.run(t, task{name: "lasting", queue: "a", gpus: 1, seconds: "infinity"})
	before := l.awaitStart(t, "lasting")
	l.run(t, task{name: "waiting", queue: "a", gpus: 8, seconds: "2"})
	waiting := l.await(t, "waiting", func(*assert.CollectT, record) {})
	for range 3 { // it lists no application for a moment, which a read may miss
		l.scheduler.Kill()
		l.startYuniKorn(t)
		eventually(t, func(c *assert.CollectT) {
			active, _, err := ask(t.Context(), "/applications/active")
			require.NoError(c, err)
			assert.Contains(c, active, `"waiting"`)
		})
	}
	l.run(t, task{name: "later", queue: "a", gpus: 1, seconds: "2"})
	l.awaitEnd(t, "later", domain.Succeeded, "")

	after := l.awaitStart(t, "lasting")
	assert.Equal(t, before, after)
	assert.Empty(t, l.await(t, "waiting", func(*assert.CollectT, record) {}).Outcome)
	l.stop(t, after)
	l.awaitEnd(t, "lasting", domain.Stopped, allottest.AdminName)
	assert.Equal(t, waiting.Key, l.awaitEnd(t, "waiting", domain.Succeeded, "").Key)
}

func (l *lab) testBothRestart(t *testing.T) {
	restartYuniKorn := func() {
		l.scheduler.Kill()
		l.startYuniKorn(t)
		eventually(t, func(c *assert.CollectT) {
			active, _, err := ask(t.Context(), "/applications/active")
			require.NoError(c, err)
			assert.Contains(c, active, `"retried"`)
		})
	}
	l.run(t, task{name: "retried", queue: "a", gpus: 1, seconds: "infinity", retries: 1})
	before := l.awaitStart(t, "retried")
	time.Sleep(time.Second) // pods' times are whole seconds
	l.kubectl(t, "", "delete", "pod", "--selector", "job-name=retried")
	eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, "Running", l.kubectl(t, "", "get", "pod", "--selector", "job-name=retried", "--output", "jsonpath={.items[*].status.phase}"))
	})
	l.run(t, task{name: "witness", queue: "a", gpus: 1, seconds: "0"}) // once Allot has seen this, it has seen the second pod
	l.awaitEnd(t, "witness", domain.Succeeded, "")

	l.server.Stop()
	l.run(t, task{name: "forgotten", queue: "b", gpus: 1, seconds: "2"})
	l.kubectl(t, "", "wait", "--for", "condition=Complete", "--timeout", conformance.Timeout.String(), "job/forgotten")
	restartYuniKorn()
	require.NoError(t, l.server.Restart(t.Context()))
	assert.Equal(t, "b", l.awaitEnd(t, "forgotten", domain.Succeeded, "").Queue)
	l.awaitEnd(t, "witness", domain.Succeeded, "")
	assert.Equal(t, before.Key, l.awaitStart(t, "retried").Key)

	restartYuniKorn()
	l.run(t, task{name: "last", queue: "a", gpus: 1, seconds: "0"})
	l.awaitEnd(t, "last", domain.Succeeded, "")
	l.stop(t, l.awaitStart(t, "retried"))
	assert.Equal(t, before.Key, l.awaitEnd(t, "retried", domain.Stopped, allottest.AdminName).Key)
}
