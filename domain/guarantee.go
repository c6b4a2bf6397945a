package domain

import "slices"

// configure turns the children's shares into amounts of the installed nodes.
func (f family) configure() {
	for _, parent := range f.parents {
		for _, child := range parent.Children {
			child.Figures = newFigureSet(parent.PoolCapacity.Resources)
		}
		for _, r := range parent.PoolCapacity.Resources {
			above := parent.Figures.Of(r)
			for i, minimum := range parent.childMinimums(r, above.Min) {
				child := parent.Children[i]
				maximum := child.Allocation.maximum(r, minimum, above.Ceiling)
				*child.Figures.at(r) = Figures{Min: minimum, Max: maximum, Ceiling: maximum.Cap(above.Ceiling)}
			}
		}
		for _, child := range parent.Children {
			child.Weight = child.weight()
		}
	}
}

// childMinimums resolves the children's minimums under a parent that has the
// given amount. Percentages are rounded together, so that 100% is all of it.
func (a *Allotment) childMinimums(r Resource, amount Amount) []Amount {
	minimums, percents := make([]Amount, len(a.Children)), make([]Amount, len(a.Children))
	for i, child := range a.Children {
		share := child.Allocation.Min[r]
		minimums[i], percents[i] = share.Amount, Amount(share.Percent)
	}
	for i, part := range roundParts(amount, percents, Amount(Whole)) {
		if percents[i] != 0 {
			minimums[i] = part
		}
	}
	return minimums
}

// childMinimumsNow resolves the children's minimums under what g is guaranteed.
// A part of less can round to more than was configured; that goes to the others.
func (a *Allotment) childMinimumsNow(r Resource) []Amount {
	minimums, rooms := a.childMinimums(r, a.Figures.Of(r).Guaranteed), make([]Amount, len(a.Children))
	var over Amount
	for i, child := range a.Children {
		if child.Allocation.Min[r].IsPercent() {
			most := child.Figures.Of(r).Min
			over, rooms[i] = over.Plus(minimums[i].Minus(most)), most.Minus(minimums[i])
			minimums[i] = min(minimums[i], most)
		}
	}
	for i, extra := range Fit(over, rooms) {
		minimums[i] += extra
	}
	return minimums
}

func (a Allocation) maximum(r Resource, minimum, parentCeiling Amount) Limit {
	share, ok := a.Max[r]
	if !ok {
		return Limit{}
	}
	amount := share.Of(parentCeiling)
	if least := a.Min[r]; least.IsPercent() && least.Percent <= share.Percent {
		amount = max(amount, minimum) // the minimum may have been rounded up
	}
	return LimitOf(amount)
}

func (a *Allotment) weight() int {
	if a.Allocation.Weight != 0 {
		return a.Allocation.Weight
	}
	var largest Percent
	for r, share := range a.Allocation.Min {
		largest = max(largest, share.Percent, PercentOf(share.Amount, a.Parent.Figures.Of(r).Min))
	}
	return max(1, int(min(largest, Whole)+50)/100)
}

// honourMinimums guarantees as much of each stated minimum as the child's
// maximum, its quota and its parent's own guarantee allow.
func (f family) honourMinimums() {
	for _, parent := range f.parents {
		for _, r := range parent.PoolCapacity.Resources {
			for i, want := range parent.childMinimumsNow(r) {
				if want == 0 {
					continue
				}
				parent.Children[i].update(r, func(f *Figures) {
					f.Guaranteed = want
					f.lowerGuarantee(f.Max.Cap(f.Guaranteed), cause{kind: ReasonMaximum, amount: f.Max.amount})
				})
			}
		}
	}
	for _, queue := range f.queues {
		for r, quota := range queue.quota.All() {
			allotments := WithResource(queue.allotments, r)
			for i, amount := range Fit(quota, Collect(allotments, r, Guaranteed)) {
				allotments[i].update(r, func(f *Figures) {
					f.lowerGuarantee(amount, cause{kind: ReasonQuota, amount: quota})
				})
			}
		}
	}
	for _, parent := range f.parents {
		for _, r := range parent.PoolCapacity.Resources {
			above := parent.Figures.Of(r)
			var why []cause
			if promised := Sum(parent.OfChildren(r, func(f Figures) Amount { return f.Min })); promised > above.Min {
				why = []cause{parent.cause(ReasonOvercommitted, promised)}
			}
			for i, amount := range Fit(above.Guaranteed, parent.OfChildren(r, Guaranteed)) {
				parent.Children[i].update(r, func(f *Figures) { f.lowerGuarantee(amount, why...) })
			}
		}
	}
}

// Guaranteed picks that figure, for Collect.
func Guaranteed(f Figures) Amount { return f.Guaranteed }

func (f *Figures) lowerGuarantee(amount Amount, why ...cause) {
	if amount < f.Guaranteed {
		f.Guaranteed, f.guaranteedWhy = amount, append(f.guaranteedWhy, why...)
	}
}

// explainGuarantees adds the causes of a shortfall that lie above the allotment.
func (a *Allotment) explainGuarantees() {
	for r, f := range a.Figures.All() {
		if f.Guaranteed == f.Min {
			continue
		}
		f.guaranteedWhy = slices.Concat(f.guaranteedWhy, a.Parent.Figures.Of(r).guaranteedWhy)
		if len(f.guaranteedWhy) == 0 {
			f.guaranteedWhy = []cause{{kind: ReasonFollowsGPU}}
		}
		*a.Figures.at(r) = f
	}
}

// settleReserves resolves the reserves, once the minimums are known.
func (a *Allotment) settleReserves() {
	for r, share := range a.Allocation.Reserved {
		above := a.Parent.Figures.Of(r)
		a.update(r, func(f *Figures) {
			f.Reserve, f.Reserved = share.Of(above.Min), min(share.Of(above.Guaranteed), f.Guaranteed)
			if share == a.Allocation.Min[r] { // all of the minimum, however that was rounded
				f.Reserve, f.Reserved = f.Min, f.Guaranteed
			}
		})
	}
	for _, r := range []Resource{CPU, Memory} {
		if _, stated := a.Allocation.Reserved[r]; stated || len(a.Allocation.Reserved) == 0 {
			continue
		}
		reserve := a.alongside(r, a.PoolCapacity.Installed, func(f Figures) Amount { return f.Reserve })
		reserved := a.alongside(r, a.PoolCapacity.Schedulable, func(f Figures) Amount { return f.Reserved })
		a.update(r, func(f *Figures) {
			f.Reserve = min(reserve, f.Min)
			f.Reserved = min(reserved, f.Reserve, f.Guaranteed)
		})
	}
}
