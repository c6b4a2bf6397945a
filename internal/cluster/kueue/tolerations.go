package kueue

import (
	"cmp"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// tolerationsOf returns the tolerations of a pool's flavors and, as an annotation, those that are Allot's own.
func (m *mapping) tolerationsOf(p *pool, site []corev1.Toleration) (all []corev1.Toleration, annotation string) {
	var own []corev1.Toleration
	for _, t := range m.plan.Pools[p.Name].Tolerations {
		own = append(own, inKubernetesTerms(t))
	}
	// The usual ones are there before a node needs them, unless the site's own leave no room.
	var spare []corev1.Toleration
	for _, t := range domain.UsualTolerations() {
		isTainted := func(node domain.Node) bool {
			return slices.ContainsFunc(node.Taints, func(taint domain.Taint) bool { return !taint.Excused && t.Covers(taint) })
		}
		if len(own)+len(site)+len(domain.UsualTolerations()) <= flavorLimit || slices.ContainsFunc(p.Nodes, isTainted) {
			spare = append(spare, inKubernetesTerms(t))
		}
	}
	own = distinct(append(own, spare...))
	text, _ := json.Marshal(own) // plain strings encode
	return distinct(append(own, withOperators(site)...)), string(text)
}

func inKubernetesTerms(t domain.Toleration) corev1.Toleration {
	toleration := corev1.Toleration{Key: t.Key, Operator: corev1.TolerationOpEqual, Value: t.Value, Effect: corev1.TaintEffect(t.Effect)}
	if t.Value == "" {
		toleration.Operator = corev1.TolerationOpExists
	}
	return toleration
}

// withOperators spells out the default, so that equal tolerations compare equal.
func withOperators(tolerations []corev1.Toleration) []corev1.Toleration {
	tolerations = slices.Clone(tolerations)
	for i, t := range tolerations {
		tolerations[i].Operator = cmp.Or(t.Operator, corev1.TolerationOpEqual)
	}
	return tolerations
}

// siteTolerations has, by pool, the tolerations that someone else has added to Allot's flavors.
type siteTolerations map[string][]corev1.Toleration

func readSiteTolerations(existing owned.Copies) siteTolerations {
	flavors := map[string]*owned.Packed{}
	for k, packed := range existing {
		if k.Kind == flavorKind {
			flavors[k.Name] = packed
		}
	}
	site := siteTolerations{}
	for _, name := range domain.SortedNames(flavors) {
		u := flavors[name].Unpack()
		var flavor owned.WithSpec[flavorSpec]
		if runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &flavor) != nil {
			continue // not the API that Allot knows, which the write will report
		}
		var own []corev1.Toleration
		_ = json.Unmarshal([]byte(u.GetAnnotations()[ownTolerationsAnnotation]), &own) // without it, none is Allot's
		added := slices.DeleteFunc(withOperators(flavor.Spec.Tolerations), func(t corev1.Toleration) bool { return slices.Contains(own, t) })
		pool := cmp.Or(u.GetAnnotations()[poolAnnotation], flavor.Spec.NodeLabels[PoolLabel])
		site[pool] = distinct(append(site[pool], added...))
	}

	var noted siteTolerations
	if probe := existing[probeKey]; probe != nil {
		_ = json.Unmarshal([]byte(probe.GetAnnotations()[siteTolerationsAnnotation]), &noted) // it is absent if there are none
	}
	for pool, tolerations := range noted {
		if _, hasFlavor := site[pool]; !hasFlavor {
			site[pool] = tolerations
		}
	}
	return site
}

// of keeps the tolerations of the plan's pools alone.
func (site siteTolerations) of(plan domain.Plan) siteTolerations {
	kept := siteTolerations{}
	for pool, tolerations := range site {
		if len(tolerations) > 0 && plan.HasPool(pool) {
			kept[pool] = tolerations
		}
	}
	return kept
}

func (site siteTolerations) annotations() map[string]string {
	if len(site) == 0 {
		return nil
	}
	text, _ := json.Marshal(site) // they were decoded from JSON
	return map[string]string{siteTolerationsAnnotation: string(text)}
}

// excuse marks the node's taints that the site's tolerations for its pool cover.
func (site siteTolerations) excuse(node domain.Node) domain.Node {
	tolerations := site[node.Labels[PoolLabel]]
	if len(tolerations) == 0 {
		return node
	}
	node.Taints = slices.Clone(node.Taints)
	for i, taint := range node.Taints {
		node.Taints[i].Excused = slices.ContainsFunc(tolerations, func(t corev1.Toleration) bool { return tolerates(t, taint) })
	}
	return node
}

func tolerates(t corev1.Toleration, taint domain.Taint) bool {
	return (t.Key == "" || t.Key == taint.Key) && (t.Operator == corev1.TolerationOpExists || t.Value == taint.Value) &&
		(t.Effect == "" || string(t.Effect) == taint.Effect)
}
