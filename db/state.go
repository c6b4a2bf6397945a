package db

import (
	"context"
	"fmt"
	"time"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
)

// loadedState is a cluster's state with the versions that it was read at.
// Reading thousands of nodes for every page would be slow, so the store keeps
// the latest of each cluster and checks it against the cluster's row.
type loadedState struct {
	versions versions
	// made has the times of those versions, by which a restored backup is noticed.
	made  struct{ plan, inventory, jobs time.Time }
	state *domain.State
	// maintenance is what the state's nodes show.
	maintenance map[string]*domain.Maintenance
}

type versions struct {
	cluster, plan, inventory, jobs, recent int64
	// live decides what maintenance does to the nodes.
	live bool
}

func versionsOf(row query.Cluster) versions {
	return versions{row.ID, row.Revision, row.InventoryVersion, row.JobsVersion, row.RecentUseVersion, domain.Cluster{Source: row.Source}.Live()}
}

func (v versions) sameNodes(other versions) bool {
	return v.inventory == other.inventory && v.live == other.live
}

// covers reports whether v has all that other has.
func (v versions) covers(other versions) bool {
	return v.cluster == other.cluster && v.live == other.live &&
		v.plan >= other.plan && v.inventory >= other.inventory && v.jobs >= other.jobs && v.recent >= other.recent
}

// with returns a copy of the state that has the cluster's sync and apply status.
func (l *loadedState) with(cluster domain.Cluster) *domain.State {
	state := *l.state
	state.Cluster = cluster
	return &state
}

// State returns a cluster as the database has it now. Nodes and jobs that this
// process is storing at this moment count once the method that stores them returns.
func (s *Store) State(ctx context.Context, name string) (*domain.State, error) {
	before := s.states.get(name) // the row may be read before a newer state is kept
	row, err := findCluster(ctx, s.queries.GetCluster, name)
	if err != nil {
		return nil, err
	}
	for _, kept := range []*loadedState{s.states.get(name), before} {
		if kept != nil && s.states.serves(name, kept.versions, versionsOf(row)) {
			return kept.with(s.cluster(row)), nil
		}
	}
	state, err, _ := s.loading.Do(fmt.Sprint(versionsOf(row)), func() (any, error) {
		return s.readState(context.WithoutCancel(ctx), name, written{}, func(*domain.State) {}) // others may be waiting for it
	})
	if err != nil {
		return nil, err
	}
	return state.(*domain.State), nil //nolint:errcheck,forcetypeassert // readState's own result
}

// readState reads in one snapshot, so that the parts match their versions. prepare sees the state before any reader does.
func (s *Store) readState(ctx context.Context, name string, own written, prepare func(*domain.State)) (*domain.State, error) {
	var (
		row  query.Cluster
		next *loadedState
	)
	base := s.states.get(name) // before the snapshot, so that it is not the newer of the two
	err := s.inSnapshot(ctx, func(q *query.Queries) (err error) {
		if row, err = findCluster(ctx, q.GetCluster, name); err == nil {
			next, err = s.advanceFrom(ctx, q, row, base, own)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	prepare(next.with(s.cluster(row)))
	return s.states.keep(name, base, next).with(s.cluster(row)), nil
}

// stateAt returns the state that a committed row stands for, and keeps it.
func (s *Store) stateAt(ctx context.Context, q *query.Queries, row query.Cluster) (*domain.State, error) {
	base := s.states.get(row.Name)
	next, err := s.advanceFrom(ctx, q, row, base, written{})
	if err != nil {
		return nil, err
	}
	return s.states.keep(row.Name, base, next).with(s.cluster(row)), nil
}

// advance is stateAt for a row that may yet be rolled back.
func (s *Store) advance(ctx context.Context, q *query.Queries, row query.Cluster) (*loadedState, error) {
	return s.advanceFrom(ctx, q, row, s.states.get(row.Name), written{})
}

// advanceFrom reads what has changed since base, which may be nil. q must see the database as row does.
func (s *Store) advanceFrom(ctx context.Context, q *query.Queries, row query.Cluster, base *loadedState, own written) (*loadedState, error) {
	cluster, now := s.cluster(row), versionsOf(row)
	if base == nil || base.versions.cluster != row.ID { // start from the cluster as it was created
		base = &loadedState{versions: versions{cluster: row.ID}, state: domain.NewState(cluster, domain.Plan{}, domain.Inventory{}, nil)}
	}
	next := *base
	next.state = base.with(cluster)
	if now.plan != next.versions.plan {
		if err := next.followPlan(ctx, q, row); err != nil {
			return nil, fmt.Errorf("read the plan: %w", err)
		}
	}
	if !now.sameNodes(next.versions) {
		if err := next.followNodes(ctx, q, row, sharer{s.shared, own}); err != nil {
			return nil, fmt.Errorf("read the nodes: %w", err)
		}
	}
	if now.jobs != next.versions.jobs {
		if err := next.followJobs(ctx, q, row, sharer{s.shared, own}); err != nil {
			return nil, fmt.Errorf("read the jobs: %w", err)
		}
	}
	if now.recent != next.versions.recent {
		recent, err := readRecentUse(ctx, q, row)
		if err != nil {
			return nil, fmt.Errorf("read the recent use: %w", err)
		}
		next.state = next.state.WithRecent(recent)
	}
	next.versions = now
	return &next, nil
}
