package slurm

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

func TestASitesFiguresComeBackAndAPlansKeepTheirOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		o := siteOrder{topShare: random.IntN(50_000)}
		for range random.IntN(8) {
			o.addPriority([]int{random.IntN(20), 990 + random.IntN(20), random.IntN(1_000_000)}[random.IntN(3)])
		}
		for _, sites := range o.priorities {
			require.LessOrEqual(t, o.planPriority(sites), domain.MaxPriority)
			require.Equal(t, sites, o.slurmPriority(o.planPriority(sites)))
		}
		for n := 1; n <= domain.MaxPriority; n++ {
			if o.slurmPriority(n) <= o.slurmPriority(n-1) || o.planPriority(o.slurmPriority(n)) != n || o.weight(o.share(n)) != n {
				t.Fatalf("%d does not come back from %+v", n, o)
			}
		}
	}
}

func TestAPoolsShareIsLeftAsItIs(t *testing.T) {
	b := &books{entries: map[key]settings{
		{account: "lab.default"}: {parent: rootAccount, fairshare: "1"},
		{account: "physics"}:     {parent: rootAccount, fairshare: "80"},
	}}
	l := newLayout(stateOf(planOf(func(*domain.Queue) {}), twoPartitions(t)), target{present: b.entries, order: b.siteOrder()})
	assert.Equal(t, entry{key{account: "lab.default"}, settings{}, domain.TenantHolder(domain.RootTenant)}, l.entries[1])
	l.checkOrder(b)
	require.Len(t, l.warnings, 1)
	assert.Contains(t, domain.SortedNames(l.warnings)[0], "`sacctmgr modify account lab.default set Fairshare=parent`")
}

func TestAnImportKeepsTheOrderOfHighFigures(t *testing.T) {
	imported, err := Dialect{}.Import([]textfile.File{
		{Name: "qos", Content: []byte("Name|Priority\ngold|50000\nsilver|20000\nbronze|10\n")},
		{Name: "dump", Content: []byte("Cluster - 'site'\nParent - 'root'\nAccount - 'a':DefaultQOS='gold'\nAccount - 'b':DefaultQOS='silver'\n" +
			"Account - 'c':DefaultQOS='bronze'\nParent - 'a'\nUser - 'ann':Fairshare=8000\nUser - 'bob':Fairshare=2000\n")},
	}, twoPartitions(t))
	require.NoError(t, err)
	queues := imported.Plan.Queues
	assert.Equal(t, []int{1000, 999, 10}, []int{queues["a"].Priority, queues["b"].Priority, queues["c"].Priority})
	policies := queues["a"].Allocations[domain.DefaultPool].Policies
	assert.Equal(t, []int{1000, 250}, []int{policies["ann"].Weight, policies["bob"].Weight})
}
