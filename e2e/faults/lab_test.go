package faults

import (
	"context"
	"net/url"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/e2e/kubedriver"
	"github.com/allot-project/allot/internal/cluster/kueue"
)

const (
	timeout     = 2 * time.Minute
	clusterPath = "/clusters/lab"
	clusterGPUs = 16
	// The minimum of the queue seesaw moves between these, within its tenant's 10 GPUs.
	low, high = 1, 6

	metricsToken = "the metrics' token"
)

// In the plan every GPU is used or reserved, and both east and west have a job
// that waits. So whatever Allot wrongly gives or takes starts or evicts a job.
var (
	plan = [][2]string{
		{"/users", "username=ann&password=long+enough&role=user"},
		{clusterPath + "/tenants", "name=research&parent=root&pool=default"},
		{clusterPath + "/pools/default/tenants/research", "min.gpu=10&reserved.gpu=10&max.gpu=10"},
		{clusterPath + "/queues", "name=seesaw&tenant=research&" + roomy},
		{clusterPath + "/queues", "name=east&" + roomy},
		{clusterPath + "/queues", "name=west&" + roomy},
		{clusterPath + "/pools/default/queues/seesaw", "min.gpu=1"},
		{clusterPath + "/pools/default/queues/east", "min.gpu=3"},
		{clusterPath + "/pools/default/queues/west", "min.gpu=3"},
		{clusterPath + "/enforcement", "enforce=on"},
	}
	running = conformance.Counts{"seesaw": low, "east": 3, "west": 3}
)

const roomy = "cpu=1000&memory=10000&gpu_mode=unlimited&users=ann"

// lab is one Allot, with a PostgreSQL of its own, that manages a full cluster through a proxy.
type lab struct {
	cluster  kubedriver.Kueue
	proxy    *proxy
	database *allottest.Database
	server   *allottest.Server
	admin    *allottest.Client

	saves  saves
	jobs   *conformance.Ledger
	quotas *quotaLog
	// waiting is one of the jobs that wait throughout.
	waiting conformance.Job
}

func TestFaults(t *testing.T) {
	l := newLab(t)
	for _, scenario := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"Allot is killed 100 times", l.killAllot},
		{"PostgreSQL is restarted", l.restartDatabase},
		{"PostgreSQL crashes", l.crashDatabase},
		{"the API server is slow", l.stallAPIServer},
		{"the API server answers 429", l.throttle},
		{"half of an apply is refused", l.refuseHalf},
		{"a watch falls behind", l.delayWatch},
		{"the watches expire", l.expireWatches},
		{"the rights are revoked", l.revokeRights},
		{"the account is deleted", l.deleteAccount},
		{"one of two replicas is killed", l.killReplica},
		{"one of two replicas falls silent", l.freezeReplica},
		{"50 admins race for the last GPUs", l.race},
	} {
		t.Run(scenario.name, func(t *testing.T) {
			l.enforce(t, l.admin, low)
			scenario.run(t)
			l.enforce(t, l.admin, low)
			l.isUnharmed(t)
		})
	}
}

func newLab(t *testing.T) *lab {
	t.Helper()
	cp := controlplane.New(t)
	require.NoError(t, cp.StartKueue(t.Context(), ""))
	require.NoError(t, kubedriver.RunPods(t.Context(), cp))
	l := emptyLab(t, cp)
	l.postAll(t, plan)
	// The surplus comes last, or it would borrow what the other queue is about to take back.
	for queue, jobs := range running {
		l.jobs.Submit(t, jobs, conformance.GPUJob(queue, "ann"))
	}
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, running, l.jobs.Running(conformance.ByQueue)) })
	for _, queue := range []string{"east", "west"} {
		l.waiting = l.jobs.Submit(t, 1, conformance.GPUJob(queue, "ann"))[0]
	}
	l.jobs.Settles(t, conformance.ByQueue, running)
	return l
}

// emptyLab has nodes, but no plan and no jobs.
func emptyLab(t *testing.T, cp *controlplane.ControlPlane) *lab {
	t.Helper()
	l := &lab{
		cluster: kubedriver.Kueue{Cluster: kubedriver.New(t, cp, kueue.Kind, "deploy/rbac.yaml")},
		proxy:   newProxy(t, cp.Config), database: allottest.NewDatabase(t), quotas: followQuotas(t, cp.Dynamic),
	}
	l.cluster.Account, l.jobs = l.proxy.before(l.cluster.Account), conformance.NewLedger(t, l.cluster)
	require.NoError(t, l.cluster.AddNodes(t.Context(), []conformance.Node{conformance.GPUNode("gpu-1", nil), conformance.GPUNode("gpu-2", nil)}))

	var err error
	l.server = l.serve(t)
	l.admin, err = l.server.Admin(t.Context())
	require.NoError(t, err)
	require.NoError(t, l.cluster.Connect(t.Context(), l.admin, "lab"))
	l.says(t, "", "in sync")
	return l
}

// postAll posts forms, each a path and its fields.
func (l *lab) postAll(t *testing.T, forms [][2]string) {
	t.Helper()
	for _, form := range forms {
		require.NoError(t, post(t.Context(), l.admin, form[0], form[1]))
	}
}

func (l *lab) serve(t *testing.T) *allottest.Server {
	return l.database.Serve(t, "--metrics-token", metricsToken)
}

func post(ctx context.Context, client *allottest.Client, path, fields string) error {
	form, err := url.ParseQuery(fields)
	if err != nil {
		return err
	}
	return client.Post(ctx, path, form)
}

func eventually(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, timeout, conformance.Tick)
}

func (l *lab) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	output, err := l.cluster.Kubectl(t.Context(), nil, args...)
	require.NoError(t, err)
	return output
}

func (l *lab) connect(t *testing.T) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), l.database.URL)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// says waits until one of the cluster's pages has a text.
func (l *lab) says(t *testing.T, path, text string) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		page, err := l.admin.Page(t.Context(), clusterPath+path)
		require.NoError(c, err)
		assert.Contains(c, page.Find("main").Text(), text)
	})
}

func statusOf(t require.TestingT, admin *allottest.Client, queue string) (status domain.ApplyStatus, alarms string) {
	page, err := admin.Page(context.Background(), clusterPath+"/queues/"+queue)
	require.NoError(t, err)
	return domain.ApplyStatus(page.Find("[data-status]").AttrOr("data-status", "")), page.Find(".notice.bad").Text()
}

// recovers waits, and does nothing else, until Kueue has the seesaw's minimum and the console says that all is well.
func (l *lab) recovers(t *testing.T, admin *allottest.Client, minimum int) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		status, alarms := statusOf(c, admin, "seesaw")
		assert.Equal(c, domain.StatusApplied, status)
		assert.Empty(c, alarms)
	})
	l.quotas.await(t, "queue-seesaw", minimum)
}

func (l *lab) enforce(t *testing.T, admin *allottest.Client, minimum int) {
	t.Helper()
	require.NoError(t, l.saves.post(t.Context(), admin, minimum))
	l.recovers(t, admin, minimum)
}

// isUnharmed checks what no fault may do.
func (l *lab) isUnharmed(t *testing.T) {
	t.Helper()
	l.saves.noneLost(t, l.connect(t))
	l.quotas.neverExceeded(t)
	assert.Equal(t, running, l.jobs.Running(conformance.ByQueue))
	_, evictions := l.jobs.Totals()
	assert.Zero(t, evictions, "evictions")
}
