package simulated

import (
	"context"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kueue"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/cluster/simulated"
	"github.com/allot-project/allot/internal/privatepg"
	"github.com/allot-project/allot/internal/secret"
	"github.com/allot-project/allot/internal/sim"
	"github.com/allot-project/allot/internal/worker"
	"github.com/allot-project/allot/migrations"
	"github.com/allot-project/allot/web"
)

func TestConformance(t *testing.T) { conformance.Run(t, newDriver(t)) }

// driver runs Allot's console and worker in the test's process, since that is where the cluster is.
type driver struct {
	cluster *simulated.Cluster
	store   *db.Store
	console allottest.Server
	worker  worker.Worker
	stop    func()
	follow  func(job string, state conformance.State)
}

func newDriver(t *testing.T) *driver {
	d, key, log := &driver{}, secret.Generate(), slog.New(slog.NewTextHandler(t.Output(), nil))
	var err error
	gpus := []domain.Component{{Kind: domain.GPUManager, Name: "NVIDIA device plugin"}, {Kind: domain.GPUSharing, Name: string(domain.HAMi)}}
	d.cluster, err = simulated.New(simulated.Config{Inventory: domain.Inventory{Components: gpus}, Since: time.Now(), Workload: endless{}, Report: d.report})
	require.NoError(t, err)
	go d.cluster.Watch(t.Context(), func() {}) // or its time would stop with Allot

	d.store, err = db.Open(t.Context(), db.Config{URL: newDatabase(t), Key: key, Schedulers: schedulers.All()})
	require.NoError(t, err)
	t.Cleanup(d.store.Close)
	_, err = d.store.CreateFirstAdmin(t.Context(), allottest.AdminPassword)
	require.NoError(t, err)

	server := httptest.NewServer(web.New(web.Config{Store: d.store, Key: key, Log: log}))
	t.Cleanup(server.Close)
	d.console.URL = server.URL
	d.worker = worker.Worker{Store: d.store, Log: log, Connect: func(string, domain.Origin) (cluster.Source, cluster.Scheduler, error) {
		return d.cluster, d.cluster, nil
	}}
	require.NoError(t, d.Restart(t.Context()))
	t.Cleanup(d.Stop)
	return d
}

func newDatabase(t *testing.T) (url string) {
	dir, err := os.MkdirTemp("", "allot-simulated-") //nolint:usetesting // under root, PostgreSQL's user cannot enter the test's own
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	require.NoError(t, os.Chmod(dir, 0o711))
	server, err := privatepg.Start(t.Context(), filepath.Join(dir, "postgres"))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	require.NoError(t, migrations.Up(server.URL()))
	return server.URL()
}

// endless leaves it to the suite to submit and to end jobs.
type endless struct{}

func (endless) Act(time.Time, *domain.State) ([]domain.Job, []string) { return nil, nil }

func (endless) Fate(domain.Job) simulated.Fate { return simulated.Fate{Duration: sim.Forever} }

func (d *driver) SignIn(ctx context.Context, username, password string) (*allottest.Client, error) {
	return d.console.SignIn(ctx, username, password)
}

// Stop ends the worker, which is all of Allot that reaches a cluster.
func (d *driver) Stop() { d.stop() }

func (d *driver) Restart(ctx context.Context) error {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { d.worker.Run(ctx) })
	d.stop = func() {
		cancel()
		running.Wait()
	}
	return nil
}

func (*driver) Dialect() cluster.Dialect { return kueue.Dialect{} }

func (*driver) Shortfalls() map[string]domain.Feature { return nil }

func (d *driver) AddNodes(_ context.Context, nodes []conformance.Node) error {
	for _, given := range nodes {
		node := domain.Node{Name: given.Name, Labels: given.Labels, Taints: given.Taints, Ready: true, Installed: given.Offers, Healthy: given.Offers, MaxPods: 110}
		if cards := given.Offers[domain.GPU]; cards > 0 {
			node.GPU = domain.GPUs{Cards: cards, RequestAs: "nvidia.com/gpu"}
		} else if shared := given.Offers[domain.SharedGPU]; shared > 0 {
			node.GPU = domain.GPUs{
				Cards: shared / conformance.SharedCardMemory, MemoryPerCard: conformance.SharedCardMemory,
				Sharing: domain.HAMi, SlotsPerCard: 10, RequestAs: "nvidia.com/gpu",
			}
		}
		d.cluster.AddNodes(node)
	}
	return nil
}

func (d *driver) Connect(ctx context.Context, _ *allottest.Client, name string) error {
	return d.store.CreateCluster(ctx, name, domain.Origin{Kind: domain.SourceSimulated})
}

func (d *driver) Written(ctx context.Context) (written []string, err error) {
	items, err := d.cluster.Items(ctx, nil)
	for _, item := range items {
		written = append(written, item.String())
	}
	return written, err
}

func (d *driver) Submit(_ context.Context, job conformance.Job) error {
	err := d.cluster.Submit(domain.Job{
		ID: job.Name, Name: job.Name, Queue: job.Queue, User: job.User, Pods: domain.Amount(job.Pods), Pod: job.Pod, MaxRunTime: job.MaxRunTime, Protected: job.Protected,
	})
	if err != nil {
		return fmt.Errorf("%w: %w", conformance.ErrRefused, err)
	}
	return nil
}

func (d *driver) Remove(ctx context.Context, job conformance.Job) error {
	return d.cluster.Act(ctx, nil, domain.Work{Parts: []*domain.Job{{ID: job.Name}}}, domain.JobAction{Verb: domain.StopJob})
}

func (d *driver) NodesOf(_ context.Context, job conformance.Job) ([]string, error) {
	jobs, err := d.cluster.Jobs(&domain.State{Plan: domain.Plan{Queues: map[string]domain.Queue{job.Queue: {}}}})
	var nodes []string
	for _, found := range domain.Keep(jobs, func(found domain.Job) bool { return found.ID == job.Name }) {
		for _, placed := range found.Placed {
			nodes = append(nodes, placed.Node)
		}
	}
	return nodes, err
}

func (d *driver) Follow(_ context.Context, report func(string, conformance.State)) error {
	d.follow = report
	return nil
}

func (d *driver) report(e sim.Event) {
	states := map[sim.EventKind]conformance.State{sim.Placed: conformance.Running, sim.Evicted: conformance.Waiting, sim.Stopped: conformance.Gone, sim.TimedOut: conformance.Gone}
	if state, changes := states[e.Kind]; changes {
		d.follow(e.Job.ID, state)
	}
}
