package worker_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/domain/journal"
)

func (s *script) Exits(_ context.Context, _ *domain.State, since time.Time, keep func([]domain.Exit) error) error {
	exits := s.do(func(f *facts) { f.since = since }).exits
	if len(exits) == 0 {
		return nil
	}
	return keep(exits)
}

func (r rig) untilRecorded(what string, job domain.Job, holds func(journal.Part) bool) {
	r.t.Helper()
	r.until(what, func(s *domain.State) bool {
		records, err := r.store.JobRecords(r.t.Context(), s.Cluster, job.Key())
		return err == nil && len(records) == 1 && holds(records[job.Key()].Parts[0])
	})
}

// newQueueRig has the queue "q", and a worker.
func newQueueRig(t *testing.T) (r rig, stop func()) {
	t.Helper()
	r = newRig(t)
	stop = r.startWorker()
	r.untilNodes(2)
	r.edit(func(p domain.Plan) { p.PutQueue("q", domain.NewQueue()) })
	return r, stop
}

func TestRecordsOutlastDowntime(t *testing.T) {
	r, stop := newQueueRig(t)
	job := func(id string) domain.Job {
		return domain.Job{ID: id, Name: id, Queue: "q", Submitted: time.Now().UTC()}
	}
	remembered, forgotten, short := job("a"), job("b"), job("c")
	r.cluster.change(func(f *facts) { f.jobs = []domain.Job{remembered, forgotten} })
	r.untilRecorded("its cause is noted", forgotten, func(p journal.Part) bool { return len(p.Waits) == 1 })
	assert.WithinDuration(t, time.Now().AddDate(0, 0, -31), r.cluster.now().since, time.Hour)
	r.until("its exits are confirmed", func(s *domain.State) bool {
		confirmed, err := r.store.ExitsConfirmed(t.Context(), s.Cluster)
		return err == nil && !confirmed.IsZero()
	})
	stop()

	r.cluster.change(func(f *facts) {
		f.jobs, f.exits = nil, []domain.Exit{{Job: remembered, At: time.Now(), Outcome: domain.Failed}, {Job: short, At: time.Now(), Outcome: domain.Succeeded}}
	})
	r.startWorker()
	for outcome, job := range map[domain.Outcome]domain.Job{domain.Failed: remembered, domain.Gone: forgotten, domain.Succeeded: short} {
		r.untilRecorded(string(outcome), job, func(p journal.Part) bool { return p.End != nil && p.End.Outcome == outcome })
	}
	assert.WithinDuration(t, time.Now().Add(-time.Hour), r.cluster.now().since, 10*time.Minute)
}

func TestEveryJobOfALongLineGetsItsCause(t *testing.T) {
	r, _ := newQueueRig(t)
	var jobs []domain.Job
	for i := range 450 {
		jobs = append(jobs, domain.Job{ID: fmt.Sprintf("%03d", i), Queue: "q", Submitted: time.Now().UTC()})
	}
	r.cluster.change(func(f *facts) { f.jobs = jobs })
	last := jobs[len(jobs)-1]
	r.untilRecorded("the first cause", last, func(p journal.Part) bool { return len(p.Waits) == 1 })

	held := append([]domain.Job{}, jobs...)
	held[len(held)-1].Paused = true
	r.cluster.change(func(f *facts) { f.jobs = held })
	r.untilRecorded("the second", last, func(p journal.Part) bool {
		r.cluster.change(func(*facts) {})
		return len(p.Waits) == 2 && p.Waits[1].Kind == explain.WaitPaused
	})
}
