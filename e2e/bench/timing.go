package main

import (
	"cmp"
	"context"
	"slices"
	"time"
)

func timed(do func() error) (time.Duration, error) {
	start := time.Now()
	err := do()
	return time.Since(start), err
}

func sleep(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

// percentile is by nearest rank, and zero of no values.
func percentile[T cmp.Ordered](values []T, rank int) (at T) {
	if len(values) == 0 {
		return at
	}
	return slices.Sorted(slices.Values(values))[(len(values)*rank+99)/100-1]
}

// times are several measurements of one thing.
type times []time.Duration

func (t times) median() time.Duration { return percentile(t, 50) }
func (t times) p95() time.Duration    { return percentile(t, 95) }
