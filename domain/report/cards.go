package report

import (
	"regexp"
	"strconv"

	"github.com/allot-project/allot/domain"
)

// cardIndex has the cardMix of each pool and of each node.
type cardIndex struct{ pools, nodes map[string]cardMix }

func newCardIndex(pools []*domain.PoolCapacity) cardIndex {
	index := cardIndex{pools: map[string]cardMix{}, nodes: map[string]cardMix{}}
	for _, pool := range pools {
		index.pools[pool.Name] = newCardMix(pool.Nodes)
		for i, node := range pool.Nodes {
			index.nodes[node.Name] = newCardMix(pool.Nodes[i : i+1])
		}
	}
	return index
}

// behind returns the node's own cards or, if it is not known to offer r, those of its pool.
func (index cardIndex) behind(pool, node string, r domain.Resource) cardMix {
	if mix := index.nodes[node]; len(mix[r]) > 0 {
		return mix
	}
	return index.pools[pool]
}

var poolMixes = domain.Memo(func(s *domain.State) map[string]cardMix {
	mixes := map[string]cardMix{}
	for _, pool := range s.Capacity.Pools {
		mixes[pool.Name] = newCardMix(pool.Nodes)
	}
	return mixes
})

// CardsOf is how many millionths of a card of each model some pods hold, as a sample counts them.
func CardsOf(s *domain.State, p domain.Placed) map[string]domain.Amount {
	var cards map[string]domain.Amount
	node, _ := s.Inventory.Node(p.Node)
	for r, amount := range p.Requests {
		if !r.IsGPU() || amount == 0 {
			continue
		}
		mix := newCardMix([]domain.Node{node})
		if len(mix[r]) == 0 {
			mix = poolMixes(s)[p.Pool]
		}
		for model, millionths := range mix.split(r, amount) {
			if cards == nil {
				cards = map[string]domain.Amount{}
			}
			cards[model] = cards[model].Plus(millionths)
		}
	}
	return cards
}

// cardMix says, for each GPU resource of some nodes and each model, which cards stand behind it.
type cardMix map[domain.Resource]map[string]modelStock

type modelStock struct {
	installed, used domain.Amount
	// cards is how many millionths of a card installed comes to.
	cards domain.Amount
}

func newCardMix(nodes []domain.Node) cardMix {
	mix := cardMix{}
	for _, node := range nodes {
		for r, cards := range cardsBehind(node) {
			if mix[r] == nil {
				mix[r] = map[string]modelStock{}
			}
			stock := mix[r][node.GPU.Model]
			mix[r][node.GPU.Model] = modelStock{stock.installed.Plus(node.Installed[r]), stock.used.Plus(node.Used[r]), stock.cards.Plus(cards)}
		}
	}
	return mix
}

// cardsBehind divides a node's cards, in millionths, among the resources that
// they are offered as, so that a node in full use counts each card once.
func cardsBehind(node domain.Node) domain.Amounts {
	cards := domain.Amounts{}
	var parts []domain.Resource
	var sizes []domain.Amount
	for _, r := range domain.SortedResources(node.Installed) {
		switch installed := node.Installed[r]; {
		case installed == 0 || !r.IsGPU():
		case r == domain.GPU:
			cards[r] = installed.Times(wholeCard)
		case r == domain.SharedGPU && node.GPU.BothWays > 0:
			cards[r] = node.GPU.BothWays.Times(wholeCard)
		default:
			parts, sizes = append(parts, r), append(sizes, installed.Times(sliceSize(r)))
		}
	}
	for i, share := range domain.Apportion(node.GPU.Cards.Minus(node.Installed[domain.GPU]).Times(wholeCard), sizes) {
		cards[parts[i]] = share
	}
	return cards
}

var migComputeUnits = regexp.MustCompile(`^nvidia\.com/mig-(?:\d+c\.)?([1-9])g\.`)

// sliceSize is the "g" of a MIG profile, and 1 for any other part of a card.
func sliceSize(r domain.Resource) domain.Amount {
	match := migComputeUnits.FindStringSubmatch(string(r))
	if match == nil {
		return 1
	}
	units, _ := strconv.Atoi(match[1]) // one digit
	return domain.Amount(units)
}

// split turns an amount of r into millionths of a card of each model. Where there
// are several, the amount is divided as their use is or, while they are idle, as they are installed.
func (mix cardMix) split(r domain.Resource, amount domain.Amount) map[string]domain.Amount {
	if len(mix[r]) == 0 && r == domain.GPU { // its nodes have left the pool
		return map[string]domain.Amount{"": amount.Times(wholeCard)}
	}
	models := domain.SortedNames(mix[r])
	weights, installed := make([]domain.Amount, len(models)), make([]domain.Amount, len(models))
	for i, model := range models {
		weights[i], installed[i] = mix[r][model].used, mix[r][model].installed
	}
	if domain.Sum(weights) == 0 {
		weights = installed
	}
	cards := make(map[string]domain.Amount, len(models))
	for i, part := range domain.Apportion(amount.Times(wholeCard), weights) {
		cards[models[i]] = part.Scale(mix[r][models[i]].cards, installed[i].Times(wholeCard))
	}
	return cards
}

// CardsInPool is how many millionths of a card of each model an amount of r comes to, as the pool's cards are installed.
func CardsInPool(s *domain.State, pool string, r domain.Resource, amount domain.Amount) map[string]domain.Amount {
	if !r.IsGPU() || amount == 0 {
		return nil
	}
	idle := map[string]modelStock{}
	for model, stock := range poolMixes(s)[pool][r] {
		stock.used = 0
		idle[model] = stock
	}
	return cardMix{r: idle}.split(r, amount)
}
