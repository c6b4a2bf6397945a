package kube

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The feeds' caches hold what these functions keep: a small part of each
// object, since a cluster may have 150,000 pods. None changes its argument.

func keepNode(node *corev1.Node) *corev1.Node {
	kept := &corev1.Node{
		ObjectMeta: identity(node),
		Spec:       corev1.NodeSpec{Unschedulable: node.Spec.Unschedulable, Taints: node.Spec.Taints},
		Status:     corev1.NodeStatus{Capacity: shareResources(node.Status.Capacity), Allocatable: shareResources(node.Status.Allocatable)},
	}
	kept.Labels = node.Labels
	kept.ManagedFields = cordonOwners(node)
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			kept.Status.Conditions = append(kept.Status.Conditions, condition)
		}
	}
	for _, name := range []string{hamiRegister, volcanoRegister} {
		if value := node.Annotations[name]; value != "" {
			metav1.SetMetaDataAnnotation(&kept.ObjectMeta, name, value)
		}
	}
	return kept
}

// knownResources has the lists that were read lately. Nodes of one kind have the same.
var knownResources = NewSharer[corev1.ResourceList]()

func shareResources(list corev1.ResourceList) corev1.ResourceList {
	key, _ := json.Marshal(list) // it was just decoded
	return knownResources.Share(string(key), list)
}

func keepSlice(slice *resourcev1.ResourceSlice) *resourcev1.ResourceSlice {
	kept := &resourcev1.ResourceSlice{ObjectMeta: identity(slice)}
	if sliceNode(slice) != "" {
		kept.Spec = slice.Spec
	}
	return kept
}

// identity is what names an object.
func identity(object metav1.Object) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: object.GetNamespace(), Name: object.GetName()}
}
