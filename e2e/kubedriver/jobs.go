package kubedriver

import (
	"context"
	"errors"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/allot-project/allot/e2e/conformance"
)

// JobKind is a kind of job that runs while all its pods run on nodes.
type JobKind struct {
	Resource schema.GroupVersionResource
	// PodLabel has a job's name on its pods, and PodsPath leads to their number in the job.
	PodLabel string
	PodsPath []string
}

// runningOn returns the node of a pod that runs, or has run to its end. It is empty for any other.
func runningOn(pod *corev1.Pod) string {
	ready := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
	if pod.DeletionTimestamp == nil && (ready || pod.Status.Phase == corev1.PodSucceeded) {
		return pod.Spec.NodeName
	}
	return ""
}

// NodesOfPods returns the node of each of a job's pods that runs.
func (c *Cluster) NodesOfPods(ctx context.Context, kind JobKind, job conformance.Job) ([]string, error) {
	pods, err := c.Client.CoreV1().Pods(NamespaceOf(job)).List(ctx, metav1.ListOptions{LabelSelector: kind.PodLabel + "=" + job.Name})
	if err != nil {
		return nil, err
	}
	var nodes []string
	for _, pod := range pods.Items {
		if node := runningOn(&pod); node != "" {
			nodes = append(nodes, node)
		}
	}
	return nodes, nil
}

// followedJob is what has been seen of a Job and its pods, in whichever order.
type followedJob struct {
	// wanted is 0 while the Job is not there.
	wanted int
	// runs has every pod.
	runs map[types.UID]bool
}

func (j *followedJob) state() conformance.State {
	running := 0
	for _, runs := range j.runs {
		if runs {
			running++
		}
	}
	switch {
	case j.wanted == 0 && len(j.runs) == 0:
		return conformance.Gone
	case running >= max(j.wanted, 1):
		return conformance.Running
	}
	return conformance.Waiting
}

// FollowJobs reports each change of a job or its pods until ctx ends.
func (c *Cluster) FollowJobs(ctx context.Context, kind JobKind, report func(string, conformance.State)) error {
	var mu sync.Mutex
	followed := map[string]*followedJob{}
	change := func(name string, edit func(*followedJob)) {
		mu.Lock()
		defer mu.Unlock()
		if followed[name] == nil {
			followed[name] = &followedJob{runs: map[types.UID]bool{}}
		}
		edit(followed[name])
		report(name, followed[name].state())
	}
	return errors.Join(
		FollowUnstructured(ctx, c.Dynamic.Resource(kind.Resource), func(job *unstructured.Unstructured, gone bool) {
			change(job.GetName(), func(j *followedJob) {
				pods, _, _ := unstructured.NestedInt64(job.Object, kind.PodsPath...)
				if j.wanted = int(pods); gone {
					j.wanted = 0
				}
			})
		}),
		Follow(ctx, c.Pods(), &corev1.Pod{}, func(pod *corev1.Pod, gone bool) {
			change(pod.Labels[kind.PodLabel], func(j *followedJob) {
				if j.runs[pod.UID] = runningOn(pod) != ""; gone {
					delete(j.runs, pod.UID)
				}
			})
		}),
	)
}

// Generations counts the changes to the objects of some kinds, for as long as none is deleted.
func (c *Cluster) Generations(ctx context.Context, kinds ...schema.GroupVersionResource) (writes int64, err error) {
	for _, kind := range kinds {
		objects, err := c.Dynamic.Resource(kind).List(ctx, metav1.ListOptions{})
		if err != nil {
			return 0, err
		}
		for _, object := range objects.Items {
			writes += object.GetGeneration()
		}
	}
	return writes, nil
}
