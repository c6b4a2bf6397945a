package kube

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
)

const (
	leftoversTimeout = time.Minute
	leftoversPerPage = 1000
)

// Leftovers finds, once for a connection, the jobs of which only ended pods may be left.
type Leftovers struct {
	client    metadata.Interface
	scheduler string
	jobOf     JobOf
	found     bool
}

// NewLeftovers prepares to look among the pods of the scheduler with that name.
func NewLeftovers(config *rest.Config, scheduler string, jobOf JobOf) (*Leftovers, error) {
	client, err := metadata.NewForConfig(config)
	return &Leftovers{client: client, scheduler: scheduler, jobOf: jobOf}, err
}

// Find returns the oldest ended pod of each job, by the job's key, and nothing once it has succeeded. The pods have only their metadata.
func (l *Leftovers) Find(ctx context.Context) (map[string]*corev1.Pod, error) {
	ctx, cancel := context.WithTimeout(ctx, leftoversTimeout)
	defer cancel()
	oldest := map[string]*corev1.Pod{}
	options := metav1.ListOptions{FieldSelector: "status.phase!=Pending,status.phase!=Running,spec.schedulerName=" + l.scheduler, Limit: leftoversPerPage}
	for !l.found {
		page, err := l.client.Resource(corev1.SchemeGroupVersion.WithResource("pods")).List(ctx, options)
		if err != nil {
			return nil, fmt.Errorf("list the pods that have ended: %w", err)
		}
		for _, item := range page.Items {
			item.ManagedFields = nil
			pod := &corev1.Pod{ObjectMeta: item.ObjectMeta, Spec: corev1.PodSpec{SchedulerName: l.scheduler}}
			if job := l.jobOf(pod); job != "" && (oldest[job] == nil || pod.CreationTimestamp.Before(&oldest[job].CreationTimestamp)) {
				oldest[job] = pod
			}
		}
		options.Continue, l.found = page.Continue, page.Continue == ""
	}
	return oldest, nil
}
