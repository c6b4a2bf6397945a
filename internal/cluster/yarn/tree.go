package yarn

import (
	"iter"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

// queue is a queue of YARN's, with the properties that the import has not used yet.
type queue struct {
	name, path string
	parent     *queue
	children   []*queue
	// listed is the property that names the queue.
	listed     property
	properties map[string]property
	holder     domain.Holder
	// labels are the node labels that it may use, or everyone alone.
	labels []string
}

// take returns a property, and marks it as used.
func (q *queue) take(key string) (property, bool) {
	p, found := q.properties[key]
	delete(q.properties, key)
	return p, found
}

// nearest returns the queue's own property, or else that of the nearest parent that has it.
func (q *queue) nearest(key string) property {
	for ; q != nil; q = q.parent {
		if p, set := q.properties[key]; set {
			return p
		}
	}
	return property{}
}

func (q *queue) mayUse(label string) bool {
	return label == "" || slices.Contains(q.labels, everyone) || slices.Contains(q.labels, label)
}

// isSizedFor reports whether any property names the label. Without one, the queue's maximum there is 0.
func (q *queue) isSizedFor(label string) bool {
	for key := range q.properties {
		if named, _ := labelIn(key); named == label {
			return true
		}
	}
	return label == ""
}

// all yields the queue and those below it, each parent before its children.
func (q *queue) all() iter.Seq[*queue] {
	return func(yield func(*queue) bool) {
		for line := []*queue{q}; len(line) > 0; line = line[1:] {
			if !yield(line[0]) {
				return
			}
			line = append(line, line[0].children...)
		}
	}
}

// growTree moves each queue's properties into the tree, and leaves the others.
func growTree(properties map[string]property) (*queue, error) {
	root := &queue{name: domain.RootTenant, path: domain.RootTenant, properties: map[string]property{}, labels: []string{everyone}}
	byPath := map[string]*queue{root.path: root}
	for q := range root.all() {
		list, found := properties[prefix+q.path+"."+queuesKey]
		delete(properties, list.name)
		if err := cluster.CheckHolders(list.file, len(byPath)+strings.Count(list.value, ",")-1); err != nil {
			return nil, err
		}
		for _, name := range splitList(list.value) {
			child := &queue{name: name, path: q.path + "." + name, parent: q, listed: list, properties: map[string]property{}}
			switch {
			case !plainName.MatchString(name):
				return nil, list.errorf("names the queue `%.70s`, but a name can hold only letters, digits, `_` and `-`.", name)
			case byPath[child.path] != nil:
				return nil, list.errorf("names the queue `%s` twice.", name)
			case strings.Count(q.path, ".") > domain.MaxDepth:
				return nil, list.errorf("has queues under more than %d parents below `root`.", domain.MaxDepth)
			}
			byPath[child.path], q.children = child, append(q.children, child)
		}
		if q == root && found {
			root.listed = list
		}
	}
	for name, p := range properties {
		if owner, key := ownerOf(byPath, name); owner != nil {
			owner.properties[key] = p
			delete(properties, name)
		}
	}
	return root, nil
}

// ownerOf finds the queue with the longest path that starts the property's name.
func ownerOf(byPath map[string]*queue, name string) (owner *queue, key string) {
	name, ours := strings.CutPrefix(name, prefix)
	for i, letter := range name {
		if letter != '.' {
			continue
		}
		if !ours || byPath[name[:i]] == nil {
			break
		}
		owner, key = byPath[name[:i]], name[i+1:]
	}
	return owner, key
}

func splitList(text string) (names []string) {
	for name := range strings.SplitSeq(text, ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}
