package views

import (
	"slices"

	"github.com/allot-project/allot/domain"
)

// figure is an amount as it stands in a table, with its percentage of the parent.
type figure struct {
	text, percent string
	// short is set on an effective figure that is below the configured one.
	short bool
}

// comparison is one line of an allocation: what was configured, and what that comes to now.
type comparison struct {
	label                 string
	configured, effective figure
}

// compare sets one resource of an allotment side by side. Both sides are
// percentages of the same amount, so that a loss shows in either spelling.
func compare(allotment *domain.Allotment, r domain.Resource) []comparison {
	f := allotment.Figures.Of(r)
	amount := func(column domain.Column, a domain.Amount) figure {
		if a == 0 {
			return figure{text: domain.TextNone}
		}
		return figure{text: r.Format(a), percent: percentOf(a, allotment.Base(column, r))}
	}
	line := func(column domain.Column, configured, effective domain.Amount) comparison {
		c := comparison{column.Label(), amount(column, configured), amount(column, effective)}
		if share := allotment.Allocation.Column(column)[r]; share.IsPercent() {
			c.configured.percent = share.Percent.String()
		}
		c.effective.short = effective < configured
		if _, stated := allotment.Allocation.Column(column)[r]; !stated && configured > 0 {
			c.configured = figure{text: r.Format(r.Rough(configured)), percent: "implied"}
			c.effective.text = orNone(r, r.Rough(effective))
		}
		return c
	}

	limit, limited := f.Max.Get()
	minimum, maximum := line(domain.ColumnMin, f.Min, f.Guaranteed), line(domain.ColumnMax, limit, f.Reachable)
	reserve := line(domain.ColumnReserved, f.Reserve, f.Reserved)
	if !limited {
		maximum.configured.text = domain.TextNoLimit
	}
	return []comparison{minimum, maximum, reserve}
}

// explanation is the reason for one difference.
type explanation struct{ about, text string }

// reasonsFor lists why an allotment's effective figures are not the configured ones, each reason once.
func reasonsFor(a *domain.Allotment, sees domain.Sees) []explanation {
	var list []explanation
	for _, why := range a.Reasons() {
		text := why.Explain(sees)
		if !slices.ContainsFunc(list, func(e explanation) bool { return e.text == text }) {
			list = append(list, explanation{why.Resource.Label(), text})
		}
	}
	return list
}

// effectiveTotal adds up one resource of a queue over its pools.
func effectiveTotal(allotments []*domain.Allotment, r domain.Resource) (guaranteed, reachable domain.Amount) {
	for _, a := range allotments {
		guaranteed, reachable = guaranteed.Plus(a.Figures.Of(r).Guaranteed), reachable.Plus(a.Figures.Of(r).Reachable)
	}
	return guaranteed, reachable
}

// fallsShort reports whether any of the allotments is guaranteed less of r than its minimum.
func fallsShort(allotments []*domain.Allotment, r domain.Resource) bool {
	return slices.ContainsFunc(allotments, func(a *domain.Allotment) bool { return a.Figures.Of(r).Guaranteed < a.Figures.Of(r).Min })
}

// blankMeans is what a share comes to if it is left blank.
func blankMeans(column domain.Column, r domain.Resource) string {
	switch {
	case column == domain.ColumnMax:
		return domain.TextNoLimit
	case r == domain.CPU || r == domain.Memory:
		return "Follows the GPUs"
	default:
		return domain.TextNone
	}
}

// resourcesOf lists the standard resources, and the others that the queue's pools have or its quota allows.
func resourcesOf(queue domain.Queue, allotments []*domain.Allotment) []domain.Resource {
	all := map[domain.Resource]bool{}
	for _, r := range domain.StandardResources() {
		all[r] = true
	}
	for r, amount := range queue.Quota.All() {
		if amount > 0 {
			all[r] = true
		}
	}
	for _, a := range allotments {
		for r := range a.Figures.All() {
			all[r] = true
		}
	}
	return domain.SortedResources(all)
}

// policyResources are the columns of a table of policies: the usual three, the pool's accelerators, and whatever else is capped.
func policyResources(a *domain.Allotment) []domain.Resource {
	return a.Allocation.CappedResources(slices.DeleteFunc(a.Figures.Resources(), func(r domain.Resource) bool {
		return !r.IsStandard() && !r.IsAccelerator()
	}))
}

// loan says what is borrowed or lent of r, if anything.
func loan(use domain.Use, r domain.Resource) string {
	switch borrowed, lent := use.Borrowed[r], use.Lent[r]; {
	case borrowed > 0 && lent > 0:
		return r.Number(borrowed) + " borrowed, " + r.Number(lent) + " lent"
	case borrowed > 0:
		return r.Number(borrowed) + " borrowed"
	case lent > 0:
		return r.Number(lent) + " lent"
	default:
		return ""
	}
}

// otherSpelling stands beside a share in its form: the percentage for an amount, and the reverse.
func otherSpelling(a *domain.Allotment, column domain.Column, r domain.Resource, text string) string {
	if text == "" && a.Figures.Of(r).Implied && column != domain.ColumnMax && a.Configured(column, r) > 0 {
		return "implied: " + r.Format(r.Rough(a.Configured(column, r)))
	}
	share, err := r.ParseShare(text)
	switch {
	case err != nil:
		return ""
	case !share.IsPercent():
		return percentOf(share.Amount, a.Base(column, r))
	case share == a.Allocation.Column(column)[r]:
		return r.Format(a.Configured(column, r)) // as it was rounded among its siblings
	default:
		return r.Format(share.Of(a.Base(column, r)))
	}
}
