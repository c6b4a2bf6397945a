package kueue

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/scenario"
)

func dividedWith(state *domain.State, l *lulls) *branch {
	now := activity{jobs: map[string][]*domain.Job{}, lulls: l}
	for queue := range state.Plan.Queues {
		now.jobs[queue] = state.Uses.Jobs(queue)
	}
	return mappingToHandOut("lab", state).dividedTree(now)
}

func TestRecentUseGivesNoRightToEvictAndTakesNoGuarantee(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plain := scenario.DrawLayout(t).State()
		plan, recent := plain.Plan.Clone(), domain.RecentUse{}
		for _, name := range plan.PoolNames() {
			pool := plan.Pools[name]
			pool.HalfLife = domain.Hour
			plan.PutPool(name, pool)
			for _, h := range plan.Holders() {
				recent.Put(name, h, domain.GPU, scenario.OneOf(t, "use", 0, 1e3, 1e4, 1e5))
			}
		}
		before, after := dividedWith(plain, nil), dividedWith(plain.With(plan, plain.Inventory).WithRecent(recent), nil)
		for i, top := range after.children {
			for pool, claims := range top.claims {
				for r, c := range claims {
					require.LessOrEqual(t, c.share, before.children[i].claims[pool][r].share)
					for below := range c.all() {
						require.GreaterOrEqual(t, below.share, below.guaranteed)
					}
				}
			}
		}
	})
}

func TestAQueueWaitsItsTurnOnlyWhileRoomIsUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var recent domain.RecentUse
		recent.Put(domain.DefaultPool, domain.QueueHolder("a"), domain.GPU, 1e6)
		steps := scenario.Steps{
			scenario.Pool(domain.DefaultPool, domain.Pool{HalfLife: domain.Hour}), scenario.Queue("a", ""), scenario.Queue("b", ""),
			scenario.Running("a", "gpu=8"), scenario.Waiting("a", "gpu=8"), scenario.Waiting("b", "pods=2 gpu=8"),
		}
		l := &lulls{alarm: newAlarm(), since: map[lull]time.Time{}}
		limitOfA := func(more ...scenario.Step) (int64, string) {
			a := dividedWith(scenario.Given(append(steps, more...)...).WithRecent(recent), l).children[0]
			quota := a.quotas[slot{flavorName(domain.DefaultPool, modeExclusive), nvidiaGPU}]
			return quota.NominalQuota.Value() + quota.BorrowingLimit.Value(), a.preemption().WithinClusterQueue
		}
		want := func(limit int64, within string, more ...scenario.Step) {
			t.Helper()
			gotLimit, gotWithin := limitOfA(more...)
			assert.Equal(t, []any{limit, within}, []any{gotLimit, gotWithin})
		}
		want(1, preemptNever)
		time.Sleep(patience)
		want(16, preemptLower)
		want(1, preemptNever, scenario.Running("a", "gpu=8"))
		want(12, preemptLower, scenario.Running("a", "gpu=4"), scenario.Waiting("a", "gpu=8 priority=1"))
	})
}

func TestAQueueThatHasThePoolCanBeNextInTurn(t *testing.T) {
	var recent domain.RecentUse
	recent.Put(domain.DefaultPool, domain.QueueHolder("a"), domain.GPU, 1e6)
	recent.Put(domain.DefaultPool, domain.QueueHolder("b"), domain.GPU, 2.8e6)
	root := dividedWith(scenario.Given(
		scenario.Pool(domain.DefaultPool, domain.Pool{HalfLife: domain.Hour}), scenario.Queue("a", "weight=1"), scenario.Queue("b", "weight=3"),
		scenario.Waiting("a", "pods=2 gpu=8"), scenario.Running("b", "pods=2 gpu=8"), scenario.Waiting("b", "pods=2 gpu=8"),
	).WithRecent(recent), nil)
	a, b := root.children[0], root.children[1]
	assert.Equal(t, []bool{true, false}, []bool{a.waitsItsTurn(), b.waitsItsTurn()})
	assert.EqualValues(t, 4, a.claims[domain.DefaultPool][domain.GPU].share, "its job cannot use its share, so that stays")
}

func TestAnImportOfAllotsOwnManifestsKeepsItsDurations(t *testing.T) {
	state := scenario.Given(scenario.Pool(domain.DefaultPool, domain.Pool{HalfLife: 7 * domain.Day}), scenario.Queue("a", ""),
		scenario.EditQueue("a", func(q *domain.Queue) { q.MaxRunTime = 90 * domain.Minute }))
	manifests, err := Dialect{}.Manifests(t.Context(), state)
	require.NoError(t, err)
	imported, err := importText(state.Inventory, string(manifests))
	require.NoError(t, err)
	assert.Equal(t, 7*domain.Day, imported.Plan.Pools[domain.DefaultPool].HalfLife)
	assert.Equal(t, 90*domain.Minute, imported.Plan.Queues["a"].MaxRunTime)
}
