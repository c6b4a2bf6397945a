package domain

import (
	"fmt"
	"maps"
	"slices"
	"time"
	"unicode/utf8"
)

// MaxReasonLength is how many characters someone may write on why they made a change.
const MaxReasonLength = 300

// CheckReason checks the optional text that says why a change was made.
func CheckReason(text string) error {
	if length := utf8.RuneCountInString(text); length > MaxReasonLength {
		return fmt.Errorf("can have at most %d characters; this has %d", MaxReasonLength, length)
	}
	return CheckText(text)
}

// ClockAuthor is the author of the revisions that time plans, ending grants and budgets make.
const ClockAuthor = "Allot"

// Revision is one saved change to a plan.
type Revision struct {
	Number                  int64
	At                      time.Time
	Author, Summary, Reason string
	Delta                   Delta
}

// HistoryEntry is a revision as one reader may see it.
type HistoryEntry struct {
	Number int64
	At     time.Time
	Author string
	// Summary and Reason may name anything, so they are only for those who see the whole change.
	Summary, Reason string
	Differences     []Difference
	// Unlisted counts the differences that Brief has left out.
	Unlisted int
}

// EmptyPlanEntry stands for revision 0, with which every cluster starts. It can be rolled back to like any other.
func EmptyPlanEntry() HistoryEntry {
	return HistoryEntry{Summary: "The empty plan, before the first change"}
}

// Brief cuts the entry down for a list.
func (e HistoryEntry) Brief() HistoryEntry {
	listed := min(len(e.Differences), 5)
	e.Differences, e.Unlisted = slices.Clone(e.Differences[:listed]), len(e.Differences)-listed
	return e
}

// Read returns what the user may know of a revision. Where subjects are given,
// it keeps only the differences that lie within them all.
func (a Access) Read(r Revision, subjects ...Holder) HistoryEntry {
	before, after := a.Narrow(r.Delta.Before), a.Narrow(r.Delta.After)
	entry := HistoryEntry{Number: r.Number, At: r.At, Author: r.Author, Summary: r.Summary, Reason: r.Reason, Differences: a.Differences(r.Delta)}
	sameChange := func(a, b Difference) bool { return a.Part == b.Part && a.Kind == b.Kind }
	switch {
	case a.user.IsAdmin():
	case r.Author == ClockAuthor: // its summary names time plans, which may be of a tenant above
		entry.Summary, entry.Reason = "Switched temporary values", ""
	case !slices.EqualFunc(entry.Differences, append(Differences(r.Delta.Before, r.Delta.After), r.Delta.Effects...), sameChange):
		entry.Summary, entry.Reason = "Changed the plan", ""
	}
	for _, subject := range subjects {
		entry.Differences = slices.DeleteFunc(entry.Differences, func(d Difference) bool {
			h := d.Part.Holder
			return h != subject && (subject.IsQueue() || !before.Within(h, subject.Name) && !after.Within(h, subject.Name))
		})
	}
	return entry
}

// Differences lists what the user may know of a change. A preview and a revision both show this.
func (a Access) Differences(d Delta) []Difference {
	before, after := a.Narrow(d.Before), a.Narrow(d.After)
	differences := Differences(before, after)
	for _, effect := range d.Effects {
		if h := effect.Part.Holder; before.HasEntry(h) == d.Before.HasEntry(h) && after.HasEntry(h) == d.After.HasEntry(h) {
			differences = append(differences, effect)
		}
	}
	return differences
}

// Delta is the least of two plans that shows how they differ: the parts that
// changed, and the tree above them. It lets a page of history be read without
// the whole plans. Its JSON form is stored.
type Delta struct {
	Before Plan `json:"before"`
	After  Plan `json:"after"`
	// Effects are all else that the change did.
	Effects []Difference `json:"effects,omitempty"`
}

// NewDelta cuts two plans down to their changes, which are Diff's.
func NewDelta(before, after Plan, changed []Part) Delta {
	parts := map[Part]bool{}
	for _, part := range changed {
		parts[part] = true
		for _, plan := range []Plan{before, after} {
			for tenant := range plan.Ancestors(part.Holder) {
				parts[Part{Holder: TenantHolder(tenant)}] = true
			}
		}
	}
	return Delta{Before: before.excerpt(parts), After: after.excerpt(parts)}
}

// After returns the plan with the deltas' changes to pools, tenants and queues. It shares all other
// entries with p. Stored revisions depend on exactly this.
func (p Plan) After(deltas ...Delta) Plan {
	p.Pools, p.Tenants, p.Queues = copyMap(p.Pools), copyMap(p.Tenants), copyMap(p.Queues)
	for _, d := range deltas {
		replaceEntries(p.Pools, d.Before.Pools, d.After.Pools)
		replaceEntries(p.Tenants, d.Before.Tenants, d.After.Tenants)
		replaceEntries(p.Queues, d.Before.Queues, d.After.Queues)
	}
	return p
}

func replaceEntries[V any](entries, before, after map[string]V) {
	for name := range before {
		delete(entries, name)
	}
	maps.Copy(entries, after)
}

func (p Plan) excerpt(parts map[Part]bool) Plan {
	excerpt := Plan{}.Clone()
	for part := range parts {
		switch h := part.Holder; {
		case part.Billing != "":
			excerpt.Billing.take(part.Billing, p.Billed())
		case part.Scheduler != "":
			excerpt.Unmodelled[part.Scheduler] = p.Unmodelled[part.Scheduler]
		case h == Holder{}:
			if pool, ok := p.Pools[part.Pool]; ok {
				excerpt.Pools[part.Pool] = pool
			}
		case !p.HasEntry(h):
		case h.IsQueue():
			excerpt.Queues[h.Name] = p.Queues[h.Name]
		default:
			excerpt.Tenants[h.Name] = p.Tenants[h.Name]
		}
	}
	return excerpt
}

// Subjects lists the keys that a revision is found by. Those of the changed
// queues and tenants, and of every tenant above them, serve the filters. The
// paths of those tenants say who may read it.
func Subjects(before, after Plan, changed []Part) []string {
	subjects := []string{}
	for _, part := range changed {
		for _, plan := range []Plan{before, after} {
			if h := part.Holder; h != (Holder{}) && plan.Has(h) {
				subjects = append(subjects, h.Key())
				for path := plan.PathOf(h); path != ""; path = path.Parent() {
					subjects = append(subjects, TenantHolder(path.Name()).Key(), string(path))
				}
			}
		}
	}
	slices.Sort(subjects)
	return slices.Compact(subjects)
}

// Key reads as "queue/vision".
func (h Holder) Key() string { return string(h.Kind) + "/" + h.Name }

// HistorySearch selects a page of a cluster's revisions.
type HistorySearch struct {
	// Subjects are queues and tenants. A revision must have changed each, or something below it.
	Subjects      []Holder
	Offset, Limit int
	// Brief asks for entries that are cut down for a list.
	Brief bool
}
