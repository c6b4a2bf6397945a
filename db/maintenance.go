package db

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
)

// BeginMaintenance puts nodes into maintenance. Those that are in maintenance
// already take the new note and end. The maintenance of the dropped nodes ends.
func (s *Store) BeginMaintenance(ctx context.Context, cluster string, nodes []string, m domain.Maintenance, dropped ...string) error {
	nodes = domain.SortedSet(nodes)
	return s.withCluster(ctx, cluster, func(q *query.Queries, row query.Cluster) error {
		state, err := s.stateAt(ctx, q, row)
		if err != nil {
			return err
		}
		if problems := m.Check(state, nodes); len(problems) > 0 {
			return problems
		}
		if _, err := endMaintenance(ctx, q, row, dropped, m.By); err != nil {
			return err
		}
		err = q.PutMaintenance(ctx, query.PutMaintenanceParams{
			ClusterID: row.ID, Nodes: nodes, Author: m.By, Note: m.Note, BeganAt: m.Since, EndsAt: m.Until, Planned: !state.Cluster.Live(),
		})
		if err != nil {
			return err
		}
		until := m.Until.UTC().Format(domain.MinuteLayout + " MST")
		return maintenanceChanged(ctx, q, row, nodes,
			fmt.Sprintf("%s ordered maintenance until %s: %s", m.By, until, m.Note),
			event.Event{Actor: m.By, Summary: fmt.Sprintf("Put %s into maintenance until %s", domain.ListNames(nodes), until), Reason: m.Note})
	})
}

// EndMaintenance ends the maintenance of nodes early, and returns those that had any.
func (s *Store) EndMaintenance(ctx context.Context, cluster string, nodes []string, by string) (ended []string, err error) {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(name string) bool { return domain.CheckText(name) != nil })
	err = s.withCluster(ctx, cluster, func(q *query.Queries, row query.Cluster) error {
		ended, err = endMaintenance(ctx, q, row, nodes, by)
		return err
	})
	return ended, err
}

func endMaintenance(ctx context.Context, q *query.Queries, row query.Cluster, nodes []string, by string) ([]string, error) {
	ended, err := q.DeleteMaintenance(ctx, query.DeleteMaintenanceParams{ClusterID: row.ID, Nodes: nodes})
	if err != nil {
		return nil, err
	}
	slices.Sort(ended)
	return ended, maintenanceChanged(ctx, q, row, ended, by+" ended the maintenance early.",
		event.Event{Actor: by, Summary: "Ended the maintenance of " + domain.ListNames(ended) + " early"})
}

// EndDueMaintenance ends all maintenance whose time is up, however long ago.
func (s *Store) EndDueMaintenance(ctx context.Context, now time.Time) error {
	clusters, err := s.queries.ListClustersWithDueMaintenance(ctx, now)
	for _, cluster := range clusters {
		err = errors.Join(err, s.withCluster(ctx, cluster, func(q *query.Queries, row query.Cluster) error {
			ended, err := q.DeleteDueMaintenance(ctx, query.DeleteDueMaintenanceParams{ClusterID: row.ID, Now: now})
			if err != nil {
				return err
			}
			slices.Sort(ended)
			return maintenanceChanged(ctx, q, row, ended, "The maintenance reached its end.",
				event.Event{Summary: "The maintenance of " + domain.ListNames(ended) + " reached its end"})
		}))
	}
	return err
}

// maintenanceChanged tells the nodes' histories, the audit log, the pages and the worker.
func maintenanceChanged(ctx context.Context, q *query.Queries, row query.Cluster, names []string, remark string, e event.Event) error {
	if len(names) == 0 {
		return nil
	}
	nodes, err := q.ListNamedNodes(ctx, query.ListNamedNodesParams{ClusterID: row.ID, Names: names})
	if err != nil {
		return err
	}
	if err := recordNodes(ctx, q, toCluster(row), nodes, remark); err != nil {
		return err
	}
	e.Kind, e.Cluster = event.KindNode, row.Name
	if err := audit(ctx, q, e); err != nil {
		return err
	}
	if _, err := markNodesChanged(ctx, q, row.ID, names, false); err != nil {
		return err
	}
	return announce(ctx, q, row.Name)
}

// withMaintenance returns the nodes, each under its maintenance.
func withMaintenance(ctx context.Context, q *query.Queries, cluster domain.Cluster, nodes []domain.Node) ([]domain.Node, error) {
	of, err := readMaintenance(ctx, q, cluster)
	return underMaintenance(cluster, nodes, of), err
}

// readMaintenance returns each node's that counts in the cluster.
func readMaintenance(ctx context.Context, q *query.Queries, cluster domain.Cluster) (map[string]*domain.Maintenance, error) {
	rows, err := q.ListMaintenance(ctx, cluster.ID)
	of := make(map[string]*domain.Maintenance, len(rows))
	for _, row := range rows {
		if !row.Planned || !cluster.Live() {
			of[row.Node] = &domain.Maintenance{By: row.Author, Note: row.Note, Since: row.BeganAt, Until: row.EndsAt}
		}
	}
	return of, err
}

// underMaintenance leaves the list as it is.
func underMaintenance(cluster domain.Cluster, nodes []domain.Node, of map[string]*domain.Maintenance) []domain.Node {
	if len(of) == 0 {
		return nodes
	}
	nodes = slices.Clone(nodes)
	for i, node := range nodes {
		if m := of[node.Name]; m != nil {
			nodes[i] = node.InMaintenance(cluster, m)
		}
	}
	return nodes
}
