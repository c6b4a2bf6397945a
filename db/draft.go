package db

import (
	"context"
	"errors"
	"time"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/attached"
	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/domain/timed"
)

// draft is all that an edit comes to. A preview shows it and a save stores it, so neither can do more than the other.
type draft struct {
	edit          Edit
	current       *domain.State
	before, after attached.Snapshot
	// inForce are the parts that differ in the plan in force, and touched those that delta has anything to say of.
	inForce, touched []domain.Part
	delta            domain.Delta
	undo             attached.Undo
}

func newDraft(ctx context.Context, q *query.Queries, edit Edit, current *domain.State, before, after timed.Layers) (*draft, error) {
	d := &draft{edit: edit, current: current, inForce: domain.Diff(before.Plan, after.Plan)}
	if edit.kind == editGrant || edit.kind == editSwitch && len(d.inForce) > 0 {
		after.Overlay.Stamp(current.Cluster.Revision + 1)
	} else if edit.kind == editSwitch { // it makes no revision
		after.Overlay.Stamp(current.Cluster.Revision)
	}
	d.before.Layers, d.after.Layers = before, after
	var effects []domain.Difference
	if !edit.kind.isByClock() { // its summary says it all, and no rollback turns the clock back
		requests, err := d.readAttached(ctx, q)
		if err != nil {
			return nil, err
		}
		d.undo, effects = attached.Compare(d.before, d.after, requests)
	}
	d.delta, d.touched = before.Delta(after, edit.kind.isLasting() || len(d.inForce) == 0, effects)
	return d, nil
}

// readAttached fills in the items on both sides, and returns the requests among them.
func (d *draft) readAttached(ctx context.Context, q *query.Queries) (map[int64]timed.Request, error) {
	r := d.edit.rollback
	queues := queuesNotIn(d.before.Plan, d.after.Plan)
	if r != nil {
		queues = append(queues, r.log.Queues()...)
	}
	items, requests, err := readItems(ctx, q, d.current.Cluster, queues)
	items = attached.Within(items, d.before.Lasting)
	if d.before.Items = items; r != nil {
		items = r.log.Rewind(items, r.Access, r.Earlier.Plan)
	}
	d.after.Items = attached.Within(items, d.after.Lasting)
	return requests, err
}

func queuesNotIn(plan, other domain.Plan) []string {
	return domain.Without(domain.SortedNames(plan.Queues), domain.SortedNames(other.Queues))
}

// check judges the draft by the editor's rights and by the rules. problems are those that the edit itself found.
func (d *draft) check(ctx context.Context, q *query.Queries, problems domain.Problems) error {
	if d.edit.kind == editSpending { // it changes no setting, and nothing may keep a budget from biting or lifting
		return nil
	}
	access := domain.NewAccess(d.edit.By, d.current.Plan)
	if err := access.Permit(d.after.Plan); err != nil {
		return err
	}
	roles, err := lockRoles(ctx, q, d.before.UsersConcerned(d.after.Layers, d.inForce))
	if err != nil {
		return err
	}
	if d.edit.overlay != nil { // a switch leaves the lasting plan as it is
		err = access.Check(d.current, d.after.Plan, roles)
	} else {
		err = d.before.Check(access, d.current, d.after.Layers, roles)
	}
	var broken domain.Problems
	if err != nil && !errors.As(err, &broken) {
		return err
	}
	problems.Merge(broken)
	problems.Check("reason", "The reason", domain.CheckReason(d.edit.Reason))
	return problems.Err()
}

// newBlockages returns the time plans that the draft makes impossible. next is the state that it leads to.
func (d *draft) newBlockages(next *domain.State) []timed.Blockage {
	timePlans, now := attached.TimePlans(d.after.Items), time.Now()
	if len(timePlans) == 0 || len(d.touched) == 0 || d.edit.kind == editSeats || d.edit.kind == editGrant || d.edit.kind == editSpending {
		return nil
	}
	blockages := timed.Blockages(d.after.Overlay.LastingState(next), timePlans, now)
	if len(blockages) == 0 {
		return nil
	}
	return timed.NewBlockages(timed.Blockages(d.before.Overlay.LastingState(d.current), attached.TimePlans(d.before.Items), now), blockages)
}

// store returns the cluster's revision afterwards. A draft that touches nothing adds none.
func (d *draft) store(ctx context.Context, q *query.Queries, blocked []timed.Blockage) (revision int64, err error) {
	cluster, edit := d.current.Cluster, d.edit
	if err := writeOverlay(ctx, q, cluster.ID, d.before.Overlay, d.after.Overlay); err != nil || len(d.touched) == 0 {
		return cluster.Revision, err
	}
	revision = cluster.Revision + 1
	plan := planToStore(revision, d.before.Plan, d.after.Plan, d.delta)
	err = q.CreateRevision(ctx, query.CreateRevisionParams{
		ClusterID: cluster.ID, Number: revision, Author: edit.By.Name, Summary: edit.Summary, Reason: edit.Reason,
		Plan: plan, Overlay: d.after.Overlay.Record(), Delta: d.delta, Undo: d.undo,
		Subjects: domain.Subjects(d.before.Plan, d.after.Plan, d.touched),
	})
	if err != nil {
		return 0, err
	}
	if err := putSeats(ctx, q, cluster.ID, d.after.Plan, d.inForce); err != nil {
		return 0, err
	}
	if err := writeItems(ctx, q, cluster, edit.By, d.undo, queuesNotIn(d.after.Plan, d.before.Plan)); err != nil {
		return 0, err
	}
	if err := publish(ctx, q, event.BlockageMessages(cluster.Name, blocked)...); err != nil {
		return 0, err
	}
	err = audit(ctx, q, event.Event{
		Kind: event.KindPlan, Actor: edit.By.Name, Cluster: cluster.Name, Revision: revision, Summary: edit.Summary, Reason: edit.Reason,
	})
	if err != nil {
		return 0, err
	}
	return revision, announce(ctx, q, cluster.Name)
}

func putSeats(ctx context.Context, q *query.Queries, cluster int64, plan domain.Plan, changed []domain.Part) error {
	for _, part := range changed {
		if part.Pool != "" || part.Holder == (domain.Holder{}) {
			continue
		}
		h := part.Holder
		if err := q.DeleteSeats(ctx, query.DeleteSeatsParams{ClusterID: cluster, HolderKind: h.Kind, HolderName: h.Name}); err != nil {
			return err
		}
		if err := q.AddSeats(ctx, query.AddSeatsParams{ClusterID: cluster, HolderKind: h.Kind, HolderName: h.Name, Users: plan.UsersOf(h)}); err != nil {
			return err
		}
	}
	return nil
}
