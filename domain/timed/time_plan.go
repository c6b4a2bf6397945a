package timed

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
)

// Limits on time plans.
const (
	MaxTimePlans           = 100  // in one cluster
	MaxTimePlanAllocations = 50   // in one time plan
	MaxTimePlanValues      = 1000 // the same

	// maxCombinations bounds how many overlaps with other time plans are checked at a save.
	maxCombinations = 24
)

// TimePlan gives some allocations other values at certain times of the week.
// Its JSON form is stored with the revision that deletes its tenant.
type TimePlan struct {
	ID int64 `json:"id"`
	// Version rises with each save.
	Version int64  `json:"version"`
	Name    string `json:"name"`
	Remarks string `json:"remarks,omitempty"`
	// Tenant is the lowest one that has all the allocations below it. The time
	// plan is for those who divide that tenant, and changes nothing outside it.
	Tenant   string   `json:"tenant"`
	Schedule Schedule `json:"schedule"`
	// Priority decides where two time plans set the same field at once. Among equals the newer wins.
	Priority  int        `json:"priority,omitempty"`
	Paused    bool       `json:"paused,omitempty"`
	Overrides []Override `json:"overrides"`
	// ZoneUnknown is set if the stored time zone cannot be loaded. The time plan then counts as paused.
	ZoneUnknown bool `json:"-"`
}

// NewTimePlan returns one for weekday nights, in the zone of the first of the others or else in the cluster's.
func NewTimePlan(others []TimePlan, calendar domain.Calendar) TimePlan {
	const hour = 60
	p := TimePlan{Schedule: Schedule{Zone: calendar.Zone(), Days: Weekdays()[:5], Start: 20 * hour, End: 7 * hour}}
	if len(others) > 0 && !others[0].ZoneUnknown {
		p.Schedule.Zone = others[0].Schedule.Zone
	}
	return p
}

// Source names the time plan in an Overlay.
func (p TimePlan) Source() TemporarySource { return TemporarySource{TimePlan: p.ID} }

// Turn returns the time plan's present turn or, failing that, its next.
func (p TimePlan) Turn(now time.Time) Temporary {
	return Temporary{Source: p.Source(), Interval: p.Schedule.Next(now), Name: p.Name, Priority: p.Priority, Version: p.Version, Overrides: p.Overrides}
}

// Parts returns the allocations that the time plan changes, in the order of its overrides.
func (p TimePlan) Parts() []domain.Part {
	var parts []domain.Part
	for _, override := range p.Overrides {
		if part := override.Setting.Part(); !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return parts
}

// Reaches reports whether an allocation still exists, and lies below the time plan's tenant.
func (p TimePlan) Reaches(plan domain.Plan, part domain.Part) bool {
	_, exists := plan.AllocationsOf(part.Holder)[part.Pool]
	return exists && plan.Within(domain.TenantHolder(plan.Parent(part.Holder)), p.Tenant)
}

// Applicable leaves out the overrides of allocations that were deleted or moved away.
func (p TimePlan) Applicable(plan domain.Plan) []Override {
	return slices.DeleteFunc(slices.Clone(p.Overrides), func(o Override) bool { return !p.Reaches(plan, o.Setting.Part()) })
}

// WithTimePlans returns a lasting plan as it is while the time plans are in force.
func WithTimePlans(p domain.Plan, timePlans ...TimePlan) domain.Plan {
	var overlay Overlay
	p = p.Clone()
	for _, t := range timePlans {
		overlay.Begin(p, Temporary{Source: t.Source(), Priority: t.Priority, Overrides: t.Applicable(p)})
	}
	return p
}

// Among returns the time plan as it is to be stored among the cluster's, and what the rules hold against it.
// It is new if it has no ID. If it has a Version, the stored one must have the same.
func (p TimePlan) Among(stored []TimePlan, lasting *domain.State, access domain.Access, now time.Time) (TimePlan, domain.Problems, error) {
	if p.ID != 0 {
		old, err := FindTimePlan(access, stored, p.ID)
		if err != nil {
			return p, nil, err
		}
		if p.Version != 0 && p.Version != old.Version {
			return p, nil, domain.Refuse(domain.ErrStale, "Someone changed this after you opened the form.")
		}
		if p.pauses(old) { // whatever has become of the plan, it must be possible to stop a time plan
			p.Tenant = old.Tenant
			return p, p.checkFields(nil), nil
		}
	}
	if len(p.Overrides) > MaxTimePlanValues {
		return p, domain.Problems{{Field: "allocations", Message: fmt.Sprintf("A time plan can have at most %d values.", MaxTimePlanValues)}}, nil
	}
	p.Tenant = lasting.Plan.TenantAbove(p.Parts())
	others := slices.DeleteFunc(slices.Clone(stored), func(other TimePlan) bool { return other.ID == p.ID })
	return p, p.Check(lasting, access, others, now), nil
}

// pauses reports whether p is paused, and has the name and the values of its stored version.
func (p TimePlan) pauses(old TimePlan) bool {
	isNew := func(o Override) bool { return !slices.Contains(old.Overrides, o) }
	return p.Paused && p.Name == old.Name && len(p.Overrides) == len(old.Overrides) && !slices.ContainsFunc(p.Overrides, isNew)
}

// checkFields judges all but the overrides. Names are unique within a tenant, since those who divide one see no other's.
func (p TimePlan) checkFields(others []TimePlan) (problems domain.Problems) {
	problems.Check("name", "Name", domain.CheckName(p.Name))
	if slices.ContainsFunc(others, func(other TimePlan) bool { return other.Name == p.Name && other.Tenant == p.Tenant }) {
		problems.Add("name", "There is already a time plan with this name.")
	}
	problems.Check("remarks", "Remarks", domain.CheckRemarks(p.Remarks))
	if p.Priority < 0 || p.Priority > domain.MaxPriority {
		problems.Add("priority", "Priority must be from 0 to %d.", domain.MaxPriority)
	}
	p.Schedule.check(&problems)
	return problems
}

// Check judges a time plan that is about to be saved beside the cluster's others.
// lasting is the state with nothing temporary in it. The rules run on the plan
// as it will be during the coming week's turns, overlaps with the others included.
func (p TimePlan) Check(lasting *domain.State, access domain.Access, others []TimePlan, now time.Time) domain.Problems {
	if !access.Divides(p.Tenant) { // it is refused below, and a clash of names would tell of another's time plan
		others = nil
	}
	problems := p.checkFields(others)
	if len(others) >= MaxTimePlans {
		problems.Add("", "A cluster can have at most %d time plans. Delete one first.", MaxTimePlans)
	}
	if usable := p.checkValues(&problems, lasting); !p.checkParts(&problems, lasting.Plan, access) || !usable {
		return problems
	}

	for _, overlap := range p.overlaps(others, now) {
		if broken := p.checkRules(lasting, overlap.with); len(broken) > 0 {
			for _, problem := range broken {
				problems.Add(problem.Field, "%s%s", problem.Message, overlap.describe(access))
			}
			break
		}
	}
	return problems
}

// checkValues reports whether each override is one that an allocation could have.
func (p TimePlan) checkValues(problems *domain.Problems, lasting *domain.State) bool {
	found := len(*problems)
	for _, o := range p.Overrides {
		if s := o.Setting; s.Kind != SettingWeight {
			lasting.CheckOffered(problems, s.Field(), s.Resource)
		} else if o.Value.Set {
			problems.Check(s.Field(), s.Label(), domain.CheckWeight(int(o.Value.Amount)))
		}
	}
	return len(*problems) == found
}

// checkParts reports whether the overrides can be put to the rules.
func (p TimePlan) checkParts(problems *domain.Problems, plan domain.Plan, access domain.Access) bool {
	parts := p.Parts()
	for _, part := range parts {
		if _, exists := plan.AllocationsOf(part.Holder)[part.Pool]; !exists || !access.Manages(part.Holder) {
			problems.Add("allocations", "There is no allocation of %s in pool %s that you can change. Remove it from the time plan.", part.Holder, domain.Quote(part.Pool))
		}
	}
	switch {
	case len(parts) == 0:
		problems.Add("allocations", "Add an allocation, and enter at least one value that differs while the time plan is in force.")
	case len(parts) > MaxTimePlanAllocations:
		problems.Add("allocations", "A time plan can change at most %d allocations.", MaxTimePlanAllocations)
	case !access.Divides(p.Tenant):
		problems.Add("allocations", "These allocations lie under different tenants of yours. Make a time plan for each.")
	}
	return problems.Of("allocations") == ""
}

// overlap is a set of other time plans that are in force at some moment of a turn.
type overlap struct {
	at   time.Time
	with []TimePlan
}

func (o overlap) describe(access domain.Access) string {
	if len(o.with) == 0 {
		return ""
	}
	var names []string
	for _, other := range o.with {
		if access.Divides(other.Tenant) {
			names = append(names, other.Name)
		}
	}
	with := "another time plan"
	if len(names) > 0 {
		with = domain.ListNames(names)
	}
	return fmt.Sprintf(" This is from %s, in the overlap with %s.", o.at.Format("Monday 15:04"), with)
}

// overlaps returns each set of others that p meets in the coming week, the smallest first.
func (p TimePlan) overlaps(others []TimePlan, now time.Time) []overlap {
	if p.Paused || len(p.Schedule.Days) == 0 {
		return []overlap{{}}
	}
	var found []overlap
	for at, horizon := now, now.AddDate(0, 0, daysInWeek+1); at.Before(horizon); {
		here, next := overlap{at: at.In(p.Schedule.Zone)}, nextSwitch(p.Schedule.Next(at), at)
		for _, other := range others {
			if interval := other.Schedule.Next(at); !other.Paused {
				if interval.Covers(at) {
					here.with = append(here.with, other)
				}
				next = slices.MinFunc([]time.Time{next, nextSwitch(interval, at)}, time.Time.Compare)
			}
		}
		seen := slices.ContainsFunc(found, func(o overlap) bool {
			return slices.EqualFunc(o.with, here.with, func(a, b TimePlan) bool { return a.ID == b.ID })
		})
		if !seen && p.Schedule.Next(at).Covers(at) {
			found = append(found, here)
		}
		at = next
	}
	if len(found) == 0 { // the clocks skip this week's window
		return []overlap{{}}
	}
	slices.SortStableFunc(found, func(a, b overlap) int { return cmp.Compare(len(a.with), len(b.with)) })
	return found[:min(len(found), maxCombinations)]
}

func nextSwitch(s domain.Interval, now time.Time) time.Time {
	if s.Covers(now) {
		return s.Until
	}
	return s.From
}

// checkRules returns what p breaks while the others are in force, each problem at the field that causes it.
func (p TimePlan) checkRules(lasting *domain.State, others []TimePlan) domain.Problems {
	before := lasting
	if len(others) > 0 {
		before = domain.NewState(lasting.Cluster, WithTimePlans(lasting.Plan, others...), lasting.Inventory, nil)
	}
	brokenBy := func(overrides []Override) domain.Problems {
		candidate := p
		candidate.ID, candidate.Overrides = cmp.Or(p.ID, math.MaxInt64), overrides // one without an ID is the newest
		problems, _ := errors.AsType[domain.Problems](domain.Check(before, WithTimePlans(lasting.Plan, append(slices.Clip(others), candidate)...), nil))
		return problems
	}

	// The rules name a field but not its allocation: it is the one without which the problem goes away.
	blame := func(problem domain.Problem) string {
		for i, override := range p.Overrides {
			if override.Setting.ownField() == problem.Field && !slices.Contains(brokenBy(slices.Delete(slices.Clone(p.Overrides), i, i+1)), problem) {
				return override.Setting.Field()
			}
		}
		return ""
	}
	problems := brokenBy(p.Overrides)
	for i, problem := range problems {
		problems[i].Field = blame(problem)
	}
	return problems
}

// Preview is what a turn of the time plan does to the lasting state, as far as the reader may know.
func (p TimePlan) Preview(lasting *domain.State, reader domain.User) *explain.Preview {
	return explain.NewPreview(lasting, lasting.With(WithTimePlans(lasting.Plan, p), lasting.Inventory), reader)
}

// FindTimePlan returns the time plan with this ID, if it is the user's to see and change.
func FindTimePlan(a domain.Access, timePlans []TimePlan, id int64) (TimePlan, error) {
	for _, p := range timePlans {
		if p.ID == id && a.Divides(p.Tenant) {
			return p, nil
		}
	}
	return TimePlan{}, domain.Refuse(domain.ErrNotFound, "There is no such time plan.")
}
