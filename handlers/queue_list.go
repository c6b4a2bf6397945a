package handlers

import (
	"math"
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/views"
)

func categoryValues(plan domain.Plan, queues []string) views.CategoryValues {
	values := views.CategoryValues{}
	for _, category := range domain.Categories() {
		values[category] = plan.CategoryValues(category, queues)
	}
	return values
}

// ListQueues is Queue Management.
func ListQueues(c *Call) error {
	c.App.KeepReady(c.Scope, app.Loans)
	l, queues := c.listing(), c.Plan.Queues
	managed := c.ManagedQueues()
	names := domain.Keep(managed, func(name string) bool {
		if len(l.Query) == 0 {
			return true
		}
		q := queues[name]
		excludes := func(category domain.Category) bool { return !admits(l, string(category), q.Categories[category]) }
		return (searches(l, name, q.Remarks) || searches(l, q.Members...)) &&
			admits(l, "tenant", q.Tenant) && admits(l, "state", string(q.State)) && !slices.ContainsFunc(domain.Categories(), excludes)
	})

	columns := orders[string]{
		"tenant":  by(func(name string) string { return queues[name].Tenant }),
		"members": by(func(name string) int { return len(queues[name].Members) }),
		"waiting": by(func(name string) int { return c.Uses.Held(domain.QueueHolder(name)).Waiting }),
	}
	for _, r := range domain.StandardResources() {
		columns[string(r)] = by(func(name string) domain.Amount { return queues[name].Quota[r].Cap(math.MaxInt64) })
	}
	names = columns.page(&l, names)
	return c.show(views.QueueList(c.shell(), l, names, len(managed) > 0, categoryValues(c.Plan, managed)))
}
