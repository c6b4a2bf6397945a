package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

const (
	// applyTimeout ends an apply that hangs; the next one carries on where it stopped.
	applyTimeout = 2 * time.Minute
	// partTimeout bounds how long a cluster can hold up a stop.
	partTimeout = 5 * time.Second
	// restAfterFault keeps a fault that recurs from having the whole cluster read again and again.
	restAfterFault = 10 * time.Second
	// These come to a second between rounds at 5,000 nodes and 50,000 jobs. A save never waits for them.
	pacePerNode, pacePerJob = 200 * time.Microsecond, 20 * time.Microsecond
)

// syncer keeps one cluster in step. It reads, applies and cordons in separate loops,
// so that a slow apply holds back neither news of the nodes nor a cordon.
type syncer struct {
	Worker
	cluster domain.Cluster
	origin  domain.Origin

	source    cluster.Source
	scheduler cluster.Scheduler
	// connectErr is why there are none. The supervisor then starts the syncer afresh.
	connectErr error
	// brokeAt is when one of its tasks panicked, or nil.
	brokeAt atomic.Pointer[time.Time]

	nodes, plan, cordons, waits *loop
	cancel                      context.CancelFunc
	running                     sync.WaitGroup

	inventoryRead atomic.Bool
	// cordonFailures has the cluster's answer for each node whose cordon it refused last.
	cordonFailures sync.Map

	// records, terms, recent and outside belong to the loop of the plan, and so do the stamps that it last made and applied under.
	records         recorder
	terms           termsRecorder
	recent          domain.RecentUse
	outside         outsideUse
	issued, applied domain.Stamp

	cards     cardWatcher
	explainer explainer

	// What the loop of the nodes last stored, and when.
	savedInventory domain.Inventory
	confirmed      time.Time
}

func startSyncer(ctx context.Context, w Worker, c domain.Cluster) *syncer {
	w.Log = w.Log.With("cluster", c.Name)
	s := &syncer{Worker: w, cluster: c, nodes: newLoop(), plan: newLoop(), cordons: newLoop(), waits: newLoop()}
	ctx, s.cancel = context.WithCancel(ctx)

	if s.origin, s.connectErr = w.Store.Origin(ctx, c.Name); s.connectErr == nil {
		s.source, s.scheduler, s.connectErr = w.Connect(c.Name, s.origin)
	}
	s.start(ctx, s.run)
	return s
}

// start runs one of the syncer's tasks. If that panics, as over an answer that nobody foresaw, the other clusters carry on.
// This one's copies can no longer be trusted, so all its tasks end, and the supervisor starts it afresh after a while.
func (s *syncer) start(ctx context.Context, task func(context.Context)) {
	s.running.Go(func() {
		defer func() {
			if fault := recover(); fault != nil {
				s.Log.Error("the sync of the cluster broke down", "fault", fault, "stack", string(debug.Stack()))
				s.cancel()
				s.brokeAt.Store(new(time.Now()))
				telling, cancel := context.WithTimeout(context.WithoutCancel(ctx), partTimeout)
				defer cancel()
				_ = s.Store.SaveSyncError(telling, s.cluster, errBrokeDown) // the log has it either way
			}
		}()
		task(ctx)
	})
}

var errBrokeDown = errors.New("a fault in Allot has stopped the sync of this cluster, which will start again; the server's log has the details")

// needsRestart reports whether it could not connect, or has broken down and rested.
func (s *syncer) needsRestart() bool {
	brokeAt := s.brokeAt.Load()
	return s.connectErr != nil || brokeAt != nil && time.Since(*brokeAt) >= restAfterFault
}

func (s *syncer) run(ctx context.Context) {
	if s.Observer != nil {
		defer s.Observer.Syncing(s.cluster.Name)()
	}
	if s.connectErr != nil {
		s.nodes.run(ctx, s.Log, func(ctx context.Context) error { return s.Store.SaveSyncError(ctx, s.cluster, s.connectErr) })
		return
	}
	s.start(ctx, func(ctx context.Context) { s.source.Watch(ctx, s.nodes.notice) })
	s.start(ctx, func(ctx context.Context) { s.scheduler.Watch(ctx, s.plan.notice) })
	s.start(ctx, func(ctx context.Context) { s.nodes.run(ctx, s.Log, s.syncNodes) })
	s.start(ctx, func(ctx context.Context) { s.cordons.run(ctx, s.Log, s.syncCordons) })
	s.start(ctx, func(ctx context.Context) { s.waits.run(ctx, s.Log, s.syncWaits) })
	s.start(ctx, s.watchCards)
	s.plan.run(ctx, s.Log, s.syncPlan)

	parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), partTimeout)
	defer cancel()
	if err := s.part(parting); err != nil {
		s.Log.Warn("queues that Allot was holding back for now stay so until it is back", "error", err)
	}
}

func (s *syncer) wake() {
	s.plan.wake()
	s.cordons.wake()
}

func (s *syncer) stop() {
	s.cancel()
	s.running.Wait()
	s.nodes.close()
	s.plan.close()
	s.cordons.close()
	s.waits.close()
}

// syncNodes stores the inventory if it has changed, or the reason why it cannot be read.
func (s *syncer) syncNodes(ctx context.Context) error {
	inventory, err := s.source.Inventory()
	s.noteCordonFailures(inventory.Nodes)
	switch {
	case errors.Is(err, cluster.ErrNotSynced):
		return nil
	case err != nil:
		s.confirmed = time.Time{}
		return s.Store.SaveSyncError(ctx, s.cluster, err)
	case time.Since(s.confirmed) < domain.SyncHeartbeat && sameInventory(inventory, s.savedInventory):
		return nil
	}
	err = s.Store.SaveInventory(ctx, s.cluster, s.savedInventory, inventory)
	if err != nil {
		s.savedInventory, s.confirmed = domain.Inventory{}, time.Time{} // it may have been committed all the same
		return fmt.Errorf("store the nodes: %w", err)
	}
	s.savedInventory, s.confirmed = inventory, time.Now()
	s.inventoryRead.Store(true)
	s.nodes.paceBy(len(inventory.Nodes), pacePerNode)
	s.plan.notice()
	s.cordons.wake()
	return nil
}

func sameInventory(a, b domain.Inventory) bool {
	sameNodes := slices.EqualFunc(a.Nodes, b.Nodes, func(a, b domain.Node) bool { return a.Same(&b) })
	a.Nodes, b.Nodes = nil, nil
	return sameNodes && reflect.DeepEqual(a, b)
}

// errUnsettled asks for another round, without being worth a line in the log each time.
var errUnsettled = errors.New("the scheduler does not have all of the plan yet")

// syncPlan stores the jobs and, if enforcement is on, applies the plan.
func (s *syncer) syncPlan(ctx context.Context) error {
	// The stored inventory may be old, or another cluster's, until this syncer has read it.
	if !s.inventoryRead.Load() {
		return nil
	}
	state, err := s.Store.State(ctx, s.cluster.Name)
	if err != nil {
		return err
	}
	jobs, err := s.readJobs(state)
	switch {
	case errors.Is(err, cluster.ErrNotSynced):
		return nil
	case err != nil:
		// Without the jobs, an apply would divide the surplus as if there were no demand.
		return s.keepReport(ctx, state, err.Error())
	}
	s.plan.paceBy(len(jobs), pacePerJob)
	before := state
	if state, err = s.storeJobs(ctx, state, jobs); err != nil {
		return fmt.Errorf("store the jobs: %w", err)
	}
	s.cards.jobsRead.Store(true)
	if state, err = s.weigh(ctx, before, state, time.Now().UTC()); err != nil {
		return fmt.Errorf("store the recent use: %w", err)
	}
	if !state.Cluster.Enforcing {
		return cmp.Or(s.part(ctx), s.keepReport(ctx, state, ""))
	}

	applying, cancel := context.WithTimeout(ctx, applyTimeout)
	defer cancel()
	steady, due := s.outside.steady(state, time.Now())
	if !due.IsZero() {
		s.plan.wakeAfter(time.Until(due))
	}
	report, err := s.apply(applying, steady)
	switch {
	case errors.Is(err, cluster.ErrNotSynced):
		return nil
	case err != nil && state.Cluster.Ahead() != nil: // the finding stands
		return err
	case err != nil:
		report.Failure = cmp.Or(report.Failure, err.Error())
	case report.Ahead != nil:
		if state.Cluster.Ahead() == nil {
			s.Log.Warn("the cluster is ahead of the database, so nothing is written", "would delete", report.Ahead.Summary())
		}
		return s.report(ctx, state, domain.ApplyReport{Revision: domain.NoRevision, Ahead: report.Ahead})
	}
	if state.Cluster.Report.Ahead != nil {
		s.cordons.wake()
	}
	report.Revision, report.Identity = state.Cluster.Revision, state.Cluster.Identity.Mark()
	if s.Observer != nil && ctx.Err() == nil {
		s.Observer.Applied(s.cluster.Name, report)
	}
	return s.report(ctx, state, report)
}

// keepReport ends a round that applied nothing. What was applied before still holds.
func (s *syncer) keepReport(ctx context.Context, state *domain.State, jobsUnread string) error {
	report := state.Cluster.Report
	report.JobsUnread = jobsUnread
	return s.report(ctx, state, report)
}

func (s *syncer) report(ctx context.Context, state *domain.State, report domain.ApplyReport) error {
	if err := ctx.Err(); err != nil { // what a stop cut short says nothing about the scheduler
		return err
	}
	if len(report.Repaired) > 0 || !report.SameOutcome(state.Cluster.Report) {
		if report.Failure != "" || len(report.Failed) > 0 {
			s.Log.Warn("the scheduler refused the plan", "revision", report.Revision, "failure", report.Failure, "queues", report.Failed)
		}
		if err := s.Store.SaveReport(ctx, s.cluster, report); err != nil {
			return fmt.Errorf("store the outcome of an apply: %w", err)
		}
	}
	if !report.Settled() {
		return errUnsettled
	}
	return nil
}
