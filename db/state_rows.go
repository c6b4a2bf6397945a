package db

import (
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
)

// In a busy cluster some node or job changes every second. So each version
// notes which did, and a state is brought up to date by reading only those.

type changeKind string

const (
	changedNodes changeKind = "nodes"
	changedJobs  changeKind = "jobs"

	// A process that is further behind than changesKept, or behind a version with more than keysPerChange, reads everything.
	changesKept   = 1000
	keysPerChange = 2000
)

// noteChange must be called for every version, since each one removes the one that is changesKept before it.
func noteChange(ctx context.Context, q *query.Queries, cluster int64, kind changeKind, version int64, keys []string, namespaces bool) error {
	if keys = append([]string{}, keys...); len(keys) > keysPerChange {
		keys = nil
	}
	return q.AddChange(ctx, query.AddChangeParams{ClusterID: cluster, Kind: string(kind), Version: version, Obsolete: version - changesKept, Keys: keys, Namespaces: namespaces})
}

// changes is what lies between two versions.
type changes struct {
	// known is set if keys, which is sorted, has all that changed, came or went.
	known      bool
	keys       []string
	namespaces bool
	// made is the time of the later version.
	made time.Time
}

func readChanges(ctx context.Context, q *query.Queries, cluster int64, kind changeKind, from int64, made time.Time, to int64) (c changes, err error) {
	if made.IsZero() || from > to {
		from = to
	}
	rows, err := q.ListChanges(ctx, query.ListChangesParams{ClusterID: cluster, Kind: string(kind), First: from, Last: to})
	if len(rows) == 0 || rows[len(rows)-1].Version != to {
		return c, err
	}
	c.made, c.known = rows[len(rows)-1].MadeAt, int64(len(rows)) == to-from+1 && rows[0].MadeAt.Equal(made)
	for _, row := range rows[1:] {
		c.known, c.keys, c.namespaces = c.known && row.Keys != nil, append(c.keys, row.Keys...), c.namespaces || row.Namespaces
	}
	c.keys = domain.SortedSet(c.keys)
	return c, err
}

// followPlan, followNodes and followJobs bring one part of a state that no reader has yet up to the row.

func (l *loadedState) followPlan(ctx context.Context, q *query.Queries, row query.Cluster) error {
	plan, made, err := readPlanAfter(ctx, q, row.ID, row.Revision, knownPlan{l.versions.plan, l.made.plan, l.state.Plan})
	if err != nil {
		return err
	}
	l.state, l.made.plan = l.state.With(plan, l.state.Inventory), made
	return nil
}

func (l *loadedState) followNodes(ctx context.Context, q *query.Queries, row query.Cluster, shared sharer) error {
	c, err := readChanges(ctx, q, row.ID, changedNodes, l.versions.inventory, l.made.inventory, row.InventoryVersion)
	if err != nil {
		return err
	}
	cluster := l.state.Cluster
	maintenance, err := readMaintenance(ctx, q, cluster)
	if err != nil {
		return err
	}
	c.known = c.known && cluster.Live() == l.versions.live
	c.keys = domain.SortedSet(append(c.keys, domain.Keep(domain.NamesInEither(l.maintenance, maintenance), func(node string) bool {
		return !reflect.DeepEqual(l.maintenance[node], maintenance[node])
	})...))

	var nodes []domain.Node
	if c.known {
		nodes, err = q.ListNamedNodes(ctx, query.ListNamedNodesParams{ClusterID: row.ID, Names: c.keys})
	} else {
		nodes, err = q.ListNodes(ctx, row.ID)
	}
	if err != nil {
		return err
	}
	for i := range nodes {
		shared.node(&nodes[i])
	}
	if nodes = underMaintenance(cluster, nodes, maintenance); c.known {
		l.state = l.state.WithNodes(nodes, domain.Without(c.keys, domain.NodeNames(nodes)))
	} else {
		l.state = l.state.With(l.state.Plan, domain.Inventory{Nodes: slices.Clip(nodes)})
	}
	l.state.Inventory.Components, l.made.inventory, l.maintenance = row.Components, c.made, maintenance
	if !c.known || c.namespaces {
		l.state.Inventory.Namespaces, err = q.ListNamespaces(ctx, row.ID)
	}
	return err
}

func (l *loadedState) followJobs(ctx context.Context, q *query.Queries, row query.Cluster, shared sharer) error {
	c, err := readChanges(ctx, q, row.ID, changedJobs, l.versions.jobs, l.made.jobs, row.JobsVersion)
	if err != nil {
		return err
	}
	var changed []*domain.Job
	if c.known {
		var jobs []domain.Job
		jobs, err = q.ListNamedJobs(ctx, query.ListNamedJobsParams{ClusterID: row.ID, Ids: c.keys})
		changed = shared.jobs(jobs)
	} else {
		changed, err = readAllJobs(ctx, q, row.ID, shared)
		c.keys = idsOf(l.state.Jobs)
	}
	if err != nil {
		return err
	}
	l.state, l.made.jobs = l.state.WithChangedJobs(changed, domain.Without(c.keys, idsOf(changed))), c.made
	return nil
}

// readAllJobs reads a part at a time, so that only that many jobs have maps and strings of their own.
func readAllJobs(ctx context.Context, q *query.Queries, cluster int64, shared sharer) (all []*domain.Job, err error) {
	for from := ""; ; from = all[len(all)-1].ID + "\x01" { // the least text after the ID, since PostgreSQL has no NUL
		jobs, err := q.ListJobsFrom(ctx, query.ListJobsFromParams{ClusterID: cluster, First: from, Most: jobsPerStatement})
		if all = append(all, shared.jobs(jobs)...); err != nil || len(jobs) < jobsPerStatement {
			return all, err
		}
	}
}

func idsOf(jobs []*domain.Job) []string {
	ids := make([]string, len(jobs))
	for i, job := range jobs {
		ids[i] = job.ID
	}
	return ids
}
