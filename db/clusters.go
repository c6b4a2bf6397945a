package db

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
)

// cluster is a row as the store hands it out, with what its scheduler declares.
func (s *Store) cluster(row query.Cluster) domain.Cluster {
	cluster := toCluster(row)
	cluster.Scheduler = s.schedulers.Get(row.Scheduler)
	return cluster
}

// toCluster leaves out the scheduler, of which a row has only the kind.
func toCluster(row query.Cluster) domain.Cluster {
	cluster := domain.Cluster{
		ID: row.ID, Name: row.Name, Source: row.Source, Settings: row.SchedulerSettings, Revision: row.Revision,
		Identity: row.Identity, Enforcing: row.Enforcing, SyncError: row.SyncError, Report: row.ApplyReport,
		OriginVersion: domain.Fingerprint([]any{row.Source, row.Scheduler, row.SchedulerSettings, row.Credentials}),
	}
	if row.SyncedAt != nil {
		cluster.SyncedAt = *row.SyncedAt
	}
	return cluster
}

// findCluster runs a query for one cluster by a name that may be anything that was in a URL.
func findCluster(ctx context.Context, get func(context.Context, string) (query.Cluster, error), name string) (query.Cluster, error) {
	if domain.CheckName(name) != nil {
		return query.Cluster{}, domain.NotFound("cluster", name)
	}
	row, err := get(ctx, name)
	if errors.Is(err, pgx.ErrNoRows) {
		err = domain.NotFound("cluster", name)
	}
	return row, err
}

// Clusters returns every cluster, by name.
func (s *Store) Clusters(ctx context.Context) ([]domain.Cluster, error) {
	rows, err := s.queries.ListClusters(ctx)
	clusters := make([]domain.Cluster, len(rows))
	for i, row := range rows {
		clusters[i] = s.cluster(row)
	}
	return clusters, err
}

const clusterNameTaken = "There is already a cluster with this name."

// CheckNewCluster returns what is wrong with name as that of a new cluster.
func (s *Store) CheckNewCluster(ctx context.Context, name string) domain.Problems {
	var problems domain.Problems
	if problems.Check("name", "Cluster name", domain.CheckName(name)) {
		if _, err := s.queries.GetCluster(ctx, name); err == nil {
			problems.Add("name", clusterNameTaken)
		}
	}
	return problems
}

// CreateCluster adds a cluster with an empty plan and enforcement off.
func (s *Store) CreateCluster(ctx context.Context, name string, origin domain.Origin) error {
	if problems := s.CheckNewCluster(ctx, name); len(problems) > 0 {
		return problems
	}
	origin.Scheduler = cmp.Or(origin.Scheduler, s.schedulers.Default().Kind)
	return s.transact(ctx, func(q *query.Queries) error {
		row, err := q.CreateCluster(ctx, query.CreateClusterParams{Name: name, Source: origin.Kind})
		if isDuplicate(err) {
			return domain.Problems{{Field: "name", Message: clusterNameTaken}}
		}
		if err != nil {
			return err
		}
		return s.setOrigin(ctx, q, row, origin, "Added the cluster from ")
	})
}

// SetOrigin gives a cluster a new node list or new credentials, and keeps its
// plan. It switches enforcement off, since the credentials may be another cluster's.
func (s *Store) SetOrigin(ctx context.Context, name string, origin domain.Origin) error {
	return s.EditOrigin(ctx, name, func(domain.Origin) (domain.Origin, error) { return origin, nil })
}

var errOtherOrigin = errors.New("the cluster's origin has changed")

// EditOrigin is SetOrigin for one that edit makes of the present one. That may take long, so it runs
// outside the cluster's lock, and again if someone else has changed the origin meanwhile.
func (s *Store) EditOrigin(ctx context.Context, name string, edit func(present domain.Origin) (domain.Origin, error)) error {
	for {
		read, err := findCluster(ctx, s.queries.GetCluster, name)
		if err != nil {
			return err
		}
		present, err := s.origin(read)
		if err != nil { // credentials that cannot be opened are there to be replaced
			present = domain.Origin{Scheduler: read.Scheduler, Settings: read.SchedulerSettings}
		}
		origin, err := edit(present)
		if err != nil {
			return err
		}
		err = s.withCluster(ctx, name, func(q *query.Queries, row query.Cluster) error {
			if toCluster(row).OriginVersion != toCluster(read).OriginVersion {
				return errOtherOrigin
			}
			if err := s.checkSwitch(ctx, q, row, origin); err != nil {
				return err
			}
			if err := switchEnforcement(ctx, q, row, false); err != nil {
				return err
			}
			return s.setOrigin(ctx, q, row, origin, "Replaced the cluster's source with ")
		})
		if !errors.Is(err, errOtherOrigin) {
			return err
		}
	}
}

// checkSwitch refuses another scheduler if it would reject the cluster's plan.
func (s *Store) checkSwitch(ctx context.Context, q *query.Queries, row query.Cluster, origin domain.Origin) error {
	if cmp.Or(origin.Scheduler, row.Scheduler) == row.Scheduler {
		return nil
	}
	state, err := s.stateAt(ctx, q, row)
	if err != nil {
		return err
	}
	cluster, inventory := state.Cluster, state.Inventory
	if cluster.Scheduler = s.schedulers.Get(origin.Scheduler); origin.Kind == domain.SourceFile {
		inventory = origin.Inventory
	}
	return domain.NewState(cluster, state.Plan, inventory, nil).CheckScheduler().Err()
}

func (s *Store) setOrigin(ctx context.Context, q *query.Queries, row query.Cluster, origin domain.Origin, deed string) error {
	origin.Scheduler = cmp.Or(origin.Scheduler, row.Scheduler)
	if problems := origin.Check(s.schedulers); len(problems) > 0 {
		return problems
	}
	params := query.SetSourceParams{ID: row.ID, Source: origin.Kind, Scheduler: origin.Scheduler, SchedulerSettings: origin.Settings}
	turnsReal := row.Source == domain.SourceSimulated && origin.Kind != row.Source
	if toCluster(row).WasEnforced() && !turnsReal {
		params.ApplyReport = row.ApplyReport.Voided()
	}
	if origin.Kind.HasCredentials() {
		var err error
		if params.Credentials, err = s.seal(credentialsOf(origin), row.Name); err != nil {
			return err
		}
	}
	if err := q.SetSource(ctx, params); err != nil {
		return err
	}
	if turnsReal {
		if err := s.forgetSimulation(ctx, q, row); err != nil {
			return err
		}
	}
	if origin.Kind == domain.SourceFile {
		if _, err := putInventory(ctx, q, row.ID, domain.Inventory{}, origin.Inventory); err != nil {
			return err
		}
		if _, err := s.putJobs(ctx, q, row.Name, nil); err != nil {
			return err
		}
	}
	if err := audit(ctx, q, event.Event{Kind: event.KindCluster, Cluster: row.Name, Summary: deed + origin.String()}); err != nil {
		return err
	}
	if origin.Identity != nil {
		if err := editIdentity(ctx, q, row, origin.Identity); err != nil {
			return err
		}
	}
	return announce(ctx, q, row.Name)
}

func credentialsOf(origin domain.Origin) []byte {
	if origin.Kind == domain.SourceKubeconfig {
		return origin.Kubeconfig
	}
	login, _ := json.Marshal(origin.Login) // bytes always have an encoding
	return login
}

// Origin returns how to connect to a live cluster, with its credentials decrypted.
func (s *Store) Origin(ctx context.Context, name string) (domain.Origin, error) {
	row, err := findCluster(ctx, s.queries.GetCluster, name)
	if err != nil {
		return domain.Origin{}, err
	}
	return s.origin(row)
}

func (s *Store) origin(row query.Cluster) (origin domain.Origin, err error) {
	origin = domain.Origin{Kind: row.Source, Scheduler: row.Scheduler, Settings: row.SchedulerSettings}
	switch row.Source {
	case domain.SourceKubeconfig:
		if origin.Kubeconfig, err = s.key.Open(row.Credentials, row.Name); err != nil {
			return origin, fmt.Errorf("the stored kubeconfig cannot be read, because %w: restore that key, or upload the kubeconfig again", err)
		}
	case domain.SourceAddress:
		login, err := s.key.Open(row.Credentials, row.Name)
		if err != nil {
			return origin, fmt.Errorf("the stored credentials cannot be read, because %w: restore that key, or save the cluster's settings with their files again", err)
		}
		err = json.Unmarshal(login, &origin.Login)
		return origin, err
	}
	return origin, nil
}

// SetEnforcing lets Allot write to a live cluster, or stops it, unless its EnforcementVersion is another than seen. A blank one fits all.
func (s *Store) SetEnforcing(ctx context.Context, name string, enforcing bool, seen string) error {
	return s.withCluster(ctx, name, func(q *query.Queries, row query.Cluster) error {
		cluster := toCluster(row)
		if err := domain.ExpectVersion(seen)(cluster.EnforcementVersion(enforcing)); err != nil {
			return err
		}
		if err := cluster.CheckEnforcing(enforcing); err != nil {
			return err
		}
		if err := switchEnforcement(ctx, q, row, enforcing); err != nil {
			return err
		}
		return announce(ctx, q, name)
	})
}

func switchEnforcement(ctx context.Context, q *query.Queries, row query.Cluster, enforcing bool) error {
	if row.Enforcing == enforcing {
		return nil
	}
	if err := q.SetEnforcing(ctx, query.SetEnforcingParams{ID: row.ID, Enforcing: enforcing, ApplyReport: row.ApplyReport.Voided()}); err != nil {
		return err
	}
	summary := "Switched enforcement off"
	if enforcing {
		summary = "Switched enforcement on"
	}
	return audit(ctx, q, event.Event{Kind: event.KindEnforcement, Cluster: row.Name, Summary: summary})
}

// DeleteCluster forgets a cluster with its plan and credentials. What Allot wrote into it stays.
func (s *Store) DeleteCluster(ctx context.Context, name string) error {
	defer s.states.forget(name)
	return s.withCluster(ctx, name, func(q *query.Queries, row query.Cluster) error {
		s.usageWriters.Delete(row.ID)
		if err := q.DeleteCluster(ctx, row.ID); err != nil {
			return err
		}
		if err := audit(ctx, q, event.Event{Kind: event.KindCluster, Cluster: name, Summary: "Removed the cluster"}); err != nil {
			return err
		}
		return announce(ctx, q, name)
	})
}

// withCluster runs do in a transaction that holds the cluster's lock. Every
// write to a cluster takes that lock, so do sees nothing change under it.
func (s *Store) withCluster(ctx context.Context, name string, do func(*query.Queries, query.Cluster) error) error {
	return s.transact(ctx, func(q *query.Queries) error {
		row, err := findCluster(ctx, q.LockCluster, name)
		if err != nil {
			return err
		}
		if err := do(q, row); err != nil {
			return err
		}
		return s.publishGuarantees(ctx, q, row)
	})
}
