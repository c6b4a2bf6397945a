// Package db keeps Allot's data in PostgreSQL. Every change to a plan goes
// through Store.Change.
package db

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/crypto/bcrypt"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"
	"k8s.io/utils/lru"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
	"github.com/allot-project/allot/internal/secret"
)

const awayAfter = 5 * time.Second

// Config is what Open needs.
type Config struct {
	// URL is that of a database with Allot's schema.
	URL string
	// Key encrypts cluster credentials.
	Key secret.Key
	// Schedulers are those that a cluster can have.
	Schedulers domain.SchedulerList
	// PasswordCost is bcrypt's work factor. Only tests have reason to set it.
	PasswordCost int
}

// Store is Allot's database. It is safe for concurrent use, and several
// processes may share one database.
type Store struct {
	pool         *pgxpool.Pool
	queries      *query.Queries
	key          secret.Key
	schedulers   domain.SchedulerList
	passwordCost int
	disk         *diskWatch

	states  *stateCache
	loading singleflight.Group
	// preparations has the time until which each wantedPreparation is wanted.
	preparations sync.Map
	// rehearsals has the latest rehearsal of each cluster, by name.
	rehearsals sync.Map
	// readings has the latest keptReading of each cluster, by name.
	readings sync.Map
	shared   *sharedValues
	// briefs has the entries of the history that were listed lately.
	briefs *lru.Cache
	months keptMonths
	// usageWriters has the *usageWriter of each cluster, by ID, and usageReports the managers' latest reports.
	usageWriters sync.Map
	usageReports *keeper[*report.Usage]
	// wideReports keeps managers' usage reports to a quarter of the connections.
	wideReports *semaphore.Weighted
}

// Open connects to the database.
func Open(ctx context.Context, config Config) (*Store, error) {
	if len(config.Schedulers) == 0 {
		return nil, errors.New("the store needs the list of schedulers")
	}
	settings, err := pgxpool.ParseConfig(config.URL)
	if err != nil {
		return nil, fmt.Errorf("connect to PostgreSQL: %w", err)
	}
	settings.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		return limitSilence(ctx, conn, "idle_in_transaction_session_timeout")
	}
	disk := new(diskWatch)
	disk.attach(&settings.ConnConfig.Config)
	pool, err := pgxpool.NewWithConfig(ctx, settings)
	if err != nil {
		return nil, fmt.Errorf("connect to PostgreSQL: %w", err)
	}
	if config.PasswordCost == 0 {
		config.PasswordCost = bcrypt.DefaultCost
	}
	return &Store{
		pool: pool, queries: query.New(pool), key: config.Key, schedulers: config.Schedulers, passwordCost: config.PasswordCost, disk: disk,
		usageReports: newKeeper[*report.Usage](12),
		states:       &stateCache{latest: map[string]*loadedState{}}, shared: newSharedValues(),
		briefs: lru.New(1024), months: newKeptMonths(), wideReports: semaphore.NewWeighted(int64(max(settings.MaxConns/4, 1))),
	}, nil
}

// Close waits for queries in progress and disconnects.
func (s *Store) Close() { s.pool.Close() }

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.pool.Ping(ctx) }

// Away reports whether the database is out of reach. That explains a failure
// better than its own error, which may be any of the network's.
func (s *Store) Away(ctx context.Context) bool {
	asking, cancel := context.WithTimeout(ctx, awayAfter)
	defer cancel()
	return s.Ping(asking) != nil && ctx.Err() == nil
}

// transact commits what do wrote, unless it returns an error.
func (s *Store) transact(ctx context.Context, do func(*query.Queries) error) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error { return do(query.New(tx)) })
}

func isDuplicate(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.Code == pgerrcode.UniqueViolation
}
