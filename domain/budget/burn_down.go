package budget

import (
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/ledger"
)

// BurnDown is a budget with each day of its period so far.
type BurnDown struct {
	Standing
	Days []Day
}

// Day has what was used on it, and what was then left of the budget as it is now.
type Day struct {
	Date domain.Date
	// End is now for today.
	End        time.Time
	Used, Left domain.HeldTime
}

// of leaves out what does not count for an account.
func (l Ledger) of(account ledger.Account) Ledger {
	return Ledger{l.Began, func(ask ledger.UseQuery) ([]ledger.Use, error) {
		ask.Account = account
		return l.GPUTime(ask)
	}}
}

// BurnDown works out one of the plan's budgets.
func (l Ledger) BurnDown(plan domain.Plan, o domain.BudgetOwner, now time.Time) (BurnDown, error) {
	account := accountOf(plan, o)
	reading, err := l.of(account).Read(plan, now)
	if err != nil {
		return BurnDown{}, err
	}
	b := BurnDown{Standing: reading.standing(plan, o)}
	uses, err := l.GPUTime(ledger.UseQuery{Period: b.Period, Account: account, ByDay: true})
	used := map[domain.Date]domain.HeldTime{}
	for _, use := range uses {
		if account.Queue == "" || use.Tenant == account.Tenant {
			used[use.Day] += use.Time
		}
	}
	left, today := b.Allowed().Time(), b.Calendar.Date(now)
	for date := b.Calendar.Date(b.Period.From); date <= today; date = date.Plus(0, 1) {
		left = max(left-used[date], 0)
		b.Days = append(b.Days, Day{Date: date, End: b.Calendar.Start(date.Plus(0, 1)), Used: used[date], Left: left})
	}
	b.Days[len(b.Days)-1].End = now
	return b, err
}
