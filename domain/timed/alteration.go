package timed

import (
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
)

// Alteration is what a change of the plan did to a grant, or to the turn of a time plan.
type Alteration struct{ Before, After Temporary }

// Alterations compares the overlay with the one that a change of the plan made of it.
func (o Overlay) Alterations(after Overlay) (alterations []Alteration) {
	for _, is := range after.Active { // only the clock takes anything out of Active
		if is.Source.Budgets { // these follow from the ledger, and no rollback brings them back
			continue
		}
		was, existed := o.Find(is.Source)
		if !existed {
			was = is.withoutEffect()
		}
		if was.lapsed() != is.lapsed() || len(was.settingsNotIn(is))+len(is.settingsNotIn(was)) > 0 {
			alterations = append(alterations, Alteration{was, is})
		}
	}
	return alterations
}

// withoutEffect stands for t where it is not in force.
func (t Temporary) withoutEffect() Temporary {
	t.Overrides = nil
	if t.Source.Request != 0 {
		t.Until = t.From
	}
	return t
}

func (t Temporary) settingsNotIn(other Temporary) (settings []Setting) {
	for _, o := range t.Overrides {
		if !other.overrides(o.Setting) {
			settings = append(settings, o.Setting)
		}
	}
	return settings
}

// Differences words the alteration. They name no time plan, since it may be of a tenant above the reader's.
func (a Alteration) Differences() (differences []domain.Difference) {
	was, is := a.Before, a.After
	if is.Source.Request != 0 {
		return a.grantDifferences()
	}
	left, joined := was.settingsNotIn(is), is.settingsNotIn(was)
	for _, s := range slices.Concat(left, joined) {
		if slices.ContainsFunc(differences, func(d domain.Difference) bool { return d.Part == s.Part() }) {
			continue
		}
		elsewhere := func(other Setting) bool { return other.Part() != s.Part() }
		differences = append(differences, domain.Difference{
			Part: s.Part(), Kind: domain.Changed, Effect: domain.EffectTimePlan, Attachment: "the present turn of a time plan",
			Fields: temporaryValues(slices.DeleteFunc(slices.Clone(left), elsewhere), slices.DeleteFunc(slices.Clone(joined), elsewhere)),
		})
	}
	return differences
}

func (a Alteration) grantDifferences() []domain.Difference {
	was, is := a.Before, a.After
	switch {
	case was.lapsed() && is.lapsed():
		return nil
	case was.lapsed():
		was = was.withoutEffect()
	case is.lapsed():
		is = is.withoutEffect()
	}
	grant := is.String()
	if user := is.Membership.User; user != "" {
		grant += " to " + domain.Quote(user)
	}
	return []domain.Difference{{
		Part: is.Membership.Part(), Kind: domain.KindOfDifference(!was.lapsed(), !is.lapsed()),
		Effect: domain.EffectGrant, Attachment: grant,
		Fields: temporaryValues(was.settingsNotIn(is), is.settingsNotIn(was)),
	}}
}

func temporaryValues(left, joined []Setting) []domain.FieldChange {
	if len(left)+len(joined) == 0 {
		return nil
	}
	labels := func(settings []Setting) (labels []string) {
		for _, s := range settings {
			labels = append(labels, strings.ReplaceAll(s.Label(), "`", "")) // fields are plain text
		}
		return labels
	}
	return []domain.FieldChange{{Label: "Temporary values", Left: labels(left), Joined: labels(joined)}}
}
