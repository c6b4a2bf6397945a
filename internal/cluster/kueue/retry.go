package kueue

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// retrier has Kueue look at the waiting jobs again when a node has gained room for one.
// Kueue does so by itself when a job of its own ends, but not when any other pod does.
type retrier struct {
	client dynamic.Interface
	// seen is the inventory of the last round.
	seen domain.Inventory
}

func (r *retrier) retry(ctx context.Context, state *domain.State) error {
	if slices.ContainsFunc(state.Capacity.Pools, func(p *domain.PoolCapacity) bool { return r.hasGainedRoom(state, p) }) {
		// Any new spec of a Cohort makes Kueue retry its tree, and this field has no other effect on one without a parent.
		patch := fmt.Appendf(nil, `{"spec":{"fairSharing":{"weight":%d}}}`, time.Now().UnixMilli())
		options := metav1.PatchOptions{FieldManager: owned.FieldManager}
		if _, err := r.client.Resource(cohortKind.Resource).Patch(ctx, tenantName(domain.RootTenant), types.MergePatchType, patch, options); err != nil {
			return fmt.Errorf("asking Kueue to look at the waiting jobs again: %w", err)
		}
	}
	r.seen = state.Inventory
	return nil
}

func (r *retrier) hasGainedRoom(state *domain.State, p *domain.PoolCapacity) bool {
	var waiting []domain.Job
	gathered := false
	for _, node := range p.Nodes {
		before, known := r.seen.Node(node.Name)
		if !known || maps.Equal(before.Used, node.Used) {
			continue
		}
		if !gathered {
			waiting, gathered = waitingShapes(state, p.Name), true
		}
		for _, job := range waiting {
			gained := func(room func(domain.Node, domain.Resource) domain.Amount) bool {
				in := func(node domain.Node) domain.Amount {
					return podsIn(job.Pod, func(r domain.Resource) domain.Amount { return room(node, r) })
				}
				return in(node) > in(before)
			}
			// With less held outside the queues, a job may fit once it has evicted others.
			if gained(func(n domain.Node, r domain.Resource) domain.Amount { return n.Schedulable()[r] }) || lacksNodes(job) && gained(domain.Node.Free) {
				return true
			}
		}
	}
	return false
}

// waitingShapes returns one of each sort of job that waits for the pool.
func waitingShapes(state *domain.State, pool string) []domain.Job {
	var shapes []domain.Job
	for _, job := range state.Jobs {
		if job.Admitted() || job.Paused || state.Capacity.Allotment(pool, domain.QueueHolder(job.Queue)) == nil {
			continue
		}
		if !slices.ContainsFunc(shapes, func(other domain.Job) bool {
			return lacksNodes(other) == lacksNodes(*job) && maps.Equal(other.Pod, job.Pod)
		}) {
			shapes = append(shapes, *job)
		}
	}
	return shapes
}

// lacksNodes reports whether Kueue has found quota for the job, but no place on the nodes.
func lacksNodes(job domain.Job) bool { return strings.Contains(job.Message, "topology") }
