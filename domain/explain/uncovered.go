package explain

import (
	"fmt"

	"github.com/allot-project/allot/domain"
)

// UncoveredPod is a pod that holds a GPU or another accelerator, and is charged to no queue.
type UncoveredPod struct {
	domain.Pod
	Node string
	// Advice says why, and what to do about it.
	Advice string
}

// UncoveredNodes names the nodes that have an UncoveredPod.
func UncoveredNodes(inv domain.Inventory) (names []string) {
	for i := range inv.Nodes {
		if inv.Nodes[i].Outside.HasAccelerator() {
			names = append(names, inv.Nodes[i].Name)
		}
	}
	return names
}

// Uncovered picks the pods that no quota covers from those of some nodes, in order of node.
func Uncovered(p domain.Plan, podsByNode map[string][]domain.Pod) (uncovered []UncoveredPod) {
	bindings := p.Bindings()
	for _, node := range domain.SortedNames(podsByNode) {
		for _, pod := range podsByNode[node] {
			if pod.Role != domain.PodQueued && pod.Requests.HasAccelerator() {
				uncovered = append(uncovered, UncoveredPod{pod, node, adviceOn(pod, bindings[pod.Namespace].Default)})
			}
		}
	}
	return uncovered
}

// adviceOn takes the queue that the pod's namespace is bound to, if any.
func adviceOn(pod domain.Pod, queue string) string {
	switch {
	case pod.Role.IsDaemon():
		return "It belongs to its node, so no queue can be charged. If it needs no accelerator of its own, take the request out."
	case pod.Role == domain.PodUncharged:
		return "It is marked as a queue's, but no admitted job accounts for it. Find out who made it, and delete it."
	case queue != "":
		return fmt.Sprintf("Its namespace is bound to queue %s, but it started before that, or passed the scheduler by. Replace it once the queue is applied, and its successor is charged.", domain.Quote(queue))
	default:
		return fmt.Sprintf("Bind namespace %s to a queue, and then replace the pod.", domain.Quote(pod.Namespace))
	}
}
