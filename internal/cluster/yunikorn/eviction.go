package yunikorn

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube"
)

// maxRuns bounds how many applications' starts are remembered.
const maxRuns = 100_000

// notices are the Events that YuniKorn leaves on a pod that it preempts. The pod itself is just deleted.
func (h *history) notices() kube.Notices {
	return kube.Notices{Reason: "Informational", Prefix: "Preempted by ", Noticed: func(pod types.UID) {
		h.ledger.Note(time.Now().UTC(), passage{preempted: pod})
	}}
}

// noticeMessage has the ID of the application that needed the room, and the path of its queue.
var noticeMessage = regexp.MustCompile(`^Preempted by \S+ from application (.+) in (\S+)$`)

// eviction reads a notice. YuniKorn preempts for a queue below its guarantee, and for a DaemonSet, which is in none of the plan's.
func (now activity) eviction(notice string, queues map[string]string) *domain.Eviction {
	match := noticeMessage.FindStringSubmatch(notice)
	if match == nil || queues[match[2]] == "" {
		return &domain.Eviction{Cause: domain.EvictedOtherwise}
	}
	by := domain.JobRef{Name: match[1], Queue: queues[match[2]]}
	if app, isListed := now.find(by.Name); isListed && app.Path == match[2] {
		by = domain.Job{ID: app.ID, UID: app.uid(), Name: app.ID, Queue: by.Queue}.Ref()
	}
	return &domain.Eviction{Cause: domain.EvictedForGuarantee, By: by}
}

func (now activity) find(id string) (application, bool) {
	for _, apps := range [][]application{now.applications, now.idle} {
		if i, has := slices.BinarySearchFunc(apps, id, func(app application, id string) int { return cmp.Compare(app.ID, id) }); has {
			return apps[i], true
		}
	}
	return application{}, false
}

// run is an application's latest time on nodes. YuniKorn keeps only the start of the first.
type run struct {
	// evicted is zero until an eviction has ended it.
	started, evicted time.Time
}

func (h *history) runOf(job domain.Job) (run, bool) {
	cached, _ := h.runs.Get(appKey{job.ID, job.UID})
	r, known := cached.(run)
	return r, known
}

// keepRuns starts a new run for each job that is back on nodes.
func (h *history) keepRuns(jobs []domain.Job, stored []*domain.Job, now time.Time) {
	before := make(map[appKey]*domain.Job, len(stored))
	for _, job := range stored {
		before[appKey{job.ID, job.UID}] = job
	}
	for i := range jobs {
		job := &jobs[i]
		if !job.Admitted() {
			continue
		}
		key := appKey{job.ID, job.UID}
		r, known := h.runOf(*job)
		switch was, hasNewPods := before[key], !r.evicted.IsZero() && !job.PlacedAt.Before(r.evicted); {
		case was != nil && was.Admitted() && !hasNewPods:
			r.started = cmp.Or(r.started, was.Started)
		case was != nil || known:
			r = run{started: slices.MaxFunc([]time.Time{job.Started, cmp.Or(job.PlacedAt, now)}, time.Time.Compare)}
		default:
			r.started = job.Started
		}
		job.Started = r.started
		h.runs.Add(key, r)
	}
}
