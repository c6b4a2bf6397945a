package kueue

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/internal/cluster/kueue"
)

var (
	fitJobs = flag.Int("fit.jobs", 50, "how many jobs TestPodsBearOutEveryAnswer asks about")
	fitSeed = flag.Uint64("fit.seed", 0, "the seed of its first plan; each further plan has the next")
)

const (
	fitJobsPerPlan = 25
	fitRack        = "example.com/rack"
	fitSlice       = domain.Resource("nvidia.com/mig-1g.10gb")
	// fitQuiet is how long a refused job is left with Kueue once Allot has written its demand.
	fitQuiet = 700 * time.Millisecond
)

// fitNodes has 24 GPUs and 7 slices in two racks, and 8 GPUs in the pool east. A node has 10 cores for each GPU.
func fitNodes() []conformance.Node {
	node := func(name, rack string, r domain.Resource, amount domain.Amount) conformance.Node {
		offers := domain.Amounts{r: amount, domain.CPU: 10 * amount * domain.Core, domain.Memory: 640 * domain.GiB}
		return conformance.Node{Name: name, Labels: map[string]string{fitRack: rack}, Offers: offers}
	}
	return []conformance.Node{
		node("gpu-1", "r1", domain.GPU, 4), node("gpu-2", "r1", domain.GPU, 8), node("gpu-3", "r2", domain.GPU, 4), node("gpu-4", "r2", domain.GPU, 8),
		node("east-1", "r3", domain.GPU, 4), node("east-2", "r3", domain.GPU, 4), node("mig-1", "r1", fitSlice, 7),
	}
}

// TestPodsBearOutEveryAnswer asks "Will it fit?" about random jobs on random clusters, and submits each.
func TestPodsBearOutEveryAnswer(t *testing.T) {
	t.Parallel()
	r := newRig(t, fitNodes()...)
	r.start(t, "")
	require.NoError(t, r.AddDaemonSet(t.Context(), "agent", nil, domain.Amounts{domain.CPU: domain.Core / 2}))
	r.connect(t)
	t.Cleanup(r.disconnect)

	verdicts, causes := map[explain.Verdict]int{}, map[explain.WaitKind]int{}
	for seed, left := *fitSeed, *fitJobs; left > 0; seed, left = seed+1, left-fitJobsPerPlan {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			trial := &fitTrial{rig: r, random: rand.New(rand.NewPCG(seed, 10)), running: map[string]conformance.Job{}}
			trial.greedy = oneOf(trial.random, fitQueues...)
			trial.disturbNodes(t)
			r.enforce(t, trial.plan())
			for range min(left, fitJobsPerPlan) {
				fit := trial.step(t)
				verdicts[fit.Verdict]++
				causes[fit.Limit.Kind]++
			}
			trial.tidy(t)
		})
	}
	t.Log(verdicts, causes)
	if *fitJobs >= 2*fitJobsPerPlan {
		for _, verdict := range []explain.Verdict{explain.StartsNow, explain.StartsAfterReclaiming, explain.Waits} {
			assert.Positive(t, verdicts[verdict], "the run must meet the verdict %s", verdict)
		}
	}
}

// fitTrial is one random cluster. Between its steps no job waits, so that each has only itself to thank for what happens.
type fitTrial struct {
	*rig
	random *rand.Rand
	// greedy is the queue that fills the pool.
	greedy  string
	running map[string]conformance.Job
}

var fitQueues = []string{"a", "b", "c", "d"}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// disturbNodes gives the nodes new taints, and pods of no queue that stay until the test ends.
func (f *fitTrial) disturbNodes(t *testing.T) {
	taints, outside := map[string]int{}, map[string]domain.Amount{}
	for _, node := range fitNodes() {
		var set []corev1.Taint
		if key := oneOf(f.random, "", "", "", "nvidia.com/gpu", "nvidia.com/gpu", "dedicated", oneOf(f.random, "dedicated", "broken")); key != "" {
			set = append(set, corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule})
		}
		patch, err := json.Marshal(map[string]any{"spec": map[string]any{"taints": set}})
		require.NoError(t, err)
		_, err = f.Client.CoreV1().Nodes().Patch(t.Context(), node.Name, types.MergePatchType, patch, metav1.PatchOptions{})
		require.NoError(t, err)

		taints[node.Name], outside[node.Name] = len(set), domain.Core/2
		if node.Offers[domain.GPU] > 0 && f.random.IntN(3) == 0 {
			held := domain.Amounts{domain.GPU: oneOf[domain.Amount](f.random, 1, 1, 3), domain.CPU: oneOf[domain.Amount](f.random, 1, 20) * domain.Core}
			require.NoError(t, f.AddOutsidePod(t.Context(), node.Name, node.Name, held))
			t.Cleanup(func() { f.kubectl(t, "", "delete", "pod", node.Name, "--force") })
			outside[node.Name] += held[domain.CPU]
		}
	}
	t.Logf("taints %v, CPU held outside %v", taints, outside)
	f.await(t, func(c *assert.CollectT, _ domain.ApplyReport, state *domain.State) {
		require.NotNil(c, state)
		for _, node := range state.Inventory.Nodes {
			assert.Len(c, node.Taints, taints[node.Name], node.Name)
			assert.Equal(c, outside[node.Name], node.Outside[domain.CPU], node.Name)
		}
	})
}

// plan has two queues in a tenant and two beside it. Those two may have the second pool, or user policies.
func (f *fitTrial) plan() domain.Plan {
	n, all := f.random.IntN, queues{}
	for i, name := range fitQueues {
		minimum := domain.Amount(n(7))
		allocation := domain.Allocation{Weight: 1 + n(4), Min: gpus(minimum)}
		if n(3) == 0 && name != f.greedy {
			allocation.Max = gpus(domain.Amount(6 + n(12)))
		}
		if n(4) == 0 {
			allocation.Reserved = gpus(minimum / 2)
		}
		if n(5) == 0 {
			allocation.Policies = map[string]domain.UserPolicy{ann: {Weight: 2}}
		}
		all[name] = queue(allocation, func(q *domain.Queue) {
			if i < 2 {
				q.Tenant = "lab"
			} else if n(3) > 0 {
				q.Allocations["east"] = domain.Allocation{Min: gpus(domain.Amount(n(5)))}
				q.PoolOrder = oneOf(f.random, []string{"east"}, nil)
			}
		})
	}
	tolerations := oneOf(f.random, nil, []domain.Toleration{{Key: "dedicated"}}, []domain.Toleration{{Key: "dedicated"}})
	return domain.Plan{
		Queues:  all,
		Tenants: map[string]domain.Tenant{"lab": {Parent: domain.RootTenant, Allocations: domain.Allocations{domain.DefaultPool: {Weight: 3, Min: gpus(12)}}}},
		Pools: map[string]domain.Pool{
			domain.DefaultPool: {Tolerations: tolerations, Topology: []string{fitRack}},
			"east":             {Nodes: []string{"east-1", "east-2"}, Tolerations: tolerations},
		},
	}
}

// job is mostly a small one of the greedy queue's while the pool has room, so that there is something to take back.
func (f *fitTrial) job(state *domain.State) conformance.Job {
	job := gang(oneOf(f.random, fitQueues...), oneOf(f.random, ann, bob), oneOf(f.random, 1, 1, 1, 1, 2, 3))
	cards := oneOf[domain.Amount](f.random, 1, 1, 2, 2, 2, 3, 3, 4, 4, 8)
	if state.Capacity.Pool(domain.DefaultPool).Free[domain.GPU] > 3 && f.random.IntN(5) > 0 {
		job.Queue, job.Pods, cards = f.greedy, 1+f.random.IntN(3), oneOf[domain.Amount](f.random, 1, 2)
	}
	job.Pod = domain.Amounts{domain.GPU: cards, domain.CPU: cards * oneOf[domain.Amount](f.random, 1, 2, 4, 4, 8, 10) * domain.Core}
	switch f.random.IntN(12) {
	case 0:
		job.Pod[fitSlice] = cards
		delete(job.Pod, domain.GPU)
	case 1, 2:
		job.Within, job.Pods = fitRack, max(job.Pods, 2)
	}
	return job
}

// tidy ends the jobs that were evicted, and returns Allot's state once only the others are left.
func (f *fitTrial) tidy(t *testing.T) (current *domain.State) {
	t.Helper()
	f.await(t, func(c *assert.CollectT, report domain.ApplyReport, state *domain.State) {
		intact := f.jobs.NeverEvicted(byName)
		for name, job := range f.running {
			if intact[name] == 0 {
				f.jobs.Remove(t, job)
				delete(f.running, name)
			}
		}
		require.Len(c, state.Jobs, len(f.running))
		f.checkCaughtUp(c, state)
		assert.True(c, report.Settled(), "%+v", report)
		current = state
	})
	return current
}

// step asks about one job, submits it as the answer says, and checks what its pods do.
func (f *fitTrial) step(t *testing.T) explain.QueueFit {
	if len(f.running) > 0 && f.random.IntN(8) == 0 { // which leaves a hole
		f.jobs.Remove(t, f.running[oneOf(f.random, domain.SortedNames(f.running)...)])
	}
	before := f.tidy(t)
	job := f.job(before)
	fit := ask(before, job)
	if fit.NeedsSelector {
		label, value, _ := strings.Cut(fit.Route.Selector, ": ")
		job.Selector = map[string]string{label: value}
	}
	_, evictions := f.jobs.Totals()
	job = f.jobs.Submit(t, 1, job)[0]
	t.Logf("%s, %d × %s in %s %s: %s in %s %v. %s", job.Name, job.Pods, job.Pod.Describe(), job.Queue, job.Within, fit.Verdict, fit.Pool, job.Selector, fit.Limit.Text)

	if fit.Verdict.Starts() {
		f.checkRuns(t, before, job, fit)
	} else {
		f.checkWaits(t, job, fit)
	}
	if _, after := f.jobs.Totals(); fit.Verdict != explain.StartsAfterReclaiming {
		require.Equal(t, evictions, after, "evictions for %s", job.Name)
	}
	return fit
}

// awaitJob returns a job as Allot sees it, once that passes a check.
func (f *fitTrial) awaitJob(t *testing.T, name string, check func(domain.Job, domain.ApplyReport) bool) (job domain.Job, current *domain.State) {
	t.Helper()
	f.await(t, func(c *assert.CollectT, report domain.ApplyReport, state *domain.State) {
		i := slices.IndexFunc(state.Jobs, func(job *domain.Job) bool { return job.Name == name })
		require.GreaterOrEqual(c, i, 0)
		job, current = *state.Jobs[i], state
		assert.True(c, check(job, report), "%+v", job)
	})
	return job, current
}

func (f *fitTrial) checkRuns(t *testing.T, before *domain.State, job conformance.Job, fit explain.QueueFit) {
	seen, _ := f.awaitJob(t, job.Name, func(seen domain.Job, _ domain.ApplyReport) bool { return seen.Admitted() && f.jobs.Runs(job) })
	f.running[job.Name] = job
	racks, nodes := map[string]bool{}, f.jobs.NodesOf(t, job)
	require.Len(t, nodes, job.Pods)
	for _, name := range nodes {
		node, _ := before.Inventory.Node(name)
		racks[node.Labels[job.Within]] = true
		assert.Equal(t, fit.Pool, before.Capacity.PoolOf(name), job.Name)
	}
	assert.Len(t, racks, 1, job.Name)
	if fit.Verdict != explain.StartsAfterReclaiming {
		return
	}
	victims := f.victimsOf(t, before, seen)
	for spared := range victims {
		others := maps.Clone(victims)
		delete(others, spared)
		without := ask(withoutJobs(before, others), job)
		assert.False(t, without.Verdict == explain.StartsNow && without.Pool == fit.Pool, "%s had one of %d jobs evicted in vain", job.Name, len(victims))
	}
}

// victimsOf returns the UIDs of the Workloads that Kueue, or else Allot, has evicted for a job. There must be some.
func (f *fitTrial) victimsOf(t *testing.T, before *domain.State, job domain.Job) map[string]bool {
	victims := map[string]bool{}
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		events, err := f.Client.CoreV1().Events("").List(t.Context(), metav1.ListOptions{FieldSelector: "involvedObject.kind=Workload"})
		require.NoError(c, err)
		for _, event := range events.Items {
			uid := string(event.InvolvedObject.UID)
			ranBefore := slices.ContainsFunc(before.Jobs, func(other *domain.Job) bool { return other.Tiebreak == uid })
			if event.Reason == "Preempted" && strings.Contains(event.Message, "UID: "+job.Tiebreak) || event.Reason == "EvictedDueToDeactivated" && ranBefore {
				victims[uid] = true
			}
		}
		assert.NotEmpty(c, victims, "evictions for %s", job.Name)
	}, conformance.Timeout, conformance.Tick)
	return victims
}

// withoutJobs takes some jobs, by the UIDs of their Workloads, out of a state and off its nodes.
func withoutJobs(state *domain.State, uids map[string]bool) *domain.State {
	nodes := slices.Clone(state.Inventory.Nodes)
	jobs := slices.DeleteFunc(slices.Clone(state.Jobs), func(job *domain.Job) bool {
		for _, pods := range job.Placed {
			if i := slices.IndexFunc(nodes, func(n domain.Node) bool { return n.Name == pods.Node }); uids[job.Tiebreak] {
				nodes[i].Used = nodes[i].Used.Without(pods.Requests)
			}
		}
		return uids[job.Tiebreak]
	})
	return domain.NewState(state.Cluster, state.Plan, domain.Inventory{Nodes: nodes}, domain.CopyJobs(jobs))
}

func (f *fitTrial) checkWaits(t *testing.T, job conformance.Job, fit explain.QueueFit) {
	judged := func(seen domain.Job, report domain.ApplyReport) bool {
		return seen.Admitted() || seen.Message != "" && report.Settled()
	}
	f.awaitJob(t, job.Name, judged)
	time.Sleep(fitQuiet)
	seen, state := f.awaitJob(t, job.Name, judged)
	require.False(t, seen.Admitted(), "%s holds quota: %+v", job.Name, seen)
	access := domain.NewAccess(domain.User{Name: job.User, Role: domain.RoleUser}, state.Plan)
	assert.Contains(t, explain.WhyWaits(state, seen, kueue.Dialect{}.Forecast(state), access.Sees), fit.Limit, "Kueue says: %s", seen.Message)
	f.jobs.Remove(t, job)
}
