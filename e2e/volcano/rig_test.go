package volcano

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/kubedriver"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/cluster/volcano"
)

const (
	clusterName = "lab"
	ann, bob    = "a.b@example.com", "a-b@example.com"
)

// rig has the scheduler take one round at a time, under Allot's own account.
type rig struct {
	*driver
	source    *kube.Source
	scheduler *volcano.Scheduler
	// writes counts the scheduler's requests that are not reads.
	writes atomic.Int64

	plan     domain.Plan
	identity domain.ClusterIdentity
	repaired []domain.Drift
}

// newRig has 16 GPUs in the default pool, 8 on the node east-1, and a node shared-1.
func newRig(t *testing.T) *rig {
	t.Helper()
	r := &rig{driver: newDriver(t)}
	linux := map[string]string{"kubernetes.io/os": "linux"} // on a node with no field at all, the API server records no one's writes
	require.NoError(t, r.AddNodes(t.Context(), []conformance.Node{
		conformance.GPUNode("gpu-1", linux), conformance.GPUNode("gpu-2", map[string]string{volcano.NodeGroupLabel: "racked"}),
		conformance.GPUNode("east-1", map[string]string{volcano.NodeGroupLabel: "east"}), conformance.SharingNode("shared-1", linux),
	}))
	r.connect(t)
	return r
}

// connect makes a new connection, which lasts until the test ends.
func (r *rig) connect(t *testing.T) {
	t.Helper()
	var err error
	r.source, r.scheduler, err = volcano.Connect(kubedriver.CountingWrites(r.Account, &r.writes), clusterName, schedulers.All())
	require.NoError(t, err)

	var watching sync.WaitGroup
	source, scheduler := r.source, r.scheduler
	watching.Go(func() { source.Watch(t.Context(), func() {}) })
	watching.Go(func() { scheduler.Watch(t.Context(), func() {}) })
	t.Cleanup(watching.Wait)
}

func (r *rig) round(ctx context.Context, t require.TestingT) (domain.ApplyReport, *domain.State) {
	inventory, err := r.source.Inventory()
	require.NoError(t, err)
	state := domain.NewState(domain.Cluster{Name: clusterName, Scheduler: volcano.Dialect{}.Info(), Identity: r.identity}, r.plan, inventory, nil)
	jobs, err := r.scheduler.Jobs(state)
	require.NoError(t, err)
	state = state.WithJobs(jobs)
	report := r.scheduler.Apply(ctx, state)
	r.repaired = append(r.repaired, report.Repaired...)
	return report, state
}

// await takes rounds until check passes.
func (r *rig) await(t *testing.T, check func(c *assert.CollectT, report domain.ApplyReport, state *domain.State)) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		report, state := r.round(t.Context(), c)
		check(c, report, state)
	}, conformance.Timeout, conformance.Tick)
}

// enforce waits until the cluster has the plan, and a round writes nothing.
func (r *rig) enforce(t *testing.T, plan domain.Plan) {
	t.Helper()
	r.plan, r.repaired = plan.Tidy(), nil
	r.await(t, func(c *assert.CollectT, report domain.ApplyReport, _ *domain.State) {
		assert.Zero(c, r.writes.Swap(0), "writes")
		assert.Empty(c, report.Failure)
		assert.Empty(c, report.Failed)
		assert.Empty(c, report.Pending)
	})
}

func (r *rig) kubectl(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	output, err := r.Kubectl(context.WithoutCancel(t.Context()), []byte(stdin), args...)
	require.NoError(t, err)
	return output
}

// field returns a part of a Queue, as JSON.
func (r *rig) field(t *testing.T, queue, path string) string {
	t.Helper()
	return r.kubectl(t, "", "get", "queue", queue, "--output", "jsonpath={"+path+"}")
}

type queues = map[string]domain.Queue

var pools = map[string]domain.Pool{"east": {Selector: volcano.NodeGroupLabel + "=east"}, "shared": {Nodes: []string{"shared-1"}}}

// queueIn returns an open queue of ann's.
func queueIn(tenant, pool string, allocation domain.Allocation) domain.Queue {
	return domain.Queue{Tenant: tenant, Members: []string{ann}, Allocations: domain.Allocations{pool: allocation}}
}

func gpus(n domain.Amount) domain.Shares { return domain.Shares{domain.GPU: {Amount: n}} }
