package conformance

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
)

// testQuotaBeyondGPUs leaves each queue all the GPUs that it asks for.
func (s *suite) testQuotaBeyondGPUs(t *testing.T) {
	s.createQueue(t, "a", "cpu=8")
	s.createQueue(t, "b", "memory=48")
	s.applied(t, "a", "b")
	large := GPUJob("b", bob)
	large.Pod[domain.Memory] = 16 * domain.GiB
	s.ledger.Submit(t, 3, GPUJob("a", ann))
	s.ledger.Submit(t, 4, large)
	s.ledger.Settles(t, ByQueue, Counts{"a": 2, "b": 3})
}

func (s *suite) testPassingAtAQuota(t *testing.T) {
	s.createQueue(t, "a", "gpu_mode=none")
	s.applied(t, "a")
	s.ledger.Submit(t, greedy, GPUJob("a", ann))
	s.ledger.Submit(t, 1, CPUJob("a", bob, 4))
	s.ledger.Reaches(t, ByUser, Counts{bob: 1})
}

// testPoolNodes has jobs that do not say where to run. Any of four nodes would suit each.
func (s *suite) testPoolNodes(t *testing.T) {
	for _, pool := range []string{"east", "west"} {
		s.createQueue(t, pool, "pool="+pool)
	}
	s.applied(t, "east", "west")
	s.ledger.Submit(t, 3, plainJob("east", 4))
	s.ledger.Submit(t, 1, plainJob("west", 4))
	s.ledger.Settles(t, ByQueue, Counts{"east": 2, "west": 1})
	running, _ := s.ledger.Jobs()
	for _, job := range running {
		assert.Equal(t, []string{job.Queue + "-1"}, s.ledger.NodesOf(t, job), job.Name)
	}
}

// testReserveAgainstTwo is what lowering each sibling's maximum cannot do. "b" stays below its half, as a division by weight would leave it.
func (s *suite) testReserveAgainstTwo(t *testing.T) {
	for _, queue := range []string{"a", "b", "c"} {
		s.createQueue(t, queue)
	}
	s.allocate(t, "c", "min.gpu=4", "reserved.gpu=4")
	s.applied(t, "a", "b", "c")
	evictions := s.countEvictions()
	s.ledger.Submit(t, 1, plainJob("b", 4))
	s.ledger.Reaches(t, ByQueue, Counts{"b": 1})
	s.ledger.Submit(t, 3, plainJob("a", 4))
	s.ledger.Settles(t, ByQueue, Counts{"a": 2, "b": 1})
	s.ledger.Submit(t, 1, plainJob("c", 4))
	s.ledger.Reaches(t, ByQueue, Counts{"a": 2, "b": 1, "c": 1})
	assert.Zero(t, evictions(), "evictions")
}

// testProtected takes a whole minimum away, after which only protected work has a claim to stay.
func (s *suite) testProtected(t *testing.T) {
	s.createQueue(t, "a")
	s.createQueue(t, "b")
	s.allocate(t, "a", "min.gpu=8")
	s.applied(t, "a", "b")
	s.ledger.Submit(t, 1, plainJob("a", 8))
	s.ledger.Reaches(t, ByUser, Counts{ann: 1})
	server := plainJob("a", 8)
	server.User, server.Protected = bob, true
	server = s.ledger.Submit(t, 1, server)[0]
	s.ledger.Reaches(t, ByUser, Counts{ann: 1, bob: 1})

	s.allocate(t, "a", "min.gpu=")
	s.allocate(t, "b", "min.gpu=16")
	s.applied(t, "a", "b")
	claim := plainJob("b", 8)
	claim.Protected = s.driver.Dialect().Info().NeverReclaims // then no other job takes a minimum back
	s.ledger.Submit(t, 2, claim)
	s.ledger.Settles(t, ByQueue, Counts{"a": 1, "b": 1})
	assert.False(t, s.ledger.Evicted(server), "the protected job was evicted")
}
