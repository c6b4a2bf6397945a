package yunikorn

import (
	"slices"
	"strconv"

	"github.com/allot-project/allot/domain"
)

// podSpan is when the first and the latest pod of an application were created, in nanoseconds.
//
// An application's UID is its time of submission. After a restart, YuniKorn takes that from the oldest pod
// that is left. So an application is an earlier one of its ID if that pod is no newer than the earlier one's latest.
type podSpan struct{ first, latest int64 }

// podSpanOf reads a job's UID and Tiebreak.
func podSpanOf(job domain.Job) podSpan {
	first, _ := strconv.ParseInt(job.UID, 10, 64)       // without one, it continues nothing
	latest, _ := strconv.ParseInt(job.Tiebreak, 10, 64) // without one, no pod is newer than the first
	return podSpan{first, max(first, latest)}
}

func (l podSpan) includes(app application) bool {
	return l.first <= app.Submitted && app.Submitted <= l.latest
}

// tiebreak is empty if the application has had no pod later than its first.
func (app application) tiebreak() string {
	if app.latest <= app.Submitted {
		return ""
	}
	return strconv.FormatInt(app.latest, 10)
}

// continued gives an application the time of submission that it had before YuniKorn restarted.
func (h *history) continued(app application) application {
	cached, _ := h.podSpans.Get(app.ID)
	if l, known := cached.(podSpan); known && l.includes(app) {
		app.Submitted, app.latest = l.first, l.latest
	}
	for _, p := range slices.Concat(app.Placed, app.Waiting) {
		app.latest = max(app.latest, p.Created)
	}
	return app
}

// trace continues all applications, and remembers their pods.
func (h *history) trace(now activity, state *domain.State) activity {
	for _, job := range state.Jobs {
		if _, known := h.podSpans.Get(job.ID); !known {
			h.podSpans.Add(job.ID, podSpanOf(*job))
		}
	}
	now.applications, now.idle = slices.Clone(now.applications), slices.Clone(now.idle)
	for _, apps := range [][]application{now.applications, now.idle} {
		for i := range apps {
			apps[i] = h.continued(apps[i])
			h.podSpans.Add(apps[i].ID, podSpan{apps[i].Submitted, max(apps[i].Submitted, apps[i].latest)})
		}
	}
	return now
}
