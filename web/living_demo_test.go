package web_test

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/demo"
	"github.com/allot-project/allot/internal/secret"
	"github.com/allot-project/allot/internal/worker"
)

func (c *console) demoState() *domain.State {
	state, err := c.store.State(c.t.Context(), demo.Cluster)
	require.NoError(c.t, err)
	return state
}

// simulate runs a worker, as a start of the server would, until the demo's state is as wanted.
func (c *console) simulate(what string, wanted func(*domain.State) bool) {
	c.t.Helper()
	ctx, cancel := context.WithCancel(c.t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	work := worker.Worker{Store: c.store, Connect: demo.NewSimulator(c.store).Connect, Log: slog.New(slog.NewTextHandler(c.t.Output(), nil))}
	running.Go(func() { work.Run(ctx) })
	require.Eventually(c.t, func() bool { return wanted(c.demoState()) }, time.Minute, 50*time.Millisecond, what)
}

func TestAnEarlierDemoComesAliveWithItsEdits(t *testing.T) {
	t.Parallel()
	c, ctx := restoredV1(t), t.Context()
	require.NoError(t, c.store.DeleteCluster(ctx, "remote")) // no worker is to reach for these
	require.NoError(t, c.store.SetOrigin(ctx, "lab", domain.Origin{Kind: domain.SourceFile}))
	c.execute("DELETE FROM webhooks")
	_, err := demo.Load(ctx, c.store, secret.Generate())
	require.NoError(t, err)
	c.admin.post("/clusters/demo/queues", "name=mine", "tenant=research", "pool=h100", "cpu=64", "memory=512", "gpu=2").wantSaved()
	before := c.demoState()
	assert.Zero(t, c.admin.page("/clusters/demo").Find("[data-simulated]").Length())

	require.NoError(t, demo.Enliven(ctx, c.store))
	alive := c.demoState()
	assert.Equal(t, []domain.Part{{Billing: domain.BillingZone}, {Billing: domain.BillingPrices}}, domain.Diff(before.Plan, alive.Plan))
	require.NoError(t, demo.Enliven(ctx, c.store))
	assert.Equal(t, alive.Jobs, c.demoState().Jobs, "a second start adds nothing")

	usesGPUs := func(gpus domain.Amount) func(*domain.State) bool {
		return func(s *domain.State) bool { return s.Uses.Of(domain.QueueHolder("mine")).Used[domain.GPU] == gpus }
	}
	c.simulate("the queue runs jobs, and the maintenance holds", func(s *domain.State) bool {
		node, _ := s.Inventory.Node("cpu-05")
		return usesGPUs(2)(s) && node.OwnCordon && s.Uses.Of(domain.QueueHolder("mine")).Waiting > 0
	})

	t.Run("every page says so, to those who know of the cluster", func(t *testing.T) {
		for _, path := range []string{"/clusters", "/clusters/demo", "/clusters/demo/queues/mine", "/clusters/demo/job-history", "/requests", "/audit", "/fit"} {
			assert.Contains(t, c.admin.page(path).text("[data-simulated]"), "cluster demo are made up", path)
		}
		assert.Zero(t, c.admin.page("/clusters/lab").Find("[data-simulated]").Length())
		assert.Zero(t, c.signIn("ann").page("/my/queues").Find("[data-simulated]").Length())

		assert.Equal(t, "demo", c.admin.get("/api/v1/clusters/demo/jobs").header.Get("Allot-Simulated"))
	})

	t.Run("a restart keeps the jobs, and the plan that was last enforced", func(t *testing.T) {
		require.NoError(t, c.store.SetEnforcing(ctx, demo.Cluster, false, ""))
		c.admin.post("/clusters/demo/queues/mine", "gpu=4").wantSaved()
		stopped := c.demoState()
		c.simulate("jobs arrive", func(s *domain.State) bool {
			return slices.ContainsFunc(s.Jobs, func(job *domain.Job) bool { return job.Submitted.After(stopped.Cluster.SyncedAt.Add(2 * time.Second)) })
		})
		assert.LessOrEqual(t, c.demoState().Uses.Of(domain.QueueHolder("mine")).Used[domain.GPU], domain.Amount(2))
		assert.Zero(t, c.admin.page("/clusters/demo/job-history?outcome=gone").Find("tbody tr").Length())

		require.NoError(t, c.store.SetEnforcing(ctx, demo.Cluster, true, ""))
		c.simulate("the edit is obeyed", usesGPUs(4))
	})

	t.Run("nothing made up passes to a real cluster", func(t *testing.T) {
		c.admin.post("/clusters/demo/withdraw").want(http.StatusConflict)
		require.NotZero(t, c.admin.page("/clusters/demo/job-history").Find("tbody tr").Length())
		require.NotEmpty(t, c.admin.page("/clusters/demo/idle-cards?days=30").text("[data-waste]"))
		require.NotEmpty(t, c.demoState().Recent.Spare)
		replay := c.admin.post("/clusters/demo/replays", "nodes.cpu-05=1").wantSaved().header.Get("Location")
		require.NoError(t, c.store.SetOrigin(ctx, demo.Cluster, domain.Origin{Kind: domain.SourceInCluster}))
		c.admin.post("/clusters/demo/prometheus", prometheusURL).wantSaved()
		assert.Empty(t, c.admin.page("/clusters/demo/idle-cards?days=30").text("[data-waste]"))
		assert.Empty(t, c.demoState().Recent.Spare)
		c.admin.get(replay).want(http.StatusNotFound)
		assert.Empty(t, c.demoState().Jobs)
		assert.Zero(t, c.admin.page("/clusters/demo/job-history").Find("tbody tr").Length())
	})
}

func TestAClusterThatIsOnlyNamedDemoIsLeftAlone(t *testing.T) {
	t.Parallel()
	c, ctx := restoredV1(t), t.Context()
	c.execute("UPDATE clusters SET name = 'demo' WHERE name = 'lab'")

	leftAlone := func() {
		before := c.demoState()
		_, err := demo.Load(ctx, c.store, secret.Generate())
		require.NoError(t, err)
		require.NoError(t, demo.Enliven(ctx, c.store))
		assert.Equal(t, before.Cluster, c.demoState().Cluster)
	}
	leftAlone()
	// Not even the demo's own nodes make another's plan the demo.
	nodes, err := demo.Inventory()
	require.NoError(t, err)
	require.NoError(t, c.store.SetOrigin(ctx, demo.Cluster, domain.Origin{Kind: domain.SourceFile, Inventory: nodes}))
	leftAlone()
}
