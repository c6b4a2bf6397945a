package worker_test

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/dbtest"
	"github.com/allot-project/allot/internal/secret"
	"github.com/allot-project/allot/internal/worker"
)

func TestMain(m *testing.M) { os.Exit(dbtest.Main(m)) }

// timeout is below the worker's longest pause, so a wake-up that is missed fails the test.
const timeout = 25 * time.Second

// script is a cluster that does as the test says. The real one is tested end to end.
type script struct {
	cluster.Adopter // the worker needs only its Stamp

	mutex    sync.Mutex
	facts    facts
	watchers []func()
}

type facts struct {
	nodes        []string
	jobs         []domain.Job
	exits        []domain.Exit
	since        time.Time // from when exits were last asked for
	readError    error
	jobsError    error
	connectError error
	refusals     int     // how many applies are still to fail
	applied      []int64 // the revision of each apply
	origins      []string
	watching     int

	// written is the plan of the last apply, and stamp the cluster's, which needs an apply to exist.
	written    *domain.Plan
	stamp      domain.Stamp
	stampError error // is returned after the stamp has been set
	cordoned   []string

	// stops has each job that was asked to stop, and stopError the answer.
	stops     []string
	stopError error
}

func (s *script) do(change func(*facts)) facts {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	change(&s.facts)
	return s.facts
}

func (s *script) now() facts { return s.do(func(*facts) {}) }

func (s *script) change(change func(*facts)) {
	s.do(func(f *facts) {
		change(f)
		for _, changed := range s.watchers {
			changed()
		}
	})
}

func (s *script) Watch(ctx context.Context, changed func()) {
	s.do(func(f *facts) { f.watching, s.watchers = f.watching+1, append(s.watchers, changed) })
	<-ctx.Done()
	s.do(func(f *facts) { f.watching-- })
}

func (s *script) Inventory() (domain.Inventory, error) {
	inventory := domain.Inventory{Components: []domain.Component{{Kind: domain.JobScheduler, Name: "Kueue"}}}
	for _, name := range s.now().nodes {
		cordoned := slices.Contains(s.now().cordoned, name)
		inventory.Nodes = append(inventory.Nodes, domain.Node{Name: name, Ready: true, Cordoned: cordoned, OwnCordon: cordoned})
	}
	return inventory, s.now().readError
}

var errPanic = errors.New("panic instead")

func (s *script) Jobs(*domain.State) ([]domain.Job, error) {
	now := s.now()
	if errors.Is(now.jobsError, errPanic) {
		panic(errPanic)
	}
	return now.jobs, now.jobsError
}

func (s *script) Apply(_ context.Context, state *domain.State) (report domain.ApplyReport) {
	s.do(func(f *facts) {
		f.written = &state.Plan
		if f.applied = append(f.applied, state.Cluster.Revision); f.refusals > 0 {
			f.refusals, report.Failure = f.refusals-1, "refused"
		}
	})
	return report
}

func (s *script) Stamp(context.Context) (domain.Stamp, error) { return s.now().stamp, nil }

func (s *script) SetStamp(_ context.Context, stamp domain.Stamp) error {
	return s.do(func(f *facts) {
		if f.written != nil {
			f.stamp = stamp
		}
	}).stampError
}

func (s *script) Items(context.Context, *domain.State) ([]domain.Item, error) {
	if written := s.now().written; written != nil {
		return written.Items(), nil
	}
	return nil, nil
}

func (s *script) Cordon(_ context.Context, node string, on bool) error {
	s.change(func(f *facts) {
		if f.cordoned = domain.Without(f.cordoned, []string{node}); on {
			f.cordoned = append(f.cordoned, node)
		}
	})
	return nil
}

// rig is a database with the live cluster "lab".
type rig struct {
	t       *testing.T
	url     string
	key     secret.Key
	store   *db.Store
	cluster *script
	// groupLifetime is that of the next worker to start.
	groupLifetime time.Duration
}

func newRig(t *testing.T) rig {
	t.Helper()
	t.Parallel()
	r := rig{t: t, url: dbtest.URL(t), key: secret.Generate(), cluster: &script{facts: facts{nodes: []string{"a", "b"}}}}
	r.store = r.open()
	require.NoError(t, r.store.CreateCluster(t.Context(), "lab", domain.Origin{Kind: domain.SourceKubeconfig, Kubeconfig: []byte("first")}))
	return r
}

func (r rig) open() *db.Store {
	store, err := db.Open(r.t.Context(), db.Config{URL: r.url, Key: r.key, Schedulers: schedulers.All()})
	require.NoError(r.t, err)
	r.t.Cleanup(store.Close)
	return store
}

func (r rig) startWorker() (stop func()) {
	ctx, cancel := context.WithCancel(r.t.Context())
	connect := func(_ string, origin domain.Origin) (cluster.Source, cluster.Scheduler, error) {
		r.cluster.do(func(f *facts) { f.origins = append(f.origins, string(origin.Kubeconfig)) })
		return r.cluster, r.cluster, r.cluster.now().connectError
	}
	var running sync.WaitGroup
	running.Go(func() {
		worker.Worker{
			Store: r.store, Connect: connect, Log: slog.New(slog.NewTextHandler(r.t.Output(), nil)), GroupLifetime: r.groupLifetime,
			Control: r.cluster.control, CardInterval: 50 * time.Millisecond,
		}.Run(ctx)
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	r.t.Cleanup(stop)
	return stop
}

func (r rig) until(what string, holds func(*domain.State) bool) {
	r.t.Helper()
	require.Eventually(r.t, func() bool {
		state, err := r.store.State(r.t.Context(), "lab")
		return err == nil && holds(state)
	}, timeout, 10*time.Millisecond, what)
}

func (r rig) untilNodes(n int) {
	r.t.Helper()
	r.until("the nodes are stored", func(s *domain.State) bool { return len(s.Inventory.Nodes) == n && s.Cluster.SyncError == "" })
}

var admin = domain.User{Name: "admin", Role: domain.RoleAdmin}

func (r rig) edit(edit func(domain.Plan)) {
	r.t.Helper()
	_, err := r.store.Change(r.t.Context(), db.Edit{Cluster: "lab", By: admin, Apply: func(plan domain.Plan, _ *domain.State) error {
		edit(plan)
		return nil
	}})
	require.NoError(r.t, err)
}

func (r rig) addQueue(name string) {
	r.t.Helper()
	r.edit(func(plan domain.Plan) {
		queue := domain.NewQueue()
		queue.Allocations = domain.Allocations{domain.DefaultPool: {}}
		plan.PutQueue(name, queue)
	})
}

func applied(queue string) func(*domain.State) bool {
	return func(s *domain.State) bool {
		status, _ := s.Cluster.StatusOf(queue)
		return status == domain.StatusApplied
	}
}

func TestInventoryFollowsTheClusterAndOutlastsAFailedRead(t *testing.T) {
	r := newRig(t)
	r.startWorker()
	r.untilNodes(2)
	r.cluster.change(func(f *facts) { f.nodes = []string{"b", "c", "d"} })
	r.untilNodes(3)

	r.cluster.change(func(f *facts) { f.nodes, f.readError = nil, errors.New("away") })
	r.until("the error is stored beside the nodes", func(s *domain.State) bool { return s.Cluster.SyncError == "away" && len(s.Inventory.Nodes) == 3 })
	r.cluster.change(func(f *facts) { f.nodes, f.readError = []string{"b", "c", "d"}, nil })
	r.untilNodes(3)
}

func TestNothingIsAppliedUntilEnforcementIsOnAndFailuresAreRetried(t *testing.T) {
	r := newRig(t)
	r.startWorker()
	r.untilNodes(2)
	r.addQueue("q")
	r.cluster.change(func(f *facts) { f.refusals, f.jobs = 2, []domain.Job{{ID: "j", Queue: "q"}} })
	r.until("jobs are read all the same", func(s *domain.State) bool { return len(s.Jobs) == 1 })
	assert.Empty(t, r.cluster.now().applied)

	require.NoError(t, r.store.SetEnforcing(t.Context(), "lab", true, ""))
	r.until("the third apply succeeds", applied("q"))
	assert.Zero(t, r.cluster.now().refusals)
}

func TestWhileJobsCannotBeReadWhatWasAppliedHoldsAndTheRestIsPending(t *testing.T) {
	r := newRig(t)
	r.startWorker()
	r.untilNodes(2)
	r.addQueue("q")
	require.NoError(t, r.store.SetEnforcing(t.Context(), "lab", true, ""))
	r.until("it is applied", applied("q"))

	r.cluster.change(func(f *facts) { f.jobsError = errors.New("away") })
	r.until("it stays so", func(s *domain.State) bool { return s.Cluster.Report.JobsUnread == "away" && applied("q")(s) })
	r.addQueue("later")
	r.until("a change waits, with the cause", func(s *domain.State) bool {
		status, cause := s.Cluster.StatusOf("later")
		return status == domain.StatusPending && cause == "away"
	})
	r.cluster.change(func(f *facts) { f.jobsError = nil })
	r.until("it follows", func(s *domain.State) bool { return s.Cluster.Report.JobsUnread == "" && applied("later")(s) })
}

func TestAPanicStopsOnlyItsClusterAndOnlyForAWhile(t *testing.T) {
	r := newRig(t)
	r.startWorker()
	r.untilNodes(2)
	r.cluster.change(func(f *facts) { f.jobsError = errPanic })
	r.until("it is told", func(s *domain.State) bool { return strings.HasPrefix(s.Cluster.SyncError, "a fault in Allot") })
	r.cluster.change(func(f *facts) { f.jobsError, f.nodes = nil, []string{"a", "b", "c"} })
	r.untilNodes(3)
}

func TestAFailedConnectIsRetried(t *testing.T) {
	r := newRig(t)
	r.cluster.change(func(f *facts) { f.connectError = errors.New("no token file") })
	r.startWorker()
	r.until("the cause is shown", func(s *domain.State) bool { return s.Cluster.SyncError == "no token file" })
	r.cluster.change(func(f *facts) { f.connectError = nil })
	r.untilNodes(2)
}

func TestARevisionSavedWhileNoWorkerRanIsApplied(t *testing.T) {
	r := newRig(t)
	stop := r.startWorker()
	r.untilNodes(2)
	stop()
	require.NoError(t, r.store.SetEnforcing(t.Context(), "lab", true, ""))
	r.addQueue("q")
	r.startWorker()
	r.until("it is applied", applied("q"))
	assert.Contains(t, r.cluster.now().applied, int64(1))
}

func TestOneWorkerAtATimeSyncsACluster(t *testing.T) {
	r := newRig(t)
	stopFirst := r.startWorker()
	r.untilNodes(2)
	r.startWorker()
	require.NoError(t, r.store.SetEnforcing(t.Context(), "lab", true, ""))
	r.addQueue("q")
	r.until("the first applies", applied("q"))
	assert.Len(t, r.cluster.now().origins, 1)

	stopFirst()
	r.addQueue("later")
	r.until("the second takes over", applied("later"))
	assert.Len(t, r.cluster.now().origins, 2)
}

func TestNewCredentialsReconnectAndRemovalDisconnects(t *testing.T) {
	r := newRig(t)
	r.startWorker()
	r.untilNodes(2)
	require.NoError(t, r.store.SetOrigin(t.Context(), "lab", domain.Origin{Kind: domain.SourceKubeconfig, Kubeconfig: []byte("second")}))
	r.until("it reconnects", func(*domain.State) bool { return len(r.cluster.now().origins) == 2 && r.cluster.now().watching == 2 })
	assert.Equal(t, []string{"first", "second"}, r.cluster.now().origins)

	require.NoError(t, r.store.DeleteCluster(t.Context(), "lab"))
	require.Eventually(t, func() bool { return r.cluster.now().watching == 0 }, timeout, 10*time.Millisecond)
}

func TestTheWrongSecretKeyIsReported(t *testing.T) {
	r := newRig(t)
	r.key = secret.Generate()
	r.store = r.open()
	r.startWorker()
	r.until("the cause is shown", func(s *domain.State) bool { return s.Cluster.SyncError != "" })
	state, err := r.store.State(t.Context(), "lab")
	require.NoError(t, err)
	assert.Contains(t, state.Cluster.SyncError, "another secret key")
}

func TestTheWorkerRecoversFromLosingTheDatabase(t *testing.T) {
	r := newRig(t)
	r.startWorker()
	r.untilNodes(2)
	conn, err := pgx.Connect(t.Context(), r.url)
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()`)
	require.NoError(t, errors.Join(err, conn.Close(t.Context())))

	r.cluster.change(func(f *facts) { f.nodes = []string{"a"} })
	r.untilNodes(1)
}

func TestAnUnfinishedApplyIsRememberedUntilOneSucceeds(t *testing.T) {
	r := newRig(t)
	stop := r.startWorker()
	r.untilNodes(2)
	r.addQueue("q")
	r.cluster.change(func(f *facts) { f.refusals = 1000 })
	require.NoError(t, r.store.SetEnforcing(t.Context(), "lab", true, ""))
	r.until("the apply fails", func(s *domain.State) bool { return s.Cluster.Report.InPart() })
	require.NoError(t, r.store.SetEnforcing(t.Context(), "lab", false, ""))
	stop()

	r.cluster.change(func(f *facts) { f.refusals, f.jobs = 0, []domain.Job{{ID: "j", Queue: "q"}} })
	r.startWorker()
	r.until("the next worker has had a round", func(s *domain.State) bool { return len(s.Jobs) == 1 && s.Cluster.LeftUnfinished() })

	require.NoError(t, r.store.SetEnforcing(t.Context(), "lab", true, ""))
	r.until("an apply succeeds", func(s *domain.State) bool { return applied("q")(s) && !s.Cluster.Report.InPart() })
}
