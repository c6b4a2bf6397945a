// Package budget holds the plan's budgets against the ledger: how each stands, when it will run out, and who is to be told.
//
// It keeps nothing but what was told. All else follows from the plan, the ledger and the time, so it is right after any downtime.
package budget

import (
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/ledger"
)

const (
	// PaceDays is how many days before today a forecast goes by.
	PaceDays = 7
	// leastPace is the shortest record that a forecast is made from.
	leastPace = time.Hour
)

// Ledger is where a Reading comes from.
type Ledger struct {
	// Began is the time of its first record.
	Began   time.Time
	GPUTime func(ledger.UseQuery) ([]ledger.Use, error)
}

// Reading is the GPU time that every account has used, at one moment.
type Reading struct {
	At       time.Time
	calendar domain.Calendar
	periods  map[domain.BudgetPeriod]sums
	// recent is the use of the last span.
	recent sums
	span   time.Duration
}

// sums has each user's time in a queue, each queue's, and each tenant's with all below it.
type sums map[ledger.Account]domain.HeldTime

func (l Ledger) sums(period domain.Interval) (sums, error) {
	uses, err := l.GPUTime(ledger.UseQuery{Period: period})
	s := sums{}
	for _, use := range uses {
		if s[ledger.Account{Tenant: use.Tenant, Queue: use.Queue}] += use.Time; use.User != "" {
			s[use.Account] += use.Time
		}
		for path := use.Tenant; path != ""; path = path.Parent() {
			s[ledger.Account{Tenant: path}] += use.Time
		}
	}
	return s, err
}

// Read adds up the periods that the plan's budgets have.
func (l Ledger) Read(plan domain.Plan, now time.Time) (r Reading, err error) {
	r = Reading{At: now, calendar: plan.Calendar(), periods: map[domain.BudgetPeriod]sums{}}
	for _, h := range plan.Budgeted() {
		budgets := plan.BudgetsOf(h)
		for _, user := range append(domain.SortedNames(budgets.Members), "") {
			if b := budgets.Stated(user); b.Exists() && r.periods[b.Period] == nil {
				if r.periods[b.Period], err = l.sums(b.Period.Around(now, r.calendar)); err != nil {
					return r, err
				}
			}
		}
	}
	from := r.calendar.Start(r.calendar.Date(now).Plus(0, -PaceDays))
	if r.span = min(now.Sub(from), now.Sub(l.Began)); len(r.periods) > 0 && r.span >= leastPace {
		r.recent, err = l.sums(domain.Interval{From: from, Until: r.calendar.Day(now).Until})
	}
	return r, err
}

// accountOf goes by the place in the tree, as statements do, so that a namesake elsewhere inherits nothing.
func accountOf(plan domain.Plan, o domain.BudgetOwner) ledger.Account {
	account := ledger.Account{Tenant: plan.PathOf(o.Holder), User: o.User}
	if o.Holder.IsQueue() {
		account.Queue = o.Holder.Name
	}
	return account
}

// Standings returns every budget of some tenants and queues: each one's own, and then its members' by name.
func (r Reading) Standings(plan domain.Plan, holders []domain.Holder) (standings []Standing) {
	for _, h := range holders {
		budgets := plan.BudgetsOf(h)
		users := append(domain.SortedNames(budgets.Members), "")
		if budgets.Members[domain.DefaultUser].Exists() {
			users = append(users, plan.UsersOf(h)...)
		}
		for _, user := range domain.SortedSet(users) {
			if budgets.For(user).Exists() {
				standings = append(standings, r.standing(plan, domain.BudgetOwner{Holder: h, User: user}))
			}
		}
	}
	return standings
}

func (r Reading) standing(plan domain.Plan, o domain.BudgetOwner) Standing {
	budgets, account := plan.BudgetsOf(o.Holder), accountOf(plan, o)
	b := budgets.For(o.User)
	s := Standing{
		Owner: o, Budget: b, Raised: budgets.Raised[o.User], Inherited: !budgets.Stated(o.User).Exists(), InForce: budgets.InForce(o.User),
		At: r.At, Calendar: r.calendar, Period: b.Period.Around(r.At, r.calendar), Used: r.periods[b.Period][account],
	}
	if r.recent != nil {
		s.pace = float64(r.recent[account]) / r.span.Seconds()
	}
	return s
}
