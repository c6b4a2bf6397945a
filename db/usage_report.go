package db

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
)

// UsageQuery is a report that someone asks for.
type UsageQuery struct {
	By     domain.User
	Filter report.Filter
	Period report.PeriodChoice
}

// UsageReport reads as much of a cluster's usage as the user may see. If the
// period has domain.Problems, it returns them with a report that has no figures.
func (s *Store) UsageReport(ctx context.Context, state *domain.State, ask UsageQuery, now time.Time) (usage *report.Usage, err error) {
	if domain.CheckText(ask.Filter.User) != nil {
		return nil, domain.NotFound("user", ask.Filter.User)
	}
	access := domain.NewAccess(ask.By, state.Plan)
	if access.IsManager() {
		if err := s.wideReports.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer s.wideReports.Release(1)
	}
	// In one snapshot, a roll-up can neither hide a minute nor show it twice.
	snapshot := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	err = pgx.BeginTxFunc(ctx, s.pool, snapshot, func(tx pgx.Tx) error {
		q := query.New(tx)
		if err := q.PlanForEachCall(ctx); err != nil {
			return err
		}
		history, err := readUsageHistory(ctx, q, state.Cluster.ID)
		if err != nil {
			return err
		}
		series, err := listSeries(ctx, q, state, access, ask.Filter)
		if err != nil {
			return err
		}
		scope, err := report.NewScope(state, access, ask.Filter, series)
		if err != nil {
			return err
		}
		usage, err = scope.Report(func(sum report.SumQuery) (map[int64]report.Sums, error) {
			return sumUsage(ctx, q, state.Cluster.ID, sum)
		}, history, ask.Period, now)
		return err
	})
	return usage, err
}

// UsageHistory says what there is of a cluster's usage.
func (s *Store) UsageHistory(ctx context.Context, cluster domain.Cluster) (report.History, error) {
	return readUsageHistory(ctx, s.queries, cluster.ID)
}

func readUsageHistory(ctx context.Context, q *query.Queries, cluster int64) (report.History, error) {
	clock, err := q.GetUsageClock(ctx, cluster)
	return historyOf(clock), unlessGone(err)
}

func historyOf(clock query.UsageClock) report.History {
	history := report.History{Began: clock.BeganAt.UTC(), Closed: clock.ClosedAt.UTC(), Eras: clock.Eras}
	if clock.DemoUntil != nil {
		history.DemoUntil = clock.DemoUntil.UTC()
	}
	return history
}

// listSeries leaves out most of the series that the report has no use for.
func listSeries(ctx context.Context, q *query.Queries, state *domain.State, access domain.Access, filter report.Filter) (map[int64]report.Series, error) {
	var (
		rows []query.UsageSeries
		err  error
	)
	if access.IsManager() {
		rows, err = q.ListUsageSeries(ctx, query.ListUsageSeriesParams{ClusterID: state.Cluster.ID, OfUser: filter.User})
	} else {
		queues := []string{""} // the coverage is in no queue
		for name, queue := range state.Plan.Queues {
			if queue.HasMember(access.User().Name) {
				queues = append(queues, name)
			}
		}
		rows, err = q.ListUsageSeriesOfQueues(ctx, query.ListUsageSeriesOfQueuesParams{ClusterID: state.Cluster.ID, Queues: queues})
	}
	series := make(map[int64]report.Series, len(rows))
	for _, row := range rows {
		series[row.ID] = toSeries(row)
	}
	return series, err
}

func sumUsage(ctx context.Context, q *query.Queries, cluster int64, sum report.SumQuery) (map[int64]report.Sums, error) {
	params := query.SumUsageParams{ClusterID: cluster, Series: sum.Series, OverTime: sum.OverTime}
	for _, bucket := range sum.Buckets {
		params.Steps, params.Starts = append(params.Steps, inMinutes(bucket.Step)), append(params.Starts, bucket.Start)
	}
	rows, err := q.SumUsage(ctx, params)
	sums := make(map[int64]report.Sums, len(rows))
	for _, row := range rows {
		sums[row.Key] = report.Sums{
			Minutes: domain.Amount(row.Minutes), Used: domain.Amount(row.Used), Guaranteed: domain.Amount(row.Guaranteed),
			Reachable: domain.Amount(row.Reachable), Withheld: domain.Amount(row.Withheld), Idle: domain.Amount(row.Idle),
			Starved: domain.Amount(row.Starved), Needed: domain.Amount(row.Needed), Waiting: domain.Amount(row.Waiting),
			Starts: domain.Amount(row.Starts), Waited: domain.Amount(row.Waited), LongestWait: domain.Amount(row.LongestWait),
			Unplaced: domain.Amount(row.Unplaced),
		}
	}
	return sums, err
}
