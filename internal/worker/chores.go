package worker

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// choresLease is the lease on the chores. No cluster has this ID.
const choresLease = 0

// chore is work that is due by the clock, for all clusters. One process at a
// time does the chores: each at once, and then again after every pause. A
// chore does whatever is due at the given time, so it catches up after downtime.
type chore struct {
	name  string
	pause time.Duration
	do    func(ctx context.Context, now time.Time) error
}

// claimChores starts the chores, unless this process or another does them already.
func (s *supervisor) claimChores(ctx context.Context) error {
	if s.stopChores != nil {
		return nil
	}
	acquired, err := s.leases.Acquire(ctx, choresLease)
	if !acquired {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for _, c := range slices.Concat(s.nodeCareChores(), s.timedChores(), s.usageChores(), s.webhookChores(), s.replayChores(), s.groupChores(), s.recordChores(), s.ledgerChores()) {
		running.Go(func() {
			wait.UntilWithContext(ctx, func(ctx context.Context) {
				if err := c.do(ctx, time.Now()); err != nil && ctx.Err() == nil {
					s.Log.Warn("a chore failed, and will be retried", "chore", c.name, "error", err)
				}
			}, c.pause)
		})
	}
	s.stopChores = func() {
		cancel()
		running.Wait()
	}
	return nil
}
