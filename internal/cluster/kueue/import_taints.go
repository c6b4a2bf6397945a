package kueue

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/allot-project/allot/domain"
)

// A site can keep flavors apart by taints as well as by labels, since Kueue gives a job the tolerations of its
// own flavors alone. A pool gives its tolerations to all its jobs, so such nodes need pools of their own.

// passes reports whether the flavor's jobs get onto a node with the taint. They tolerate its nodeTaints themselves.
func (f *foundFlavor) passes(taint domain.Taint) bool {
	return slices.ContainsFunc(f.kept.Tolerations, func(t corev1.Toleration) bool { return tolerates(t, taint) }) ||
		slices.ContainsFunc(f.kept.NodeTaints, func(t corev1.Taint) bool { return t.Key == taint.Key && t.Value == taint.Value })
}

// isBarredBy reports whether a taint that another flavor passes keeps this one's jobs out.
// One that only says "this node has GPUs" does not, unless the flavor tolerates another value of it.
func (f *foundFlavor) isBarredBy(taint domain.Taint) bool {
	namesKey := slices.ContainsFunc(f.kept.Tolerations, func(t corev1.Toleration) bool { return t.Key == taint.Key })
	return taint.Repels() && !taint.FollowsCondition() && !f.passes(taint) && (namesKey || !domain.Pool{}.Tolerates(taint))
}

// keepOut takes from each flavor the nodes that a taint keeps for others, and groups those by who is left with them.
// A taint that no flavor passes is for the jobs' own tolerations, and tells nothing about flavors.
func (im *importer) keepOut(flavors []*foundFlavor) (groups []taintedGroup) {
	flavors = domain.Keep(flavors, func(f *foundFlavor) bool { return !f.IsOwn() })
	selectors, index := map[string][]*foundFlavor{}, map[string]int{}
	for _, f := range flavors {
		for _, node := range f.nodes {
			selectors[node.Name] = append(selectors[node.Name], f)
		}
		f.nodes = nil
	}
	for _, node := range im.inventory.Nodes {
		all := selectors[node.Name]
		meant := domain.Keep(node.Taints, func(taint domain.Taint) bool {
			return slices.ContainsFunc(all, func(f *foundFlavor) bool { return f.passes(taint) })
		})
		left := domain.Keep(all, func(f *foundFlavor) bool { return !slices.ContainsFunc(meant, f.isBarredBy) })
		if len(left) == 0 { // each passes only some of the taints, as flavors do that a job gets together
			left = all
		}
		for _, f := range left {
			f.nodes = append(f.nodes, node)
		}
		if len(left) == len(all) {
			continue
		}
		key := fmt.Sprint(left)
		if _, has := index[key]; !has {
			index[key], groups = len(groups), append(groups, taintedGroup{flavor: left[0]})
		}
		groups[index[key]].nodes = append(groups[index[key]].nodes, node)
	}
	for _, f := range flavors {
		if len(f.nodes) == 0 && f.labelled > 0 && !f.anyNode {
			f.nodes = im.selected(f.labels)
			f.Note("It tolerates the taints of none of its nodes. Its jobs get the tolerations that other flavors have for them.")
		}
	}
	return groups
}

// taintedGroup is nodes that taints keep for the same flavors, of which flavor is the most particular.
type taintedGroup struct {
	flavor *foundFlavor
	nodes  []domain.Node
}

// addTaintedPool gives the group a pool, unless its flavor's labels will.
func (im *importer) addTaintedPool(g taintedGroup, names namer, taken map[string]bool) {
	if len(g.flavor.labels) > 0 && g.flavor.labelled == len(g.nodes) {
		return
	}
	var pool domain.Pool
	for _, node := range g.nodes {
		pool.Nodes, taken[node.Name] = append(pool.Nodes, node.Name), true
	}
	g.flavor.Note("Only taints keep other flavors off some of its nodes. Its pool lists those by name, so nodes that join later must be added.")
	im.plan.PutPool(names.name(g.flavor.Object, g.flavor.Name), pool)
}

// isKeptOut reports whether taints keep the flavor off some of the nodes that it selects.
func (f *foundFlavor) isKeptOut() bool { return len(f.nodes) < f.labelled }

// noteSharedTolerations speaks of flavors that only nodes could have told apart.
func (im *importer) noteSharedTolerations(flavors []*foundFlavor) {
	for _, f := range flavors {
		lacksSome := func(other *foundFlavor) bool {
			return maps.Equal(other.labels, f.labels) && !f.IsOwn() &&
				len(distinct(withOperators(slices.Concat(other.kept.Tolerations, f.kept.Tolerations)))) > len(distinct(withOperators(other.kept.Tolerations)))
		}
		if i := slices.IndexFunc(flavors, lacksSome); i >= 0 && !im.knowsNodes() {
			f.Note("It shares pool `%s` with %s, whose jobs get its tolerations too. To keep the two apart by their nodes' taints, import with the nodes.", f.home, flavors[i])
		}
	}
}
