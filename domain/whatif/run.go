// Package whatif has the questions that a replay of past jobs answers, and its answers. internal/replay works them out.
package whatif

import (
	"fmt"
	"time"

	"github.com/allot-project/allot/domain"
)

// The limits on runs.
const (
	// MaxOpenPerUser and MaxOpen count the runs of one cluster that wait or run.
	MaxOpenPerUser = 2
	MaxOpen        = 8
	// KeptPerUser is how many of a user's runs a cluster keeps, and Retention for how long.
	KeptPerUser = 20
	Retention   = 30 * 24 * time.Hour
	// MaxRunTime is when a run is given up.
	MaxRunTime = time.Hour
	// MaxSearchedJobs is the most that the search for a plan holds in memory.
	MaxSearchedJobs = 50_000
)

// Basis is where the plan that is tried comes from.
type Basis string

// The bases.
const (
	Present   Basis = "present"
	Previewed Basis = "previewed"
	FromFile  Basis = "file"
	Suggested Basis = "suggested"
)

// Question is what someone wants replayed.
type Question struct {
	Period domain.Interval `json:"period"`
	Basis  Basis           `json:"basis"`
	// Changes names what the plan has otherwise than the one that was in force when it was asked.
	Changes []string     `json:"changes,omitempty"`
	Nodes   []NodeChange `json:"nodes,omitempty"`
	// Pool is the one for which a plan is to be suggested.
	Pool string `json:"pool,omitempty"`
}

// Title says in a few words what is tried.
func (q Question) Title() string {
	if q.Basis == Suggested {
		return "A suggestion for pool " + q.Pool
	}
	title := map[Basis]string{Present: "The present plan", Previewed: "A previewed change", FromFile: "A plan file"}[q.Basis]
	if len(q.Nodes) > 0 {
		title += ", with other nodes"
	}
	return title
}

// State is how far a run is.
type State string

// The states of a run.
const (
	Waiting   State = "waiting"
	Running   State = "running"
	Done      State = "done"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// Open reports whether the run has yet to end.
func (s State) Open() bool { return s == Waiting || s == Running }

// Run is a question on its way to an answer. Only the user who asked it sees it.
type Run struct {
	ID int64
	Question
	Asked time.Time
	State State
	// Percent is how much of the work is done.
	Percent int
	Failure string
	// Answer is nil in a list, and until the run is Done.
	Answer *Comparison
}

// ReachOf stands for what a user may see. A run is hidden once that is no longer what it was when they asked.
func ReachOf(a domain.Access) string {
	if a.User().IsAdmin() {
		return "all"
	}
	return fmt.Sprint(a.Places())
}

// ParsePeriod reads a first and a last day, and leaves out the future. By default it is the 30 days up to the last.
func ParsePeriod(from, to string, calendar domain.Calendar, now time.Time) (domain.Interval, domain.Problems) {
	period, problems := calendar.ParseDays(from, to)
	if period.Until.IsZero() || period.Until.After(now) {
		period.Until = now
	}
	if period.From.IsZero() {
		period.From = calendar.Start(calendar.Date(period.Until).Plus(0, -30))
	}
	if len(problems) == 0 && !period.From.Before(period.Until) {
		problems.Add("from", "From must be in the past, and not after To.")
	}
	return period, problems
}
