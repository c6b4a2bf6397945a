package domain

import (
	"maps"
	"math"
	"slices"
	"sync"
)

// withUse returns the pool after jobs have started and ended on some of its nodes. Nothing else of those may differ.
func (p *PoolCapacity) withUse(changed []Node) *PoolCapacity {
	next, models := *p, slices.Clone(p.Models())
	next.Nodes, next.memos = slices.Clone(p.Nodes), new(sync.Map)
	exact := true
	for _, node := range changed {
		at, _ := search(next.Nodes, node.Name, nodeName)
		before, after := Total(next.Nodes[at:at+1]), Total([]Node{node})
		next.Nodes[at] = node
		exact = next.Up.moveUse(before, after) && exact
		if i := slices.IndexFunc(models, func(m ModelTotals) bool { return m.CardType == node.GPU.cardType() }); i >= 0 && node.GPU.Cards > 0 {
			exact = models[i].moveUse(before, after) && exact
		}
	}
	if !exact {
		next.Up, models = Total(next.Nodes), TotalByModel(next.Nodes)
	}
	next.Totals, next.Models = next.grown(), func() []ModelTotals { return models }
	return &next
}

// moveUse takes one node's use out of the totals and puts another in, in maps of their own.
// It reports false if a sum has stopped at the largest number, from which nothing can be taken.
func (t *Totals) moveUse(before, after Totals) (exact bool) {
	exact = true
	move := func(sum, before, after Amounts) Amounts {
		sum = maps.Clone(sum)
		for r, amount := range before {
			exact = exact && sum[r] < math.MaxInt64
			sum[r] = sum[r].Minus(amount)
		}
		sum.Add(after)
		return sum
	}
	t.Used, t.Free, t.Stranded = move(t.Used, before.Used, after.Used), move(t.Free, before.Free, after.Free), move(t.Stranded, before.Stranded, after.Stranded)
	t.Used.dropZeros()
	t.Stranded.dropZeros()
	return exact
}

func (a Amounts) dropZeros() {
	maps.DeleteFunc(a, func(_ Resource, amount Amount) bool { return amount == 0 })
}
