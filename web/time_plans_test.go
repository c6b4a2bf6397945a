package web_test

import (
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
)

const (
	timePlansPath = "/clusters/lab/time-plans"
	ourMinimum    = "set.default.queue.ours.min.gpu"
)

// timePlanOn is a time plan for two whole days that start so many days from today.
func timePlanOn(days int, fields ...string) []string {
	today := time.Now().UTC()
	day := func(n int) string {
		return "days=" + strings.ToLower(today.AddDate(0, 0, n).Weekday().String()[:3])
	}
	return with([]string{"name=burst", "zone=UTC", day(days), day(days + 1), "start=00:00", "end=00:00", ourMinimum + "=6"}, fields...)
}

// switchIn does what the worker would do in so many days.
func (c *console) switchIn(days int) {
	c.t.Helper()
	now := time.Now().UTC().AddDate(0, 0, days)
	assert.NoError(c.t, c.store.SwitchDue(c.t.Context(), now))
	assert.NoError(c.t, c.store.TidyRequests(c.t.Context(), now))
}

func (c *console) ourMinimum() int {
	return int(c.state().Plan.Queues["ours"].Allocations[domain.DefaultPool].Min[domain.GPU].Amount)
}

func TestATimePlanSwitchesInOneRevisionHoweverManyTry(t *testing.T) {
	c := newTeams(t)
	c.admin.post(timePlansPath, timePlanOn(2, ourMinimum+"=12", "set.default.tenant.team.min.gpu=12")...).wantSaved()
	assert.Contains(t, c.admin.page(timePlansPath).text("main"), "Next switch: time plan burst begins")
	before := c.state()

	var replicas sync.WaitGroup
	for range 4 {
		replicas.Go(func() { c.switchIn(2) })
	}
	replicas.Wait()
	assert.Equal(t, before.Cluster.Revision+1, c.state().Cluster.Revision)
	assert.Equal(t, 12, c.ourMinimum())

	written := c.sql("SELECT xmin::text FROM overlays")
	c.switchIn(2)
	assert.Equal(t, written, c.sql("SELECT xmin::text FROM overlays"), "an idle round writes nothing")

	lead := c.signIn("lead")
	assert.Contains(t, lead.page(defaultPool).text("#temporary"), "Minimum GPU 12 None A time plan from a tenant above")
	assert.NotContains(t, lead.page(timePlansPath).body, "burst")
	lead.post(timePlansPath+"/1", "paused=true").want(http.StatusNotFound)
	lead.post(timePlansPath + "/1/delete").want(http.StatusNotFound)

	c.switchIn(5)
	assert.Empty(t, domain.Diff(before.Plan, c.state().Plan))
}

func TestASwitchThatFailsHalfwayLeavesNothing(t *testing.T) {
	c := newTeams(t)
	c.admin.post(timePlansPath, timePlanOn(2)...).wantSaved()
	c.execute("ALTER TABLE overlays ADD CONSTRAINT broken CHECK (false)")
	require.Error(t, c.store.SwitchDue(t.Context(), time.Now().UTC().AddDate(0, 0, 2)))
	assert.Zero(t, c.ourMinimum())
	c.execute("ALTER TABLE overlays DROP CONSTRAINT broken")
	c.switchIn(2)
	assert.Equal(t, 6, c.ourMinimum())
}

func (c *console) execute(statement string) {
	c.t.Helper()
	conn, err := pgx.Connect(c.t.Context(), c.databaseURL)
	require.NoError(c.t, err)
	_, err = conn.Exec(c.t.Context(), statement)
	require.NoError(c.t, errors.Join(err, conn.Close(c.t.Context())))
}

func TestSavingPausingAndDeletingATimePlanTakeEffectAtOnce(t *testing.T) {
	c := newTeams(t)
	lead := c.signIn("lead")
	preview := lead.post(timePlansPath, timePlanOn(0, "action=preview")...).want(http.StatusOK)
	assert.Contains(t, preview.text("#change-preview"), "0 → 6")
	assert.Zero(t, c.ourMinimum())

	assert.Equal(t, map[int]int{303: 1, 422: 2}, atOnce(3, func(int) *response { return lead.post(timePlansPath, timePlanOn(0)...) }))
	assert.Equal(t, 6, c.ourMinimum())
	assert.Contains(t, lead.page(defaultPool+"/queues/ours").text("#temporary"), "Minimum GPU 6 None Time plan burst")
	opened := lead.page(timePlansPath + "/1/edit").fields()
	lead.post(timePlansPath+"/1", "paused=true").wantSaved()
	assert.Zero(t, c.ourMinimum())

	stale := lead.post(timePlansPath+"/1", with(opened, ourMinimum+"=7")...).want(http.StatusConflict)
	assert.Contains(t, stale.text("[aria-label='Both versions']"), "Minimum GPU of ours in default 6 7")
	lead.post(timePlansPath+"/1", stale.fields()...).wantSaved()
	assert.Zero(t, c.ourMinimum(), "it stays paused, since that was not typed")
	lead.post(timePlansPath+"/1", "paused=false").wantSaved()
	assert.Equal(t, 7, c.ourMinimum())
	lead.post(timePlansPath + "/1/delete").wantSaved()
	assert.Zero(t, c.ourMinimum())
}

func TestATimePlanKeepsZeroAndBlankApart(t *testing.T) {
	c := newTeams(t)
	c.admin.post(defaultPool+"/queues/ours", "max.cpu=8", "weight=5").wantSaved()
	values := []string{"set.default.queue.ours.max.cpu=blank", "set.default.queue.ours.max.gpu=0", "set.default.queue.ours.weight=blank"}
	c.admin.post(timePlansPath, timePlanOn(0, append(values, ourMinimum+"=")...)...).wantSaved()
	during := c.state().Plan.Queues["ours"].Allocations[domain.DefaultPool]
	assert.Equal(t, domain.Shares{domain.GPU: {}}, during.Max)
	assert.Zero(t, during.Weight)
	assert.Subset(t, c.admin.page(timePlansPath+"/1/edit").fields(), values)
}

func TestAnEditCannotKeepATimePlanFromEnding(t *testing.T) {
	c := newTeams(t)
	c.admin.post(timePlansPath, timePlanOn(0, ourMinimum+"=", "set.default.tenant.team.min.gpu=14")...).wantSaved()
	lead := c.signIn("lead")
	lead.post(defaultPool+"/queues/ours", "min.gpu=14").
		wantProblem("min.gpu", "This would keep a time plan or a grant from ending. With the lasting values back: Minimum GPU can be at most 8")
	lead.post(defaultPool+"/queues/ours", "min.gpu=8").wantSaved()
	c.admin.post(timePlansPath + "/1/delete").wantSaved()
}

func TestARefusedSwitchIsShownAndRetried(t *testing.T) {
	c := newTeams(t)
	c.addQueue("other", "tenant=team")
	c.admin.post(timePlansPath, timePlanOn(2)...).wantSaved()
	c.admin.post(defaultPool+"/queues/other", "min.gpu=6").wantSaved()

	c.switchIn(2)
	assert.Contains(t, c.admin.page(timePlansPath).text("main"), "It should have begun, but the rules refuse that. Minimum GPU can be at most 2")
	c.admin.post(defaultPool+"/queues/other", "min.gpu=").wantSaved()
	c.switchIn(2)
	assert.Equal(t, 6, c.ourMinimum())
	assert.NotContains(t, c.admin.page(timePlansPath).text("main"), "refuse")
}

func TestATimePlanWhoseEndIsRefusedCannotBeDeleted(t *testing.T) {
	c := newTeams(t)
	c.admin.post(timePlansPath, timePlanOn(0, ourMinimum+"=", "set.default.tenant.team.min.gpu=2")...).wantSaved()
	c.admin.post(defaultPool+"/tenants/rivals", "min.gpu=6").wantSaved()
	c.admin.upload("/clusters/lab/settings", "", "nodes", nodeList(gpuNode("gpu-1"))).wantSaved()
	assert.Contains(t, c.admin.post(timePlansPath+"/1/delete").want(http.StatusConflict).text("main"), "do not let its values go back")
}

func TestATimePlansReasonIsKept(t *testing.T) {
	c := newTeams(t)
	c.admin.post(timePlansPath, timePlanOn(0, "reason=Deadline")...).wantSaved()
	c.admin.post(timePlansPath+"/1/delete", "reason=\x00").wantProblem("reason", "control")
	c.admin.post(timePlansPath+"/1/delete", "reason=Submitted").wantSaved()
	for _, path := range []string{historyPath, "/audit?kind=time+plan"} {
		assert.Regexp(t, "Submitted.*Deadline", c.admin.page(path).text("main"))
	}
}

func TestAnUnknownZoneHoldsUpNoOtherTimePlan(t *testing.T) {
	c := newTeams(t)
	c.admin.post(timePlansPath, timePlanOn(2)...).wantSaved()
	c.admin.post(timePlansPath, timePlanOn(2, "name=abroad", ourMinimum+"=7")...).wantSaved()
	c.execute("UPDATE time_plans SET zone = 'Mars/Olympus' WHERE name = 'abroad'")
	c.switchIn(2)
	assert.Equal(t, 6, c.ourMinimum())
	assert.Contains(t, c.admin.page(timePlansPath).text("[data-time-plan=abroad]"), "does not know the time zone Mars/Olympus")
	c.admin.post(timePlansPath+"/2", "paused=false").wantProblem("zone", "IANA")
	c.admin.post(timePlansPath+"/2", "paused=false", "zone=UTC").wantSaved()
	c.switchIn(2)
	assert.Equal(t, 7, c.ourMinimum())
}

func TestAFormHeldOpenAcrossASwitchSaysSo(t *testing.T) {
	c := newTeams(t)
	const path = defaultPool + "/queues/ours"
	lead := c.signIn("lead")
	lead.post(timePlansPath, timePlanOn(2)...).wantSaved()
	opened := lead.page(path).fields()
	c.switchIn(2)
	assert.Contains(t, lead.post(path, opened...).want(http.StatusConflict).text(".error-summary"), "A time plan, a budget or the end of a grant changed this")
	c.admin.post(path, "weight=3").wantSaved()
	assert.Contains(t, lead.post(path, opened...).want(http.StatusConflict).text(".error-summary"), "Someone changed this")
}

func TestABadTimePlanKeepsEveryValue(t *testing.T) {
	c := newTeams(t)
	c.addQueue("other", "tenant=team")
	const others = "set.default.queue.other.min.gpu"
	bad := []string{"name=A b", "remarks=\x00", "zone=Mars/Olympus", "start=25:00", "end=noon", "priority=-1", others + "=1,5", ourMinimum + "=9"}
	refused := c.admin.post(timePlansPath, append(bad, "days=")...).
		wantProblem("name", "lowercase").wantProblem("remarks", "control").wantProblem("zone", "IANA").wantProblem("days", "at least one").
		wantProblem("start", "24-hour").wantProblem("end", "24-hour").wantProblem("priority", "negative").
		wantProblem(others, "comma").wantProblem(ourMinimum, "can be at most 8")
	assert.Subset(t, refused.fields(), bad[2:])

	for field, fields := range map[string][]string{
		"allocations":                     {ourMinimum + "="},
		"paused":                          {"paused=maybe"},
		"reason":                          {"reason=\x00"},
		"zone":                            {"zone=Local"},
		"days":                            {"days=mon", "days=tue", "days=wed", "days=thu", "days=fri", "days=sat", "days=sun"},
		"set.default.queue.ours.min.tpus": {"set.default.queue.ours.min.tpus=1"},
		"set.default.queue.ours.weight":   {"set.default.queue.ours.weight=0"},
	} {
		c.admin.post(timePlansPath, timePlanOn(0, fields...)...).wantProblem(field, "")
	}
	for _, holder := range []string{"queue.theirs", "queue.nowhere", "tenant.team"} {
		c.signIn("lead").post(timePlansPath, timePlanOn(0, "set.default."+holder+".weight=3")...).wantProblem("allocations", "that you can change")
	}
	assert.Equal(t, "0", c.sql("SELECT count(*)::text FROM time_plans"))

	c.admin.post(timePlansPath, timePlanOn(2)...).wantSaved()
	c.admin.post(timePlansPath, timePlanOn(3, "name=late", ourMinimum+"=", others+"=6")...).wantProblem(others, "in the overlap with burst")
	c.admin.post(timePlansPath, timePlanOn(4, "name=late", ourMinimum+"=", others+"=6")...).wantSaved()
}
