package teams

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/e2e/kubedriver"
	"github.com/allot-project/allot/internal/cluster/kueue"
)

const (
	namespace = "team-nlp"
	// maximum is the queue's, in GPUs. The cluster has so many that nothing but the quota holds work back.
	maximum      = 6
	nodes        = 32
	member       = "a@example.com"
	clusterPath  = "/clusters/lab"
	queuePath    = clusterPath + "/queues/nlp"
	formPassword = "correct-horse"
)

var operators = []controlplane.Operator{controlplane.JobSet, controlplane.KubeRay, controlplane.Trainer, controlplane.TrainingOperator}

func allIntegrations() []string {
	all := slices.Clone(controlplane.BuiltInIntegrations)
	for _, operator := range operators {
		all = append(all, operator.Integrations...)
	}
	return all
}

// teamManifest is the namespace as the team has set it up.
const teamManifest = `
apiVersion: v1
kind: Namespace
metadata:
  name: team-nlp
  labels: {pod-security.kubernetes.io/enforce: privileged}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: argo, namespace: team-nlp}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: training
  labels: {rbac.authorization.k8s.io/aggregate-to-edit: "true"}
rules:
- {apiGroups: [jobset.x-k8s.io, ray.io, trainer.kubeflow.org, kubeflow.org], resources: ["*"], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: team, namespace: team-nlp}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects:
- {kind: User, name: "oidc:a@example.com"}
- {kind: Group, name: "oidc:nlp-researchers"}
- {kind: ServiceAccount, name: argo, namespace: team-nlp}
`

// A submitter is one whom the namespace's own RBAC lets in.
type submitter struct {
	// shownAs is how Allot names them as a job's owner.
	shownAs string
	client  dynamic.Interface
}

// rig is a cluster with a team on it, and an Allot that enforces a queue without namespaces.
type rig struct {
	*controlplane.ControlPlane
	server *allottest.Server
	admin  *allottest.Client
	watch  *watch

	user, groupMember, pipeline submitter
	// samples has the manifests of the queue's page, by kind.
	samples map[string]string
}

func newRig(t *testing.T, options ...controlplane.Option) *rig {
	ctx := t.Context()
	r := &rig{ControlPlane: controlplane.New(t, append(options, controlplane.OwnAccounts)...), server: allottest.New(t)}
	require.NoError(t, r.StartOperators(ctx, operators...))
	require.NoError(t, r.InstallTorchRuntime(ctx))
	require.NoError(t, kubedriver.InstallWorkflows(ctx, r.ControlPlane))
	cluster := kubedriver.Kueue{Cluster: kubedriver.New(t, r.ControlPlane, kueue.Kind, "deploy/rbac.yaml")}
	require.NoError(t, cluster.Start(ctx, "", allIntegrations()...))
	for i := range nodes {
		offers := controlplane.Resources{"cpu": "96", "memory": "1Ti", "nvidia.com/gpu": "8"}
		require.NoError(t, r.CreateNodes(ctx, controlplane.ReadyNode(fmt.Sprint("gpu-", i), nil, offers)))
	}
	r.addTeam(t)
	r.watch = newWatch(t, cluster.Cluster)
	r.addQueue(t, cluster.Cluster)
	return r
}

func (r *rig) addTeam(t *testing.T) {
	r.kubectl(t, teamManifest, "create", "--validate=false", "--filename", "-")
	client := func(config *rest.Config, err error) dynamic.Interface {
		require.NoError(t, err)
		config.WarningHandler = rest.NoWarnings{}
		return dynamic.NewForConfigOrDie(config)
	}
	r.user = submitter{member, client(r.User("oidc:" + member))}
	r.groupMember = submitter{"b@example.com", client(r.User("oidc:b@example.com", "oidc:nlp-researchers"))}
	r.pipeline = submitter{"system:serviceaccount:team-nlp:argo", client(r.ServiceAccount(t.Context(), namespace, "argo"))}
	eventually(t, func(c *assert.CollectT) { // a controller fills the role
		_, err := r.Kubectl(t.Context(), nil, "auth", "can-i", "create", "jobsets", "--namespace", namespace, "--as", "oidc:"+member)
		assert.NoError(c, err)
	})
}

func (r *rig) submitters() []submitter { return []submitter{r.user, r.groupMember, r.pipeline} }

func (r *rig) addQueue(t *testing.T, cluster *kubedriver.Cluster) {
	var err error
	r.admin, err = r.server.Admin(t.Context())
	require.NoError(t, err)
	require.NoError(t, cluster.Connect(t.Context(), r.admin, "lab"))
	eventually(t, func(c *assert.CollectT) {
		_, err := r.admin.Get(t.Context(), fmt.Sprint(clusterPath, "/nodes/gpu-", nodes-1))
		assert.NoError(c, err)
	})
	r.post(t, "/users", "role=user&username="+member+"&password="+formPassword)
	r.post(t, clusterPath+"/settings", "user_prefix=oidc:&group_prefix=oidc:")
	r.post(t, clusterPath+"/queues", "name=nlp&cpu=1000&memory=10000&gpu_mode=unlimited&users="+member+"&groups=nlp-researchers")
	r.post(t, clusterPath+"/pools/default/queues/nlp", fmt.Sprint("max.gpu=", maximum))
	r.post(t, clusterPath+"/enforcement", "enforce=on")
	r.awaitApplied(t)
}

func (r *rig) post(t *testing.T, path, fields string) {
	t.Helper()
	form, err := url.ParseQuery(fields)
	require.NoError(t, err)
	require.NoError(t, r.admin.Post(t.Context(), path, form))
}

func (r *rig) readAPI(t require.TestingT, path string, into any) {
	body, err := r.admin.Get(context.Background(), "/api/v1"+path)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(body, into))
}

func (r *rig) awaitApplied(t *testing.T) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		var queue struct{ Status, Message string }
		r.readAPI(c, queuePath, &queue)
		assert.Equal(c, "applied", queue.Status, queue.Message)
	})
}

func (r *rig) kubectl(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	output, err := r.Kubectl(t.Context(), []byte(stdin), args...)
	require.NoError(t, err)
	return output
}

// switchTo restarts Kueue with some integrations.
func (r *rig) switchTo(t *testing.T, integrations []string) {
	t.Helper()
	r.StopKueue()
	require.NoError(t, r.RestartKueue(t.Context(), integrations...))
}

func eventually(t *testing.T, check func(c *assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, conformance.Timeout, 4*conformance.Tick)
}
