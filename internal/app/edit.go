package app

import (
	"context"
	"slices"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
)

// Options come with every change of a plan.
type Options struct {
	// Reason says why, for the history.
	Reason string
	// Preview runs every rule and stores nothing.
	Preview bool
	// Expect, if it is set, may refuse the version that turns out to be current under the lock.
	Expect func(version string) error
	// Shown is what the preview listed beside the plan, if there was one. A save that would touch more is refused.
	Shown domain.ShownEffects
	// AcceptGains, if it is set, may refuse the pools that an Edit would give to the tenants above its part.
	AcceptGains func(gained []domain.Part) error
	// Unreadable was found in reading the input. It is returned with the problems of the rules, so that all is reported at once.
	Unreadable domain.Problems
}

func (o Options) expect(version string) error {
	if o.Expect == nil {
		return nil
	}
	return o.Expect(version)
}

// Outcome is what a change did, or would do.
type Outcome struct {
	db.Outcome
	Summary string
}

// Edit makes a change to the plan in the name of the scope's user. Expect gets Access.VersionFor the change.
func (a *App) Edit(ctx context.Context, s Scope, change domain.Change, o Options) (Outcome, error) {
	edit := db.Edit{Cluster: s.Cluster.Name, By: s.Access.User(), Summary: change.Summary(), Reason: o.Reason, Preview: o.Preview, Shown: o.Shown}
	edit.Apply = func(plan domain.Plan, current *domain.State) error {
		access := domain.NewAccess(edit.By, current.Plan)
		if err := change.CheckAccess(access); err != nil {
			return err
		}
		if err := o.expect(access.VersionFor(change)); err != nil {
			return err
		}
		problems := slices.Clone(o.Unreadable)
		problems.Merge(change.Apply(plan, current, access))
		if o.AcceptGains != nil {
			if err := o.AcceptGains(plan.PoolsGainedAbove(change.Part().Holder, current.Plan)); err != nil {
				return err
			}
		}
		return problems.Err()
	}
	out, err := a.store.Change(ctx, edit)
	return Outcome{out, edit.Summary}, err
}

// Explain says what an outcome means, as far as the scope's user may know.
// It is apart from Edit because it takes long in a large cluster, and a save may do without.
func (a *App) Explain(ctx context.Context, s Scope, out Outcome) (*explain.Preview, error) {
	return a.store.Preview(ctx, out.Outcome, s.Access.User(), s.Dialect.Support(domain.FeatureNamespaces))
}
