package db

import (
	"context"
	"encoding/json"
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

// observeNew is observe for nodes or jobs. put returns the version that it has made, or 0. The next state is
// then made here, so that no page has to: until that is ready, they get the one before.
func (s *Store) observeNew(ctx context.Context, cluster domain.Cluster, kind changeKind, own written, put func(*query.Queries) (int64, error)) error {
	var done func()
	err := s.observe(ctx, cluster, func(q *query.Queries) error {
		version, err := put(q)
		if err == nil && version != 0 {
			done = s.states.expect(comingVersion{cluster.Name, kind, version})
		}
		return err
	})
	if done == nil {
		return err
	}
	defer done()
	if err == nil {
		_, _ = s.readState(ctx, cluster.Name, own, s.prepare) // what is stored is stored, and the next reader tries again
	}
	return err
}

// SaveInventory stores a complete read of a cluster, and marks it in sync.
// saved is the inventory that the caller stored last, if it knows.
func (s *Store) SaveInventory(ctx context.Context, cluster domain.Cluster, saved, inventory domain.Inventory) error {
	return s.observeNew(ctx, cluster, changedNodes, written{inventory: inventory}, func(q *query.Queries) (int64, error) {
		// What was only tried out on a node list must not cordon real nodes.
		if err := q.DropPlannedMaintenance(ctx, cluster.ID); err != nil {
			return 0, err
		}
		return putInventory(ctx, q, cluster.ID, saved, inventory)
	})
}

func putInventory(ctx context.Context, q *query.Queries, cluster int64, saved, inventory domain.Inventory) (version int64, err error) {
	changed, touched, err := putNodes(ctx, q, cluster, saved.Nodes, inventory.Nodes)
	if err != nil {
		return 0, err
	}
	if err := putPods(ctx, q, cluster, saved, inventory); err != nil {
		return 0, err
	}
	if err := recordStates(ctx, q, cluster, changed); err != nil {
		return 0, err
	}
	otherNamespaces, err := putNamespaces(ctx, q, cluster, saved, inventory)
	if err != nil {
		return 0, err
	}
	components := append([]domain.Component{}, inventory.Components...) // never SQL's NULL
	otherComponents, err := q.MarkSynced(ctx, query.MarkSyncedParams{ID: cluster, Components: components})
	if err != nil || len(touched) == 0 && !otherNamespaces && !otherComponents {
		return 0, err
	}
	return markNodesChanged(ctx, q, cluster, touched, otherNamespaces)
}

// putNodes returns the nodes that differ from the saved ones, and names those that it wrote or deleted.
func putNodes(ctx context.Context, q *query.Queries, cluster int64, saved, nodes []domain.Node) (changed []domain.Node, touched []string, err error) {
	changed = []domain.Node{} // never JSON's null
	mayHaveOthers := len(saved) == 0
	for i := range nodes {
		for ; len(saved) > 0 && saved[0].Name < nodes[i].Name; saved = saved[1:] {
			mayHaveOthers = true
		}
		isSaved := len(saved) > 0 && saved[0].Name == nodes[i].Name
		if !isSaved || !saved[0].Same(&nodes[i]) {
			changed = append(changed, nodes[i])
		}
		if isSaved {
			saved = saved[1:]
		}
	}
	encoded, err := json.Marshal(changed)
	if err != nil {
		return nil, nil, err
	}
	touched, err = q.PutNodes(ctx, query.PutNodesParams{ClusterID: cluster, Nodes: encoded})
	if err != nil || !mayHaveOthers && len(saved) == 0 {
		return changed, touched, err
	}
	deleted, err := q.DeleteOtherNodes(ctx, query.DeleteOtherNodesParams{ClusterID: cluster, Keep: domain.NodeNames(nodes)})
	return changed, append(touched, deleted...), err
}

func markNodesChanged(ctx context.Context, q *query.Queries, cluster int64, names []string, namespaces bool) (version int64, err error) {
	if version, err = q.MarkNodesChanged(ctx, cluster); err != nil {
		return 0, err
	}
	return version, noteChange(ctx, q, cluster, changedNodes, version, names, namespaces)
}

// SaveJobs stores a cluster's jobs, and notes in their records what has changed.
func (s *Store) SaveJobs(ctx context.Context, cluster domain.Cluster, jobs []domain.Job) error {
	return s.saveJobs(ctx, cluster, inOrder(jobs), written{})
}

// SaveSharedJobs is SaveJobs for jobs that are sorted by ID, and that nobody modifies. The state shares those that have changed.
func (s *Store) SaveSharedJobs(ctx context.Context, cluster domain.Cluster, jobs []*domain.Job) error {
	return s.saveJobs(ctx, cluster, jobs, written{jobs: jobs})
}

func (s *Store) saveJobs(ctx context.Context, cluster domain.Cluster, jobs []*domain.Job, own written) error {
	return s.observeNew(ctx, cluster, changedJobs, own, func(q *query.Queries) (int64, error) { return s.putJobs(ctx, q, cluster.Name, jobs) })
}

func inOrder(jobs []domain.Job) []*domain.Job {
	sorted := make([]*domain.Job, len(jobs))
	for i := range jobs {
		sorted[i] = &jobs[i]
	}
	slices.SortFunc(sorted, func(a, b *domain.Job) int { return strings.Compare(a.ID, b.ID) })
	return sorted
}

// jobsPerStatement bounds the memory that the first sync of a large cluster takes.
const jobsPerStatement = 2000

// putJobs needs the cluster's row to be locked, and the jobs to be sorted by ID.
func (s *Store) putJobs(ctx context.Context, q *query.Queries, cluster string, jobs []*domain.Job) (version int64, err error) {
	row, err := q.GetCluster(ctx, cluster)
	if err != nil {
		return 0, err
	}
	loaded, err := s.advance(ctx, q, row)
	if err != nil {
		return 0, err
	}
	changed, gone, missed := compareJobs(loaded.state.Jobs, jobs)
	if err := noteSightings(ctx, q, loaded.state, changed, missed); err != nil {
		return 0, err
	}
	if err := q.DeleteJobs(ctx, query.DeleteJobsParams{ClusterID: row.ID, Ids: gone}); err != nil {
		return 0, err
	}
	touched := gone
	for some := range slices.Chunk(changed, jobsPerStatement) {
		encoded, err := json.Marshal(some)
		if err != nil {
			return 0, err
		}
		ids, err := q.PutJobs(ctx, query.PutJobsParams{ClusterID: row.ID, Jobs: encoded})
		if err != nil {
			return 0, err
		}
		touched = append(touched, ids...)
	}
	if len(touched) == 0 {
		return 0, nil
	}
	if version, err = q.MarkJobsChanged(ctx, row.ID); err != nil {
		return 0, err
	}
	return version, noteChange(ctx, q, row.ID, changedJobs, version, touched, false)
}

// compareJobs returns the jobs that are new or differ, the IDs that are gone, and the keys of the jobs that are. Both lists are sorted by ID.
func compareJobs(stored, jobs []*domain.Job) (changed []*domain.Job, gone, missed []string) {
	for _, job := range jobs {
		for ; len(stored) > 0 && stored[0].ID < job.ID; stored = stored[1:] {
			gone, missed = append(gone, stored[0].ID), append(missed, stored[0].Key())
		}
		if len(stored) == 0 || stored[0].ID != job.ID {
			changed = append(changed, job)
			continue
		}
		if before := stored[0]; !before.Same(job) {
			if changed = append(changed, job); before.Key() != job.Key() {
				missed = append(missed, before.Key())
			}
		}
		stored = stored[1:]
	}
	for _, job := range stored {
		gone, missed = append(gone, job.ID), append(missed, job.Key())
	}
	return changed, gone, missed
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
