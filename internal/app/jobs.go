package app

import (
	"context"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
)

// Job is one job's record, as one user may know it.
type Job struct {
	journal.Summary
	Timeline []journal.Entry
	Parts    []journal.Part
	// Work is the job as the cluster has it now, and nil once it has ended.
	Work *domain.Work
}

// Job returns the record of the job with a key, or of which that is a part.
func (a *App) Job(ctx context.Context, s Scope, key string) (Job, error) {
	records, err := a.store.JobRecords(ctx, s.Cluster, key)
	if err != nil {
		return Job{}, err
	}
	record, found := records[key]
	if !found {
		return Job{}, domain.NotFound("job", key)
	}
	summary := record.Summary(time.Now())
	if !summary.VisibleTo(s.Access) {
		return Job{}, domain.NotFound("job", key)
	}
	a.KeepReady(s, Forecast)
	reader := journal.Reader{Access: s.Access}
	displacers, err := a.store.JobRecords(ctx, s.Cluster, record.Displacers()...)
	for key, other := range displacers {
		if other.Summary(time.Now()).VisibleTo(s.Access) {
			reader.Jobs = append(reader.Jobs, key)
		}
	}
	return Job{Summary: summary, Timeline: record.Timeline(reader), Parts: record.Parts, Work: s.workOf(record)}, err
}

func (s Scope) workOf(record journal.Record) *domain.Work {
	lasting := map[[2]string]bool{}
	for _, part := range record.Parts {
		lasting[[2]string{part.Job.ID, part.Job.UID}] = part.End == nil
	}
	for _, work := range s.Uses.Work(record.Parts[0].Job.Queue) {
		if slices.ContainsFunc(work.Parts, func(job *domain.Job) bool { return lasting[[2]string{job.ID, job.UID}] }) && s.Access.SeesJob(*work.Job) {
			return &work
		}
	}
	return nil
}

// EndedJobs searches the records that the user may see or, if own is set, those of their own and their teams' jobs.
func (a *App) EndedJobs(ctx context.Context, s Scope, search journal.Search, own bool) ([]journal.Summary, int, error) {
	return a.store.SearchEndedJobs(ctx, s.Cluster, journal.ReachOf(s.Plan, s.Access, own), search)
}

// OwnWork returns the user's and their teams' jobs, queue by queue.
func (s Scope) OwnWork() (own []domain.Work) {
	for _, queue := range s.VisibleQueues() {
		own = append(own, domain.Keep(s.Uses.Work(queue), func(job domain.Work) bool { return s.Access.HasJob(*job.Job) })...)
	}
	return own
}
