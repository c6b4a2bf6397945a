//go:build unix

package web_test

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/dbtest"
	"github.com/allot-project/allot/internal/scenario"
	"github.com/allot-project/allot/internal/secret"
	"github.com/allot-project/allot/web"
)

var benchQueues = flag.Int("queues", 1000, "the queues in BenchmarkPages, each with 5 nodes, 10 members and 50 jobs")

var largePools = []string{domain.DefaultPool, "a100", "h100", "l40s"}

// large is a console on a cluster like that of make bench, without a worker.
type large struct {
	store     *db.Store
	router    http.Handler
	cluster   domain.Cluster
	inventory domain.Inventory
	jobs      []*domain.Job
	turn      int
}

func largePlan(queues int) domain.Plan {
	inEveryPool := func(fields string) (all string) {
		for _, pool := range largePools {
			all += " pool=" + pool + " " + fields
		}
		return all
	}
	var steps scenario.Steps
	for _, pool := range largePools[1:] {
		steps = append(steps, scenario.Pool(pool, domain.Pool{Selector: "model=" + pool}))
	}
	leaves := max(queues/16, 2)
	for i := 2; i < 2*leaves; i++ { // tenant n is the parent of 2n and 2n+1
		steps = append(steps, scenario.Tenant(fmt.Sprint("t", i), strings.Replace(fmt.Sprintf("parent=t%d ", i/2), "=t1 ", "=root ", 1)+inEveryPool("min.gpu=50%")))
	}
	for i := range queues {
		name := fmt.Sprintf("q%03d", i)
		steps = append(steps, scenario.Queue(name, fmt.Sprintf("tenant=t%d quota.gpu=128 quota.cpu=2000", leaves+i%leaves)+inEveryPool("min.gpu=4 max.gpu=32")),
			scenario.EditQueue(name, func(q *domain.Queue) {
				for member := range 10 {
					q.Members = append(q.Members, fmt.Sprintf("u%d-%d", i, member))
				}
			}))
	}
	return scenario.Given(steps...).Plan
}

func (l *large) fill(queues int) {
	size := domain.Amounts{domain.GPU: 8, domain.CPU: 96 * domain.Core, domain.Memory: 768 * domain.GiB}
	daemons := domain.Amounts{domain.CPU: 100, domain.Memory: 128 * domain.MiB}
	l.inventory.Components = []domain.Component{{Kind: domain.JobScheduler, Name: "Kueue"}, {Kind: domain.GPUManager}}
	for i := range 5 * queues {
		name, model := fmt.Sprintf("node-%04d", i), largePools[i%4]
		l.inventory.Nodes = append(l.inventory.Nodes, domain.Node{
			Name: name, Labels: map[string]string{"model": model, domain.HostLabel: name}, Ready: true, Installed: size, Healthy: size,
			Used: maps.Clone(daemons), Outside: daemons, Daemons: daemons, MaxPods: 110, GPU: domain.GPUs{Model: model, Cards: 8, RequestAs: "nvidia.com/gpu"},
		})
	}
	filled, sizes, now := make([]domain.Amount, 4), map[[3]domain.Amount]domain.Amounts{}, time.Now().UTC().Truncate(time.Second)
	for i := range 50 * queues {
		queue, turn := i%queues, i/queues
		key := [3]domain.Amount{[]domain.Amount{2, 2, 4, 1, 1}[turn%5], domain.Amount(2 + i%8), domain.Amount(8 + 8*(i/8%5))}
		if sizes[key] == nil {
			sizes[key] = domain.Amounts{domain.GPU: key[0], domain.CPU: key[1] * domain.Core, domain.Memory: key[2] * domain.GiB}
		}
		job := &domain.Job{
			ID: fmt.Sprintf("team/train-%05d", i), Queue: fmt.Sprintf("q%03d", queue), User: fmt.Sprintf("u%d-%d", queue, turn%10),
			Requests: sizes[key], Pod: sizes[key], Pods: 1, Submitted: now.Add(-2 * time.Hour),
		}
		job.Name = job.ID[len("team/"):]
		if pool := (queue + turn) % 4; turn < 17 {
			if free := 8 - filled[pool]%8; free < key[0] {
				filled[pool] += free
			}
			node := &l.inventory.Nodes[int(filled[pool])/8*4+pool]
			node.Used.Add(job.Requests)
			filled[pool] += key[0]
			job.Started, job.RunningPods, job.Charged = now, 1, map[string]domain.Amounts{largePools[pool]: job.Requests}
			job.Placed = []domain.Placed{{Node: node.Name, Pool: largePools[pool], Pods: 1, Requests: job.Requests}}
		}
		l.jobs = append(l.jobs, job)
	}
}

func newLarge(b *testing.B, queues int) *large {
	b.Helper()
	ctx, key := b.Context(), secret.Generate()
	store := scenario.Must(db.Open(ctx, db.Config{URL: dbtest.URL(b), Key: key, PasswordCost: bcrypt.MinCost, Schedulers: schedulers.All()}))
	b.Cleanup(store.Close)
	l := &large{store: store, router: web.New(web.Config{Store: store, Key: key, Log: slog.New(slog.DiscardHandler)})}
	l.fill(queues)
	scenario.Must(store.CreateFirstAdmin(ctx, password))
	scenario.Must(store.CreateUser(ctx, "u1-0", password, domain.RoleUser))
	require.NoError(b, store.CreateCluster(ctx, "lab", domain.Origin{Kind: domain.SourceInCluster}))
	l.cluster = scenario.Must(store.State(ctx, "lab")).Cluster
	require.NoError(b, store.SaveInventory(ctx, l.cluster, domain.Inventory{}, l.inventory))
	scenario.Must(store.Import(ctx, db.Import{Cluster: "lab", By: domain.User{Role: domain.RoleAdmin}, Plan: largePlan(queues), CreateUsers: true}))
	require.NoError(b, store.SaveSharedJobs(ctx, l.cluster, l.jobs))
	return l
}

// churn gives a few jobs another state, and their nodes another use.
func (l *large) churn(b *testing.B) {
	b.Helper()
	saved := l.inventory
	l.jobs, l.inventory.Nodes = slices.Clone(l.jobs), slices.Clone(saved.Nodes)
	for range 4 {
		l.turn++
		at := l.turn * 37 % (len(l.jobs) / 50 * 17)
		job, node := *l.jobs[at], &l.inventory.Nodes[l.turn*37%len(saved.Nodes)]
		job.RunningPods, l.jobs[at] = 1-job.RunningPods, &job
		node.Used = maps.Clone(node.Used)
		node.Used[domain.CPU]++
	}
	require.NoError(b, l.store.SaveInventory(b.Context(), l.cluster, saved, l.inventory))
	require.NoError(b, l.store.SaveSharedJobs(b.Context(), l.cluster, l.jobs))
}

func (l *large) send(b *testing.B, cookies []*http.Cookie, path string, form url.Values) *http.Response {
	b.Helper()
	request, status := httptest.NewRequestWithContext(b.Context(), http.MethodGet, path, strings.NewReader(form.Encode())), http.StatusOK
	if form != nil {
		request.Method, status = http.MethodPost, http.StatusSeeOther
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	for _, cookie := range cookies {
		request.AddCookie(cookie)
	}
	request.Header.Set("Accept-Encoding", "gzip")
	answer := httptest.NewRecorder()
	l.router.ServeHTTP(answer, request)
	require.Equal(b, status, answer.Code, path)
	return answer.Result()
}

// measure reports the process's CPU time, which a loaded machine does not change. In a profile, the label "part" has the name.
func measure(b *testing.B, name string, before, do func(*testing.B)) {
	b.Helper()
	spent := func() time.Duration {
		var usage syscall.Rusage
		require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	b.Run(name, func(b *testing.B) {
		var total time.Duration
		do(b)
		b.ReportAllocs()
		for b.Loop() {
			b.StopTimer()
			before(b)
			b.StartTimer()
			total -= spent()
			pprof.Do(b.Context(), pprof.Labels("part", name), func(context.Context) { do(b) })
			total += spent()
		}
		b.ReportMetric(total.Seconds()*1000/float64(b.N), "cpu-ms/op")
	})
}

// BenchmarkPages times the first view of each page after a change of jobs and nodes, such a change, and a save.
func BenchmarkPages(b *testing.B) {
	l, nothing := newLarge(b, *benchQueues), func(*testing.B) {}
	signIn := func(user string) []*http.Cookie {
		return l.send(b, nil, "/login", url.Values{"username": {user}, "password": {password}}).Cookies() //nolint:bodyclose // it is recorded
	}
	admin, member := signIn(db.FirstAdmin), signIn("u1-0")
	view := func(name string, reader []*http.Cookie, path string) {
		measure(b, name, l.churn, func(b *testing.B) { l.send(b, reader, path, nil) }) //nolint:bodyclose // it is recorded
	}
	measure(b, "change", nothing, l.churn)
	measure(b, "save", nothing, func(b *testing.B) {
		l.turn++
		l.send(b, admin, "/clusters/lab/pools/a100/queues/q001", url.Values{"min.gpu": {fmt.Sprint(1 + l.turn%3)}}) //nolint:bodyclose // it is recorded
		scenario.Must(l.store.State(b.Context(), "lab")).Digest()
	})
	for _, page := range []string{
		"nodes", "nodes?sort=state", "queues", "nodes/node-0001", "queues/q001", "new-queue", "pools/a100/queues/q001", "tenants", "tenants/t2", "pools", "pools/a100",
		"pools/a100/divide", "history", "enforcement", "heat-map", "maintenance", "budgets", "time-plans", "replays", "idle-cards", "prices",
		"jobs", "jobs?state=waiting", "jobs?q=train-0001",
	} {
		view(strings.ReplaceAll(page, "/", "_"), admin, "/clusters/lab/"+page)
	}
	view("job", admin, "/clusters/lab/jobs/"+url.PathEscape(l.jobs[len(l.jobs)-1].Key()))
	view("overview", admin, "/clusters/lab")
	view("clusters", admin, "/clusters")
	view("users", admin, "/users")
	view("my-queues", member, "/my/queues")
	view("my-jobs", member, "/clusters/lab/jobs")
	view("fit", member, "/fit?replicas=2&cpu=8&memory=32&gpu=4")
	measure(b, "memory", nothing, func(b *testing.B) {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		b.ReportMetric(float64(stats.HeapAlloc)/(1<<20), "live-MiB")
	})
}
