package conformance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
)

// RunBudgets lets real jobs spend budgets of a few seconds, on 8 GPUs. It needs a scheduler that enforces every consequence.
func RunBudgets(t *testing.T, driver Driver) {
	t.Run("no running job is stopped", connect(t, driver, GPUNode("gpu-1", nil)).testBudgets)
}

func (s *suite) testBudgets(t *testing.T) {
	const budget = "/queues/a/budget"
	s.createQueue(t, "a")
	s.createQueue(t, "b")
	s.allocate(t, "a", "min.gpu=6", "weight=1")
	s.allocate(t, "b", "weight=100")
	s.post(t, budget, "gpu_hours=0.01", "when_spent=hold")
	s.post(t, "/enforcement", "enforce=on")
	s.applied(t, "a", "b")

	first := s.ledger.Submit(t, 4, GPUJob("a", ann))
	s.ledger.Settles(t, ByUser, Counts{ann: 4})
	eventually(t, func(c *assert.CollectT) { // the worker finds it spent by itself
		assert.Contains(c, s.text(c, "/queues/a", "main"), "no new job starts")
	})
	s.applied(t, "a")
	s.ledger.Submit(t, 1, GPUJob("a", bob))
	s.waitsFor(t, "a", explain.WaitBudget)
	s.ledger.Settles(t, ByUser, Counts{ann: 4})

	s.post(t, budget, "gpu_hours=1000")
	s.ledger.Settles(t, ByUser, Counts{ann: 4, bob: 1})

	// By weight, b would now be owed the whole pool. It gets it only as the jobs of a end.
	s.post(t, budget, "gpu_hours=0.01", "when_spent=borrow")
	s.applied(t, "a")
	s.ledger.Submit(t, 8, GPUJob("b", bob))
	s.ledger.Settles(t, ByQueue, Counts{"a": 5, "b": 3})
	s.ledger.Remove(t, first[:2]...)
	s.ledger.Settles(t, ByQueue, Counts{"a": 3, "b": 5})
	s.applied(t, "a", "b")
	s.ledger.Submit(t, 1, GPUJob("a", ann))
	s.waitsFor(t, "a", explain.WaitBudget)
	s.ledger.Settles(t, ByQueue, Counts{"a": 3, "b": 5})
	_, evictions := s.ledger.Totals()
	assert.Zero(t, evictions)

	s.post(t, budget, "gpu_hours=")
	s.ledger.Settles(t, ByQueue, Counts{"a": 4, "b": 4})
}

func (s *suite) testBudgetHold(t *testing.T) { s.holdsWhenSpent(t, "spender", Counts{ann: 1}) }

func (s *suite) testMemberHold(t *testing.T) {
	s.holdsWhenSpent(t, "shared-out", Counts{ann: 1, bob: 1}, "member="+ann)
}

// holdsWhenSpent has ann spend a budget in a few seconds, after which she and bob submit one job each.
// The queue needs a name that no other scenario has used GPUs under.
func (s *suite) holdsWhenSpent(t *testing.T, queue string, want Counts, whose ...string) {
	page := "/queues/" + queue
	s.createQueue(t, queue)
	s.post(t, page+"/budget", append(whose, "gpu_hours=0.01", "when_spent=hold")...)
	s.applied(t, queue)
	evictions := s.countEvictions()
	s.ledger.Submit(t, 1, plainJob(queue, 8))
	spender, err := s.server.SignIn(t.Context(), ann, password)
	require.NoError(t, err)
	eventually(t, func(c *assert.CollectT) {
		shown, err := spender.Page(t.Context(), clusterPath+page)
		require.NoError(c, err)
		assert.Contains(c, shown.Find("main").Text(), domain.SpentHold.Effect())
	})
	s.applied(t, queue)

	s.ledger.Submit(t, 1, GPUJob(queue, bob))
	s.ledger.Submit(t, 1, GPUJob(queue, ann))
	s.ledger.Settles(t, ByUser, want)
	s.waitsFor(t, queue, explain.WaitBudget)

	s.post(t, page+"/budget", append(whose, "gpu_hours=1000")...)
	s.ledger.Reaches(t, ByUser, Counts{ann: 2, bob: 1})
	assert.Zero(t, evictions(), "evictions")
}
