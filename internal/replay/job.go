// Package replay runs past jobs through the model of internal/sim, adds up what becomes of them, and searches for a better plan.
//
// Jobs are given one at a time, in the order of their submission, and are forgotten when they end.
package replay

import (
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/internal/sim"
)

// Job is a job to replay.
type Job struct {
	sim.Job
	// Withdrawn is when its owner gave up a job whose length nobody knows, or zero.
	Withdrawn time.Time
	// Runs and Ended are from its record, if it has one.
	Runs  []journal.Run
	Ended time.Time
	// Hidden is set for one that takes its room, but is in no figure.
	Hidden bool
}

// Jobs calls visit for each job in the order of submission, until that returns an error.
type Jobs func(visit func(Job) error) error

// InMemory reads the jobs once, for going through them often. It refuses more than so many.
func (jobs Jobs) InMemory(most int) (Jobs, error) {
	var all []Job
	err := jobs(func(job Job) error {
		if all = append(all, job); len(all) > most {
			return domain.Refuse(domain.ErrTooLarge, "A search takes at most %s. Choose a shorter period.", domain.Count(most, "job", "jobs"))
		}
		return nil
	})
	return func(visit func(Job) error) (err error) {
		for i := 0; i < len(all) && err == nil; i++ {
			err = visit(all[i])
		}
		return err
	}, err
}

// SeenBy is FromRecord for a manager, from whom the jobs of other tenants are hidden.
func SeenBy(a domain.Access, part journal.Part) Job {
	job := FromRecord(part)
	job.Hidden = !a.User().IsAdmin() && !a.Reaches(part.Tenant)
	return job
}

// FromRecord works out how long a recorded job needs.
//
// That is the length of the run in which it ended, however it did. An evicted job starts afresh, unless an
// earlier run was clearly longer than that last one: then it kept its work, and needs all its runs together.
// Of a job that has not ended, or ended while it waited, the length is not known. It runs until it was given up.
func FromRecord(part journal.Part) Job {
	was := part.Job
	job := Job{Runs: part.Runs, Job: sim.Job{Duration: sim.Forever, Job: domain.Job{
		ID: was.Key(), Name: was.Name, Namespace: was.Namespace, Queue: was.Queue, User: was.User, Submitted: was.Submitted,
		Requests: was.Requests, Pod: was.Pod, Pods: was.Pods, Priority: was.Priority, Protected: was.Protected,
		Pools: was.Pools, Selector: was.Selector, Within: was.Within, GPUName: was.GPUName, Paused: was.Paused && len(part.Runs) == 0,
	}}}
	var last journal.Run
	if n := len(part.Runs); n > 0 {
		last = part.Runs[n-1]
	}
	if part.End == nil {
		if was.Paused {
			job.Withdrawn = last.Until
		}
		return job
	}
	if job.Ended = part.End.At; last.Placed().IsZero() || last.Eviction != nil {
		job.Withdrawn = job.Ended
		return job
	}
	job.Duration = length(last, job.Ended)
	for _, run := range part.Runs {
		job.Resumes = job.Resumes || length(run, job.Ended) > job.Duration+job.Duration/10
	}
	if job.Resumes {
		job.Duration = job.RanUntil(job.Ended)
	}
	return job
}

// length is for how long a run had pods on nodes, up to a time.
func length(run journal.Run, until time.Time) time.Duration {
	if run.Placed().IsZero() {
		return 0
	}
	if !run.Until.IsZero() {
		until = domain.Earlier(until, run.Until)
	}
	return max(until.Sub(run.Placed()), 0)
}

// RanUntil adds up the recorded runs up to a time.
func (j Job) RanUntil(until time.Time) (ran time.Duration) {
	for _, run := range j.Runs {
		ran += length(run, until)
	}
	return ran
}

// firstPlaced is zero if the record has no pod on a node.
func (j Job) firstPlaced() time.Time {
	for _, run := range j.Runs {
		if !run.Placed().IsZero() {
			return run.Placed()
		}
	}
	return time.Time{}
}

// asOf returns the job as it stood at a moment: on its nodes, if it ran then.
func (j Job) asOf(moment time.Time) sim.Job {
	job := j.Job
	if job.Resumes {
		job.Done = j.RanUntil(moment)
	}
	for _, run := range j.Runs {
		for _, stay := range run.Stays {
			if run.Span(stay, moment.Add(1)).Covers(moment) {
				job.Started, job.PlacedAt, job.Placed = run.Admitted, run.Placed(), append(job.Placed, stay.Placed)
			}
		}
	}
	if len(job.Placed) > 0 {
		job.Charged = map[string]domain.Amounts{job.Placed[0].Pool: job.Requests}
		job.Done = max(job.Done-moment.Sub(job.PlacedAt), 0) // the model counts the present run itself
	}
	return job
}
