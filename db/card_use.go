package db

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/idle"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/domain/report"
)

// cardEntry is an idle.Entry as AddCardUse reads it.
type cardEntry struct {
	Key, Name, Queue, User, Team, Node, Model string
	Tenant                                    domain.TenantPath
	Day                                       domain.Date
	idle.Tally
}

func addCardUse(ctx context.Context, q *query.Queries, state *domain.State, entries []idle.Entry) error {
	for some := range slices.Chunk(entries, jobsPerStatement) {
		rows := make([]cardEntry, len(some))
		for i, e := range some {
			rows[i] = cardEntry{e.Job.Key(), e.Job.Name, e.Job.Queue, e.Job.User, "", e.Node, e.Model, e.Tenant, state.Plan.Calendar().Date(e.At), e.Tally}
			if e.Job.Impersonal() {
				rows[i].Team = e.Job.Queue + "/" + e.Job.Namespace
			}
		}
		encoded, err := json.Marshal(rows)
		if err != nil {
			return err
		}
		if err := q.AddCardUse(ctx, query.AddCardUseParams{ClusterID: state.Cluster.ID, Entries: encoded}); err != nil {
			return err
		}
	}
	return nil
}

// SeedCardUse stores made-up use, unless the cluster's cards have been read before.
func (s *Store) SeedCardUse(ctx context.Context, state *domain.State, entries []idle.Entry) error {
	return s.withCluster(ctx, state.Cluster.Name, func(q *query.Queries, row query.Cluster) error {
		if _, err := q.GetCardRead(ctx, row.ID); err == nil || unlessGone(err) != nil {
			return err
		}
		return errors.Join(q.PutCardRead(ctx, query.PutCardReadParams{ClusterID: row.ID}), addCardUse(ctx, q, state, entries))
	})
}

func tallyOf(held, measured, busy, unused int64) idle.Tally {
	return idle.Tally{Held: report.CardTime(held), Measured: report.CardTime(measured), Busy: report.CardTime(busy), Idle: report.CardTime(unused)}
}

// wasteOf prices rows of one day and model each.
func wasteOf[Row query.ListCardUseOfJobRow | query.ListCardUseOfQueueRow | query.ListCardUseOfNodeRow](plan domain.Plan, rows []Row) (waste idle.Waste) {
	for _, row := range rows {
		r := query.ListCardUseOfJobRow(row)
		waste.Add(plan, domain.Date(r.Day), r.Model, tallyOf(r.Held, r.Measured, r.Busy, r.Idle))
	}
	return waste
}

// WasteOfJob adds up all the time of the job with a record.
func (s *Store) WasteOfJob(ctx context.Context, state *domain.State, record string) (idle.Waste, error) {
	rows, err := s.queries.ListCardUseOfJob(ctx, query.ListCardUseOfJobParams{ClusterID: state.Cluster.ID, Record: record})
	return wasteOf(state.Plan, rows), err
}

// WasteOfQueue adds up a queue's days from the first on, as far as it was under its present tenant.
func (s *Store) WasteOfQueue(ctx context.Context, state *domain.State, queue string, first domain.Date) (idle.Waste, error) {
	rows, err := s.queries.ListCardUseOfQueue(ctx, query.ListCardUseOfQueueParams{
		ClusterID: state.Cluster.ID, Queue: queue, TenantPath: string(state.Plan.PathOf(domain.QueueHolder(queue))), First: string(first),
	})
	return wasteOf(state.Plan, rows), err
}

// WasteOfNode adds up what the queues' jobs held of a node, from the first day on.
func (s *Store) WasteOfNode(ctx context.Context, state *domain.State, node string, first domain.Date) (idle.Waste, error) {
	rows, err := s.queries.ListCardUseOfNode(ctx, query.ListCardUseOfNodeParams{ClusterID: state.Cluster.ID, Node: node, First: string(first)})
	return wasteOf(state.Plan, rows), err
}

// RankWaste ranks what lies within reach. A ranking of nodes has all of them.
func (s *Store) RankWaste(ctx context.Context, state *domain.State, reach journal.Reach, ask idle.Question, now time.Time) (ranking idle.Ranking, err error) {
	if domain.CheckText(ask.Queue) != nil { // no row holds it, and PostgreSQL would refuse it
		return ranking, nil
	}
	first := idle.FirstDay(state.Plan, ask.Days, now)
	params := query.RankWasteParams{
		ClusterID: state.Cluster.ID, By: string(ask.By), First: string(first), Queue: ask.Queue, ByCost: ask.ByCost,
		Reader: reach.User, OwnAfter: string(state.Plan.Calendar().Date(domain.Later(reach.Since, time.Unix(0, 0)))),
		Places: placeNames(reach.Places), Queues: reach.Queues, Teams: reach.Teams, Offset: int64(ask.Offset), Limit: int64(ask.Limit),
	}
	if params.Prices, err = json.Marshal(cardPrices(state.Plan, first, ask.Days)); err != nil {
		return ranking, err
	}
	if len(reach.Places) > 0 {
		if err := s.wideReports.Acquire(ctx, 1); err != nil {
			return ranking, err
		}
		defer s.wideReports.Release(1)
	}
	rows, err := s.queries.RankWaste(ctx, params)
	for i, row := range rows {
		product, _ := decimal.NewFromString(row.Cost) // PostgreSQL wrote it
		waste := idle.Waste{Tally: tallyOf(row.Held, row.Measured, row.Busy, row.Idle), Cost: idle.CostOf(product), Unpriced: report.CardTime(row.Unpriced)}
		switch {
		case i == 0:
			ranking.Sum, ranking.Total = waste, int(row.Total)
		case ask.By == idle.ByJob:
			ranking.Rows = append(ranking.Rows, idle.Ranked{Key: row.Key, Name: row.Name, Queue: row.Queue, User: row.UserName, Waste: waste})
		default:
			ranking.Rows = append(ranking.Rows, idle.Ranked{Key: row.Key, Name: row.Key, Waste: waste})
		}
	}
	return ranking, err
}

// cardPrice is what RankWaste reads.
type cardPrice struct {
	Day          domain.Date
	Model, Price string
}

func cardPrices(plan domain.Plan, first domain.Date, days int) []cardPrice {
	prices := []cardPrice{} // never JSON's null
	for i := range days {
		day := first.Plus(0, i)
		for billable, price := range plan.Billed().Prices.On(day) {
			if billable.IsGPU() {
				prices = append(prices, cardPrice{day, billable.Model(), price.String()})
			}
		}
	}
	return prices
}

// PruneCardUse keeps the use of jobs for as long as their records, and that of nodes for as long as it can be ranked.
func (s *Store) PruneCardUse(ctx context.Context, cluster domain.Cluster, now time.Time) error {
	day := func(t time.Time) string { return t.UTC().AddDate(0, 0, -1).Format(time.DateOnly) } // in any time zone
	return errors.Join(
		s.queries.PruneJobCardUse(ctx, query.PruneJobCardUseParams{ClusterID: cluster.ID, First: day(now.Add(-journal.RetentionIn(cluster)))}),
		s.queries.PruneNodeCardUse(ctx, query.PruneNodeCardUseParams{ClusterID: cluster.ID, First: day(now.AddDate(0, 0, -idle.MaxDays))}),
	)
}
