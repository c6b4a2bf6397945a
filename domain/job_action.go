package domain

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
