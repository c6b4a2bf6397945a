package yarn

import (
	"context"
	"maps"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
)

// overlap is how far each question about ended applications reaches behind the last answer, since an end is stored before it shows.
const overlap = time.Minute

// history remembers what YARN does not: an ended application no longer says what it held, nor a running one when it started.
type history struct {
	// seen has each application as it was last shown, by ID, until its end has been told.
	seen map[string]sighting
	// evictions have yet to be told.
	evictions []domain.Exit
	// told has when each of the latest ends was, by ID, and latest the last of them.
	told   map[string]time.Time
	latest time.Time
}

type sighting struct {
	job domain.Job
	// preempted counts the containers that it had lost by then.
	preempted int
	// ran is set once it has been seen with a container.
	ran bool
}

// recall starts a new connection's memory with the stored jobs.
func (h *history) recall(state *domain.State) {
	if h.seen != nil {
		return
	}
	h.seen, h.told = map[string]sighting{}, map[string]time.Time{}
	for _, job := range state.Jobs {
		h.seen[job.ID] = sighting{job: *job, ran: job.Admitted()}
	}
}

// follow keeps a job's start while its containers come and go, and notes an eviction once it has lost them all.
func (h *history) follow(job domain.Job, app application) domain.Job {
	was, preempted := h.seen[job.ID], app.PreemptedWorkers+app.PreemptedMasters
	switch {
	case !was.job.Admitted() || was.job.Queue != job.Queue:
	case job.Admitted():
		job.Started = was.job.Started
	case preempted > was.preempted:
		h.evictions = append(h.evictions, domain.Exit{
			Job: was.job, At: time.Now().UTC(), Eviction: &domain.Eviction{Cause: domain.EvictedForGuarantee},
			Reason: "YARN preempted its containers, and does not record for which application.",
		})
	}
	h.seen[job.ID] = sighting{job, preempted, was.ran || job.Admitted() || preempted > 0}
	return job
}

// endedApplication also has what it used, which would make a running one differ with every read.
type endedApplication struct {
	application
	Seconds resourceMap `json:"resourceSecondsMap"`
}

// Exits tells the evictions that Jobs saw, and the ends that the ResourceManager remembers.
func (s *scheduler) Exits(ctx context.Context, state *domain.State, since time.Time, keep func([]domain.Exit) error) error {
	now, err := s.Snapshot()
	if err != nil {
		return err
	}
	h := &s.history
	h.recall(state)
	if from := h.latest.Add(-overlap); from.After(since) {
		since = from
	}
	ended, err := listApplications[endedApplication](ctx, s.rm, url.Values{
		"states": {"FINISHED,FAILED,KILLED"}, "deSelects": {"resourceRequests"}, "finishedTimeBegin": {strconv.FormatInt(max(since.UnixMilli(), 1), 10)},
	})
	if err != nil {
		return err
	}
	exits, places := h.evictions, newPlaces(state, now.config)
	for _, app := range ended {
		if job, isOurs := places.job(app.application); isOurs && h.told[app.ID].IsZero() {
			exits = append(exits, h.exit(job, app, places))
		}
	}
	if len(exits) > 0 {
		if err := keep(exits); err != nil {
			return err
		}
	}
	h.forget(ended, now.applications, since)
	return nil
}

func (h *history) forget(ended []endedApplication, unfinished []application, since time.Time) {
	h.evictions = nil
	maps.DeleteFunc(h.told, func(_ string, at time.Time) bool { return at.Before(since) })
	for _, app := range ended {
		if h.told[app.ID] = timeOf(app.Finished); h.told[app.ID].After(h.latest) {
			h.latest = h.told[app.ID]
		}
	}
	seen := make(map[string]sighting, len(unfinished))
	for _, app := range unfinished {
		if was, known := h.seen[app.ID]; known {
			seen[app.ID] = was
		}
	}
	h.seen = seen
}

func (h *history) exit(job domain.Job, app endedApplication, p places) domain.Exit {
	exit := domain.Exit{At: timeOf(app.Finished), Message: shown(app.Diagnostics)}
	was, known := h.seen[app.ID]
	if known && was.job.Queue == job.Queue {
		job = was.job
	} else {
		job.Message, job.Obstacle, exit.Surmised = "", "", true
	}
	if exit.Surmised || !was.ran {
		job = app.averageRun(job, p)
	}
	exit.Job = job
	exit.Outcome, exit.Reason = app.ending(job.MaxRunTime)
	return exit
}

// averageRun gives a job that was never seen to run what it held on average.
func (app endedApplication) averageRun(job domain.Job, p places) domain.Job {
	if len(app.Seconds.over(1)) == 0 {
		return job
	}
	began := max(app.Launched, app.Submitted)
	for _, seconds := range app.Seconds.Entry {
		if seconds.Value > 0 { // less than one of something would be rounded away, so the run is made shorter
			began = max(began, app.Finished-1000*seconds.Value)
		}
	}
	held := app.Seconds.over(max((app.Finished-began+500)/1000, 1))
	pool := p.pool(app.Label)
	if pools := p.Plan.Queues[job.Queue].Pools(); app.Label == "" && len(pools) > 0 {
		pool = pools[0]
	}
	job.Started, job.Requests, job.Pod, job.Pods, job.Pools = timeOf(began), held, held, 1, []string{pool}
	job.Charged, job.Placed = map[string]domain.Amounts{pool: held}, []domain.Placed{{Pool: pool, Pods: 1, Requests: held}}
	return job
}

var (
	killedBy = regexp.MustCompile(`was killed by user (\S+)`)
	exitCode = regexp.MustCompile(`exitCode: (-?\d+)`)
)

func (app application) ending(lifetime domain.Duration) (_ domain.Outcome, reason string) {
	killer, code := killedBy.FindStringSubmatch(app.Diagnostics), exitCode.FindStringSubmatch(app.Diagnostics)
	switch {
	case app.FinalStatus == "SUCCEEDED":
		return domain.Succeeded, ""
	case app.State == "KILLED" && strings.Contains(app.Diagnostics, "exceeded the lifetime"):
		if lifetime == 0 {
			return domain.TimedOut, "It reached the end of its lifetime."
		}
		return domain.TimedOut, domain.ReachedMaxRunTime(lifetime)
	case app.State == "KILLED" && killer != nil:
		return domain.Stopped, "It was killed by " + shown(killer[1]) + "."
	case app.FinalStatus == "KILLED":
		return domain.Stopped, "It was killed."
	case app.State == "FAILED" && code != nil:
		return domain.Failed, "Its master ended with exit code " + code[1] + "."
	case app.State == "FAILED" && app.Launched == 0:
		return domain.Failed, "YARN did not start it."
	case app.FinalStatus == "FAILED":
		return domain.Failed, "Its master failed, or reported a failure."
	default:
		return domain.Gone, "Its master did not say how it ended."
	}
}
