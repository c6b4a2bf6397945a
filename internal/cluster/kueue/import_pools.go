package kueue

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/manifest"
)

// maxFlavors is far above the 64 that Kueue allows in one Cohort.
const maxFlavors = 256

// foundFlavor is a ResourceFlavor that an import found, or found named.
type foundFlavor struct {
	*manifest.Object
	labels labels.Set
	kept   scheduling
	// home is the pool that the flavor becomes.
	home string
	// anyNode is set if the flavor selects no nodes, so that its quotas hold wherever a job runs.
	anyNode bool
	// mode is the GPU mode of one of Allot's own flavors.
	mode string
	// labelled counts the nodes that have its labels.
	labelled int
	// nodes are those of them that its jobs get onto, and pools are those that they are in.
	nodes []domain.Node
	pools []string
	// spans is set once it has been noted that its quotas count in several pools.
	spans bool
}

// addPools makes a pool of each set of node labels. Flavors may overlap and
// pools may not, so a node goes to the flavor that is the most particular about it.
func (im *importer) addPools() {
	var flavors []*foundFlavor
	var wanted []string
	for i, m := range im.all(flavorKind) {
		if i == maxFlavors {
			m.FailAt(m.Line, "An import takes at most %d flavors.", maxFlavors)
			return
		}
		f := im.readFlavor(m)
		flavors, wanted, im.flavors[m.Name] = append(flavors, f), append(wanted, f.home), f
	}
	slices.SortStableFunc(flavors, func(a, b *foundFlavor) int {
		return cmp.Or(cmp.Compare(len(b.labels), len(a.labels)), cmp.Compare(a.Name, b.Name))
	})

	names, taken := newNamer(domain.DefaultPool, wanted), map[string]bool{}
	for _, group := range im.keepOut(flavors) {
		im.addTaintedPool(group, names, taken)
	}
	for i, f := range flavors {
		isTwin := func(other *foundFlavor) bool {
			return maps.Equal(other.labels, f.labels) && slices.EqualFunc(other.nodes, f.nodes, func(a, b domain.Node) bool { return a.Name == b.Name })
		}
		switch twin := slices.IndexFunc(flavors[:i], isTwin); {
		case len(f.labels) == 0:
			// One that brings no tolerations may still serve beside a flavor that does, as for CPU beside GPUs.
			f.home, f.anyNode = domain.DefaultPool, f.anyNode && (!f.isKeptOut() || len(f.kept.Tolerations) == 0)
		case twin >= 0:
			if f.home != flavors[twin].home {
				f.Note("It selects the same nodes as %s, so their quotas are added up in one pool.", flavors[twin])
			}
			f.home = flavors[twin].home
		default:
			im.addPool(f, flavors[:i], names, taken)
		}
	}

	im.noteSharedTolerations(flavors)
	im.placeFlavors(flavors)
}

// placeFlavors finds the pools of each flavor, and gives them its settings.
func (im *importer) placeFlavors(flavors []*foundFlavor) {
	poolOf := domain.AssignNodes(im.plan, im.inventory.Nodes)
	for _, pool := range domain.NewCapacity(im.plan, im.inventory).Pools {
		if len(pool.Nodes) > 0 {
			im.offers[pool.Name] = pool.Installed
		}
	}
	for _, f := range flavors {
		f.findPools(poolOf)
		im.keepScheduling(f)
		im.addTopology(f)
		if halfLife := annotatedDuration(f.Object, halfLifeAnnotation); halfLife > 0 && im.plan.HasPool(f.home) {
			pool := im.plan.Pools[f.home]
			pool.HalfLife = halfLife
			im.plan.Pools[f.home] = pool
		}
	}
}

// annotatedDuration reads a setting for which Kueue has no field.
func annotatedDuration(m *manifest.Object, annotation string) domain.Duration {
	field := m.Root.Get("metadata").Get("annotations").Get(annotation)
	d, err := domain.ParseDuration(field.Text())
	if err != nil {
		field.Fail("%v", err)
	}
	return d
}

func (im *importer) readFlavor(m *manifest.Object) *foundFlavor {
	field := m.Spec.Get("nodeLabels")
	f := &foundFlavor{Object: m, home: m.Name, labels: field.Texts(), kept: readScheduling(m)}
	if _, err := labels.ValidatedSelectorFromSet(f.labels); err != nil {
		field.Fail("must be labels that a node can have: %v", err)
	}
	f.anyNode = len(f.labels) == 0
	if m.IsOwn() && !f.anyNode {
		// Allot's own labels say nothing about a node, except where there are no others to go by.
		f.home, f.mode = f.labels[PoolLabel], f.labels[ModeLabel]
		if f.home == "" { // it selects by the labels of an autoscaler alone
			f.home = cmp.Or(m.Root.Get("metadata").Get("annotations").Get(poolAnnotation).Text(), m.Name)
			m.Note("It does not say what its pool can grow to. Declare that again in the pool's form.")
		}
		delete(f.labels, ModeLabel)
		if f.home == domain.DefaultPool || len(f.labels) > 1 {
			delete(f.labels, PoolLabel)
		}
	}
	f.nodes = im.selected(f.labels)
	f.labelled = len(f.nodes)
	return f
}

func (im *importer) selected(required labels.Set) []domain.Node {
	selector := required.AsSelectorPreValidated()
	return slices.DeleteFunc(slices.Clone(im.inventory.Nodes), func(node domain.Node) bool { return !selector.Matches(labels.Set(node.Labels)) })
}

// addPool gives a flavor the nodes that no earlier one has taken, if that leaves any.
func (im *importer) addPool(f *foundFlavor, earlier []*foundFlavor, names namer, taken map[string]bool) {
	var free []string
	for _, node := range f.nodes {
		if !taken[node.Name] {
			free, taken[node.Name] = append(free, node.Name), true
		}
	}
	pool := domain.Pool{Selector: f.labels.String()}
	switch {
	case !im.knowsNodes():
		if i := slices.IndexFunc(earlier, func(other *foundFlavor) bool { return !labels.Conflicts(other.labels, f.labels) }); i >= 0 {
			f.Note("A node can be in only one pool. If one also has the labels of %s, narrow a selector.", earlier[i])
		}
	case len(f.nodes) == 0:
		f.Note("No node has its labels, so its pool is empty for now.")
	case len(free) == 0:
		return
	case len(free) < f.labelled:
		pool = domain.Pool{Nodes: free}
		f.Note("A node can be in only one pool, and other flavors select some of its nodes. Its pool lists the rest by name, so nodes that join later must be added.")
	}
	f.home = names.name(f.Object, f.home)
	im.plan.PutPool(f.home, pool)
}

func (f *foundFlavor) findPools(poolOf map[string]string) {
	pools := map[string]bool{}
	for _, node := range f.nodes {
		pools[poolOf[node.Name]] = true
	}
	if f.pools = domain.SortedNames(pools); len(pools) == 0 || len(f.labels) == 0 && !f.anyNode && f.IsOwn() {
		f.pools = []string{f.home}
	}
}

// flavorNamed returns the flavor that a quota names. One that is not among the objects is taken to select no nodes.
func (im *importer) flavorNamed(reference *manifest.Value) *foundFlavor {
	name := reference.RequiredText()
	if im.flavors[name] == nil {
		if len(im.flavors) >= maxFlavors {
			reference.Fail("is one more than the %d flavors that an import takes", maxFlavors)
		}
		reference.Note("ResourceFlavor %s is not among the objects, so it is taken to stand for every node.", name)
		m := &manifest.Object{Findings: im.Findings, File: reference.Of.File, Line: reference.Line, Kind: flavorKind.Name, Name: name}
		im.flavors[name] = &foundFlavor{Object: m, home: domain.DefaultPool, anyNode: true, nodes: im.inventory.Nodes}
	}
	return im.flavors[name]
}

// poolsOf returns where the jobs of a ClusterQueue with these flavors can run, in Kueue's order.
func (im *importer) poolsOf(flavors []*foundFlavor) []string {
	var pools []string
	selective := slices.ContainsFunc(flavors, func(f *foundFlavor) bool { return !f.anyNode })
	for _, f := range flavors {
		switch _, defaultHasNodes := im.offers[domain.DefaultPool]; {
		case !f.anyNode:
			pools = append(pools, f.pools...)
		case !im.knowsNodes(), selective && defaultHasNodes:
			pools = append(pools, domain.DefaultPool)
		case !selective && f.isKeptOut():
			pools = append(pools, f.pools...)
		case !selective:
			pools = append(pools, slices.DeleteFunc(im.plan.PoolNames(), func(pool string) bool { return im.offers[pool] == nil })...)
		}
	}
	return firstOfEach(pools)
}

func firstOfEach[T comparable](items []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		defer func() { seen[item] = true }()
		return seen[item]
	})
}
