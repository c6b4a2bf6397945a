package app

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/internal/paths"
)

// shortfall is an allotment that is guaranteed less of a resource than its minimum.
type shortfall struct {
	*domain.Allotment
	resource domain.Resource
	// met is the part of the minimum that is guaranteed.
	met domain.Percent
}

// shortfallsOf has one for each allotment, the least met first. An implied minimum
// is left out: nobody asked for it, and every node's daemons take a little of it.
var shortfallsOf = domain.Memo(func(s *domain.State) (all []shortfall) {
	for _, pool := range s.Capacity.Pools {
		for a := range pool.Root.All() {
			for r, f := range a.Figures.All() {
				if a.Parent != nil && !f.Implied && f.Backed() < f.Min {
					all = append(all, shortfall{a, r, domain.PercentOf(f.Guaranteed, f.Min)})
					break
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b shortfall) int { return cmp.Compare(a.met, b.met) })
	return all
})

func unmetGuarantees(s situation) Concern {
	unmet := domain.Keep(shortfallsOf(s.State), func(u shortfall) bool { return s.Access.Oversees(u.Holder) })
	if len(unmet) == 0 {
		return Concern{}
	}
	fix := Link{"See how the pool is divided", s.at().Pool(unmet[0].Pool)}
	return about(unmet, domain.Count(len(unmet), "guarantee", "guarantees")+" cannot be met.", fix, func(u shortfall) Case {
		f, path := u.Figures.Of(u.resource), s.at().Holder(u.Holder)
		if s.Access.Manages(u.Holder) {
			path = s.at().Allocation(u.Pool, u.Holder)
		}
		text := fmt.Sprintf("The %s is guaranteed %s of its %s in pool %s.", u.Holder.Kind, u.resource.Number(f.Guaranteed), u.resource.Describe(f.Min), domain.Quote(u.Pool))
		c := Case{Link: Link{u.Holder.Name, path}, Text: text}
		if why := u.GuaranteedWhy(u.resource); len(why) > 0 {
			c.why = why[0].Explain(s.Access.Sees)
		}
		return c
	})
}

// ailingNodesOf has the unhealthy nodes, those with the most failed cards first. One that is
// cordoned is being seen to, and one that is not ready in a pool that scales is coming or going.
var ailingNodesOf = domain.Memo(func(s *domain.State) (nodes []*domain.Node) {
	for _, pool := range s.Capacity.Pools {
		for i := range pool.Nodes {
			if node := &pool.Nodes[i]; node.State() == domain.NodeUnhealthy && !node.Virtual && (node.Ready || pool.Autoscale == nil) {
				nodes = append(nodes, node)
			}
		}
	}
	slices.SortStableFunc(nodes, func(a, b *domain.Node) int { return cmp.Compare(b.GPU.Unhealthy, a.GPU.Unhealthy) })
	return nodes
})

func (s situation) ailingNodes(ready bool) []*domain.Node {
	return domain.Keep(ailingNodesOf(s.State), func(n *domain.Node) bool { return n.Ready == ready && s.Access.SeesPool(s.Capacity.PoolOf(n.Name)) })
}

func (s situation) aboutNodes(nodes []*domain.Node, summary string) Concern {
	fix := Link{"List the unhealthy nodes", paths.With(s.at().Page("nodes"), "state", string(domain.NodeUnhealthy))}
	return about(nodes, summary, fix, func(n *domain.Node) Case { return Case{Link: Link{n.Name, s.at().Node(n.Name)}, Text: n.Why()} })
}

func unhealthyCards(s situation) Concern {
	nodes, cards := s.ailingNodes(true), 0
	for _, node := range nodes {
		cards += int(node.GPU.Unhealthy)
	}
	return s.aboutNodes(nodes, domain.Count(cards, "card is", "cards are")+" unhealthy.")
}

func nodesDown(s situation) Concern {
	nodes := s.ailingNodes(false)
	return s.aboutNodes(nodes, domain.Count(len(nodes), "node is", "nodes are")+" not ready.")
}

var uncoveredNodesIn = domain.HardwareMemo(func(pool *domain.PoolCapacity) int {
	return len(explain.UncoveredNodes(domain.Inventory{Nodes: pool.Nodes}))
})

func uncoveredPods(s situation) Concern {
	nodes := 0
	for _, pool := range forAdmins(s, s.Capacity.Pools) {
		nodes += uncoveredNodesIn(pool)
	}
	if nodes == 0 || !s.Cluster.Live() || !s.Cluster.Scheduler.OnKubernetes() {
		return Concern{}
	}
	return Concern{
		Summary: "Pods that no quota covers hold GPUs or other accelerators on " + domain.Count(nodes, "node", "nodes") + ".",
		Fix:     Link{"List them", s.at().Page("uncovered-pods")},
	}
}
