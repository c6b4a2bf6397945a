package kueue

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// fakeTree is an API server that has only Cohorts and ClusterQueues, with a Kueue that hears of each change at once.
type fakeTree struct {
	mu      sync.Mutex
	objects owned.Objects
	intake  *intake
	// readTime is how long a read takes, and failures has the answer to each write of an object, by name.
	readTime time.Duration
	failures map[string]error
	writes   int
	// dryRunsLeft, if it is not nil, is how many more are answered in time.
	dryRunsLeft *int
}

type fakeKind struct {
	dynamic.NamespaceableResourceInterface
	*fakeTree
	kind *owned.Kind
}

func (f *fakeTree) Resource(r schema.GroupVersionResource) dynamic.NamespaceableResourceInterface {
	if r == cohortKind.Resource {
		return fakeKind{fakeTree: f, kind: cohortKind}
	}
	return fakeKind{fakeTree: f, kind: clusterQueueKind}
}

func (f fakeKind) Namespace(string) dynamic.ResourceInterface { return f }

func (f fakeKind) Get(ctx context.Context, name string, _ metav1.GetOptions, _ ...string) (*unstructured.Unstructured, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	time.Sleep(f.readTime)
	f.mu.Lock()
	defer f.mu.Unlock()
	if live := f.objects[owned.Key{Kind: f.kind, Name: name}]; live != nil {
		return live.DeepCopy(), nil
	}
	return nil, apierrors.NewNotFound(schema.GroupResource{}, name)
}

func (f fakeKind) Apply(_ context.Context, name string, u *unstructured.Unstructured, options metav1.ApplyOptions, _ ...string) (*unstructured.Unstructured, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(options.DryRun) > 0 && f.dryRunsLeft != nil {
		if *f.dryRunsLeft--; *f.dryRunsLeft < 0 {
			return nil, context.DeadlineExceeded
		}
	}
	if err := f.failures[name]; err != nil || len(options.DryRun) > 0 {
		return u, err
	}
	k, generation := owned.Key{Kind: f.kind, Name: name}, int64(1)
	if old := f.objects[k]; old != nil {
		if generation = old.GetGeneration(); !reflect.DeepEqual(old.Object["spec"], u.Object["spec"]) {
			generation++
		}
	}
	u = u.DeepCopy()
	u.SetGeneration(generation)
	u.Object["status"] = map[string]any{"conditions": []any{map[string]any{"type": activeCondition, "status": "True", "observedGeneration": generation}}}
	f.objects[k] = u
	f.writes++
	return u.DeepCopy(), nil
}

// Patch serves the probe.
func (f fakeKind) Patch(_ context.Context, name string, _ types.PatchType, _ []byte, _ metav1.PatchOptions, _ ...string) (*unstructured.Unstructured, error) {
	return &unstructured.Unstructured{}, f.failures[name]
}

func newFakeTree(t *testing.T, state *domain.State) *fakeTree {
	t.Helper()
	f := &fakeTree{objects: owned.Objects{}}
	f.intake = newIntake(f)
	require.NoError(t, f.round(t, state).held)
	return f
}

func (f *fakeTree) round(t *testing.T, state *domain.State) moveOutcome {
	t.Helper()
	f.writes = 0
	m := mappingToHandOut("lab", state)
	root := m.dividedTree(m.observe(state, newCensus(), nil))
	r := owned.NewReconciliation(f, m.owner, m.treeObjects(root), owned.PackAll(f.objects), waitsFor)
	r.Compare(t.Context(), nil)
	return reconciliation{Reconciliation: r, intake: f.intake}.moveQuota(t.Context(), root, m.evictors(root))
}

func (f *fakeTree) holdings() holdings {
	tree := holdings{}
	for k, live := range f.objects {
		tree[k] = readHolding(live)
	}
	return tree
}

var (
	rootKey    = cohortKey(tenantName(domain.RootTenant))
	errFrozen  = apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("frozen"))
	errPassing = apierrors.NewInternalError(errors.New("leader changed"))
)

// sharedBy has queues a and b fill the pool, and a job wait in each of some others.
func sharedBy(others ...string) *domain.State {
	plan := domain.Plan{Queues: queues{"a": queue(domain.Allocation{}), "b": queue(domain.Allocation{}), "c": queue(domain.Allocation{})}}
	jobs := slices.Concat(running(8, "a", "ann"), running(8, "b", "ann"))
	for _, name := range others {
		plan.Queues[name], jobs = queue(domain.Allocation{}), append(jobs, waiting(4, name, "ann")...)
	}
	return newState(plan, jobs)
}

func keyOfQueue(name string) owned.Key { return annsQueue(sharedBy(name).Plan, name) }

func TestAMoveEndsThoughItsDryRunsOutlastARound(t *testing.T) {
	var names []string
	for i := range manyLegs {
		names = append(names, fmt.Sprint("q", i))
	}
	f, state := newFakeTree(t, sharedBy()), sharedBy(names...)
	rounds := 0
	for ended := false; !ended; rounds++ {
		require.Less(t, rounds, 10)
		f.dryRunsLeft = new(manyLegs / 2)
		ended = f.round(t, state).held == nil
	}
	assert.Greater(t, rounds, 1)
	assert.Equal(t, newFakeTree(t, state).holdings(), f.holdings())
}

func TestAMoveOfManyQueuesEndsOnASlowLink(t *testing.T) {
	withMinimums := func(cpu domain.Amount) *domain.State {
		plan := domain.Plan{Queues: queues{}}
		for i := range 100 {
			plan.Queues[fmt.Sprint("q", i)] = queue(domain.Allocation{Min: domain.Shares{domain.CPU: {Amount: cpu}}})
		}
		return newState(plan, nil)
	}
	synctest.Test(t, func(t *testing.T) {
		f, after := newFakeTree(t, withMinimums(domain.Core)), withMinimums(domain.Core/2)
		require.NoError(t, f.intake.await(t.Context()))
		f.readTime = 3 * time.Second // too slow for one round, even in parallel
		require.ErrorIs(t, f.round(t, after).held, errKueueLate)
		require.NoError(t, f.round(t, after).held)
	})
}

func TestAHeldMoveWritesNothingAgain(t *testing.T) {
	f := newFakeTree(t, sharedBy())
	require.NoError(t, f.intake.await(t.Context()))
	f.failures = map[string]error{probeName: errPassing}
	f.intake.expect(rootKey)
	require.Error(t, f.round(t, sharedBy("c")).held)
	require.NoError(t, f.intake.awaitClusterQueues(t.Context()))
	require.Error(t, f.round(t, sharedBy("c")).held)
	assert.Zero(t, f.writes)
	assert.Empty(t, f.intake.clusterQueues)
}

func TestARefusalTakesNoQuotaFromThePool(t *testing.T) {
	for name, test := range map[string]struct {
		frozen owned.Key
		after  *domain.State
		ofB    int64
	}{
		"a lowering":      {keyOfQueue("a"), sharedBy("c"), 8},
		"a rise":          {keyOfQueue("c"), sharedBy("c"), 6},
		"a creation":      {keyOfQueue("new"), sharedBy("new"), 6},
		"the root's rise": {rootKey, newState(sharedBy().Plan, nil), 8},
		"the probe":       {probeKey, sharedBy("c"), 8},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFakeTree(t, sharedBy())
			f.failures = map[string]error{test.frozen.Name: errFrozen}
			f.intake.expect(rootKey) // as after a start, so that Kueue is asked before the move
			assert.False(t, f.round(t, test.after).underWay)
			assert.EqualValues(t, 16, f.holdings().nominal(rootKey))
			assert.Equal(t, test.ofB, f.holdings().nominal(keyOfQueue("b")))
			for k, h := range f.holdings() {
				assert.False(t, h.Disarmed, k)
			}
			assert.False(t, f.round(t, test.after).disarmed)
			assert.Zero(t, f.writes, "a second try changes nothing")

			f.failures = nil
			require.NoError(t, f.round(t, test.after).held)
			assert.Equal(t, newFakeTree(t, test.after).holdings(), f.holdings())
		})
	}
}

func TestAQueueWithoutAWaitingJobEvictsNobodyWhileQuotaMoves(t *testing.T) {
	f := newFakeTree(t, newState(sharedBy().Plan, nil))
	require.NoError(t, f.intake.await(t.Context()))
	f.failures = map[string]error{probeName: errPassing}
	require.True(t, f.round(t, sharedBy()).underWay)
	assert.True(t, f.holdings()[keyOfQueue("c")].Disarmed, "a job may come at any moment")

	f.failures = nil
	require.NoError(t, f.round(t, sharedBy()).held)
	assert.False(t, f.holdings()[keyOfQueue("c")].Disarmed)
}

func TestARefusedCreationLeavesLaterMovesGuarded(t *testing.T) {
	f := newFakeTree(t, sharedBy())
	f.failures = map[string]error{keyOfQueue("new").Name: errFrozen}
	f.round(t, sharedBy("new"))
	assert.Equal(t, moveOutcome{disarmed: true}, f.round(t, sharedBy("new", "c")))
	assert.EqualValues(t, 16, f.holdings().nominal(rootKey))
}

func TestAPassingFailureOfACreationHoldsTheMove(t *testing.T) {
	f := newFakeTree(t, sharedBy())
	f.failures = map[string]error{keyOfQueue("new").Name: errPassing}
	require.ErrorIs(t, f.round(t, sharedBy("new")).held, errPassing)
	assert.EqualValues(t, 16, f.holdings().nominal(rootKey))
}

func TestPreemptionDoesNotReturnWhileQuotaIsTakenAway(t *testing.T) {
	before := newState(sharedBy().Plan, nil)
	f := newFakeTree(t, before)
	require.NoError(t, f.intake.await(t.Context()))
	f.failures = map[string]error{probeName: errFrozen}
	for range 2 {
		assert.True(t, f.round(t, sharedBy("c")).underWay)
		assert.Zero(t, f.holdings().nominal(rootKey))
		assert.True(t, f.holdings()[keyOfQueue("c")].Disarmed)
	}
}
