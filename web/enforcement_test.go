package web_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kueue"
)

func TestPlanningOnlyClusterHasManifestsButNoEnforcement(t *testing.T) {
	c := newTeams(t)
	manifests := c.admin.page("/clusters/lab/manifests.yaml")
	assert.Equal(t, "application/yaml", manifests.header.Get("Content-Type"))
	assert.Contains(t, manifests.body, "name: allot-queue-ours")
	assert.Contains(t, c.admin.post("/clusters/lab/enforcement", "enforce=on").text(".error-summary"), "planning only")
	assert.False(t, c.state().Cluster.Enforcing)
}

// addQueues adds n queues with the members ann and bob, in one revision.
func (c *console) addQueues(n int) {
	c.t.Helper()
	_, err := c.store.Change(c.t.Context(), db.Edit{Cluster: "lab", By: domain.User{Role: domain.RoleAdmin}, Apply: func(plan domain.Plan, _ *domain.State) error {
		for i := range n {
			queue := domain.NewQueue()
			queue.Members, queue.Allocations = []string{"ann", "bob"}, domain.Allocations{domain.DefaultPool: {}}
			plan.Queues[fmt.Sprint("queue-", i)] = queue
		}
		return nil
	}})
	require.NoError(c.t, err)
}

func TestALargePlansManifestsAreMadeOnlyForAReaderWhoWaits(t *testing.T) {
	c := newTeams(t)
	assert.Contains(t, c.admin.page("/clusters/lab/enforcement").text("pre"), "name: allot-queue-ours")
	c.addQueues(20)
	page := c.admin.page("/clusters/lab/enforcement")
	assert.Empty(t, page.text("pre"))
	assert.Contains(t, page.text("main"), "too long for this page")
	assert.Contains(t, c.admin.page("/clusters/lab/manifests.yaml").body, "name: allot-queue-queue-19")

	left, leave := context.WithCancel(t.Context())
	leave()
	_, err := kueue.Dialect{}.Manifests(left, c.state())
	assert.ErrorIs(t, err, context.Canceled)
}

func TestQueueStatusFollowsTheWorkersReport(t *testing.T) {
	c := newTeams(t)
	c.goLive()
	status := func(queue string) string { return c.admin.page(queuesPath + "/" + queue).text("[data-status]") }
	assert.Equal(t, "planned", status("ours"))
	c.admin.post("/clusters/lab/enforcement", "enforce=on").wantSaved()
	assert.Equal(t, "pending", status("ours"))

	cluster := c.state().Cluster
	require.NoError(t, c.store.SaveReport(t.Context(), cluster, domain.ApplyReport{
		Revision: cluster.Revision, Failed: map[string]string{"theirs": "the webhook said no"},
		Repaired: []domain.Drift{{Object: "ClusterQueue allot-queue-ours", Queue: "ours", Change: "deleted"}},
	}))
	assert.Equal(t, []string{"applied", "failed"}, []string{status("ours"), status("theirs")})
	assert.Contains(t, c.admin.page(queuesPath+"/theirs").text(".notice.bad"), "the webhook said no")
	assert.Contains(t, c.admin.page(queuesPath+"/ours").text("[aria-label='Drift repaired']"), "allot-queue-ours deleted")

	c.admin.post(queuesPath+"/ours", "cpu=1").wantSaved()
	assert.Equal(t, "pending", status("ours"))
}

func TestAClusterThatIsAheadIsOverwrittenByName(t *testing.T) {
	c := newTeams(t)
	c.goLive()
	c.admin.post("/clusters/lab/enforcement", "enforce=on").wantSaved()
	c.admin.post("/clusters/lab/overwrite").want(http.StatusConflict)
	cluster := c.state().Cluster
	deletes := []domain.Item{{Kind: domain.ItemQueue, Name: "newer"}, {Kind: domain.ItemMember, Name: "eve", Queue: "ours"}}
	require.NoError(t, c.store.SaveReport(t.Context(), cluster, domain.ApplyReport{Revision: domain.NoRevision, Ahead: domain.NewAhead("a.b", deletes, cluster.Revision)}))

	assert.Contains(t, c.admin.page("/clusters/lab").text(".notice.bad"), "Allot has stopped writing")
	assert.NotContains(t, c.signIn("ann").page(queuesPath+"/ours").text("main"), "newer")
	assert.Contains(t, c.admin.page("/clusters/lab/enforcement").text("#ahead"), "delete queue newer and member eve of queue ours")
	assert.Contains(t, c.admin.page("/clusters/lab/withdraw").text("[role=alert]"), "Adopt or overwrite them first")
	question := c.admin.page("/clusters/lab/overwrite")
	assert.Equal(t, "queue newer member eve of queue ours", question.text("#deletes"))

	assert.Contains(t, c.admin.post("/clusters/lab/overwrite").want(http.StatusConflict).text("#deletes"), "newer")
	require.NotNil(t, c.state().Cluster.Ahead())
	c.admin.post("/clusters/lab/overwrite", question.fields()...).wantSaved()
	assert.Equal(t, "pending", c.admin.page(queuesPath+"/ours").text("[data-status]"))
}

func TestUnreachableClusterKeepsItsInventoryAndSaysWhy(t *testing.T) {
	c := newLab(t)
	c.goLive()
	require.NoError(t, c.store.SaveSyncError(t.Context(), c.state().Cluster, errors.New("connection refused\x00")))
	page := c.admin.page("/clusters/lab/nodes")
	assert.Regexp(t, `last confirmed \d+s ago\. Cause: connection refused`, page.text(".notice.bad"))
	assert.Equal(t, 2, page.Find("tbody tr").Length())
}

func TestFormsSayWhatTheSchedulerOnlyApproximates(t *testing.T) {
	c := newTeams(t)
	assert.Contains(t, c.admin.page("/clusters/lab/new-queue").text("#max_applications-caveat"), "approximated on Kueue")
	window := c.admin.page(defaultPool + "/queues/ours")
	assert.Contains(t, window.text("#weight-caveat"), "approximated on Kueue")
	assert.Contains(t, window.text("[data-tab=users]"), "User weight is approximated")
}
