package kueue

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/equality"
	"pgregory.net/rapid"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// holdings is a tree as Kueue has it at some moment.
type holdings map[owned.Key]*holding

func holdingsOf(objects []*owned.Object) holdings {
	tree := holdings{}
	for _, o := range objects {
		if holdsQuota(o.Key) {
			tree[o.Key] = holdingOf(o)
		}
	}
	return tree
}

func cohortKey(name string) owned.Key { return owned.Key{Kind: cohortKind, Name: name} }

// nominal adds up the GPUs at and below a branch.
func (tree holdings) nominal(k owned.Key) int64 {
	own := tree[k].quotas()[gpuSlot].NominalQuota
	sum := own.Value()
	for child, h := range tree {
		if cohortKey(h.Parent) == k {
			sum += tree.nominal(child)
		}
	}
	return sum
}

// ceiling returns the most GPUs that all jobs at and below a branch can get together.
func (tree holdings) ceiling(k owned.Key) int64 {
	if tree[k] == nil {
		return 0
	}
	if tree[k].Parent == "" {
		return tree.nominal(k)
	}
	ceiling := tree.ceiling(cohortKey(tree[k].Parent))
	if limit := tree[k].quotas()[gpuSlot].BorrowingLimit; limit != nil {
		ceiling = min(ceiling, tree.nominal(k)+limit.Value())
	}
	return ceiling
}

// move takes the tree towards a state's, in writes that land in any order, and checks each. It may stop short, as Allot does when it is killed.
func (tree holdings) move(t *rapid.T, state *domain.State, mayStop bool, check func()) {
	m := mappingToHandOut("lab", state)
	root := m.dividedTree(m.observe(state, newCensus(), nil))
	wanted, evictors, legs := holdingsOf(m.treeObjects(root)), m.evictors(root), map[owned.Key]*leg{}
	for _, k := range slices.Concat(slices.Collect(maps.Keys(tree)), slices.Collect(maps.Keys(wanted))) {
		legs[k] = &leg{Key: k, have: tree[k], want: wanted[k], disarms: evictors[k] || tree[k] != nil && tree[k].Disarmed}
	}
	route(legs, root.parents())
	keys := slices.SortedFunc(maps.Keys(legs), func(a, b owned.Key) int { return strings.Compare(a.String(), b.String()) })
	for _, s := range stages {
		due := slices.DeleteFunc(slices.Clone(keys), func(k owned.Key) bool { return !legs[k].awaits(s) })
		for _, k := range rapid.Permutation(due).Draw(t, "order") {
			if mayStop && rapid.IntRange(0, 15).Draw(t, "fate") == 7 {
				return
			}
			legs[k].have = s(legs[k])
			if tree[k] = legs[k].have; tree[k] == nil {
				delete(tree, k)
			}
			check()
		}
	}
}

// Queues and tenants change places, gain and lose user policies, and get other limits and other demand, all at once.
func TestNoWriteOnTheWayPassesAMaximum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan := drawPlan(t)
		before := drawState(t, plan)
		if rapid.Bool().Draw(t, "has another plan") {
			plan = drawPlan(t)
		}
		after := drawState(t, plan)
		tree, first, last := holdingsOf(objectsOf(before)), holdingsOf(objectsOf(before)), holdingsOf(objectsOf(after))
		check := func() {
			for k := range tree {
				require.LessOrEqual(t, tree.ceiling(k), max(first.ceiling(k), last.ceiling(k)), "the ceiling of %s", k)
			}
		}
		tree.move(t, after, true, check)
		tree.move(t, after, false, check)
		require.True(t, equality.Semantic.DeepEqual(last, tree), "the move ends as wanted")
	})
}

func TestNoWaitingJobEvictsWhileQuotaIsUnderWay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tree, after := holdingsOf(objectsOf(drawState(t, drawPlan(t)))), drawState(t, drawPlan(t))
		check := func() {
			if tree.nominal(cohortKey(tenantName(domain.RootTenant))) == 16 {
				return
			}
			for _, job := range after.Jobs {
				if home := tree[annsQueue(after.Plan, job.Queue)]; home != nil {
					require.True(t, home.Disarmed, job.Queue)
				}
			}
		}
		tree.move(t, after, true, check)
		tree.move(t, after, false, check)
	})
}

func TestATenantsMaximumComesBeforeItsQueuesGetANewPool(t *testing.T) {
	stateWith := func(pools ...string) *domain.State {
		ofTenant, ofQueue := domain.Allocations{}, domain.Allocations{}
		for _, pool := range pools {
			ofTenant[pool], ofQueue[pool] = domain.Allocation{Max: gpus(4)}, domain.Allocation{}
		}
		inTeam := queue(domain.Allocation{}, func(q *domain.Queue) { q.Tenant, q.Allocations = "team", ofQueue })
		return newState(domain.Plan{
			Pools:   map[string]domain.Pool{"spare": {Nodes: []string{"gpu-2"}}},
			Tenants: map[string]domain.Tenant{"team": {Parent: domain.RootTenant, Allocations: ofTenant}},
			Queues:  queues{"a": inTeam, "b": inTeam},
		}, nil)
	}
	rapid.Check(t, func(t *rapid.T) {
		tree := holdingsOf(objectsOf(stateWith("spare")))
		check := func() {
			for k, h := range tree {
				if _, covers := h.quotas()[gpuSlot]; covers && k.Kind == clusterQueueKind && tree.ceiling(k) > 0 {
					require.LessOrEqual(t, tree.ceiling(cohortKey(h.Parent)), int64(4))
				}
			}
		}
		tree.move(t, stateWith("spare", domain.DefaultPool), false, check)
		tree.move(t, stateWith("spare"), false, check)
	})
}

func TestAmongManyQueuesOnlyThoseWithARightToEvictAreDisarmed(t *testing.T) {
	plan := domain.Plan{Queues: queues{"owed": queue(domain.Allocation{Min: gpus(1)}), "full": queue(domain.Allocation{Min: gpus(15)})}}
	jobs := slices.Concat(running(16, "full", "ann"), waiting(1, "full", "ann"), waiting(1, "owed", "ann"))
	for i := range fewQueues {
		name := fmt.Sprint("q", i)
		plan.Queues[name], jobs = queue(domain.Allocation{}), append(jobs, waiting(1, name, "ann")...)
	}
	state := newState(plan, jobs)
	m := mappingToHandOut("lab", state)
	assert.Equal(t, map[owned.Key]bool{annsQueue(plan, "owed"): true}, m.evictors(m.dividedTree(m.observe(state, newCensus(), nil))))
}
