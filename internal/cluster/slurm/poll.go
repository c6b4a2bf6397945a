package slurm

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/allot-project/allot/internal/cluster"
)

// A poller rests ten times as long as its last read took, so that a busy slurmctld is asked less.
const (
	restFactor   = 10
	shortestRest = time.Second
	longestRest  = 30 * time.Second
)

// poller keeps the latest answer to a question, since Slurm has nothing to watch.
type poller[T any] struct {
	read   func(context.Context) (T, error)
	latest atomic.Pointer[answer[T]]
	// rest is the least time between reads, if that is more than shortestRest.
	rest time.Duration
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
func (p *poller[T]) Watch(ctx context.Context, changed func()) {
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
		case <-time.After(min(max(restFactor*time.Since(began), shortestRest, p.rest), longestRest)):
		}
	}
}

func (p *poller[T]) refresh(ctx context.Context) *answer[T] {
	p.reading.Lock()
	defer p.reading.Unlock()
	var a answer[T]
	if a.value, a.err = p.read(ctx); ctx.Err() == nil {
		p.latest.Store(&a)
	}
	return &a
}

func (p *poller[T]) snapshot() (value T, err error) {
	a := p.latest.Load()
	if a == nil {
		return value, cluster.ErrNotSynced
	}
	return a.value, a.err
}
