package db

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/domain/whatif"
)

// AddReplay puts a question in line, with the plan to try, and returns its run's ID.
func (s *Store) AddReplay(ctx context.Context, cluster domain.Cluster, by domain.Access, question whatif.Question, plan domain.Plan) (id int64, err error) {
	user, reach := by.User().ID, whatif.ReachOf(by)
	err = s.withCluster(ctx, cluster.Name, func(q *query.Queries, row query.Cluster) error {
		switch open, err := q.CountOpenReplays(ctx, query.CountOpenReplaysParams{ClusterID: row.ID, UserID: user, Reach: reach}); {
		case err != nil:
			return err
		case open.OfUser >= whatif.MaxOpenPerUser:
			return domain.Refuse(domain.ErrTooMany, "You have %d replays that have not ended. Wait for one, or cancel it.", open.OfUser)
		case open.OfAll >= whatif.MaxOpen:
			return domain.Refuse(domain.ErrTooMany, "This cluster has %d replays that have not ended. Try again later.", open.OfAll)
		}
		if id, err = q.CreateReplay(ctx, query.CreateReplayParams{ClusterID: row.ID, UserID: user, Reach: reach, Question: question, Plan: plan}); err != nil {
			return err
		}
		return q.TrimReplays(ctx, query.TrimReplaysParams{ClusterID: row.ID, UserID: user, Kept: whatif.KeptPerUser})
	})
	return id, err
}

// Replays returns the user's runs without their answers, the latest first.
func (s *Store) Replays(ctx context.Context, cluster domain.Cluster, by domain.Access) (runs []whatif.Run, err error) {
	rows, err := s.queries.ListReplays(ctx, query.ListReplaysParams{ClusterID: cluster.ID, UserID: by.User().ID, Reach: whatif.ReachOf(by)})
	for _, row := range rows {
		runs = append(runs, whatif.Run{ID: row.ID, Question: row.Question, Asked: row.AskedAt, State: row.State, Percent: int(row.Percent), Failure: row.Failure})
	}
	return runs, err
}

// Replay returns one of the user's runs.
func (s *Store) Replay(ctx context.Context, cluster domain.Cluster, by domain.Access, id int64) (whatif.Run, error) {
	runs, err := s.Replays(ctx, cluster, by)
	at := slices.IndexFunc(runs, func(run whatif.Run) bool { return run.ID == id })
	switch {
	case err != nil:
		return whatif.Run{}, err
	case at < 0:
		return whatif.Run{}, domain.NotFound("replay of yours", strconv.FormatInt(id, 10))
	case runs[at].State == whatif.Done:
		answer, err := s.queries.GetReplayAnswer(ctx, id)
		runs[at].Answer = &answer
		return runs[at], err
	}
	return runs[at], nil
}

// CancelReplay ends one of the user's runs, unless it has ended.
func (s *Store) CancelReplay(ctx context.Context, cluster domain.Cluster, by domain.Access, id int64) error {
	if _, err := s.Replay(ctx, cluster, by, id); err != nil {
		return err
	}
	return s.queries.CancelReplay(ctx, id)
}

// PruneReplays deletes the runs that were asked for before a time.
func (s *Store) PruneReplays(ctx context.Context, before time.Time) error {
	return s.queries.PruneReplays(ctx, before)
}

// ClaimedReplay is a run that this process works on. It loses the claim unless it keeps noting its progress.
type ClaimedReplay struct {
	ID int64
	// Attempt counts the claims so far.
	Attempt              int32
	Cluster, User, Reach string
	Question             whatif.Question
	Plan                 domain.Plan
}

// ClaimReplay takes the oldest run that no process works on, if there is one.
func (s *Store) ClaimReplay(ctx context.Context) (run ClaimedReplay, found bool, err error) {
	row, err := s.queries.ClaimReplay(ctx)
	return ClaimedReplay{row.ID, row.Attempt, row.Cluster, row.UserName, row.Reach, row.Question, row.Plan}, err == nil, unlessGone(err)
}

// NoteReplayProgress reports whether the run is still wanted of this process.
func (s *Store) NoteReplayProgress(ctx context.Context, run ClaimedReplay, percent int32) (bool, error) {
	noted, err := s.queries.NoteReplayProgress(ctx, query.NoteReplayProgressParams{ID: run.ID, Attempt: run.Attempt, Percent: percent})
	return noted > 0, err
}

// FinishReplay stores the answer or, unless failure is empty, why there is none. It does nothing to a run that is no longer wanted.
func (s *Store) FinishReplay(ctx context.Context, run ClaimedReplay, answer whatif.Comparison, failure string) error {
	state := whatif.Done
	if failure != "" {
		state, answer = whatif.Failed, whatif.Comparison{}
	}
	return s.queries.FinishReplay(ctx, query.FinishReplayParams{ID: run.ID, Attempt: run.Attempt, State: state, Failure: failure, Answer: answer})
}

// FirstJobIn returns when the oldest job was submitted that was there in a period, and false if there was none.
func (s *Store) FirstJobIn(ctx context.Context, cluster domain.Cluster, period domain.Interval) (time.Time, bool, error) {
	first, err := s.queries.FindFirstJobPart(ctx, query.FindFirstJobPartParams{ClusterID: cluster.ID, Since: period.From, Until: period.Until})
	if errors.Is(err, pgx.ErrNoRows) {
		return first, false, nil
	}
	return first, err == nil, err
}

// EachJobPart visits the jobs that were there in a period, in the order of their submission. It holds no connection while it does.
func (s *Store) EachJobPart(ctx context.Context, cluster domain.Cluster, period domain.Interval, visit func(journal.Part) error) error {
	page := query.ListJobPartsInOrderParams{ClusterID: cluster.ID, Since: period.From, Until: period.Until}
	for {
		rows, err := s.queries.ListJobPartsInOrder(ctx, page)
		if err != nil || len(rows) == 0 {
			return err
		}
		for _, row := range rows {
			if err := visit(row.Part); err != nil {
				return err
			}
			page.AfterTime, page.AfterKey = row.Submitted, row.Key
		}
	}
}

// RevisionTime is when a revision came into force.
type RevisionTime struct {
	Number int64
	At     time.Time
}

// RevisionsDuring lists the revisions that were in force in a period. If it begins before all, they begin with the first.
func (s *Store) RevisionsDuring(ctx context.Context, cluster domain.Cluster, period domain.Interval) (times []RevisionTime, err error) {
	rows, err := s.queries.ListRevisionTimes(ctx, query.ListRevisionTimesParams{ClusterID: cluster.ID, Since: period.From, Until: period.Until})
	for _, row := range rows {
		times = append(times, RevisionTime{row.Number, row.CreatedAt})
	}
	return times, err
}
