package domain

import (
	"cmp"
	"slices"
	"sync"
)

// queueJobs is one queue's jobs, in order and added up. No plan bears on it, so
// states in which the queue has the same jobs share it.
type queueJobs struct {
	jobs []*Job
	work []Work
	// line has the first waiting part of each piece of work, in order.
	line  []*Job
	total tally
	// byUser is worked out on demand, since a page shows few queues' users.
	byUser func() map[string]tally
	memos  sync.Map
}

// regroup returns the queues after some jobs have left them and others have come.
func regroup(queues map[string]*queueJobs, left, came []*Job) map[string]*queueJobs {
	touched, hasLeft := map[string][]*Job{}, make(map[*Job]bool, len(left))
	for _, job := range left {
		touched[job.Queue], hasLeft[job] = nil, true
	}
	for _, job := range came {
		touched[job.Queue] = append(touched[job.Queue], job)
	}
	queues = copyMap(queues)
	for name, jobs := range touched {
		if was := queues[name]; was != nil {
			jobs = append(jobs, Keep(was.jobs, func(job *Job) bool { return !hasLeft[job] })...)
		}
		if delete(queues, name); len(jobs) > 0 {
			queues[name] = newQueueJobs(jobs)
		}
	}
	return queues
}

func newQueueJobs(jobs []*Job) *queueJobs {
	slices.SortFunc(jobs, compareJobs)
	q := &queueJobs{jobs: jobs, work: groupWork(jobs), total: tally{}}
	q.byUser = sync.OnceValue(q.tallyUsers)
	for _, work := range q.work {
		q.total.count(work)
		if waiting := work.waiting(); len(waiting) > 0 {
			q.line = append(q.line, waiting[0])
		}
	}
	slices.SortFunc(q.line, compareJobs)
	return q
}

func (q *queueJobs) tallyUsers() map[string]tally {
	users := map[string]tally{}
	byUser := map[string][]*Job{}
	for _, job := range q.jobs {
		byUser[job.User] = append(byUser[job.User], job)
	}
	for user, jobs := range byUser {
		users[user] = tally{}
		for _, work := range groupWork(jobs) {
			users[user].count(work)
		}
	}
	return users
}

// tally is the use of some jobs in each pool and, under "", in all.
type tally map[string]*Use

func (t tally) count(work Work) {
	total, state := t.entry(""), work.State().index()
	total.counts[state]++
	if !work.Admitted() {
		total.Waiting++
		return
	}
	for pool, charged := range work.Charged {
		total.Used.Add(charged)
		inPool := t.entry(pool)
		inPool.counts[state]++
		inPool.Used.Add(charged)
	}
	for _, part := range work.Parts[:len(work.Parts)-len(work.waiting())] {
		total.Admitted++
		for pool := range part.Charged {
			t.entry(pool).Admitted++
		}
	}
}

func (t tally) add(other tally) {
	for pool, use := range other {
		sum := t.entry(pool)
		sum.Admitted += use.Admitted
		sum.Waiting += use.Waiting
		sum.Used.Add(use.Used)
		for i, count := range use.counts {
			sum.counts[i] += count
		}
	}
}

func (t tally) entry(pool string) *Use {
	if t[pool] == nil {
		t[pool] = &Use{Used: Amounts{}}
	}
	return t[pool]
}

func (t tally) in(pool string) Use {
	if use := t[pool]; use != nil {
		return *use
	}
	return Use{}
}

func compareJobs(a, b *Job) int {
	stage := func(job *Job) int {
		switch {
		case job.Admitted():
			return 0
		case !job.Paused:
			return 1
		default:
			return 2
		}
	}
	return cmp.Or(cmp.Compare(stage(a), stage(b)), cmp.Compare(cmp.Or(b.Rank, b.Priority), cmp.Or(a.Rank, a.Priority)),
		a.Submitted.Compare(b.Submitted), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
}

// IsBehind reports whether other, in the same line, would be tried first. A job without an ID is yet to be submitted.
func (j Job) IsBehind(other *Job) bool {
	switch {
	case other.Admitted() || other.Paused:
		return false
	case j.ID == "":
		return other.Priority >= j.Priority
	default:
		return compareJobs(other, &j) < 0
	}
}
