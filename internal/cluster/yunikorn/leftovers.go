package yunikorn

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

const parentQueueAnnotation = "yunikorn.apache.org/parentqueue"

// noteLeftovers finds the applications that YuniKorn has forgotten, as it does when it restarts.
func (s *Scheduler) noteLeftovers(ctx context.Context, now activity) error {
	found, err := s.leftovers.Find(ctx)
	maps.Copy(s.unplaced, found)
	if err != nil || len(s.unplaced) == 0 {
		return err
	}
	loaded, err := s.api.loaded(ctx)
	if err != nil {
		return err
	}
	parentQueues, err := s.parentQueues(ctx)
	if err != nil {
		return err
	}
	rules := newPlacement(loaded)
	for id, pod := range s.unplaced {
		if _, isListed := now.find(id); !isListed {
			app := applicationOf(id, pod, parentQueues[pod.Namespace], rules)
			s.history.ledger.Note(time.Now().UTC(), passage{application: app, unseen: true, leftover: true})
		}
	}
	s.unplaced = map[string]*corev1.Pod{}
	return nil
}

// parentQueues returns the queue that each namespace names.
func (s *Scheduler) parentQueues(ctx context.Context) (map[string]string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	namespaces, err := s.client.Resource(owned.NamespaceKind.Resource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("list the namespaces: %w", err)
	}
	queues := map[string]string{}
	for _, namespace := range namespaces.Items {
		queues[namespace.GetName()] = namespace.GetAnnotations()[parentQueueAnnotation]
	}
	return queues, nil
}

// applicationOf makes up an ended application from its oldest pod.
func applicationOf(id string, pod *corev1.Pod, parentQueue string, rules placement) application {
	s := submission{submitterOf(pod), cmp.Or(pod.Labels[QueueLabel], pod.Annotations[QueueLabel], pod.Labels["queue"]), pod.Namespace, parentQueue}
	// If it ran although no queue takes it now, its user has lost the one that it named.
	path := cmp.Or(rules.place(s), rules.follow(placementRule{Name: "provided", Create: true}, s))
	return application{ID: kube.Printable(id), Path: path, User: cmp.Or(kube.Printable(s.User), unknownUser), Submitted: pod.CreationTimestamp.UnixNano()}
}
