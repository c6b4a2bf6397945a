// Package forms holds what people type into the plan's forms, as text, and
// turns it into typed changes. Field names are a public interface.
//
// A form opens with the stored values and then reads a post over them. Its
// change has only the fields that were posted, so one that is left out keeps its value.
package forms

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/gorilla/schema"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
)

// Versioned is a form that can go stale.
type Versioned interface {
	// Common returns what every form has.
	Common() *Base
	// Lines lists the fields as people read them, to compare two versions.
	Lines() []Line
}

// Form is a form that edits one part of a plan.
type Form interface {
	Versioned
	// Read takes in the fields that were posted.
	Read(values url.Values)
	// Change returns what the post asks for as far as it can be read, and the problems of the rest.
	Change() (domain.Change, domain.Problems)
}

// Base is what every form has.
type Base struct {
	Version string `schema:"version"`
	// Opened is the revision at which the form was opened, which tells what was typed from what was only shown.
	Opened int64 `schema:"opened"`
	// ShownGains is the GainsSubject that the page has shown a preview of. A script leaves it out, and needs none.
	ShownGains string `schema:"shown_gains"`
	// Action is the button that was pressed, if it was not OK.
	Action string `schema:"-"`
	// Reason says why, for the history.
	Reason string `schema:"reason"`
	// UserSearch narrows the form's list of users; UserSearched is what narrowed the one shown.
	UserSearch   string `schema:"user_search"`
	UserSearched string `schema:"user_searched"`

	// Part is what the form edits. New is set if that does not exist yet.
	Part      domain.Part     `schema:"-"`
	New       bool            `schema:"-"`
	Problems  domain.Problems `schema:"-"`
	Conflicts []Conflict      `schema:"-"`
	// Shown is the value of ShownField, in a form that has no Opened.
	Shown string `schema:"-"`
	// Unreviewed is set if the post asks for something that is saved only once its preview was shown.
	Unreviewed bool `schema:"-"`
	// Gains are the pools that the post would give to tenants above the part.
	Gains []domain.Part `schema:"-"`
	// Preview is what OK would do, once that was asked for.
	Preview *explain.Preview `schema:"-"`

	posted url.Values
}

// The actions that every form has.
const (
	ActionEnter   = "enter" // of the Enter key
	ActionPreview = "preview"
	ActionPlace   = "place" // of choosing a tenant
)

// TicketField is the hidden field by which a form that is sent again is known.
const TicketField = "ticket"

// AskedField is the hidden field with the version of what a button acts on. A script leaves it out.
const AskedField = "asked"

// KeptField is the hidden field in which a form that came back after a sign-in says where it was kept.
const KeptField = "kept"

// Action returns the button that a post pressed. Nothing else reads the field, so that all agree on whether the post saves.
func Action(values url.Values) string { return strings.Join(values["action"], "") }

// Substance returns a post without what tells only how it was sent: by Enter or OK, and from which tab or search.
func Substance(posted url.Values) url.Values {
	var base Base
	decode(&base, Tidy(posted))
	fields := maps.Clone(posted)
	if base.Saves() {
		for _, field := range []string{"action", "tab", "user_search", "user_searched"} {
			fields.Del(field)
		}
	}
	return fields
}

// EditsRows reports whether an action changes what OK would save, by taking a row out of the form or putting it back.
func EditsRows(action string) bool {
	return slices.ContainsFunc([]string{ActionClearPolicy, ActionRestorePolicy, ActionRemoveAllocation}, func(prefix string) bool {
		return strings.HasPrefix(action, prefix)
	})
}

func editing(plan domain.Plan, part domain.Part) Base {
	return Base{Part: part, Version: plan.Version(part)}
}

// Common returns b.
func (b *Base) Common() *Base { return b }

// Saves reports whether the post asks to save, rather than to show the form in another way.
func (b *Base) Saves() bool {
	return b.Action == "" || b.Action == ActionEnter && b.UserSearch == b.UserSearched
}

// Placed returns the pool that a new queue or tenant is shown with. Choosing a tenant drops a pool that it cannot have.
func (b *Base) Placed(by domain.Access, tenant, pool string) string {
	if offered := by.PoolsUnder(tenant); b.Action == ActionPlace && len(offered) > 0 && !slices.Contains(offered, pool) {
		return offered[0]
	}
	return pool
}

// GainsSubject stands for the gains.
func (b *Base) GainsSubject() string { return fmt.Sprint(b.Gains) }

// Line is one field as people read it.
type Line struct{ Label, Value string }

// Conflict is a field on which a stale form and the stored plan disagree.
type Conflict struct{ Label, Stored, Yours string }

// Rebase prepares a stale form to be shown again: it lists where the form
// differs from what is stored now, and lets a second OK overwrite that.
func Rebase(stale, stored Versioned) {
	var conflicts []Conflict
	row := func(label string) *Conflict {
		i := slices.IndexFunc(conflicts, func(c Conflict) bool { return c.Label == label })
		if i < 0 {
			i, conflicts = len(conflicts), append(conflicts, Conflict{Label: label})
		}
		return &conflicts[i]
	}
	for _, line := range stored.Lines() {
		row(line.Label).Stored = line.Value
	}
	for _, line := range stale.Lines() {
		row(line.Label).Yours = line.Value
	}
	stale.Common().Version, stale.Common().Opened = stored.Common().Version, stored.Common().Opened
	stale.Common().Conflicts = slices.DeleteFunc(conflicts, func(c Conflict) bool { return c.Stored == c.Yours })
}

var decoder = func() *schema.Decoder {
	d := schema.NewDecoder()
	d.IgnoreUnknownKeys(true)
	d.ZeroEmpty(true)
	return d
}()

// decode fills the fields of a form that were posted.
func decode(form any, values url.Values) {
	_ = decoder.Decode(form, values) // only Opened is not text, and keeps its value if it cannot be read
	if f, ok := form.(interface{ Common() *Base }); ok {
		f.Common().Action = Action(values)
	}
}

// Tidy returns the values without the spaces around them, and with a line break as one character.
func Tidy(values url.Values) url.Values {
	tidy := make(url.Values, len(values))
	for key, list := range values {
		for _, value := range list {
			tidy.Add(key, domain.TidyText(value))
		}
	}
	return tidy
}

// chosen returns the names that are ticked. A form always posts one empty
// name, so that ticking none differs from leaving the field out.
func chosen(names []string) []string {
	names = domain.SortedSet(names)
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// lines is chosen for names that may hold commas and spaces, as a directory's groups do. Each is on a line or in a field of its own.
func lines(values []string) (names []string) {
	for name := range strings.FieldsFuncSeq(strings.Join(values, "\n"), func(r rune) bool { return r == '\n' || r == '\r' }) {
		names = append(names, strings.TrimSpace(name))
	}
	return chosen(names)
}

// subject returns the name of what the form creates or edits. The field of an existing one is only shown.
func (b *Base) subject(problems *domain.Problems, thing, name, stored string) string {
	if b.New {
		return name
	}
	if name != stored {
		problems.Add("name", "A %s cannot be renamed, because the scheduler knows it by its name.", thing)
	}
	return stored
}

// typed is the value of a field, if that was posted.
func typed[T any](posted url.Values, field string, value T) domain.Optional[T] {
	return domain.Optional[T]{Value: value, Set: posted.Has(field)}
}

// picked is typed for a choice, which also keeps its value when it is posted blank.
func picked[T any](posted url.Values, field string, value T) domain.Optional[T] {
	return domain.Optional[T]{Value: value, Set: posted.Get(field) != ""}
}

// limitText writes a limit as a number of the unit, and no limit as nothing.
func limitText(limit domain.Limit, unit domain.Amount) string {
	if amount, ok := limit.Get(); ok {
		return amount.In(unit, 3).String()
	}
	return ""
}

// readLimit reads an optional limit. If the text cannot be read, it returns the stored limit.
func readLimit(problems *domain.Problems, field, label, text string, stored domain.Limit, parse func(string) (domain.Amount, error)) domain.Limit {
	if text == "" {
		return domain.Limit{}
	}
	amount, err := parse(text)
	if !problems.Check(field, label, err) {
		return stored
	}
	return domain.LimitOf(amount)
}

func wholeNumberOf(unit domain.Amount) func(string) (domain.Amount, error) {
	return func(text string) (domain.Amount, error) { return domain.ParseWhole(text, unit) }
}

func readDuration(problems *domain.Problems, field, label, text string) domain.Duration {
	d, err := domain.ParseDuration(text)
	problems.Check(field, label, err)
	return d
}

func readApplications(problems *domain.Problems, field, text string, stored domain.Limit) domain.Limit {
	return readLimit(problems, field, "Max applications", text, stored, func(text string) (domain.Amount, error) {
		n, err := domain.ParseBetween(text, 0, domain.MaxApplications)
		return domain.Amount(n), err
	})
}
