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

var troubledJobsOf = domain.Memo(func(s *domain.State) map[string]troubledJobs {
	queues := map[string]troubledJobs{}
	for name := range s.Plan.Queues {
		var t troubledJobs
		for _, job := range s.Uses.Work(name) {
			if job.State() == domain.JobStuck {
				t.stuck = append(t.stuck, job)
			} else if job.Waits() {
				t.waiting = append(t.waiting, job)
			}
		}
		if len(t.stuck)+len(t.waiting) > 0 {
			slices.SortFunc(t.stuck, olderFirst)
			slices.SortFunc(t.waiting, olderFirst)
			queues[name] = t
		}
	}
	return queues
})

func olderFirst(a, b domain.Work) int {
	return cmp.Or(a.Submitted.Compare(b.Submitted), cmp.Compare(a.ID, b.ID))
}

// oldestJobs counts the jobs that pick finds in the queues that the reader manages. It returns the oldest of
// each queue before any second one, so that one team's backlog does not hide another's.
func (s situation) oldestJobs(pick func(troubledJobs) []domain.Work) (oldest []domain.Work, total int) {
	var byPlace [MaxCases][]domain.Work
	for queue, troubled := range troubledJobsOf(s.State) {
		if jobs := pick(troubled); len(jobs) > 0 && s.managesQueue(queue) {
			total += len(jobs)
			for i, job := range jobs[:min(len(jobs), MaxCases)] {
				byPlace[i] = append(byPlace[i], job)
			}
		}
	}
	for _, jobs := range byPlace {
		if len(oldest) < MaxCases {
			slices.SortFunc(jobs, olderFirst)
			oldest = append(oldest, jobs...)
		}
	}
	return oldest, total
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
	if !slices.ContainsFunc(jobs, func(job domain.Work) bool { return job.Admitted() }) {
		list = paths.With(list, "state", string(domain.JobWaiting))
	}
	c := about(jobs, domain.Count(total, "job from over an hour ago is", "jobs from over an hour ago are")+" waiting.", Link{"List the waiting jobs", list}, s.explainJob)
	c.Total = total
	return c
}
