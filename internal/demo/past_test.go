package demo

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/domain/report"
)

var someDay = time.Date(2026, time.March, 2, 15, 0, 0, 0, time.UTC)

func plannedState(t *testing.T, edit func(domain.Plan)) *domain.State {
	inventory, err := Inventory()
	require.NoError(t, err)
	plan := domain.Plan{Pools: pools(), Tenants: tenants(), Queues: queues()}.Clone()
	edit(plan)
	return domain.NewState(domain.Cluster{Source: domain.SourceSimulated, Enforcing: true}, plan, inventory, nil)
}

// meanWaits is by queue, and until the first start.
func meanWaits(parts []journal.Part) map[string]time.Duration {
	waits, counts := map[string]time.Duration{}, map[string]time.Duration{}
	for _, part := range parts {
		if len(part.Runs) > 0 {
			waits[part.Job.Queue] += part.Runs[0].Admitted.Sub(part.Job.Submitted)
			counts[part.Job.Queue]++
		}
	}
	for queue := range waits {
		waits[queue] = (waits[queue] / counts[queue]).Round(time.Minute)
	}
	return waits
}

func TestThePastShowsAPlanThatCanBeImproved(t *testing.T) {
	parts, lasting, err := pastJobs(plannedState(t, func(domain.Plan) {}), someDay)
	require.NoError(t, err)
	assert.InDelta(t, 3500, len(parts), 1000)
	assert.Less(t, len(lasting), 60, "no line grows without end")

	seen := map[string]bool{}
	for _, part := range parts {
		for _, run := range part.Runs {
			if run.Eviction != nil {
				seen[string(run.Eviction.Cause)] = true
			}
		}
		for _, wait := range part.Waits {
			seen[string(wait.Kind)] = true
		}
		if part.End != nil {
			seen[string(part.End.Outcome)] = true
		}
	}
	assert.Subset(t, domain.SortedNames(seen), []string{"guarantee", "fair-share", "priority", "pool-full", "succeeded", "failed", "timed-out"})

	better, _, err := pastJobs(plannedState(t, func(plan domain.Plan) {
		plan.Queues["vision"].Allocations["a100"] = domain.Allocation{Min: amount(gpu, 8)}
		plan.Queues["speech"].Allocations["a100"].Min[gpu] = domain.Share{Amount: 24}
	}), someDay)
	require.NoError(t, err)
	t.Log(len(parts), "jobs. Mean waits:", meanWaits(parts), "and with a better plan:", meanWaits(better))
	assert.Less(t, 2*meanWaits(better)["speech"], meanWaits(parts)["speech"])
}

func TestThePastsUsageAndRecordsAgree(t *testing.T) {
	state := plannedState(t, func(domain.Plan) {})
	earlier, err := newPast(state, someDay)
	require.NoError(t, err)
	later, err := newPast(state, someDay.Add(2*time.Hour))
	require.NoError(t, err)
	require.NoError(t, earlier.runUntil(someDay, nil))
	require.NoError(t, later.runUntil(someDay, nil))
	assert.Equal(t, earlier.jobs(), later.jobs())
}

// The Usage page points out a queue that starves for a fifth of the time, and a guarantee of which three quarters sit idle.
func TestEveryWeekHasAStarvedQueueAndAnIdleGuarantee(t *testing.T) {
	state := plannedState(t, func(domain.Plan) {})
	for day := range 7 {
		now := someDay.AddDate(0, 0, day)
		samples, err := pastUsage(state, now)
		require.NoError(t, err)
		sums := map[string]report.Sums{}
		for _, sample := range samples {
			if now.Sub(sample.Start) > 7*report.Day {
				continue
			}
			for series, more := range sample.Sums {
				if series.Kind == report.SeriesAllotment && series.Pool == "a100" && series.Resource == gpu {
					sums[series.Queue] = sums[series.Queue].Plus(more)
				}
			}
		}
		assert.Greater(t, domain.PercentOf(sums["speech"].Starved, sums["speech"].Minutes), domain.Whole*22/100, now)
		assert.Greater(t, domain.PercentOf(sums["vision"].Idle, sums["vision"].Guaranteed), domain.Whole*4/5, now)
	}
}
