package db

import (
	"cmp"
	"context"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
)

// AddStamp stores a stamp. That must come before it is put in the cluster.
func (s *Store) AddStamp(ctx context.Context, cluster domain.Cluster, stamp domain.Stamp) error {
	_, err := s.queries.AddStamp(ctx, query.AddStampParams{ClusterID: cluster.ID, Stamp: string(stamp), Revision: cluster.Revision})
	return err
}

// KnowsStamp reports whether a stamp was stored, or accepted by an admin, by the time of the cluster's Revision.
func (s *Store) KnowsStamp(ctx context.Context, cluster domain.Cluster, stamp domain.Stamp) (bool, error) {
	return s.queries.HasStamp(ctx, query.HasStampParams{ClusterID: cluster.ID, Stamp: string(stamp), Revision: cluster.Revision})
}

// AccountsFor judges a cluster without a stamp: a new one, or one that an earlier release or an admin has written.
// It reports whether each item that is to be deleted was once in the plan, or an admin has decided about just these.
func (s *Store) AccountsFor(ctx context.Context, cluster domain.Cluster, deletes []domain.Item) (bool, error) {
	unknown := map[domain.Item]bool{}
	for _, item := range deletes {
		if item.Kind != domain.ItemCordon { // no revision has those
			unknown[item] = true
		}
	}
	for latest := cluster.Revision; len(unknown) > 0; {
		revisions, err := s.queries.ListPlansUpTo(ctx, query.ListPlansUpToParams{ClusterID: cluster.ID, Number: latest})
		if err != nil {
			return false, err
		}
		if len(revisions) == 0 {
			return s.KnowsStamp(ctx, cluster, domain.NewAhead("", deletes, cluster.Revision).Stamp)
		}
		for _, revision := range revisions {
			for _, item := range cmp.Or(revision.Plan, &revision.Delta.After).Items() { // the rest is in an earlier one
				delete(unknown, item)
			}
			latest = revision.Number - 1
		}
	}
	return true, nil
}

// Overwrite lets the worker write the plan into a cluster that is ahead. seen is the version of what the admin was shown.
func (s *Store) Overwrite(ctx context.Context, name, seen string) error {
	return s.withCluster(ctx, name, func(q *query.Queries, row query.Cluster) error {
		cluster := toCluster(row)
		if err := cluster.CheckOverwrite(seen); err != nil {
			return err
		}
		ahead := cluster.Ahead()
		return acceptStamp(ctx, q, row, ahead.Stamp, "Let Allot overwrite changes that its database did not know, and delete "+ahead.Summary())
	})
}

// acceptStamp records an admin's decision on what a cluster with this stamp has.
func acceptStamp(ctx context.Context, q *query.Queries, row query.Cluster, stamp domain.Stamp, summary string) error {
	if added, err := q.AddStamp(ctx, query.AddStampParams{ClusterID: row.ID, Stamp: string(stamp), Revision: row.Revision}); added == 0 {
		return err
	}
	if report := row.ApplyReport; report.Ahead != nil && report.Ahead.Stamp == stamp {
		report.Ahead.Settled = true
		if err := q.SetApplyReport(ctx, query.SetApplyReportParams{ID: row.ID, ApplyReport: report}); err != nil {
			return err
		}
	}
	if err := audit(ctx, q, event.Event{Kind: event.KindEnforcement, Cluster: row.Name, Summary: summary}); err != nil {
		return err
	}
	return announce(ctx, q, row.Name)
}
