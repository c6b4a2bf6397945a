package whatif

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// MaxAddedNodes is the most that one question may add.
const MaxAddedNodes = 5000

const hostnameLabel = "kubernetes.io/hostname"

// NodeChange adds nodes like one that is there or, if it is negative, removes some of that one's kind.
type NodeChange struct {
	Like   string `json:"like"`
	Change int    `json:"change"`
}

// NodeField is the name of the field for the nodes that are like one.
func NodeField(like string) string { return "nodes." + like }

// String reads as "2 more nodes like `gpu-1`".
func (c NodeChange) String() string {
	if c.Change < 0 {
		return domain.Count(-c.Change, "node", "nodes") + " fewer like " + domain.Quote(c.Like)
	}
	return domain.Count(c.Change, "more node", "more nodes") + " like " + domain.Quote(c.Like)
}

// NodeKind is the nodes of one pool that have the same cards and the same size, in whole cores and GiB.
type NodeKind struct {
	Pool  string
	Nodes []domain.Node
}

// NodeKinds groups a state's nodes, by pool.
func NodeKinds(s *domain.State) (kinds []NodeKind) {
	for _, pool := range s.Capacity.Pools {
		index, key := map[string]int{}, ""
		for i, node := range pool.Nodes {
			if last := &pool.Nodes[max(i-1, 0)]; i == 0 || last.GPU.Model != node.GPU.Model || !maps.Equal(last.Installed, node.Installed) {
				key = node.GPU.Model
				for _, r := range domain.SortedResources(node.Installed) {
					key += fmt.Sprint(" ", r, node.Installed[r]/r.Unit())
				}
			}
			if _, known := index[key]; !known {
				index[key], kinds = len(kinds), append(kinds, NodeKind{Pool: pool.Name})
			}
			kinds[index[key]].Nodes = append(kinds[index[key]].Nodes, node)
		}
	}
	return kinds
}

// NodesForReplay returns the state's nodes with the changes, and its plan with the new ones in their models' pools.
func NodesForReplay(s *domain.State, changes []NodeChange) (plan domain.Plan, nodes []domain.Node, problems domain.Problems) {
	plan, kinds, added := s.Plan.Clone(), NodeKinds(s), 0
	for _, c := range changes {
		isModel := func(n domain.Node) bool { return n.Name == c.Like }
		at := slices.IndexFunc(kinds, func(k NodeKind) bool { return slices.ContainsFunc(k.Nodes, isModel) })
		if at < 0 {
			problems.Add(NodeField(c.Like), "There is no node named %s.", domain.Quote(c.Like))
			continue
		}
		switch kind := &kinds[at]; {
		case c.Change < -len(kind.Nodes):
			problems.Add(NodeField(c.Like), "At most %s like %s can be removed.", domain.Count(len(kind.Nodes), "node", "nodes"), domain.Quote(c.Like))
		case c.Change > MaxAddedNodes-added:
			problems.Add(NodeField(c.Like), "At most %d nodes can be added in all.", MaxAddedNodes)
		case c.Change < 0:
			kind.Nodes = kind.Nodes[:len(kind.Nodes)+c.Change]
		default:
			model, pool := kind.Nodes[slices.IndexFunc(kind.Nodes, isModel)], plan.Pools[kind.Pool]
			for range c.Change {
				added++
				node := newNodeLike(model, fmt.Sprintf("%s+%d", c.Like, added)) // no real node has such a name
				nodes, pool.Nodes = append(nodes, node), append(pool.Nodes, node.Name)
			}
			if kind.Pool != domain.DefaultPool {
				plan.Pools[kind.Pool] = pool
			}
		}
	}
	for _, kind := range kinds {
		nodes = append(nodes, kind.Nodes...)
	}
	for i := range nodes {
		nodes[i].ImpairedAt, nodes[i].Barred = time.Time{}, "" // a loss of today is no event in the past
	}
	slices.SortFunc(nodes, func(a, b domain.Node) int { return cmp.Compare(a.Name, b.Name) })
	return plan, nodes, problems
}

// newNodeLike is healthy and empty, whatever its model is.
func newNodeLike(model domain.Node, name string) domain.Node {
	node := domain.Node{
		Name: name, Labels: maps.Clone(model.Labels), Ready: true, Virtual: model.Virtual, Installed: model.Installed, Healthy: model.Installed,
		Used: model.Daemons, Outside: model.Daemons, Daemons: model.Daemons, MaxPods: model.MaxPods, GPU: model.GPU,
		Taints: slices.DeleteFunc(slices.Clone(model.Taints), domain.Taint.FollowsCondition),
	}
	if node.GPU.Unhealthy = 0; node.Labels[hostnameLabel] != "" {
		node.Labels[hostnameLabel] = name
	}
	return node
}
