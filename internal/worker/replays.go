package worker

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/whatif"
)

const (
	// replayPoll is how often a process looks for a replay to run, and says how far it is with one.
	replayPoll = time.Second
	// replayTurn is how long a replay works before it rests as long. It thus takes half of one core.
	replayTurn = 20 * time.Millisecond
	// replayAttempts keeps a replay that takes its process down from doing so for ever.
	replayAttempts = 2
)

var errReplayTooLong = domain.Refuse(domain.ErrTooLarge, "It took more than an hour. Choose a shorter period.")

// runReplays runs one replay at a time. Every process does, so more replicas run more.
func (w Worker) runReplays(ctx context.Context) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := w.RunNextReplay(ctx); err != nil && ctx.Err() == nil && !w.Store.Away(ctx) { // supervise logs that it is away
			w.Log.Warn("a replay failed", "error", err)
		}
	}, replayPoll)
}

// RunNextReplay runs the oldest replay that no process works on, if there is one. If ctx ends, another process starts it afresh.
func (w Worker) RunNextReplay(ctx context.Context) error {
	run, found, err := w.Store.ClaimReplay(ctx)
	if !found {
		return err
	}
	if run.Attempt > replayAttempts {
		return w.Store.FinishReplay(ctx, run, whatif.Comparison{}, "Allot was stopped each time that it worked on this. Start it again, perhaps for a shorter period.")
	}
	answer, err := w.whileWanted(ctx, run)
	var failure string
	if refusal, ok := errors.AsType[*domain.Refusal](err); ok {
		failure, err = refusal.Message, nil
	} else if errors.Is(err, context.Canceled) {
		return nil
	} else if err != nil {
		failure = "Allot could not finish it. Its log has the cause."
	}
	return errors.Join(err, w.Store.FinishReplay(ctx, run, answer, failure))
}

// whileWanted works on a run at its pace, and reports its progress, until it is done or cancelled.
func (w Worker) whileWanted(ctx context.Context, run db.ClaimedReplay) (answer whatif.Comparison, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, whatif.MaxRunTime, errReplayTooLong)
	var (
		percent   atomic.Int32
		reporting sync.WaitGroup
	)
	reporting.Go(func() {
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			if wanted, err := w.Store.NoteReplayProgress(ctx, run, percent.Load()); err == nil && !wanted {
				cancel()
			}
		}, replayPoll)
	})
	defer func() {
		if fault := recover(); fault != nil { // a what-if must not stop the real clusters' worker
			err = fmt.Errorf("the model failed: %v\n%s", fault, debug.Stack())
		} else if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		cancel()
		reporting.Wait()
	}()
	rested := time.Now()
	return w.answer(ctx, run, func(done float64) error {
		if worked := time.Since(rested); worked >= replayTurn {
			percent.Store(max(percent.Load(), int32(min(100*done, 99))))
			time.Sleep(min(worked, replayPoll))
			rested = time.Now()
		}
		return ctx.Err()
	})
}

func (w Worker) replayChores() []chore {
	return []chore{{name: "prune the replays", pause: time.Hour, do: func(ctx context.Context, now time.Time) error {
		return w.Store.PruneReplays(ctx, now.Add(-whatif.Retention))
	}}}
}
