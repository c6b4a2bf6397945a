package timed

import (
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// Timetable is how some time plans stand at one moment.
type Timetable struct {
	Entries []TimetableEntry
	// Next is the coming switch of each time plan that is not paused, the soonest first.
	Next []Switch
}

// TimetableEntry is how one time plan stands.
type TimetableEntry struct {
	TimePlan
	// InForce says what is so, not what should be: a switch may be refused.
	InForce  bool
	Refusals []SwitchRefusal
	// Turn is the present turn or, failing that, the next.
	Turn domain.Interval
	// Lost are its allocations that were deleted or moved away.
	Lost   []domain.Part
	Values []TimetableValue
}

// TimetableValue is one setting of a time plan, with and without it.
type TimetableValue struct {
	Setting       Setting
	Usual, During SettingValue
	// Edited is set if someone changed the setting during the present turn.
	Edited bool
}

// At is when the switch is due.
func (s Switch) At() time.Time {
	if s.Ends {
		return s.Until
	}
	return s.From
}

// Timetable works out how the time plans stand.
func (o Overlay) Timetable(plan domain.Plan, timePlans []TimePlan, now time.Time) Timetable {
	var table Timetable
	for _, p := range timePlans {
		turn := p.Turn(now)
		active, inForce := o.Find(p.Source())
		entry := TimetableEntry{
			TimePlan: p, InForce: inForce, Refusals: o.RefusalsOf(p.Source()), Turn: turn.Interval,
			Lost: slices.DeleteFunc(p.Parts(), func(part domain.Part) bool { return p.Reaches(plan, part) }),
		}
		for _, override := range p.Applicable(plan) {
			s := override.Setting
			usual, displaced := o.LastingValue(s)
			if !displaced {
				usual, _ = ValueOf(plan, s)
			}
			entry.Values = append(entry.Values, TimetableValue{s, usual, override.Value, slices.Contains(active.Edited, s)})
		}
		table.Entries = append(table.Entries, entry)
		if !p.Paused {
			table.Next = append(table.Next, Switch{Temporary: turn, Ends: turn.Covers(now)})
		}
	}
	slices.SortStableFunc(table.Next, func(a, b Switch) int { return a.At().Compare(b.At()) })
	return table
}

// TemporaryValue is a setting that is overridden now.
type TemporaryValue struct {
	Setting    Setting
	Now, Usual SettingValue
	// By is what overrides it, the lowest first. A time plan that the reader may not see has no Name.
	By []Temporary
}

// InForce lists the overridden settings of the tenants and queues that the user administers. Budgets have pages of their own.
func (o Overlay) InForce(access domain.Access, timePlans []TimePlan) []TemporaryValue {
	var values []TemporaryValue
	for _, d := range o.Displaced {
		if h := d.Setting.Holder; d.Setting.ofBudget() || !access.Manages(h) && (h.IsQueue() || !access.Sees(h)) {
			continue
		}
		value := TemporaryValue{Setting: d.Setting, Now: d.Written, Usual: d.Lasting}
		for _, t := range o.Active {
			if t.overrides(d.Setting) {
				t.Until = o.EndOf(t)
				if _, err := FindTimePlan(access, timePlans, t.Source.TimePlan); err != nil {
					t.Name = ""
				}
				value.By = append(value.By, t)
			}
		}
		values = append(values, value)
	}
	return values
}
