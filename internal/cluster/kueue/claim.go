package kueue

import (
	"cmp"
	"iter"
	"slices"

	"github.com/allot-project/allot/domain"
)

// claim is what a branch is owed of one resource, and what it asks for.
//
// Kueue's classic preemption knows no weights: it takes back whatever is used
// above a nominal quota. So weights are enforced by choosing those quotas.
type claim struct {
	branch   *branch
	children []*claim

	weight   domain.Amount
	priority int
	// reserved ≤ guaranteed ≤ ceiling.
	reserved, guaranteed, ceiling domain.Amount
	// running is in use, and demand is that and what waiting jobs could use.
	running, demand domain.Amount
	// protected is what protected work needs, here or below. The share is never less, whatever the bounds.
	protected domain.Amount
	// reservedBelow is what stands unused for the reserves of those below.
	reservedBelow domain.Amount
	kept          kept
	turn

	// share is the outcome: the nominal quota of the branch and all below it.
	share domain.Amount

	// entered is set once its branch has it, and recorded is how it came out in the latest round.
	entered  bool
	recorded outcome
}

// adopt makes the claim ask for what its children ask for or are guaranteed. A job that comes for an idle
// guarantee then moves no share, so Kueue's first choice of victims is also the one that lasts.
func (c *claim) adopt(child *claim) {
	c.children = append(c.children, child)
	c.count(child)
}

func (c *claim) count(child *claim) {
	c.running, c.reservedBelow = c.running.Plus(child.running), c.reservedBelow.Plus(child.idleReserve())
	c.protected = c.protected.Plus(child.protected)
	c.noteWaiting(child.least)
	c.demand = c.ceilingOf(c.demand.Plus(max(child.demand, child.guaranteed)))
}

// all yields the claim and all below it.
func (c *claim) all() iter.Seq[*claim] {
	return func(yield func(*claim) bool) { c.walk(yield) }
}

func (c *claim) walk(yield func(*claim) bool) bool {
	return yield(c) && !slices.ContainsFunc(c.children, func(child *claim) bool { return !child.walk(yield) })
}

func (c *claim) idleReserve() domain.Amount { return max(c.reservedBelow, c.reserved.Minus(c.running)) }

func (c *claim) ceilingOf(amount domain.Amount) domain.Amount { return min(amount, c.ceiling) }

// divide shares out the claim's own share: guarantees first, then by priority
// and weight as far as there is demand. What is left stays for anyone to
// borrow, unless handOutAll gives it to those who might ask next.
func (c *claim) divide(handOutAll bool) {
	if c.halfLife > 0 && !handOutAll && c.branch.parent == nil {
		c.aim()
	}
	c.divideOwn(handOutAll)
	for _, child := range c.children {
		child.divide(handOutAll)
	}
	if c.branch.parent == nil && c.kept.ceiling > 0 {
		c.keep(plenty)
	}
}

// divideOwn sets the shares of the claim's children, and of none further down.
func (c *claim) divideOwn(handOutAll bool) {
	if len(c.children) == 0 || !handOutAll && c.satisfyAll() {
		return
	}
	left, ranked := c.guarantee(), c.ranked()
	left = fill(ranked, left, demandOf, weightOf)
	if handOutAll {
		fill(ranked, left, func(child *claim) domain.Amount { return child.ceiling }, weightOf)
	} else if c.halfLife > 0 {
		c.withhold()
	}
}

// satisfyAll is the short way for a share that covers all that its children ask for or are guaranteed, as most do.
func (c *claim) satisfyAll() bool {
	var total domain.Amount
	for _, child := range c.children {
		child.share = max(child.demand, child.guaranteed)
		total = total.Plus(child.share)
	}
	return total <= c.share && c.protected == 0
}

// ranked returns the children by priority. Among equals, a unit that rounding leaves over stays with whoever is using it.
func (c *claim) ranked() []*claim {
	ranked := slices.Clone(c.children)
	slices.SortStableFunc(ranked, func(a, b *claim) int {
		return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(b.running, a.running))
	})
	return ranked
}

func demandOf(c *claim) domain.Amount { return c.demand }
func weightOf(c *claim) domain.Amount { return c.weight }

// guarantee gives each child its guarantee and what its protected work needs, and returns what is left.
//
// Within a queue, protected work comes first. Once it has outgrown its queue's minimum, it still takes nothing from
// another's: the shares may then add up to more than there is, and whoever is owed one gets it as that work ends.
func (c *claim) guarantee() (left domain.Amount) {
	room, guarantees := c.share, make([]domain.Amount, len(c.children))
	for i, child := range c.children {
		child.share = 0
		if c.branch.holder.IsQueue() {
			child.share = child.protected
		}
		room, guarantees[i] = room.Minus(child.share), child.guaranteed.Minus(child.share)
	}
	left = c.share
	for i, guaranteed := range domain.Fit(room, guarantees) {
		child := c.children[i]
		child.share = max(child.share.Plus(guaranteed), child.protected)
		left = left.Minus(child.share)
	}
	return left
}

// fill raises the shares of claims, which are ranked by priority, towards what
// each wants, and returns what is left.
func fill(claims []*claim, left domain.Amount, wants, weight func(*claim) domain.Amount) domain.Amount {
	lacks := func(c *claim) domain.Amount { return wants(c).Minus(c.share) }
	claims = slices.Clone(claims)
	for left > 0 {
		claims = slices.DeleteFunc(claims, func(c *claim) bool { return lacks(c) == 0 })
		if len(claims) == 0 {
			break
		}
		var weights []domain.Amount
		for _, c := range claims {
			if c.priority == claims[0].priority {
				weights = append(weights, weight(c))
			}
		}
		parts := domain.Apportion(left, weights)

		// Those whose part is enough leave first, and the rest is divided afresh.
		satisfied := false
		for i, part := range parts {
			if lack := lacks(claims[i]); lack <= part {
				claims[i].share += lack
				left, satisfied = left-lack, true
			}
		}
		if !satisfied {
			for i, part := range parts {
				claims[i].share += part
			}
			return 0
		}
	}
	return left
}
