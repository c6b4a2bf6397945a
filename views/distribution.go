package views

import (
	"net/url"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/timed"
	"github.com/allot-project/allot/internal/forms"
)

// DistributionData is one pool's division, as far as the user may see it.
type DistributionData struct {
	Clusters []string
	Pool     *domain.PoolCapacity
	// Resource is the one that the table shows.
	Resource domain.Resource
	Rows     []AllocationRow
	// Absent are the tenants and queues that could be given an allocation here.
	Absent []domain.Holder
	// Temporary are the values that a time plan or an allotment has changed.
	Temporary []timed.TemporaryValue
}

// AllocationRow is an allotment at its place in the tree.
type AllocationRow struct {
	*domain.Allotment
	Depth int
	// WeightShare is the allotment's part of its siblings' weights.
	WeightShare domain.Percent
}

// barLength is what the bars of all rows stand for, so that they can be compared: the most that any is guaranteed or uses.
// A maximum stretches it only so far that the rest stays legible.
func barLength(uses *domain.Uses, rows []AllocationRow, r domain.Resource) domain.Amount {
	var held, reachable domain.Amount
	for _, row := range rows {
		g := gaugeOf(uses, r, row.Allotment)
		held, reachable = max(held, g.minimum, g.used), max(reachable, g.whole)
	}
	return either(held == 0, reachable, min(reachable, held.Times(2)))
}

// footnotes has each reason of a table once, and each row's numbers for them.
type footnotes struct {
	texts []string
	of    map[domain.Holder][]int
}

func footnotesFor(rows []AllocationRow, r domain.Resource, sees domain.Sees) footnotes {
	notes := footnotes{of: map[domain.Holder][]int{}}
	for _, row := range rows {
		var texts []string
		for _, why := range row.Why(r) {
			switch why.Kind {
			case domain.ReasonSiblingReserve: // each row would list all the other rows
				texts = append(texts, "What is reserved for others is out of reach.")
			case domain.ReasonMaximum:
				texts = append(texts, "The allocation's own maximum limits it.")
			default:
				texts = append(texts, why.Explain(sees))
			}
		}
		for _, text := range texts {
			if !slices.Contains(notes.texts, text) {
				notes.texts = append(notes.texts, text)
			}
			notes.of[row.Holder] = append(notes.of[row.Holder], slices.Index(notes.texts, text)+1)
		}
	}
	return notes
}

func (n footnotes) marks(h domain.Holder) string {
	var marks []string
	for _, mark := range slices.Compact(slices.Sorted(slices.Values(n.of[h]))) {
		marks = append(marks, number(mark))
	}
	return strings.Join(marks, ", ")
}

func warningsIn(rows []AllocationRow) (warnings []string) {
	for _, row := range rows {
		warnings = append(warnings, row.Warnings()...)
	}
	return warnings
}

// bare drops a figure's unit, where the table says it once.
func (f figure) bare(r domain.Resource) figure {
	f.text = strings.TrimSuffix(strings.TrimSuffix(f.text, " "+r.UnitLabel()), " core")
	return f
}

// rough is a bare figure without its fraction, if it is large.
func (f figure) rough() string {
	if whole, _, _ := strings.Cut(f.text, "."); len(whole) > 2 {
		return whole
	}
	return f.text
}

func withUnit(label string, r domain.Resource) string {
	return label + either(r.UnitLabel() == "", "", " ("+r.UnitLabel()+")")
}

func (l Listing) resourceURL(r domain.Resource) string {
	return l.with(func(query url.Values) { query.Set("resource", string(r)) })
}

func holderOptions(holders []domain.Holder) []option {
	list := make([]option, len(holders))
	for i, h := range holders {
		list[i] = option{forms.HolderKey(h), string(h.Kind) + " " + h.Name}
	}
	return list
}
