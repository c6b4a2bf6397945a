package domain

// ApplyReport is the outcome of writing one revision of a plan into a scheduler.
type ApplyReport struct {
	Revision int64 `json:"revision"`
	// Identity is the Mark of the names that the plan was written with.
	Identity string `json:"identity,omitempty"`
	// Failure is the cluster's message for a fault that concerns every queue.
	Failure string `json:"failure,omitempty"`
	// JobsUnread is why the jobs cannot be read now. Nothing is applied meanwhile.
	JobsUnread string `json:"jobsUnread,omitempty"`
	// Ahead is set if nothing is applied because the cluster is ahead of the database.
	Ahead *Ahead `json:"ahead,omitempty"`
	// Failed has the cluster's message for each queue that it refused, by queue name.
	Failed map[string]string `json:"failed,omitempty"`
	// Pending says what each queue that is written but not yet active waits for.
	Pending map[string]string `json:"pending,omitempty"`
	// Warnings name settings of the cluster that put the plan at risk.
	Warnings []string `json:"warnings,omitempty"`
	// KnowsSubmitters is set if the cluster itself charges work in a bound namespace to the member who submits it.
	KnowsSubmitters bool `json:"knowsSubmitters,omitempty"`
	// ReadyToBind is set if the cluster is known to meet the Prerequisite of FeatureNamespaces.
	ReadyToBind bool `json:"readyToBind,omitempty"`
	// Unfinished is all that is kept of an apply that failed in part, from a switch of enforcement until the next apply.
	Unfinished bool `json:"unfinished,omitempty"`
	// Repaired lists the objects that someone else had changed and that were put back.
	Repaired []Drift `json:"-"`
}

// NoRevision is the Revision of a report while it is not known which one the cluster has.
const NoRevision = -1

// Drift is a change that someone else made to one of Allot's objects.
type Drift struct {
	Object string // its kind and name, such as "Namespace allot-user-ann"
	Queue  string // the queue that the object belongs to, if any
	Change string // such as "deleted" or "spec.stopPolicy was changed"
}

// InPart reports whether the latest apply may have stopped halfway.
func (r ApplyReport) InPart() bool { return r.Unfinished || r.Failure != "" || len(r.Failed) > 0 }

// Voided is what remains of a report when enforcement is switched, or the cluster's source replaced.
func (r ApplyReport) Voided() ApplyReport {
	return ApplyReport{Revision: NoRevision, Unfinished: r.InPart()}
}

// What a cluster that is LeftUnfinished says.
const (
	UnfinishedMessage = "Enforcement was switched off while the plan was applied only in part."
	UnfinishedEffect  = "Quotas may stay lowered and preemption paused until it is on again, or the plan is uninstalled."
)

// LeftUnfinished reports whether the scheduler may have half of a change, which nothing will complete.
func (c Cluster) LeftUnfinished() bool { return c.Live() && !c.Enforcing && c.Report.InPart() }

// WasEnforced reports whether enforcement has ever been on.
func (c Cluster) WasEnforced() bool { return c.Enforcing || c.Report.Revision != 0 }

// Settled reports whether nothing is left to retry.
func (r ApplyReport) Settled() bool {
	return r.Failure == "" && r.JobsUnread == "" && r.Ahead == nil && len(r.Failed) == 0 && len(r.Pending) == 0
}
