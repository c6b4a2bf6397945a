package db

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
)

// What the worker reads back from a live cluster is stored by the methods
// here. Each writes only what differs, and nothing at all if the cluster was
// meanwhile removed or made planning-only.

func (s *Store) observe(ctx context.Context, cluster domain.Cluster, do func(*query.Queries) error) error {
	return s.withCluster(ctx, cluster.Name, func(q *query.Queries, row query.Cluster) error {
		if row.ID != cluster.ID || !toCluster(row).Live() {
			return nil
		}
		return do(q)
	})
}

// SaveInventory stores a complete read of a cluster, and marks it in sync.
// saved is the inventory that the caller stored last, if it knows.
func (s *Store) SaveInventory(ctx context.Context, cluster domain.Cluster, saved, inventory domain.Inventory) error {
	return s.observe(ctx, cluster, func(q *query.Queries) error {
		// What was only tried out on a node list must not cordon real nodes.
		if err := q.DropPlannedMaintenance(ctx, cluster.ID); err != nil {
			return err
		}
		return putInventory(ctx, q, cluster.ID, saved, inventory)
	})
}

func putInventory(ctx context.Context, q *query.Queries, cluster int64, saved, inventory domain.Inventory) error {
	changed, keep := []domain.Node{}, make([]string, len(inventory.Nodes)) // never JSON's null
	for i, node := range inventory.Nodes {
		keep[i] = node.Name
		if before, _ := saved.Node(node.Name); !reflect.DeepEqual(before, node) {
			changed = append(changed, node)
		}
	}
	nodes, err := json.Marshal(changed)
	if err != nil {
		return err
	}
	written, err := q.PutNodes(ctx, query.PutNodesParams{ClusterID: cluster, Nodes: nodes})
	if err != nil {
		return err
	}
	deleted, err := q.DeleteOtherNodes(ctx, query.DeleteOtherNodesParams{ClusterID: cluster, Keep: keep})
	if err != nil {
		return err
	}
	if err := putPods(ctx, q, cluster, saved, inventory); err != nil {
		return err
	}
	if err := recordStates(ctx, q, cluster, changed); err != nil {
		return err
	}
	otherNamespaces, err := putNamespaces(ctx, q, cluster, saved, inventory)
	if err != nil {
		return err
	}
	components := append([]domain.Component{}, inventory.Components...) // never SQL's NULL
	return q.MarkSynced(ctx, query.MarkSyncedParams{ID: cluster, Components: components, NodesChanged: written+deleted > 0 || otherNamespaces})
}

// SaveJobs stores a cluster's jobs, and notes in their records what has changed.
func (s *Store) SaveJobs(ctx context.Context, cluster domain.Cluster, jobs []domain.Job) error {
	return s.observe(ctx, cluster, func(q *query.Queries) error { return s.putJobs(ctx, q, cluster.Name, jobs) })
}

// jobsPerStatement bounds the memory that the first sync of a large cluster takes.
const jobsPerStatement = 2000

// putJobs needs the cluster's row to be locked.
func (s *Store) putJobs(ctx context.Context, q *query.Queries, cluster string, jobs []domain.Job) error {
	row, err := q.GetCluster(ctx, cluster)
	if err != nil {
		return err
	}
	loaded, err := s.advance(ctx, q, row)
	if err != nil {
		return err
	}
	stored := loaded.state.Jobs
	gone := make(map[string]*domain.Job, len(stored))
	for i := range stored {
		gone[stored[i].ID] = &stored[i]
	}
	var changed []*domain.Job
	var missed []string
	for i, job := range jobs {
		if before := gone[job.ID]; before == nil || !before.Equal(job) {
			changed = append(changed, &jobs[i])
			if before != nil && before.Key() != job.Key() {
				missed = append(missed, before.Key())
			}
		}
		delete(gone, job.ID)
	}
	for _, job := range gone {
		missed = append(missed, job.Key())
	}
	if err := noteSightings(ctx, q, loaded.state, changed, missed); err != nil {
		return err
	}

	touched, err := q.DeleteJobs(ctx, query.DeleteJobsParams{ClusterID: row.ID, Ids: domain.SortedNames(gone)})
	if err != nil {
		return err
	}
	for some := range slices.Chunk(changed, jobsPerStatement) {
		encoded, err := json.Marshal(some)
		if err != nil {
			return err
		}
		written, err := q.PutJobs(ctx, query.PutJobsParams{ClusterID: row.ID, Jobs: encoded})
		if err != nil {
			return err
		}
		touched += written
	}
	if touched == 0 {
		return nil
	}
	return q.MarkJobsChanged(ctx, row.ID)
}

// SaveSyncError records why a cluster cannot be read. Its last inventory stays.
func (s *Store) SaveSyncError(ctx context.Context, cluster domain.Cluster, cause error) error {
	message := strings.ToValidUTF8(strings.ReplaceAll(cause.Error(), "\x00", ""), "") // it may quote any server's answer
	return s.observe(ctx, cluster, func(q *query.Queries) error {
		return q.SetSyncError(ctx, query.SetSyncErrorParams{ID: cluster.ID, SyncError: message})
	})
}

// SaveReport records the outcome of applying a plan.
func (s *Store) SaveReport(ctx context.Context, cluster domain.Cluster, report domain.ApplyReport) error {
	return s.observe(ctx, cluster, func(q *query.Queries) error {
		if report.Ahead != nil { // of an older plan, it may have been settled since
			if row, err := q.GetClusterByID(ctx, cluster.ID); err != nil || row.Revision != report.Ahead.Revision {
				return err
			}
		}
		for _, drift := range report.Repaired {
			err := q.RecordDrift(ctx, query.RecordDriftParams{ClusterID: cluster.ID, Object: drift.Object, Queue: drift.Queue, Change: drift.Change})
			if err != nil {
				return err
			}
		}
		if err := publishReport(ctx, q, cluster, report); err != nil {
			return err
		}
		return q.SetApplyReport(ctx, query.SetApplyReportParams{ID: cluster.ID, ApplyReport: report})
	})
}

// Repairs returns the drift that was repaired in the last week, the latest
// first: of one queue, or of the whole cluster if queue is empty.
func (s *Store) Repairs(ctx context.Context, cluster domain.Cluster, queue string) ([]domain.Repair, error) {
	rows, err := s.queries.ListDrifts(ctx, query.ListDriftsParams{ClusterID: cluster.ID, Queue: queue})
	repairs := make([]domain.Repair, len(rows))
	for i, row := range rows {
		drift := domain.Drift{Object: row.Object, Queue: row.Queue, Change: row.Change}
		repairs[i] = domain.Repair{Drift: drift, Times: int(row.Repairs), Last: row.RepairedAt}
	}
	return repairs, err
}
