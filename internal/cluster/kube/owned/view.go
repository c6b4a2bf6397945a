package owned

import (
	"maps"

	"github.com/allot-project/allot/internal/cluster"
)

// WithView makes [Mirror.Update] work. It comes before Run.
func (m *Mirror[T]) WithView() *Mirror[T] {
	m.cache.KeepJournal()
	return m
}

// Update makes the mirror's one view hold what a snapshot would, at the cost of what has changed.
// The view may have objects of other kinds. changed is told of each change, with a zero item for a missing one.
func (m *Mirror[T]) Update(view map[Key]T, changed func(k Key, before, after T)) error {
	var none T
	changes, anew, err := m.cache.TakeChanges()
	if (anew || err != nil) && m.inView {
		maps.DeleteFunc(view, func(k Key, before T) bool {
			if k.Kind == m.kind {
				changed(k, before, none)
			}
			return k.Kind == m.kind
		})
	}
	m.inView = err == nil
	for name, change := range changes {
		k := Key{Kind: m.kind, Namespace: name.Namespace, Name: name.Name}
		if change.Kept && (m.isOver == nil || !m.isOver(change.Item)) {
			changed(k, view[k], change.Item)
			view[k] = change.Item
		} else {
			changed(k, view[k], none)
			delete(view, k)
		}
	}
	return err
}

// WithView makes [Mirrors.Update] work. It comes after the mirrors are added, and before Run.
func (ms Mirrors) WithView() {
	for _, m := range ms {
		m.WithView()
	}
}

// Update is [Mirror.Update] for every kind. It returns why each kind that is left out is.
func (ms Mirrors) Update(view Copies, changed func(k Key, before, after *Packed)) (failures map[*Kind]error, err error) {
	if ms.isStarting() {
		return nil, cluster.ErrNotSynced
	}
	failures = map[*Kind]error{}
	for k, m := range ms {
		failures[k] = m.Update(view, changed)
	}
	return failures, nil
}
