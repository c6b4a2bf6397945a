package kueue

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// pool is how one of Allot's pools appears to Kueue.
//
// Usually it is one flavor. But where nodes hand out their GPUs in several
// modes, "nvidia.com/gpu" means a card on one and a slot on another. Then each
// mode is a flavor for the GPUs alone, and one more flavor has the rest, so
// that CPU and memory still have a single quota.
type pool struct {
	*domain.PoolCapacity
	// modes has a flavor for each mode, and at least one.
	modes []*flavor
	// host counts all but the GPUs. It is modes[0] unless the pool is mixed.
	host   *flavor
	meters map[domain.Resource][]*meter
	// weighed are the resources that it divides by recent use.
	weighed []domain.Resource
	// seesNodes is set if Kueue places the pool's jobs on nodes before it admits them. Otherwise, blindness says why not.
	seesNodes bool
	blindness string
	// fits is that of a grove, or nil.
	fits map[nodeQuestion]nodeAnswer
}

// flavor is a ResourceFlavor.
type flavor struct {
	name string
	pool string
	// mode is empty for the host of a mixed pool.
	mode       string
	nodeLabels map[string]string
	// gpus describes the cards that make a request worth the most.
	gpus domain.GPUs
}

// meter is one resource of one flavor, and the part of the pool that it stands for.
type meter struct {
	request
	flavor   *flavor
	capacity domain.Amount
}

func (m *meter) isHAMi() bool { return m.slots != "" }

// poolCell has the part of a pool that follows from its nodes, and from the settings that chose them.
type poolCell struct {
	once sync.Once
	pool pool
}

var poolCellOf = domain.PoolMemo(func(*domain.PoolCapacity) *poolCell { return new(poolCell) })

// poolOf is newPool, once for as long as the nodes stay the same.
func poolOf(capacity *domain.PoolCapacity, planned domain.Pool) *pool {
	cell := poolCellOf(capacity)
	cell.once.Do(func() {
		cell.pool = *newPool(capacity, planned)
		cell.pool.PoolCapacity = nil
	})
	p := cell.pool
	p.PoolCapacity = capacity
	return &p
}

func newPool(capacity *domain.PoolCapacity, planned domain.Pool) *pool {
	p := &pool{PoolCapacity: capacity, meters: map[domain.Resource][]*meter{}}
	nodes := p.Nodes
	if p.Autoscale != nil {
		nodes = []domain.Node{p.typicalNode()}
	}
	newFlavor := func(suffix string, own map[string]string) *flavor {
		nodeLabels := requiredLabels(planned)
		if p.Autoscale == nil { // an autoscaler adds no node for labels that it does not know
			nodeLabels = labels.Merge(own, nodeLabels)
			nodeLabels[PoolLabel] = p.Name
		}
		return &flavor{name: flavorName(p.Name, suffix), pool: p.Name, nodeLabels: nodeLabels}
	}
	for _, mode := range modesOf(nodes) {
		f := newFlavor(mode, map[string]string{ModeLabel: mode})
		f.mode, p.modes = mode, append(p.modes, f)
	}
	p.host = p.modes[0]
	if p.isMixed() {
		p.host = newFlavor("host", nil)
	}

	// These two are covered even by a pool without nodes, so that Kueue says that the quota is too small.
	p.meter(p.host, plainRequest(domain.CPU))
	p.meter(p.host, plainRequest(domain.Memory))
	for _, node := range nodes {
		p.count(node)
	}
	p.blindness = p.whyBlind()
	p.seesNodes = p.blindness == ""
	return p
}

// typicalNode stands for all nodes of an autoscaling pool, so that its flavor is the same however many are up.
func (p *pool) typicalNode() domain.Node {
	node := p.NewNode()
	node.Installed, node.Used, node.Outside = maps.Clone(node.Installed), nil, nil
	for r, amount := range p.Installed {
		if !r.IsGPU() {
			node.Installed[r] = amount
		}
	}
	node.Healthy = node.Installed
	return node
}

func modesOf(nodes []domain.Node) []string {
	modes := map[string]bool{}
	for _, node := range nodes {
		if node.GPU.Cards > 0 && !node.Virtual {
			modes[modeOf(node.GPU)] = true
		}
	}
	if len(modes) == 0 {
		return []string{modeExclusive}
	}
	return slices.SortedFunc(maps.Keys(modes), compareModes)
}

// requiredLabels returns the labels that a pool's selector fixes. On a flavor,
// they keep a job that selects other values out of the pool.
func requiredLabels(planned domain.Pool) map[string]string {
	required := map[string]string{}
	selector, err := labels.Parse(planned.Selector)
	if err != nil || len(planned.Nodes) > 0 {
		return required
	}
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		if value, ok := selector.RequiresExactMatch(requirement.Key()); ok {
			required[requirement.Key()] = value
		}
	}
	return required
}

// hasNodeFor is HasNodeFor for an answer that goes into a branch, which a grove must then check in later rounds.
func (p *pool) hasNodeFor(pod domain.Amounts) bool {
	fits := p.HasNodeFor(pod)
	if p.fits != nil {
		p.fits[nodeQuestion{p.Name, pod.Key()}] = nodeAnswer{pod, fits}
	}
	return fits
}

func (p *pool) isMixed() bool { return len(p.modes) > 1 }

func (p *pool) flavors() []*flavor {
	if p.isMixed() {
		return append([]*flavor{p.host}, p.modes...)
	}
	return p.modes
}

// labelsOf returns the labels that put a node into its flavors. It shares those of a mode through byMode.
func (p *pool) labelsOf(node domain.Node, isFull bool, byMode map[string]map[string]string) map[string]string {
	mode := cmp.Or(p.flavorOf(node).mode, modeNone)
	if node.Virtual || isFull { // Kueue would believe what it offers
		mode = modeNone
	}
	if byMode[mode] == nil {
		byMode[mode] = map[string]string{PoolLabel: p.Name, ModeLabel: mode}
	}
	if !node.Virtual && node.Labels[corev1.LabelHostname] == "" { // a topology has no place for a node without it
		return labels.Merge(byMode[mode], labels.Set{corev1.LabelHostname: owned.GenerateName("", node.Name)})
	}
	return byMode[mode]
}

// flavorOf returns the flavor that counts a node's GPUs.
func (p *pool) flavorOf(node domain.Node) *flavor {
	if node.GPU.Cards == 0 || node.Virtual || !p.isMixed() {
		return p.host
	}
	mode := modeOf(node.GPU)
	return p.modes[slices.IndexFunc(p.modes, func(f *flavor) bool { return f.mode == mode })]
}

// count adds what a node offers to the pool's meters.
func (p *pool) count(node domain.Node) {
	gpuFlavor := p.flavorOf(node)
	gpuRequest, known := requestFor(node.GPU)
	schedulable := node.Schedulable()
	for r := range node.Installed {
		var m *meter
		switch {
		case known && r == gpuRequest.resource:
			m = p.meter(gpuFlavor, gpuRequest)
			if gpuRequest.unit.Compare(m.unit) >= 0 {
				// Counting every slot as the largest keeps a queue within its quota.
				m.unit, gpuFlavor.gpus = gpuRequest.unit, node.GPU
			}
		case r == domain.SharedGPU:
			continue // a pod has no name to ask for it by
		case r == domain.GPU:
			m = p.meter(gpuFlavor, plainRequest(r))
		default:
			m = p.meter(p.host, plainRequest(r))
		}
		m.capacity = m.capacity.Plus(max(schedulable[r], node.Queued(r)))
	}
}

// meter finds or adds the meter for a request.
func (p *pool) meter(f *flavor, req request) *meter {
	for _, m := range p.meters[req.resource] {
		if m.flavor == f && m.name == req.name {
			return m
		}
	}
	m := &meter{request: req, flavor: f}
	p.meters[req.resource] = append(p.meters[req.resource], m)
	return m
}

// admits reports whether a node selector leaves the flavor to Kueue's choice.
func (f *flavor) admits(selector map[string]string) bool {
	return !labels.Conflicts(f.nodeLabels, selector)
}
