package db

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/account"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/domain/whatif"
)

// Import is a whole plan that an admin wants in place of a cluster's lasting plan.
type Import struct {
	Cluster string
	By      domain.User
	Plan    domain.Plan
	// Summary, Reason, Preview and Shown are those of an Edit.
	Summary, Reason string
	Preview         bool
	Shown           domain.ShownEffects
	// Namespaces is the scheduler's support for those, by which their preview goes.
	Namespaces domain.Support
	// Prune deletes what the plan lacks.
	Prune bool
	// KeepBilling is for a format that has no time zone, prices or budgets, so that those stay.
	KeepBilling bool
	// CreateUsers adds the users whom the plan names and who do not exist, without a password.
	CreateUsers bool
	// Adopts is the stamp of a cluster that is ahead, if the plan was read from there.
	Adopts domain.Stamp
	// Expect, if it is set, may refuse the version of the plan that turns out to be current.
	Expect func(version string) error
}

// errRolledBack takes back the users that a preview has added.
var errRolledBack = errors.New("rolled back")

// Import is Change for a whole plan. If that breaks the rules, the error is
// domain.Violations, and the result still says what was asked for.
func (s *Store) Import(ctx context.Context, in Import) (result explain.ImportResult, err error) {
	err = s.withCluster(ctx, in.Cluster, func(q *query.Queries, row query.Cluster) error {
		result.Before, result.After = row.Revision, row.Revision
		if in.Expect != nil {
			if err := in.Expect(strconv.FormatInt(row.Revision, 10)); err != nil {
				return err
			}
		}
		edit := Edit{By: in.By, Summary: in.Summary, Reason: in.Reason, Preview: in.Preview, Shown: in.Shown, kind: editLasting}
		edit.Apply = func(lasting domain.Plan, current *domain.State) error {
			return in.merge(ctx, q, &result, current.With(lasting.Clone(), current.Inventory), lasting)
		}
		out, err := s.change(ctx, q, row, edit)
		if err != nil {
			return err
		}
		before, after := out.Before, out.After
		result.After, result.Impact = after.Cluster.Revision, explain.NewImpact(before, after, in.By)
		result.Differences = out.Differences(in.By)
		result.Proposal = whatif.NewProposal(after, result.Differences)
		backdated, err := backdatingWarnings(ctx, q, out)
		if err != nil {
			return err
		}
		result.Warnings = slices.Concat(result.Warnings, after.WarningsSince(before), out.warnings(in.By), backdated)
		if result.Binding, err = previewBinding(ctx, q, before, after, in.By, in.Namespaces); err != nil {
			return err
		}
		if in.Preview {
			return errRolledBack
		}
		if in.Adopts == "" {
			return nil
		}
		row.Revision = result.After
		return acceptStamp(ctx, q, row, in.Adopts, "Adopted changes in the cluster that Allot's database did not know")
	})
	if errors.Is(err, errRolledBack) {
		err = nil
	}
	return result, err
}

// merge edits lasting, which is a copy of the state's plan.
func (in Import) merge(ctx context.Context, q *query.Queries, r *explain.ImportResult, state *domain.State, lasting domain.Plan) error {
	byGroups, err := groupSeatsIn(ctx, q, state.Cluster)
	if err != nil {
		return err
	}
	if in.KeepBilling {
		in.Plan = in.Plan.WithBudgetsOf(state.Plan)
		in.Plan.Billing = state.Plan.Billing
	}
	merge := domain.NewMerge(state, account.WithSeats(in.Plan, byGroups), in.Prune)
	r.Differences, r.Kept, r.Warnings = domain.Differences(state.Plan, merge.Plan), merge.Kept, merge.Notes
	roles, missing, err := seatUsers(ctx, q, merge.Plan.Users(), in.CreateUsers)
	if r.NewUsers = missing; err != nil {
		return err
	}
	if violations := domain.CheckWhole(state, merge.Plan, roles); len(violations) > 0 {
		return violations
	}
	domain.NewAccess(in.By, state.Plan).Restore(lasting, merge.Plan)
	return nil
}

// seatUsers returns the roles of the users and those who were missing, whom it adds if it may.
func seatUsers(ctx context.Context, q *query.Queries, users []string, create bool) (roles map[string]domain.Role, missing []string, err error) {
	if err := planForManyUsers(ctx, q); err != nil {
		return nil, nil, err
	}
	if roles, err = lockRoles(ctx, q, slices.Clone(users)); err != nil {
		return nil, nil, err
	}
	missing, err = freeUsernames(ctx, q, slices.DeleteFunc(slices.Clone(users), func(name string) bool { return roles[name] != "" }))
	if err != nil || !create {
		return roles, missing, err
	}
	added := make([]domain.User, len(missing))
	for i, name := range missing {
		added[i], roles[name] = domain.User{Name: name, Role: domain.RoleUser}, domain.RoleUser
	}
	return roles, missing, insertUsers(ctx, q, added)
}

// LastingPlan returns the plan of the cluster's revision without the values that are temporary in it,
// and without the seats that groups gave: a file would bring those back after their users have left the group.
func (s *Store) LastingPlan(ctx context.Context, cluster domain.Cluster) (domain.Plan, error) {
	layers, err := readLayers(ctx, s.queries, cluster, cluster.Revision)
	if err != nil {
		return domain.Plan{}, err
	}
	byGroups, err := groupSeatsIn(ctx, s.queries, cluster)
	return account.WithoutSeats(layers.Lasting, byGroups), err
}
