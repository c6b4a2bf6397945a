package db

import (
	"context"
	"slices"
	"time"
	"unique"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/ledger"
)

// StatementMonths lists the months that have a statement.
func (s *Store) StatementMonths(ctx context.Context, state *domain.State, now time.Time) (months ledger.Months, err error) {
	err = s.viewLedger(ctx, state, func(l openLedger) error {
		rows, err := l.q.ListClosedMonths(ctx, l.cluster)
		for _, month := range rows {
			months.All, months.FirstOpen = append(months.All, domain.Date(month)), l.FirstOpen()
		}
		for month := l.FirstOpen(); month <= l.Date(now); month = month.Plus(1, 0) {
			months.All = append(months.All, month)
		}
		return err
	})
	return months, err
}

// backdatingWarnings points out the prices that an outcome dates into closed months.
func backdatingWarnings(ctx context.Context, q *query.Queries, out Outcome) ([]string, error) {
	if out.Before.Plan.Billing.Equal(out.After.Plan.Billing) {
		return nil, nil
	}
	if len(out.Before.Plan.Billed().Prices) > 0 && len(out.After.Plan.Billed().Prices) == 0 {
		return []string{"This removes all prices. A month that closes without them never gets a cost."}, nil
	}
	l, err := readLedger(ctx, q, out.Before)
	if err != nil || l.Closed == "" {
		return nil, unlessGone(err)
	}
	return ledger.BackdatingWarnings(out.Before.Plan.Billed(), out.After.Plan.Billed(), l.FirstOpen()), nil
}

// keptMonths has what was read lately of statements.
type keptMonths struct {
	settled      *keeper[monthPart]
	closed, open *keeper[ledger.Statement]
	views        *keeper[ledger.View]
}

func newKeptMonths() keptMonths {
	return keptMonths{newKeeper[monthPart](3), newKeeper[ledger.Statement](2), newKeeper[ledger.Statement](2), newKeeper[ledger.View](8)}
}

// Statement returns the whole of one of the StatementMonths. It is shared, and only to be read.
func (s *Store) Statement(ctx context.Context, state *domain.State, month domain.Date, now time.Time) (statement ledger.Statement, err error) {
	err = s.viewLedger(ctx, state, func(l openLedger) error {
		key := []any{l.cluster, month}
		if month <= l.Closed {
			statement, err = s.months.closed.get(ctx, key, []any{l.Began}, func(ctx context.Context) (ledger.Statement, error) { return l.closed(ctx, month) })
			return err
		}
		_, stored := l.Stored()
		settled, err := s.months.settled.get(ctx, key, []any{l.Edition, stored, l.billing}, func(ctx context.Context) (monthPart, error) {
			return l.settledPart(ctx, month)
		})
		if err == nil {
			statement, err = l.statement(ctx, month, settled, now)
		}
		return err
	})
	return statement, err
}

// RecentStatement is a view of a Statement that counts up to some moment of this minute. It is shared, and only to be read.
func (s *Store) RecentStatement(ctx context.Context, state *domain.State, access domain.Access, month domain.Date, ask ledger.Ask, now time.Time) (ledger.View, error) {
	l, err := readLedger(ctx, s.queries, state)
	if unlessGone(err) != nil {
		return ledger.View{}, err
	}
	version := []any{state.Cluster.Revision, l.Began}
	read := func(ctx context.Context) (ledger.Statement, error) { return s.Statement(ctx, state, month, now) }
	if month > l.Closed {
		version = append(version, l.Edition, l.Amended, now.Truncate(time.Minute))
		fresh := read
		read = func(ctx context.Context) (ledger.Statement, error) {
			return s.months.open.get(ctx, []any{l.cluster, month}, version, fresh)
		}
	}
	view := func(ctx context.Context) (ledger.View, error) {
		statement, err := read(ctx)
		return statement.View(access, ask), err
	}
	if !access.IsManager() {
		return view(ctx)
	}
	return s.months.views.get(ctx, []any{l.cluster, month, readerOf(access.User()), ask}, version, view)
}

func (l openLedger) closed(ctx context.Context, month domain.Date) (ledger.Statement, error) {
	statement, err := l.q.GetStatement(ctx, query.GetStatementParams{ClusterID: l.cluster, Month: string(month)})
	for i := range statement.Lines {
		statement.Lines[i].Charge = interned(statement.Lines[i].Charge)
	}
	return statement, err
}

// interned shares a charge's names with the others that have them, since a month is kept in memory.
func interned(c ledger.Charge) ledger.Charge {
	c.Tenant, c.Billable = unique.Make(c.Tenant).Value(), unique.Make(c.Billable).Value()
	c.Queue, c.User = unique.Make(c.Queue).Value(), unique.Make(c.User).Value()
	return c
}

// monthPart is a month as far as its days are stored. Each entry stands for all the days until prices change.
type monthPart struct {
	entries []ledger.Entry
	gone    []ledger.Gone
	until   time.Time
}

func (l openLedger) settledPart(ctx context.Context, month domain.Date) (part monthPart, err error) {
	before, stored := l.Stored()
	before = min(before, month.Plus(1, 0))
	cuts := domain.Keep(l.billing.Prices.Dates(), func(d domain.Date) bool { return month < d && d < before })
	first := month
	for _, next := range append(cuts, before) {
		rows, err := l.q.SumLedgerDays(ctx, query.SumLedgerDaysParams{ClusterID: l.cluster, First: string(first), Before: string(next)})
		if err != nil {
			return part, err
		}
		for _, r := range rows {
			part.entries = append(part.entries, ledger.Entry{
				Day: first, Charge: interned(ledger.Charge{Account: accountOf(r.TenantPath, r.Queue, r.UserName), Billable: domain.Billable(r.Billable)}),
				Times: ledger.Times{Guaranteed: domain.HeldTime(r.Guaranteed), Borrowed: domain.HeldTime(r.Borrowed), Idle: domain.HeldTime(r.Idle)},
			})
		}
		first = next
	}
	part.until = domain.Later(l.Start(month), domain.Earlier(stored, l.Start(month.Plus(1, 0))))
	part.gone, err = l.gone(ctx, l.Start(month), part.until)
	return part, err
}

// statement completes an open month.
func (l openLedger) statement(ctx context.Context, month domain.Date, settled monthPart, now time.Time) (ledger.Statement, error) {
	s := l.Open(month, l.billing.Currency, now)
	entries, err := l.entries(ctx, l.unsettled(month, month.Plus(1, 0), now))
	if err != nil {
		return s, err
	}
	s.Lines = ledger.Price(l.billing.Prices, slices.Concat(settled.entries, entries))
	gone, err := l.gone(ctx, settled.until, s.Until)
	if s.Gone = slices.Concat(settled.gone, gone); err != nil {
		return s, err
	}
	breaks, err := l.breaks(ctx, s.Interval)
	s.NoteUnseen(breaks)
	return s, err
}

func (l openLedger) gone(ctx context.Context, since, until time.Time) (gone []ledger.Gone, err error) {
	rows, err := l.q.CountGoneJobs(ctx, query.CountGoneJobsParams{ClusterID: l.cluster, Since: since, Until: until})
	for _, row := range rows {
		gone = append(gone, ledger.Gone{Account: accountOf(row.TenantPath, row.Queue, row.UserName), Jobs: int(row.Jobs)})
	}
	return gone, err
}
