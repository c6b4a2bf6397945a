package kueue

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/allot-project/allot/internal/cluster/kube"
)

const (
	podKind      = "Pod"
	podGroupKind = "Pod group"
)

// podFinder is the part of [kube.Pods] that says where a pod came from.
type podFinder interface {
	OriginOf(namespace string, pod metav1.OwnerReference) (origin kube.Origin, runsOutside bool)
}

// readOrigin returns what a Workload tells by itself. One that stands only for pods has no owner yet.
func readOrigin(workload metav1.Object, object *workloadObject) (origin kube.Origin) {
	var labels map[string]string
	for _, set := range object.Spec.PodSets {
		labels, origin.Stamp = set.Template.Labels, cmp.Or(origin.Stamp, kube.Printable(set.Template.Annotations[kube.SubmitterAnnotation]))
	}
	owners := workload.GetOwnerReferences()
	if i := slices.IndexFunc(owners, func(owner metav1.OwnerReference) bool { return owner.Kind != podKind }); i >= 0 {
		origin.Owner = kube.OwnerBehind(kube.Owner{Kind: owners[i].Kind, Name: owners[i].Name}, labels, workload.GetCreationTimestamp().Time)
		origin.Object = kube.Printable(string(owners[i].UID))
	}
	return origin
}

// originWith adds what only a Workload's pods tell: Kueue copies nothing of a pod's metadata.
func (w *workload) originWith(pods podFinder) kube.Origin {
	origin := w.origin
	for _, owner := range w.owners {
		if owner.Kind == podKind {
			own, _ := pods.OriginOf(w.namespace(), owner)
			if origin.Stamp = cmp.Or(origin.Stamp, own.Stamp); origin.Kind == "" {
				origin.Owner, origin.Object = own.Owner, own.Object
			}
		}
	}
	switch _, name, _ := strings.Cut(w.id, "/"); {
	case origin.Kind != "":
	case len(w.owners) == 0:
		origin.Owner, origin.Object = kube.Owner{Kind: workloadKind.Name, Name: name}, w.uid
	case w.isGroup:
		origin.Owner, origin.Object = kube.Owner{Kind: podGroupKind, Name: name}, w.uid
	default:
		origin.Owner, origin.Object = kube.Owner{Kind: podKind, Name: kube.Printable(w.owners[0].Name)}, kube.Printable(string(w.owners[0].UID))
	}
	return origin
}

// ranBefore reports whether one of the pods that Kueue has taken into a Workload started without it.
func (w *workload) ranBefore(pods podFinder) bool {
	return slices.ContainsFunc(w.owners, func(owner metav1.OwnerReference) bool {
		if owner.Kind != podKind {
			return false
		}
		_, runsOutside := pods.OriginOf(w.namespace(), owner)
		return runsOutside
	})
}

// submitter returns the Job.User for a stamp, or "" if anyone could have written it. Kubernetes' own controllers only act for others.
func (r jobReader) submitter(namespace, stamp string) string {
	if stamp == "" || !r.guardsStamps(namespace) || strings.HasPrefix(stamp, "system:serviceaccount:kube-system:") || stamp == "system:kube-controller-manager" {
		return ""
	}
	return r.identity.Submitter(stamp)
}
