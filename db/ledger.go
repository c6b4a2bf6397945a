package db

import (
	"context"
	"time"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/domain/ledger"
)

// The functions here write what the ledger is worked out from. They need the cluster's row to be locked.

// amendLedger opens the ledger if need be, and has it work out again whatever it has added up since a time.
func amendLedger(ctx context.Context, q *query.Queries, cluster int64, since time.Time) error {
	now := time.Now().Truncate(time.Second)
	if err := q.OpenLedger(ctx, query.OpenLedgerParams{ClusterID: cluster, At: now}); err != nil {
		return err
	}
	if oldest := now.Add(-journal.Retention); since.Before(oldest) {
		since = oldest
	}
	return q.AmendLedger(ctx, query.AmendLedgerParams{ClusterID: cluster, At: since})
}

func bookSteps(ctx context.Context, q *query.Queries, cluster int64, steps ledger.Steps) error {
	if len(steps) == 0 {
		return nil
	}
	if err := amendLedger(ctx, q, cluster, steps.Earliest()); err != nil {
		return err
	}
	p := query.AddLedgerStepsParams{ClusterID: cluster}
	for s, by := range steps {
		p.Ats, p.Tenants, p.Queues, p.Users = append(p.Ats, s.At), append(p.Tenants, string(s.Tenant)), append(p.Queues, s.Queue), append(p.Users, s.User)
		p.Pools, p.Resources = append(p.Pools, s.Pool), append(p.Resources, string(s.Resource))
		p.Billables, p.Amounts = append(p.Billables, string(s.Billable)), append(p.Amounts, by)
	}
	return q.AddLedgerSteps(ctx, p)
}

// noteBreak records that nobody saw the jobs before the moment, if that is so.
func noteBreak(ctx context.Context, q *query.Queries, cluster int64, confirmed time.Time, m journal.Moment) error {
	if m.Now.Before(confirmed) { // the clock ran ahead
		return q.DropLaterLedgerBreaks(ctx, query.DropLaterLedgerBreaksParams{ClusterID: cluster, After: m.Now})
	}
	if m.Since.Equal(m.Now) {
		return nil
	}
	if err := amendLedger(ctx, q, cluster, m.Since); err != nil {
		return err
	}
	return q.AddLedgerBreak(ctx, query.AddLedgerBreakParams{ClusterID: cluster, Since: m.Since.Truncate(time.Second), Until: m.Now.Truncate(time.Second)})
}

// RecordTerms stores those of ledger.TermsOf that have changed. They hold from the given time, and the records begin no later.
func (s *Store) RecordTerms(ctx context.Context, cluster domain.Cluster, terms map[string]ledger.Terms, at time.Time) error {
	at = at.Truncate(time.Second)
	return s.observe(ctx, cluster, func(q *query.Queries) error {
		if err := amendLedger(ctx, q, cluster.ID, at); err != nil {
			return err
		}
		if err := q.BackdateLedger(ctx, query.BackdateLedgerParams{ClusterID: cluster.ID, At: at}); err != nil {
			return err
		}
		if err := q.DropLaterLedgerTerms(ctx, query.DropLaterLedgerTermsParams{ClusterID: cluster.ID, At: at}); err != nil {
			return err
		}
		rows, err := q.ListLedgerTerms(ctx, query.ListLedgerTermsParams{ClusterID: cluster.ID, Since: at, Until: at})
		if err != nil {
			return err
		}
		var ended []string
		same := map[string]bool{}
		for _, row := range rows {
			if same[row.Holder] = domain.Fingerprint(row.Terms) == domain.Fingerprint(terms[row.Holder]); !same[row.Holder] {
				ended = append(ended, row.Holder)
			}
		}
		if err := q.EndLedgerTerms(ctx, query.EndLedgerTermsParams{ClusterID: cluster.ID, At: at, Holders: ended}); err != nil {
			return err
		}
		var added []query.AddLedgerTermsParams
		for holder, t := range terms {
			if !same[holder] {
				added = append(added, query.AddLedgerTermsParams{ClusterID: cluster.ID, Holder: holder, Since: at, Terms: t})
			}
		}
		_, err = q.AddLedgerTerms(ctx, added)
		return err
	})
}
