package db

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
)

// A revision reads as a whole plan, but most are stored only as their delta. These bound what a read has to go through.
const (
	wholePlanEvery = 50
	// A delta may have one in so many of the plan's queues.
	deltaShare = 10
)

// planToStore returns nil if a revision's delta is enough to get from the plan before it to its own.
func planToStore(number int64, before, after domain.Plan, delta domain.Delta) (*domain.Plan, error) {
	if number%wholePlanEvery == 1 || len(delta.After.Queues) > 1+len(after.Queues)/deltaShare {
		return &after, nil
	}
	// A delta may be of the lasting values, or of what is no entry of the plan, so only a trial tells.
	tried := before.Clone()
	delta.ApplyTo(tried)
	got, errGot := json.Marshal(tried)
	want, errWant := json.Marshal(after)
	if err := errors.Join(errGot, errWant); err != nil || !bytes.Equal(got, want) {
		return &after, err
	}
	return nil, nil //nolint:nilnil // it is SQL's NULL
}

// readPlan returns the plan as a revision left it.
func readPlan(ctx context.Context, q *query.Queries, cluster, number int64) (domain.Plan, error) {
	if number == 0 {
		return domain.Plan{}, nil
	}
	rows, err := q.ListStepsTo(ctx, query.ListStepsToParams{ClusterID: cluster, Number: number})
	if err != nil {
		return domain.Plan{}, err
	}
	if len(rows) == 0 || rows[len(rows)-1].Number != number {
		return domain.Plan{}, noRevision(number)
	}
	plan := *rows[0].Plan
	if len(rows) > 1 {
		plan = plan.Clone() // so that it has every map
	}
	for _, row := range rows[1:] {
		row.Delta.ApplyTo(plan)
	}
	return plan, nil
}
