package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/allot-project/allot/domain"
)

// What it takes for an allocation to be pointed out.
const (
	leastEvidence domain.Amount  = 10    // sampled minutes
	idleFrom      domain.Percent = 75_00 // of the guarantee
	starvedFrom   domain.Percent = 20_00 // of the sampled minutes
)

// FindingKind is what was wrong with an allocation.
type FindingKind string

// The kinds of finding.
const (
	FindingStarved FindingKind = "starved"
	FindingIdle    FindingKind = "idle"
)

// Finding points out one resource of a queue's allocation, and proposes a minimum for it.
type Finding struct {
	Kind        FindingKind
	Queue, Pool string
	Resource    domain.Resource
	// Share is the idle part of the guarantee, or the starved part of the time.
	Share domain.Percent
	Text  string
	// Proposal has the values to put into the allocation. It is empty if no minimum would help.
	Proposal map[domain.Column]domain.Amount
}

func (s *scope) findings(totals map[int64]Sums) []Finding {
	var findings []Finding
	for id, sums := range totals {
		series := s.chosen[id]
		allotment := s.state.Capacity.Allotment(series.Pool, domain.QueueHolder(series.Queue))
		if series.Kind != SeriesAllotment || s.Filter.User != "" || sums.Minutes < leastEvidence ||
			allotment == nil || !s.manages(series.Tenant) || !s.current(series.Tenant, series.Queue) {
			continue
		}
		f := Finding{Queue: series.Queue, Pool: series.Pool, Resource: series.Resource}
		if f.starved(allotment, sums) || f.idle(allotment, sums) {
			findings = append(findings, f)
		}
	}
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(b.Kind, a.Kind), cmp.Compare(b.Share, a.Share),
			cmp.Compare(a.Queue, b.Queue), cmp.Compare(a.Pool, b.Pool), domain.CompareResources(a.Resource, b.Resource))
	})
	return findings
}

// wholeMean is an average rounded up to whole cards, cores or GiB.
func wholeMean(r domain.Resource, sum, minutes domain.Amount) domain.Amount {
	return domain.Amount(Mean(r, sum, minutes).Ceil().IntPart()).Times(r.Unit())
}

// starved proposes what the queue needed, as far as its parent has any unclaimed.
func (f *Finding) starved(a *domain.Allotment, sums Sums) bool {
	if f.Share = domain.PercentOf(sums.Starved, sums.Minutes); f.Share < starvedFrom {
		return false
	}
	r, now := f.Resource, a.Figures.Of(f.Resource)
	needed := min(wholeMean(r, sums.Needed, sums.Starved), now.Reachable)
	f.Kind = FindingStarved
	f.Text = fmt.Sprintf("For %s of the sampled time, jobs within its limits had waited over %.0f minutes. It then needed %s; ",
		domain.Ratio(sums.Starved, sums.Minutes), StarvingAfter.Minutes(), r.Describe(needed))
	if needed <= now.Min {
		f.Text += "its minimum covers that today, so look at the nodes and at the size of the jobs."
		return true
	}

	f.Text += "its minimum is " + r.Format(now.Min) + "."
	unclaimed := a.Parent.Figures.Of(r).Min.Minus(domain.Sum(a.Parent.OfChildren(r, func(f domain.Figures) domain.Amount { return f.Min })))
	switch {
	case unclaimed == 0:
		f.Text += " All of its tenant's minimum is claimed, so lower another queue's first."
		return true
	case now.Min.Plus(unclaimed) < needed:
		needed = now.Min.Plus(unclaimed)
		f.Text += " Its tenant has only " + r.Format(unclaimed) + " unclaimed."
	}
	f.Proposal = map[domain.Column]domain.Amount{domain.ColumnMin: needed}
	return true
}

// idle proposes twice the average use, unless the minimum is that low already or was never stated.
func (f *Finding) idle(a *domain.Allotment, sums Sums) bool {
	r, now := f.Resource, a.Figures.Of(f.Resource)
	if f.Share = domain.PercentOf(sums.Idle, sums.Guaranteed); f.Share < idleFrom || now.Implied {
		return false
	}
	enough := wholeMean(r, sums.Used.Times(2), sums.Minutes)
	if now.Min <= enough {
		return false
	}
	f.Kind, f.Proposal = FindingIdle, map[domain.Column]domain.Amount{domain.ColumnMin: enough}
	f.Text = fmt.Sprintf("%s of its guarantee sat idle, with no job waiting for it. Its minimum is %s, and on average it used %s.",
		domain.Ratio(sums.Idle, sums.Guaranteed), r.Describe(now.Min), FormatMean(Mean(r, sums.Used, sums.Minutes)))
	if now.Reserve > enough {
		f.Proposal[domain.ColumnReserved] = enough
	}
	return true
}
