package kube

import "k8s.io/utils/lru"

// Sharer lets equal values share their memory, as far as they were seen lately. The values are never modified.
type Sharer[T any] struct{ known *lru.Cache }

// NewSharer returns one that may be used from any goroutine.
func NewSharer[T any]() Sharer[T] { return Sharer[T]{lru.New(4096)} }

// Share returns the first value that came with the key, which must tell all of it.
func (s Sharer[T]) Share(key string, value T) T {
	cached, _ := s.known.Get(key)
	if shared, known := cached.(T); known {
		return shared
	}
	s.known.Add(key, value)
	return value
}

var knownTexts = NewSharer[string]()

// ShareText replaces texts that many objects have, such as a kind or a queue's name, by one copy.
func ShareText(texts ...*string) {
	for _, text := range texts {
		*text = knownTexts.Share(*text, *text)
	}
}
