package app

import (
	"context"
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
)

// Whose queues a question of fit is about.
const (
	QueuesMine    = "mine"
	QueuesManaged = "managed"
)

// Fit is the queues that a user can ask about, in all clusters.
type Fit struct {
	// Whose says which they are.
	Whose   string
	Choices explain.Choices

	clusters []askedQueues
}

type askedQueues struct {
	scope Scope
	names []string
}

// Fit finds the caller's own queues, or those that they manage. If whose is blank, it is their own where they have any.
func (a *App) Fit(ctx context.Context, c Caller, whose string) (Fit, error) {
	switch {
	case !c.Manager, whose == "" && c.Member: // a manager's link works for a member too
		whose = QueuesMine
	case whose == "":
		whose = QueuesManaged
	}
	clusters, queuesIn := a.SeatedClusters, Scope.OwnQueues
	if whose == QueuesManaged {
		clusters, queuesIn = a.ManagedClusters, Scope.ManagedQueues
	}
	f := Fit{Whose: whose}
	scopes, err := clusters(ctx, c)
	for _, s := range scopes {
		if names := queuesIn(s); len(names) > 0 {
			f.clusters = append(f.clusters, askedQueues{s, names})
			f.Choices.Add(s.State, names)
			a.KeepReady(s, Forecast)
		}
	}
	return f, err
}

// HasQueues reports whether there is any queue to ask about.
func (f Fit) HasQueues() bool { return len(f.clusters) > 0 }

// FitAnswer is what would become of a job in one queue.
type FitAnswer struct {
	Scope Scope
	explain.QueueFit
	// Headroom is the most replicas that would start now, for a job that does. WithHeadroom sets it.
	Headroom domain.Amount

	fitter *explain.Fitter
}

// Ask returns the job that the question describes, and each queue's answer, the best first.
func (f Fit) Ask(q explain.Question) (shape explain.Shape, answers []FitAnswer, problems domain.Problems) {
	if shape, problems = q.Shape(f.Choices); f.Whose != QueuesMine && f.Whose != QueuesManaged {
		problems.Add("queues", "Queues must be `mine` or `managed`.")
	}
	if len(problems) > 0 {
		return shape, nil, problems
	}
	for _, asked := range f.clusters {
		s := asked.scope
		fitter := explain.NewFitter(s.State, s.Dialect.Forecast(s.State), s.Access, shape)
		for _, name := range asked.names {
			answers = append(answers, FitAnswer{Scope: s, QueueFit: fitter.Fit(name), fitter: fitter})
		}
	}
	slices.SortStableFunc(answers, func(a, b FitAnswer) int { return explain.CompareFits(a.QueueFit, b.QueueFit) })
	return shape, answers, nil
}

// WithHeadroom completes an answer that is to be shown. It takes too long to do for every queue.
func (a FitAnswer) WithHeadroom() FitAnswer {
	if a.Verdict == explain.StartsNow {
		a.Headroom, a.Limit = a.fitter.Headroom(a.QueueFit)
	}
	return a
}

// Annotation is what the job needs in order to stay within a rack or zone, if it asks for that and can.
func (a FitAnswer) Annotation() string {
	if a.Verdict == explain.NeverStarts {
		return ""
	}
	return a.Route.Within
}

// Doubt says why the cluster might not do as the answer says, if there is a reason.
func (a FitAnswer) Doubt() string {
	cluster := a.Scope.Cluster
	name := "`" + cluster.Name + "`"
	switch status, _ := cluster.StatusOf(a.Queue); {
	case !cluster.Live():
		return "Cluster " + name + " is for planning only, so it answers as if its queues were idle."
	case cluster.SyncError != "" || cluster.Stale():
		return "Allot is out of touch with cluster " + name + ", so it answers from the last reading."
	case !cluster.Enforcing:
		return "Enforcement is off in cluster " + name + ", so it answers with what the plan would do."
	case status != domain.StatusApplied:
		return "The plan is not fully in force in cluster " + name + ", which answers as if it were."
	default:
		return ""
	}
}

// TaintsToTolerate names those of a node for which the job must bring its own toleration.
func (a FitAnswer) TaintsToTolerate(fit explain.NodeFit) []string {
	if a.Route.Tolerates {
		return nil
	}
	return fit.Taints()
}
