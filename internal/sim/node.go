package sim

import (
	"slices"

	"github.com/allot-project/allot/domain"
)

// mostReplicas is the most pods of one job that a node takes, so that a count of them fits a byte.
const mostReplicas = 255

// node is a machine, and what is left of it.
type node struct {
	*domain.Node
	pool  *pool
	index int
	// open is set if new pods may start on it.
	open bool
	// space is what is free now, and empty what would be without any job.
	space, empty space
	guests       []guest
}

// guest is a job on a node. It repeats what a search reads first, since to reach each job would take most of its time.
type guest struct {
	job     *job
	account *account
	shape   *shape
	pods    domain.Amount
}

type space struct {
	// free is by resource.
	free []domain.Amount
	pods int
	// cards are those that the node shares, all of cardSize. They are nil if the node does not say how large they are.
	cards    []card
	cardSize domain.Amount
}

type card struct {
	free domain.Amount
	// slots is how many more pods may share it.
	slots domain.Amount
}

// seat is the pods that a job has on one node.
type seat struct {
	node *node
	pods int
	// cards has the index of each card that they have a part of, once for each part.
	cards []int
}

// addNodes gives a pool that can grow all the nodes that it can have. Those yet to come have no name.
func (p *pool) addNodes(resources []domain.Resource) {
	add := func(machine *domain.Node) {
		p.nodes = append(p.nodes, &node{
			Node: machine, pool: p, index: len(p.nodes), open: machine.TakesWork(), space: spaceOf(machine, resources), empty: spaceOf(machine, resources),
		})
	}
	for i := range p.capacity.Nodes {
		add(&p.capacity.Nodes[i])
	}
	if growth := p.capacity.Autoscale; growth != nil {
		for machine := new(p.capacity.NewNode()); len(p.nodes) < int(growth.MaxNodes); {
			add(machine)
		}
	}
	p.changed = make([]*node, len(p.nodes))
}

func spaceOf(machine *domain.Node, resources []domain.Resource) space {
	s := space{free: make([]domain.Amount, len(resources)), pods: int(machine.MaxPods), cardSize: machine.GPU.MemoryPerCard}
	if s.pods == 0 {
		s.pods = 1 << 30
	}
	for r, resource := range resources {
		s.free[r] = machine.Healthy[resource].Minus(machine.Outside[resource])
		if resource != domain.SharedGPU || s.cardSize == 0 {
			continue
		}
		slots := machine.GPU.SlotsPerCard
		if slots == 0 {
			slots = mostReplicas
		}
		// HAMi can be set to offer more memory than the cards have.
		s.cardSize = max(s.cardSize, domain.DivideUp(machine.Installed[resource], machine.GPU.Cards))
		for left := s.free[r]; left > 0; left -= s.cardSize {
			s.cards = append(s.cards, card{min(left, s.cardSize), slots})
		}
	}
	return s
}

// holds counts the replicas that fit.
func (s *space) holds(asks []ask) int {
	count := domain.Amount(min(s.pods, mostReplicas))
	for _, ask := range asks {
		free := s.free[ask.resource]
		if free < ask.pod {
			return 0
		}
		if ask.pod > 0 {
			count = min(count, free/ask.pod)
		}
		if ask.shared && ask.pod > 0 && s.cards != nil {
			parts, size := s.split(ask.pod)
			var fit domain.Amount
			for _, c := range s.cards {
				fit += max(min(c.free/size, c.slots), 0)
			}
			count = min(count, fit/parts)
		}
	}
	return int(max(count, 0))
}

// split cuts what is too much for one shared card into equal parts.
func (s *space) split(amount domain.Amount) (parts, size domain.Amount) {
	parts = domain.DivideUp(amount, s.cardSize)
	return parts, amount / parts
}

// seat puts pods of a job on the node. Like HAMi, it spreads them over the shared cards.
func (n *node) seat(j *job, pods int) {
	taken, s := seat{node: n, pods: pods}, &n.space
	for _, ask := range j.shape.asks {
		if !ask.shared || ask.pod == 0 || s.cards == nil {
			continue
		}
		parts, size := s.split(ask.pod)
		cards := slices.Clone(s.cards)
		for range int(parts) * pods {
			best := 0
			for i, c := range cards {
				if c.slots > 0 && (c.free > cards[best].free || cards[best].slots <= 0) {
					best = i
				}
			}
			cards[best], taken.cards = card{cards[best].free - size, cards[best].slots - 1}, append(taken.cards, best)
		}
	}
	taken.occupy(j.shape.asks, +1)
	j.seats, n.guests = append(j.seats, taken), append(n.guests, guest{j, j.account, j.shape, domain.Amount(pods)})
	n.noteChange()
}

// unseat takes a job's pods off their nodes.
func (j *job) unseat() {
	for _, s := range j.seats {
		s.occupy(j.shape.asks, -1)
		at := slices.IndexFunc(s.node.guests, func(g guest) bool { return g.job == j })
		s.node.guests = slices.Delete(s.node.guests, at, at+1)
		s.node.noteChange()
		s.node.pool.epoch++
	}
	j.seats = nil
}

// occupy takes the seat's space or, with a negative sign, gives it back.
func (s seat) occupy(asks []ask, sign domain.Amount) {
	space := &s.node.space
	space.pods -= int(sign) * s.pods
	for _, ask := range asks {
		space.free[ask.resource] -= sign * ask.pod * domain.Amount(s.pods)
		if ask.shared && len(s.cards) > 0 {
			_, size := space.split(ask.pod)
			for _, i := range s.cards {
				space.cards[i].free -= sign * size
				space.cards[i].slots -= sign
			}
		}
	}
}

func (n *node) noteChange() {
	p := n.pool
	p.changed[p.changes%len(p.changed)] = n
	p.changes++
}
