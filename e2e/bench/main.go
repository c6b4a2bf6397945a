// Bench measures Allot on a cluster at Kubernetes' own limits and on one of a
// tenth of that size, and prints the tables that docs/performance.md holds.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/allot-project/allot/e2e/repo"
)

// allRuns is in the order that they are made in. The full size comes last, because it ends in the soak.
var allRuns = []string{"revisions", "kueue", "tenth", "full"}

// results is what the runs have measured.
type results struct {
	revisionsMB        float64
	kueue, tenth, full figures
}

type options struct {
	effort
	runs         []string
	full, kueued size
}

func main() {
	o := options{effort: effort{rounds: 20, repeat: 8 * time.Second, firstViews: 5, crowd: 6 * time.Second, lag: statisticsLag}}
	runs := flag.String("runs", strings.Join(allRuns, ","), "which runs to make")
	flag.IntVar((*int)(&o.full), "queues", int(fullSize), "the full size: each queue brings 5 nodes, 10 users and 50 jobs")
	flag.IntVar((*int)(&o.kueued), "kueue-queues", 100, "the size of the run with Kueue's controller")
	flag.IntVar(&o.visitors, "users", 200, "how many users browse at once")
	flag.IntVar(&o.repeats, "repeats", 5, "how often the pages and the crowd are timed")
	flag.IntVar(&o.saves, "saves", 20, "how many saves are timed")
	flag.DurationVar(&o.soak, "soak", soakTarget, "how long the users browse the full size in the end, or 0")
	flag.DurationVar(&o.patience, "patience", 10*time.Minute, "how long to wait for a filled cluster to fall quiet")
	flag.Parse()
	o.runs = strings.Split(*runs, ",")
	if err := o.check(); err != nil {
		log.Fatal(err)
	}
	http.DefaultTransport = &http.Transport{MaxIdleConnsPerHost: o.visitors} // each browser keeps its connection

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	r, err := o.measure(ctx)
	stop()
	printTables(os.Stdout, r)
	if err != nil {
		log.Fatal(err)
	}
}

func (o options) sizeOf(run string) size {
	return map[string]size{"kueue": o.kueued, "tenth": o.full / 10, "full": o.full}[run]
}

func (o options) check() error {
	const smallest = 4
	if o.visitors < 1 || o.repeats < 1 {
		return errors.New("-users and -repeats must be at least 1")
	}
	for _, run := range o.runs {
		switch s := o.sizeOf(run); {
		case !slices.Contains(allRuns, run):
			return fmt.Errorf("-runs has %q, which is none of %s", run, strings.Join(allRuns, ", "))
		case run == "revisions":
		case s < smallest:
			return fmt.Errorf("the run %q would have %d queues, and needs %d", run, s, smallest)
		case run != "kueue" && o.visitors > int(s)*membersPerQueue:
			return fmt.Errorf("-users is more than the %d that the run %q has", int(s)*membersPerQueue, run)
		}
	}
	return nil
}

// measure goes on after a run that fails.
func (o options) measure(ctx context.Context) (r results, failures error) {
	for _, run := range allRuns {
		if !slices.Contains(o.runs, run) || ctx.Err() != nil {
			continue
		}
		b := &bench{size: o.sizeOf(run), effort: o.effort, profiles: repo.Path("e2e/artifacts/bench/" + run)}
		err := os.RemoveAll(b.profiles)
		failures = errors.Join(failures, err)
		switch run {
		case "revisions":
			r.revisionsMB, err = measureRevisions(ctx)
		case "kueue":
			b.realKueue, b.visitors = true, 0
			r.kueue, err = b.measure(ctx, os.Stdout)
		case "tenth":
			b.soak = 0
			r.tenth, err = b.measure(ctx, os.Stdout)
		case "full":
			r.full, err = b.measure(ctx, os.Stdout)
		}
		failures = errors.Join(failures, err)
	}
	return r, failures
}
