package demo

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/simulated"
	"github.com/allot-project/allot/internal/sim"
)

// watch runs a cluster for a while on the test's own clock, and counts its events by kind and by "kind in queue".
func watch(t *testing.T, state *domain.State, jobs []domain.Job, span time.Duration) (seen map[string]int) {
	seen = map[string]int{}
	c, err := simulated.New(simulated.Config{
		Plan: state.Plan, Inventory: state.Inventory, Jobs: jobs, Since: time.Now(), Workload: newPresent(time.Now()),
		Report: func(e sim.Event) {
			seen[string(e.Kind)]++
			seen[string(e.Kind)+" in "+e.Job.Queue]++
		},
	})
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), span)
	defer cancel()
	c.Watch(ctx, func() {})
	return seen
}

func TestTheFirstMinuteHasAnEvictionAtAnyTimeOfTheWeek(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		state := plannedState(t, func(domain.Plan) {})
		for range 6 {
			time.Sleep(28 * time.Hour)
			p, err := newPast(state, time.Now())
			require.NoError(t, err)
			require.NoError(t, p.runUntil(time.Now(), nil))
			seen := watch(t, state, p.jobs(), 50*time.Second)
			assert.Subset(t, domain.SortedNames(seen), []string{"submitted", "placed", "evicted", "finished"}, time.Now())
		}
	})
}

func TestAQueueOfTheUsersOwnGetsJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		state := plannedState(t, func(plan domain.Plan) {
			for name, pool := range map[string]string{"cards": "h100", "cores": domain.DefaultPool, "closing": "h100"} {
				q := queue("research", "", 0, 2, 1)
				q.Allocations = domain.Allocations{pool: {}}
				switch name {
				case "cards":
					q.Quota[gpu] = domain.LimitOf(3)
				case "cores":
					q.Tenant, q.Members = domain.RootTenant, []string{student}
				default:
					q.State = domain.QueueDraining
				}
				plan.PutQueue(name, q)
			}
		})
		seen := watch(t, state, nil, 10*time.Second)
		assert.Equal(t, 3, seen["placed in cards"])
		assert.Equal(t, 1, seen["placed in cores"])
		assert.Greater(t, seen["submitted in cards"], 3, "so that its limit shows")
		assert.Zero(t, seen["submitted in closing"])
	})
}
