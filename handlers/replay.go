package handlers

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/whatif"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/internal/httpd"
	"github.com/allot-project/allot/views"
)

// ListReplays shows the form that starts a replay, and the user's runs. The query can fill in fields.
func ListReplays(c *Call) error { return c.renderReplays(http.StatusOK, c.query(), nil) }

// StartReplay puts a replay in line, shows its form again, or leads to the period's jobs as a file.
func StartReplay(c *Call) error {
	posted := c.posted()
	switch c.action() {
	case "":
	case views.ActionDownload:
		return c.redirect(c.at().JobsFile() + "?" + url.Values{"from": {posted.Get("from")}, "to": {posted.Get("to")}}.Encode())
	default:
		return c.renderReplays(http.StatusOK, posted, nil)
	}
	in, err := c.readReplay(posted)
	if err != nil {
		return err
	}
	id, err := c.App.StartReplay(c.ctx(), c.Scope, in)
	if errors.Is(err, domain.ErrTooMany) {
		return c.renderReplays(http.StatusTooManyRequests, posted, domain.Problems{{Message: err.Error()}})
	}
	problems, err := problemsIn(err)
	switch {
	case err != nil:
		return err
	case len(problems) > 0:
		return c.renderReplays(http.StatusUnprocessableEntity, posted, problems)
	}
	return c.redirect(c.at().Replay(id))
}

func basisIn(fields url.Values) whatif.Basis {
	if fields.Get("proposal") != "" {
		return cmp.Or(whatif.Basis(fields.Get("basis")), whatif.Previewed)
	}
	return cmp.Or(whatif.Basis(fields.Get("basis")), whatif.Present)
}

func (c *Call) readReplay(posted url.Values) (app.ReplayRequest, error) {
	in := app.ReplayRequest{From: posted.Get("from"), To: posted.Get("to"), Basis: basisIn(posted), Proposal: posted.Get("proposal"), Pool: posted.Get("pool")}
	for _, field := range domain.SortedNames(posted) {
		like, isNodes := strings.CutPrefix(field, whatif.NodeField(""))
		if !isNodes {
			continue
		}
		if change, err := strconv.Atoi(cmp.Or(strings.Replace(posted.Get(field), "−", "-", 1), "0")); err != nil {
			in.Unreadable.Add(field, "The change in nodes like %s must be a whole number, such as 2 or -1.", domain.Quote(like))
		} else if change != 0 {
			in.Nodes = append(in.Nodes, whatif.NodeChange{Like: like, Change: change})
		}
	}
	files, err := c.uploads("plan")
	if len(files) > 0 {
		in.Basis, in.File = whatif.FromFile, files[0] // whoever chose a file means it
	}
	return in, err
}

func (c *Call) renderReplays(status int, fields url.Values, problems domain.Problems) (err error) {
	d := views.ReplaysData{Fields: fields, Basis: basisIn(fields), Problems: problems}
	if !fields.Has("from") && !fields.Has("to") {
		calendar := c.Plan.Calendar()
		period, _ := whatif.ParsePeriod("", "", calendar, time.Now())
		fields.Set("from", string(calendar.Date(period.From)))
		fields.Set("to", string(calendar.Date(period.Until)))
	}
	if proposal := fields.Get("proposal"); proposal != "" {
		plan, refusal := c.Proposed(proposal)
		if d.Differences = c.DifferencesTo(plan); refusal != nil {
			d.Problems.Add("proposal", "%s", refusal)
		}
	}
	if d.Runs, err = c.App.Replays(c.ctx(), c.Scope); err != nil {
		return err
	}
	return c.render(status, views.Replays(c.shell(), d))
}

// ShowReplay shows a run's progress, and then its answer.
func ShowReplay(c *Call) error {
	run, err := c.App.Replay(c.ctx(), c.Scope, c.addressID())
	if err != nil {
		return err
	}
	if c.inBackground() && !run.State.Open() { // which also ends the page's polling
		c.w.Header().Set("HX-Refresh", "true")
	} else if !c.inBackground() && run.State.Open() && c.query().Has("watch") {
		c.w.Header().Set("Refresh", "3")
	}
	d := views.ReplayData{Run: run, List: c.listing()}
	if run.Answer != nil {
		d.Queues = pageOf(&d.List, domain.SortedNames(run.Answer.Recorded.Queues))
	}
	return c.show(views.Replay(c.shell(), d))
}

// CancelReplay ends a run.
func CancelReplay(c *Call) error {
	if err := c.App.CancelReplay(c.ctx(), c.Scope, c.addressID()); err != nil {
		return err
	}
	return c.redirect(c.at().Replay(c.addressID()))
}

// DownloadJobs serves the jobs of a period as `allot replay` reads them.
func DownloadJobs(c *Call) error {
	query := c.query()
	write, err := c.App.ExportJobs(c.ctx(), c.Scope, query.Get("from"), query.Get("to"))
	problems, err := problemsIn(err)
	switch {
	case err != nil:
		return err
	case len(problems) > 0:
		return c.renderReplays(http.StatusUnprocessableEntity, query, problems)
	}
	httpd.StreamFile(c.w, c.Log, c.Cluster.Name+"-jobs.csv", "text/csv; charset=utf-8", write)
	return nil
}
