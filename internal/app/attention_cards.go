package app

import (
	"context"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/idle"
)

// longIdle is how long a job's cards do nothing before that needs attention.
const longIdle = time.Hour

// cardSituation is what is stored of a cluster's cards. Only an admin's has the source.
type cardSituation struct {
	source idle.Source
	idle   []idle.Watch
}

func (a *App) cardSituation(ctx context.Context, s Scope, now time.Time) (cards cardSituation, err error) {
	if cards.idle, err = a.IdleJobs(ctx, s, "", now.Add(-longIdle)); err == nil && s.isAdmin() {
		cards.source, err = a.Prometheus(ctx, s)
	}
	return cards, err
}

func idleCards(s situation) Concern {
	jobs := domain.Keep(s.cards.idle, func(w idle.Watch) bool { return s.managesQueue(w.Job.Queue) })
	summary := domain.Count(len(jobs), "job holds", "jobs hold") + " cards that do nothing."
	return about(jobs, summary, Link{"See the waste", s.at().Waste()}, func(w idle.Watch) Case {
		text := "It has been idle in queue " + domain.Quote(w.Job.Queue) + " for " + s.since(w.Since) + "."
		switch {
		case w.Noticed() && w.Notice.Failed:
			text += " The cluster has refused to stop it; the audit log says why."
		case w.Noticed():
			text += " It has a notice that Allot will stop it."
		}
		return Case{Link: Link{w.Job.Name, s.at().Job(w.Job.Key)}, Text: text}
	})
}

func metricsUnread(s situation) Concern {
	trouble := s.cards.source.Last.Trouble(s.now)
	if trouble == "" || !s.Cluster.Observed() {
		return Concern{}
	}
	return Concern{
		Summary: "Prometheus does not tell what the cards do.", Detail: trouble + " No idle job is stopped meanwhile.",
		Fix: Link{"Check its settings", s.at().Prometheus()},
	}
}
