package whatif

import (
	"fmt"
	"math"

	"github.com/allot-project/allot/domain"
)

// QueueFigures is what became of a queue's jobs. A wait lasts until a job first has pods on nodes.
type QueueFigures struct {
	Jobs      int `json:"jobs"`
	Started   int `json:"started"`
	Evictions int `json:"evictions"`
	// Unplanned counts the jobs that came while the plan had no such queue, and Unstarted names a few of all that did not start.
	Unplanned int      `json:"without_queue"`
	Unstarted []string `json:"some_not_started,omitempty"`

	GPUHours float64 `json:"gpu_hours"`
	// Waits counts the jobs whose wait is among the figures.
	Waits      int     `json:"waits"`
	WaitMean   float64 `json:"wait_mean_seconds"`
	WaitMedian float64 `json:"wait_median_seconds"`
	WaitP95    float64 `json:"wait_p95_seconds"`
	// Cost is a decimal, and empty if nothing that was held has a price. Unpriced is set if something has none.
	Cost     string `json:"cost,omitempty"`
	Unpriced bool   `json:"unpriced,omitempty"`
}

// DescribeUnstarted says how many of a queue's jobs did not start, and names some.
func (q QueueFigures) DescribeUnstarted(queue string) string {
	text := fmt.Sprintf("%s of queue %s, such as %s.", domain.Count(q.Jobs-q.Started, "job", "jobs"), domain.Quote(queue), domain.ListNames(domain.SortedSet(q.Unstarted)))
	if q.Unplanned > 0 {
		text += " The plan has no such queue."
	}
	return text
}

// PoolUse is the average use of a pool in each of the equal steps of a period.
type PoolUse struct {
	GPUs  []float64 `json:"gpus"`
	Cores []float64 `json:"cores"`
}

// Side is what one plan makes of the jobs, or what was recorded of them.
type Side struct {
	Queues   map[string]QueueFigures `json:"queues"`
	Pools    map[string]PoolUse      `json:"pools,omitempty"`
	Currency domain.Currency         `json:"currency,omitempty"`
	// Notes say where the replay had to depart from its input.
	Notes []string `json:"notes,omitempty"`
}

// Comparison is the answer to a Question.
type Comparison struct {
	// Period is what the sides cover: for a suggestion, the part that it was not fitted on.
	Period domain.Interval `json:"period"`
	// Recorded is what happened. Was is the model under the plan as it was, and Proposed under the one that is tried.
	Recorded   Side            `json:"recorded"`
	Was        Side            `json:"as_it_was"`
	Proposed   Side            `json:"proposed"`
	Suggestion *PlanSuggestion `json:"suggestion,omitempty"`
	Notes      []string        `json:"notes,omitempty"`
}

// The model is close for a queue if it is within these of the record. A real scheduler takes a few seconds for any job.
const (
	HoursTolerance = 0.02
	WaitTolerance  = 0.10
	WaitSlack      = 5 // seconds
)

// IsClose reports whether the model's GPU-hours and mean wait for a queue are within the tolerances.
func (c Comparison) IsClose(queue string) bool {
	recorded, model := c.Recorded.Queues[queue], c.Was.Queues[queue]
	return math.Abs(model.GPUHours-recorded.GPUHours) <= HoursTolerance*recorded.GPUHours &&
		math.Abs(model.WaitMean-recorded.WaitMean) <= max(WaitTolerance*recorded.WaitMean, WaitSlack)
}

// CloseQueues names those for which IsClose, in order.
func (c Comparison) CloseQueues() []string {
	return domain.Keep(domain.SortedNames(c.Recorded.Queues), c.IsClose)
}

// PlanSuggestion is the best division of a pool that a search found.
type PlanSuggestion struct {
	Pool     string          `json:"pool"`
	Resource domain.Resource `json:"resource"`
	// Settings is empty if nothing was better than the present plan.
	Settings []SuggestedSetting `json:"settings,omitempty"`
	// Tried counts the plans that were replayed.
	Tried   int       `json:"tried"`
	Fitted  WorstWait `json:"fitted"`
	HeldOut WorstWait `json:"held_out"`
}

// SuggestedSetting is one field of the form that divides a pool.
type SuggestedSetting struct {
	Field  string `json:"field"`
	Label  string `json:"label"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// WorstWait is the longest p95 wait of any queue in a period, under the present plan and under the suggested one.
type WorstWait struct {
	Period domain.Interval `json:"period"`
	Before QueueWait       `json:"before"`
	After  QueueWait       `json:"after"`
}

// QueueWait is one queue's p95 wait.
type QueueWait struct {
	Queue   string  `json:"queue"`
	Seconds float64 `json:"seconds"`
}

// Gains reports whether the wait is shorter, by at least a hundredth.
func (w WorstWait) Gains() bool { return w.After.Seconds < 0.99*w.Before.Seconds }
