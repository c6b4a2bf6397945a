package db

import (
	"context"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
)

// SaveRecentUse replaces the cluster's State.Recent. It makes no revision.
func (s *Store) SaveRecentUse(ctx context.Context, cluster domain.Cluster, recent domain.RecentUse) error {
	return s.observe(ctx, cluster, func(q *query.Queries) error {
		return q.PutRecentUse(ctx, query.PutRecentUseParams{ClusterID: cluster.ID, Recent: recent})
	})
}

func readRecentUse(ctx context.Context, q *query.Queries, row query.Cluster) (domain.RecentUse, error) {
	if row.RecentUseVersion == 0 {
		return domain.RecentUse{}, nil
	}
	return q.GetRecentUse(ctx, row.ID)
}
