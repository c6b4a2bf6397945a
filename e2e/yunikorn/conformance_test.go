//go:build yunikorn

package yunikorn

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/internal/cluster/yunikorn"
)

func TestConformance(t *testing.T) { conformance.Run(t, newDriver(t)) }

// settle applies a plan until YuniKorn reports that it has it.
func settle(t *testing.T, scheduler *yunikorn.Scheduler, state *domain.State) {
	t.Helper()
	report := scheduler.Apply(t.Context(), state)
	require.Empty(t, report.Failure)
	require.Empty(t, report.Failed)
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.Empty(c, scheduler.Apply(t.Context(), state).Pending)
	}, conformance.Timeout, conformance.Tick)
}

func TestYuniKornJudgesWhatAllotWrites(t *testing.T) {
	r := newLiveRig(t)
	for _, name := range []string{"data-on-eks-queues.yaml", "knavigator-gpu-preemption.yaml"} {
		t.Run("it loads "+name+" once imported", func(t *testing.T) {
			r.reset(t, string(published(t, name)[0].Content))
			scheduler := r.connect(t, direct)
			files, err := scheduler.Existing(t.Context())
			require.NoError(t, err)
			imported, err := yunikorn.Dialect{}.Import(files, domain.Inventory{})
			require.NoError(t, err)
			settle(t, scheduler, stateOf(imported.Plan, domain.Inventory{}))
		})
	}

	t.Run("it refuses the loss of a queue that a placement rule names", func(t *testing.T) {
		const file = "partitions: [{name: default, placementrules: [{name: fixed, value: root.a}], queues: [{name: root, queues: [{name: b}," +
			" {name: a, properties: {allot.owner: lab/queue/a, allot.path: root.a}}]}]}]"
		r.reset(t, file)
		report := r.connect(t, direct).Apply(t.Context(), stateOf(domain.Plan{}, domain.Inventory{}))
		assert.Contains(t, report.Failure, "references non-existing queues (root.a)")
		assert.Equal(t, file, r.queues(t))
	})

	t.Run("it loads random plans", func(t *testing.T) {
		r.reset(t, closedFile)
		scheduler := r.connect(t, direct)
		for seed := range uint64(200) {
			settle(t, scheduler, randomState(rand.New(rand.NewPCG(seed, 0))))
		}
	})
}

// randomState keeps to none of Allot's rules on amounts, as a plan need not once nodes have gone.
func randomState(random *rand.Rand) *domain.State {
	sizes := domain.Amounts{domain.GPU: 1, domain.CPU: 7500, domain.Memory: 50 * domain.GiB}
	draw := func() (shares domain.Shares, limits domain.Limits) {
		shares, limits = domain.Shares{}, domain.Limits{}
		for _, r := range domain.SortedResources(sizes) {
			if amount := sizes[r] * domain.Amount(max(random.IntN(16)-3, 0)); random.IntN(3) == 0 {
				shares[r], limits[r] = domain.Share{Amount: amount}, domain.LimitOf(amount)
			}
		}
		return shares, limits
	}
	applications := func() (most domain.Limit) {
		if random.IntN(2) == 0 {
			most = domain.LimitOf(domain.Amount(1 + random.IntN(9)))
		}
		return most
	}
	allocations := func(users ...string) domain.Allocations {
		allocation := domain.Allocation{Weight: 1, Policies: map[string]domain.UserPolicy{}}
		allocation.Min, _ = draw()
		allocation.Max, _ = draw()
		for _, user := range users {
			_, caps := draw()
			allocation.Policies[user] = domain.UserPolicy{Weight: 1, Max: caps, MaxApplications: applications()}
		}
		return domain.Allocations{domain.DefaultPool: allocation}
	}

	plan, parents := domain.Plan{}.Clone(), []string{domain.RootTenant}
	for i := range random.IntN(4) {
		name := fmt.Sprint("n", i)
		plan.Tenants[name] = domain.Tenant{Parent: parents[random.IntN(len(parents))], MaxApplications: applications(), Allocations: allocations()}
		parents = append(parents, name)
	}
	for i := range 1 + random.IntN(5) {
		q := domain.Queue{
			Tenant: parents[random.IntN(len(parents))], Members: []string{"ann"}, MaxApplications: applications(), Priority: random.IntN(3),
			State:       []domain.QueueState{domain.QueueOpen, domain.QueueHeld, domain.QueueDraining}[random.IntN(3)],
			Allocations: allocations([]string{"ann", domain.DefaultUser}[:random.IntN(3)]...),
		}
		_, q.Quota = draw()
		plan.Queues[fmt.Sprint("n", i)] = q
	}
	offers := conformance.GPUNode("", nil).Offers
	return stateOf(plan, domain.Inventory{Nodes: []domain.Node{{Name: "absent", Ready: random.IntN(9) > 0, Installed: offers, Healthy: offers}}})
}
