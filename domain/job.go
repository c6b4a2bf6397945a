package domain

import (
	"slices"
	"time"
)

// Job is one application that was submitted to a queue and has not finished.
// Jobs of one size may share their maps, so those are never modified.
type Job struct {
	// ID is unique in the cluster and stays the same while the job exists.
	ID string `json:"id"`
	// UID tells apart jobs that have had one ID at different times, if the scheduler reuses those.
	UID       string `json:"uid,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Kind is that of the object that was submitted, such as "Deployment".
	Kind  string `json:"kind,omitempty"`
	Queue string `json:"queue"`
	// Part is set if the scheduler may admit other jobs for the same object. See Work.
	Part bool `json:"part,omitempty"`
	// Object tells the submitted object from others that have had its name, if the scheduler can. See Part.
	Object string `json:"object,omitempty"`
	// User is who submitted the job, or empty if that is not known. See ClusterIdentity.Submitter.
	User string `json:"user,omitempty"`
	// Tiebreak orders the evictions of jobs that are otherwise equal, the lowest first.
	Tiebreak string `json:"tiebreak,omitempty"`
	// Priority orders the waiting jobs of one queue: higher first, then older.
	Priority int `json:"priority,omitempty"`
	// Rank takes Priority's place in that order, if the scheduler weighs priority, age and past use into one figure.
	Rank int `json:"rank,omitempty"`

	// Requests is the total over the job's pods, and Pod what its largest pod asks for.
	Requests Amounts `json:"requests"`
	Pod      Amounts `json:"pod"`
	Pods     Amount  `json:"pods"`
	// Pools lists the only pools that the job's node selector allows; nil means any.
	Pools []string `json:"pools"`
	// Selector is the node labels that all of the job's pods ask for, without those that only name a pool.
	Selector map[string]string `json:"selector,omitempty"`
	// Within is a node label, such as a rack's, whose value the job's pods must share.
	Within string `json:"within,omitempty"`
	// GPUName is the resource by which the job asks for cards, such as "amd.com/gpu".
	GPUName string `json:"gpuName,omitempty"`

	// MaxRunTime is how long the scheduler lets the job run, be that its own limit or its queue's. Zero is no limit.
	MaxRunTime Duration `json:"maxRunTime,omitempty"`

	Submitted time.Time `json:"submitted"`
	// Started is when the job got its quota, and zero while it waits for that.
	Started time.Time `json:"started,omitzero"`
	// Charged is the quota that an admitted job holds in each pool.
	Charged map[string]Amounts `json:"granted,omitempty"`
	// Placed has the job's unfinished pods that are on nodes, sorted by node. RunningPods counts those that run.
	Placed      []Placed `json:"placed,omitempty"`
	RunningPods Amount   `json:"runningPods,omitempty"`
	// CardPods names those of them that hold cards, as "namespace/name".
	CardPods []string `json:"cardPods,omitempty"`
	// DonePods counts those of its Pods that have succeeded, with no other in their place.
	DonePods Amount `json:"donePods,omitempty"`
	// PlacedAt is when the first pod got a node. It is zero if the scheduler gives quota and nodes in one step.
	PlacedAt time.Time `json:"placedAt,omitzero"`
	// PodReason is the cluster's word on a pod that does not run, such as an image that it cannot pull.
	// Stuck is set if waiting will not mend that.
	PodReason string `json:"podReason,omitempty"`
	Stuck     bool   `json:"stuck,omitempty"`
	// Protected is set for work that is never evicted for another queue.
	Protected bool `json:"protected,omitempty"`
	// Paused is set if the job's owner or the scheduler has deactivated it.
	Paused bool `json:"paused,omitempty"`
	// Message is the scheduler's own word on why the job waits. It may name
	// other queues, so only admins see it.
	Message string `json:"message,omitempty"`
	// Obstacle is a cause to wait that lies outside the plan, such as another job that this one depends on. All may see it.
	Obstacle string `json:"obstacle,omitempty"`
}

// Placed is the pods that a job has on one node.
type Placed struct {
	// Node is empty if the scheduler does not say.
	Node string `json:"node,omitempty"`
	Pool string `json:"pool"`
	Pods Amount `json:"pods"`
	// Requests is the total over those pods.
	Requests Amounts `json:"requests"`
}

func (p Placed) equal(other Placed) bool {
	return p.Node == other.Node && p.Pool == other.Pool && p.Pods == other.Pods && sameMap(p.Requests, other.Requests)
}

// Admitted reports whether the job holds quota. Its State says whether its pods run.
func (j Job) Admitted() bool { return !j.Started.IsZero() }

// Same reports whether nothing differs that is stored of a job.
func (j *Job) Same(other *Job) bool {
	if j == other {
		return true
	}
	return j.ID == other.ID && j.UID == other.UID && j.Object == other.Object && j.Namespace == other.Namespace && j.Name == other.Name && j.Queue == other.Queue && j.User == other.User &&
		j.Tiebreak == other.Tiebreak && j.Priority == other.Priority && j.Rank == other.Rank && j.Pods == other.Pods && j.Paused == other.Paused && j.Message == other.Message && j.Obstacle == other.Obstacle &&
		j.Kind == other.Kind && j.Part == other.Part && j.Protected == other.Protected && j.Within == other.Within && j.GPUName == other.GPUName && sameMap(j.Selector, other.Selector) &&
		j.RunningPods == other.RunningPods && j.DonePods == other.DonePods && j.PodReason == other.PodReason && j.Stuck == other.Stuck && slices.EqualFunc(j.Placed, other.Placed, Placed.equal) &&
		j.MaxRunTime == other.MaxRunTime && j.Submitted.Equal(other.Submitted) && j.Started.Equal(other.Started) && j.PlacedAt.Equal(other.PlacedAt) && slices.Equal(j.CardPods, other.CardPods) &&
		(j.Pools == nil) == (other.Pools == nil) && slices.Equal(j.Pools, other.Pools) &&
		sameMap(j.Requests, other.Requests) && sameMap(j.Pod, other.Pod) && sameMapFunc(j.Charged, other.Charged, sameMap)
}

// CopyJobs returns jobs that may be modified, but for their maps and lists.
func CopyJobs(shared []*Job) (jobs []Job) {
	for _, job := range shared {
		jobs = append(jobs, *job)
	}
	return jobs
}

// OnNodes is what the job's pods on nodes request, in each pool.
func (j Job) OnNodes() map[string]Amounts {
	pools := map[string]Amounts{}
	for _, placed := range j.Placed {
		if pools[placed.Pool] == nil {
			pools[placed.Pool] = Amounts{}
		}
		pools[placed.Pool].Add(placed.Requests)
	}
	return pools
}

// Waits reports whether the job wants to start and has no pod on a node, be it for want of quota or of a node.
func (j Job) Waits() bool { return !j.Paused && len(j.Placed) == 0 }

// WaitEnded is when the job's first pod got a node, but not before it got its quota. It is zero if none has had a node.
func (j Job) WaitEnded() time.Time {
	switch {
	case j.PlacedAt.IsZero() && len(j.Placed) == 0:
		return time.Time{}
	case j.PlacedAt.After(j.Started):
		return j.PlacedAt
	default:
		return j.Started
	}
}

// Share returns jobs that were just read from the cluster, with the state's own in place of those that are the same. Each keeps
// the PlacedAt that it had under the same admission: the cluster forgets a pod that has ended, and the one in its place is no new start.
func (s *State) Share(jobs []Job) []*Job {
	shared := make([]*Job, len(jobs))
	for i, job := range jobs {
		was := s.Job(job.ID)
		if was != nil && !was.PlacedAt.IsZero() && was.Started.Equal(job.Started) {
			job.PlacedAt = was.PlacedAt
		}
		if shared[i] = was; was == nil || !was.Same(&job) {
			shared[i] = new(job)
		}
	}
	return shared
}
