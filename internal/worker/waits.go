package worker

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/internal/cluster/schedulers"
)

const (
	// explainedPerRound keeps a long line of jobs from filling a processor. The rest have their turn in later rounds.
	explainedPerRound = 200
	// waitsPacePerJob comes to ten seconds between rounds at 50,000 jobs.
	waitsPacePerJob = 200 * time.Microsecond
)

// explainer notes in the jobs' records why they do not run. That is dear, so it has a loop of its own, which holds up no apply.
type explainer struct {
	// latest is what the loop of the plan stored last. The rest belongs to the loop of the waits.
	latest atomic.Pointer[sighting]

	// causes has why each job that does not run was last said not to, by ID. next is the ID whose turn it is.
	causes map[string]cause
	next   string
	// behind is set while some have no cause yet.
	behind bool
}

// sighting is a state, and when its jobs were so.
type sighting struct {
	state *domain.State
	at    time.Time
}

// cause holds for one admission, or for the wait before one.
type cause struct {
	kind    explain.WaitKind
	started time.Time
}

// explain hands over a state whose jobs have been stored.
func (s *syncer) explain(state *domain.State) {
	s.explainer.latest.Store(&sighting{state, time.Now().UTC()})
	s.waits.notice()
}

func (s *syncer) syncWaits(ctx context.Context) error {
	seen := s.explainer.latest.Load()
	if seen == nil {
		return nil
	}
	s.waits.paceBy(len(seen.state.Jobs), waitsPacePerJob)
	waits := s.explainer.newWaits(seen.state, seen.at)
	if s.explainer.behind {
		s.waits.wake()
	}
	if len(waits) == 0 {
		return nil
	}
	err := s.Store.RecordWaits(ctx, s.cluster, waits)
	if err != nil {
		s.explainer.causes = nil
	}
	return err
}

// newWaits explains jobs that do not run, those without a cause first and then the others in turn. It returns the causes that have changed.
func (r *explainer) newWaits(state *domain.State, now time.Time) map[string]journal.Wait {
	var unexplained, explained []*domain.Job
	causes := make(map[string]cause, len(r.causes))
	for _, job := range state.Jobs {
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
