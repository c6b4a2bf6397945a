package kueue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube/control"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

var _ cluster.Parter = (*Scheduler)(nil)

// ceilings are the most that the plan allows a ClusterQueue.
type ceilings map[slot]resource.Quantity

// hold is what Part needs to know of a ClusterQueue that waits its turn.
type hold struct {
	cohort string
	most   ceilings
}

func (b *branch) noteCeiling(m *meter, ceiling domain.Amount) {
	if b.ceilings == nil {
		b.ceilings = ceilings{}
	}
	for _, name := range m.names() {
		b.ceilings[slot{m.flavor.name, name}] = quantity(m.name, ceiling)
	}
}

// heldBelow returns the ClusterQueues that wait their turn, or still do until the next write.
func heldBelow(root *branch, existing owned.Copies) map[owned.Key]hold {
	held := map[owned.Key]hold{}
	for b := range root.all() {
		if live := existing[b.Key]; b.ceilings != nil && b.waitsItsTurn() || live.Annotation(turnAnnotation) != "" {
			held[b.Key] = hold{b.parent.Name, b.ceilings}
		}
	}
	return held
}

// Part lets the queues that wait their turn borrow again. No turn would come for them, and GPUs would stand idle.
func (s *Scheduler) Part(ctx context.Context) error {
	var failures []error
	for key, h := range s.held {
		err := retry.RetryOnConflict(retry.DefaultRetry, func() error { return s.release(ctx, key, h) })
		if err != nil && !apierrors.IsNotFound(err) {
			failures = append(failures, fmt.Errorf("letting %s borrow again: %w", key, err))
			continue
		}
		delete(s.held, key)
	}
	return errors.Join(failures...)
}

// release goes by the nominal quotas that are there, since a move may have been cut short.
func (s *Scheduler) release(ctx context.Context, key owned.Key, h hold) error {
	queues := s.client.Resource(key.Kind.Resource)
	live, err := queues.Get(ctx, key.Name, metav1.GetOptions{})
	if err != nil || live.GetLabels()[owned.OwnerLabel] != owned.Owner(s.clusterName) {
		return err
	}
	found := readHolding(live)
	if found.Parent != h.cohort { // on its way to another tenant, it is under neither's maximum
		return nil
	}
	h.most.allow(found.Groups)
	patch, _ := json.Marshal(control.Fields{ // it holds only plain values
		// Without its fingerprint, the next Apply does not take this for someone else's edit.
		"metadata": control.Fields{"resourceVersion": live.GetResourceVersion(), "annotations": control.Fields{owned.FingerprintAnnotation: nil}},
		"spec":     control.Fields{"resourceGroups": found.Groups},
	})
	_, err = queues.Patch(ctx, key.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: owned.FieldManager})
	return err
}

// allow raises borrowing limits to the ceilings.
func (c ceilings) allow(groups []resourceGroup) {
	for _, group := range groups {
		for _, flavor := range group.Flavors {
			for i, quota := range flavor.Resources {
				if most, held := c[slot{flavor.Name, quota.Name}]; held && most.Cmp(quota.NominalQuota) > 0 {
					most.Sub(quota.NominalQuota)
					flavor.Resources[i].BorrowingLimit = &most
				}
			}
		}
	}
}
