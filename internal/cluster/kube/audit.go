package kube

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/allot-project/allot/domain"
)

// Anyone who makes a pod can give it the marks by which [JobOf] goes. So in each round the scheduler
// accounts for its jobs' pods, and the audit puts the other marked pods outside the queues.

// auditGrace is how long a pod may go unaccounted for. Pods and jobs come by different watches.
const auditGrace = 20 * time.Second

// Charge is [Pods.Of] for a job that holds quota for some pods, none with more accelerators than
// the largest, as sized without a node. It leaves out the pods on nodes that this does not cover.
func (ps *Pods) Charge(keys []string, count domain.Amount, largest domain.Amounts) JobPods {
	j := ps.Of(keys...)
	for _, key := range keys {
		ps.charged[key] = true
	}
	var covered, surplus []*pod
	for _, p := range j.unfinished {
		switch {
		case p.node == "" || p.leaving:
		case ps.sizes.of(p, domain.GPUs{}, nil).Without(largest).HasAccelerator():
			surplus = append(surplus, p)
		default:
			covered = append(covered, p)
		}
	}
	if domain.Amount(len(covered)) > count {
		slices.SortStableFunc(covered, func(a, b *pod) int { return a.created.Compare(b.created) })
		surplus = append(surplus, covered[count:]...)
	}
	ps.surplus = append(ps.surplus, surplus...)
	j.unfinished = slices.DeleteFunc(j.unfinished, func(p *pod) bool { return slices.Contains(surplus, p) })
	return j
}

// Await accounts for the gated pods of a job that holds no quota in the queues.
func (ps *Pods) Await(keys []string) {
	for _, key := range keys {
		ps.awaited[key] = true
	}
}

// Stalled is work that has not reached the scheduler.
type Stalled struct {
	// ID is unique in the namespace.
	ID, Namespace string
	Origin
	Since time.Time
	// Requests is those of a pod that stays gated, and Refusal the cluster's answer to one that could not be made.
	Requests domain.Amounts
	Refusal  string
}

// Audit ends a round in which every job was charged or awaited. It returns the gated pods that no job accounts for.
func (ps *Pods) Audit(now time.Time) (gated []Stalled) { return ps.Judge(ps.Suspects(), now) }

// Suspect is a marked pod that no job accounts for.
type Suspect = *pod

// Suspects needs every job of these pods to be charged or awaited.
func (ps *Pods) Suspects() []Suspect {
	suspects, namespaces := ps.surplus, []string{ps.namespace}
	if ps.namespace == "" {
		namespaces = ps.Namespaces()
	}
	for _, namespace := range namespaces {
		for _, p := range ps.mirror.pods.indexed(namespaceIndex, namespace) {
			if !ps.charged[p.job] && (p.node != "" || p.gated && !ps.awaited[p.job]) {
				suspects = append(suspects, p)
			}
		}
	}
	return suspects
}

// Judge is Audit for the suspects of all namespaces that have any.
func (ps *Pods) Judge(suspects []Suspect, now time.Time) (gated []Stalled) {
	for _, p := range ps.mirror.unaccounted.update(suspects, now, ps.mirror) {
		if p.gated {
			origin := p.origin
			origin.Owner = cmp.Or(origin.Owner, Owner{"Pod", p.Name})
			gated = append(gated, Stalled{
				ID: "pod:" + p.Name, Namespace: p.Namespace, Origin: origin, Since: p.created, Requests: ps.sizes.of(p, domain.GPUs{}, nil),
			})
		}
	}
	return gated
}

// unaccounted has the marked pods that the latest audit found no job for. It outlasts a connection.
type unaccounted struct {
	mu   sync.Mutex
	pods map[types.UID]suspect
}

type suspect struct {
	since time.Time
	node  string
	// overdue is set once the grace has run out.
	overdue bool
}

// update returns the suspects that are overdue, and has the mirror read again the nodes on which that changes anything.
func (u *unaccounted) update(suspects []*pod, now time.Time, m *mirror) (overdue []*pod) {
	u.mu.Lock()
	defer u.mu.Unlock()
	next, hasNew := map[types.UID]suspect{}, false
	for _, p := range suspects {
		s, known := u.pods[p.UID]
		if p.leaving && !s.overdue { // its job may well have gone first
			continue
		}
		if !known || s.node != p.node {
			s, hasNew = suspect{since: now, node: p.node}, true
		}
		if !s.overdue && now.Sub(s.since) >= auditGrace {
			s.overdue = true
			m.touch(s.node)
		}
		if next[p.UID] = s; s.overdue {
			overdue = append(overdue, p)
		}
	}
	for uid, s := range u.pods {
		if s.overdue && !next[uid].overdue {
			m.touch(s.node)
		}
	}
	if u.pods = next; hasNew {
		time.AfterFunc(auditGrace, m.podsChanged.raise)
	}
	return overdue
}

// roleOf is the role that a pod's marks give it, unless those have been found false.
func (u *unaccounted) roleOf(p *pod) domain.PodRole {
	u.mu.Lock()
	defer u.mu.Unlock()
	if s := u.pods[p.UID]; s.overdue && s.node == p.node {
		return domain.PodUncharged
	}
	return p.role
}
