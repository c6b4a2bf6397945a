package api_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/account"
	"github.com/allot-project/allot/handlers/api"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/dbtest"
	"github.com/allot-project/allot/internal/secret"
	"github.com/allot-project/allot/internal/textfile"
	"github.com/allot-project/allot/web"
)

func TestMain(m *testing.M) {
	_ = os.Unsetenv("KUBERNETES_SERVICE_HOST") // so that a test in a pod cannot reach the cluster around it
	os.Exit(dbtest.Main(m))
}

// password is every test user's.
const password = "correct-horse"

// lab is the address of the cluster that tests work in.
const lab = "/clusters/lab"

// server is Allot on a database of its own, without a worker.
type server struct {
	t           testing.TB
	databaseURL string
	store       *db.Store
	router      chi.Router
	admin       *client
	tokens      int
}

// newServer starts an empty one, and makes the test parallel.
func newServer(t testing.TB) *server {
	t.Helper()
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	s, key := &server{t: t, databaseURL: dbtest.URL(t)}, secret.Generate()
	var err error
	s.store, err = db.Open(t.Context(), db.Config{URL: s.databaseURL, Key: key, PasswordCost: bcrypt.MinCost, Schedulers: schedulers.All()})
	require.NoError(t, err)
	t.Cleanup(s.store.Close)
	_, err = s.store.CreateFirstAdmin(t.Context(), password)
	require.NoError(t, err)
	s.router = web.New(web.Config{Store: s.store, Key: key, Control: noJobControl, Log: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))})
	s.admin = s.as(db.FirstAdmin)
	return s
}

// newLab starts a server with the planning-only cluster "lab", of the nodes gpu-1 and
// gpu-2 with 8 GPUs, 80 cores and 640 GiB each, and the sub-users ann, bob and lead.
func newLab(t testing.TB) *server {
	t.Helper()
	s := newServer(t)
	inventory, err := schedulers.Dialect(domain.SchedulerKind("kueue")).ReadNodes(textfile.File{Content: []byte(nodeList("gpu-1", "gpu-2"))})
	require.NoError(t, err)
	require.NoError(t, s.store.CreateCluster(t.Context(), "lab", domain.Origin{Kind: domain.SourceFile, Inventory: inventory}))
	for _, name := range []string{"ann", "bob", "lead"} {
		_, err := s.store.CreateUser(t.Context(), name, password, domain.RoleUser)
		require.NoError(t, err)
	}
	return s
}

// newTeams is newLab with a plan: the tenant "team" (admin: lead; minimum 8
// GPUs) holds ann's queue "ours", and the tenant "rivals" holds bob's queue "theirs".
func newTeams(t testing.TB) *server {
	t.Helper()
	s := newLab(t)
	_, err := s.store.Change(t.Context(), db.Edit{Cluster: "lab", By: s.user(db.FirstAdmin), Apply: func(plan domain.Plan, _ *domain.State) error {
		plan.PutTenant("team", domain.Tenant{Parent: domain.RootTenant, Admins: []string{"lead"}})
		plan.PutTenant("rivals", domain.Tenant{Parent: domain.RootTenant})
		plan.PutAllocation(domain.TenantHolder("team"), domain.DefaultPool, domain.Allocation{Min: domain.Shares{domain.GPU: {Amount: 8}}})
		return nil
	}})
	require.NoError(t, err)
	const quota = `"quota": {"cpu": 160, "memory": "1280Gi", "gpu": 16}`
	s.admin.post(lab+"/queues", `{"name": "ours", "tenant": "team", "members": ["ann"], `+quota+`}`).want(http.StatusCreated)
	s.admin.post(lab+"/queues", `{"name": "theirs", "tenant": "rivals", "members": ["bob"], `+quota+`}`).want(http.StatusCreated)
	return s
}

func nodeList(names ...string) string {
	for i, name := range names {
		names[i] = fmt.Sprintf(`{"apiVersion": "v1", "kind": "Node",
			"metadata": {"name": %q, "labels": {"nvidia.com/gpu.product": "A100", "nvidia.com/gpu.memory": "81920"}},
			"status": {"capacity": %[2]s, "allocatable": %[2]s, "conditions": [{"type": "Ready", "status": "True"}]}}`,
			name, `{"cpu": "80", "memory": "640Gi", "nvidia.com/gpu": "8"}`)
	}
	return `{"apiVersion": "v1", "kind": "List", "items": [` + strings.Join(names, ",") + `]}`
}

func (s *server) user(name string) domain.User {
	s.t.Helper()
	user, err := s.store.User(s.t.Context(), name)
	require.NoError(s.t, err)
	return user
}

// state is lab as it is stored.
func (s *server) state() *domain.State {
	s.t.Helper()
	state, err := s.store.State(s.t.Context(), "lab")
	require.NoError(s.t, err)
	return state
}

// goLive makes lab a live cluster with Kueue and these jobs, by storing what a worker would.
func (s *server) goLive(jobs ...domain.Job) {
	s.t.Helper()
	ctx, state := s.t.Context(), s.state()
	inventory := state.Inventory
	inventory.Components = append([]domain.Component{{Kind: domain.JobScheduler, Name: "Kueue"}}, inventory.Components...)
	require.NoError(s.t, s.store.SetOrigin(ctx, "lab", domain.Origin{Kind: domain.SourceInCluster}))
	require.NoError(s.t, s.store.SaveInventory(ctx, state.Cluster, domain.Inventory{}, inventory))
	require.NoError(s.t, s.store.SaveJobs(ctx, state.Cluster, jobs))
}

// waiting is a job of one pod, with a core for each GPU.
func waiting(name, queue, user string, gpus domain.Amount) domain.Job {
	pod := domain.Amounts{domain.GPU: gpus, domain.CPU: gpus * domain.Core}
	return domain.Job{ID: "id-" + name, Name: name, Queue: queue, User: user, Requests: pod, Pod: pod, Pods: 1, Submitted: time.Now().Add(-time.Hour)}
}

// running is such a job in the default pool.
func running(name, queue, user string, gpus domain.Amount) domain.Job {
	job := waiting(name, queue, user, gpus)
	job.Started, job.Charged = job.Submitted, map[string]domain.Amounts{domain.DefaultPool: job.Requests}
	job.Placed, job.RunningPods = []domain.Placed{{Pool: domain.DefaultPool, Pods: 1, Requests: job.Requests}}, 1
	return job
}

// client calls the API with one Authorization header.
type client struct {
	*server
	authorization string
}

func (s *server) anonymous() *client { return &client{server: s} }

func (s *server) withPassword(user, password string) *client {
	return &client{s, "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))}
}

func (s *server) withToken(user string, readOnly bool) *client {
	s.t.Helper()
	s.tokens++
	_, token, err := s.store.CreateToken(s.t.Context(), s.user(user), account.NewToken{Name: "test-" + strconv.Itoa(s.tokens), ReadOnly: readOnly, Days: 1}, time.Now())
	require.NoError(s.t, err)
	return &client{s, "Bearer " + token}
}

// as is the user with a new token.
func (s *server) as(user string) *client { return s.withToken(user, false) }

// send makes a request with headers given as name and value in turn. The path is under api.Prefix, unless it is a whole one.
func (c *client) send(method, path, body string, headers ...string) *response {
	c.t.Helper()
	if !strings.HasPrefix(path, "/api/") && !strings.HasPrefix(path, "/ws/") {
		path = api.Prefix + path
	}
	request := httptest.NewRequestWithContext(c.t.Context(), method, path, strings.NewReader(body))
	request.Header.Set("Authorization", c.authorization)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	recorder := httptest.NewRecorder()
	c.router.ServeHTTP(recorder, request)
	content, err := io.ReadAll(recorder.Body)
	require.NoError(c.t, err)
	return &response{t: c.t, request: method + " " + path, status: recorder.Code, header: recorder.Header(), body: string(content)}
}

func (c *client) get(path string) *response {
	c.t.Helper()
	return c.send(http.MethodGet, path, "")
}

func (c *client) post(path, body string, headers ...string) *response {
	c.t.Helper()
	return c.send(http.MethodPost, path, body, headers...)
}

func (c *client) put(path, body string, headers ...string) *response {
	c.t.Helper()
	return c.send(http.MethodPut, path, body, headers...)
}

func (c *client) patch(path, body string, headers ...string) *response {
	c.t.Helper()
	return c.send(http.MethodPatch, path, body, headers...)
}

func (c *client) delete(path string, headers ...string) *response {
	c.t.Helper()
	return c.send(http.MethodDelete, path, "", headers...)
}

type response struct {
	t       testing.TB
	request string
	status  int
	header  http.Header
	body    string
}

func (r *response) want(status int) *response {
	r.t.Helper()
	require.Equal(r.t, status, r.status, "%s: %s", r.request, r.body)
	if status >= http.StatusBadRequest {
		require.Equal(r.t, "application/problem+json", r.header.Get("Content-Type"), r.request)
	}
	return r
}

func (r *response) ok() *response {
	r.t.Helper()
	return r.want(http.StatusOK)
}

// at returns the JSON at a path such as "items.0.name". A "*" maps the rest over a list, and what is missing is "".
func (r *response) at(path string) string {
	r.t.Helper()
	return dig(json.RawMessage(r.body), strings.FieldsFunc(path, func(c rune) bool { return c == '.' }))
}

func dig(value json.RawMessage, path []string) string {
	if len(path) == 0 {
		return strings.TrimSpace(string(value))
	}
	var list []json.RawMessage
	var object map[string]json.RawMessage
	if json.Unmarshal(value, &object) == nil {
		return dig(object[path[0]], path[1:])
	}
	_ = json.Unmarshal(value, &list) // what is neither has nothing in it
	var found []string
	for i, item := range list {
		if path[0] == "*" || path[0] == strconv.Itoa(i) {
			found = append(found, dig(item, path[1:]))
		}
	}
	if path[0] == "*" {
		return "[" + strings.Join(found, ",") + "]"
	}
	return strings.Join(found, "")
}

// has expects JSON at paths, given as path and JSON in turn. An empty one expects nothing there.
func (r *response) has(pairs ...string) *response {
	r.t.Helper()
	require.Less(r.t, r.status, http.StatusMultipleChoices, "%s: %s", r.request, r.body)
	for i := 0; i < len(pairs); i += 2 {
		if got := r.at(pairs[i]); pairs[i+1] == "" || got == "" {
			require.Equal(r.t, pairs[i+1], got, "%s: at %s of %s", r.request, pairs[i], r.body)
		} else {
			require.JSONEq(r.t, pairs[i+1], got, "%s: at %s", r.request, pairs[i])
		}
	}
	return r
}

// wantProblem expects a 422 that has the message at the location.
func (r *response) wantProblem(location, message string) *response {
	r.t.Helper()
	var problem struct {
		Errors []struct{ Location, Message string }
	}
	require.NoError(r.t, json.Unmarshal([]byte(r.want(http.StatusUnprocessableEntity).body), &problem))
	var found string
	for _, detail := range problem.Errors {
		if detail.Location == location {
			found += detail.Message
		}
	}
	require.Contains(r.t, found, message, "%s: at %q of %s", r.request, location, r.body)
	return r
}
