package web_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/scenario"
)

func (r *response) concerns() []string {
	return r.Find("[data-concern]").Map(func(_ int, s *goquery.Selection) string { return s.AttrOr("data-concern", "") })
}

// enforceWith switches enforcement on, and stores the outcome of an apply.
func (c *console) enforceWith(report domain.ApplyReport) {
	c.t.Helper()
	c.admin.post("/clusters/lab/enforcement", "enforce=on").wantSaved()
	cluster := c.state().Cluster
	report.Revision, report.Identity = cluster.Revision, cluster.Identity.Mark()
	require.NoError(c.t, c.store.SaveReport(c.t.Context(), cluster, report))
}

func TestTheOverviewLeadsFromEachConcernToItsFix(t *testing.T) {
	c := newTeams(t)
	c.goLive()
	c.enforceWith(domain.ApplyReport{})
	assert.Contains(t, c.admin.page("/clusters/lab").text("#attention"), "Nothing needs attention")

	jobs := domain.CopyJobs(scenario.Given(scenario.Running("ours", "gpu=2 user=ann"), scenario.Waiting("theirs", "gpu=99 user=bob")).Jobs)
	jobs[0].Stuck, jobs[0].PodReason, jobs[0].Name = true, "The image is missing.", "<b>train</b>"
	jobs[1].Submitted = time.Now().Add(-3 * time.Hour)
	require.NoError(t, c.store.SaveJobs(t.Context(), c.state().Cluster, jobs))
	c.signIn("ann").post("/requests", "kind=access", "cluster=lab", "queue=theirs", "reason=a project").wantSaved()
	c.enforceWith(domain.ApplyReport{Failed: map[string]string{"ours": "it clashes with theirs"}})

	page := c.admin.page("/clusters/lab")
	assert.Equal(t, []string{"apply-failed", "stuck-jobs", "long-waits", "pending-requests"}, page.concerns())
	assert.Regexp(t, `<b>train</b> Submitted to queue ours \w+ ago. The image is missing.`, page.text("[data-concern=stuck-jobs] li"))
	assert.Equal(t, "/clusters/lab/jobs/"+jobs[0].Key(), page.Find("[data-concern=stuck-jobs] li a").AttrOr("href", ""))
	assert.Contains(t, page.text("[data-concern=apply-failed]"), "it clashes with theirs")
	assert.Contains(t, page.text(".standings tbody"), "team tenant 2 8 GPUs 0 running, 1 stuck and 0 waiting")

	lead := c.signIn("lead")
	own := lead.page("/clusters/lab")
	assert.Equal(t, []string{"apply-failed", "stuck-jobs"}, own.concerns())
	assert.NotRegexp(t, `theirs|rivals`, own.body)
	for reader, page := range map[*client]*response{c.admin: page, lead: own} {
		for _, link := range page.Find("#attention a, .standings a").EachIter() {
			reader.get(link.AttrOr("href", "")).want(http.StatusOK)
		}
	}
}

func TestAnApplyThatWasLeftUnfinishedStaysOnTheOverview(t *testing.T) {
	c := newTeams(t)
	c.goLive()
	set := func(enforce string) []string {
		c.admin.post("/clusters/lab/enforcement", "enforce="+enforce).wantSaved()
		return c.admin.page("/clusters/lab").concerns()
	}
	unfinished, off := []string{"apply-unfinished"}, []string{"enforcement-off"}

	c.enforceWith(domain.ApplyReport{Failed: map[string]string{"ours": "refused"}})
	assert.Equal(t, unfinished, set("off"))
	assert.Contains(t, c.admin.page("/clusters/lab/enforcement").text(".notice.bad"), "preemption paused")
	assert.Empty(t, set("on"))
	assert.Equal(t, unfinished, set("off"), "nothing was applied in between")
	c.enforceWith(domain.ApplyReport{})
	assert.Equal(t, off, set("off"))

	c.enforceWith(domain.ApplyReport{Failure: "the credentials have expired"})
	c.goLive()
	page := c.admin.page("/clusters/lab")
	assert.Equal(t, unfinished, page.concerns(), "new credentials switch enforcement off too")
	assert.Empty(t, page.text("#first-steps"))

	require.NoError(t, c.store.Uninstall(t.Context(), c.state().Cluster, func(context.Context) error { return nil }))
	assert.Equal(t, off, c.admin.page("/clusters/lab").concerns())
}

func TestClustersAddsAllUp(t *testing.T) {
	c := newTeams(t)
	c.admin.upload("/clusters", "planned", "nodes", nodeList(gpuNode("gpu-1"))).wantSaved()
	c.goLive(domain.CopyJobs(scenario.Given(scenario.Running("ours", "gpu=2"), scenario.Waiting("ours", "gpu=1"), scenario.Waiting("theirs", "gpu=1")).Jobs)...)

	page := c.admin.page("/clusters")
	assert.Contains(t, page.text("#fleet"), "24 on 3 nodes in 2 clusters")
	assert.Contains(t, page.text("#fleet"), "2 1 running")
	assert.Equal(t, "A100 exclusive 80 GiB 3 24 24 0 0 of 16", page.text("[aria-label='Capacity by GPU model'] tbody"), "use is known only of the live one")
	assert.Contains(t, page.text("[aria-label=Clusters] tbody"), "warning Enforcement is off. And 1 more.")

	own := c.signIn("lead").page("/clusters")
	assert.Contains(t, own.text("#fleet"), "16 on 2 nodes in 1 cluster")
	assert.Contains(t, own.text("#fleet"), "1 1 running")
}
