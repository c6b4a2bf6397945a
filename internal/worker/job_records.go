package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/internal/cluster"
)

const (
	// firstLookBack is how much of its past a cluster is asked for when it is first connected.
	firstLookBack = 31 * 24 * time.Hour
	// exitDelay is longer than any cluster takes to tell of an exit.
	exitDelay = time.Hour
)

// recorder is what the loop of the plan remembers for the jobs' records.
type recorder struct {
	// since is where this connection's exits begin, and confirmed when it last said that the stored jobs are current.
	since, confirmed time.Time
}

func (s *syncer) readJobs(state *domain.State) ([]*domain.Job, error) {
	if keeper, keeps := s.scheduler.(cluster.JobKeeper); keeps {
		return keeper.KeptJobs(state)
	}
	jobs, err := s.scheduler.Jobs(state)
	shared := state.Share(jobs)
	slices.SortFunc(shared, func(a, b *domain.Job) int { return strings.Compare(a.ID, b.ID) })
	return shared, err
}

// storeJobs stores the cluster's jobs with their exits, and returns the state that has them.
func (s *syncer) storeJobs(ctx context.Context, state *domain.State, jobs []*domain.Job) (*domain.State, error) {
	// The exits go first, so that no job is taken for gone while its end is known. Without them, the plan must still be applied.
	unrecorded := s.recordExits(ctx, state)
	if !slices.EqualFunc(jobs, state.Jobs, (*domain.Job).Same) {
		if err := s.Store.SaveSharedJobs(ctx, s.cluster, jobs); err != nil {
			return nil, err
		}
		stored, err := s.Store.State(ctx, s.cluster.Name)
		if err != nil {
			return nil, err
		}
		// Nothing is stored of a cluster that has just been disconnected, and no plan may be applied as if it had no jobs.
		if !slices.EqualFunc(jobs, stored.Jobs, (*domain.Job).Same) {
			stored = state.WithSharedJobs(jobs)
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
	s.explain(state)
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
