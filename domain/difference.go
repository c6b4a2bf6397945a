package domain

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
)

// DifferenceKind is what a change did to a part of the plan.
type DifferenceKind string

// The kinds of difference.
const (
	Added   DifferenceKind = "Added"
	Changed DifferenceKind = "Changed"
	Removed DifferenceKind = "Removed"
)

// KindOfDifference names what became of a part that existed before, exists now, or both.
func KindOfDifference(existed, exists bool) DifferenceKind {
	switch {
	case !existed:
		return Added
	case !exists:
		return Removed
	default:
		return Changed
	}
}

// Difference is how one part differs between two plans, as people read it. The JSON form is stored.
type Difference struct {
	Part   Part           `json:"part"`
	Kind   DifferenceKind `json:"kind"`
	Fields []FieldChange  `json:"fields,omitempty"`
	// Effect is set if this is not the change itself, but follows from it.
	Effect EffectKind `json:"effect,omitempty"`
	// Attachment names what differs, if that is not the part but something attached to it.
	Attachment string `json:"attachment,omitempty"`
}

// FieldChange is one field that differs. Before is empty in a part that was
// added, and After in one that was removed.
type FieldChange struct {
	Label  string `json:"label"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// A set of names, which may be long, has only those that left and joined.
	Left   []string `json:"left,omitempty"`
	Joined []string `json:"joined,omitempty"`
}

// String reads as "pool `a100`", "queue `vision`" or "queue `vision` in pool `a100`".
func (p Part) String() string {
	switch {
	case p.Billing != "":
		return string(p.Billing)
	case p.Scheduler != "":
		return "other settings of " + Quote(string(p.Scheduler))
	case p.Holder == Holder{}:
		return "pool " + Quote(p.Pool)
	case p.Pool == "":
		return p.Holder.String()
	default:
		return p.Holder.String() + " in pool " + Quote(p.Pool)
	}
}

// Differences is Diff, field by field. For a reader who may not see
// everything, pass both plans through Access.Narrow first.
func Differences(before, after Plan) []Difference {
	var differences []Difference
	for _, part := range Diff(before, after) {
		_, existed := before.part(part)
		_, exists := after.part(part)
		d := Difference{Part: part, Kind: KindOfDifference(existed, exists)}
		switch h := part.Holder; {
		case part.Billing != "":
			d.compareBilling(before.Billed(), after.Billed())
		case part.Scheduler != "":
			d.compareUnmodelled(before.Unmodelled[part.Scheduler], after.Unmodelled[part.Scheduler])
		case h == Holder{}:
			d.comparePools(before.Pools[part.Pool], after.Pools[part.Pool])
		case part.Pool != "":
			d.compareAllocations(before.AllocationsOf(h)[part.Pool], after.AllocationsOf(h)[part.Pool])
		case h.IsQueue():
			d.compareQueues(before.Queues[h.Name], after.Queues[h.Name])
		default:
			d.compareTenants(before.Tenants[h.Name], after.Tenants[h.Name])
		}
		differences = append(differences, d)
	}
	return differences
}

func (d *Difference) compareUnmodelled(a, b Unmodelled) {
	for _, key := range NamesInEither(a, b) {
		d.text(key, a[key], b[key])
	}
}

func (d *Difference) compareAllocations(a, b Allocation) {
	d.text("Weight", weightText(a.Weight), weightText(b.Weight))
	for _, column := range Columns() {
		for _, r := range ResourcesInEither(a.Column(column), b.Column(column)) {
			d.share(column, r, a.Column(column), b.Column(column))
		}
	}
	for _, user := range NamesInEither(a.Policies, b.Policies) {
		d.comparePolicies(user, a, b)
	}
}

// comparePolicies compares what applies to the user, be it their own policy or the default one.
func (d *Difference) comparePolicies(user string, before, after Allocation) {
	a, hadOwn := before.PolicyFor(user)
	b, hasOwn := after.PolicyFor(user)
	label := "Policy of " + user
	whose := map[bool]string{true: "Personal", false: "That of " + DefaultUser}
	d.text(label, whose[hadOwn], whose[hasOwn])
	d.text(label+": weight", strconv.Itoa(a.Weight), strconv.Itoa(b.Weight))
	for _, r := range ResourcesInEither(a.Max, b.Max) {
		d.limit(label+": max "+r.Noun(), r, a.Max[r], b.Max[r])
	}
	d.limit(label+": max applications", "", a.MaxApplications, b.MaxApplications)
}

func (d *Difference) text(label, before, after string) {
	if before == after {
		return
	}
	field := FieldChange{Label: label}
	if d.Kind != Added {
		field.Before = cmp.Or(before, "(blank)")
	}
	if d.Kind != Removed {
		field.After = cmp.Or(after, "(blank)")
	}
	d.Fields = append(d.Fields, field)
}

func (d *Difference) names(label string, before, after []string) {
	if left, joined := Without(before, after), Without(after, before); len(left)+len(joined) > 0 {
		d.Fields = append(d.Fields, FieldChange{Label: label, Left: left, Joined: joined})
	}
}

func (d *Difference) limit(label string, r Resource, a, b Limit) {
	before, after := r.FormatLimit(a), r.FormatLimit(b)
	if before == after && a != b { // rounding would hide the change
		before, after = r.Input(Share{Amount: a.amount}), r.Input(Share{Amount: b.amount})
	}
	d.text(label, before, after)
}

func (d *Difference) share(column Column, r Resource, a, b Shares) {
	format := func(shares Shares) string {
		switch share, set := shares[r]; {
		case !set && column == ColumnMax:
			return TextNoLimit
		case !set:
			return TextNone
		case share.IsPercent():
			return share.Percent.String()
		default:
			return r.Format(share.Amount)
		}
	}
	before, after := format(a), format(b)
	if before == after && a[r] != b[r] { // rounding would hide the change
		before, after = r.Input(a[r]), r.Input(b[r])
	}
	d.text(column.Label()+" "+r.Noun(), before, after)
}

func weightText(weight int) string {
	if weight == 0 {
		return "Follows the minimum"
	}
	return strconv.Itoa(weight)
}

// Keep returns the items that are wanted. It leaves the slice as it is, since states are shared.
func Keep[T any](items []T, wanted func(T) bool) (kept []T) {
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Without returns the names that are not among the others.
func Without(names, others []string) (rest []string) {
	others = SortedSet(others)
	for _, name := range names {
		if _, found := slices.BinarySearch(others, name); !found {
			rest = append(rest, name)
		}
	}
	return rest
}

// ResourcesInEither returns the keys of both maps, each once and in display order.
func ResourcesInEither[M ~map[Resource]V, V any](a, b M) []Resource {
	return SortedResources(Union(a, b))
}

// Union returns a new map with the entries of both. Where both have a key, b wins.
func Union[M ~map[K]V, K comparable, V any](a, b M) M {
	both := copyMap(a)
	maps.Copy(both, b)
	return both
}
