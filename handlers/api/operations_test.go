package api_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/handlers/api"
)

// who is the least role that an operation lets in.
type who int

const (
	anyone who = iota
	member
	tenantAdmin
	admin
)

// operation is a method and a pattern, which is under api.Prefix unless it starts with /ws.
type operation struct {
	route string
	who   who
}

func allOperations() []operation {
	return slices.Concat(
		planFileOperations(),
		coreOperations(),
		groupMappingOperations(),
		cardOperations(),
		adoptionOperations(),
		webhookOperations(),
	)
}

func coreOperations() []operation {
	const c, pool = "/clusters/{cluster}", "/clusters/{cluster}/pools/{pool}"
	return []operation{
		{"GET /openapi.json", anyone}, {"GET /docs", anyone},
		{"POST /tokens", member}, {"GET /tokens", member}, {"DELETE /tokens/{id}", member},

		{"GET " + c + "/queues", member}, {"POST " + c + "/queues", tenantAdmin}, {"GET " + c + "/queues/{queue}", member},
		{"PATCH " + c + "/queues/{queue}", tenantAdmin}, {"DELETE " + c + "/queues/{queue}", tenantAdmin}, {"GET " + c + "/queues/{queue}/sample-job", member},

		{"GET " + c + "/usage", member}, {"GET " + c + "/usage.csv", member},
		{"GET " + c + "/statement", member}, {"GET " + c + "/statement.csv", member}, {"GET " + c + "/time-zone", member}, {"PUT " + c + "/time-zone", admin},
		{"GET " + c + "/prices", admin}, {"PUT " + c + "/prices/{from}", admin}, {"DELETE " + c + "/prices/{from}", admin},
		{"GET /ws/v1/partition/{cluster}/usage/users", member}, {"GET /ws/v1/partition/{cluster}/usage/user/{user}", member},

		{"GET /clusters", member}, {"POST /clusters", admin}, {"GET " + c, member}, {"PATCH " + c + "/source", admin}, {"DELETE " + c, admin},
		{"GET /overview", tenantAdmin}, {"GET " + c + "/overview", tenantAdmin},
		{"GET " + c + "/enforcement", admin}, {"PUT " + c + "/enforcement", admin}, {"GET " + c + "/manifests", admin},
		{"POST " + c + "/overwrite", admin},
		{"GET " + c + "/identity", admin}, {"PATCH " + c + "/identity", admin}, {"GET " + c + "/repairs", admin}, {"GET " + c + "/features", tenantAdmin},

		{"GET " + c + "/nodes", tenantAdmin}, {"GET " + c + "/nodes/{node}", tenantAdmin}, {"GET " + c + "/nodes/{node}/events", tenantAdmin},
		{"GET " + c + "/nodes/{node}/pods", tenantAdmin},
		{"GET " + c + "/uncovered-pods", admin},
		{"GET " + c + "/maintenance", tenantAdmin}, {"POST " + c + "/maintenance", admin}, {"POST " + c + "/maintenance/end", admin},

		{"GET " + c + "/pools", tenantAdmin}, {"POST " + c + "/pools", admin},
		{"GET " + pool, tenantAdmin}, {"PATCH " + pool, admin}, {"DELETE " + pool, admin}, {"GET " + pool + "/load", tenantAdmin},

		{"GET " + c + "/tenants", tenantAdmin}, {"POST " + c + "/tenants", tenantAdmin},
		{"GET " + c + "/tenants/{tenant}", tenantAdmin}, {"PATCH " + c + "/tenants/{tenant}", tenantAdmin}, {"DELETE " + c + "/tenants/{tenant}", tenantAdmin},

		{"GET " + c + "/budgets", member}, {"GET " + c + "/queues/{queue}/budget", member}, {"GET " + c + "/tenants/{tenant}/budget", tenantAdmin},
		{"PATCH " + c + "/queues/{queue}/budget", tenantAdmin}, {"DELETE " + c + "/queues/{queue}/budget", tenantAdmin},
		{"PATCH " + c + "/tenants/{tenant}/budget", tenantAdmin}, {"DELETE " + c + "/tenants/{tenant}/budget", tenantAdmin},

		{"GET " + c + "/allocations", member},
		{"GET " + pool + "/tenants/{tenant}", tenantAdmin}, {"PATCH " + pool + "/tenants/{tenant}", tenantAdmin}, {"DELETE " + pool + "/tenants/{tenant}", tenantAdmin},
		{"GET " + pool + "/queues/{queue}", member}, {"PATCH " + pool + "/queues/{queue}", tenantAdmin}, {"DELETE " + pool + "/queues/{queue}", tenantAdmin},
		{"GET " + pool + "/queues/{queue}/policies", member},
		{"PATCH " + pool + "/queues/{queue}/policies/{user}", tenantAdmin}, {"DELETE " + pool + "/queues/{queue}/policies/{user}", tenantAdmin},

		{"GET " + c + "/jobs", member}, {"GET /fit", member}, {"GET " + c + "/job-records", member},
		{"GET " + c + "/jobs/{job}", member}, {"GET " + c + "/jobs/{job}/log", member}, {"GET " + c + "/jobs/{job}/logs", member},
		{"POST " + c + "/jobs/{job}/stop", member}, {"POST " + c + "/jobs/{job}/hold", member},
		{"POST " + c + "/jobs/{job}/release", member}, {"POST " + c + "/jobs/{job}/priority", member},

		{"GET " + c + "/history", tenantAdmin}, {"GET " + c + "/history/{revision}", tenantAdmin},
		{"POST " + c + "/history/{revision}/rollback", tenantAdmin}, {"GET /audit", admin},

		{"GET " + c + "/replays", tenantAdmin}, {"POST " + c + "/replays", tenantAdmin}, {"GET " + c + "/replays/{id}", tenantAdmin},
		{"POST " + c + "/replays/{id}/cancel", tenantAdmin}, {"GET " + c + "/jobs.csv", tenantAdmin},

		{"GET " + c + "/time-plans", tenantAdmin}, {"POST " + c + "/time-plans", tenantAdmin}, {"GET " + c + "/time-plans/{id}", tenantAdmin},
		{"PATCH " + c + "/time-plans/{id}", tenantAdmin}, {"DELETE " + c + "/time-plans/{id}", tenantAdmin}, {"GET " + c + "/temporary-values", tenantAdmin},

		{"GET /requests", member}, {"POST /requests", member}, {"GET /requests/{id}", member}, {"POST /requests/{id}/approve", tenantAdmin},
		{"POST /requests/{id}/decline", tenantAdmin}, {"POST /requests/{id}/withdraw", member}, {"POST /requests/{id}/end", member},

		{"GET /account", member}, {"PUT /account/password", member}, {"GET /users", admin}, {"POST /users", admin},
		{"GET /users/{user}", admin}, {"DELETE /users/{user}", admin}, {"PUT /users/{user}/role", admin}, {"PUT /users/{user}/password", admin},
		{"POST /users/{user}/hand-over", admin},
	}
}

// request fills in the names: with the given ones in turn, or else with what lies in the team's reach.
func (o operation) request(names ...string) (method, path string) {
	names = append(names, "{cluster}", "lab", "{queue}", "ours", "{tenant}", "squad", "{pool}", "default",
		"{node}", "gpu-1", "{user}", "ann", "{revision}", "1", "{id}", "999", "{from}", "2026-01-01", "{job}", running("a", "ours", "ann", 2).Key())
	method, path, _ = strings.Cut(strings.NewReplacer(names...).Replace(o.route), " ")
	return method, path
}

func (o operation) takesPassword() bool { return o.route == "POST /tokens" }

func TestTheTableListsEveryOperation(t *testing.T) {
	var served, listed []string
	require.NoError(t, chi.Walk(newServer(t).router, func(method, pattern string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if (strings.HasPrefix(pattern, "/api/") || strings.HasPrefix(pattern, "/ws/")) && !strings.HasSuffix(pattern, "*") {
			served = append(served, method+" "+strings.TrimPrefix(pattern, api.Prefix))
		}
		return nil
	}))
	for _, o := range allOperations() {
		listed = append(listed, o.route)
	}
	assert.ElementsMatch(t, served, listed, "every operation needs a row that says who may use it")
}

// Each call has a parameter that no operation knows, so that it passes the door but changes nothing.
func TestEveryOperationAdmitsItsRolesOnly(t *testing.T) {
	s := newTeams(t)
	for role, user := range map[who]string{anyone: "", member: "ann", tenantAdmin: "lead", admin: "admin"} {
		byToken, byPassword := s.anonymous(), s.anonymous()
		if role != anyone {
			byToken, byPassword = s.as(user), s.withPassword(user, password)
		}
		for _, o := range allOperations() {
			method, path := o.request()
			caller := map[bool]*client{false: byToken, true: byPassword}[o.takesPassword()]
			want := http.StatusUnprocessableEntity
			switch {
			case o.who == anyone:
				want = http.StatusOK
			case role == anyone:
				want = http.StatusUnauthorized
			case role < o.who:
				want = http.StatusForbidden
			}
			assert.Equal(t, want, caller.send(method, path+"?unknown=1", "").status, "%s as %q", o.route, user)
		}
	}
}

func TestAReadOnlyTokenReadsAndNeverWrites(t *testing.T) {
	s := newTeams(t)
	reader := s.withToken("admin", true)
	for _, o := range allOperations() {
		method, path := o.request()
		for _, query := range []string{"", "?dry_run=false"} {
			switch got := reader.send(method, path+query, "{}"); {
			case method == http.MethodGet:
				assert.NotContains(t, []int{http.StatusUnauthorized, http.StatusForbidden}, got.status, o.route)
			case o.takesPassword():
				got.want(http.StatusUnauthorized)
			default:
				assert.Contains(t, got.want(http.StatusForbidden).body, "read-only", o.route)
			}
		}
	}
}

// newBusyTeams is newTeams with something of each kind, for both tenants.
func newBusyTeams(t testing.TB) *server {
	t.Helper()
	s := newTeams(t)
	s.admin.post(lab+"/tenants", `{"name": "squad", "parent": "team"}`).want(http.StatusCreated)
	s.admin.patch(defaultPool+"/tenants/rivals", `{"min": {"gpu": 4}}`).ok()
	s.admin.patch(defaultPool+"/queues/theirs", `{"min": {"gpu": 4}, "reserved": {"gpu": 4}}`).ok()
	for user, queue := range map[string]string{"ann": "ours", "bob": "theirs"} {
		s.admin.patch(defaultPool+"/queues/"+queue+"/policies/"+user, `{"max": {"gpu": 14}}`).ok()
	}
	s.admin.post(lab+"/time-plans", inForce("first", `{"pool": "default", "queue": "ours", "weight": 5}`)).want(http.StatusCreated)
	s.admin.post(lab+"/time-plans", inForce("second", `{"pool": "default", "queue": "theirs", "weight": 5}`)).want(http.StatusCreated)
	s.as("lead").post("/requests", `{"kind": "access", "cluster": "lab", "queue": "ours"}`).want(http.StatusCreated)
	s.as("bob").post("/requests", moreGPUs("theirs", 1)).want(http.StatusCreated)
	s.admin.post(lab+"/maintenance", `{"nodes": ["gpu-1"], "note": "fans", "until": "1h"}`).ok()
	s.goLive(running("a", "ours", "ann", 2), waiting("b", "ours", "ann", 8), running("c", "theirs", "bob", 2))
	return s
}

// readings returns an address for each operation that reads, with the pattern's operation.
func readings(names ...string) map[string]operation {
	found := map[string]operation{}
	for _, o := range allOperations() {
		if method, path := o.request(names...); method == http.MethodGet && o.who != anyone {
			found[strings.Replace(path, "/fit", "/fit?gpu=8", 1)] = o
		}
	}
	return found
}

func TestNoAnswerNamesWhatItsReaderCannotSee(t *testing.T) {
	s := newBusyTeams(t)
	for user, hidden := range map[string]string{"lead": `theirs|rivals|bob|second`, "ann": `theirs|rivals|bob|team|squad|lead`} {
		reader := s.as(user)
		for _, number := range []string{"1", "2", "3"} {
			for path := range readings("{id}", number, "{revision}", number, "{tenant}", "root") {
				assert.NotRegexp(t, `\b(`+hidden+`)\b`, reader.get(path).body, "%s as %q", path, user)
			}
		}
	}
}

func TestNoOperationReachesAnotherTenant(t *testing.T) {
	s := newBusyTeams(t)
	before := s.state().Cluster.Revision
	for role, caller := range map[who]*client{member: s.as("ann"), tenantAdmin: s.as("lead")} {
		for _, o := range allOperations() {
			if role >= o.who && regexp.MustCompile(`\{(queue|tenant)\}|(time-plans|requests)/\{id\}`).MatchString(o.route) {
				method, path := o.request("{queue}", "theirs", "{tenant}", "rivals", "{user}", "bob", "{id}", "2")
				caller.send(method, path, "{}").want(http.StatusNotFound)
			}
		}
	}
	assert.Equal(t, before, s.state().Cluster.Revision)
}

func TestNoNameInAnAddressBreaksAnOperation(t *testing.T) {
	s := newBusyTeams(t)
	const bad = "a%00%FF'%3Cb%3E"
	document := s.document()
	for _, o := range allOperations() {
		for _, name := range regexp.MustCompile(`\{\w+\}`).FindAllString(o.route, -1) {
			method, path := o.request(name, bad)
			assert.Contains(t, []int{http.StatusNotFound, http.StatusUnprocessableEntity}, s.admin.send(method, path, "{}").status, "%s with a bad %s", o.route, name)
		}
	}
	for path, o := range readings("{id}", "1") {
		path, _, _ = strings.Cut(path, "?")
		for _, p := range document.find(o).Parameters {
			if p.In == "query" {
				assert.Less(t, s.admin.get(path+"?"+p.Name+"="+bad).status, http.StatusInternalServerError, "%s with a bad %s", o.route, p.Name)
			}
		}
	}
}

func TestADryRunNeverSaves(t *testing.T) {
	s := newBusyTeams(t)
	reader := s.withToken("admin", true)
	before := s.admin.get("/audit").at("total")
	for _, call := range [][3]string{
		{http.MethodPost, lab + "/queues", `{"name": "new", "quota": {"cpu": 1, "memory": 1}}`},
		{http.MethodPatch, lab + "/queues/ours", `{"priority": 3}`},
		{http.MethodPost, lab + "/tenants", `{"name": "new"}`},
		{http.MethodDelete, lab + "/tenants/squad"},
		{http.MethodPost, lab + "/pools", `{"name": "new", "selector": "rack=9"}`},
		{http.MethodPatch, defaultPool + "/queues/ours", `{"min": {"gpu": 1}}`},
		{http.MethodDelete, defaultPool + "/queues/ours/policies/ann"},
		{http.MethodPatch, lab + "/time-plans/1", `{"priority": 3}`},
		{http.MethodPost, lab + "/history/6/rollback"},
		{http.MethodPost, "/requests/1/approve"},
	} {
		reader.send(call[0], call[1]+"?dry_run=true", call[2]).ok().has("dry_run", "true")
	}
	for _, o := range allOperations() {
		if method, path := o.request("{id}", "1"); method != http.MethodGet {
			s.admin.send(method, path+"?dry_run=true", "{}")
		}
	}
	s.admin.get("/audit").has("total", before)
}
