package kueue

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

const trainingWorkload = `
kind: Workload
metadata:
  namespace: allot-user-ann
  name: pytorchjob-train-1a2b3
  creationTimestamp: "2026-01-02T03:04:05Z"
  ownerReferences: [{kind: PyTorchJob, name: train}]
spec:
  queueName: a
  priority: 7
  podSets:
  - name: master
    count: 1
    template: {spec: {containers: [{resources: {requests: {cpu: 2}}}]}}
  - name: worker
    count: 3
    template:
      spec:
        nodeSelector: {allot-project.github.io/pool: shared}
        containers: [{resources: {limits: {cpu: 1, nvidia.com/gpu: 2, nvidia.com/gpumem: 2048}}}]
`

// knownPods has the origin of each pod, by its name.
type knownPods map[string]kube.Origin

func (pods knownPods) OriginOf(_ string, pod metav1.OwnerReference) (kube.Origin, bool) {
	return pods[pod.Name], false
}

func parseObject(t *testing.T, manifest string) *unstructured.Unstructured {
	t.Helper()
	var u unstructured.Unstructured
	require.NoError(t, yaml.Unmarshal([]byte(strings.ReplaceAll(manifest, "$", owned.KeyPrefix)), &u))
	return &u
}

func annotated(k *owned.Kind, namespace, name string, annotations map[string]string) owned.Copies {
	u := &unstructured.Unstructured{}
	u.SetAnnotations(annotations)
	return owned.PackAll(owned.Objects{{Kind: k, Namespace: namespace, Name: name}: u})
}

func readJobs(t *testing.T, manifest string, objects owned.Copies) []domain.Job {
	t.Helper()
	state := newState(domain.Plan{
		Pools:  map[string]domain.Pool{"shared": {Nodes: []string{"hami-1"}}},
		Queues: queues{"a": queue(domain.Allocation{}, func(q *domain.Queue) { q.Allocations["shared"] = domain.Allocation{} })},
	}, nil, gpuNode("gpu-1"), hamiNode("hami-1"))
	if w, keep := readWorkload(parseObject(t, manifest)); keep {
		if job, isOurs := newJobReader(state, objects).read(w, knownPods{}); isOurs {
			return []domain.Job{job}
		}
	}
	return nil
}

var annsNamespace = annotated(owned.NamespaceKind, "", "allot-user-ann", map[string]string{userAnnotation: "ann"})

func TestAWaitingJobAddsUpItsPods(t *testing.T) {
	const status = `status: {conditions: [{type: QuotaReserved, status: "False", message: no room}]}`
	assert.Equal(t, []domain.Job{{
		ID: "allot-user-ann/pytorchjob-train-1a2b3", Namespace: "allot-user-ann", Name: "train", Kind: "PyTorchJob", Part: true, Queue: "a", User: "ann", Priority: 7,
		Requests:  domain.Amounts{domain.CPU: 5 * domain.Core, domain.SharedGPU: 3 * 4096},
		Pod:       domain.Amounts{domain.CPU: 2 * domain.Core, domain.SharedGPU: 4096},
		Pods:      4,
		GPUName:   "nvidia.com/gpu",
		Pools:     []string{"shared"},
		Submitted: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC),
		Message:   "no room",
	}}, readJobs(t, trainingWorkload+status, annsNamespace))
}

func TestARunningJobHoldsWhatItsUnfinishedPodsWereGranted(t *testing.T) {
	jobs := readJobs(t, trainingWorkload+`
status:
  conditions: [{type: QuotaReserved, status: "True", lastTransitionTime: "2026-01-02T04:00:00Z"}]
  reclaimablePods: [{name: worker, count: 1}]
  admission:
    clusterQueue: allot-queue-a
    podSetAssignments:
    - {name: master, count: 1, flavors: {cpu: allot-pool-default--exclusive, pods: allot-applications}}
    - {name: worker, count: 3, flavors: {cpu: allot-pool-shared--hami, pods: allot-applications}}
`, annsNamespace)
	require.Len(t, jobs, 1)
	assert.Equal(t, time.Date(2026, 1, 2, 4, 0, 0, 0, time.UTC), jobs[0].Started)
	assert.Equal(t, map[string]domain.Amounts{
		domain.DefaultPool: {domain.CPU: 2 * domain.Core},
		"shared":           {domain.CPU: 2 * domain.Core, domain.SharedGPU: 2 * 4096},
	}, jobs[0].Charged)
}

func TestFinishedAndForeignWorkloadsAreNoJobs(t *testing.T) {
	assert.Empty(t, readJobs(t, trainingWorkload+`status: {conditions: [{type: Finished, status: "True"}]}`, annsNamespace))
	assert.Empty(t, readJobs(t, trainingWorkload, nil))
}

// teamWorkload is a Workload in the namespace "team". Empty fields are those of a waiting Job in the default queue.
type teamWorkload struct{ owners, metadata, template, localQueue, status string }

func (w teamWorkload) read(t *testing.T, objects owned.Copies) (domain.Job, bool) {
	t.Helper()
	bound := func(q *domain.Queue) { q.Namespaces = []string{"team"} }
	state := newState(domain.Plan{Queues: queues{"a": queue(domain.Allocation{}, bound), "b": queue(domain.Allocation{}, bound)}}, nil)
	state.Cluster.Identity = domain.ClusterIdentity{UserPrefix: "oidc:", Names: map[string]string{"bob": "arn:aws:iam::1:user/bob"}}
	read, _ := readWorkload(parseObject(t, fmt.Sprintf(`
kind: Workload
metadata: {namespace: team, name: w, creationTimestamp: "2026-01-02T03:04:05Z", ownerReferences: [%s], %s}
spec: {queueName: %s, podSets: [{name: main, count: 1, template: {metadata: {%s}}}]}
status: {%s}`, cmp.Or(w.owners, "{kind: Job, name: train}"), w.metadata, cmp.Or(w.localQueue, "default"), w.template, w.status)))
	return newJobReader(state, objects).read(read, knownPods{
		"web-6d4cf56db6-x2x9k": {Owner: kube.Owner{Kind: "Deployment", Name: "web"}, Stamp: "oidc:ann"},
		"notebook-0":           {Owner: kube.Owner{Kind: "StatefulSet", Name: "notebook"}, Stamp: "oidc:cy"},
		"etl-step-1":           {Owner: kube.Owner{Kind: "Workflow", Name: "etl"}, Stamp: "system:serviceaccount:team:argo"},
	})
}

func teamObjects() owned.Copies {
	objects := owned.Copies{}
	for _, some := range []owned.Copies{
		annotated(owned.PolicyKind, "", policyName, map[string]string{guardedAnnotation: "team"}), annotated(owned.PolicyBindingKind, "", policyName, nil),
		annotated(clusterQueueKind, "", "allot-queue-b", map[string]string{queueAnnotation: "b"}),
		annotated(localQueueKind, "team", "default", map[string]string{queueAnnotation: "a"}),
		annotated(localQueueKind, "team", "a", map[string]string{queueAnnotation: "b"}),
		annotated(localQueueKind, "team", "anns", map[string]string{queueAnnotation: "b", userAnnotation: "ann"}),
	} {
		maps.Copy(objects, some)
	}
	return objects
}

func stampedBy(name string) string { return fmt.Sprintf("annotations: {$submitter: %q}", name) }

func TestAWorkloadTellsItsKindNameAndSubmitter(t *testing.T) {
	const group = `annotations: {kueue.x-k8s.io/is-group-workload: "true"}`
	for want, w := range map[string]teamWorkload{
		"Job train by ":          {},
		"Job train by ann":       {template: stampedBy("oidc:ann")},
		"TrainJob llm by bob":    {owners: "{kind: TrainJob, name: llm}", template: stampedBy("arn:aws:iam::1:user/bob")},
		"RayJob r by cluster:cy": {owners: "{kind: RayJob, name: r}", template: stampedBy("cy")},
		"RayCluster r by ann":    {owners: "{kind: RayCluster, name: r}", template: stampedBy("oidc:cy"), localQueue: "anns"},
		"CronJob nightly by ":    {owners: "{kind: Job, name: nightly-29455384}", template: stampedBy("system:serviceaccount:kube-system:cronjob-controller")},
		"Job run-20260102 by ":   {owners: "{kind: Job, name: run-20260102}"},
		"JobSet set by ":         {owners: "{kind: Job, name: set-workers-0}", template: "labels: {jobset.sigs.k8s.io/jobset-name: set}"},
		"Deployment web by ann":  {owners: "{kind: Pod, name: web-6d4cf56db6-x2x9k}"},
		"Pod shell by ":          {owners: "{kind: Pod, name: shell}"},
		"Pod group w by ":        {owners: "{kind: Pod, name: one}, {kind: Pod, name: two}", metadata: group},

		"StatefulSet notebook by cy":                      {owners: "{kind: Pod, name: notebook-0}, {kind: StatefulSet, name: notebook}", metadata: group},
		"Workflow etl by system:serviceaccount:team:argo": {owners: "{kind: Pod, name: etl-step-1}"},
	} {
		job, _ := w.read(t, teamObjects())
		assert.Equal(t, want, job.Kind+" "+job.Name+" by "+job.User)
	}

	unguarded := teamObjects()
	delete(unguarded, owned.Key{Kind: owned.PolicyBindingKind, Name: policyName})
	job, isOurs := teamWorkload{template: stampedBy("oidc:ann")}.read(t, unguarded)
	assert.True(t, isOurs)
	assert.Empty(t, job.User)
}

func TestAWorkloadIsInTheQueueThatIsChargedForIt(t *testing.T) {
	const (
		admittedBy = `conditions: [{type: QuotaReserved, status: "True", lastTransitionTime: "2026-01-02T04:00:00Z"}], admission: {clusterQueue: %s}`
		lost       = `conditions: [{type: QuotaReserved, status: "False", message: "LocalQueue typo doesn't exist"}]`
	)
	for name, test := range map[string]struct {
		teamWorkload
		queue string
	}{
		"by its LocalQueue's annotation":      {teamWorkload{localQueue: "a"}, "b"},
		"admitted before the default changed": {teamWorkload{status: fmt.Sprintf(admittedBy, "allot-queue-b")}, "b"},
		"admitted before its LocalQueue went": {teamWorkload{localQueue: "gone", status: fmt.Sprintf(admittedBy, "allot-queue-b")}, "b"},
		"admitted before Allot took over":     {teamWorkload{status: fmt.Sprintf(admittedBy, "former")}, ""},
		"in someone else's LocalQueue":        {teamWorkload{localQueue: "b"}, ""},
		"in a LocalQueue that has never been": {teamWorkload{localQueue: "typo", status: lost}, "a"},
	} {
		job, _ := test.read(t, teamObjects())
		assert.Equal(t, test.queue, job.Queue, name)
		assert.Equal(t, test.status == lost, job.Paused && strings.Contains(job.Obstacle, "`typo`"), name)
	}
}
