package kueue

import (
	"sync"

	"github.com/allot-project/allot/domain"
)

// snapshot is a tree that nothing changes any longer, so that any number of pages can read it.
type snapshot struct {
	root *branch
	// claims has the root's by pool, and wholeClaims those if the pool had lost no node.
	claims, wholeClaims map[string]map[domain.Resource]*claim
}

// sharedGrove serves the forecasts of all states of a cluster, so that a save regrows only the queues that it touches.
type sharedGrove struct {
	mu sync.Mutex
	grove
}

var sharedGroveOf = domain.LineMemo(func() *sharedGrove { return new(sharedGrove) })

// snapshot divides a state's tree and copies it, which takes a tenth of the time of growing it from the jobs.
func (g *sharedGrove) snapshot(m *mapping, state *domain.State) snapshot {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := activity{jobs: jobsByQueue(state), grove: &g.grove}
	g.prune(m, now, nil)

	root, copies := m.growTree(now), make(map[*branch]*branch, 2*len(now.jobs))
	tree := snapshot{root.copyInto(copies), map[string]map[domain.Resource]*claim{}, map[string]map[domain.Resource]*claim{}}
	copyAll := func(claims map[domain.Resource]*claim) map[domain.Resource]*claim {
		copied := make(map[domain.Resource]*claim, len(claims))
		for r, c := range claims {
			copied[r] = new(*c)
			copied[r].copyBelow(copies)
		}
		return copied
	}
	for name, p := range m.pools {
		tree.claims[name] = copyAll(m.sharesOf(p, root, false))
		if m.whole != nil && !latestLoss(p.PoolCapacity).IsZero() {
			tree.wholeClaims[name] = copyAll(m.whole.claimsOn(p, root))
		}
		p.fits = nil
	}
	return tree
}

func (b *branch) copyInto(copies map[*branch]*branch) *branch {
	copied := new(*b)
	copies[b], copied.growth, copied.children = copied, nil, nil
	for _, child := range b.children {
		copied.adopt(child.copyInto(copies))
	}
	return copied
}

// copyBelow turns a shallow copy of a claim into a deep one, for the copies of the branches.
func (c *claim) copyBelow(copies map[*branch]*branch) {
	c.branch = copies[c.branch]
	c.copyChildren()
	for _, child := range c.children {
		child.copyBelow(copies)
	}
}

// copyChildren gives a claim shallow copies of its children.
func (c *claim) copyChildren() {
	if len(c.children) == 0 {
		return
	}
	copies, children := make([]claim, len(c.children)), make([]*claim, len(c.children))
	for i, child := range c.children {
		copies[i], children[i] = *child, &copies[i]
	}
	c.children = children
}
