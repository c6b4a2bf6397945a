package explain

import "github.com/allot-project/allot/domain"

// overBudget finds a spent budget that lets the job not start at all.
func (w waiter) overBudget() *Wait {
	if h, spent := w.Plan.SpentOver(w.holder, domain.SpentHold); spent {
		return &Wait{WaitBudget, domain.DescribeSpent(h, domain.SpentHold, w.sees)}
	}
	if w.queue.HoldsJob(w.job) {
		return &Wait{WaitBudget, domain.DescribeHeldMember(w.job.User)}
	}
	if h, spent := w.Plan.SpentOver(w.holder, domain.SpentBorrow); spent && w.job.Protected {
		return &Wait{WaitBudget, domain.DescribeSpent(h, domain.SpentBorrow, w.sees) + " Protected work needs a guarantee."}
	}
	return nil
}

// withoutGuarantee puts the budget before a lack of room, if the lost guarantee would have covered the job.
func (w waiter) withoutGuarantee(a *domain.Allotment, cause *Wait) *Wait {
	if a.Forfeit == nil || cause.Kind != WaitPoolFull && cause.Kind != WaitSiblingReserve && cause.Kind != WaitTenantMaximum {
		return cause
	}
	for r, asked := range w.job.Requests {
		if asked > 0 && w.used(a)[r].Plus(asked) > a.Figures.Of(r).Forfeited {
			return cause
		}
	}
	return &Wait{WaitBudget, domain.DescribeSpent(a.Forfeit.By.Holder, domain.SpentBorrow, w.sees) + " " + cause.Text}
}
