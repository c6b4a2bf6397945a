package app

import (
	"context"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/domain/explain"
)

// VisibleNodes returns the nodes of the pools in which the user has something to divide, by name. The result may be shared.
func (s Scope) VisibleNodes() []domain.Node {
	if s.Access.User().IsAdmin() {
		return s.Inventory.Nodes
	}
	return domain.Keep(s.Inventory.Nodes, func(node domain.Node) bool { return s.Access.SeesPool(s.Capacity.PoolOf(node.Name)) })
}

// VisibleNode returns a node, if the user may know of it.
func (s Scope) VisibleNode(name string) (domain.Node, error) {
	node, found := s.Inventory.Node(name)
	if !found || !s.Access.SeesPool(s.Capacity.PoolOf(node.Name)) {
		return domain.Node{}, domain.NotFound("node", name)
	}
	return node, nil
}

// NodePods returns those of a node's pods that the user may know of.
func (a *App) NodePods(ctx context.Context, s Scope, node string) ([]domain.JobPod, error) {
	if _, err := s.VisibleNode(node); err != nil {
		return nil, err
	}
	pods, err := a.store.PodsOfNodes(ctx, s.Cluster, node)
	return s.Access.Pods(pods[node], s.State), err
}

// NodeHistory returns a node's changes of state.
func (a *App) NodeHistory(ctx context.Context, s Scope, node string) ([]event.NodeEvent, error) {
	if _, err := s.VisibleNode(node); err != nil {
		return nil, err
	}
	return a.store.NodeHistory(ctx, s.Cluster, node)
}

// UncoveredPods returns the pods that hold accelerators outside the queues. It is for admins.
func (a *App) UncoveredPods(ctx context.Context, s Scope) ([]explain.UncoveredPod, error) {
	pods, err := a.store.PodsOfNodes(ctx, s.Cluster, explain.UncoveredNodes(s.Inventory)...)
	return explain.Uncovered(s.Plan, pods), err
}
