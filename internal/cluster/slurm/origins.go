package slurm

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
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

// firstRowLag is how long a requeued job is left out while accounting has none of its earlier attempts, and it would pass for a new one.
const firstRowLag = time.Minute

func (j job) submission() submission { return submission{j.id, j.submitted} }

// trace sets first in those of squeue's jobs that were requeued. It asks accounting only
// for those that the answer before did not have, so the list seldom depends on slurmdbd.
func (o *origins) trace(ctx context.Context, run runner, n names, jobs, before []job) ([]job, error) {
	var unknown []*job
	var ids []string
	for i := range jobs {
		if j := &jobs[i]; j.requeued && n.mayOwn(j.account) && !o.recall(j) {
			unknown = append(unknown, j)
			if at, was := slices.BinarySearchFunc(before, *j, byID); was {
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
	return slices.DeleteFunc(jobs, func(j job) bool { return j.requeued && j.first.IsZero() }), nil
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
