package slurm

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/domain/report"
	"github.com/allot-project/allot/internal/textfile"
)

func fileOf(lines ...string) textfile.File {
	return textfile.File{Name: "f", Content: []byte(strings.Join(lines, "\n"))}
}

// nodeText is a node of 64 CPUs and 512 GiB. The first value of a field counts, so the given ones replace these.
func nodeText(name, fields string) string {
	return fmt.Sprintf("NodeName=%s Arch=x86_64\n   %s\n   CPUTot=64 RealMemory=524288 State=IDLE Partitions=main\n", name, fields)
}

func readNodes(t testing.TB, nodes ...string) domain.Inventory {
	t.Helper()
	inventory, err := Dialect{}.ReadNodes(fileOf(nodes...))
	require.NoError(t, err)
	return inventory
}

func TestHowCardsAreCounted(t *testing.T) {
	type amounts = domain.Amounts
	for fields, want := range map[string]struct {
		installed, used amounts
		cards           domain.Amount
	}{
		"Gres=(null)":                                    {amounts{}, amounts{}, 0},
		"Gres=gpu:4 GresUsed=gpu:1":                      {amounts{domain.GPU: 4}, amounts{domain.GPU: 1}, 4},
		"Gres=gpu:a:2(S:0,1),gpu:b:3(S:1)":               {amounts{domain.GPU: 5}, amounts{}, 5},
		"Gres=gpu:v100:8 GresUsed=gpu:(null):2(IDX:0,3)": {amounts{domain.GPU: 8}, amounts{domain.GPU: 2}, 8},
		"CfgTRES=cpu=64,gres/gpu=8 AllocTRES=gres/gpu=3": {amounts{domain.GPU: 8}, amounts{domain.GPU: 3}, 8},
		"Gres=gpu:nvidia_h200_nvl_4g.71gb:2":             {amounts{"nvidia.com/mig-4g.71gb": 2}, amounts{}, 2},
		"Gres=gpu:a100:1,gpu:1g.5gb:7":                   {amounts{domain.GPU: 1, "nvidia.com/mig-1g.5gb": 7}, amounts{}, 2},
		"Gres=fpga:2,bandwidth:no_consume:4K":            {amounts{"gres/fpga": 2, "gres/bandwidth": 4096}, amounts{}, 0},
		"Gres=gpu:2,shard:8":                             {amounts{domain.GPU: 2, domain.SharedGPU: 8 * domain.SharedGiB}, amounts{}, 2},
		"Gres=gpu:a100_80gb:2,shard:8 GresUsed=gpu:1,shard:1 CfgTRES=gres/shard=8 AllocTRES=gres/shard=2": {
			amounts{domain.GPU: 2, domain.SharedGPU: 160 * domain.SharedGiB}, amounts{domain.GPU: 2, domain.SharedGPU: 120 * domain.SharedGiB}, 2},
		"Gres=gpu:a:4,shard:a:16 GresUsed=gpu:a:0(IDX:N/A),shard:a:3(2/4,0/4,1/4,0/4)": {
			amounts{domain.GPU: 4, domain.SharedGPU: 16 * domain.SharedGiB}, amounts{domain.GPU: 2, domain.SharedGPU: 3 * domain.SharedGiB}, 4},
		"Gres=gpu:a:4,gpu:b:2,shard:b:8 GresUsed=gpu:a:4(IDX:0-3),gpu:b:1(IDX:4)": {
			amounts{domain.GPU: 6, domain.SharedGPU: 8 * domain.SharedGiB}, amounts{domain.GPU: 5, domain.SharedGPU: 4 * domain.SharedGiB}, 6},
		"Gres=gpu:2,mps:200 GresUsed=gpu:0(IDX:N/A),mps:30(30/100,0/100)": {
			amounts{domain.GPU: 2, "gres/mps": 200}, amounts{domain.GPU: 1, "gres/mps": 30}, 2},
	} {
		node := readNodes(t, nodeText("n", fields)).Nodes[0]
		want.installed[domain.CPU], want.installed[domain.Memory] = 64*domain.Core, 512*domain.GiB
		maps.DeleteFunc(node.Used, func(_ domain.Resource, n domain.Amount) bool { return n == 0 })
		assert.Equal(t, want.installed, node.Installed, fields)
		assert.Equal(t, want.used, node.Used, fields)
		assert.Equal(t, want.cards, node.GPU.Cards, fields)
	}
}

func TestNodeStates(t *testing.T) {
	for fields, want := range map[string]string{
		"State=MIXED CPUAlloc=1":                              "busy ",
		"State=IDLE*":                                         "unhealthy Not ready: IDLE+NOT_RESPONDING",
		"State=MIXED+NOT_RESPONDING":                          "unhealthy Not ready: MIXED+NOT_RESPONDING",
		"State=DOWN Reason=bad State=IDLE":                    "unhealthy Not ready: DOWN: bad State=IDLE",
		"State=IDLE+DRAIN Reason=fan":                         "maintenance Cordoned outside Allot",
		"State=IDLE+MAINTENANCE+RESERVED":                     "maintenance Cordoned outside Allot",
		"Comment=x State=DOWN":                                "idle ",
		"State=MIXED+DRAIN Reason=Allot maintenance [root@1]": "maintenance Cordoned for maintenance",
	} {
		node := readNodes(t, nodeText("n", fields)).Nodes[0]
		assert.Equal(t, want, fmt.Sprint(node.State(), " ", node.Why()), fields)
	}
}

// The states are those of sinfo's manual, scontrol's and slurmrestd's, from 22.05 to 26.05.
func TestWhichStatesTakeWork(t *testing.T) {
	for want, states := range map[domain.NodeState]string{
		domain.NodeIdle: "IDLE MIXED ALLOCATED ALLOCATED+ IDLE+COMPLETING IDLE+PLANNED MIXED- IDLE+RESERVED IDLE+BLOCKED IDLE+PERFCTRS IDLE+EXTERNAL " +
			"IDLE+DYNAMIC_NORM IDLE+DYNAMIC_FUTURE MIXED+REBOOT_REQUESTED MIXED@ IDLE+CLOUD IDLE+CLOUD+POWERED_DOWN IDLE~ IDLE+POWER_DOWN IDLE! " +
			"IDLE+CLOUD+NOT_RESPONDING+POWERED_DOWN ALLOCATED+CLOUD+NOT_RESPONDING+POWERING_UP IDLE+NOT_RESPONDING+POWERING_DOWN IDLE%  MIXED#",
		domain.NodeMaintenance: "IDLE+DRAIN DRAINING DRAINED DRAINED* IDLE+MAINTENANCE MAINT IDLE$ MIXED+DRAIN+REBOOT_REQUESTED DOWN+REBOOT_ISSUED DOWN^ " +
			"MIXED+CLOUD+DRAIN+POWER_DOWN IDLE+POWER_DRAIN",
		domain.NodeUnhealthy: "DOWN DOWN* DOWN~ DOWN+CLOUD+POWERED_DOWN IDLE+CLOUD+NOT_RESPONDING IDLE+FAIL FAIL FAILING FUTURE INVAL IDLE+INVALID_REG " +
			"UNKNOWN UNKNOWN+NOT_RESPONDING ERROR",
	} {
		for _, state := range strings.Fields(states) {
			node := readNodes(t, nodeText("n", "State="+state)).Nodes[0]
			assert.Equal(t, want, node.State(), state)
			assert.NotContains(t, fmt.Sprint(node.Notes), "does not know", state)
		}
	}
	assert.Contains(t, fmt.Sprint(readNodes(t, nodeText("n", "State=IDLE+NOVEL")).Nodes[0].Notes), "does not know Slurm's state `NOVEL`")
}

func TestACardWithShardsCanBeHadWhole(t *testing.T) {
	plan := planOf(func(q *domain.Queue) {
		q.Quota[domain.GPU], q.Quota[domain.SharedGPU] = domain.LimitOf(2), domain.Limit{}
	})
	for used, want := range map[string]explain.Verdict{"": explain.StartsNow, "GresUsed=shard:a100:4(1/4,1/4,1/4,1/4)": explain.Waits} {
		state := stateOf(plan, readNodes(t, sample(t, "shards.txt")+used))
		shape := explain.Shape{Replicas: 1, Replica: domain.Amounts{domain.GPU: 1}}
		assert.Equal(t, want, explain.NewFitter(state, Dialect{}.Forecast(state), domain.Access{}, shape).Fit("q").Verdict, used)

		for r, amount := range (domain.Amounts{domain.GPU: 1, domain.SharedGPU: 80 * domain.SharedGiB}) {
			cards := report.CardsOf(state, domain.Placed{Node: "g1", Pool: domain.DefaultPool, Requests: domain.Amounts{r: amount}})
			assert.Equal(t, map[string]domain.Amount{"a100": 1e6}, cards, "either way it is charged as one card")
		}
	}
}

func TestShardsAndSlicesOnOneNodeAreChargedAsTheirOwnCards(t *testing.T) {
	for gres, want := range map[string]domain.Amounts{
		"gpu:a100:3,gpu:a100_1g.10gb:7,shard:a100:12": {domain.GPU: 3e6, domain.SharedGPU: 3e6, "nvidia.com/mig-1g.10gb": 1e6},
		"gpu:a100_1g.10gb:14,shard:28":                {domain.SharedGPU: 2e6, "nvidia.com/mig-1g.10gb": 2e6},
	} {
		inventory := readNodes(t, nodeText("n", "Gres="+gres))
		state := stateOf(planOf(func(*domain.Queue) {}), inventory)
		for r, millionths := range want {
			all := domain.Placed{Node: "n", Pool: domain.DefaultPool, Requests: domain.Amounts{r: inventory.Nodes[0].Installed[r]}}
			assert.Equal(t, map[string]domain.Amount{"a100": millionths}, report.CardsOf(state, all), "%s of %s", r, gres)
		}
	}
}

// nodesJSON2205 is the same node as nodesJSON, in v0.0.38 of slurmrestd, which does not tell what is kept for the system.
const nodesJSON2205 = `{"nodes": [{"name": "n", "state": "idle", "state_flags": ["CLOUD"], "partitions": ["main", "long"], "active_features": "ib,rack=a",
	"cpus": 62, "real_memory": 523264, "gres": "gpu:h100:4", "gres_used": "gpu:h100:0(IDX:N\/A)", "tres_used": null}]}`

const nodesJSON = `{"nodes": [{"name": "n", "state": ["IDLE"], "partitions": ["main", "long"], "active_features": ["ib", "rack=a"],
	"cpus": 64, "effective_cpus": 62, "real_memory": 524288, "specialized_memory": 1024, "gres": "gpu:h100:4"}]}`

func TestEveryFormOfANodeReadsTheSame(t *testing.T) {
	text := nodeText("n", "CPUEfctv=62 MemSpecLimit=1024 Partitions=main,long ActiveFeatures=ib,rack=a Gres=gpu:h100:4")
	want := readNodes(t, text)
	assert.Equal(t, domain.Amounts{domain.CPU: 62 * domain.Core, domain.Memory: 511 * domain.GiB, domain.GPU: 4}, want.Nodes[0].Installed)
	assert.Equal(t, map[string]string{
		"partition.slurm/main": "true", "partition.slurm/long": "true", "feature.slurm/ib": "true", "rack": "a", "gpu.slurm/h100": "true",
	}, want.Nodes[0].Labels)
	for _, other := range []string{nodesJSON, nodesJSON2205, strings.ReplaceAll(text, "\n", " "), "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		assert.Equal(t, want, readNodes(t, other))
	}
}

func TestBadNodeLists(t *testing.T) {
	for text, want := range map[string]string{
		"PARTITION AVAIL":                       "f: The file lists no nodes of Slurm's.",
		nodeText("a", "") + "NodeName=b":        "f, line 4: The node `b` has no `State`",
		nodeText("a", "") + nodeText("a", ""):   "f, line 4: The node `a` is listed twice.",
		nodeText("a", "CPUTot=-1"):              "f, line 1: `CPUTot` of the node `a` must be a number, not `-1`.",
		nodeText("a[1-2]", ""):                  "f, line 1: The node `a[1-2]` has a name that Slurm does not allow.",
		`{"nodes": [{"cpus": "many"}]}`:         "f: `nodes.cpus` has a value of the wrong type",
		`{"nodes": [{"name": "a", "cpus": 2}]}`: "f: The node `a` has no `State`",
	} {
		_, err := Dialect{}.ReadNodes(fileOf(text))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzReadNodes(f *testing.F) {
	f.Add(nodesJSON)
	f.Add(nodeText("n", "Gres=gpu:1g.5gb:7(S:0),gpu:a_80gb:2,shard:8 GresUsed=shard:1 CfgTRES=mem=1.5G,gres/gpu=9 Reason=x"))
	f.Fuzz(func(t *testing.T, text string) {
		inventory, err := Dialect{}.ReadNodes(fileOf(text))
		if err != nil {
			require.IsType(t, &textfile.Error{}, err)
		}
		for _, node := range inventory.Nodes {
			for r, amount := range node.Installed {
				require.NoError(t, domain.CheckResourceName(r))
				require.GreaterOrEqual(t, amount, domain.Amount(0))
			}
		}
	})
}
