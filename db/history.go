package db

import (
	"context"
	"strings"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/timed"
)

// History returns one page of the revisions that the reader may see, the latest first, and how many match in all.
func (s *Store) History(ctx context.Context, cluster domain.Cluster, reader domain.Access, search domain.HistorySearch) ([]domain.HistoryEntry, int, error) {
	for _, h := range search.Subjects {
		// A match on what the reader cannot see would tell them that it exists.
		if domain.CheckName(h.Name) != nil || !reader.User().IsAdmin() && !reader.Sees(h) {
			return nil, 0, nil //nolint:nilerr // finding nothing is no failure
		}
	}
	return s.searchRevisions(ctx, cluster, reader, search, 0)
}

// Revision returns one revision, if the reader may see some of it.
func (s *Store) Revision(ctx context.Context, cluster domain.Cluster, reader domain.Access, number int64) (domain.HistoryEntry, error) {
	if number == 0 && reader.User().IsAdmin() {
		return domain.EmptyPlanEntry(), nil
	}
	entries, _, err := s.searchRevisions(ctx, cluster, reader, domain.HistorySearch{Limit: 1}, number)
	if err == nil && (len(entries) == 0 || entries[0].Number != number) {
		err = noRevision(number)
	}
	if err != nil {
		return domain.HistoryEntry{}, err
	}
	return entries[0], nil
}

// searchRevisions looks at the revision with this number, or at all if it is 0.
func (s *Store) searchRevisions(ctx context.Context, cluster domain.Cluster, reader domain.Access, search domain.HistorySearch, number int64) (entries []domain.HistoryEntry, total int, err error) {
	keys := make([]string, len(search.Subjects))
	for i, h := range search.Subjects {
		keys[i] = h.Key()
	}
	rows, err := s.queries.SearchRevisions(ctx, query.SearchRevisionsParams{
		ClusterID: cluster.ID, Number: number, AllOf: keys, Everything: reader.User().IsAdmin(), AnyOf: reader.Subjects(),
		Offset: int64(search.Offset), Limit: int64(search.Limit),
	})
	if err != nil {
		return nil, 0, err
	}
	key := briefKey{cluster: cluster.ID, admin: reader.User().IsAdmin(), places: strings.Join(reader.Subjects(), " "), subjects: strings.Join(keys, " ")}
	for _, row := range rows {
		key.at, key.number = row.CreatedAt.UnixMicro(), row.Number
		entry, err := s.readEntry(ctx, key, row, reader, search)
		if err != nil {
			return nil, 0, err
		}
		entries, total = append(entries, entry), int(row.Total)
	}
	return entries, total, nil
}

// briefKey is all that a brief entry depends on. The time tells apart revisions
// that got the same number before and after a backup was restored.
type briefKey struct {
	cluster, at, number int64
	admin               bool
	places, subjects    string
}

// readEntry keeps the brief entries, since a revision never changes, and that of an import is as large as the plan.
func (s *Store) readEntry(ctx context.Context, key briefKey, row query.SearchRevisionsRow, reader domain.Access, search domain.HistorySearch) (domain.HistoryEntry, error) {
	kept, _ := s.briefs.Get(key)
	if entry, ok := kept.(domain.HistoryEntry); ok && search.Brief {
		return entry, nil
	}
	delta, err := s.queries.GetDelta(ctx, query.GetDeltaParams{ClusterID: key.cluster, Number: row.Number})
	if err != nil {
		return domain.HistoryEntry{}, err
	}
	revision := domain.Revision{Number: row.Number, At: row.CreatedAt, Author: row.Author, Summary: row.Summary, Reason: row.Reason, Delta: delta}
	entry := reader.Read(revision, search.Subjects...)
	if search.Brief {
		entry = entry.Brief()
		s.briefs.Add(key, entry)
	}
	return entry, nil
}

// PlanAt returns the plan that was in force at a revision.
func (s *Store) PlanAt(ctx context.Context, cluster domain.Cluster, number int64) (domain.Plan, error) {
	return readPlan(ctx, s.queries, cluster.ID, number)
}

// readLayers returns the whole plan as a revision left it, with and without the values that were temporary then.
func readLayers(ctx context.Context, q *query.Queries, cluster domain.Cluster, number int64) (timed.Layers, error) {
	if number == 0 {
		return timed.Layers{}, nil
	}
	plan, err := readPlan(ctx, q, cluster.ID, number)
	if err != nil {
		return timed.Layers{}, err
	}
	overlay, err := q.GetRevisionOverlay(ctx, query.GetRevisionOverlayParams{ClusterID: cluster.ID, Number: number})
	return timed.NewLayers(plan, overlay), err
}

func noRevision(number int64) error {
	return domain.Refuse(domain.ErrNotFound, "There is no revision %d.", number)
}
