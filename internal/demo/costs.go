package demo

import (
	"context"
	"time"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/ledger"
	"github.com/allot-project/allot/domain/report"
)

// cents is a price.
const cents domain.Price = 10_000

// loadPrices gives the demo a time zone and prices, unless someone has. The H100s got cheaper ten days ago.
func loadPrices(ctx context.Context, store *db.Store, now time.Time) error {
	const zone = "Europe/Berlin"
	today := domain.CalendarOf(zone).Date(now)
	billing := domain.Billing{Zone: zone, Currency: "EUR", Prices: domain.Prices{
		today.FirstOfMonth().Plus(-2, 0): {
			domain.BillableModel("NVIDIA-H100-80GB-HBM3"): 290 * cents, domain.BillableModel("NVIDIA-A100-SXM4-80GB"): 160 * cents,
			domain.BillableModel("NVIDIA-L40S"): 85 * cents, domain.BillableModel("NVIDIA-L4-SHARED"): 40 * cents,
			domain.BillableGPU: 120 * cents, domain.BillableCPU: cents, domain.BillableMemory: cents / 8,
		},
		today.Plus(0, -10): {domain.BillableModel("NVIDIA-H100-80GB-HBM3"): 240 * cents},
	}}
	_, err := store.Change(ctx, db.Edit{
		Cluster: Cluster, By: author(), Summary: "Set the time zone and the prices", Reason: "Demo: the prices are made up.",
		Apply: func(plan domain.Plan, _ *domain.State) error {
			if plan.Billing.IsZero() {
				*plan.Billing = billing
			}
			return nil
		},
	})
	return err
}

// loadStatements adds up the made-up past under the plan that it ran under, and closes its months.
func loadStatements(ctx context.Context, store *db.Store, then *domain.State, now time.Time) error {
	if err := store.RecordTerms(ctx, then.Cluster, ledger.TermsOf(then, true), now.Add(-pastLength).Truncate(report.Day)); err != nil {
		return err
	}
	return store.SettleLedger(ctx, then.Cluster)
}
