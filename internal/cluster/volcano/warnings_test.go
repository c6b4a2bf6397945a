package volcano

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/allot-project/allot/domain"
)

func TestTheManualsConfigurationIsComplete(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/volcano.md")
	require.NoError(t, err)
	complete := regexp.MustCompile("(?s)```yaml\n(actions:.*?)```").FindStringSubmatch(string(manual))[1]
	state := newState(domain.Plan{Tenants: map[string]domain.Tenant{
		"team": {Parent: domain.RootTenant, Allocations: domain.Allocations{"east": {Min: gpus(2), Weight: 2}}},
	}})
	state.Plan.Pools["racked"] = domain.Pool{Topology: []string{"rack"}}
	warnings := func(text string) []string {
		var config schedulerConfig
		require.NoError(t, yaml.Unmarshal([]byte(text), &config))
		return config.warnings(state)
	}
	require.Empty(t, warnings(complete))

	for _, c := range []struct{ old, edited, warning string }{
		{"name: capacity", "name: proportion", "in place of `proportion`"},
		{"enableHierarchy: true", "", "set `enableHierarchy: true`"},
		{"name: nodegroup", "name: binpack", "add the plugin `nodegroup`"},
		{", reclaim", "", "add the action `reclaim`"},
		{"actions: ", "actions: enqueue, ", "remove the action `enqueue`"},
		{"enableReclaimable: false", "", "on the plugin `gang`"},
		{"name: priority", "name: conformance", "in one tier"},
		{"ancestorReclaimLevel: 8", "", "ancestorReclaimLevel"},
		{"name: drf", "name: binpack", "add the plugin `drf`"},
		{"enableJobOrder: false\n        enableReclaimable: false", "", "on the plugin `drf`"},
		{"name: network-topology-aware", "name: binpack", "add the plugin `network-topology-aware`"},
		{"VGPUEnable: true", "VGPUEnable: false", "`deviceshare`"},
	} {
		found := warnings(strings.Replace(complete, c.old, c.edited, 1))
		require.Len(t, found, 1, c.old)
		assert.Contains(t, found[0], c.warning)
	}
}

func TestANameForTwoKindsOfGPUGetsTheSmallerLimit(t *testing.T) {
	sliced := nodeIn("", "sliced", domain.SharedGPU, 16*domain.SharedGiB,
		domain.GPUs{Cards: 1, MemoryPerCard: 16 * domain.SharedGiB, SlotsPerCard: 4, Sharing: domain.TimeSlicing, RequestAs: nvidiaGPU})
	ms := metersOf([]domain.Node{gpuNode("", "whole"), sliced})
	assert.Equal(t, nvidiaGPU, ms.ambiguous())
	assert.Equal(t, counts{nvidiaGPU: 2}, ms.count(domain.Amounts{domain.GPU: 5, domain.SharedGPU: 8 * domain.SharedGiB}))
}
