package domain

import "slices"

// boundChildren finds the most of r that each child can get: what its parent
// can, less its siblings' reserves, within its own maximum.
func (a *Allotment) boundChildren(r Resource) {
	above := a.Figures.Of(r)
	reserved := Sum(a.OfChildren(r, func(f Figures) Amount { return f.Reserved }))
	inherited := above.reachableWhy
	if limit, ok := above.Max.Get(); ok && above.Reachable == limit {
		inherited = []cause{a.cause(ReasonTenantMaximum, limit)}
	}

	for _, child := range a.Children {
		child.update(r, func(f *Figures) {
			own := f.Max
			if share := child.Allocation.Max[r]; share.IsPercent() && above.CeilingNow < above.Ceiling {
				own = LimitOf(f.Max.Cap(max(share.Of(above.CeilingNow), f.Guaranteed)))
			}
			siblings := reserved.Minus(f.Reserved)
			room := above.Reachable.Minus(siblings)
			f.Reachable, f.CeilingNow = own.Cap(room), own.Cap(above.CeilingNow)

			switch limit, limited := f.Max.Get(); {
			case limited && f.Reachable == limit: // as configured
				f.reachableWhy = nil
			case f.Reachable < room: // a percentage of fewer nodes
				f.reachableWhy = a.PoolCapacity.Root.Figures.Of(r).reachableWhy
			default:
				f.reachableWhy = slices.Clip(inherited)
				if siblings > 0 {
					f.reachableWhy = append(f.reachableWhy, child.cause(ReasonSiblingReserve, siblings))
				}
				if size := a.PoolCapacity.Installed[r]; limited && limit > size && above.Ceiling == size &&
					!slices.ContainsFunc(f.reachableWhy, func(why cause) bool { return why.kind == ReasonPoolSize }) {
					f.reachableWhy = append(f.reachableWhy, a.PoolCapacity.Root.cause(ReasonPoolSize, size))
				}
			}
		})
	}
}

// splitQuota holds a queue to its quota. No scheduler here has a ceiling
// across pools, so each pool gets a part: its guarantee first, and the rest in
// proportion to the room that it has above that.
func (q queueAllotments) splitQuota() {
	for r, quota := range q.quota.All() {
		allotments := WithResource(q.allotments, r)
		rooms := Collect(allotments, r, func(f Figures) Amount { return f.Reachable - f.Guaranteed })
		parts := Fit(quota.Minus(Sum(Collect(allotments, r, Guaranteed))), rooms)
		for i, part := range parts {
			if part == rooms[i] {
				continue
			}
			allotments[i].update(r, func(f *Figures) {
				f.Reachable = f.Guaranteed + part
				kind := ReasonQuota
				if f.Reachable < quota {
					kind = ReasonQuotaSplit
				}
				f.reachableWhy = []cause{{kind: kind, amount: quota}}
			})
		}
	}
}
