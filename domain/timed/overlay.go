package timed

import (
	"cmp"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// Overlay records which settings of a plan are changed for a time, by what, and
// what they go back to. The plan itself always holds what is in force, so
// nothing else need know of this. Its JSON form is stored beside the plan.
//
// A setting's value is its lasting one, replaced by that of the time plan
// with the highest priority, plus what each grant adds. An edit of the setting
// beats them all: see KeepEdits.
type Overlay struct {
	// Active is in the order in which the values are worked out.
	Active    []Temporary     `json:"active,omitempty"`
	Displaced []displacement  `json:"displaced,omitempty"`
	Copies    []policyCopy    `json:"copies,omitempty"`
	Refusals  []SwitchRefusal `json:"refusals,omitempty"`
}

// TemporarySource is the time plan or the request that a Temporary comes from, or the spent budgets. One field is set.
type TemporarySource struct {
	TimePlan int64 `json:"timePlan,omitempty"`
	Request  int64 `json:"request,omitempty"`
	Budgets  bool  `json:"budgets,omitempty"`
}

// Temporary is a set of changes that are in force for an interval: one
// turn of a time plan, or the grant of a request.
type Temporary struct {
	Source TemporarySource `json:"source"`
	domain.Interval
	// Since is the first revision during which it was in force.
	Since int64 `json:"since,omitempty"`
	// Name, Priority and Version are those of a time plan.
	Name      string     `json:"name,omitempty"`
	Priority  int        `json:"priority,omitempty"`
	Version   int64      `json:"version,omitempty"`
	Overrides []Override `json:"overrides,omitempty"`
	// Membership is that of a grant's user in its queue. The grant lasts no longer.
	// The grant of a budget has its own setting here, since it is not for its user alone.
	Membership Setting `json:"membership,omitzero"`
	// Edited are the settings that it gave up, because someone changed them.
	Edited []Setting `json:"edited,omitempty"`
}

// Override changes one setting: by Extra if that is not zero, and else to Value.
type Override struct {
	Setting Setting       `json:"setting"`
	Value   SettingValue  `json:"value,omitzero"`
	Extra   domain.Amount `json:"extra,omitempty"`
	// Base is the tenant's ceiling over a maximum: what a percentage is taken of, and the most that Extra raises it to.
	Base domain.Amount `json:"base,omitempty"`
}

func (o Override) over(under SettingValue) SettingValue {
	if o.Extra == 0 {
		return o.Value
	}
	amount := under.Of(o.Base)
	raised := min(amount.Plus(o.Extra), cmp.Or(o.Base, domain.MaxAmount))
	if !under.Set || raised <= amount {
		return under
	}
	return limitValue(domain.LimitOf(raised))
}

// displacement is a setting that is overridden. Written is what the overlay last put there.
type displacement struct {
	Setting Setting      `json:"setting"`
	Lasting SettingValue `json:"standing"`
	Written SettingValue `json:"written"`
}

// policyCopy is a policy that a user has only to carry raised caps, as it was before they were raised.
type policyCopy struct {
	// Owner is a cap without a resource.
	Owner  Setting           `json:"owner"`
	Policy domain.UserPolicy `json:"policy"`
}

func ownerOf(s Setting) Setting {
	s.Resource = ""
	return s
}

// Clone returns an overlay that can be changed without touching o.
func (o Overlay) Clone() Overlay {
	o = Overlay{slices.Clone(o.Active), slices.Clone(o.Displaced), slices.Clone(o.Copies), slices.Clone(o.Refusals)}
	for i, t := range o.Active {
		o.Active[i].Overrides, o.Active[i].Edited = slices.Clone(t.Overrides), slices.Clone(t.Edited)
	}
	return o
}

// Find returns what a source has in force.
func (o Overlay) Find(source TemporarySource) (Temporary, bool) {
	for _, t := range o.Active {
		if t.Source == source {
			return t, true
		}
	}
	return Temporary{}, false
}

// LastingValue returns what a setting goes back to, and whether it is overridden.
func (o Overlay) LastingValue(s Setting) (SettingValue, bool) {
	for _, d := range o.Displaced {
		if d.Setting == s {
			return d.Lasting, true
		}
	}
	return SettingValue{}, false
}

// EndOf returns when t ends. A grant of quota ends with its user's access, if that is sooner.
func (o Overlay) EndOf(t Temporary) time.Time {
	if lasting, displaced := o.LastingValue(t.Membership); !displaced || lasting.Set {
		return t.Until
	}
	var accessEnd time.Time
	for _, other := range o.Active {
		if other.overrides(t.Membership) && other.Until.After(accessEnd) {
			accessEnd = other.Until
		}
	}
	return slices.MinFunc([]time.Time{t.Until, accessEnd}, time.Time.Compare)
}

// GrantEnds returns when each grant ends, by its request. It leaves out those whose user has left the queue.
func (o Overlay) GrantEnds() map[int64]time.Time {
	ends := map[int64]time.Time{}
	for _, t := range o.Active {
		if t.Source.Request != 0 && !t.lapsed() {
			ends[t.Source.Request] = o.EndOf(t)
		}
	}
	return ends
}

// Stamp notes the revision in what has just begun.
func (o *Overlay) Stamp(revision int64) {
	for i, t := range o.Active {
		o.Active[i].Since = cmp.Or(t.Since, revision)
	}
}

// Begin puts t in force, in place of what its source had in force. It edits the plan.
func (o *Overlay) Begin(plan domain.Plan, t Temporary) {
	o.put(t)
	for _, override := range t.Overrides {
		o.displace(plan, override.Setting)
	}
	o.write(plan)
}

func (o *Overlay) put(t Temporary) {
	o.remove(t.Source)
	t.Overrides = slices.Clone(t.Overrides)
	o.Active = append(o.Active, t)
	slices.SortFunc(o.Active, func(a, b Temporary) int {
		return cmp.Or(cmp.Compare(a.Source.Request, b.Source.Request), cmp.Compare(a.Priority, b.Priority), cmp.Compare(a.Source.TimePlan, b.Source.TimePlan))
	})
}

// End takes back what a source has in force. It edits the plan.
func (o *Overlay) End(plan domain.Plan, source TemporarySource) {
	o.remove(source)
	o.write(plan)
}

// Shorten makes a source's changes due to end.
func (o *Overlay) Shorten(source TemporarySource, now time.Time) {
	for i, t := range o.Active {
		if t.Source == source && t.Until.After(now) {
			o.Active[i].Until = now
		}
	}
}

// release takes back one of a source's overrides.
func (o *Overlay) release(plan domain.Plan, source TemporarySource, s Setting) {
	for i := range o.Active {
		if o.Active[i].Source == source {
			o.Active[i].drop(s)
		}
	}
	o.write(plan)
}

func (o *Overlay) remove(source TemporarySource) {
	o.Active = slices.DeleteFunc(o.Active, func(t Temporary) bool { return t.Source == source })
}

func (t Temporary) overrides(s Setting) bool {
	return slices.ContainsFunc(t.Overrides, func(o Override) bool { return o.Setting == s })
}

// lapsed reports whether t is a grant whose user has left the queue.
func (t Temporary) lapsed() bool { return t.Source.Request != 0 && !t.Until.After(t.From) }

// drop reports whether t had an override of the setting.
func (t *Temporary) drop(s Setting) bool {
	had := len(t.Overrides)
	t.Overrides = slices.DeleteFunc(t.Overrides, func(o Override) bool { return o.Setting == s })
	return len(t.Overrides) < had
}

// KeepEdits gives up each setting that was edited or deleted since the overlay
// wrote it. Its new value is the lasting one: nothing now in force changes it again.
// The grants of those who have left their queue become due to end.
func (o *Overlay) KeepEdits(plan domain.Plan) {
	for _, d := range slices.Clone(o.Displaced) {
		if value, exists := ValueOf(plan, d.Setting); !exists || value != d.Written {
			o.giveUp(d.Setting)
		}
	}
	o.Copies = slices.DeleteFunc(o.Copies, func(c policyCopy) bool { return !o.raises(c.Owner) })
	for i, t := range o.Active {
		if member, _ := ValueOf(plan, t.Membership); t.Source.Request != 0 && !member.Set {
			o.Active[i].Until = t.From
		}
	}
}

func (o *Overlay) giveUp(s Setting) {
	o.Displaced = slices.DeleteFunc(o.Displaced, func(d displacement) bool { return d.Setting == s })
	for i := range o.Active {
		if t := &o.Active[i]; t.drop(s) {
			t.Edited = append(t.Edited, s)
		}
	}
}

func (o Overlay) raises(owner Setting) bool {
	return slices.ContainsFunc(o.Displaced, func(d displacement) bool { return ownerOf(d.Setting) == owner })
}

// displace notes a setting's lasting value, before it is first overridden.
func (o *Overlay) displace(plan domain.Plan, s Setting) {
	if _, noted := o.LastingValue(s); noted {
		return
	}
	if policy, own := plan.AllocationsOf(s.Holder)[s.Pool].PolicyFor(s.User); s.Kind == SettingCap && !own && !o.raises(ownerOf(s)) {
		policy.Max = policy.Max.Clone()
		o.Copies = append(o.Copies, policyCopy{ownerOf(s), policy})
	}
	value, _ := ValueOf(plan, s)
	o.Displaced = append(o.Displaced, displacement{Setting: s, Lasting: value, Written: value})
}

// write brings the plan in line with Active, and forgets the settings that are back to their lasting values.
func (o *Overlay) write(plan domain.Plan) {
	overrides := map[Setting][]Override{}
	for _, t := range o.Active {
		for _, override := range t.Overrides {
			overrides[override.Setting] = append(overrides[override.Setting], override)
		}
	}
	for i, d := range o.Displaced {
		value := d.Lasting
		for _, override := range overrides[d.Setting] {
			value = override.over(value)
		}
		putValue(plan, d.Setting, value)
		o.Displaced[i].Written = value
	}
	o.Displaced = slices.DeleteFunc(o.Displaced, func(d displacement) bool { return overrides[d.Setting] == nil })

	for _, c := range o.Copies {
		policies := plan.AllocationsOf(c.Owner.Holder)[c.Owner.Pool].Policies
		if !o.raises(c.Owner) && policies[c.Owner.User].Same(c.Policy) {
			delete(policies, c.Owner.User)
		}
	}
	o.KeepEdits(plan) // a membership that ends takes the member's caps with it
}

// RefusalToEnd is the error for a source that is still in force after it was told to end, or nil.
func (o Overlay) RefusalToEnd(source TemporarySource) error {
	for _, refusal := range o.RefusalsOf(source) {
		if refusal.Ends {
			return domain.Refuse(domain.ErrInUse, "It is in force, and the rules do not let its values go back. %s", refusal.Reason)
		}
	}
	return nil
}
