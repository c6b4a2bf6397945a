package web_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/account"
)

// byDefault are the rules of a site that has set only the provider.
var byDefault = account.SignOnRules{Lifetime: 12 * time.Hour, TokenGrace: 7 * 24 * time.Hour, GroupLifetime: 30 * 24 * time.Hour}

func (c *console) wantAdmitted(id account.Identity) {
	c.t.Helper()
	_, err := c.store.SignOn(c.t.Context(), id, byDefault)
	require.NoError(c.t, err, id.Name)
}

func (c *console) admins() string {
	c.t.Helper()
	return c.sql(`SELECT string_agg(name, ' ' ORDER BY name) FROM users WHERE role = 'admin'`)
}

// stayAway ages all that groups gave by more than its lifetime.
func (c *console) stayAway() {
	c.t.Helper()
	c.sql(`WITH seats AS (UPDATE group_seats SET confirmed_at = confirmed_at - interval '31 days'),
		people AS (UPDATE identities SET signed_on_at = signed_on_at - interval '31 days'),
		admins AS (UPDATE group_admins SET confirmed_at = confirmed_at - interval '31 days') SELECT ''`)
}

func (c *console) lapseGroups() {
	c.t.Helper()
	require.NoError(c.t, c.store.LapseGroups(c.t.Context(), time.Now().Add(-byDefault.GroupLifetime)))
}

func TestANewPasswordEndsTokens(t *testing.T) {
	c := newTeams(t)
	tokenOf := func(own *client) string { return own.post(tokensPage, "name=ci").want(http.StatusOK).text("#secret") }
	ann := c.signIn("ann")
	anns, leads := tokenOf(ann), tokenOf(c.signIn("lead"))

	ann.post("/account", "current_password="+password, "password=another-one").wantSaved()
	assert.Equal(t, http.StatusUnauthorized, c.callAPI(anns, http.MethodGet))
	assert.Equal(t, http.StatusOK, c.callAPI(tokenOf(ann), http.MethodGet), "a new one works")
	assert.Equal(t, http.StatusOK, c.callAPI(leads, http.MethodGet))

	c.admin.post("/users/lead/password", "password=another-one").wantSaved()
	assert.Equal(t, http.StatusUnauthorized, c.callAPI(leads, http.MethodGet))
}

func TestARequestFromBeforeAResetMakesNoToken(t *testing.T) {
	c := newLab(t)
	identified, err := c.store.User(t.Context(), "ann")
	require.NoError(t, err)
	c.admin.post("/users/ann/password", "password=another-one").wantSaved()
	_, _, err = c.store.CreateToken(t.Context(), identified, account.NewToken{Name: "late", Days: 1}, time.Now())
	assert.ErrorIs(t, err, domain.ErrForbidden)
}

func TestOnlyMappedOrKnownPeopleSignOn(t *testing.T) {
	const refusal = "None of your groups gives access"
	c := newTeams(t)
	c.mapGroup("ml", "member/lab/ours")
	c.mapGroup("ops", "admin")

	c.wantSignOnRefused(person("stranger", "sales"), byDefault, refusal)
	c.admin.get("/users/stranger").want(http.StatusNotFound)
	for _, name := range []string{"stranger", "ann"} {
		unverified := person(name)
		unverified.NameVouched = false
		c.wantSignOnRefused(unverified, byDefault, "has not verified")
	}

	c.addUsers("invited")
	c.withBrokenProvider().admin.post("/users/invited/hand-over").wantSaved()
	c.wantAdmitted(person("invited"))
	c.wantAdmitted(person("invited"))

	for _, name := range []string{"leaver", "seated", "promoted"} {
		c.wantAdmitted(person(name, "ml"))
	}
	c.wantAdmitted(person("operator", "ops"))
	c.setMembers("theirs", "seated")
	c.admin.post("/users/promoted/role", "role=admin").wantSaved()
	session, err := c.store.SignOn(t.Context(), person("leaver", "ml"), byDefault)
	require.NoError(t, err)

	c.wantAdmitted(person("seated"))
	c.wantAdmitted(person("promoted"))
	c.wantSignOnRefused(person("leaver"), byDefault, refusal)
	c.wantSignOnRefused(person("operator"), byDefault, refusal)
	assert.Equal(t, []string{"ann"}, c.state().Plan.Queues["ours"].Members)
	assert.Equal(t, "admin promoted", c.admins())
	_, err = c.store.SessionUser(t.Context(), session)
	assert.ErrorIs(t, err, account.ErrNoSession)
}

func TestTheOnlyAdminIsNeverShutOutByDefault(t *testing.T) {
	c := newConsole(t)
	c.mapGroup("ops", "admin")
	c.wantAdmitted(person("cy", "ops"))
	c.admin.post("/users/admin/role", "role=user").wantSaved()

	c.stayAway()
	c.lapseGroups()
	c.wantAdmitted(person("cy"))
	assert.Equal(t, "cy", c.admins())
}

func TestWhatGroupsGaveLapsesWithoutASignOn(t *testing.T) {
	c := newTeams(t).withBrokenProvider()
	c.mapGroup("ml", "member/lab/ours")
	c.mapGroup("ml", "tenant-admin/lab/team")
	c.mapGroup("ops", "admin")
	for name, group := range map[string]string{"leaver": "ml", "handed": "ml", "stayer": "ml", "ex-op": "ops", "op": "ops"} {
		c.wantAdmitted(person(name, group))
	}
	c.setMembers("theirs", "leaver")
	c.admin.post("/users/handed/hand-over").wantSaved()
	revision := c.state().Cluster.Revision
	c.lapseGroups()
	require.Equal(t, revision, c.state().Cluster.Revision, "nothing is due")

	c.stayAway()
	c.wantAdmitted(person("stayer", "ml"))
	c.wantAdmitted(person("op", "ops"))
	c.lapseGroups()
	c.lapseGroups()
	assert.Equal(t, revision+1, c.state().Cluster.Revision)
	assert.Equal(t, []string{"theirs"}, c.seatsOf("leaver"), "what was given by hand stays")
	assert.Empty(t, c.seatsOf("handed"))
	assert.Equal(t, []string{"ours", "team"}, c.seatsOf("stayer"))
	assert.Equal(t, "admin op", c.admins())
	assert.Contains(t, c.admin.page("/audit").text("tbody"), "Took back what groups gave handed and leaver, because no sign-in confirmed")
	assert.Contains(t, c.admin.page("/group-mappings").text("dl"), "Lapses 30 days after")
}

func TestALapsedSeatReturnsWithItsUserPolicy(t *testing.T) {
	c := newTeams(t)
	c.mapGroup("ml", "member/lab/ours")
	c.wantAdmitted(person("cy", "ml"))
	c.admin.post("/clusters/lab/pools/default/queues/ours", "policies.0.username=defaultUser", "policies.1.username=cy", "policies.1.max_gpu=1").wantSaved()
	capOfCy := func() domain.Limit {
		return c.state().Plan.Queues["ours"].Allocations[domain.DefaultPool].Policies["cy"].Max[domain.GPU]
	}
	lapse := func() {
		c.stayAway()
		c.lapseGroups()
		require.Empty(t, c.seatsOf("cy"))
	}

	lapse()
	c.wantAdmitted(person("cy", "ml"))
	assert.Equal(t, domain.LimitOf(1), capOfCy())

	lapse()
	rollback := fmt.Sprintf("/clusters/lab/history/%d/rollback", c.state().Cluster.Revision)
	assert.Contains(t, c.admin.page("/clusters/lab/queues/ours/delete").text("main"), "policy kept for cy")
	c.admin.post("/clusters/lab/queues/ours/delete").wantSaved()
	c.admin.post(rollback).wantSaved()
	c.wantAdmitted(person("cy", "ml"))
	assert.Equal(t, domain.LimitOf(1), capOfCy(), "it comes back with its queue")

	rollback = fmt.Sprintf("/clusters/lab/history/%d/rollback", c.state().Cluster.Revision)
	lapse()
	c.admin.post(rollback).wantSaved()
	c.lapseGroups()
	assert.Empty(t, c.seatsOf("cy"), "a rollback confirms no group")
	c.wantAdmitted(person("cy", "ml"))
	assert.Equal(t, domain.LimitOf(1), capOfCy())

	lapse()
	c.admin.post("/clusters/lab/queues/ours/delete").wantSaved()
	c.addQueue("ours")
	c.mapGroup("ml", "member/lab/ours")
	c.wantAdmitted(person("cy", "ml"))
	assert.Zero(t, capOfCy(), "a new queue inherits none by its name")
}

func TestAnUpgradeLeavesEveryoneTheWholeTimeToSignOn(t *testing.T) {
	t.Parallel()
	c := restoredV1(t)
	c.sql(`UPDATE identities SET signed_on_at = now() - interval '1 year' RETURNING ''`)
	c.lapseGroups()
	assert.Equal(t, []string{"ours"}, c.seatsOf("cy"))
	assert.Equal(t, db.FirstAdmin+" di", c.admins())
	c.wantAdmitted(person("cy"))
}

func TestATenantAdminIsOfferedOnlyTheirOwnPeopleAndWholeNames(t *testing.T) {
	c := newTeams(t)
	c.addUsers("bobby")
	lead := c.signIn("lead")
	for _, form := range []string{"queue", "tenant"} {
		offered := func(by *client, search string) string {
			page := by.post("/clusters/lab/"+form+"s", "action=search", "user_search="+search).want(http.StatusOK)
			return page.text("#user-options label")
		}
		assert.Equal(t, "ann lead", lead.page("/clusters/lab/new-"+form).text("#user-options label"))
		assert.Equal(t, "ann", offered(lead, "an"))
		assert.Empty(t, offered(lead, "bo"))
		assert.Equal(t, "bob", offered(lead, "BOB"))
		assert.Equal(t, "bob bobby", offered(c.admin, "bo"))
	}
	lead.post("/clusters/lab/queues/ours", "users=ann", "users=bob").wantSaved()
}
