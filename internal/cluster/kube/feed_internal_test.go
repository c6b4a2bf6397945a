package kube

import (
	"context"
	"errors"
	"reflect"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"github.com/allot-project/allot/internal/cluster/kube/informer"
)

// fill has a feed read the items, in place of what its cluster has.
func fill[T any](t *testing.T, f *feed[T], items ...T) {
	t.Helper()
	list, byName := &metav1.PartialObjectMetadataList{}, map[string]T{}
	for _, item := range items {
		field := reflect.ValueOf(item).Elem().FieldByName
		name := metav1.ObjectMeta{Namespace: field("Namespace").String(), Name: field("Name").String()}
		list.Items, byName[name.Name] = append(list.Items, metav1.PartialObjectMetadata{ObjectMeta: name}), item
	}
	spec := f.feedSpec
	spec.source = &cache.ListWatch{
		ListWithContextFunc: func(context.Context, metav1.ListOptions) (runtime.Object, error) { return list, nil },
		WatchFuncWithContext: func(_ context.Context, options metav1.ListOptions) (watch.Interface, error) {
			if options.SendInitialEvents != nil {
				return nil, errors.New("lists are not streamed")
			}
			return watch.NewFake(), nil
		},
	}
	*f = *newFeed(f.mirror, func(object *metav1.PartialObjectMetadata) T { return byName[object.Name] }, spec)

	ctx, stop := context.WithCancel(t.Context())
	f.cache.Run(ctx, informer.Listener[T]{Changed: func([]T) {}, Reset: stop})
}
