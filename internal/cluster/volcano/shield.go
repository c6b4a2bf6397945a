package volcano

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// shield makes the Queues outside a full tenant unreclaimable while a job in it would evict their work in vain.
// Volcano looks at a tenant's capability only when it comes to start the job, and so would evict again and again.
func shield(state *domain.State, queues []*owned.Object) {
	full := map[string][]string{}
	for _, pool := range state.Capacity.Pools {
		full[pool.Name] = fullTenants(state, pool)
	}
	for _, o := range queues {
		name, pool := o.Annotations[queueAnnotation], o.Annotations[poolAnnotation]
		if name == "" || len(full[pool]) == 0 {
			continue
		}
		h := domain.QueueHolder(name)
		above := slices.Collect(state.Plan.Ancestors(h))
		isIdle := state.Plan.Has(h) && state.Uses.In(pool, h).Admitted == 0
		if !isIdle && slices.ContainsFunc(full[pool], func(tenant string) bool { return !slices.Contains(above, tenant) }) {
			spec := specOf(o)
			spec.Reclaimable = false
			o.Body = owned.WithSpec[queueSpec]{Spec: spec}
		}
	}
}

// fullTenants names those that have no room for a job which Volcano evicts for. It names none while
// another such job does have room under its tenants, since that one's minimum goes first.
func fullTenants(state *domain.State, pool *domain.PoolCapacity) (tenants []string) {
	for a := range pool.Root.All() {
		if !a.Holder.IsQueue() || state.Plan.IsHeld(a.Holder.Name) {
			continue
		}
		for _, job := range state.Uses.Jobs(a.Holder.Name) {
			if !evictsFor(state, a, job) {
				continue
			}
			switch limited := firstAtLimit(state, a, job); {
			case limited == nil:
				return nil
			case limited != a: // Volcano does heed the queue's own
				tenants = append(tenants, limited.Holder.Name)
			}
		}
	}
	return domain.SortedSet(tenants)
}

// evictsFor reports whether a job waits in the pool with a pod that fits a minimum, its queue's or a tenant's, in any one resource.
func evictsFor(state *domain.State, queue *domain.Allotment, job *domain.Job) bool {
	waits := !domain.Fits(job.Requests, job.Charged[queue.Pool]) && (job.Pools == nil || slices.Contains(job.Pools, queue.Pool))
	if !waits || job.Within != "" || job.Obstacle != "" {
		return false
	}
	for a := queue; a.Parent != nil; a = a.Parent {
		whole, used := beforeLosses(state).Allotment(a.Pool, a.Holder), state.Uses.In(a.Pool, a.Holder).Used
		for r, amount := range job.Pod {
			if amount > 0 && used[r].Plus(amount) <= whole.Figures.Of(r).Guaranteed && states(a, r, domain.ColumnMin, domain.ColumnReserved) {
				return true
			}
		}
	}
	return false
}

// firstAtLimit returns the queue or the nearest tenant whose limit keeps a job's next pods from starting, or nil.
func firstAtLimit(state *domain.State, queue *domain.Allotment, job *domain.Job) *domain.Allotment {
	next := job.Requests
	if job.Admitted() {
		next = job.Pod
	}
	for a := queue; a.Parent != nil; a = a.Parent {
		for r, amount := range next {
			if most := a.Figures.Of(r).Reachable; most < a.PoolCapacity.Schedulable[r] && state.Uses.In(a.Pool, a.Holder).Used[r].Plus(amount) > most {
				return a
			}
		}
	}
	return nil
}

// Part makes the shielded Queues reclaimable again.
func (s *Scheduler) Part(ctx context.Context) error {
	queues := s.client.Resource(queueKind.Resource)
	own, err := queues.List(ctx, metav1.ListOptions{LabelSelector: owned.OwnerLabel + "=" + s.owner})
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	// Without its fingerprint, the next Apply does not take this for someone else's edit.
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:null}},"spec":{"reclaimable":true}}`, owned.FingerprintAnnotation)
	var failures []error
	for _, live := range own.Items {
		if queue, err := decode[owned.WithSpec[queueSpec]](&live); err == nil && !queue.Spec.Reclaimable {
			_, err := queues.Patch(ctx, live.GetName(), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: owned.FieldManager})
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}
