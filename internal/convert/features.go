package convert

import (
	"github.com/allot-project/allot/domain"
)

// hasFractions reports whether h has a figure that is not in whole cores or MiB, or a percentage that comes to part of a core.
func hasFractions(state *domain.State, h domain.Holder) (found bool) {
	for _, allotment := range state.Capacity.AllotmentsOf(h) {
		for _, column := range domain.Columns() {
			found = found || allotment.Allocation.Column(column)[domain.CPU].IsPercent() && allotment.Configured(column, domain.CPU)%domain.Core != 0
		}
	}
	plan := state.Plan
	for r, unit := range (domain.Amounts{domain.CPU: domain.Core, domain.Memory: domain.MiB}) {
		note := func(amount domain.Amount, _ bool) { found = found || amount%unit != 0 }
		if h.IsQueue() {
			note(plan.Queues[h.Name].Quota[r].Get())
		}
		for _, allocation := range plan.AllocationsOf(h) {
			for _, column := range domain.Columns() {
				note(allocation.Column(column)[r].Amount, true)
			}
			for _, policy := range allocation.Policies {
				note(policy.Max[r].Get())
			}
		}
	}
	return found
}

func sharesGPUs(plan domain.Plan) bool {
	return len(holdersWith(plan, func(h domain.Holder) bool { return plan.ResourcesOf(h)[domain.SharedGPU] })) > 0
}
