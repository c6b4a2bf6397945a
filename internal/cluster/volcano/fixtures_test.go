package volcano

import (
	"slices"

	"pgregory.net/rapid"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube"
)

type queues = map[string]domain.Queue

func nodeIn(group, name string, r domain.Resource, amount domain.Amount, cards domain.GPUs) domain.Node {
	offers := domain.Amounts{r: amount, domain.CPU: 80 * domain.Core, domain.Memory: 640 * domain.GiB}
	return domain.Node{Name: name, Labels: map[string]string{NodeGroupLabel: group}, Ready: true, Installed: offers, Healthy: offers, GPU: cards}
}

func gpuNode(group, name string) domain.Node {
	return nodeIn(group, name, domain.GPU, 8, domain.GPUs{Cards: 8, RequestAs: nvidiaGPU})
}

// lab has 16 GPUs in the default group, 8 in "east", and 32 GiB of vGPUs in "shared", counted in units of 4 MiB.
var lab = domain.Inventory{
	Nodes: []domain.Node{
		gpuNode("east", "east-1"), gpuNode(domain.DefaultPool, "gpu-1"), gpuNode(domain.DefaultPool, "gpu-2"),
		nodeIn("shared", "shared-1", domain.SharedGPU, 32*domain.SharedGiB,
			domain.GPUs{Cards: 2, MemoryPerCard: 16 * domain.SharedGiB, Sharing: kube.VolcanoVGPU, RequestAs: vgpuCards, MemoryUnit: 4}),
	},
	Components: []domain.Component{{Kind: domain.GPUManager}, {Kind: domain.GPUSharing}},
}

func newState(plan domain.Plan) *domain.State {
	plan.Pools = map[string]domain.Pool{"east": {Selector: NodeGroupLabel + "=east"}, "shared": {Selector: NodeGroupLabel + "=shared"}}
	return domain.NewState(domain.Cluster{Name: "lab"}, plan.Tidy(), lab, nil)
}

func queueIn(pool string, allocation domain.Allocation) domain.Queue {
	return domain.Queue{Tenant: domain.RootTenant, Members: []string{"ann"}, Allocations: domain.Allocations{pool: allocation}}
}

func gpus(n domain.Amount) domain.Shares { return domain.Shares{domain.GPU: {Amount: n}} }

// drawPlan returns a tree whose figures may promise more than there is, as after a loss of nodes.
func drawPlan(t *rapid.T) domain.Plan {
	allocations := func() domain.Allocations {
		all := domain.Allocations{}
		for _, pool := range rapid.SliceOfN(rapid.SampledFrom([]string{domain.DefaultPool, "east"}), 1, 2).Draw(t, "pools") {
			figures := rapid.SliceOfN(rapid.Int64Range(0, 18), 3, 3).Draw(t, "figures")
			slices.Sort(figures)
			all[pool] = domain.Allocation{
				Weight:   rapid.IntRange(1, 9).Draw(t, "weight"),
				Reserved: gpus(domain.Amount(figures[0])), Min: gpus(domain.Amount(figures[1])), Max: gpus(domain.Amount(figures[2])),
			}
			if rapid.Bool().Draw(t, "no maximum") {
				clear(all[pool].Max)
			}
		}
		return all
	}
	plan, tenants := domain.Plan{}.Clone(), []string{domain.RootTenant}
	for _, name := range []string{"t1", "t2", "t3"} {
		plan.Tenants[name] = domain.Tenant{Parent: rapid.SampledFrom(tenants).Draw(t, "parent"), Allocations: allocations()}
		tenants = append(tenants, name)
	}
	for _, name := range []string{"a", "b", "c"} {
		quota := domain.Limits{}
		if n := rapid.Int64Range(-10, 20).Draw(t, "quota"); n >= 0 {
			quota[domain.GPU] = domain.LimitOf(domain.Amount(n))
		}
		plan.Queues[name] = domain.Queue{Tenant: rapid.SampledFrom(tenants).Draw(t, "tenant"), Members: []string{"ann"}, Quota: quota, Allocations: allocations()}
	}
	return plan
}
