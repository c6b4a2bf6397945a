package kube

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/allot-project/allot/domain"
)

// StoppedAnnotation is on a pod that Allot has ended by a deadline, which leaves its log in place.
const StoppedAnnotation = "allot-project.github.io/stopped"

const stoppedByAllot = "It was stopped through Allot."

// podEnd is how a pod has ended, or is being ended.
type podEnd struct {
	at time.Time
	// outcome is what its job's would be if it had no other pod.
	outcome domain.Outcome
	reason  string
	// crash is the last failure of a container in a pod that was deleted.
	crash string
	// eviction is set if the cluster took its node from it.
	eviction domain.EvictionCause
}

// readEnd returns nil for a pod that nothing ends. It quotes no message, since a scheduler's may name other queues.
func readEnd(p *corev1.Pod) *podEnd {
	end := &podEnd{at: endTime(p), outcome: domain.Failed}
	switch disruption := condition(p, corev1.DisruptionTarget); {
	case !HasEnded(p) && p.DeletionTimestamp == nil && disruption.Status != corev1.ConditionTrue:
		return nil
	case p.Annotations[StoppedAnnotation] != "":
		end.outcome, end.reason = domain.Stopped, stoppedByAllot
	case disruption.Status == corev1.ConditionTrue:
		end.eviction, end.reason = readDisruption(p, disruption.Reason)
	case p.DeletionTimestamp != nil && !endedBeforeDeletion(p):
		end.outcome, end.reason = domain.Stopped, "Someone deleted it."
	case p.Status.Phase == corev1.PodSucceeded:
		end.outcome = domain.Succeeded
	case p.Status.Reason == "DeadlineExceeded":
		end.outcome, end.reason = domain.TimedOut, fmt.Sprintf("Pod %s ran past its deadline.", domain.Quote(p.Name))
	default:
		end.reason = failure(p)
	}
	// A container that is restarted in place fails its job while its pod still runs, and the pod is then deleted.
	if end.outcome == domain.Stopped && p.Annotations[StoppedAnnotation] == "" {
		end.crash = lastCrash(p)
	}
	return end
}

func readDisruption(p *corev1.Pod, reason string) (domain.EvictionCause, string) {
	pod, node := domain.Quote(p.Name), domain.Quote(p.Spec.NodeName)
	switch reason {
	case corev1.PodReasonPreemptionByScheduler:
		// Volcano gives that reason for any eviction, and names its action in another condition.
		switch ready := condition(p, corev1.PodReady); {
		case ready.Reason == "Evict" && strings.HasSuffix(ready.Message, "reclaim"):
			return domain.EvictedForFairShare, fmt.Sprintf("Pod %s was evicted, since its queue had borrowed.", pod)
		case ready.Reason == "Evict" && strings.HasSuffix(ready.Message, "shuffle"):
			return domain.EvictedOtherwise, fmt.Sprintf("Pod %s was evicted to even out the load on the nodes.", pod)
		}
		return domain.EvictedForPriority, fmt.Sprintf("Pod %s was evicted to make room for another.", pod)
	case corev1.PodReasonTerminationByKubelet:
		return domain.EvictedWithNode, fmt.Sprintf("Node %s ended pod %s, as it does when it shuts down or runs short of memory or disk.", node, pod)
	case "EvictionByEvictionAPI":
		return domain.EvictedWithNode, fmt.Sprintf("Pod %s was evicted from node %s, as by a drain.", pod, node)
	default:
		return domain.EvictedWithNode, fmt.Sprintf("Pod %s lost its node %s.", pod, node)
	}
}

func containerStatuses(p *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses)
}

// endTime is when the last container ended or, while the pod does not say, now.
func endTime(p *corev1.Pod) (at time.Time) {
	if !HasEnded(p) {
		return time.Now().UTC().Truncate(time.Second)
	}
	for _, c := range containerStatuses(p) {
		if ended := c.State.Terminated; ended != nil && ended.FinishedAt.After(at) {
			at = ended.FinishedAt.Time
		}
	}
	if at.IsZero() {
		at = p.CreationTimestamp.Time
		if ready := condition(p, corev1.PodReady); ready.LastTransitionTime.After(at) {
			at = ready.LastTransitionTime.Time
		}
	}
	return at.UTC()
}

// endedBeforeDeletion tells a pod that is being cleared away from one that its deletion has ended.
func endedBeforeDeletion(p *corev1.Pod) bool {
	asked := p.DeletionTimestamp.Time
	if grace := p.DeletionGracePeriodSeconds; grace != nil {
		asked = asked.Add(-time.Duration(*grace) * time.Second)
	}
	return HasEnded(p) && endTime(p).Before(asked)
}

// failure names the container that failed. Those of the pod's own work come first, since sidecars are killed after them.
func failure(p *corev1.Pod) string {
	for _, c := range slices.Concat(p.Status.ContainerStatuses, p.Status.InitContainerStatuses) {
		if reason := describeExit(p, c.Name, c.State.Terminated); reason != "" {
			return reason
		}
	}
	if p.Status.Reason != "" {
		return fmt.Sprintf("Pod %s failed (%s).", domain.Quote(p.Name), Printable(p.Status.Reason))
	}
	return fmt.Sprintf("Pod %s failed.", domain.Quote(p.Name))
}

func lastCrash(p *corev1.Pod) string {
	for _, c := range containerStatuses(p) {
		if reason := describeExit(p, c.Name, c.LastTerminationState.Terminated); reason != "" {
			return reason
		}
	}
	return ""
}

// describeExit is empty unless the container has failed.
func describeExit(p *corev1.Pod, container string, ended *corev1.ContainerStateTerminated) string {
	if ended == nil || ended.ExitCode == 0 {
		return ""
	}
	what := "exited with code"
	if ended.Reason == "OOMKilled" {
		what = "ran out of memory (OOMKilled), and exited with code"
	}
	return fmt.Sprintf("Container %s of pod %s %s %d.", domain.Quote(container), domain.Quote(p.Name), what, ended.ExitCode)
}
