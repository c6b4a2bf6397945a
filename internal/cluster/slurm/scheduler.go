package slurm

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

// Scheduler is a connection to a live Slurm cluster. Its Apply and Uninstall must not be called at the same time.
type Scheduler struct {
	cluster.Poller[[]job]
	run   runner
	names names

	origins origins
	history history
	// shown is what Jobs last answered from.
	shown atomic.Pointer[[]job]

	// books is the latest copy, or nil once something was written.
	books *books
	// inPlace has what Slurm was last known to have as planned, so that a change to it is seen as someone else's.
	inPlace map[key]settings
	groups  unixGroups
}

var _ cluster.Scheduler = (*Scheduler)(nil)

// Connect prepares to manage the cluster that a slurm.conf describes. Accounts
// and QOS are marked with clusterName, and only those that carry it are ever changed.
func Connect(conf, clusterName string) *Scheduler {
	s := &Scheduler{run: commandsWith(conf), names: names(clusterName)}
	s.Read = func(ctx context.Context) ([]job, error) {
		jobs, err := readJobs(ctx, s.run)
		if err != nil {
			return nil, err
		}
		before, err := s.Snapshot()
		if err != nil {
			before = nil // its IDs may have been used again since
		}
		keepStarts(jobs, before)
		return s.origins.trace(ctx, s.run, s.names, jobs, before)
	}
	s.history.Rest = historyRest
	s.history.Read = func(ctx context.Context) (progress, error) { return s.history.advance(ctx, s.run, &s.origins) }
	return s
}

// Watch reads the jobs and their accounting side by side, so that a slow database does not hold up the list.
func (s *Scheduler) Watch(ctx context.Context, changed func()) {
	var watching sync.WaitGroup
	watching.Go(func() { s.history.Watch(ctx, changed) })
	s.Poller.Watch(ctx, changed)
	watching.Wait()
}

// Jobs returns the unfinished jobs of the plan's accounts, as they were last read.
func (s *Scheduler) Jobs(state *domain.State) ([]domain.Job, error) {
	jobs, err := s.Snapshot()
	if err != nil {
		return nil, err
	}
	jobs = s.origins.settle(state, jobs)
	s.shown.Store(&jobs)
	return jobsIn(state, jobs), nil
}

func (s *Scheduler) owns(b *books, k key) bool { return b.owners[k.holder()] == s.names.owner() }

// write runs one command of sacctmgr's, in the cluster that it names, or in all.
func (s *Scheduler) write(ctx context.Context, cluster string, c change) error {
	for _, k := range c.keys {
		if !k.plain() {
			return errNotPlain
		}
	}
	s.books = nil
	_, err := s.run(ctx, "sacctmgr", append([]string{"--immediate"}, c.words(cluster, s.names.owner())...)...)
	return err
}
