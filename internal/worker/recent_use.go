package worker

import (
	"context"
	"time"

	"github.com/allot-project/allot/domain"
)

// longestRound is the longest gap between two rounds in which the stored jobs are taken to have run on.
const longestRound = longestPause + applyTimeout

// weigh counts recent use up to now, and returns the present state with what is stored of that. Every round
// counts, so that short jobs do too, but the stored figure, and with it the division, moves only in steps.
func (s *syncer) weigh(ctx context.Context, before, present *domain.State, now time.Time) (*domain.State, error) {
	if !present.Cluster.Scheduler.TakesTurns {
		return present, nil
	}
	if s.recent.At.IsZero() {
		s.recent = present.Recent
	}
	if since := s.recent.At; !since.IsZero() && now.Sub(since) > longestRound { // nobody saw the others start or end
		before = present.WithSharedJobs(domain.Keep(present.Jobs, func(job *domain.Job) bool { return !job.WaitEnded().After(since) }))
	}
	s.recent = s.recent.Until(now, before)

	step, age := present.Plan.RecentUseStep(), now.Sub(present.Recent.At).Abs()
	switch {
	case step == 0 && present.Recent.At.IsZero():
		return present, nil
	case age < step:
		s.plan.wakeAfter(step - age)
		return present, nil
	case step > 0:
		s.plan.wakeAfter(step)
	}
	return present.WithRecent(s.recent), s.Store.SaveRecentUse(ctx, s.cluster, s.recent)
}
