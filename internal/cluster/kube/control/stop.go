package control

import (
	"context"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube"
)

// Stop ends some objects for good, with their pods. It touches none if one has a
// pod that is not the job's own, or belongs to something that would make it again.
func (n *Namespace) Stop(ctx context.Context, objects []Ref, isOwn func(*corev1.Pod) bool) error {
	if len(objects) == 0 { // what stood for the job may have been replaced, and the job go on
		return domain.Refuse(domain.ErrStale, "Nothing was stopped, since the cluster no longer has the job as Allot knew it. If it is still listed, try again.")
	}
	live := map[Ref][]*corev1.Pod{}
	for _, object := range objects {
		object = Ref{APIVersion: object.APIVersion, Kind: object.Kind, Name: object.Name, UID: object.UID}
		if _, seen := live[object]; seen {
			continue
		}
		parent, err := n.parentOf(ctx, object)
		if err != nil {
			return err
		}
		if parent != nil && !isBatchJob(object) { // the owner of a Job takes its end for an answer
			return domain.Refuse(domain.ErrCluster, "It belongs to the %s %s, which would make it again. Delete that instead.", kube.Printable(parent.Kind), domain.Quote(parent.Name))
		}
		pods, err := n.PodsUnder(ctx, object.UID)
		if err != nil {
			return err
		}
		live[object] = slices.DeleteFunc(pods, kube.HasEnded)
		if slices.ContainsFunc(live[object], func(pod *corev1.Pod) bool { return !isOwn(pod) }) {
			return domain.Refuse(domain.ErrCluster, "The %s %s also has pods that are no part of this job, so Allot leaves it alone.", kube.Printable(object.Kind), domain.Quote(object.Name))
		}
	}
	for object, pods := range live {
		if err := n.stop(ctx, object, pods); err != nil {
			return err
		}
	}
	return nil
}

func isBatchJob(object Ref) bool {
	return object.Kind == "Job" && object.APIVersion == batchv1.SchemeGroupVersion.String()
}

// Submitted returns the last of a lineage that is one piece of work: a run of a CronJob is, and its schedule is not.
func Submitted(line []Ref) Ref {
	if i := slices.IndexFunc(line, func(ref Ref) bool { return ref.Kind == "CronJob" }); i > 0 {
		return line[i-1]
	}
	return line[len(line)-1]
}

// stop leaves the pods in place if a deadline can end the object, so that their logs stay. Otherwise it deletes.
func (n *Namespace) stop(ctx context.Context, object Ref, live []*corev1.Pod) error {
	resource := n.Dynamic.Resource(resourceOf(object)).Namespace(n.Name)
	whole, err := resource.Get(ctx, object.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err), err == nil && (whole.GetUID() != object.UID || hasEnded(whole, object, live)):
		return nil
	case apierrors.IsForbidden(err):
		return domain.Refuse(domain.ErrCluster, "Allot may not stop a %s. Delete it with kubectl, or have an admin add its kind to the ClusterRole %s.", kube.Printable(object.Kind), n.rights.Role)
	case err != nil:
		return err
	}
	allRun := len(live) > 0 && !slices.ContainsFunc(live, func(pod *corev1.Pod) bool { return !runs(pod) })
	switch {
	case allRun && object.Kind == "Pod" && len(live) == 1:
		return n.expire(ctx, live)
	case allRun && isBatchJob(object) && failsWithAPod(whole):
		if err := n.Patch(ctx, object, nil, Fields{"backoffLimit": 0}); err != nil {
			return err
		}
		return n.expire(ctx, live)
	}
	options := metav1.NewPreconditionDeleteOptions(string(object.UID))
	options.PropagationPolicy = new(metav1.DeletePropagationBackground)
	if err := resource.Delete(ctx, object.Name, *options); !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
		return err
	}
	return nil
}

// hasEnded spares the logs of a pod or Job that has ended meanwhile, or that an earlier stop is ending.
func hasEnded(whole *unstructured.Unstructured, object Ref, live []*corev1.Pod) bool {
	if !isBatchJob(object) {
		return object.Kind == "Pod" && len(live) == 0
	}
	if limit, _, _ := unstructured.NestedInt64(whole.Object, "spec", "backoffLimit"); limit == 0 && len(live) == 0 && failsWithAPod(whole) {
		if failed, _, _ := unstructured.NestedInt64(whole.Object, "status", "failed"); failed > 0 {
			return true
		}
	}
	conditions, _, _ := unstructured.NestedSlice(whole.Object, "status", "conditions")
	return slices.ContainsFunc(conditions, func(entry any) bool {
		c, _ := entry.(map[string]any)
		return c["status"] == "True" && slices.Contains([]any{"Complete", "Failed", "FailureTarget"}, c["type"])
	})
}

// runs reports whether a deadline will end a pod soon. One on a node that has failed is not
// ready, and one that is slow to end could be evicted meanwhile, after which its Job would start again.
func runs(pod *corev1.Pod) bool {
	grace := pod.Spec.TerminationGracePeriodSeconds
	return pod.DeletionTimestamp == nil && (grace == nil || *grace <= corev1.DefaultTerminationGracePeriodSeconds) && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// failsWithAPod reports whether backoffLimit alone decides if a Job tries again.
func failsWithAPod(job *unstructured.Unstructured) bool {
	spec, _ := job.Object["spec"].(map[string]any)
	return spec["podFailurePolicy"] == nil && spec["backoffLimitPerIndex"] == nil && spec["suspend"] != true
}

func (n *Namespace) expire(ctx context.Context, pods []*corev1.Pod) error {
	for _, pod := range pods {
		err := n.Patch(ctx, RefTo(pod), Fields{"annotations": Fields{kube.StoppedAnnotation: "true"}}, Fields{"activeDeadlineSeconds": 1})
		if err != nil && !apierrors.IsNotFound(err) { // a Job deletes its other pods once one has failed
			return err
		}
	}
	return nil
}

// StopConsequence says what Stop does to work of a kind, which may be empty.
func StopConsequence(kind string) string {
	switch kind {
	case "Pod":
		return "It ends for good. The pod and its log stay if it is ready and may take at most 30 seconds to end. Otherwise it is deleted."
	case "Job":
		return "It ends for good. A log stays if all of its pods are ready and may take at most 30 seconds to end. Otherwise the Job may be deleted."
	case "CronJob":
		return "Its present runs end for good, and their logs may go. The CronJob stays, and starts the next run on its schedule."
	case "":
		return "Its pods end for good, and whatever made them is deleted. Their logs may go with them."
	default:
		return "The " + kind + " is deleted from the cluster, with its pods and their logs. To run it again, submit it again."
	}
}
