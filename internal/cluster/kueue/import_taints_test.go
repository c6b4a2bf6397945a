package kueue

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
)

func taintedFor(team string, node domain.Node) domain.Node {
	if team != "" {
		node.Taints = []domain.Taint{{Key: "team", Value: team, Effect: "NoSchedule"}}
	}
	return node
}

func flavorFor(team, name, nodeLabels string) string {
	if team == "" {
		return labelledFlavor(name, nodeLabels)
	}
	return kueueObject("ResourceFlavor", name, "nodeLabels: {"+nodeLabels+"}", "tolerations: [{key: team, operator: Equal, value: '"+team+"', effect: NoSchedule}]")
}

// usableNodes names those that take a queue's work.
func usableNodes(plan domain.Plan, queue string, nodes []domain.Node) (names []string) {
	poolOf := domain.AssignNodes(plan, nodes)
	for _, node := range nodes {
		_, has := plan.Queues[queue].Allocations[poolOf[node.Name]]
		if has && !slices.ContainsFunc(node.Taints, func(taint domain.Taint) bool { return !plan.Pools[poolOf[node.Name]].Tolerates(taint) }) {
			names = append(names, node.Name)
		}
	}
	return names
}

func TestImportKeepsApartFlavorsThatTaintsDo(t *testing.T) {
	x, y, open := taintedFor("x", labelled(gpuNode("x"), "gpu=yes")), taintedFor("y", labelled(gpuNode("y"), "gpu=yes")), labelled(gpuNode("z"), "gpu=yes")
	queueOf := func(flavor string) string {
		return kueueObject("ClusterQueue", flavor, groupsOf(quotasIn(flavor, "nvidia.com/gpu 4")))
	}
	for _, labels := range []string{"", "gpu: 'yes'"} {
		flavors := flavorFor("x", "a", labels) + flavorFor("y", "b", labels)
		plan, _ := mustImport(t, inventoryOf(x, y), flavors, queueOf("a"), queueOf("b"))
		assert.Equal(t, domain.Allocations{"a": plan.Queues["a"].Allocations["a"]}, plan.Queues["a"].Allocations, labels)
		assert.Equal(t, gpus(4), plan.Queues["b"].Allocations["b"].Min, labels)

		all := []domain.Node{x, y, open}
		plan, _ = mustImport(t, inventoryOf(all...), flavors, flavorFor("", "c", labels), queueOf("a"), queueOf("b"), queueOf("c"))
		for queue, want := range map[string][]string{"a": {"x", "z"}, "b": {"y", "z"}, "c": {"z"}} {
			assert.Equal(t, want, usableNodes(plan, queue, all), "queue %s, labels %q", queue, labels)
		}

		_, losses := mustImport(t, domain.Inventory{}, flavors)
		assert.Contains(t, losses, "with ResourceFlavor b, whose jobs get its tolerations too", labels)
	}
}

func TestImportKeepsTheSelectorOfTaintedNodes(t *testing.T) {
	nodes := []domain.Node{taintedFor("x", labelled(gpuNode("x"), "gpu=a100")), gpuNode("z")}
	plan, _ := mustImport(t, inventoryOf(nodes...), anyFlavor, flavorFor("x", "a100", "gpu: a100"),
		kueueObject("ClusterQueue", "both", groupsOf(quotasIn("any", "cpu 8"), quotasIn("a100", "nvidia.com/gpu 4"))),
		kueueObject("ClusterQueue", "plain", groupsOf(quotasIn("any", "cpu 8"))))
	assert.Equal(t, "gpu=a100", plan.Pools["a100"].Selector)
	assert.Equal(t, []string{"x", "z"}, usableNodes(plan, "both", nodes))
	assert.Equal(t, []string{"z"}, usableNodes(plan, "plain", nodes))
}
