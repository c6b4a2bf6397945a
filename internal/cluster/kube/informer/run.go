package informer

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/clock"
)

const (
	// retryPeriod is how soon a cache notices that the cluster is back, or has begun to serve its kind.
	retryPeriod = 2 * time.Second
	// syncPollPeriod is needed because an informer does not announce the end of its list.
	syncPollPeriod = 20 * time.Millisecond
)

// backoff is the one that client-go's informers have by themselves.
var backoff = wait.Backoff{Duration: 800 * time.Millisecond, Factor: 2, Jitter: 1, Steps: 6, Cap: 30 * time.Second}

// Listener hears of changes once a cache shows them. Its functions must not block, and may be called at the same time.
type Listener[T any] struct {
	// Changed is called when one object has changed, with its items from before and after, as far as it has any.
	Changed func(items []T)
	// Reset is called when the whole copy has been replaced, or [Cache.Err] has a new answer.
	Reset func()
	// Stepped, if it is not nil, is told of each object's steps, those that a list reveals included.
	Stepped func(Step[T])
}

// Step is one change of an object. Before or After is zero where the object has no item.
type Step[T any] struct {
	Before, After T
	// Listed is set if no watch has seen it, so that it may stand for several changes, of any age.
	Listed bool
}

func (l Listener[T]) step(before, after any, listed bool) {
	was, had := keptEntry[T](before)
	is, has := keptEntry[T](after)
	if l.Stepped == nil || !had && !has || had && has && was.version == is.version {
		return
	}
	step := Step[T]{Listed: listed}
	if had {
		step.Before = was.item
	}
	if has {
		step.After = is.item
	}
	l.Stepped(step)
}

// stepAll tells of the differences between two copies.
func (l Listener[T]) stepAll(before, after cache.Store) {
	if l.Stepped == nil {
		return
	}
	for _, object := range before.List() {
		if _, stays, _ := after.Get(object); !stays { // a store in memory does not fail
			l.step(object, nil, true)
		}
	}
	for _, object := range after.List() {
		earlier, _, _ := before.Get(object)
		l.step(earlier, object, true)
	}
}

// Run keeps the copy up to date until ctx ends.
func (c *Cache[T]) Run(ctx context.Context, listener Listener[T]) {
	nextPause := backoff.DelayWithReset(clock.RealClock{}, 2*time.Minute)
	for {
		err := c.follow(ctx, listener)
		if ctx.Err() != nil {
			return // a cancelled request says nothing about the cluster
		}
		var pause time.Duration
		if !errors.Is(err, errListAgain) {
			c.fail(err, listener)
			pause = retryPeriod
		}
		if c.options.BackOff {
			pause = nextPause()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// follow runs one informer, from its list until it fails or needs another, and returns why it ended.
func (c *Cache[T]) follow(ctx context.Context, listener Listener[T]) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	conn := &connection{source: c.options.Source, keep: c.transform, backOff: c.options.BackOff, stop: stop}
	informer := cache.NewSharedIndexInformerWithOptions(
		&cache.ListWatch{ListWithContextFunc: conn.list, WatchFuncWithContext: conn.watch}, c.example,
		cache.SharedIndexInformerOptions{Indexers: c.indexers(), ObjectDescription: c.options.Name},
	)
	conn.hasListed = func() bool { return informer.LastSyncResourceVersion() != "" }
	store := informer.GetIndexer()
	var heard *journal[T]
	if c.journals {
		heard = &journal[T]{}
	}
	changed := func(before, after any) {
		// Reset stands for all that came before the switch. A step is told before the journal shows it.
		if c.state.Load().store == store {
			listener.step(before, after, false)
		}
		if heard.note(before, after); c.state.Load().store == store {
			listener.Changed(itemsOf[T](before, after))
		}
	}
	handler, handlerErr := informer.AddEventHandler(cache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(added any, isInList bool) {
			if isInList {
				heard.note(nil, added)
			} else {
				changed(nil, added)
			}
		},
		UpdateFunc: changed,
		DeleteFunc: func(deleted any) { changed(deleted, nil) }, // never a tombstone, which only a second list makes
	})
	if err := errors.Join(handlerErr, informer.SetTransform(c.transformAny), informer.SetWatchErrorHandlerWithContext(conn.fail)); err != nil {
		return err
	}
	running.Go(func() { informer.RunWithContext(ctx) })

	// A list without a watch would be out of date at once.
	isCurrent := func(context.Context) (bool, error) { return conn.watching.Load() && handler.HasSynced(), nil }
	if wait.PollUntilContextCancel(ctx, syncPollPeriod, false, isCurrent) == nil {
		c.stepping.Store(true)
		listener.stepAll(c.state.Swap(&state[T]{store: store, journal: heard}).store, store)
		c.stepping.Store(false)
		listener.Reset()
	}
	<-ctx.Done()
	return context.Cause(ctx)
}

func (c *Cache[T]) transformAny(object any) (any, error) {
	whole, _ := object.(runtime.Object) // the transform refuses nil
	return c.transform(whole)
}

func (c *Cache[T]) fail(err error, listener Listener[T]) {
	before := c.state.Load()
	c.state.Store(&state[T]{store: before.store, err: err})
	if before.err == nil || before.err.Error() != err.Error() {
		listener.Reset()
	}
}
