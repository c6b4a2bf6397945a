package console

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/browsertest"
	"github.com/allot-project/allot/e2e/controlplane"
)

func TestTheOverviewLeadsToAFirstQueueAndThenToTrouble(t *testing.T) {
	cp := controlplane.New(t)
	require.NoError(t, cp.StartKueue(t.Context(), ""))
	require.NoError(t, cp.CreateNodes(t.Context(), gpuNode("first", "T4", 4), gpuNode("second", "T4", 4)))
	c := start(t)
	b := c.browseAs(t, allottest.AdminName, browsertest.WithJavaScript)
	addCluster(t, b, cp, "lab")
	b.WaitForText("2 steps remain")
	checkEveryScreen(b)
	b.Screenshot("overview-first-steps")

	b.Click("Create a queue")
	b.Fill("Queue name", "vision")
	b.Fill("CPU", "8")
	b.Fill("Memory", "32")
	b.Fill(gpuLimit, "8")
	b.Click("OK")
	c.post(t, "/clusters/lab/pools/default/queues/vision", url.Values{"min.gpu": {"8"}})
	b.Open("/clusters/lab")
	b.WaitForText("1 step remains")
	b.Click("Switch enforcement on")
	b.Click("Switch enforcement on")
	b.WaitForText("1 queue applied")
	b.Open("/clusters/lab")
	assert.Equal(t, []string{"The kubeconfig will soon stop working."}, b.Texts("#attention strong"), "the test's token lasts a week")
	assert.Empty(t, b.Texts("#first-steps"))
	b.WaitForRow("Use against guarantee", "vision", "0", "8 GPUs")

	_, err := cp.Kubectl(t.Context(), nil, "cordon", "second")
	require.NoError(t, err)
	b.WaitForText("The queue is guaranteed 4 of its 8 GPUs in pool default. Pool default is short of 4 GPUs: 1 node is cordoned.")
	b.Click("See how the pool is divided")
	assert.Equal(t, "/clusters/lab/pools/default", b.Address())

	b.Open("/clusters")
	b.Click("1 guarantee cannot be met.")
	assert.Equal(t, "/clusters/lab", b.Address())

	c.addUser(t, "lead")
	c.post(t, "/clusters/lab/tenants", url.Values{"name": {"others"}, "admins": {"lead"}})
	b.Click("Sign out")
	b.SignIn("lead", password)
	b.Open("/clusters/lab")
	b.WaitForText("Nothing needs attention")
	checkEveryScreen(b)
	b.Screenshot("overview-all-well")
}
