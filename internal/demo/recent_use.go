package demo

import (
	"context"
	"time"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
)

// loadRecentUse lets the pool with a half-life go on from the made-up past.
func loadRecentUse(ctx context.Context, store *db.Store, then *domain.State, now time.Time) error {
	p, err := newPast(then, now)
	if err == nil {
		err = p.runUntil(now.UTC(), nil)
	}
	if err != nil {
		return err
	}
	return store.SaveRecentUse(ctx, then.Cluster, p.model.Recent())
}
