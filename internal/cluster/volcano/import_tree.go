package volcano

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/kube/manifest"
)

// foundQueue is a Queue that an import found, or found named as a parent.
type foundQueue struct {
	*manifest.Object
	parent   *foundQueue
	children []*foundQueue
	// weight is in thousandths.
	weight domain.Amount
	// groups are the node groups where its jobs may run, if it or a Queue above it has an affinity.
	groups      []string
	hasAffinity bool
}

// below yields the Queues under q, parents first.
func (q *foundQueue) below() iter.Seq[*foundQueue] {
	return func(yield func(*foundQueue) bool) {
		for pending := slices.Clone(q.children); len(pending) > 0 && yield(pending[0]); {
			pending = append(pending[1:], pending[0].children...)
		}
	}
}

func (q *foundQueue) adopt(child *foundQueue) {
	child.parent, q.children = q, append(q.children, child)
}

// tree has the Queues by name, and those that only the annotations make by their path.
type tree struct {
	root   *foundQueue
	byName map[string]*foundQueue
}

// growTree returns Volcano's root Queue, with all others below it.
func growTree(objects []*manifest.Object) *foundQueue {
	t := tree{root: &foundQueue{}, byName: map[string]*foundQueue{}}
	var queues []*foundQueue
	for _, m := range objects {
		switch {
		case !m.Is(queueKind):
		case m.Name == rootQueue:
			for _, unused := range []string{"weight", "reclaimable", "dequeueStrategy", "priority"} {
				m.Spec.Get(unused)
			}
			t.root.Object = m
			t.root.readAffinity()
		default:
			t.byName[m.Name] = &foundQueue{Object: m, weight: wholeNumber(m.Spec.Get("weight"), 1).Times(cluster.WholeWeight)}
			queues = append(queues, t.byName[m.Name])
		}
	}
	for _, q := range queues {
		t.parentOf(q).adopt(q)
	}
	for _, q := range queues {
		depth := 0
		for above := q.parent; above != t.root && depth <= domain.MaxDepth; above = above.parent {
			depth++
		}
		if depth > domain.MaxDepth {
			q.FailAt(q.Spec.Get("parent").Line, "Its parents form a circle, or are more than the %d that a plan can have above a queue.", domain.MaxDepth)
		}
	}
	for q := range t.root.below() {
		q.readAffinity()
	}
	return t.root
}

func (t tree) parentOf(q *foundQueue) *foundQueue {
	field := q.Spec.Get("parent")
	name := field.Text()
	if isTop := name == "" || name == rootQueue; isTop && q.IsOwn() {
		return t.root
	} else if isTop {
		return t.annotatedParent(q)
	}
	if q.Annotations[hierarchyAnnotation] != "" && !q.IsOwn() {
		field.Note("It has a parent, so the annotation `%s` and its weights are left out.", hierarchyAnnotation)
	}
	if t.byName[name] == nil {
		field.Note("Its parent `%s` is not among the objects, and becomes a tenant without limits.", name)
		t.byName[name] = &foundQueue{Object: q.Named(name, field.Line), weight: cluster.WholeWeight}
		t.root.adopt(t.byName[name])
	}
	return t.byName[name]
}

func (t tree) annotatedParent(q *foundQueue) *foundQueue {
	annotations := q.Root.Get("metadata").Get("annotations")
	hierarchy, weightsField := annotations.Get(hierarchyAnnotation), annotations.Get(weightsAnnotation)
	if hierarchy.IsEmpty() && weightsField.IsEmpty() {
		return t.root
	}
	path, weights := strings.Split(hierarchy.RequiredText(), "/"), strings.Split(weightsField.RequiredText(), "/")
	if len(path) != len(weights) {
		weightsField.Fail("must have a weight for each of the %d parts of `%s`", len(path), hierarchyAnnotation)
		return t.root
	}
	if path[0] == rootQueue {
		path, weights = path[1:], weights[1:]
	}
	if len(path) > domain.MaxDepth+1 {
		hierarchy.Fail("has more than the %d levels that a plan can have above a queue", domain.MaxDepth)
		return t.root
	}

	parent := t.root
	for i, name := range path {
		weight, err := kube.ParseAmount(domain.CPU, weights[i]) // the one unit that is in thousandths
		if err != nil || weight == 0 {
			weightsField.Fail("must be numbers above 0, not `%.40s`", weights[i])
		}
		if i == len(path)-1 {
			if q.weight != cluster.WholeWeight && q.weight != weight {
				q.Spec.Get("weight").Note("`spec.weight` is left out, for the weight in `%s`.", weightsAnnotation)
			}
			q.weight = weight
			break
		}
		key := "/" + strings.Join(path[:i+1], "/")
		if t.byName[key] == nil {
			t.byName[key] = &foundQueue{Object: q.Named(name, hierarchy.Line), weight: weight}
			parent.adopt(t.byName[key])
		}
		if parent = t.byName[key]; parent.weight != weight {
			weightsField.Note("It gives `%s` another weight than an earlier Queue does, which is the one that counts.", name)
		}
	}
	return parent
}

// wholeNumber reads one of Volcano's 32-bit numbers, which is at least its default.
func wholeNumber(field *manifest.Value, byDefault domain.Amount) domain.Amount {
	if field.IsEmpty() {
		return byDefault
	}
	n, err := strconv.ParseUint(field.Text(), 10, 31)
	if err != nil {
		field.Fail("must be a whole number from %d up, not `%.40s`", byDefault, field.Text())
	}
	return max(domain.Amount(n), byDefault)
}
