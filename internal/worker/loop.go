package worker

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"k8s.io/client-go/util/workqueue"
)

const (
	// debounce gathers a burst of changes into one round.
	debounce = 100 * time.Millisecond
	// longestPause bounds the time between rounds, whether they succeed or fail.
	longestPause = 30 * time.Second
)

// loop repeats one task: when woken, after a failure with backoff, and otherwise now and then.
type loop struct {
	// pace is how long news of the cluster waits for a round, if that is longer than debounce.
	pace   atomic.Int64
	rounds workqueue.TypedRateLimitingInterface[round]
}

type round struct{}

func newLoop() *loop {
	backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[round](2*debounce, longestPause)
	return &loop{rounds: workqueue.NewTypedRateLimitingQueue(backoff)}
}

// wake asks for a round soon. It never blocks.
func (l *loop) wake() { l.wakeAfter(debounce) }

// notice is wake for news of the cluster, which never stops coming in a large one.
func (l *loop) notice() { l.wakeAfter(max(debounce, time.Duration(l.pace.Load()))) }

// paceBy spaces out the rounds that news calls for by the number of things that each goes through,
// so that they take about the same part of a processor in a cluster of any size.
func (l *loop) paceBy(things int, each time.Duration) { l.pace.Store(int64(things) * int64(each)) }

func (l *loop) wakeAfter(pause time.Duration) { l.rounds.AddAfter(round{}, pause) }

func (l *loop) close() { l.rounds.ShutDown() }

func (l *loop) run(ctx context.Context, log *slog.Logger, task func(context.Context) error) {
	defer context.AfterFunc(ctx, l.close)()
	l.rounds.Add(round{})
	for {
		if _, closed := l.rounds.Get(); closed {
			return
		}
		err := task(ctx)
		if err == nil {
			l.rounds.Forget(round{})
			l.rounds.AddAfter(round{}, longestPause)
		} else {
			l.rounds.AddRateLimited(round{})
		}
		if err != nil && !errors.Is(err, errUnsettled) && ctx.Err() == nil {
			log.Warn("sync failed, and will be retried", "error", err)
		}
		l.rounds.Done(round{})
	}
}
