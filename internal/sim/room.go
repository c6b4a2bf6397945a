package sim

import (
	"bytes"
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/allot-project/allot/domain"
)

// room is how many replicas of one shape fit on each of a pool's nodes. It catches up
// with the nodes that have changed when it is asked, so no question takes a look at them all.
type room struct {
	shape *shape
	pool  *pool
	// seen counts the pool's changes that are taken in.
	seen int
	// counts is by node, and nodesWith counts the nodes that have each count.
	counts    []byte
	nodesWith [mostReplicas + 1]int32

	// groups has the rack, or whatever the replicas must share, of each node, and -1 for one that they cannot use.
	groups []int32
	// inGroup counts the replicas that fit in each group, and enough the groups that hold them all.
	inGroup []int
	enough  int

	// hasNode is set if Allot counts the shape as demand, and ever if the nodes would hold it without any other job.
	hasNode, ever bool
	charged       map[string]domain.Amounts
}

func (s *shape) roomIn(p *pool) *room {
	if s.rooms[p.index] == nil {
		s.rooms[p.index] = newRoom(s, p)
	}
	return s.rooms[p.index]
}

func newRoom(s *shape, p *pool) *room {
	r := &room{
		shape: s, pool: p, seen: p.changes, counts: make([]byte, len(p.nodes)), groups: make([]int32, len(p.nodes)),
		charged: map[string]domain.Amounts{p.capacity.Name: s.like.Requests},
	}
	var whenEmpty []int
	groups, group := map[string]int32{}, int32(-1)
	for i, n := range p.nodes {
		if r.groups[i] = -1; !n.open || !s.suits(n) {
			continue
		}
		if within := s.like.Within; within != "" || group < 0 {
			name := n.Labels[within]
			if within == corev1.LabelHostname {
				name = n.Name
			}
			var known bool
			if group, known = groups[name]; !known {
				group = int32(len(groups))
				groups[name], r.inGroup, whenEmpty = group, append(r.inGroup, 0), append(whenEmpty, 0)
			}
		}
		if r.groups[i] = group; !r.ever {
			whenEmpty[group] += n.empty.holds(s.asks)
			r.ever = whenEmpty[group] >= s.replicas
		}
		r.recount(n)
	}
	r.hasNode = r.ever || p.capacity.HasNodeFor(s.like.Pod)
	return r
}

// recount looks at one node again, and returns how many more replicas fit on it.
func (r *room) recount(n *node) (gained int) {
	if n.pool != r.pool || r.groups[n.index] < 0 {
		return 0
	}
	before, after := int(r.counts[n.index]), n.space.holds(r.shape.asks)
	if before == after {
		return 0
	}
	r.counts[n.index] = byte(after)
	r.nodesWith[before]--
	r.nodesWith[after]++
	inGroup := &r.inGroup[r.groups[n.index]]
	if *inGroup >= r.shape.replicas {
		r.enough--
	}
	if *inGroup += after - before; *inGroup >= r.shape.replicas {
		r.enough++
	}
	return after - before
}

// holds reports whether every replica has a node.
func (r *room) holds() bool {
	p := r.pool
	if p.changes-r.seen > len(p.changed) {
		for _, n := range p.nodes {
			r.recount(n)
		}
		r.seen = p.changes
	}
	for ; r.seen < p.changes; r.seen++ {
		r.recount(p.changed[r.seen%len(p.changed)])
	}
	return r.enough > 0
}

// seat puts a job's pods on nodes, if there are enough.
func (r *room) seat(j *job) bool {
	if !r.holds() {
		return false
	}
	choose := r.tightest
	switch shared := slices.ContainsFunc(r.shape.asks, func(ask ask) bool { return ask.shared }); {
	case r.shape.like.Within != "":
		choose = r.withinGroup()
	case !r.pool.seesNodes() && r.pool.capacity.Autoscale == nil && !shared:
		choose = r.emptiest
	}
	for left := r.shape.replicas; left > 0; {
		n, pods := choose(left)
		n.seat(j, pods)
		r.recount(n)
		left -= pods
	}
	slices.SortStableFunc(j.seats, func(a, b seat) int { return cmp.Compare(a.node.Name, b.node.Name) })
	return true
}

// first returns the first node, by name, with room for exactly so many replicas.
func (r *room) first(count int) *node { return r.pool.nodes[bytes.IndexByte(r.counts, byte(count))] }

// tightest is Kueue's choice for a job without a topology of its own: the fullest node that holds all pods,
// or else the nodes from the fullest up. HAMi and an autoscaler also fill the nodes that are in use.
func (r *room) tightest(left int) (n *node, pods int) {
	for count := left; count <= mostReplicas && left == r.shape.replicas; count++ {
		if r.nodesWith[count] > 0 {
			return r.first(count), left
		}
	}
	count := 1
	for r.nodesWith[count] == 0 {
		count++
	}
	return r.first(count), min(count, left)
}

// emptiest stands for kube-scheduler, which spreads pods one by one.
func (r *room) emptiest(int) (n *node, pods int) {
	count := mostReplicas
	for r.nodesWith[count] == 0 {
		count--
	}
	return r.first(count), 1
}

// withinGroup is Kueue's choice for a required topology: the fullest group that
// holds all pods, and in it the emptiest nodes, but for the rest the one that fits best.
func (r *room) withinGroup() func(left int) (*node, int) {
	best := -1
	for group, count := range r.inGroup {
		if count >= r.shape.replicas && (best < 0 || count < r.inGroup[best]) {
			best = group
		}
	}
	var nodes []*node
	for i, group := range r.groups {
		if int(group) == best && r.counts[i] > 0 {
			nodes = append(nodes, r.pool.nodes[i])
		}
	}
	count := func(n *node) int { return int(r.counts[n.index]) }
	slices.SortStableFunc(nodes, func(a, b *node) int { return count(b) - count(a) })
	return func(left int) (*node, int) {
		chosen := nodes[0]
		for _, n := range nodes {
			if count(n) >= left && count(n) < count(chosen) {
				chosen = n
			}
		}
		nodes = nodes[1:]
		return chosen, min(count(chosen), left)
	}
}
