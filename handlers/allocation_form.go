package handlers

import (
	"github.com/a-h/templ"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/timed"
	"github.com/allot-project/allot/internal/forms"
	"github.com/allot-project/allot/views"
)

// AllocationForm is the Modify Resource Allocation window. It creates the allocation if there is none.
var AllocationForm = PlanForm[*forms.Allocation]{
	edit: func(s *domain.State, part domain.Part) *forms.Allocation {
		return forms.EditAllocation(s, part.Pool, part.Holder)
	},
	refresh: (*forms.Allocation).Refresh,
	page: func(c *Call, f *forms.Allocation) (templ.Component, error) {
		f.Place()
		capacity := c.Capacity
		if f.New {
			plan := c.Plan.Clone()
			plan.PutAllocation(f.Part.Holder, f.Part.Pool, domain.Allocation{})
			capacity = c.CapacityOf(plan)
		}
		temporary, err := c.temporaryIn(f.Part.Pool)
		temporary = domain.Keep(temporary, func(v timed.TemporaryValue) bool { return v.Setting.Part() == f.Part })
		return views.AllocationForm(c.shell(), f, capacity.Allotment(f.Part.Pool, f.Part.Holder), temporary), err
	},
}

// DeleteAllocation takes a tenant or queue out of a pool.
func DeleteAllocation(c *Call) error {
	h, pool := c.part().Holder, c.part().Pool
	return c.confirmRemoval(c.at().Pool(pool), views.Confirmation{
		Title: "Remove " + h.Name + " from pool " + pool + "?", Button: "Remove allocation", Back: c.at().Allocation(pool, h),
		Consequence: "It can no longer use these nodes. Its shares and user policies in this pool are deleted.",
	})
}
