// Package worker keeps each live cluster and the database in step: it reads
// nodes and jobs back, and writes the plan into the scheduler.
//
// It works from state, not from a list of tasks. A saved revision that the
// scheduler lacks is the task, so none can be lost to a crash or done out of
// order; a notification only spares the worker from waiting for its next round.
package worker

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

// leasePoll is how often a worker looks for clusters that another has let go of.
const leasePoll = 2 * time.Second

// Connector opens the connections to a live cluster. It need not reach it yet.
type Connector func(name string, origin domain.Origin) (cluster.Source, cluster.Scheduler, error)

// Worker syncs the clusters that no other process does.
type Worker struct {
	Store   *db.Store
	Connect Connector
	// Control stops idle jobs.
	Control cluster.Controller
	// CardInterval is the time between reads of a cluster's GPU metrics. Zero stands for a minute.
	CardInterval time.Duration
	Log          *slog.Logger
	// Observer may be nil.
	Observer Observer
	// GroupLifetime is how long after a sign-on a user keeps what their groups gave.
	// It is zero without single sign-on, where nobody could have their groups confirmed.
	GroupLifetime time.Duration
}

// Run works until ctx ends. While the database is away it syncs nothing, and keeps trying.
func (w Worker) Run(ctx context.Context) {
	var replaying sync.WaitGroup
	defer replaying.Wait()
	replaying.Go(func() { w.runReplays(ctx) })
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := w.supervise(ctx); ctx.Err() == nil {
			w.Log.Warn("the worker lost the database, and will reconnect", "error", err)
		}
	}, time.Second)
}

// supervisor runs a syncer for each cluster whose lease it holds.
type supervisor struct {
	Worker
	leases  *db.Coordinator
	syncers map[int64]*syncer
	// stopChores is set once this process has the lease on the chores.
	stopChores func()
}

// supervise works until its connection to the database fails, and its leases with it.
func (w Worker) supervise(ctx context.Context) error {
	leases, err := w.Store.Coordinate(ctx)
	if err != nil {
		return err
	}
	s := &supervisor{Worker: w, leases: leases, syncers: map[int64]*syncer{}}
	defer func() {
		for _, syncer := range s.syncers {
			syncer.stop()
		}
		if s.stopChores != nil {
			s.stopChores()
		}
		_ = leases.Close(ctx) // the leases end however the connection does
	}()

	for changed := ""; err == nil; {
		if err = errors.Join(s.review(ctx, changed), s.claimChores(ctx)); err == nil {
			changed, err = leases.Wait(ctx, leasePoll)
		}
	}
	return err
}

// review starts and stops syncers to match the clusters, and wakes the one that changed.
func (s *supervisor) review(ctx context.Context, changed string) error {
	clusters, err := s.Store.Clusters(ctx)
	if err != nil {
		return err
	}
	awaited, err := s.leases.Awaited(ctx)
	if err != nil {
		return err
	}
	live := map[int64]domain.Cluster{}
	for _, c := range clusters {
		if c.Live() && !slices.Contains(awaited, c.ID) {
			live[c.ID] = c
		}
	}

	for id, syncer := range s.syncers {
		if _, wanted := live[id]; wanted && !syncer.needsRestart() && (syncer.cluster.Name != changed || s.sameOrigin(ctx, syncer)) {
			continue
		}
		syncer.stop()
		delete(s.syncers, id)
		if err := s.leases.Release(ctx, id); err != nil {
			return err
		}
	}
	for id, c := range live {
		if syncer, running := s.syncers[id]; running {
			if c.Name == changed {
				syncer.wake()
			}
			continue
		}
		acquired, err := s.leases.Acquire(ctx, id)
		if err != nil {
			return err
		}
		if acquired {
			s.syncers[id] = startSyncer(ctx, s.Worker, c)
		}
	}
	return nil
}

func (s *supervisor) sameOrigin(ctx context.Context, syncer *syncer) bool {
	origin, err := s.Store.Origin(ctx, syncer.cluster.Name)
	return err == nil && reflect.DeepEqual(origin, syncer.origin)
}
