package domain

import (
	"cmp"
	"fmt"
)

// A bound says that one configured figure is at most another. A breach of one
// is refused only if the change opens or widens it.

type breach struct {
	breachKey
	excess Amount
	// explain is put off until the breach turns out to be new. It speaks of
	// the side that was edited, since that is what the user can mend.
	explain func() (at culprit, message string)
}

// culprit is the field to mend, if there is a single one, and the part that has it.
type culprit struct {
	part  Part
	field string
}

type breachKey struct {
	bound    string
	part     Part
	resource Resource
}

func (c *checker) checkBounds(capacity *Capacity) {
	breaches, known := c.breaches(c.after, capacity), map[breachKey]Amount{}
	if len(breaches) == 0 {
		return
	}
	for _, b := range c.breaches(c.before, c.state.Capacity) {
		known[b.breachKey] = b.excess
	}
	for _, b := range breaches {
		if b.excess > known[b.breachKey] {
			at, message := b.explain()
			c.violations = append(c.violations, Violation{Part: at.part, Problem: Problem{cmp.Or(at.field, c.moveField()), message}, Bound: true})
		}
	}
}

// moveField is the field to blame, if the change moves a queue or a tenant.
func (c *checker) moveField() (field string) {
	for part := range c.changed {
		if h := part.Holder; c.before.HasEntry(h) && c.after.HasEntry(h) && c.before.Parent(h) != c.after.Parent(h) {
			field = max(field, map[HolderKind]string{KindQueue: "tenant", KindTenant: "parent"}[h.Kind])
		}
	}
	return field
}

func (c *checker) breaches(plan Plan, capacity *Capacity) []breach {
	var found []breach
	note := func(bound string, part Part, r Resource, excess Amount, explain func() (culprit, string)) {
		if excess > 0 {
			found = append(found, breach{breachKey{bound, part, r}, excess, explain})
		}
	}
	for _, pool := range capacity.Pools {
		twice := cardsPromisedTwice(pool)
		note("cards promised once", pool.Root.part(), GPU, twice, func() (culprit, string) {
			return bounds{c, pool.Root, GPU}.promisedTwice(twice)
		})
		for a := range pool.Root.All() {
			for _, r := range pool.Resources {
				found = bounds{c, a, r}.appendBreaches(found)
			}
		}
	}
	for _, h := range plan.Holders() {
		if tenant, limit, ok := applicationsAbove(plan, h); ok {
			own := plan.MaxApplicationsOf(h).amount
			note("applications in parent's", Part{Holder: h}, "", own.Minus(limit), func() (culprit, string) {
				return culprit{Part{Holder: h}, "max_applications"}, fmt.Sprintf("Max applications of %s, %d, cannot be above that of %s, %d.", h, own, c.sees.tenant(tenant), limit)
			})
		}
		if !h.IsQueue() {
			continue
		}
		quota, allotments := plan.Queues[h.Name].Quotas(capacity.Resources), capacity.AllotmentsOf(h)
		for _, r := range SortedResources(quota) {
			total := Sum(Collect(allotments, r, statedMinimum))
			note("minimums in quota", Part{Holder: h}, r, total-quota[r].Cap(total), func() (culprit, string) {
				return c.minimumsAboveQuota(h, r, total)
			})
		}
	}
	return found
}

func (a *Allotment) part() Part { return Part{Holder: a.Holder, Pool: a.Pool} }

// statedMinimum leaves out implied minimums, which give way by themselves.
func statedMinimum(f Figures) Amount {
	if f.Implied {
		return 0
	}
	return f.Min
}

// applicationsAbove finds the nearest tenant above h that limits applications.
func applicationsAbove(plan Plan, h Holder) (tenant Holder, limit Amount, found bool) {
	for name := range plan.Ancestors(h) {
		if limit, ok := plan.Tenants[name].MaxApplications.Get(); ok {
			return TenantHolder(name), limit, true
		}
	}
	return Holder{}, 0, false
}

func (c *checker) minimumsAboveQuota(h Holder, r Resource, total Amount) (at culprit, message string) {
	quota := c.after.Queues[h.Name].QuotaOf(r)
	if quota != c.before.Queues[h.Name].QuotaOf(r) {
		return culprit{Part{Holder: h}, QuotaField(r)}, fmt.Sprintf("The %s quota must be at least %s, which the queue's minimums add up to. Lower those first.", r.Noun(), r.Format(total))
	}
	at.part.Holder = h
	for _, pool := range SortedNames(c.after.AllocationsOf(h)) {
		if part := (Part{Holder: h, Pool: pool}); c.changed[part] {
			at = culprit{part, ColumnMin.Field(r)}
		}
	}
	return at, fmt.Sprintf("The %s minimums of %s would add up to %s over its pools, but its quota is %s. Raise the quota first, by editing the queue.",
		r.Noun(), h, r.Format(total), r.FormatLimit(quota))
}

// bounds checks and explains one resource of one allotment.
type bounds struct {
	*checker
	a *Allotment
	r Resource
}

func (b bounds) appendBreaches(found []breach) []breach {
	note := func(bound string, excess Amount, explain func(bounds) (culprit, string)) {
		if excess > 0 {
			found = append(found, breach{breachKey{bound, b.a.part(), b.r}, excess, func() (culprit, string) { return explain(b) }})
		}
	}
	a, r := b.a, b.r
	f := a.Figures.Of(r)
	note("minimum in maximum", f.Min-f.Max.Cap(f.Min), bounds.minimumAboveMaximum)
	note("reserve in minimum", f.Reserve.Minus(f.Min), bounds.reserveAboveMinimum)
	note("percentages in 100", Amount(b.percentages()-Whole), bounds.percentagesAboveWhole)
	note("children in parent", b.stated().Minus(f.Min), bounds.childrenAboveParent)
	if a.Parent != nil && a.Parent.Figures.Of(r).Min == 0 {
		note("percentage of nothing", Amount(a.Allocation.Min[r].Percent), bounds.percentageOfNothing)
	}
	if !f.Max.set {
		return found
	}
	if above := b.limitingTenant(); above != nil {
		note("maximum in parent's", f.Max.amount.Minus(above.Figures.Of(r).Max.amount), bounds.maximumAboveParent)
	}
	return found
}

func (b bounds) stated() Amount { return b.a.Claimed(b.r) }

func (b bounds) percentages() Percent {
	var total Percent
	for _, child := range b.a.Children {
		total += child.Allocation.Min[b.r].Percent
	}
	return total
}

func (b bounds) limitingTenant() *Allotment {
	above := b.a.Parent
	for above != nil && !above.Figures.Of(b.r).Max.set {
		above = above.Parent
	}
	return above
}

// edited reports whether the change set the resource in one of g's columns.
func (b bounds) edited(a *Allotment, column Column) bool {
	old := b.before.AllocationsOf(a.Holder)[a.Pool]
	was, had := old.Column(column)[b.r]
	is, has := a.Allocation.Column(column)[b.r]
	return was != is || had != has
}

// field is the form's field for a column, if the change touched the allocation at all.
func (b bounds) field(a *Allotment, column Column) culprit {
	switch {
	case a.Parent == nil: // the root has nothing to edit but the pool's nodes
		return culprit{part: Part{Pool: a.Pool}}
	case !b.changed[a.part()]:
		return culprit{part: a.part()}
	}
	return culprit{a.part(), column.Field(b.r)}
}

func (b bounds) minimumAboveMaximum() (at culprit, message string) {
	f, column := b.a.Figures.Of(b.r), ColumnMin
	if !b.edited(b.a, ColumnMin) {
		column = ColumnMax
	}
	return b.field(b.a, column), fmt.Sprintf("The minimum %s of %s, %s, cannot be above its maximum, %s.",
		b.r.Noun(), b.a.Holder, b.r.Format(f.Min), b.r.Format(f.Max.amount))
}

func (b bounds) reserveAboveMinimum() (at culprit, message string) {
	f, column := b.a.Figures.Of(b.r), ColumnReserved
	if !b.edited(b.a, ColumnReserved) {
		column = ColumnMin
	}
	return b.field(b.a, column), fmt.Sprintf("The reserved %s of %s, %s, cannot be above its minimum, %s: a reserve is part of the minimum.",
		b.r.Noun(), b.a.Holder, b.r.Format(f.Reserve), b.r.Format(f.Min))
}

func (b bounds) percentageOfNothing() (at culprit, message string) {
	a := b.a
	if !b.edited(a, ColumnMin) {
		a = a.Parent
	}
	return b.field(a, ColumnMin), fmt.Sprintf("The minimum %s of %s is a percentage, but %s has none to guarantee.",
		b.r.Noun(), b.a.Holder, b.a.Parent.Describe(b.sees))
}

func (b bounds) maximumAboveParent() (at culprit, message string) {
	above := b.limitingTenant()
	own, limit := b.r.Format(b.a.Figures.Of(b.r).Max.amount), b.r.Format(above.Figures.Of(b.r).Max.amount)
	if b.edited(b.a, ColumnMax) {
		return b.field(b.a, ColumnMax), fmt.Sprintf("Maximum %s can be at most %s, the maximum of %s.", b.r.Noun(), limit, above.Describe(b.sees))
	}
	return b.field(above, ColumnMax), fmt.Sprintf("The maximum %s of %s, %s, cannot be below that of %s, %s.",
		b.r.Noun(), above.Describe(b.sees), limit, b.a.Holder, own)
}

// editedChild splits the children that have a minimum into the one whose
// minimum was edited, if any, and the others.
func (b bounds) editedChild() (edited *Allotment, others []Holder) {
	for _, child := range b.a.Children {
		switch {
		case child.Allocation.Min[b.r] == Share{}:
		case edited == nil && b.edited(child, ColumnMin):
			edited = child
		default:
			others = append(others, child.Holder)
		}
	}
	return edited, others
}

func (b bounds) percentagesAboveWhole() (at culprit, message string) {
	edited, others := b.editedChild()
	if edited == nil {
		return culprit{part: b.field(b.a, ColumnMin).part}, fmt.Sprintf("The %s minimums in %s would add up to %s.", b.r.Noun(), b.a.Describe(b.sees), b.percentages())
	}
	taken := b.percentages() - edited.Allocation.Min[b.r].Percent
	return b.field(edited, ColumnMin), fmt.Sprintf("Minimum %s can be at most %s: the other %s went to %s.",
		b.r.Noun(), max(Whole-taken, 0), taken, ListHolders(others, b.sees))
}

func (b bounds) childrenAboveParent() (at culprit, message string) {
	r, parent := b.r, b.a.Describe(b.sees)
	has, stated := b.a.Figures.Of(r).Min, b.stated()
	excess := r.Describe(stated - has)
	edited, others := b.editedChild()
	if edited == nil {
		return b.field(b.a, ColumnMin), fmt.Sprintf("%s would have %s to guarantee, but the minimums of %s add up to %s: %s too many.",
			Capitalise(parent), r.Describe(has), ListHolders(others, b.sees), r.Format(stated), excess)
	}

	at = b.field(edited, ColumnMin)
	taken := stated - edited.Figures.Of(r).Min
	switch {
	case has == 0 && b.a.Parent != nil:
		return at, fmt.Sprintf("Minimum %s must be blank or 0 until %s has a minimum of its own to divide.", r.Noun(), parent)
	case len(others) == 0:
		return at, fmt.Sprintf("Minimum %s can be at most %s, all that %s has to guarantee. That is %s too many.", r.Noun(), r.Format(has), parent, excess)
	default:
		return at, fmt.Sprintf("Minimum %s can be at most %s: %s has %s to guarantee, and %s of that went to %s. That is %s too many.",
			r.Noun(), r.Format(has.Minus(taken)), parent, r.Format(has), r.Format(taken), ListHolders(others, b.sees), excess)
	}
}

// cardsPromisedTwice counts those that a pool's minimums need both whole and to share.
func cardsPromisedTwice(pool *PoolCapacity) Amount {
	var cards, memory Amount
	for i := range pool.Nodes {
		if node := &pool.Nodes[i]; node.GPU.BothWays > 0 && node.Installed[GPU] > 0 {
			cards, memory = cards.Plus(min(node.GPU.BothWays, node.Installed[GPU])), memory.Plus(node.Installed[SharedGPU])
		}
	}
	if memory == 0 {
		return 0
	}
	shared := min(pool.Root.Claimed(SharedGPU).Minus(pool.Installed[SharedGPU].Minus(memory)), memory)
	whole := min(pool.Root.Claimed(GPU).Minus(pool.Installed[GPU].Minus(cards)), cards)
	return DivideUp(shared.Times(cards), memory).Plus(whole).Minus(cards)
}

func (b bounds) promisedTwice(cards Amount) (at culprit, message string) {
	at = b.field(b.a, ColumnMin)
	for _, b.r = range []Resource{GPU, SharedGPU} {
		if edited, _ := b.editedChild(); edited != nil {
			at = b.field(edited, ColumnMin)
		}
	}
	return at, fmt.Sprintf("The minimums in pool %s would promise %s both whole and to share. Lower those of one kind.", Quote(b.a.Pool), Count(int(cards), "card", "cards"))
}
