package timed

import (
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// A budget has two settings that only the overlay writes, and that are blank in the lasting plan: what grants add to it,
// and since when it is spent. No form has them, so no edit can keep them, and none can lift them but by changing the budget.

// spentBudgets is the one source of all that are spent.
var spentBudgets = TemporarySource{Budgets: true}

func budgetSetting(kind SettingKind, o domain.BudgetOwner) Setting {
	return Setting{Kind: kind, Holder: o.Holder, User: o.User}
}

func (s Setting) owner() domain.BudgetOwner {
	return domain.BudgetOwner{Holder: s.Holder, User: s.User}
}

func (s Setting) ofBudget() bool { return s.Kind == SettingBudget || s.Kind == SettingSpent }

func budgetValue(p domain.Plan, s Setting) (value SettingValue, exists bool) {
	budgets, exists := p.BudgetsOf(s.Holder), p.HasEntry(s.Holder)
	if s.Kind == SettingBudget {
		return SettingValue{domain.Share{Amount: domain.Amount(budgets.Raised[s.User])}, exists}, exists
	}
	since, spent := budgets.Spent[s.User]
	return SettingValue{domain.Share{Amount: domain.Amount(since)}, spent}, exists
}

func putBudgetValue(p domain.Plan, s Setting, value SettingValue) {
	budgets := p.BudgetsOf(s.Holder)
	if s.Kind == SettingBudget {
		budgets.Raised = domain.WithEntry(budgets.Raised, s.User, domain.GPUHours(value.Amount))
	} else {
		budgets.Spent = domain.WithEntry(budgets.Spent, s.User, int64(value.Amount))
	}
	p.PutBudgets(s.Holder, budgets)
}

// Spending is how the spent budgets differ from those that the plan has as spent.
type Spending struct{ Begun, Ended []domain.BudgetOwner }

// NewSpending compares some tenants and queues with those of their budgets that are spent.
func NewSpending(plan domain.Plan, holders []domain.Holder, spent []domain.BudgetOwner) (s Spending) {
	isSpent := map[domain.BudgetOwner]bool{}
	for _, o := range spent {
		if isSpent[o] = true; plan.BudgetsOf(o.Holder).Spent[o.User] == 0 {
			s.Begun = append(s.Begun, o)
		}
	}
	for _, h := range holders {
		for _, user := range domain.SortedNames(plan.BudgetsOf(h).Spent) {
			if o := (domain.BudgetOwner{Holder: h, User: user}); !isSpent[o] {
				s.Ended = append(s.Ended, o)
			}
		}
	}
	return s
}

// IsZero reports whether the plan is as it should be.
func (s Spending) IsZero() bool { return len(s.Begun)+len(s.Ended) == 0 }

// Summary says what was switched, for the revision.
func (s Spending) Summary() string {
	var parts []string
	for _, o := range s.Begun {
		parts = append(parts, "the budget of "+o.String()+" is spent")
	}
	for _, o := range s.Ended {
		parts = append(parts, "the budget of "+o.String()+" is no longer spent")
	}
	return summarise(parts)
}

// Spend returns the layers with the consequences of budgets begun and ended.
func (l Layers) Spend(s Spending, now time.Time) Layers {
	if s.IsZero() {
		return l
	}
	l.Plan, l.Overlay = l.Plan.Clone(), l.Overlay.Clone()
	t, _ := l.Overlay.Find(spentBudgets)
	overrides := slices.DeleteFunc(t.Overrides, func(o Override) bool { return slices.Contains(s.Ended, o.Setting.owner()) })
	for _, o := range s.Begun {
		overrides = append(overrides, Override{Setting: budgetSetting(SettingSpent, o), Value: limitValue(domain.LimitOf(domain.Amount(now.Unix())))})
	}
	if len(overrides) == 0 {
		l.Overlay.End(l.Plan, spentBudgets)
	} else {
		l.Overlay.Begin(l.Plan, Temporary{Source: spentBudgets, Overrides: overrides})
	}
	return l
}

// BudgetOwner is whose budget a request is to raise.
func (r Request) BudgetOwner() domain.BudgetOwner {
	if r.Personal {
		return domain.BudgetOwner{Holder: r.Holder(), User: r.User}
	}
	return domain.BudgetOwner{Holder: r.Holder()}
}

func (r Request) mayRaise(plan domain.Plan) bool {
	return domain.NewAccess(domain.User{Name: r.User, Role: domain.RoleUser}, plan).MayAskToRaise(r.BudgetOwner())
}

// ForPeriod returns a new request for a budget with the end of that budget's period, and with its tenant's place.
func (r Request) ForPeriod(plan domain.Plan, now time.Time) Request {
	if o := r.BudgetOwner(); r.Kind == RequestBudget && r.mayRaise(plan) {
		r.Until = plan.BudgetsOf(o.Holder).For(o.User).Period.Around(now, plan.Calendar()).Until
		if r.Tenant != "" {
			r.Place = plan.PathOf(o.Holder)
		}
	}
	return r
}

// isAbout reports false if the request's tenant has moved, or if another has taken its name.
func (r Request) isAbout(plan domain.Plan) bool {
	return r.Tenant == "" || plan.PathOf(r.Holder()) == r.Place
}

// checkBudget answers the same whether the budget is someone else's or does not exist.
func (r Request) checkBudget(problems *domain.Problems, plan domain.Plan) {
	problems.Check("gpu_hours", "GPU-hours", r.Hours.Check())
	switch field := string(r.Holder().Kind); {
	case r.Tenant != "" && (r.Queue != "" || r.Personal):
		problems.Add(field, "Name either a tenant or a queue.")
	case problems.Of(field) == "" && !r.mayRaise(plan):
		problems.Add(field, "You draw on no such budget. A member can ask for their own or their queue's, and a tenant admin for their tenant's.")
	}
}

func budgetLabel(s Setting) string {
	if s.User == "" {
		return "Budget"
	}
	return "Budget of " + domain.Quote(s.User)
}

// DescribeExtra reads as "4" or "500 GPU-hours".
func (o Override) DescribeExtra() string {
	if o.Setting.Kind == SettingBudget {
		return domain.GPUHours(o.Extra).String() + " GPU-hours"
	}
	return o.Setting.Resource.Format(o.Extra)
}
