package kueue

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/e2e/kubedriver"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
	"github.com/allot-project/allot/internal/demo"
)

// startWithClaims adds a node whose 4 cards are offered only through DRA, and gives the queue "a" at most 3 cards of the pool "dra".
func startWithClaims(t *testing.T, settings string, nodes ...conformance.Node) *rig {
	t.Helper()
	slice := demo.ResourceSlices()[0]
	r := newRig(t, append(nodes, conformance.Node{Name: *slice.Spec.NodeName, Offers: domain.Amounts{domain.CPU: 32 * domain.Core, domain.Memory: 64 * domain.GiB}})...)
	_, err := r.Client.ResourceV1().ResourceSlices().Create(t.Context(), &slice, metav1.CreateOptions{})
	require.NoError(t, err)
	require.NoError(t, r.StartKueue(t.Context(), settings))
	require.NoError(t, kubedriver.RunPods(t.Context(), r.ControlPlane, "resourceclaim-controller"))
	r.connect(t)
	t.Cleanup(func() { r.disconnect() })
	r.propose(domain.Plan{
		Pools: map[string]domain.Pool{"dra": {Nodes: []string{*slice.Spec.NodeName}}},
		Queues: queues{
			"a": queue(domain.Allocation{}, func(q *domain.Queue) { q.Allocations = domain.Allocations{"dra": {Max: gpus(3)}} }),
			"b": queue(domain.Allocation{}),
		},
	})
	r.awaitSettled(t)
	r.kubectl(t, fmt.Sprintf(`
{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu.nvidia.com}, spec: {}}
---
{apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: card, namespace: %[1]s}, spec: {spec: %[2]s}}
---
{apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: shared, namespace: %[1]s}, spec: %[2]s}
`, owned.Namespace(ann), "{devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}"), "apply", "-f", "-")
	return r
}

// submitPair submits a job of ann's with two pods of one core each.
func (r *rig) submitPair(t *testing.T, name, queue string, edit func(*batchv1.Job, *corev1.PodSpec)) {
	t.Helper()
	job := kubedriver.KueueJob(conformance.Job{Name: name, Queue: queue, User: ann, Pods: 2, Pod: domain.Amounts{domain.CPU: domain.Core}})
	edit(job, &job.Spec.Template.Spec)
	require.EventuallyWithT(t, func(c *assert.CollectT) { // the policy's copy of the namespace may lag
		_, err := r.Client.BatchV1().Jobs(job.Namespace).Create(t.Context(), job, metav1.CreateOptions{})
		assert.NoError(c, err)
	}, conformance.Timeout, conformance.Tick)
}

func (r *rig) awaitJob(t *testing.T, name string, want domain.JobState, check func(*assert.CollectT, domain.Job)) {
	t.Helper()
	r.await(t, func(c *assert.CollectT, _ domain.ApplyReport, state *domain.State) {
		i := slices.IndexFunc(state.Jobs, func(job *domain.Job) bool { return job.Name == name })
		require.NotEqual(c, -1, i, "no job %s", name)
		require.Equal(c, want, state.Jobs[i].State(), "%+v", state.Jobs[i])
		check(c, *state.Jobs[i])
	})
}

func claiming(claim corev1.PodResourceClaim) func(*batchv1.Job, *corev1.PodSpec) {
	return func(_ *batchv1.Job, pod *corev1.PodSpec) {
		claim.Name = "gpu"
		pod.ResourceClaims, pod.Containers[0].Resources.Claims = []corev1.PodResourceClaim{claim}, []corev1.ResourceClaim{{Name: claim.Name}}
	}
}

func holdsCards(cards domain.Amount) func(*assert.CollectT, domain.Job) {
	return func(c *assert.CollectT, job domain.Job) {
		require.Len(c, job.Placed, 1)
		assert.Equal(c, []domain.Amount{cards, cards, cards, 1},
			[]domain.Amount{job.Requests[domain.GPU], job.Charged["dra"][domain.GPU], job.Placed[0].Requests[domain.GPU], job.Pod[domain.GPU]})
	}
}

func TestClaimsAreChargedAndLimited(t *testing.T) {
	t.Parallel()
	r := startWithClaims(t, controlplane.KueueDRASettings)
	r.await(t, func(c *assert.CollectT, report domain.ApplyReport, _ *domain.State) {
		assert.Contains(c, strings.Join(report.Warnings, "\n"), "has not been seen to charge a claim")
	})
	ownCards := claiming(corev1.PodResourceClaim{ResourceClaimTemplateName: new("card")})
	r.submitPair(t, "first", "a", ownCards)
	r.awaitJob(t, "first", domain.JobRunning, holdsCards(2))

	// The node has two more cards, but the queue may have only one.
	r.submitPair(t, "second", "a", ownCards)
	r.awaitJob(t, "second", domain.JobWaiting, func(c *assert.CollectT, job domain.Job) {
		assert.Equal(c, domain.Amount(2), job.Requests[domain.GPU])
		assert.Contains(c, job.Message, "quota for nvidia.com/gpu")
	})

	r.kubectl(t, fmt.Sprintf(`{apiVersion: v1, kind: Namespace, metadata: {name: other}}
---
{apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: shared, namespace: other},
  spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: one, namespace: other}, spec: %[1]s}
---
{apiVersion: v1, kind: Pod, metadata: {name: two, namespace: other}, spec: %[1]s}
`, "{containers: [{name: main, image: busybox}], resourceClaims: [{name: gpu, resourceClaimName: shared}]}"), "apply", "-f", "-")
	r.await(t, func(c *assert.CollectT, report domain.ApplyReport, state *domain.State) {
		node := state.Inventory.Nodes[0]
		assert.Len(c, state.Inventory.Pods[node.Name], 4)
		assert.Equal(c, []domain.Amount{3, 1}, []domain.Amount{node.Used[domain.GPU], node.Outside[domain.GPU]})
		assert.NotContains(c, strings.Join(report.Warnings, "\n"), "Turn on DRA")
	})

	r.kubectl(t, "", "delete", "job", "first", "-n", owned.Namespace(ann))
	r.awaitJob(t, "second", domain.JobRunning, holdsCards(2))
}

func TestAJobsStateComesFromItsPods(t *testing.T) {
	t.Parallel()
	r := startWithClaims(t, "", conformance.GPUNode("gpu-1", map[string]string{conformance.SlowLabel: "true"}))
	says := func(reason string) func(*assert.CollectT, domain.Job) {
		return func(c *assert.CollectT, job domain.Job) { assert.Contains(c, job.PodReason, reason) }
	}

	t.Run("images and refusals", func(t *testing.T) {
		for name, image := range map[string]string{"missing": conformance.MissingImage, "crashing": conformance.CrashingImage, "slow": conformance.SlowImage} {
			r.submitPair(t, name, "b", func(_ *batchv1.Job, pod *corev1.PodSpec) { pod.Containers[0].Image = image })
		}
		r.submitPair(t, "refused", "b", func(_ *batchv1.Job, pod *corev1.PodSpec) { pod.HostNetwork = true })
		r.awaitJob(t, "missing", domain.JobStuck, says("ImagePullBackOff"))
		r.awaitJob(t, "crashing", domain.JobStuck, says("CrashLoopBackOff"))
		r.awaitJob(t, "refused", domain.JobStuck, says("refuses the job's pods: violates PodSecurity"))
		r.awaitJob(t, "slow", domain.JobStarting, func(c *assert.CollectT, job domain.Job) {
			assert.Equal(c, []domain.Placed{{Node: "gpu-1", Pool: domain.DefaultPool, Pods: 2, Requests: domain.Amounts{domain.CPU: 2 * domain.Core}}}, job.Placed)
		})
	})

	t.Run("a pod that has succeeded", func(t *testing.T) {
		r.submitPair(t, "pair", "b", func(*batchv1.Job, *corev1.PodSpec) {})
		r.awaitJob(t, "pair", domain.JobRunning, says(""))
		pod := strings.Fields(r.kubectl(t, "", "get", "pods", "-n", owned.Namespace(ann), "-l", batchv1.JobNameLabel+"=pair", "-o", "name"))[0]
		r.kubectl(t, "", "patch", pod, "-n", owned.Namespace(ann), "--subresource", "status", "-p", `{"status": {"phase": "Succeeded"}}`)
		r.awaitJob(t, "pair", domain.JobRunning, func(c *assert.CollectT, job domain.Job) { assert.Equal(c, domain.Amount(1), job.RunningPods) })
	})

	t.Run("claims that Kueue does not charge", func(t *testing.T) {
		r.submitPair(t, "sharing", "a", claiming(corev1.PodResourceClaim{ResourceClaimName: new("shared")}))
		r.awaitJob(t, "sharing", domain.JobRunning, holdsCards(1))
		r.await(t, func(c *assert.CollectT, report domain.ApplyReport, _ *domain.State) {
			assert.Regexp(c, "without charging the GPUs .*/sharing", strings.Join(report.Warnings, "\n"))
		})
	})

	// Kueue does not look at the nodes of this pool, so it admits what cannot be placed.
	t.Run("no room, a taint, and a node that is not ready", func(t *testing.T) {
		r.submitPair(t, "nowhere", "a", func(_ *batchv1.Job, pod *corev1.PodSpec) { pod.NodeSelector = map[string]string{"rack": "7"} })
		r.awaitJob(t, "nowhere", domain.JobWaitingForNode, says("0/2 nodes are available"))
		r.kubectl(t, "", "taint", "node", "dra-01", "dedicated=ml:NoSchedule")
		r.kubectl(t, "", "label", "node", "dra-01", "rack=7")
		r.awaitJob(t, "nowhere", domain.JobStuck, says("dedicated=ml:NoSchedule"))
		require.NoError(t, r.SetReady(t.Context(), "dra-01", false))
		r.awaitJob(t, "sharing", domain.JobStuck, says("is not ready"))
		require.NoError(t, r.SetReady(t.Context(), "dra-01", true))
	})

	t.Run("outside pods and daemons", func(t *testing.T) {
		require.NoError(t, r.AddOutsidePod(t.Context(), "notebook", "gpu-1", domain.Amounts{domain.GPU: 3}))
		require.NoError(t, r.AddDaemonSet(t.Context(), "logs", nil, domain.Amounts{domain.CPU: domain.Core}))
		r.await(t, func(c *assert.CollectT, _ domain.ApplyReport, state *domain.State) {
			node, _ := state.Inventory.Node("gpu-1")
			assert.Equal(c, domain.Amounts{domain.GPU: 3, domain.CPU: domain.Core}, node.Outside)
			assert.Equal(c, domain.Amounts{domain.CPU: domain.Core}, node.Daemons)
			assert.Equal(c, 7*domain.Core, node.Queued(domain.CPU))
		})
	})
}
