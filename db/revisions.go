package db

import (
	"context"
	"encoding/json"
	"time"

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
func planToStore(number int64, before, after domain.Plan, delta domain.Delta) *domain.Plan {
	if number%wholePlanEvery == 1 || len(delta.After.Queues) > 1+len(after.Queues)/deltaShare {
		return &after
	}
	// A delta may be of the lasting values, or of what is no entry of the plan, so only a trial tells.
	if len(domain.Diff(before.After(delta), after)) > 0 {
		return &after
	}
	return nil
}

// readPlan returns the plan as a revision left it.
func readPlan(ctx context.Context, q *query.Queries, cluster, number int64) (domain.Plan, error) {
	plan, _, err := readPlanAfter(ctx, q, cluster, number, knownPlan{})
	return plan, err
}

// knownPlan is that of the revision with this number, if it was made at this time.
type knownPlan struct {
	number int64
	made   time.Time
	plan   domain.Plan
}

// readPlanAfter also says when the revision was made. The plan shares with known what has not changed since.
func readPlanAfter(ctx context.Context, q *query.Queries, cluster, number int64, known knownPlan) (plan domain.Plan, made time.Time, err error) {
	if number == 0 {
		return plan, made, nil
	}
	rows, err := q.ListStepsTo(ctx, query.ListStepsToParams{ClusterID: cluster, Number: number, Known: known.number, KnownAt: known.made})
	if err != nil {
		return plan, made, err
	}
	if len(rows) == 0 || rows[len(rows)-1].Number != number {
		return plan, made, noRevision(number)
	}
	if rows[0].Plan == nil {
		plan = known.plan
	} else if err := json.Unmarshal(rows[0].Plan, &plan); err != nil {
		return plan, made, err
	}
	if rows[0].Whole && len(rows) > 1 {
		plan = plan.Clone() // as the first delta's edit did, which tidies what an earlier release stored
	}
	deltas := make([]domain.Delta, len(rows)-1)
	for i, row := range rows[1:] {
		deltas[i] = row.Delta
	}
	return plan.After(deltas...), rows[len(rows)-1].CreatedAt, nil
}
