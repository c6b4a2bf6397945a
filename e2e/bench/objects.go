package main

import (
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/allot-project/allot/e2e/controlplane"
)

// These objects have about the bulk of real ones, most of which Allot has no use for.

const (
	gpuResource = "nvidia.com/gpu"
	podSetName  = "main"
	queueLabel  = "kueue.x-k8s.io/queue-name"
)

func newNode(i int) *corev1.Node {
	node := controlplane.ReadyNode(nodeName(i), map[string]string{
		corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64",
		modelLabel: models[i%len(models)], "nvidia.com/gpu.count": fmt.Sprint(cardsPerNode), "nvidia.com/gpu.memory": "81920",
	}, controlplane.Resources{"cpu": "96", "memory": "768Gi", gpuResource: fmt.Sprint(cardsPerNode)})
	for k := range 20 {
		image := fmt.Sprint("registry.example/team-", k, "/trainer")
		node.Status.Images = append(node.Status.Images, corev1.ContainerImage{
			Names: []string{fmt.Sprintf("%s@sha256:%064x", image, k), image + ":v1"}, SizeBytes: 9 << 30,
		})
	}
	return node
}

func newPodSpec(name string, asks controlplane.Resources) corev1.PodSpec {
	container := corev1.Container{
		Name: "main", Image: "registry.example/team/trainer:v1",
		Command:   []string{"python", "-m", "train", "--config", "/config/" + name + ".yaml", "--output", "/checkpoints/" + name},
		Resources: corev1.ResourceRequirements{Requests: asks.List(), Limits: asks.List()},
	}
	for i := range 12 {
		container.Env = append(container.Env, corev1.EnvVar{Name: fmt.Sprint("TRAINER_SETTING_", i), Value: fmt.Sprint("/runs/", name, "/", i)})
	}
	volumes := []corev1.Volume{
		{Name: "scratch", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory}}},
		{Name: "checkpoints", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}}},
		{Name: "credentials", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "object-store"}}},
	}
	for _, volume := range volumes {
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: volume.Name, MountPath: "/" + volume.Name})
	}
	return corev1.PodSpec{Containers: []corev1.Container{container}, Volumes: volumes}
}

func runningStatus(pod *corev1.Pod) corev1.PodStatus {
	since, container := pod.CreationTimestamp, pod.Spec.Containers[0]
	status := corev1.PodStatus{Phase: corev1.PodRunning, StartTime: &since, ContainerStatuses: []corev1.ContainerStatus{{
		Name: container.Name, Image: container.Image, Ready: true, Started: new(true),
		ImageID: fmt.Sprintf("%s@sha256:%064x", container.Image, 1), ContainerID: fmt.Sprintf("containerd://%064x", pod.Name),
		State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: since}},
	}}}
	for _, kind := range []corev1.PodConditionType{corev1.PodScheduled, corev1.PodInitialized, corev1.ContainersReady, corev1.PodReady} {
		status.Conditions = append(status.Conditions, corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: since})
	}
	return status
}

// ownedBy names an owner that need not exist, since no garbage collector runs.
func ownedBy(apiVersion, kind, name string) []metav1.OwnerReference {
	return []metav1.OwnerReference{{APIVersion: apiVersion, Kind: kind, Name: name, UID: types.UID(name), Controller: new(true)}}
}

func daemonPod(node int) *corev1.Pod {
	name := "exporter-" + nodeName(node)
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Namespace: metav1.NamespaceSystem, CreationTimestamp: metav1.Now(),
			Labels: map[string]string{"app": "exporter"}, OwnerReferences: ownedBy("apps/v1", "DaemonSet", "exporter"),
		},
		Spec: newPodSpec(name, controlplane.Resources{"cpu": "100m", "memory": "128Mi"}),
	}
	pod.Spec.NodeName = nodeName(node)
	return pod
}

func (j job) workloadName() string { return "job-" + j.name }
func (j job) podName() string      { return j.name + "-0" }
func (j job) since() time.Time     { return time.Now().Add(-j.age) }

func (j job) asks() controlplane.Resources {
	return controlplane.Resources{"cpu": fmt.Sprint(j.cores), "memory": fmt.Sprint(j.memoryGiB, "Gi"), gpuResource: fmt.Sprint(j.cards)}
}

func (j job) podSpec() corev1.PodSpec {
	spec := newPodSpec(j.name, j.asks())
	spec.RestartPolicy = corev1.RestartPolicyNever
	return spec
}

// pod has the marks that Kueue and the Job controller give it.
func (b *bench) pod(j job) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: j.podName(), Namespace: j.namespace, CreationTimestamp: metav1.NewTime(j.since()),
			Labels: map[string]string{
				batchv1.JobNameLabel: j.name, batchv1.ControllerUidLabel: j.name, "kueue.x-k8s.io/podset": podSetName,
				"kueue.x-k8s.io/local-queue-name": j.queue, "kueue.x-k8s.io/cluster-queue-name": b.clusterQueueOf[j.user],
			},
			Annotations:     map[string]string{"kueue.x-k8s.io/workload": j.workloadName(), "kueue.x-k8s.io/podset-unconstrained-topology": "true"},
			OwnerReferences: ownedBy("batch/v1", "Job", j.name),
		},
		Spec: j.podSpec(),
	}
	pod.Spec.NodeName, pod.Spec.NodeSelector = j.node, map[string]string{corev1.LabelHostname: j.node}
	return pod
}

// workload is a Workload of one pod set.
type workload struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   object `json:"spec"`
	Status object `json:"status,omitempty"`
}

func (b *bench) workload(j job) *workload {
	w := &workload{
		TypeMeta: metav1.TypeMeta{APIVersion: workloads.GroupVersion().String(), Kind: "Workload"},
		ObjectMeta: metav1.ObjectMeta{
			Name: j.workloadName(), Namespace: j.namespace, CreationTimestamp: metav1.NewTime(j.since()),
			Labels: map[string]string{"kueue.x-k8s.io/job-uid": j.name, queueLabel: j.queue},
		},
		Spec: object{"queueName": j.queue, "priority": 0, "podSets": []object{{"name": podSetName, "count": 1, "template": object{"spec": j.podSpec()}}}},
	}
	if !b.realKueue { // which would miss the Job
		w.OwnerReferences = ownedBy("batch/v1", "Job", j.name)
	}
	return w
}

// status is what Kueue says of a job.
func (b *bench) status(j job) object {
	if j.node == "" {
		return object{"conditions": []object{condition("QuotaReserved", metav1.ConditionFalse, j.since(),
			"couldn't assign flavors to pod set main: insufficient unused quota for nvidia.com/gpu in flavor allot-pool-default, 1 more needed")}}
	}
	flavor, usage := b.flavorOf[j.pool], j.asks()
	usage["pods"] = "1"
	return object{
		"conditions": []object{
			condition("QuotaReserved", metav1.ConditionTrue, j.since(), "Quota reserved in ClusterQueue "+b.clusterQueueOf[j.user]),
			condition("Admitted", metav1.ConditionTrue, j.since(), "The workload is admitted"),
		},
		"admission": object{"clusterQueue": b.clusterQueueOf[j.user], "podSetAssignments": []object{{
			"name": podSetName, "count": 1, "resourceUsage": usage,
			"flavors": object{"cpu": flavor, "memory": flavor, "pods": flavor, gpuResource: flavor},
			"topologyAssignment": object{"levels": []string{corev1.LabelHostname}, "slices": []object{
				{"domainCount": 1, "valuesPerLevel": []object{{"universal": j.node}}, "podCounts": object{"universal": 1}},
			}},
		}}},
	}
}

func condition(kind string, status metav1.ConditionStatus, since time.Time, message string) object {
	return object{"type": kind, "status": status, "reason": kind, "message": message, "lastTransitionTime": metav1.NewTime(since)}
}
