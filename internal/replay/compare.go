package replay

import (
	"errors"
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/whatif"
	"github.com/allot-project/allot/internal/cluster/kueue"
)

// Compare goes through recorded jobs once, and sets what happened beside two replays of the same period.
// The record and the plan as it was have the prices of priced, since a price can be entered after its date.
func Compare(was, proposed Setup, priced domain.Plan, jobs Jobs) (c whatif.Comparison, err error) {
	recorded, before, after := newTally(was.Period, priced), newPlayer(was, priced), newPlayer(proposed, proposed.Plan)
	err = jobs(func(job Job) error {
		if !job.Hidden && covers(was.Period, job) {
			recorded.record(job)
		}
		return errors.Join(before.add(job), after.add(job))
	})
	if err != nil {
		return c, err
	}
	c.Period, c.Recorded = was.Period, recorded.side()
	if c.Was, err = before.finish(); err != nil {
		return c, err
	}
	c.Proposed, err = after.finish()
	return c, err
}

// Caveats says so if a scheduler is not the one that is modelled, or a plan has budgets that could run out.
func Caveats(scheduler domain.SchedulerInfo, plan domain.Plan) (caveats []string) {
	if scheduler.Kind != kueue.Kind {
		caveats = append(caveats, "The model is of Kueue, and the scheduler here is "+scheduler.Name+", which orders and evicts jobs differently. Take the figures as a rough guide.")
	}
	if slices.ContainsFunc(plan.Holders(), func(h domain.Holder) bool { return !plan.BudgetsOf(h).IsZero() }) {
		caveats = append(caveats, "No budget runs out under the plan that is tried, so none holds a job back.")
	}
	return caveats
}
