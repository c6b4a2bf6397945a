package app

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

const (
	// MaxOpenLogs is how many logs one user may read at a time from one process.
	MaxOpenLogs = 16
	// loggedParts is how many of a job's parts, the latest, are asked for their logs.
	loggedParts = 100
	// logRecheck is how soon a log is cut off from a reader who has lost the right to it.
	logRecheck = 30 * time.Second
)

// JobLogs names the logs that the cluster has of a job, the main one first.
func (a *App) JobLogs(ctx context.Context, s Scope, job Job) ([]string, error) {
	if !s.Controls(job) {
		return nil, errNotOwner
	}
	if job.End == nil && job.Placed.IsZero() { // its page keeps asking
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, clusterPatience)
	defer cancel()
	control, err := a.jobControl(ctx, s)
	if err != nil {
		return nil, err
	}
	names, err := control.Logs(ctx, s.State, s.loggedParts(job))
	return names, s.worded(err)
}

// loggedParts leaves out those that someone else submitted, unless the user manages the queue.
func (s Scope) loggedParts(job Job) (parts []domain.Job) {
	for _, part := range slices.Backward(job.Parts) {
		if len(parts) < loggedParts && s.Access.ControlsJob(part.Job) {
			parts = append(parts, part.AsLastRun())
		}
	}
	return parts
}

// LogReader is whoever reads a log.
type LogReader struct {
	// Identify finds the caller again by what they signed in with, since that may end while they follow a log.
	Identify func(context.Context) (Caller, error)
	Send     func(io.Reader)
}

// ReadJobLog sends one of a job's logs: the main one, if the request names none.
func (a *App) ReadJobLog(ctx context.Context, s Scope, job Job, request cluster.LogRequest, reader LogReader) error {
	if !s.Controls(job) {
		return errNotOwner
	}
	leave, err := a.readers.enter(s.Access.User().Name)
	if err != nil {
		return err
	}
	defer leave()
	if domain.CheckText(request.Name) != nil {
		return domain.NotFound("log", request.Name)
	} else if request.Name == "" {
		names, err := a.JobLogs(ctx, s, job)
		if err != nil {
			return err
		} else if len(names) == 0 {
			return domain.Refuse(domain.ErrNotFound, "%s", noLog(job))
		}
		request.Name = names[0]
	}
	control, err := a.jobControl(ctx, s)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go a.cutOffLog(ctx, s, job, reader, cancel)
	log, err := control.ReadLog(ctx, s.State, s.loggedParts(job), request)
	if err != nil {
		return s.worded(err)
	}
	defer log.Close()
	reader.Send(log)
	return nil
}

func noLog(job Job) string {
	if job.End != nil {
		return "The cluster no longer has a log of this job. Allot keeps no copy."
	}
	return "The job has no log until it has started."
}

// cutOffLog calls cut once the user no longer controls the job.
func (a *App) cutOffLog(ctx context.Context, s Scope, job Job, reader LogReader, cut func()) {
	defer cut()
	for s.Controls(job) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(logRecheck):
		}
		caller, err := reader.Identify(ctx)
		if err == nil {
			s, err = a.scopeOf(ctx, caller.User, s.Cluster.Name)
		}
		if err != nil {
			return
		}
	}
}

// logReaders counts the logs that each user has open.
type logReaders struct {
	mu   sync.Mutex
	open map[string]int
}

func (r *logReaders) enter(user string) (leave func(), err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open[user] >= MaxOpenLogs {
		return nil, domain.Refuse(domain.ErrTooMany, "You have %d logs open, which is the most. Close one first.", MaxOpenLogs)
	}
	if r.open == nil {
		r.open = map[string]int{}
	}
	r.open[user]++
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.open[user]--
	}, nil
}
