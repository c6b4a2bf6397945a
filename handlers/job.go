package handlers

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/httpd"
	"github.com/allot-project/allot/views"
)

// logNamesPatience is how long a job's page waits for the cluster, which it needs only for the choice of logs.
const logNamesPatience = 2 * time.Second

// ShowJob shows a job's timeline and its log.
func ShowJob(c *Call) error {
	job, err := c.App.Job(c.ctx(), c.Scope, c.param("job"))
	if err != nil {
		return err
	}
	page := views.JobPage{Job: job, Log: c.query().Get("log")}
	if page.Cards, err = c.App.JobCardUse(c.ctx(), c.Scope, job); err != nil {
		return err
	}
	if !c.inBackground() {
		ctx, cancel := context.WithTimeout(c.ctx(), logNamesPatience)
		defer cancel()
		page.Logs, _ = c.App.JobLogs(ctx, c.Scope, job) // reading the log says what is wrong
	}
	return c.show(views.Job(c.shell(), page))
}

// SendJobLog answers with a job's log as plain text. The page's script gets a refusal as text too.
func SendJobLog(c *Call) error {
	ctx, cancel := httpd.WhileServing(c.ctx())
	defer cancel()
	tail, _ := strconv.Atoi(c.query().Get("tail")) // what is no number is all
	request := cluster.LogRequest{Name: c.query().Get("name"), Tail: max(tail, 0), Follow: c.query().Get("follow") == "true"}
	job, err := c.App.Job(ctx, c.Scope, c.param("job"))
	if err == nil {
		session := c.Cookies.Token(c.r)
		err = c.App.ReadJobLog(ctx, c.Scope, job, request, app.LogReader{
			Identify: func(ctx context.Context) (app.Caller, error) { return c.App.BySession(ctx, session) },
			Send:     func(log io.Reader) { httpd.StreamText(c.w, log) },
		})
	}
	if _, refused := errors.AsType[*domain.Refusal](err); refused && c.inBackground() {
		status, _, text := describe(err)
		http.Error(c.w, text, status)
		return nil
	}
	return err
}

// ActOnJob asks whether to do something to a job, and does it.
func ActOnJob(verb domain.JobVerb) Func {
	return func(c *Call) error {
		job, err := c.App.Job(c.ctx(), c.Scope, c.param("job"))
		if err != nil {
			return err
		}
		form := views.JobActionForm{Job: job, Verb: verb, Priority: c.posted().Get("priority"), Reason: c.posted().Get("reason")}
		action, options := domain.JobAction{Verb: verb}, app.Options{Reason: form.Reason, Preview: c.r.Method != http.MethodPost || c.hasAction()}
		if verb == domain.RankJob && !options.Preview {
			action.Priority, err = domain.ParsePriority(form.Priority)
			options.Unreadable.Check("priority", "Priority", err)
		}
		form.Problems, err = problemsIn(c.App.ActOnJob(c.ctx(), c.Scope, job, action, options))
		status := statusFor(form.Problems)
		switch {
		case errors.Is(err, domain.ErrInUse), errors.Is(err, domain.ErrStale), errors.Is(err, domain.ErrNotFound):
			if form.Obstacle = err.Error(); !options.Preview {
				status = http.StatusConflict
			}
		case errors.Is(err, domain.ErrCluster):
			status, form.Problems = http.StatusBadGateway, domain.Problems{{Message: err.Error()}}
		case err != nil:
			return err
		case status == http.StatusOK && !options.Preview:
			return c.done(c.at().Job(job.Key), "You "+action.Past("job "+domain.Quote(job.Job.Name))+".")
		}
		return c.render(status, views.JobAction(c.shell(), form))
	}
}
