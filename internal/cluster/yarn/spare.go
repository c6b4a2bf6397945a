package yarn

import (
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
)

// spare exempts from preemption the queues that run above a limit, as after it was lowered. YARN would kill
// their containers even on an idle cluster. They lose that while another queue lacks room for its guarantee.
func (c config) spare(state *domain.State) {
	var spared []string
	for _, name := range domain.SortedNames(state.Plan.Queues) {
		h := domain.QueueHolder(name)
		var above, needed bool
		for _, pool := range state.Capacity.Pools {
			if runsAboveALimit(state, pool.Name, h) {
				above, needed = true, needed || isOwedToAnother(state, pool, name)
			}
		}
		if path := pathOf(state.Plan, h); above && !needed && c.of(path, exemptKey) == "" {
			c.set(path, exemptKey, "true")
			spared = append(spared, path)
		}
	}
	c[sparedMark] = strings.Join(spared, ",")
}

// runsAboveALimit reports whether the queue holds a resource of which it, or a tenant above it, has too much.
func runsAboveALimit(state *domain.State, pool string, queue domain.Holder) bool {
	holders := []domain.Holder{queue}
	for tenant := range state.Plan.Ancestors(queue) {
		holders = append(holders, domain.TenantHolder(tenant))
	}
	for r, used := range state.Uses.In(pool, queue).Used {
		for _, h := range holders {
			allotment := state.Capacity.Allotment(pool, h)
			if used > 0 && (allotment == nil || state.Uses.In(pool, h).Used[r] > allotment.Figures.Of(r).Reachable) {
				return true
			}
		}
	}
	return false
}

// isOwedToAnother reports whether the other queues ask, within their guarantees, for more than the pool has free.
func isOwedToAnother(state *domain.State, pool *domain.PoolCapacity, queue string) bool {
	owed := domain.Amounts{}
	for name := range state.Plan.Queues {
		h := domain.QueueHolder(name)
		if allotment := state.Capacity.Allotment(pool.Name, h); allotment != nil && name != queue && !state.Plan.IsHeld(name) {
			for r, asked := range askedFor(state.Uses.Jobs(name), pool.Name) {
				owed[r] += min(asked, allotment.Figures.Of(r).Guaranteed.Minus(state.Uses.In(pool.Name, h).Used[r]))
			}
		}
	}
	for r, amount := range owed {
		if amount > pool.Schedulable[r].Minus(state.Uses.In(pool.Name, domain.TenantHolder(domain.RootTenant)).Used[r]) {
			return true
		}
	}
	return false
}

// askedFor adds up what the jobs that may use a pool have asked for, and do not hold yet.
func askedFor(jobs []*domain.Job, pool string) domain.Amounts {
	asked := domain.Amounts{}
	for _, job := range jobs {
		if job.Pools != nil && !slices.Contains(job.Pools, pool) {
			continue
		}
		for r, amount := range job.Requests {
			for _, charged := range job.Charged {
				amount = amount.Minus(charged[r])
			}
			asked[r] = asked[r].Plus(amount)
		}
	}
	return asked
}
