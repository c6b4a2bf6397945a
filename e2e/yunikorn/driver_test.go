//go:build yunikorn

package yunikorn

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/faultproxy"
	"github.com/allot-project/allot/e2e/kubedriver"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
	"github.com/allot-project/allot/internal/cluster/yunikorn"
)

const (
	jobsNamespace = "allot-conformance"
	// userAnnotation is what YuniKorn's admission controller would set.
	userAnnotation = "yunikorn.apache.org/user.info"

	// Cards are shared by time-slicing, since HAMi's shares need HAMi's own scheduler.
	replica         = "nvidia.com/gpu.shared"
	replicasPerCard = 4
	replicaSize     = conformance.SharedCardMemory / replicasPerCard
)

// driver runs each job as one pod, and replaces it once evicted, as a Job would.
type driver struct {
	*liveRig
	t *testing.T
	// wanted has the pod of each job that has not been removed.
	wanted sync.Map
}

func newDriver(t *testing.T) *driver {
	d := &driver{liveRig: newLiveRig(t), t: t}
	d.Share = func(node *corev1.Node, cards, memory int) {
		node.Labels = labels.Merge(node.Labels, labels.Set{
			"nvidia.com/gpu.count": fmt.Sprint(cards), "nvidia.com/gpu.memory": fmt.Sprint(memory), "nvidia.com/gpu.replicas": fmt.Sprint(replicasPerCard),
		})
		replicas := *resource.NewQuantity(int64(cards*replicasPerCard), resource.DecimalSI)
		node.Status.Capacity[replica], node.Status.Allocatable[replica] = replicas, replicas
	}
	require.NoError(t, ensureNamespace(t.Context(), d.ControlPlane, jobsNamespace))
	require.NoError(t, kubedriver.PlayKubelets(t.Context(), d.Client))
	return d
}

func (*driver) Dialect() cluster.Dialect { return yunikorn.Dialect{} }

func (*driver) Shortfalls() map[string]domain.Feature {
	return map[string]domain.Feature{"priority": domain.FeaturePriority}
}

// link holds writes on their way to the API server, and cuts the way to YuniKorn's REST API.
type link struct {
	conformance.Link
	rest *faultproxy.Proxy
}

func (l link) Cut(t *testing.T) (mend func()) { return l.rest.Cut(t) }

func (d *driver) Link(t *testing.T) (conformance.Link, string) {
	apiServer, _ := d.Cluster.Link(t)
	rest := faultproxy.New(t, faultproxy.Config{Target: restURL})
	d.Form.Set("scheduler_url", rest.URL())
	return link{apiServer, rest}, "YuniKorn at " + rest.URL() + " cannot be reached"
}

func (d *driver) Written(ctx context.Context) ([]string, error) {
	nodes, err := d.Marked(ctx, "configmaps", owned.PoolLabel)
	if err != nil {
		return nil, err
	}
	data, err := d.data(ctx)
	if data[yunikorn.ConfigKey] != closedFile {
		return append(nodes, yunikorn.ConfigKey), err
	}
	return nodes, err
}

// Submit waits for YuniKorn's verdict, which comes after the API server has taken the pod.
func (d *driver) Submit(ctx context.Context, job conformance.Job) error {
	manifest, err := d.podOf(ctx, job)
	if err != nil {
		return err
	}
	pods := d.Client.CoreV1().Pods(jobsNamespace)
	d.wanted.Store(job.Name, manifest)
	pod, err := pods.Create(ctx, manifest, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, conformance.Tick/2, conformance.Timeout, false, func(ctx context.Context) (bool, error) {
		if _, found, err := ask(ctx, "/application/"+job.Name); found || err != nil {
			return true, err
		}
		now, err := pods.Get(ctx, pod.Name, metav1.GetOptions{})
		if err != nil || now.Status.Phase != corev1.PodFailed {
			return false, err
		}
		return true, errors.Join(fmt.Errorf("%w: %s", conformance.ErrRefused, now.Status.Message), d.Remove(ctx, job))
	})
}

func (d *driver) podOf(ctx context.Context, job conformance.Job) (*corev1.Pod, error) {
	if job.Pods > 1 {
		return nil, errors.New("this driver starts no gangs")
	}
	marks, err := d.marksOf(ctx, job.Queue)
	if err != nil {
		return nil, err
	}
	limits := kubedriver.Resources(job.Pod).List()
	if shared := job.Pod[domain.SharedGPU]; shared > 0 {
		limits[replica] = *resource.NewQuantity(int64((shared+replicaSize-1)/replicaSize), resource.DecimalSI)
	}
	// YuniKorn does not keep a job to its queue's pools, so the job has to.
	inPools := corev1.NodeSelectorRequirement{Key: owned.PoolLabel, Operator: corev1.NodeSelectorOpIn, Values: strings.Split(marks[yunikorn.PoolsProperty], ",")}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			GenerateName: job.Name + "-", Labels: map[string]string{yunikorn.ApplicationLabel: job.Name},
			Annotations: map[string]string{yunikorn.QueueLabel: marks["allot.path"], userAnnotation: fmt.Sprintf(`{"user": %q}`, job.User)},
		},
		Spec: corev1.PodSpec{
			SchedulerName: "yunikorn",
			Affinity: &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
				NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{inPools}}},
			}}},
			Containers: []corev1.Container{{Name: "main", Image: "busybox", Resources: corev1.ResourceRequirements{Limits: limits}}},
		},
	}, nil
}

// entry is a partition or a queue in queues.yaml.
type entry struct {
	Properties map[string]string `json:"properties"`
	Queues     []entry           `json:"queues"`
}

// marksOf returns the properties that Allot has given to one of its queues.
func (d *driver) marksOf(ctx context.Context, queue string) (map[string]string, error) {
	data, err := d.data(ctx)
	if err != nil {
		return nil, err
	}
	var file struct {
		Partitions []entry `json:"partitions"`
	}
	if err := yaml.Unmarshal([]byte(data[yunikorn.ConfigKey]), &file); err != nil {
		return nil, err
	}
	for line := file.Partitions; len(line) > 0; line = append(line[1:], line[0].Queues...) {
		if strings.HasSuffix(line[0].Properties["allot.owner"], "/queue/"+queue) {
			return line[0].Properties, nil
		}
	}
	return nil, fmt.Errorf("%s has no queue %s", yunikorn.ConfigKey, queue)
}

func (d *driver) Remove(ctx context.Context, job conformance.Job) error {
	d.wanted.Delete(job.Name)
	return d.Client.CoreV1().Pods(jobsNamespace).DeleteCollection(ctx,
		metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))}, metav1.ListOptions{LabelSelector: yunikorn.ApplicationLabel + "=" + job.Name})
}

func (d *driver) Follow(ctx context.Context, report func(string, conformance.State)) error {
	return kubedriver.Follow(ctx, d.Pods(), &corev1.Pod{}, func(pod *corev1.Pod, gone bool) {
		job := pod.Labels[yunikorn.ApplicationLabel]
		value, _ := d.wanted.Load(job)
		switch manifest, isWanted := value.(*corev1.Pod); {
		case gone && isWanted:
			report(job, conformance.Waiting)
			_, err := d.Client.CoreV1().Pods(jobsNamespace).Create(ctx, manifest, metav1.CreateOptions{})
			assert.NoError(d.t, err, "replacing the pod of %s", job)
			if _, still := d.wanted.Load(job); !still {
				assert.NoError(d.t, d.Remove(ctx, conformance.Job{Name: job}))
			}
		case gone:
			report(job, conformance.Gone)
		case pod.Spec.NodeName != "":
			report(job, conformance.Running)
		}
	})
}
