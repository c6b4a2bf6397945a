package explain

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"k8s.io/utils/lru"

	"github.com/allot-project/allot/domain"
)

// survey is what the nodes of one pool have for a shape. Once made, it is not modified.
type survey struct {
	pool      *domain.PoolCapacity
	shape     Shape
	resources []domain.Resource

	// How many replicas fit, each time beside more: on empty nodes, beside their
	// daemons, on the working ones, beside all pods of no queue, and beside all that runs.
	bare, installed, working, queued, free spread
	// growth is how many more would fit on nodes that the pool can add now, which are of the group added.
	growth domain.Amount
	added  group

	// selected counts the nodes that have the shape's labels and model.
	selected int
	// otherName is what nodes call their cards, if the shape asks for another kind.
	otherName string
	// largest is the most that one replica could get of each resource, and largestBare that without daemons.
	largest, largestBare domain.Amounts
	// barred is what keeps work off a node that is large enough, if anything does.
	barred string
	// best becomes Placement.Nodes. Only an answer to "will it fit?" asks for it.
	best func() []NodeFit
}

// group is what nodes have in common if they can share a job's replicas.
type group struct{ within, gpuName string }

func (s *survey) groupOf(node *domain.Node) (g group) {
	if s.shape.Within != "" {
		g.within = node.Labels[s.shape.Within]
	}
	if s.shape.wantsCards() && !s.shape.submitted && s.pool.Autoscale == nil { // its pods will all ask for one vendor's cards
		g.gpuName = node.GPU.RequestAs
	}
	return g
}

// spread counts replicas by the group of their nodes.
type spread map[group]domain.Amount

// most is the largest job that fits.
func (s spread) most() (most domain.Amount) {
	for _, replicas := range s {
		most = max(most, replicas)
	}
	return most
}

// unplacedJobsOf has, by pool, the pods that hold quota and have no node yet.
var unplacedJobsOf = domain.Memo(func(s *domain.State) map[string][]Shape {
	shapes := map[string][]Shape{}
	for _, pool := range s.Capacity.Pools {
		if pool.Autoscale != nil {
			shapes[pool.Name] = unplacedJobs(s, pool.Name)
		}
	}
	return shapes
})

// surveysOf keeps a state's latest surveys, since a page's jobs and queues ask for the same few.
var surveysOf = domain.Memo(func(*domain.State) *lru.Cache { return lru.New(keptSurveys) })

const keptSurveys = 256

func surveyOf(s *domain.State, name string, shape Shape) *survey {
	kept, key := surveysOf(s), [2]string{name, shape.key()}
	cached, _ := kept.Get(key)
	if found, known := cached.(*survey); known {
		return found
	}
	found := surveyOfNodes(s.Capacity.Pool(name), shape, key[1])
	found.best = sync.OnceValue(found.rankNodes)
	if found.pool.Autoscale != nil {
		found.bare, found.installed, found.working, found.queued = maps.Clone(found.bare), maps.Clone(found.installed), maps.Clone(found.working), maps.Clone(found.queued)
		found.largest, found.largestBare = maps.Clone(found.largest), maps.Clone(found.largestBare)
		found.addNewNodes(unplacedJobsOf(s)[name])
	}
	kept.Add(key, found)
	return found
}

// newSurvey looks at every node that is up.
func newSurvey(pool *domain.PoolCapacity, shape Shape) *survey {
	found := &survey{
		pool: pool, shape: shape, resources: domain.SortedResources(shape.Replica), largest: domain.Amounts{}, largestBare: domain.Amounts{},
		bare: spread{}, installed: spread{}, working: spread{}, queued: spread{}, free: spread{},
	}
	for i := range pool.Nodes {
		if node := &pool.Nodes[i]; !replaces(pool, node) && found.suits(node) {
			found.add(node)
		}
	}
	return found
}

// replaces reports whether the pool's autoscaler is adding or removing the node, or will put another in its place.
func replaces(p *domain.PoolCapacity, node *domain.Node) bool {
	return p.Autoscale != nil && !node.TakesWork() && !node.OwnCordon
}

// unplacedJobs returns the pods that hold quota in a pool and have no node yet.
func unplacedJobs(s *domain.State, pool string) (shapes []Shape) {
	for _, job := range s.Jobs {
		if job.Charged[pool] != nil && !job.Stuck {
			shape := shapeOf(*job)
			for _, pods := range job.Placed {
				shape.Replicas = shape.Replicas.Minus(pods.Pods)
			}
			if shape.Replicas > 0 {
				shapes = append(shapes, shape)
			}
		}
	}
	return shapes
}

// suits reports whether the node is of the kind that the shape asks for, and notes how large it is.
func (s *survey) suits(node *domain.Node) bool {
	if !s.shape.selects(node) {
		return false
	}
	s.selected++
	if s.shape.misnames(node) {
		s.otherName = node.GPU.RequestAs
		return false
	}
	for _, r := range s.resources {
		bare := node.Installed[r]
		most := bare.Minus(node.Daemons[r])
		if card := node.GPU.MemoryPerCard; r == domain.SharedGPU && card > 0 && !s.shape.submitted {
			bare, most = min(bare, card), min(most, card)
		}
		s.largestBare[r], s.largest[r] = max(s.largestBare[r], bare), max(s.largest[r], most)
	}
	return true
}

func (s *survey) add(node *domain.Node) {
	g, installed := s.groupOf(node), s.shape.replicasIn(node, node.Installed, node.Daemons)
	s.bare[g] += s.shape.replicasIn(node, node.Installed, nil)
	if installed == 0 {
		return
	}
	s.installed[g] += installed
	s.barred = cmp.Or(s.barred, node.Barred)
	if !node.TakesWork() {
		return
	}
	s.working[g] += s.shape.replicasIn(node, node.Healthy, node.Daemons)
	s.queued[g] += s.shape.replicasIn(node, node.Healthy, node.Outside)
	s.free[g] += s.shape.replicasFree(node, 0, nil)
}

// mayUse reports whether the node counts in free.
func (s *survey) mayUse(node *domain.Node) bool {
	return node.TakesWork() && s.shape.selects(node) && !s.shape.misnames(node) && s.shape.replicasIn(node, node.Installed, node.Daemons) > 0
}

// addNewNodes counts the nodes that the pool can still add. Pods that already wait for one get them first.
func (s *survey) addNewNodes(unplaced []Shape) {
	node, count := s.pool.NewNode(), s.pool.Autoscale.MaxNodes
	for i := range s.pool.Nodes {
		if !replaces(s.pool, &s.pool.Nodes[i]) {
			count = count.Minus(1)
		}
	}
	node.Labels = s.shape.selector // until a node is up, nothing says that it will lack them
	if up := s.pool.Nodes; len(up) > 0 {
		node.Labels = up[0].Labels
		if !slices.ContainsFunc(up, func(n domain.Node) bool { return n.Barred == "" }) {
			node.Barred = up[0].Barred
		}
	}
	if count == 0 || !s.suits(&node) {
		return
	}

	s.added = s.groupOf(&node)
	replicas := min(s.shape.replicasIn(&node, node.Installed, node.Daemons).Times(count), MaxReplicas)
	s.bare[s.added] += min(s.shape.replicasIn(&node, node.Installed, nil).Times(count), MaxReplicas)
	s.installed[s.added] += replicas
	if node.Barred != "" {
		s.barred = node.Barred
		return
	}
	s.working[s.added] += replicas
	s.queued[s.added] += replicas
	taken := pack(&node, count, unplaced)
	s.growth = min(s.shape.replicasIn(&node, node.Installed, node.Daemons).Times(count-domain.Amount(len(taken))), MaxReplicas)
	for _, held := range taken {
		s.growth += s.shape.replicasIn(&node, node.Installed, held)
	}
}

// pack puts each pod on the first of up to count equal nodes that has room, and returns what each node in use then holds.
func pack(node *domain.Node, count domain.Amount, shapes []Shape) (taken []domain.Amounts) {
	for _, shape := range shapes {
		if shape.replicasIn(node, node.Installed, node.Daemons) == 0 {
			continue
		}
		for i := 0; shape.Replicas > 0 && domain.Amount(i) < count; i++ {
			if i == len(taken) {
				taken = append(taken, domain.Amounts{})
				taken[i].Add(node.Daemons)
			}
			pods := min(shape.Replicas, shape.replicasIn(node, node.Installed, taken[i]))
			taken[i].Add(shape.Replica.Times(pods))
			shape.Replicas -= pods
		}
	}
	return taken
}

// cards describes those on which the shape would most likely run.
func (s *survey) cards() domain.GPUs {
	if len(s.best()) == 0 {
		return domain.GPUs{}
	}
	return s.best()[0].Node.GPU
}

// holdsNow reports whether the job has room on the nodes that are up.
func (s *survey) holdsNow() bool { return s.free.most() >= s.shape.Replicas }

// roomOnceGrown is the largest job that has room now, or would once the pool has grown.
func (s *survey) roomOnceGrown() domain.Amount { return max(s.free.most(), s.free[s.added]+s.growth) }
