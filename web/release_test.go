package web_test

import (
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
	"github.com/allot-project/allot/internal/dbtest"
	"github.com/allot-project/allot/internal/secret"
	"github.com/allot-project/allot/migrations"
)

// These open testdata/database-v1.sql, and nothing else.
const (
	releaseKey           = "the-key-of-the-first-release-s-fixture"
	releaseToken         = "allot_PHIROABOR2EFYYBFYCSDF7VXRD"
	releaseWebhookSecret = "whsec_o0A7FGFVEcDyY1oxmsxUVelNxWqnOovFhDHkoQesslk="
)

// releaseDay is the end of the day on which the dump was made.
var releaseDay = time.Date(2026, time.December, 26, 23, 0, 0, 0, time.UTC)

// restoredV1 starts a console on the dump of the first release, migrated to today's schema.
func restoredV1(t *testing.T) *console {
	t.Helper()
	dump, err := os.ReadFile("testdata/database-v1.sql")
	require.NoError(t, err)
	databaseURL := dbtest.EmptyURL(t)
	conn, err := pgx.Connect(t.Context(), databaseURL)
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), string(dump))
	require.NoError(t, err)
	require.NoError(t, conn.Close(t.Context()))

	require.NoError(t, migrations.Up(databaseURL))
	key, err := secret.Parse(releaseKey)
	require.NoError(t, err)
	return consoleOn(t, databaseURL, key)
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
