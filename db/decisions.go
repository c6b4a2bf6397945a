package db

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/timed"
)

// PreviewApproval runs every rule on the approval of a request, and stores
// nothing. If it cannot be approved, the error is domain.Problems.
func (s *Store) PreviewApproval(ctx context.Context, d timed.Decision, now time.Time) (timed.Approval, error) {
	return s.approve(ctx, d, true, now)
}

// Approve grants a request. The grant, its revision and the request's new
// status are stored together. The same approver may repeat it, to no effect.
func (s *Store) Approve(ctx context.Context, d timed.Decision, now time.Time) error {
	_, err := s.approve(ctx, d, false, now)
	return s.unlessRepeated(ctx, d, timed.RequestApproved, err)
}

func (s *Store) approve(ctx context.Context, d timed.Decision, preview bool, now time.Time) (approval timed.Approval, err error) {
	c, err := s.Request(ctx, d.By, d.Request)
	switch {
	case err != nil:
		return approval, err
	case !c.Decides:
		return approval, c.ExpectDecider()
	case c.State == nil:
		return approval, domain.Problems{{Message: domain.NotFound("cluster", c.Cluster).Error()}}
	}
	err = s.withCluster(ctx, c.Cluster, func(q *query.Queries, row query.Cluster) error {
		r, err := getRequest(ctx, q, d.Request) // again, since another approver may have had the lock first
		if err != nil {
			return err
		}
		if err := d.Check(r, now); err != nil {
			return err
		}
		before, err := readOverlay(ctx, q, row.ID)
		if err != nil {
			return err
		}
		overlay := before.Clone()
		edit := Edit{By: d.By, Summary: r.Summary("Approved"), Reason: r.Reason, Preview: preview, kind: editGrant, overlay: &overlay}
		edit.Apply = func(plan domain.Plan, current *domain.State) (err error) {
			if approval.Offer, err = d.OfferFor(r, current, before); err == nil {
				approval.Offer.Apply(plan, &overlay, now)
			}
			return err
		}
		out, err := s.change(ctx, q, row, edit)
		approval.Warnings = out.Spent
		if approval.Before, approval.After, approval.Delta = out.Before, out.After, out.Delta; err != nil || preview {
			return err
		}
		if err := keepApprovedSeat(ctx, q, row.ID, r); err != nil {
			return err
		}
		return closeRequest(ctx, q, r, d, timed.RequestApproved, row.ID, now)
	})
	return approval, err
}

// Decline refuses a request.
func (s *Store) Decline(ctx context.Context, d timed.Decision, now time.Time) error {
	c, err := s.Request(ctx, d.By, d.Request)
	if err = cmp.Or(err, c.ExpectDecider()); err != nil {
		return err
	}
	return s.turnDown(ctx, c.Request, d, timed.RequestDeclined, now)
}

// Withdraw takes back one's own pending request.
func (s *Store) Withdraw(ctx context.Context, d timed.Decision, now time.Time) error {
	c, err := s.Request(ctx, d.By, d.Request)
	if err = cmp.Or(err, c.ExpectOwner(d.By)); err != nil {
		return err
	}
	return s.turnDown(ctx, c.Request, d, timed.RequestWithdrawn, now)
}

func (s *Store) turnDown(ctx context.Context, r timed.Request, d timed.Decision, status timed.RequestStatus, now time.Time) error {
	err := d.Check(r, now)
	if err == nil {
		err = s.transact(ctx, func(q *query.Queries) error { return closeRequest(ctx, q, r, d, status, 0, now) })
	}
	return s.unlessRepeated(ctx, d, status, err)
}

// closeRequest is where racing decisions meet: only the first finds the request pending.
// cluster is the one in which it was granted, or 0.
func closeRequest(ctx context.Context, q *query.Queries, r timed.Request, d timed.Decision, status timed.RequestStatus, cluster int64, now time.Time) error {
	closed, err := q.DecideRequest(ctx, query.DecideRequestParams{
		ID: r.ID, Status: string(status), DecidedBy: d.By.Name, Answer: d.Answer, DecidedAt: &now, GrantedIn: pgtype.Int8{Int64: cluster, Valid: cluster != 0},
	})
	if err != nil {
		return err
	}
	if closed == 0 {
		if r, err = getRequest(ctx, q, r.ID); err != nil {
			return err
		}
		return r.ExpectPending(now)
	}
	if err := publishRequests(ctx, q, r.ID); err != nil {
		return err
	}
	verbs := map[timed.RequestStatus]string{timed.RequestApproved: "Approved", timed.RequestDeclined: "Declined", timed.RequestWithdrawn: "Withdrew"}
	return auditRequest(ctx, q, r, d.By, verbs[status], d.Answer)
}

// unlessRepeated drops the error of a decision that the same user has made already, as with a double click.
func (s *Store) unlessRepeated(ctx context.Context, d timed.Decision, status timed.RequestStatus, failure error) error {
	if !errors.Is(failure, domain.ErrStale) {
		return failure
	}
	if r, err := getRequest(ctx, s.queries, d.Request); err == nil && r.Status == status && r.DecidedBy == d.By.Name {
		return nil
	}
	return failure
}

// EndGrant ends a request's grant before its time. Its user and those who may decide it can do so.
func (s *Store) EndGrant(ctx context.Context, d timed.Decision, now time.Time) error {
	c, err := s.Request(ctx, d.By, d.Request)
	if err != nil || c.Status == timed.RequestEnded {
		return err
	}
	if err := c.ExpectGrant(); err != nil {
		return err
	}
	return s.withCluster(ctx, c.Cluster, func(q *query.Queries, row query.Cluster) error {
		before, err := readOverlay(ctx, q, row.ID)
		if _, inForce := before.Find(c.Source()); err != nil || !inForce {
			return err
		}
		after := before.Clone()
		after.Shorten(c.Source(), now)
		if err := writeOverlay(ctx, q, row.ID, before, after); err != nil {
			return err
		}
		if err := q.SetRequestUntil(ctx, query.SetRequestUntilParams{ID: c.ID, Until: now}); err != nil {
			return err
		}
		if err := auditRequest(ctx, q, c.Request, d.By, "Cut short the grant of", ""); err != nil {
			return err
		}
		_, err = s.settle(ctx, q, row, "", now)
		return err
	})
}
