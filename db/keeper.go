package db

import (
	"context"

	"golang.org/x/sync/singleflight"
	"k8s.io/utils/lru"

	"github.com/allot-project/allot/domain"
)

// keeper has the latest version of a few things that take long to read. They are shared, and only to be read.
type keeper[T any] struct {
	kept    *lru.Cache
	reading singleflight.Group
}

type keptVersion[T any] struct {
	version string
	value   T
}

func newKeeper[T any](size int) *keeper[T] { return &keeper[T]{kept: lru.New(size)} }

// get reads a version once, however many ask for it. Keys and versions are compared by their JSON.
func (k *keeper[T]) get(ctx context.Context, key, version []any, read func(context.Context) (T, error)) (T, error) {
	name, wanted := domain.Fingerprint(key), domain.Fingerprint(version)
	value, err, _ := k.reading.Do(name+wanted, func() (any, error) {
		found, _ := k.kept.Get(name)
		if kept, ok := found.(keptVersion[T]); ok && kept.version == wanted {
			return kept.value, nil
		}
		value, err := read(context.WithoutCancel(ctx)) // others may be waiting for it
		if err == nil {
			k.kept.Add(name, keptVersion[T]{wanted, value})
		}
		return value, err
	})
	return value.(T), err //nolint:errcheck,forcetypeassert // returned just above
}
