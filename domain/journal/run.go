package journal

import (
	"maps"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
)

// Run lasts from a job's admission until it loses its quota or ends.
type Run struct {
	Admitted time.Time `json:"admitted"`
	// Until is zero while it lasts. Told is set if that is the cluster's word, and not just when Allot noticed.
	Until   time.Time                 `json:"until,omitzero"`
	Told    bool                      `json:"told,omitempty"`
	Charged map[string]domain.Amounts `json:"charged,omitempty"`
	// Stays is in order of their beginnings.
	Stays    []Stay           `json:"stays,omitempty"`
	Eviction *domain.Eviction `json:"eviction,omitempty"`
	Words
}

// Stay is a time for which the same pods were on one node.
type Stay struct {
	domain.Placed
	// Cards has the millionths of a card that the pods held, by model.
	Cards map[string]domain.Amount `json:"cards,omitempty"`
	From  time.Time                `json:"from"`
	// Until is zero if it lasts as long as the run.
	Until time.Time `json:"until,omitzero"`
}

// Span returns when one of the run's stays began and ended. One that lasts ends now.
func (r Run) Span(stay Stay, now time.Time) domain.Interval {
	until := now
	if !r.Until.IsZero() {
		until = r.Until
	}
	if !stay.Until.IsZero() && stay.Until.Before(until) {
		until = stay.Until
	}
	return domain.Interval{From: stay.From, Until: later(stay.From, until)}
}

// Placed is when the run's first pod got a node, and zero if none did.
func (r Run) Placed() time.Time {
	if len(r.Stays) == 0 {
		return time.Time{}
	}
	return r.Stays[0].From
}

func (r *Run) close(at time.Time) { r.Until = later(at, r.Admitted) }

// place ends the stays of pods that have left their nodes, and begins those of pods that are new there.
func (r *Run) place(s *domain.State, job domain.Job, m Moment) {
	type place struct{ node, pool string }
	arrived := make(map[place]domain.Placed, len(job.Placed))
	for _, p := range job.Placed {
		arrived[place{p.Node, p.Pool}] = p
	}
	from := later(m.Now, r.Placed())
	if len(r.Stays) == 0 {
		from = job.WaitEnded()
	}
	for i := range r.Stays {
		stay := &r.Stays[i]
		if here := (place{stay.Node, stay.Pool}); !stay.Until.IsZero() {
			continue
		} else if now := arrived[here]; now.Pods == stay.Pods && maps.Equal(now.Requests, stay.Requests) {
			delete(arrived, here)
		} else {
			stay.Until = m.Since
		}
	}
	r.begin(s, slices.DeleteFunc(slices.Clone(job.Placed), func(p domain.Placed) bool {
		_, isNew := arrived[place{p.Node, p.Pool}]
		return !isNew
	}), from)
}

func (r *Run) begin(s *domain.State, placed []domain.Placed, from time.Time) {
	for _, p := range placed {
		r.Stays = append(r.Stays, Stay{Placed: p, Cards: report.CardsOf(s, p), From: from})
	}
}

// finish takes the cluster's word for the end of the run, and for its pods if none was seen.
func (r *Run) finish(s *domain.State, exit domain.Exit, at time.Time) {
	if len(r.Stays) == 0 {
		r.begin(s, exit.Job.Placed, exit.Job.WaitEnded())
	}
	switch {
	case exit.Eviction != nil:
		if r.Eviction == nil || exit.Eviction.By != (domain.JobRef{}) || r.Eviction.By == (domain.JobRef{}) {
			r.Eviction = exit.Eviction
		}
		r.take(exit)
	case r.Eviction != nil:
		return // the job ended some time after this run
	}
	if r.Told = true; r.Until.IsZero() || exit.Outcome != domain.Gone || at.Before(r.Until) {
		r.close(at)
	}
}
