package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/internal/cluster"
)

// clusterPatience is how long a request waits for a cluster's answer.
const clusterPatience = 30 * time.Second

// Controls reports whether the user may act on the job and read its log. Every part counts,
// since anyone in a namespace can add a pod to someone else's work by naming that as its owner.
func (s Scope) Controls(job Job) bool {
	anothers := func(part *domain.Job) bool { return !s.Access.ControlsJob(*part) }
	return !anothers(&job.Job) && (job.Work == nil || !slices.ContainsFunc(job.Work.Parts, anothers))
}

var errNotOwner = domain.Refuse(domain.ErrForbidden, "This is for whoever submitted the job, and for those who manage its queue.")

// JobTerms says what an action would do to the job, or what stands in its way.
func (s Scope) JobTerms(job Job, verb domain.JobVerb) cluster.Terms {
	manager, manages := s.Dialect.(cluster.JobManager)
	switch {
	case job.Work == nil:
		return cluster.Terms{Obstacle: "The job has ended."}
	case !manages:
		return cluster.Terms{Obstacle: "Allot cannot act on the jobs of " + s.Cluster.Scheduler.Name + "."}
	case !s.Cluster.Enforcing:
		return cluster.Terms{Obstacle: "Enforcement is off, so Allot changes nothing in this cluster."}
	case s.Cluster.Ahead() != nil:
		return cluster.Terms{Obstacle: domain.AheadMessage}
	default:
		return manager.Terms(verb, *job.Work)
	}
}

// JobVerbs returns what the user can usefully do to the job now.
func (s Scope) JobVerbs(job Job) []domain.JobVerb {
	return domain.Keep(domain.JobVerbs(), func(verb domain.JobVerb) bool {
		return job.Work != nil && s.Controls(job) && verb.Suits(*job.Work) && s.JobTerms(job, verb).Obstacle == ""
	})
}

// ActOnJob has the scheduler do something to a job, and audits that. A preview only finds out what stands in the way.
func (a *App) ActOnJob(ctx context.Context, s Scope, job Job, action domain.JobAction, o Options) error {
	if !s.Controls(job) {
		return errNotOwner
	}
	if obstacle := s.JobTerms(job, action.Verb).Obstacle; obstacle != "" {
		return domain.Refuse(domain.ErrInUse, "%s", obstacle)
	}
	problems := o.Unreadable
	if problems.Check("reason", "The reason", domain.CheckRemarks(o.Reason)); len(problems) > 0 || o.Preview {
		return problems.Err()
	}

	// Once the cluster has been asked, the audit log must say so, even if the caller has left.
	ctx = context.WithoutCancel(ctx)
	asking, cancel := context.WithTimeout(ctx, clusterPatience)
	defer cancel()
	act := &journal.Act{At: time.Now().UTC(), By: s.Access.User().Name, JobAction: action, Reason: o.Reason}
	control, failure := a.jobControl(asking, s)
	if failure == nil {
		failure = s.worded(control.Act(asking, s.State, *job.Work, action))
	}
	named := fmt.Sprintf("job %s of %s in queue %s", domain.Quote(job.Job.Name), domain.Quote(cmp.Or(job.Job.User, job.Job.Namespace)), domain.Quote(job.Job.Queue))
	entry := event.Event{Kind: event.KindJob, Cluster: s.Cluster.Name, Summary: domain.Capitalise(action.Past(named)), Reason: o.Reason}
	if failure != nil { // it may have been done in part
		act, entry.Summary = nil, fmt.Sprintf("Tried the action %s on %s, which failed", domain.Quote(string(action.Verb)), named)
	}
	return cmp.Or(a.store.RecordJobAction(ctx, s.Cluster, job.Work.Key(), act, entry), failure)
}

func (a *App) jobControl(ctx context.Context, s Scope) (cluster.JobControl, error) {
	if !s.Cluster.Live() {
		return nil, domain.Refuse(domain.ErrInUse, "This cluster is no longer connected.")
	}
	origin, err := a.store.Origin(ctx, s.Cluster.Name)
	if err != nil {
		return nil, s.worded(err)
	}
	control, err := a.control(s.Cluster.Name, origin)
	return control, s.worded(err)
}

// worded turns a failure of the cluster into a refusal. Only admins learn its addresses and its own words.
func (s Scope) worded(err error) error {
	if _, isWorded := errors.AsType[*domain.Refusal](err); isWorded || err == nil {
		return err
	}
	if s.Access.User().IsAdmin() {
		return domain.Refuse(domain.ErrCluster, "The cluster could not be asked: %v.", err)
	}
	return domain.Refuse(domain.ErrCluster, "The cluster could not be asked. Try again, or tell an admin.")
}
