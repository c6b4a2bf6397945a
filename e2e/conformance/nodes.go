package conformance

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
)

// nodeSuite gives each row a pool and nodes of its own.
type nodeSuite struct {
	*suite
	cluster Kubernetes
}

// RunOnNodes starts bin/allot, connects it to the driver's cluster, and checks that what is admitted can start on real nodes.
func RunOnNodes(t *testing.T, driver Kubernetes) {
	s := &nodeSuite{suite: connect(t, driver), cluster: driver}
	s.post(t, "/enforcement", "enforce=on")
	s.runAll(t, []scenario{
		{name: "the sample job runs on tainted nodes", test: s.testSampleJob},
		{name: "outside pods leave a reserve whole", needs: needs{domain.FeatureReserved}, test: s.testOutsidePods},
		{name: "outside pods come and go", needs: needs{domain.FeatureMinimum}, test: s.testOutsideChurn},
		{name: "no job is evicted in vain", needs: needs{domain.FeatureMinimum}, test: s.testFragmentedReclaim},
		{name: "a DaemonSet leaves no whole node", needs: needs{domain.FeatureMinimum}, test: s.testWholeNode},
		{name: "lost nodes evict nothing", test: s.testLostNodes},
		{name: "a job's state comes from its pods", test: s.testJobStates},
	})
}

// onNodes makes one of these rows a test of Run's.
func (s *suite) onNodes(test func(*nodeSuite, *testing.T)) func(*testing.T) {
	return func(t *testing.T) {
		cluster, is := s.driver.(Kubernetes)
		require.True(t, is, "the driver must be Kubernetes")
		test(&nodeSuite{suite: s, cluster: cluster}, t)
	}
}

// newPool creates a pool without nodes, and returns its name.
func (s *nodeSuite) newPool(t *testing.T, fields ...string) string {
	t.Helper()
	s.pools++
	pool := fmt.Sprint("p", s.pools)
	s.createPool(t, pool, fields...)
	return pool
}

// nodesFor describes nodes for a pool, with 10 CPUs for each GPU.
func nodesFor(pool string, count int, gpus domain.Amount) []Node {
	nodes := make([]Node, count)
	for i := range nodes {
		offers := domain.Amounts{domain.GPU: 1, domain.CPU: 10 * domain.Core, domain.Memory: 80 * domain.GiB}.Times(gpus)
		nodes[i] = Node{Name: fmt.Sprint(pool, "-", i+1), Labels: inPool(pool), Offers: offers}
	}
	return nodes
}

// join adds nodes that leave when the test ends.
func (s *nodeSuite) join(t *testing.T, nodes []Node) {
	t.Helper()
	s.addNodes(t, nodes...)
	t.Cleanup(func() {
		for _, node := range nodes {
			assert.NoError(t, s.cluster.RemoveNode(context.WithoutCancel(t.Context()), node.Name))
		}
	})
}

// queueIn creates a queue with an allocation in a pool, and returns once that is applied.
func (s *nodeSuite) queueIn(t *testing.T, pool, queue string, allocation ...string) {
	t.Helper()
	s.createQueue(t, queue, "pool="+pool)
	s.post(t, "/pools/"+pool+"/queues/"+queue, allocation...)
	s.applied(t, queue)
}

// plainJob asks for GPUs, with 4 CPUs for each, and says nothing of nodes.
func plainJob(queue string, gpus domain.Amount) Job {
	job := GPUJob(queue, ann)
	job.Pod, job.Selector = job.Pod.Times(gpus), map[string]string{}
	return job
}

// settles is Settles, and checks that Allot shows the same.
func (s *nodeSuite) settles(t *testing.T, want Counts) {
	t.Helper()
	s.ledger.Settles(t, ByQueue, want)
	eventually(t, s.showsRunning)
}

// countEvictions returns a function that counts them from now on.
func (s *suite) countEvictions() func() int {
	_, before := s.ledger.Totals()
	return func() int {
		_, now := s.ledger.Totals()
		return now - before
	}
}

// runSample submits the job on a queue's page as it is there, and removes it once it has run.
func (s *nodeSuite) runSample(t *testing.T, queue string) {
	t.Helper()
	member, err := s.server.SignIn(t.Context(), ann, password)
	require.NoError(t, err)
	page, err := member.Page(t.Context(), clusterPath+"/queues/"+queue)
	require.NoError(t, err)
	manifest := page.Find(`pre[id^="sample-"]`).Text()
	require.Contains(t, manifest, "nvidia.com/gpu")

	var job Job
	eventually(t, func(c *assert.CollectT) { // a cluster needs a moment to let a new member in
		job, err = s.cluster.SubmitManifest(t.Context(), ann, manifest)
		assert.NoError(c, err)
	})
	defer s.ledger.Remove(t, job)
	require.Eventually(t, func() bool { return !s.ledger.FirstRan(job).IsZero() }, Timeout, Tick, "the sample job runs:\n%s", manifest)
	s.reads(t, job, domain.JobRunning)
}

func (s *nodeSuite) testSampleJob(t *testing.T) {
	nodes := nodesFor(domain.DefaultPool, 2, 8)
	for i := range nodes {
		nodes[i].Taints = []domain.Taint{gpuTaint}
	}
	s.join(t, nodes)
	s.queueIn(t, domain.DefaultPool, "a")
	s.shows(t, "a", effectiveMaximum, 16)
	s.runSample(t, "a")
}

func (s *nodeSuite) testOtherTaint(t *testing.T) {
	taint := domain.Taint{Key: "dedicated", Value: "ml", Effect: "NoSchedule"}
	pool := s.newPool(t)
	nodes := nodesFor(pool, 2, 4)
	nodes[0].Name, nodes[1].Name, nodes[1].Taints = "open", "dedicated", []domain.Taint{taint}
	s.join(t, nodes)
	s.queueIn(t, pool, "a", "min.gpu=100%")
	s.shows(t, "a", effectiveMinimum, 4)
	s.says(t, "/queues/a", "short of 4 GPUs", taint.String())
	jobs := s.ledger.Submit(t, 9, plainJob("a", 1))
	s.settles(t, Counts{"a": 4})
	s.reads(t, jobs[8], domain.JobWaiting)

	evictions := s.countEvictions()
	s.post(t, "/pools/"+pool, "tolerations="+taint.String())
	s.shows(t, "a", effectiveMinimum, 8)
	s.settles(t, Counts{"a": 8})
	assert.NotContains(t, s.text(t, "/queues/a", "main"), "short of")
	assert.Zero(t, evictions(), "evictions")
}

func (s *nodeSuite) testFragmentedReclaim(t *testing.T) {
	pool := s.newPool(t)
	s.join(t, nodesFor(pool, 3, 4))
	s.queueIn(t, pool, "a")
	s.queueIn(t, pool, "b", "min.gpu=8")
	// Jobs of like age are on different nodes, so evicting the four youngest would empty none.
	for i := range 12 {
		job := plainJob("a", 1)
		job.Selector["kubernetes.io/hostname"] = fmt.Sprint(pool, "-", 1+i%3)
		s.ledger.Submit(t, 1, job)
	}
	s.settles(t, Counts{"a": 12})

	evictions := s.countEvictions()
	s.ledger.Submit(t, 1, plainJob("b", 4))
	s.settles(t, Counts{"a": 8, "b": 1})
	assert.Equal(t, 4, evictions(), "evictions")
}

func (s *nodeSuite) testRacks(t *testing.T) {
	const rackLabel = "example.com/rack"
	pool := s.newPool(t, "topology="+rackLabel)
	nodes, rackOf := nodesFor(pool, 4, 8), map[string]string{}
	for i, node := range nodes {
		rackOf[node.Name] = []string{"left", "right"}[i%2] // neighbours by name are in different racks
		node.Labels[rackLabel] = rackOf[node.Name]
	}
	s.join(t, nodes)
	s.queueIn(t, pool, "a")
	pair := plainJob("a", 8)
	pair.Pods, pair.Within = 2, rackLabel
	runsInOneRack := func(job Job) {
		t.Helper()
		placed := s.ledger.NodesOf(t, job)
		require.Len(t, placed, 2)
		assert.Equal(t, rackOf[placed[0]], rackOf[placed[1]], "the racks of %v", placed)
	}
	first := s.ledger.Submit(t, 1, pair)[0]
	s.settles(t, Counts{"a": 1})
	runsInOneRack(first)
	s.ledger.Clear(t)

	// With one free node in each rack, it waits.
	var blockers []Job
	for _, node := range nodes[:2] {
		job := plainJob("a", 1)
		job.Selector["kubernetes.io/hostname"] = node.Name
		blockers = append(blockers, s.ledger.Submit(t, 1, job)...)
	}
	s.settles(t, Counts{"a": 2})
	second := s.ledger.Submit(t, 1, pair)[0]
	s.settles(t, Counts{"a": 2})
	s.reads(t, second, domain.JobWaiting, rackLabel)
	s.ledger.Remove(t, blockers[0])
	require.Eventually(t, func() bool { return s.ledger.Runs(second) }, Timeout, Tick)
	runsInOneRack(second)
}

func (s *nodeSuite) testAutoscaling(t *testing.T) {
	pool := s.newPool(t, "autoscale.max_nodes=4", "autoscale.node.gpu=8", "autoscale.node.cpu=80", "autoscale.node.memory=640")
	template := GPUNode(pool, inPool(pool))
	template.Taints = []domain.Taint{gpuTaint}
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	var autoscaler sync.WaitGroup
	t.Cleanup(func() {
		stop()
		autoscaler.Wait()
	})
	hasNodes := func(want int) {
		t.Helper()
		eventually(t, func(c *assert.CollectT) {
			var nodes struct{ Total int }
			s.readAPI(c, apiPath+"/nodes?pool="+pool, &nodes)
			assert.Equal(c, want, nodes.Total, "nodes")
		})
	}
	s.createQueue(t, "a", "pool="+pool, "gpu_mode=limit", "gpu=32")
	s.post(t, "/queues/a", "gpu_mode=unlimited")
	s.applied(t, "a")
	s.shows(t, "a", effectiveMaximum, 32)

	evictions := s.countEvictions()
	jobs := s.ledger.Submit(t, 5, plainJob("a", 8))
	s.reads(t, jobs[0], domain.JobWaitingForNode)
	autoscaler.Go(func() { assert.NoError(t, s.cluster.Autoscale(ctx, template)) })
	fullThenEmpty := func() {
		t.Helper()
		s.settles(t, Counts{"a": 4})
		hasNodes(4)
		s.waitsFor(t, "a", explain.WaitPoolFull)
		s.ledger.Clear(t)
		hasNodes(0)
		s.shows(t, "a", effectiveMaximum, 32)
	}
	fullThenEmpty()
	s.ledger.Submit(t, 5, plainJob("a", 8))
	fullThenEmpty()
	s.runSample(t, "a")
	hasNodes(0)
	assert.Zero(t, evictions(), "evictions")
}

// jobsOn returns the running jobs that have a pod on one of the nodes.
func (s *nodeSuite) jobsOn(t *testing.T, nodes ...string) []Job {
	running, _ := s.ledger.Jobs()
	return slices.DeleteFunc(running, func(job Job) bool {
		return !slices.ContainsFunc(s.ledger.NodesOf(t, job), func(node string) bool { return slices.Contains(nodes, node) })
	})
}
