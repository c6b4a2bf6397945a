package whatif

import "github.com/allot-project/allot/domain"

// Unspent returns the plan with no budget spent. One that is spent today would otherwise hold for all of a past period.
func Unspent(plan domain.Plan) domain.Plan {
	plan = plan.Clone()
	for _, h := range plan.Holders() {
		plan.PutBudgets(h, plan.BudgetsOf(h).Lasting())
	}
	return plan
}
