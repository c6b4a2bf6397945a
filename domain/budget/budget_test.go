package budget_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/budget"
	"github.com/allot-project/allot/domain/ledger"
	"github.com/allot-project/allot/internal/scenario"
)

var vision = domain.QueueHolder("vision")

// daily is a ledger in which an account has used so many hours on each day of March 2026 before the 11th.
func daily(account ledger.Account, hours domain.HeldTime) budget.Ledger {
	return budget.Ledger{GPUTime: func(ask ledger.UseQuery) (uses []ledger.Use, _ error) {
		for day := domain.Date("2026-03-01"); day < "2026-03-11"; day = day.Plus(0, 1) {
			if ask.Period.Covers(day.Time()) && ask.Takes(account) {
				uses = append(uses, ledger.Use{Account: account, Day: day, Time: hours * domain.HeldHour})
			}
		}
		return uses, nil
	}}
}

func planWith(hours domain.GPUHours) domain.Plan {
	plan := scenario.Given(scenario.Tenant("lab", ""), scenario.Queue("vision", "tenant=lab users=ann")).Plan
	plan.PutBudgets(vision, domain.Budgets{Own: domain.Budget{Hours: hours * domain.GPUHour, Period: domain.Monthly, WhenSpent: domain.SpentTell}})
	return plan
}

var (
	ann      = ledger.Account{Tenant: "root/lab/", Queue: "vision", User: "ann"}
	eleventh = domain.Date("2026-03-11").Time()
)

func TestTheDayOnWhichABudgetRunsOut(t *testing.T) {
	for hours, want := range map[domain.GPUHours]string{
		100:  "It is renewed on 1 Apr 2026.",
		155:  "At the recent pace, it runs out on 16 Mar 2026.",
		1000: "At the recent pace, it lasts until it is renewed on 1 Apr 2026.",
	} {
		b, err := daily(ann, 10).BurnDown(planWith(hours), domain.BudgetOwner{Holder: vision}, eleventh)
		require.NoError(t, err)
		assert.Equal(t, want, b.Outlook())
		require.Len(t, b.Days, 11)
		assert.Equal(t, b.Left(), b.Days[10].Left)
	}
}

func TestANamesakeElsewhereIsNotCharged(t *testing.T) {
	for _, tenant := range []domain.TenantPath{"root/other/", "root/lab/below/"} {
		b, err := daily(ledger.Account{Tenant: tenant, Queue: "vision"}, 10).BurnDown(planWith(50), domain.BudgetOwner{Holder: vision}, eleventh)
		require.NoError(t, err)
		assert.Zero(t, b.Used+b.Days[0].Used)
	}
}

func TestEachThresholdIsToldOnceAndAgainAfterARaise(t *testing.T) {
	var told budget.Told
	review := func(hours domain.GPUHours, now time.Time) (percents []int) {
		plan := planWith(hours)
		var alerts []budget.Alert
		told, alerts = told.Next(scenario.Must(daily(ann, 10).Read(plan, now)).Standings(plan, plan.Budgeted()))
		for _, alert := range alerts {
			percents = append(percents, alert.Percent)
		}
		return percents
	}
	assert.Empty(t, review(126, eleventh))
	assert.Equal(t, []int{80}, review(125, eleventh))
	assert.Empty(t, review(110, eleventh))
	assert.Equal(t, []int{100}, review(90, eleventh))
	assert.Empty(t, review(90, eleventh))
	assert.Equal(t, []int{80, 100}, review(100, eleventh))
	assert.Empty(t, review(100, eleventh.AddDate(0, 1, 0)))
	assert.Empty(t, told)
}
