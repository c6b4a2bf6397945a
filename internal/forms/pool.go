package forms

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
)

// Pool is the form that creates or edits a pool. Each of its lists may be
// repeated, and may hold several items, parted by spaces, commas or line breaks.
type Pool struct {
	Base
	Name        string    `schema:"name"`
	Remarks     string    `schema:"remarks"`
	DedicatedTo string    `schema:"dedicated_to"`
	Selector    string    `schema:"selector"`
	Nodes       []string  `schema:"nodes"`
	Tolerations []string  `schema:"tolerations"`
	Topology    []string  `schema:"topology"`
	HalfLife    string    `schema:"half_life"`
	Autoscale   Autoscale `schema:"autoscale"`

	stored Autoscale
}

// Autoscale is the part of the pool's form that declares its full size.
type Autoscale struct {
	MaxNodes    string `schema:"max_nodes"`
	GPUResource string `schema:"gpu_resource"`
	// Node has no entry for a resource that is blank.
	Node map[domain.Resource]string `schema:"-"`
}

// NewPool opens the form for a new pool.
func NewPool() *Pool { return &Pool{Base: Base{New: true}, Autoscale: autoscaleText(nil)} }

// EditPool opens the form for a pool of the plan.
func EditPool(plan domain.Plan, name string) *Pool {
	p := plan.Pools[name].Clone()
	return &Pool{
		Base: editing(plan, domain.Part{Pool: name}),
		Name: name, Remarks: p.Remarks, Selector: p.Selector, Nodes: p.Nodes, DedicatedTo: p.DedicatedTo,
		Tolerations: domain.TolerationTexts(p.Tolerations), Topology: p.Topology, HalfLife: p.HalfLife.Input(),
		Autoscale: autoscaleText(p.Autoscale), stored: autoscaleText(p.Autoscale),
	}
}

func autoscaleText(a *domain.Autoscale) Autoscale {
	text := Autoscale{Node: map[domain.Resource]string{}}
	if a != nil {
		text.MaxNodes, text.GPUResource = limitText(domain.LimitOf(a.MaxNodes), 1), a.GPUResource
		for r, amount := range a.Node {
			text.Node[r] = r.Input(domain.Share{Amount: amount})
		}
	}
	return text
}

// Read takes in the posted fields.
func (f *Pool) Read(values url.Values) {
	f.posted = values
	decode(f, values)
	f.Nodes, f.Tolerations, f.Topology = domain.SplitNames(f.Nodes...), chosen(domain.SplitNames(f.Tolerations...)), domain.SplitNames(f.Topology...)
	for field, texts := range values {
		if r, ok := strings.CutPrefix(field, domain.FieldNode); ok {
			f.Autoscale.Node[domain.Resource(r)] = texts[len(texts)-1]
		}
	}
	maps.DeleteFunc(f.Autoscale.Node, func(_ domain.Resource, text string) bool { return text == "" })
}

// Change implements Form.
func (f *Pool) Change() (domain.Change, domain.Problems) { return f.PoolChange() }

// PoolChange is Change, for a page that shows the pool as it is typed.
func (f *Pool) PoolChange() (domain.PoolChange, domain.Problems) {
	var (
		problems    domain.Problems
		tolerations []domain.Toleration
	)
	for _, text := range f.Tolerations {
		tolerations = append(tolerations, domain.ParseToleration(text))
	}
	isAutoscale := func(field string) bool { return strings.HasPrefix(field, "autoscale.") }
	change := domain.PoolChange{
		Name: f.subject(&problems, "pool", f.Name, f.Part.Pool), New: f.New,
		Remarks:     typed(f.posted, "remarks", f.Remarks),
		Selector:    typed(f.posted, "selector", f.Selector),
		DedicatedTo: typed(f.posted, "dedicated_to", f.DedicatedTo),
		Nodes:       typed(f.posted, "nodes", f.Nodes),
		Topology:    typed(f.posted, "topology", f.Topology),
		Tolerations: typed(f.posted, "tolerations", tolerations),
		HalfLife:    typed(f.posted, "half_life", readDuration(&problems, "half_life", "Half-life", f.HalfLife)),
	}
	if slices.ContainsFunc(domain.SortedNames(f.posted), isAutoscale) {
		change.Autoscale = domain.Some(f.readAutoscale(&problems))
	}
	return change, problems
}

func (f *Pool) readAutoscale(problems *domain.Problems) *domain.AutoscaleChange {
	text := f.Autoscale
	if text.MaxNodes == "" {
		// Old figures merely stayed in their boxes, but new ones would be lost.
		isNew := func(r domain.Resource) bool { return text.Node[r] != f.stored.Node[r] }
		if slices.ContainsFunc(domain.SortedResources(text.Node), isNew) || text.GPUResource != "" && text.GPUResource != f.stored.GPUResource {
			problems.Add(domain.FieldMaxNodes, "Enter the most nodes that the pool can grow to, or clear what each node offers.")
		}
		return nil
	}
	nodes, err := domain.ParseBetween(text.MaxNodes, 1, domain.MaxPoolNodes)
	problems.Check(domain.FieldMaxNodes, "Max nodes", err)
	a := &domain.AutoscaleChange{
		MaxNodes: typed(f.posted, domain.FieldMaxNodes, domain.Amount(nodes)), GPUResource: typed(f.posted, domain.FieldGPUResource, text.GPUResource), Node: domain.Limits{},
	}
	for _, r := range domain.ResourcesInEither(f.stored.Node, text.Node) {
		if field := domain.FieldNode + string(r); f.posted.Has(field) {
			a.Node[r] = readLimit(problems, field, r.Label()+" of each node", text.Node[r], domain.Limit{}, r.ParseAmount)
		}
	}
	return a
}

// Lines lists the fields as people read them.
func (f *Pool) Lines() []Line {
	lines := []Line{
		{"Remarks", f.Remarks}, {"Label selector", f.Selector},
		{"Node names", strings.Join(f.Nodes, ", ")}, {"Dedicated to", f.DedicatedTo},
		{"Tolerations", strings.Join(f.Tolerations, ", ")}, {"Topology", strings.Join(f.Topology, ", ")},
		{"Half-life", f.HalfLife}, {"Max nodes", f.Autoscale.MaxNodes}, {"GPU resource", f.Autoscale.GPUResource},
	}
	for _, r := range domain.SortedResources(f.Autoscale.Node) {
		lines = append(lines, Line{r.Label() + " of each node", f.Autoscale.Node[r]})
	}
	return lines
}
