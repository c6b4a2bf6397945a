package idle

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
)

const (
	// RecentDays is the period of a queue's or node's page, and the usual one of a ranking. Each counts today.
	RecentDays = 7
	// MaxDays is the longest period of a ranking, and how long the use of nodes is kept.
	MaxDays = 90
)

// FirstDay begins a period of so many of the cluster's days, which ends with today.
func FirstDay(plan domain.Plan, days int, now time.Time) domain.Date {
	return plan.Calendar().Date(now).Plus(0, 1-days)
}

// Waste is a tally with the price of its idle time. That is the cards' alone, without CPU and memory.
type Waste struct {
	Tally
	// Cost leaves out Unpriced, the idle time of cards that had no price.
	Cost     decimal.Decimal
	Unpriced report.CardTime
}

// Priced reports whether Cost says anything.
func (w Waste) Priced() bool { return w.Idle == 0 || w.Unpriced < w.Idle }

// Add takes in one day's use of one model.
func (w *Waste) Add(plan domain.Plan, day domain.Date, model string, t Tally) {
	w.Tally = w.Plus(t)
	if price, has := plan.Billed().Prices.On(day).Of(domain.BillableModel(model)); has {
		w.Cost = w.Cost.Add(CostOf(price.Decimal().Mul(decimal.NewFromInt(int64(t.Idle)))))
	} else {
		w.Unpriced += t.Idle
	}
}

// CostOf takes the product of an hourly price and a report.CardTime.
func CostOf(product decimal.Decimal) decimal.Decimal {
	return product.Div(decimal.NewFromInt(int64(60 * domain.HeldUnit)))
}

// Grouping is what a ranking lists.
type Grouping string

// The groupings.
const (
	ByJob   Grouping = "job"
	ByQueue Grouping = "queue"
	ByUser  Grouping = "user"
	ByNode  Grouping = "node"
)

// Groupings are those that a user may ask for. A node's use is every tenant's, so only admins rank nodes.
func Groupings(a domain.Access) []Grouping {
	switch {
	case a.User().IsAdmin():
		return []Grouping{ByJob, ByQueue, ByUser, ByNode}
	case a.IsManager():
		return []Grouping{ByJob, ByQueue, ByUser}
	default:
		return []Grouping{ByJob, ByQueue}
	}
}

// Question asks for a page of a ranking.
type Question struct {
	By   Grouping
	Days int
	// Queue is empty for all. ByCost ranks by money in place of hours.
	Queue         string
	ByCost        bool
	Offset, Limit int
}

// Ranking has the most wasteful first.
type Ranking struct {
	Rows []Ranked
	// Sum and Total are those of the rows on all pages.
	Sum   Waste
	Total int
}

// Ranked is a job, a queue, a user or a node.
type Ranked struct {
	// Key is a job's, and otherwise the Name. Only a job has a Queue and a User.
	Key, Name, Queue, User string
	Waste
}
