package kube

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

// podStatus is how far a pod has come.
type podStatus struct {
	running, succeeded, failed, leaving bool
	// fault is what keeps a container from running, if waiting will not mend it.
	fault string
	// unplaced is set if the scheduler has found no node for the pod.
	unplaced *unplaced
}

// unplaced is the scheduler's word on a pod without a node, and what the pod asks of one.
type unplaced struct {
	message     string
	selector    labels.Set
	tolerations []corev1.Toleration
}

func readStatus(p *corev1.Pod) podStatus {
	if HasEnded(p) {
		return podStatus{succeeded: p.Status.Phase == corev1.PodSucceeded, failed: p.Status.Phase == corev1.PodFailed}
	}
	if p.DeletionTimestamp != nil {
		return podStatus{leaving: true}
	}
	if scheduled := condition(p, corev1.PodScheduled); p.Spec.NodeName == "" && scheduled.Reason == corev1.PodReasonUnschedulable {
		return podStatus{unplaced: &unplaced{withoutQueues(scheduled.Message), p.Spec.NodeSelector, p.Spec.Tolerations}}
	}
	for _, container := range slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses) {
		if fault := containerFault(container); fault != "" {
			return podStatus{fault: fault}
		}
	}
	return podStatus{running: p.Status.Phase == corev1.PodRunning}
}

// HasEnded reports whether none of a pod's containers will run again.
func HasEnded(p *corev1.Pod) bool {
	return p.Status.Phase == corev1.PodSucceeded || p.Status.Phase == corev1.PodFailed
}

func condition(p *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, c := range p.Status.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return corev1.PodCondition{}
}

const crashLoop = "CrashLoopBackOff"

// containerFault words each fault alike in all of the states that the kubelet takes it through.
func containerFault(c corev1.ContainerStatus) string {
	waiting, ended := c.State.Waiting, c.State.Terminated
	switch {
	case ended != nil && ended.ExitCode != 0 && c.RestartCount > 0, waiting != nil && waiting.Reason == crashLoop:
		return fmt.Sprintf("Container %s keeps crashing (%s).", domain.Quote(c.Name), crashLoop)
	case waiting == nil:
		return ""
	}
	switch waiting.Reason {
	case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName":
		return quoting(fmt.Sprintf("The image of container %s cannot be pulled (%s)", domain.Quote(c.Name), waiting.Reason), waiting.Message)
	case "CreateContainerConfigError", "CreateContainerError", "RunContainerError":
		return quoting(fmt.Sprintf("Container %s cannot be started (%s)", domain.Quote(c.Name), waiting.Reason), waiting.Message)
	default:
		return ""
	}
}

// nodeTally starts kube-scheduler's message, which only counts nodes by what is wrong with them.
var nodeTally = regexp.MustCompile(`^0/\d+ nodes are available`)

// withoutQueues returns what members may read of a scheduler's message. Any but a tally may name others' queues.
func withoutQueues(message string) string {
	if !nodeTally.MatchString(message) {
		return ""
	}
	tally, _, _ := strings.Cut(message, " preemption:")
	return tally
}

// quoting ends a sentence with the cluster's own message, if it has one.
func quoting(sentence, message string) string {
	if message == "" {
		return sentence + "."
	}
	return fmt.Sprintf("%s: %.500s", sentence, textfile.Storable(message))
}

// repelledBy returns a lasting taint of the node's that the pod does not tolerate.
func (u *unplaced) repelledBy(node domain.Node) (domain.Taint, bool) {
	for _, taint := range node.Taints {
		tolerates := func(t corev1.Toleration) bool {
			return (t.Effect == "" || string(t.Effect) == taint.Effect) && (t.Key == "" || t.Key == taint.Key) &&
				(t.Operator == corev1.TolerationOpExists || t.Value == taint.Value)
		}
		if taint.Repels() && !taint.FollowsCondition() && !slices.ContainsFunc(u.tolerations, tolerates) {
			return taint, true
		}
	}
	return domain.Taint{}, false
}
