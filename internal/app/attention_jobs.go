package app

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/internal/paths"
)

// longWait is the age from which a job that has no node needs attention.
const longWait = time.Hour

// troubledJobs has one queue's jobs that do not run, each list with the oldest first.
type troubledJobs struct{ stuck, waiting []domain.Work }

var troubledJobsOf = domain.QueueMemo(func(work []domain.Work) (t troubledJobs) {
	for _, job := range work {
		if job.State() == domain.JobStuck {
			t.stuck = append(t.stuck, job)
		} else if job.Waits() {
			t.waiting = append(t.waiting, job)
		}
	}
	slices.SortFunc(t.stuck, olderFirst)
	slices.SortFunc(t.waiting, olderFirst)
	return t
})

func olderFirst(a, b domain.Work) int {
	return cmp.Or(a.Submitted.Compare(b.Submitted), cmp.Compare(a.ID, b.ID))
}

// oldestJobs counts the jobs that pick finds in the queues that the reader manages. It returns the oldest of
// each queue before any second one, so that one team's backlog does not hide another's.
func (s situation) oldestJobs(pick func(troubledJobs) []domain.Work) (oldest []domain.Work, total int) {
	var byPlace [MaxCases][]domain.Work
	for _, queue := range s.ManagedQueues() {
		jobs := pick(troubledJobsOf(s.State, queue))
		total += len(jobs)
		for i, job := range jobs[:min(len(jobs), MaxCases)] {
			if at, _ := slices.BinarySearchFunc(byPlace[i], job, olderFirst); at < MaxCases {
				byPlace[i] = slices.Insert(byPlace[i][:min(len(byPlace[i]), MaxCases-1)], at, job)
			}
		}
	}
	return slices.Concat(byPlace[:]...), total
}

func (s situation) explainJob(job domain.Work) Case {
	text := "Submitted to queue " + domain.Quote(job.Queue) + " " + s.since(job.Submitted) + " ago."
	if why := explain.WhyNotAllRuns(s.State, job, s.Dialect.Forecast(s.State), s.Access.Sees); len(why) > 0 {
		text += " " + why[0].Text
	}
	return Case{Link: Link{job.Name, s.at().Job(job.Key())}, Text: text}
}

func stuckJobs(s situation) Concern {
	jobs, total := s.oldestJobs(func(t troubledJobs) []domain.Work { return t.stuck })
	c := about(jobs, domain.Count(total, "job is stuck, and holds", "jobs are stuck, and hold")+" quota.",
		Link{"List the stuck jobs", paths.With(s.at().Page("jobs"), "state", string(domain.JobStuck))}, s.explainJob)
	c.Total = total
	return c
}

func longWaits(s situation) Concern {
	jobs, total := s.oldestJobs(func(t troubledJobs) []domain.Work {
		return t.waiting[:sort.Search(len(t.waiting), func(i int) bool { return s.now.Sub(t.waiting[i].Submitted) <= longWait })]
	})
	list := s.at().Page("jobs")
	if !slices.ContainsFunc(jobs[:min(len(jobs), MaxCases)], domain.Work.Admitted) {
		list = paths.With(list, "state", string(domain.JobWaiting))
	}
	c := about(jobs, domain.Count(total, "job from over an hour ago is", "jobs from over an hour ago are")+" waiting.", Link{"List the waiting jobs", list}, s.explainJob)
	c.Total = total
	return c
}
