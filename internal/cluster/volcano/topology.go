package volcano

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// evictsNoneClass is the PriorityClass in deploy/rbac-volcano.yaml whose pods Volcano evicts no one for.
const evictsNoneClass = "allot-evicts-none"

type priorityClassBody struct {
	Value            int                     `json:"value"`
	PreemptionPolicy corev1.PreemptionPolicy `json:"preemptionPolicy"`
}

// evictsNoneObjects returns that class for a file, whose cluster may never have had Allot's rights applied.
func evictsNoneObjects(plan domain.Plan) []*owned.Object {
	if !hasTopology(plan) {
		return nil
	}
	kind := &owned.Kind{Name: "PriorityClass", Resource: schema.GroupVersionResource{Group: "scheduling.k8s.io", Version: "v1", Resource: "priorityclasses"}}
	return []*owned.Object{{Key: owned.Key{Kind: kind, Name: evictsNoneClass}, Body: priorityClassBody{PreemptionPolicy: corev1.PreemptNever}}}
}

func hasTopology(plan domain.Plan) bool { return len(tiersOf(plan)) > 0 }

// tiersOf lists the labels of all topologies, the narrowest first, since a tier's name means the same in every pool.
func tiersOf(plan domain.Plan) []string {
	heights := map[string]int{}
	for range plan.Pools { // each round carries the heights through one more pool
		for _, name := range domain.SortedNames(plan.Pools) {
			below := 0
			for _, label := range slices.Backward(plan.Pools[name].Topology) {
				heights[label] = max(heights[label], below+1)
				below = heights[label]
			}
		}
	}
	return slices.SortedFunc(maps.Keys(heights), func(a, b string) int { return cmp.Or(cmp.Compare(heights[a], heights[b]), cmp.Compare(a, b)) })
}

// hyperNodeObjects returns a HyperNode for each rack or zone of each pool.
func hyperNodeObjects(state *domain.State) []*owned.Object {
	tiers, specs := tiersOf(state.Plan), map[string]*hyperNodeSpec{}
	for _, pool := range state.Capacity.Pools {
		levels := slices.DeleteFunc(slices.Clone(tiers), func(label string) bool { return !slices.Contains(state.Plan.Pools[pool.Name].Topology, label) })
		for _, node := range pool.Nodes {
			below := memberNamed(owned.NodeKind, node.Name)
			for i, name := range hyperNodesAbove(node, pool.Name, levels) {
				spec, isKnown := specs[name]
				if !isKnown {
					spec = &hyperNodeSpec{Tier: slices.Index(tiers, levels[i]) + 1, TierName: levels[i]}
					specs[name] = spec
				}
				if spec.Members = append(spec.Members, below); isKnown {
					break
				}
				below = memberNamed(hyperNodeKind, name)
			}
		}
	}
	var objects []*owned.Object
	for _, name := range domain.SortedNames(specs) {
		objects = append(objects, &owned.Object{Key: owned.Key{Kind: hyperNodeKind, Name: name}, Body: owned.WithSpec[*hyperNodeSpec]{Spec: specs[name]}, WholeFields: true})
	}
	return objects
}

// hyperNodesAbove names the node's HyperNode at each level, the narrowest first. A node that lacks a label is in none.
func hyperNodesAbove(node domain.Node, pool string, levels []string) []string {
	names, path := make([]string, len(levels)), []string{pool}
	for i, label := range slices.Backward(levels) {
		value, has := node.Labels[label]
		if !has {
			return nil
		}
		path = append(path, value)
		names[i] = owned.GenerateName("allot-", path...)
	}
	return names
}

// hyperNodes returns those to write, or why there are none. It adds those that Allot has written to existing.
func (s *Scheduler) hyperNodes(state *domain.State, existing owned.Copies) (wanted []*owned.Object, warnings []string) {
	all, err := s.mirrors.Snapshot(hyperNodeKind)
	others := 0
	for k, u := range all.Unpack(hyperNodeKind) {
		if u.GetLabels()[owned.OwnerLabel] == s.owner {
			existing[k] = all[k]
		} else {
			others++
		}
	}
	switch {
	case !hasTopology(state.Plan):
		return nil, nil
	case err != nil:
		return nil, []string{fmt.Sprintf("No job is kept within a rack or zone until Allot can read HyperNodes, which `%s` allows: %v", rightsFile, err)}
	case others > 0: // Volcano would place a job in either kind
		return nil, []string{"The cluster has HyperNodes of its own, so Allot writes none. A pool's topology holds only where their `tierName` is the pool's label."}
	}
	return hyperNodeObjects(state), nil
}

// topologyValidations keep Volcano from evicting for a job that must stay within a HyperNode. It
// would pick the nodes without a look at those, find that the job cannot start there, and try again.
func topologyValidations(plan domain.Plan) []admissionv1.Validation {
	if !hasTopology(plan) {
		return nil
	}
	// The whole job can ask for it, or each part of a Job's task, or of a PodGroup.
	const isHard = ".?networkTopology.?mode.orValue('') == 'hard'"
	return []admissionv1.Validation{{
		Expression: "!variables.submitted || size(variables.named) == 0 || !(variables.it.spec" + isHard + " ||" +
			" variables.it.spec.?tasks.orValue([]).exists(task, task.?partitionPolicy" + isHard + ") ||" +
			" variables.it.spec.?subGroupPolicy.orValue([]).exists(group, group" + isHard + ")) ||" +
			" variables.it.spec.?priorityClassName.orValue('') == '" + evictsNoneClass + "' &&" +
			" variables.parts.all(part, part.spec.?priorityClassName.orValue('') in ['', '" + evictsNoneClass + "'])",
		Message: "Volcano would evict others in vain for a job with a hard networkTopology: set spec.priorityClassName to " + evictsNoneClass + ", and no other on its tasks",
	}}
}
