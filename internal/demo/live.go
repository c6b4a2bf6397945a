package demo

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kueue"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/cluster/simulated"
)

// Enliven makes the demo's cluster a simulated one, with the jobs of a made-up past, if it is still for planning only.
// That may be a cluster that an earlier release loaded, whose edits stay. Any other of that name is left alone.
func Enliven(ctx context.Context, store *db.Store) error {
	ctx = asAuthor(ctx)
	state, err := store.State(ctx, Cluster)
	if err != nil || !hasDemoNodes(state) || state.Cluster.Revision == 0 {
		return err
	}
	first, err := store.Revision(ctx, state.Cluster, domain.NewAccess(author(), state.Plan), 1)
	if err != nil || first.Author != author().Name || first.Summary != firstSummary {
		return err
	}
	then, err := stateOfThePast(ctx, store)
	if err != nil {
		return err
	}
	parts, jobs, err := pastJobs(then, time.Now())
	if err != nil {
		return err
	}
	jobs = domain.Keep(jobs, func(job domain.Job) bool { return state.Plan.Has(domain.QueueHolder(job.Queue)) })
	if err := loadPrices(ctx, store, time.Now()); err != nil {
		return err
	}
	if err := store.Simulate(ctx, state.Cluster, parts, jobs); err != nil {
		return err
	}
	if err := store.SeedCardUse(ctx, state, pastCardUse(then.Plan, parts)); err != nil {
		return err
	}
	if err := loadRecentUse(ctx, store, then, time.Now()); err != nil {
		return err
	}
	return loadStatements(ctx, store, then, time.Now())
}

// hasDemoNodes reports whether a cluster is for planning only, with the demo's scheduler and nodes.
func hasDemoNodes(state *domain.State) bool {
	if state.Cluster.Live() || state.Cluster.Scheduler.Kind != kueue.Kind {
		return false
	}
	inventory, err := Inventory()
	return err == nil && slices.Equal(domain.NodeNames(state.Inventory.Nodes), domain.NodeNames(inventory.Nodes))
}

// Simulator runs a store's simulated clusters, and connects to all others as usual.
type Simulator struct {
	store *db.Store
	// running has the cluster that the worker last connected to, by name.
	running sync.Map
}

// NewSimulator returns one that runs nothing until a worker connects.
func NewSimulator(store *db.Store) *Simulator { return &Simulator{store: store} }

// resumeTimeout ends a read of the database that hangs. The worker then connects again.
const resumeTimeout = 30 * time.Second

// Connect is a worker.Connector. A simulated cluster goes on from what is stored of it.
func (s *Simulator) Connect(name string, origin domain.Origin) (cluster.Source, cluster.Scheduler, error) {
	if origin.Kind != domain.SourceSimulated {
		return schedulers.Connect(name, origin)
	}
	ctx, cancel := context.WithTimeout(context.Background(), resumeTimeout)
	defer cancel()
	state, err := s.store.State(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	plan, err := s.store.PlanLastApplied(ctx, state.Cluster)
	if err != nil {
		return nil, nil, err
	}
	c, err := simulated.New(simulated.Config{
		Plan: plan, Inventory: state.Inventory, Jobs: domain.CopyJobs(state.Jobs), Recent: state.Recent, Since: state.Cluster.SyncedAt, Workload: newPresent(time.Now()),
	})
	if err != nil {
		return nil, nil, err
	}
	return watched{c, new(meter), s, name}, c, nil
}

// watched can be reached for as long as a worker has it. Afterwards, another process may go on with the cluster.
type watched struct {
	*simulated.Cluster
	*meter
	simulator *Simulator
	name      string
}

func (w watched) Watch(ctx context.Context, changed func()) {
	w.simulator.running.Store(w.name, w.Cluster)
	defer w.simulator.running.CompareAndDelete(w.name, w.Cluster)
	w.Cluster.Watch(ctx, changed)
}

// Control is a cluster.Controller.
func (s *Simulator) Control(name string, origin domain.Origin) (cluster.JobControl, error) {
	if origin.Kind != domain.SourceSimulated {
		return schedulers.Control(name, origin)
	}
	running, _ := s.running.Load(name)
	if c, runsHere := running.(*simulated.Cluster); runsHere {
		return c, nil
	}
	return nil, domain.Refuse(domain.ErrCluster, "The simulation has not started yet, or runs in another of Allot's processes.")
}
