package domain

// Pod is an unfinished pod on a node.
type Pod struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// The owner is the object that the pod was made for, such as a Deployment.
	OwnerKind string  `json:"ownerKind,omitempty"`
	OwnerName string  `json:"ownerName,omitempty"`
	Role      PodRole `json:"role"`
	// Job is the ID of a queued pod's job, wherever the pod tells it.
	Job string `json:"job,omitempty"`
	// SystemPriority is set if it has a priority class of the cluster's own, which no queue accepts.
	SystemPriority bool `json:"systemPriority,omitempty"`
	// Requests is shared between pods, and never modified.
	Requests Amounts `json:"requests,omitempty"`
}

// PodRole says whose a pod is.
type PodRole string

// The roles of a pod. All but the first are outside the queues.
const (
	PodQueued    PodRole = "queued"
	PodUncharged PodRole = "uncharged" // it is marked as a queue's, and no admitted job accounts for it
	PodOutside   PodRole = "outside"
	PodDaemon    PodRole = "daemonset"
	PodStatic    PodRole = "static"
)

// PodRoles lists the roles in display order.
func PodRoles() []PodRole {
	return []PodRole{PodQueued, PodUncharged, PodOutside, PodDaemon, PodStatic}
}

// IsDaemon reports whether the pod comes with its node.
func (r PodRole) IsDaemon() bool { return r == PodDaemon || r == PodStatic }

// Hold counts a pod that is on the node.
func (n *Node) Hold(pod Pod) {
	n.Pods++
	if len(pod.Requests) == 0 {
		return
	}
	totals := []*Amounts{&n.Used}
	if pod.Role != PodQueued {
		totals = append(totals, &n.Outside)
	}
	if pod.Role.IsDaemon() {
		totals = append(totals, &n.Daemons)
	}
	for _, total := range totals {
		if *total == nil {
			*total = Amounts{}
		}
		for r, amount := range pod.Requests {
			(*total)[r] = min((*total)[r].Plus(amount), MaxAmount)
		}
	}
}

// JobPod is a pod and its job, which is nil for a pod that has none among the cluster's.
type JobPod struct {
	Pod
	Of *Job
}

// Pods returns those of the pods that the user may learn of, each with its job. Only admins
// see pods outside the queues, which may be any team's, but daemons serve everyone.
func (a Access) Pods(pods []Pod, s *State) []JobPod {
	var seen []JobPod
	for _, pod := range pods {
		if job := s.Job(pod.Job); a.user.IsAdmin() || pod.Role.IsDaemon() || job != nil && a.SeesJob(*job) {
			seen = append(seen, JobPod{pod, job})
		}
	}
	return seen
}
