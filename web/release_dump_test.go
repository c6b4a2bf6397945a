package web_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/idle"
	"github.com/allot-project/allot/domain/ledger"
	"github.com/allot-project/allot/internal/cluster/yarn"
	"github.com/allot-project/allot/internal/dbtest"
)

var dumpTo = flag.String("dump", "", "a new `file` to which TestTodaysDatabaseCanBecomeAFixture writes its database, with pg_dump")

const releasePlan = "../internal/planfile/testdata/plan-v1-release2.yaml"

// dumpFacts are what differs from one dump to the next. They are its second line.
type dumpFacts struct {
	Made                 time.Time
	UsageDay, JobsDay    domain.Date
	Token, WebhookSecret string
}

// A new table fails this until it has a row here, so that the next release's fixture will cover it.
func TestTodaysDatabaseCanBecomeAFixture(t *testing.T) {
	t.Parallel()
	c := consoleOn(t, dbtest.URL(t), fixtureKey(t))
	facts := dumpFacts{UsageDay: domain.Calendar{}.Date(usageDay), JobsDay: domain.Calendar{}.Date(time.Now()).FirstOfMonth().Plus(-2, 9)}
	c.fillPlan()
	c.fillPast(facts.JobsDay)
	facts.WebhookSecret = c.addWebhook("chat", "events=budget.spent", "events=guarantee.unmet").text("#secret")
	facts.Token = c.signIn("lead").post(tokensPage, "name=ci").want(http.StatusOK).text("#secret")
	c.execute("UPDATE tokens SET expires_at = now() + interval '100 years'")
	c.fillPeople()
	c.fillPresent()
	c.fillOtherClusters()
	facts.Made = time.Now().UTC()

	assert.Empty(t, c.sql(`SELECT coalesce(string_agg(tablename, ' '), '') FROM pg_tables
		WHERE schemaname = 'public' AND query_to_xml(format('SELECT 1 FROM %I LIMIT 1', tablename), false, true, '')::text = ''`), "tables without a row")
	require.NotEqual(t, "0", c.sql("SELECT count(*)::text FROM revisions WHERE plan IS NULL"), "revisions that are stored as what they changed")
	if *dumpTo != "" && !t.Failed() {
		c.dump(*dumpTo, facts)
	}
	c.wantSecondRelease(facts)
}

// dump never replaces a file, since a fixture stands for a release.
func (c *console) dump(path string, facts dumpFacts) {
	command := exec.CommandContext(c.t.Context(), "pg_dump", "--column-inserts", "--no-owner", "--no-privileges", c.databaseURL)
	command.Stderr = c.t.Output()
	dump, err := command.Output()
	require.NoError(c.t, err)
	header, err := json.Marshal(facts)
	require.NoError(c.t, err)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	require.NoError(c.t, err)
	noStatement := regexp.MustCompile(`(?m)^(--.*|\\(un)?restrict .*|)\n`)
	_, err = fmt.Fprintf(file, "-- Made by %s -dump. It stands for a release, so it is never edited.\n-- %s\n%s", c.t.Name(), header, noStatement.ReplaceAll(dump, nil))
	require.NoError(c.t, errors.Join(err, file.Close()))
}

func (c *console) fillPlan() {
	plan, err := os.ReadFile(releasePlan)
	require.NoError(c.t, err)
	c.admin.upload("/clusters", "lab", "nodes", nodeList(gpuNode("gpu-1"), gpuNode("gpu-2"))).wantSaved()
	c.addUsers("ann", "bob", "lead")
	c.admin.post("/clusters/lab/import", "plan="+string(plan)).wantSaved()
	c.admin.post(queuesPath+"/theirs", "gpu=12", "reason=Paper deadline").wantSaved()
	c.admin.post(rollbackPath(1)).wantSaved()

	shell := runningJob("shell", "theirs", "bob", 2)
	shell.Placed[0].Node = "gpu-2"
	c.goLive(shell, waitingJob("next", "ours", "ann", 1))
	require.NoError(c.t, c.store.EditIdentity(c.t.Context(), "lab", func(id *domain.ClusterIdentity) error {
		*id = domain.ClusterIdentity{UserPrefix: "oidc:", Names: map[string]string{"bob": "robert"}}
		return nil
	}))
}

// fillPast has ann hold 2 GPUs and 4 cores for ten hours of a month that then closes, and bob 1 GPU. It samples 12 GPU-hours on usageDay.
func (c *console) fillPast(day domain.Date) {
	ctx, start := c.t.Context(), day.Time()
	require.NoError(c.t, c.store.RecordTerms(ctx, c.state().Cluster, ledger.TermsOf(c.state(), true), start))
	exit := func(name, queue, user string, outcome domain.Outcome, size domain.Amounts) domain.Exit {
		return domain.Exit{At: start.Add(10 * time.Hour), Outcome: outcome, Reason: "As " + user + " left it.", Job: domain.Job{
			ID: name, Name: name, Queue: queue, User: user, Pods: 1, Pod: size, Requests: size, Submitted: start, Started: start,
			Charged: map[string]domain.Amounts{domain.DefaultPool: size}, Placed: []domain.Placed{{Node: "gpu-1", Pool: domain.DefaultPool, Pods: 1, Requests: size}},
		}}
	}
	c.exit(
		exit("train", "ours", "ann", domain.Succeeded, domain.Amounts{domain.GPU: 2, domain.CPU: 4 * domain.Core}),
		exit("sweep", "theirs", "bob", domain.Failed, domain.Amounts{domain.GPU: 1}),
	)
	c.execute("UPDATE job_clocks SET confirmed_at = confirmed_at - interval '10 minutes'") // as if Allot had been away
	require.NoError(c.t, c.store.ConfirmJobs(ctx, c.state()))
	require.NoError(c.t, c.store.ConfirmExits(ctx, c.state().Cluster))
	require.NoError(c.t, c.store.SettleLedger(ctx, c.state().Cluster))

	c.sampleHours(2, 8, runningJob("sampled", "ours", "ann", 2))
	c.admin.post(replaysPath, "from="+string(day), "to="+string(day), "nodes.gpu-1=-1").wantSaved()
	c.workOnReplay()
}

// fillPeople leaves cy in a group that gives a seat, ed out of it with a policy put aside, di an admin by another, and a user removed.
func (c *console) fillPeople() {
	c.mapGroup("ml", "member/lab/ours")
	c.mapGroup("ops", "admin")
	c.signOn(person("cy", "ml"))
	c.signOn(person("di", "ops"))
	c.signOn(person("ed", "ml"))
	c.admin.post(defaultPool+"/queues/ours", "policies.0.username=ed", "policies.0.weight=7").wantSaved()
	c.signOn(person("ed"))

	c.addUsers("gone")
	c.admin.post("/users/gone/delete").wantSaved()

	ann := c.signIn("ann")
	c.admin.post(ann.ask(askingForGPUs()...)+"/approve", c.admin.ticket()).wantSaved()
	ann.ask("kind=budget", "cluster=lab", "queue=ours", "gpu_hours=25", "reason=One more sweep")
}

// fillPresent spends the budget of ours, and leaves bob's two cards idle for three hours.
func (c *console) fillPresent() {
	ctx, now := c.t.Context(), time.Now()
	c.admin.post(timePlansPath, timePlanOn(3)...).wantSaved()
	c.enforceWith(domain.ApplyReport{Repaired: []domain.Drift{{Object: "ClusterQueue ours", Queue: "ours", Change: "deleted"}}})
	c.maintain().wantSaved()
	c.reportNodes(func(n *domain.Node) { n.Cordoned = n.Name == "gpu-1" })
	c.seeNamespaces("rivals-ns", "team-nlp")
	c.spend(11)
	c.admin.post(prometheusPath, prometheusURL, "auth=token", "secret=s3cret", `matchers=cluster="east"`).wantSaved()

	state, recent := c.state(), domain.RecentUse{At: now}
	recent.Put(domain.DefaultPool, domain.QueueHolder("theirs"), domain.GPU, 7200)
	require.NoError(c.t, c.store.SaveRecentUse(ctx, state.Cluster, recent))
	require.NoError(c.t, c.store.AddStamp(ctx, state.Cluster, "digest.random"))

	shell, cards := state.Uses.Work("theirs")[0], idle.Cards{Held: 2 * domain.HeldUnit, Measured: 2 * domain.HeldUnit, Idle: 2 * domain.HeldUnit}
	source, err := c.store.Prometheus(ctx, state.Cluster)
	require.NoError(c.t, err)
	require.NoError(c.t, c.store.SaveCardRound(ctx, state, source.Version, idle.Read{At: now, Expires: now.Add(time.Minute)}, idle.Findings{
		Watches: map[string]idle.Watch{idle.WatchKey(shell): {Job: shell.Ref(), User: shell.User, Cards: cards, Since: now.Add(-3 * time.Hour)}},
		Nodes:   map[string][]idle.CardUse{"gpu-2": {{Index: "0", Idle: true}, {Index: "1", Idle: true}}},
		Entries: []idle.Entry{{Job: *shell.Job, Tenant: "root/rivals/", Node: "gpu-2", Model: "A100", At: now, Tally: idle.Over(cards, 3*time.Hour)}},
	}))
}

// fillOtherClusters adds one for each kind of sealed credentials. No worker runs, so neither is reached.
func (c *console) fillOtherClusters() {
	keys := keytab.New()
	require.NoError(c.t, keys.AddEntry("allot", "LAB", "not-a-real-password", time.Now(), 1, etypeID.AES256_CTS_HMAC_SHA1_96))
	file, err := keys.Marshal()
	require.NoError(c.t, err)
	require.NoError(c.t, c.store.CreateCluster(c.t.Context(), "remote", domain.Origin{Kind: domain.SourceKubeconfig, Kubeconfig: kubeconfigWith(`"token": "not-a-real-token"`)}))
	require.NoError(c.t, c.store.CreateCluster(c.t.Context(), "hadoop", domain.Origin{
		Kind: domain.SourceAddress, Scheduler: yarn.Kind, Settings: domain.SchedulerSettings{URL: "https://yarn.invalid", User: "allot@LAB"},
		Login: domain.Login{Keytab: file, KerberosConfig: []byte("[realms]\nLAB = {\nkdc = kdc.invalid\n}\n")},
	}))
}
