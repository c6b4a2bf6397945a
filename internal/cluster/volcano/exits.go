package volcano

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/lru"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/kube/informer"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// maxRuns bounds how many jobs' starts are remembered.
const maxRuns = 100_000

// history notes what may be exits. A PodGroup says neither when its job ran nor how it ended, so the pods must.
type history struct {
	ledger *kube.Ledger[passage]
	// runs has the latest run of each job, by UID.
	runs *lru.Cache
	// recalled is set once the jobs that were stored before this connection have been looked for.
	recalled bool
}

// passage has one of its first three fields.
type passage struct {
	// ended is a PodGroup that has completed or gone, and stored a job that went before this connection.
	ended  *podGroup
	stored *domain.Job
	// evicted is the ID of a job that has lost a pod.
	evicted string
	// unseen is set if no watch saw the end.
	unseen bool
	// surmised is set if the PodGroup is made up from the pods that it has left.
	surmised bool
}

// run is when a job started, and when it was last known to have been on nodes ever since.
type run struct{ started, seen time.Time }

func newHistory() *history {
	return &history{ledger: kube.NewLedger[passage](), runs: lru.New(maxRuns)}
}

func (h *history) step(step informer.Step[*podGroup]) {
	before, after := step.Before, step.After
	if before != nil && (after == nil || after.uid != before.uid) {
		if !before.completed {
			h.ledger.Note(time.Now().UTC(), passage{ended: before, unseen: step.Listed})
		}
		before = nil
	}
	if after != nil && after.completed && (before == nil || !before.completed) {
		h.ledger.Note(time.Now().UTC(), passage{ended: after, unseen: step.Listed})
	}
}

func (h *history) evicted(job string) { h.ledger.Note(time.Now().UTC(), passage{evicted: job}) }

// see keeps each job's start where it is when its oldest pod ends. The first time, it also notes the stored jobs that have gone.
func (h *history) see(jobs []domain.Job, stored []*domain.Job) {
	now := time.Now().UTC()
	if !h.recalled {
		h.recalled = true
		listed := map[string]bool{}
		for _, job := range jobs {
			listed[job.UID] = true
		}
		for _, job := range stored {
			if job.Admitted() {
				h.runs.Add(job.UID, run{job.Started, job.Started})
			}
			if !listed[job.UID] && job.UID != "" {
				h.ledger.Note(now, passage{stored: job, unseen: true})
			}
		}
	}
	for i := range jobs {
		if job := &jobs[i]; job.Admitted() {
			job.Started = h.startOf(job.UID, job.Started)
			// The cluster's times are whole seconds, so a pod of this second may be the first of another run.
			h.runs.Add(job.UID, run{job.Started, now.Add(-time.Second)})
		}
	}
}

// startOf returns the start of the run in which a pod got its node.
func (h *history) startOf(uid string, scheduled time.Time) time.Time {
	cached, _ := h.runs.Get(uid)
	if r, known := cached.(run); known && !scheduled.Before(r.started) && !scheduled.After(r.seen) {
		return r.started
	}
	return scheduled
}

// Exits tells of the jobs that have ended or lost all of their pods. Volcano does not say for whom it evicts.
func (s *Scheduler) Exits(ctx context.Context, state *domain.State, since time.Time, keep func([]domain.Exit) error) error {
	if err := s.groups.HistoryErr(); err != nil {
		return err
	}
	left, err := s.leftovers.Find(ctx)
	for _, pod := range left {
		s.history.noteLeftover(pod)
	}
	return cmp.Or(s.tellExits(state, since, keep), err)
}

// noteLeftover takes an ended pod. When a Job ends, Volcano deletes its PodGroup, but keeps such pods.
func (h *history) noteLeftover(pod *corev1.Pod) {
	queue, owner := pod.Annotations[jobQueueAnnotation], metav1.GetControllerOf(pod)
	if queue == "" || owner == nil {
		return
	}
	h.ledger.Note(time.Now().UTC(), passage{unseen: true, surmised: true, ended: &podGroup{
		namespace: pod.Namespace, name: kube.Printable(pod.Annotations[podGroupAnnotation]), uid: kube.Printable(string(owner.UID)), queue: queue,
		jobName: kube.Printable(owner.Name), kind: kube.Printable(owner.Kind), owners: []metav1.OwnerReference{*owner},
		submitted: pod.CreationTimestamp.UTC(), minMember: 1,
	}})
}

func (s *Scheduler) tellExits(state *domain.State, since time.Time, keep func([]domain.Exit) error) error {
	if !s.history.ledger.IsDue() {
		return nil
	}
	now, err := s.snapshot(queueKind, owned.NamespaceKind)
	if errors.Is(err, errNotInstalled) {
		return nil
	} else if err != nil {
		return err
	}
	pods, err := s.source.Pods(state.Capacity)
	if err != nil {
		return err
	}
	users, likely := owned.UsersByNamespace(now.copies), likelyCards(state.Capacity)
	byID := sync.OnceValue(func() map[string]*podGroup {
		all := map[string]*podGroup{}
		for _, group := range now.groups {
			all[group.id()] = group
		}
		return all
	})
	return s.history.ledger.Tell(since, func(at time.Time, p passage) []domain.Exit {
		job, group := p.stored, p.ended
		if p.evicted != "" {
			group = byID()[p.evicted]
		}
		if p.surmised && byID()[group.id()] != nil { // only some of its pods have ended
			return nil
		}
		if group != nil {
			listed, pool, isOurs := now.jobOf(state, group, users)
			if job = &listed; !isOurs {
				return nil
			}
			group.sizeByMinimum(job, likely[pool])
		}
		if job == nil {
			return nil
		}
		return slices.DeleteFunc(s.history.exitsOf(*job, p, pods.Ran([]string{job.ID}, job.Submitted, at).Last(), at), func(e domain.Exit) bool {
			return p.unseen && e.At.Before(since)
		})
	}, keep)
}

func (h *history) exitsOf(waiting domain.Job, p passage, last kube.Run, at time.Time) (exits []domain.Exit) {
	ran, ending := waiting, last.Unreplaced().Ending()
	from, until := last.Span()
	if !from.IsZero() {
		ran.Started = h.startOf(ran.UID, from)
		last.Size(&ran)
	}
	if p.surmised {
		if until.IsZero() {
			return nil
		}
		return []domain.Exit{{Job: ran, At: until, Outcome: ending.Outcome, Reason: ending.Reason, Surmised: true}}
	}
	if ending.Eviction != "" && !until.IsZero() {
		exits = append(exits, domain.Exit{Job: ran, At: until, Eviction: &domain.Eviction{Cause: ending.Eviction}, Reason: ending.Reason})
		ran, ending = waiting, kube.Ending{}
	}
	switch {
	case p.evicted != "":
		return exits
	case ending.Outcome != "" && !until.IsZero():
		return append(exits, domain.Exit{Job: ran, At: until, Outcome: ending.Outcome, Reason: ending.Reason})
	case p.unseen: // which leaves it as gone
		return exits
	case ending.Outcome == domain.Failed: // and its other pods are about to be deleted
		return append(exits, domain.Exit{Job: ran, At: at, Outcome: ending.Outcome, Reason: ending.Reason})
	default:
		return append(exits, domain.Exit{Job: ran, At: at, Outcome: domain.Stopped, Reason: "It was deleted, aborted or restarted."})
	}
}
