package domain

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Pool is a set of nodes, chosen by a Kubernetes label selector or by name.
type Pool struct {
	Remarks  string   `json:"remarks,omitempty"`
	Selector string   `json:"selector,omitempty"`
	Nodes    []string `json:"nodes,omitempty"`
	// DedicatedTo is the one tenant whose subtree may use the pool, if any.
	DedicatedTo string `json:"dedicatedTo,omitempty"`
	// Tolerations name the taints, beside the UsualTolerations, with which a node still takes the pool's work.
	Tolerations []Toleration `json:"tolerations,omitempty"`
	// Topology names the node labels that a job can ask to stay within, the widest first: a zone's, then a rack's.
	Topology []string `json:"topology,omitempty"`
	// Autoscale is set if quotas go by the size that the pool can grow to.
	Autoscale *Autoscale `json:"autoscale,omitempty"`
	// HalfLife is set if spare capacity goes first to those who used little of late. Use counts half after that long.
	HalfLife Duration `json:"halfLife,omitempty"`
}

// Clone returns a pool that can be edited without touching p.
func (p Pool) Clone() Pool {
	p.Nodes, p.Tolerations, p.Topology = slices.Clone(p.Nodes), slices.Clone(p.Tolerations), slices.Clone(p.Topology)
	if p.Autoscale != nil {
		p.Autoscale = new(*p.Autoscale)
		p.Autoscale.Node = maps.Clone(p.Autoscale.Node)
	}
	return p
}

// PoolChange creates or edits a pool.
type PoolChange struct {
	Name                           string
	New                            bool
	Remarks, Selector, DedicatedTo Optional[string]
	Nodes, Topology                Optional[[]string]
	Tolerations                    Optional[[]Toleration]
	HalfLife                       Optional[Duration]
	// Autoscale is set to nil for a pool of fixed nodes.
	Autoscale Optional[*AutoscaleChange]
}

// AutoscaleChange declares the size that a pool can grow to, or edits it.
type AutoscaleChange struct {
	MaxNodes Optional[Amount]
	// Node has the resources that change. One without an amount is removed.
	Node        Limits
	GPUResource Optional[string]
}

// Part implements Change.
func (c PoolChange) Part() Part { return Part{Pool: c.Name} }

// Summary implements Change.
func (c PoolChange) Summary() string { return Saved(c.New, "pool", c.Name) }

// CheckAccess implements Change.
func (c PoolChange) CheckAccess(a Access) error { return a.expectEdits(c.Part(), c.New) }

// Apply implements Change.
func (c PoolChange) Apply(plan Plan, _ *State, _ Access) (problems Problems) {
	name := c.Name
	if c.New {
		name = claimName(&problems, "pool", name, plan.HasPool(name))
	}
	plan.PutPool(name, c.Result(plan))
	return problems
}

// Result returns the pool as the change leaves it.
func (c PoolChange) Result(plan Plan) (p Pool) {
	if !c.New {
		p = plan.Pools[c.Name].Clone()
	}
	p.Remarks, p.Selector, p.DedicatedTo = c.Remarks.Or(p.Remarks), c.Selector.Or(p.Selector), c.DedicatedTo.Or(p.DedicatedTo)
	p.Nodes, p.Topology, p.Tolerations = c.Nodes.Or(p.Nodes), c.Topology.Or(p.Topology), c.Tolerations.Or(p.Tolerations)
	p.HalfLife = c.HalfLife.Or(p.HalfLife)
	if c.Autoscale.Set {
		p.Autoscale = c.Autoscale.Value.over(p.Autoscale)
	}
	return p
}

func (c *AutoscaleChange) over(old *Autoscale) *Autoscale {
	if c == nil || old == nil && !c.MaxNodes.Set && len(c.Node.Clone()) == 0 && c.GPUResource.Value == "" { // nothing is declared
		return nil
	}
	old = cmp.Or(old, &Autoscale{})
	a := &Autoscale{MaxNodes: c.MaxNodes.Or(old.MaxNodes), Node: copyMap(old.Node), GPUResource: c.GPUResource.Or(old.GPUResource)}
	for r, offer := range c.Node {
		if a.Node[r] = offer.amount; !offer.set {
			delete(a.Node, r)
		}
	}
	return a
}

func (d *Difference) comparePools(a, b Pool) {
	d.text("Remarks", a.Remarks, b.Remarks)
	d.text("Label selector", a.Selector, b.Selector)
	d.names("Nodes", a.Nodes, b.Nodes)
	d.text("Dedicated to", a.DedicatedTo, b.DedicatedTo)
	d.names("Tolerations", TolerationTexts(a.Tolerations), TolerationTexts(b.Tolerations))
	d.text("Topology", strings.Join(a.Topology, ", "), strings.Join(b.Topology, ", "))
	d.text("Half-life of recent use", cmp.Or(a.HalfLife.String(), TextNone), cmp.Or(b.HalfLife.String(), TextNone))
	d.compareAutoscales(*cmp.Or(a.Autoscale, &Autoscale{}), *cmp.Or(b.Autoscale, &Autoscale{}))
}

func (d *Difference) compareAutoscales(a, b Autoscale) {
	nodes := func(n Amount) string {
		if n == 0 {
			return ""
		}
		return Count(int(n), "node", "nodes")
	}
	d.text("Can grow to", nodes(a.MaxNodes), nodes(b.MaxNodes))
	for _, r := range ResourcesInEither(a.Node, b.Node) {
		d.limit(r.Label()+" of each node", r, LimitOf(a.Node[r]), LimitOf(b.Node[r]))
	}
	d.text("GPU resource", a.GPUResource, b.GPUResource)
}
