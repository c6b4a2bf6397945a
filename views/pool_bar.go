package views

import "github.com/allot-project/allot/domain"

// poolPart is one stretch of the bar of a whole pool: a guarantee, what a tenant has not given out, or what cannot be had now.
type poolPart struct {
	name string
	// from is where it starts, in the resource's amounts.
	from domain.Amount
	gauge
}

// poolLanes lays the guarantees below top side by side, with a lane for each level of the tree.
// What is borrowed is drawn where it is taken from, so the marks of a lane add up to the use.
func poolLanes(uses *domain.Uses, top *domain.Allotment, r domain.Resource) (lanes [][]poolPart) {
	thinnest := top.Figures.Of(r).Min / 200
	var lay func(parent *domain.Allotment, depth int, from domain.Amount)
	lay = func(parent *domain.Allotment, depth int, from domain.Amount) {
		if depth == len(lanes) {
			lanes = append(lanes, nil)
		}
		add := func(name string, g gauge) {
			if g.whole = g.minimum; g.whole > 0 {
				lanes[depth], from = append(lanes[depth], poolPart{name, from, g}), from+g.whole
			}
		}
		var thin gauge
		var thinCount int
		unclaimed, borrowed := parent.Figures.Of(r).Guaranteed, uses.In(parent.Pool, parent.Holder).Lent[r]
		for _, child := range parent.Children {
			g, lent := gaugeOf(uses, r, child), uses.In(child.Pool, child.Holder).Lent[r]
			unclaimed, borrowed = unclaimed.Minus(g.minimum), borrowed.Plus(g.borrowed)
			g = gauge{reserve: g.reserve, minimum: g.minimum, used: g.used - g.borrowed + lent, borrowed: lent}
			switch {
			case g.minimum == 0:
			case g.minimum < thinnest:
				thin = gauge{reserve: thin.reserve + g.reserve, minimum: thin.minimum + g.minimum, used: thin.used + g.used, borrowed: thin.borrowed + lent}
				thinCount++
			default:
				if len(child.Children) > 0 {
					lay(child, depth+1, from)
				}
				add(child.Holder.Name, g)
			}
		}
		add(domain.Count(thinCount, "small one", "small ones"), thin)
		borrowed = min(borrowed, unclaimed)
		add("unclaimed", gauge{minimum: unclaimed, unclaimed: unclaimed, used: borrowed, borrowed: borrowed})
	}
	lay(top, 0, 0)
	if f := top.Figures.Of(r); f.Guaranteed < f.Min {
		lanes[0] = append(lanes[0], poolPart{"unavailable", f.Guaranteed, gauge{whole: f.Min - f.Guaranteed}})
	}
	return lanes
}

// The widths in pixels that a pool's bar has at least, for each of its two sets of labels. bar.css chooses the set.
const (
	roomyBar = 900
	tightBar = 300
)

// label is as much of the part's name and amount as fits above it.
func (p poolPart) label(r domain.Resource, whole, pixels domain.Amount) string {
	const perLetter = 7
	room, amount := int(p.whole.Scale(pixels, whole)-4)/perLetter, r.Number(r.Rough(p.whole))
	switch left := room - len(amount) - 1; {
	case len(p.name) <= left:
		return p.name + " " + amount
	case left >= 6: // long names tend to differ at either end
		return p.name[:(left-1)/2] + "…" + p.name[len(p.name)-(left-2)/2-1:] + " " + amount
	case len(amount) <= room:
		return amount
	default:
		return ""
	}
}

// claimedText says how much of what a tenant or the pool has is in the minimums directly under it.
func claimedText(a *domain.Allotment, r domain.Resource) (text string, over bool) {
	has, stated := a.Figures.Of(r).Min, a.Claimed(r)
	all := domain.Sum(a.OfChildren(r, func(f domain.Figures) domain.Amount { return f.Min }))
	text = r.Number(all) + " of " + r.Describe(has) + " in minimums"
	if all > stated {
		text += " (" + r.Number(all-stated) + " implied by GPUs)"
	}
	if all > has {
		return text + ", " + r.Number(all-has) + " too many", true
	}
	return text + ", " + r.Number(has-all) + " unclaimed", false
}
