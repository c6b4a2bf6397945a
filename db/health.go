package db

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/allot-project/allot/db/internal/query"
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
	rows, err := s.queries.ListHealth(ctx)
	for _, row := range rows {
		if row.Kind == "webhook" {
			if _, err := s.key.Open(row.Sealed, webhookSecretLabel); err != nil {
				health.LockedWebhooks = append(health.LockedWebhooks, row.Name)
			}
			continue
		}
		if _, err := s.key.Open(row.Sealed, row.Name); err != nil && domain.SourceKind(row.Source).HasCredentials() {
			health.LockedClusters = append(health.LockedClusters, row.Name)
		}
		if _, err := s.openPrometheus(row.Prometheus, row.Name); err != nil {
			health.LockedPrometheus = append(health.LockedPrometheus, row.Name)
		}
		if row.ClosedAt != nil && row.ClosedAt.After(health.SampledUntil) {
			health.SampledUntil = *row.ClosedAt
		}
		if leap := lastLeap(query.UsageClock{LeaptFrom: row.LeaptFrom, LeaptTo: row.LeaptTo}); leap.From.After(leap.To) && leap.To.After(health.Rewind.To) {
			health.Rewind = leap
		}
	}
	return health, err
}
