package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/controlplane"
)

const (
	clusterName = "sandbox"
	clusterPath = "/clusters/" + clusterName
	modelLabel  = "nvidia.com/gpu.product"
)

var users = []string{"ann", "bob", "cleo", "dev", "eva"}

// nodes returns 32 exclusive cards, 4 that HAMi shares, and a node that is rich in memory.
func nodes() []*corev1.Node {
	shared := controlplane.ReadyNode("t4-1", map[string]string{modelLabel: "Tesla-T4"},
		controlplane.Resources{"cpu": "32", "memory": "128Gi"})
	controlplane.ShareWithHAMi(shared, 4, 16384)
	nodes := []*corev1.Node{shared, controlplane.ReadyNode("highmem-1", nil, controlplane.Resources{"cpu": "64", "memory": "2Ti"})}
	for i := range 4 {
		nodes = append(nodes, controlplane.ReadyNode(fmt.Sprint("a100-", i+1),
			map[string]string{modelLabel: "NVIDIA-A100-SXM4-80GB", "nvidia.com/gpu.memory": "81920"},
			controlplane.Resources{"cpu": "96", "memory": "1Ti", "nvidia.com/gpu": "8"}))
	}
	return nodes
}

// plan is the forms to post, each a path under the cluster's and a query string.
var plan = [][2]string{
	{"/pools", "name=shared&selector=" + modelLabel + "%3DTesla-T4"},
	{"/pools", "name=highmem&nodes=highmem-1"},
	{"/tenants", "name=research&parent=root&pool=default"},
	{"/pools/default/tenants/research", "weight=2&min.gpu=14"},

	{"/queues", "name=vision&tenant=research&cpu=256&memory=2048&gpu=24&users=ann&users=bob&job_type=training&user_group=researchers"},
	{"/pools/default/queues/vision", "weight=3&min.gpu=8&policies.0.username=bob&policies.0.weight=1&policies.0.max_gpu=4"},
	{"/queues", "name=speech&tenant=research&cpu=128&memory=1024&gpu=12&users=cleo&job_type=training&user_group=researchers"},
	{"/pools/default/queues/speech", "weight=1&min.gpu=4"},
	{"/queues", "name=search&cpu=256&memory=2048&gpu_mode=unlimited&users=dev&job_type=training&user_group=engineers"},
	{"/pools/default/queues/search", "weight=1&min.gpu=4&reserved.gpu=2"},
	{"/queues", "name=notebooks&pool=shared&cpu=16&memory=64&shared_gpu=32&users=ann&users=cleo&job_type=interactive"},
	{"/queues", "name=etl&cpu=64&memory=4096&users=dev&job_type=data+processing&resource_need=memory-heavy"},
	{"/pools/highmem/queues/etl", "min.cpu=32&min.memory=2048"},
	{"/queues/etl", "pool_order=highmem&pool_order=default"},
	{"/queues", "name=nlp&cpu=64&memory=512&gpu=6&users=eva&groups=nlp-researchers&service_accounts=team-nlp/pipelines&namespaces=team-nlp"},
	{"/pools/default/queues/nlp", "weight=1&min.gpu=5"}, // the servers and the pipeline's largest step, since the pool is always full

	{"/time-plans", "name=weekends&days=sat&days=sun&start=00:00&end=00:00&zone=UTC&set.default.queue.search.weight=4"},

	{"/enforcement", "enforce=on"},
	{"/maintenance", "nodes=a100-4&note=Sandbox:+a+firmware+update&until=5m"},
}

// setUp does what an admin would: adds the users and the cluster, and fills in the forms.
func setUp(ctx context.Context, server *allottest.Server, cp *controlplane.ControlPlane) error {
	admin, err := server.Admin(ctx)
	if err != nil {
		return err
	}
	for _, user := range users {
		if err := admin.Post(ctx, "/users", url.Values{"username": {user}, "password": {allottest.AdminPassword}, "role": {"user"}}); err != nil {
			return err
		}
	}
	if err := connect(ctx, admin, cp); err != nil {
		return err
	}
	for _, post := range plan {
		form, err := url.ParseQuery(post[1])
		if err != nil {
			return err
		}
		if err := admin.Post(ctx, clusterPath+post[0], form); err != nil {
			return err
		}
	}
	return ask(ctx, server)
}

// ask leaves a request for the admin to decide: bob is capped at 4 GPUs, and wants more.
func ask(ctx context.Context, server *allottest.Server) error {
	bob, err := server.SignIn(ctx, "bob", allottest.AdminPassword)
	if err != nil {
		return err
	}
	return bob.Post(ctx, "/requests", url.Values{
		"kind": {"quota"}, "queue": {"vision"}, "extra.gpu": {"4"},
		"until": {time.Now().AddDate(0, 0, 7).Format(time.DateOnly)}, "reason": {"Sandbox: a deadline this week."},
	})
}

// connect adds the cluster, and waits until Allot has read its nodes.
func connect(ctx context.Context, admin *allottest.Client, cp *controlplane.ControlPlane) error {
	account, err := cp.AllotAccount(ctx)
	if err != nil {
		return err
	}
	// Allot would warn that the tests' token expires soon.
	token, err := cp.Kubectl(ctx, nil, "create", "token", "allot", "--namespace", "allot-system", "--duration", "720h")
	if err != nil {
		return err
	}
	account.BearerToken = strings.TrimSpace(token)
	kubeconfig, err := controlplane.Kubeconfig(account)
	if err != nil {
		return err
	}
	if err := admin.AddCluster(ctx, clusterName, "kubeconfig", kubeconfig); err != nil {
		return err
	}
	var notYet error
	err = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		_, notYet = admin.Get(ctx, clusterPath+"/nodes/t4-1")
		return notYet == nil, nil
	})
	return errors.Join(err, notYet)
}
