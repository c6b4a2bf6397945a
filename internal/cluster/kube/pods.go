package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

var errPodsForbidden = errors.New("the credentials may not list and watch pods, so Allot cannot tell which jobs run or what other pods hold")

// WatchPods calls changed whenever [Source.Pods] may have a new answer, until ctx ends.
// It has one caller at a time, and needs [Source.Watch] to run.
func (s *Source) WatchPods(ctx context.Context, changed func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.podsChanged:
			changed()
		}
	}
}

// Pods tells a scheduler, during one round, about the pods of its jobs.
type Pods struct {
	mirror   *mirror
	capacity *domain.Capacity
	sites    map[string]site
	sizes    sizes
	// claimed has, by node, what claimedOn has answered.
	claimed map[string]map[string]domain.Amounts

	// namespace is set if these are the pods of one.
	namespace string
	// What the round has accounted for, and the pods that it has found to be too many.
	charged, awaited map[string]bool
	surplus          []*pod
}

// site is a node and its pool.
type site struct {
	*domain.Node
	pool string
}

// Pods returns the queues' pods, or why they cannot be read.
func (s *Source) Pods(capacity *domain.Capacity) (*Pods, error) {
	m := s.synced.Load()
	if m == nil {
		return nil, cmp.Or(s.latest.Load().err, cluster.ErrNotSynced)
	}
	switch err := m.pods.cache.Err(); {
	case m.pods.excuses(err):
		return nil, errPodsForbidden
	case err != nil:
		return nil, s.explain(err)
	}
	nodes := 0
	for _, pool := range capacity.Pools {
		nodes += len(pool.Nodes)
	}
	ps := &Pods{mirror: m, capacity: capacity, sites: make(map[string]site, nodes), sizes: sizes{}, claimed: map[string]map[string]domain.Amounts{}}
	ps.charged, ps.awaited = map[string]bool{}, map[string]bool{}
	for _, pool := range capacity.Pools {
		for i := range pool.Nodes {
			ps.sites[pool.Nodes[i].Name] = site{&pool.Nodes[i], pool.Name}
		}
	}
	return ps, nil
}

// JobPods is the pods of one job.
type JobPods struct {
	*Pods
	// unfinished is sorted by node, and then by name.
	unfinished []*pod
	succeeded  domain.Amount
}

// Of returns the pods to which the source's [JobOf] gave any of the keys.
func (ps *Pods) Of(keys ...string) JobPods {
	j := JobPods{Pods: ps}
	for _, key := range keys {
		for _, p := range ps.mirror.pods.inGroup(key) {
			switch {
			case ps.namespace != "" && p.Namespace != ps.namespace:
			case p.succeeded:
				j.succeeded++
			case !p.failed:
				j.unfinished = append(j.unfinished, p)
			}
		}
	}
	slices.SortFunc(j.unfinished, func(a, b *pod) int { return cmp.Or(cmp.Compare(a.node, b.node), cmp.Compare(a.Name, b.Name)) })
	return j
}

// Pod is what a scheduler needs of a pod to size a job by it.
type Pod struct {
	// Requests is shared between pods.
	Requests domain.Amounts
	Priority int
	// Scheduled is when the pod got its node, and zero while it has none.
	Scheduled time.Time
}

// Staying lists the pods that are not being deleted. One without a node is sized for the likely cards.
func (j JobPods) Staying(likely domain.GPUs) []Pod {
	var pods []Pod
	for _, p := range j.unfinished {
		switch {
		case p.leaving:
		case p.node == "":
			pods = append(pods, Pod{Requests: j.sizes.of(p, likely, nil), Priority: int(p.priority)})
		default:
			pods = append(pods, Pod{Requests: j.heldOn(p, p.node), Priority: int(p.priority), Scheduled: p.scheduled})
		}
	}
	return pods
}

// AddClaims adds the devices of DRA to a job that was sized without them. They are what its claims
// want, in all and for the largest pod, or what its pods have been given if that is more.
func (j JobPods) AddClaims(job *domain.Job, wanted, byPod domain.Amounts) {
	given, largest := domain.Amounts{}, sum(byPod, nil)
	for _, p := range j.unfinished {
		for r, amount := range j.claimedBy(p) {
			given[r], largest[r] = given[r].Plus(amount), max(largest[r], amount)
		}
	}
	total := sum(wanted, given.Without(wanted))
	if len(total) == 0 {
		return
	}
	job.Requests, job.Pod = sum(job.Requests, total), sum(job.Pod, largest)
	if pools := domain.SortedNames(job.Charged); len(pools) > 0 {
		pool := pools[0]
		if i := slices.IndexFunc(j.unfinished, func(p *pod) bool { return len(j.claimedBy(p)) > 0 }); i >= 0 {
			pool = cmp.Or(j.sites[j.unfinished[i].node].pool, pool)
		}
		job.Charged = maps.Clone(job.Charged)
		job.Charged[pool] = sum(job.Charged[pool], total)
	}
}

func (ps *Pods) claimedBy(p *pod) domain.Amounts {
	if !p.hasClaims || p.node == "" {
		return nil
	}
	if _, known := ps.claimed[p.node]; !known {
		ps.claimed[p.node] = ps.mirror.claimedOn(p.node)
	}
	return ps.claimed[p.node][p.key()]
}

// Wants returns the devices that a pod in the namespace will get through a claim, if the claim tells.
func (ps *Pods) Wants(namespace string, c corev1.PodResourceClaim) domain.Amounts {
	from, name := ps.mirror.templates, c.ResourceClaimTemplateName
	if name == nil {
		from, name = ps.mirror.claims, c.ResourceClaimName
	}
	if name == nil {
		return nil
	}
	if found, ok := from.get(namespace, *name); ok {
		return found.wants
	}
	return nil
}

func (ps *Pods) heldOn(p *pod, node string) domain.Amounts {
	var gpus domain.GPUs
	if at, known := ps.sites[node]; known {
		gpus = at.GPU
	}
	return ps.sizes.of(p, gpus, ps.claimedBy(p))
}

// Describe fills in where a job's pods are and how far they have come. The job has its
// size and its allotment already. The owners are the objects that stand for it in the cluster.
func (j JobPods) Describe(job *domain.Job, owners []metav1.OwnerReference) {
	var staying domain.Amount
	var waiting *pod
	for _, p := range j.unfinished {
		if p.node != "" {
			j.place(job, p, p.node)
		}
		if p.leaving {
			continue
		}
		staying++
		switch at, known := j.sites[p.node]; {
		case known && !at.Ready:
			markStuck(job, fmt.Sprintf("Node %s is not ready.", domain.Quote(p.node)))
		case p.fault != "":
			markStuck(job, p.fault)
		case p.running:
			job.RunningPods++
		case p.unplaced != nil:
			waiting = cmp.Or(waiting, p)
		}
	}
	job.DonePods = min(j.succeeded, job.Pods.Minus(staying))
	if staying+job.DonePods < job.Pods || staying == 0 {
		markStuck(job, j.refusal(job, owners))
	}
	if waiting != nil && !job.Stuck {
		job.PodReason, job.Stuck = j.whyUnplaced(job, waiting)
	}
}

// markStuck keeps the first of the reasons that it is given.
func markStuck(job *domain.Job, reason string) {
	if !job.Stuck && reason != "" {
		job.PodReason, job.Stuck = reason, true
	}
}

// place takes the pods in the order of their nodes.
func (ps *Pods) place(job *domain.Job, p *pod, node string) {
	if len(job.Placed) == 0 || p.scheduled.Before(job.PlacedAt) {
		job.PlacedAt = p.scheduled
	}
	if ps.heldOn(p, node).HasAccelerator() {
		job.CardPods = append(job.CardPods, p.Namespace+"/"+p.Name)
	}
	if n := len(job.Placed); n > 0 && job.Placed[n-1].Node == node {
		last := &job.Placed[n-1]
		last.Pods, last.Requests = last.Pods+1, sum(last.Requests, ps.heldOn(p, node))
		return
	}
	pool := ps.sites[node].pool
	if pool == "" { // the node is too new to be in the state
		pool = append(domain.SortedNames(job.Charged), domain.DefaultPool)[0]
	}
	job.Placed = append(job.Placed, domain.Placed{Node: node, Pool: pool, Pods: 1, Requests: ps.heldOn(p, node)})
}

// refusal returns why the job's latest pod was refused, or "" if the latest was made.
func (j JobPods) refusal(job *domain.Job, owners []metav1.OwnerReference) (reason string) {
	since := job.Started
	for _, p := range j.unfinished {
		if p.created.After(since) {
			since = p.created
		}
	}
	for _, events := range j.mirror.failedCreates {
		for _, event := range events.inGroup(job.Namespace) {
			if event.last.Before(since) || !slices.ContainsFunc(owners, event.concerns) {
				continue
			}
			// Events come in any order, and many in one second.
			if text := event.reason(); event.last.After(since) || text > reason {
				since, reason = event.last, text
			}
		}
	}
	return reason
}

// whyUnplaced tells a lack of room, which passes, from taints on every node that could hold the pod.
// The scheduler's message cannot, since it also counts the nodes of other pools.
func (ps *Pods) whyUnplaced(job *domain.Job, p *pod) (reason string, isStuck bool) {
	reason = quoting("No node can take a pod now", p.unplaced.message)
	selector := p.unplaced.selector.AsSelectorPreValidated()
	var repelling string
	for _, pool := range ps.capacity.Pools {
		if _, isGranted := job.Charged[pool.Name]; !isGranted {
			continue
		}
		if pool.Autoscale != nil {
			return reason, false
		}
		for _, node := range pool.Nodes {
			if !selector.Matches(labels.Set(node.Labels)) || !holds(node, ps.sizes.of(p, node.GPU, nil)) {
				continue
			}
			taint, isRepelled := p.unplaced.repelledBy(node)
			if !isRepelled {
				return reason, false
			}
			repelling = cmp.Or(repelling, taint.String())
		}
	}
	if repelling == "" {
		return reason, false
	}
	return quoting(fmt.Sprintf("Every node that could hold a pod has a taint that it does not tolerate, such as %s", domain.Quote(repelling)), p.unplaced.message), true
}

func holds(node domain.Node, requests domain.Amounts) bool {
	for r, amount := range requests {
		if node.Installed[r] < amount {
			return false
		}
	}
	return true
}
