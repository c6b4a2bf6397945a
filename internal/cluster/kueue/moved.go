package kueue

import "github.com/allot-project/allot/domain"

// A job stays charged to the pool in which it started, also when its node moves to another.
// Before 0.18, Kueue does not see it on that node any longer, and would place other jobs on its cards.

// visitors is what jobs hold on nodes that have left their pool.
type visitors struct {
	// from is by the pool that they are charged to, in by that of their nodes, and nodes names those.
	from, in map[string]domain.Amounts
	nodes    map[string]bool
}

func visitorsOf(state *domain.State) visitors {
	v := visitors{from: map[string]domain.Amounts{}, in: map[string]domain.Amounts{}, nodes: map[string]bool{}}
	for _, job := range state.Jobs {
		for _, pods := range job.Placed {
			if pool := state.Capacity.PoolOf(pods.Node); pool != "" && job.Admitted() && job.Charged[pool] == nil {
				if charged := domain.SortedNames(job.Charged); len(charged) > 0 { // or its pool has been deleted
					addTo(v.from, charged[0], pods.Requests)
				}
				addTo(v.in, pool, pods.Requests)
				v.nodes[pods.Node] = true
			}
		}
	}
	return v
}

// fill reports whether the node has visitors and no card left, which Kueue may not know.
func (v visitors) fill(node domain.Node) bool {
	if !v.nodes[node.Name] {
		return false
	}
	cards, free := domain.Amount(0), domain.Amount(0)
	for r, amount := range node.Installed {
		if r.IsAccelerator() {
			cards, free = cards.Plus(amount), free.Plus(node.Free(r))
		}
	}
	return cards > 0 && free == 0
}
