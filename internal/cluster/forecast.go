package cluster

import (
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
)

// PlainForecast is the forecast for a scheduler that has one line of jobs for each queue, and places pods itself.
// It counts on no eviction, unless the scheduler has its own Reclaims.
type PlainForecast struct {
	State *domain.State
	// Address returns how a job names the queue and the pool.
	Address func(queue, pool string) explain.Route
}

// Route counts the jobs that wait in the queue.
func (f PlainForecast) Route(job domain.Job, pool string) explain.Route {
	route := f.Address(job.Queue, pool)
	for _, other := range f.State.Uses.Jobs(job.Queue) {
		if job.IsBehind(other) {
			route.Ahead++
		}
	}
	return route
}

// Reclaims reports false.
func (PlainForecast) Reclaims(domain.Job, string) bool { return false }

// Vacate goes from node to node, as a scheduler that places pods does. It evicts jobs of queues
// that are above their guarantee, and only where that makes room for another replica.
func (f PlainForecast) Vacate(job domain.Job, nodes *explain.Vacancy) bool {
	pool := nodes.Pool()
	borrowed := map[string]domain.Amounts{}
	for queue := range f.State.Plan.Queues {
		borrowed[queue] = f.State.Uses.In(pool, domain.QueueHolder(queue)).Borrowed
	}
	borrows := func(other *domain.Job) bool {
		for r, asked := range job.Requests {
			if asked > 0 && (r.IsGPU() || !asksForGPUs(job)) && other.Charged[pool][r] > 0 && borrowed[other.Queue][r] > 0 {
				return other.Queue != job.Queue
			}
		}
		return false
	}

	evicted, onNode := map[*domain.Job]bool{}, jobsByNode(f.State)
	for _, node := range f.State.Capacity.Pool(pool).Nodes {
		var onTrial []*domain.Job
		before := map[string]domain.Amounts{}
		for _, other := range onNode[node.Name] {
			if nodes.Holds() {
				return true
			}
			if evicted[other] || !borrows(other) {
				continue
			}
			if before[other.Queue] == nil {
				before[other.Queue] = borrowed[other.Queue]
			}
			evicted[other], onTrial = true, append(onTrial, other)
			borrowed[other.Queue] = borrowed[other.Queue].Without(other.Charged[pool])
			if nodes.Evict(other) {
				onTrial = nil
				clear(before)
			}
		}
		for _, other := range onTrial {
			nodes.Restore(other)
			evicted[other], borrowed[other.Queue] = false, before[other.Queue]
		}
	}
	return nodes.Holds()
}

func asksForGPUs(job domain.Job) bool {
	for r, asked := range job.Requests {
		if asked > 0 && r.IsGPU() {
			return true
		}
	}
	return false
}

// jobsByNode has the jobs with pods on each node, the newest first.
var jobsByNode = domain.Memo(func(s *domain.State) map[string][]*domain.Job {
	onNode := map[string][]*domain.Job{}
	for _, job := range s.Jobs {
		for _, pods := range job.Placed {
			onNode[pods.Node] = append(onNode[pods.Node], job)
		}
	}
	for _, jobs := range onNode {
		slices.SortStableFunc(jobs, func(a, b *domain.Job) int { return b.Started.Compare(a.Started) })
	}
	return onNode
})
