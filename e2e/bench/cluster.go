package main

import (
	"context"
	"encoding/json"
	"errors"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"
)

type object = map[string]any

func kueueKind(resource string) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: "kueue.x-k8s.io", Version: "v1beta2", Resource: resource}
}

var workloads = kueueKind("workloads")

func each[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for _, item := range items {
		group.Go(func() error { return do(ctx, item) })
	}
	return group.Wait()
}

func listOf[T any](length int, item func(i int) T) []T {
	items := make([]T, length)
	for i := range items {
		items[i] = item(i)
	}
	return items
}

// Thousands of pods and Workloads go straight into etcd. The first of each sort goes
// through the API server, which so checks their form, and the rest take its managed fields.

func (b *bench) fillNodes(ctx context.Context) error {
	if err := b.cp.CreateNodes(ctx, listOf(b.size.nodes(), newNode)...); err != nil {
		return err
	}
	daemons := listOf(b.size.nodes(), daemonPod)
	first, err := b.runPod(ctx, daemons[0])
	if err != nil {
		return err
	}
	return each(ctx, daemons[1:], func(ctx context.Context, pod *corev1.Pod) error { return b.storePod(ctx, pod, first.ManagedFields) })
}

// managedFields are those of a job's objects.
type managedFields struct{ waiting, admitted, pod []metav1.ManagedFieldsEntry }

// tryJob takes a job from its submission to its end, outside the queues.
func (b *bench) tryJob(ctx context.Context, j job) (fields managedFields, err error) {
	j.namespace = metav1.NamespaceDefault
	waiting := j
	waiting.node = ""
	if fields.waiting, err = b.submit(ctx, waiting); err != nil {
		return fields, err
	}
	if fields.admitted, fields.pod, err = b.admit(ctx, j); err != nil {
		return fields, err
	}
	return fields, b.end(ctx, j)
}

func (b *bench) fillJobs(ctx context.Context) error {
	jobs := b.size.allJobs()
	fields, err := b.tryJob(ctx, jobs[0])
	if err != nil {
		return err
	}
	return each(ctx, jobs, func(ctx context.Context, j job) error {
		if j.node == "" {
			return b.storeWorkload(ctx, j, fields.waiting)
		}
		return errors.Join(b.storeWorkload(ctx, j, fields.admitted), b.storePod(ctx, b.pod(j), fields.pod))
	})
}

func (b *bench) storeWorkload(ctx context.Context, j job, fields []metav1.ManagedFieldsEntry) error {
	w := b.workload(j)
	w.UID, w.Generation, w.ManagedFields, w.Status = uuid.NewUUID(), 1, fields, b.status(j)
	encoded, err := json.Marshal(w)
	if err != nil {
		return err
	}
	return b.cp.Store(ctx, "kueue.x-k8s.io/workloads/"+w.Namespace+"/"+w.Name, encoded)
}

func (b *bench) storePod(ctx context.Context, pod *corev1.Pod, fields []metav1.ManagedFieldsEntry) error {
	pod.APIVersion, pod.Kind = "v1", "Pod"
	pod.UID, pod.Generation, pod.ManagedFields, pod.Status = uuid.NewUUID(), 1, fields, runningStatus(pod)
	pod.Status.QOSClass = corev1.PodQOSGuaranteed
	encoded, err := runtime.Encode(protobuf.NewSerializer(scheme.Scheme, scheme.Scheme), pod)
	if err != nil {
		return err
	}
	return b.cp.Store(ctx, "pods/"+pod.Namespace+"/"+pod.Name, encoded)
}

// The rest goes through the API server, as it would from Kueue, the Job controller and a kubelet.

func (b *bench) runPod(ctx context.Context, pod *corev1.Pod) (*corev1.Pod, error) {
	pods := b.cp.Client.CoreV1().Pods(pod.Namespace)
	pod, err := pods.Create(ctx, pod, metav1.CreateOptions{FieldManager: "kube-controller-manager"})
	if err != nil {
		return nil, err
	}
	pod.Status = runningStatus(pod)
	return pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{FieldManager: "kubelet"})
}

func (b *bench) workloadsOf(j job) dynamic.ResourceInterface {
	return b.cp.Dynamic.Resource(workloads).Namespace(j.namespace)
}

func setStatus(ctx context.Context, objects dynamic.ResourceInterface, name string, status object) ([]metav1.ManagedFieldsEntry, error) {
	patch, err := json.Marshal(object{"status": status})
	if err != nil {
		return nil, err
	}
	patched, err := objects.Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: "kueue"}, "status")
	if err != nil {
		return nil, err
	}
	return patched.GetManagedFields(), nil
}

func (b *bench) submit(ctx context.Context, j job) ([]metav1.ManagedFieldsEntry, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(b.workload(j))
	if err != nil {
		return nil, err
	}
	if _, err := b.workloadsOf(j).Create(ctx, &unstructured.Unstructured{Object: fields}, metav1.CreateOptions{FieldManager: "kueue"}); err != nil {
		return nil, err
	}
	return setStatus(ctx, b.workloadsOf(j), j.workloadName(), b.status(j))
}

func (b *bench) admit(ctx context.Context, j job) (ofWorkload, ofPod []metav1.ManagedFieldsEntry, err error) {
	if ofWorkload, err = setStatus(ctx, b.workloadsOf(j), j.workloadName(), b.status(j)); err != nil {
		return nil, nil, err
	}
	pod, err := b.runPod(ctx, b.pod(j))
	if err != nil {
		return nil, nil, err
	}
	return ofWorkload, pod.ManagedFields, nil
}

// end has a running job succeed, and then deletes it.
func (b *bench) end(ctx context.Context, j job) error {
	pods := b.cp.Client.CoreV1().Pods(j.namespace)
	_, podErr := pods.Patch(ctx, j.podName(), types.MergePatchType, []byte(`{"status": {"phase": "Succeeded"}}`), metav1.PatchOptions{}, "status")
	finished, err := json.Marshal([]object{{
		"op": "add", "path": "/status/conditions/-",
		"value": object{"type": "Finished", "status": "True", "reason": "Succeeded", "message": "Job finished", "lastTransitionTime": metav1.Now()},
	}})
	if err == nil {
		_, err = b.workloadsOf(j).Patch(ctx, j.workloadName(), types.JSONPatchType, finished, metav1.PatchOptions{}, "status")
	}
	return errors.Join(podErr, err,
		pods.Delete(ctx, j.podName(), *metav1.NewDeleteOptions(0)), b.workloadsOf(j).Delete(ctx, j.workloadName(), metav1.DeleteOptions{}))
}
