package slurm

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

const (
	historyRest = 3 * time.Second
	// accountingLag is how far back each read starts, since slurmctld sends its rows late, and clocks differ.
	accountingLag = 5 * time.Minute
	// A backlog is read in spans of time, which grow while they have few rows.
	shortestSpan, longestSpan = 15 * time.Minute, 90 * 24 * time.Hour
	fewRows                   = 1000
	// mostUnkept is where reading pauses until the worker has taken what there is.
	mostUnkept = 20_000
	// longestFilter is below the size that one argument can have.
	longestFilter = 100_000
)

// history reads the ends of attempts from accounting.
type history struct {
	cluster.Poller[progress]

	mu sync.Mutex
	// since and places are what Exits has asked for, and unkept is what it has yet to hand on.
	since  time.Time
	places map[string]place
	unkept []departure

	// The rest belongs to advance. What ended before from has been read.
	from time.Time
	// outage is where reading stood when it began to fail, and failed when it last did.
	outage, failed time.Time
	span           time.Duration
	found          int
	seen           map[sighting]bool
	// undecided were interrupted, and Slurm is still cleaning up after them.
	undecided []attempt
}

// progress is how many ends have been found, and whether that is all but the latest.
type progress struct {
	found    int
	complete bool
}

// sighting names a row. Slurm rewrites one when a finished job is requeued, and fills it in if the end arrived before the start.
type sighting struct {
	submission
	state, hosts string
	end          time.Time
}

// Exits hands on what has been read in the background, and runs no command itself.
func (s *Scheduler) Exits(_ context.Context, state *domain.State, since time.Time, keep func([]domain.Exit) error) error {
	h := &s.history
	read, readErr := h.Snapshot() // before unkept, which then has all that this read found
	h.mu.Lock()
	h.since, h.places = since, placesOf(state)
	unkept := h.unkept
	h.mu.Unlock()

	// An exit waits until Jobs no longer shows its attempt, which would seem to have come back.
	shown := map[submission]bool{}
	if jobs := s.shown.Load(); jobs != nil && len(unkept) > 0 {
		for _, j := range *jobs {
			shown[j.submission()] = true
		}
	}
	var exits []domain.Exit
	var later []departure
	for _, d := range unkept {
		if shown[d.submission()] {
			later = append(later, d)
		} else if exit, isOurs := d.in(state); isOurs {
			exits = append(exits, exit)
		}
	}
	if len(exits) > 0 {
		if err := keep(exits); err != nil {
			return err
		}
	}
	h.mu.Lock()
	h.unkept = append(later, h.unkept[len(unkept):]...)
	h.mu.Unlock()

	if readErr == nil && (!read.complete || slices.ContainsFunc(later, departure.isOverdue)) {
		return cluster.ErrNotSynced
	}
	return readErr
}

// isOverdue reports whether the attempt ended so long ago that the worker takes it to have been told.
func (a attempt) isOverdue() bool { return time.Since(a.end) > accountingLag }

// advance reads on until the present, or until much is waiting for the worker.
func (h *history) advance(ctx context.Context, run runner, o *origins) (progress, error) {
	for {
		h.mu.Lock()
		since, places, unkept := h.since, h.places, len(h.unkept)
		h.mu.Unlock()
		if len(places) == 0 || unkept >= mostUnkept {
			return progress{h.found, places != nil && len(places) == 0}, nil // places is nil until Exits has asked
		}
		now := time.Now()
		if h.seen == nil {
			// sacct takes no time near 1970, and Slurm has no older job than itself.
			h.from, h.span, h.seen = time.Unix(max(min(since.Unix(), now.Unix()), 1e9), 0), shortestSpan, map[sighting]bool{}
		}
		to := h.from.Add(h.span)
		caughtUp := to.After(now)
		if caughtUp {
			to = now.Add(accountingLag)
		}
		rows, err := h.readSpan(ctx, run, o, places, to)
		if err != nil {
			h.outage, h.failed, h.span = cmp.Or(h.outage, h.from), now, max(h.span/4, shortestSpan)
			return progress{found: h.found}, err
		}
		if rows < fewRows {
			h.span = min(2*h.span, longestSpan)
		}

		if settled := now.Add(-accountingLag); settled.Before(to) {
			to = settled
		}
		if to.After(h.from) {
			h.from = to
		}
		complete := h.outage.IsZero() && !slices.ContainsFunc(h.undecided, attempt.isOverdue)
		// After an outage slurmctld sends what it has saved up, so that stretch is read once more.
		if caughtUp && !h.outage.IsZero() && now.Sub(h.failed) > accountingLag {
			h.from, h.outage = h.outage, time.Time{}
		}
		maps.DeleteFunc(h.seen, func(s sighting, _ bool) bool { return s.end.Unix() < h.from.Unix() })
		if caughtUp {
			return progress{h.found, complete}, nil
		}
	}
}

// readSpan queues the attempts that ended between from and to and are new. It returns how many rows it read.
func (h *history) readSpan(ctx context.Context, run runner, o *origins, places map[string]place, to time.Time) (int, error) {
	filters := endedBetween(h.from, to)
	if accounts := strings.Join(domain.SortedNames(places), ","); len(accounts) < longestFilter {
		filters = append(filters, "--accounts="+accounts)
	}
	rows, err := readAttempts(ctx, run, attemptColumns, filters...)
	if err != nil {
		return 0, err
	}
	fresh := slices.DeleteFunc(slices.Clone(rows), func(a attempt) bool {
		_, isOurs := places[a.account]
		return !isOurs || h.seen[a.sighting()]
	})
	departures, undecided, err := explainEnds(ctx, run, o, slices.Concat(h.undecided, fresh))
	if err != nil {
		return 0, err
	}
	for _, a := range fresh {
		h.seen[a.sighting()] = true
	}
	h.undecided, h.found = undecided, h.found+len(departures)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.unkept = append(h.unkept, departures...)
	return len(rows), nil
}

func (a attempt) sighting() sighting { return sighting{a.submission(), a.state, a.hosts, a.end} }
