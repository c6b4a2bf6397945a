package kube

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"

	"github.com/allot-project/allot/internal/cluster/kube/informer"
)

// Notices describes the Events that are the only trace of an eviction, for a scheduler that just deletes the pod.
type Notices struct {
	// Reason is the Event's, and Prefix how its message begins.
	Reason, Prefix string
	// Noticed is called for each, and must not block.
	Noticed func(pod types.UID)
}

// FollowNotices has the source read them, if it may. It comes before [Source.Watch].
func (s *Source) FollowNotices(notices Notices) { s.notices = &notices }

// notice has neither a pod nor a message if it is another Event with that reason.
type notice struct {
	metav1.ObjectMeta
	pod     types.UID
	message string
}

func (n Notices) keep(event *corev1.Event) *notice {
	kept := &notice{ObjectMeta: identity(event)}
	if strings.HasPrefix(event.Message, n.Prefix) {
		kept.pod, kept.message = event.InvolvedObject.UID, event.Message
	}
	return kept
}

func (n Notices) feed(m *mirror, core cache.Getter) *feed[*notice] {
	return newFeed(m, n.keep, feedSpec[*notice]{
		name: n.Reason + " events", optional: true,
		source:  cache.NewListWatchFromClient(core, "events", metav1.NamespaceAll, fields.OneTermEqualSelector("reason", n.Reason)),
		groupOf: func(kept *notice) string { return string(kept.pod) },
		stepped: func(step informer.Step[*notice]) {
			if step.Before == nil && step.After.pod != "" {
				n.Noticed(step.After.pod)
			}
		},
	})
}

// JobOfDeparted returns the key that [JobOf] gave to a pod that has lately ended or gone, or "".
func (ps *Pods) JobOfDeparted(uid types.UID) string {
	if p := ps.mirror.departed.get(uid); p != nil {
		return p.job
	}
	return ""
}

// Notice returns the message about the latest of the pods that has one, or "". It may name other queues.
func (r Run) Notice() string {
	for _, p := range slices.Backward(r.pods) {
		if r.mirror.notices == nil || p.end == nil {
			continue
		}
		if found := r.mirror.notices.inGroup(string(p.UID)); len(found) > 0 {
			return found[0].message
		}
	}
	return ""
}
