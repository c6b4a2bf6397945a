package sim

import (
	"time"

	"github.com/allot-project/allot/domain"
)

// Event is something that happens to a job.
type Event struct {
	Kind EventKind
	At   time.Time
	// Job is as it stands once it has been submitted, admitted or placed, and just before anything else,
	// so that an eviction or an end still has its nodes. Copy the Job to keep it beyond the report.
	Job *Job
	// Cause is set for an eviction, and By is the job that it makes room for, if there is one.
	Cause domain.EvictionCause
	By    *Job
}

// EventKind says what happens.
type EventKind string

// The kinds of event. Admitted and Placed come together, unless Kueue does not look at the pool's nodes.
const (
	Submitted EventKind = "submitted"
	Admitted  EventKind = "admitted"  // it has its quota
	Placed    EventKind = "placed"    // its pods have nodes, and run
	Evicted   EventKind = "evicted"   // it loses both, and waits again
	Finished  EventKind = "finished"  // its Duration is over
	TimedOut  EventKind = "timed-out" // it has reached its MaxRunTime
	Stopped   EventKind = "stopped"
)
