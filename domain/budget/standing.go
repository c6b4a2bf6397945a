package budget

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// The percentages at which webhooks are told.
const (
	LowAt   = 80
	SpentAt = 100
)

// Standing is how one budget stands in its present period.
type Standing struct {
	Owner  domain.BudgetOwner
	Budget domain.Budget
	// Inherited is set for a member who has the budget of domain.DefaultUser.
	Inherited bool
	// Raised is what grants add.
	Raised domain.GPUHours
	// InForce is the consequence that the plan has now, if any.
	InForce domain.Consequence

	At       time.Time
	Calendar domain.Calendar
	Period   domain.Interval
	Used     domain.HeldTime
	// pace is the recent use in a second.
	pace float64
}

// Allowed is the budget with its raises.
func (s Standing) Allowed() domain.GPUHours { return s.Budget.Hours + s.Raised }

// Left is never below zero.
func (s Standing) Left() domain.HeldTime { return max(s.Allowed().Time()-s.Used, 0) }

// Reached reports whether so many percent are used.
func (s Standing) Reached(percent int) bool {
	return s.Used >= s.Allowed().Time()/100*domain.HeldTime(percent)
}

// Spent reports whether nothing is left.
func (s Standing) Spent() bool { return s.Reached(SpentAt) }

// Renews is the first day of the next period.
func (s Standing) Renews() domain.Date { return s.Calendar.Date(s.Period.Until) }

// RunsOut is when the recent pace will have spent the budget. It is zero if that is not within the period, or has happened.
func (s Standing) RunsOut() time.Time {
	if s.Spent() || s.LeftAtEnd() > 0 {
		return time.Time{}
	}
	return s.At.Add(time.Duration(float64(s.Left()) / s.pace * float64(time.Second)))
}

// LeftAtEnd is what the recent pace leaves when the period ends.
func (s Standing) LeftAtEnd() domain.HeldTime {
	return domain.HeldTime(max(float64(s.Left())-s.pace*s.Period.Until.Sub(s.At).Seconds(), 0))
}

// AtRisk reports whether the budget is not spent yet, but is low or will run out.
func (s Standing) AtRisk() bool { return !s.Spent() && (s.Reached(LowAt) || !s.RunsOut().IsZero()) }

// Figures reads as "820 of 1,000 GPU-hours are used this month."
func (s Standing) Figures() string {
	return fmt.Sprintf("%s of %s GPU-hours are used this %s.", s.Used.GPUHours(), s.Allowed(), s.Budget.Period)
}

// Outlook says in a sentence what comes next.
func (s Standing) Outlook() string {
	switch out := s.RunsOut(); {
	case s.Spent():
		return "It is renewed on " + s.Renews().String() + "."
	case out.IsZero():
		return "At the recent pace, it lasts until it is renewed on " + s.Renews().String() + "."
	default:
		return "At the recent pace, it runs out on " + s.Calendar.Date(out).String() + "."
	}
}

// ConsequenceIn returns what being spent does in a cluster, which is only to tell where it cannot hold the member, or would evict.
func (s Standing) ConsequenceIn(state *domain.State) domain.Consequence {
	o := s.Owner
	covers := o.User == domain.DefaultUser || state.Plan.Queues[o.Holder.Name].HasMember(o.User)
	if o.User != "" && (state.Cluster.Scheduler.CannotHoldMembers || !covers) || s.Budget.WhenSpent == domain.SpentBorrow && state.Cluster.Scheduler.ForfeitEvicts {
		return domain.SpentTell
	}
	return s.Budget.WhenSpent
}

// Restrained returns whose budgets are spent, and have a consequence for the scheduler.
func Restrained(state *domain.State, standings []Standing) (owners []domain.BudgetOwner) {
	for _, s := range standings {
		if s.Spent() && s.Owner.User != domain.DefaultUser && s.ConsequenceIn(state) != domain.SpentTell {
			owners = append(owners, s.Owner)
		}
	}
	return owners
}

// MostUsedFirst sorts by the part that is used.
func MostUsedFirst(standings []Standing) []Standing {
	part := func(s Standing) float64 { return float64(s.Used) / float64(s.Allowed().Time()) }
	slices.SortStableFunc(standings, func(a, b Standing) int { return cmp.Compare(part(b), part(a)) })
	return standings
}

// Warnings points out the budgets that a change sets or alters, and that are spent as soon as it is saved.
func Warnings(before domain.Plan, after *domain.State, standings []Standing) (warnings []string) {
	const most = 5
	for _, s := range standings {
		was := before.BudgetsOf(s.Owner.Holder)
		if s.Spent() && (was.For(s.Owner.User) != s.Budget || was.Raised[s.Owner.User] != s.Raised) {
			warnings = append(warnings, fmt.Sprintf("With this change, the budget of %s is spent at once: %s %s", s.Owner, s.Figures(), s.ConsequenceIn(after).Effect()))
		}
	}
	if more := len(warnings) - most; more > 0 {
		warnings = append(warnings[:most], domain.Count(more, "more budget is", "more budgets are")+" spent at once.")
	}
	return warnings
}
