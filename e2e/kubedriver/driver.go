// Package kubedriver is the part of a conformance driver that is the same for
// every scheduler on Kubernetes: nodes, users, and Allot's connection.
package kubedriver

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// Cluster has the AddNodes and Connect of a conformance.Driver.
type Cluster struct {
	*controlplane.ControlPlane
	// Account is Allot's.
	Account *rest.Config
	// Form has the fields that Connect posts beside the name and the kubeconfig.
	Form url.Values
	// Share gives a node shared cards of some MiB. It starts as HAMi's way.
	Share func(node *corev1.Node, cards, memory int)
}

// New gives Allot the rights in one of the repository's files, such as "deploy/rbac.yaml".
func New(t *testing.T, cp *controlplane.ControlPlane, scheduler domain.SchedulerKind, rights string) *Cluster {
	t.Helper()
	account, err := cp.AllotAccountFrom(t.Context(), rights)
	require.NoError(t, err)
	return &Cluster{ControlPlane: cp, Account: account, Form: url.Values{"scheduler": {string(scheduler)}}, Share: controlplane.ShareWithHAMi}
}

// AddNodes registers nodes that have no kubelet.
func (c *Cluster) AddNodes(ctx context.Context, nodes []conformance.Node) error {
	objects := make([]*corev1.Node, len(nodes))
	for i, node := range nodes {
		objects[i] = c.nodeObject(node)
	}
	return c.CreateNodes(ctx, objects...)
}

func (c *Cluster) nodeObject(node conformance.Node) *corev1.Node {
	object := controlplane.ReadyNode(node.Name, node.Labels, Resources(node.Offers))
	for _, taint := range node.Taints {
		object.Spec.Taints = append(object.Spec.Taints, corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: corev1.TaintEffect(taint.Effect)})
	}
	if shared := node.Offers[domain.SharedGPU]; shared > 0 {
		c.Share(object, int(shared/conformance.SharedCardMemory), int(conformance.SharedCardMemory))
	}
	return object
}

// Resources puts amounts in Kubernetes' terms. It leaves out SharedGPU, which each sharing component names its own way.
func Resources(amounts domain.Amounts) controlplane.Resources {
	resources := controlplane.Resources{}
	for r, amount := range amounts {
		switch r {
		case domain.CPU:
			resources[corev1.ResourceCPU] = fmt.Sprintf("%dm", amount)
		case domain.GPU:
			resources["nvidia.com/gpu"] = fmt.Sprint(amount)
		case domain.SharedGPU:
		default:
			resources[corev1.ResourceName(r)] = fmt.Sprint(amount)
		}
	}
	return resources
}

// Connect adds the cluster to Allot, under Allot's account.
func (c *Cluster) Connect(ctx context.Context, admin *allottest.Client, name string) error {
	kubeconfig, err := controlplane.Kubeconfig(c.Account)
	if err != nil {
		return err
	}
	return admin.AddClusterWith(ctx, name, "kubeconfig", kubeconfig, c.Form)
}

// Marked names the objects of some kinds, such as "namespaces,rolebindings", that Allot has
// written, and the nodes that have a label.
func (c *Cluster) Marked(ctx context.Context, kinds, nodeLabel string) ([]string, error) {
	objects, err := c.Kubectl(ctx, nil, "get", kinds, "-A", "-o", "name", "-l", "app.kubernetes.io/managed-by=allot")
	if err != nil {
		return nil, err
	}
	nodes, err := c.Kubectl(ctx, nil, "get", "nodes", "-o", "name", "-l", nodeLabel)
	return strings.Fields(objects + nodes), err
}

// As returns the configuration of a client that acts as the user, with the user's rights alone.
func (c *Cluster) As(user string) *rest.Config {
	config := rest.CopyConfig(c.Config)
	if config.Impersonate.UserName = user; user == conformance.GroupMember {
		config.Impersonate.Groups = []string{conformance.Group}
	}
	return config
}

// AddNamespace creates one in which everyone may do anything.
func (c *Cluster) AddNamespace(ctx context.Context, name string) error {
	if _, err := c.Kubectl(ctx, nil, "create", "namespace", name); err != nil {
		return err
	}
	_, err := c.Kubectl(ctx, nil, "create", "rolebinding", "all", "--namespace", name, "--clusterrole", "cluster-admin", "--group", "system:authenticated")
	return err
}

// NamespaceOf returns the namespace that a job is submitted in.
func NamespaceOf(job conformance.Job) string {
	return cmp.Or(job.Namespace, owned.Namespace(job.User))
}

// Pods is the cluster's pods, for Follow.
func (c *Cluster) Pods() cache.ListerWatcher {
	return cache.NewListWatchFromClient(c.Client.CoreV1().RESTClient(), "pods", metav1.NamespaceAll, fields.Everything())
}

// Refusal returns a submission's error as a driver's Submit must.
func Refusal(err error) error {
	if apierrors.IsForbidden(err) {
		return fmt.Errorf("%w: %w", conformance.ErrRefused, err)
	}
	return err
}
