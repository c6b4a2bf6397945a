package domain

import (
	"cmp"
	"maps"
	"slices"
)

// Proposal is the amounts of one resource that would have to be typed into one pool's allocations.
// A percentage that already comes to the right amount is not among them.
type Proposal struct {
	Min, Reserved map[Holder]Amount
	// Bounded are those whom a reserve, a maximum or a quota kept from their proportional part.
	Bounded []Holder
}

func newProposal() Proposal { return Proposal{Min: map[Holder]Amount{}, Reserved: map[Holder]Amount{}} }

// Same reports whether two proposals set the same amounts.
func (p Proposal) Same(other Proposal) bool {
	return maps.Equal(p.Min, other.Min) && maps.Equal(p.Reserved, other.Reserved)
}

// settle gives the parent's children the wanted minimums, once the parent has total. It leaves alone those that want nothing.
func (p Proposal) settle(parent *Allotment, r Resource, total Amount, wanted map[Holder]Amount) {
	for again := true; again; { // percentages are rounded together, so one that becomes an amount can shift the others
		again = false
		percents := make([]Amount, len(parent.Children))
		for i, child := range parent.Children {
			if _, set := p.Min[child.Holder]; !set {
				percents[i] = Amount(child.Allocation.Min[r].Percent)
			}
		}
		for i, part := range roundParts(total, percents, Amount(Whole)) {
			child := parent.Children[i]
			_, set := p.Min[child.Holder]
			ofNothing := percents[i] > 0 && total == 0 // the rules refuse it
			has := part + child.Allocation.Min[r].Amount
			if f := child.Figures.Of(r); f.Implied { // a blank is not zero
				has = f.Min
			}
			if want, wants := wanted[child.Holder]; wants && !set && (want != has || ofNothing) {
				p.Min[child.Holder], again = want, true
			}
		}
	}
}

// ShareOut sets the minimums of one resource below a tenant, level by level, in proportion to weights.
// Each stays between its reserve and the most that its maximum and quota allow.
type ShareOut struct {
	Resource Resource
	Weight   func(*Allotment) Amount
	// Kept are those whose allocations stay as they are, with all below them, and how much to set aside for each.
	Kept map[Holder]Amount
}

// Under shares total out below the allotment.
func (s ShareOut) Under(top *Allotment, total Amount) Proposal {
	p := newProposal()
	s.share(&p, top, total)
	return p
}

func (s ShareOut) share(p *Proposal, parent *Allotment, total Amount) {
	claims := make([]claim, len(parent.Children))
	for i, child := range parent.Children {
		claims[i] = s.claim(child, total)
	}
	parts, bounded := fill(total, claims)
	wanted := map[Holder]Amount{}
	for i, part := range inWholeUnits(parts, claims, s.Resource.Unit()) {
		child := parent.Children[i]
		if _, kept := s.Kept[child.Holder]; kept {
			continue
		}
		if wanted[child.Holder] = part; bounded[i] {
			p.Bounded = append(p.Bounded, child.Holder)
		}
		s.share(p, child, part)
	}
	p.settle(parent, s.Resource, total, wanted)
}

// claim is one party to a division, with the least and the most that it can be given.
type claim struct{ weight, least, most Amount }

func (s ShareOut) claim(a *Allotment, parentHas Amount) claim {
	if amount, kept := s.Kept[a.Holder]; kept {
		return claim{0, amount, amount}
	}
	r := s.Resource
	c := claim{weight: s.Weight(a), least: a.Allocation.Reserved[r].Of(parentHas), most: a.Base(ColumnMax, r)}
	if maximum, limited := a.Allocation.Max[r]; limited {
		c.most = min(c.most, maximum.Of(c.most))
	}
	if quota, limited := a.queue.quota[r].Get(); limited {
		elsewhere := Sum(Collect(a.queue.allotments, r, statedMinimum)).Minus(statedMinimum(a.Figures.Of(r)))
		c.most = min(c.most, quota.Minus(elsewhere))
	}
	if len(a.Children) > 0 { // a tenant needs what its queues must have, and no more than they can
		var least, most Amount
		for _, child := range a.Children {
			below := s.claim(child, 0)
			least, most = least.Plus(below.least), most.Plus(below.most)
		}
		c.least, c.most = max(c.least, least), min(c.most, most)
	}
	c.most = max(c.most, c.least)
	return c
}

// fill apportions total within the claims' bounds. What no claim with a weight can take is left over.
func fill(total Amount, claims []claim) (parts []Amount, bounded []bool) {
	parts, bounded = make([]Amount, len(claims)), make([]bool, len(claims))
	for {
		left, weights := total, make([]Amount, len(claims))
		for i, c := range claims {
			if bounded[i] {
				left = left.Minus(parts[i])
			} else {
				weights[i] = c.weight
			}
		}
		var under, over Amount
		for i, part := range Apportion(left, weights) {
			if !bounded[i] {
				parts[i], under, over = part, under.Plus(claims[i].least.Minus(part)), over.Plus(part.Minus(claims[i].most))
			}
		}
		if under == 0 && over == 0 {
			return parts, bounded
		}
		// The side that is further out stays out when the rest is apportioned again; the other may come back in.
		for i, c := range claims {
			if under >= over && parts[i] < c.least || under < over && parts[i] > c.most {
				parts[i], bounded[i] = min(max(parts[i], c.least), c.most), true
			}
		}
	}
}

// inWholeUnits rounds parts to whole cores or GiB, by largest remainder, as far as their sum and their bounds allow.
func inWholeUnits(parts []Amount, claims []claim, unit Amount) []Amount {
	rounded, order := make([]Amount, len(parts)), make([]int, len(parts))
	for i, part := range parts {
		rounded[i], order[i] = max(part-part%unit, claims[i].least), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(parts[b]-rounded[b], parts[a]-rounded[a]) })
	left := Sum(parts) - Sum(rounded)
	for _, i := range order {
		extra := min(left, unit-rounded[i]%unit, claims[i].most-rounded[i])
		rounded[i], left = rounded[i]+extra, left-extra
	}
	return rounded
}

// Move takes an amount of r from one minimum and adds it to another. The tenants above each follow, up to
// the one that holds both, and everyone beside them keeps their amounts. from must have that much.
func Move(from, to *Allotment, r Resource, amount Amount) Proposal {
	shifts := map[*Allotment]Amount{}
	for a := from; a != nil; a = a.Parent {
		shifts[a] -= amount
	}
	for a := to; a != nil; a = a.Parent {
		shifts[a] += amount
	}
	// Between a tenant and what lies under it, the amount leaves or joins what the tenant has not given out.
	parents := map[*Allotment]bool{}
	for a, shift := range shifts {
		if shift != 0 {
			parents[a.Parent] = true
		}
	}
	p := newProposal()
	for parent := range parents {
		total, wanted := max(parent.Figures.Of(r).Min+shifts[parent], 0), map[Holder]Amount{}
		for _, child := range parent.Children {
			if f := child.Figures.Of(r); shifts[child] != 0 || !f.Implied {
				wanted[child.Holder] = max(f.Min+shifts[child], 0)
			}
		}
		p.settle(parent, r, total, wanted)
		for _, child := range parent.Children {
			_, set := p.Min[child.Holder]
			reserve, had := child.Allocation.Reserved[r], child.Figures.Of(r).Reserve
			if reserve.IsPercent() && reserve.Of(total) != had && (set || reserve != child.Allocation.Min[r]) {
				p.Reserved[child.Holder] = had
			}
		}
	}
	return p
}
