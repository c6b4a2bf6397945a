package db

import (
	"context"
	"time"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
)

// A clock that is wrong must neither age a history away, nor close it for years.
const (
	// leapOver is the longest step of the clock that is no leap.
	leapOver = report.Day
	// leapDoubtedFor is how long a leap may still turn out to be an error.
	leapDoubtedFor = 7 * report.Day
)

func lastLeap(clock query.UsageClock) domain.Leap {
	if clock.LeaptTo == nil {
		return domain.Leap{}
	}
	return domain.Leap{From: *clock.LeaptFrom, To: *clock.LeaptTo}
}

// noteLeap records a leap, if it takes one for the clock to go on to the given time.
func noteLeap(ctx context.Context, q *query.Queries, clock query.UsageClock, to time.Time) (query.UsageClock, error) {
	if to.Sub(clock.ClosedAt) <= leapOver {
		return clock, nil
	}
	return q.LeapUsageClock(ctx, query.LeapUsageClockParams{ClusterID: clock.ClusterID, LeaptTo: to})
}

// leapInDoubt reports whether nothing may be thinned out or pruned now.
func leapInDoubt(clock query.UsageClock, now time.Time) bool {
	return now.Sub(lastLeap(clock).To) < leapDoubtedFor
}

// RewindUsage opens a history again that a clock has closed far ahead of now. It does not if the
// coming day has usage, since then it may be now that is wrong, and real samples that would be replaced.
func (s *Store) RewindUsage(ctx context.Context, cluster domain.Cluster, now time.Time) error {
	if history, err := s.UsageHistory(ctx, cluster); err != nil || history.Closed.Sub(now) <= leapOver {
		return err
	}
	return s.transact(ctx, func(q *query.Queries) error {
		clock, err := q.LockUsageClock(ctx, cluster.ID)
		if err != nil || clock.ClosedAt.Sub(now) <= leapOver {
			return unlessGone(err)
		}
		if sampled, err := hasUsage(ctx, q, cluster.ID, now, now.Add(leapOver)); sampled || err != nil {
			return err
		}
		if _, err := q.LeapUsageClock(ctx, query.LeapUsageClockParams{ClusterID: cluster.ID, LeaptTo: now}); err != nil {
			return err
		}
		return q.SetUsageClock(ctx, query.SetUsageClockParams{ClusterID: cluster.ID, ClosedAt: now})
	})
}

// hasUsage reports whether any minute of the period was sampled.
func hasUsage(ctx context.Context, q *query.Queries, cluster int64, since, until time.Time) (bool, error) {
	return q.HasUsageSpans(ctx, query.HasUsageSpansParams{ClusterID: cluster, Since: since, Until: until})
}
