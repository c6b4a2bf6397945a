package kueue

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/manifest"
)

// A pool has no field for a flavor's nodeTaints, nor for every toleration, such as one
// with a time limit. An import keeps those among the plan's unmodelled settings, where
// older plans have all their tolerations, and the mapping writes them to the pool's flavors.

// scheduling is the part of a ResourceFlavor that is kept.
type scheduling struct {
	NodeTaints  []corev1.Taint      `json:"nodeTaints,omitempty"`
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
}

// check refuses the keywords for which the API server would refuse the whole flavor.
func (s scheduling) check() error {
	operators := []corev1.TolerationOperator{"", corev1.TolerationOpEqual, corev1.TolerationOpExists}
	var effects []corev1.TaintEffect
	for _, t := range s.Tolerations {
		if !slices.Contains(operators, t.Operator) {
			return fmt.Errorf("an `operator` must be `Equal` or `Exists`, not `%.40s`", t.Operator)
		}
		effects = append(effects, cmp.Or(t.Effect, corev1.TaintEffectNoSchedule)) // a toleration may leave it out
	}
	for _, t := range s.NodeTaints {
		effects = append(effects, t.Effect)
	}
	for _, effect := range effects {
		if !slices.Contains(domain.TaintEffects(), string(effect)) {
			return fmt.Errorf("an `effect` must be `NoSchedule`, `PreferNoSchedule` or `NoExecute`, not `%.40s`", effect)
		}
	}
	return nil
}

func schedulingKey(pool string) string { return "pools/" + pool }

// schedulingOf returns what the plan keeps for a pool.
func schedulingOf(plan domain.Plan, pool string) (kept scheduling, err error) {
	err = sigsyaml.UnmarshalStrict([]byte(plan.Unmodelled[Kind][schedulingKey(pool)]), &kept)
	if err := cmp.Or(err, kept.check()); err != nil {
		return scheduling{}, err
	}
	return kept, nil
}

// keptWarnings names the kept settings that cannot be written, as after an edit of the plan's file.
func keptWarnings(plan domain.Plan) (warnings []string) {
	for _, pool := range plan.PoolNames() {
		if _, err := schedulingOf(plan, pool); err != nil {
			warnings = append(warnings, fmt.Sprintf("The plan's unmodelled setting `%s` is ignored: it may hold only `tolerations` and `nodeTaints` (%v).", schedulingKey(pool), err))
		}
	}
	return warnings
}

func readScheduling(flavor *manifest.Object) (kept scheduling) {
	flavor.Spec.Get("nodeTaints").Decode(&kept.NodeTaints)
	flavor.Spec.Get("tolerations").Decode(&kept.Tolerations)
	if err := kept.check(); err != nil {
		flavor.Spec.Fail("is not as Kueue defines it: %v", err)
	}
	return kept
}

func (im *importer) keepScheduling(f *foundFlavor) {
	kept, taints := f.kept, f.Spec.Get("nodeTaints")
	if len(kept.NodeTaints)+len(kept.Tolerations) == 0 {
		return
	}
	pools := im.poolsOf([]*foundFlavor{f})
	if len(pools) > 1 && len(kept.NodeTaints) > 0 {
		taints.Note("`%s` is left out: in pools that other flavors share, it would keep their jobs out too.", taints.Path)
		kept.NodeTaints = nil
	}
	var keptFor []string
	for _, pool := range pools {
		rest := im.tolerate(pool, kept.Tolerations)
		if len(rest)+len(kept.NodeTaints) == 0 {
			continue
		}
		if keptFor = append(keptFor, pool); im.plan.Unmodelled[Kind] == nil {
			im.plan.Unmodelled[Kind] = domain.Unmodelled{}
		}
		earlier, _ := schedulingOf(im.plan, pool) // written below, so it reads
		text, err := json.Marshal(scheduling{
			NodeTaints:  distinct(append(earlier.NodeTaints, kept.NodeTaints...)),
			Tolerations: distinct(append(earlier.Tolerations, rest...)),
		})
		im.plan.Unmodelled[Kind][schedulingKey(pool)], im.Err = string(text), cmp.Or(im.Err, err)
	}
	if len(keptFor) > 0 && !f.IsOwn() {
		f.Note("A pool has no field for some of its tolerations or taints. The plan keeps those as they are, for the flavors of pool %s.", domain.ListNames(keptFor))
	}
}

// distinct compares by content, since both taints and tolerations hold a pointer.
func distinct[T interface {
	corev1.Taint | corev1.Toleration
}](items []T) (kept []T) {
	seen := map[string]bool{}
	for _, item := range items {
		if text := fmt.Sprint(&item); !seen[text] {
			kept, seen[text] = append(kept, item), true
		}
	}
	return kept
}
