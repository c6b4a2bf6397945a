package timed

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
)

// SettingKind is a kind of field that can be changed for a time. Each Column is one too.
type SettingKind string

// The kinds of setting beside the columns.
const (
	SettingWeight SettingKind = "weight" // of an allocation
	SettingQuota  SettingKind = "quota"  // of a queue, in one resource
	SettingCap    SettingKind = "cap"    // of the policy that applies to a user, in one resource
	SettingMember SettingKind = "member" // whether a user belongs to a queue
	SettingBudget SettingKind = "budget" // the GPU-hours that are added to a budget
	SettingSpent  SettingKind = "spent"  // since when a budget is spent
)

// Setting names one field of a plan. Its JSON form is stored.
type Setting struct {
	Kind     SettingKind     `json:"kind"`
	Holder   domain.Holder   `json:"holder"`
	Pool     string          `json:"pool,omitempty"`
	Resource domain.Resource `json:"resource,omitempty"`
	User     string          `json:"user,omitempty"`
}

// SettingValue is what a setting holds. The zero value is a blank field, or no membership.
type SettingValue struct {
	domain.Share
	Set bool `json:"set,omitempty"`
}

func limitValue(limit domain.Limit) SettingValue {
	return SettingValue{domain.Share{Amount: limit.Amount()}, limit.IsSet()}
}

func (v SettingValue) limit() domain.Limit {
	if !v.Set {
		return domain.Limit{}
	}
	return domain.LimitOf(v.Amount)
}

// Part is the allocation or the queue that has the setting.
func (s Setting) Part() domain.Part { return domain.Part{Holder: s.Holder, Pool: s.Pool} }

// AllocationKey names an allocation in a form, as "a100.queue.vision". No name holds a dot.
func AllocationKey(part domain.Part) string {
	return strings.Join([]string{part.Pool, string(part.Holder.Kind), part.Holder.Name}, ".")
}

// ParseAllocationKey is the inverse of AllocationKey.
func ParseAllocationKey(key string) (domain.Part, bool) {
	pool, rest, _ := strings.Cut(key, ".")
	kind, name, _ := strings.Cut(rest, ".")
	h := domain.Holder{Kind: domain.HolderKind(kind), Name: name}
	return domain.Part{Holder: h, Pool: pool}, domain.CheckName(pool) == nil && domain.CheckName(name) == nil && (h.IsQueue() || h.Kind == domain.KindTenant)
}

// WeightOf names the weight of an allocation.
func WeightOf(part domain.Part) Setting {
	return Setting{Kind: SettingWeight, Holder: part.Holder, Pool: part.Pool}
}

// ColumnSetting names one of the column's shares in an allocation.
func ColumnSetting(c domain.Column, part domain.Part, r domain.Resource) Setting {
	return Setting{Kind: SettingKind(c), Holder: part.Holder, Pool: part.Pool, Resource: r}
}

// CompareSettings orders the settings of an allocation as its form does.
func CompareSettings(a, b Setting) int {
	column := func(s Setting) int { return slices.Index(domain.Columns(), domain.Column(s.Kind)) }
	return cmp.Or(cmp.Compare(min(column(a), 0), min(column(b), 0)), domain.CompareResources(a.Resource, b.Resource), cmp.Compare(column(a), column(b)))
}

// ParseSettingField is the inverse of Setting.Field.
func ParseSettingField(field string) (Setting, bool) {
	words := strings.SplitN(field, ".", 6) // the resource, which comes last, may hold dots
	if len(words) < 5 || words[0] != "set" {
		return Setting{}, false
	}
	part, ok := ParseAllocationKey(strings.Join(words[1:4], "."))
	if len(words) == 5 {
		return WeightOf(part), ok && words[4] == string(SettingWeight)
	}
	column := domain.Column(words[4])
	return ColumnSetting(column, part, domain.Resource(words[5])), ok && slices.Contains(domain.Columns(), column) && domain.CheckResourceName(domain.Resource(words[5])) == nil
}

// Field is the name of the setting in a time plan's form, such as "set.a100.queue.vision.min.gpu".
func (s Setting) Field() string { return "set." + AllocationKey(s.Part()) + "." + s.ownField() }

// ownField is the name of the setting in its allocation's form, which the rules use.
func (s Setting) ownField() string {
	if s.Kind == SettingWeight {
		return string(s.Kind)
	}
	return domain.Column(s.Kind).Field(s.Resource)
}

// Label reads as "Minimum GPU".
func (s Setting) Label() string {
	switch s.Kind {
	case SettingWeight:
		return "Weight"
	case SettingBudget, SettingSpent:
		return budgetLabel(s)
	case SettingQuota:
		return s.Resource.Label() + " quota"
	case SettingCap:
		return fmt.Sprintf("%s limit of %s", s.Resource.Label(), domain.Quote(s.User))
	case SettingMember:
		return "Membership of " + domain.Quote(s.User)
	default:
		return domain.Column(s.Kind).Label() + " " + s.Resource.Noun()
	}
}

// Format shows a value of the setting.
func (s Setting) Format(v SettingValue) string {
	switch {
	case s.Kind == SettingMember && v.Set:
		return "Member"
	case s.Kind == SettingMember:
		return "Not a member"
	case v.IsPercent():
		return v.Percent.String()
	case v.Set:
		return s.Resource.FormatLimit(v.limit())
	case s.Kind == SettingWeight:
		return "Automatic"
	case domain.Column(s.Kind) == domain.ColumnMin, domain.Column(s.Kind) == domain.ColumnReserved:
		return domain.TextNone
	default:
		return domain.TextNoLimit
	}
}

// ValueOf returns what a setting holds, and whether the plan has such a setting at all.
func ValueOf(p domain.Plan, s Setting) (value SettingValue, exists bool) {
	queue, isQueue := p.Queues[s.Holder.Name]
	allocation, allocated := p.AllocationsOf(s.Holder)[s.Pool]
	switch s.Kind {
	case SettingMember:
		return SettingValue{Set: queue.HasMember(s.User)}, isQueue
	case SettingBudget, SettingSpent:
		return budgetValue(p, s)
	case SettingQuota:
		return limitValue(queue.QuotaOf(s.Resource)), isQueue
	default:
		return AllocationValue(allocation, s), allocated && (s.Kind != SettingCap || queue.HasMember(s.User))
	}
}

// AllocationValue returns what one of the allocation's settings holds.
func AllocationValue(a domain.Allocation, s Setting) SettingValue {
	switch s.Kind {
	case SettingCap:
		policy, _ := a.PolicyFor(s.User)
		return limitValue(policy.Max[s.Resource])
	case SettingWeight:
		return SettingValue{domain.Share{Amount: domain.Amount(a.Weight)}, a.Weight != 0}
	default:
		share, set := a.Column(domain.Column(s.Kind))[s.Resource]
		return SettingValue{share, set}
	}
}

// putValue changes one setting, if the plan has it. A cap gives its user a
// policy of their own, which starts as a copy of the one that applied to them.
func putValue(p domain.Plan, s Setting, value SettingValue) {
	if current, exists := ValueOf(p, s); !exists || current == value {
		return
	}
	if s.ofBudget() {
		putBudgetValue(p, s, value)
		return
	}
	if s.Pool == "" {
		putQueueValue(p, s, value)
		return
	}
	allocation := p.AllocationsOf(s.Holder)[s.Pool].Clone()
	switch {
	case s.Kind == SettingWeight:
		allocation.Weight = int(value.Amount)
	case s.Kind == SettingCap:
		policy, _ := allocation.PolicyFor(s.User)
		policy.Max = policy.Max.Clone()
		policy.Max.Set(s.Resource, value.limit())
		allocation.Policies[s.User] = policy
	case value.Set:
		allocation.Column(domain.Column(s.Kind))[s.Resource] = value.Share
	default:
		delete(allocation.Column(domain.Column(s.Kind)), s.Resource)
	}
	p.PutAllocation(s.Holder, s.Pool, allocation)
}

func putQueueValue(p domain.Plan, s Setting, value SettingValue) {
	queue := p.Queues[s.Holder.Name].Clone()
	switch {
	case s.Kind == SettingQuota:
		queue.SetQuota(s.Resource, value.limit())
	case value.Set:
		queue.Members = append(queue.Members, s.User)
	default:
		queue.Members = slices.DeleteFunc(queue.Members, func(member string) bool { return member == s.User })
	}
	p.PutQueue(s.Holder.Name, queue)
}
