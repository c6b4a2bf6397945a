package worker

import (
	"context"
	"time"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/domain/whatif"
	"github.com/allot-project/allot/internal/replay"
)

// searchShare is the part of a suggestion's work that the search is taken to be.
const searchShare = 0.9

// answer works out a run. It calls pace often, with the part of the work that is done.
func (w Worker) answer(ctx context.Context, run db.ClaimedReplay, pace func(done float64) error) (answer whatif.Comparison, err error) {
	state, err := w.Store.State(ctx, run.Cluster)
	if err != nil {
		return answer, err
	}
	user, err := w.Store.User(ctx, run.User)
	if err != nil {
		return answer, err
	}
	access, question, plan := domain.NewAccess(user, state.Plan), run.Question, run.Plan
	if whatif.ReachOf(access) != run.Reach || question.Basis == whatif.Suggested && !access.SeesPool(question.Pool) {
		return answer, domain.Refuse(domain.ErrStale, "Your rights or the pools have changed since you asked.")
	}
	state, plan = state.WithJobs(nil).With(whatif.Unspent(state.Plan), state.Inventory), whatif.Unspent(plan)
	period, begun := question.Period, 0.0
	jobs := replay.Jobs(func(visit func(replay.Job) error) error {
		return w.Store.EachJobPart(ctx, state.Cluster, question.Period, func(part journal.Part) error { return visit(replay.SeenBy(access, part)) })
	})

	var suggestion *whatif.PlanSuggestion
	if question.Basis == whatif.Suggested {
		if jobs, err = jobs.InMemory(whatif.MaxSearchedJobs); err != nil {
			return answer, err
		}
		search := replay.Search{State: state, Access: access, Pool: question.Pool, Period: period, Jobs: jobs}
		search.Pace = func(done float64) error { return pace(searchShare * done) }
		if plan, suggestion, err = search.Suggest(); err != nil {
			return answer, err
		}
		period, begun = suggestion.HeldOut.Period, searchShare
	}

	was, notes, err := w.asItWas(ctx, state, period)
	if err != nil {
		return answer, err
	}
	was.Pace = func(now time.Time) error {
		return pace(begun + (1-begun)*now.Sub(period.From).Seconds()/period.Until.Sub(period.From).Seconds())
	}
	proposed := replay.Setup{Period: period, Pace: was.Pace}
	var problems domain.Problems
	if proposed.Plan, proposed.Nodes, problems = whatif.NodesForReplay(state.With(plan, state.Inventory), question.Nodes); len(problems) > 0 {
		return answer, domain.Refuse(domain.ErrStale, "The nodes have changed since you asked. %s", problems)
	}
	answer, err = replay.Compare(was, proposed, state.Plan, jobs)
	answer.Suggestion, answer.Notes = suggestion, append(replay.Caveats(state.Cluster.Scheduler, access.Narrow(plan)), notes...)
	return answer, err
}

// asItWas has the revisions of a period, on today's nodes.
func (w Worker) asItWas(ctx context.Context, state *domain.State, period domain.Interval) (was replay.Setup, notes []string, err error) {
	revisions, err := w.Store.RevisionsDuring(ctx, state.Cluster, period)
	if err != nil {
		return was, nil, err
	}
	was.Period = period
	_, was.Nodes, _ = whatif.NodesForReplay(state, nil)
	for _, revision := range revisions {
		was.Revisions = append(was.Revisions, replay.Revision{At: revision.At, Load: func() (domain.Plan, error) {
			return w.Store.PlanAt(ctx, state.Cluster, revision.Number)
		}})
	}
	if len(revisions) == 0 {
		return was, nil, nil
	}
	if first := revisions[0].At; first.After(period.From) {
		notes = append(notes, "Allot has no plan from before "+state.Plan.Calendar().Date(first).String()+". Its first one stands in for that time.")
	}
	was.Plan, err = was.Revisions[0].Load()
	was.Revisions = was.Revisions[1:]
	return was, notes, err
}
