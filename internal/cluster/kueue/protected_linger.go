package kueue

import (
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// protectionLinger is how long the quota of protected work outlasts it. A server's next pod
// could otherwise be admitted just as that quota falls, and be a borrower until the next round.
const protectionLinger = 10 * time.Second

// lingerer remembers the protected jobs that have lately held quota.
type lingerer struct {
	// due fires when the next of them is to be forgotten.
	due  *time.Timer
	jobs map[string]*lingering // by ID
}

type lingering struct {
	job domain.Job
	// missed is when the job was first found to be gone.
	missed time.Time
}

func newLingerer() *lingerer {
	return &lingerer{due: time.NewTimer(protectionLinger), jobs: map[string]*lingering{}}
}

// protectedJobs returns those that hold quota.
func protectedJobs(state *domain.State) (jobs []*domain.Job) {
	for queue := range state.Plan.Queues {
		jobs = append(jobs, runningProtected(state, queue)...)
	}
	return jobs
}

var runningProtected = queueJobs(func(job *domain.Job) bool { return job.Protected && job.Admitted() })

// queueJobs returns a function that picks some of a queue's jobs, once for as long as those stay the same.
func queueJobs(picks func(*domain.Job) bool) func(*domain.State, string) []*domain.Job {
	return domain.QueueMemo(func(all []domain.Work) (jobs []*domain.Job) {
		for _, work := range all {
			jobs = append(jobs, domain.Keep(work.Parts, picks)...)
		}
		return jobs
	})
}

// extend lets each protected job that has just ended wait, behind its queue's others, for the quota that it had.
func (l *lingerer) extend(jobs map[string][]*domain.Job, protected []*domain.Job, now time.Time) {
	for _, known := range l.jobs {
		if known.missed.IsZero() {
			known.missed = now
		}
	}
	for _, job := range protected {
		l.jobs[job.ID] = &lingering{job: *job}
	}
	next := protectionLinger
	for _, id := range domain.SortedNames(l.jobs) {
		job, missed := l.jobs[id].job, l.jobs[id].missed
		switch left := missed.Add(protectionLinger).Sub(now); {
		case missed.IsZero():
		case left <= 0:
			delete(l.jobs, id)
		default:
			job.ID, job.Pools, job.Priority, job.Submitted = id+"/ended", domain.SortedNames(job.Charged), domain.PriorityLow, now
			job.Started, job.Charged, job.Placed = time.Time{}, nil, nil
			jobs[job.Queue], next = append(slices.Clip(jobs[job.Queue]), &job), min(next, left)
			l.due.Reset(next)
		}
	}
}
