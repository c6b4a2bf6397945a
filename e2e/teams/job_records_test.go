package teams

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/e2e/kubedriver"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

func TestTheLifeOfJobs(t *testing.T) {
	r := newRig(t, controlplane.MutatingPolicies)
	require.NoError(t, r.ApplySubmitterPolicy(t.Context()))
	require.NoError(t, kubedriver.ServeLogs(t.Context(), r.Client))
	r.post(t, queuePath, "namespaces="+namespace+"&service_accounts="+namespace+"/argo")
	r.setMaximum(t, 100)
	r.readSamples(t)
	require.NoError(t, r.StartControllers("ttl-after-finished-controller"))
	r.awaitStamps(t)

	t.Run("each end is recorded with its reason", r.testEnds)
	t.Run("a log is followed", r.testLogs)
	t.Run("each kind is ranked, held, released and stopped", r.testActions)
	t.Run("a pod that names another's workflow cannot have it stopped", r.testBorrowedOwner)
	t.Run("a priority changes the order, and evicts", r.testPriority)
	t.Run("jobs end and are evicted while Allot is down", r.testDowntime)
	t.Run("each kind is held to the max run time", r.testMaxRunTime)
	t.Run("another queue takes its minimum back", r.testDisplacer)
	t.Run("Allot's rights", r.testJobRights)
}

// awaitStamps waits until deploy/submitters.yaml names who submits work.
func (r *rig) awaitStamps(t *testing.T) {
	eventually(t, func(c *assert.CollectT) { // the API server takes a while to find the policy's LocalQueues
		made, err := r.Kubectl(t.Context(), []byte(r.samples["Job"]), "create", "--dry-run=server", "--output", "yaml", "--as", "oidc:"+member, "--filename", "-")
		require.NoError(c, err)
		assert.Contains(c, made, kube.SubmitterAnnotation)
	})
}

func (r *rig) setMaximum(t *testing.T, gpus int) {
	r.post(t, clusterPath+"/pools/default/queues/nlp", fmt.Sprint("max.gpu=", gpus))
	r.awaitApplied(t)
}

// task is a Job whose pods each take one GPU, unless it says otherwise.
type task struct {
	name, seconds, labels, spec string
	exitCode                    int
}

func (k task) manifest() string {
	return fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: %s, namespace: team-nlp, labels: {%s}}, spec: {%s template: {spec: {restartPolicy: Never,
  containers: [{name: main, image: busybox, command: [sleep, %q], env: [{name: EXIT_CODE, value: "%d"}],
    resources: {requests: {cpu: 1, nvidia.com/gpu: 1}, limits: {nvidia.com/gpu: 1}}}]}}}}`, k.name, k.labels, k.spec, k.seconds, k.exitCode)
}

func (r *rig) run(t *testing.T, k task) work {
	t.Helper()
	object, err := kubedriver.Create(t.Context(), r.user.client, k.manifest())
	require.NoError(t, err)
	return work{object, r.user}
}

// jobHistory, jobNode and jobEntry are parts of the API's answer for one job.
type jobHistory struct {
	Key, Name, Kind, User, Priority, Reason string
	Outcome                                 domain.Outcome
	Submitted, Placed, Ended                time.Time
	Nodes                                   []jobNode
	Timeline                                []jobEntry
}

type jobNode struct{ Node string }

type jobEntry struct {
	At         time.Time
	Kind, Text string
	By         domain.JobRef
}

// record waits for a job to be listed or to have ended, and for its record to pass a check.
func (r *rig) record(t *testing.T, name string, check func(*assert.CollectT, jobHistory)) (job jobHistory) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		var listed, ended struct{ Items []struct{ Key, Name string } }
		r.readAPI(c, clusterPath+"/jobs?limit=1000", &listed)
		r.readAPI(c, clusterPath+"/job-records?limit=1000", &ended)
		all := slices.Concat(listed.Items, ended.Items)
		i := slices.IndexFunc(all, func(item struct{ Key, Name string }) bool { return belongsTo(item.Name, name) })
		require.GreaterOrEqual(c, i, 0, "no job is named %s", name)
		job = jobHistory{}
		r.readAPI(c, clusterPath+"/jobs/"+all[i].Key, &job)
		check(c, job)
	})
	return job
}

func (r *rig) awaitEnd(t *testing.T, name string, outcome domain.Outcome, reason string) jobHistory {
	t.Helper()
	return r.record(t, name, func(c *assert.CollectT, job jobHistory) {
		assert.Equal(c, outcome, job.Outcome, "%s: %+v", name, job.Timeline)
		assert.Contains(c, job.Reason, reason, name)
	})
}

func evictionsOf(job jobHistory) []jobEntry {
	return domain.Keep(job.Timeline, func(entry jobEntry) bool { return entry.Kind == "evicted" })
}

func (r *rig) testEnds(t *testing.T) {
	r.run(t, task{name: "brief", seconds: "0", spec: "ttlSecondsAfterFinished: 0,"})
	r.run(t, task{name: "fails", seconds: "1", exitCode: 3, spec: "backoffLimit: 0, ttlSecondsAfterFinished: 0,"})
	r.run(t, task{name: "greedy", seconds: "1", exitCode: 137, spec: "backoffLimit: 0, parallelism: 2,"})
	r.run(t, task{name: "slow", seconds: "infinity", spec: "activeDeadlineSeconds: 3,"})
	deleted := r.run(t, task{name: "unwanted", seconds: "infinity"})
	r.awaitGPUs(t, 1, deleted)
	r.remove(t, deleted)

	for _, job := range []jobHistory{
		r.awaitEnd(t, "brief", domain.Succeeded, ""),
		r.awaitEnd(t, "fails", domain.Failed, "exited with code 3."),
		r.awaitEnd(t, "greedy", domain.Failed, "ran out of memory"),
		r.awaitEnd(t, "slow", domain.TimedOut, "deadline"),
		r.awaitEnd(t, "unwanted", domain.Stopped, "deleted"),
	} {
		assert.Equal(t, []string{"Job", member}, []string{job.Kind, job.User}, job.Name)
		assert.Empty(t, evictionsOf(job), job.Name)
		if assert.NotEmpty(t, job.Nodes, job.Name) {
			assert.Contains(t, job.Nodes[0].Node, "gpu-")
			assert.False(t, job.Placed.Before(job.Submitted) || job.Ended.Before(job.Placed), "%+v", job)
		}
	}
}

func (r *rig) testDowntime(t *testing.T) {
	r.setMaximum(t, 1)
	victim := r.run(t, task{name: "overtaken", seconds: "infinity"})
	r.record(t, "overtaken", func(c *assert.CollectT, job jobHistory) { assert.NotEmpty(c, job.Nodes) })
	// Allot lets a job evict within a queue that borrows only while one waits to, so this one's share must hold it.
	r.post(t, clusterPath+"/pools/default/queues/nlp", "min.gpu=1")
	r.awaitApplied(t)

	r.server.Stop()
	r.run(t, task{name: "unwatched", seconds: "2", exitCode: 7, spec: "backoffLimit: 0,", labels: "kueue.x-k8s.io/priority-class: allot-urgent"})
	r.kubectl(t, "", "wait", "--namespace", namespace, "--for", "condition=Failed", "--timeout", "60s", "job/unwatched")
	r.awaitGPUs(t, 1, victim)
	require.NoError(t, r.server.Restart(t.Context()))

	assert.NotEmpty(t, r.awaitEnd(t, "unwatched", domain.Failed, "exited with code 7.").Nodes)
	r.record(t, "overtaken", func(c *assert.CollectT, job jobHistory) {
		require.Len(c, evictionsOf(job), 1)
		assert.Equal(c, "unwatched", evictionsOf(job)[0].By.Name)
	})
	r.remove(t, victim)
	r.post(t, clusterPath+"/pools/default/queues/nlp", "min.gpu=")
}

func (r *rig) testDisplacer(t *testing.T) {
	const other = "c@example.com"
	r.post(t, "/users", "role=user&username="+other+"&password="+formPassword)
	r.post(t, clusterPath+"/queues", "name=vision&cpu=1000&memory=10000&gpu_mode=unlimited&users="+other)
	r.post(t, clusterPath+"/pools/default/queues/vision", fmt.Sprint("min.gpu=", 8*nodes))
	borrower := r.run(t, task{name: "borrower", seconds: "infinity"})
	r.awaitGPUs(t, 1, borrower)

	whole := task{name: "whole", seconds: "5", labels: "kueue.x-k8s.io/queue-name: vision", spec: fmt.Sprintf("parallelism: %d,", nodes)}.manifest()
	whole = strings.NewReplacer("nvidia.com/gpu: 1", "nvidia.com/gpu: 8", namespace, owned.Namespace(other)).Replace(whole)
	eventually(t, func(c *assert.CollectT) {
		_, err := r.Kubectl(t.Context(), []byte("---\n"+whole), "create", "--as", "oidc:"+other, "--validate=false", "--filename", "-")
		assert.NoError(c, err)
	})
	displacer := r.awaitEnd(t, "whole", domain.Succeeded, "")
	assert.Len(t, slices.Compact(slices.SortedFunc(slices.Values(displacer.Nodes), func(a, b jobNode) int { return strings.Compare(a.Node, b.Node) })), nodes)
	job := r.record(t, "borrower", func(c *assert.CollectT, job jobHistory) {
		require.Len(c, evictionsOf(job), 1)
		assert.Equal(c, domain.JobRef{Key: displacer.Key, Name: "whole", Queue: "vision"}, evictionsOf(job)[0].By)
		assert.Contains(c, evictionsOf(job)[0].Text, "guaranteed")
	})
	assert.WithinDuration(t, displacer.Placed, evictionsOf(job)[0].At, 30*time.Second)

	owner, err := r.server.SignIn(t.Context(), member, formPassword)
	require.NoError(t, err)
	told, err := owner.Get(t.Context(), "/api/v1"+clusterPath+"/jobs/"+job.Key)
	require.NoError(t, err)
	assert.Contains(t, string(told), "another queue")
	assert.NotRegexp(t, "vision|whole", string(told))
	log, err := r.admin.Get(t.Context(), "/api/v1"+clusterPath+"/jobs/"+displacer.Key+"/log")
	require.NoError(t, err, "a member's namespace")
	assert.Contains(t, string(log), "line 1\n")
	r.remove(t, borrower)
}
