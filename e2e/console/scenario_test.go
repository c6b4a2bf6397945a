package console

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/browsertest"
	"github.com/allot-project/allot/e2e/controlplane"
)

const (
	trainingPage  = "/clusters/alibaba/queues/training"
	trainingQuota = "Quota of alibaba/training"
	trainingGrant = "Allocation of training in alibaba/v100"
)

// scenario is Allot's main job, on the nodes of a production cluster.
type scenario struct {
	console
	t  *testing.T
	cp *controlplane.ControlPlane
	b  *browsertest.Browser
}

func TestSharingTheAlibabaCluster(t *testing.T) {
	cp, nodes := controlplane.New(t), alibabaNodes(t)
	require.NoError(t, cp.StartKueue(t.Context(), ""))
	require.NoError(t, cp.CreateNodes(t.Context(), nodes...))
	s := scenario{console: start(t), t: t, cp: cp}
	s.b = s.browseAs(t, allottest.AdminName, browsertest.WithJavaScript)

	s.connect()
	s.createPool()
	s.createQueues()
	s.allocate()
	s.loseNodes(namesOf(nodes, "V100M32", 8))
	s.lookAsMember()
}

// show checks the page and keeps a picture of it.
func (s scenario) show(name string) {
	checkEveryScreen(s.b)
	s.b.Screenshot("alibaba-" + name)
}

func (s scenario) connect() {
	b := s.b
	addCluster(s.t, b, s.cp, "alibaba")
	b.WaitForText("1,523 nodes with 6,212 GPUs")
	b.WaitForText("Job scheduler Kueue")
	for _, model := range []struct{ name, nodes, cards string }{
		{"G2", "549", "4,392"}, {"T4", "404", "842"}, {"G3", "39", "312"}, {"P100", "134", "265"},
		{"V100M32", "30", "204"}, {"V100M16", "55", "195"}, {"A10", "2", "2"},
	} {
		b.WaitForRow(gpuModels, model.name, "exclusive", "Not reported", model.nodes, model.cards, model.cards)
	}
	s.show("overview")

	b.Click("V100M32")
	b.WaitForText("30 nodes")
	s.show("nodes")
}

func (s scenario) createPool() {
	b := s.b
	b.Click("Pools")
	b.Click("Create pool")
	b.Fill("Pool name", "v100")
	b.Fill("Label selector", modelLabel+" in (V100M16, V100M32)")
	b.WaitForText("85 nodes, 399 GPU cards")
	s.show("pool")
	b.Click("OK")
	b.WaitForText("Created pool v100.")
}

func (s scenario) createQueues() {
	b := s.b
	for _, user := range []string{"ada", "grace"} {
		b.Click("Users")
		b.Click("Add user")
		b.Fill("User name", user)
		b.Fill("Password", password)
		b.Click("OK")
	}
	b.Click("Clusters")
	b.Click("alibaba")
	b.Click("Create Queue")
	b.Fill("Queue name", "training")
	b.Choose("Pool", "v100")
	b.Fill("CPU", "4000")
	b.Fill("Memory", "25000")
	b.Fill(gpuLimit, "390")
	b.Tick("ada")
	b.Tick("grace")
	s.show("create-queue")
	b.Click("OK")
	b.WaitForText("Members ada, grace")

	// A neighbour, of which the members must learn nothing.
	s.post(s.t, "/clusters/alibaba/queues", url.Values{"name": {"payroll"}, "pool": {"v100"}, "cpu": {"8"}, "memory": {"32"}})
}

func (s scenario) allocate() {
	b := s.b
	b.Click("Resource Distribution Policy")
	b.Choose("Resource Pool", "v100")
	b.Click("Show")
	b.Click("Modify training")
	b.Fill("Minimum Resource: GPU", "360")
	b.Fill("Maximum Resource: GPU", "380")
	b.Fill("Reserved Resource: GPU", "64")
	s.show("allocation")
	b.Click(userTab)
	b.Click("Add User Policy")
	b.Fill("Username", "ada")
	b.Fill("Max GPUs of the new policy", "16")
	b.Click("OK")
	b.Click("training")
	b.WaitForRow(trainingGrant, "GPU", "360 (90.2%)", "360 (90.2%)", "380 (95.2%)", "380 (95.2%)", "64 (16%)", "64 (16%)")
}

// loseNodes takes nodes of 8 cards from the pool's 399, while the browser stays on the queue's page.
func (s scenario) loseNodes(nodes []string) {
	b := s.b
	s.kubectl(append([]string{"cordon"}, nodes[:8]...)...)
	s.awaitGuarantee("335", "8 nodes were cordoned")
	b.WaitForText("Pool v100 is short of 64 GPUs: 8 nodes are cordoned.")
	b.WaitForRow(trainingGrant, "GPU", "360 (90.2%)", "335 (84%)", "380 (95.2%)", "335 (84%)", "64 (16%)", "64 (16%)")
	s.show("cordoned")

	require.NoError(s.t, s.cp.CreateNodes(s.t.Context(), gpuNode("newcomer", "V100M32", 8)))
	s.awaitGuarantee("343", "a node joined")

	s.kubectl("delete", "node", "newcomer")
	s.awaitGuarantee("335", "a node left")

	s.kubectl("patch", "node", nodes[8], "--subresource", "status", "--patch", `{"status":{"conditions":[{"type":"Ready","status":"False"}]}}`)
	s.awaitGuarantee("327", "a node turned NotReady")
	b.WaitForText("Pool v100 is short of 72 GPUs: 8 nodes are cordoned, 1 node is not ready.")

	b.Click("Whole pool")
	b.WaitForText("Only 327 can be guaranteed now")
	s.show("distribution")
}

func (s scenario) kubectl(args ...string) {
	s.t.Helper()
	_, err := s.cp.Kubectl(s.t.Context(), nil, args...)
	require.NoError(s.t, err)
}

// awaitGuarantee logs how long the server takes to guarantee the queue so many
// GPUs, and then waits for the open page to follow.
func (s scenario) awaitGuarantee(cards, event string) {
	s.t.Helper()
	began := time.Now()
	require.EventuallyWithT(s.t, func(t *assert.CollectT) {
		page, err := s.script.Page(s.t.Context(), trainingPage)
		require.NoError(t, err)
		assert.Equal(t, cards, page.Find("[data-quota=gpu] td").Eq(1).Text())
	}, time.Minute, 50*time.Millisecond, "after %s", event)
	served := time.Since(began)
	s.b.WaitForRow(trainingQuota, "Exclusive GPU", "390", cards, cards)
	s.t.Logf("After %s, the HTML had %s GPUs in %v and the open page in %v.",
		event, cards, served.Round(time.Millisecond), time.Since(began).Round(time.Millisecond))
}

func (s scenario) lookAsMember() {
	b := s.b
	b.Click("Sign out")
	b.SignIn("ada", password)
	assert.Equal(s.t, "/my/jobs", b.Address())
	b.Click("My queues")
	assert.Equal(s.t, []string{"alibaba / training"}, b.Texts("main h2"))
	b.WaitForRow(trainingQuota, "Exclusive GPU", "390", "327", "327")
	b.WaitForRow("User policies of training in alibaba/v100", "ada", "Personal", "1", "16 0 in use")
	b.WaitForText("8 nodes are cordoned")
	assert.NotContains(s.t, b.Text(), "payroll")
	s.show("my-queues")

	b.Open("/clusters/alibaba/queues/payroll")
	assert.Equal(s.t, http.StatusNotFound, b.Status())
	b.Open("/clusters/alibaba/pools/v100/queues/training")
	assert.Equal(s.t, http.StatusForbidden, b.Status())
}
