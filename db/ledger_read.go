package db

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/ledger"
)

// openLedger is a cluster's ledger within one transaction.
type openLedger struct {
	ledger.Book
	q       *query.Queries
	cluster int64
	billing domain.Billing
	// onlyGPUs narrows a tally to the time that pods spent on GPUs, however it was charged, and queue to one queue.
	onlyGPUs bool
	queue    string
	// tallied has what has been worked out for gpuTime.
	tallied map[tallyKey][]ledger.Entry
}

type tallyKey struct {
	from, until int64
	queue       string
}

// readLedger returns pgx.ErrNoRows if nothing is on record.
func readLedger(ctx context.Context, q *query.Queries, state *domain.State) (openLedger, error) {
	row, err := q.GetLedger(ctx, query.GetLedgerParams{ClusterID: state.Cluster.ID, LongBreak: int64(ledger.Probation / time.Second)})
	l := row.Ledger
	book := ledger.Book{
		Calendar: state.Plan.Calendar(), SettledIn: l.SettledIn, Began: l.Began, Seen: row.Seen, Told: row.Told, Watched: row.Watched,
		Closed: domain.Date(l.Closed), Opens: l.Opens, Settled: l.Settled, Edition: l.Edition,
	}
	if l.Amended != nil {
		book.Amended = *l.Amended
	}
	return openLedger{Book: book, q: q, cluster: state.Cluster.ID, billing: state.Plan.Billed(), tallied: map[tallyKey][]ledger.Entry{}}, err
}

// viewLedger reads in one snapshot, so that no hour is both in a stored day and after it. Without records it does nothing.
func (s *Store) viewLedger(ctx context.Context, state *domain.State, read func(openLedger) error) error {
	return s.inSnapshot(ctx, func(q *query.Queries) error {
		l, err := readLedger(ctx, q, state)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		return read(l)
	})
}

func accountOf(tenant, queue, user string) ledger.Account {
	return ledger.Account{Tenant: domain.TenantPath(tenant), Queue: queue, User: user}
}

func (l openLedger) breaks(ctx context.Context, span domain.Interval) (breaks []domain.Interval, err error) {
	rows, err := l.q.ListLedgerBreaks(ctx, query.ListLedgerBreaksParams{ClusterID: l.cluster, Since: span.From, Until: span.Until})
	for _, row := range rows {
		breaks = append(breaks, domain.Interval{From: row.Since, Until: row.Until})
	}
	return breaks, err
}

func (l openLedger) startTally(ctx context.Context, span domain.Interval) (*ledger.Tally, error) {
	holdings, err := l.q.ListLedgerHoldings(ctx, query.ListLedgerHoldingsParams{ClusterID: l.cluster, At: span.From, Queue: l.queue, OnlyGpus: l.onlyGPUs})
	if err != nil {
		return nil, err
	}
	t := &ledger.Tally{At: span.From, Held: make(map[ledger.Holding]int64, len(holdings))}
	for _, h := range holdings {
		t.Held[holding(accountOf(h.TenantPath, h.Queue, h.UserName), h.Pool, h.Resource, h.Billable)] = h.Held
	}
	if t.Terms, err = l.terms(ctx, span); err != nil {
		return nil, err
	}
	t.Unseen, err = l.breaks(ctx, span)
	return t, err
}

func (l openLedger) terms(ctx context.Context, span domain.Interval) (terms []ledger.DatedTerms, err error) {
	add := func(since time.Time, until *time.Time, t ledger.Terms) {
		terms = append(terms, ledger.DatedTerms{Interval: domain.Interval{From: since, Until: *cmp.Or(until, &span.Until)}, Terms: t})
	}
	if !l.onlyGPUs {
		rows, err := l.q.ListLedgerTerms(ctx, query.ListLedgerTermsParams{ClusterID: l.cluster, Since: span.From, Until: span.Until})
		for _, row := range rows {
			add(row.Since, row.Until, row.Terms)
		}
		return terms, err
	}
	params := query.ListLedgerPlacesParams{ClusterID: l.cluster, Since: span.From, Until: span.Until}
	if l.queue != "" {
		params.Holder = domain.QueueHolder(l.queue).Key()
	}
	rows, err := l.q.ListLedgerPlaces(ctx, params)
	for _, row := range rows {
		add(row.Since, row.Until, ledger.Terms{Tenant: domain.TenantPath(row.TenantPath), Queue: row.Queue})
	}
	return terms, err
}

func holding(a ledger.Account, pool, resource, billable string) ledger.Holding {
	return ledger.Holding{Account: a, Pool: pool, Resource: domain.Resource(resource), Billable: domain.Billable(billable)}
}

// tally works out some open time from its steps, a day at a time.
func (l openLedger) tally(ctx context.Context, span domain.Interval, take func(domain.Date, map[ledger.Charge]ledger.Times) error) error {
	if !span.From.Before(span.Until) {
		return nil
	}
	t, err := l.startTally(ctx, span)
	for err == nil && t.At.Before(span.Until) {
		day := l.Date(t.At)
		until := domain.Earlier(l.Start(day.Plus(0, 1)), span.Until)
		var steps []query.LedgerStep
		params := query.ListLedgerStepsParams{ClusterID: l.cluster, Since: t.At, Until: until, Queue: l.queue, OnlyGpus: l.onlyGPUs}
		if steps, err = l.q.ListLedgerSteps(ctx, params); err != nil {
			break
		}
		movements := make([]ledger.Movement, len(steps))
		for i, s := range steps {
			h := holding(accountOf(s.TenantPath, s.Queue, s.UserName), s.Pool, s.Resource, s.Billable)
			movements[i] = ledger.Movement{Step: ledger.Step{At: s.At, Holding: h}, By: s.Amount}
		}
		err = take(day, t.Advance(until, movements))
	}
	return err
}

// unsettled is the time of some days that the stored ones lack, up to now.
func (l openLedger) unsettled(first, before domain.Date, now time.Time) domain.Interval {
	_, stored := l.Stored()
	return domain.Interval{From: domain.Later(stored, l.Start(first)), Until: domain.Earlier(l.End(now), l.Start(before))}
}

func (l openLedger) entries(ctx context.Context, span domain.Interval) (entries []ledger.Entry, err error) {
	err = l.tally(ctx, span, func(day domain.Date, times map[ledger.Charge]ledger.Times) error {
		for charge, t := range times {
			entries = append(entries, ledger.Entry{Day: day, Charge: charge, Times: t})
		}
		return nil
	})
	return entries, err
}

// gpuEntries works a time out once, since the periods of budgets mostly end in the same unsettled hour.
func (l openLedger) gpuEntries(ctx context.Context, span domain.Interval, queue string) ([]ledger.Entry, error) {
	key := tallyKey{span.From.Unix(), span.Until.Unix(), queue}
	if entries, known := l.tallied[key]; known {
		return entries, nil
	}
	l.onlyGPUs, l.queue = true, queue
	entries, err := l.entries(ctx, span)
	if err == nil {
		l.tallied[key] = entries
	}
	return entries, err
}

// GPUTime returns the time that pods have spent on GPUs in a period, up to now and in no order.
// It agrees with the statements, and reads no job's record.
func (s *Store) GPUTime(ctx context.Context, state *domain.State, ask ledger.UseQuery, now time.Time) (uses []ledger.Use, err error) {
	err = s.viewLedger(ctx, state, func(l openLedger) error {
		uses, err = l.gpuTime(ctx, ask, now)
		return err
	})
	return uses, err
}

func (l openLedger) gpuTime(ctx context.Context, ask ledger.UseQuery, now time.Time) ([]ledger.Use, error) {
	first, before := l.Calendar.Date(ask.Period.From), l.Calendar.Date(ask.Period.Until.Add(-time.Second)).Plus(0, 1)
	stored, _ := l.Stored()
	if err := l.q.PlanForEachCall(ctx); err != nil {
		return nil, err
	}
	rows, err := l.q.SumGPUTime(ctx, query.SumGPUTimeParams{
		ClusterID: l.cluster, First: string(first), Before: string(min(before, stored)), ByDay: ask.ByDay,
		Tenant: string(ask.Tenant), Queue: ask.Queue, UserName: ask.User,
	})
	if err != nil {
		return nil, err
	}
	sums := map[ledger.Use]domain.HeldTime{}
	for _, row := range rows {
		sums[ledger.Use{Account: accountOf(row.TenantPath, row.Queue, row.UserName), Day: domain.Date(row.OnDay)}] = domain.HeldTime(row.Used)
	}
	entries, err := l.gpuEntries(ctx, l.unsettled(first, before, now), ask.Queue)
	for _, e := range entries {
		if !ask.ByDay {
			e.Day = ""
		}
		if e.Used() > 0 && ask.Takes(e.Account) {
			sums[ledger.Use{Account: e.Account, Day: e.Day}] += e.Used()
		}
	}
	uses := make([]ledger.Use, 0, len(sums))
	for use, sum := range sums {
		use.Time = sum
		uses = append(uses, use)
	}
	return uses, err
}
