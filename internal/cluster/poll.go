package cluster

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"time"
)

// A Poller rests ten times as long as its last read took, so that a busy scheduler is asked less.
const (
	restFactor   = 10
	shortestRest = time.Second
	longestRest  = 30 * time.Second
)

// Poller is a Watcher that keeps the latest answer to a question, for a scheduler that has nothing to watch.
type Poller[T any] struct {
	Read   func(context.Context) (T, error)
	latest atomic.Pointer[answer[T]]
	// Rest is the least time between reads, if that is more than shortestRest.
	Rest time.Duration
	// reading keeps an older answer from replacing a newer one.
	reading sync.Mutex
}

type answer[T any] struct {
	value T
	err   error
}

func (a *answer[T]) repeats(earlier *answer[T]) bool {
	return earlier != nil && reflect.DeepEqual(a.value, earlier.value) && fmt.Sprint(a.err) == fmt.Sprint(earlier.err)
}

// Watch reads until ctx ends.
func (p *Poller[T]) Watch(ctx context.Context, changed func()) {
	var told *answer[T]
	for {
		began := time.Now()
		latest := p.refresh(ctx)
		if ctx.Err() == nil && !latest.repeats(told) {
			told = latest
			changed()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(max(restFactor*time.Since(began), shortestRest, p.Rest), longestRest)):
		}
	}
}

// Refresh reads now.
func (p *Poller[T]) Refresh(ctx context.Context) { p.refresh(ctx) }

func (p *Poller[T]) refresh(ctx context.Context) *answer[T] {
	p.reading.Lock()
	defer p.reading.Unlock()
	var a answer[T]
	if a.value, a.err = p.Read(ctx); ctx.Err() == nil {
		p.latest.Store(&a)
	}
	return &a
}

// Snapshot returns the latest answer.
func (p *Poller[T]) Snapshot() (value T, err error) {
	a := p.latest.Load()
	if a == nil {
		return value, ErrNotSynced
	}
	return a.value, a.err
}
