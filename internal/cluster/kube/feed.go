package kube

import (
	"context"
	"log/slog"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/cache"

	"github.com/allot-project/allot/internal/cluster/kube/informer"
)

const (
	nodeIndex  = "node"
	groupIndex = "group"
	// namespaceIndex has only the objects that are in a group.
	namespaceIndex = "namespace"
)

// feedSpec describes a kind of object that bears on nodes or jobs, and of which a T is kept.
type feedSpec[T any] struct {
	name   string
	source *cache.ListWatch
	// optional objects may be forbidden, or not served, without failing the inventory.
	optional bool
	// inInventory is set for objects that the inventory lists apart from any node.
	inInventory bool
	// nodeOf names the node that an object bears on, and groupOf the key under which jobs look for it.
	// Either may be nil, or return "".
	nodeOf, groupOf func(T) string
	// byNamespace asks for namespaceIndex.
	byNamespace bool
	// stepped may be nil.
	stepped func(informer.Step[T])
}

// feed is a cache that tells a mirror which nodes to read again, and when jobs may have changed.
type feed[T any] struct {
	feedSpec[T]
	mirror *mirror
	cache  *informer.Cache[T]
	// touched is set by every change, for a reader that would otherwise go through all objects.
	touched *atomic.Bool
}

func newFeed[O, T any, P informer.Object[O]](m *mirror, keep func(P) T, spec feedSpec[T]) *feed[T] {
	indexes := map[string]func(T) string{}
	if spec.nodeOf != nil {
		indexes[nodeIndex] = spec.nodeOf
	}
	if spec.groupOf != nil {
		indexes[groupIndex] = spec.groupOf
	}
	if spec.byNamespace {
		indexes[namespaceIndex] = func(item T) string {
			if spec.groupOf(item) == "" {
				return ""
			}
			return namespaceOf(item)
		}
	}
	// Pods are dear to list, and many clusters will never serve the optional kinds.
	options := informer.Options[T]{Name: spec.name, Source: spec.source, Indexes: indexes, BackOff: true}
	f := &feed[T]{feedSpec: spec, mirror: m, touched: new(atomic.Bool)}
	f.cache = informer.New(func(whole P) (T, bool) { return keep(whole), true }, options)
	f.touched.Store(true)
	return f
}

func (f *feed[T]) run(ctx context.Context) {
	f.cache.Run(ctx, informer.Listener[T]{Changed: f.touch, Reset: f.reset, Stepped: f.stepped})
}

func (f *feed[T]) touch(items []T) {
	if f.touched.Store(true); f.inInventory {
		f.mirror.touched.raise()
	}
	for _, item := range items {
		if f.nodeOf != nil && f.nodeOf(item) != "" {
			f.mirror.touch(f.nodeOf(item))
		}
		if f.groupOf != nil {
			f.mirror.stir(namespaceOf(item))
		}
		if f.groupOf != nil && f.groupOf(item) != "" {
			f.mirror.podsChanged.raise()
		}
	}
}

func namespaceOf(item any) string {
	if object, isNamed := item.(interface{ GetNamespace() string }); isNamed {
		return object.GetNamespace()
	}
	return ""
}

func (f *feed[T]) reset() {
	f.touched.Store(true)
	switch err := f.cache.Err(); {
	case err == nil:
		f.mirror.touchAll()
	case f.excuses(err):
		f.mirror.log.Info("Reading the inventory without "+f.name, slog.Any("cause", err))
		f.mirror.touchAll()
	default:
		f.mirror.fail(err)
	}
}

func (f *feed[T]) excuses(err error) bool {
	return f.optional && (apierrors.IsForbidden(err) || apierrors.IsNotFound(err))
}

// missing reports whether optional objects cannot be had. The feed then has none, and keeps trying.
func (f *feed[T]) missing() bool { return f.excuses(f.cache.Err()) }

func (f *feed[T]) synced() bool {
	err := f.cache.Err()
	return err == nil || f.excuses(err)
}

// on returns the objects that belong to a node.
func (f *feed[T]) on(node string) []T { return f.indexed(nodeIndex, node) }

func (f *feed[T]) inGroup(key string) []T { return f.indexed(groupIndex, key) }

func (f *feed[T]) get(namespace, name string) (T, bool) {
	item, found := f.cache.Get(namespace, name)
	return item, found && !f.missing()
}

func (f *feed[T]) indexed(index, key string) []T {
	if f.missing() {
		return nil
	}
	return f.cache.ByIndex(index, key)
}
