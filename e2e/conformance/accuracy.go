package conformance

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/whatif"
	"github.com/allot-project/allot/internal/planfile"
	"github.com/allot-project/allot/internal/replay"
	"github.com/allot-project/allot/internal/sim"
	"github.com/allot-project/allot/internal/textfile"
)

var (
	accuracyPlans  = flag.Int("accuracy.plans", 1, "how many seeded plans to run on the cluster and on the model, side by side in pools of their own")
	accuracyUnit   = flag.Duration("accuracy.unit", 800*time.Millisecond, "the unit of the jobs' times; a plan takes about 100")
	accuracyStrict = flag.Bool("accuracy.strict", false, "hold each queue to 2% of its GPU-hours and 10% of its mean wait, which takes a long unit or an idle machine")
)

const jobsPerPlan = 24

// timedJob is a job that needs some time in one piece, and what became of it on the cluster.
type timedJob struct {
	Job
	arrives, duration time.Duration

	submitted, firstRan time.Time
	// since is when its present run began, or zero.
	since     time.Time
	ran       time.Duration
	evictions int
	done      bool
}

// RunAccuracy runs seeded jobs on the driver's cluster and on the model, and compares each queue's GPU-hours and mean wait.
func RunAccuracy(t *testing.T, driver Driver) {
	var machines []Node
	for plan := range *accuracyPlans {
		for i := range 2 {
			machines = append(machines, GPUNode(fmt.Sprint("node-", plan, "-", i), inPool(fmt.Sprint("plan", plan+1))))
		}
	}
	s := connect(t, driver, machines...)
	s.awaitNode(t, machines[len(machines)-1].Name)
	var jobs []*timedJob
	var queues []string
	for plan := range *accuracyPlans {
		random := rand.New(rand.NewPCG(uint64(plan+1), 0))
		own := s.postSeededPlan(t, fmt.Sprint("plan", plan+1), random)
		jobs, queues = append(jobs, seededJobs(own, random)...), append(queues, own...)
	}
	s.post(t, "/enforcement", "enforce=on")
	s.applied(t, queues...)
	for _, queue := range queues { // so that no measured job waits for what the cluster sets up once
		s.ledger.Submit(t, 1, GPUJob(queue, ann))
	}
	require.Eventually(t, func() bool { return len(s.ledger.Running(ByQueue)) == len(queues) }, Timeout, Tick)
	s.ledger.Clear(t)
	time.Sleep(quietPeriod)

	slices.SortStableFunc(jobs, func(a, b *timedJob) int { return int(a.arrives - b.arrives) })
	runTimed(t, driver, jobs)
	compareWithModel(t, jobs, s.modelOf(t, machines, jobs))
}

// postSeededPlan divides a pool of 16 GPUs among three queues.
func (s *suite) postSeededPlan(t *testing.T, pool string, random *rand.Rand) (queues []string) {
	s.createPool(t, pool)
	for _, letter := range []string{"a", "b", "c"} {
		queue := pool + "-" + letter
		s.post(t, "/queues", "name="+queue, "pool="+pool, "cpu=10000", "memory=100000", "gpu_mode=unlimited", "users="+ann)
		fields := []string{fmt.Sprint("min.gpu=", 2+random.IntN(4)), fmt.Sprint("weight=", 1+random.IntN(4))}
		if random.IntN(3) == 0 {
			fields = append(fields, fmt.Sprint("max.gpu=", 8+random.IntN(4)))
		}
		s.post(t, "/pools/"+pool+"/queues/"+queue, fields...)
		t.Logf("%s has %v.", queue, fields)
		queues = append(queues, queue)
	}
	return queues
}

// seededJobs bring about twice the work that the pool can do while they arrive.
func seededJobs(queues []string, random *rand.Rand) (jobs []*timedJob) {
	units := func(least, most float64) time.Duration {
		return time.Duration((least + (most-least)*random.Float64()) * float64(*accuracyUnit))
	}
	var at time.Duration
	for i := range jobsPerPlan {
		at += units(1.3, 2.3)
		job := GPUJob(queues[(i+random.IntN(2))%len(queues)], ann)
		size := [][2]int{{1, 1}, {1, 2}, {1, 2}, {1, 4}, {2, 2}}[random.IntN(5)]
		job.Name, job.Pods, job.Pod[domain.GPU] = fmt.Sprint(job.Queue, "-", i), size[0], domain.Amount(size[1])
		jobs = append(jobs, &timedJob{Job: job, arrives: at, duration: units(12, 30)})
	}
	return jobs
}

// runTimed submits each job at its time, and ends it once it has run for its duration without an eviction.
func runTimed(t *testing.T, driver Jobs, jobs []*timedJob) {
	var (
		mu    sync.Mutex
		calls sync.WaitGroup
	)
	defer calls.Wait()
	require.NoError(t, driver.Follow(t.Context(), func(name string, state State) {
		mu.Lock()
		defer mu.Unlock()
		at := slices.IndexFunc(jobs, func(j *timedJob) bool { return j.Name == name })
		switch {
		case at < 0 || jobs[at].done:
		case state == Running && jobs[at].since.IsZero():
			if jobs[at].since = time.Now(); jobs[at].firstRan.IsZero() {
				jobs[at].firstRan = jobs[at].since
			}
		case state != Running && !jobs[at].since.IsZero():
			jobs[at].ran, jobs[at].since = jobs[at].ran+time.Since(jobs[at].since), time.Time{}
			jobs[at].evictions++
		}
	}))
	began := time.Now()
	require.Eventually(t, func() bool {
		mu.Lock()
		defer mu.Unlock()
		for _, j := range jobs {
			switch {
			case j.submitted.IsZero() && time.Since(began) >= j.arrives:
				j.submitted = time.Now()
				calls.Go(func() { assert.NoError(t, driver.Submit(t.Context(), j.Job)) })
			case !j.done && !j.since.IsZero() && time.Since(j.since) >= j.duration:
				j.done, j.ran = true, j.ran+time.Since(j.since)
				calls.Go(func() { assert.NoError(t, driver.Remove(t.Context(), j.Job)) })
			}
		}
		return !slices.ContainsFunc(jobs, func(j *timedJob) bool { return !j.done })
	}, 400**accuracyUnit+Timeout, Tick/2)
	t.Logf("The jobs took %v.", time.Since(began).Round(time.Second))
}

// modelOf replays the jobs under the plan that Allot exports.
func (s *suite) modelOf(t *testing.T, machines []Node, jobs []*timedJob) whatif.Side {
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
	side, err := replay.Play(setup, func(visit func(replay.Job) error) error {
		for _, j := range jobs {
			job := domain.Job{ID: j.Name, Queue: j.Queue, User: j.User, Submitted: j.submitted, Pods: domain.Amount(j.Pods), Pod: j.Pod}
			require.NoError(t, visit(replay.Job{Job: sim.Job{Job: job, Duration: j.duration}}))
		}
		return nil
	})
	require.NoError(t, err)
	return side
}

// Unless the test is strict, it judges all queues together, by these. With jobs of seconds, the
// time that the cluster takes for each step decides which of two events comes first, and so who is evicted.
const (
	looseHours = 0.15
	looseWait  = 0.5
	// looseStarts is by how many of the quickest starts a mean wait may be off besides.
	looseStarts = 2
)

func compareWithModel(t *testing.T, jobs []*timedJob, model whatif.Side) {
	var total, modelTotal whatif.QueueFigures
	quickest := time.Hour
	for _, queue := range domain.SortedNames(model.Queues) {
		var got whatif.QueueFigures
		want := model.Queues[queue]
		for _, j := range domain.Keep(jobs, func(j *timedJob) bool { return j.Queue == queue }) {
			got.GPUHours += float64(j.Pods) * float64(j.Pod[domain.GPU]) * j.ran.Hours()
			got.WaitMean += j.firstRan.Sub(j.submitted).Seconds() / float64(want.Jobs)
			got.Evictions, quickest = got.Evictions+j.evictions, min(quickest, j.firstRan.Sub(j.submitted))
		}
		hours, wait := want.GPUHours/got.GPUHours-1, want.WaitMean/got.WaitMean-1
		t.Logf("%s, real and model: GPU-hours %.4f %.4f (%+.1f%%), mean wait %.1f s %.1f s (%+.1f%%), evictions %d %d",
			queue, got.GPUHours, want.GPUHours, 100*hours, got.WaitMean, want.WaitMean, 100*wait, got.Evictions, want.Evictions)
		assert.Equal(t, want.Jobs, want.Started, queue)
		if *accuracyStrict {
			assert.LessOrEqual(t, math.Abs(hours), whatif.HoursTolerance, "GPU-hours of %s", queue)
			assert.LessOrEqual(t, math.Abs(wait), whatif.WaitTolerance, "mean wait of %s", queue)
		}
		total.GPUHours, total.WaitMean = total.GPUHours+got.GPUHours, total.WaitMean+got.WaitMean
		modelTotal.GPUHours, modelTotal.WaitMean = modelTotal.GPUHours+want.GPUHours, modelTotal.WaitMean+want.WaitMean
	}
	t.Logf("The quickest start took %v.", quickest.Round(time.Millisecond))
	assert.Greater(t, modelTotal.WaitMean, accuracyUnit.Seconds(), "the jobs met no contention")
	assert.InEpsilon(t, total.GPUHours, modelTotal.GPUHours, looseHours, "GPU-hours")
	lag := looseStarts * quickest.Seconds() * float64(len(model.Queues))
	assert.InDelta(t, total.WaitMean, modelTotal.WaitMean, looseWait*total.WaitMean+lag, "waits")
}
