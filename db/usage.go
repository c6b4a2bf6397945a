package db

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
)

// RecordUsage stores a sample and rolls up what it completes. It ignores one
// for a time that is closed, so no minute counts twice, whoever samples it.
func (s *Store) RecordUsage(ctx context.Context, cluster domain.Cluster, sample report.Sample) error {
	if cluster.Simulated() {
		return s.SeedUsage(ctx, cluster, []report.Sample{sample})
	}
	return s.transact(ctx, func(q *query.Queries) error {
		_, err := addSamples(ctx, q, cluster.ID, []report.Sample{sample})
		return err
	})
}

// SeedUsage stores samples, which are in order of time, and marks the history as made up.
func (s *Store) SeedUsage(ctx context.Context, cluster domain.Cluster, samples []report.Sample) error {
	return s.transact(ctx, func(q *query.Queries) error {
		if added, err := addSamples(ctx, q, cluster.ID, samples); !added {
			return err
		}
		return q.MarkUsageAsDemo(ctx, cluster.ID)
	})
}

// CloseUsage rolls up and prunes a history that no sample has moved on to the given time.
func (s *Store) CloseUsage(ctx context.Context, cluster domain.Cluster, until time.Time) error {
	if history, err := s.UsageHistory(ctx, cluster); err != nil || history.Closed.IsZero() || !history.Closed.Before(until) {
		return err
	}
	return s.transact(ctx, func(q *query.Queries) error {
		clock, err := q.LockUsageClock(ctx, cluster.ID)
		if err != nil || !clock.ClosedAt.Before(until) {
			return unlessGone(err)
		}
		if clock, err = noteLeap(ctx, q, clock, until); err != nil {
			return err
		}
		return closeUsage(ctx, q, clock, until)
	})
}

// unlessGone takes a cluster that has no history, or was deleted meanwhile, as nothing to do.
func unlessGone(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	return err
}

func addSamples(ctx context.Context, q *query.Queries, cluster int64, samples []report.Sample) (added bool, err error) {
	from, until := samples[0].Start, samples[len(samples)-1].End()
	if err := q.StartUsageClock(ctx, query.StartUsageClockParams{ClusterID: cluster, At: from}); err != nil {
		return false, err
	}
	clock, err := q.LockUsageClock(ctx, cluster)
	if err != nil || from.Before(clock.ClosedAt) {
		return false, unlessGone(err)
	}
	if clock, err = noteLeap(ctx, q, clock, from); err != nil {
		return false, err
	}
	if sampled, err := hasUsage(ctx, q, cluster, from, until); err != nil {
		return false, err
	} else if sampled { // by a clock that ran ahead
		return false, closeUsage(ctx, q, clock, until)
	}
	batch := usageBatch{q: q, cluster: cluster, seen: samples[len(samples)-1].Start}
	for _, sample := range samples {
		for series, sums := range sample.Sums {
			if err := batch.add(ctx, sample.Bucket, series, sums); err != nil {
				return false, err
			}
		}
	}
	if err := batch.flush(ctx); err != nil {
		return false, err
	}
	if clock, err = noteZone(ctx, q, clock, samples[len(samples)-1].Zone, until); err != nil {
		return false, err
	}
	err = closeUsage(ctx, q, clock, until)
	return err == nil, err
}

// noteZone begins an era if the zone is new. The clock must then be closed at the same time, which ends a bucket in every tier.
func noteZone(ctx context.Context, q *query.Queries, clock query.UsageClock, zone string, at time.Time) (query.UsageClock, error) {
	eras := append([]report.Era{}, historyOf(clock).WithZone(zone, at).Eras...) // never SQL's NULL
	if slices.Equal(eras, clock.Eras) {
		return clock, nil
	}
	clock.Eras = eras
	return clock, q.SetUsageEras(ctx, query.SetUsageErasParams{ClusterID: clock.ClusterID, Eras: eras})
}

// closeUsage moves the clock on. Each tier gets the buckets that have now
// ended, and only then does the tier below lose its oldest.
func closeUsage(ctx context.Context, q *query.Queries, clock query.UsageClock, now time.Time) error {
	tiers, history := report.Tiers(), historyOf(clock)
	for i, tier := range tiers[1:] {
		since, until := history.Cell(tier.Step, clock.ClosedAt).From, history.Cell(tier.Step, now).From
		if since.Equal(until) {
			break
		}
		err := q.RollUpUsage(ctx, query.RollUpUsageParams{
			ClusterID: clock.ClusterID, Fine: inMinutes(tiers[i].Step), Coarse: inMinutes(tier.Step), Since: since, Until: until,
			Days: history.Days(report.Period{From: since, To: until}),
		})
		if err == nil {
			err = pruneTier(ctx, q, clock, i, now)
		}
		if err == nil && tier.Step == report.Day {
			err = pruneDays(ctx, q, clock, since, now)
		}
		if err != nil {
			return err
		}
	}
	return q.SetUsageClock(ctx, query.SetUsageClockParams{ClusterID: clock.ClusterID, ClosedAt: now})
}

func pruneTier(ctx context.Context, q *query.Queries, clock query.UsageClock, tier int, now time.Time) error {
	return q.PruneUsageBuckets(ctx, query.PruneUsageBucketsParams{
		ClusterID: clock.ClusterID, Step: inMinutes(report.Tiers()[tier].Step), Since: keptBefore(clock, now), Before: historyOf(clock).Horizon(tier, now),
	})
}

// pruneDays drops the oldest days, and the series that no longer have any.
func pruneDays(ctx context.Context, q *query.Queries, clock query.UsageClock, since, now time.Time) error {
	cluster, days := clock.ClusterID, len(report.Tiers())-1
	err := q.MarkUsageSeriesSeen(ctx, query.MarkUsageSeriesSeenParams{ClusterID: cluster, Step: inMinutes(report.Day), Since: since, Until: now})
	if err != nil {
		return err
	}
	if err := pruneTier(ctx, q, clock, days, now); err != nil || !keptBefore(clock, now).IsZero() {
		return err
	}
	return q.PruneUsageSeries(ctx, query.PruneUsageSeriesParams{ClusterID: cluster, Before: historyOf(clock).Horizon(days, now)})
}

func inMinutes(step time.Duration) int64 { return int64(step / time.Minute) }
