package web_test

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/ledger"
	"github.com/allot-project/allot/domain/report"
	"github.com/allot-project/allot/domain/whatif"
	"github.com/allot-project/allot/internal/dbtest"
	"github.com/allot-project/allot/internal/secret"
	"github.com/allot-project/allot/migrations"
)

// These open the dumps in testdata, and nothing else.
const (
	releaseKey           = "the-key-of-the-first-release-s-fixture"
	releaseToken         = "allot_PHIROABOR2EFYYBFYCSDF7VXRD"
	releaseWebhookSecret = "whsec_o0A7FGFVEcDyY1oxmsxUVelNxWqnOovFhDHkoQesslk="
)

// releaseDay is the end of the day on which the dump was made.
var releaseDay = time.Date(2026, time.December, 26, 23, 0, 0, 0, time.UTC)

func restoredV1(t *testing.T) *console { return restored(t, testdata(t, "database-v1.sql")) }

// restored starts a console on the dump of a release, migrated to today's schema.
func restored(t *testing.T, dump []byte) *console {
	t.Helper()
	databaseURL := dbtest.EmptyURL(t)
	conn, err := pgx.Connect(t.Context(), databaseURL)
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), string(dump))
	require.NoError(t, err)
	require.NoError(t, conn.Close(t.Context()))

	require.NoError(t, migrations.Up(databaseURL))
	return consoleOn(t, databaseURL, fixtureKey(t))
}

func fixtureKey(t *testing.T) secret.Key {
	key, err := secret.Parse(releaseKey)
	require.NoError(t, err)
	return key
}

func TestTheFirstReleasesDatabaseOpensWhole(t *testing.T) {
	t.Parallel()
	c, ctx := restoredV1(t), t.Context()
	state := c.state()
	annsCap := func() domain.Limit {
		return c.state().Plan.Queues["ours"].Allocations[domain.DefaultPool].Policies["ann"].Max[domain.GPU]
	}

	t.Run("plan, nodes and jobs", func(t *testing.T) {
		assert.Equal(t, "6", c.ourQuota())
		assert.Equal(t, domain.LimitOf(0), state.Plan.Queues["theirs"].Quota[domain.GPU])
		assert.Equal(t, domain.Share{Percent: domain.Whole / 2}, state.Plan.Tenants["team"].Allocations[domain.DefaultPool].Min[domain.GPU])
		assert.Equal(t, domain.LimitOf(5), annsCap(), "3, and 2 that were granted")
		assert.Len(t, state.Inventory.Nodes, 2)
		assert.Contains(t, c.signIn("ann").page("/clusters/lab/jobs").text("tbody"), "train")
	})

	t.Run("history and what is under way", func(t *testing.T) {
		for path, text := range map[string]string{
			"/clusters/lab/history": "Paper deadline", "/audit": "remote", timePlansPath: "burst", maintenancePath: "New fans",
			"/requests/1": "ann", "/requests/2": "bob", "/group-mappings": "ml", "/webhooks": "chat",
		} {
			assert.Contains(t, c.admin.page(path).text("main"), text, path)
		}
		require.NoError(t, c.store.SwitchDue(ctx, releaseDay.AddDate(0, 0, 7)))
		assert.Equal(t, domain.LimitOf(3), annsCap(), "the grant ends")
	})

	t.Run("secrets", func(t *testing.T) {
		assert.Equal(t, http.StatusOK, c.callAPI(releaseToken, http.MethodGet))
		origin, err := c.store.Origin(ctx, "remote")
		require.NoError(t, err)
		assert.Contains(t, string(origin.Kubeconfig), "not-a-real-token")
		backlogs, err := c.store.Backlogs(ctx, releaseDay)
		require.NoError(t, err)
		require.Len(t, backlogs, 1)
		assert.Equal(t, []string{releaseWebhookSecret}, backlogs[0].Secrets)
	})

	t.Run("what groups gave", func(t *testing.T) {
		assert.Equal(t, []string{"ours"}, c.seatsOf("cy"))
		c.signOn(person("cy"))
		assert.Empty(t, c.seatsOf("cy"))
		assert.False(t, c.signOn(person("di")).IsAdmin())
	})

	t.Run("usage", func(t *testing.T) {
		admin, err := c.store.User(ctx, db.FirstAdmin)
		require.NoError(t, err)
		usage, err := c.store.UsageReport(ctx, state, db.UsageQuery{By: admin, Period: report.PeriodChoice{From: "2026-12-21", To: "2026-12-21"}}, releaseDay)
		require.NoError(t, err)
		assert.Equal(t, "12", usage.CardTime().Hours().String())
	})
}

func TestTheSecondReleasesDatabaseOpensWhole(t *testing.T) {
	t.Parallel()
	dump := testdata(t, "database-v2.sql")
	var facts dumpFacts
	require.NoError(t, json.Unmarshal([]byte(strings.TrimPrefix(strings.SplitN(string(dump), "\n", 3)[1], "-- ")), &facts))
	restored(t, dump).wantSecondRelease(facts)
}

// wantSecondRelease holds on any day, since it asks only for fixed periods, or as of the time of the dump.
func (c *console) wantSecondRelease(facts dumpFacts) {
	c.wantSecondReleasesPlan()
	c.wantSecondReleasesPast(facts)
	c.wantSecondReleasesPresent(facts)
	c.wantSecondReleasesSecrets(facts)

	c.signOn(person("ed", "ml"))
	assert.Equal(c.t, 7, c.allocation("ours").Policies["ed"].Weight, "what was put aside comes back")
	c.signOn(person("cy"))
	assert.Empty(c.t, c.seatsOf("cy"))
	require.NoError(c.t, c.store.SwitchDue(c.t.Context(), facts.Made.AddDate(0, 0, 7)))
	assert.Equal(c.t, domain.LimitOf(3), c.allocation("ours").Policies["ann"].Max[domain.GPU], "the grant ends")
	c.admin.post(rollbackPath(2)).wantSaved()
	assert.Equal(c.t, domain.LimitOf(12), c.state().Plan.Queues["theirs"].Quota[domain.GPU])
}

func (c *console) wantSecondReleasesPlan() {
	t, state := c.t, c.state()
	plan, err := os.ReadFile(releasePlan)
	require.NoError(t, err)
	assert.Equal(t, string(plan), c.admin.page("/clusters/lab/plan.yaml").body)
	assert.Equal(t, domain.LimitOf(5), c.allocation("ours").Policies["ann"].Max[domain.GPU], "3, and 2 that were granted")
	assert.Equal(t, []string{"oidc:ann", "robert"}, []string{state.Cluster.Identity.User("ann"), state.Cluster.Identity.User("bob")})
	assert.Equal(t, []string{"rivals-ns", "team-nlp"}, state.Inventory.Namespaces)
	for number := range state.Cluster.Revision {
		plan, err := c.store.PlanAt(t.Context(), state.Cluster, number+1)
		require.NoError(t, err)
		assert.Equal(t, number+1 == 2, plan.Queues["theirs"].Quota[domain.GPU] == domain.LimitOf(12), "revision %d", number+1)
		assert.Equal(t, 36*domain.Hour, plan.Queues["ours"].MaxRunTime, "revision %d", number+1)
	}
	for path, text := range map[string]string{
		historyPath: "Paper deadline", "/audit": "hadoop", timePlansPath: "burst", maintenancePath: "New fans", firstNodePath: "notebook-0",
		"/clusters/lab/jobs": "shell", queuesPath + "/ours": "ClusterQueue ours", "/requests/2": "One more sweep", "/group-mappings": "ml",
	} {
		assert.Contains(t, c.admin.page(path).text("main"), text, path)
	}
}

func (c *console) wantSecondReleasesPast(facts dumpFacts) {
	t, day := c.t, "?from="+string(facts.JobsDay)+"&to="+string(facts.JobsDay)
	statement := c.admin.page("/clusters/lab/statement.csv?month=" + ledger.MonthName(facts.JobsDay)).body
	assert.Regexp(t, `root/team,ours,20.00,0.00,0.00,.*,50.40,EUR,.*,closed,`, statement)
	assert.Regexp(t, `root/rivals,theirs,0.00,10.00,0.00,.*,25.00,EUR,.*,closed,`, statement)
	assert.Regexp(t, `sweep.*failed.*As bob left it`, c.admin.page("/clusters/lab/job-history"+day).text("tbody"))
	assert.Contains(t, c.admin.page("/clusters/lab/jobs.csv"+day).body, "train,ours,ann,"+string(facts.JobsDay)+"T00:00:00Z,36000,1,4,0,2\n")

	var run struct{ Answer whatif.Comparison }
	require.NoError(t, json.Unmarshal([]byte(c.admin.page("/api/v1"+replaysPath+"/1").body), &run))
	assert.Equal(t, []float64{20, 10}, []float64{run.Answer.Proposed.Queues["ours"].GPUHours, run.Answer.Recorded.Queues["theirs"].GPUHours})

	admin, err := c.store.User(t.Context(), db.FirstAdmin)
	require.NoError(t, err)
	period := report.PeriodChoice{From: string(facts.UsageDay), To: string(facts.UsageDay)}
	usage, err := c.store.UsageReport(t.Context(), c.state(), db.UsageQuery{By: admin, Period: period}, facts.Made)
	require.NoError(t, err)
	assert.Equal(t, "12", usage.CardTime().Hours().String())
}

func (c *console) wantSecondReleasesPresent(facts dumpFacts) {
	t, ctx, state := c.t, c.t.Context(), c.state()
	budgets, err := c.store.Budgets(ctx, state, []domain.Holder{domain.QueueHolder("ours")}, facts.Made)
	require.NoError(t, err)
	assert.Equal(t, "11 of 10 GPU-hours are used this month.", budgets[0].Figures())
	require.NoError(t, c.store.ReviewBudgets(ctx, facts.Made))
	assert.True(t, c.ourJobsAreHeld())
	topics, _ := c.outbox(1)
	assert.Equal(t, 1, strings.Count(topics, "budget.spent"), "it is not told again")

	waste, err := c.store.WasteOfQueue(ctx, state, "theirs", facts.UsageDay)
	require.NoError(t, err)
	assert.Equal(t, "6", waste.Idle.Hours().String())
	watch, err := c.store.CardWatch(ctx, state.Cluster, state.Uses.Work("theirs")[0])
	require.NoError(t, err)
	assert.Equal(t, 2*domain.HeldUnit, watch.Cards.Idle)
	assert.Equal(t, 7200.0, state.Recent.Of(domain.DefaultPool, domain.QueueHolder("theirs"), domain.GPU))
	known, err := c.store.KnowsStamp(ctx, state.Cluster, "digest.random")
	require.NoError(t, err)
	assert.True(t, known, "or the cluster would seem to be ahead")
}

func (c *console) wantSecondReleasesSecrets(facts dumpFacts) {
	t, ctx := c.t, c.t.Context()
	assert.Equal(t, http.StatusOK, c.callAPI(facts.Token, http.MethodGet))
	assert.Equal(t, "s3cret", c.prometheusSecret())
	remote, err := c.store.Origin(ctx, "remote")
	require.NoError(t, err)
	assert.Contains(t, string(remote.Kubeconfig), "not-a-real-token")
	hadoop, err := c.store.Origin(ctx, "hadoop")
	require.NoError(t, err)
	assert.Contains(t, string(hadoop.Login.Keytab), "LAB")
	assert.Contains(t, string(hadoop.Login.KerberosConfig), "kdc.invalid")
	backlogs, err := c.store.Backlogs(ctx, facts.Made)
	require.NoError(t, err)
	require.Len(t, backlogs, 1)
	assert.Equal(t, []string{facts.WebhookSecret}, backlogs[0].Secrets)
}
