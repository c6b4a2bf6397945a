package db

import (
	"context"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
)

// Simulate makes a planning-only cluster a simulated one that is enforced, and gives it the records and the jobs of a
// made-up past. Its plan, nodes and maintenance stay. It does nothing if the cluster has been given another source meanwhile.
func (s *Store) Simulate(ctx context.Context, cluster domain.Cluster, parts []journal.Part, jobs []domain.Job) error {
	return s.withCluster(ctx, cluster.Name, func(q *query.Queries, row query.Cluster) error {
		if row.ID != cluster.ID || toCluster(row).Live() {
			return nil
		}
		if err := s.setOrigin(ctx, q, row, domain.Origin{Kind: domain.SourceSimulated}, "Replaced the cluster's source with "); err != nil {
			return err
		}
		if err := switchEnforcement(ctx, q, row, true); err != nil {
			return err
		}
		if err := q.SetMaintenancePlanned(ctx, query.SetMaintenancePlannedParams{ClusterID: row.ID}); err != nil {
			return err
		}
		news := make([]jobNews, len(parts))
		for i, part := range parts {
			news[i] = jobNews{part.Job.Key(), func(p *journal.Part) { *p = part }}
		}
		if err := noteJobs(ctx, q, row.ID, news); err != nil {
			return err
		}
		_, err := s.putJobs(ctx, q, row.Name, inOrder(jobs))
		return err
	})
}

// SimulatedClusters names them, in order.
func (s *Store) SimulatedClusters(ctx context.Context) ([]string, error) {
	return s.queries.ListClusterNamesBySource(ctx, domain.SourceSimulated)
}

// PlanLastApplied returns the plan that a worker last began to write into the cluster, or the present one if none has.
func (s *Store) PlanLastApplied(ctx context.Context, cluster domain.Cluster) (domain.Plan, error) {
	revision, err := s.queries.GetLastStampedRevision(ctx, query.GetLastStampedRevisionParams{ClusterID: cluster.ID, Present: cluster.Revision})
	if err != nil {
		return domain.Plan{}, err
	}
	return s.PlanAt(ctx, cluster, revision)
}

// forgetSimulation keeps what was made up from cordoning real nodes, deciding whose turn it is, or passing for a real cluster's jobs.
func (s *Store) forgetSimulation(ctx context.Context, q *query.Queries, row query.Cluster) error {
	if err := q.SetMaintenancePlanned(ctx, query.SetMaintenancePlannedParams{ClusterID: row.ID, Planned: true}); err != nil {
		return err
	}
	if _, err := s.putJobs(ctx, q, row.Name, nil); err != nil {
		return err
	}
	if err := q.DeleteLedger(ctx, row.ID); err != nil {
		return err
	}
	if err := q.PutRecentUse(ctx, query.PutRecentUseParams{ClusterID: row.ID}); err != nil {
		return err
	}
	if err := q.DeleteCardUseAndReplays(ctx, row.ID); err != nil {
		return err
	}
	return q.DeleteJobRecords(ctx, row.ID)
}
