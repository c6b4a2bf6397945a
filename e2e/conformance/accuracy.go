package conformance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/whatif"
	"github.com/allot-project/allot/internal/planfile"
	"github.com/allot-project/allot/internal/replay"
	"github.com/allot-project/allot/internal/textfile"
)

var (
	accuracyPlans = flag.Int("accuracy.plans", 1, "how many seeded plans to run on a cluster and on the model")
	// Of two borrowers that started in the same second, Kueue evicts one at random. The default plan has no such pair.
	accuracySeed = flag.Uint64("accuracy.seed", 3, "the seed of the first plan")
	accuracyJobs = flag.Int("accuracy.jobs", 16, "how many jobs each plan gets")
)

// RunAccuracy runs seeded jobs on clusters and on the model, and compares each queue's GPU-hours and mean wait.
// Each plan gets a cluster of its own, so that the steps of one do not stir up the waiting jobs of another.
func RunAccuracy(t *testing.T, start func(*testing.T) Driver) {
	for i := range uint64(*accuracyPlans) {
		seed := *accuracySeed + i
		t.Run(fmt.Sprint("plan", seed), func(t *testing.T) { testAccuracy(t, start(t), rand.New(rand.NewPCG(seed, 0))) })
	}
}

func testAccuracy(t *testing.T, driver Driver, random *rand.Rand) {
	machines := []Node{GPUNode("node-0", nil), GPUNode("node-1", nil)}
	s := connect(t, driver, machines...)
	s.awaitNode(t, machines[1].Name)
	queues := s.postSeededPlan(t, random)
	s.post(t, "/enforcement", "enforce=on")
	s.applied(t, queues...)
	for _, queue := range queues { // so that no measured job waits for what the cluster sets up once
		s.ledger.Submit(t, 1, GPUJob(queue, ann))
	}
	require.Eventually(t, func() bool { return len(s.ledger.Running(ByQueue)) == len(queues) }, Timeout, Tick)
	s.ledger.Clear(t)

	setup, jobs := s.replaySetup(t, machines), seededJobs(queues, random)
	runStepwise(t, driver, setup, jobs)
	compareWithReplay(t, setup, jobs)
}

// postSeededPlan divides 16 GPUs among three queues.
func (s *suite) postSeededPlan(t *testing.T, random *rand.Rand) []string {
	queues := []string{"a", "b", "c"}
	for _, queue := range queues {
		s.post(t, "/queues", "name="+queue, "cpu=10000", "memory=100000", "gpu_mode=unlimited", "users="+ann)
		fields := []string{fmt.Sprint("min.gpu=", 2+random.IntN(4)), fmt.Sprint("weight=", 1+random.IntN(4))}
		if random.IntN(3) == 0 {
			fields = append(fields, fmt.Sprint("max.gpu=", 8+random.IntN(4)))
		}
		s.post(t, "/pools/default/queues/"+queue, fields...)
		t.Logf("%s has %v.", queue, fields)
	}
	return queues
}

// seededJobs take two to five hours, and bring about twice the work that the pool can do while they arrive.
func seededJobs(queues []string, random *rand.Rand) (jobs []*timedJob) {
	minutes := func(least, most float64) time.Duration {
		return time.Duration((least + (most-least)*random.Float64()) * float64(time.Minute))
	}
	at := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := range *accuracyJobs {
		at = at.Add(minutes(13, 23))
		job := GPUJob(queues[(i+random.IntN(2))%len(queues)], ann)
		size := [][2]int{{1, 1}, {1, 2}, {1, 2}, {1, 4}, {2, 2}}[random.IntN(5)]
		job.Name, job.Pods, job.Pod[domain.GPU] = fmt.Sprint(job.Queue, "-", i), size[0], domain.Amount(size[1])
		jobs = append(jobs, &timedJob{Job: job, arrives: at, duration: minutes(120, 300)})
	}
	return jobs
}

// replaySetup has the plan that Allot exports.
func (s *suite) replaySetup(t *testing.T, machines []Node) replay.Setup {
	file, err := s.admin.Get(t.Context(), clusterPath+"/plan.yaml")
	require.NoError(t, err)
	document, err := planfile.Read(textfile.File{Content: file})
	require.NoError(t, err)
	setup := replay.Setup{Plan: document.Plan}
	for _, m := range machines {
		setup.Nodes = append(setup.Nodes, domain.Node{
			Name: m.Name, Labels: m.Labels, Ready: true, Installed: m.Offers, Healthy: m.Offers, GPU: domain.GPUs{Cards: m.Offers[domain.GPU], RequestAs: "nvidia.com/gpu"},
		})
	}
	return setup
}

func compareWithReplay(t *testing.T, setup replay.Setup, jobs []*timedJob) {
	model, err := replay.Play(setup, func(visit func(replay.Job) error) error {
		for _, j := range jobs {
			require.NoError(t, visit(replay.Job{Job: j.modelled()}))
		}
		return nil
	})
	require.NoError(t, err)
	var waited float64
	for _, queue := range domain.SortedNames(model.Queues) {
		var cluster whatif.QueueFigures
		replayed := model.Queues[queue]
		for _, j := range domain.Keep(jobs, func(j *timedJob) bool { return j.Queue == queue }) {
			cluster.GPUHours += float64(j.Pods) * float64(j.Pod[domain.GPU]) * j.ran.Hours()
			cluster.WaitMean += j.firstRan.Sub(j.arrives).Seconds() / float64(replayed.Jobs)
			cluster.Evictions += j.evictions
		}
		t.Logf("%s, real and replayed: GPU-hours %.2f %.2f, mean wait %.0f s %.0f s, evictions %d %d",
			queue, cluster.GPUHours, replayed.GPUHours, cluster.WaitMean, replayed.WaitMean, cluster.Evictions, replayed.Evictions)
		assert.InEpsilon(t, cluster.GPUHours, replayed.GPUHours, whatif.HoursTolerance, "GPU-hours of %s", queue)
		assert.InDelta(t, cluster.WaitMean, replayed.WaitMean, whatif.WaitTolerance*cluster.WaitMean, "mean wait of %s", queue)
		waited += cluster.WaitMean
	}
	assert.Positive(t, waited, "the jobs met no contention")
}
