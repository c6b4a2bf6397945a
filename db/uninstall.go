package db

import (
	"context"
	"errors"
	"fmt"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
)

// Uninstall has remove take Allot's objects out of a live cluster, and then
// switches enforcement off. It holds the cluster's lease meanwhile, so that no
// worker writes them again. If remove fails, enforcement stays as it was, and
// a worker puts back what is missing.
func (s *Store) Uninstall(ctx context.Context, cluster domain.Cluster, remove func(context.Context) error) (err error) {
	leases, err := s.Coordinate(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, leases.Close(context.WithoutCancel(ctx))) }()
	if err := query.New(leases.conn).AwaitLease(ctx, query.AwaitLeaseParams{Space: leaseSpace, ID: int32(cluster.ID)}); err != nil {
		return fmt.Errorf("wait for the cluster's worker to stop: %w", err)
	}
	return leases.hold(ctx, func(ctx context.Context) error {
		if err := remove(ctx); err != nil {
			return err
		}
		return s.withCluster(ctx, cluster.Name, func(q *query.Queries, row query.Cluster) error {
			if err := switchEnforcement(ctx, q, row, false); err != nil {
				return err
			}
			nothingLeft := domain.ApplyReport{Revision: domain.NoRevision}
			if err := q.SetApplyReport(ctx, query.SetApplyReportParams{ID: row.ID, ApplyReport: nothingLeft}); err != nil {
				return err
			}
			return audit(ctx, q, event.Event{Kind: event.KindEnforcement, Cluster: row.Name, Summary: "Uninstalled what Allot wrote from the cluster"})
		})
	})
}

// Awaited returns the clusters whose lease an uninstall waits for. Their worker has to release it.
func (c *Coordinator) Awaited(ctx context.Context) ([]int64, error) {
	return query.New(c.conn).ListAwaitedLeases(ctx, leaseSpace)
}
