package domain_test

import (
	"fmt"
	"testing"

	"github.com/allot-project/allot/domain"
	. "github.com/allot-project/allot/internal/scenario"
)

func TestEffectiveCapacity(t *testing.T) {
	// Each want is "reserved guaranteed reachable" for the queue a in the default pool.
	tests := map[string]struct {
		given                       Steps
		r                           domain.Resource
		want                        string
		guaranteedWhy, reachableWhy string
	}{
		"a blank allocation reaches the pool": {given: Steps{Queue("a", "")}, r: domain.GPU, want: "0 0 16"},
		"as configured":                       {given: Steps{Queue("a", "reserved.gpu=2 min.gpu=4 max.gpu=6")}, r: domain.GPU, want: "2 4 6"},
		"a maximum of zero forbids":           {given: Steps{Queue("a", "max.gpu=0")}, r: domain.GPU, want: "0 0 0"},
		"a sibling's minimum is lent":         {given: Steps{Queue("a", ""), Queue("b", "min.gpu=16")}, r: domain.GPU, want: "0 0 16"},
		"percentages of the pool":             {given: Steps{Queue("a", "reserved.gpu=12.5% min.gpu=25% max.gpu=50%")}, r: domain.GPU, want: "2 4 8"},
		"percentages of a tenant": {
			given: Steps{Tenant("t", "min.gpu=8 max.gpu=12"), Queue("a", "tenant=t min.gpu=50% max.gpu=50%")}, r: domain.GPU, want: "0 4 6",
		},
		"equal percentages round alike": {given: Steps{
			Queue("a", "reserved.gpu=10% min.gpu=10% max.gpu=10%"), Queue("b", "min.gpu=90%"),
		}, r: domain.GPU, want: "2 2 2"},
		"a maximum that was rounded up can be reached": {
			given: Steps{Queue("a", "min.gpu=10% max.gpu=10% min.cpu=0"), Queue("b", "min.gpu=90%"), Queue("c", "min.gpu=16")}, r: domain.GPU, want: "0 1 2",
			guaranteedWhy: "The minimums in pool `default` add up to 32 GPUs, but it has only 16, so each is lowered in proportion.",
		},
		"a custom resource": {
			given: Steps{Node("n1", "has.example.com/fpga=4"), Queue("a", "min.example.com/fpga=50%")}, r: FPGA, want: "0 2 4",
		},
		"a quota of no limit that is spelled out": {
			given: Steps{Queue("a", "min.gpu=4"), func(s *Scenario) { s.Plan.Queues["a"].Quota[domain.GPU] = domain.Limit{} }},
			r:     domain.GPU, want: "0 4 16",
		},

		"a cordoned node lowers minimums in proportion": {
			given: Steps{Node("n2", "cordoned"), Queue("a", "min.gpu=12"), Queue("b", "min.gpu=4")}, r: domain.GPU, want: "0 6 8",
			guaranteedWhy: "Pool `default` is short of 8 GPUs: 1 node is cordoned.",
			reachableWhy:  "Pool `default` is short of 8 GPUs: 1 node is cordoned.",
		},
		"lost nodes leave alone what still fits": {
			given: Steps{Node("n2", "down"), Queue("a", "min.gpu=4 max.gpu=8")}, r: domain.GPU, want: "0 4 8",
		},
		"percentages follow the nodes that work": {
			given: Steps{Node("n1", "unhealthy=4"), Node("n2", "down"), Queue("a", "min.gpu=25% max.gpu=50%")}, r: domain.GPU, want: "0 1 2",
			guaranteedWhy: "Pool `default` is short of 12 GPUs: 1 node is not ready, 1 node has unhealthy devices.",
			reachableWhy:  "Pool `default` is short of 12 GPUs: 1 node is not ready, 1 node has unhealthy devices.",
		},
		"a node that has left": {
			given: Steps{WithoutNode("n2"), Queue("a", "min.gpu=12 max.gpu=12"), Queue("b", "min.gpu=4")}, r: domain.GPU, want: "0 6 8",
			guaranteedWhy: "The minimums in pool `default` add up to 16 GPUs, but it has only 8, so each is lowered in proportion.",
			reachableWhy:  "Pool `default` has 8 GPUs in all.",
		},
		"a percentage that has outgrown the maximum": {
			given: Steps{Queue("a", "min.gpu=50% max.gpu=8"), Node("n3", "")}, r: domain.GPU, want: "0 8 8",
			guaranteedWhy: "The allocation's maximum is 8 GPUs.",
		},
		"a percentage that has outgrown the quota": {
			given: Steps{Queue("a", "min.gpu=50% quota.gpu=8"), Node("n3", "")}, r: domain.GPU, want: "0 8 8",
			guaranteedWhy: "The queue's GPU quota is 8.", reachableWhy: "The queue's GPU quota is 8.",
		},
		"a tenant's maximum two levels up": {
			given: Steps{Tenant("t", "max.gpu=10"), Tenant("u", "parent=t"), Queue("a", "tenant=u")}, r: domain.GPU, want: "0 0 10",
			reachableWhy: "The maximum of tenant `t` is 10 GPUs.",
		},
		"a sibling's reserve": {
			given: Steps{Queue("a", ""), Queue("b", "min.gpu=8 reserved.gpu=4")}, r: domain.GPU, want: "0 0 12",
			reachableWhy: "Reserved for `b`: 4 GPUs.",
		},
		"a reserve inside another tenant": {
			given: Steps{Queue("a", ""), Tenant("t", "min.gpu=8"), Queue("b", "tenant=t min.gpu=4 reserved.gpu=3")}, r: domain.GPU, want: "0 0 13",
			reachableWhy: "Reserved for `t`: 3 GPUs.",
		},
		"the reserve of its own tenant is open to it": {
			given: Steps{Tenant("t", "min.gpu=8 reserved.gpu=8"), Queue("a", "tenant=t")}, r: domain.GPU, want: "0 0 16",
		},
		"a quota of None": {
			given: Steps{Queue("a", "quota.gpu=0")}, r: domain.GPU, want: "0 0 0", reachableWhy: "The queue's GPU quota is None.",
		},
		"a quota over two equal pools": {
			given: Steps{SecondPool, Queue("a", "quota.gpu=8 pool=default pool=second")}, r: domain.GPU, want: "0 0 4",
			reachableWhy: "The queue's quota of 8 GPUs is split over its pools.",
		},
		"a split quota covers minimums first": { // 4, then 6 in the ratio of the rooms, 4 to 8
			given: Steps{SecondPool, Queue("a", "quota.gpu=10 min.gpu=4 pool=second")}, r: domain.GPU, want: "0 4 6",
			reachableWhy: "The queue's quota of 10 GPUs is split over its pools.",
		},

		"GPUs imply CPU":    {given: Steps{Queue("a", "min.gpu=4")}, r: domain.CPU, want: "0 40 160"},
		"GPUs imply memory": {given: Steps{Queue("a", "min.gpu=4")}, r: domain.Memory, want: "0 320 1,280"},
		"shared GPU implies CPU": {
			given: Steps{Node("n1", "has.shared_gpu=64"), Queue("a", "min.shared_gpu=16")}, r: domain.CPU, want: "0 40 160",
		},
		"a reserve implies CPU":                 {given: Steps{Queue("a", "min.gpu=4 reserved.gpu=2")}, r: domain.CPU, want: "20 40 160"},
		"a stated minimum of zero implies none": {given: Steps{Queue("a", "min.gpu=4 min.cpu=0")}, r: domain.CPU, want: "0 0 160"},
		"implied CPU stays within the maximum":  {given: Steps{Queue("a", "min.gpu=4 max.cpu=10")}, r: domain.CPU, want: "0 10 10"},
		"implied CPU stays within the quota": {
			given: Steps{Queue("a", "min.gpu=4 quota.cpu=10")}, r: domain.CPU, want: "0 10 10", reachableWhy: "The queue's CPU quota is 10 cores.",
		},
		"implied CPU takes only what is unclaimed": {
			given: Steps{Queue("a", "min.gpu=8"), Queue("b", "min.cpu=130")}, r: domain.CPU, want: "0 30 160",
		},
		"implied CPU passes through a tenant": {
			given: Steps{Tenant("t", "min.gpu=8"), Queue("a", "tenant=t min.gpu=2")}, r: domain.CPU, want: "0 20 160",
		},
		"implied CPU falls with the GPUs": {
			given: Steps{Queue("a", "min.gpu=50% max.gpu=8"), Node("n3", "")}, r: domain.CPU, want: "0 80 240",
			guaranteedWhy: "The implied CPU follows the GPUs that can be guaranteed now.",
		},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			a := AllotmentOf(Given(tt.given...), "a")
			f := a.Figures.Of(tt.r)
			got := fmt.Sprintf("%s %s %s", tt.r.Number(f.Reserved), tt.r.Number(f.Guaranteed), tt.r.Number(f.Reachable))
			Equal(t, "reserved, guaranteed, reachable", got, tt.want)
			Equal(t, "why guaranteed", InWords(a.GuaranteedWhy(tt.r), Everything), tt.guaranteedWhy)
			Equal(t, "why reachable", InWords(a.ReachableWhy(tt.r), Everything), tt.reachableWhy)
		})
	}
}

func TestOnlyBlankMinimumsAreImplied(t *testing.T) {
	figures := AllotmentOf(Given(Queue("a", "min.gpu=4 min.cpu=8")), "a").Figures
	Equal(t, "GPU, CPU, memory", []bool{figures.Of(domain.GPU).Implied, figures.Of(domain.CPU).Implied, figures.Of(domain.Memory).Implied}, []bool{false, false, true})
}

func TestWeightFollowsTheMinimumUntilItIsSet(t *testing.T) {
	for fields, want := range map[string]int{
		"":                      1,
		"min.cpu=0.1":           1,
		"min.gpu=4":             25,
		"min.gpu=30%":           30,
		"min.gpu=4 min.cpu=80":  50,
		"min.gpu=32":            100,
		"min.gpu=4 weight=1000": 1000,
	} {
		Equal(t, fields, AllotmentOf(Given(Queue("a", fields)), "a").Weight, want)
	}
	nested := Given(Tenant("t", "min.gpu=8"), Queue("a", "tenant=t min.gpu=4"))
	Equal(t, "under a tenant", AllotmentOf(nested, "a").Weight, 50)
}

func TestRoundedSharesAddUp(t *testing.T) {
	state := Given(Node("n1", "has.gpu=40"),
		Queue("a", "weight=1 min.gpu=1%"), Queue("b", "weight=1 min.gpu=19%"), Queue("c", "weight=1 min.gpu=80%"))
	root := state.Capacity.Pool(domain.DefaultPool).Root
	var cards []domain.Amount
	for _, child := range root.Children {
		cards = append(cards, child.Figures.Of(domain.GPU).Guaranteed)
	}
	Equal(t, "cards of 48", cards, []domain.Amount{1, 9, 38})
	Equal(t, "weights", fmt.Sprint(root.WeightShares()), "[33.34% 33.33% 33.33%]")
}

func TestRoundingOfFewerCardsLosesNone(t *testing.T) {
	// Of 11 cards the shares are 5, 5 and 1; of 10, they would round to 4, 4 and 2.
	state := Given(Node("n1", "has.gpu=3 unhealthy=1"),
		Queue("a", "min.gpu=42.86%"), Queue("b", "min.gpu=42.86%"), Queue("c", "min.gpu=14.28%"))
	var cards []domain.Amount
	for _, child := range state.Capacity.Pool(domain.DefaultPool).Root.Children {
		cards = append(cards, child.Figures.Of(domain.GPU).Guaranteed)
	}
	Equal(t, "cards of 10", cards, []domain.Amount{5, 4, 1})
}

func TestWarnings(t *testing.T) {
	for fields, want := range map[string][]string{
		"min.gpu=25% quota.gpu=16": nil,
		"quota.gpu=17":             {"The GPU quota, 17, is more than the cluster has: 16."},
		"max.gpu=1%":               {"Maximum GPU of queue `a` in pool `default` is 1% of 16, which is under one card or device; it counts as 0."},
		"min.gpu=4 min.cpu=0":      {"Queue `a` has a GPU minimum in pool `default` but is guaranteed no CPU, so its jobs cannot take lent GPUs back."},
	} {
		Equal(t, fields, Given(Queue("a", fields)).Warnings(domain.QueueHolder("a")), want)
	}
}

func BenchmarkNewCapacity(b *testing.B) {
	var all Steps
	inEveryPool := func(fields string) string {
		return fields + " pool=p1 " + fields + " pool=p2 " + fields + " pool=p3 " + fields
	}
	for i := range 1000 {
		all = append(all, Node(fmt.Sprint("node-", i), fmt.Sprint("model=m", i%4)))
	}
	for i := 1; i < 4; i++ {
		all = append(all, Pool(fmt.Sprint("p", i), domain.Pool{Selector: fmt.Sprint("model=m", i)}))
	}
	// Tenant n is the parent of 2n and 2n+1, so that 32 to 63 are five deep.
	all = append(all, Tenant("t2", inEveryPool("min.gpu=50%")), Tenant("t3", inEveryPool("min.gpu=50%")))
	for i := 4; i < 64; i++ {
		all = append(all, Tenant(fmt.Sprint("t", i), fmt.Sprintf("parent=t%d %s", i/2, inEveryPool("min.gpu=50% max.gpu=90%"))))
	}
	for i := range 1000 {
		fields := fmt.Sprintf("tenant=t%d quota.gpu=32 quota.cpu=400 %s", 32+i%32, inEveryPool("reserved.gpu=1 min.gpu=1 max.gpu=16"))
		all = append(all, Queue(fmt.Sprint("q", i), fields))
	}
	state := Given(all...)

	b.ReportAllocs()
	for b.Loop() {
		domain.NewCapacity(state.Plan, state.Inventory)
	}
}
