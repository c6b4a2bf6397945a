package informer

import (
	"fmt"
	"unique"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"
)

// Object is a pointer to one of the API's types, such as a pod or an unstructured object.
type Object[O any] interface {
	*O
	metav1.Object
	runtime.Object
}

// entry is what an informer stores in an object's place. A transform
// cannot drop an object, so one that is left out has an entry without an item.
type entry[T any] struct {
	name cache.ObjectName
	// version is how the informer tells an update from a repetition.
	version string
	item    T
	kept    bool
}

func (e *entry[T]) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }

// DeepCopyObject need not copy, since an entry is never modified.
func (e *entry[T]) DeepCopyObject() runtime.Object { return e }

func (e *entry[T]) GetObjectMeta() metav1.Object {
	return &metav1.ObjectMeta{Namespace: e.name.Namespace, Name: e.name.Name, ResourceVersion: e.version}
}

// toEntry makes a transform of keep. An informer may give a transform its own result again.
func toEntry[O, T any, P Object[O]](keep func(P) (T, bool)) func(runtime.Object) (runtime.Object, error) {
	return func(object runtime.Object) (runtime.Object, error) {
		switch object := object.(type) {
		case *entry[T]:
			return object, nil
		case P:
			object.SetNamespace(unique.Make(object.GetNamespace()).Value())
			e := &entry[T]{name: cache.MetaObjectToName(object), version: object.GetResourceVersion()}
			if item, ok := keep(object); ok {
				e.item, e.kept = item, true
			}
			return e, nil
		default:
			return nil, fmt.Errorf("got a %T in place of a %T", object, P(nil))
		}
	}
}

// keptEntry returns what an informer has handed out, if that is an entry with an item.
func keptEntry[T any](object any) (*entry[T], bool) {
	e, ok := object.(*entry[T])
	return e, ok && e.kept
}

func itemsOf[T any](objects ...any) []T {
	items := make([]T, 0, len(objects))
	for _, object := range objects {
		if e, ok := keptEntry[T](object); ok {
			items = append(items, e.item)
		}
	}
	return items
}
