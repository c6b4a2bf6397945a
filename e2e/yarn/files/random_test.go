package files

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/hadoop"
	"github.com/allot-project/allot/internal/planfile"
)

var seeds = flag.Int("plans", 30, "how many random plans the ResourceManager loads")

const fpga = domain.Resource(hadoop.FPGA)

// Each plan arrives as an edit of another with the same tree, as on a cluster in use.
func (m manager) testRandomPlans(t *testing.T) {
	modes := map[string]bool{}
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d := dice{rand.New(rand.NewPCG(seed, 0)), m}
			tree := d.tree()
			earlier, plan := d.plan(t, tree), d.plan(t, tree)
			text, err := planfile.Write(plan)
			require.NoError(t, err)
			t.Cleanup(func() {
				if t.Failed() {
					t.Logf("The plan:\n%s", text)
				}
			})
			m.load(t, m.export(t, earlier))
			file := m.export(t, plan)
			require.NoError(t, m.Refresh(t.Context(), file))
			queues := m.queues(t)
			for name := range plan.Queues {
				q := queues[pathOf(plan, domain.QueueHolder(name))]
				modes[q.Mode] = true
				checkQueue(t, q, m.state(plan).Capacity.AllotmentsOf(domain.QueueHolder(name)))
			}
			m.load(t, m.export(t, m.read(t, fromYARN, file)))
			assert.Equal(t, queues, m.queues(t))
		})
	}
	assert.Equal(t, map[string]bool{"weight": true, "absolute": true}, modes)
}

func checkQueue(t *testing.T, q queue, allotments []*domain.Allotment) {
	assert.Positive(t, q.MaxApplicationsPerUser, q.QueuePath)
	allotments = slices.DeleteFunc(allotments, func(a *domain.Allotment) bool { // as beside a reserve, or under a split quota
		return a.Figures.Of(domain.CPU).Reachable < domain.Core
	})
	assert.Len(t, q.Capacities.QueueCapacitiesByPartition, len(allotments), "the pools of %s", q.QueuePath)
	for _, allotment := range allotments {
		got := q.in(labelOf(allotment.Pool))
		for r, name := range map[domain.Resource]string{domain.GPU: hadoop.GPU, fpga: hadoop.FPGA} {
			want, most := allotment.Figures.Of(r), min(got.EffectiveMaxResource[name], int64(allotment.PoolCapacity.Installed[r]))
			if q.Mode == "absolute" {
				assert.EqualValues(t, want.Guaranteed, got.EffectiveMinResource[name], "the minimum %s of %s in %s", r, q.QueuePath, allotment.Pool)
				assert.EqualValues(t, want.Reachable, most, "the maximum %s of %s in %s", r, q.QueuePath, allotment.Pool)
			} else { // YARN rounds percentages in its own way
				assert.InDelta(t, int64(want.Reachable), most, 1, "the maximum %s of %s in %s", r, q.QueuePath, allotment.Pool)
			}
		}
	}
}

// dice makes random plans.
type dice struct {
	*rand.Rand
	manager manager
}

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d dice) tree() domain.Plan {
	plan, tenants := domain.Plan{}.Clone(), []string{domain.RootTenant}
	plan.PutPool(label, labelPool)
	for i := range d.IntN(4) {
		name := fmt.Sprint("t", i)
		plan.PutTenant(name, domain.Tenant{Parent: tenants[d.IntN(len(tenants))]})
		tenants = append(tenants, name)
	}
	for i := range 1 + d.IntN(7) {
		q := domain.NewQueue()
		delete(q.Quota, domain.GPU)
		q.Tenant, q.Members = tenants[d.IntN(len(tenants))], []string{"ann", "bob"}
		plan.PutQueue(fmt.Sprint("q", i), q)
	}
	return plan
}

// plan fills a tree by random edits, and keeps those that the rules allow.
func (d dice) plan(t *testing.T, tree domain.Plan) domain.Plan {
	plan := tree.Clone()
	for _, name := range domain.SortedNames(plan.Queues) {
		pools := [][]string{{domain.DefaultPool}, {label}, {domain.DefaultPool, label}}
		for _, pool := range pools[d.IntN(len(pools))] {
			plan.PutAllocation(domain.QueueHolder(name), pool, domain.Allocation{})
		}
	}
	edits := []func(domain.Plan, domain.Holder, string){d.editQueue, d.editWeight, d.editPercentages}
	if d.oneIn(2) {
		edits = append(edits, d.editAmounts, d.editAmounts, d.editQuota)
	}
	holders, empty := plan.Holders(), d.manager.state(domain.Plan{})
	require.Empty(t, domain.CheckWhole(empty, plan, plan.RolesIfAllExist()))
	for range d.IntN(30) {
		next, h := plan.Clone(), holders[d.IntN(len(holders))]
		if pools := domain.SortedNames(plan.AllocationsOf(h)); len(pools) > 0 {
			edits[d.IntN(len(edits))](next, h, pools[d.IntN(len(pools))])
		}
		if len(domain.CheckWhole(empty, next, next.RolesIfAllExist())) == 0 {
			plan = next
		}
	}
	return plan.Tidy()
}

func (d dice) editQueue(plan domain.Plan, h domain.Holder, pool string) {
	if !h.IsQueue() {
		return
	}
	q := plan.Queues[h.Name]
	switch allocation := q.Allocations[pool]; d.IntN(7) {
	case 0:
		q.State = []domain.QueueState{domain.QueueHeld, domain.QueueDraining}[d.IntN(2)]
	case 1:
		q.Priority = d.IntN(10)
	case 2:
		q.MaxApplications = domain.LimitOf(domain.Amount(1 + d.IntN(9)))
	case 3:
		q.MaxRunTime = domain.Hour
	case 4:
		q.PoolOrder = []string{pool}
	case 5:
		q.Groups = []string{"staff"}
	default:
		allocation.Policies = map[string]domain.UserPolicy{"ann": {Weight: 1 + d.IntN(domain.MaxWeight)}}
		q.Allocations[pool] = allocation
	}
	plan.PutQueue(h.Name, q)
}

func (d dice) editWeight(plan domain.Plan, h domain.Holder, pool string) {
	allocation := plan.AllocationsOf(h)[pool]
	allocation.Weight = 1 + d.IntN(5)
	plan.PutAllocation(h, pool, allocation)
}

// editPercentages gives h a maximum, or divides all that its parent has.
func (d dice) editPercentages(plan domain.Plan, h domain.Holder, pool string) {
	ofAll := func(percent domain.Amount) domain.Shares {
		share := domain.Share{Percent: domain.Percent(percent)}
		return domain.Shares{domain.CPU: share, domain.Memory: share, domain.GPU: share, fpga: share}
	}
	if allocation := plan.AllocationsOf(h)[pool]; d.oneIn(3) {
		allocation.Max = ofAll(domain.Amount(50_00 + d.IntN(50_00)))
		plan.PutAllocation(h, pool, allocation)
		return
	}
	var siblings []domain.Holder
	var weights []domain.Amount
	for _, sibling := range plan.Children()[plan.Parent(h)] {
		if _, has := plan.AllocationsOf(sibling)[pool]; has {
			siblings, weights = append(siblings, sibling), append(weights, domain.Amount(d.IntN(12)))
		}
	}
	for i, percent := range domain.Apportion(domain.Amount(domain.Whole), weights) {
		allocation := plan.AllocationsOf(siblings[i])[pool]
		allocation.Min = ofAll(percent)
		plan.PutAllocation(siblings[i], pool, allocation)
	}
}

// amount has at least a core of CPU, since less lets nothing run.
func (d dice) amount() (domain.Resource, domain.Amount) {
	switch n := domain.Amount(d.IntN(20)); d.IntN(4) {
	case 0:
		return domain.CPU, domain.Core + n*1300
	case 1:
		return domain.Memory, domain.GiB + n*20_000_000_000
	case 2:
		return fpga, n / 4
	default:
		return domain.GPU, n
	}
}

func (d dice) editAmounts(plan domain.Plan, h domain.Holder, pool string) {
	allocation, column := plan.AllocationsOf(h)[pool].Clone(), domain.Columns()[d.IntN(3)]
	r, amount := d.amount()
	shares := domain.Shares{r: {Amount: amount}}
	switch column {
	case domain.ColumnMin:
		allocation.Min = shares
	case domain.ColumnMax:
		allocation.Max = shares
	default:
		allocation.Min, allocation.Reserved = shares, domain.Shares{r: {Amount: amount / 2}}
	}
	plan.PutAllocation(h, pool, allocation)
}

func (d dice) editQuota(plan domain.Plan, h domain.Holder, _ string) {
	if q := plan.Queues[h.Name]; h.IsQueue() {
		r, amount := d.amount()
		q.Quota[r] = domain.LimitOf(amount)
	}
}
