package kube

import (
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/informer"
)

// A job's exit is told after its pods have gone, so so many of the queues' pods are remembered, for so long.
const (
	maxDeparted  = 20_000
	departedTime = time.Hour
)

// departed has the queues' pods that have lately ended or gone. It outlasts a connection.
type departed struct {
	// evicted, if it is not nil, is called when the cluster takes a pod of a job from its node.
	evicted func(job string)

	mu    sync.Mutex
	pods  map[types.UID]*pod
	byJob map[string][]types.UID
	// order has the oldest first.
	order []departure
}

type departure struct {
	uid   types.UID
	job   string
	noted time.Time
}

// OnEviction has evicted called with the key that [JobOf] gave to each pod which the cluster
// takes from its node. The function must not block, and this comes before [Source.Watch].
func (s *Source) OnEviction(evicted func(job string)) { s.departed.evicted = evicted }

func (d *departed) step(step informer.Step[*pod]) {
	p := step.After
	if p == nil {
		p = step.Before
	}
	if p.job == "" || step.After != nil && (step.Listed || p.end == nil) {
		return
	}
	if isNew := d.note(*p, step.After == nil, time.Now()); isNew && d.evicted != nil && p.end != nil && p.end.eviction != "" {
		d.evicted(p.job)
	}
}

// note keeps the first word on why a pod ended: the kubelet and the deletion overwrite that.
func (d *departed) note(p pod, isGone bool, now time.Time) (isNew bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	earlier := d.pods[p.UID]
	if earlier == nil && !isGone && !p.leaving && !p.failed && !p.succeeded && p.end.eviction != domain.EvictedForFairShare {
		return false // a disruption may be called off
	}
	switch {
	case earlier != nil && (earlier.failed || earlier.succeeded || p.end == nil):
		p.end = earlier.end
	case earlier != nil:
		end := *earlier.end
		end.at, p.end = p.end.at, &end
	case p.end == nil:
		p.end = &podEnd{at: now.UTC().Truncate(time.Second), outcome: domain.Stopped, reason: "Someone deleted it."}
	}
	if d.pods == nil {
		d.pods, d.byJob = map[types.UID]*pod{}, map[string][]types.UID{}
	}
	if d.pods[p.UID] = &p; earlier == nil {
		d.byJob[p.job], d.order = append(d.byJob[p.job], p.UID), append(d.order, departure{p.UID, p.job, now})
	}
	for len(d.order) > maxDeparted || len(d.order) > 0 && now.Sub(d.order[0].noted) > departedTime {
		oldest := d.order[0]
		delete(d.pods, oldest.uid)
		if d.order, d.byJob[oldest.job] = d.order[1:], d.byJob[oldest.job][1:]; len(d.byJob[oldest.job]) == 0 {
			delete(d.byJob, oldest.job)
		}
	}
	return earlier == nil
}

func (d *departed) get(uid types.UID) *pod {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.pods[uid]
}

// with adds a job's remembered pods to those that the cluster has, in place of their present selves.
func (d *departed) with(present []*pod, job string) []*pod {
	d.mu.Lock()
	defer d.mu.Unlock()
	all := slices.DeleteFunc(present, func(p *pod) bool { return d.pods[p.UID] != nil })
	for _, uid := range d.byJob[job] {
		all = append(all, d.pods[uid])
	}
	return all
}
