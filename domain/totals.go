package domain

import (
	"cmp"
	"slices"
)

// Totals adds up a set of nodes.
type Totals struct {
	Count int
	// Cards counts physical cards, however they are shared.
	Cards Amount

	Installed Amounts
	// Schedulable is the healthy part of the nodes that take work, less Outside.
	Schedulable Amounts
	// Outside is what pods of no queue hold on those nodes.
	Outside Amounts
	// Used includes what still runs on nodes that take no new work.
	Used Amounts
	// Free is the part of Schedulable that nothing uses.
	Free Amounts
	// Stranded is what the queues use beyond Schedulable, as on a cordoned node.
	// It counts as its queue's use, but takes nothing from others.
	Stranded Amounts
}

func newTotals() Totals {
	return Totals{Installed: Amounts{}, Schedulable: Amounts{}, Outside: Amounts{}, Used: Amounts{}, Free: Amounts{}, Stranded: Amounts{}}
}

func (t *Totals) add(other Totals) {
	t.Count, t.Cards = t.Count+other.Count, t.Cards.Plus(other.Cards)
	t.Installed.Add(other.Installed)
	t.Schedulable.Add(other.Schedulable)
	t.Used.Add(other.Used)
	t.Free.Add(other.Free)
	t.Outside.Add(other.Outside)
	t.Stranded.Add(other.Stranded)
}

// TotalOfPools is Total and TotalByModel of the pools' nodes, without a look at each.
func TotalOfPools(pools []*PoolCapacity) (Totals, []ModelTotals) {
	totals, models := newTotals(), []ModelTotals{}
	for _, pool := range pools {
		totals.add(pool.Up)
		for _, model := range pool.Models() {
			i := slices.IndexFunc(models, func(m ModelTotals) bool { return m.CardType == model.CardType })
			if i < 0 {
				i, models = len(models), append(models, ModelTotals{CardType: model.CardType, Totals: newTotals()})
			}
			models[i].add(model.Totals)
			models[i].WorkingCards = models[i].WorkingCards.Plus(model.WorkingCards)
			models[i].UnhealthyCards = models[i].UnhealthyCards.Plus(model.UnhealthyCards)
		}
	}
	slices.SortFunc(models, compareModels)
	return totals, models
}

// Total adds up the nodes.
func Total(nodes []Node) Totals {
	t := newTotals()
	t.Count = len(nodes)
	for _, node := range nodes {
		t.Cards = t.Cards.Plus(node.GPU.Cards)
		t.Installed.Add(node.Installed)
		t.Used.Add(node.Used)
		schedulable := node.Schedulable()
		for r, amount := range schedulable {
			t.Schedulable[r] = t.Schedulable[r].Plus(amount)
			t.Free[r] = t.Free[r].Plus(node.Free(r))
			if held := node.Healthy[r] - amount; held > 0 {
				t.Outside[r] = t.Outside[r].Plus(held)
			}
		}
		for r := range node.Used {
			if stranded := node.Queued(r).Minus(schedulable[r]); stranded > 0 {
				t.Stranded[r] = t.Stranded[r].Plus(stranded)
			}
		}
	}
	t.Used.dropZeros()
	return t
}

// CardType is what makes the cards of two nodes interchangeable.
type CardType struct {
	Model         string
	MemoryPerCard Amount
	Sharing       Sharing
}

func (g GPUs) cardType() CardType { return CardType{g.Model, g.MemoryPerCard, g.Sharing} }

// ModelTotals adds up the nodes that have one type of card.
type ModelTotals struct {
	CardType
	Totals
	// WorkingCards are healthy and on nodes that take work.
	WorkingCards, UnhealthyCards Amount
}

// TotalByModel adds up the GPU nodes by type of card, the most numerous first.
func TotalByModel(nodes []Node) []ModelTotals {
	groups := map[CardType][]Node{}
	for _, node := range nodes {
		if node.GPU.Cards > 0 {
			key := node.GPU.cardType()
			groups[key] = append(groups[key], node)
		}
	}
	models := make([]ModelTotals, 0, len(groups))
	for key, group := range groups {
		model := ModelTotals{CardType: key, Totals: Total(group)}
		for _, node := range group {
			model.UnhealthyCards = model.UnhealthyCards.Plus(node.GPU.Unhealthy)
			if node.TakesWork() {
				model.WorkingCards = model.WorkingCards.Plus(node.GPU.Cards.Minus(node.GPU.Unhealthy))
			}
		}
		models = append(models, model)
	}
	slices.SortFunc(models, compareModels)
	return models
}

func compareModels(a, b ModelTotals) int {
	return cmp.Or(cmp.Compare(b.Cards, a.Cards), cmp.Compare(a.Model, b.Model),
		cmp.Compare(a.MemoryPerCard, b.MemoryPerCard), cmp.Compare(a.Sharing, b.Sharing))
}
