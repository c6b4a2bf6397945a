package demo

import (
	"context"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
)

// loadBudgets sets some that last, some that run out within their period, and a member's that is spent within days.
func loadBudgets(ctx context.Context, store *db.Store) error {
	monthly := func(hours domain.GPUHours, c domain.Consequence) domain.Budget {
		return domain.Budget{Hours: hours * domain.GPUHour, Period: domain.Monthly, WhenSpent: c}
	}
	budgets := map[domain.Holder]domain.Budgets{
		domain.TenantHolder("research"): {Own: domain.Budget{Hours: 150_000 * domain.GPUHour, Period: domain.Quarterly, WhenSpent: domain.SpentTell}},
		domain.QueueHolder("speech"):    {Own: monthly(6000, domain.SpentTell)},
		domain.QueueHolder("vision"):    {Own: monthly(8000, domain.SpentBorrow), Members: map[string]domain.Budget{student: monthly(300, domain.SpentTell)}},

		domain.QueueHolder("pretraining"): {Members: map[string]domain.Budget{evaluator: monthly(20, domain.SpentHold)}},
	}
	_, err := store.Change(ctx, db.Edit{
		Cluster: Cluster, By: author(), Summary: "Set the demo's budgets", Reason: "Demo: their use is that of simulated jobs.",
		Apply: func(plan domain.Plan, _ *domain.State) error {
			for h, b := range budgets {
				plan.PutBudgets(h, b)
			}
			return nil
		},
	})
	return err
}
