package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/schedulers"
)

const (
	// firstLookBack is how much of its past a cluster is asked for when it is first connected.
	firstLookBack = 31 * 24 * time.Hour
	// exitDelay is longer than any cluster takes to tell of an exit.
	exitDelay = time.Hour
	// explainedPerRound keeps a long line of jobs from slowing the rounds. The rest have their turn in later ones.
	explainedPerRound = 200
)

// recorder is what the loop of the plan remembers for the jobs' records.
type recorder struct {
	// since is where this connection's exits begin, and confirmed when it last said that the stored jobs are current.
	since, confirmed time.Time
	// causes has why each job that does not run was last said not to, by ID. next is the ID whose turn it is.
	causes map[string]cause
	next   string
	// behind is set while some have no cause yet.
	behind bool
}

// cause holds for one admission, or for the wait before one.
type cause struct {
	kind    explain.WaitKind
	started time.Time
}

// storeJobs stores the cluster's jobs with their exits, and returns the state that has them.
func (s *syncer) storeJobs(ctx context.Context, state *domain.State, jobs []domain.Job) (*domain.State, error) {
	// The exits go first, so that no job is taken for gone while its end is known. Without them, the plan must still be applied.
	unrecorded := s.recordExits(ctx, state)
	domain.KeepFirstPlacements(jobs, state.Jobs)
	if !slices.EqualFunc(jobs, state.Jobs, func(job domain.Job, stored *domain.Job) bool { return stored.Same(&job) }) {
		if err := s.Store.SaveJobs(ctx, s.cluster, jobs); err != nil {
			return nil, err
		}
		stored, err := s.Store.State(ctx, s.cluster.Name)
		if err != nil {
			return nil, err
		}
		state = state.WithJobsOf(stored)
	}
	if time.Since(s.records.confirmed) >= domain.SyncHeartbeat {
		if err := s.confirmJobs(ctx, state, unrecorded); err != nil {
			return nil, err
		}
	}
	if err := s.recordTerms(ctx, state); err != nil && ctx.Err() == nil {
		s.Log.Warn("the ledger's terms could not be stored, and will be retried", "error", err)
	}
	waits := s.records.newWaits(state, time.Now().UTC())
	if s.records.behind {
		s.plan.wakeAfter(time.Second)
	}
	if len(waits) > 0 {
		if err := s.Store.RecordWaits(ctx, s.cluster, waits); err != nil {
			s.records.causes = nil
			return nil, err
		}
	}
	return state, nil
}

// confirmJobs moves the exits' clock too, unless there is a cause for some to be unrecorded.
func (s *syncer) confirmJobs(ctx context.Context, state *domain.State, unrecorded error) error {
	if err := s.Store.ConfirmJobs(ctx, state); err != nil {
		return err
	}
	s.records.confirmed = time.Now()
	if unrecorded == nil {
		return s.Store.ConfirmExits(ctx, s.cluster)
	}
	if !errors.Is(unrecorded, cluster.ErrNotSynced) {
		s.Log.Warn("the jobs' exits could not be recorded, and will be retried", "error", unrecorded)
	}
	return nil
}

func (s *syncer) recordExits(ctx context.Context, state *domain.State) error {
	if s.records.since.IsZero() {
		confirmed, err := s.Store.ExitsConfirmed(ctx, s.cluster)
		if err != nil {
			return err
		}
		if s.records.since = confirmed.Add(-exitDelay); confirmed.IsZero() {
			s.records.since = time.Now().Add(-firstLookBack)
		}
	}
	return s.scheduler.Exits(ctx, state, s.records.since, func(exits []domain.Exit) error { return s.Store.RecordExits(ctx, state, exits) })
}

// newWaits explains jobs that do not run, those without a cause first and then the others in turn. It returns the causes that have changed.
func (r *recorder) newWaits(state *domain.State, now time.Time) map[string]journal.Wait {
	var unexplained, explained []*domain.Job
	causes := make(map[string]cause, len(r.causes))
	for i := range state.Jobs {
		job := state.Jobs[i]
		switch was, known := r.causes[job.ID]; {
		case job.State() == domain.JobRunning:
		case known && was.started.Equal(job.Started):
			causes[job.ID], explained = was, append(explained, job)
		default:
			unexplained = append(unexplained, job)
		}
	}
	turn, _ := slices.BinarySearchFunc(explained, r.next, func(job *domain.Job, id string) int { return strings.Compare(job.ID, id) })
	due := slices.Concat(unexplained, explained[turn:], explained[:turn])
	r.causes, r.behind = causes, len(unexplained) > explainedPerRound
	if len(due) > explainedPerRound && !r.behind {
		r.next = due[explainedPerRound].ID
	}
	due = due[:min(len(due), explainedPerRound)]

	if len(due) == 0 {
		return nil
	}
	waits, forecast := map[string]journal.Wait{}, schedulers.Dialect(state.Cluster.Scheduler.Kind).Forecast(state)
	for _, job := range due {
		is := cause{started: job.Started}
		if wait, hasCause := journal.WaitOf(state, *job, forecast, now); hasCause {
			if is.kind = wait.Kind; is.kind != causes[job.ID].kind {
				waits[job.Key()] = wait
			}
		}
		causes[job.ID] = is
	}
	return waits
}

func (w Worker) recordChores() []chore {
	prune := func(ctx context.Context, now time.Time) error {
		clusters, err := w.Store.Clusters(ctx)
		for _, c := range clusters {
			if failure := errors.Join(w.Store.PruneJobRecords(ctx, c, now.Add(-journal.RetentionIn(c))), w.Store.PruneCardUse(ctx, c, now)); failure != nil {
				err = errors.Join(err, fmt.Errorf("cluster %s: %w", c.Name, failure))
			}
		}
		return err
	}
	return []chore{{name: "prune the jobs' records", pause: time.Hour, do: prune}}
}
