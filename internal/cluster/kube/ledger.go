package kube

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

const (
	// settleTime lets the watch of pods catch up with the one that has shown an exit.
	settleTime = 500 * time.Millisecond
	// maxEntries bounds a ledger that nobody empties. Beyond it, the older half is dropped.
	maxEntries = 50_000
	// entriesPerCall bounds what is stored at once.
	entriesPerCall = 1000
)

// Ledger keeps what a scheduler's watch has seen of exits, as a T, until a round has told them.
type Ledger[T any] struct {
	noted signal

	mu      sync.Mutex
	entries []ledgerEntry[T]
	// since is that of the first round.
	since *time.Time
}

type ledgerEntry[T any] struct {
	item      T
	at, noted time.Time
}

// NewLedger returns an empty ledger.
func NewLedger[T any]() *Ledger[T] { return &Ledger[T]{noted: newSignal()} }

// Note adds something that happened at a time. It does not block.
func (l *Ledger[T]) Note(at time.Time, item T) {
	l.add(ledgerEntry[T]{item, at, time.Now()})
	l.noted.raise()
}

func (l *Ledger[T]) add(entries ...ledgerEntry[T]) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.entries = append(l.entries, entries...); len(l.entries) > maxEntries {
		slices.SortStableFunc(l.entries, func(a, b ledgerEntry[T]) int { return a.at.Compare(b.at) })
		l.entries = slices.Clone(l.entries[len(l.entries)-maxEntries/2:])
	}
}

// Watch calls changed whenever Tell has more to tell, until ctx ends.
func (l *Ledger[T]) Watch(ctx context.Context, changed func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-l.noted:
		}
		if sleep(ctx, settleTime) {
			changed()
		}
	}
}

// Tell is the rest of [cluster.Historian]'s Exits, given what makes exits of an entry. What keep refuses stays.
func (l *Ledger[T]) Tell(since time.Time, exitsOf func(at time.Time, item T) []domain.Exit, keep func([]domain.Exit) error) error {
	for due := l.takeDue(since, time.Now()); len(due) > 0; {
		some := due[:min(len(due), entriesPerCall)]
		var exits []domain.Exit
		for _, e := range some {
			exits = append(exits, exitsOf(e.at, e.item)...)
		}
		if len(exits) > 0 {
			if err := keep(exits); err != nil {
				l.add(due...)
				return err
			}
		}
		due = due[len(some):]
	}
	if l.IsDue() {
		return cluster.ErrNotSynced
	}
	return nil
}

func (l *Ledger[T]) takeDue(since, now time.Time) (due []ledgerEntry[T]) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.since == nil {
		l.since = new(since.Truncate(time.Second)) // as the cluster's times are
	}
	all := l.entries
	l.entries = nil
	for _, e := range all {
		switch {
		case e.at.Before(*l.since):
		case now.Sub(e.noted) < settleTime:
			l.entries = append(l.entries, e)
		default:
			due = append(due, e)
		}
	}
	return due
}

// IsDue reports whether Tell may have anything to tell, which spares most rounds the preparation.
func (l *Ledger[T]) IsDue() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.entries) > 0
}
