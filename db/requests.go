package db

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/domain/timed"
)

// A request that is over is kept this long, and only the latest so many of each user.
const (
	requestRetention = 400 * 24 * time.Hour
	requestsKept     = 200
)

func toRequest(row query.Request) (timed.Request, error) {
	r := timed.Request{
		ID: row.ID, User: row.UserName, Kind: timed.RequestKind(row.Kind), Cluster: row.Cluster, Queue: row.Queue, Pool: row.Pool,
		Reason: row.Reason, Created: row.CreatedAt, Status: timed.RequestStatus(row.Status), DecidedBy: row.DecidedBy, Answer: row.Answer,
		Orphaned: row.Orphaned, Hours: domain.GPUHours(row.Hundredths), Personal: row.Personal, Place: domain.TenantPath(row.TenantPath),
	}
	r.Tenant = r.Place.Name()
	if row.Until != nil {
		r.Until = *row.Until
	}
	if row.DecidedAt != nil {
		r.Decided = *row.DecidedAt
	}
	err := json.Unmarshal(row.Extra, &r.Extra)
	return r, err
}

func getRequest(ctx context.Context, q *query.Queries, id int64) (timed.Request, error) {
	row, err := q.GetRequest(ctx, id)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return timed.Request{}, timed.ErrNoRequest
	case err != nil:
		return timed.Request{}, err
	}
	return toRequest(row)
}

// Request returns a request to its user, or to someone who may decide it.
func (s *Store) Request(ctx context.Context, reader domain.User, id int64) (timed.RequestCase, error) {
	r, err := getRequest(ctx, s.queries, id)
	if err != nil {
		return timed.RequestCase{}, err
	}
	c, err := s.caseOf(ctx, reader, r)
	if err == nil && !c.Decides && r.User != reader.Name {
		return timed.RequestCase{}, timed.ErrNoRequest
	}
	return c, err
}

func (s *Store) caseOf(ctx context.Context, reader domain.User, r timed.Request) (c timed.RequestCase, err error) {
	c = timed.RequestCase{Request: r, Decides: reader.IsAdmin()}
	if c.State, err = s.State(ctx, r.Cluster); errors.Is(err, domain.ErrNotFound) {
		return c, nil
	} else if err != nil {
		return c, err
	}
	c.Calendar = calendarFor(reader, c.State.Plan)
	c.Decides = timed.Decides(domain.NewAccess(reader, c.State.Plan), r)
	c.Overlay, err = s.Overlay(ctx, c.State.Cluster)
	return c, err
}

// SearchRequests returns one page of the requests that match, the pending ones
// first and then the latest, and how many match in all.
func (s *Store) SearchRequests(ctx context.Context, search timed.RequestSearch) (requests []timed.Request, total int, err error) {
	if domain.CheckText(search.Text+" "+string(search.Status)) != nil { // no request holds it, and PostgreSQL would refuse it
		return nil, 0, nil //nolint:nilerr // finding nothing is no failure
	}
	managed, err := s.managedHolders(ctx, search.Reader)
	if err != nil {
		return nil, 0, err
	}
	rows, err := s.queries.SearchRequests(ctx, query.SearchRequestsParams{
		Everyones: search.Reader.IsAdmin(), Reader: search.Reader.Name, Managed: managed,
		Status: string(search.Status), Search: search.Text, Offset: int64(search.Offset), Limit: int64(search.Limit),
	})
	for _, row := range rows {
		r, err := toRequest(row.Request)
		if err != nil {
			return nil, 0, err
		}
		requests, total = append(requests, r), int(row.Total)
	}
	return requests, total, cmp.Or(err, s.addCalendars(ctx, search.Reader, requests))
}

// calendarFor is UTC for a stranger to the cluster, to whom its zone would tell that it exists.
func calendarFor(reader domain.User, plan domain.Plan) domain.Calendar {
	if reader.IsAdmin() || slices.Contains(plan.Users(), reader.Name) {
		return plan.Calendar()
	}
	return domain.Calendar{}
}

func (s *Store) addCalendars(ctx context.Context, reader domain.User, requests []timed.Request) error {
	calendars := map[string]domain.Calendar{}
	for i, r := range requests {
		if _, known := calendars[r.Cluster]; !known {
			switch state, err := s.State(ctx, r.Cluster); {
			case err == nil:
				calendars[r.Cluster] = calendarFor(reader, state.Plan)
			case !errors.Is(err, domain.ErrNotFound):
				return err
			}
		}
		requests[i].Calendar = calendars[r.Cluster]
	}
	return nil
}

// PendingRequests returns the requests that wait for a decision in a cluster, the oldest first.
func (s *Store) PendingRequests(ctx context.Context, cluster domain.Cluster, now time.Time) ([]timed.Request, error) {
	rows, err := s.queries.ListPendingRequestsIn(ctx, query.ListPendingRequestsInParams{Cluster: cluster.Name, Now: now})
	if err != nil {
		return nil, err
	}
	requests := make([]timed.Request, len(rows))
	for i, row := range rows {
		if requests[i], err = toRequest(row); err != nil {
			return nil, err
		}
	}
	return requests, nil
}

// managedHolders lists what lies under a tenant admin's tenants, as "cluster/queue" or as "cluster/" and a tenant's path.
func (s *Store) managedHolders(ctx context.Context, user domain.User) ([]string, error) {
	seats, err := s.Seats(ctx, user.Name)
	if err != nil {
		return nil, err
	}
	var managed []string
	for _, seat := range slices.DeleteFunc(seats, func(seat domain.Seat) bool { return seat.Holder.IsQueue() }) {
		state, err := s.State(ctx, seat.Cluster)
		if err != nil {
			return nil, err
		}
		for _, h := range state.Plan.Holders() {
			switch {
			case h == seat.Holder || !state.Plan.Within(h, seat.Holder.Name):
			case h.IsQueue():
				managed = append(managed, seat.Cluster+"/"+h.Name)
			default:
				managed = append(managed, seat.Cluster+"/"+string(state.Plan.PathOf(h)))
			}
		}
	}
	return managed, nil
}

// Ask stores a user's request, and returns it with its ID. If the same one is
// pending already, it returns that. unreadable are the problems that were found
// in reading it, which are returned with those of the rules.
func (s *Store) Ask(ctx context.Context, by domain.User, r timed.Request, unreadable domain.Problems, now time.Time) (timed.Request, error) {
	r.User, r.Created, r.Status = by.Name, now, timed.RequestPending
	c, err := s.caseOf(ctx, by, r)
	if err != nil {
		return r, err
	}
	var plan domain.Plan
	if c.State != nil {
		plan = c.State.Plan
	}
	r = r.EndingIn(c.Calendar).ForPeriod(plan, now)
	err = s.transact(ctx, func(q *query.Queries) error {
		pending, err := lockPending(ctx, q, by, now)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(pending, r.Repeats); i >= 0 && len(unreadable) == 0 {
			r = pending[i]
			return nil
		}
		problems := slices.Clone(unreadable)
		if problems.Merge(r.Check(plan, c.Overlay, pending, now)); len(problems) > 0 {
			return problems
		}
		made, err := q.CountRequestsSince(ctx, query.CountRequestsSinceParams{UserName: by.Name, Since: now.Add(-24 * time.Hour)})
		if err := cmp.Or(err, timed.ExpectRoomForRequest(made)); err != nil {
			return err
		}
		if r.ID, err = createRequest(ctx, q, r); err != nil {
			return err
		}
		if err := publishRequests(ctx, q, r.ID); err != nil {
			return err
		}
		return auditRequest(ctx, q, r, by, "Made", r.Reason)
	})
	return r, err
}

// lockPending returns a user's pending requests, and makes their other new ones wait for the transaction.
func lockPending(ctx context.Context, q *query.Queries, user domain.User, now time.Time) ([]timed.Request, error) {
	if err := q.LockUser(ctx, user.ID); err != nil {
		return nil, err
	}
	rows, err := q.ListPendingRequests(ctx, query.ListPendingRequestsParams{UserName: user.Name, Now: now})
	pending := make([]timed.Request, len(rows))
	for i, row := range rows {
		if pending[i], err = toRequest(row); err != nil {
			break
		}
	}
	return pending, err
}

func createRequest(ctx context.Context, q *query.Queries, r timed.Request) (int64, error) {
	extra, err := json.Marshal(r.Extra)
	if err != nil {
		return 0, err
	}
	row := query.CreateRequestParams{
		UserName: r.User, Kind: string(r.Kind), Cluster: r.Cluster, Queue: r.Queue, Pool: r.Pool,
		Extra: extra, Reason: r.Reason, CreatedAt: r.Created, LapsesAt: r.LapsesAt(),
		Hundredths: int64(r.Hours), Personal: r.Personal, TenantPath: string(r.Place),
	}
	if !r.Until.IsZero() {
		row.Until = &r.Until
	}
	return q.CreateRequest(ctx, row)
}

func auditRequest(ctx context.Context, q *query.Queries, r timed.Request, by domain.User, verb, reason string) error {
	return audit(ctx, q, event.Event{Kind: event.KindRequest, Actor: by.Name, Cluster: r.Cluster, Summary: r.Summary(verb), Reason: reason})
}

// TidyRequests lets requests lapse that nobody decided in time, and forgets old ones.
func (s *Store) TidyRequests(ctx context.Context, now time.Time) error {
	err := s.transact(ctx, func(q *query.Queries) error {
		lapsed, err := q.LapseRequests(ctx, now)
		if err != nil {
			return err
		}
		return publishRequests(ctx, q, lapsed...)
	})
	if err != nil {
		return fmt.Errorf("let requests lapse: %w", err)
	}
	return s.queries.PruneRequests(ctx, query.PruneRequestsParams{Expiry: now.Add(-requestRetention), Kept: requestsKept})
}
