package kube

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/allot-project/allot/domain"
)

func TestOnlyANoticeIsKeptOfAnEvent(t *testing.T) {
	keep := func(message string) *notice {
		return Notices{Prefix: "Preempted by "}.keep(&corev1.Event{InvolvedObject: corev1.ObjectReference{UID: "1"}, Message: message})
	}
	assert.EqualValues(t, "1", keep("Preempted by 2").pod)
	assert.Empty(t, keep("Request '1' does not fit").pod)
}

func TestVolcanosActionIsTheCause(t *testing.T) {
	for action, want := range map[string]domain.EvictionCause{
		"reclaim": domain.EvictedForFairShare, "preempt": domain.EvictedForPriority, "shuffle": domain.EvictedOtherwise,
	} {
		ready := corev1.PodCondition{Type: corev1.PodReady, Reason: "Evict", Message: "Pod is evicted, because of " + action}
		cause, _ := readDisruption(&corev1.Pod{Status: corev1.PodStatus{Conditions: []corev1.PodCondition{ready}}}, corev1.PodReasonPreemptionByScheduler)
		assert.Equal(t, want, cause, action)
	}
}
