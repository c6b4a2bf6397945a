package domain

import (
	"iter"
	"slices"
)

// Allotment is one allocation, worked out on the pool's nodes. Pages call its figures the effective capacity.
type Allotment struct {
	Pool       string
	Holder     Holder
	Allocation Allocation
	// Weight is the allocation's or, until someone sets that, its largest
	// minimum as a percentage of the parent's, and at least 1.
	Weight   int
	Parent   *Allotment
	Children []*Allotment // tenants, then queues, each by name
	// Figures has an entry for each of the pool's Resources.
	Figures FigureSet
	// Forfeit is nil unless a spent budget has taken the guarantee away.
	Forfeit *Forfeit

	PoolCapacity *PoolCapacity
	// queue is the holder's quota and all its allotments. A tenant has neither.
	queue queueAllotments
}

// Figures is one resource of one allocation. Reserved ≤ Guaranteed ≤ Reachable.
type Figures struct {
	// What is configured, with percentages taken of the installed nodes.
	Min, Reserve Amount
	Max          Limit
	// Implied is set if the minimum is blank and comes with a GPU minimum.
	Implied bool

	// Guaranteed can be had on demand now. Children's never add up to more than their parent's.
	Guaranteed Amount
	// Forfeited is what would be guaranteed but for a spent budget.
	Forfeited Amount
	// Reserved is never lent now. A tenant's covers its children's.
	Reserved Amount
	// Reachable is the most that can be had now, if everyone else is idle.
	// A queue's add up over its pools to no more than its quota.
	Reachable Amount

	// See Allotment.GuaranteedWhy and ReachableWhy.
	guaranteedWhy, reachableWhy []cause

	// What children's percentage maximums are taken of: the tightest maximum
	// from here up to the pool, on the installed nodes and on those that work.
	Ceiling, CeilingNow Amount
}

// FigureSet is an allocation's Figures by resource. As a map, it would be most of the cost of a Capacity.
type FigureSet struct {
	resources []Resource
	figures   []Figures
}

func newFigureSet(resources []Resource) FigureSet {
	return FigureSet{resources, make([]Figures, len(resources))}
}

// Of returns a resource's figures, which are zero if the pool does not have it.
func (s FigureSet) Of(r Resource) Figures {
	if i := slices.Index(s.resources, r); i >= 0 {
		return s.figures[i]
	}
	return Figures{}
}

// Resources lists the pool's resources in display order.
func (s FigureSet) Resources() []Resource { return slices.Clone(s.resources) }

// All yields each resource with its figures, in display order.
func (s FigureSet) All() iter.Seq2[Resource, Figures] {
	return func(yield func(Resource, Figures) bool) {
		for i, r := range s.resources {
			if !yield(r, s.figures[i]) {
				return
			}
		}
	}
}

// at is for one of the pool's resources.
func (s FigureSet) at(r Resource) *Figures { return &s.figures[slices.Index(s.resources, r)] }

// All yields the allotment and all below it, each parent before its children.
func (a *Allotment) All() iter.Seq[*Allotment] {
	return func(yield func(*Allotment) bool) { a.walk(yield) }
}

func (a *Allotment) walk(yield func(*Allotment) bool) bool {
	if !yield(a) {
		return false
	}
	for _, child := range a.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// Depth counts the tenants above the allotment.
func (a *Allotment) Depth() int {
	if a.Parent == nil {
		return 0
	}
	return a.Parent.Depth() + 1
}

// WeightShares returns each child's weight as a part of all their weights.
func (a *Allotment) WeightShares() []Percent {
	weights := make([]Amount, len(a.Children))
	for i, child := range a.Children {
		weights[i] = Amount(child.Weight)
	}
	shares := make([]Percent, len(weights))
	for i, part := range Apportion(Amount(Whole), weights) {
		shares[i] = Percent(part)
	}
	return shares
}

func (a *Allotment) update(r Resource, change func(*Figures)) { change(a.Figures.at(r)) }

// Base is the amount that a percentage in one of g's columns is taken of.
func (a *Allotment) Base(column Column, r Resource) Amount {
	switch {
	case a.Parent == nil:
		return a.Figures.Of(r).Min
	case column == ColumnMax:
		return a.Parent.Figures.Of(r).Ceiling
	default:
		return a.Parent.Figures.Of(r).Min
	}
}

// Configured is the amount that one of g's columns comes to on the installed nodes.
func (a *Allotment) Configured(column Column, r Resource) Amount {
	switch f := a.Figures.Of(r); column {
	case ColumnMin:
		return f.Min
	case ColumnMax:
		return f.Max.amount
	default:
		return f.Reserve
	}
}
