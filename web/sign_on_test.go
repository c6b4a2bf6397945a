package web_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/account"
	"github.com/allot-project/allot/domain/timed"
	"github.com/allot-project/allot/handlers"
	"github.com/allot-project/allot/internal/secret"
	"github.com/allot-project/allot/internal/signon"
	"github.com/allot-project/allot/web"
)

// The tests here begin where the provider has identified someone. Those of the protocol are in signon and e2e/console.

var anHour = account.SignOnRules{AdmitEveryone: true, Lifetime: time.Hour, TokenGrace: time.Hour}

func person(name string, groups ...string) account.Identity {
	return account.Identity{Issuer: "https://id.example", Subject: "subject-of-" + name, Name: name, NameVouched: true, Groups: groups}
}

// signOn returns the user whose session it starts.
func (c *console) signOn(id account.Identity) domain.User {
	c.t.Helper()
	token, err := c.store.SignOn(c.t.Context(), id, anHour)
	require.NoError(c.t, err)
	user, err := c.store.SessionUser(c.t.Context(), token)
	require.NoError(c.t, err)
	return user.User
}

func (c *console) wantSignOnRefused(id account.Identity, rules account.SignOnRules, message string) {
	c.t.Helper()
	token, err := c.store.SignOn(c.t.Context(), id, rules)
	require.ErrorIs(c.t, err, domain.ErrForbidden)
	assert.ErrorContains(c.t, err, message)
	assert.Empty(c.t, token)
}

func (c *console) mapGroup(group, gives string) {
	c.t.Helper()
	c.admin.post("/group-mappings", "group="+group, "gives="+gives).wantSaved()
}

// seatsOf lists the tenants and queues of lab's plan that name the user.
func (c *console) seatsOf(user string) (names []string) {
	c.t.Helper()
	seats, err := c.store.Seats(c.t.Context(), user)
	require.NoError(c.t, err)
	for _, seat := range seats {
		require.Contains(c.t, c.state().Plan.UsersOf(seat.Holder), user)
		names = append(names, seat.Holder.Name)
	}
	return names
}

func (c *console) setMembers(queue string, users ...string) {
	c.t.Helper()
	fields := []string{"users="}
	for _, user := range users {
		fields = append(fields, "users="+user)
	}
	c.admin.post("/clusters/lab/queues/"+queue, fields...).wantSaved()
}

// withBrokenProvider serves the console's database once more, with a provider that answers 503 to everything.
func (c *console) withBrokenProvider() *console {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	c.t.Cleanup(provider.Close)
	server := httptest.NewServer(web.New(web.Config{
		Store: c.store, Key: secret.Generate(), Log: slog.New(slog.NewTextHandler(c.t.Output(), nil)),
		SignOn: &handlers.SignOn{Label: "Example ID", Provider: signon.Provider{Issuer: provider.URL}, Rules: byDefault},
	}))
	c.t.Cleanup(server.Close)
	other := *c
	other.url = server.URL
	other.admin = other.signIn(db.FirstAdmin)
	return &other
}

func TestGroupsGiveSeatsAndTakeBackOnlyTheirOwn(t *testing.T) {
	c := newTeams(t)
	c.mapGroup("ml", "member/lab/ours")
	c.mapGroup("ml", "member/lab/theirs")
	c.mapGroup("interns", "member/lab/ours")
	c.mapGroup("leads", "tenant-admin/lab/team")

	c.signOn(person("cy"))
	assert.Empty(t, c.seatsOf("cy"))
	c.setMembers("theirs", "bob", "cy")

	c.signOn(person("cy", "ml", "interns", "leads", "ML", "bad\x00name"))
	assert.Equal(t, []string{"ours", "theirs", "team"}, c.seatsOf("cy"))
	assert.Contains(t, c.admin.page("/audit").text("tbody"), "Single sign-on plan lab Followed the groups of cy, who joined queue ours, joined tenant team")
	assert.Contains(t, c.admin.page("/users/cy").text("dl"), "Given by groups lab/ours")

	revision := c.state().Cluster.Revision
	c.signOn(person("cy", "interns", "leads"))
	assert.Equal(t, revision, c.state().Cluster.Revision, "another group still gives the seat")

	c.signOn(person("cy"))
	assert.Equal(t, []string{"theirs"}, c.seatsOf("cy"))
	assert.Equal(t, []string{"ann"}, c.state().Plan.Queues["ours"].Members)
	assert.Equal(t, []string{"lead"}, c.state().Plan.Tenants["team"].Admins)
}

func TestALostSeatTakesItsUserPolicyAlong(t *testing.T) {
	c := newTeams(t)
	c.mapGroup("ml", "member/lab/ours")
	c.signOn(person("cy", "ml"))
	c.admin.post("/clusters/lab/pools/default/queues/ours", "policies.0.username=defaultUser", "policies.1.username=cy", "policies.1.max_gpu=1").wantSaved()
	policies := func() any { return c.state().Plan.Queues["ours"].Allocations[domain.DefaultPool].Policies }
	require.Contains(t, policies(), "cy")

	c.signOn(person("cy"))
	assert.Empty(t, c.seatsOf("cy"))
	assert.NotContains(t, policies(), "cy")
}

func TestAPlanFileNeitherKeepsNorTakesAGroupsSeat(t *testing.T) {
	c := newTeams(t)
	c.mapGroup("ml", "member/lab/ours")
	c.mapGroup("ml", "tenant-admin/lab/team")
	c.signOn(person("cy", "ml"))
	file, err := c.store.LastingPlan(t.Context(), c.state().Cluster)
	require.NoError(t, err)
	apply := func() {
		result, err := c.store.Import(t.Context(), db.Import{Cluster: "lab", By: domain.User{Name: db.FirstAdmin, Role: domain.RoleAdmin}, Plan: file, Prune: true})
		require.NoError(t, err)
		assert.Empty(t, result.Differences)
	}

	apply()
	assert.Equal(t, []string{"ours", "team"}, c.seatsOf("cy"))
	c.signOn(person("cy"))
	apply()
	assert.Empty(t, c.seatsOf("cy"))
}

func TestASeatThatIsGivenAgainByHandIsNoLongerTheGroups(t *testing.T) {
	c := newTeams(t)
	c.mapGroup("ml", "member/lab/ours")
	c.signOn(person("cy", "ml"))
	c.setMembers("ours", "ann")
	c.signOn(person("cy", "ml"))
	require.Equal(t, []string{"ours"}, c.seatsOf("cy"), "the group gives it again")

	c.setMembers("ours", "ann")
	c.setMembers("ours", "ann", "cy")
	c.signOn(person("cy"))
	assert.Equal(t, []string{"ours"}, c.seatsOf("cy"))
}

func TestGroupsAndRequestsDoNotUndoEachOther(t *testing.T) {
	c := newTeams(t)
	ctx, now := t.Context(), time.Now()
	c.mapGroup("ml", "member/lab/ours")
	admin, err := c.store.User(ctx, db.FirstAdmin)
	require.NoError(t, err)
	ask := func(name string, until time.Time) timed.Decision {
		r, err := c.store.Ask(ctx, c.signOn(person(name)), timed.Request{Kind: timed.RequestAccess, Cluster: "lab", Queue: "ours", Until: until}, nil, now)
		require.NoError(t, err)
		return timed.Decision{Request: r.ID, By: admin}
	}
	for _, name := range []string{"joins", "leaves"} {
		require.NoError(t, c.store.Approve(ctx, ask(name, now.Add(time.Hour)), now))
		c.signOn(person(name, "ml"))
	}
	c.signOn(person("leaves"))
	assert.Equal(t, []string{"ours"}, c.seatsOf("leaves"), "the grant still runs")

	waiting := ask("approved", time.Time{})
	c.signOn(person("approved", "ml"))
	require.NoError(t, c.store.Approve(ctx, waiting, now))
	c.signOn(person("approved"))

	require.NoError(t, c.store.SwitchDue(ctx, now.Add(2*time.Hour)))
	assert.Equal(t, []string{"ann", "approved", "joins"}, c.state().Plan.Queues["ours"].Members)
}

func TestGroupsGiveAndTakeTheAdminRole(t *testing.T) {
	c := newTeams(t)
	c.mapGroup("ops", "admin")
	c.mapGroup("ml", "member/lab/ours")

	assert.True(t, c.signOn(person("cy", "ops", "ml")).IsAdmin())
	assert.Empty(t, c.seatsOf("cy"), "admins have no seats")
	assert.False(t, c.signOn(person("cy", "ml")).IsAdmin())
	assert.Equal(t, []string{"ours"}, c.seatsOf("cy"))

	c.admin.post("/users/cy/role", "role=admin").wantSaved()
	c.signOn(person("cy", "ops"))
	assert.True(t, c.signOn(person("cy")).IsAdmin(), "the role was given by hand")
	assert.Empty(t, c.seatsOf("cy"))
}

func TestTheOnlyAdminStaysOneUntilThereIsAnother(t *testing.T) {
	c := newConsole(t)
	c.mapGroup("ops", "admin")
	c.signOn(person("cy", "ops"))
	c.admin.post("/users/admin/role", "role=user").wantSaved()

	assert.True(t, c.signOn(person("cy")).IsAdmin())
	c.signOn(person("di", "ops"))
	assert.False(t, c.signOn(person("cy")).IsAdmin())
}

func TestANameTakesOverNoAccount(t *testing.T) {
	c := newLab(t)
	for _, name := range []string{"admin", "Admin", "ann"} {
		c.wantSignOnRefused(person(name), anHour, "belongs to another account")
	}

	cy := c.signOn(person("cy"))
	namesake, elsewhere, renamed := person("cy"), person("cy"), person("cy")
	namesake.Subject, elsewhere.Issuer, renamed.Name = "another", "https://other.example", "admin"
	c.wantSignOnRefused(namesake, anHour, "belongs to another account")
	c.wantSignOnRefused(elsewhere, anHour, "belongs to another account")
	assert.Equal(t, cy, c.signOn(renamed))

	c.wantSignOnRefused(person("a b"), anHour, "a user name can hold only")
	assert.Contains(t, c.admin.page("/audit?kind=failed+sign-in").text("tbody"), "ann at the provider")
}

func TestAUserWithoutAPasswordIsClaimedOnceByAVouchedName(t *testing.T) {
	c := newTeams(t)
	named := account.WithSeats(c.state().Plan, []domain.Seat{{Holder: domain.QueueHolder("ours"), User: "cy@example.com"}})
	_, err := c.store.Import(t.Context(), db.Import{Cluster: "lab", By: domain.User{Role: domain.RoleAdmin}, Plan: named, CreateUsers: true})
	require.NoError(t, err)
	waiting, err := c.store.User(t.Context(), "cy@example.com")
	require.NoError(t, err)
	for _, guess := range []string{"", password} {
		c.anonymous().post("/login", "username="+waiting.Name, "password="+guess).wantProblem("password", "wrong")
	}

	for _, name := range []string{waiting.Name, "new@example.com"} {
		unverified := person(name)
		unverified.NameVouched = false
		c.wantSignOnRefused(unverified, anHour, "has not verified")
	}
	assert.Equal(t, waiting.ID, c.signOn(person("Cy@Example.com")).ID)
	assert.Equal(t, []string{"ours"}, c.seatsOf(waiting.Name))
	c.wantSignOnRefused(person(waiting.Name), anHour, "belongs to another account") // the same name with another subject
}

func TestRacingFirstSignOnsMakeOneUser(t *testing.T) {
	c := newTeams(t)
	c.mapGroup("ml", "member/lab/ours")
	revision := c.state().Cluster.Revision
	var racers errgroup.Group
	for range 6 {
		racers.Go(func() error {
			_, err := c.store.SignOn(t.Context(), person("cy", "ml"), anHour)
			return err
		})
	}
	require.NoError(t, racers.Wait())
	assert.Equal(t, revision+1, c.state().Cluster.Revision)
}

func TestLeavingTheRequiredGroupShutsAUserOut(t *testing.T) {
	c := newTeams(t)
	c.mapGroup("ml", "member/lab/ours")
	staffOnly := account.SignOnRules{RequiredGroup: "staff", Lifetime: time.Hour}

	c.wantSignOnRefused(person("cy", "ml"), staffOnly, "Only members of the group `staff`")
	c.admin.get("/users/cy").want(http.StatusNotFound)

	token, err := c.store.SignOn(t.Context(), person("cy", "ml", "staff"), staffOnly)
	require.NoError(t, err)
	c.wantSignOnRefused(person("cy", "ml"), staffOnly, "Only members")
	assert.Empty(t, c.seatsOf("cy"))
	_, err = c.store.SessionUser(t.Context(), token)
	assert.ErrorIs(t, err, account.ErrNoSession)
}

func TestASignOnLastsAsLongAsTheRulesSay(t *testing.T) {
	c := newConsole(t)
	token, err := c.store.SignOn(t.Context(), person("cy"), account.SignOnRules{AdmitEveryone: true, Lifetime: -time.Minute})
	require.NoError(t, err)
	_, err = c.store.SessionUser(t.Context(), token)
	assert.ErrorIs(t, err, account.ErrNoSession)
}

func TestAnAdminHandsALocalUserOver(t *testing.T) {
	without := newTeams(t)
	without.admin.post("/users/ann/hand-over").want(http.StatusConflict)

	c := without.withBrokenProvider()
	ann := c.signIn("ann")
	c.admin.post("/users/admin/hand-over").want(http.StatusConflict)
	c.admin.page("/users/ann/hand-over")
	ann.page("/account")

	c.admin.post("/users/ann/hand-over").wantSaved()
	ann.get("/account").want(http.StatusSeeOther)
	c.anonymous().post("/login", "username=ann", "password="+password).wantProblem("password", "wrong")
	assert.Contains(t, c.admin.page("/users/ann").text("dl"), "Waiting for the first sign-in")
	assert.Equal(t, "ann", c.signOn(person("ann")).Name)
	assert.Equal(t, []string{"ours"}, c.seatsOf("ann"))
}

func TestPasswordsWorkWhileTheProviderIsBroken(t *testing.T) {
	c := newLab(t).withBrokenProvider()
	browser := c.anonymous()
	link := browser.page("/login?next=/requests").Find("a:contains('Sign in with Example ID')").AttrOr("href", "")
	require.Equal(t, "/sign-on?next=%2Frequests", link)

	page := browser.get(link).want(http.StatusBadGateway)
	assert.Contains(t, page.text(".error-summary"), "sign in with a password")
	signedIn := browser.post("/login", with(page.fields(), "username=ann", "password="+password)...).wantSaved()
	assert.Equal(t, "/requests", signedIn.header.Get("Location"))

	assert.Contains(t, c.anonymous().get("/sign-on/callback?code=1&state=").want(http.StatusForbidden).text(".error-summary"), "not begun in this browser")
}

func TestTheMappingFormNamesWhatIsWrong(t *testing.T) {
	c := newTeams(t)
	c.mapGroup("<b>ml</b>", "member/lab/ours")
	for _, row := range []struct{ group, gives, field, message string }{
		{"", "admin", "group", "is required"},
		{"a\x00", "admin", "group", "control character"},
		{strings.Repeat("g", 513), "admin", "group", "at most 512"},
		{"<b>ml</b>", "member/lab/ours", "group", "has that role already"},
		{"ml", "", "gives", "Choose"},
		{"ml", "owner/lab/ours", "gives", "Role must be"},
		{"ml", "admin/lab/ours", "gives", "takes no cluster"},
		{"ml", "member/gone\x00/ours", "gives", "no cluster named"},
		{"ml", "member/lab/team", "gives", "no queue named team"},
		{"ml", "tenant-admin/lab/root", "gives", "root tenant"},
	} {
		c.admin.post("/group-mappings", "group="+row.group, "gives="+row.gives).wantProblem(row.field, row.message)
	}
	assert.Equal(t, "<b>ml</b>", c.admin.page("/group-mappings").text("tbody th"))
}

func TestARemovedMappingIsTakenBackAtOnce(t *testing.T) {
	c := newTeams(t)
	c.mapGroup("ml", "member/lab/ours")
	c.mapGroup("ops", "admin")
	c.mapGroup("interns", "member/lab/ours")
	c.mapGroup("sre", "admin")
	for name, groups := range map[string][]string{"cy": {"ml"}, "di": {"ml", "interns"}, "ed": {"ops"}, "flo": {"ops", "sre"}} {
		c.signOn(person(name, groups...))
	}

	c.admin.page("/group-mappings/1/delete")
	c.admin.post("/group-mappings/1/delete").wantSaved()
	assert.Equal(t, []string{"ann", "di"}, c.state().Plan.Queues["ours"].Members)
	assert.Contains(t, c.admin.page("/audit?kind=group+mapping").text("tbody"), "Removed the mapping of group ml to members of queue ours")

	c.admin.post("/group-mappings/2/delete").wantSaved()
	assert.Equal(t, "admin flo", c.admins())
}

func TestANewQueueInheritsNoMappingsByItsName(t *testing.T) {
	c := newTeams(t)
	c.mapGroup("ml", "member/lab/ours")
	c.signOn(person("cy", "ml"))
	c.admin.post("/clusters/lab/queues/ours/delete").wantSaved()
	c.addQueue("ours", "users=cy")

	c.signOn(person("di", "ml"))
	c.signOn(person("cy"))
	assert.Equal(t, []string{"cy"}, c.state().Plan.Queues["ours"].Members)
}
