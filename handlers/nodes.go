package handlers

import (
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/views"
)

// listedNodes returns the visible nodes that pass a list's search and filters. The result may be shared.
func listedNodes(s app.Scope, l views.Listing) []domain.Node {
	if !views.FiltersNodes(l) {
		return s.VisibleNodes()
	}
	return domain.Keep(s.VisibleNodes(), func(n domain.Node) bool {
		return searches(l, n.Name, n.GPU.Model) && admits(l, "pool", s.Capacity.PoolOf(n.Name)) &&
			admits(l, "model", n.GPU.Model) && admits(l, "state", string(n.State()))
	})
}

// ListNodes lists a cluster's nodes.
func ListNodes(c *Call) error {
	l, models := c.listing(), map[string]bool{}
	_, totals := domain.TotalOfPools(c.VisiblePools())
	for _, model := range totals {
		models[model.Model] = true
	}
	delete(models, "")

	nodes := orders[domain.Node]{
		"state":  by(domain.Node.State),
		"pool":   by(func(n domain.Node) string { return c.Capacity.PoolOf(n.Name) }),
		"model":  by(func(n domain.Node) string { return n.GPU.Model }),
		"cards":  by(func(n domain.Node) domain.Amount { return n.GPU.Cards }),
		"cpu":    by(func(n domain.Node) domain.Amount { return n.Installed[domain.CPU] }),
		"memory": by(func(n domain.Node) domain.Amount { return n.Installed[domain.Memory] }),
	}.page(&l, listedNodes(c.Scope, l))
	return c.show(views.NodeList(c.shell(), l, nodes, domain.SortedNames(models)))
}

// ShowNode shows one node.
func ShowNode(c *Call) error {
	node, err := c.VisibleNode(c.param("node"))
	if err != nil {
		return err
	}
	pods, err := c.App.NodePods(c.ctx(), c.Scope, node.Name)
	if err != nil {
		return err
	}
	history, err := c.App.NodeHistory(c.ctx(), c.Scope, node.Name)
	if err != nil {
		return err
	}
	cards, err := c.App.NodeCardUse(c.ctx(), c.Scope, node.Name)
	if err != nil {
		return err
	}
	return c.show(views.NodePage(c.shell(), node, pods, history, cards))
}
