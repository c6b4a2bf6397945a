package db

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/timed"
)

// Edit is a change that someone wants made to a cluster's plan.
type Edit struct {
	Cluster string
	By      domain.User
	// Summary says what was done, for the revision.
	Summary string
	// Reason says why, in the editor's own words. It is optional.
	Reason string
	// Preview runs every rule and stores nothing.
	Preview bool
	// Shown is what the editor's preview listed, if they had one.
	Shown domain.ShownEffects
	// Apply edits a copy of the current plan. If it returns domain.Problems,
	// the rules still run on what it did change, so that all is reported at once.
	Apply func(plan domain.Plan, current *domain.State) error

	kind editKind
	// overlay is that of a grant or a switch, whose Apply keeps it in step with the plan.
	overlay *timed.Overlay
	// rollback is set for editRollback.
	rollback *rollback
	// spending and at are set for editSpending, which has no Apply.
	spending timed.Spending
	at       time.Time
}

// editKind says which plan an edit's Apply gets, and how what is temporary follows.
type editKind int

const (
	editInForce editKind = iota
	editGrant
	editSwitch
	editSpending

	editLasting
	editSeats
	editRollback
)

func (k editKind) isByClock() bool { return k == editSwitch || k == editSpending }

func (k editKind) isLasting() bool { return k == editLasting || k == editSeats || k == editRollback }

// Outcome is what a change did, or would do. Before and Delta are set also where the rules refuse it.
type Outcome struct {
	Before, After *domain.State
	// Delta is all that the change touches. Its revision keeps the same.
	Delta domain.Delta
	// Blocked are the time plans that could begin before the change, and cannot after it.
	Blocked []timed.Blockage
	// Spent has a warning for each budget that the change leaves spent at once.
	Spent []string
}

// Differences lists all that the change touches, as far as the reader may know.
func (o Outcome) Differences(reader domain.User) []domain.Difference {
	if o.Before == nil {
		return nil
	}
	return domain.NewAccess(reader, o.Before.Plan).Differences(o.Delta)
}

// warnings are those that do not follow from the two states alone.
func (o Outcome) warnings(reader domain.User) (warnings []string) {
	access := domain.NewAccess(reader, o.Before.Plan)
	for _, blockage := range o.Blocked {
		warnings = append(warnings, blockage.Describe(access))
	}
	return append(slices.Compact(warnings), o.Spent...)
}

// Change is the one way to change a plan. In one transaction it locks the
// plan, applies the edit, checks the editor's rights and every rule, stores a
// revision and its audit entry, and calls the worker.
func (s *Store) Change(ctx context.Context, edit Edit) (out Outcome, err error) {
	err = s.withCluster(ctx, edit.Cluster, func(q *query.Queries, row query.Cluster) error {
		out, err = s.change(ctx, q, row, edit)
		return err
	})
	return out, err
}

// change is Change inside withCluster, for a caller who has more to write.
// It can run once in a transaction, since row is out of date afterwards.
func (s *Store) change(ctx context.Context, q *query.Queries, row query.Cluster, edit Edit) (out Outcome, err error) {
	if out.Before, err = s.stateAt(ctx, q, row); err != nil {
		return out, err
	}
	overlay, err := readOverlay(ctx, q, row.ID)
	if err != nil {
		return out, err
	}
	before := timed.NewLayers(out.Before.Plan, overlay)
	var problems domain.Problems
	after, err := edit.apply(out.Before, before)
	if err != nil && !errors.As(err, &problems) {
		return out, err
	}
	if after, out.Spent, err = weighBudgets(ctx, q, out.Before, after); err != nil {
		return out, err
	}
	after.Plan = after.Plan.Sharing(before.Plan) // it is compared with that several times
	d, err := newDraft(ctx, q, edit, out.Before, before, after)
	if err != nil {
		return out, err
	}
	out.Delta = d.delta
	if err := d.check(ctx, q, problems); err != nil {
		return out, err
	}
	out.After = out.Before.With(after.Plan, out.Before.Inventory)
	out.Blocked = d.newBlockages(out.After)
	if edit.Preview {
		return out, nil
	}
	if edit.Shown != "" {
		if err := edit.Shown.Expect(out.Differences(edit.By)); err != nil {
			return out, err
		}
	}
	out.After.Cluster.Revision, err = d.store(ctx, q, out.Blocked)
	return out, err
}

func (edit Edit) apply(current *domain.State, before timed.Layers) (timed.Layers, error) {
	apply := func(plan domain.Plan) error { return edit.Apply(plan, current) }
	switch edit.kind {
	case editGrant, editSwitch:
		return before.Switch(edit.overlay, apply)
	case editSpending:
		return before.Spend(edit.spending, edit.at), nil
	case editLasting:
		return before.EditLasting(apply)
	case editSeats:
		return before.EditSeats(apply)
	case editRollback:
		return before.Rewind(edit.rollback.Rewind, apply)
	default:
		return before.Edit(apply)
	}
}

// lockRoles looks up users, and keeps them from being deleted until the transaction ends.
func lockRoles(ctx context.Context, q *query.Queries, names []string) (map[string]domain.Role, error) {
	rows, err := q.LockRoles(ctx, slices.DeleteFunc(names, func(name string) bool { return domain.CheckUsername(name) != nil }))
	roles := make(map[string]domain.Role, len(rows))
	for _, row := range rows {
		roles[row.Name] = row.Role
	}
	return roles, err
}
