package kueue

import (
	"maps"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// Losing nodes must evict nothing from the others. Two things would make Kueue do so:
// it charges a job to its pool until the job ends, wherever it is, and it takes back
// whatever is above a share, which shrinks with the pool.

// mappingToHandOut is the mapping whose quotas Kueue gets.
func mappingToHandOut(clusterName string, state *domain.State) *mapping {
	state = overflowOf(state).state
	capacity, visitors := state.Capacity, visitorsOf(state)
	if len(visitors.nodes) > 0 || slices.ContainsFunc(capacity.Pools, func(p *domain.PoolCapacity) bool { return len(p.Stranded) > 0 }) {
		capacity = capacity.Resized(state.Plan, func(p *domain.PoolCapacity) domain.Amounts {
			amounts := withStranded(p)
			amounts.Add(visitors.from[p.Name])
			return amounts.Without(visitors.in[p.Name])
		})
	}
	m := newMapping(clusterName, state.Plan, capacity)
	m.visitors, m.recent = visitors, state.Recent
	m.identity = state.Cluster.Identity
	if slices.ContainsFunc(capacity.Pools, func(p *domain.PoolCapacity) bool { return !latestLoss(p).IsZero() }) {
		m.whole = new(*m)
		m.whole.capacity, m.whole.isWhole = capacity.Resized(state.Plan, withLostNodes), true
	}
	return m
}

// withStranded counts a node that takes no work for as much as still runs on it.
func withStranded(p *domain.PoolCapacity) domain.Amounts {
	amounts := maps.Clone(p.Schedulable)
	amounts.Add(p.Stranded)
	return amounts
}

// withLostNodes adds the rest of those nodes to what withStranded has returned.
func withLostNodes(p *domain.PoolCapacity) domain.Amounts {
	amounts := maps.Clone(p.Schedulable)
	for _, node := range p.Nodes {
		if isLost(p, node) {
			schedulable := node.Schedulable()
			for r, whole := range node.Installed.Without(node.Outside) {
				amounts[r] = amounts[r].Plus(whole.Minus(max(schedulable[r], node.Queued(r))))
			}
		}
	}
	return amounts
}

// isLost reports whether the node has stopped giving its pool all that it did.
func isLost(p *domain.PoolCapacity, node domain.Node) bool {
	if p.Autoscale != nil && !node.OwnCordon {
		return false // the autoscaler makes up for it
	}
	return !node.ImpairedAt.IsZero() && (!node.TakesWork() || !maps.Equal(node.Healthy, node.Installed))
}

func latestLoss(p *domain.PoolCapacity) (latest time.Time) {
	for _, node := range p.Nodes {
		if node.ImpairedAt.After(latest) && isLost(p, node) {
			latest = node.ImpairedAt
		}
	}
	return latest
}

// kept is what a branch has of one resource while its pool is short of nodes.
type kept struct {
	// share is what ran before the loss, as far as it would be within the branch's share of the whole pool.
	share domain.Amount
	// ceiling is the branch's in the whole pool.
	ceiling domain.Amount
}

// measureLosses sets what each branch keeps.
func (m *mapping) measureLosses(root *branch) {
	if m.whole == nil {
		return
	}
	for _, p := range m.pools {
		loss := latestLoss(p.PoolCapacity)
		if loss.IsZero() {
			continue
		}
		for r, whole := range m.whole.sharesOf(p, root, false) {
			for c := range whole.all() {
				var earlier domain.Amount
				for _, job := range c.branch.jobs {
					if !job.Started.After(loss) {
						earlier = earlier.Plus(job.Charged[p.Name][r])
					}
				}
				put(&c.branch.kept, p.Name, r, kept{share: min(inWholeUnits(earlier, p.meters[r]), c.share), ceiling: c.ceiling})
			}
		}
	}
}

// keep raises the shares below the claim to what they keep, by at most room, and returns by how much.
//
// It takes that from nobody, so the shares add up to more than the pool has. Whoever is owed a
// share finds no node for it and nobody to evict, and gets the room that the earlier jobs leave.
func (c *claim) keep(room domain.Amount) (added domain.Amount) {
	room = min(room, c.kept.ceiling.Minus(c.share))
	added = min(room, c.kept.share.Minus(c.share))
	for _, child := range c.children {
		added += child.keep(room - added)
	}
	c.share += added
	return added
}
