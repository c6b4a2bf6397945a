package domain

import "sync"

// Memo returns a function that works something out once for each state, however
// many pages ask. What it returns is shared, so it must not be modified, and it
// must not depend on the status in State.Cluster, which moves by itself.
func Memo[T any](derive func(*State) T) func(*State) T {
	key := &derive
	return func(s *State) T { return recall(s.memos, key, s) }
}

// PlanMemo is Memo for what follows from the plan alone. It lasts while nodes and jobs change.
func PlanMemo[T any](derive func(Plan) T) func(*State) T {
	key := &derive
	return func(s *State) T { return recall(s.planMemos, key, s.Plan) }
}

// LineMemo returns a function that makes one value for a state and all that are made from it.
// It is for a cache that finds out by itself what has changed, and that guards itself.
func LineMemo[T any](create func() T) func(*State) T {
	derive := func(struct{}) T { return create() }
	return func(s *State) T { return recall(s.lineMemos, &derive, struct{}{}) }
}

// QueueMemo is Memo for what follows from one queue's work alone. It lasts until one of the queue's jobs changes.
func QueueMemo[T any](derive func([]Work) T) func(s *State, queue string) T {
	key := &derive
	return func(s *State, queue string) T {
		if q := s.Uses.byQueue[queue]; q != nil {
			return recall(&q.memos, key, q.work)
		}
		return derive(nil)
	}
}

// PoolMemo is Memo for what follows from a pool's nodes alone. It lasts until one of them changes.
func PoolMemo[T any](derive func(*PoolCapacity) T) func(*PoolCapacity) T {
	key := &derive
	return func(p *PoolCapacity) T { return recall(p.memos, key, p) }
}

// HardwareMemo is PoolMemo for what does not depend on the nodes' Used and Pods. It lasts while jobs start and end.
func HardwareMemo[T any](derive func(*PoolCapacity) T) func(*PoolCapacity) T {
	key := &derive
	return func(p *PoolCapacity) T { return recall(p.hardwareMemos, key, p) }
}

func recall[In, Out any](memos *sync.Map, derive *func(In) Out, in In) Out {
	if memos == nil {
		return (*derive)(in)
	}
	entry, known := memos.Load(derive)
	if !known {
		entry, _ = memos.LoadOrStore(derive, once(*derive, in))
	}
	return entry.(func() Out)() //nolint:errcheck,forcetypeassert // stored just above
}

func once[In, Out any](derive func(In) Out, in In) func() Out {
	return sync.OnceValue(func() Out { return derive(in) })
}
