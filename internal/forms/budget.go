package forms

import (
	"cmp"
	"net/url"

	"github.com/allot-project/allot/domain"
)

// Budget is the form that sets or removes one budget.
type Budget struct {
	Base
	Member    string `schema:"member"`
	Hours     string `schema:"gpu_hours"`
	Period    string `schema:"period"`
	WhenSpent string `schema:"when_spent"`

	// ForMember is set if it is not about the tenant or queue as a whole.
	ForMember bool `schema:"-"`
}

// EditBudget opens the form. A member without a budget of their own starts from the one that applies to them.
func EditBudget(plan domain.Plan, o domain.BudgetOwner) *Budget {
	b := plan.BudgetsOf(o.Holder).For(o.User)
	f := &Budget{
		Base: editing(plan, domain.Part{Holder: o.Holder}), Member: o.User, ForMember: o.User != "",
		Period: string(cmp.Or(b.Period, domain.Monthly)), WhenSpent: string(cmp.Or(b.WhenSpent, domain.SpentTell)),
	}
	if b.Exists() {
		f.Hours = b.Hours.Decimal().String()
	}
	return f
}

// Read takes in the posted fields.
func (f *Budget) Read(values url.Values) {
	f.posted, f.ForMember = values, values.Has("member")
	decode(f, values)
}

// Change implements Form.
func (f *Budget) Change() (domain.Change, domain.Problems) {
	var problems domain.Problems
	change := domain.BudgetChange{
		Owner: domain.BudgetOwner{Holder: f.Part.Holder, User: f.Member}, Remove: f.Hours == "",
		Period: picked(f.posted, "period", domain.BudgetPeriod(f.Period)), WhenSpent: picked(f.posted, "when_spent", domain.Consequence(f.WhenSpent)),
	}
	if f.ForMember && f.Member == "" {
		problems.Add("member", "Enter a member's user name, or `defaultUser`.")
	}
	if !change.Remove {
		hours, err := domain.ParseGPUHours(f.Hours)
		if !problems.Check("gpu_hours", "GPU-hours", err) {
			hours = domain.MaxGPUHours // it has its problem already
		}
		change.Hours = typed(f.posted, "gpu_hours", hours)
	}
	return change, problems
}

// Refresh keeps what was typed since the form was opened, and takes the rest from the stored one.
func (f *Budget) Refresh(opened, stored *Budget) { refreshFields(f, opened, stored) }

// Lines lists the fields as people read them.
func (f *Budget) Lines() []Line {
	return []Line{{"GPU-hours", f.Hours}, {"Period", f.Period}, {"When it is spent", domain.Consequence(f.WhenSpent).Label()}}
}
