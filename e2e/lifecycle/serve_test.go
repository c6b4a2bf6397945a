package lifecycle

import (
	"net/url"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/browsertest"
)

var (
	demoLogin     = regexp.MustCompile(`(?m)^([a-z-]+) +(\S+) +(?:admin|sub-user)`)
	firstPassword = regexp.MustCompile(`Sign in as admin with the password (\S+)`)
)

// logins returns the password of each user in the demo's greeting.
func (s server) logins() map[string]string {
	logins := map[string]string{}
	for _, line := range demoLogin.FindAllStringSubmatch(s.greeting, -1) {
		logins[line[1]] = line[2]
	}
	return logins
}

func (s server) firstPassword(t *testing.T) string {
	t.Helper()
	require.Regexp(t, firstPassword, s.greeting)
	return firstPassword.FindStringSubmatch(s.greeting)[1]
}

func TestDemoPrintsLoginsThatWork(t *testing.T) {
	s := install(t).serve(t, "--demo")
	logins := s.logins()
	require.Len(t, logins, 6, s.greeting)
	for user, password := range logins {
		assert.Contains(t, read(t, s.signIn(t, user, password), "/account"), "You are signed in as "+user)
	}
	assert.Contains(t, read(t, s.signIn(t, "student", logins["student"]), "/my/queues"), "notebooks")
}

func TestInterruptStopsEverything(t *testing.T) {
	in := install(t)
	s := in.serve(t, "--demo")
	postgres := in.postgres(t)
	require.True(t, isRunning(postgres))

	s.interrupt(t)
	assert.False(t, isRunning(postgres), "PostgreSQL outlives Allot")
	assert.NotContains(t, s.LogTail(), "level=ERROR")
}

func TestDataOutlastsTheServer(t *testing.T) {
	for name, end := range map[string]func(server, *testing.T){
		"Ctrl-C": server.interrupt,
		"kill 9": func(s server, _ *testing.T) { s.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			in := install(t)
			first := in.serve(t, "--demo", "--demo-still") // a queue with jobs cannot be deleted
			password := first.logins()["admin"]
			admin := first.signIn(t, "admin", password)
			require.NoError(t, admin.Post(t.Context(), "/clusters/demo/queues", url.Values{"name": {"newcomer"}, "cpu": {"8"}, "memory": {"32"}}))
			require.NoError(t, admin.Post(t.Context(), "/clusters/demo/queues/speech/delete", nil))
			end(first, t)

			second := in.serve(t, "--demo")
			assert.Equal(t, first.logins(), second.logins())
			queues := read(t, second.signIn(t, "admin", password), "/clusters/demo/queues")
			assert.Contains(t, queues, "newcomer")
			assert.NotContains(t, queues, "speech", "the demo is not loaded over an edit")
		})
	}
}

func TestFirstStartLeadsToAddingACluster(t *testing.T) {
	s := install(t).serve(t)
	b := browsertest.New(t, s.url, browsertest.WithJavaScript)
	b.SignIn("admin", s.firstPassword(t))
	b.WaitForText("Add your first cluster")
	b.CheckAccessibility()
	b.Click("Add cluster")
	assert.True(t, b.Enabled("Kubeconfig"))
}

func TestFirstPasswordIsRandomAndPrintedOnce(t *testing.T) {
	in := install(t)
	first := in.serve(t)
	password := first.firstPassword(t)
	first.interrupt(t)

	second := in.serve(t)
	assert.NotContains(t, second.greeting, "password")
	second.signIn(t, "admin", password)

	assert.NotEqual(t, password, install(t).serve(t).firstPassword(t))
}

func TestSecondServerLeavesTheFirstAlone(t *testing.T) {
	in := install(t)
	s := in.serve(t, "--admin-password", allottest.AdminPassword)
	assert.NotContains(t, s.greeting, allottest.AdminPassword)

	output, err := in.command("serve", "--listen", "127.0.0.1:0").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), in.dataDir)
	s.signIn(t, "admin", allottest.AdminPassword)
}
