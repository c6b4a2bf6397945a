package ledger

import (
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
)

// Terms is where a queue or a tenant stood in the tree, and what it was promised. The JSON form is stored.
type Terms struct {
	Tenant domain.TenantPath `json:"tenant"`
	// Queue is empty for a tenant.
	Queue    string    `json:"queue,omitempty"`
	Promises []Promise `json:"promises,omitempty"`
}

// Promise is one resource in one pool, in millionths. It is what the nodes could honour, not what was configured.
type Promise struct {
	Pool       string          `json:"pool"`
	Resource   domain.Resource `json:"resource"`
	Guaranteed domain.Amount   `json:"guaranteed,omitempty"`
	// Reserved is, for a tenant, what it reserves beyond those below it.
	Reserved domain.Held `json:"reserved,omitempty"`
}

// DatedTerms are terms with the time for which they held.
type DatedTerms struct {
	domain.Interval
	Terms
}

// TermsOf returns the terms of every queue, and of each tenant that has a reserve of its own, by Holder.Key.
// Where the scheduler keeps no reserves, nothing is held back, and so nothing is charged.
func TermsOf(s *domain.State, keepsReserves bool) map[string]Terms {
	all := map[string]Terms{}
	for _, h := range s.Plan.Holders() {
		terms := Terms{Tenant: s.Plan.PathOf(h)}
		for _, a := range s.Capacity.AllotmentsOf(h) {
			terms.Promises = append(terms.Promises, promises(s, a, keepsReserves)...)
		}
		if h.IsQueue() {
			terms.Queue = h.Name
		}
		if h.IsQueue() || len(terms.Promises) > 0 {
			all[h.Key()] = terms
		}
	}
	return all
}

func promises(s *domain.State, a *domain.Allotment, keepsReserves bool) (promises []Promise) {
	for r, f := range a.Figures.All() {
		held := func(amount domain.Amount) domain.Held {
			return domain.NewHeld(report.CardsInPool(s, a.Pool, r, amount), domain.Amounts{r: amount})
		}
		p := Promise{Pool: a.Pool, Resource: r}
		if a.Holder.IsQueue() {
			p.Guaranteed = total(held(f.Guaranteed))
		}
		if keepsReserves && f.Reserved > 0 {
			p.Reserved = held(f.Reserved.Minus(domain.Sum(a.OfChildren(r, func(f domain.Figures) domain.Amount { return f.Reserved }))))
		}
		if p.Guaranteed > 0 || len(p.Reserved) > 0 {
			promises = append(promises, p)
		}
	}
	return promises
}

func total(held domain.Held) (sum domain.Amount) {
	for _, millionths := range held {
		sum = sum.Plus(millionths)
	}
	return sum
}
