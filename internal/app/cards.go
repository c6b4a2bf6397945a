package app

import (
	"context"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/idle"
	"github.com/allot-project/allot/domain/journal"
)

// Prometheus returns where the cluster's GPU metrics are. It is for admins, like the next two.
func (a *App) Prometheus(ctx context.Context, s Scope) (idle.Source, error) {
	return a.store.Prometheus(ctx, s.Cluster)
}

// SetPrometheus saves that. Bad input gives domain.Problems.
func (a *App) SetPrometheus(ctx context.Context, s Scope, change idle.SourceChange, o Options) error {
	return a.store.EditPrometheus(ctx, s.Cluster, &change, o.Expect)
}

// RemovePrometheus ends the reading. The use that was stored stays.
func (a *App) RemovePrometheus(ctx context.Context, s Scope, o Options) error {
	return a.store.EditPrometheus(ctx, s.Cluster, nil, o.Expect)
}

// Metering is whether Allot reads a cluster's cards.
type Metering struct {
	// Set is whether the cluster has metrics to read, and Current whether the latest round still holds.
	Set, Current bool
}

// Metering is for anyone.
func (a *App) Metering(ctx context.Context, s Scope) (Metering, error) {
	source, err := a.store.Prometheus(ctx, s.Cluster)
	if err == nil && !source.IsSet() && s.Cluster.Simulated() {
		source.Last, err = a.store.CardRead(ctx, s.Cluster)
	}
	return Metering{source.IsSet() || s.Cluster.Simulated(), time.Now().Before(source.Last.Expires)}, err
}

// CardUse is what the cards of a job, a queue or a node do, and have done.
type CardUse struct {
	Metering
	// Now is of a job or a queue, and Cards of a node. Both are empty unless the metering is current.
	Now   idle.Cards
	Cards []idle.CardUse
	// Watch is a job's.
	Watch idle.Watch
	// Past is all of a job's time, and otherwise idle.RecentDays.
	Past idle.Waste
}

func (a *App) cardUse(ctx context.Context, s Scope, now func(*CardUse) error, past func(first domain.Date) (idle.Waste, error)) (use CardUse, err error) {
	if use.Metering, err = a.Metering(ctx, s); err == nil && use.Current {
		err = now(&use)
	}
	if err == nil {
		use.Past, err = past(idle.FirstDay(s.Plan, idle.RecentDays, time.Now()))
	}
	return use, err
}

// JobCardUse takes a job that the user may see.
func (a *App) JobCardUse(ctx context.Context, s Scope, job Job) (CardUse, error) {
	return a.cardUse(ctx, s, func(use *CardUse) (err error) {
		if job.Work != nil {
			use.Watch, err = a.store.CardWatch(ctx, s.Cluster, *job.Work)
			use.Now = use.Watch.Cards
		}
		return err
	}, func(domain.Date) (idle.Waste, error) { return a.store.WasteOfJob(ctx, s.State, job.Key) })
}

// QueueCardUse has the totals of a queue, which its members may know too.
func (a *App) QueueCardUse(ctx context.Context, s Scope, queue string) (CardUse, error) {
	if err := s.Access.ExpectSees(domain.QueueHolder(queue)); err != nil {
		return CardUse{}, err
	}
	return a.cardUse(ctx, s, func(use *CardUse) (err error) {
		use.Now, err = a.store.CardsOfQueue(ctx, s.Cluster, queue)
		return err
	}, func(first domain.Date) (idle.Waste, error) { return a.store.WasteOfQueue(ctx, s.State, queue, first) })
}

// NodeCardUse says nothing of whose the cards are.
func (a *App) NodeCardUse(ctx context.Context, s Scope, node string) (CardUse, error) {
	if _, err := s.VisibleNode(node); err != nil {
		return CardUse{}, err
	}
	return a.cardUse(ctx, s, func(use *CardUse) (err error) {
		use.Cards, err = a.store.CardsOfNode(ctx, s.Cluster, node)
		return err
	}, func(first domain.Date) (idle.Waste, error) {
		if !s.Access.User().IsAdmin() { // its past is that of every tenant's jobs
			return idle.Waste{}, nil
		}
		return a.store.WasteOfNode(ctx, s.State, node, first)
	})
}

// IdleJobs returns those that the user may see which have a notice, and then those idle since a time, the longest
// first. They are those of one queue, or of all if that is empty.
func (a *App) IdleJobs(ctx context.Context, s Scope, queue string, since time.Time) ([]idle.Watch, error) {
	if metering, err := a.Metering(ctx, s); err != nil || !metering.Current {
		return nil, err
	}
	queues := domain.Keep(s.VisibleQueues(), func(name string) bool { return queue == "" || name == queue })
	watches, err := a.store.IdleWatches(ctx, s.Cluster, queues, since)
	return domain.Keep(watches, func(w idle.Watch) bool { return s.Access.SeesJob(w.Owned()) && (w.Notice == nil || w.Noticed()) }), err
}

// OwnIdleNotices returns the user's and their teams' jobs that will be stopped unless they wake up.
func (a *App) OwnIdleNotices(ctx context.Context, s Scope) ([]idle.Watch, error) {
	watches, err := a.IdleJobs(ctx, s, "", time.Time{})
	return domain.Keep(watches, func(w idle.Watch) bool { return s.Access.HasJob(w.Owned()) }), err
}

// RankWaste ranks the idle time of the jobs whose records the user may see. Bad input gives domain.Problems.
func (a *App) RankWaste(ctx context.Context, s Scope, ask idle.Question) (idle.Ranking, error) {
	var problems domain.Problems
	if groupings := idle.Groupings(s.Access); !slices.Contains(groupings, ask.By) {
		names := make([]string, len(groupings))
		for i, by := range groupings {
			names[i] = string(by)
		}
		problems.Add("by", "The groupings that you can choose are %s.", domain.ListNames(names))
	}
	if ask.Days < 1 || ask.Days > idle.MaxDays {
		problems.Add("days", "The period must be from 1 to %d days.", idle.MaxDays)
	}
	if ask.By == idle.ByNode && ask.Queue != "" {
		problems.Add("queue", "The use of nodes is not kept by queue. Choose all queues, or another grouping.")
	}
	if len(problems) > 0 {
		return idle.Ranking{}, problems
	}
	return a.store.RankWaste(ctx, s.State, journal.ReachOf(s.Plan, s.Access, false), ask, time.Now())
}
