// Package informer is how Allot watches Kubernetes: a [Cache] keeps a small part of each object of one kind.
//
// It adds two things to client-go's informers, because Allot evicts work on the strength of what it reads.
// An informer serves its store whether or not it still hears from the cluster, while a cache tells why it
// is out of date. And an informer that lists again changes its store one object at a time, through states that
// the cluster was never in, while a cache gives each list a new informer and switches to it once it is complete.
package informer

import (
	"iter"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"

	"github.com/allot-project/allot/internal/cluster"
)

// Options describes a cache that keeps a T of each object.
type Options[T any] struct {
	// Name stands for the objects in errors.
	Name   string
	Source *cache.ListWatch
	// Indexes has, by name, the functions that give an item's key in an index, or "" to leave it out.
	Indexes map[string]func(T) string
	// BackOff spares the API server at the price of a copy that may lag: the pauses between lists
	// grow, and a watch that is turned away with status 429 is tried again without counting as a failure.
	BackOff bool
}

// Cache is a copy of the objects of one kind. After a failure it still answers from the last complete copy,
// so that nothing seems to have been deleted; [Cache.Err] tells whether that is current.
type Cache[T any] struct {
	options   Options[T]
	example   runtime.Object
	transform func(runtime.Object) (runtime.Object, error)
	state     atomic.Pointer[state[T]]
	// stepping is set while the steps that a list reveals are being told.
	stepping atomic.Bool
	journals bool
}

// state is the last complete copy, and why it is not current.
type state[T any] struct {
	store cache.Indexer
	// journal is nil unless the cache keeps one.
	journal *journal[T]
	err     error
}

// New returns an empty cache, which [Cache.Run] fills. As each object arrives, keep cuts
// it down to an item, or returns false to leave it out. Items are shared between readers.
func New[O, T any, P Object[O]](keep func(P) (T, bool), options Options[T]) *Cache[T] {
	c := &Cache[T]{options: options, example: P(new(O)), transform: toEntry(keep)}
	c.state.Store(&state[T]{store: cache.NewIndexer(cache.MetaNamespaceKeyFunc, c.indexers()), err: cluster.ErrNotSynced})
	return c
}

// Err is nil while the copy is current, and [cluster.ErrNotSynced] until the cluster has first answered.
func (c *Cache[T]) Err() error { return c.state.Load().err }

// All yields the items as they were at one moment, with the names of their objects.
func (c *Cache[T]) All() iter.Seq2[cache.ObjectName, T] {
	return func(yield func(cache.ObjectName, T) bool) {
		for _, object := range c.state.Load().store.List() {
			if e, ok := keptEntry[T](object); ok && !yield(e.name, e.item) {
				return
			}
		}
	}
}

// Get returns the item of one object.
func (c *Cache[T]) Get(namespace, name string) (item T, found bool) {
	object, _, _ := c.state.Load().store.GetByKey(cache.NewObjectName(namespace, name).String()) // a store in memory does not fail
	if e, ok := keptEntry[T](object); ok {
		return e.item, true
	}
	return item, false
}

// ByIndex returns the items that have a key in an index.
func (c *Cache[T]) ByIndex(index, key string) []T {
	objects, _ := c.state.Load().store.ByIndex(index, key) // no item is in an index that the cache lacks
	return itemsOf[T](objects...)
}

// IndexKeys returns every key that some item has in an index.
func (c *Cache[T]) IndexKeys(index string) []string {
	return c.state.Load().store.ListIndexFuncValues(index)
}

func (c *Cache[T]) indexers() cache.Indexers {
	indexers := cache.Indexers{}
	for name, keyOf := range c.options.Indexes {
		indexers[name] = func(object any) ([]string, error) {
			if e, ok := keptEntry[T](object); ok {
				if key := keyOf(e.item); key != "" {
					return []string{key}, nil
				}
			}
			return nil, nil
		}
	}
	return indexers
}

// StepsErr is like Err, but nil only once the listener has also had the steps that the list revealed.
func (c *Cache[T]) StepsErr() error {
	err := c.Err()
	if err == nil && c.stepping.Load() {
		return cluster.ErrNotSynced
	}
	return err
}
