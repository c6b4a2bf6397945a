package conformance

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/allottest"
)

// mostKills bounds the time that a scheduler with many writes to an apply takes.
const mostKills = 6

// busyQueue has queue "a" run two jobs, with a third that starts if its limit is ever lost.
// The function that it returns checks that none has been evicted.
func (s *suite) busyQueue(t *testing.T) (waiting Job, unharmed func()) {
	t.Helper()
	require.NotNil(t, s.link, "the driver of a real scheduler must be Linked")
	s.createQueue(t, "a", "gpu_mode=limit", "gpu=2")
	s.applied(t, "a")
	evictions := s.countEvictions()
	running := s.ledger.Submit(t, 2, GPUJob("a", ann))
	s.ledger.Reaches(t, ByQueue, Counts{"a": 2})
	return s.ledger.Submit(t, 1, GPUJob("a", ann))[0], func() {
		t.Helper()
		assert.Zero(t, evictions(), "evictions")
		for _, job := range running {
			assert.True(t, s.ledger.Runs(job), "%s still runs", job.Name)
		}
	}
}

// testKills creates one queue after another, and kills Allot at the first write for the first, at the second for the second, and so on.
func (s *suite) testKills(t *testing.T) {
	_, unharmed := s.busyQueue(t)
	server, isProcess := s.server.(*allottest.Server)
	require.True(t, isProcess, "only a process can be killed")
	want, kills := Counts{"a": 2}, 0
	for nth := 1; nth <= mostKills && kills == nth-1; nth++ {
		queue := fmt.Sprint("k", nth)
		held, mend := s.link.HoldWrite(t, nth)
		s.createQueue(t, queue, "gpu_mode=limit", "gpu=1")
		if s.heldBeforeApplied(t, held, queue) {
			server.Kill()
			kills++
		}
		mend()
		if kills == nth {
			require.NoError(t, server.Restart(t.Context()))
		}
		s.applied(t, "a", queue)
		want[queue] = 1
	}
	t.Logf("Allot was killed at %d writes.", kills)
	require.Positive(t, kills, "the link saw no write")

	for nth := 1; nth < len(want); nth++ {
		s.ledger.Submit(t, 2, GPUJob(fmt.Sprint("k", nth), bob))
	}
	s.ledger.Settles(t, ByQueue, want)
	unharmed()
}

// heldBeforeApplied reports false if the queue's apply has fewer writes than the link was to let through.
func (s *suite) heldBeforeApplied(t *testing.T, held <-chan struct{}, queue string) bool {
	t.Helper()
	for deadline := time.Now().Add(Timeout); s.status(t, queue) != domain.StatusApplied; {
		require.True(t, time.Now().Before(deadline), "queue %s is neither written nor applied", queue)
		select {
		case <-held:
			return true
		case <-time.After(Tick):
		}
	}
	return false
}

func (s *suite) testOutage(t *testing.T) {
	waiting, unharmed := s.busyQueue(t)
	s.says(t, "/jobs", waiting.Name)

	mend := s.link.Cut(t)
	s.says(t, "", s.unreachable)
	s.post(t, "/queues/a", "gpu_mode=limit", "gpu=3")
	s.createQueue(t, "b", "gpu_mode=limit", "gpu=1")
	t.Cleanup(mend) // before the queues go
	time.Sleep(quietPeriod)
	for _, queue := range []string{"a", "b"} {
		assert.NotEqual(t, domain.StatusApplied, s.status(t, queue), "queue %s, while the scheduler is away", queue)
	}
	s.says(t, "/nodes", "gpu-2")
	s.says(t, "/jobs", waiting.Name)

	mend()
	s.applied(t, "a", "b")
	s.ledger.Reaches(t, ByQueue, Counts{"a": 3})
	s.ledger.Submit(t, 2, GPUJob("b", bob))
	s.ledger.Settles(t, ByQueue, Counts{"a": 3, "b": 1})
	unharmed()
	eventually(t, func(c *assert.CollectT) { assert.NotContains(c, s.text(c, "", "main"), s.unreachable) })
}
