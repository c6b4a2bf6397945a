package handlers

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/timed"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/internal/forms"
	"github.com/allot-project/allot/internal/paths"
	"github.com/allot-project/allot/views"
)

// ShowDivision shows the form that divides a pool. The query can fill in fields.
func ShowDivision(c *Call) error {
	if err := c.Access.ExpectSeesPool(c.param("pool")); err != nil {
		return err
	}
	f := forms.EditDivision(c.State, c.Access, c.param("pool"))
	f.Read(c.query())
	return c.renderDivision(http.StatusOK, f)
}

// Divide saves a pool's division, previews it, or shows it again with what a button has filled in.
func Divide(c *Call) error {
	f, stale, err := c.readDivision()
	switch {
	case err != nil:
		return err
	case f.Action == forms.ActionDraft: // it redraws no field, so a stale form stays stale
		return c.renderDivision(http.StatusOK, f)
	case stale:
		return c.divisionConflict(f)
	}
	if err := c.fillDivision(f); err != nil {
		return err
	}
	if len(f.Problems) > 0 || !f.Saves() && f.Action != forms.ActionPreview {
		return c.renderDivision(statusFor(f.Problems), f)
	}
	return c.saveDivision(f)
}

// readDivision reads the post over the plan that its page showed, so that only what was typed counts.
func (c *Call) readDivision() (f *forms.Division, stale bool, err error) {
	pool, posted := c.param("pool"), c.posted()
	if err := c.Access.ExpectSeesPool(pool); err != nil {
		return nil, false, err
	}
	f = forms.EditDivision(c.State, c.Access, pool)
	shown := c.Plan
	stale = domain.ExpectVersion(posted.Get("version"))(f.Version) != nil
	if opened, _ := strconv.ParseInt(posted.Get("opened"), 10, 64); stale && opened > 0 && opened < c.Cluster.Revision {
		then, err := c.App.StateAt(c.ctx(), c.Scope, opened)
		if err != nil {
			return nil, false, err
		}
		if domain.NewAccess(c.User, then.Plan).DivisionVersion(pool) == posted.Get("version") { // a script's post need not say truly
			shown = then.Plan
		}
	}
	f.ReadOver(posted, shown)
	f.Navigate()
	return f, stale, nil
}

func (c *Call) fillDivision(f *forms.Division) error {
	finishes := f.Saves() || f.Action == forms.ActionPreview
	moves := f.Action == forms.ActionMove || finishes && f.MoveAmount != ""
	if !moves && f.Action != forms.ActionEvenly && f.Action != forms.ActionByUse {
		return nil
	}
	var (
		temporary forms.Temporary
		err       error
	)
	if temporary.Values, err = c.temporaryIn(f.Part.Pool); err == nil {
		temporary.Lasting, err = c.App.LastingState(c.ctx(), c.Scope)
	}
	switch {
	case err != nil:
		return err
	case moves: // a move that was typed is not lost to OK, nor saved unseen
		if f.Move(temporary); finishes {
			f.Action = forms.ActionPreview
		}
	case f.Action == forms.ActionEvenly:
		f.ShareEvenly(temporary)
	default:
		used, period, err := c.App.LastMonthsUse(c.ctx(), c.Scope, f.Part.Pool, domain.Resource(f.Resource))
		if err != nil {
			return err
		}
		f.ShareByUse(temporary, used, period)
	}
	return nil
}

func (c *Call) saveDivision(f *forms.Division) error {
	change, unreadable := f.Change()
	options := app.Options{
		Reason: f.Reason, Preview: !f.Saves(), Unreadable: unreadable, Shown: c.shownEffects(), Expect: domain.ExpectVersion(c.posted().Get("version")),
	}
	outcome, err := c.App.Edit(c.ctx(), c.Scope, change, options)
	status := http.StatusOK
	if errors.Is(err, domain.ErrUnseenEffects) {
		f.Problems.Add("", "%s Nothing was saved; the preview below is current.", err)
		status, options.Preview = http.StatusConflict, true
		outcome, err = c.App.Edit(c.ctx(), c.Scope, change, options)
	}
	switch {
	case errors.Is(err, domain.ErrStale):
		if err := c.reload(); err != nil {
			return err
		}
		if f, _, err = c.readDivision(); err != nil {
			return err
		}
		return c.divisionConflict(f)
	case err != nil:
		return c.refuseDivision(f, err)
	case options.Preview:
		if f.Preview, err = c.App.Explain(c.ctx(), c.Scope, outcome); err != nil {
			return err
		}
		return c.renderDivision(status, f)
	}
	address := c.at().Pool(f.Part.Pool)
	if f.Resource != string(forms.ChooseResource(c.Capacity.Pool(f.Part.Pool), "")) {
		address = paths.With(address, "resource", f.Resource)
	}
	return c.done(address, outcome.Summary+".")
}

func (c *Call) divisionConflict(f *forms.Division) error {
	f.Rebase()
	f.Problems.Add("", "Someone, a time plan or the end of a grant changed this pool's division after you opened the form. "+
		"Nothing was saved. What you typed is still here, and the other fields are as they are now.")
	return c.renderDivision(http.StatusConflict, f)
}

// refuseDivision shows the form at its first problem. The store's problems do not say whose field is at fault, and the form's own do.
func (c *Call) refuseDivision(f *forms.Division, cause error) error {
	problems, err := problemsIn(cause)
	if err != nil {
		return err
	}
	if f.Problems = f.Check(f.Draft()); len(f.Problems) == 0 {
		f.Problems = problems
	} else if reason := problems.Of("reason"); reason != "" {
		f.Problems.Add("reason", "%s", reason)
	}
	return c.renderDivision(http.StatusUnprocessableEntity, f)
}

func (c *Call) renderDivision(status int, f *forms.Division) (err error) {
	c.App.KeepReady(c.Scope, app.Loans)
	d := views.DivisionData{Draft: f.Draft()}
	d.Problems, d.Pool = f.Check(d.Draft), d.Draft.Capacity.Pool(f.Part.Pool)
	if d.Temporary, err = c.temporaryIn(f.Part.Pool); err != nil {
		return err
	}
	d.All = allocationRows(c.Access, d.Pool.Root, 0)
	d.Absent = domain.Keep(c.Plan.Holders(), func(h domain.Holder) bool {
		return d.Draft.Capacity.Allotment(d.Pool.Name, h) == nil && c.Access.MayAdd(h, d.Pool.Name)
	})
	turnToFirstProblem(f, d.All)
	l := views.Listing{Query: url.Values{"q": {f.Search}}, Page: max(f.Page, 1)}
	d.Rows = pageOf(&l, domain.Keep(slices.Clone(d.All), func(row views.AllocationRow) bool { return searches(l, row.Holder.Name) }))
	return c.render(status, views.Division(c.shell(), f, l, d))
}

// turnToFirstProblem brings the first field that was refused onto the screen.
func turnToFirstProblem(f *forms.Division, rows []views.AllocationRow) {
	for _, problem := range f.Problems {
		if s, ok := timed.ParseSettingField(problem.Field); ok {
			if s.Resource != "" {
				f.Resource = string(s.Resource)
			}
			f.Search, f.Page = "", 1+slices.IndexFunc(rows, func(row views.AllocationRow) bool { return row.Holder == s.Holder })/views.PageSize
			return
		}
	}
}
