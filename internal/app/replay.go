package app

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/domain/whatif"
	"github.com/allot-project/allot/internal/convert"
	"github.com/allot-project/allot/internal/jobfile"
	"github.com/allot-project/allot/internal/planfile"
	"github.com/allot-project/allot/internal/replay"
	"github.com/allot-project/allot/internal/textfile"
)

// ReplayRequest is a replay as someone asks for it. Basis says which of Proposal, File and Pool is read.
type ReplayRequest struct {
	// From and To are the first and the last day.
	From, To string
	Basis    whatif.Basis
	Proposal string
	File     textfile.File
	Pool     string
	Nodes    []whatif.NodeChange
	// Unreadable was found in reading the input.
	Unreadable domain.Problems
}

// StartReplay checks a request and puts it in line. It is for managers, who can try only what they could save.
func (a *App) StartReplay(ctx context.Context, s Scope, in ReplayRequest) (int64, error) {
	if !s.Access.User().IsAdmin() && (len(in.Nodes) > 0 || in.Basis == whatif.FromFile) {
		return 0, domain.Refuse(domain.ErrForbidden, "Only an admin can replay a plan file, or other nodes.")
	}
	period, problems, err := a.recordedPeriod(ctx, s, in.From, in.To)
	if err != nil {
		return 0, err
	}
	problems.Merge(in.Unreadable)
	question, plan := whatif.Question{Period: period, Basis: in.Basis, Nodes: in.Nodes}, s.Plan
	switch in.Basis {
	case whatif.Present:
	case whatif.Previewed:
		plan, err = s.Proposed(in.Proposal)
	case whatif.FromFile:
		plan, err = s.planInFile(in.File, in.Nodes)
	case whatif.Suggested:
		if question.Pool = in.Pool; !s.Access.SeesPool(in.Pool) {
			problems.Add("pool", "There is no pool named %s.", domain.Quote(in.Pool))
		} else if len(in.Nodes) > 0 {
			problems.Add("pool", "A plan is suggested for the nodes that there are. Leave the changes of nodes blank.")
		}
	default:
		problems.Add("basis", "Choose what to try.")
	}
	if refused, ok := errors.AsType[domain.Problems](err); ok {
		problems.Merge(refused)
	} else if err != nil {
		return 0, err
	}
	_, _, ofNodes := whatif.NodesForReplay(s.With(plan, s.Inventory), in.Nodes)
	if problems.Merge(ofNodes); len(problems) > 0 {
		return 0, problems
	}
	for _, d := range s.DifferencesTo(plan) {
		question.Changes = append(question.Changes, d.Subject())
	}
	return a.store.AddReplay(ctx, s.Cluster, s.Access, question, plan)
}

// recordedPeriod leaves out the time before the first record.
func (a *App) recordedPeriod(ctx context.Context, s Scope, from, to string) (domain.Interval, domain.Problems, error) {
	period, problems := whatif.ParsePeriod(from, to, s.Plan.Calendar(), time.Now())
	if len(problems) > 0 {
		return period, problems, nil
	}
	first, found, err := a.store.FirstJobIn(ctx, s.Cluster, period)
	if !found {
		problems.Add("from", "No job is recorded in this period.")
	} else if first.After(period.From) {
		period.From = first
	}
	return period, problems, err
}

// Proposed returns the plan with a preview's proposal, if the user could save that. Otherwise it returns the present one.
func (s Scope) Proposed(text string) (domain.Plan, error) {
	var problems domain.Problems
	proposal, err := whatif.ParseProposal(text)
	if !problems.Check("proposal", "The previewed change", err) {
		return s.Plan, problems
	}
	plan := proposal.On(s.Plan)
	if err := s.Access.Permit(plan); err != nil {
		return s.Plan, err
	}
	if err := s.Access.Check(s.WithJobs(nil), plan, domain.Union(plan.RolesIfAllExist(), s.Plan.RolesIfAllExist())); err != nil {
		problems.Add("proposal", "The previewed change does not fit the plan as it is now. %s", err)
		return s.Plan, problems
	}
	return plan, nil
}

// DifferencesTo lists what another plan has otherwise, as far as the user may know.
func (s Scope) DifferencesTo(plan domain.Plan) []domain.Difference {
	return domain.Differences(s.Access.Narrow(s.Plan), s.Access.Narrow(plan))
}

// planInFile checks the file against the added nodes too, since its minimums may count on them. It keeps the prices unless it has its own.
func (s Scope) planInFile(file textfile.File, changes []whatif.NodeChange) (domain.Plan, error) {
	if len(file.Content) == 0 {
		return s.Plan, domain.Problems{{Field: "plan", Message: "Choose a plan file."}}
	}
	inventory := s.Inventory
	_, inventory.Nodes, _ = whatif.NodesForReplay(s.State, domain.Keep(changes, func(c whatif.NodeChange) bool { return c.Change > 0 }))
	var checked convert.Checked
	document, err := planfile.Read(file)
	if err == nil {
		checked, err = convert.Source{Document: document}.Check(s.Cluster.Scheduler.Kind, inventory)
	}
	if err != nil {
		return s.Plan, domain.Problems{{Field: "plan", Message: err.Error()}}
	}
	plan := checked.Plan
	if plan.Billing.IsZero() {
		plan.Billing = s.Plan.Billing
	}
	return plan, nil
}

// Replays returns the user's runs without their answers, the latest first.
func (a *App) Replays(ctx context.Context, s Scope) ([]whatif.Run, error) {
	return a.store.Replays(ctx, s.Cluster, s.Access)
}

// Replay returns one of the user's runs.
func (a *App) Replay(ctx context.Context, s Scope, id int64) (whatif.Run, error) {
	return a.store.Replay(ctx, s.Cluster, s.Access, id)
}

// CancelReplay ends one of the user's runs, unless it has ended.
func (a *App) CancelReplay(ctx context.Context, s Scope, id int64) error {
	return a.store.CancelReplay(ctx, s.Cluster, s.Access, id)
}

// ExportJobs returns what writes the jobs that were submitted in some days, under the user's tenants, as `allot replay` reads them.
func (a *App) ExportJobs(ctx context.Context, s Scope, from, to string) (func(io.Writer) error, error) {
	now := time.Now()
	period, problems := whatif.ParsePeriod(from, to, s.Plan.Calendar(), now)
	if len(problems) > 0 {
		return nil, problems
	}
	rows := func(write func(jobfile.Row) error) error {
		return a.store.EachJobPart(ctx, s.Cluster, period, func(part journal.Part) error {
			job := replay.SeenBy(s.Access, part)
			if job.Hidden || !period.Covers(job.Submitted) {
				return nil
			}
			return write(job.Row(now))
		})
	}
	return func(w io.Writer) error { return jobfile.Write(w, rows) }, nil
}
