package slurm

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
)

// twoPartitions has 8 GPUs in each of `main` and `east`, and all nodes in `all`.
func twoPartitions(t testing.TB) domain.Inventory {
	return readNodes(t, nodeText("a", "Gres=gpu:8 Partitions=all,main"), nodeText("b", "Gres=gpu:8 Partitions=all,east"))
}

func stateOf(plan domain.Plan, inventory domain.Inventory) *domain.State {
	return domain.NewState(domain.Cluster{Name: "lab", Scheduler: Dialect{}.Info()}, plan.Tidy(), inventory, nil)
}

// planOf has the pool `east`, and the queue `q` in the default pool.
func planOf(edit func(*domain.Queue)) domain.Plan {
	queue := domain.NewQueue()
	queue.Members, queue.Allocations = []string{"ann", "bob"}, domain.Allocations{domain.DefaultPool: {}}
	edit(&queue)
	return domain.Plan{Pools: map[string]domain.Pool{"east": {Selector: partitionSelector("east")}}, Queues: map[string]domain.Queue{"q": queue}}
}

func manifests(t *testing.T, state *domain.State) string {
	file, err := Dialect{}.Manifests(t.Context(), state)
	require.NoError(t, err)
	return string(file)
}

func TestManifests(t *testing.T) {
	plan := planOf(func(q *domain.Queue) {
		q.Tenant, q.Priority, q.Members = "team", 7, []string{"0", "Ann", "ann", "bob", "set"}
		q.Quota[domain.CPU], q.Quota[domain.Memory] = domain.LimitOf(500), domain.LimitOf(3*domain.GiB)
		q.Allocations[domain.DefaultPool] = domain.Allocation{Weight: 3, Policies: map[string]domain.UserPolicy{"bob": {Weight: 2, MaxApplications: domain.LimitOf(4)}}}
	})
	plan.Tenants = map[string]domain.Tenant{"team": {Parent: domain.RootTenant, MaxApplications: domain.LimitOf(5)}}
	_, file, _ := strings.Cut(manifests(t, stateOf(plan, twoPartitions(t))), "AccountingStorageTRES=")
	assert.Equal(t, "cpu,gres/gpu,mem\n"+
		"# The member `0` cannot submit jobs: Slurm would read it as a user ID.\n"+
		"# The member `Ann` cannot submit jobs: sacctmgr would change it to lowercase.\n"+
		`add qos Name=lab.q Description=allot.lab Priority=7
add account Name=lab.default Cluster=lab Organization=allot.lab Fairshare=parent
add account Name=lab.default.team.tenant Cluster=lab Organization=allot.lab Fairshare=1 GrpJobs=5 Parent=lab.default
add account Name=lab.default.q Cluster=lab Organization=allot.lab Fairshare=3 GrpTRES=cpu=0,gres/gpu=0,mem=3072 Parent=lab.default.team.tenant
add user Name=ann,set Account=lab.default.q Partition=main Cluster=lab DefaultQOS=lab.q Fairshare=1 QOS=lab.q
add user Name=bob Account=lab.default.q Partition=main Cluster=lab DefaultQOS=lab.q Fairshare=2 GrpJobs=4 QOS=lab.q
exit
`, file)
}

func TestALimitThatSlurmWouldIgnoreHoldsTheQueue(t *testing.T) {
	state := stateOf(planOf(func(*domain.Queue) {}), twoPartitions(t))
	l := newLayout(state, target{tracked: map[string]bool{tresCPU: true}, live: true})
	assert.Contains(t, l.failed["q"], "`gres/gpu` until it is in `AccountingStorageTRES`")
	assert.Equal(t, "0", l.entries[2].settings[grpJobs])
}

func TestAPoolNeedsAPartitionOfItsOwn(t *testing.T) {
	plan := planOf(func(*domain.Queue) {})
	plan.Pools["east"] = domain.Pool{Nodes: []string{"b"}}
	state := stateOf(plan, readNodes(t, nodeText("a", ""), nodeText("b", "")))
	l := newLayout(state, target{live: true})
	assert.Contains(t, l.failed["q"], "`PartitionName=allot-default Nodes=a`")
	for _, e := range l.entries {
		assert.Empty(t, e.key.user, "a member could reach the other pool's nodes")
	}
}

func TestOnlyDifferencesAreSet(t *testing.T) {
	wanted := settings{grpTRES: "cpu=4,gres/gpu=0", grpJobs: "", grpSubmitJobs: "0", fairshare: "1"}
	assert.Empty(t, wanted.differences(wanted))
	assert.Equal(t, settings{grpTRES: "cpu=4,gres/gpu=0,mem=-1", grpJobs: "-1", grpSubmitJobs: "0"},
		wanted.differences(settings{grpTRES: "cpu=4,mem=1024", grpJobs: "0", fairshare: "1", parent: "other"}))
}

func TestLongNamesStayApartWithinWhatSlurmCompares(t *testing.T) {
	n, stem, seen := names("lab"), strings.Repeat("q", 62), map[string]bool{}
	for _, h := range []domain.Holder{domain.QueueHolder(stem + "a"), domain.QueueHolder(stem + "b"), domain.TenantHolder(stem + "a")} {
		name := n.account(domain.DefaultPool, h)
		assert.Len(t, name, maxName)
		assert.Regexp(t, plainName, name)
		seen[name] = true
	}
	assert.Len(t, seen, 3)
}

func TestAQueueWithoutGPUsGetsNoneThroughMPS(t *testing.T) {
	state := stateOf(planOf(func(*domain.Queue) {}), readNodes(t, nodeText("a", "Gres=gpu:2,mps:200")))
	assert.Regexp(t, `add account Name=lab.default.q .*gres/gpu=0,gres/mps=0`, manifests(t, state))
}

func TestASpentBudgetLetsNoJobStart(t *testing.T) {
	hold := domain.Budget{Hours: domain.GPUHour, Period: domain.Monthly, WhenSpent: domain.SpentHold}
	for user, line := range map[string]string{"": `account Name=lab\.default\.q .*GrpJobs=0`, "ann": `user Name=ann .*GrpJobs=0`} {
		file := manifests(t, stateOf(planOf(func(q *domain.Queue) {
			q.Budgets = domain.Budgets{Own: hold, Members: map[string]domain.Budget{domain.DefaultUser: hold}, Spent: map[string]int64{user: 1}}
		}), twoPartitions(t)))
		assert.Regexp(t, line, file)
		assert.Equal(t, 1, strings.Count(file, "GrpJobs=0"))
	}
}
