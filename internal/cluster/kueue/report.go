package kueue

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// waitsFor says why an object that has been written is not in effect, or returns "".
func waitsFor(t *owned.Target) string {
	if t.Kind != clusterQueueKind && t.Kind != localQueueKind {
		return ""
	}
	active := meta.FindStatusCondition(statusOf(t.Live).Conditions, activeCondition)
	if active == nil {
		return fmt.Sprintf("Kueue has not taken up %s yet.", t.Key)
	}
	body, _ := t.Body.(owned.WithSpec[localQueueSpec])
	if isProtected(body.Spec.ClusterQueue) && active.Reason == "ClusterQueueDoesNotExist" {
		return "" // that comes with its first job
	}
	if isHeld := body.Spec.StopPolicy == stopHold; isHeld == (active.Status == metav1.ConditionTrue) {
		return fmt.Sprintf("%s: %s", t.Key, active.Message)
	}
	return ""
}

// statusOf returns a queue's status, which is empty if Kueue has written none that Allot can read.
func statusOf(queue *unstructured.Unstructured) queueStatus {
	var status queueStatus
	fields, _ := queue.Object["status"].(map[string]any)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &status); err != nil {
		return queueStatus{}
	}
	return status
}

const (
	warnFairSharing = "Kueue has fair sharing on, under which minimums and weights do not hold. Remove `fairSharing` from its configuration."
	warnHAMi        = "Kueue counts `" + hamiMemory + "` once per pod, so a job with several cards can pass its shared GPU quota. " +
		"Add the transformation to `" + kube.TotalGPUMemory + "` to its configuration, as the manual's page on Kueue shows."
)

// warnings names settings that put the plan at risk. Allot may not read
// Kueue's configuration, so it goes by the traces that they leave.
func warnings(workloads map[owned.Key]*workload, existing owned.Copies) []string {
	found := map[string]bool{}
	for k, packed := range existing {
		if k.Kind != clusterQueueKind {
			continue
		}
		// The setting shows alike in every ClusterQueue that Kueue has taken up.
		if status := statusOf(packed.Unpack()); len(status.Conditions) > 0 {
			if status.FairSharing != nil {
				found[warnFairSharing] = true
			}
			break
		}
	}
	for _, w := range workloads {
		if w.countsHAMiPerPod() && existing[owned.Key{Kind: clusterQueueKind, Name: w.clusterQueue}] != nil {
			found[warnHAMi] = true
		}
	}
	return domain.SortedNames(found)
}

func (w *workload) countsHAMiPerPod() bool {
	return slices.ContainsFunc(w.podSets, func(set podSet) bool { return set.flavors[hamiMemory] != "" && set.flavors[kube.TotalGPUMemory] == "" })
}
