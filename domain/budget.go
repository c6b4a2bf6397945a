package domain

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/shopspring/decimal"
)

// GPUHours is hundredths of a GPU-hour.
type GPUHours Amount

// Sizes of budgets.
const (
	GPUHour     GPUHours = 100
	MaxGPUHours          = 100_000_000 * GPUHour
	// MaxMemberBudgets is how many of a queue's members can have a budget of their own.
	MaxMemberBudgets = 200
)

// ParseGPUHours reads the size of a budget exactly, or refuses it.
func ParseGPUHours(text string) (GPUHours, error) {
	number, err := parseNumber(text)
	switch hundredths := number.Shift(2); {
	case err != nil:
		return 0, err
	case !hundredths.IsInteger():
		return 0, errors.New("can have at most 2 decimals")
	case number.GreaterThan(MaxGPUHours.Decimal()):
		return 0, (MaxGPUHours + 1).Check()
	default:
		hours := GPUHours(hundredths.IntPart())
		return hours, hours.Check()
	}
}

// Check refuses what no budget can be, or be raised by.
func (h GPUHours) Check() error {
	if h <= 0 || h > MaxGPUHours {
		return fmt.Errorf("must be above 0, and at most %s", MaxGPUHours)
	}
	return nil
}

// Decimal is the number of hours.
func (h GPUHours) Decimal() decimal.Decimal { return decimal.New(int64(h), -2) }

// String reads as "1,000".
func (h GPUHours) String() string { return GroupDigits(h.Decimal()) }

// Time is the hours as the ledger counts them.
func (h GPUHours) Time() HeldTime {
	return HeldTime(Amount(h).Times(Amount(HeldHour) / Amount(GPUHour)))
}

// GPUHours rounds down, so that a budget never reads as spent before it is.
func (t HeldTime) GPUHours() GPUHours { return GPUHours(t / GPUHours(1).Time()) }

// BudgetPeriod is how often a budget is renewed.
type BudgetPeriod string

// The periods, which follow the cluster's calendar.
const (
	Monthly   BudgetPeriod = "month"
	Quarterly BudgetPeriod = "quarter"
)

// Around returns the period that a moment lies in.
func (p BudgetPeriod) Around(moment time.Time, c Calendar) Interval {
	if p == Quarterly {
		return c.Quarter(moment)
	}
	return c.Month(moment)
}

// Consequence is what follows when a budget is spent. None stops a job that runs.
type Consequence string

// The consequences.
const (
	SpentTell   Consequence = "tell"
	SpentBorrow Consequence = "borrow"
	SpentHold   Consequence = "hold"
)

// Consequences returns them all, the mildest first.
func Consequences() []Consequence { return []Consequence{SpentTell, SpentBorrow, SpentHold} }

// Label is how a form offers the consequence.
func (c Consequence) Label() string {
	return map[Consequence]string{SpentTell: "Only tell", SpentBorrow: "Lose the guarantee", SpentHold: "Start nothing new"}[c]
}

// Budget is the GPU time that someone may use in each period. The zero value is no budget.
type Budget struct {
	Hours     GPUHours     `json:"hundredths"`
	Period    BudgetPeriod `json:"period"`
	WhenSpent Consequence  `json:"whenSpent"`
}

// Exists reports whether there is a budget.
func (b Budget) Exists() bool { return b != Budget{} }

// String reads as "1,000 GPU-hours a month".
func (b Budget) String() string {
	if !b.Exists() {
		return TextNone
	}
	return fmt.Sprintf("%s GPU-hours a %s", b.Hours, b.Period)
}

// Budgets are those of one tenant or queue.
type Budgets struct {
	Own Budget `json:"own,omitzero"`
	// Members is keyed by user name or DefaultUser. Only queues have any. An entry
	// outlasts a membership, so that leaving and joining again frees nobody of it.
	Members map[string]Budget `json:"members,omitempty"`

	// The rest is temporary: only the overlay of package timed writes it. The keys are members, and "" for Own.

	// Raised is what grants add for this period.
	Raised map[string]GPUHours `json:"raised,omitempty"`
	// Spent has the Unix time since when a budget's consequence is in force.
	Spent map[string]int64 `json:"spent,omitempty"`
}

// IsZero keeps the stored form, and so the digest, of a plan that has no budgets.
func (b Budgets) IsZero() bool {
	return !b.Own.Exists() && len(b.Members)+len(b.Raised)+len(b.Spent) == 0
}

// Lasting leaves out what is temporary.
func (b Budgets) Lasting() Budgets { return Budgets{Own: b.Own, Members: b.Members} }

// Clone shares no map with b, and keeps no empty one.
func (b Budgets) Clone() Budgets {
	return Budgets{b.Own, cloneUnlessEmpty(b.Members), cloneUnlessEmpty(b.Raised), cloneUnlessEmpty(b.Spent)}
}

func cloneUnlessEmpty[V any](m map[string]V) map[string]V {
	if len(m) == 0 {
		return nil
	}
	return maps.Clone(m)
}

// WithEntry returns a copy of m in which the key has the value, or is absent if that is zero.
func WithEntry[V comparable](m map[string]V, key string, value V) map[string]V {
	var zero V
	if m = copyMap(m); value == zero {
		delete(m, key)
	} else {
		m[key] = value
	}
	return m
}

// Stated returns the budget that was set for a member, or for the holder itself if user is empty.
func (b Budgets) Stated(user string) Budget {
	if user == "" {
		return b.Own
	}
	return b.Members[user]
}

// For is Stated, but gives a member without a budget of their own that of DefaultUser.
func (b Budgets) For(user string) Budget {
	if user == "" {
		return b.Own
	}
	return cmp.Or(b.Members[user], b.Members[DefaultUser])
}

// InForce returns the consequence that holds now, or "".
func (b Budgets) InForce(user string) Consequence {
	if b.Spent[user] == 0 {
		return ""
	}
	return b.For(user).WhenSpent
}

// AllowSame reports whether both give everyone the same hours, with the same consequences.
func (b Budgets) AllowSame(other Budgets) bool {
	return b.Own == other.Own && maps.Equal(b.Members, other.Members) && maps.Equal(b.Raised, other.Raised)
}

// BudgetOwner is whose a budget is: a tenant's, a queue's or, with a User, that of a member in a queue.
type BudgetOwner struct {
	Holder Holder
	User   string
}

// String reads as "queue `vision`" or "`ann` in queue `vision`".
func (o BudgetOwner) String() string {
	switch o.User {
	case "":
		return o.Holder.String()
	case DefaultUser:
		return "each member of " + o.Holder.String()
	default:
		return Quote(o.User) + " in " + o.Holder.String()
	}
}

// BudgetsOf returns the budgets of a tenant or queue, which are only to be read.
func (p Plan) BudgetsOf(h Holder) Budgets {
	if h.IsQueue() {
		return p.Queues[h.Name].Budgets
	}
	return p.Tenants[h.Name].Budgets
}

// PutBudgets replaces the budgets of a tenant or queue, if the plan has it.
func (p Plan) PutBudgets(h Holder, b Budgets) {
	if queue, ok := p.Queues[h.Name]; ok && h.IsQueue() {
		queue.Budgets = b.Clone()
		p.Queues[h.Name] = queue
	} else if tenant, ok := p.Tenants[h.Name]; ok && !h.IsQueue() {
		tenant.Budgets = b.Clone()
		p.Tenants[h.Name] = tenant
	}
}

// Budgeted returns the tenants and queues that have any budget, in the order of Holders.
func (p Plan) Budgeted() []Holder {
	return slices.DeleteFunc(p.Holders(), func(h Holder) bool { return p.BudgetsOf(h).IsZero() })
}

// WithBudgetsOf returns a copy of a plan that came in a format without budgets, with those of the present one.
func (p Plan) WithBudgetsOf(present Plan) Plan {
	p = p.Clone()
	for _, h := range present.Budgeted() {
		if p.BudgetsOf(h).IsZero() {
			p.PutBudgets(h, present.BudgetsOf(h))
		}
	}
	return p
}

// SpentOver finds the nearest of h and the tenants above it whose spent budget has the consequence.
func (p Plan) SpentOver(h Holder, c Consequence) (Holder, bool) {
	if p.BudgetsOf(h).InForce("") == c {
		return h, true
	}
	for tenant := range p.Ancestors(h) {
		if p.Tenants[tenant].Budgets.InForce("") == c {
			return TenantHolder(tenant), true
		}
	}
	return Holder{}, false
}

// IsHeld reports whether a queue starts no job: by its state, or because a budget is spent.
func (p Plan) IsHeld(queue string) bool {
	_, spent := p.SpentOver(QueueHolder(queue), SpentHold)
	return spent || p.Queues[queue].State == QueueHeld
}

// HoldsMember reports whether a member starts no job, because their own budget is spent.
func (q Queue) HoldsMember(user string) bool {
	return user != "" && q.Budgets.InForce(user) == SpentHold
}

// HoldsJob is HoldsMember for a job. In a bound namespace, only a queue with user policies tells its members apart.
func (q Queue) HoldsJob(job Job) bool {
	return q.HoldsMember(job.User) && (!slices.Contains(q.Namespaces, job.Namespace) || q.HasUserPolicies())
}

// SeesBudget reports whether the user may know of a budget. Members see their queue's and their own.
func (a Access) SeesBudget(o BudgetOwner) bool {
	return a.Sees(o.Holder) && (o.User == "" || o.User == a.user.Name || a.Manages(o.Holder))
}

// MayAskToRaise reports whether the user draws on a budget, and so may ask for more of it.
func (a Access) MayAskToRaise(o BudgetOwner) bool {
	switch {
	case a.user.IsAdmin() || !a.plan.BudgetsOf(o.Holder).For(o.User).Exists():
		return false
	case o.Holder.IsQueue():
		return a.plan.Queues[o.Holder.Name].HasMember(a.user.Name) && (o.User == "" || o.User == a.user.Name)
	default:
		return a.Divides(o.Holder.Name)
	}
}
