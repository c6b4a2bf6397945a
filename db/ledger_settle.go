package db

import (
	"context"
	"time"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/domain/ledger"
)

const (
	// daysPerSettlement bounds how long the cluster stays locked.
	daysPerSettlement = 4
	// monthsOfDays is for how long the days of a closed month are kept beside its statement.
	monthsOfDays = 13
)

// SettleLedger does all that is due: it books records that are older than the ledger, adds up days, and closes months.
func (s *Store) SettleLedger(ctx context.Context, cluster domain.Cluster) (err error) {
	for more := true; more && err == nil; {
		err = s.withCluster(ctx, cluster.Name, func(q *query.Queries, row query.Cluster) error {
			state, err := s.stateAt(ctx, q, row)
			if err == nil {
				more, err = settleSome(ctx, q, state)
			}
			return err
		})
	}
	return err
}

func settleSome(ctx context.Context, q *query.Queries, state *domain.State) (more bool, err error) {
	keys, err := q.ListUnbookedJobKeys(ctx, state.Cluster.ID)
	if err != nil {
		return false, err
	}
	if len(keys) > 0 {
		news := make([]jobNews, len(keys))
		for i, key := range keys {
			news[i] = jobNews{key, func(*journal.Part) {}}
		}
		return true, noteJobs(ctx, q, state.Cluster.ID, news)
	}
	l, err := readLedger(ctx, q, state)
	switch _, stored := l.Stored(); {
	case err != nil:
		return false, unlessGone(err)
	case l.Closes(len(l.billing.Prices) > 0):
		return true, l.close(ctx)
	case stored.Before(l.Due()):
		return true, l.settle(ctx)
	default:
		return false, q.DeleteVoidLedgerSteps(ctx, l.cluster)
	}
}

// settle stores the next few days. One that is stored in part is worked out again as a whole.
func (l openLedger) settle(ctx context.Context) error {
	untrusted, stored := l.Stored()
	first := l.Date(stored)
	span := domain.Interval{From: l.Start(first), Until: domain.Earlier(l.Due(), l.Start(first.Plus(0, daysPerSettlement)))}
	err := l.tally(ctx, span, func(day domain.Date, times map[ledger.Charge]ledger.Times) error {
		// A change of zone can leave a date without any time of its own.
		p := query.PutLedgerDayParams{ClusterID: l.cluster, First: string(min(untrusted, day)), Day: string(day)}
		untrusted = day.Plus(0, 1)
		for c, t := range times {
			p.Tenants, p.Queues, p.Users = append(p.Tenants, string(c.Tenant)), append(p.Queues, c.Queue), append(p.Users, c.User)
			p.Billables, p.Idle = append(p.Billables, string(c.Billable)), append(p.Idle, int64(t.Idle))
			p.Guaranteed, p.Borrowed = append(p.Guaranteed, int64(t.Guaranteed)), append(p.Borrowed, int64(t.Borrowed))
		}
		return l.q.PutLedgerDay(ctx, p)
	})
	if err != nil {
		return err
	}
	return l.q.SettleLedger(ctx, query.SettleLedgerParams{ClusterID: l.cluster, Settled: span.Until, SettledIn: l.Calendar.String()})
}

func (l openLedger) close(ctx context.Context) error {
	month := l.FirstOpen()
	settled, err := l.settledPart(ctx, month)
	if err != nil {
		return err
	}
	statement, err := l.statement(ctx, month, settled, l.Seen)
	if err != nil {
		return err
	}
	statement.ClosedAt = l.Seen.Truncate(time.Second)
	return l.q.CloseMonth(ctx, query.CloseMonthParams{
		ClusterID: l.cluster, Month: string(month), Until: statement.Until, Statement: statement, KeepFrom: string(month.Plus(-monthsOfDays, 0)),
	})
}
