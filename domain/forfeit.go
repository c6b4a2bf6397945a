package domain

import "time"

// Forfeit says that an allotment has no guarantee for now, because its own budget is spent, or that of a tenant above.
type Forfeit struct {
	// By is the allotment whose budget that is.
	By    *Allotment
	Since time.Time
}

// noteForfeit keeps the earlier of the allotment's own and its parent's.
func (a *Allotment) noteForfeit(b Budgets) {
	a.Forfeit = a.Parent.Forfeit
	if since := time.Unix(b.Spent[""], 0); b.InForce("") == SpentBorrow && (a.Forfeit == nil || since.Before(a.Forfeit.Since)) {
		a.Forfeit = &Forfeit{By: a, Since: since}
	}
}

// forfeitReserves comes before the ceilings are worked out, so that others can reach what was reserved.
func (a *Allotment) forfeitReserves() {
	if a.Forfeit == nil {
		return
	}
	for _, r := range a.PoolCapacity.Resources {
		a.update(r, func(f *Figures) { f.Reserved = 0 })
	}
}

// forfeitGuarantees comes last, so that no part of a quota moves away from under the jobs that run on it.
func (p *PoolCapacity) forfeitGuarantees() {
	for a := range p.Root.All() {
		if a.Forfeit == nil {
			continue
		}
		for _, r := range p.Resources {
			a.update(r, func(f *Figures) {
				f.Forfeited = f.Guaranteed
				f.lowerGuarantee(0, a.Forfeit.By.cause(ReasonBudget, 0))
			})
		}
	}
}

// Backed is as much of the minimum as the nodes can honour, whether or not a budget is spent.
func (f Figures) Backed() Amount { return f.Guaranteed.Plus(f.Forfeited) }

// DescribeSpent says what the spent budget of a tenant or queue means. It names no tenant that the reader may not see.
func DescribeSpent(h Holder, c Consequence, sees Sees) string {
	who := "The queue"
	if !h.IsQueue() {
		who = Capitalise(sees.tenant(h))
	}
	return who + " has spent its budget of GPU-hours. " + c.Effect()
}

// DescribeHeldMember is DescribeSpent for a member.
func DescribeHeldMember(user string) string {
	return Quote(user) + " has spent their budget of GPU-hours in this queue. " + SpentHold.Effect()
}

// Effect says what holds while a budget is spent.
func (c Consequence) Effect() string {
	const until = "Until the budget is renewed or raised, "
	switch c {
	case SpentHold:
		return until + "no new job starts."
	case SpentBorrow:
		return until + "nothing is guaranteed, and new jobs run only on spare capacity."
	default:
		return "Jobs start as before."
	}
}
