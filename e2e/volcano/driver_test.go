package volcano

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/e2e/kubedriver"
	"github.com/allot-project/allot/e2e/repo"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
	"github.com/allot-project/allot/internal/cluster/volcano"
)

var (
	queuesResource = schema.GroupVersionResource{Group: "scheduling.volcano.sh", Version: "v1beta1", Resource: "queues"}

	volcanoJobs = kubedriver.JobKind{
		Resource: schema.GroupVersionResource{Group: "batch.volcano.sh", Version: "v1alpha1", Resource: "jobs"},
		PodLabel: "volcano.sh/job-name",
		PodsPath: []string{"spec", "minAvailable"},
	}
)

// driver submits Volcano Jobs.
type driver struct {
	*kubedriver.Cluster
	volcano   *controlplane.Volcano
	submitted atomic.Int64
}

var _ conformance.Kubernetes = (*driver)(nil)

// newDriver starts a cluster for a test that mostly waits, and so runs beside the others.
func newDriver(t *testing.T) *driver {
	t.Helper()
	t.Parallel()
	cp := controlplane.New(t)
	running, err := cp.StartVolcano(t.Context(), documentedConfiguration(t))
	require.NoError(t, err)
	require.NoError(t, kubedriver.RunPods(t.Context(), cp))
	d := &driver{Cluster: kubedriver.New(t, cp, volcano.Kind, "deploy/rbac-volcano.yaml"), volcano: running}
	d.Share = shareWithVolcano
	return d
}

// documentedConfiguration returns the one that the manual tells admins to give the scheduler.
func documentedConfiguration(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile(repo.Path("docs/volcano.md"))
	require.NoError(t, err)
	block := regexp.MustCompile("(?s)```yaml\n(actions:.*?)```").FindSubmatch(page)
	require.NotNil(t, block)
	return string(block[1])
}

// shareWithVolcano registers cards as Volcano's vGPU device plugin does.
func shareWithVolcano(node *corev1.Node, cards, memory int) {
	const slotsPerCard, coresPerCard = 10, 100
	var register strings.Builder
	for i := range cards {
		fmt.Fprintf(&register, "GPU-%s-%d,%d,%d,NVIDIA-Tesla T4,true,hami-core:", node.Name, i, slotsPerCard, memory)
	}
	metav1.SetMetaDataAnnotation(&node.ObjectMeta, "volcano.sh/node-vgpu-register", register.String())
	for name, perCard := range map[corev1.ResourceName]int{"volcano.sh/vgpu-number": slotsPerCard, "volcano.sh/vgpu-memory": memory, "volcano.sh/vgpu-cores": coresPerCard} {
		total := *resource.NewQuantity(int64(cards*perCard), resource.DecimalSI)
		node.Status.Capacity[name], node.Status.Allocatable[name] = total, total
	}
}

func (*driver) Dialect() cluster.Dialect { return volcano.Dialect{} }

func (*driver) Shortfalls() map[string]domain.Feature {
	return map[string]domain.Feature{
		// It holds, but Volcano deletes the PodGroup of a Job that has ended, so Allot has no record to show.
		"a max run time holds without Allot":  domain.FeatureMaxRunTime,
		"priority":                            domain.FeaturePriority,
		"weights of 1 and 3":                  domain.FeatureWeight,
		"weights of 1 and 3 beside an idle 4": domain.FeatureWeight,
	}
}

func (d *driver) Written(ctx context.Context) ([]string, error) {
	const kinds = "queues,hypernodes,namespaces,rolebindings,validatingadmissionpolicies,validatingadmissionpolicybindings"
	return d.Marked(ctx, kinds, volcano.NodeGroupLabel)
}

func (d *driver) Writes(ctx context.Context) (int64, error) {
	return d.Generations(ctx, queuesResource)
}

// Submit does as a member of a queue in several pools must: it picks one, each in turn.
func (d *driver) Submit(ctx context.Context, job conformance.Job) error {
	queues, err := d.Dynamic.Resource(queuesResource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	var names []string
	for _, queue := range queues.Items {
		if queue.GetAnnotations()[owned.KeyPrefix+"queue"] == job.Queue {
			names = append(names, queue.GetName())
		}
	}
	if len(names) == 0 {
		return fmt.Errorf("%w: queue %s has no Queue", conformance.ErrRefused, job.Queue)
	}
	return d.create(ctx, job.User, manifestOf(job, names[int(d.submitted.Add(1))%len(names)]))
}

func (d *driver) SubmitManifest(ctx context.Context, user, manifest string) (conformance.Job, error) {
	var job unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(manifest), &job); err != nil {
		return conformance.Job{}, err
	}
	return conformance.Job{Name: job.GetName(), User: user}, d.create(ctx, user, &job)
}

func (d *driver) create(ctx context.Context, user string, job *unstructured.Unstructured) error {
	client, err := dynamic.NewForConfig(d.As(user))
	if err != nil {
		return err
	}
	_, err = client.Resource(volcanoJobs.Resource).Namespace(job.GetNamespace()).Create(ctx, job, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
	return kubedriver.Refusal(err)
}

// manifestOf returns the Job that a member would write. Like the sample job, it tolerates the usual taint of GPU nodes.
func manifestOf(job conformance.Job, queue string) *unstructured.Unstructured {
	limits := kubedriver.Resources(job.Pod)
	if shared := job.Pod[domain.SharedGPU]; shared > 0 {
		limits["volcano.sh/vgpu-number"], limits["volcano.sh/vgpu-memory"] = "1", fmt.Sprint(shared)
	}
	pod := corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever,
		NodeSelector:  job.Selector,
		Tolerations:   []corev1.Toleration{{Key: "nvidia.com/gpu", Operator: corev1.TolerationOpExists}},
		Containers:    []corev1.Container{{Name: "main", Image: cmp.Or(job.Image, "busybox"), Resources: corev1.ResourceRequirements{Limits: limits.List()}}},
	}
	if job.MaxRunTime > 0 {
		pod.ActiveDeadlineSeconds = new(int64(job.MaxRunTime))
	}
	spec := map[string]any{
		"schedulerName": "volcano", "queue": queue,
		"tasks": []any{map[string]any{"name": "main", "replicas": job.Pods, "template": map[string]any{"spec": pod}}},
	}
	if job.Within != "" {
		spec["priorityClassName"], spec["networkTopology"] = "allot-evicts-none", map[string]any{"mode": "hard", "highestTierName": job.Within}
	}
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": volcanoJobs.Resource.GroupVersion().String(), "kind": "Job", "spec": spec,
		"metadata": map[string]any{"name": job.Name, "namespace": kubedriver.NamespaceOf(job)},
	}}
}

// Remove deletes a Job. The garbage collector deletes its pods and its PodGroup.
func (d *driver) Remove(ctx context.Context, job conformance.Job) error {
	background := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	err := d.Dynamic.Resource(volcanoJobs.Resource).Namespace(kubedriver.NamespaceOf(job)).Delete(ctx, job.Name, background)
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func (d *driver) Follow(ctx context.Context, report func(string, conformance.State)) error {
	return d.FollowJobs(ctx, volcanoJobs, report)
}

func (d *driver) NodesOf(ctx context.Context, job conformance.Job) ([]string, error) {
	return d.NodesOfPods(ctx, volcanoJobs, job)
}
