package kueue

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// Quota that has been taken and cannot be given is lost to its pool, and Kueue evicts
// for that. So a move is first made as a dry run, which meets the same admission policies.

// manyLegs is the size of a move from which its dry runs alone may outlast a round.
const manyLegs = 100

// rehearsed has the dry runs that have passed in a large move that was cut short. Were they repeated, it might never get further.
type rehearsed struct{ steps sync.Map }

// endRound forgets them, unless the same move is to go on.
func (r *rehearsed) endRound(legs int, held error) {
	if legs < manyLegs || !passes(held) {
		r.steps.Clear()
	}
}

// rehearse returns why the move must not go on, or nil. It marks the legs that will only be kept from rising.
func (tr transit) rehearse(ctx context.Context) error {
	if !tr.any((*leg).shifts) {
		return nil
	}
	if tr.intake.refused {
		if err := tr.intake.await(ctx); err != nil {
			return err
		}
	}
	takesPart := func(t *owned.Target) bool { return tr.has(t) && (tr.legs[t.Key].shifts() || tr.legs[t.Key].blocks()) }
	tr.EachIf(ctx, tr.tryStages, takesPart)
	tr.PruneIf(ctx, tr.tryStages, takesPart)
	tr.EachIf(ctx, func(context.Context, *owned.Target) error { return nil }, takesPart) // fails those whose parent cannot be created
	if err := tr.obstacle(takesPart); err != nil {
		return err
	}
	for t := range tr.Failures(cohortKind, clusterQueueKind) {
		if takesPart(t) {
			tr.legs[t.Key].refused = true
		}
	}
	tr.keepRefusedQuota()
	return nil
}

// tryStages takes a copy of a leg through the move.
func (tr transit) tryStages(ctx context.Context, t *owned.Target) error {
	l := *tr.legs[t.Key]
	for _, s := range stages {
		next := s(&l)
		if l.awaits(s) {
			err := tr.try(ctx, t, next)
			if err != nil && !passes(err) && t.Live != nil && !tr.dependsOn(&l) {
				tr.legs[t.Key].refused = true // and yet it has to give up what it can
				return nil
			}
			if err != nil {
				return err
			}
		}
		l.have = next
	}
	return nil
}

// try is advance as a dry run.
func (tr transit) try(ctx context.Context, t *owned.Target, next *holding) error {
	switch {
	case next == nil:
		return tr.Resource(t.Key).Delete(ctx, t.Name, metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}})
	case tr.legs[t.Key].want == nil:
		return tr.empty(ctx, t, next, metav1.DryRunAll)
	}
	object := next.in(t.Object)
	step := t.String() + domain.Fingerprint(object.Body)
	if _, passed := tr.intake.rehearsed.steps.Load(step); passed {
		return nil
	}
	err := tr.TryStep(ctx, t, object)
	if err == nil {
		tr.intake.rehearsed.steps.Store(step, true)
	}
	return err
}

// keepRefusedQuota has the root hold, for anyone to borrow, what the refused legs will not get.
func (tr transit) keepRefusedQuota() {
	kept := map[slot]resource.Quantity{}
	for _, l := range tr.legs {
		if l.refused {
			lowered := leg{have: l.lower(), want: l.want}
			lowered.addLack(kept)
		}
	}
	if len(kept) == 0 {
		return
	}
	tr.Reopen(func(t *owned.Target) bool { return t.Key == tr.root.Key })
	tr.addLegs()
	if root := tr.legs[tr.root.Key]; root != nil {
		root.want = root.want.with(func(s slot, quota resourceQuota) resourceQuota {
			quota.NominalQuota = quota.NominalQuota.DeepCopy()
			quota.NominalQuota.Add(kept[s])
			return quota
		})
	}
}
