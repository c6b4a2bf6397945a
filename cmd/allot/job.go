package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/alecthomas/kong"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/handlers/api"
	"github.com/allot-project/allot/internal/client"
)

// jobArgument names one job of a running server.
type jobArgument struct {
	Job    string      `arg:"" help:"The job's key, or its name or ID if no other has that."`
	Remote remoteFlags `embed:""`
}

// askAbout is ask for a call that takes the job's key.
func askAbout[T any](ctx context.Context, a jobArgument, call func(server *client.Client, key string) (T, error)) (T, error) {
	return ask(a.Remote, func(server *client.Client) (answer T, err error) {
		key, err := a.key(ctx, server)
		if err != nil {
			return answer, err
		}
		return call(server, key)
	})
}

// key looks among the jobs that run or wait, then among those that have ended. What is no job's name or ID is a key.
func (a jobArgument) key(ctx context.Context, server *client.Client) (string, error) {
	jobs, err := server.Jobs(ctx, client.JobFilter{})
	var keys []string
	for _, job := range jobs {
		if job.Name == a.Job || job.ID == a.Job {
			keys = append(keys, job.Key)
		}
	}
	if err != nil || len(keys) == 1 {
		return strings.Join(keys, ""), err
	} else if len(keys) > 1 {
		return "", &client.Problem{Status: http.StatusConflict, Detail: fmt.Sprintf("%d jobs are named %s. Give one of their keys: %s", len(keys), a.Job, strings.Join(keys, ", "))}
	}
	ended, err := server.JobRecords(ctx, api.JobRecordQuery{Paging: api.Paging{Limit: 1000}, Search: a.Job})
	if i := slices.IndexFunc(ended, func(job api.JobRecord) bool { return job.Name == a.Job || job.ID == a.Job }); i >= 0 {
		return ended[i].Key, err
	}
	return a.Job, err
}

type showJobCommand struct {
	jobArgument `embed:""`
	outputFlags `embed:""`
}

func (c showJobCommand) Run(ctx context.Context) error {
	job, err := askAbout(ctx, c.jobArgument, func(server *client.Client, key string) (api.JobHistory, error) { return server.Job(ctx, key) })
	if err != nil {
		return err
	}
	return printAs(c.Output, job, describeJob)
}

func describeJob(r *report, job api.JobHistory) {
	state := string(job.Outcome)
	if job.Current != nil {
		state = string(job.Current.State)
	}
	r.line("%s: %s", nameJob(job.JobRecord), state)
	r.line("Waited %s, ran %s, %s GPU-hours, %s.", lasting(job.WaitedSeconds), lasting(job.RanSeconds), hundredths(job.GPUHours), domain.Count(job.Evictions, "eviction", "evictions"))
	r.paragraph("Timeline, in UTC:")
	for _, entry := range job.Timeline {
		if entry.Part > 0 {
			entry.Text = fmt.Sprintf("Part %d: %s", entry.Part, entry.Text)
		}
		r.line("  %s  %s", entry.At.Format(time.DateTime), entry.Text)
	}
}

func nameJob(job api.JobRecord) string {
	return fmt.Sprintf("%s (of %s, in queue %s)", job.Name, cmp.Or(job.User, job.Namespace), job.Queue)
}

type jobLogCommand struct {
	jobArgument `embed:""`
	Follow      bool   `short:"f" env:"-" help:"Keep printing what is added."`
	Tail        int    `env:"-" placeholder:"N" help:"Start with the last N lines."`
	Name        string `env:"-" placeholder:"LOG" help:"Another log than the main one, as the job's page names it."`
}

func (c jobLogCommand) Run(ctx context.Context) error {
	log, err := askAbout(ctx, c.jobArgument, func(server *client.Client, key string) (io.ReadCloser, error) {
		return server.JobLog(ctx, key, api.LogQuery{Name: c.Name, Tail: c.Tail, Follow: c.Follow})
	})
	if err != nil {
		return err
	}
	defer log.Close()
	var text io.Reader = log
	if out, err := os.Stdout.Stat(); err == nil && out.Mode()&os.ModeCharDevice != 0 { // someone's log must not steer the terminal
		text = transform.NewReader(log, runes.Remove(runes.Predicate(func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })))
	}
	if _, err := io.Copy(os.Stdout, text); err != nil && ctx.Err() == nil {
		return exitError{fmt.Errorf("the log broke off: %w", err), exitNotAsked}
	}
	return nil
}

type jobActionCommand struct {
	jobArgument `embed:""`
	Reason      string `env:"-" placeholder:"TEXT" help:"Says why, in the job's timeline and the audit log."`
	Yes         bool   `short:"y" env:"-" help:"Do not ask first."`
}

// Run takes its verb from the command's name.
func (c jobActionCommand) Run(ctx context.Context, command *kong.Context) error {
	return c.act(ctx, domain.JobVerb(command.Selected().Name), "")
}

type rankJobCommand struct {
	Action   jobActionCommand `embed:""`
	Priority string           `arg:"" enum:"low,normal,urgent" help:"low, normal or urgent."`
}

func (c rankJobCommand) Run(ctx context.Context) error {
	return c.Action.act(ctx, domain.RankJob, c.Priority)
}

func (c jobActionCommand) act(ctx context.Context, verb domain.JobVerb, priority string) error {
	order := api.JobOrder{Priority: priority, Reason: c.Reason}
	trial, err := askAbout(ctx, c.jobArgument, func(server *client.Client, key string) (api.JobEffect, error) {
		return server.ActOnJob(ctx, key, verb, order, true)
	})
	if err != nil {
		return err
	}
	if !c.Yes && !confirmed(ctx, fmt.Sprintf("Job %s. %s Go on? [y/N] ", nameJob(trial.Job), trial.Consequence)) {
		return exitError{errors.New("nothing was done; answer y, or give --yes"), exitRefused}
	}
	if _, err := ask(c.Remote, func(server *client.Client) (api.JobEffect, error) {
		return server.ActOnJob(ctx, trial.Job.Key, verb, order, false)
	}); err != nil {
		return err
	}
	action := domain.JobAction{Verb: verb}
	action.Priority, _ = domain.ParsePriority(priority) // the server has accepted it
	var done report
	done.line("%s.", domain.Capitalise(action.Past("job "+nameJob(trial.Job))))
	return printFile(done.Bytes())
}

func confirmed(ctx context.Context, question string) bool {
	fmt.Fprint(os.Stderr, printable(question))
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is no
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}
