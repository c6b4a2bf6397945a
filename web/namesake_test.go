package web_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/ledger"
	"github.com/allot-project/allot/domain/report"
)

// replaceAnn removes ann, and gives her name and her queue to someone else.
func (c *console) replaceAnn() {
	c.t.Helper()
	c.admin.post(queuesPath+"/ours", "users=bob").wantSaved()
	c.admin.post("/users/ann/delete").wantSaved()
	c.addUsers("ann")
	c.admin.post(queuesPath+"/ours", "users=ann").wantSaved()
}

func TestANamesakeInheritsNoStatementLines(t *testing.T) {
	c, month := newBilledLab(t)
	statement := "/clusters/lab/statement.csv?by=line&month=" + ledger.MonthName(month)
	require.NoError(t, c.store.SettleLedger(t.Context(), c.state().Cluster))
	before := c.admin.page(statement).body
	require.Contains(t, c.signIn("ann").page(statement).body, "20.00", "she ran this before she had an account")

	c.replaceAnn()
	assert.NotContains(t, c.signIn("ann").page(statement).body, "20.00")
	assert.Contains(t, c.signIn("ann").page("/clusters/lab/statement?month="+ledger.MonthName(month)).text("[data-gap=namesake]"), "An earlier account")
	assert.Equal(t, before, c.admin.page(statement).body)
}

func TestANamesakeInheritsNoJobRecords(t *testing.T) {
	c := newTeams(t)
	c.goLive()
	old := ranAnHour(runningJob("old", "ours", "ann", 1), time.Hour, domain.Succeeded, "")
	c.exit(old)
	c.replaceAnn()
	fresh := runningJob("fresh", "ours", "ann", 1)
	fresh.Submitted, fresh.Started = time.Now(), time.Now()
	c.exit(domain.Exit{Job: fresh, At: time.Now(), Outcome: domain.Succeeded})

	ann := c.signIn("ann")
	for _, path := range []string{"/clusters/lab/job-history", "/my/jobs"} {
		assert.Equal(t, "fresh", ann.page(path).text("[data-ended-job] th a"), path)
	}
	ann.page(jobPath(fresh))
	ann.get(jobPath(old.Job)).want(http.StatusNotFound)
	assert.Equal(t, "fresh old", c.signIn("lead").page("/clusters/lab/job-history").text("[data-ended-job] th a"))
}

func TestANamesakeInheritsNoWasteOrUsage(t *testing.T) {
	c, shell := newWasteLab(t, time.Hour)
	c.sampleHours(0, 24, shell)
	require.Equal(t, []string{"48"}, c.signIn("ann").usageCSV("by=user", "gpu_hours"))
	require.NoError(t, c.store.SaveJobs(t.Context(), c.state().Cluster, nil))
	c.replaceAnn()

	assert.Empty(t, c.signIn("ann").page(wastePath+"?days=30").text("[data-waste]"))
	assert.NotContains(t, c.signIn("ann").usageCSV("by=user", "gpu_hours"), "48")
	assert.Contains(t, c.signIn("lead").page(wastePath+"?days=30").text("[data-waste]"), "shell ann")
	assert.Equal(t, []string{"48"}, c.signIn("lead").usageCSV("by=user", "gpu_hours"))
}

func TestANamesakesUsageBeginsWithTheirAccount(t *testing.T) {
	c := newTeams(t)
	c.sampleHours(0, 24, runningJob("a", "ours", "ann", 1))
	day := usageDay.Format(time.DateOnly)
	usage, err := c.store.UsageReport(t.Context(), c.state(), db.UsageQuery{
		By:     domain.User{Name: "ann", Role: domain.RoleUser, NameReused: true, Created: usageDay.Add(17*time.Hour + time.Minute)},
		Filter: report.Filter{User: "ann"}, Period: report.PeriodChoice{From: day, To: day},
	}, time.Now())
	require.NoError(t, err)
	assert.WithinDuration(t, usageDay.Add(18*time.Hour), usage.Total.From, 0)
	assert.EqualValues(t, 6*60, usage.Total.Used)
}

func TestAnImportedUserCanBeANamesakeToo(t *testing.T) {
	c := newTeams(t)
	c.addUsers("cy")
	c.admin.post("/users/cy/delete").wantSaved()
	c.admin.upload(importUsers, "", "file", []byte("User\ncy\ndi\n")).wantSaved()
	for name, reused := range map[string]bool{"cy": true, "di": false} {
		user, err := c.store.User(t.Context(), name)
		require.NoError(t, err)
		assert.Equal(t, reused, user.NameReused, name)
	}
}
