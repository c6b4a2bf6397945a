package kueue

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// transit takes the Cohorts and ClusterQueues through the stages of a move (stages.go).
type transit struct {
	reconciliation
	root *branch
	legs map[owned.Key]*leg
}

// moveOutcome is how a round has left the quotas.
type moveOutcome struct {
	// held is why the move has stopped short, or nil.
	held error
	// underWay is set if it has stopped where nobody may be evicted.
	underWay bool
	// disarmed is set if some ClusterQueue could not evict for a while.
	disarmed bool
}

// moveQuota brings the tree up to date, as far as that is safe now.
func (r reconciliation) moveQuota(ctx context.Context, root *branch, evictors map[owned.Key]bool) (outcome moveOutcome) {
	tr := transit{reconciliation: r, root: root, legs: map[owned.Key]*leg{}}
	tr.addLegs()
	route(tr.legs, root.parents())
	obstacle, due := tr.rehearse(ctx), stages
	disarms := tr.any(func(l *leg) bool { return l.gains() && !l.refused })
	if obstacle != nil {
		// Nothing more is taken, but an earlier round may have begun. A refusal can last, and minimums must hold meanwhile.
		due, disarms = stages[:1], tr.lacksQuota() && (passes(obstacle) || tr.intake.refused || tr.any((*leg).isDisarming))
	}
	if disarms {
		r.Reopen(func(t *owned.Target) bool { return evictors[t.Key] })
		tr.addLegs()
		for k, l := range tr.legs {
			l.disarms = l.disarms || evictors[k]
		}
	}
	if outcome.disarmed = tr.any((*leg).isDisarming); outcome.disarmed || tr.any((*leg).shifts) {
		outcome.held = cmp.Or(obstacle, tr.run(ctx, due))
	}
	outcome.underWay = passes(outcome.held) || outcome.held != nil && outcome.disarmed && tr.lacksQuota()
	r.EachIf(ctx, tr.finish(outcome), tr.has)
	tr.intake.rehearsed.endRound(len(tr.legs), outcome.held)
	return outcome
}

// addLegs adds one for each object of the tree that is not as wanted.
func (tr transit) addLegs() {
	for t := range tr.Unsettled() {
		// Only someone else's finalizer keeps a Cohort, and it is created again once that is off.
		if !holdsQuota(t.Key) || tr.has(t) || t.Kind == cohortKind && t.IsTerminating() {
			continue
		}
		have := readHolding(t.Live)
		tr.legs[t.Key] = &leg{Key: t.Key, have: have, want: holdingOf(t.Object), disarms: have != nil && have.Disarmed}
	}
}

func (tr transit) has(t *owned.Target) bool { return tr.legs[t.Key] != nil }

func (tr transit) any(test func(*leg) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(tr.legs)), test)
}

// lacksQuota reports whether the tree has less of something than it is to have in all, so that a pool looks fuller than it is.
func (tr transit) lacksQuota() bool {
	lack := map[slot]resource.Quantity{}
	for _, l := range tr.legs {
		if !l.refused { // or the root is to hold its part
			l.addLack(lack)
		}
	}
	for s := range tr.root.quotas {
		if amount := lack[s]; amount.Sign() > 0 {
			return true
		}
	}
	return false
}

// run returns why one of the first stages could not be completed, or nil.
func (tr transit) run(ctx context.Context, first []stage) error {
	for i, s := range first {
		if !tr.any(func(l *leg) bool { return l.awaits(s) }) {
			continue
		}
		step := func(ctx context.Context, t *owned.Target) error { return tr.advance(ctx, t, s(tr.legs[t.Key])) }
		// To disarm is always safe, and cannot wait: jobs keep coming while a move is held.
		if i == 0 {
			step = tr.disarm
		} else if err := tr.intake.await(ctx); err != nil {
			return err
		}
		isDue := func(t *owned.Target) bool { return tr.has(t) && tr.legs[t.Key].awaits(s) }
		tr.EachIf(ctx, step, isDue)
		tr.PruneIf(ctx, step, isDue)
		if err := tr.obstacle(isDue); err != nil {
			return err
		}
	}
	return nil
}

// obstacle returns a failure of the chosen objects that holds up the move, or nil. A lasting one comes first.
func (tr transit) obstacle(chosen func(*owned.Target) bool) (passing error) {
	for t, cause := range tr.Failures(cohortKind, clusterQueueKind) {
		switch {
		case !chosen(t):
		case passes(cause):
			passing = cmp.Or(passing, cause)
		case tr.dependsOn(tr.legs[t.Key]):
			return cause
		}
	}
	return passing
}

// dependsOn reports whether the move must wait for a leg. One that is only kept from rising holds up no other, since the root takes its part.
func (tr transit) dependsOn(l *leg) bool { return l.blocks() || l.Key == tr.root.Key }

// disarm takes the first stage. Where a cluster forbids that, the move goes on without.
func (tr transit) disarm(ctx context.Context, t *owned.Target) error {
	l := tr.legs[t.Key]
	err := tr.advance(ctx, t, l.disarm())
	if err != nil && !passes(err) && !l.have.Terminating {
		l.disarms, err = false, nil
	}
	return err
}

// advance writes what an object is to hold next.
func (tr transit) advance(ctx context.Context, t *owned.Target, next *holding) (err error) {
	l, before := tr.legs[t.Key], t.Live
	switch {
	case next == nil:
		err = tr.Delete(ctx, t)
	case l.want == nil:
		err = tr.empty(ctx, t, next)
	case equality.Semantic.DeepEqual(next, holdingOf(t.Object)):
		err = tr.update(ctx, t)
	default:
		step := next.in(t.Object)
		if err = tr.makeWay(ctx, t); err == nil && !tr.HasStep(t, step) {
			err = tr.WriteStep(ctx, t, step)
		}
	}
	// A write that has no answer may have been made.
	if passes(err) || err == nil && (l.want == nil || !sameSpec(before, t.Live)) {
		tr.intake.expect(t.Key)
	}
	if err == nil || l.want == nil && apierrors.IsNotFound(err) {
		l.have = next
	}
	return err
}

func sameSpec(a, b *unstructured.Unstructured) bool {
	return a != nil && b != nil && a.GetUID() == b.GetUID() && a.GetGeneration() == b.GetGeneration()
}

// empty takes the quota from an object that is to go. Kueue would not show when it has heard of a deletion.
func (tr transit) empty(ctx context.Context, t *owned.Target, next *holding, dryRun ...string) error {
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"uid": t.Live.GetUID()}, "spec": cohortSpec{ResourceGroups: next.Groups}})
	if err == nil {
		_, err = tr.Resource(t.Key).Patch(ctx, t.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: owned.FieldManager, DryRun: dryRun})
	}
	return err
}

// finish returns the step that writes the rest. While the move is held, that is all of each change but its quota and place.
func (tr transit) finish(outcome moveOutcome) func(context.Context, *owned.Target) error {
	held := outcome.held
	return func(ctx context.Context, t *owned.Target) error {
		l := tr.legs[t.Key]
		if held == nil {
			return tr.advance(ctx, t, l.want)
		}
		if l.have == nil {
			return fmt.Errorf("it cannot be created yet: %w", held)
		}
		next := *l.want
		if l.shifts() {
			next.Parent, next.Groups = l.have.Parent, l.have.Groups
		}
		next.Disarmed = l.disarms && outcome.underWay
		if err := tr.advance(ctx, t, &next); err != nil || !t.IsStale() {
			return err
		}
		switch {
		case l.moves():
			return fmt.Errorf("it cannot move yet: %w", held)
		case l.shifts():
			return fmt.Errorf("its quota cannot change yet: %w", held)
		default:
			return fmt.Errorf("its jobs evict no others until quota has moved: %w", held)
		}
	}
}

// passes reports whether a failure is likely to end without anyone's doing.
func passes(err error) bool {
	_, unanswered := errors.AsType[*url.Error](err)
	return unanswered || errors.Is(err, errKueueLate) || errors.Is(err, context.DeadlineExceeded) || apierrors.IsInternalError(err) ||
		apierrors.IsTimeout(err) || apierrors.IsServerTimeout(err) || apierrors.IsServiceUnavailable(err) || apierrors.IsTooManyRequests(err)
}
