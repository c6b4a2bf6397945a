package timed

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
)

// Switch is the beginning or the end of a Temporary.
type Switch struct {
	Temporary
	Ends bool
}

// SwitchRefusal is a switch that is due, and that the rules do not allow.
type SwitchRefusal struct {
	Source TemporarySource `json:"source"`
	Ends   bool            `json:"ends,omitempty"`
	Reason string          `json:"reason"`
}

// RefusalsOf returns why a source is not as it should be by now.
func (o Overlay) RefusalsOf(source TemporarySource) []SwitchRefusal {
	return slices.DeleteFunc(slices.Clone(o.Refusals), func(r SwitchRefusal) bool { return r.Source != source })
}

// String reads as "time plan `nights`" or "the grant of request 12".
func (t Temporary) String() string {
	if t.Source.Request != 0 {
		return fmt.Sprintf("the grant of request %d", t.Source.Request)
	}
	return "time plan " + domain.Quote(t.Name)
}

// Due compares what is in force with what should be. It does not ask what
// happened in between, so it is right after any downtime.
func (o Overlay) Due(timePlans []TimePlan, now time.Time) []Switch {
	var ends, beginnings []Switch
	current := map[TemporarySource]bool{}
	for _, p := range timePlans {
		turn := p.Turn(now)
		if p.Paused || !turn.Covers(now) {
			continue
		}
		if active, ok := o.Find(turn.Source); ok && active.Version == turn.Version && active.From.Equal(turn.From) {
			current[turn.Source] = true
		} else {
			beginnings = append(beginnings, Switch{Temporary: turn})
		}
	}
	for _, t := range o.Active {
		if t.Source.Request != 0 && !now.Before(t.Until) || t.Source.TimePlan != 0 && !current[t.Source] {
			ends = append(ends, Switch{Temporary: t, Ends: true})
		}
	}
	return append(ends, beginnings...)
}

// Settlement is a plan and its overlay after the switches that were due.
type Settlement struct {
	Plan    domain.Plan
	Overlay Overlay
	// Made are the switches that took effect. The others are in Overlay.Refusals.
	Made []Switch

	state     *domain.State
	timePlans map[int64]TimePlan
	// partly are grants of which only some settings could be taken back.
	partly []Temporary
}

// Settle makes the switches that are due. It tries all at once, since one may
// make room for another; failing that, as many as the rules allow one by one.
func Settle(state *domain.State, overlay Overlay, timePlans []TimePlan, now time.Time) Settlement {
	s := Settlement{Plan: state.Plan, Overlay: overlay.Clone(), state: state, timePlans: map[int64]TimePlan{}}
	for _, p := range timePlans {
		s.timePlans[p.ID] = p
	}
	due := overlay.Due(timePlans, now)
	s.Overlay.Refusals = nil
	if len(due) > 0 && s.make(due...) == nil {
		due = s.Overlay.Due(timePlans, now) // access that has ended takes the user's other grants with it
	}

	var refusals []SwitchRefusal
	for progress := true; progress; due = s.Overlay.Due(timePlans, now) {
		progress, refusals = false, nil
		for _, next := range due {
			if err := s.make(next); err != nil {
				refusals = append(refusals, SwitchRefusal{Source: next.Source, Ends: next.Ends, Reason: err.Error()})
			} else {
				progress = true
			}
		}
	}
	s.Overlay.Refusals = refusals
	for _, next := range due {
		if next.Source.Request != 0 {
			s.releaseEach(next.Temporary)
		}
	}
	return s
}

func (s *Settlement) make(switches ...Switch) error {
	err := s.attempt(func(plan domain.Plan, o *Overlay) {
		for _, next := range switches {
			if next.Ends {
				o.End(plan, next.Source)
			} else {
				next.Overrides = s.timePlans[next.Source.TimePlan].Applicable(plan)
				o.Begin(plan, next.Temporary)
			}
		}
	})
	if err == nil {
		s.Made = append(s.Made, switches...)
	}
	return err
}

// releaseEach takes back what it can of a grant that cannot end as a whole.
func (s *Settlement) releaseEach(grant Temporary) {
	released := false
	for _, override := range grant.Overrides {
		if s.attempt(func(plan domain.Plan, o *Overlay) { o.release(plan, grant.Source, override.Setting) }) == nil {
			released = true
		}
	}
	if released {
		s.partly = append(s.partly, grant)
	}
}

// attempt keeps a change if the rules allow it. No switch adds a member, so they need no roles.
func (s *Settlement) attempt(change func(domain.Plan, *Overlay)) error {
	plan, overlay := s.Plan.Clone(), s.Overlay.Clone()
	change(plan, &overlay)
	err := domain.Check(s.state, plan, nil)
	if err == nil {
		s.Plan, s.Overlay = plan, overlay
	}
	return err
}

// Summary says what was switched, for the revision.
func (s Settlement) Summary() string {
	var parts []string
	for _, made := range s.Made {
		if made.Ends {
			parts = append(parts, made.String()+" ended")
		} else {
			parts = append(parts, made.String()+" began")
		}
	}
	for _, grant := range s.partly {
		parts = append(parts, grant.String()+" ended in part")
	}
	return summarise(parts)
}

func summarise(parts []string) string {
	const most = 6
	switch {
	case len(parts) == 0:
		return ""
	case len(parts) > most:
		parts = append(parts[:most], fmt.Sprintf("and %d more", len(parts)-most))
	}
	return domain.Capitalise(strings.Join(parts, "; "))
}
