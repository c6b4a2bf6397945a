package web_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/idle"
	"github.com/allot-project/allot/internal/secret"
)

const (
	prometheusPath = "/clusters/lab/prometheus"
	wastePath      = "/clusters/lab/idle-cards"
	// No worker runs here, so nothing is read.
	prometheusURL = "url=https://prometheus.invalid"
)

func (c *console) prometheusSecret() string {
	c.t.Helper()
	source, err := c.store.Prometheus(c.t.Context(), c.state().Cluster)
	require.NoError(c.t, err)
	secrets, err := c.store.PrometheusSecrets(c.t.Context(), c.state().Cluster, source)
	require.NoError(c.t, err)
	return secrets.Secret
}

func TestThePrometheusSecretIsKeptAndNeverShown(t *testing.T) {
	c := newLab(t)
	refused := c.admin.post(prometheusPath, prometheusURL, "auth=token", "secret=s3cret", "matchers=east").wantProblem("matchers", "must look like")
	assert.Contains(t, refused.fields(), prometheusURL)
	c.admin.post(prometheusPath, with(refused.fields(), "matchers=", "secret= s3cret")...).wantSaved()

	opened := c.admin.page(prometheusPath).fields()
	c.admin.post(prometheusPath, with(opened, `matchers=cluster="east"`)...).wantSaved()
	assert.Equal(t, " s3cret", c.prometheusSecret())
	stale := c.admin.post(prometheusPath, with(opened, "url=https://other.invalid")...).want(http.StatusConflict)
	assert.Subset(t, stale.fields(), []string{"url=https://other.invalid", `matchers=cluster="east"`})
	c.admin.post(prometheusPath, stale.fields()...).wantProblem("secret", "Give the token again")
	for _, path := range []string{prometheusPath, "/audit", "/clusters/lab/plan.yaml", "/api/v1" + prometheusPath} {
		assert.NotContains(t, c.admin.page(path).body+refused.body, "s3cret", path)
	}

	locked := consoleOn(t, c.databaseURL, secret.Generate())
	assert.Contains(t, locked.admin.page(prometheusPath).text("[data-fault]"), "Prometheus secret of lab")
	locked.admin.post(prometheusPath, "secret=new").wantSaved()
	assert.Equal(t, "new", locked.prometheusSecret())

	locked.admin.post(prometheusPath + "/delete").wantSaved()
	assert.Contains(t, locked.admin.page(wastePath).text(".empty"), "No metrics yet")
}

func TestAQueueOptsInToStoppingIdleJobs(t *testing.T) {
	c := newTeams(t)
	const ours = queuesPath + "/ours"
	lead := c.signIn("lead")
	lead.post(ours, "idle_after=2h").wantProblem("idle_grace", "give the grace")
	lead.post(ours, "idle_grace=2h").wantProblem("idle_after", "give the idle time")
	lead.post(ours, "idle_after=soon", "idle_grace=1h").wantProblem("idle_after", "must be whole days")
	lead.post(ours, "idle_after=2h", "idle_grace=30m").wantSaved()
	assert.Contains(t, c.signIn("ann").page(ours).text(".facts"), "Stop idle jobs After 2 hours and a notice of 30 minutes")
	assert.Contains(t, c.admin.page("/clusters/lab/plan.yaml").body, "stopIdle:\n      after: 2h\n      grace: 30m\n")

	c.goLive()
	form := lead.page(ours + "/edit")
	assert.Contains(t, form.text("main"), "Allot does this itself, not Kueue")
	assert.Contains(t, form.text("#idle_after-caveat"), "until an admin gives this cluster its Prometheus")
	revision := c.state().PlanVersion()
	lead.post(ours, with(form.fields(), "idle_after=")...).wantSaved()
	assert.Zero(t, c.state().Plan.Queues["ours"].StopIdle)
	c.admin.post("/clusters/lab/history/" + revision + "/rollback").wantSaved()
	assert.Equal(t, 2*domain.Hour, c.state().Plan.Queues["ours"].StopIdle.After)
}

// newWasteLab stores what a worker would. Today, ann's shell left 2 cards idle for 3 hours and has a notice, and bob's
// notebook 1 for 4 hours. Ten days ago, at four times today's price, the notebook left it idle for 1 hour.
func newWasteLab(t *testing.T, readLasts time.Duration) (c *console, shell domain.Job) {
	t.Helper()
	c = newTeams(t)
	shell, notebook := runningJob("shell", "ours", "ann", 2), runningJob("notebook", "theirs", "bob", 1)
	c.goLive(shell, notebook)
	c.admin.post(prometheusPath, prometheusURL).wantSaved()
	now, ctx := time.Now(), t.Context()
	_, err := c.store.Change(ctx, db.Edit{Cluster: "lab", By: domain.User{Name: "admin", Role: domain.RoleAdmin}, Apply: func(plan domain.Plan, _ *domain.State) error {
		today := plan.Calendar().Date(now)
		*plan.Billing = domain.Billing{Currency: "EUR", Prices: domain.Prices{today.Plus(0, -20): {"gpu": 10e6}, today.Plus(0, -2): {"gpu/A100": 2.5e6}}}
		return nil
	}})
	require.NoError(t, err)

	state, found := c.state(), idle.Findings{Watches: map[string]idle.Watch{}, Nodes: map[string][]idle.CardUse{"gpu-1": {{Index: "0", Idle: true}, {Index: "1", Percent: 97}}}}
	enter := func(job domain.Job, at time.Time, hours int, notice *idle.Notice) {
		held := job.Requests[domain.GPU] * domain.HeldUnit
		cards := idle.Cards{Held: held, Measured: held, Idle: held}
		found.Entries = append(found.Entries, idle.Entry{
			Job: job, Tenant: state.Plan.PathOf(domain.QueueHolder(job.Queue)), Node: "gpu-1", Model: "A100", At: at, Tally: idle.Over(cards, time.Duration(hours)*time.Hour),
		})
		found.Watches[idle.WatchKey(domain.Work{Job: &job})] = idle.Watch{Job: job.Ref(), User: job.User, Cards: cards, Since: at.Add(-time.Duration(hours) * time.Hour), Notice: notice}
	}
	enter(notebook, now.AddDate(0, 0, -10), 1, nil)
	enter(notebook, now, 4, nil)
	enter(shell, now, 3, &idle.Notice{At: now, StopAt: now.Add(time.Hour)})
	source, err := c.store.Prometheus(ctx, state.Cluster)
	require.NoError(t, err)
	require.NoError(t, c.store.SaveCardRound(ctx, state, source.Version, idle.Read{At: now, Expires: now.Add(readLasts), Coverage: idle.Coverage{Cards: 2}}, found))
	return c, shell
}

func TestWasteIsRankedInHoursAndMoneyByRole(t *testing.T) {
	c, _ := newWasteLab(t, time.Hour)
	const shell = "shell ann in ours 6 15.00 EUR 6 0% 0"
	for query, want := range map[string]string{
		"":                              shell + " notebook bob in theirs 4 10.00 EUR 4 0% 0",
		"?days=30&by=queue":             "ours 6 15.00 EUR 6 0% 0 theirs 5 20.00 EUR 5 0% 0",
		"?days=30&by=user&rank=cost":    "bob 5 20.00 EUR 5 0% 0 ann 6 15.00 EUR 6 0% 0",
		"?days=30&by=node":              "gpu-1 11 35.00 EUR 11 0% 0",
		"?days=30&by=user&queue=theirs": "bob 5 20.00 EUR 5 0% 0",
	} {
		assert.Equal(t, want, c.admin.page(wastePath+query).text("[data-waste]"), query)
	}
	assert.Contains(t, c.admin.page(wastePath).text("#waste-sum"), "GPU-hours idle 10 Cost of those 25.00 EUR")
	for _, user := range []string{"ann", "lead"} {
		page := c.signIn(user).page(wastePath + "?days=30")
		assert.Equal(t, shell, page.text("[data-waste]"), user)
		assert.NotRegexp(t, `notebook|theirs|bob`, page.body, user)
		assert.Empty(t, c.signIn(user).page(wastePath+"?queue=theirs").text("[data-waste], [data-idle-job]"), user)
		c.signIn(user).get(wastePath+"?by=node").wantProblem("by", "that you can choose")
	}
	c.admin.get(wastePath+"?days=91").wantProblem("days", "from 1 to 90")

	require.NoError(t, c.store.PruneCardUse(t.Context(), c.state().Cluster, time.Now().AddDate(0, 0, 395)))
	assert.Equal(t, "bob 4 10.00 EUR 4 0% 0", c.admin.page(wastePath+"?days=30&by=user&queue=theirs").text("[data-waste]"))
	assert.Empty(t, c.admin.page(wastePath+"?by=node").text("[data-waste]"))
}

func TestUseStandsBesideAllocationWithItsNotice(t *testing.T) {
	c, shell := newWasteLab(t, time.Hour)
	ann := c.signIn("ann")
	for _, path := range []string{jobPath(shell), queuesPath + "/ours"} {
		use := ann.page(path).text("#card-use")
		assert.Contains(t, use, "Cards held 2 Use 0% Cards idle 2", path)
		assert.Contains(t, use, "GPU-hours held 6 Average use 0% GPU-hours idle 6 Cost of those 15.00 EUR", path)
	}
	assert.Contains(t, c.admin.page("/clusters/lab/nodes/gpu-1").text("#card-use"), "Card 0 Idle Card 1 97% 6 cards have no current metrics.")
	assert.Contains(t, ann.page(jobPath(shell)).text("[data-idle-notice]"), "Allot will stop this job at")
	assert.Contains(t, ann.page("/my/jobs").text("[data-idle-notice]"), "Allot will stop shell at")
	assert.Empty(t, c.signIn("bob").page("/my/jobs").text("[data-idle-notice]"))
	assert.Contains(t, c.admin.page("/clusters/lab").text("[data-concern=idle-cards]"), "2 jobs hold cards that do nothing.")
	assert.Contains(t, c.signIn("lead").page("/clusters/lab").text("[data-concern=idle-cards]"), "1 job holds cards that do nothing.")
}

func TestAnOverdueReadIsUnknown(t *testing.T) {
	c, shell := newWasteLab(t, 0)
	page := c.admin.page(jobPath(shell))
	assert.Contains(t, page.text("#card-use"), "Unknown: Allot has no current metrics.")
	assert.Empty(t, page.text("[data-idle-notice]"))
	overview := c.admin.page("/clusters/lab")
	assert.Empty(t, overview.text("[data-concern=idle-cards]"))
	assert.Contains(t, overview.text("[data-concern=metrics-unread]"), "has not read it lately")
}
