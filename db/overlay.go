package db

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/domain/timed"
)

// clock is the author of the revisions that time plans, ending grants and budgets make.
var clock = domain.User{Name: domain.ClockAuthor, Role: domain.RoleAdmin}

// Overlay returns what is temporary in a cluster's plan.
func (s *Store) Overlay(ctx context.Context, cluster domain.Cluster) (timed.Overlay, error) {
	return readOverlay(ctx, s.queries, cluster.ID)
}

func readOverlay(ctx context.Context, q *query.Queries, cluster int64) (overlay timed.Overlay, err error) {
	stored, err := q.GetOverlay(ctx, cluster)
	if errors.Is(err, pgx.ErrNoRows) {
		return overlay, nil
	}
	if err == nil {
		err = json.Unmarshal(stored, &overlay)
	}
	return overlay, err
}

// writeOverlay stores after, unless it is the same as before.
func writeOverlay(ctx context.Context, q *query.Queries, cluster int64, before, after timed.Overlay) error {
	old, oldErr := json.Marshal(before)
	encoded, err := json.Marshal(after)
	if err = errors.Join(oldErr, err); err != nil || bytes.Equal(old, encoded) {
		return err
	}
	if err := q.PutOverlay(ctx, query.PutOverlayParams{ClusterID: cluster, Overlay: encoded}); err != nil {
		return err
	}
	return followGrants(ctx, q, after)
}

// followGrants keeps each request true to its grant, whose end moves with its user's access, and which a rollback may bring back.
func followGrants(ctx context.Context, q *query.Queries, overlay timed.Overlay) error {
	var grants query.SetGrantEndsParams
	for id, end := range overlay.GrantEnds() {
		grants.Ids, grants.Ends = append(grants.Ids, id), append(grants.Ends, end)
	}
	if err := q.SetGrantEnds(ctx, grants); err != nil {
		return err
	}
	reopened, err := q.ReopenRequests(ctx, grants.Ids)
	if err != nil {
		return err
	}
	return publishRequests(ctx, q, reopened...)
}

// SwitchDue begins and ends what is due in every cluster. Any number of
// processes may call it at once: each switch is made once.
func (s *Store) SwitchDue(ctx context.Context, now time.Time) error {
	clusters, err := s.Clusters(ctx)
	for _, cluster := range clusters {
		if failure := s.switchDueIn(ctx, cluster, now); failure != nil && !errors.Is(failure, domain.ErrNotFound) {
			err = errors.Join(err, fmt.Errorf("cluster %s: %w", cluster.Name, failure))
		}
	}
	return err
}

func (s *Store) switchDueIn(ctx context.Context, cluster domain.Cluster, now time.Time) error {
	// Look first, so that an idle round takes no lock.
	overlay, timePlans, err := readTimed(ctx, s.queries, cluster.ID)
	if err != nil || len(overlay.Due(timePlans, now))+len(overlay.Refusals) == 0 {
		return err
	}
	return s.withCluster(ctx, cluster.Name, func(q *query.Queries, row query.Cluster) error {
		_, err := s.settle(ctx, q, row, "", now)
		return err
	})
}

func readTimed(ctx context.Context, q *query.Queries, cluster int64) (timed.Overlay, []timed.TimePlan, error) {
	overlay, err := readOverlay(ctx, q, cluster)
	if err != nil {
		return overlay, nil, err
	}
	timePlans, err := listTimePlans(ctx, q, cluster)
	return overlay, timePlans, err
}

// settle makes the switches that are due, in one revision, and returns the new overlay. It runs inside withCluster.
// reason is that of the person who made them due, if anyone did.
func (s *Store) settle(ctx context.Context, q *query.Queries, row query.Cluster, reason string, now time.Time) (timed.Overlay, error) {
	before, timePlans, err := readTimed(ctx, q, row.ID)
	if err != nil {
		return before, err
	}
	state, err := s.stateAt(ctx, q, row)
	if err != nil {
		return before, err
	}
	settled := timed.Settle(state, before, timePlans, now)
	if summary := settled.Summary(); summary == "" {
		err = writeOverlay(ctx, q, row.ID, before, settled.Overlay) // the refusals may differ
	} else {
		_, err = s.change(ctx, q, row, Edit{By: clock, Summary: summary, Reason: reason, kind: editSwitch, overlay: &settled.Overlay, Apply: func(plan domain.Plan, _ *domain.State) error {
			maps.Copy(plan.Tenants, settled.Plan.Tenants)
			maps.Copy(plan.Queues, settled.Plan.Queues)
			return nil
		}})
	}
	if err != nil {
		return before, err
	}
	blocked := timed.NewBlockages(before.Blockages(timePlans), settled.Overlay.Blockages(timePlans))
	if err := publish(ctx, q, event.BlockageMessages(row.Name, blocked)...); err != nil {
		return before, err
	}
	for _, made := range settled.Made {
		if made.Source.Request != 0 {
			ended, err := q.EndRequest(ctx, made.Source.Request) // none, if its user has been removed
			if err == nil {
				err = publishRequests(ctx, q, ended...)
			}
			if err != nil {
				return before, err
			}
		}
	}
	return settled.Overlay, nil
}
