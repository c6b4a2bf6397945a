package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// who is the least role that a route lets in.
type who int

const (
	anyone who = iota
	member
	tenantAdmin
	admin
)

// route is a method and pattern as the router has them.
type route struct {
	route string
	who   who
}

func allRoutes() []route {
	const c = "/clusters/{cluster}"
	return []route{
		{"GET /livez", anyone},
		{"GET /readyz", anyone}, {"GET /static/*", anyone}, {"GET /login", anyone}, {"POST /login", anyone}, {"POST /logout", anyone},
		{"GET /", member}, {"GET /account", member}, {"POST /account", member}, {"GET /my/queues", member}, {"GET /kept-forms/{id}", member},

		{"GET /users", admin}, {"POST /users", admin}, {"GET /new-user", admin}, {"GET /users/{user}", admin},
		{"POST /users/{user}/role", admin}, {"POST /users/{user}/password", admin},
		{"GET /users/{user}/delete", admin}, {"POST /users/{user}/delete", admin},

		{"GET /clusters", tenantAdmin}, {"POST /clusters", admin}, {"GET /new-cluster", admin}, {"GET " + c, tenantAdmin},
		{"GET " + c + "/settings", admin}, {"POST " + c + "/settings", admin}, {"GET " + c + "/delete", admin}, {"POST " + c + "/delete", admin},
		{"GET " + c + "/enforcement", admin}, {"POST " + c + "/enforcement", admin}, {"GET " + c + "/manifests.yaml", admin},
		{"GET " + c + "/uncovered-pods", admin},
		{"GET " + c + "/nodes", tenantAdmin}, {"GET " + c + "/nodes/{node}", tenantAdmin},

		{"GET /my/jobs", member}, {"GET " + c + "/jobs", member}, {"GET " + c + "/job-history", member},
		{"GET " + c + "/jobs/{job}", member}, {"GET " + c + "/jobs/{job}/log", member},
		{"GET " + c + "/jobs/{job}/stop", member}, {"POST " + c + "/jobs/{job}/stop", member},
		{"GET " + c + "/jobs/{job}/hold", member}, {"POST " + c + "/jobs/{job}/hold", member},
		{"GET " + c + "/jobs/{job}/release", member}, {"POST " + c + "/jobs/{job}/release", member},
		{"GET " + c + "/jobs/{job}/priority", member}, {"POST " + c + "/jobs/{job}/priority", member},

		{"GET " + c + "/queues", tenantAdmin}, {"POST " + c + "/queues", tenantAdmin}, {"GET " + c + "/new-queue", tenantAdmin},
		{"GET " + c + "/queues/{queue}", member}, {"POST " + c + "/queues/{queue}", tenantAdmin}, {"GET " + c + "/queues/{queue}/edit", tenantAdmin},
		{"GET " + c + "/queues/{queue}/delete", tenantAdmin}, {"POST " + c + "/queues/{queue}/delete", tenantAdmin},

		{"GET " + c + "/tenants", tenantAdmin}, {"POST " + c + "/tenants", tenantAdmin}, {"GET " + c + "/new-tenant", tenantAdmin},
		{"GET " + c + "/tenants/{tenant}", tenantAdmin}, {"POST " + c + "/tenants/{tenant}", tenantAdmin}, {"GET " + c + "/tenants/{tenant}/edit", tenantAdmin},
		{"GET " + c + "/tenants/{tenant}/delete", tenantAdmin}, {"POST " + c + "/tenants/{tenant}/delete", tenantAdmin},

		{"GET " + c + "/pools", admin}, {"POST " + c + "/pools", admin}, {"GET " + c + "/new-pool", admin},
		{"POST " + c + "/pools/{pool}", admin}, {"GET " + c + "/pools/{pool}/edit", admin},
		{"GET " + c + "/pools/{pool}/delete", admin}, {"POST " + c + "/pools/{pool}/delete", admin},

		{"GET /distribution", tenantAdmin}, {"GET " + c + "/pools/{pool}", tenantAdmin}, {"GET " + c + "/pools/{pool}/new-allocation", tenantAdmin},
		{"GET " + c + "/pools/{pool}/divide", tenantAdmin}, {"POST " + c + "/pools/{pool}/divide", tenantAdmin},
		{"GET " + c + "/pools/{pool}/queues/{queue}", tenantAdmin}, {"POST " + c + "/pools/{pool}/queues/{queue}", tenantAdmin},
		{"GET " + c + "/pools/{pool}/queues/{queue}/delete", tenantAdmin}, {"POST " + c + "/pools/{pool}/queues/{queue}/delete", tenantAdmin},
		{"GET " + c + "/pools/{pool}/tenants/{tenant}", tenantAdmin}, {"POST " + c + "/pools/{pool}/tenants/{tenant}", tenantAdmin},
		{"GET " + c + "/pools/{pool}/tenants/{tenant}/delete", tenantAdmin}, {"POST " + c + "/pools/{pool}/tenants/{tenant}/delete", tenantAdmin},

		{"GET /sign-on", anyone}, {"GET /sign-on/callback", anyone},
		{"GET /users/{user}/hand-over", admin}, {"POST /users/{user}/hand-over", admin},
		{"GET /group-mappings", admin}, {"POST /group-mappings", admin},
		{"GET /group-mappings/{id}/delete", admin}, {"POST /group-mappings/{id}/delete", admin},

		{"GET /webhooks", admin}, {"POST /webhooks", admin}, {"GET /new-webhook", admin},
		{"GET /webhooks/{id}", admin}, {"POST /webhooks/{id}", admin}, {"GET /webhooks/{id}/edit", admin},
		{"POST /webhooks/{id}/test", admin}, {"POST /webhooks/{id}/retry", admin},
		{"GET /webhooks/{id}/secret", admin}, {"POST /webhooks/{id}/secret", admin},
		{"GET /webhooks/{id}/delete", admin}, {"POST /webhooks/{id}/delete", admin},

		{"GET " + c + "/heat-map", tenantAdmin}, {"GET " + c + "/maintenance", tenantAdmin},
		{"GET " + c + "/new-maintenance", admin}, {"POST " + c + "/maintenance", admin}, {"POST " + c + "/maintenance/end", admin},

		{"GET " + c + "/budgets", member}, {"GET " + c + "/queues/{queue}/budget", member}, {"GET " + c + "/tenants/{tenant}/budget", tenantAdmin},
		{"GET " + c + "/queues/{queue}/budget/edit", tenantAdmin}, {"POST " + c + "/queues/{queue}/budget", tenantAdmin},
		{"GET " + c + "/tenants/{tenant}/budget/edit", tenantAdmin}, {"POST " + c + "/tenants/{tenant}/budget", tenantAdmin},

		{"GET /fit", member},

		{"GET " + c + "/replays", tenantAdmin}, {"POST " + c + "/replays", tenantAdmin}, {"GET " + c + "/replays/{id}", tenantAdmin},
		{"POST " + c + "/replays/{id}/cancel", tenantAdmin}, {"GET " + c + "/jobs.csv", tenantAdmin},

		{"GET " + c + "/history", tenantAdmin}, {"GET " + c + "/history/{revision}", tenantAdmin},
		{"GET " + c + "/history/{revision}/rollback", tenantAdmin}, {"POST " + c + "/history/{revision}/rollback", tenantAdmin},
		{"GET /audit", admin},

		{"GET /plan.schema.json", anyone}, {"GET " + c + "/plan.yaml", admin}, {"GET " + c + "/import", admin}, {"POST " + c + "/import", admin},

		{"POST " + c + "/adopt", admin}, {"GET " + c + "/withdraw", admin}, {"POST " + c + "/withdraw", admin},
		{"GET " + c + "/overwrite", admin}, {"POST " + c + "/overwrite", admin},
		{"GET /import-users", admin}, {"POST /import-users", admin},

		{"GET " + c + "/time-plans", tenantAdmin}, {"POST " + c + "/time-plans", tenantAdmin}, {"GET /clusters/{cluster}/new-time-plan", tenantAdmin},
		{"POST " + c + "/time-plans/{id}", tenantAdmin}, {"GET " + c + "/time-plans/{id}/edit", tenantAdmin},
		{"GET " + c + "/time-plans/{id}/delete", tenantAdmin}, {"POST " + c + "/time-plans/{id}/delete", tenantAdmin},

		{"GET /requests", member}, {"POST /requests", member}, {"GET /new-request", member}, {"GET /requests/{id}", member},
		{"POST /requests/{id}/approve", tenantAdmin}, {"POST /requests/{id}/decline", tenantAdmin},
		{"POST /requests/{id}/withdraw", member}, {"POST /requests/{id}/end", member},

		{"GET /clusters/{cluster}/usage", member}, {"GET /clusters/{cluster}/usage.csv", member},

		{"GET " + c + "/idle-cards", member}, {"GET " + c + "/prometheus", admin}, {"POST " + c + "/prometheus", admin},
		{"GET " + c + "/prometheus/delete", admin}, {"POST " + c + "/prometheus/delete", admin},
		{"GET " + c + "/statement", member}, {"GET " + c + "/statement.csv", member}, {"GET " + c + "/time-zone", admin}, {"POST " + c + "/time-zone", admin},
		{"GET " + c + "/prices", admin}, {"POST " + c + "/prices", admin}, {"GET " + c + "/new-prices", admin}, {"POST " + c + "/prices/{from}", admin},
		{"GET " + c + "/prices/{from}/edit", admin}, {"GET " + c + "/prices/{from}/delete", admin}, {"POST " + c + "/prices/{from}/delete", admin},

		{"GET /account/tokens", member}, {"POST /account/tokens", member},
		{"GET /account/tokens/{id}/delete", member}, {"POST /account/tokens/{id}/delete", member},
	}
}

// request fills in a route's names: with the given ones in turn, or else with what lies in the team's reach.
func (r route) request(names ...string) (method, path string) {
	names = append(names, "{cluster}", "lab", "{queue}", "ours", "{tenant}", "squad", "{pool}", "default",
		"{node}", "gpu-1", "{user}", "bob", "{revision}", "1", "{id}", "1", "{job}", "none", "{from}", "2026-01-01", "*", "allot.css")
	method, path, _ = strings.Cut(strings.NewReplacer(names...).Replace(r.route), " ")
	return method, path
}

// routeLab is newTeams with a sub-tenant, and with a fresh session for each call of try.
type routeLab struct{ *console }

func newRouteLab(t *testing.T) routeLab {
	t.Helper()
	c := newTeams(t)
	c.admin.post("/clusters/lab/tenants", "name=squad", "parent=team").wantSaved()
	return routeLab{c}
}

// try sends a post in a form that no handler can read, so that it passes the door but changes nothing.
func (c routeLab) try(user, method, path string) *response {
	c.t.Helper()
	client := c.anonymous()
	if user != "" {
		client = c.signIn(user)
	}
	return client.send(method, path, strings.NewReader("%"), "Content-Type", "application/x-www-form-urlencoded")
}

func TestTheTableListsEveryRoute(t *testing.T) {
	var served, listed []string
	require.NoError(t, chi.Walk(newConsole(t).router, func(method, pattern string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if !strings.HasPrefix(pattern, "/api/") && !strings.HasPrefix(pattern, "/ws/") { // handlers/api has their table
			served = append(served, method+" "+pattern)
		}
		return nil
	}))
	for _, r := range allRoutes() {
		listed = append(listed, r.route)
	}
	assert.ElementsMatch(t, served, listed, "every route needs a row that says who may use it")
}

func TestEveryRouteAdmitsItsRolesOnly(t *testing.T) {
	c := newRouteLab(t)
	for _, r := range allRoutes() {
		method, path := r.request()
		for role, user := range map[who]string{anyone: "", member: "ann", tenantAdmin: "lead", admin: "admin"} {
			got := c.try(user, method, path)
			toLogin := strings.HasPrefix(got.header.Get("Location"), "/login")
			switch {
			case role >= r.who:
				assert.False(t, toLogin || got.status == http.StatusForbidden || got.status >= 500, "%s as %q: %d", r.route, user, got.status)
			case role == anyone:
				assert.True(t, toLogin, "%s without a session: %d", r.route, got.status)
			default:
				assert.Equal(t, http.StatusForbidden, got.status, "%s as %q", r.route, user)
			}
		}
	}
}

func TestNoRouteReachesAnotherTenant(t *testing.T) {
	c := newRouteLab(t)
	before := c.state().Cluster.Revision
	for _, r := range allRoutes() {
		if !strings.Contains(r.route, "{queue}") && !strings.Contains(r.route, "{tenant}") {
			continue
		}
		method, path := r.request("{queue}", "theirs", "{tenant}", "rivals")
		for role, user := range map[who]string{member: "ann", tenantAdmin: "lead"} {
			if role >= r.who {
				assert.Equal(t, http.StatusNotFound, c.signIn(user).send(method, path, nil).status, "%s as %q", r.route, user)
			}
		}
	}
	assert.Equal(t, before, c.state().Cluster.Revision)
}

func TestNoPageNamesWhatItsReaderCannotSee(t *testing.T) {
	c := newRouteLab(t)
	c.admin.post("/clusters/lab/pools/default/tenants/rivals", "min.gpu=4").wantSaved()
	c.admin.post("/clusters/lab/pools/default/queues/theirs", "min.gpu=4", "reserved.gpu=4").wantSaved()
	for _, r := range allRoutes() {
		if method, path := r.request(); method == http.MethodGet {
			for _, user := range []string{"ann", "lead"} {
				assert.NotRegexp(t, `\b(theirs|rivals)\b`, c.signIn(user).get(path).body, "%s as %q", r.route, user)
			}
		}
	}
}

func TestNoNameInAnAddressBreaksARoute(t *testing.T) {
	c := newRouteLab(t)
	for _, r := range allRoutes() {
		for _, name := range []string{"{cluster}", "{queue}", "{tenant}", "{pool}", "{node}", "{user}", "{revision}", "{id}", "{job}", "{from}"} {
			if strings.Contains(r.route, name) {
				method, path := r.request(name, "a%00%FF'%3Cb%3E")
				assert.Contains(t, []int{http.StatusNotFound, http.StatusSeeOther}, c.admin.send(method, path, nil).status, "%s with a bad %s", r.route, name)
			}
		}
		if method, path := r.request(); method == http.MethodGet {
			query := "?q=%00%FF&page=99999999999999999999&sort=%00&cluster=%00&pool=%00&queue=%00&user=%00&user_search=%00"
			assert.Less(t, c.admin.get(path+query).status, http.StatusInternalServerError, r.route)
		}
	}
}
