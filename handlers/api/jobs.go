package api

import (
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
)

func (r registry) jobs() {
	add(r.under("Jobs"), operation{
		who: signedIn, route: "GET " + clusterPath + "/jobs", id: "list-jobs", summary: "List jobs, and why they wait",
		description: "The caller's own and their team's, and all in the queues that they manage: queue by queue, in the order in which they are considered.",
	}, listJobs)
}

// Job is an application that runs or waits.
type Job struct {
	ID          string                    `json:"id"`
	Key         string                    `json:"key" doc:"Names it in addresses, also after its end."`
	Name        string                    `json:"name"`
	Kind        string                    `json:"kind,omitempty" doc:"Of the object that was submitted, such as Deployment."`
	Namespace   string                    `json:"namespace,omitempty"`
	Queue       string                    `json:"queue"`
	User        string                    `json:"user,omitempty" doc:"Who submitted it, if that is known. A name with a colon is the cluster's, and no user's of Allot."`
	State       domain.JobState           `json:"state" enum:"running,starting,stuck,waiting-for-node,waiting" doc:"By its pods. A job that is waiting has no quota yet."`
	Position    int                       `json:"position,omitempty" doc:"The place in its queue, from 1, of a job whose pods wait for quota."`
	MaxRunTime  string                    `json:"max_run_time,omitempty" doc:"How long the scheduler lets it run, such as 1d12h."`
	Priority    string                    `json:"priority" doc:"Among the jobs of its queue: low, normal, urgent, or the scheduler's own number."`
	Held        bool                      `json:"held" doc:"Whether it will not start until it is released."`
	Protected   bool                      `json:"protected" doc:"Whether it is never evicted for another queue."`
	Requests    domain.Amounts            `json:"requests" doc:"Over all its pods."`
	Pods        domain.Amount             `json:"pods"`
	RunningPods domain.Amount             `json:"running_pods"`
	WaitingPods domain.Amount             `json:"waiting_pods" doc:"Those that wait for quota. Others may run, as in a Deployment."`
	Submitted   time.Time                 `json:"submitted"`
	Started     time.Time                 `json:"started,omitzero" doc:"When it got its quota."`
	Granted     map[string]domain.Amounts `json:"granted,omitempty" doc:"The quota that it holds in each pool."`
	Placed      []Placed                  `json:"placed,omitempty" doc:"Its pods that are on nodes."`
	Why         []Cause                   `json:"why" doc:"Why it, or some of it, does not run."`
	Message     string                    `json:"message,omitempty" doc:"The scheduler's own word, for admins."`
}

// Placed is the pods that a job has on one node.
type Placed struct {
	Node     string         `json:"node,omitempty" doc:"For admins, if the scheduler says."`
	Pool     string         `json:"pool"`
	Pods     domain.Amount  `json:"pods"`
	Requests domain.Amounts `json:"requests" doc:"Over those pods."`
}

// JobCounts counts the jobs that hold quota.
type JobCounts struct {
	Admitted     int `json:"admitted" doc:"Jobs that hold quota, whatever their pods do."`
	Applications int `json:"applications" doc:"The same, as limits on applications count them: each pod that got its quota by itself is one."`
	Running      int `json:"running" doc:"Those of them whose pods with quota run."`
	Stuck        int `json:"stuck" doc:"Those with a fault that waiting will not mend."`
}

func countJobs(use domain.Use) JobCounts {
	return JobCounts{Admitted: use.Holding(), Applications: use.Admitted, Running: use.Count(domain.JobRunning), Stuck: use.Count(domain.JobStuck)}
}

func showWait(wait explain.Wait) Cause { return Cause{string(wait.Kind), wait.Text} }

func (c *call) showJob(job domain.Work) Job {
	shown := Job{
		ID: job.ID, Key: job.Key(), Name: job.Name, Kind: job.Kind, Namespace: job.Namespace, Queue: job.Queue, User: job.User, State: job.State(),
		Priority: domain.PriorityName(job.Priority), Held: job.Paused, Protected: job.Protected, MaxRunTime: job.MaxRunTime.Input(),
		Requests: showAmounts(job.Requests), Pods: job.Pods, Submitted: job.Submitted.UTC(), Started: job.Started.UTC(), Granted: job.Charged,
		RunningPods: job.RunningPods, WaitingPods: job.WaitingPods(), Position: c.Uses.Position(job),
		Why: each(explain.WhyNotAllRuns(c.State, job, c.Dialect.Forecast(c.State), c.Access.Sees), showWait),
		Placed: each(job.Placed, func(p domain.Placed) Placed {
			return Placed{Node: when(c.User.IsAdmin(), p.Node), Pool: p.Pool, Pods: p.Pods, Requests: showAmounts(p.Requests)}
		}),
	}
	if shown.Position > 0 && c.User.IsAdmin() {
		shown.Message = job.Message
	}
	return shown
}

func listJobs(c *call, in *struct {
	Paging
	Search string `query:"q" doc:"A part of the job's name, user, kind or namespace."`
	Queue  string `query:"queue"`
	User   string `query:"user"`
	State  string `query:"state" enum:"running,starting,stuck,waiting-for-node,waiting,admitted" doc:"admitted stands for every state but waiting."`
},
) (*reply[Page[Job]], error) {
	var jobs []domain.Work
	for _, queue := range keep(c.VisibleQueues(), func(name string) bool { return admits(in.Queue, name) }) {
		for _, job := range c.Uses.Work(queue) {
			if c.Access.SeesJob(*job.Job) && admits(in.User, job.User) && job.InState(in.State) && finds(in.Search, job.Name, job.User, job.Kind, job.Namespace) {
				jobs = append(jobs, job)
			}
		}
	}
	return paged(c, in.Paging, jobs, c.showJob)
}
