package db

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/budget"
	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/domain/ledger"
	"github.com/allot-project/allot/domain/timed"
)

// readingLasts is how long pages make do with one reading of the ledger. The worker's review renews it sooner, so that none waits for one.
const readingLasts = 30 * time.Second

// keptReading is a cluster's latest reading, which has only the periods of the budgets that it was made for.
type keptReading struct {
	cluster, revision int64
	budgets           string
	budget.Reading
}

// budgetsIn is equal for plans that need the same reading.
func budgetsIn(plan domain.Plan) string {
	budgets := map[string]any{"zone": plan.Billed().Zone}
	for _, h := range plan.Budgeted() {
		budgets[h.Key()] = []any{plan.PathOf(h), plan.BudgetsOf(h)}
	}
	return domain.Fingerprint(budgets)
}

// budgetLedger needs q to be a snapshot, or to hold the cluster's lock.
func budgetLedger(ctx context.Context, q *query.Queries, state *domain.State, now time.Time) (budget.Ledger, error) {
	l, err := readLedger(ctx, q, state)
	if errors.Is(err, pgx.ErrNoRows) {
		return budget.Ledger{Began: now, GPUTime: func(ledger.UseQuery) ([]ledger.Use, error) { return nil, nil }}, nil
	}
	gpuTime := func(ask ledger.UseQuery) ([]ledger.Use, error) { return l.gpuTime(ctx, ask, now) }
	return budget.Ledger{Began: domain.Earlier(l.Began, l.Opens), GPUTime: gpuTime}, err
}

func readBudgets(ctx context.Context, q *query.Queries, state *domain.State, now time.Time) (budget.Reading, error) {
	l, err := budgetLedger(ctx, q, state, now)
	if err != nil {
		return budget.Reading{}, err
	}
	return l.Read(state.Plan, now)
}

func (s *Store) inSnapshot(ctx context.Context, read func(*query.Queries) error) error {
	options := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	return pgx.BeginTxFunc(ctx, s.pool, options, func(tx pgx.Tx) error { return read(query.New(tx)) })
}

// renewReading reads the ledger, and keeps that for pages.
func (s *Store) renewReading(ctx context.Context, state *domain.State, now time.Time) (r budget.Reading, err error) {
	err = s.inSnapshot(ctx, func(q *query.Queries) error {
		r, err = readBudgets(ctx, q, state, now)
		return err
	})
	if err == nil {
		s.readings.Store(state.Cluster.Name, &keptReading{state.Cluster.ID, state.Cluster.Revision, budgetsIn(state.Plan), r})
	}
	return r, err
}

// Budgets returns how the budgets of some tenants and queues stand, as of half a minute ago at most.
func (s *Store) Budgets(ctx context.Context, state *domain.State, holders []domain.Holder, now time.Time) ([]budget.Standing, error) {
	if !slices.ContainsFunc(holders, func(h domain.Holder) bool { return !state.Plan.BudgetsOf(h).IsZero() }) {
		return nil, nil
	}
	c := state.Cluster
	value, _ := s.readings.Load(c.Name)
	kept, _ := value.(*keptReading)
	if kept != nil && kept.cluster == c.ID && kept.revision != c.Revision && kept.budgets == budgetsIn(state.Plan) {
		kept = &keptReading{c.ID, c.Revision, kept.budgets, kept.Reading}
		s.readings.CompareAndSwap(c.Name, value, kept)
	}
	if kept != nil && kept.cluster == c.ID && kept.revision == c.Revision && now.Sub(kept.At).Abs() < readingLasts {
		return kept.Standings(state.Plan, holders), nil
	}
	value, err, _ := s.loading.Do(fmt.Sprint("budgets ", c.ID, c.Revision), func() (any, error) {
		return s.renewReading(context.WithoutCancel(ctx), state, now) // others may be waiting for it
	})
	reading, _ := value.(budget.Reading)
	return reading.Standings(state.Plan, holders), err
}

// BurnDown returns one of the plan's budgets with its days.
func (s *Store) BurnDown(ctx context.Context, state *domain.State, o domain.BudgetOwner, now time.Time) (b budget.BurnDown, err error) {
	err = s.inSnapshot(ctx, func(q *query.Queries) error {
		l, err := budgetLedger(ctx, q, state, now)
		if err == nil {
			b, err = l.BurnDown(state.Plan, o, now)
		}
		return err
	})
	return b, err
}

// weighBudgets makes an edit of budgets begin and end their consequences itself, so that its preview shows those too.
// It also returns warnings for the editor, who manages every budget that they can change.
func weighBudgets(ctx context.Context, q *query.Queries, current *domain.State, after timed.Layers) (timed.Layers, []string, error) {
	changed := slices.DeleteFunc(after.Plan.Budgeted(), func(h domain.Holder) bool {
		return after.Plan.BudgetsOf(h).AllowSame(current.Plan.BudgetsOf(h)) && after.Plan.PathOf(h) == current.Plan.PathOf(h)
	})
	if len(changed) == 0 {
		return after, nil, nil
	}
	now, next := time.Now(), &domain.State{Cluster: current.Cluster, Plan: after.Plan} // the rules have yet to pass it, so it cannot be divided
	reading, err := readBudgets(ctx, q, next, now)
	if err != nil {
		return after, nil, err
	}
	standings := reading.Standings(after.Plan, changed)
	spending := timed.NewSpending(after.Plan, changed, budget.Restrained(next, standings))
	return after.Spend(spending, now), budget.Warnings(current.Plan, next, standings), nil
}

// ReviewBudgets begins and ends the consequences of budgets in every cluster, and announces their thresholds.
// Any number of processes may call it at once: each is done once.
func (s *Store) ReviewBudgets(ctx context.Context, now time.Time) error {
	clusters, err := s.Clusters(ctx)
	for _, cluster := range clusters {
		if failure := s.reviewBudgetsIn(ctx, cluster.Name, now); failure != nil && !errors.Is(failure, domain.ErrNotFound) {
			err = errors.Join(err, fmt.Errorf("cluster %s: %w", cluster.Name, failure))
		}
	}
	return err
}

// budgetReview is what a reading makes due.
type budgetReview struct {
	standings  []budget.Standing
	spending   timed.Spending
	told, next budget.Told
	alerts     []budget.Alert
}

func newBudgetReview(ctx context.Context, q *query.Queries, state *domain.State, reading budget.Reading) (r budgetReview, err error) {
	if r.told, err = q.GetBudgetAlerts(ctx, state.Cluster.ID); err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return r, err
	}
	holders := state.Plan.Budgeted()
	r.standings = reading.Standings(state.Plan, holders)
	r.spending = timed.NewSpending(state.Plan, holders, budget.Restrained(state, r.standings))
	r.next, r.alerts = r.told.Next(r.standings)
	return r, nil
}

func (s *Store) reviewBudgetsIn(ctx context.Context, cluster string, now time.Time) error {
	// Look first, so that an idle round takes no lock.
	state, err := s.State(ctx, cluster)
	if err != nil {
		return err
	}
	reading, err := s.renewReading(ctx, state, now)
	if err != nil {
		return err
	}
	if r, err := newBudgetReview(ctx, s.queries, state, reading); err != nil || r.spending.IsZero() && maps.Equal(r.told, r.next) {
		return err
	}
	return s.withCluster(ctx, cluster, func(q *query.Queries, row query.Cluster) error {
		if state, err = s.stateAt(ctx, q, row); err != nil {
			return err
		}
		if reading, err = readBudgets(ctx, q, state, now); err != nil {
			return err
		}
		r, err := newBudgetReview(ctx, q, state, reading)
		if err != nil {
			return err
		}
		if err := q.PutBudgetAlerts(ctx, query.PutBudgetAlertsParams{ClusterID: row.ID, Told: r.next}); err != nil {
			return err
		}
		if err := publish(ctx, q, event.BudgetMessages(state, r.alerts)...); err != nil || r.spending.IsZero() {
			return err
		}
		_, err = s.change(ctx, q, row, Edit{By: clock, Summary: r.spending.Summary(), Reason: r.reason(), kind: editSpending, spending: r.spending, at: now})
		return err
	})
}

// reason gives the figures, if the revision is about one budget.
func (r budgetReview) reason() string {
	switched := slices.Concat(r.spending.Begun, r.spending.Ended)
	for _, s := range r.standings {
		if len(switched) == 1 && s.Owner == switched[0] {
			return s.Figures()
		}
	}
	return ""
}
