package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/e2e/process"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/planfile"
	"github.com/allot-project/allot/internal/privatepg"
)

const (
	clusterName = "bench"
	clusterPath = "/clusters/" + clusterName
)

// bench is a real API server, PostgreSQL and Allot, with a cluster of one size.
type bench struct {
	size size
	effort
	// realKueue is set if Kueue's controller runs.
	realKueue bool
	// profiles is the directory for Allot's profiles.
	profiles string

	cp          *controlplane.ControlPlane
	databaseURL string
	// store and sql are views of Allot's database from outside.
	store          *db.Store
	sql            *pgxpool.Pool
	server         *allottest.Server
	metricsAddress string
	admin          *allottest.Client
	// members are signed in, one for each visitor.
	members []*allottest.Client
	stops   []func() error

	// jobsRead is when Allot first had every job.
	jobsRead time.Time
	// pages are those that are timed.
	pages []page
	// clusterQueueOf is by user, and flavorOf by pool.
	clusterQueueOf, flavorOf map[string]string
	// answers counts the writes made in Kueue's place.
	answers atomic.Int64
	// changes counts the jobs that have ended, been admitted or arrived.
	changes, failedChanges atomic.Int64
}

func (b *bench) start(ctx context.Context) (err error) {
	if b.cp, err = controlplane.Start(ctx); err != nil {
		return err
	}
	b.stops = append(b.stops, b.cp.Stop)
	if err := os.Chmod(b.cp.Dir, 0o711); err != nil { // under root, PostgreSQL runs as another user
		return err
	}
	postgres, err := privatepg.Start(ctx, filepath.Join(b.cp.Dir, "postgres"))
	if err != nil {
		return err
	}
	b.stops, b.databaseURL = append(b.stops, postgres.Close), postgres.URL()
	ports, err := process.FreePorts(1)
	if err != nil {
		return err
	}
	b.metricsAddress = process.Loopback(ports[0])
	if b.server, err = allottest.Start(ctx, "--database-url", b.databaseURL, "--metrics-listen", b.metricsAddress, "--metrics-profiles"); err != nil {
		return err
	}
	b.stops = append(b.stops, b.server.Close)
	if b.sql, err = pgxpool.New(ctx, b.databaseURL); err != nil {
		return err
	}
	if b.store, err = db.Open(ctx, db.Config{URL: b.databaseURL, Schedulers: schedulers.All()}); err != nil {
		return err
	}
	b.admin, err = b.server.Admin(ctx)
	return err
}

func (b *bench) stop() (err error) {
	if b.store != nil {
		b.store.Close()
	}
	if b.sql != nil {
		b.sql.Close()
	}
	for i := range b.stops {
		err = errors.Join(err, b.stops[len(b.stops)-1-i]())
	}
	return err
}

// connect adds the cluster, and returns once its nodes have arrived.
func (b *bench) connect(ctx context.Context) error {
	account, err := b.cp.AllotAccount(ctx)
	if err != nil {
		return err
	}
	kubeconfig, err := controlplane.Kubeconfig(account)
	if err != nil {
		return err
	}
	if err := b.admin.AddCluster(ctx, clusterName, "kubeconfig", kubeconfig); err != nil {
		return err
	}
	return b.until(ctx, func(c domain.Cluster) bool { return !c.SyncedAt.IsZero() })
}

func (b *bench) addVisitors(ctx context.Context) error {
	for i := range b.visitors {
		if err := b.admin.Post(ctx, "/users", url.Values{"username": {b.visitorName(i)}, "password": {allottest.AdminPassword}, "role": {"user"}}); err != nil {
			return err
		}
		member, err := b.server.SignIn(ctx, b.visitorName(i), allottest.AdminPassword)
		if err != nil {
			return err
		}
		b.members = append(b.members, member)
	}
	return nil
}

// enforcePlan returns once Allot has written the whole plan.
func (b *bench) enforcePlan(ctx context.Context) error {
	plan, err := planfile.Write(b.size.plan())
	if err != nil {
		return err
	}
	if err := b.admin.PostMultipart(ctx, clusterPath+"/import", url.Values{"plan": {string(plan)}, "create_users": {"on"}}); err != nil {
		return err
	}
	if err := b.admin.Post(ctx, clusterPath+"/enforcement", url.Values{"enforce": {"on"}}); err != nil {
		return err
	}
	return b.until(ctx, func(c domain.Cluster) bool {
		return c.Report.Revision == c.Revision && c.Report.Failure == "" && len(c.Report.Failed) == 0
	})
}

// fill adds the jobs and the history. Allot is stopped for that, or it would divide the pools anew after every few jobs.
func (b *bench) fill(ctx context.Context) error {
	b.server.Stop()
	group, filling := errgroup.WithContext(ctx)
	group.Go(func() error {
		if err := b.activateQueues(filling); err != nil {
			return err
		}
		return b.fillJobs(filling)
	})
	if !b.realKueue {
		group.Go(func() error { return b.fillHistory(filling) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return b.server.Restart(ctx)
}

// settle waits until Allot has every job, and has stopped writing to the cluster and to the jobs' records.
func (b *bench) settle(ctx context.Context) error {
	err := wait.PollUntilContextTimeout(ctx, time.Second, timeout, false, func(ctx context.Context) (read bool, err error) {
		err = b.sql.QueryRow(ctx, "SELECT count(*) >= $1 FROM jobs", b.size.jobs()).Scan(&read)
		return read, err
	})
	if err != nil {
		return fmt.Errorf("%w; the end of Allot's log:\n%s", err, b.server.LogTail())
	}
	b.jobsRead = time.Now()
	// A database that took a year to fill would have been vacuumed, and would not start on that while it is timed.
	if _, err := b.sql.Exec(ctx, "VACUUM (ANALYZE)"); err != nil {
		return err
	}
	log.Print("Allot has every job")
	before, began := -1, time.Now()
	return wait.PollUntilContextCancel(ctx, 5*time.Second, true, func(ctx context.Context) (bool, error) {
		writes, writesErr := b.clusterWrites(ctx)
		rows, rowsErr := b.rowsWritten(ctx)
		clusters, err := b.store.Clusters(ctx)
		if err := errors.Join(writesErr, rowsErr, err); err != nil {
			return false, err
		}
		writes += rows.in("job")
		quiet := writes == before && clusters[0].Report.Settled()
		before = writes
		if !quiet && time.Since(began) > b.patience {
			log.Printf("still not quiet after %s, so what follows is measured as it is", b.patience)
			return true, nil
		}
		return quiet, nil
	})
}

const timeout = 30 * time.Minute

func (b *bench) until(ctx context.Context, holds func(domain.Cluster) bool) error {
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, timeout, true, func(ctx context.Context) (bool, error) {
		clusters, err := b.store.Clusters(ctx)
		return err == nil && holds(clusters[0]), err
	})
	if err != nil {
		return fmt.Errorf("%w; the end of Allot's log:\n%s", err, b.server.LogTail())
	}
	return nil
}

// visitorName counts the first user of every queue, then the second. The very first are tenant admins too.
func (b *bench) visitorName(i int) string { return b.size.userName(i%int(b.size), i/int(b.size)) }
