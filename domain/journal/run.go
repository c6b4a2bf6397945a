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
	return domain.Interval{From: stay.From, Until: domain.Later(stay.From, until)}
}

// Placed is when the run's first pod got a node, and zero if none did.
func (r Run) Placed() time.Time {
	if len(r.Stays) == 0 {
		return time.Time{}
	}
	return r.Stays[0].From
}

func (r *Run) close(at time.Time) { r.Until = domain.Later(at, r.Admitted) }

// place ends the stays of pods that have left their nodes, and begins those of pods that are new there.
func (r *Run) place(s *domain.State, job domain.Job, m Moment) {
	type place struct{ node, pool string }
	arrived := make(map[place]domain.Placed, len(job.Placed))
	for _, p := range job.Placed {
		arrived[place{p.Node, p.Pool}] = p
	}
	from := domain.Later(m.Now, r.Placed())
	if len(r.Stays) == 0 {
		from = job.WaitEnded()
	}
	for i := range r.Stays {
		stay := &r.Stays[i]
		if !stay.Until.IsZero() {
			continue
		}
		here := place{stay.Node, stay.Pool}
		if now := arrived[here]; now.Pods == stay.Pods && maps.Equal(now.Requests, stay.Requests) {
			delete(arrived, here)
		} else {
			stay.Until = m.Since
		}
	}
	r.begin(s, domain.Keep(job.Placed, func(p domain.Placed) bool {
		_, isNew := arrived[place{p.Node, p.Pool}]
		return isNew
	}), from)
	if len(r.Stays) > maxStays+8*len(job.Placed) {
		r.condense()
	}
}

// maxStays bounds a run whose pods come and go by the thousand, beside what its nodes need.
const maxStays = 200

// condense joins the stays that are over into one for each node. That has their mean size, so the hours stay what they were.
func (r *Run) condense() {
	byNode := map[string][]Stay{}
	r.Stays = slices.DeleteFunc(r.Stays, func(stay Stay) bool {
		if !stay.Until.IsZero() {
			byNode[stay.Node+" "+stay.Pool] = append(byNode[stay.Node+" "+stay.Pool], stay)
		}
		return !stay.Until.IsZero()
	})
	for _, node := range domain.SortedNames(byNode) {
		r.Stays = append(r.Stays, meanOf(byNode[node]))
	}
	slices.SortStableFunc(r.Stays, func(a, b Stay) int { return a.From.Compare(b.From) })
}

func meanOf(stays []Stay) Stay {
	mean := Stay{Placed: stays[0].Placed, Cards: map[string]domain.Amount{}, From: stays[0].From, Until: domain.Later(stays[0].From, stays[len(stays)-1].Until)}
	mean.Requests = domain.Amounts{}
	whole := domain.Amount(max(mean.Until.Sub(mean.From), 1))
	for _, stay := range stays {
		part := domain.Amount(max(stay.Until.Sub(stay.From), 0))
		mean.Pods = max(mean.Pods, stay.Pods)
		for model, millionths := range stay.Cards {
			mean.Cards[model] = mean.Cards[model].Plus(millionths.Scale(part, whole))
		}
		for resource, amount := range stay.Requests {
			mean.Requests[resource] = mean.Requests[resource].Plus(amount.Scale(part, whole))
		}
	}
	return mean
}

func (r *Run) begin(s *domain.State, placed []domain.Placed, from time.Time) {
	for _, p := range placed {
		r.Stays = append(r.Stays, Stay{Placed: p, Cards: report.CardsOf(s, p), From: from})
	}
}

// addUnseen adds the pods that no sighting showed, as far as the job lacked any. They came no earlier than the last that one did show.
func (r *Run) addUnseen(s *domain.State, job domain.Job) {
	if len(r.Stays) == 0 {
		r.begin(s, job.Placed, job.WaitEnded())
		return
	}
	lacking, seen := job.Pods, map[string]domain.Amount{}
	for _, stay := range r.Stays {
		lacking, seen[stay.Node] = lacking.Minus(stay.Pods.Minus(seen[stay.Node])), max(seen[stay.Node], stay.Pods)
	}
	for _, p := range job.Placed {
		if seen[p.Node] == 0 && p.Pods <= lacking {
			lacking -= p.Pods
			r.begin(s, []domain.Placed{p}, r.Stays[len(r.Stays)-1].From)
		}
	}
}

// finish takes the cluster's word for the end of the run.
func (r *Run) finish(s *domain.State, exit domain.Exit, at time.Time) {
	r.addUnseen(s, exit.Job)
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
