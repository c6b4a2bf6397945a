package views

import (
	"slices"
	"strconv"

	"github.com/a-h/templ"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/timed"
	"github.com/allot-project/allot/internal/forms"
)

// DivisionData is a pool as it would be with what is typed into its form.
type DivisionData struct {
	Draft *domain.State
	Pool  *domain.PoolCapacity
	// All are the user's rows in the draft, and Rows those on the screen.
	All, Rows []AllocationRow
	// Absent are the tenants and queues that could be given a row.
	Absent []domain.Holder
	// Problems are those of the draft. They show as one types, whereas the form's own come from a button.
	Problems  domain.Problems
	Temporary []timed.TemporaryValue
}

// redrawn marks what the answer to each keystroke replaces. No field is among that, so nothing typed can be lost.
func redrawn(id string) templ.OrderedAttributes {
	return templ.OrderedAttributes{{Key: "id", Value: id}, {Key: "hx-swap-oob", Value: "innerHTML"}}
}

// rowID has no dot, which htmx would read as a class.
func rowID(h domain.Holder, part string) string { return part + "_" + string(h.Kind) + "_" + h.Name }

// settingsOf lists the fields of a row.
func settingsOf(row AllocationRow, r domain.Resource) []timed.Setting {
	part := domain.Part{Holder: row.Holder, Pool: row.Pool}
	return []timed.Setting{
		timed.ColumnSetting(domain.ColumnMin, part, r), timed.ColumnSetting(domain.ColumnReserved, part, r),
		timed.ColumnSetting(domain.ColumnMax, part, r), timed.WeightOf(part),
	}
}

func columnLabel(s timed.Setting) string {
	return either(s.Kind == timed.SettingWeight, "Weight", domain.Column(s.Kind).Label())
}

func blankSetting(s timed.Setting) string {
	switch {
	case s.Kind == timed.SettingWeight:
		return "Auto"
	case s.Kind != timed.SettingKind(domain.ColumnMax) && (s.Resource == domain.CPU || s.Resource == domain.Memory):
		return "Implied"
	default:
		return blankMeans(domain.Column(s.Kind), s.Resource)
	}
}

// beside stands under a field: its other spelling, or the weight that a blank comes to.
func beside(row AllocationRow, s timed.Setting, text string) string {
	if s.Kind == timed.SettingWeight {
		return either(text == "", strconv.Itoa(row.Weight), "")
	}
	return otherSpelling(row.Allotment, domain.Column(s.Kind), s.Resource, text)
}

func (d DivisionData) isTemporary(s timed.Setting) bool {
	return slices.ContainsFunc(d.Temporary, func(v timed.TemporaryValue) bool { return v.Setting == s })
}

// shows reports whether a field is on the screen.
func (d DivisionData) shows(name string, r domain.Resource) bool {
	s, isSetting := timed.ParseSettingField(name)
	if !isSetting {
		return slices.Contains([]string{"within", "move_amount", "move_from", "move_to", "reason"}, name)
	}
	return (s.Resource == r || s.Resource == "") && slices.ContainsFunc(d.Rows, func(row AllocationRow) bool { return row.Holder == s.Holder })
}

// summarised returns the form's common part with no link from its summary to a field that is not on the screen.
func (d DivisionData) summarised(f *forms.Division) *forms.Base {
	base := f.Base
	base.Problems = slices.Clone(f.Problems)
	for i, problem := range base.Problems {
		if !d.shows(problem.Field, domain.Resource(f.Resource)) {
			base.Problems[i].Field = ""
		}
	}
	return &base
}

// elsewhere lists the draft's problems that stand neither beside a field nor in the summary.
func (d DivisionData) elsewhere(f *forms.Division) (texts []string) {
	const most = 5
	for _, problem := range d.Problems {
		if len(texts) < most && !d.shows(problem.Field, domain.Resource(f.Resource)) && !slices.Contains(f.Problems, problem) {
			texts = append(texts, problem.Message)
		}
	}
	return texts
}

// movable lists those whom an amount can be moved between, in the order of the tree.
func (d DivisionData) movable(access domain.Access) []option {
	var holders []domain.Holder
	for _, row := range d.All {
		if access.Manages(row.Holder) {
			holders = append(holders, row.Holder)
		}
	}
	return append([]option{{"", "Choose"}}, holderOptions(holders)...)
}

// divisible lists the tenants that have anything under them.
func (d DivisionData) divisible(access domain.Access) (list []option) {
	for a := range d.Pool.Root.All() {
		if len(a.Children) > 0 && access.Oversees(a.Holder) {
			list = append(list, option{a.Holder.Name, either(a.Parent == nil, "Whole pool", "tenant "+a.Holder.Name)})
		}
	}
	return list
}

// typedOf counts the fields of a resource that were changed.
func typedOf(f *forms.Division, r domain.Resource) int {
	return len(domain.Keep(f.Typed(), func(s timed.Setting) bool { return s.Resource == r }))
}

// effect is what a draft does to one row.
type effect struct {
	before, after gauge
}

func effectOn(s Scope, d DivisionData, row AllocationRow, r domain.Resource) effect {
	e := effect{after: gaugeOf(d.Draft.Uses, r, row.Allotment)}
	if stored := s.Capacity.Allotment(row.Pool, row.Holder); stored != nil {
		e.before = gaugeOf(s.Uses, r, stored)
	}
	return e
}

// exposed is the use that was guaranteed and no longer would be, so that others could take it back.
func (e effect) exposed() domain.Amount {
	return min(e.after.used, e.before.minimum).Minus(e.after.minimum)
}
