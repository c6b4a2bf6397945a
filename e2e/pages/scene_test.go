package pages

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/account"
	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/domain/idle"
	"github.com/allot-project/allot/domain/report"
	"github.com/allot-project/allot/domain/timed"
	"github.com/allot-project/allot/handlers"
	clusters "github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/dbtest"
	"github.com/allot-project/allot/internal/scenario"
	"github.com/allot-project/allot/internal/secret"
	"github.com/allot-project/allot/web"
)

func TestMain(m *testing.M) { os.Exit(dbtest.Main(m)) }

const password = "correct-horse"

// long makes a name as long as a name can be, with no place to break.
func long(start string) string {
	return (start + strings.Repeat("0123456789", 7))[:domain.MaxNameLength]
}

var (
	cluster, pool            = long("cluster"), long("pool")
	tenant, subTenant        = long("tenant"), long("subtenant")
	queue, otherQueue        = long("queue"), long("rival")
	admin, lead, member      = long("admin"), long("lead"), long("member")
	busy, failing, cordoned  = long("busy"), long("failing"), long("repaired")
	namespace, model, spare  = long("namespace"), long("Model"), long("spare")
	emptyTenant, tenantQueue = long("unused"), long("serving")
)

// scene is a console without a worker. The test stores what one would, so that every kind of trouble is there at once.
type scene struct {
	t      *testing.T
	url    string
	store  *db.Store
	router chi.Router
}

func newScene(t *testing.T) scene {
	t.Helper()
	t.Setenv("KUBERNETES_SERVICE_HOST", "") // so that no page finds a cluster to ask
	key := secret.Generate()
	store, err := db.Open(t.Context(), db.Config{URL: dbtest.URL(t), Key: key, PasswordCost: bcrypt.MinCost, Schedulers: schedulers.All()})
	require.NoError(t, err)
	t.Cleanup(store.Close)
	router := web.New(web.Config{
		Store: store, Key: key, Control: func(string, domain.Origin) (clusters.JobControl, error) { return longLogs{}, nil },
		SignOn: &handlers.SignOn{Label: long("provider")},
		Log:    slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError})),
	})
	server := httptest.NewServer(router)
	t.Cleanup(server.Close)

	s := scene{t, server.URL, store, router}
	for name, role := range map[string]domain.Role{admin: domain.RoleAdmin, lead: domain.RoleUser, member: domain.RoleUser} {
		s.must(store.CreateUser(t.Context(), name, password, role))
	}
	require.NoError(t, store.CreateCluster(t.Context(), cluster, domain.Origin{Kind: domain.SourceInCluster}))
	s.confirmNodes()
	s.addPlan()
	s.addTimed()
	s.addJobs()
	s.addAccess()
	s.addReplay()
	return s
}

// longLogs is a cluster that has logs for every job. No page acts on one by being opened.
type longLogs struct{ clusters.JobControl }

func (longLogs) Logs(context.Context, *domain.State, []domain.Job) ([]string, error) {
	return []string{long("worker"), long("sidecar")}, nil
}

func (longLogs) ReadLog(context.Context, *domain.State, []domain.Job, clusters.LogRequest) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader(strings.Repeat(long("line"), 5))), nil
}

func (s scene) must(_ any, err error) {
	s.t.Helper()
	require.NoError(s.t, err)
}

func (s scene) state() *domain.State { return scenario.Must(s.store.State(s.t.Context(), cluster)) }

func (s scene) user(name string) domain.User { return scenario.Must(s.store.User(s.t.Context(), name)) }

// confirmNodes stores the nodes, and keeps the cluster from going stale.
func (s scene) confirmNodes() {
	inventory := scenario.Given(
		scenario.WithoutNode("n1"), scenario.WithoutNode("n2"), scenario.Node(spare, "model=T4 down"),
		scenario.Node(busy, "model="+model), scenario.Node(failing, "unhealthy=2 model="+model), scenario.Node(cordoned, "cordoned model="+model),
	).Inventory
	inventory.Components = []domain.Component{
		{Kind: domain.JobScheduler, Name: "Kueue"}, {Kind: domain.GPUManager, Name: "NVIDIA device plugin"}, {Kind: domain.GPUSharing, Name: "HAMi"},
	}
	inventory.Namespaces = []string{namespace}
	pod := domain.Pod{Namespace: namespace, Name: long("pod"), OwnerKind: "StatefulSet", OwnerName: long("owner"), Role: domain.PodOutside, Requests: domain.Amounts{domain.GPU: 1}}
	queued := domain.Pod{Namespace: namespace, Name: long("worker"), Role: domain.PodQueued, Job: "job-1", Requests: domain.Amounts{domain.GPU: 6}}
	inventory.Pods = map[string][]domain.Pod{busy: {queued, pod}}
	inventory.Nodes[0].Hold(pod)
	inventory.Nodes[0].Hold(queued)
	require.NoError(s.t, s.store.SaveInventory(s.t.Context(), s.state().Cluster, domain.Inventory{}, inventory))
}

func (s scene) addPlan() {
	quota, in := " quota.gpu=24 quota.cpu=240 quota.memory=1920Gi users="+member, " pool="+pool
	for _, steps := range []scenario.Steps{{
		scenario.Pool(pool, domain.Pool{Nodes: []string{busy, failing, cordoned}, Remarks: long("remarks")}),
		scenario.Tenant(tenant, "admins="+lead+in+" min.gpu=20"),
		scenario.Tenant(subTenant, "parent="+tenant+in+" min.gpu=12"),
		scenario.Tenant(emptyTenant, ""),
		func(s *scenario.Scenario) {
			t := s.Plan.Tenants[tenant]
			t.Namespaces = []string{namespace}
			s.Plan.PutTenant(tenant, t)
		},
		scenario.Queue(queue, "tenant="+subTenant+quota+in+" min.gpu=12 reserved.gpu=2"),
		scenario.Queue(tenantQueue, "tenant="+tenant+quota+in+" min.gpu=4 max.gpu=8"),
		scenario.Queue(otherQueue, quota+in+" min.gpu=1 pool=default min.gpu=2"),
	}, {
		func(s *scenario.Scenario) {
			budget := domain.Budget{Hours: domain.MaxGPUHours, Period: domain.Quarterly, WhenSpent: domain.SpentHold}
			s.Plan.PutBudgets(domain.TenantHolder(tenant), domain.Budgets{Own: budget})
			s.Plan.PutBudgets(domain.QueueHolder(queue), domain.Budgets{Own: budget, Members: map[string]domain.Budget{domain.DefaultUser: budget}})
		},
		scenario.EditQueue(queue, func(q *domain.Queue) {
			q.Remarks, q.Namespaces, q.Groups = long("remarks"), []string{namespace}, []string{long("group")}
			q.Categories = map[domain.Category]string{domain.JobType: long("type")[:domain.MaxCategoryLength]}
			allocation := q.Allocations[pool].Clone()
			allocation.Policies[member] = domain.UserPolicy{Weight: 2, Max: domain.Limits{domain.GPU: domain.LimitOf(8)}}
			q.Allocations[pool] = allocation
		}),
		func(s *scenario.Scenario) {
			*s.Plan.Billing = domain.Billing{
				Zone: "America/Argentina/Buenos_Aires", Currency: "ARS", Prices: domain.Prices{"2026-01-01": {domain.BillableModel(model): 1_234_567_891_234, domain.BillableCPU: 1}},
			}
		},
	}} {
		s.must(s.store.Change(s.t.Context(), db.Edit{
			Cluster: cluster, By: s.user(admin), Summary: "Changed queue " + domain.Quote(queue),
			Apply: func(plan domain.Plan, _ *domain.State) error {
				for _, step := range steps {
					step(&scenario.Scenario{Plan: plan})
				}
				return nil
			},
		}))
	}
}

func (s scene) addJobs() {
	ctx, now, own := s.t.Context(), time.Now(), " cpu=8 memory=64Gi user="+member+" pool="+pool
	jobs := domain.CopyJobs(scenario.Given(
		scenario.Running(queue, "gpu=6"+own), scenario.Running(otherQueue, "gpu=4"+own), scenario.Running(tenantQueue, "gpu=1"+own),
		scenario.Waiting(queue, "gpu=8"+own), scenario.Waiting(tenantQueue, "gpu=16"+own), scenario.Waiting(queue, "gpu=1 paused"+own),
		scenario.Running(queue, "gpu=1"+own),
	).Jobs)
	for i := range jobs {
		job := &jobs[i]
		job.Name, job.Namespace, job.Kind, job.Submitted = long(fmt.Sprint("job", i)), namespace, "PyTorchJob", now.Add(-5*time.Hour)
		if job.Admitted() {
			job.Started, job.Placed[0].Node = now.Add(-4*time.Hour), busy
		}
	}
	jobs[2].Stuck, jobs[2].RunningPods, jobs[2].PodReason = true, 0, "The image "+domain.Quote(long("image"))+" cannot be pulled."

	require.NoError(s.t, s.store.SetEnforcing(ctx, cluster, true, ""))
	c := s.state().Cluster
	require.NoError(s.t, s.store.SaveJobs(ctx, c, jobs))
	require.NoError(s.t, s.store.SaveJobs(ctx, c, jobs[:len(jobs)-1])) // the last one ends
	require.NoError(s.t, s.store.SaveReport(ctx, c, domain.ApplyReport{
		Revision: c.Revision, Identity: c.Identity.Mark(), Failed: map[string]string{otherQueue: "ClusterQueue " + otherQueue + " is invalid"},
		Repaired: []domain.Drift{{Object: "ClusterQueue " + queue, Queue: queue, Change: "deleted"}},
	}))
	var samples []report.Sample
	for at := now.Add(-3 * time.Hour).Truncate(time.Hour); at.Before(now); at = samples[len(samples)-1].End() {
		samples = append(samples, report.NewSample(s.state(), report.Bucket{Start: at, Step: report.Grain(at, now)}))
	}
	require.NoError(s.t, s.store.SeedUsage(ctx, c, samples))
	require.NoError(s.t, s.store.BeginMaintenance(ctx, cluster, []string{cordoned}, domain.Maintenance{By: admin, Note: long("note"), Since: now, Until: now.AddDate(0, 0, 7)}))
}

func (s scene) addTimed() {
	ctx, now := s.t.Context(), time.Now()
	s.must(s.store.SaveTimePlan(ctx, db.TimePlanEdit{Cluster: cluster, By: s.user(admin), TimePlan: timed.TimePlan{
		Name: long("nights"), Remarks: long("remarks"),
		Schedule: timed.Schedule{Zone: scenario.Must(domain.ParseZone("UTC")), Days: timed.Weekdays(), Start: 1, End: 0},
		Overrides: []timed.Override{{
			Setting: timed.WeightOf(domain.Part{Holder: domain.QueueHolder(queue), Pool: pool}),
			Value:   timed.SettingValue{Share: domain.Share{Amount: 200}, Set: true},
		}},
	}}, now))
	s.must(s.store.Ask(ctx, s.user(member), timed.Request{
		Kind: timed.RequestQuota, Cluster: cluster, Queue: queue, Pool: pool, Extra: domain.Amounts{domain.GPU: 1}, Until: now.AddDate(0, 0, 7), Reason: long("reason"),
	}, nil, now))
}

func (s scene) addAccess() {
	ctx := s.t.Context()
	s.must(s.store.AddGroupMapping(ctx, account.GroupMapping{Group: long("group"), Role: account.GroupMember, Cluster: cluster, Name: queue}))
	_, _, err := s.store.CreateWebhook(ctx, event.Webhook{Name: long("webhook"), URL: s.url + "/" + long("path"), Topics: event.Topics()})
	require.NoError(s.t, err)
	_, _, err = s.store.CreateToken(ctx, s.user(admin), account.NewToken{Name: long("token"), Days: 30}, time.Now())
	require.NoError(s.t, err)
	require.NoError(s.t, s.store.EditPrometheus(ctx, s.state().Cluster, &idle.SourceChange{URL: domain.Some(s.url + "/" + long("prometheus"))}, nil))
}
