package kueue

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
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
	waiting := sync.OnceValue(func() []domain.Amounts { return podSizes(state, p.Name, waitingJobs) })
	unplaced := sync.OnceValue(func() []domain.Amounts { return podSizes(state, p.Name, unplacedJobs) })
	for i := range p.Nodes {
		node := &p.Nodes[i]
		before, known := r.seen.Node(node.Name)
		if !known || maps.Equal(before.Used, node.Used) {
			continue
		}
		gains := func(sizes []domain.Amounts, room func(domain.Node, domain.Resource) domain.Amount) bool {
			return slices.ContainsFunc(sizes, func(pod domain.Amounts) bool {
				in := func(node domain.Node) domain.Amount {
					return podsIn(pod, func(r domain.Resource) domain.Amount { return room(node, r) })
				}
				return in(*node) > in(before)
			})
		}
		// With less held outside the queues, a job may fit once it has evicted others.
		schedulable := func(n domain.Node, r domain.Resource) domain.Amount { return n.Schedulable()[r] }
		if gains(unplaced(), domain.Node.Free) || !maps.Equal(before.Schedulable(), node.Schedulable()) && gains(waiting(), schedulable) {
			return true
		}
	}
	return false
}

var (
	waitingJobs  = queueJobs(func(job *domain.Job) bool { return !job.Admitted() && !job.Paused })
	unplacedJobs = queueJobs(func(job *domain.Job) bool { return !job.Admitted() && !job.Paused && lacksNodes(*job) })
)

// podSizes returns each size of pod among some jobs of the pool's queues.
func podSizes(state *domain.State, pool string, jobsOf func(*domain.State, string) []*domain.Job) (sizes []domain.Amounts) {
	seen := map[string]bool{}
	for queue := range state.Plan.Queues {
		if state.Capacity.Allotment(pool, domain.QueueHolder(queue)) == nil {
			continue
		}
		for _, job := range jobsOf(state, queue) {
			if size := job.Pod.Key(); !seen[size] {
				sizes, seen[size] = append(sizes, job.Pod), true
			}
		}
	}
	return sizes
}

// lacksNodes reports whether Kueue has found quota for the job, but no place on the nodes.
func lacksNodes(job domain.Job) bool { return strings.Contains(job.Message, "topology") }
