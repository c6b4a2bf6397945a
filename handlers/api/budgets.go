package api

import (
	"strconv"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/budget"
	"github.com/allot-project/allot/internal/app"
)

func (r registry) budgets() {
	r = r.under("Budgets")
	add(r, operation{
		who: signedIn, route: "GET " + clusterPath + "/budgets", id: "list-budgets", summary: "List budgets",
		description: "The most used first. A member sees their queues' and their own.",
	}, listBudgets)
	for _, of := range []struct {
		kind, path string
		readers    app.Audience
	}{{"tenant", tenantPath + "/budget", managers}, {"queue", queuePath + "/budget", signedIn}} {
		add(r, operation{who: of.readers, route: "GET " + of.path, id: "get-" + of.kind + "-budget", summary: "Get a " + of.kind + "'s budget, day by day"}, getBudget)
		add(r, operation{
			who: managers, route: "PATCH " + of.path, id: "set-" + of.kind + "-budget", summary: "Set a " + of.kind + "'s budget",
			description: "That is for an admin of a tenant above it. The answer warns if the budget is spent at once.",
		}, setBudget)
		add(r, operation{who: managers, route: "DELETE " + of.path, id: "delete-" + of.kind + "-budget", summary: "Remove a " + of.kind + "'s budget"}, deleteBudget)
	}
}

// BudgetSettings is what can be changed of a budget.
type BudgetSettings struct {
	GPUHours  *float64            `json:"gpu_hours,omitempty" doc:"For each period, with at most two decimals."`
	Period    domain.BudgetPeriod `json:"period,omitempty" enum:"month,quarter" doc:"A new budget has month."`
	WhenSpent domain.Consequence  `json:"when_spent,omitempty" enum:"tell,borrow,hold" doc:"borrow takes the guarantee away, and hold starts nothing new. A new budget has tell."`
}

// Budget is how a budget stands in its present period. Its amounts are GPU-hours.
type Budget struct {
	Kind      domain.HolderKind  `json:"kind" enum:"tenant,queue"`
	Name      string             `json:"name"`
	Member    string             `json:"member,omitempty" doc:"defaultUser stands for each member without a budget of their own, and uses nothing itself."`
	Inherited bool               `json:"inherited,omitempty" doc:"Set if the member has the budget of defaultUser."`
	Settings  BudgetSettings     `json:"settings"`
	Raised    float64            `json:"raised" doc:"What grants add for this period."`
	Used      float64            `json:"used"`
	Left      float64            `json:"left"`
	Spent     bool               `json:"spent"`
	InForce   domain.Consequence `json:"in_force,omitempty" enum:"borrow,hold" doc:"What the plan has in force because the budget is spent."`
	From      time.Time          `json:"from"`
	Renews    time.Time          `json:"renews"`
	RunsOut   string             `json:"runs_out,omitempty" doc:"The day on which the recent pace will have spent it, if that is within the period."`
}

// BurnDown is a budget with each day of its period so far.
type BurnDown struct {
	Budget
	Days []BudgetDay `json:"days"`
}

// BudgetDay is what was used on a day, and what was left at its end.
type BudgetDay struct {
	Day  string  `json:"day"`
	Used float64 `json:"used"`
	Left float64 `json:"left"`
}

func showGPUHours(h domain.GPUHours) float64 { return h.Decimal().InexactFloat64() }

func readGPUHours(problems *domain.Problems, number float64) domain.GPUHours {
	hours, err := domain.ParseGPUHours(strconv.FormatFloat(number, 'f', -1, 64))
	if !problems.Check("gpu_hours", "GPU-hours", err) {
		return domain.MaxGPUHours // it has its problem already
	}
	return hours
}

func showBudget(b budget.Standing) Budget {
	o, out := b.Owner, b.RunsOut()
	return Budget{
		Kind: o.Holder.Kind, Name: o.Holder.Name, Member: o.User, Inherited: b.Inherited,
		Settings: BudgetSettings{new(showGPUHours(b.Budget.Hours)), b.Budget.Period, b.Budget.WhenSpent},
		Raised:   showGPUHours(b.Raised), Used: showGPUHours(b.Used.GPUHours()), Left: showGPUHours(b.Left().GPUHours()), Spent: b.Spent(), InForce: b.InForce,
		From: b.Period.From.UTC(), Renews: b.Period.Until.UTC(), RunsOut: when(!out.IsZero(), string(b.Calendar.Date(out))),
	}
}

// WhoseBudget chooses among a queue's budgets.
type WhoseBudget struct {
	Member string `query:"member" doc:"One of a queue's members, or defaultUser for each without a budget of their own. Left out, it is the whole."`
}

func (w WhoseBudget) in(c *call) domain.BudgetOwner {
	return domain.BudgetOwner{Holder: c.part().Holder, User: w.Member}
}

func listBudgets(c *call, in *Paging) (*reply[Page[Budget]], error) {
	standings, err := c.App.Budgets(c.ctx(), c.Scope)
	if err != nil {
		return nil, err
	}
	return paged(c, *in, standings, showBudget)
}

func getBudget(c *call, in *WhoseBudget) (*tagged[BurnDown], error) {
	b, err := c.App.BurnDown(c.ctx(), c.Scope, in.in(c))
	if err != nil {
		return nil, err
	}
	return &tagged[BurnDown]{c.tagOf(c.part()), BurnDown{showBudget(b.Standing), each(b.Days, func(d budget.Day) BudgetDay {
		return BudgetDay{string(d.Date), showGPUHours(d.Used.GPUHours()), showGPUHours(d.Left.GPUHours())}
	})}}, nil
}

func locateInBudget(field string) string {
	if field == "member" {
		return inQuery(field)
	}
	return renamed{}.locate(field)
}

func setBudget(c *call, in *struct {
	Guarded
	WhoseBudget
	Body BudgetSettings
},
) (*changed, error) {
	var r reader
	b := in.Body
	change := domain.BudgetChange{
		Owner:     in.in(c),
		Period:    domain.Optional[domain.BudgetPeriod]{Value: b.Period, Set: b.Period != ""},
		WhenSpent: domain.Optional[domain.Consequence]{Value: b.WhenSpent, Set: b.WhenSpent != ""},
	}
	if b.GPUHours != nil {
		change.Hours = domain.Some(readGPUHours(&r.problems, *b.GPUHours))
	}
	return c.save(in.Editing, change, r, in.expect, locateInBudget)
}

func deleteBudget(c *call, in *struct {
	Guarded
	WhoseBudget
},
) (*changed, error) {
	change := domain.BudgetChange{Owner: in.in(c), Remove: true}
	if err := change.CheckAccess(c.Access); err != nil {
		return nil, err
	}
	if !c.Plan.BudgetsOf(change.Owner.Holder).Stated(in.Member).Exists() {
		return nil, domain.Refuse(domain.ErrNotFound, "There is no such budget.")
	}
	return c.save(in.Editing, change, reader{}, in.expect, locateInBudget)
}
