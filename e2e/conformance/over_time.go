package conformance

import (
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
)

// testMaxRunTime leaves the limit to the scheduler, which may round it up to a minute.
func (s *suite) testMaxRunTime(t *testing.T) {
	s.createQueue(t, "a")
	s.applied(t, "a")
	earlier := s.ledger.Submit(t, 1, GPUJob("a", ann))[0]
	s.ledger.Settles(t, ByUser, Counts{ann: 1})
	s.post(t, "/queues/a", "max_run_time=8s")
	s.applied(t, "a")
	time.Sleep(quietPeriod) // an API server takes a moment to go by what it has stored
	s.server.Stop()
	restart := func() { require.NoError(t, s.server.Restart(t.Context())) }
	defer func() { restart() }()

	job := GPUJob("a", bob)
	job.MaxRunTime = 8 * domain.Second
	timed := s.ledger.Submit(t, 1, job)[0]
	for _, job.MaxRunTime = range []domain.Duration{0, domain.Hour} {
		if _, err := s.ledger.Try(t, job); !errors.Is(err, ErrRefused) {
			require.NoError(t, err)
		}
	}
	require.Eventually(t, func() bool { return !s.ledger.FirstRan(timed).IsZero() }, Timeout, Tick)
	require.Eventually(t, func() bool { return s.ledger.Running(ByUser)[bob] == 0 }, 2*Timeout, Tick)
	assert.True(t, s.ledger.Runs(earlier), "a job from before the limit")

	restart()
	restart = func() {}
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		page, err := s.admin.Page(t.Context(), clusterPath+"/job-history?queue=a&outcome="+string(domain.TimedOut))
		require.NoError(c, err)
		assert.Contains(c, page.Find("main table").Text(), timed.Name)
		page, err = s.admin.Page(t.Context(), clusterPath+"/jobs?queue=a")
		require.NoError(c, err)
		assert.NotContains(c, page.Find("tr[data-job]").Text(), timed.Name)
	}, Timeout, Tick)
}

// RunFairOverTime has two queues of equal weight wait with jobs that each need every GPU. One has submitted all of its own first.
func RunFairOverTime(t *testing.T, driver Kubernetes) {
	s := connect(t, driver, GPUNode("gpu-1", nil))
	s.post(t, "/enforcement", "enforce=on")
	t.Run("they end within 10% of each other", func(t *testing.T) { s.testFairOverTime(t, driver) })
	t.Run("no queue waits for a turn once Allot has stopped", s.testTurnsWithoutAllot)
}

func (s *suite) testFairOverTime(t *testing.T, driver Kubernetes) {
	const turns = 44
	for _, queue := range []string{"a", "b"} {
		s.createQueue(t, queue)
		s.applied(t, queue)
		job := GPUJob(queue, ann)
		job.Pod = domain.Amounts{domain.GPU: 8, domain.CPU: domain.Core}
		if queue == "b" {
			s.ledger.Settles(t, ByQueue, Counts{"a": 1})
		}
		s.ledger.Submit(t, turns*3/4, job)
	}
	ran := s.takeTurns(t, 5)
	t.Logf("Without a half-life: %v", ran)
	require.Zero(t, ran["b"], "the weights alone would do")

	s.post(t, "/pools/default", "half_life=1m")
	s.applied(t, "a", "b")
	revision, writes := s.revision(t), countWrites(t, driver)
	ran = s.takeTurns(t, turns)
	t.Logf("With one: %v, in %d writes", ran, countWrites(t, driver)-writes)
	assert.InEpsilon(t, ran["a"].Seconds(), ran["b"].Seconds(), 0.1)
	_, evictions := s.ledger.Totals()
	assert.Zero(t, evictions)
	assert.Equal(t, revision, s.revision(t))
	s.waitsFor(t, "a", explain.WaitTurn)
}

// testTurnsWithoutAllot goes on from testFairOverTime. Whichever queue is held when Allot stops must still get idle GPUs.
func (s *suite) testTurnsWithoutAllot(t *testing.T) {
	s.server.Stop()
	defer func() { require.NoError(t, s.server.Restart(t.Context())) }()
	s.ledger.Clear(t)
	for _, queue := range []string{"a", "b"} {
		job := GPUJob(queue, ann)
		job.Pod = domain.Amounts{domain.GPU: 8, domain.CPU: domain.Core}
		s.ledger.Submit(t, 1, job)
		s.ledger.Settles(t, ByQueue, Counts{queue: 1})
		s.ledger.Clear(t)
	}
}

// takeTurns ends each job that starts after two seconds, and returns for how long each queue's have run.
func (s *suite) takeTurns(t *testing.T, jobs int) map[string]time.Duration {
	ran, order := map[string]time.Duration{}, ""
	for range jobs {
		var running []Job
		require.Eventually(t, func() bool {
			running, _ = s.ledger.Jobs()
			return len(running) > 0
		}, Timeout, Tick)
		began := time.Now()
		time.Sleep(2 * time.Second)
		s.ledger.Remove(t, running[0])
		ran[running[0].Queue] += time.Since(began).Round(100 * time.Millisecond)
		order += running[0].Queue
	}
	t.Log("The jobs ran in the order", order)
	return ran
}

func countWrites(t *testing.T, driver Kubernetes) int64 {
	writes, err := driver.Writes(t.Context())
	require.NoError(t, err)
	return writes
}

func (s *suite) revision(t *testing.T) int64 {
	body, err := s.admin.Get(t.Context(), "/api/v1"+clusterPath+"/enforcement")
	require.NoError(t, err)
	var cluster struct{ Revision int64 }
	require.NoError(t, json.Unmarshal(body, &cluster))
	require.Positive(t, cluster.Revision)
	return cluster.Revision
}
