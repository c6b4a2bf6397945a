package db

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/allot-project/allot/domain"
)

// diskFullFor is how long one failed write stands for a full disk. SQL cannot ask how much room there is.
const diskFullFor = time.Minute

// diskWatch remembers when PostgreSQL last found no room, whichever query that was for.
type diskWatch struct{ lastFull atomic.Pointer[time.Time] }

func (w *diskWatch) attach(config *pgconn.Config) {
	next := config.OnPgError
	config.OnPgError = func(conn *pgconn.PgConn, err *pgconn.PgError) bool {
		if err.Code == pgerrcode.DiskFull {
			w.lastFull.Store(new(time.Now()))
		}
		return next(conn, err)
	}
}

// DiskFull reports whether a write has lately failed for want of room, or
// the database has not answered since one did: without room for its log, it stops.
func (s *Store) DiskFull(ctx context.Context) bool {
	last := s.disk.lastFull.Load()
	if last == nil {
		return false
	}
	if time.Since(*last) < diskFullFor || s.Away(ctx) {
		return true
	}
	s.disk.lastFull.CompareAndSwap(last, nil)
	return false
}

// Health looks at the disk, the key and the clock. With an error, it returns what it has found so far.
func (s *Store) Health(ctx context.Context) (domain.Health, error) {
	health := domain.Health{DiskFull: s.DiskFull(ctx), KeyIsMissing: s.key.IsStandIn()}
	clusters, err := s.queries.ListClusters(ctx)
	if err != nil {
		return health, err
	}
	for _, row := range clusters {
		if _, err := s.key.Open(row.Credentials, row.Name); err != nil && row.Source.HasCredentials() {
			health.LockedClusters = append(health.LockedClusters, row.Name)
		}
		if _, sealed, err := getPrometheus(ctx, s.queries, row.ID); err != nil {
			return health, err
		} else if _, err := s.openPrometheus(sealed, row.Name); err != nil {
			health.LockedPrometheus = append(health.LockedPrometheus, row.Name)
		}
		clock, err := s.queries.GetUsageClock(ctx, row.ID)
		if err := unlessGone(err); err != nil {
			return health, err
		}
		if clock.ClosedAt.After(health.SampledUntil) {
			health.SampledUntil = clock.ClosedAt
		}
		if leap := lastLeap(clock); leap.From.After(leap.To) && leap.To.After(health.Rewind.To) {
			health.Rewind = leap
		}
	}
	webhooks, err := s.queries.ListWebhooks(ctx)
	for _, row := range webhooks {
		if _, err := s.key.Open(row.Secret, webhookSecretLabel); err != nil {
			health.LockedWebhooks = append(health.LockedWebhooks, row.Name)
		}
	}
	return health, err
}
