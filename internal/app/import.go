package app

import (
	"context"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/internal/convert"
	"github.com/allot-project/allot/internal/planfile"
	"github.com/allot-project/allot/internal/roster"
)

// PlanImport is a whole plan in place of the lasting one: a plan file, or what a scheduler's files came to.
type PlanImport struct {
	Plan domain.Plan
	// Format is what it was read from.
	Format convert.Format
	// Prune deletes what the plan lacks.
	Prune bool
	// CreateUsers adds the users whom the plan names and who do not exist, without a password.
	CreateUsers bool
	// Adopts is the Stamp of the Existing that the plan came from, if it did.
	Adopts domain.Stamp
}

// Summary says what the import does, for the revision.
func (in PlanImport) Summary() string { return "Imported " + in.Format.Label() }

// Import is Edit for a whole plan, and is for admins. Expect gets the plan's version.
// If the plan breaks the rules, the error is domain.Violations, and the result still says what was asked for.
func (a *App) Import(ctx context.Context, s Scope, in PlanImport, o Options) (explain.ImportResult, error) {
	return a.store.Import(ctx, db.Import{
		Cluster: s.Cluster.Name, By: s.Access.User(), Plan: in.Plan, Summary: in.Summary(), Prune: in.Prune, CreateUsers: in.CreateUsers,
		KeepBilling: in.Format != convert.PlanFile, Adopts: in.Adopts, Reason: o.Reason, Preview: o.Preview, Shown: o.Shown, Expect: o.expect, Namespaces: s.Dialect.Support(domain.FeatureNamespaces),
	})
}

// Export writes the lasting plan as a plan file. It is for admins.
func (a *App) Export(ctx context.Context, s Scope) ([]byte, error) {
	plan, err := a.store.LastingPlan(ctx, s.Cluster)
	if err != nil {
		return nil, err
	}
	return planfile.Write(plan)
}

// RosterResult is what an import of users added, or would add.
type RosterResult struct {
	roster.Additions
	// Ignored has the headings of the columns that were not read.
	Ignored []string
}

// ImportRoster adds all of the users and seats in a CSV file, or none. It is for admins.
// cluster is for the rows that name none, and may be empty.
func (a *App) ImportRoster(ctx context.Context, c Caller, csv []byte, cluster string, o Options) (RosterResult, error) {
	var problems domain.Problems
	if !problems.Check("reason", "The reason", domain.CheckReason(o.Reason)) {
		return RosterResult{}, problems
	}
	list, faults := roster.Read(csv)
	added, err := a.store.ImportRoster(ctx, db.RosterImport{By: c.User, Roster: list, Faults: faults, Cluster: cluster, Reason: o.Reason, Preview: o.Preview})
	return RosterResult{added, list.Ignored}, err
}
