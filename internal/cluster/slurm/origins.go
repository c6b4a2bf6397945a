package slurm

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/allot-project/allot/domain"
)

// origins knows when jobs were first submitted. That tells a job from an earlier one with its ID,
// but Slurm overwrites it at each requeue, and only the earlier attempts in accounting keep it.
type origins struct {
	mu    sync.Mutex
	known map[submission]origin
}

// submission names an attempt.
type submission struct {
	id string
	at time.Time
}

type origin struct{ first, seen time.Time }

// originLife outlasts the wait for a job's last row in accounting.
const originLife = time.Hour

// firstRowLag is how long a requeued job that was never stored is left out while
// accounting has none of its earlier attempts, and it would pass for a new one.
const firstRowLag = time.Minute

func (j job) submission() submission { return submission{j.id, j.submitted} }

// trace sets first in those of squeue's jobs that were requeued, to zero if it is too early to tell. It asks
// accounting only for those that the answer before did not have, so the list seldom depends on slurmdbd.
func (o *origins) trace(ctx context.Context, run runner, n names, jobs, before []job) ([]job, error) {
	var unknown []*job
	var ids []string
	for i := range jobs {
		if j := &jobs[i]; j.requeued && n.mayOwn(j.account) && !o.recall(j) {
			unknown = append(unknown, j)
			if at, was := slices.BinarySearchFunc(before, *j, byID); was && !before[at].first.IsZero() {
				j.first = before[at].first
			} else {
				ids = append(ids, j.id)
			}
		}
	}
	attempts, err := attemptsOf(ctx, run, attemptColumns, ids)
	if err != nil {
		return nil, err
	}

	o.mu.Lock()
	defer o.mu.Unlock()
	if o.known == nil {
		o.known = map[submission]origin{}
	}
	for _, j := range unknown {
		for _, a := range slices.Backward(attempts[j.id]) {
			if a.submitted.After(j.submitted) {
				continue
			}
			if a.submitted.Equal(j.submitted) || a.leadsTo(*j) {
				j.first = a.first
			}
			break
		}
		if j.first.Equal(j.submitted) && j.state != "COMPLETING" && time.Since(j.submitted) < firstRowLag {
			j.first = time.Time{}
			continue
		}
		o.known[j.submission()] = origin{j.first, time.Now()}
	}
	maps.DeleteFunc(o.known, func(_ submission, known origin) bool { return time.Since(known.seen) > originLife })
	return jobs, nil
}

// settle returns traced jobs that all have a first. Where accounting has
// shown no earlier attempt it goes by the stored jobs, which outlast a restart.
func (o *origins) settle(state *domain.State, traced []job) []job {
	stored := sync.OnceValue(func() map[string]*domain.Job {
		byID := make(map[string]*domain.Job, len(state.Jobs))
		for i := range state.Jobs {
			byID[state.Jobs[i].ID] = state.Jobs[i]
		}
		return byID
	})
	o.mu.Lock()
	defer o.mu.Unlock()
	jobs := make([]job, 0, len(traced))
	for _, j := range traced {
		if j.requeued && (j.first.IsZero() || j.first.Equal(j.submitted)) {
			if first, is := j.firstAs(state, stored()[j.id]); is {
				j.first, o.known[j.submission()] = first, origin{first, time.Now()}
			} else if j.first.IsZero() {
				continue
			}
		}
		jobs = append(jobs, j)
	}
	return jobs
}

// firstAs returns when a stored job with the same ID, which may be nil, was first submitted, if that is this job.
func (j job) firstAs(state *domain.State, stored *domain.Job) (time.Time, bool) {
	now, isOurs := j.in(state)
	if stored == nil || !isOurs || stored.Queue != now.Queue || stored.User != now.User {
		return time.Time{}, false
	}
	first := parseTime(stored.UID)
	return first, !first.IsZero() && !first.After(j.submitted)
}

// recall sets first as it was set before, even if accounting has since been purged.
func (o *origins) recall(j *job) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	known, has := o.known[j.submission()]
	if has {
		j.first = known.first
		o.known[j.submission()] = origin{known.first, time.Now()}
	}
	return has
}
