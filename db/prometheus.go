package db

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/domain/idle"
)

// noPrometheus is the version of a cluster that has none.
const noPrometheus = "none"

func prometheusLabel(cluster string) string { return "prometheus of " + cluster }

func getPrometheus(ctx context.Context, q *query.Queries, cluster int64) (source idle.Source, sealed []byte, err error) {
	row, err := q.GetPrometheus(ctx, cluster)
	if errors.Is(err, pgx.ErrNoRows) {
		return idle.Source{Auth: idle.AuthNone, Version: noPrometheus}, nil, nil
	} else if err != nil {
		return source, nil, err
	}
	row.Source.Version = row.Version
	err = json.Unmarshal(row.LastRead, &row.Source.Last)
	return row.Source, row.Secrets, err
}

func (s *Store) openPrometheus(sealed []byte, cluster string) (secrets idle.Secrets, err error) {
	if sealed == nil {
		return secrets, nil
	}
	plain, err := s.key.Open(sealed, prometheusLabel(cluster))
	if err == nil {
		err = json.Unmarshal(plain, &secrets)
	}
	return secrets, err
}

// Prometheus returns where a cluster's GPU metrics are, if anywhere.
func (s *Store) Prometheus(ctx context.Context, cluster domain.Cluster) (idle.Source, error) {
	source, _, err := getPrometheus(ctx, s.queries, cluster.ID)
	return source, err
}

// PrometheusSecrets opens those of a source, unless that has been changed since it was read.
func (s *Store) PrometheusSecrets(ctx context.Context, cluster domain.Cluster, of idle.Source) (idle.Secrets, error) {
	source, sealed, err := getPrometheus(ctx, s.queries, cluster.ID)
	if err == nil {
		err = domain.ExpectVersion(of.Version)(source.Version)
	}
	if err != nil {
		return idle.Secrets{}, err
	}
	secrets, err := s.openPrometheus(sealed, cluster.Name)
	if err != nil {
		return secrets, domain.Refuse(domain.ErrInUse, "Allot's secret key does not open the stored token, password or certificate. Give them again.")
	}
	return secrets, nil
}

// EditPrometheus sets a cluster's source or, if change is nil, removes it. expect judges the present version, and may be nil.
func (s *Store) EditPrometheus(ctx context.Context, cluster domain.Cluster, change *idle.SourceChange, expect func(version string) error) error {
	return s.withCluster(ctx, cluster.Name, func(q *query.Queries, row query.Cluster) error {
		old, sealed, err := getPrometheus(ctx, q, row.ID)
		if err == nil && expect != nil {
			err = expect(old.Version)
		}
		switch {
		case err != nil:
			return err
		case change == nil && !old.IsSet():
			return domain.Refuse(domain.ErrNotFound, "This cluster has no Prometheus.")
		case change == nil:
			return errors.Join(q.DeletePrometheus(ctx, row.ID), audit(ctx, q, event.Event{Kind: event.KindCluster, Cluster: row.Name, Summary: "Removed the cluster's Prometheus"}))
		}

		kept, locked := s.openPrometheus(sealed, row.Name) // secrets that cannot be opened are there to be replaced
		source, secrets, problems := change.Apply(old, kept)
		if source.Version, source.Last = old.Version, old.Last; len(problems) > 0 || source == old && secrets == kept && locked == nil {
			return problems.Err()
		}
		params := query.PutPrometheusParams{ClusterID: row.ID, Version: rand.Text(), Source: source}
		if secrets != (idle.Secrets{}) {
			plain, _ := json.Marshal(secrets) //nolint:gosec // two strings, on their way to being sealed
			if params.Secrets, err = s.seal(plain, prometheusLabel(row.Name)); err != nil {
				return err
			}
		}
		if err := q.PutPrometheus(ctx, params); err != nil {
			return err
		}
		return audit(ctx, q, event.Event{Kind: event.KindCluster, Cluster: row.Name, Summary: fmt.Sprintf("Saved the cluster's Prometheus, at %s", domain.Quote(source.Host()))})
	})
}
