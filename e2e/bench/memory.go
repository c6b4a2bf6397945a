package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/wait"
)

// residentMiB asks Linux, since a scrape would itself take memory.
func (b *bench) residentMiB() (int, error) {
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", b.server.PID()))
	if err != nil {
		return 0, err
	}
	var mapped, resident int
	_, err = fmt.Sscan(string(statm), &mapped, &resident)
	return resident * os.Getpagesize() >> 20, err
}

// withPeak raises peak to the most memory that Allot has while something is done.
func (b *bench) withPeak(ctx context.Context, peak *int, do func() error) error {
	watching, cancel := context.WithCancel(ctx)
	var watcher errgroup.Group
	watcher.Go(func() (err error) {
		wait.UntilWithContext(watching, func(context.Context) {
			var now int
			now, err = b.residentMiB()
			*peak = max(*peak, now)
		}, 250*time.Millisecond)
		return err
	})
	err := do()
	cancel()
	return errors.Join(err, watcher.Wait())
}

// heapProfiles is how many are taken in a soak.
const heapProfiles = 15

// soakFigures is how Allot did under a long load.
type soakFigures struct {
	window
	crowdFigures
	p95     time.Duration
	peakMiB int
	// heapsMiB has the live heap of each profile.
	heapsMiB []int
	scrapes  times
}

// thirds returns the median live heap in the first third of the soak, and in the last.
func (s soakFigures) thirds() (first, last int) {
	third := len(s.heapsMiB) / 3
	return percentile(s.heapsMiB[:third], 50), percentile(s.heapsMiB[len(s.heapsMiB)-third:], 50)
}

// measureSoak has the crowd browse, and Prometheus scrape, for a long time.
func (b *bench) measureSoak(ctx context.Context, f *figures) error {
	before, err := b.tally(ctx, b.lag)
	if err != nil {
		return err
	}
	err = b.withPeak(ctx, &f.soak.peakMiB, func() error {
		var group errgroup.Group
		group.Go(func() error { return b.watchHeap(ctx, &f.soak) })
		group.Go(func() error { return b.scrape(ctx, &f.soak) })
		f.soak.p95 = b.browse(ctx, b.visitors, readingTime, b.soak, 0, &f.soak.crowdFigures).p95()
		return group.Wait()
	})
	after, tallyErr := b.tally(ctx, b.lag)
	if tallyErr == nil {
		f.soak.window = after.since(before)
	}
	return errors.Join(err, tallyErr)
}

func (b *bench) watchHeap(ctx context.Context, f *soakFigures) error {
	for i := range heapProfiles {
		sleep(ctx, b.soak/heapProfiles)
		live, err := b.saveHeapProfile(ctx, fmt.Sprintf("soak-%02d", i+1))
		resident, residentErr := b.residentMiB()
		if err := errors.Join(err, residentErr); err != nil {
			return err
		}
		f.heapsMiB = append(f.heapsMiB, live)
		log.Printf("profile %d of %d: %d MiB live, %d MiB resident", i+1, heapProfiles, live, resident)
	}
	return nil
}

func (b *bench) scrape(ctx context.Context, f *soakFigures) error {
	scraping, cancel := context.WithTimeout(ctx, b.soak)
	defer cancel()
	for ; scraping.Err() == nil; sleep(scraping, time.Minute) {
		took, err := timed(func() error {
			_, err := b.getMetrics(ctx, "/metrics")
			return err
		})
		if err != nil {
			return err
		}
		f.scrapes = append(f.scrapes, took)
	}
	return nil
}
