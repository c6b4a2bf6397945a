package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/domain/idle"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/prometheus"
	"github.com/allot-project/allot/internal/textfile"
)

const (
	defaultCardInterval = time.Minute
	// meterInterval suits a simulation, whose jobs last minutes.
	meterInterval = 5 * time.Second
	// sourcePoll is how soon new settings of a cluster's Prometheus are tried.
	sourcePoll = 5 * time.Second
	// cardLateness is how late a round may be. After more, Allot was not watching.
	cardLateness = time.Minute
	// stopWithin is how old the readings may be when a stop begins, and stopTimeout how long that may take.
	stopWithin, stopTimeout = 20 * time.Second, 30 * time.Second
)

// Meter is a cluster.Source that tells what its own cards do, as a simulated one does. A Prometheus comes first.
type Meter interface {
	// Meter returns the series of the time just past.
	Meter(state *domain.State, past time.Duration) []idle.Series
}

// cardWatcher is what a syncer remembers of its cluster's cards. None of it is stored,
// so that the time before a restart, or before another process took over, never counts.
type cardWatcher struct {
	// jobsRead is set once this syncer has stored the jobs.
	jobsRead atomic.Bool
	// previous is the time of the latest round, and zero after a break. version is that of the source which it read.
	previous time.Time
	version  string
	due      time.Time
}

func cardPods(state *domain.State) map[string][]string {
	pods := map[string][]string{}
	for _, job := range state.Jobs {
		if len(job.CardPods) > 0 {
			pods[job.ID] = job.CardPods
		}
	}
	return pods
}

func (s *syncer) cardInterval() time.Duration {
	interval := cmp.Or(s.CardInterval, defaultCardInterval)
	if _, meters := s.source.(Meter); meters {
		return min(interval, meterInterval)
	}
	return interval
}

func (s *syncer) watchCards(ctx context.Context) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := s.cardRound(ctx); err != nil && ctx.Err() == nil {
			s.cards.previous = time.Time{}
			s.Log.Warn("the cards' use could not be stored, and will be read again", "error", err)
		}
	}, min(s.cardInterval(), sourcePoll))
}

// cardRound reads the cards if that is due, gives and cancels notices, and stops the jobs whose grace is over.
func (s *syncer) cardRound(ctx context.Context) error {
	w, started := &s.cards, time.Now()
	source, err := s.Store.Prometheus(ctx, s.cluster)
	if err != nil || !w.jobsRead.Load() || source.Version == w.version && started.Before(w.due) {
		return err
	}
	round := idle.Round{From: w.previous, Now: started.UTC()} // by the wall clock, which goes on while a machine sleeps
	if pause := round.Now.Sub(round.From); source.Version != w.version || pause <= 0 || pause > s.cardInterval()+cardLateness {
		round.From = time.Time{}
	}
	w.previous, w.version, w.due = time.Time{}, source.Version, started.Add(s.cardInterval())

	before, err := s.Store.CardWatches(ctx, s.cluster)
	_, meters := s.source.(Meter)
	measured := source.IsSet() || meters
	if err != nil || !measured && len(before) == 0 {
		return err
	}
	read := idle.Read{At: round.Now, Expires: round.Now.Add(s.cardInterval() + cardLateness)}
	if round.Series, err = s.readCards(ctx, source, round.Now.Sub(cmp.Or(round.From, round.Now))+idle.Overlap); err != nil {
		read.Failure = fmt.Sprintf("%.500s", textfile.Storable(err.Error()))
	}
	if round.State, err = s.Store.State(ctx, s.cluster.Name); err != nil || !round.State.Cluster.Observed() {
		return err
	}
	round.Pods, round.Obstacle = cardPods(round.State), func(work domain.Work) string { return stopObstacle(round.State, work) }
	found := round.Judge(before)
	if read.Coverage = found.Coverage; !measured { // the source was removed: only the notices are left to cancel
		found, read = idle.Findings{News: found.News}, idle.Read{}
	}
	if err := s.Store.SaveCardRound(ctx, round.State, source.Version, read, found); err != nil {
		return err
	}
	w.previous = round.Now
	// A stop that keeps failing goes last, so that it does not use up the time of the others.
	keys := domain.SortedNames(found.Watches)
	failed := func(key string) bool { return found.Watches[key].Notice != nil && found.Watches[key].Notice.Failed }
	for _, key := range append(domain.Keep(keys, func(key string) bool { return !failed(key) }), domain.Keep(keys, failed)...) {
		if watch := found.Watches[key]; watch.Due(round.State.Plan.Queues[watch.Job.Queue].StopIdle) && time.Since(started) < stopWithin {
			err = errors.Join(err, s.stopIdle(ctx, key, watch, round))
		}
	}
	return err
}

func (s *syncer) readCards(ctx context.Context, source idle.Source, past time.Duration) ([]idle.Series, error) {
	if source.IsSet() {
		secrets, err := s.Store.PrometheusSecrets(ctx, s.cluster, source)
		if err != nil {
			return nil, err
		}
		return prometheus.Read(ctx, source, secrets, past)
	}
	meter, meters := s.source.(Meter)
	if !meters {
		return nil, nil
	}
	state, err := s.Store.State(ctx, s.cluster.Name)
	if err != nil {
		return nil, err
	}
	return meter.Meter(state, past), nil
}

func stopObstacle(state *domain.State, work domain.Work) string {
	manager, manages := schedulers.Dialect(state.Cluster.Scheduler.Kind).(cluster.JobManager)
	if !manages {
		return "Allot cannot act on the jobs of this scheduler."
	}
	return manager.Terms(domain.StopJob, work).Obstacle
}

// stopIdle looks again at all that may have changed since the round began. A stop that fails is audited once, and tried in each round.
func (s *syncer) stopIdle(ctx context.Context, key string, watch idle.Watch, round idle.Round) error {
	source, err := s.Store.Prometheus(ctx, s.cluster)
	if err != nil || source.Version != s.cards.version {
		return err
	}
	state, err := s.Store.State(ctx, s.cluster.Name)
	if err != nil {
		return err
	}
	work, unchanged := idle.Unchanged(key, watch.Job.Queue, round.State, state)
	if !unchanged || !state.Cluster.Observed() || idle.Spares(state, work) != "" || !watch.Due(state.Plan.Queues[work.Queue].StopIdle) {
		return nil
	}

	// Once the cluster has been asked, the audit log must say so, even if Allot is stopping.
	ctx = context.WithoutCancel(ctx)
	asking, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	control, failure := s.Control(s.cluster.Name, s.origin)
	if failure == nil {
		failure = control.Act(asking, state, work, domain.JobAction{Verb: domain.StopJob})
	}
	if failure != nil && watch.Notice.Failed {
		return nil
	}
	watch.Notice.Failed, watch.Notice.Stopped = failure != nil, failure == nil
	news := idle.StopNews(work, watch, time.Now().UTC())
	entry := event.Event{Kind: event.KindJob, Cluster: s.cluster.Name, Summary: "Stopped idle " + news.Subject(), Reason: news.Act.Reason}
	if failure != nil { // it may have been done in part
		entry.Summary, entry.Reason = "Tried to stop idle "+news.Subject()+", which failed", fmt.Sprintf("%.500s", textfile.Storable(failure.Error()))
	}
	recording, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	return s.Store.RecordIdleStop(recording, s.cluster, key, news, entry)
}
