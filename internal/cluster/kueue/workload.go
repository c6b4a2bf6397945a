package kueue

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube"
)

// workload is what Allot keeps of a Workload, Kueue's record of a job.
type workload struct {
	// id is the namespace and the name, with a slash between them.
	id         string
	uid        string
	origin     kube.Origin
	localQueue string
	priority   int
	maxRunTime domain.Duration
	// gatheredIn is the pool to which Allot ties the job's GPU pods, if any.
	gatheredIn string
	*podTemplate
	// whole is the podTemplate with the pods that are done, whose quota Kueue has taken back.
	whole     *podTemplate
	submitted time.Time
	// owners stand for the job, and firstSlice is the id of the first Workload of a job that can grow.
	owners     []metav1.OwnerReference
	firstSlice string

	// isGroup is set if it stands for a group of pods.
	isGroup bool
	// hasClass is set if its priority is that of a WorkloadPriorityClass.
	hasClass bool
	paused   bool
	// setAside is set while Allot itself evicts the job.
	setAside bool
	// leaving is set while a job that was evicted for another still holds its quota.
	leaving bool

	// clusterQueue and started are set while the job holds quota, and message while it does not.
	clusterQueue string
	started      time.Time
	message      string
	// ready is when all of its pods were, if Kueue waits for that.
	ready time.Time
	// chargedDevices counts the cards and partitions in the quota that it holds.
	chargedDevices domain.Amount

	// eviction is its latest, and finish how it ended. Either may be nil.
	eviction *eviction
	finish   *metav1.Condition
}

func (w *workload) namespace() string {
	namespace, _, _ := strings.Cut(w.id, "/")
	return namespace
}

// lacksLocalQueue goes by Kueue's word, since Allot follows only its own LocalQueues.
func (w *workload) lacksLocalQueue() bool {
	return w.message == "LocalQueue "+w.localQueue+" doesn't exist"
}

// podTemplate is what a workload runs. Workloads that run the same share one, and it is never modified.
type podTemplate struct{ podSets []podSet }

// knownTemplates has what was read lately. A pod's spec is most of a workload's memory, and few differ.
var knownTemplates = kube.NewSharer[*podTemplate]()

func shareTemplate(sets []podSet) *podTemplate {
	var key []byte
	for _, set := range sets {
		spec, _ := set.spec.Marshal() // a spec that was just decoded encodes
		key = fmt.Appendf(key, "%d %q %q %t %d %s", set.count, set.flavors, set.within, set.pinned, len(spec), spec)
	}
	return knownTemplates.Share(string(key), &podTemplate{sets})
}

// podSet is a number of equal pods.
type podSet struct {
	count domain.Amount
	// spec has only what decides a pod's size and pool.
	spec corev1.PodSpec
	// flavors has the flavor that each resource was charged from.
	flavors map[string]string
	// within is the node label whose value the pods must share, and pinned is set if Kueue has chosen their nodes.
	within string
	pinned bool
}

// readWorkload returns nil for one that it cannot read.
func readWorkload(u *unstructured.Unstructured) (_ *workload, unfinished bool) {
	var object workloadObject
	// The API server has checked it against the same schema, so only another version of Kueue fails here.
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &object); err != nil {
		return nil, false
	}
	conditions := object.Status.Conditions
	w := &workload{
		id:          u.GetNamespace() + "/" + u.GetName(),
		uid:         string(u.GetUID()),
		origin:      readOrigin(u, &object),
		owners:      u.GetOwnerReferences(),
		isGroup:     u.GetAnnotations()[groupAnnotation] == "true",
		localQueue:  object.Spec.QueueName,
		priority:    object.Spec.Priority,
		hasClass:    object.Spec.PriorityClassRef.Kind == priorityClassKind.Name,
		maxRunTime:  object.Spec.MaxRunTime,
		eviction:    readEviction(u, &object),
		paused:      object.Spec.Active != nil && !*object.Spec.Active,
		setAside:    u.GetAnnotations()[evictedAnnotation] != "",
		podTemplate: shareTemplate(readPodSets(&object)),
		submitted:   u.GetCreationTimestamp().UTC(),
	}
	w.paused, w.gatheredIn = w.paused && !w.setAside, u.GetAnnotations()[gatheredAnnotation]
	if w.whole = w.podTemplate; len(object.Status.ReclaimablePods) > 0 {
		object.Status.ReclaimablePods = nil
		w.whole = shareTemplate(readPodSets(&object))
	}
	if name := u.GetAnnotations()[sliceAnnotation]; name != "" {
		w.firstSlice = u.GetNamespace() + "/" + name
	}
	switch reserved := meta.FindStatusCondition(conditions, "QuotaReserved"); {
	case reserved == nil:
	case meta.IsStatusConditionTrue(conditions, reserved.Type):
		w.clusterQueue, w.started = object.Status.Admission.ClusterQueue, reserved.LastTransitionTime.UTC()
		w.leaving = meta.IsStatusConditionTrue(conditions, "Preempted")
		for _, assignment := range object.Status.Admission.PodSetAssignments {
			w.chargedDevices = w.chargedDevices.Plus(devicesIn(kube.Requests(assignment.ResourceUsage, domain.GPUs{})))
		}
	default:
		w.message = reserved.Message
	}
	if meta.IsStatusConditionTrue(conditions, "PodsReady") {
		w.ready = meta.FindStatusCondition(conditions, "PodsReady").LastTransitionTime.UTC()
	}
	if meta.IsStatusConditionTrue(conditions, "Finished") {
		w.finish = new(*meta.FindStatusCondition(conditions, "Finished"))
	} else if w.paused && w.isTimedOut() && !w.eviction.released.IsZero() { // Kueue only deactivates it
		w.finish = &metav1.Condition{Message: w.eviction.message, LastTransitionTime: metav1.NewTime(w.eviction.released)}
	}
	kube.ShareText(&w.localQueue, &w.clusterQueue, &w.message, &w.origin.Kind, &w.origin.Stamp)
	for i := range w.owners {
		kube.ShareText(&w.owners[i].APIVersion, &w.owners[i].Kind)
	}
	return w, w.finish == nil
}

func readPodSets(object *workloadObject) []podSet {
	sets := make([]podSet, len(object.Spec.PodSets))
	for i, declared := range object.Spec.PodSets {
		count := declared.Count
		for _, finished := range object.Status.ReclaimablePods {
			if finished.Name == declared.Name {
				count -= finished.Count
			}
		}
		for _, assignment := range object.Status.Admission.PodSetAssignments {
			if assignment.Name == declared.Name {
				sets[i].flavors, sets[i].pinned = assignment.Flavors, assignment.TopologyAssignment != nil
				if assignment.Count != nil { // a job may be admitted in part
					count = min(count, *assignment.Count)
				}
			}
		}
		spec := declared.Template.Spec
		sets[i].count, sets[i].within = domain.Amount(max(count, 0)), declared.TopologyRequest.Required
		sets[i].spec = corev1.PodSpec{
			InitContainers: sizesOf(spec.InitContainers), Containers: sizesOf(spec.Containers),
			Resources: spec.Resources, Overhead: spec.Overhead, NodeSelector: spec.NodeSelector, Affinity: requiredOf(spec.Affinity), ResourceClaims: spec.ResourceClaims,
		}
	}
	return sets
}

// requiredOf keeps only the node affinity that a pod cannot do without, which is all that Kueue goes by.
func requiredOf(affinity *corev1.Affinity) *corev1.Affinity {
	if affinity == nil || affinity.NodeAffinity == nil || affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return nil
	}
	return &corev1.Affinity{NodeAffinity: affinity.NodeAffinity}
}

func sizesOf(containers []corev1.Container) []corev1.Container {
	sizes := make([]corev1.Container, len(containers))
	for i, container := range containers {
		sizes[i] = corev1.Container{Resources: container.Resources, RestartPolicy: container.RestartPolicy}
	}
	return sizes
}
