package db

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
)

// loadedState is a cluster's state with the versions that it was read at.
// Reading thousands of nodes for every page would be slow, so the store keeps
// the latest of each cluster and checks it against the cluster's row.
type loadedState struct {
	versions versions
	state    *domain.State
	// nodes are as stored, whereas the state's show their maintenance.
	nodes []domain.Node
}

type versions struct {
	cluster, plan, inventory, jobs, recent int64
	// live decides what maintenance does to the nodes.
	live bool
}

func versionsOf(row query.Cluster) versions {
	return versions{row.ID, row.Revision, row.InventoryVersion, row.JobsVersion, row.RecentUseVersion, toCluster(row).Live()}
}

func (v versions) sameNodes(other versions) bool {
	return v.inventory == other.inventory && v.live == other.live
}

// with returns a copy of the state that has the cluster's sync and apply status.
func (l *loadedState) with(cluster domain.Cluster) *domain.State {
	state := *l.state
	state.Cluster = cluster
	return &state
}

// State returns a cluster as the database has it now.
func (s *Store) State(ctx context.Context, name string) (*domain.State, error) {
	row, err := findCluster(ctx, s.queries.GetCluster, name)
	if err != nil {
		return nil, err
	}
	if kept := s.loaded(row); kept.versions == versionsOf(row) {
		return kept.with(s.cluster(row)), nil
	}
	state, err, _ := s.loading.Do(fmt.Sprint(versionsOf(row)), func() (any, error) {
		return s.readState(context.WithoutCancel(ctx), name) // others may be waiting for it
	})
	if err != nil {
		return nil, err
	}
	return state.(*domain.State), nil //nolint:errcheck,forcetypeassert // readState's own result
}

// readState reads in one snapshot, so that the parts match their versions.
func (s *Store) readState(ctx context.Context, name string) (state *domain.State, err error) {
	snapshot := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	err = pgx.BeginTxFunc(ctx, s.pool, snapshot, func(tx pgx.Tx) error {
		q := query.New(tx)
		row, err := findCluster(ctx, q.GetCluster, name)
		if err == nil {
			state, err = s.stateAt(ctx, q, row)
		}
		return err
	})
	return state, err
}

// loaded returns what is kept of the cluster; failing that, the cluster as it was created.
func (s *Store) loaded(row query.Cluster) *loadedState {
	value, _ := s.states.Load(row.Name)
	if kept, ok := value.(*loadedState); ok && kept.versions.cluster == row.ID {
		return kept
	}
	return &loadedState{versions: versions{cluster: row.ID}, state: domain.NewState(s.cluster(row), domain.Plan{}, domain.Inventory{}, nil)}
}

// stateAt returns the state that a committed row stands for, and keeps it.
func (s *Store) stateAt(ctx context.Context, q *query.Queries, row query.Cluster) (*domain.State, error) {
	loaded, err := s.advance(ctx, q, row)
	if errors.Is(err, errOtherHistory) {
		s.states.Delete(row.Name) // so that the next try reads everything
	}
	if err != nil {
		return nil, err
	}
	s.states.Store(row.Name, loaded)
	return loaded.with(s.cluster(row)), nil
}

// advance reads the parts whose versions have moved. q must see the database as row does.
func (s *Store) advance(ctx context.Context, q *query.Queries, row query.Cluster) (_ *loadedState, err error) {
	kept, now := s.loaded(row), versionsOf(row)
	state := kept.with(s.cluster(row))
	if now.plan != kept.versions.plan {
		if state.Plan, err = readPlan(ctx, q, row.ID, row.Revision); err != nil {
			return nil, fmt.Errorf("read the plan: %w", err)
		}
	}
	nodes, sameNodes := kept.nodes, now.sameNodes(kept.versions)
	if !sameNodes {
		if nodes, err = nodesAt(ctx, q, row, kept); err != nil {
			return nil, fmt.Errorf("read the nodes: %w", err)
		}
		state.Inventory.Components = row.Components
		if state.Inventory.Namespaces, err = q.ListNamespaces(ctx, row.ID); err != nil {
			return nil, fmt.Errorf("read the namespaces: %w", err)
		}
		if state.Inventory.Nodes, err = withMaintenance(ctx, q, state.Cluster, nodes); err != nil {
			return nil, fmt.Errorf("read the nodes' maintenance: %w", err)
		}
	}
	jobs, err := s.jobsAt(ctx, q, row, kept)
	if err != nil {
		return nil, fmt.Errorf("read the jobs: %w", err)
	}
	if now.plan != kept.versions.plan || !sameNodes {
		state = state.With(state.Plan, state.Inventory)
	}
	if now.jobs != kept.versions.jobs {
		state = state.WithJobs(jobs)
	}
	if now.recent != kept.versions.recent {
		recent, err := readRecentUse(ctx, q, row)
		if err != nil {
			return nil, fmt.Errorf("read the recent use: %w", err)
		}
		state = state.WithRecent(recent)
	}
	return &loadedState{now, state, nodes}, nil
}
