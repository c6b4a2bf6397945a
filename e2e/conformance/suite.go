package conformance

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/e2e/allottest"
)

const (
	clusterName = "lab"
	clusterPath = "/clusters/" + clusterName
	password    = "long enough"
)

// The users. The first two are members of every queue unless a test says otherwise.
const (
	ann      = "a.b@example.com"
	bob      = "a-b@example.com"
	stranger = "stranger"
)

// suite is one Allot that manages one cluster.
type suite struct {
	driver Driver
	server Server
	admin  *allottest.Client
	ledger *Ledger
	// link and unreachable are the driver's, if it is Linked.
	link        Link
	unreachable string
	// pools counts those that newPool has made.
	pools int
	// latencies has, for each wait, the time from the last form until the pages said "applied".
	latencies []time.Duration
}

// Run starts bin/allot, connects it to the driver's cluster, and runs the whole suite.
// The default pool has 16 GPUs and 160 CPUs.
func Run(t *testing.T, driver Driver) {
	var link Link
	var unreachable string
	if linked, is := driver.(Linked); is {
		link, unreachable = linked.Link(t)
	}
	s := connect(t, driver, GPUNode("gpu-1", nil), GPUNode("gpu-2", nil),
		GPUNode("east-1", inPool("east")), GPUNode("west-1", inPool("west")), SharingNode("shared-1", inPool("shared")))
	s.link, s.unreachable = link, unreachable
	for _, pool := range []string{"east", "west", "shared"} {
		s.createPool(t, pool)
	}
	if !t.Run("nothing is written until enforcement is on", s.testEnforcement) {
		return
	}
	scenarios := s.scenarios()
	assert.Empty(t, unproven(scenarios, driver.Dialect(), driver.Shortfalls()), "declared as enforced, but no scenario would fail without it")
	s.runAll(t, scenarios)

	if n := len(s.latencies); n > 0 {
		slices.Sort(s.latencies)
		t.Logf("From saving a form to \"applied\", over %d saves: median %v, longest %v.", n, s.latencies[n/2], s.latencies[n-1])
	}
}

// scenarios lists all that Run tests once enforcement is on. Those that add nodes come last.
func (s *suite) scenarios() []scenario {
	return append(s.tableScenarios(), []scenario{
		{name: "quotas of CPU and memory", proves: domain.FeatureQuota, test: s.testQuotaBeyondGPUs},
		{name: "a job passes those that wait at a quota", needs: needs{domain.FeatureQuota}, test: s.testPassingAtAQuota},
		{name: "jobs stay on their pool's nodes", proves: domain.FeaturePools, exact: true, test: s.testPoolNodes},
		{name: "two siblings together leave a reserve", proves: domain.FeatureReserved, exact: true, test: s.testReserveAgainstTwo},
		{name: "protected work outlasts its minimum", proves: domain.FeatureProtected, needs: needs{domain.FeatureMinimum}, test: s.testProtected},
		{name: "only members submit", proves: domain.FeatureMembers, test: s.testMembers},
		{name: "a group submits", proves: domain.FeatureGroups, exact: true, real: true, test: s.testGroups},
		{name: "a service account submits", proves: domain.FeatureServiceAccounts, exact: true, real: true, test: s.testServiceAccounts},
		{name: "a namespace's work is charged", proves: domain.FeatureNamespaces, exact: true, real: true, test: s.testNamespaces},
		{name: "held and draining", proves: domain.FeatureState, test: s.testStates},
		{name: "ordering", proves: domain.FeatureOrdering, test: s.testOrdering},
		{name: "priority", proves: domain.FeaturePriority, needs: needs{domain.FeatureMinimum}, test: s.testPriority},
		{name: "a max run time holds without Allot", proves: domain.FeatureMaxRunTime, test: s.testMaxRunTime},
		{name: "a spent budget holds a queue", proves: domain.FeatureBudgetHold, test: s.testBudgetHold},
		{name: "a spent budget holds a member", proves: domain.FeatureMemberHold, test: s.testMemberHold},
		{name: "Allot is killed during an apply", real: true, test: s.testKills},
		{name: "the scheduler is away", real: true, test: s.testOutage},
		{name: "random plans admit what Allot shows", needs: needs{domain.FeatureMaximum, domain.FeatureReserved, domain.FeatureQuota}, test: s.testRandomPlans},
		{name: "a taint counts once it is tolerated", proves: domain.FeatureTolerations, exact: true, real: true, test: s.onNodes((*nodeSuite).testOtherTaint)},
		{name: "a job stays in one rack", proves: domain.FeatureTopology, real: true, test: s.onNodes((*nodeSuite).testRacks)},
		{name: "a pool grows from nothing", proves: domain.FeatureAutoscale, exact: true, real: true, test: s.onNodes((*nodeSuite).testAutoscaling)},
		{name: "the Alibaba trace passes no maximum", needs: needs{domain.FeatureMaximum, domain.FeaturePools, domain.FeatureSharedGPU}, test: s.testReplay},
	}...)
}

// connect starts bin/allot, and adds the users and the driver's cluster with the nodes.
func connect(t *testing.T, driver Driver, nodes ...Node) *suite {
	require.NoError(t, driver.AddNodes(t.Context(), nodes))
	s := &suite{driver: driver, ledger: NewLedger(t, driver)}
	if own, hasOwn := driver.(Server); hasOwn {
		s.server = own
	} else {
		s.server = allottest.New(t)
	}
	var err error
	s.admin, err = s.server.SignIn(t.Context(), allottest.AdminName, allottest.AdminPassword)
	require.NoError(t, err)
	for _, user := range []string{ann, bob, stranger} {
		require.NoError(t, s.admin.Post(t.Context(), "/users", url.Values{"username": {user}, "password": {password}, "role": {"user"}}))
	}
	require.NoError(t, s.driver.Connect(t.Context(), s.admin, clusterName))
	if len(nodes) > 0 {
		s.awaitNode(t, nodes[0].Name)
	}
	return s
}

func inPool(name string) map[string]string { return map[string]string{PoolLabel: name} }

// createPool creates a pool of the nodes that are labelled by inPool.
func (s *suite) createPool(t *testing.T, name string, fields ...string) {
	t.Helper()
	label := PoolLabel
	if own, hasOwn := s.driver.(OneLabel); hasOwn {
		label = own.PoolLabel()
	}
	s.post(t, "/pools", append(fields, "name="+name, "selector="+label+"="+name)...)
}

// addNodes returns once Allot knows the nodes.
func (s *suite) addNodes(t *testing.T, nodes ...Node) {
	t.Helper()
	require.NoError(t, s.driver.AddNodes(t.Context(), nodes))
	for _, node := range nodes {
		s.awaitNode(t, node.Name)
	}
}

func (s *suite) awaitNode(t *testing.T, name string) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		_, err := s.admin.Get(t.Context(), clusterPath+"/nodes/"+name)
		assert.NoError(c, err)
	}, Timeout, Tick)
}

// formOf reads fields that are written as "name=value".
func formOf(fields ...string) url.Values {
	form := url.Values{}
	for _, field := range fields {
		name, value, _ := strings.Cut(field, "=")
		form.Add(name, value)
	}
	return form
}

// try posts a form of the cluster's.
func (s *suite) try(t *testing.T, path string, form url.Values) error {
	return s.admin.Post(context.WithoutCancel(t.Context()), clusterPath+path, form) // cleanups post too
}

func (s *suite) post(t *testing.T, path string, fields ...string) {
	t.Helper()
	require.NoError(t, s.try(t, path, formOf(fields...)))
}

// createQueue creates a queue that is deleted, with all jobs, when the test
// ends. Unless the fields say otherwise, its quota is more than there is.
func (s *suite) createQueue(t *testing.T, name string, fields ...string) {
	t.Helper()
	form := formOf("name="+name, "cpu=10000", "memory=100000", "gpu_mode=unlimited", "users="+ann, "users="+bob)
	maps.Copy(form, formOf(fields...))
	// Allot takes a moment to see a namespace that is new.
	require.EventuallyWithT(t, func(c *assert.CollectT) { assert.NoError(c, s.try(t, "/queues", form)) }, Timeout, Tick)
	t.Cleanup(func() {
		s.ledger.Clear(t)
		s.deleteQueue(t, name)
	})
}

// deleteQueue waits for Allot to see that the queue's jobs have gone.
func (s *suite) deleteQueue(t *testing.T, name string) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.NoError(c, s.try(t, "/queues/"+name+"/delete", nil))
	}, Timeout, Tick)
}

// createTenant creates a tenant that is deleted when the test ends.
func (s *suite) createTenant(t *testing.T, name string, fields ...string) {
	t.Helper()
	form := formOf("name="+name, "parent="+domain.RootTenant, "pool="+domain.DefaultPool)
	maps.Copy(form, formOf(fields...))
	require.NoError(t, s.try(t, "/tenants", form))
	t.Cleanup(func() { s.post(t, "/tenants/"+name+"/delete") })
}

// allocate posts Modify Resource Allocation for a queue in the default pool.
func (s *suite) allocate(t *testing.T, queue string, fields ...string) {
	t.Helper()
	s.post(t, "/pools/default/queues/"+queue, fields...)
}

func (s *suite) status(t require.TestingT, queue string) domain.ApplyStatus {
	page, err := s.admin.Page(context.Background(), clusterPath+"/queues/"+queue)
	require.NoError(t, err)
	return domain.ApplyStatus(page.Find("[data-status]").AttrOr("data-status", ""))
}

// applied waits until the queues' pages say that the scheduler has them as saved.
func (s *suite) applied(t *testing.T, queues ...string) {
	t.Helper()
	saved := time.Now()
	for _, queue := range queues {
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			assert.Equal(c, domain.StatusApplied, s.status(c, queue), "queue %s", queue)
		}, Timeout, Tick)
	}
	s.latencies = append(s.latencies, time.Since(saved).Round(time.Millisecond))
}

// waitsFor checks the cause that Allot gives for a queue's last waiting job.
func (s *suite) waitsFor(t *testing.T, queue string, want explain.WaitKind) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		page, err := s.admin.Page(t.Context(), clusterPath+"/jobs?queue="+queue)
		require.NoError(c, err)
		last := page.Find("tr[data-job] [data-wait]").Last()
		assert.Equal(c, want, explain.WaitKind(last.AttrOr("data-wait", "")), "why a job of %s waits: %s", queue, last.Text())
	}, Timeout, Tick)
}
