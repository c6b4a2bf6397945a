package db

import (
	"context"
	"strings"
	"time"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
)

// JobRecords returns the record of each of the jobs that has one, by the job's key.
func (s *Store) JobRecords(ctx context.Context, cluster domain.Cluster, keys ...string) (map[string]journal.Record, error) {
	if len(keys) == 0 || domain.CheckText(strings.Join(keys, "")) != nil { // no record has it, and PostgreSQL would refuse it
		return nil, nil //nolint:nilerr,nilnil // finding nothing is no failure
	}
	rows, err := s.queries.GetJobParts(ctx, query.GetJobPartsParams{ClusterID: cluster.ID, Keys: keys})
	if err != nil {
		return nil, err
	}
	asked := map[string][]string{}
	for _, row := range rows {
		asked[row.Record] = append(asked[row.Record], row.Key)
	}
	records, err := readRecords(ctx, s.queries, cluster.ID, domain.SortedNames(asked))
	found := map[string]journal.Record{}
	for _, record := range records {
		for _, key := range asked[record.Key] {
			found[key] = record
		}
	}
	return found, err
}

func readRecords(ctx context.Context, q *query.Queries, cluster int64, keys []string) (records []journal.Record, err error) {
	rows, err := q.ListPartsOfRecords(ctx, query.ListPartsOfRecordsParams{ClusterID: cluster, Records: keys})
	for i, row := range rows {
		if i == 0 || row.Record != rows[i-1].Record {
			records = append(records, journal.Record{Key: row.Record})
		}
		last := &records[len(records)-1]
		last.Parts = append(last.Parts, row.Part)
	}
	return records, err
}

// SearchEndedJobs returns one page of the records within reach that match, the latest to end
// first, and how many match in all. It stops counting journal.CountAhead after the page begins.
func (s *Store) SearchEndedJobs(ctx context.Context, cluster domain.Cluster, reach journal.Reach, search journal.Search) (found []journal.Summary, total int, err error) {
	if domain.CheckText(search.Text+search.Queue+search.User+string(search.Outcome)) != nil {
		return nil, 0, nil //nolint:nilerr // finding nothing is no failure
	}
	if search.Ended.Until.IsZero() {
		search.Ended.Until = time.Now().Add(journal.Retention)
	}
	params := query.SearchEndedJobsParams{
		ClusterID: cluster.ID, Places: placeNames(reach.Places), Reader: reach.User, OwnSince: reach.Since, Queues: reach.Queues, Teams: reach.Teams,
		Since: search.Ended.From, Until: search.Ended.Until, Queue: search.Queue, UserName: search.User,
		Outcome: string(search.Outcome), Evicted: search.Evicted, Pattern: "%" + likeLiteral.Replace(strings.ToLower(search.Text)) + "%",
		Offset: int64(search.Offset), Limit: int64(search.Limit), CountTo: int64(search.Offset + journal.CountAhead),
	}
	err = s.inSnapshot(ctx, func(q *query.Queries) error {
		if err := q.PlanForEachCall(ctx); err != nil {
			return err
		}
		rows, err := q.SearchEndedJobs(ctx, params)
		for _, row := range rows {
			found, total = append(found, row.Summary), int(row.Total)
		}
		return err
	})
	return found, total, err
}

// likeLiteral makes a text stand for itself in a pattern of LIKE.
var likeLiteral = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)
