package web_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/internal/dbtest"
	"github.com/allot-project/allot/internal/secret"
)

// ticket is the field that makes any post one from a page that the client has just opened.
func (c *client) ticket() string {
	c.t.Helper()
	return "ticket=" + c.page("/account").Find("[name=ticket]").AttrOr("value", "")
}

func (c *console) auditEntries() string { return c.sql("SELECT count(*)::text FROM audit_log") }

func encoded(fields []string) string {
	values := url.Values{}
	for _, field := range fields {
		name, value, _ := strings.Cut(field, "=")
		values.Add(name, value)
	}
	return values.Encode()
}

func TestEveryFormIsMadeByTheOneComponent(t *testing.T) {
	files, err := filepath.Glob("../views/*.templ")
	require.NoError(t, err)
	var actions []string
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, form := range regexp.MustCompile(`(?s)<form\b[^>]*action=\{ (.*?) \}`).FindAllStringSubmatch(string(text), -1) {
			if !strings.Contains(form[0], `method="get"`) {
				actions = append(actions, form[1])
			}
		}
	}
	assert.ElementsMatch(t, []string{"action", "paths.Login", "paths.Logout"}, actions, "use postForm")
}

func TestEveryFormOnEveryPageHasATicket(t *testing.T) {
	c, seen := newRouteLab(t), 0
	for _, r := range allRoutes() {
		if method, path := r.request(); method == http.MethodGet {
			c.admin.get(path).Find("main form[method=post]").Not("[action='/login']").Each(func(_ int, form *goquery.Selection) {
				seen++
				assert.NotEmpty(t, form.Find("[name=ticket]").AttrOr("value", ""), path)
				assert.Zero(t, form.Find("[type=password]").Not("[name*=password], [name=secret]").Length(), "%s: a kept form knows passwords by their names", path)
			})
		}
	}
	assert.Greater(t, seen, 20)
}

func TestAFormThatIsSentSeveralTimesActsOnce(t *testing.T) {
	c := newTeams(t)
	opened := func(page string, typed ...string) func() []string {
		return func() []string { return with(c.admin.page(page).fields(), typed...) }
	}
	for _, form := range []struct {
		path, result string
		fields       func() []string
	}{
		{queuesPath, "Created queue new.", opened("/clusters/lab/new-queue", "name=new", "cpu=1", "memory=1")},
		{ourQueue, "Saved queue ours.", opened(ourQueue+"/edit", "cpu=3")},
		{ourWindow, "Saved the allocation", opened(ourWindow, "weight=3", "action=enter")},
		{queuesPath + "/new/delete", "Deleted queue new.", opened(queuesPath + "/new/delete")},
		{rollbackPath(5), "Rolled back to revision 5.", opened(rollbackPath(5))},
		{importPage, "Imported", func() []string { return c.admin.previewPlan(visionPlan).fields() }},
		{"/users", "Added user cy.", opened("/new-user", "username=cy", "password="+password)},
		{"/clusters/lab/delete", "Removed cluster lab.", opened("/clusters/lab/delete")},
	} {
		fields := form.fields()
		statuses := atOnce(3, func(int) *response { return c.admin.post(form.path, fields...) })
		assert.Equal(t, map[int]int{http.StatusSeeOther: 3}, statuses, form.path)
		c.admin.page("/account") // which takes the message
		logged := c.auditEntries()
		next := c.admin.post(form.path, fields...).wantSaved().header.Get("Location")
		assert.Contains(t, c.admin.page(next).text("[role=status]"), form.result)
		assert.Equal(t, logged, c.auditEntries(), form.path)
	}
	assert.Equal(t, "0", c.sql("SELECT (count(*) - count(DISTINCT summary))::text FROM audit_log WHERE kind <> 'sign-in'"))
}

func TestASecondSendingReportsTheFirstFromAnotherProcess(t *testing.T) {
	t.Parallel()
	database, key := dbtest.URL(t), secret.Generate()
	c, other := consoleOn(t, database, key), consoleOn(t, database, key)
	c.admin.upload("/clusters", "lab", "nodes", nodeList(gpuNode("gpu-1"))).wantSaved()
	fields := validQueue("name=q", c.admin.ticket())

	holder, err := pgx.Connect(t.Context(), database)
	require.NoError(t, err)
	_, err = holder.Exec(t.Context(), "BEGIN; SELECT FROM clusters FOR UPDATE")
	require.NoError(t, err)
	first, hangUp := context.WithCancel(t.Context())
	go func() {
		const waits = "SELECT count(*)::text FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
		assert.Eventually(t, func() bool { return c.sql(waits) == "1" }, time.Minute, 10*time.Millisecond)
		hangUp()
	}()
	request, err := http.NewRequestWithContext(first, http.MethodPost, c.url+queuesPath, strings.NewReader(encoded(fields)))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	_, err = c.admin.http.Do(request) //nolint:bodyclose // there is no answer
	require.ErrorIs(t, err, context.Canceled)

	second := make(chan *response)
	go func() { second <- other.admin.post(queuesPath, fields...) }()
	require.NoError(t, holder.Close(t.Context()))
	assert.Contains(t, other.admin.page((<-second).wantSaved().header.Get("Location")).text("[role=status]"), "Created queue q.")
	assert.Equal(t, 1, c.revision())
}

func TestASecretOutlastsAReloadAndReachesNobodyElse(t *testing.T) {
	c := newConsole(t)
	c.admin.post("/users", "username=ops", "password="+password, "role=admin").wantSaved()
	for _, form := range [][]string{
		{"/account/tokens", "name=ci"}, {"/webhooks", "name=ops", "url=https://hooks.example.com/allot", "events=apply.failed"}, {"/webhooks/1/secret"},
	} {
		path, fields := form[0], slices.Concat(form[1:], []string{c.admin.ticket()})
		first := c.admin.post(path, fields...)
		shown, logged := first.text("#secret"), c.auditEntries()
		require.NotEmpty(t, shown, "%s: %s", path, first.text(".error-summary"))
		again := c.admin.post(path, fields...).want(first.status)
		assert.Equal(t, []string{shown, first.header.Get("Location")}, []string{again.text("#secret"), again.header.Get("Location")})
		assert.Equal(t, logged, c.auditEntries())

		assert.NotContains(t, c.sql("SELECT string_agg(encode(sealed, 'escape'), '') FROM form_memory"), "Page")
		assert.NotContains(t, c.anonymous().post(path, fields...).body, shown)
		assert.NotContains(t, c.signIn("ops").post(path, fields...).body, shown)
	}
}

func TestOnlyTheSamePostIsARepeat(t *testing.T) {
	c := newLab(t)
	ticket := c.admin.ticket()
	c.admin.post(queuesPath, validQueue("name=a", "users=cy", ticket)...).want(http.StatusUnprocessableEntity)
	c.addUsers("cy")
	c.admin.post(queuesPath, validQueue("name=a", "users=cy", ticket)...).wantSaved()
	c.admin.post(queuesPath, validQueue("name=b", ticket)...).wantSaved()
	c.admin.post(queuesPath, validQueue("name=b", c.admin.ticket())...).wantProblem("name", "already")
	assert.Len(t, c.state().Plan.Queues, 2)
}

func TestAPasswordChangeThatIsSentTwiceLeavesTheBrowserSignedIn(t *testing.T) {
	c := newConsole(t)
	fields := []string{"current_password=" + password, "password=another-one", c.admin.ticket()}
	c.copyOf(c.admin).post("/account", fields...).wantSaved() // the answer that the browser never saw
	c.admin.post("/account", fields...).wantSaved()
	assert.Contains(t, c.admin.page("/account").text("[role=status]"), "Your password is changed")
}

func TestARepeatGivesAStrangerNoSession(t *testing.T) {
	c := newLab(t)
	fields, stranger := validQueue(c.admin.ticket()), c.anonymous()
	c.admin.post(queuesPath, fields...).wantSaved()
	stranger.post(queuesPath, fields...)
	assert.False(t, stranger.signedIn())
}

func TestAnOKThatOvertakesClearSavesNothingWithoutIt(t *testing.T) {
	c := newTeams(t)
	c.admin.post(ourWindow, "policies.1.username=ann", "policies.1.max_gpu=2").wantSaved()
	form, before := c.admin.page(ourWindow).fields(), c.revision()
	c.admin.post(ourWindow, with(form, "action=clear_policy:1")...).want(http.StatusOK)
	again := c.admin.post(ourWindow, with(form, "weight=9")...).want(http.StatusOK)
	assert.Contains(t, again.text("#not-saved"), "press OK again")
	assert.Equal(t, before, c.revision())
	c.admin.post(ourWindow, again.fields()...).wantSaved()
	assert.Equal(t, "9 map[]", fmt.Sprint(c.allocation("ours").Weight, " ", c.allocation("ours").Policies))
}

func TestEnterAndThenOKAreOnePost(t *testing.T) {
	c := newTeams(t)
	form := with(c.admin.page("/clusters/lab/new-queue").fields(), "name=new", "cpu=1", "memory=1", "user_search=a", "user_searched=")
	c.admin.post(queuesPath, with(form, "action=enter")...).want(http.StatusOK) // which searches
	c.admin.post(queuesPath, form...).wantSaved()
	c.admin.post(queuesPath, with(form, "action=enter", "user_searched=a")...).wantSaved()

	form, before := with(c.admin.page(ourWindow).fields(), "weight=3"), c.revision()
	c.admin.post(ourWindow, with(form, "action=enter")...).wantSaved()
	c.admin.post(ourWindow, with(form, "tab=users")...).wantSaved()
	assert.Equal(t, before+1, c.revision())
}
