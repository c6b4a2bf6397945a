package db_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
	"github.com/allot-project/allot/internal/scenario"
)

// One GPU is in use all the time, so any period's GPU-hours are its length.
func TestUsageFollowsTheZoneAndKeepsWhatWasStored(t *testing.T) {
	t.Parallel()
	b, at := newBooks(t), scenario.InUTC("2026-03-25 00:00")
	require.NoError(t, b.store.SaveJobs(t.Context(), b.state().Cluster, []domain.Job{gpuJob("1", "b", "ann", 1, time.Now())}))
	sampleUntil := func(until string) {
		var samples []report.Sample
		for state := b.state(); at.Before(scenario.InUTC(until)); at = at.Add(15 * time.Minute) {
			samples = append(samples, report.NewSample(state, report.Bucket{Start: at, Step: 15 * time.Minute}))
		}
		require.NoError(t, b.store.SeedUsage(t.Context(), b.state().Cluster, samples))
	}
	sampleUntil("2026-03-28 07:30")
	b.edit(zone("Australia/Adelaide")) // 10:30 ahead, and 9:30 from the 5th of April
	sampleUntil("2026-03-28 07:45")
	sampleUntil("2026-04-07 00:00")

	hours := func(choice report.PeriodChoice, now time.Time) string {
		usage, err := b.store.UsageReport(t.Context(), b.state(), db.UsageQuery{By: domain.User{Role: domain.RoleAdmin}, Period: choice}, now)
		require.NoError(t, err)
		assert.Equal(t, usage.CardTime(), report.CardTime(usage.Total.Sampled()*domain.HeldUnit), "the chart has the same minutes")
		return usage.CardTime().Hours().String()
	}
	for _, now := range []time.Time{at, at.AddDate(0, 0, 60)} { // by the hour, and by the day
		require.NoError(t, b.store.CloseUsage(t.Context(), b.state().Cluster, now))
		assert.Equal(t, "24", hours(report.PeriodChoice{From: "2026-04-01", To: "2026-04-01"}, now))
		assert.Equal(t, "25", hours(report.PeriodChoice{From: "2026-04-05", To: "2026-04-05"}, now))
		assert.Equal(t, "157.5", hours(report.PeriodChoice{From: "2026-03-01", To: "2026-03-31"}, now))
		assert.Equal(t, "154.5", hours(report.PeriodChoice{From: "2026-04-01", To: "2026-04-30"}, now))
	}
	now := at.AddDate(0, 0, 60)
	assert.Equal(t, "48", hours(report.PeriodChoice{From: "2026-03-01", To: "2026-03-26"}, now), "days that were stored in UTC stay whole")
	assert.Equal(t, "109.5", hours(report.PeriodChoice{From: "2026-03-27", To: "2026-03-31"}, now))
}
