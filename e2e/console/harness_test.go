package console

import (
	"flag"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/browsertest"
)

// password is that of every user whom a test signs in as.
const password = allottest.AdminPassword

// slowLink is off by default, because it takes minutes more than CI has.
var slowLink = flag.Bool("slow-link", false, "delay each request of a signed-in browser by 500 ms, and send each form twice")

const latency = 500 * time.Millisecond

// console is a running Allot, with a script's way in for setting the scene.
type console struct {
	*allottest.Server
	script *allottest.Client
}

// start keeps a demo still, so that its pages are the same in every run.
func start(t *testing.T, flags ...string) console {
	t.Helper()
	return startAsGiven(t, append(flags, "--demo-still")...)
}

func startAsGiven(t *testing.T, flags ...string) console {
	t.Helper()
	server := allottest.New(t, flags...)
	script, err := server.Admin(t.Context())
	require.NoError(t, err)
	return console{server, script}
}

func (c console) post(t *testing.T, path string, form url.Values) {
	t.Helper()
	require.NoError(t, c.script.Post(t.Context(), path, form))
}

func (c console) addUser(t *testing.T, name string) {
	t.Helper()
	c.post(t, "/users", url.Values{"username": {name}, "password": {password}, "role": {"user"}})
}

func (c console) browseAs(t *testing.T, user string, scripting browsertest.Scripting) *browsertest.Browser {
	t.Helper()
	b := browsertest.New(t, c.URL, scripting)
	if *slowLink {
		b.UseSlowLink(latency)
	}
	b.SignIn(user, password)
	return b
}

// demoAdmin returns the admin's browser on a demo of the test's own.
func demoAdmin(t *testing.T, scripting browsertest.Scripting) *browsertest.Browser {
	t.Helper()
	return start(t, "--demo").browseAs(t, allottest.AdminName, scripting)
}

// bothWays runs a test with JavaScript and without.
func bothWays(t *testing.T, test func(t *testing.T, scripting browsertest.Scripting)) {
	t.Run("with JavaScript", func(t *testing.T) { test(t, browsertest.WithJavaScript) })
	t.Run("without JavaScript", func(t *testing.T) { test(t, browsertest.WithoutJavaScript) })
}

// checkEveryScreen checks the page's accessibility and width on each screen.
func checkEveryScreen(b *browsertest.Browser) {
	for _, screen := range []browsertest.Screen{browsertest.Phone, browsertest.Dark, browsertest.Light} {
		b.Use(screen)
		b.CheckAccessibility()
		b.CheckWidth()
	}
}

// problems returns the messages in a form's error summary.
func problems(b *browsertest.Browser) []string { return b.Texts(".error-summary li") }

// problemAbout returns the message in the error summary that mentions subject.
func problemAbout(t *testing.T, b *browsertest.Browser, subject string) string {
	t.Helper()
	all := problems(b)
	i := slices.IndexFunc(all, func(problem string) bool { return strings.Contains(problem, subject) })
	require.NotEqual(t, -1, i, "none of %q is about %s", all, subject)
	return all[i]
}
