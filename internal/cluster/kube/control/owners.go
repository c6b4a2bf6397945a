package control

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// Ref names one object in a namespace.
type Ref = metav1.OwnerReference

// maxOwners ends a cycle of owners. A TrainJob's pod has three.
const maxOwners = 6

// RefTo names a pod.
func RefTo(pod *corev1.Pod) Ref {
	return Ref{APIVersion: "v1", Kind: "Pod", Name: pod.Name, UID: pod.UID}
}

func resourceOf(ref Ref) schema.GroupVersionResource {
	resource, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind))
	return resource
}

// Pod returns nil if the namespace has none with that UID.
func (n *Namespace) Pod(uid types.UID) *corev1.Pod {
	if i := slices.IndexFunc(n.Pods, func(pod corev1.Pod) bool { return pod.UID == uid }); i >= 0 {
		return &n.Pods[i]
	}
	return nil
}

// Lineage returns an object, its controller, that one's, and so on. It ends at the first that Allot may not read.
func (n *Namespace) Lineage(ctx context.Context, object Ref) ([]Ref, error) {
	line := []Ref{object}
	for len(line) <= maxOwners {
		parent, err := n.parentOf(ctx, line[len(line)-1])
		if err != nil || parent == nil {
			return line, err
		}
		line = append(line, *parent)
	}
	return line, nil
}

// parentOf lists a kind once, since a namespace has few kinds and may have thousands of jobs.
func (n *Namespace) parentOf(ctx context.Context, object Ref) (*Ref, error) {
	kind := schema.FromAPIVersionAndKind(object.APIVersion, object.Kind)
	if parents, known := n.parents[kind]; known {
		return parents[object.UID], nil
	}
	parents := map[types.UID]*Ref{}
	if kind == corev1.SchemeGroupVersion.WithKind("Pod") {
		for i := range n.Pods {
			parents[n.Pods[i].UID] = metav1.GetControllerOf(&n.Pods[i])
		}
	} else if list, err := n.metadata.Resource(resourceOf(object)).Namespace(n.Name).List(ctx, metav1.ListOptions{}); err == nil {
		for i := range list.Items {
			parents[list.Items[i].UID] = metav1.GetControllerOf(&list.Items[i])
		}
	} else if !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
		return nil, err
	}
	n.parents[kind] = parents
	return parents[object.UID], nil
}

// PodsUnder returns the pods that have one of the UIDs in their lineage.
func (n *Namespace) PodsUnder(ctx context.Context, uids ...types.UID) (pods []*corev1.Pod, err error) {
	for i := range n.Pods {
		line, err := n.Lineage(ctx, RefTo(&n.Pods[i]))
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(line, func(ref Ref) bool { return slices.Contains(uids, ref.UID) }) {
			pods = append(pods, &n.Pods[i])
		}
	}
	return pods, nil
}

// Fields is a part of a merge patch.
type Fields = map[string]any

// Patch changes an object's metadata and, unless that is nil, its spec. The API server refuses it for another object of the name.
func (n *Namespace) Patch(ctx context.Context, object Ref, metadata, spec Fields) error {
	identified := Fields{"uid": object.UID}
	maps.Copy(identified, metadata)
	fields := Fields{"metadata": identified}
	if spec != nil {
		fields["spec"] = spec
	}
	patch, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	_, err = n.Dynamic.Resource(resourceOf(object)).Namespace(n.Name).Patch(ctx, object.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: owned.FieldManager})
	return err
}
