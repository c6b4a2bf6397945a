package informer

import (
	"sync"

	"k8s.io/client-go/tools/cache"
)

// Change is what an object has come to. Item is zero unless Kept is set.
type Change[T any] struct {
	Item T
	Kept bool
}

// journal has what one informer has heard and its reader has yet to take, beginning with its list.
type journal[T any] struct {
	mu      sync.Mutex
	pending map[cache.ObjectName]Change[T]
	taken   bool
}

// note takes an object's entries from before and after. Either may be nil, and so may the journal.
func (j *journal[T]) note(before, after any) {
	if j == nil {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.pending == nil {
		j.pending = map[cache.ObjectName]Change[T]{}
	}
	if e, ok := keptEntry[T](after); ok {
		j.pending[e.name] = Change[T]{e.item, true}
	} else if e, ok := keptEntry[T](before); ok && j.taken {
		j.pending[e.name] = Change[T]{}
	} else if ok {
		delete(j.pending, e.name)
	}
}

// KeepJournal makes [Cache.TakeChanges] work. It comes before [Cache.Run].
func (c *Cache[T]) KeepJournal() { c.journals = true }

// TakeChanges returns what has changed since its last call, so that one reader can follow a large cache
// without going through it. If anew is set, they are all there is. Either way they end at one moment.
func (c *Cache[T]) TakeChanges() (changes map[cache.ObjectName]Change[T], anew bool, err error) {
	now := c.state.Load()
	if now.err != nil {
		return nil, false, now.err
	}
	j := now.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	changes, anew = j.pending, !j.taken
	j.pending, j.taken = nil, true
	return changes, anew, nil
}
