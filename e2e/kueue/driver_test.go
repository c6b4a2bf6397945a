package kueue

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/e2e/kubedriver"
	"github.com/allot-project/allot/internal/cluster/kueue"
)

type driver struct {
	kubedriver.Kueue
}

func newDriver(t *testing.T) *driver {
	t.Helper()
	return &driver{kubedriver.Kueue{Cluster: kubedriver.New(t, controlplane.New(t), kueue.Kind, "deploy/rbac.yaml")}}
}

const writtenKinds = "workloadpriorityclasses,topologies,resourceflavors,cohorts,clusterqueues,localqueues,namespaces,rolebindings," +
	"validatingadmissionpolicies,validatingadmissionpolicybindings"

func (d *driver) Written(ctx context.Context) ([]string, error) {
	return d.Marked(ctx, writtenKinds, kueue.PoolLabel)
}

func kueueResource(name string) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: "kueue.x-k8s.io", Version: "v1beta2", Resource: name}
}

func (d *driver) Writes(ctx context.Context) (int64, error) {
	return d.Generations(ctx, kueueResource("topologies"), kueueResource("resourceflavors"), kueueResource("cohorts"), kueueResource("clusterqueues"), kueueResource("localqueues"))
}

func (d *driver) AllowTopology(ctx context.Context, allowed bool) error {
	if _, err := d.AllotAccount(ctx); err != nil || allowed {
		return err
	}
	roles := d.Client.RbacV1().ClusterRoles()
	role, err := roles.Get(ctx, "allot", metav1.GetOptions{})
	if err != nil {
		return err
	}
	for i, rule := range role.Rules {
		role.Rules[i].Resources = slices.DeleteFunc(rule.Resources, func(name string) bool { return name == "topologies" })
	}
	_, err = roles.Update(ctx, role, metav1.UpdateOptions{})
	return err
}

func (d *driver) FollowAdmissions(ctx context.Context, report func(job string, nodesChosen bool)) error {
	return kubedriver.FollowUnstructured(ctx, d.Dynamic.Resource(kueueResource("workloads")), func(u *unstructured.Unstructured, _ bool) {
		sets, _, _ := unstructured.NestedSlice(u.Object, "status", "admission", "podSetAssignments")
		if owners := u.GetOwnerReferences(); len(sets) > 0 && len(owners) > 0 {
			first, _ := sets[0].(map[string]any)
			report(owners[0].Name, first["topologyAssignment"] != nil)
		}
	})
}

// start runs Kueue, kube-scheduler and the kubelets.
func (d *driver) start(t *testing.T, settings string) {
	t.Helper()
	require.NoError(t, d.Start(t.Context(), settings))
}
