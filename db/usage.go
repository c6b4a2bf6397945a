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

// RecordUsage stores what a sample has changed. It ignores one for a
// time that is closed, so no minute counts twice, whoever samples it.
func (s *Store) RecordUsage(ctx context.Context, cluster domain.Cluster, sample report.Sample) error {
	return s.recordUsage(ctx, cluster.ID, []report.Sample{sample}, cluster.Simulated())
}

// SeedUsage stores samples, which are in order of time, and marks the history as made up.
func (s *Store) SeedUsage(ctx context.Context, cluster domain.Cluster, samples []report.Sample) error {
	return s.recordUsage(ctx, cluster.ID, samples, true)
}

func (s *Store) recordUsage(ctx context.Context, cluster int64, samples []report.Sample, madeUp bool) error {
	// The writer is taken out while it works, and is worth keeping only if all that it did is committed.
	kept, _ := s.usageWriters.LoadAndDelete(cluster)
	writer, ok := kept.(*usageWriter)
	if !ok {
		writer = &usageWriter{cluster: cluster}
	}
	err := s.transact(ctx, func(q *query.Queries) error {
		if added, err := addSamples(ctx, q, writer, samples); !added || !madeUp {
			return err
		}
		return q.MarkUsageAsDemo(ctx, cluster)
	})
	if err == nil {
		s.usageWriters.Store(cluster, writer)
	}
	return err
}

// CloseUsage thins out and prunes a history that no sample has moved on to the given time.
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

func addSamples(ctx context.Context, q *query.Queries, writer *usageWriter, samples []report.Sample) (added bool, err error) {
	cluster, from, until := writer.cluster, samples[0].Start, samples[len(samples)-1].End()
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
	if err := writer.write(ctx, q, samples); err != nil {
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

// closeUsage moves the clock on, and lets each track age with it.
func closeUsage(ctx context.Context, q *query.Queries, clock query.UsageClock, now time.Time) error {
	tracks, err := q.ListUsageTracks(ctx, clock.ClusterID)
	if err != nil {
		return err
	}
	history, step := historyOf(clock), report.Tiers()[1].Step
	for _, track := range tracks {
		if track.TidiedAt.Before(history.Cell(step, now).From) && !leapInDoubt(clock, now) {
			if err := tidyTrack(ctx, q, history, track, now); err != nil {
				return err
			}
		}
	}
	return q.SetUsageClock(ctx, query.SetUsageClockParams{ClusterID: clock.ClusterID, ClosedAt: now})
}

// tidyTrack gives up the grains that have grown too old. It touches only the lines of that time, so only what changed then.
func tidyTrack(ctx context.Context, q *query.Queries, history report.History, track query.UsageTrack, now time.Time) error {
	tiers, err := report.Tiers(), q.PlanForEachCall(ctx)
	for i := 0; i < len(tiers) && err == nil; i++ {
		switch aged := (report.Period{From: history.Horizon(i, track.TidiedAt), To: history.Horizon(i, now)}); {
		case !aged.From.Before(aged.To):
		case i+1 < len(tiers):
			err = q.ThinUsageLines(ctx, query.ThinUsageLinesParams{
				TrackID: track.ID, Since: aged.From, Until: aged.To, Step: int64(tiers[i+1].Step / time.Minute), Days: history.Days(aged),
			})
		default:
			err = pruneTrack(ctx, q, track, aged.To)
		}
	}
	if err != nil {
		return err
	}
	return q.SetUsageTrackTidied(ctx, query.SetUsageTrackTidiedParams{ID: track.ID, TidiedAt: now})
}

// pruneTrack drops the oldest days, the track itself if it has no others, and the series that no longer have any.
func pruneTrack(ctx context.Context, q *query.Queries, track query.UsageTrack, before time.Time) error {
	if err := q.PruneUsageSpans(ctx, query.PruneUsageSpansParams{TrackID: track.ID, Before: before}); err != nil {
		return err
	}
	if err := q.PruneUsageLines(ctx, query.PruneUsageLinesParams{TrackID: track.ID, Before: before}); err != nil {
		return err
	}
	return q.PruneUsageSeries(ctx, track.ClusterID)
}
