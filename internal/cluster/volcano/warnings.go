package volcano

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube"
)

// Where Volcano's own manifests and chart put the scheduler's configuration.
const (
	configMapName = "volcano-scheduler-configmap"
	configKey     = "volcano-scheduler.conf"
)

// schedulerConfig is what Allot reads of that configuration. A switch that is nil is on.
type schedulerConfig struct {
	Actions string `json:"actions"`
	Tiers   []struct {
		Plugins []plugin `json:"plugins"`
	} `json:"tiers"`
}

type plugin struct {
	Name        string         `json:"name"`
	Hierarchy   bool           `json:"enableHierarchy"`
	Reclaimable *bool          `json:"enableReclaimable"`
	Predicate   *bool          `json:"enablePredicate"`
	Allocatable *bool          `json:"enabledAllocatable"`
	Arguments   map[string]any `json:"arguments"`

	// tier counts from 1, and is 0 for a plugin that is not there.
	tier int
}

func (p plugin) has(feature *bool) bool { return p.tier > 0 && (feature == nil || *feature) }

func (p plugin) picksVictims() bool { return p.has(p.Reclaimable) }

// argument returns the text of an argument, or "".
func (p plugin) argument(name string) string {
	if value, ok := p.Arguments[name]; ok {
		return fmt.Sprint(value)
	}
	return ""
}

func (c schedulerConfig) plugin(name string) plugin {
	for i, tier := range c.Tiers {
		for _, p := range tier.Plugins {
			if p.Name == name {
				p.tier = i + 1
				return p
			}
		}
	}
	return plugin{}
}

func (c schedulerConfig) runs(action string) bool {
	return slices.ContainsFunc(strings.Split(c.Actions, ","), func(listed string) bool { return strings.TrimSpace(listed) == action })
}

func readConfig(configMap *unstructured.Unstructured) (string, bool) {
	return textAt(configMap, "data", configKey), true
}

// configWarnings names what the scheduler's configuration lacks for the plan.
func (s *Scheduler) configWarnings(state *domain.State) []string {
	const unchecked = "Allot cannot tell whether Volcano is set to enforce the plan: "
	configs, err := s.configs.Snapshot()
	if err != nil {
		return []string{unchecked + err.Error()}
	}
	if len(configs) == 0 {
		return []string{unchecked + "there is no ConfigMap `" + configMapName + "`."}
	}
	var warnings []string
	for k, text := range configs {
		var config schedulerConfig
		if err := yaml.Unmarshal([]byte(text), &config); err != nil {
			warnings = append(warnings, fmt.Sprintf("%s`%s` in %s is not a scheduler configuration.", unchecked, configKey, k))
			continue
		}
		warnings = append(warnings, config.warnings(state)...)
	}
	slices.Sort(warnings)
	return slices.Compact(warnings)
}

func (c schedulerConfig) warnings(state *domain.State) []string {
	var hasMinimum, tenantHasMinimum, hasWeight, isHeld bool
	for _, h := range state.Plan.Holders() {
		for _, allocation := range state.Plan.AllocationsOf(h) {
			hasMinimum = hasMinimum || len(allocation.Min) > 0
			hasWeight = hasWeight || allocation.Weight > 1
			tenantHasMinimum = tenantHasMinimum || len(allocation.Min) > 0 && !h.IsQueue()
		}
		isHeld = isHeld || h.IsQueue() && state.Plan.IsHeld(h.Name)
	}
	hasVGPU := slices.ContainsFunc(state.Inventory.Nodes, func(n domain.Node) bool { return n.GPU.Sharing == kube.VolcanoVGPU })
	capacity, nodeGroup, conformance := c.plugin("capacity"), c.plugin("nodegroup"), c.plugin("conformance")

	var warnings []string
	warnIf := func(condition bool, text string) {
		if condition {
			warnings = append(warnings, "In Volcano's configuration, "+text)
		}
	}
	warnIf(!capacity.has(capacity.Allocatable) || c.plugin("proportion").tier > 0,
		"use the plugin `capacity` in place of `proportion`. Until then minimums and tenants' limits do not hold.")
	warnIf(capacity.tier > 0 && !capacity.Hierarchy && len(state.Plan.Tenants) > 0,
		"set `enableHierarchy: true` on the plugin `capacity`. Until then tenants' limits do not hold.")
	warnIf(!nodeGroup.has(nodeGroup.Predicate),
		"add the plugin `nodegroup`. Until then jobs start in any pool, and in a held queue.")
	warnIf(hasMinimum && !c.runs("reclaim"),
		"add the action `reclaim`. Until then no minimum is taken back from borrowers.")
	warnIf((hasMinimum || isHeld) && c.runs("enqueue"),
		"remove the action `enqueue`. It keeps jobs from taking a minimum back, and counts a held queue's jobs against its tenant.")
	warnIf(hasMinimum && c.plugin("gang").picksVictims(),
		"set `enableReclaimable: false` on the plugin `gang`. Until then it, and not the minimums, decides who is evicted.")
	warnIf(c.runs("reclaim") && capacity.tier > 0 && (!capacity.picksVictims() || conformance.picksVictims() && conformance.tier != capacity.tier),
		"put the plugins `capacity` and `conformance` in one tier, with `enableReclaimable` on. Until then jobs within a minimum can be evicted.")
	warnIf(tenantHasMinimum && capacity.tier > 0 && slices.Contains([]string{"", "0"}, capacity.argument("ancestorReclaimLevel")),
		"give the plugin `capacity` the argument `ancestorReclaimLevel: 8`. Until then only queues' minimums are taken back, not tenants'.")
	drf := c.plugin("drf")
	warnIf(hasWeight && !drf.Hierarchy,
		"add the plugin `drf` after `capacity`, with `enableHierarchy: true` and `enableReclaimable: false`. Until then weights do not count.")
	warnIf(drf.Hierarchy && drf.picksVictims() && c.runs("reclaim"),
		"set `enableReclaimable: false` on the plugin `drf`. Until then it has a say in who is evicted, beside the minimums.")
	warnIf(hasTopology(state.Plan) && c.plugin("network-topology-aware").tier == 0,
		"add the plugin `network-topology-aware`. Until then no job is kept within a rack or zone.")
	warnIf(hasVGPU && c.plugin("deviceshare").argument("deviceshare.VGPUEnable") != "true",
		"add the plugin `deviceshare` with `deviceshare.VGPUEnable: true`. Until then no job gets a shared GPU.")
	return warnings
}

// warnings names what else in the cluster is at odds with the plan.
func (now snapshot) warnings(state *domain.State) []string {
	var warnings, stranded []string
	for _, pool := range state.Capacity.Pools {
		if name := metersOf(pool.Nodes).ambiguous(); name != "" {
			warnings = append(warnings, fmt.Sprintf("In pool `%s`, `%s` is one kind of GPU on some nodes and another on others. "+
				"Volcano cannot tell them apart, so the smaller limit holds for both. Give each kind a pool of its own.", pool.Name, name))
		}
	}
	for _, name := range domain.SortedNames(now.inUse()) {
		if queue := now.others[queueKey(name)]; queue != nil && len(nodeGroupsOf(queue)) == 0 {
			stranded = append(stranded, name)
		}
	}
	if len(stranded) > 0 {
		warnings = append(warnings, "Some jobs are in Queues that are not Allot's and name no node group: "+domain.ListNames(stranded)+
			". The plugin `nodegroup` starts none of them, since Allot puts every node in a group.")
	}
	return warnings
}
