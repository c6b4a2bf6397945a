package db

import (
	"context"
	"slices"
	"time"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
)

// life is when a job had its ID. The end is zero while it lasts.
type life struct{ from, until time.Time }

// withoutKnown drops the surmised exits of jobs that are known under another key, since what a job
// leaves behind may not tell its UID. No two jobs have one ID at the same time.
func withoutKnown(ctx context.Context, q *query.Queries, state *domain.State, exits []domain.Exit) ([]domain.Exit, error) {
	var kept, surmised []domain.Exit
	asked := query.ListJobLivesParams{ClusterID: state.Cluster.ID, Since: time.Now()}
	for _, exit := range exits {
		if !exit.Surmised {
			kept = append(kept, exit)
			continue
		}
		surmised, asked.Ids, asked.Since = append(surmised, exit), append(asked.Ids, exit.Job.ID), domain.Earlier(asked.Since, exit.Job.Submitted)
	}
	if len(surmised) == 0 {
		return exits, nil
	}
	rows, err := q.ListJobLives(ctx, asked)
	lives := map[string][]life{}
	for _, row := range rows {
		lives[row.ID] = append(lives[row.ID], life{row.Submitted, row.Ended})
	}
	for _, job := range state.Jobs {
		lives[job.ID] = append(lives[job.ID], life{from: job.Submitted})
	}
	for _, exit := range kept {
		lives[exit.Job.ID] = append(lives[exit.Job.ID], life{exit.Job.Submitted, exit.At})
	}
	for _, exit := range surmised {
		overlaps := func(l life) bool {
			return !l.from.After(exit.At) && (l.until.IsZero() || !l.until.Before(exit.Job.Submitted))
		}
		if id := exit.Job.ID; !slices.ContainsFunc(lives[id], overlaps) {
			kept, lives[id] = append(kept, exit), append(lives[id], life{exit.Job.Submitted, exit.At})
		}
	}
	return kept, err
}
