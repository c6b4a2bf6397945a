package explain

import (
	"cmp"
	"slices"

	"github.com/allot-project/allot/domain"
)

// bestNodes is how many nodes an answer lists.
const bestNodes = 3

// NodeFit is how well a node suits a shape.
type NodeFit struct {
	Node *domain.Node
	// Free is what nothing on the node uses, and Replicas how many fit in that.
	Free     domain.Amounts
	Replicas domain.Amount
	// Load is the used part of whichever of the shape's resources is used the most.
	Load domain.Percent
}

// Taints names the node's taints that keep a job off it unless the job tolerates them.
func (f NodeFit) Taints() []string {
	var keys []string
	for _, taint := range f.Node.Taints {
		if taint.Repels() {
			keys = append(keys, taint.Key)
		}
	}
	return keys
}

// rankNodes returns the best of the working nodes that are large enough, each behind those that are as good.
func (s *survey) rankNodes() (best []NodeFit) {
	for i := range s.pool.Nodes {
		node := &s.pool.Nodes[i]
		fit := NodeFit{Node: node, Replicas: s.shape.replicasFree(node, 0, nil)}
		if len(best) == bestNodes && fit.Replicas == 0 && best[bestNodes-1].Replicas > 0 {
			continue
		}
		for _, r := range s.resources {
			fit.Load = max(fit.Load, domain.PercentOf(min(node.Used[r], node.Healthy[r]), node.Healthy[r]))
		}
		at := len(best)
		for at > 0 && s.compareNodes(fit, best[at-1]) < 0 {
			at--
		}
		if at < bestNodes && s.mayUse(node) && s.shape.replicasIn(node, node.Healthy, node.Daemons) > 0 {
			best = slices.Insert(best[:min(len(best), bestNodes-1)], at, fit)
		}
	}
	for i, fit := range best {
		best[i].Free = domain.Amounts{}
		for _, r := range s.resources {
			best[i].Free[r] = fit.Node.Free(r)
		}
	}
	return best
}

// compareNodes ranks by room, then health, then fit, then load. The best fit
// holds the most of the job and leaves the fewest GPUs beside it, which keeps
// empty nodes whole for large jobs, and GPU nodes for those that need them.
func (s *survey) compareNodes(a, b NodeFit) int {
	placed := func(f NodeFit) domain.Amount { return min(f.Replicas, s.shape.Replicas) }
	spareGPUs := func(f NodeFit) domain.Amount {
		if i := slices.IndexFunc(s.resources, domain.Resource.IsGPU); i >= 0 {
			return f.Node.Free(s.resources[i]).Minus(s.shape.Replica[s.resources[i]].Times(placed(f)))
		}
		return f.Node.GPU.Cards
	}
	return cmp.Or(
		cmp.Compare(min(b.Replicas, 1), min(a.Replicas, 1)),
		cmp.Compare(a.Node.GPU.Unhealthy, b.Node.GPU.Unhealthy),
		cmp.Compare(len(a.Taints()), len(b.Taints())),
		cmp.Compare(placed(b), placed(a)),
		cmp.Compare(spareGPUs(a), spareGPUs(b)),
		cmp.Compare(a.Load, b.Load),
	)
}
