package owned

import (
	"context"
	"errors"
	"iter"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"

	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube/informer"
)

// Mirror is a copy of the objects of one kind, which a scheduler reads whole and only while it is current.
type Mirror[T any] struct {
	kind  *Kind
	cache *informer.Cache[T]
	// These are nil without WithHistory.
	isOver  func(T) bool
	stepped func(informer.Step[T])
	// inView is set while its view may have any of its objects.
	inView bool
}

// NewMirror prepares a copy of the selected objects, which Run fills.
// read returns what to keep of an object, or false to keep nothing.
func NewMirror[T any](client dynamic.Interface, k *Kind, selector metav1.ListOptions, read func(*unstructured.Unstructured) (T, bool)) *Mirror[T] {
	selected := func(options metav1.ListOptions) metav1.ListOptions {
		options.LabelSelector, options.FieldSelector = selector.LabelSelector, selector.FieldSelector
		return options
	}
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return client.Resource(k.Resource).List(ctx, selected(options))
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return client.Resource(k.Resource).Watch(ctx, selected(options))
		},
	}
	return &Mirror[T]{kind: k, cache: informer.New(read, informer.Options[T]{Name: k.Resource.Resource, Source: source})}
}

// WithHistory has stepped told of each change, and snapshots leave out the items that are over. It comes before Run.
func (m *Mirror[T]) WithHistory(isOver func(T) bool, stepped func(informer.Step[T])) *Mirror[T] {
	m.isOver, m.stepped = isOver, stepped
	return m
}

// HistoryErr is nil if each change so far has been told, or the cluster has no such kind.
func (m *Mirror[T]) HistoryErr() error {
	if err := m.cache.StepsErr(); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}

// All yields the items of the last complete copy, those that are over included.
func (m *Mirror[T]) All() iter.Seq2[cache.ObjectName, T] { return m.cache.All() }

// Snapshot returns the whole copy, or why there is no current one.
func (m *Mirror[T]) Snapshot() (map[Key]T, error) {
	if err := m.cache.Err(); err != nil {
		return nil, err
	}
	items := map[Key]T{}
	for name, item := range m.cache.All() {
		if m.isOver == nil || !m.isOver(item) {
			items[Key{Kind: m.kind, Namespace: name.Namespace, Name: name.Name}] = item
		}
	}
	return items, nil
}

// IsStarting reports whether the cluster has yet to answer, with the objects or an error.
func (m *Mirror[T]) IsStarting() bool { return errors.Is(m.cache.Err(), cluster.ErrNotSynced) }

// Run keeps the copy up to date until ctx ends.
func (m *Mirror[T]) Run(ctx context.Context, changed func()) {
	m.cache.Run(ctx, informer.Listener[T]{Changed: func([]T) { changed() }, Reset: changed, Stepped: m.stepped})
}
