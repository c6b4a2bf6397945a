package views

import "github.com/allot-project/allot/domain"

// gauge is what a bar shows of one resource. Whatever is zero or absent is not drawn.
type gauge struct {
	// whole is what the bar's length stands for.
	whole            domain.Amount
	reserve, minimum domain.Amount
	// borrowed is the last part of used, and unclaimed the last part of minimum.
	used, borrowed, unclaimed domain.Amount
	maximum                   domain.Limit
}

// gaugeOf shows the effective figures of allotments, added up: usually one, or a queue's in all its pools.
// The bar is as long as their maximum, or as their use where that is above it.
func gaugeOf(uses *domain.Uses, r domain.Resource, allotments ...*domain.Allotment) gauge {
	var g gauge
	var reachable domain.Amount
	for _, a := range allotments {
		f, use := a.Figures.Of(r), uses.In(a.Pool, a.Holder)
		g.reserve, g.minimum, reachable = g.reserve.Plus(f.Reserved), g.minimum.Plus(f.Guaranteed), reachable.Plus(f.Reachable)
		g.used, g.borrowed = g.used.Plus(use.Used[r]), g.borrowed.Plus(use.Borrowed[r])
		if !a.Holder.IsQueue() {
			g.unclaimed = g.unclaimed.Plus(f.Guaranteed.Minus(domain.Sum(a.OfChildren(r, domain.Guaranteed))))
		}
	}
	return g.upTo(reachable)
}

// totalGauge is gaugeOf over all of a holder's pools. Its use counts jobs in pools that it has left, too.
func totalGauge(uses *domain.Uses, r domain.Resource, h domain.Holder, allotments []*domain.Allotment) gauge {
	g := gaugeOf(uses, r, allotments...)
	g.used = uses.Of(h).Used[r]
	return g.upTo(g.maximum.Amount())
}

// upTo gives the gauge a maximum, and the length that goes with it.
func (g gauge) upTo(maximum domain.Amount) gauge {
	g.maximum, g.whole = domain.LimitOf(maximum), max(maximum, g.used)
	return g
}

// outOf sets the bar's length, so that bars above one another can be compared.
func (g gauge) outOf(whole domain.Amount) gauge {
	g.whole = whole
	return g
}

// at is the place of an amount along the bar, as an SVG length. What is not nothing stays visible.
func (g gauge) at(amount domain.Amount) string {
	if amount == 0 {
		return "0"
	}
	return svgPercent(max(100*float64(min(amount, g.whole))/float64(max(g.whole, 1)), 0.5))
}

// barKey is a line of the legend, with a bar that has only that mark.
type barKey struct {
	label, meaning string
	sample         gauge
}

func barKeys() []barKey {
	return []barKey{
		{"Reserve", "Never lent to others", gauge{whole: 1, reserve: 1}},
		{"Minimum", "Guaranteed on demand", gauge{whole: 1, minimum: 1}},
		{"Use", "Held by jobs", gauge{whole: 1, used: 1}},
		{"Borrowed", "Held by jobs above their minimum", gauge{whole: 1, used: 1, borrowed: 1}},
		{"Unclaimed", "Not yet in the minimum of anyone below", gauge{whole: 1, minimum: 1, unclaimed: 1}},
		{"Maximum", "The most that can be had", gauge{whole: 3, maximum: domain.LimitOf(2)}},
	}
}
