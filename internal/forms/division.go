package forms

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/timed"
)

// The actions of the form that divides a pool. Those that end in a colon are followed by what they are about.
const (
	ActionDraft    = "draft" // of typing
	ActionEvenly   = "evenly"
	ActionByUse    = "by-use"
	ActionMove     = "move"
	ActionJoin     = "join"
	ActionSearch   = "search"
	ActionLeave    = "leave:"
	ActionResource = "resource:"
	ActionPage     = "page:"
)

// The hidden fields that carry what was typed beyond the rows on the screen. Each is one field, however large the pool.
const (
	CarriedField = "carried"
	JoinedField  = "joined"
)

// Division is the form that divides a pool. Its settings have the field names of a time plan's,
// such as "set.a100.queue.vision.min.gpu". It holds only those that differ from what it was opened on.
type Division struct {
	Base
	// Resource, Search and Page choose the rows on the screen. Searched is what chose those that were posted.
	Resource string `schema:"resource"`
	Search   string `schema:"q"`
	Searched string `schema:"searched"`
	Page     int    `schema:"page"`

	// Within is the tenant under which the minimums are shared out.
	Within     string `schema:"within"`
	MoveAmount string `schema:"move_amount"`
	MoveFrom   string `schema:"move_from"`
	MoveTo     string `schema:"move_to"`
	Joining    string `schema:"joining"`

	// Note says what a button has filled in.
	Note string `schema:"-"`

	state  *domain.State
	access domain.Access
	typed  map[timed.Setting]string
	// joined are those who get an allocation, even if nothing is typed into it.
	joined map[domain.Holder]bool
	// unreadable is what was posted but has no field.
	unreadable domain.Problems
}

// EditDivision opens the form with what the user may see of a pool.
func EditDivision(state *domain.State, access domain.Access, pool string) *Division {
	return &Division{
		Base:  Base{Part: domain.Part{Pool: pool}, Version: access.DivisionVersion(pool), Opened: state.Cluster.Revision},
		state: state, access: access, typed: map[timed.Setting]string{}, joined: map[domain.Holder]bool{},
	}
}

// HolderKey names a tenant or queue in a field's value, as "queue/vision".
func HolderKey(h domain.Holder) string { return string(h.Kind) + "/" + h.Name }

func holderOf(key string) domain.Holder {
	kind, name, _ := strings.Cut(key, "/")
	return domain.Holder{Kind: domain.HolderKind(kind), Name: name}
}

// Read takes in a post or a query that was made on the form's own plan.
func (f *Division) Read(values url.Values) { f.ReadOver(values, f.state.Plan) }

// ReadOver takes in a post from a page that showed the given plan. A field that still holds what was shown was not typed.
func (f *Division) ReadOver(values url.Values, shown domain.Plan) {
	f.posted = values
	decode(f, values)
	fields := map[string]string{}
	for pair := range strings.FieldsSeq(values.Get(CarriedField)) {
		field, text, _ := strings.Cut(pair, "=")
		field, _ = url.QueryUnescape(field) // what the form did not write comes out empty
		fields[field], _ = url.QueryUnescape(text)
	}
	for field := range values {
		if strings.Contains(field, ".") { // one that is misspelt is refused, or a script would believe that it had set something
			fields[field] = values.Get(field)
		}
	}
	for _, field := range domain.SortedNames(fields) {
		switch s, ok := timed.ParseSettingField(field); {
		case !ok || s.Pool != f.Part.Pool:
			f.unreadable.Add("", "%s is not a field of this pool's division.", domain.Quote(field))
		case !f.access.Manages(s.Holder) && fields[field] == "":
		case f.access.Manages(s.Holder) && fields[field] == settingText(shown, s):
		case s.Kind != timed.SettingWeight && !slices.Contains(f.pool().Resources, s.Resource):
			f.unreadable.Add("", "Pool %s has no resource named %s.", domain.Quote(s.Pool), domain.Quote(string(s.Resource)))
		case f.admit(s.Holder):
			f.typed[s] = domain.TidyText(fields[field])
		}
	}
	for key := range strings.FieldsSeq(values.Get(JoinedField)) {
		f.admit(holderOf(key))
	}
	f.Resource = string(ChooseResource(f.pool(), f.Resource))
}

// ChooseResource returns the wanted resource if the pool has it, and otherwise the first that its nodes offer.
func ChooseResource(pool *domain.PoolCapacity, wanted string) domain.Resource {
	if slices.Contains(pool.Resources, domain.Resource(wanted)) {
		return domain.Resource(wanted)
	}
	return pool.Resources[max(slices.IndexFunc(pool.Resources, func(r domain.Resource) bool { return pool.Installed[r] > 0 }), 0)]
}

func (f *Division) pool() *domain.PoolCapacity { return f.state.Capacity.Pool(f.Part.Pool) }

// admit reports whether h can have a row, and gives it one if it is not in the pool yet.
func (f *Division) admit(h domain.Holder) bool {
	part := domain.Part{Holder: h, Pool: f.Part.Pool}
	switch err := f.access.ExpectManages(part); {
	case !h.IsQueue() && h.Kind != domain.KindTenant:
		f.unreadable.Add("", "%s is neither a tenant nor a queue.", domain.Quote(HolderKey(h)))
	case err != nil:
		f.unreadable.Add("", "%s", err)
	case f.state.Capacity.Allotment(part.Pool, h) != nil:
		return true
	case f.access.MayAdd(h, part.Pool):
		f.joined[h] = true
		return true
	default:
		f.unreadable.Add("", "Pool %s is not open to %s.", domain.Quote(part.Pool), h)
	}
	return false
}

// Navigate carries out an action that changes which rows there are. The page takes a new search as one, not as OK.
func (f *Division) Navigate() {
	verb, subject, _ := strings.Cut(f.Action, ":")
	switch verb + ":" {
	case ActionResource:
		f.Resource = string(ChooseResource(f.pool(), subject))
	case ActionPage:
		f.Page, _ = strconv.Atoi(subject) // what is no page is the first
	case ActionLeave:
		leaves := func(h domain.Holder) bool {
			return h == holderOf(subject) || !holderOf(subject).IsQueue() && f.state.Plan.Within(h, holderOf(subject).Name)
		}
		maps.DeleteFunc(f.joined, func(h domain.Holder, _ bool) bool { return leaves(h) })
		maps.DeleteFunc(f.typed, func(s timed.Setting, _ string) bool { return leaves(s.Holder) })
	}
	if f.Action == ActionJoin && f.admit(holderOf(f.Joining)) {
		f.Note = "Added a row for " + holderOf(f.Joining).String() + "."
	}
	if f.Search != f.Searched && f.posted.Has("searched") {
		if f.Page = 1; f.Action == ActionEnter {
			f.Action = ActionSearch
		}
	}
}

func settingText(plan domain.Plan, s timed.Setting) string {
	value, _ := timed.ValueOf(plan, s)
	return valueText(s, value)
}

func valueText(s timed.Setting, value timed.SettingValue) string {
	if !value.Set {
		return ""
	}
	return s.Resource.Input(value.Share) // a weight has no resource, and reads as a plain number
}

// Stored is what a setting's field holds before anything is typed.
func (f *Division) Stored(s timed.Setting) string { return settingText(f.state.Plan, s) }

// Text is what a setting's field holds.
func (f *Division) Text(s timed.Setting) string {
	if text, typed := f.typed[s]; typed {
		return text
	}
	return f.Stored(s)
}

// Typed lists the settings that were typed, by whose they are.
func (f *Division) Typed() []timed.Setting {
	return slices.SortedFunc(maps.Keys(f.typed), func(a, b timed.Setting) int {
		return cmp.Or(cmp.Compare(a.Holder.Name, b.Holder.Name), cmp.Compare(a.Holder.Kind, b.Holder.Kind), timed.CompareSettings(a, b))
	})
}

// Carried is the value of CarriedField. A field on the screen overrides its entry.
func (f *Division) Carried() string {
	var pairs []string
	for _, s := range f.Typed() {
		pairs = append(pairs, url.QueryEscape(s.Field())+"="+url.QueryEscape(f.typed[s]))
	}
	return strings.Join(pairs, " ")
}

// Joined is the value of JoinedField.
func (f *Division) Joined() string {
	var keys []string
	for h := range f.joined {
		keys = append(keys, HolderKey(h))
	}
	return strings.Join(domain.SortedSet(keys), " ")
}

// Change implements Form.
func (f *Division) Change() (domain.Change, domain.Problems) {
	problems := slices.Clone(f.unreadable)
	return f.division(&problems), problems
}

func (f *Division) division(problems *domain.Problems) domain.PoolDivision {
	changes := map[string]*domain.AllocationChange{}
	of := func(h domain.Holder) *domain.AllocationChange {
		if changes[HolderKey(h)] == nil {
			shares := map[domain.Column]map[domain.Resource]*domain.Share{domain.ColumnMin: {}, domain.ColumnMax: {}, domain.ColumnReserved: {}}
			changes[HolderKey(h)] = &domain.AllocationChange{Holder: h, Pool: f.Part.Pool, Shares: shares}
		}
		return changes[HolderKey(h)]
	}
	for h := range f.joined {
		of(h)
	}
	for _, s := range slices.SortedFunc(maps.Keys(f.typed), func(a, b timed.Setting) int { return cmp.Compare(a.Field(), b.Field()) }) {
		switch text, change := f.typed[s], of(s.Holder); {
		case s.Kind == timed.SettingWeight && text == "":
			change.Weight.Set = true
		case s.Kind == timed.SettingWeight:
			if weight, err := domain.ParseBetween(text, 1, domain.MaxWeight); problems.Check(s.Field(), settingLabel(s), err) {
				change.Weight = domain.Some(&weight)
			}
		case text == "":
			change.Shares[domain.Column(s.Kind)][s.Resource] = nil
		default:
			if share, err := s.Resource.ParseShare(text); problems.Check(s.Field(), settingLabel(s), err) {
				change.Shares[domain.Column(s.Kind)][s.Resource] = &share
			}
		}
	}
	division := domain.PoolDivision{Pool: f.Part.Pool}
	for _, key := range domain.SortedNames(changes) {
		division.Allocations = append(division.Allocations, *changes[key])
	}
	return division
}

func settingLabel(s timed.Setting) string { return s.Label() + " of " + s.Holder.String() }

// Draft returns the cluster as it would be with all that can be read of the form.
func (f *Division) Draft() *domain.State { return f.draft(f.state) }

func (f *Division) draft(base *domain.State) *domain.State {
	if len(f.typed)+len(f.joined) == 0 {
		return base
	}
	plan := base.Plan.Clone()
	_ = f.division(new(domain.Problems)).Apply(plan, base, f.access) // Read let through no resource that it could refuse
	return base.With(plan, base.Inventory)
}

// Check returns what cannot be read and the rules that the draft breaks, each at the field that can mend it.
func (f *Division) Check(draft *domain.State) domain.Problems {
	_, problems := f.Change()
	if draft == f.state {
		return problems
	}
	for _, v := range f.access.Violations(f.state, draft.Plan) {
		field := "set." + timed.AllocationKey(v.Part) + "." + v.Field
		if _, ok := timed.ParseSettingField(field); !ok || !f.access.Manages(v.Part.Holder) {
			problems.Add("", "%s", v.Message)
		} else if strings.Contains(v.Message, v.Part.Holder.String()) {
			problems.Add(field, "%s", v.Message)
		} else {
			problems.Add(field, "%s: %s", domain.Capitalise(v.Part.Holder.String()), v.Message)
		}
	}
	return problems
}

// Rebase prepares a stale form to be shown again, like the function Rebase.
func (f *Division) Rebase() {
	f.Version, f.Opened = f.access.DivisionVersion(f.Part.Pool), f.state.Cluster.Revision
	for _, s := range f.Typed() {
		if stored := f.Stored(s); stored != f.typed[s] {
			f.Conflicts = append(f.Conflicts, Conflict{strings.ReplaceAll(settingLabel(s), "`", ""), stored, f.typed[s]})
		}
	}
}
