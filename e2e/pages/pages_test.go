package pages

import (
	"flag"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/browsertest"
	"github.com/allot-project/allot/internal/paths"
)

var (
	only     = flag.String("only", "", "check only the pages whose route matches this regular expression")
	pictures = flag.Bool("pictures", false, "save a screenshot of every page")
)

// notPages matches the routes that answer with a file, with JSON or with a redirect.
var notPages = regexp.MustCompile(`\.\w+$|/log$|^/(api/|ws/|static/|livez|readyz|sign-on|kept-forms/)`)

func isPage(route string) bool { return route == paths.APIReference || !notPages.MatchString(route) }

func TestEveryPageFitsTheLongestNames(t *testing.T) {
	s := newScene(t)
	at := paths.Cluster(cluster)
	w := walk{scene: s, b: browsertest.New(t, s.url, browsertest.WithJavaScript), seen: map[string]bool{}}
	w.follow(paths.Login)
	w.b.SignIn(member, password)
	w.follow(paths.MyQueues, paths.NewRequest, paths.Fit+"?gpu=4&cpu=8&memory=64")
	w.b.Open(paths.Account)
	w.b.Click("Sign out")

	// Those pages that an admin has too are seen again, since they show more.
	w.b.SignIn(admin, password)
	ofMember := w.seen
	w.seen = map[string]bool{paths.MyQueues: true, paths.Fit: true, paths.NewRequest: true, paths.APIReference: true}
	w.follow(at.Overview(), at.Queue(queue), at.Budgets(), at.Holder(domain.TenantHolder(tenant)), at.Pool(pool), at.Node(busy), paths.User(member), at.Page("history/1"))
	for _, job := range s.state().Uses.Work(queue) { // each state has its own actions
		for _, verb := range domain.JobVerbs() {
			if verb.Suits(job) {
				w.follow(at.Job(job.Key()) + "/" + string(verb))
			}
		}
	}
	w.follow(at.Page("overwrite"), at.Pool(pool)+"/new-allocation") // no link leads to these

	for _, by := range []string{"tenant", "user", "line"} { // each has its own columns
		w.seen[w.routeOf(at.Statement())] = false
		w.follow(at.Statement() + "?by=" + by)
	}

	require.NoError(t, chi.Walk(s.router, func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if method == http.MethodGet && isPage(route) {
			assert.True(t, w.seen[route] || ofMember[route], "no link leads to %s: give the scene what it needs, or start from it", route)
		}
		return nil
	}))
}

// walk checks one page of each route.
type walk struct {
	scene
	b    *browsertest.Browser
	seen map[string]bool
}

func (w walk) routeOf(address string) string {
	path, _, _ := strings.Cut(address, "?")
	return w.router.Find(chi.NewRouteContext(), http.MethodGet, path)
}

// follow checks these pages, and all that their links lead to.
func (w walk) follow(pending ...string) {
	for ; len(pending) > 0; pending = pending[1:] {
		route := w.routeOf(pending[0])
		if w.seen[route] || !isPage(route) {
			continue
		}
		w.confirmNodes()
		w.b.Open(pending[0])
		assert.Equal(w.t, http.StatusOK, w.b.Status(), "a link leads to %s", pending[0])
		if arrived := w.routeOf(w.b.Address()); !w.seen[arrived] {
			w.seen[arrived] = true
			w.check(arrived)
			pending = slices.Concat(pending, w.b.Links())
		}
		w.seen[route] = true
	}
}

// check uses two screens for the four cases, since the colours do not move anything.
func (w walk) check(route string) {
	if !regexp.MustCompile(*only).MatchString(route) {
		return
	}
	w.b.Unfold()
	for _, screen := range []browsertest.Screen{browsertest.DarkPhone, browsertest.Light} {
		w.b.Use(screen)
		w.b.CheckWidth()
		w.b.CheckAccessibility()
		if *pictures && route != paths.APIReference { // which is too long for one
			w.b.Screenshot("long" + strings.NewReplacer("{", "", "}", "").Replace(route) + "-" + screen.Name)
		}
	}
}

func TestTheMenuOpensOnAPhoneWithoutJavaScript(t *testing.T) {
	b := browsertest.New(t, newScene(t).url, browsertest.WithoutJavaScript)
	b.Use(browsertest.Phone)
	b.SignIn(admin, password)
	b.Open(paths.Cluster(cluster).Overview())
	assert.Empty(t, b.Texts("[aria-label=Main] a"))
	b.Click("Menu")
	b.Screenshot("phone-menu")
	b.Click("Users")
	assert.Equal(t, paths.Users, b.Address())
}
