package kube

import (
	"cmp"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// Run is pods of one job that have had nodes, whether or not they are still there.
type Run struct {
	*Pods
	// pods is in the order in which they got their nodes.
	pods []*pod
}

// Ran returns the pods with any of the keys that got their nodes within a time.
func (ps *Pods) Ran(keys []string, from, to time.Time) Run {
	r := Run{Pods: ps}
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		for _, p := range ps.mirror.departed.with(ps.mirror.pods.inGroup(key), key) {
			if p.ranOn != "" && !p.scheduled.Before(from.Truncate(time.Second)) && !p.scheduled.After(to) {
				r.pods = append(r.pods, p)
			}
		}
	}
	slices.SortFunc(r.pods, func(a, b *pod) int { return cmp.Or(a.scheduled.Compare(b.scheduled), cmp.Compare(a.Name, b.Name)) })
	return r
}

// In leaves out the pods of other namespaces.
func (r Run) In(namespace string) Run {
	return Run{r.Pods, slices.DeleteFunc(slices.Clone(r.pods), func(p *pod) bool { return p.Namespace != namespace })}
}

// Last leaves the pods since the job last had none on a node, for a scheduler that keeps no admissions.
func (r Run) Last() Run {
	var first int
	var until time.Time
	for i, p := range r.pods {
		if p.scheduled.After(until) {
			first = i
		}
		if p.end == nil {
			break
		} else if p.end.at.After(until) {
			until = p.end.at
		}
	}
	return Run{r.Pods, r.pods[first:]}
}

// Namespace is that of the first pod, or "".
func (r Run) Namespace() string {
	if len(r.pods) == 0 {
		return ""
	}
	return r.pods[0].Namespace
}

// Span is when the first pod got its node, and when the last one ended. The end is zero while one runs on.
func (r Run) Span() (from, to time.Time) {
	for _, p := range r.pods {
		if p.end == nil {
			return r.pods[0].scheduled, time.Time{}
		}
		if from = r.pods[0].scheduled; p.end.at.After(to) {
			to = p.end.at
		}
	}
	return from, to
}

// Size gives a job the size of the most pods that ran together, and charges it for them, for a scheduler that goes by pods.
func (r Run) Size(job *domain.Job) {
	var most []*pod
	for i, latest := range r.pods {
		if i+1 < len(r.pods) && r.pods[i+1].scheduled.Equal(latest.scheduled) {
			continue
		}
		hasEnded := func(p *pod) bool {
			return p.end != nil && !p.end.at.After(latest.scheduled) && p.scheduled.Before(latest.scheduled)
		}
		if together := slices.DeleteFunc(slices.Clone(r.pods[:i+1]), hasEnded); len(together) >= len(most) {
			most = together
		}
	}
	if len(most) == 0 {
		return
	}
	job.Pods, job.Requests, job.Pod, job.Priority = domain.Amount(len(most)), domain.Amounts{}, domain.Amounts{}, int(most[0].priority)
	for _, p := range most {
		for resource, amount := range r.heldOn(p, p.ranOn) {
			job.Requests[resource], job.Pod[resource] = job.Requests[resource].Plus(amount), max(job.Pod[resource], amount)
		}
	}
	Run{r.Pods, most}.Place(job)
	job.Charged = job.OnNodes()
}

// Place fills in where the job's pods ran. Of more pods than it has at a time, it takes the latest that have ended.
func (r Run) Place(job *domain.Job) {
	if len(r.pods) == 0 {
		return
	}
	var staying, ended []*pod
	for _, p := range r.pods {
		if p.end == nil {
			staying = append(staying, p)
		} else {
			ended = append(ended, p)
		}
	}
	pods := slices.Concat(staying, ended)
	pods = pods[len(pods)-min(len(pods), max(int(job.Pods), 1)):]
	slices.SortStableFunc(pods, func(a, b *pod) int { return cmp.Compare(a.ranOn, b.ranOn) })
	job.Placed = nil
	for _, p := range pods {
		r.place(job, p, p.ranOn)
	}
	job.PlacedAt = r.pods[0].scheduled
}

// Ending is what a job's pods tell of its end. It is zero if none has ended.
type Ending struct {
	Outcome domain.Outcome
	Reason  string
	// Eviction is set if that is what ended them, and Crash is a failure of a container in a pod that was then deleted.
	Eviction domain.EvictionCause
	Crash    string
	// ByAllot is set if Allot has stopped them.
	ByAllot bool
}

// Ending goes by the pod that tells most, and among equals by the latest. Those that are deleted after one has failed tell least.
func (r Run) Ending() Ending {
	weight := func(end *podEnd) int {
		switch {
		case end.reason == stoppedByAllot:
			return 4
		case end.outcome == domain.Failed, end.outcome == domain.TimedOut:
			return 3
		case end.outcome == domain.Stopped && end.crash != "":
			return 2
		case end.outcome == domain.Stopped:
			return 1
		default:
			return 0
		}
	}
	var telling *podEnd
	for _, p := range r.pods {
		if p.end != nil && (telling == nil || weight(p.end) >= weight(telling)) {
			telling = p.end
		}
	}
	if telling == nil {
		return Ending{}
	}
	return Ending{telling.outcome, telling.reason, telling.eviction, telling.crash, telling.reason == stoppedByAllot}
}

// Unreplaced leaves out the pods that had ended when the latest came, such as earlier attempts. They are no part of how the job ended.
func (r Run) Unreplaced() Run {
	if len(r.pods) == 0 {
		return r
	}
	latest := r.pods[len(r.pods)-1]
	return Run{r.Pods, slices.DeleteFunc(slices.Clone(r.pods), func(p *pod) bool {
		return p.end != nil && p.scheduled.Before(latest.scheduled) && !p.end.at.After(latest.scheduled)
	})}
}
