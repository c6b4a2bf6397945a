package domain

// loan is what an allotment borrows and lends. Neither has zeros.
type loan struct{ borrowed, lent Amounts }

// familyLoans has the loans of one allotment's children, as far as they have any.
type familyLoans map[*Allotment]loan

// loanOf settles only the families from the root down to the allotment, and each of them once.
func (u *Uses) loanOf(a *Allotment) loan {
	if a.Parent == nil || len(u.byQueue) == 0 {
		return loan{}
	}
	known, _ := u.loans.Load(a.Parent)
	loans, settled := known.(familyLoans)
	if !settled {
		loans = u.loansBelow(a.Parent)
		u.loans.Store(a.Parent, loans)
	}
	return loans[a]
}

// SettleLoans works out every loan now, and not when it is first asked for.
func (u *Uses) SettleLoans() {
	for _, pool := range u.capacity.Pools {
		for a := range pool.Root.All() {
			u.loanOf(a)
		}
	}
}

// loansBelow works out which of a's children borrow, and from whom. Borrowers first
// take what nobody is guaranteed, then from the idle guarantees in proportion.
func (u *Uses) loansBelow(a *Allotment) familyLoans {
	own, loans := u.loanOf(a), familyLoans{}
	uses, idle, borrowed := make([]Amounts, len(a.Children)), make([]Amount, len(a.Children)), make([]Amount, len(a.Children))
	for i, child := range a.Children {
		uses[i] = u.UsedBy(child)
	}
	for _, r := range a.PoolCapacity.Resources {
		demand, unclaimed := own.lent[r], a.Figures.Of(r).Guaranteed
		for i, child := range a.Children {
			guaranteed, used := child.Figures.Of(r).Guaranteed, uses[i][r]
			idle[i], borrowed[i] = guaranteed.Minus(used).Minus(u.IdleReserve(child, r)), used.Minus(guaranteed)
			demand, unclaimed = demand.Plus(borrowed[i]), unclaimed.Minus(guaranteed)
		}
		if a.Parent == nil {
			unclaimed = unclaimed.Plus(a.PoolCapacity.Stranded[r])
		}
		for i, lent := range Fit(demand.Minus(unclaimed).Minus(own.borrowed[r]), idle) {
			if child := a.Children[i]; borrowed[i] > 0 || lent > 0 {
				loans[child] = loan{withAmount(loans[child].borrowed, r, borrowed[i]), withAmount(loans[child].lent, r, lent)}
			}
		}
	}
	return loans
}

// withAmount notes an amount that is not zero.
func withAmount(amounts Amounts, r Resource, amount Amount) Amounts {
	if amount == 0 {
		return amounts
	}
	if amounts == nil {
		amounts = Amounts{}
	}
	amounts[r] = amount
	return amounts
}
