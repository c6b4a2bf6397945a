package web_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
)

const (
	dividePath = defaultPool + "/divide"

	teamMin, rivalsMin = "set.default.tenant.team.min.gpu", "set.default.tenant.rivals.min.gpu"
	oursMin, theirsMin = ourMinimum, "set.default.queue.theirs.min.gpu"
)

// press posts a page's form with some fields changed.
func (c *client) press(page *response, changes ...string) *response {
	c.t.Helper()
	return c.post(dividePath, with(page.fields(), changes...)...)
}

// minimums reads the GPU minimums in the default pool as they were typed.
func (c *console) minimums() string {
	var words []string
	for a := range c.state().Capacity.Pool(domain.DefaultPool).Root.All() {
		if share, stated := a.Allocation.Min[domain.GPU]; stated {
			words = append(words, a.Holder.Name+"="+domain.GPU.Input(share))
		}
	}
	return strings.Join(words, " ")
}

// newDivided is newTeams with all 16 GPUs given out.
func newDivided(t *testing.T) *console {
	t.Helper()
	c := newTeams(t)
	c.admin.post(dividePath, oursMin+"=8", rivalsMin+"=50%", theirsMin+"=100%").wantSaved()
	return c
}

func TestADivisionIsOnePreviewAndOneRevision(t *testing.T) {
	c := newDivided(t)
	revision := c.state().Cluster.Revision
	c.admin.press(c.admin.page(dividePath)).wantSaved()
	require.Equal(t, revision, c.state().Cluster.Revision, "the form as it stands changes nothing")

	preview := c.admin.press(c.admin.page(dividePath), teamMin+"=4", oursMin+"=4", rivalsMin+"=75%", "set.default.queue.ours.weight=7", "action=preview").want(http.StatusOK)
	assert.Contains(t, preview.text("#change-preview"), "The effective capacity of 2 queues changes.")
	assert.Contains(t, preview.text("[data-holder='queue/theirs']"), "Guaranteed 8 → 12")
	require.Equal(t, revision, c.state().Cluster.Revision)

	for range 2 { // a double click
		c.admin.press(preview).wantSaved()
	}
	assert.Equal(t, revision+1, c.state().Cluster.Revision)
	assert.Equal(t, "rivals=75% theirs=100% team=4 ours=4", c.minimums())
	assert.Equal(t, 7, c.allocation("ours").Weight)
}

func TestMovingBetweenTenantsIsOneStep(t *testing.T) {
	c := newDivided(t)
	form, move := c.admin.page(dividePath), []string{"move_from=queue/ours", "move_to=queue/theirs"}
	c.admin.press(form, append(move, "move_amount=9", "action=move")...).wantProblem("move_amount", "at most 8")
	c.admin.press(form, "move_amount=1", "action=move").wantProblem("move_from", "Choose")

	preview := c.admin.press(form, append(move, "move_amount=6")...).want(http.StatusOK) // by OK, which shows it first
	assert.Contains(t, preview.text("#filled"), "Moved 6 GPUs from queue ours to queue theirs.")
	c.admin.press(preview).wantSaved()
	assert.Equal(t, "rivals=14 theirs=100% team=2 ours=2", c.minimums())
}

func TestADivisionsProblemsStandAtTheirRows(t *testing.T) {
	c := newDivided(t)
	const memory = "set.default.queue.ours.max.memory"
	refused := c.admin.press(c.admin.page(dividePath), oursMin+"=9", theirsMin+"=many", "reason=why")
	refused.wantProblem(oursMin, "Queue ours: Minimum GPU can be at most 8").wantProblem(theirsMin, "Minimum GPU of queue theirs")
	assert.Subset(t, refused.fields(), []string{oursMin + "=9", theirsMin + "=many", "reason=why"})

	// One in another resource brings that onto the screen.
	other := c.admin.press(c.admin.page(dividePath+"?resource=memory"), memory+"=lots", "action=resource:gpu").want(http.StatusOK)
	assert.Contains(t, other.text("#division-sum"), "Maximum memory of queue ours")
	c.admin.press(other).wantProblem(memory, "Maximum memory")

	for _, field := range []string{"set.default.queue.ours.mni.gpu", "set.other.queue.ours.min.gpu", "set.default.queue.ours.min.npu", "set.default.queue.nobody.weight"} {
		c.admin.post(dividePath, field+"=1", oursMin+"=1").want(http.StatusUnprocessableEntity)
	}
	assert.Equal(t, "rivals=50% theirs=100% team=8 ours=8", c.minimums())
}

func TestAnAddressFillsInADivision(t *testing.T) {
	c := newDivided(t)
	page := c.admin.page(dividePath + "?" + oursMin + "=3&set.default.queue.ours.max.cpu=20&reason=Suggested")
	assert.Contains(t, page.text("[data-holder='queue/ours']"), "was 8")
	c.admin.press(page).wantSaved()
	assert.Equal(t, domain.Share{Amount: 3}, c.allocation("ours").Min[domain.GPU])
	assert.Equal(t, domain.Share{Amount: 20 * domain.Core}, c.allocation("ours").Max[domain.CPU])
}

func TestAStaleDivisionKeepsOnlyWhatWasTyped(t *testing.T) {
	c := newDivided(t)
	form := c.admin.page(dividePath)
	c.admin.post(defaultPool+"/queues/theirs", "min.gpu=2").wantSaved()

	typing := c.admin.press(form, oursMin+"=5", "action=draft").want(http.StatusOK)
	assert.Contains(t, typing.text("#division-sum"), "1 field changed")
	c.admin.press(form, oursMin+"=5", "action=resource:cpu").want(http.StatusConflict)
	conflict := c.admin.press(form, oursMin+"=5").want(http.StatusConflict)
	assert.Equal(t, "Minimum GPU of queue ours 8 5", conflict.text("[aria-label='Both versions'] tbody"))
	c.admin.press(conflict).wantSaved()
	assert.Equal(t, "rivals=50% theirs=2 team=8 ours=5", c.minimums())
}

func TestATenantAdminDividesOnlyTheirShare(t *testing.T) {
	c := newDivided(t)
	c.addQueue("second", "tenant=team")
	lead := c.signIn("lead")
	form := lead.page(dividePath)
	assert.NotRegexp(t, "rivals|theirs", form.body)
	assert.NotContains(t, form.body, teamMin)
	assert.Contains(t, form.text("#division-sum"), "8 of 8 GPUs in minimums")

	hidden, unknown := lead.post(dividePath, theirsMin+"=100%"), lead.post(dividePath, "set.default.queue.nobody.min.gpu=100%")
	assert.Equal(t, strings.ReplaceAll(unknown.text(".error-summary"), "nobody", "theirs"), hidden.want(http.StatusUnprocessableEntity).text(".error-summary"))
	lead.post(dividePath, teamMin+"=16").want(http.StatusUnprocessableEntity)
	lead.press(form, "within=root", "action=evenly").wantProblem("within", "Choose a tenant")
	lead.press(form, "move_amount=1", "move_from=queue/theirs", "move_to=queue/ours", "action=move").wantProblem("move_from", "Choose")

	c.admin.post(defaultPool+"/queues/theirs", "min.gpu=2").wantSaved() // which is not theirs to notice
	lead.press(lead.press(form, "action=evenly").want(http.StatusOK)).wantSaved()
	assert.Equal(t, "rivals=50% theirs=2 team=8 ours=4 second=4", c.minimums())
}

func TestAQueueJoinsAPoolInItsDivision(t *testing.T) {
	c := newTeams(t)
	c.admin.post("/clusters/lab/pools", "name=fast", "nodes=gpu-2").wantSaved()
	const path = "/clusters/lab/pools/fast/divide"
	press := func(page *response, changes ...string) *response {
		return c.admin.post(path, with(page.fields(), changes...)...)
	}
	page := press(c.admin.page(path), "joining=queue/ours", "action=join")
	page = press(page, "joining=queue/theirs", "action=join")
	assert.Equal(t, 4, page.Find("[data-holder]").Length(), "their tenants come along")
	page = press(press(page, "action=evenly"), "action=leave:tenant/rivals")
	press(page).wantSaved()

	state := c.state()
	assert.EqualValues(t, 4, state.Capacity.Allotment("fast", domain.QueueHolder("ours")).Figures.Of(domain.GPU).Guaranteed)
	assert.Nil(t, state.Capacity.Allotment("fast", domain.TenantHolder("rivals")))
}

func TestDividingAThousandQueues(t *testing.T) {
	c := newLab(t)
	c.addQueue("model")
	admin, err := c.store.User(t.Context(), db.FirstAdmin)
	require.NoError(t, err)
	name := func(i int) string { return fmt.Sprintf("%s-%04d", strings.Repeat("q", 58), i) }
	_, err = c.store.Change(t.Context(), db.Edit{Cluster: "lab", By: admin, Apply: func(plan domain.Plan, _ *domain.State) error {
		for i := range 999 {
			plan.PutQueue(name(i), plan.Queues["model"])
		}
		return nil
	}})
	require.NoError(t, err)

	page := c.admin.press(c.admin.page(dividePath+"?resource=memory"), "action=evenly").want(http.StatusOK)
	page = c.admin.press(page, "action=resource:gpu")
	page = c.admin.press(page, "q=-0998", "action=enter").want(http.StatusOK)
	last := "set.default.queue." + name(998) + ".min.gpu"
	require.Contains(t, page.fields(), last+"=")
	page = c.admin.press(page, last+"=17", "q=", "action=search")
	assert.Less(t, len(page.fields()), 250)
	page = c.admin.press(page).wantProblem(last, "at most 16")
	c.admin.press(page, last+"=16").wantSaved()

	root := c.state().Capacity.Pool(domain.DefaultPool).Root
	assert.Equal(t, 1280*domain.GiB, root.Claimed(domain.Memory))
	assert.Equal(t, domain.GiB, slices.Min(root.OfChildren(domain.Memory, domain.Guaranteed)))
	assert.Equal(t, name(998)+"=16", c.minimums())
}

func TestTheDistributionSaysEachReasonOnce(t *testing.T) {
	c := newDivided(t)
	cordoned := strings.Replace(gpuNode("gpu-2"), `"status"`, `"spec": {"unschedulable": true}, "status"`, 1)
	c.admin.upload("/clusters/lab/settings", "", "nodes", nodeList(gpuNode("gpu-1"), cordoned)).wantSaved()
	page := c.admin.page(defaultPool)
	assert.Equal(t, 1, strings.Count(page.text("main"), "1 node is cordoned"))
	assert.Equal(t, "1 1 1 1", page.text("td[data-label=Why]"))
	assert.Equal(t, 4, page.Find("[data-holder] .bar").Length())
	assert.Contains(t, c.admin.page(page.Find(".tabs a").Eq(1).AttrOr("href", "")).text(".reasons"), "short of 80 cores")
}

func TestDividingByUse(t *testing.T) {
	c := newTeams(t)
	c.admin.press(c.admin.page(dividePath), "action=by-use").wantProblem("within", "No use of GPU is recorded in pool default")
	jobs := []domain.Job{runningJob("a", "ours", "ann", 3), runningJob("b", "theirs", "bob", 1)}
	record := func(day time.Time) {
		state := c.state().WithJobs(jobs)
		require.NoError(t, c.store.RecordUsage(t.Context(), state.Cluster, report.NewSample(state, report.Bucket{Start: day, Step: time.Hour})))
	}
	now := time.Now().UTC()
	lastMonth := time.Date(now.Year(), now.Month()-1, 20, 0, 0, 0, 0, time.UTC)
	record(lastMonth)
	jobs = jobs[1:]
	record(time.Date(now.Year(), now.Month(), 1, 0, 0, 0, 0, time.UTC)) // which does not count

	filled := c.admin.press(c.admin.page(dividePath), "action=by-use").want(http.StatusOK)
	assert.Contains(t, filled.text("#filled"), "by the use in "+lastMonth.Format("January 2006"))
	c.admin.press(filled).wantSaved()
	assert.Equal(t, "rivals=4 theirs=4 team=12 ours=12", c.minimums())
}

func TestADivisionMakesNoTemporaryValueLasting(t *testing.T) {
	c := newTeams(t)
	c.addQueue("second", "tenant=team")
	c.admin.post(timePlansPath, timePlanOn(2)...).wantSaved()
	c.switchIn(2)
	form := c.admin.page(dividePath)
	assert.Contains(t, form.text("[data-holder='queue/ours']"), "temporary")
	c.admin.press(form, "move_amount=1", "move_from=queue/ours", "move_to=queue/second", "action=move").wantProblem("move_amount", "temporary value lasting")

	filled := c.admin.press(form, "within=team", "action=evenly")
	assert.Contains(t, filled.text("#filled"), "The temporary values of ours were left alone.")
	c.admin.press(filled).wantSaved()
	assert.Equal(t, "team=8 ours=6 second=2", c.minimums())

	form = c.admin.page(dividePath)
	c.switchIn(5)
	c.admin.press(c.admin.press(form, rivalsMin+"=1").want(http.StatusConflict)).wantSaved()
	assert.Equal(t, "rivals=1 team=8 second=2", c.minimums())
}
