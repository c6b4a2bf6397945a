package handlers

import (
	"errors"
	"net/http"

	"github.com/a-h/templ"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/internal/forms"
)

// PlanForm shows and saves one kind of form that edits a plan.
type PlanForm[F forms.Form] struct {
	// create returns the form for something new, where the address names no part. edit returns it with the part's stored values.
	create func(c *Call) F
	edit   func(state *domain.State, part domain.Part) F
	// refresh keeps only what was typed in a stale form.
	refresh func(stale, opened, stored F)
	page    func(c *Call, form F) (templ.Component, error)
}

func (p PlanForm[F]) open(c *Call) (form F, err error) {
	part := c.part()
	if part == (domain.Part{}) {
		return p.create(c), nil
	}
	if err := c.Access.ExpectManages(part); err != nil {
		return form, err
	}
	form = p.edit(c.State, part)
	form.Common().Opened = c.Cluster.Revision
	return form, nil
}

// Show answers a GET. The query can fill in fields.
func (p PlanForm[F]) Show(c *Call) error {
	form, err := p.open(c)
	if err != nil {
		return err
	}
	form.Read(c.query())
	return p.render(c, http.StatusOK, form)
}

// Submit answers a POST: it saves the form, previews it, or shows it again.
func (p PlanForm[F]) Submit(c *Call) error {
	form, err := p.open(c)
	if err != nil {
		return err
	}
	form.Read(c.posted())
	base := form.Common()
	preview := base.Action == forms.ActionPreview || base.Saves() && base.Unreviewed
	if !preview && !base.Saves() {
		return p.render(c, http.StatusOK, form)
	}

	change, unreadable := form.Change()
	options := app.Options{
		Reason: base.Reason, Preview: preview, Unreadable: unreadable, Shown: c.shownEffects(), Expect: domain.ExpectVersion(c.posted().Get("version")),
	}
	options.AcceptGains = func(gained []domain.Part) error {
		if base.Gains = gained; len(gained) > 0 && !options.Preview && c.posted().Has("shown_gains") && base.ShownGains != base.GainsSubject() {
			return errUnreviewed
		}
		return nil
	}
	outcome, err := c.App.Edit(c.ctx(), c.Scope, change, options)
	status := http.StatusOK
	if unseen := errors.Is(err, domain.ErrUnseenEffects); unseen || errors.Is(err, errUnreviewed) {
		if options.Preview, base.Unreviewed = true, !unseen; unseen {
			status = http.StatusConflict
			base.Problems.Add("", "%s Nothing was saved; the preview below is current.", err)
		}
		outcome, err = c.App.Edit(c.ctx(), c.Scope, change, options)
	}
	switch {
	case errors.Is(err, domain.ErrStale):
		return p.conflict(c, form, err)
	case err != nil:
		return p.refuse(c, form, err)
	case options.Preview:
		if base.Preview, err = c.App.Explain(c.ctx(), c.Scope, outcome); err != nil {
			return err
		}
		return p.render(c, status, form)
	}
	next := change.Part()
	if next.Pool != "" {
		next.Holder = domain.Holder{} // an allocation is shown in its pool
	}
	return c.done(c.at().Part(next), outcome.Summary+".")
}

var errUnreviewed = errors.New("the change is saved only once its preview was shown")

var errSwitched = domain.Refuse(domain.ErrStale, "A time plan, a budget or the end of a grant changed this after you opened the form.")

// conflict shows a stale form beside what is stored now.
func (p PlanForm[F]) conflict(c *Call, form F, cause error) error {
	if err := c.reload(); err != nil {
		return err
	}
	stored, err := p.open(c)
	if err != nil {
		return err
	}
	last, err := c.App.LastChange(c.ctx(), c.Scope, form.Common().Part.Holder)
	if err != nil {
		return err
	}
	if last.Author == domain.ClockAuthor {
		cause = errSwitched
	}
	if err := p.keepTyped(c, form, stored); err != nil {
		return err
	}
	forms.Rebase(form, stored)
	form.Common().Problems.Add("", "%s Nothing was saved.", cause)
	return p.render(c, http.StatusConflict, form)
}

// keepTyped refreshes a stale form, if it says truly what it was opened on. A script's post need not.
func (p PlanForm[F]) keepTyped(c *Call, form, stored F) error {
	base := form.Common()
	if base.Opened <= 0 || base.Opened >= c.Cluster.Revision {
		return nil
	}
	then, err := c.App.StateAt(c.ctx(), c.Scope, base.Opened)
	if err != nil {
		return err
	}
	if then.Plan.Version(base.Part) == base.Version && (base.Part.Pool == "" || then.Plan.HasPool(base.Part.Pool)) {
		p.refresh(form, p.edit(then, base.Part), stored)
	}
	return nil
}

func (p PlanForm[F]) refuse(c *Call, form F, cause error) error {
	if errors.Is(cause, domain.ErrInUse) || errors.Is(cause, domain.ErrForbidden) {
		status, _, text := describe(cause)
		form.Common().Problems.Add("", "%s", text)
		return p.render(c, status, form)
	}
	problems, err := problemsIn(cause)
	if err != nil {
		return err
	}
	form.Common().Problems = forms.InFieldOrder(form, problems)
	return p.render(c, http.StatusUnprocessableEntity, form)
}

func (p PlanForm[F]) render(c *Call, status int, form F) error {
	page, err := p.page(c, form)
	if err != nil {
		return err
	}
	return c.render(status, page)
}
