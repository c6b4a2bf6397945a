package db

import (
	"context"
	"encoding/json"
	"time"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/domain/idle"
	"github.com/allot-project/allot/domain/journal"
)

// CardWatches returns what the latest round found, however long ago that was.
func (s *Store) CardWatches(ctx context.Context, cluster domain.Cluster) (map[string]idle.Watch, error) {
	rows, err := s.queries.ListCardWatches(ctx, cluster.ID)
	watches := make(map[string]idle.Watch, len(rows))
	for _, row := range rows {
		watches[row.Key] = row.Watch
	}
	return watches, err
}

// SaveCardRound stores a round's findings, and announces its news. version is that of the source which was read.
func (s *Store) SaveCardRound(ctx context.Context, state *domain.State, version string, read idle.Read, found idle.Findings) error {
	cluster := state.Cluster
	nodes, err := json.Marshal(domain.Union(map[string][]idle.CardUse{}, found.Nodes))
	if err != nil {
		return err
	}
	return s.observe(ctx, cluster, func(q *query.Queries) error {
		for _, step := range []func() error{
			func() error {
				return q.PutCardRead(ctx, query.PutCardReadParams{ClusterID: cluster.ID, Version: version, Read: read})
			},
			func() error { return putWatches(ctx, q, cluster, found.Watches) },
			func() error {
				return q.DeleteOtherCardWatches(ctx, query.DeleteOtherCardWatchesParams{ClusterID: cluster.ID, Keep: domain.SortedNames(found.Watches)})
			},
			func() error {
				return q.PutNodeCards(ctx, query.PutNodeCardsParams{ClusterID: cluster.ID, Nodes: nodes})
			},
			func() error {
				return q.DeleteOtherNodeCards(ctx, query.DeleteOtherNodeCardsParams{ClusterID: cluster.ID, Keep: domain.SortedNames(found.Nodes)})
			},
			func() error { return addCardUse(ctx, q, state, found.Entries) },
		} {
			if err := step(); err != nil {
				return err
			}
		}
		return announceIdle(ctx, q, cluster, found.News...)
	})
}

// RecordIdleStop stores what came of stopping an idle job. Unless the cluster took the stop, it is only audited.
func (s *Store) RecordIdleStop(ctx context.Context, cluster domain.Cluster, key string, news idle.News, e event.Event) error {
	return s.withCluster(ctx, cluster.Name, func(q *query.Queries, _ query.Cluster) error {
		if err := putWatches(ctx, q, cluster, map[string]idle.Watch{key: news.Watch}); err != nil {
			return err
		}
		if err := audit(ctx, q, e); err != nil || !news.Watch.Notice.Stopped {
			return err
		}
		return announceIdle(ctx, q, cluster, news)
	})
}

func putWatches(ctx context.Context, q *query.Queries, cluster domain.Cluster, watches map[string]idle.Watch) error {
	encoded, err := json.Marshal(watches)
	if err != nil || len(watches) == 0 {
		return err
	}
	return q.PutCardWatches(ctx, query.PutCardWatchesParams{ClusterID: cluster.ID, Watches: encoded})
}

func announceIdle(ctx context.Context, q *query.Queries, cluster domain.Cluster, all ...idle.News) error {
	notes, messages := make([]jobNews, len(all)), make([]event.Message, len(all))
	for i, news := range all {
		notes[i], messages[i] = jobNews{news.Job.Key(), func(p *journal.Part) { p.Act(news.Act) }}, news.Message(cluster.Name)
	}
	if err := noteJobs(ctx, q, cluster.ID, notes); err != nil {
		return err
	}
	return publish(ctx, q, messages...)
}

// CardRead returns the outcome of the latest round. Once that has expired, what the methods below return is of the past.
func (s *Store) CardRead(ctx context.Context, cluster domain.Cluster) (idle.Read, error) {
	read, err := s.queries.GetCardRead(ctx, cluster.ID)
	return read, unlessGone(err)
}

// CardWatch is zero for work that held no cards.
func (s *Store) CardWatch(ctx context.Context, cluster domain.Cluster, work domain.Work) (idle.Watch, error) {
	watch, err := s.queries.GetCardWatch(ctx, query.GetCardWatchParams{ClusterID: cluster.ID, Key: idle.WatchKey(work)})
	return watch, unlessGone(err)
}

// IdleWatches returns the jobs of some queues that have a notice, and then those that have been idle since a time or longer.
func (s *Store) IdleWatches(ctx context.Context, cluster domain.Cluster, queues []string, since time.Time) ([]idle.Watch, error) {
	return s.queries.ListIdleWatches(ctx, query.ListIdleWatchesParams{ClusterID: cluster.ID, Queues: queues, Since: since})
}

// CardsOfQueue adds up the watches of a queue's jobs.
func (s *Store) CardsOfQueue(ctx context.Context, cluster domain.Cluster, queue string) (idle.Cards, error) {
	row, err := s.queries.SumCardWatches(ctx, query.SumCardWatchesParams{ClusterID: cluster.ID, Queue: queue})
	return idle.Cards{Held: domain.Amount(row.Held), Measured: domain.Amount(row.Measured), Busy: domain.Amount(row.Busy), Idle: domain.Amount(row.Idle)}, err
}

// CardsOfNode returns those that had current readings.
func (s *Store) CardsOfNode(ctx context.Context, cluster domain.Cluster, node string) ([]idle.CardUse, error) {
	cards, err := s.queries.GetNodeCards(ctx, query.GetNodeCardsParams{ClusterID: cluster.ID, Node: node})
	return cards, unlessGone(err)
}
