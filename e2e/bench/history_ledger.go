package main

import (
	"context"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/ledger"
	"github.com/allot-project/allot/domain/report"
)

// fillLedger adds up and closes every month before this one, and leaves the steps of this one for Allot to settle.
func (p past) fillLedger(ctx context.Context) error {
	calendar, tally := p.Plan.Calendar(), ledger.Tally{At: p.From, Held: map[ledger.Holding]int64{}}
	for _, terms := range ledger.TermsOf(p.State, true) {
		tally.Terms = append(tally.Terms, ledger.DatedTerms{Interval: p.Interval, Terms: terms})
	}
	open, steps, sweeps := calendar.Month(p.Until).From, ledger.Steps{}, p.sweeps
	book := func(until time.Time) {
		for ; len(sweeps) > 0 && !sweeps[0].submitted.After(until); sweeps = sweeps[1:] {
			part := p.part(sweeps[0], 0)
			for range jobsPerSweep {
				steps.Book(&part)
			}
		}
	}
	var month []ledger.Entry
	for tally.At.Before(open) {
		day, until := calendar.Date(tally.At), tally.At.Add(report.Day)
		book(until)
		for charge, times := range tally.Advance(until, takeMovements(steps, until)) {
			month = append(month, ledger.Entry{Day: day, Charge: charge, Times: times})
		}
		if until.Day() == 1 {
			if err := p.closeMonth(ctx, day.FirstOfMonth(), month); err != nil {
				return err
			}
			month = nil
		}
	}
	book(p.Until)
	return p.openMonth(ctx, open, steps)
}

// takeMovements takes out the steps up to a time, and puts them in order.
func takeMovements(steps ledger.Steps, until time.Time) (movements []ledger.Movement) {
	for step, by := range steps {
		if !step.At.After(until) {
			movements = append(movements, ledger.Movement{Step: step, By: by})
			delete(steps, step)
		}
	}
	slices.SortFunc(movements, func(a, b ledger.Movement) int { return a.At.Compare(b.At) })
	return movements
}

func (p past) closeMonth(ctx context.Context, month domain.Date, entries []ledger.Entry) error {
	days := make([][]any, len(entries))
	for i, e := range entries {
		days[i] = []any{p.Cluster.ID, string(e.Day), string(e.Tenant), e.Queue, e.User, string(e.Billable), int64(e.Guaranteed), int64(e.Borrowed), int64(e.Idle)}
	}
	if err := p.copy(ctx, "ledger_days", "cluster_id day tenant_path queue user_name billable guaranteed borrowed idle", days); err != nil {
		return err
	}
	billing := p.Plan.Billed()
	statement := ledger.Book{Calendar: p.Plan.Calendar(), Began: p.From, Seen: p.Until}.Open(month, billing.Currency, p.Until)
	statement.Lines, statement.ClosedAt = ledger.Price(billing.Prices, entries), statement.Until.Add(ledger.CloseAfter)
	return p.copy(ctx, "statements", "cluster_id month statement", [][]any{{p.Cluster.ID, string(month), statement}})
}

func (p past) openMonth(ctx context.Context, start time.Time, steps ledger.Steps) error {
	var rows [][]any
	for s, by := range steps {
		rows = append(rows, []any{p.Cluster.ID, s.At, string(s.Tenant), s.Queue, s.User, s.Pool, string(s.Resource), string(s.Billable), by})
	}
	// The live jobs may have steps at the same moments.
	if _, err := p.pool.Exec(ctx, "CREATE TABLE past_steps (LIKE ledger_steps)"); err != nil {
		return err
	}
	if err := p.copy(ctx, "past_steps", "cluster_id at tenant_path queue user_name pool resource billable amount", rows); err != nil {
		return err
	}
	_, err := p.pool.Exec(ctx, `INSERT INTO ledger_steps SELECT * FROM past_steps ORDER BY at
		ON CONFLICT ON CONSTRAINT ledger_steps_pkey DO UPDATE SET amount = ledger_steps.amount + excluded.amount; DROP TABLE past_steps`)
	if err != nil {
		return err
	}
	_, err = p.pool.Exec(ctx, "UPDATE ledgers SET closed = $2, opens = $3, settled = $3, amended = NULL WHERE cluster_id = $1",
		p.Cluster.ID, string(p.Plan.Calendar().Date(start).Plus(-1, 0)), start)
	return err
}
