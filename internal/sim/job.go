package sim

import (
	"cmp"
	"fmt"
	"time"

	"github.com/allot-project/allot/domain"
)

// Forever is the Duration of a job that runs until it is stopped.
const Forever time.Duration = -1

// Job is a job as a cluster reports it, with what only the future would tell.
// It needs an ID, a Queue and a Pod. Pods is 1 unless set, and Requests follows from the two.
type Job struct {
	domain.Job
	// Duration is how long its pods have to run.
	Duration time.Duration
	// Resumes is set if it goes on where it was interrupted. Otherwise it starts afresh.
	Resumes bool
	// Done is the part of Duration that it has kept from earlier runs.
	Done time.Duration
	// RanBefore is how long it held quota in earlier runs, which counts towards its MaxRunTime.
	RanBefore time.Duration
}

// complete fills in what may be left out, and checks the rest.
func (j *Job) complete(now time.Time) error {
	if j.ID == "" {
		return fmt.Errorf("job %q has no ID", j.Name)
	}
	if j.Pods < 0 || j.Duration < 0 && j.Duration != Forever {
		return fmt.Errorf("job %s has a negative count of pods or duration", j.ID)
	}
	if j.Pods = max(j.Pods, 1); j.Submitted.IsZero() {
		j.Submitted = now
	}
	for r, amount := range j.Pod {
		if amount < 0 || amount.Times(j.Pods) > domain.MaxAmount {
			return fmt.Errorf("job %s asks for a negative amount of %s, or for too much", j.ID, r.Noun())
		}
	}
	if j.Requests == nil {
		j.Requests = timesPods(j.Pod, j.Pods)
	}
	return nil
}

// timesPods shares the map where it can, as jobs may.
func timesPods(pod domain.Amounts, pods domain.Amount) domain.Amounts {
	if pods == 1 {
		return pod
	}
	return pod.Times(pods)
}

// job is a Job that has not ended, and its place in the model.
type job struct {
	Job
	// serial orders the submissions, and admission the admissions.
	serial, admission uint64
	shape             *shape
	// line is nil unless the job waits for a ClusterQueue.
	line *line

	// These are set while it holds quota. home is nil if the plan has no place for it any longer.
	admittedBy string
	home       *level
	account    *account
	// straggles is set if the quotas make allowance for the job, and so change when it leaves.
	straggles bool

	// seats are set while it has nodes, and the rest while it is to end. due is its index among the endings, plus one.
	seats  []seat
	ending EventKind
	ends   time.Time
	due    int

	// evictedIn is the last round in which it evicted others, and onTrial is set while a search has it off the cluster.
	evictedIn uint64
	onTrial   bool
}

// inLine is the order in which Kueue tries the jobs of a ClusterQueue.
func inLine(a, b *job) int {
	if a.Priority != b.Priority {
		return cmp.Compare(b.Priority, a.Priority)
	}
	if order := a.Submitted.Compare(b.Submitted); order != 0 {
		return order
	}
	return cmp.Compare(a.serial, b.serial)
}

// bySafety puts last the job that Kueue evicts first: the lowest priority, then the latest to be admitted.
func bySafety(a, b *job) int {
	return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.admission, b.admission))
}

// endings is a heap of the running jobs that end by themselves, the next one first.
type endings []*job

func (e endings) Len() int { return len(e) }

func (e endings) Less(i, k int) bool {
	return cmp.Or(e[i].ends.Compare(e[k].ends), cmp.Compare(e[i].serial, e[k].serial)) < 0
}

func (e endings) Swap(i, k int) {
	e[i], e[k] = e[k], e[i]
	e[i].due, e[k].due = i+1, k+1
}

func (e *endings) Push(item any) {
	j, _ := item.(*job)
	*e = append(*e, j)
	j.due = len(*e)
}

func (e *endings) Pop() any {
	last := len(*e) - 1
	j := (*e)[last]
	(*e)[last], j.due = nil, 0
	*e = (*e)[:last]
	return j
}
