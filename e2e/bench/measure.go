package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
)

// effort is how often and how long things are measured.
type effort struct {
	// visitors is how many users browse at once.
	visitors int
	// repeats is how often pages and the crowd are timed. A repeat of the pages has at least so many rounds, and lasts at least so long.
	repeats, rounds int
	repeat          time.Duration
	// firstViews is for each page.
	firstViews, saves int
	// crowd is the length of each of its repeats, and a soak of none is left out.
	crowd, soak time.Duration
	// lag is how long to wait for PostgreSQL's counts. Without it, no sample of usage is waited for either.
	lag time.Duration
	// patience is how long Allot and Kueue get to fall quiet.
	patience time.Duration
}

// figures is all that is measured at one size. What has not been is zero.
type figures struct {
	size size
	// jobs counts them by state, as Allot has them.
	jobs     map[domain.JobState]int
	capacity time.Duration
	pages    []pageFigures
	// A save ends in the ClusterQueue, and an admission in the Workload.
	saves, admissions times
	crowd             crowdFigures
	soak              soakFigures

	// idle is while nothing changes, and busy while jobs do.
	idle, busy                    window
	idleMiB, idleHeapMiB, busyMiB int
}

const (
	// longestStep ends a measurement that hangs.
	longestStep = 15 * time.Minute
	soaking     = "soaking"
)

type step struct {
	name string
	do   func(context.Context) error
}

// measure prints each figure as soon as it has it. Once the cluster is ready, a step that fails costs only its own.
func (b *bench) measure(ctx context.Context, out io.Writer) (f figures, err error) {
	defer func() { err = errors.Join(err, b.stop()) }()
	f.size = b.size
	run := func(ctx context.Context, s step) error {
		log.Printf("%d queues: %s", b.size, s.name)
		err := s.do(ctx)
		if err != nil {
			err = fmt.Errorf("%d queues: %s: %w", b.size, s.name, err)
			log.Print(err)
		}
		return err
	}
	for _, s := range b.preparation(&f) {
		if err := run(ctx, s); err != nil {
			return f, err
		}
	}
	printed := map[string]bool{}
	for _, s := range b.measurements(&f) {
		limit := longestStep
		if s.name == soaking {
			limit += b.soak
		}
		bounded, cancel := context.WithTimeout(ctx, limit)
		err = errors.Join(err, run(bounded, s))
		cancel()
		if printNew(out, f, printed); ctx.Err() != nil {
			break
		}
	}
	if failed := b.failedChanges.Load(); failed > 0 {
		err = errors.Join(err, fmt.Errorf("%d changes of jobs failed", failed))
	}
	return f, err
}

func (b *bench) preparation(f *figures) []step {
	return []step{
		{"starting the servers", b.start},
		{"installing Kueue", b.startKueue},
		{"creating the nodes", b.fillNodes},
		{"adding the cluster", b.connect},
		{"signing users in", b.addVisitors},
		{"enforcing the plan", b.enforcePlan},
		{"adding the jobs and the history", b.fill},
		{"waiting for Allot to read them", b.settle},
		{"reading its state", func(ctx context.Context) error { return b.readState(ctx, f) }},
	}
}

func (b *bench) measurements(f *figures) []step {
	profiled := func(name string, measure func(context.Context, *figures) error) step {
		return step{"timing " + name, func(ctx context.Context) error {
			return b.withCPUProfile(name, func() error { return b.withPeak(ctx, &f.busyMiB, func() error { return measure(ctx, f) }) })
		}}
	}
	if b.realKueue {
		return []step{profiled("admissions", b.measureAdmissions)}
	}
	var quiet tally
	steps := []step{
		{"watching nothing change", func(ctx context.Context) (err error) {
			quiet, err = b.measureIdle(ctx, f)
			b.startChurn(context.WithoutCancel(ctx))
			return err
		}},
		profiled("pages", b.measurePages),
		profiled("first-views", b.measureFirstViews),
		profiled("saves", b.measureSaves),
		profiled("crowd", b.measureCrowd),
		{"counting rows", func(ctx context.Context) error {
			now, err := b.tally(ctx, b.lag)
			if err == nil && !quiet.at.IsZero() {
				f.busy = now.since(quiet)
			}
			_, heapErr := b.saveHeapProfile(ctx, "busy")
			return errors.Join(err, heapErr)
		}},
		{"timing the full lists", func(ctx context.Context) error { return b.measureFullLists(ctx, f) }},
	}
	if b.soak > 0 {
		steps = append(steps, step{soaking, func(ctx context.Context) error { return b.measureSoak(ctx, f) }})
	}
	return steps
}

// readState notes what Allot has made of the cluster.
func (b *bench) readState(ctx context.Context, f *figures) error {
	state, err := b.store.State(ctx, clusterName)
	if err != nil {
		return err
	}
	f.jobs = map[domain.JobState]int{}
	for i := range state.Jobs {
		if f.jobs[state.Jobs[i].State()]++; state.Jobs[i].Name == jobName(0) {
			b.pages = pagesToTime(state.Jobs[i].Key())
		}
	}
	f.pages = listOf(len(b.pages), func(i int) pageFigures { return pageFigures{page: b.pages[i]} })
	f.capacity = time.Duration(testing.Benchmark(func(t *testing.B) {
		for t.Loop() {
			domain.NewCapacity(state.Plan, state.Inventory)
		}
	}).NsPerOp())
	return nil
}

// measureIdle watches until a sample of usage has been taken, and returns the tally at its end.
func (b *bench) measureIdle(ctx context.Context, f *figures) (after tally, err error) {
	// The first sample that has all jobs is not an idle one.
	if err := b.awaitSample(ctx, b.jobsRead.Add(report.SampleInterval)); err != nil {
		return after, err
	}
	before, err := b.tally(ctx, statisticsLag) // whatever the effort, lest the filling be counted
	if err != nil {
		return after, err
	}
	if err := b.awaitSample(ctx, before.sampled); err != nil {
		return after, err
	}
	if after, err = b.tally(ctx, b.lag); err != nil {
		return tally{}, err
	}
	f.idle = after.since(before)
	if f.idleMiB, err = b.residentMiB(); err == nil {
		f.idleHeapMiB, err = b.saveHeapProfile(ctx, "idle")
	}
	return after, err
}

// awaitSample waits for a sample of usage that ends after a time.
func (b *bench) awaitSample(ctx context.Context, after time.Time) error {
	return wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		sampled, err := b.lastSample(ctx)
		return b.lag == 0 || sampled.After(after), err
	})
}

// pageNamed is zero for a run that did not get so far.
func (f figures) pageNamed(name string) pageFigures {
	if i := slices.IndexFunc(f.pages, func(p pageFigures) bool { return p.name == name }); i >= 0 {
		return f.pages[i]
	}
	return pageFigures{}
}
