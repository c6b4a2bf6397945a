package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
)

func TestRecentUseIsShownToEachOfTheirOwn(t *testing.T) {
	c := newTeams(t)
	c.admin.post(defaultPool, "half_life=a week").wantProblem("half_life", "such as")
	c.admin.post(defaultPool, "half_life=168h").wantSaved()
	c.admin.post(queuesPath+"/ours", "gpu=32").wantSaved()
	c.admin.post(defaultPool+"/tenants/team", "weight=1").wantSaved()
	c.goLive(runningJob("runs", "ours", "ann", 16), waitingJob("next", "ours", "ann", 8), waitingJob("secret", "theirs", "bob", 8))
	var recent domain.RecentUse
	for h, hours := range map[domain.Holder]float64{
		domain.TenantHolder("team"): 300, domain.QueueHolder("ours"): 412.5, domain.TenantHolder("rivals"): 100, domain.QueueHolder("theirs"): 77.25,
	} {
		recent.Put(domain.DefaultPool, h, domain.GPU, hours*3600)
	}
	require.NoError(t, c.store.SaveRecentUse(t.Context(), c.state().Cluster, recent))

	pool := c.admin.page(defaultPool)
	assert.Contains(t, pool.text("#recent-use"), "counts half after 7 days")
	assert.Regexp(t, `300 GPU-hours\s*75%`, pool.text(`[data-recent="tenant/team"]`))

	lead := c.signIn("lead").page(defaultPool)
	assert.Regexp(t, `300 GPU-hours\s*—\s*—`, lead.text(`[data-recent="tenant/team"]`))
	queue := c.signIn("ann").page(queuesPath + "/ours")
	assert.Contains(t, queue.text("[data-recent]"), "412.5 GPU-hours")
	assert.Contains(t, queue.text("[data-job=next] [data-wait=turn]"), "Another queue's turn comes first. This one has had 412.5 GPU-hours")
	api := c.signIn("ann").page("/api/v1/clusters/lab/allocations")
	assert.Contains(t, api.body, `"recent":{"hours":412.5}`)
	for _, page := range []*response{lead, queue, api} {
		assert.NotRegexp(t, `\b(theirs|rivals|secret|77\.25)\b`, page.body)
	}
}

func TestAMaxRunTimeIsPreviewedAndShown(t *testing.T) {
	c := newTeams(t)
	job := runningJob("long", "ours", "ann", 1)
	job.MaxRunTime = 2 * domain.Day
	c.goLive(job)
	const path = queuesPath + "/ours"
	c.admin.post(path, "max_run_time=12").wantProblem("max_run_time", "such as")
	preview := func(limit string) string {
		return c.admin.post(path, "max_run_time="+limit, "action=preview").want(http.StatusOK).text("#change-preview")
	}
	assert.Contains(t, preview("36h"), "Max run time No limit → 1 day 12 hours")
	assert.Contains(t, preview("36h"), "does not stop the 1 job that runs in queue ours")
	c.admin.post(path, "max_run_time=36h").wantSaved()
	assert.NotContains(t, preview("37h"), "does not stop")

	ann := c.signIn("ann")
	page := ann.page(path)
	assert.Regexp(t, `Max run time\s*1 day 12 hours`, page.text(".facts"))
	assert.Contains(t, page.text("#submit pre"), `max-exec-time-seconds: "129600"`)
	assert.Regexp(t, `Max run time\s*2 days`, ann.page("/clusters/lab/jobs/"+job.Key()).text(".facts"))
}
