package domain

import "slices"

// NoPool is why a queue without any allotment gets nothing of its quota.
const NoPool = "The queue has no allocation in any pool, so it gets nothing."

// Why lists every reason for which the allotment's effective figures of r are not what was
// configured: its own minimum, maximum and reserve, and its queue's quota.
func (a *Allotment) Why(r Resource) []Reason {
	var all []Reason
	for _, why := range slices.Concat(a.GuaranteedWhy(r), a.ReachableWhy(r), a.whyBelowQuota(r), a.whyNothing(r), a.whyReserved(r)) {
		if !slices.Contains(all, why) {
			all = append(all, why)
		}
	}
	return all
}

// Reasons is Why of each resource that the pool has or the queue's quota names.
func (a *Allotment) Reasons() []Reason {
	named := a.queue.quota.Clone()
	for _, r := range a.PoolCapacity.Resources {
		named[r] = Limit{}
	}
	var all []Reason
	for _, r := range SortedResources(named) {
		all = append(all, a.Why(r)...)
	}
	return all
}

// whyBelowQuota names the allotment's ceiling, if its queue could not reach its quota even on healthy, idle nodes.
func (a *Allotment) whyBelowQuota(r Resource) []Reason {
	ceilings := Sum(Collect(a.queue.allotments, r, func(f Figures) Amount { return f.Ceiling }))
	if quota, _ := a.queue.quota[r].Get(); ceilings >= quota {
		return nil
	}
	return append(a.whyCeiling(r), a.whyPercentage(r)...)
}

// whyCeiling finds what sets the most that the allotment could get: a maximum, or the size of the pool.
func (a *Allotment) whyCeiling(r Resource) []Reason {
	ceiling := a.Figures.Of(r).Ceiling
	switch {
	case ceiling == a.PoolCapacity.Installed[r]:
		return []Reason{poolSize(a.PoolCapacity, r)}
	case ceiling == a.Parent.Figures.Of(r).Ceiling:
		return a.Parent.whyCeiling(r)
	}
	why := []Reason{{Kind: ReasonTenantMaximum, Resource: r, Allotment: a, Amount: ceiling}}
	if a.Holder.IsQueue() {
		why = []Reason{{Kind: ReasonMaximum, Resource: r, Amount: ceiling}}
	}
	if a.Allocation.Max[r].IsPercent() { // it shrinks with what it is taken of
		why = append(why, a.Parent.whyCeiling(r)...)
	}
	return why
}

// whyPercentage says what a minimum is a percentage of, since it falls when nodes leave although nobody changed it.
func (a *Allotment) whyPercentage(r Resource) []Reason {
	if !a.Allocation.Min[r].IsPercent() {
		return nil
	}
	return []Reason{{Kind: ReasonPercentage, Resource: r, Allotment: a, Amount: a.Base(ColumnMin, r)}}
}

// whyNothing explains an allocation, or a percentage in it, that comes to nothing.
func (a *Allotment) whyNothing(r Resource) []Reason {
	var why []Reason
	asked := r == CPU || a.Allocation.Min[r].IsPercent() || a.Allocation.Max[r].IsPercent() // no job runs without CPU
	if asked && a.PoolCapacity.Installed[r] == 0 {
		why = append(why, poolSize(a.PoolCapacity, r))
	}
	if a.Figures.Of(r).Min == 0 {
		why = append(why, a.whyPercentage(r)...)
	}
	return why
}

func (a *Allotment) whyReserved(r Resource) []Reason {
	switch f := a.Figures.Of(r); {
	case f.Reserved > f.Reserve:
		return []Reason{{Kind: ReasonReservesBelow, Resource: r}}
	case f.Reserved < f.Reserve && len(f.guaranteedWhy) == 0:
		return []Reason{{Kind: ReasonReserveShare, Resource: r}}
	default:
		return nil
	}
}
