package kueue

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/lru"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/kube/informer"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// finishedMemory is how long ago a Workload may have finished for Allot to keep a copy. Kueue may keep it for ever.
const finishedMemory = 31 * 24 * time.Hour

func keepWorkload(u *unstructured.Unstructured) (*workload, bool) {
	w, unfinished := readWorkload(u)
	return w, unfinished || w != nil && time.Since(w.finish.LastTransitionTime.Time) < finishedMemory
}

func (w *workload) isFinished() bool { return w.finish != nil }

// history turns the changes of Workloads into exits.
type history struct {
	ledger *kube.Ledger[passage]
	// deleted has the last Workloads to go, by UID, since one may have displaced another.
	deleted *lru.Cache
	// startedBefore has, by UID, the runs that were stored when this connection began.
	startedBefore map[string]time.Time
	// watched is when the watch was last known to be current, in Unix seconds.
	watched atomic.Int64
}

// passage is a Workload's way out of a run, or out of the cluster.
type passage struct {
	// workload is as it was in that run, if the watch has seen that.
	*workload
	// evicted is set if it lost its quota, and unseen if that was before this connection.
	evicted *eviction
	unseen  bool
	// ends is set if it finished or went, and lost if it went while nobody watched.
	ends, lost bool
}

func newHistory() *history {
	return &history{ledger: kube.NewLedger[passage](), deleted: lru.New(1024)}
}

func (h *history) recall(stored []*domain.Job) {
	if h.startedBefore != nil {
		return
	}
	h.startedBefore = map[string]time.Time{}
	for _, job := range stored {
		if job.Admitted() {
			h.startedBefore[job.UID] = job.Started.UTC()
		}
	}
}

func (h *history) step(step informer.Step[*workload]) {
	before, after, now := step.Before, step.After, time.Now().UTC()
	if before != nil && (after == nil || after.uid != before.uid) {
		if h.deleted.Add(before.uid, before); !before.isFinished() {
			h.ledger.Note(now, passage{workload: before, ends: true, lost: step.Listed})
		}
		before = nil
	}
	switch {
	case after == nil, before != nil && before.isFinished():
		return
	case before == nil && after.eviction != nil && !after.isTimedOut():
		h.ledger.Note(now, passage{workload: after, evicted: after.eviction, unseen: true})
	case before != nil && !before.started.IsZero() && !before.started.Equal(after.started) && (!after.isFinished() || !after.started.IsZero()):
		at, evicted := now, cmp.Or(after.eviction, &eviction{})
		if step.Listed {
			at = evicted.endOf(before.started, time.Unix(h.watched.Load(), 0).UTC(), before.eviction)
		}
		h.ledger.Note(at, passage{workload: before, evicted: evicted})
	}
	if after.isFinished() {
		last := *after
		if before != nil && last.started.IsZero() && !before.started.IsZero() {
			last, last.finish = *before, after.finish
			if after.isTimedOut() {
				last.eviction = after.eviction
			}
		}
		h.ledger.Note(after.finish.LastTransitionTime.UTC(), passage{workload: &last, ends: true})
	}
}

// Exits tells of the evictions and ends that the watch of Workloads has seen, with what their pods said.
func (s *Scheduler) Exits(_ context.Context, state *domain.State, since time.Time, keep func([]domain.Exit) error) error {
	if err := s.workloads.HistoryErr(); err != nil {
		return err
	}
	if s.history.watched.Store(time.Now().Unix()); !s.history.ledger.IsDue() {
		return nil
	}
	reader, pods, err := s.startReading(state)
	if errors.Is(err, errNotInstalled) {
		return nil
	} else if err != nil {
		return err
	}
	r := exitReader{jobReader: reader, history: s.history, state: state, pods: pods, since: since}
	r.byUID = sync.OnceValue(func() map[string]*workload {
		all := map[string]*workload{}
		for _, w := range s.workloads.All() {
			all[w.uid] = w
		}
		return all
	})
	return s.history.ledger.Tell(since, r.exitsOf, keep)
}

// exitReader turns passages into exits, for one round.
type exitReader struct {
	jobReader
	*history
	state *domain.State
	pods  *kube.Pods
	byUID func() map[string]*workload
	// since is no later than when the stored jobs were last seen.
	since time.Time
}

func (r exitReader) exitsOf(at time.Time, p passage) []domain.Exit {
	w := new(*p.workload)
	w.podTemplate = w.whole
	if p.unseen {
		var isNews bool
		if w.started, at, isNews = r.unseenRun(w, r.since); !isNews {
			return nil
		}
		if w.ready = (time.Time{}); w.started.IsZero() && w.paused { // Allot's mark is then of an earlier run
			p.evicted = new(*p.evicted)
			p.evicted.allots = ""
		}
	}
	if p.ends && w.isTimedOut() && w.started.IsZero() {
		w = w.inLastRun(r.startedBefore[w.uid])
	}
	job, isOurs := r.read(w, r.pods)
	if !isOurs {
		return nil
	}
	run := kube.Run{Pods: r.pods}
	if job.Admitted() {
		run = r.pods.Ran(w.podKeys(), job.Started, at)
	}
	if w.hasClaims() {
		total, largest := w.wantedByClaims(r.pods, job.Namespace)
		r.pods.Of().AddClaims(&job, total, largest)
	}
	if run.Place(&job); len(job.Placed) == 0 {
		w.placeByCharge(&job, r.flavors)
	}
	exit := domain.Exit{Job: job, At: at}
	if p.ends && job.Admitted() && w.eviction != nil && w.eviction.lasts && !w.isTimedOut() { // it never came to give its quota back
		p.evicted = w.eviction
	}
	if p.evicted != nil {
		r.explainEviction(&exit, p.evicted)
	}
	if p.ends {
		explainEnd(&exit, p, run)
	}
	return []domain.Exit{exit}
}

// unseenRun returns the run that a Workload's eviction ended before this connection. Its start is zero unless it was stored.
func (h *history) unseenRun(w *workload, since time.Time) (started, ended time.Time, isNews bool) {
	if started, ran := h.startedBefore[w.uid]; ran {
		return started, w.eviction.endOf(started, since, nil), !started.Equal(w.started)
	}
	return time.Time{}, w.eviction.released, w.eviction.released.After(since)
}

// placeByCharge stands in for pods that have gone, if they are known to have run.
func (w *workload) placeByCharge(job *domain.Job, flavors map[string]*flavor) {
	wasReady := !w.ready.Before(job.Started)
	if !job.Admitted() || !wasReady && (w.finish == nil || w.finish.Reason != "Succeeded") {
		return
	}
	if wasReady {
		job.PlacedAt = w.ready
	}
	pods := map[string]domain.Amount{}
	for _, set := range w.podSets {
		pool, _ := set.grantedFrom(flavors)
		pods[pool] = pods[pool].Plus(set.count)
	}
	for _, pool := range domain.SortedNames(job.Charged) {
		job.Placed = append(job.Placed, domain.Placed{Pool: pool, Pods: pods[pool], Requests: job.Charged[pool]})
	}
}

func (r exitReader) explainEviction(exit *domain.Exit, e *eviction) {
	v := e.verdict(exit.Job.Started)
	exit.Eviction, exit.Reason, exit.Message = &domain.Eviction{Cause: v.cause}, v.reason, e.message
	if v.displacer == "" {
		return
	}
	exit.Eviction.By.Queue = r.objects[owned.Key{Kind: clusterQueueKind, Name: v.clusterQueue}].Annotation(queueAnnotation)
	deleted, _ := r.deleted.Get(v.displacer)
	w, _ := deleted.(*workload)
	if w = cmp.Or(r.byUID()[v.displacer], w); w == nil {
		return
	}
	if by, isOurs := r.read(w, r.pods); isOurs {
		if exit.Eviction.By = by.Ref(); v.cause == domain.EvictedForFairShare && r.claimsMinimum(by, *exit) {
			exit.Eviction.Cause = domain.EvictedForGuarantee
		}
	}
}

// claimsMinimum reports whether the displacer's queue, or a tenant above only that, had less than its guarantee without it.
// Kueue cannot tell, since a nominal quota is the minimum and a share of the surplus in one.
func (r exitReader) claimsMinimum(by domain.Job, exit domain.Exit) bool {
	for pool := range exit.Job.Charged {
		shared := map[*domain.Allotment]bool{}
		for a := r.state.Capacity.Allotment(pool, domain.QueueHolder(exit.Job.Queue)); a != nil; a = a.Parent {
			shared[a] = true
		}
		for a := r.state.Capacity.Allotment(pool, domain.QueueHolder(by.Queue)); a != nil && !shared[a]; a = a.Parent {
			held := r.heldBefore(a, exit.At, by)
			for resource, amount := range by.Requests {
				decides := resource != domain.CPU && resource != domain.Memory || !by.Requests.HasAccelerator()
				if amount > 0 && decides && held[resource] < a.Figures.Of(resource).Guaranteed {
					return true
				}
			}
		}
	}
	return false
}

// heldBefore adds up the jobs under an allotment that started before a time, but for one.
func (r exitReader) heldBefore(a *domain.Allotment, at time.Time, but domain.Job) domain.Amounts {
	held := domain.Amounts{}
	for _, child := range a.Children {
		held.Add(r.heldBefore(child, at, but))
	}
	if a.Holder.IsQueue() {
		for _, job := range r.state.Uses.Jobs(a.Holder.Name) {
			if job.ID != but.ID && job.Started.Before(at.Truncate(time.Second)) {
				held.Add(job.Charged[a.Pool])
			}
		}
	}
	return held
}

// standsForPods reports whether Kueue has admitted pods, and not an object that makes them.
func (w *workload) standsForPods() bool {
	return len(w.owners) > 0 && !slices.ContainsFunc(w.owners, func(owner metav1.OwnerReference) bool { return owner.Kind != podKind })
}

// explainEnd goes by Kueue's word where it has one. A job that is deleted as it ends leaves only its pods to tell.
func explainEnd(exit *domain.Exit, p passage, run kube.Run) {
	var finish metav1.Condition
	if p.finish != nil {
		finish, exit.Message = *p.finish, cmp.Or(p.finish.Message, exit.Message)
	}
	pods := run.Ending()
	if p.standsForPods() && pods.Eviction != "" && exit.Eviction == nil && !p.isTimedOut() {
		exit.Eviction = &domain.Eviction{Cause: pods.Eviction}
	}
	_, podsEnded := run.Span()
	switch podsFailed := pods.Outcome == domain.Failed || pods.Outcome == domain.TimedOut; {
	case pods.ByAllot:
		exit.Outcome, exit.Reason = pods.Outcome, pods.Reason
	case finish.Reason == "Succeeded":
		exit.Outcome = domain.Succeeded
	case p.isTimedOut():
		exit.Outcome, exit.Reason = domain.TimedOut, domain.ReachedMaxRunTime(p.maxRunTime)
	case finish.Reason == "WorkloadSliceReplaced":
		exit.Outcome, exit.Reason = domain.Gone, "It was resized, and went on at its new size."
	case p.standsForPods() && p.eviction != nil && p.eviction.lasts && (exit.Job.Admitted() || !p.eviction.released.IsZero()):
		exit.Outcome, exit.Reason = domain.Failed, "Its pod was evicted, and a pod does not start again."
	case finish.Reason == "Failed" && strings.Contains(strings.ToLower(finish.Message), "deadline"):
		exit.Outcome, exit.Reason = domain.TimedOut, "It ran past its deadline."
	case finish.Reason == "Failed" && podsFailed:
		exit.Outcome, exit.Reason = pods.Outcome, pods.Reason
	case finish.Reason == "Failed":
		exit.Outcome, exit.Reason = domain.Failed, pods.Crash
	case finish.Reason == "FailedToStart":
		exit.Outcome, exit.Reason = domain.Failed, "Kueue could not start it where it had found room."
	case !podsEnded.IsZero() && !p.lost && exit.Eviction == nil, p.standsForPods() && podsFailed:
		last := run.Unreplaced().Ending()
		exit.Outcome, exit.Reason = last.Outcome, last.Reason
	case p.lost || finish.Reason == "OutOfSync":
		exit.Outcome = domain.Gone
	default:
		exit.Outcome, exit.Reason = domain.Stopped, "Someone deleted it."
	}
}
