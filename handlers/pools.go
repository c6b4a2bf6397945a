package handlers

import (
	"cmp"

	"github.com/a-h/templ"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/forms"
	"github.com/allot-project/allot/views"
)

// ListPools lists a cluster's pools.
func ListPools(c *Call) error { return c.show(views.PoolList(c.shell())) }

// PoolForm creates a pool or, where the address names one, edits it.
var PoolForm = PlanForm[*forms.Pool]{
	create:  func(*Call) *forms.Pool { return forms.NewPool() },
	edit:    func(s *domain.State, part domain.Part) *forms.Pool { return forms.EditPool(s.Plan, part.Pool) },
	refresh: (*forms.Pool).Refresh,
	page: func(c *Call, f *forms.Pool) (templ.Component, error) {
		return views.PoolForm(c.shell(), f, previewPool(c.State, f)), nil
	},
}

func previewPool(state *domain.State, f *forms.Pool) views.PoolPreview {
	// A new pool may have no name yet. This one sorts first, so it shows even the nodes that another selects too.
	name, plan := cmp.Or(f.Part.Pool, "-"), state.Plan.Clone()
	change, _ := f.PoolChange() // what cannot be read is reported on saving
	pool := change.Result(plan)
	pool.DedicatedTo = ""
	plan.PutPool(name, pool)
	typed := state.CapacityOf(plan).Pool(name)
	preview := views.PoolPreview{Nodes: typed.Nodes, Warnings: typed.Warnings(), Examples: exampleSelectors(state.Inventory.Nodes)}
	if len(f.Problems) == 0 && (pool.Selector != "" || len(pool.Nodes) > 0) {
		problems, _ := problemsIn(domain.Check(state, plan, nil)) // nothing is removed, so there is no other error
		preview.Obstacle = cmp.Or(problems.Of("selector"), problems.Of("nodes"))
	}
	return preview
}

// exampleSelectors finds the labels by which the nodes name their GPU model.
func exampleSelectors(nodes []domain.Node) []string {
	selectors := map[string]bool{}
	for _, node := range nodes {
		for key, value := range node.Labels {
			if value != "" && value == node.GPU.Model {
				selectors[key+"="+value] = true
			}
		}
	}
	return domain.SortedNames(selectors)
}

// DeletePool deletes a pool.
func DeletePool(c *Call) error {
	list := c.at().Page("pools")
	return c.confirmRemoval(list, views.Confirmation{
		Title: "Delete pool " + c.param("pool") + "?", Button: "Delete pool", Back: list,
		Consequence: "Its nodes go to the pool `default`, unless another pool selects them.",
	})
}
