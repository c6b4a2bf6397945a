package idle

import (
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
)

// Watch is what the latest round found of one piece of work that holds cards.
type Watch struct {
	Job       domain.JobRef `json:"job"`
	User      string        `json:"user,omitempty"`
	Namespace string        `json:"namespace,omitempty"`
	// Cards has nothing measured if there is a Doubt.
	Cards Cards `json:"cards"`
	Doubt Doubt `json:"doubt,omitempty"`
	// Since is set while every card is idle. No reading is missing from then until Through.
	Since   time.Time `json:"since,omitzero"`
	Through time.Time `json:"through,omitzero"`
	// Run changes with the job's pods and cards.
	Run    string  `json:"run,omitempty"`
	Notice *Notice `json:"notice,omitempty"`
}

// Owned has as much of the job as tells who may see it.
func (w Watch) Owned() domain.Job {
	return domain.Job{Queue: w.Job.Queue, User: w.User, Namespace: w.Namespace}
}

// WatchKey names the watch of a piece of work. It stays the same while parts of that come and go.
func WatchKey(work domain.Work) string { return (&journal.Part{Job: *work.Job}).Family() }

// Notice is the word that Allot will stop a job.
type Notice struct {
	At     time.Time `json:"at"`
	StopAt time.Time `json:"stopAt"`
	// Failed is set once the cluster has refused the stop, and Stopped once it has taken it.
	Failed  bool `json:"failed,omitempty"`
	Stopped bool `json:"stopped,omitempty"`
}

// Noticed reports whether the job will be stopped unless it wakes up.
func (w Watch) Noticed() bool { return w.Notice != nil && !w.Notice.Stopped }

// Due reports whether the readings show the job idle up to the end of its grace.
func (w Watch) Due(rule domain.IdleRule) bool {
	return w.Noticed() && rule.IsSet() && !w.Through.Before(w.stopAt(rule))
}

// stopAt can move with the queue's rule, but never to before what the notice said.
func (w Watch) stopAt(rule domain.IdleRule) time.Time {
	return domain.Later(w.Notice.StopAt, domain.Later(w.Notice.At, w.Since.Add(rule.After.Std())).Add(rule.Grace.Std()))
}

// Spares says why idle work would not be stopped now, and is empty if it would.
func Spares(s *domain.State, work domain.Work) string {
	switch {
	case !s.Plan.Queues[work.Queue].StopIdle.IsSet():
		return "Its queue does not stop idle jobs."
	case !s.Cluster.Enforcing || s.Cluster.Ahead() != nil:
		return "Allot changes nothing in this cluster at present."
	}
	for _, part := range work.Parts {
		if part.Protected {
			return "It is protected."
		}
		if part.State() != domain.JobRunning {
			return "Not all of it runs."
		}
	}
	return ""
}

// Unchanged returns the work with a WatchKey, if a later state has it just as it was judged.
func Unchanged(key, queue string, judged, current *domain.State) (domain.Work, bool) {
	find := func(s *domain.State) domain.Work {
		for _, work := range s.Uses.Work(queue) {
			if WatchKey(work) == key {
				return work
			}
		}
		return domain.Work{}
	}
	work := find(current)
	return work, work.Job != nil && slices.EqualFunc(work.Parts, find(judged).Parts, (*domain.Job).Same)
}
