package db

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/domain/ledger"
)

// jobNews is something to note in the part with a key. The part is zero if it is not stored yet, and is stored if note describes its job.
type jobNews struct {
	key  string
	note func(*journal.Part)
}

// storedPart is a row of job_parts, as PutJobParts reads it.
type storedPart struct {
	Key, Record, Family string
	Part                journal.Part
}

// noteJobs is the one way in which records change. It needs the cluster's row to be locked.
func noteJobs(ctx context.Context, q *query.Queries, cluster int64, news []jobNews) error {
	for some := range slices.Chunk(news, jobsPerStatement) {
		steps := ledger.Steps{}
		parts, wereEnded, err := notedParts(ctx, q, cluster, some, steps)
		if err != nil {
			return err
		}
		if err := bookSteps(ctx, q, cluster, steps); err != nil {
			return err
		}
		joined, err := joinRecords(ctx, q, cluster, parts)
		if err != nil {
			return err
		}
		encoded, err := json.Marshal(parts)
		if err != nil {
			return err
		}
		if err := q.PutJobParts(ctx, query.PutJobPartsParams{ClusterID: cluster, Parts: encoded}); err != nil {
			return err
		}
		records := slices.Concat(wereEnded, joined)
		for _, stored := range parts {
			if stored.Part.End != nil {
				records = append(records, stored.Record)
			}
		}
		if err := summarise(ctx, q, cluster, domain.SortedSet(records)); err != nil {
			return err
		}
	}
	return nil
}

// notedParts returns the parts with the news in them, and the records of those that had ended before. It adds what has changed to steps.
func notedParts(ctx context.Context, q *query.Queries, cluster int64, news []jobNews, steps ledger.Steps) (parts []*storedPart, wereEnded []string, err error) {
	byKey := make(map[string]*storedPart, len(news))
	for _, n := range news {
		byKey[n.key] = &storedPart{Key: n.key}
	}
	rows, err := q.GetJobParts(ctx, query.GetJobPartsParams{ClusterID: cluster, Keys: domain.SortedNames(byKey)})
	for _, row := range rows {
		byKey[row.Key].Record, byKey[row.Key].Part = row.Record, row.Part
		if row.Booked {
			steps.Unbook(&row.Part)
		}
		if row.Part.End != nil {
			wereEnded = append(wereEnded, row.Record)
		}
	}
	for _, n := range news {
		n.note(&byKey[n.key].Part)
	}
	parts = []*storedPart{} // never JSON's null
	for _, key := range domain.SortedNames(byKey) {
		if stored := byKey[key]; stored.Part.Job.ID != "" {
			stored.Family, parts = stored.Part.Family(), append(parts, stored)
			steps.Book(&stored.Part)
		}
	}
	return parts, wereEnded, err
}

// joinRecords gives each new part its record, and returns those that were stored already.
func joinRecords(ctx context.Context, q *query.Queries, cluster int64, parts []*storedPart) (joined []string, err error) {
	fresh := domain.Keep(parts, func(stored *storedPart) bool { return stored.Record == "" })
	if len(fresh) == 0 {
		return nil, nil
	}
	kin := map[string]journal.Kin{}
	for _, stored := range fresh {
		kin[stored.Family] = journal.Kin{}
	}
	rows, err := q.ListJobKin(ctx, query.ListJobKinParams{ClusterID: cluster, Families: domain.SortedNames(kin)})
	for _, row := range rows {
		if row.Lasts {
			row.Ended = time.Time{}
		}
		kin[row.Family], joined = journal.Kin{Key: row.Record, Ended: row.Ended, EndedParts: int(row.EndedParts)}, append(joined, row.Record)
	}
	slices.SortStableFunc(fresh, func(a, b *storedPart) int { return a.Part.Job.Submitted.Compare(b.Part.Job.Submitted) })
	for _, stored := range fresh {
		kin[stored.Family] = kin[stored.Family].With(stored.Part)
		stored.Record = kin[stored.Family].Key
	}
	return joined, err
}

// summarise lists those of the records whose parts have all ended, and takes the others off the list.
func summarise(ctx context.Context, q *query.Queries, cluster int64, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	if err := q.DeleteEndedJobs(ctx, query.DeleteEndedJobsParams{ClusterID: cluster, Records: keys}); err != nil {
		return err
	}
	lasting, err := q.ListLastingRecords(ctx, query.ListLastingRecordsParams{ClusterID: cluster, Records: keys})
	if err != nil {
		return err
	}
	lasting = domain.SortedSet(lasting)
	records, err := readRecords(ctx, q, cluster, slices.DeleteFunc(keys, func(key string) bool {
		_, lasts := slices.BinarySearch(lasting, key)
		return lasts
	}))
	if err != nil {
		return err
	}
	rows := make([]query.AddEndedJobsParams, len(records))
	for i, record := range records {
		s := record.Summary(time.Time{})
		rows[i] = query.AddEndedJobsParams{
			ClusterID: cluster, Record: s.Key, Ended: s.End.At, TenantPath: string(s.Tenant), Queue: s.Job.Queue, UserName: s.Job.User,
			Outcome: string(s.End.Outcome), Evicted: s.Evictions > 0, Summary: s,
			Words: strings.ToLower(strings.Join([]string{s.Job.Name, s.Job.ID, s.Job.User, s.Job.Kind, s.Job.Namespace, s.End.Reason}, "\n")),
		}
		if s.Job.Impersonal() {
			rows[i].Team = s.Job.Queue + "/" + s.Job.Namespace
		}
	}
	_, err = q.AddEndedJobs(ctx, rows)
	return err
}

// noteSightings records the jobs that have changed, and ends the parts of those that are not listed any more.
func noteSightings(ctx context.Context, q *query.Queries, state *domain.State, changed []*domain.Job, missed []string) error {
	clock, err := q.GetJobClock(ctx, state.Cluster.ID)
	if err := unlessGone(err); err != nil {
		return err
	}
	moment := journal.NewMoment(clock.ConfirmedAt, time.Now().UTC())
	if err := noteBreak(ctx, q, state.Cluster.ID, clock.ConfirmedAt, moment); err != nil {
		return err
	}
	news := make([]jobNews, 0, len(changed)+len(missed))
	for _, key := range missed { // first, so that a namesake does not join their records
		news = append(news, jobNews{key, func(p *journal.Part) { p.Miss(moment) }})
	}
	if err := noteJobs(ctx, q, state.Cluster.ID, news); err != nil {
		return err
	}
	news = news[:0]
	for _, job := range changed {
		news = append(news, jobNews{job.Key(), func(p *journal.Part) { p.See(state, *job, moment) }})
	}
	if err := noteJobs(ctx, q, state.Cluster.ID, news); err != nil {
		return err
	}
	return q.SetJobClock(ctx, query.SetJobClockParams{ClusterID: state.Cluster.ID, ConfirmedAt: moment.Now})
}

// ConfirmJobs says that the state's jobs are those of the cluster now. It records any that has no
// record, and ends the record of any other, such as one that only an eviction has told of.
func (s *Store) ConfirmJobs(ctx context.Context, state *domain.State) error {
	return s.observe(ctx, state.Cluster, func(q *query.Queries) error {
		keys, err := q.ListLastingJobKeys(ctx, state.Cluster.ID)
		if err != nil {
			return err
		}
		missed := make(map[string]bool, len(keys))
		for _, key := range keys {
			missed[key] = true
		}
		var unrecorded []*domain.Job
		for i := range state.Jobs {
			key := state.Jobs[i].Key()
			if !missed[key] {
				unrecorded = append(unrecorded, state.Jobs[i])
			}
			delete(missed, key)
		}
		return noteSightings(ctx, q, state, unrecorded, domain.SortedNames(missed))
	})
}

// ConfirmExits says that all exits are recorded up to the time at which the jobs were last confirmed.
func (s *Store) ConfirmExits(ctx context.Context, cluster domain.Cluster) error {
	return s.queries.SetExitsClock(ctx, cluster.ID)
}

// ExitsConfirmed is the time up to which all exits are recorded, and zero if there is none.
func (s *Store) ExitsConfirmed(ctx context.Context, cluster domain.Cluster) (time.Time, error) {
	clock, err := s.queries.GetJobClock(ctx, cluster.ID)
	if err != nil || clock.ExitsAt == nil {
		return time.Time{}, unlessGone(err)
	}
	return *clock.ExitsAt, nil
}

// RecordExits notes evictions and ends. One that is stored already changes nothing.
func (s *Store) RecordExits(ctx context.Context, state *domain.State, exits []domain.Exit) error {
	exits, err := withoutKnown(ctx, s.queries, state, exits)
	if err != nil {
		return err
	}
	var news []jobNews
	for _, exit := range slices.SortedStableFunc(slices.Values(exits), func(a, b domain.Exit) int { return a.At.Compare(b.At) }) {
		if time.Since(exit.At) < journal.Retention {
			news = append(news, jobNews{exit.Job.Key(), func(p *journal.Part) { p.Leave(state, exit) }})
		}
	}
	return s.observe(ctx, state.Cluster, func(q *query.Queries) error { return noteJobs(ctx, q, state.Cluster.ID, news) })
}

// RecordWaits notes why jobs do not run, by their keys.
func (s *Store) RecordWaits(ctx context.Context, cluster domain.Cluster, waits map[string]journal.Wait) error {
	var news []jobNews
	for key, wait := range waits {
		news = append(news, jobNews{key, func(p *journal.Part) { p.Wait(wait) }})
	}
	return s.observe(ctx, cluster, func(q *query.Queries) error { return noteJobs(ctx, q, cluster.ID, news) })
}

// RecordJobAction puts what was done to a job into the audit log and, unless act is nil, into the job's record.
func (s *Store) RecordJobAction(ctx context.Context, cluster domain.Cluster, key string, act *journal.Act, e event.Event) error {
	return s.withCluster(ctx, cluster.Name, func(q *query.Queries, _ query.Cluster) error {
		if err := audit(ctx, q, e); err != nil || act == nil {
			return err
		}
		return noteJobs(ctx, q, cluster.ID, []jobNews{{key, func(p *journal.Part) { p.Act(*act) }}})
	})
}

// PruneJobRecords deletes the records of jobs that ended before the given time.
func (s *Store) PruneJobRecords(ctx context.Context, cluster domain.Cluster, before time.Time) error {
	for {
		if pruned, err := s.queries.PruneJobRecords(ctx, query.PruneJobRecordsParams{ClusterID: cluster.ID, Before: before}); err != nil || pruned == 0 {
			return err
		}
	}
}
