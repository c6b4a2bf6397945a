package explain

import (
	"fmt"

	"github.com/allot-project/allot/domain"
)

// runTimeWarnings says what becomes of a queue's work when its max run time is set or lowered.
func runTimeWarnings(before, after *domain.State, h domain.Holder) []string {
	was, existed := before.Plan.Queues[h.Name]
	limit, change := after.Plan.Queues[h.Name].MaxRunTime, after.Cluster.Scheduler.RunTimeChange
	if !h.IsQueue() || !existed || change == "" || limit.Within(was.MaxRunTime) == was.MaxRunTime {
		return nil
	}
	running := "any job that runs"
	if jobs := after.Uses.Of(h).Holding(); jobs > 0 {
		running = "the " + domain.Count(jobs, "job that runs", "jobs that run")
	}
	return []string{fmt.Sprintf("The max run time of %s does not stop %s in %s now. %s", limit, running, h, change)}
}
