package volcano

import (
	"slices"

	"github.com/allot-project/allot/domain"
)

// beforeLosses returns the capacity as if no node had failed or been cordoned. Minimums go by that: Volcano
// takes back whatever is above one, so if they shrank with the pool, it would evict jobs on the nodes that work.
var beforeLosses = domain.Memo(func(state *domain.State) *domain.Capacity {
	if !slices.ContainsFunc(state.Inventory.Nodes, func(node domain.Node) bool { return !node.ImpairedAt.IsZero() }) {
		return state.Capacity
	}
	return state.Capacity.Resized(state.Plan, func(pool *domain.PoolCapacity) domain.Amounts {
		amounts := domain.Amounts{}
		amounts.Add(pool.Schedulable)
		for _, node := range pool.Nodes {
			if !node.ImpairedAt.IsZero() && (pool.Autoscale == nil || node.OwnCordon) { // an autoscaler makes up for the others
				amounts.Add(node.Installed.Without(node.Outside).Without(node.Schedulable()))
			}
		}
		return amounts
	})
})
