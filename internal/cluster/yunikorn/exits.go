package yunikorn

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/lru"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube"
)

// history notes the applications that end. YuniKorn lists one for half a minute after its last pod, so none is too short to be seen.
type history struct {
	ledger *kube.Ledger[passage]
	// listed belongs to the goroutine of Watch. It has each application as it last was with pods, if it was seen so.
	listed map[appKey]sighting
	// runs has the latest of each application, by appKey.
	runs *lru.Cache
	// podSpans has that of the latest application with each ID.
	podSpans *lru.Cache
	// recalled is set once the jobs that were stored before this connection have been looked for.
	recalled bool
	// behind points to why the ledger still lacks what ended before this connection, or to nil.
	behind atomic.Pointer[error]
}

type appKey struct{ id, uid string }

type sighting struct {
	application
	idle bool
}

// passage is an application that has ended, or else a job that went before this connection.
type passage struct {
	application
	stored *domain.Job
	// preempted is set, and nothing else, for a pod that YuniKorn has taken from its node.
	preempted types.UID
	// mayResume is set while YuniKorn still lists it, and would take a new pod for one of its own.
	mayResume bool
	// cutOff is set if it left the list while it had pods, as all do when YuniKorn restarts.
	cutOff bool
	// unseen is set if it ended before this connection, and leftover if only its pods tell of that.
	unseen, leftover bool
}

func newHistory() *history {
	h := &history{ledger: kube.NewLedger[passage](), runs: lru.New(maxRuns), podSpans: lru.New(maxRuns)}
	h.behind.Store(&cluster.ErrNotSynced)
	return h
}

// catchUp notes the applications that ended before this connection. It tries until it has, or until ctx ends.
func (h *history) catchUp(ctx context.Context, a api) {
	_ = wait.PollUntilContextCancel(ctx, requestTimeout, true, func(ctx context.Context) (bool, error) {
		apps, err := a.completed(ctx)
		for _, app := range apps {
			h.ledger.Note(time.Unix(0, app.Finished).UTC(), passage{application: app, unseen: true})
		}
		h.behind.Store(&err)
		return err == nil, nil
	})
}

func (h *history) see(now activity) {
	at, listed := time.Now().UTC(), map[appKey]sighting{}
	for _, app := range now.applications {
		listed[appKey{app.ID, app.uid()}] = sighting{application: app}
	}
	for _, app := range now.idle {
		key := appKey{app.ID, app.uid()}
		before := h.listed[key]
		app.Waiting, app.Placed = before.Waiting, before.Placed
		if listed[key] = (sighting{app, true}); !before.idle {
			h.ledger.Note(at, passage{application: app, mayResume: true})
		}
	}
	for key, before := range h.listed {
		if _, stays := listed[key]; !stays {
			h.ledger.Note(at, passage{application: before.application, cutOff: !before.idle})
		}
	}
	h.listed = listed
}

func (h *history) recall(stored []*domain.Job, now activity) {
	if h.recalled {
		return
	}
	h.recalled = true
	listed := map[appKey]bool{}
	for _, app := range slices.Concat(now.applications, now.idle) {
		listed[appKey{app.ID, app.uid()}] = true
	}
	for _, job := range stored {
		if !listed[appKey{job.ID, job.UID}] && job.UID != "" {
			h.ledger.Note(time.Now().UTC(), passage{stored: job})
		}
	}
}

// Exits tells how applications ended, by their pods, and of those that lost all of their pods to a preemption.
func (s *Scheduler) Exits(ctx context.Context, state *domain.State, since time.Time, keep func([]domain.Exit) error) error {
	behind := *s.history.behind.Load() // first, or the ledger could fill after it was found empty
	now, err := s.snapshot()
	if errors.Is(err, errNotInstalled) {
		return nil
	} else if err != nil {
		return err
	}
	if behind == nil { // what YuniKorn remembers goes first
		behind = s.noteLeftovers(ctx, now)
	}
	if !s.history.ledger.IsDue() {
		return behind
	}
	now = s.history.trace(now, state)
	pods, err := s.source.Pods(state.Capacity)
	if err != nil {
		return err
	}
	return cmp.Or(s.history.ledger.Tell(since, exitReader{s.history, state, now, now.queuesByPath(state), pods, since}.exitsOf, keep), behind)
}

// exitReader turns passages into exits, for one round.
type exitReader struct {
	*history
	state  *domain.State
	now    activity
	queues map[string]string
	pods   *kube.Pods
	since  time.Time
}

func (r exitReader) exitsOf(at time.Time, p passage) []domain.Exit {
	if p.preempted != "" {
		p.application, _ = r.now.find(r.pods.JobOfDeparted(p.preempted))
	}
	p.application = r.continued(p.application)
	job, keys := p.lastJob(r.state, r.queues)
	if job.Queue == "" || (p.cutOff || p.leftover) && hasPods(r.pods, keys...) {
		return nil
	}
	pods := r.pods.Ran(keys, job.Submitted, at)
	job.Namespace = cmp.Or(job.Namespace, pods.Namespace())
	if pods = pods.In(job.Namespace); p.leftover { // earlier applications may have had the ID
		pods = pods.Last()
	}
	from, until := pods.Span()
	ending, notice := pods.Unreplaced().Ending(), pods.Unreplaced().Notice()
	isPreempted := notice != "" && !ending.ByAllot && ending.Outcome != domain.Succeeded
	waited := p.preempted == "" && !p.mayResume && !p.unseen && p.stored == nil && !p.isIdle() && len(p.Placed) == 0 && !hasPods(r.pods, keys...)
	switch {
	case waited && (from.IsZero() || isPreempted):
		return []domain.Exit{{Job: job, At: at, Outcome: domain.Stopped, Reason: "Its pods were deleted before they had nodes."}}
	case until.IsZero(), p.leftover && until.Before(r.since), p.preempted != "" && !isPreempted, p.mayResume && ending.Outcome != domain.Succeeded:
		return nil // it goes on, or its pods have left no word
	}
	if p.stored == nil && !p.leftover {
		job.Started = p.start()
	}
	job.Started = cmp.Or(job.Started, from)
	if last, known := r.runOf(job); known && !last.started.After(until.Add(time.Second)) { // a pod's times are whole seconds
		job.Started = last.started
		if isPreempted {
			r.runs.Add(appKey{job.ID, job.UID}, run{last.started, until})
		}
	}
	pods.Size(&job)
	exit := domain.Exit{Job: job, At: until, Outcome: ending.Outcome, Reason: ending.Reason, Surmised: p.unseen}
	switch {
	case isPreempted:
		exit.Eviction, exit.Reason, exit.Message = r.now.eviction(notice, r.queues), "YuniKorn preempted it.", notice
		if exit.Outcome = ""; p.preempted == "" {
			exit.Outcome, exit.Reason = domain.Failed, "YuniKorn preempted it, and it did not start again."
		}
	case ending.Eviction != "":
		exit.Eviction = &domain.Eviction{Cause: ending.Eviction}
	case ending.Outcome == domain.Stopped && !ending.ByAllot:
		exit.Reason = "Its pods were deleted, and Allot saw no word of a preemption."
	}
	return []domain.Exit{exit}
}

// lastJob returns the job as it last was, and the keys of its pods. It has no queue if it was in none of the plan's.
func (p passage) lastJob(state *domain.State, queues map[string]string) (domain.Job, []string) {
	if p.stored != nil {
		return *p.stored, []string{p.stored.ID}
	}
	job := domain.Job{ID: p.ID, UID: p.uid(), Name: p.ID, Submitted: time.Unix(0, p.Submitted).UTC()}
	if !p.isIdle() {
		job = p.job(nil, domain.GPUs{})
	}
	if job.Queue = queues[p.Path]; p.User != unknownUser {
		job.User = state.Cluster.Identity.Submitter(p.User)
	}
	return job, p.podKeys()
}
