package domain

import "slices"

// JobVerb is something that people do to a job.
type JobVerb string

// What can be done to a job.
const (
	StopJob    JobVerb = "stop"    // it ends for good
	HoldJob    JobVerb = "hold"    // it gives up what it holds, and does not start until it is released
	ReleaseJob JobVerb = "release" // it waits again
	RankJob    JobVerb = "priority"
)

// JobVerbs lists them in display order.
func JobVerbs() []JobVerb { return []JobVerb{HoldJob, ReleaseJob, RankJob, StopJob} }

// JobAction is a verb with what it needs.
type JobAction struct {
	Verb JobVerb `json:"verb"`
	// Priority is one of JobPriorities, for RankJob.
	Priority int `json:"priority,omitempty"`
}

// Past words the action as done to something, as in "held it".
func (a JobAction) Past(object string) string {
	if a.Verb == RankJob {
		return "gave " + object + " " + PriorityName(a.Priority) + " priority"
	}
	return map[JobVerb]string{StopJob: "stopped ", HoldJob: "held ", ReleaseJob: "released "}[a.Verb] + object
}

// Suits reports whether the verb would change anything about the work.
func (v JobVerb) Suits(work Work) bool {
	held := func(job *Job) bool { return job.Paused }
	switch v {
	case HoldJob:
		return slices.ContainsFunc(work.Parts, func(job *Job) bool { return !held(job) })
	case ReleaseJob:
		return slices.ContainsFunc(work.Parts, held)
	default:
		return true
	}
}
