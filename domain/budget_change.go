package domain

import (
	"cmp"
	"slices"
)

// BudgetChange sets or removes one budget. Like all else of a tenant or queue, that is for those above it.
type BudgetChange struct {
	Owner     BudgetOwner
	Remove    bool
	Hours     Optional[GPUHours]
	Period    Optional[BudgetPeriod]
	WhenSpent Optional[Consequence]
}

// Part implements Change.
func (c BudgetChange) Part() Part { return Part{Holder: c.Owner.Holder} }

// Summary implements Change.
func (c BudgetChange) Summary() string {
	if c.Remove {
		return "Removed the budget of " + c.Owner.String()
	}
	return "Set the budget of " + c.Owner.String()
}

// CheckAccess implements Change.
func (c BudgetChange) CheckAccess(a Access) error { return a.ExpectManages(c.Part()) }

// Apply implements Change.
func (c BudgetChange) Apply(plan Plan, _ *State, _ Access) (problems Problems) {
	h, user := c.Owner.Holder, c.Owner.User
	budgets := plan.BudgetsOf(h)
	switch isNew := !budgets.Stated(user).Exists(); {
	case user != "" && !h.IsQueue():
		problems.Add("member", "Only a queue has members.")
	case isNew && user != "" && user != DefaultUser && !plan.Queues[h.Name].HasMember(user):
		problems.Add("member", "%s is not a member of %s. Add them to the queue first.", Quote(user), h)
	case isNew && c.Remove:
		problems.Add("gpu_hours", "There is no budget to remove. To set one, enter its GPU-hours.")
	}
	var b Budget
	if old := budgets.For(user); !c.Remove {
		b = Budget{c.Hours.Or(old.Hours), c.Period.Or(cmp.Or(old.Period, Monthly)), c.WhenSpent.Or(cmp.Or(old.WhenSpent, SpentTell))}
		b.check(&problems, "", user != "")
	}
	switch {
	case len(problems) > 0:
	case user == "":
		budgets.Own = b
	default:
		budgets.Members = WithEntry(budgets.Members, user, b)
	}
	plan.PutBudgets(h, budgets)
	return problems
}

func (b Budget) check(problems *Problems, prefix string, ofMember bool) {
	problems.Check(prefix+"gpu_hours", "GPU-hours", b.Hours.Check())
	if b.Period != Monthly && b.Period != Quarterly {
		problems.Add(prefix+"period", "The period must be `month` or `quarter`.")
	}
	switch {
	case !slices.Contains(Consequences(), b.WhenSpent):
		problems.Add(prefix+"when_spent", "What happens when it is spent must be `tell`, `borrow` or `hold`.")
	case ofMember && b.WhenSpent == SpentBorrow:
		problems.Add(prefix+"when_spent", "A member has no guarantee of their own to lose. Choose `tell` or `hold`.")
	}
}

func (c *checker) checkBudgets(b Budgets) {
	if b.Own.Exists() {
		b.Own.check(&c.problems, "budget.", false)
	}
	if len(b.Members) > MaxMemberBudgets {
		c.problems.Add("", "At most %d members of a queue can have a budget of their own. Give the others that of `defaultUser`.", MaxMemberBudgets)
		return
	}
	for _, user := range SortedNames(b.Members) {
		prefix := "perMember[" + user + "]."
		if user != DefaultUser {
			c.problems.Check(prefix+"username", "The user name", CheckUsername(user))
		}
		b.Members[user].check(&c.problems, prefix+"budget.", true)
	}
}

func (d *Difference) compareBudgets(a, b Budgets) {
	users := slices.Concat([]string{""}, NamesInEither(a.Members, b.Members), NamesInEither(a.Raised, b.Raised), NamesInEither(a.Spent, b.Spent))
	for _, user := range SortedSet(users) {
		label := "Budget"
		if user != "" {
			label += " of " + user
		}
		d.text(label, a.Stated(user).String(), b.Stated(user).String())
		d.text(label+": when spent", a.Stated(user).WhenSpent.Label(), b.Stated(user).WhenSpent.Label())
		d.text(label+": GPU-hours granted for this period", a.Raised[user].String(), b.Raised[user].String())
		d.text(label+": consequence in force", a.describeInForce(user), b.describeInForce(user))
	}
}

func (b Budgets) describeInForce(user string) string {
	if b.Spent[user] == 0 {
		return TextNone
	}
	return b.InForce(user).Label() + ", as it is spent"
}

// budgetWarnings points out budgets that limit nobody, as a misspelt name in a file would.
func (q Queue) budgetWarnings() (warnings []string) {
	if q.Budgets.Members[DefaultUser].Exists() && len(q.Groups)+len(q.Namespaces) > 0 {
		warnings = append(warnings, "The budget of `defaultUser` holds only for named members, not for others who submit through a group or a namespace.")
	}
	if strangers := Without(namesExcept(q.Budgets.Members, DefaultUser), q.Members); len(strangers) > 0 {
		warnings = append(warnings, "A budget is set for "+ListNames(strangers)+", but holds only for a member of the queue.")
	}
	return warnings
}
