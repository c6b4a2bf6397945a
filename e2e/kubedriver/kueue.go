package kubedriver

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/yaml"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/internal/cluster/kueue"
)

// Kueue is a cluster with batch Jobs. One runs while all its pods run on nodes.
type Kueue struct {
	*Cluster
}

// Start runs Kueue, with settings and integrations as for StartKueue, and all that its jobs need in order to run.
func (k Kueue) Start(ctx context.Context, settings string, integrations ...string) error {
	if err := k.StartKueue(ctx, settings, integrations...); err != nil {
		return err
	}
	if len(integrations) > 0 {
		return RunPods(ctx, k.ControlPlane, controlplane.WorkloadControllers...)
	}
	return RunPods(ctx, k.ControlPlane)
}

// RunPods starts kube-scheduler, the controllers of Jobs and DaemonSets and any others, and plays the kubelets
// until ctx ends. Call it once Kueue is installed, so that the garbage collector knows Workloads from the start.
func RunPods(ctx context.Context, cp *controlplane.ControlPlane, controllers ...string) error {
	controllers = append(controllers, "job-controller", "daemonset-controller", "garbage-collector-controller")
	return errors.Join(cp.StartControllers(controllers...), cp.StartScheduler(), PlayKubelets(ctx, cp.Client))
}

// Submit creates a Job as its user.
func (k Kueue) Submit(ctx context.Context, job conformance.Job) error {
	_, err := k.create(ctx, job.User, KueueJob(job))
	return err
}

// SubmitManifest creates a Job from its YAML, as a user.
func (k Kueue) SubmitManifest(ctx context.Context, user, manifest string) (conformance.Job, error) {
	job := &batchv1.Job{}
	err := yaml.UnmarshalStrict([]byte(manifest), job)
	if err == nil {
		job, err = k.create(ctx, user, job)
	}
	if err != nil {
		return conformance.Job{}, err
	}
	return conformance.Job{Name: job.Name, User: user}, nil
}

func (k Kueue) create(ctx context.Context, user string, job *batchv1.Job) (*batchv1.Job, error) {
	client, err := kubernetes.NewForConfig(k.As(user))
	if err != nil {
		return nil, err
	}
	job, err = client.BatchV1().Jobs(job.Namespace).Create(ctx, job, metav1.CreateOptions{})
	return job, Refusal(err)
}

// KueueJob returns the Job that a member would write.
func KueueJob(job conformance.Job) *batchv1.Job {
	limits := Resources(job.Pod).List()
	selector := job.Selector
	if shared := job.Pod[domain.SharedGPU]; shared > 0 {
		limits["nvidia.com/gpu"] = resource.MustParse("1")
		limits["nvidia.com/gpumem"] = resource.MustParse(fmt.Sprint(shared))
	} else if job.Pod[domain.GPU] > 0 && selector == nil {
		selector = map[string]string{kueue.ModeLabel: "exclusive"}
	}
	var annotations map[string]string
	if job.Within != "" {
		annotations = map[string]string{"kueue.x-k8s.io/podset-required-topology": job.Within}
	}
	own := labels.Set{}
	if job.Protected {
		own[kueue.QueueLabel] = job.Queue + ".protected"
	} else if job.Queue != "" {
		own[kueue.QueueLabel] = job.Queue
	}
	if job.MaxRunTime > 0 {
		own[kueue.RunTimeLabel] = fmt.Sprint(int64(job.MaxRunTime))
	}
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{
			Name: job.Name, Namespace: NamespaceOf(job), Labels: labels.Merge(job.Labels, own),
		},
		Spec: batchv1.JobSpec{
			Parallelism: new(int32(max(job.Pods, 1))),
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Annotations: annotations}, Spec: corev1.PodSpec{
				RestartPolicy: corev1.RestartPolicyNever,
				NodeSelector:  selector,
				Containers:    []corev1.Container{{Name: "main", Image: cmp.Or(job.Image, "busybox"), Resources: corev1.ResourceRequirements{Limits: limits}}},
			}},
		},
	}
}

// Remove deletes a Job. The garbage collector deletes its pods and its Workload.
func (k Kueue) Remove(ctx context.Context, job conformance.Job) error {
	background := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	err := k.Client.BatchV1().Jobs(NamespaceOf(job)).Delete(ctx, job.Name, background)
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

var batchJobs = JobKind{
	Resource: batchv1.SchemeGroupVersion.WithResource("jobs"),
	PodLabel: batchv1.JobNameLabel,
	PodsPath: []string{"spec", "parallelism"},
}

// NodesOf returns the node of each of a job's pods that runs.
func (k Kueue) NodesOf(ctx context.Context, job conformance.Job) ([]string, error) {
	return k.NodesOfPods(ctx, batchJobs, job)
}

// Follow reports each change of a Job or its pods until ctx ends.
func (k Kueue) Follow(ctx context.Context, report func(string, conformance.State)) error {
	return k.FollowJobs(ctx, batchJobs, report)
}
