package kueue

import (
	"cmp"
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
)

// Kueue takes the newest borrowers first, wherever they run, and gives up once their queues are down to their
// shares. If those jobs lie scattered, it frees no node for a large pod, although other victims would.

// byNode puts the candidates first that make room for the job's pods with the fewest evictions, node by node.
func (s *contest) byNode(candidates []candidate, nodes *explain.Vacancy) []candidate {
	onNode := map[string][]candidate{}
	for _, c := range candidates {
		for _, placed := range c.job.Placed {
			onNode[placed.Node] = append(onNode[placed.Node], c)
		}
	}
	taken := map[*domain.Job]bool{}
	restore := func(removed []candidate) {
		for _, c := range removed {
			s.charge(c, +1)
			nodes.Restore(c.job)
			delete(taken, c.job)
		}
	}
	// clearFor removes a node's candidates until one more pod fits, or none if that cannot be.
	clearFor := func(node string) (removed []candidate) {
		for _, c := range onNode[node] {
			if taken[c.job] || !s.mayEvictFrom(c.branch, s.all) {
				continue
			}
			s.charge(c, -1)
			if removed, taken[c.job] = append(removed, c), true; nodes.Evict(c.job) {
				return removed
			}
		}
		restore(removed)
		return nil
	}

	costs := map[string]int{}
	for node := range onNode {
		if removed := clearFor(node); removed != nil {
			costs[node] = len(removed)
			restore(removed)
		}
	}
	cheapest := domain.SortedNames(costs)
	slices.SortStableFunc(cheapest, func(a, b string) int { return cmp.Compare(costs[a], costs[b]) })
	var first []candidate
	for _, node := range cheapest {
		for !nodes.Holds() {
			removed := clearFor(node)
			if removed == nil {
				break
			}
			first = append(first, removed...)
		}
	}
	rest := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return taken[c.job] })
	restore(first)
	return append(first, rest...)
}
