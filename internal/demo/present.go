package demo

import (
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/simulated"
)

// The present runs faster than the past, so that there is something to watch.
const (
	shortestJob, longestJob = 5 * time.Second, 4 * time.Minute
	// Each habit has one rush in every cycle.
	cycle, rush = 6 * time.Minute, 100 * time.Second
	// patience is how long users let a job wait.
	patience = 15 * time.Minute
	// A plan with more queues than mostBusyQueues has jobs in only so many.
	mostBusyQueues = 50
)

// present is the demo's users while it is watched. Each tops up their jobs, so no line grows without end.
type present struct {
	began  time.Time
	random *rand.Rand
}

func newPresent(now time.Time) *present {
	return &present{began: now, random: rand.New(rand.NewPCG(uint64(now.UnixNano()), 0))}
}

// Act implements simulated.Workload.
func (p *present) Act(now time.Time, state *domain.State) (submitted []domain.Job, abandoned []string) {
	queues := domain.SortedNames(state.Plan.Queues)
	for _, queue := range queues[:min(len(queues), mostBusyQueues)] {
		jobs := state.Uses.Jobs(queue)
		for _, h := range habitsOf(state, queue) {
			wanted := h.least
			if (now.Sub(p.began)+cycle-h.rushFrom)%cycle < rush {
				wanted = h.most
			}
			own := domain.Keep(jobs, func(job *domain.Job) bool { return job.User == h.user && strings.HasPrefix(job.Name, h.name+"-") })
			if len(own) < wanted && p.random.IntN(3) > 0 {
				submitted = append(submitted, h.job(now, p.random))
			}
		}
	}
	for _, job := range state.Jobs {
		if since := slices.MaxFunc([]time.Time{job.Submitted, p.began}, time.Time.Compare); job.Waits() && now.Sub(since) > patience {
			abandoned = append(abandoned, job.ID)
		}
	}
	return submitted, abandoned
}

// Fate implements simulated.Workload. A job that fails does so early.
func (*present) Fate(job domain.Job) simulated.Fate {
	luck := luckOf(job)
	fate := simulated.Fate{Failure: failureOf(luck), Resumes: true}
	if fate.Duration = shortestJob + time.Duration(luck.Int64N(int64(longestJob-shortestJob))); fate.Failure != "" {
		fate.Duration /= 5
	}
	return fate
}
