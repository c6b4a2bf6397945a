package kueue

import (
	"fmt"
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

var _ cluster.Adviser = Dialect{}

// JobOptions says how a job asks for a priority, and for protection.
func (Dialect) JobOptions(state *domain.State, queue string) []string {
	lower := "this queue's jobs"
	if state.Plan.Queues[queue].HasUserPolicies() {
		lower = "your own jobs in this queue"
	}
	priority := fmt.Sprintf("For a priority, add the label `%s` with `%s`, `%s` or `%s`. A job starts before, and evicts, those of %s that have a lower one.",
		PriorityLabel, PriorityClass(domain.PriorityLow), PriorityClass(domain.PriorityNormal), PriorityClass(domain.PriorityUrgent), lower)

	options := []string{priority}
	if limit := state.Plan.Queues[queue].MaxRunTime; limit > 0 {
		options = append(options, fmt.Sprintf("A job is stopped once it has run for %s in all. For a shorter limit, lower its label `%s`.", limit, RunTimeLabel))
	}

	lanes := mappingOf(state).lanes[queue]
	i := slices.IndexFunc(lanes, func(l lane) bool { return l.protected })
	if i < 0 {
		return append(options, "Protected work, which is never evicted for another queue, must fit in the queue's minimum. This queue has none.")
	}
	return append(options, fmt.Sprintf("To protect work such as a model server, set its label `%s` to %s. It is then never evicted for another job, and must fit in the queue's minimum.",
		QueueLabel, domain.Quote(lanes[i].localQueue())))
}
