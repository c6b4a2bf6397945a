package db

import (
	"context"
	"time"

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

// UsageReport reads as much of a cluster's usage as the user may see. If the period has domain.Problems,
// it returns them with a report that has no figures. A report is shared, and only to be read.
func (s *Store) UsageReport(ctx context.Context, state *domain.State, q UsageQuery, now time.Time) (*report.Usage, error) {
	if domain.CheckText(q.Filter.User) != nil {
		return nil, domain.NotFound("user", q.Filter.User)
	}
	ask := report.Ask{Access: domain.NewAccess(q.By, state.Plan), Filter: q.Filter, Period: q.Period}
	if !ask.Access.IsManager() {
		return s.readUsage(ctx, state, ask, now)
	}
	history, err := s.UsageHistory(ctx, state.Cluster)
	if err != nil {
		return nil, err
	}
	// A manager's report takes in every queue, and changes only with a sample, the plan or the minute.
	key := []any{"usage", state.Cluster.ID, readerOf(q.By), q.Filter, q.Period}
	version := []any{history, state.Cluster.Revision, now.Truncate(report.SampleInterval)}
	return s.usageReports.get(ctx, key, version, func(ctx context.Context) (*report.Usage, error) {
		if err := s.wideReports.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer s.wideReports.Release(1)
		return s.readUsage(ctx, state, ask, now)
	})
}

// readerOf is equal for users who see the same under any one plan.
func readerOf(user domain.User) []any {
	if user.IsAdmin() {
		return nil
	}
	return []any{user.ID, user.Name, user.Role}
}

// readUsage reads in one snapshot, so that no line is thinned out meanwhile.
func (s *Store) readUsage(ctx context.Context, state *domain.State, ask report.Ask, now time.Time) (usage *report.Usage, err error) {
	err = s.inSnapshot(ctx, func(q *query.Queries) error {
		if err := q.PlanForEachCall(ctx); err != nil {
			return err
		}
		history, err := readUsageHistory(ctx, q, state.Cluster.ID)
		if err != nil {
			return err
		}
		tracks, err := q.ListUsageTracks(ctx, state.Cluster.ID)
		if err != nil {
			return err
		}
		series, err := listSeries(ctx, q, state, ask)
		if err == nil {
			usage, err = history.Report(state, ask, series, usageReader{ctx, q, history, tracks}, now)
		}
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
func listSeries(ctx context.Context, q *query.Queries, state *domain.State, ask report.Ask) (map[int64]report.Series, error) {
	me, places := ask.Access.User().Name, ask.Access.Places()
	params := query.ListUsageSeriesParams{
		ClusterID: state.Cluster.ID, Users: []string{"", me, ask.Filter.User}, AllCards: ask.Filter.ListsUsers() && len(places) > 0,
		Places: placeNames(places), Queues: []string{},
	}
	for name, queue := range state.Plan.Queues {
		if queue.HasMember(me) {
			params.Queues = append(params.Queues, name)
		}
	}
	rows, err := q.ListUsageSeries(ctx, params)
	series := make(map[int64]report.Series, len(rows))
	for _, row := range rows {
		series[row.ID] = toSeries(row)
	}
	return series, err
}

func placeNames(places []domain.TenantPath) []string {
	names := make([]string, len(places))
	for i, place := range places {
		names[i] = string(place)
	}
	return names
}

func toSeries(row query.UsageSeries) report.Series {
	return report.Series{
		Kind: report.SeriesKind(row.Kind), Tenant: domain.TenantPath(row.TenantPath), Queue: row.Queue, User: row.UserName,
		Pool: row.Pool, Resource: domain.Resource(row.Resource), Model: row.Model, Estimated: row.Estimated,
	}
}
