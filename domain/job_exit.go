package domain

import "time"

// Outcome is how a job ended.
type Outcome string

// The ways in which a job ends.
const (
	Succeeded Outcome = "succeeded"
	Failed    Outcome = "failed"
	Stopped   Outcome = "stopped" // someone cancelled or deleted it
	TimedOut  Outcome = "timed-out"
	// Gone is for a job that left without the cluster saying how.
	Gone Outcome = "gone"
)

// Outcomes lists them in display order.
func Outcomes() []Outcome { return []Outcome{Succeeded, Failed, TimedOut, Stopped, Gone} }

// Label is the outcome as people read it.
func (o Outcome) Label() string {
	if o == TimedOut {
		return "timed out"
	}
	return string(o)
}

// ReachedMaxRunTime is the Reason of a job that has TimedOut at that limit.
func ReachedMaxRunTime(limit Duration) string {
	return "It reached its max run time of " + limit.String() + "."
}

// EvictionCause is why a job lost its quota before its end.
type EvictionCause string

// The causes of an eviction.
const (
	EvictedForGuarantee EvictionCause = "guarantee"  // it borrowed, and another queue took back its minimum
	EvictedForFairShare EvictionCause = "fair-share" // its queue had more than its share of what is spare
	EvictedForPriority  EvictionCause = "priority"
	EvictedByHold       EvictionCause = "hold"  // the job itself was held
	EvictedWithQueue    EvictionCause = "queue" // its queue was stopped, or lost the pool
	EvictedWithNode     EvictionCause = "node"  // a node failed or was drained
	EvictedOtherwise    EvictionCause = "other"
)

// Eviction is why a job lost its quota, and to whom.
type Eviction struct {
	Cause EvictionCause `json:"cause"`
	// By is zero if no job took its place, or the cluster does not say which. Its Queue may be known alone.
	By JobRef `json:"by,omitzero"`
}

// JobRef names another job.
type JobRef struct {
	Key   string `json:"key,omitempty"`
	Name  string `json:"name,omitempty"`
	Queue string `json:"queue,omitempty"`
}

// Ref names the job.
func (j Job) Ref() JobRef { return JobRef{Key: j.Key(), Name: j.Name, Queue: j.Queue} }

// Key names the job in addresses and records. Unlike its ID, it is never used again, and stays within one queue.
func (j Job) Key() string { return Fingerprint([]string{j.Queue, j.ID, j.UID}) }

// Exit is the moment at which a job lost its quota, ended, or both.
type Exit struct {
	// Job is as it was just before. Its Started is zero if it held no quota, and its
	// Placed has the pods of that run, those that have just ended included.
	Job Job
	At  time.Time
	// Eviction is set if it lost its quota before its work was done, and Outcome if it will not run again.
	Eviction *Eviction
	Outcome  Outcome
	// Reason is a sentence for whoever may see the job, such as its exit code. Message is
	// the scheduler's own word. It may name other queues, so only admins see it.
	Reason, Message string
	// Surmised is set if it is pieced together from what the job left behind. It gives a job its record, but changes none.
	Surmised bool
}
