package yunikorn

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube"
)

var _ cluster.Historian = (*Scheduler)(nil)

// history notes the applications that end. YuniKorn lists one for half a minute after its last pod, so none is too short to be seen.
type history struct {
	ledger *kube.Ledger[passage]
	// listed belongs to the goroutine of Watch. It has each application as it last was with pods, if it was seen so.
	listed map[appKey]sighting
	// recalled is set once the jobs that were stored before this connection have been looked for.
	recalled bool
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
	// mayResume is set while YuniKorn still lists it, and would take a new pod for one of its own.
	mayResume bool
}

func newHistory() *history { return &history{ledger: kube.NewLedger[passage]()} }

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
			h.ledger.Note(at, passage{application: before.application})
		}
	}
	h.listed = listed
}

func (h *history) recall(stored []domain.Job, now activity) {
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
			h.ledger.Note(time.Now().UTC(), passage{stored: &job})
		}
	}
}

// Exits tells how applications ended, by their pods. YuniKorn evicts a pod by deleting it, so that looks like any deletion.
func (s *Scheduler) Exits(_ context.Context, state *domain.State, since time.Time, keep func([]domain.Exit) error) error {
	if !s.history.ledger.IsDue() {
		return nil
	}
	now, err := s.snapshot()
	if errors.Is(err, errNotInstalled) {
		return nil
	} else if err != nil {
		return err
	}
	pods, err := s.source.Pods(state.Capacity)
	if err != nil {
		return err
	}
	queues := now.queuesByPath(state)
	return s.history.ledger.Tell(since, func(at time.Time, p passage) []domain.Exit {
		job, keys := p.lastJob(state, queues)
		if job.Queue == "" {
			return nil
		}
		run := pods.Ran(keys, job.Submitted, at)
		job.Namespace = cmp.Or(job.Namespace, run.Namespace())
		run = run.In(job.Namespace)
		from, until := run.Span()
		ending := run.Unreplaced().Ending()
		switch {
		case !until.IsZero() && (!p.mayResume || ending.Outcome == domain.Succeeded):
		case from.IsZero() && !p.mayResume && p.stored == nil && !p.isIdle() && len(p.Placed) == 0:
			return []domain.Exit{{Job: job, At: at, Outcome: domain.Stopped, Reason: "Its pods were deleted before they had nodes."}}
		default: // it goes on, or its pods have left no word
			return nil
		}
		if p.stored == nil {
			job.Started = p.start()
		}
		job.Started = cmp.Or(job.Started, from)
		run.Size(&job)
		exit := domain.Exit{Job: job, At: until, Outcome: ending.Outcome, Reason: ending.Reason}
		if ending.Eviction != "" {
			exit.Eviction = &domain.Eviction{Cause: ending.Eviction}
		} else if ending.Outcome == domain.Stopped && !ending.ByAllot {
			exit.Reason = "Its pods were deleted, which is also how YuniKorn evicts."
		}
		return []domain.Exit{exit}
	}, keep)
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
