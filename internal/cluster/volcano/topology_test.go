package volcano

import (
	"fmt"
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

func TestHyperNodes(t *testing.T) {
	var inventory domain.Inventory
	for _, n := range []struct{ name, pool, zone, rack, tray string }{
		{"n1", "", "z1", "r1", ""}, {"n2", "", "z1", "r1", ""}, {"n3", "", "z1", "r2", ""}, {"n4", "", "z2", "r1", ""},
		{"n5", "", "z2", "", ""}, {"n6", "east", "", "r1", "t1"},
	} {
		node := gpuNode(n.pool, n.name)
		maps.Copy(node.Labels, map[string]string{"zone": n.zone, "rack": n.rack, "tray": n.tray})
		maps.DeleteFunc(node.Labels, func(_, value string) bool { return value == "" })
		inventory.Nodes = append(inventory.Nodes, node)
	}
	plan := domain.Plan{Pools: map[string]domain.Pool{
		domain.DefaultPool: {Topology: []string{"zone", "rack"}},
		"east":             {Selector: NodeGroupLabel + "=east", Topology: []string{"rack", "tray"}},
	}}
	var found []string
	for _, o := range hyperNodeObjects(domain.NewState(domain.Cluster{}, plan.Tidy(), inventory, nil)) {
		body, isSpec := o.Body.(owned.WithSpec[*hyperNodeSpec])
		require.True(t, isSpec)
		line := fmt.Sprintf("%s is tier %d, a %s:", o.Name, body.Spec.Tier, body.Spec.TierName)
		for _, m := range body.Spec.Members {
			line += " " + m.Selector.ExactMatch.Name
		}
		found = append(found, line)
	}
	assert.Equal(t, []string{
		"allot-default--z1 is tier 3, a zone: allot-default--z1--r1 allot-default--z1--r2",
		"allot-default--z1--r1 is tier 2, a rack: n1 n2",
		"allot-default--z1--r2 is tier 2, a rack: n3",
		"allot-default--z2 is tier 3, a zone: allot-default--z2--r1",
		"allot-default--z2--r1 is tier 2, a rack: n4",
		"allot-east--r1 is tier 2, a rack: allot-east--r1--t1",
		"allot-east--r1--t1 is tier 1, a tray: n6",
	}, found)
}

func TestAFileHasTheClassThatItsPolicyDemands(t *testing.T) {
	plan := domain.Plan{Pools: map[string]domain.Pool{domain.DefaultPool: {Topology: []string{"rack"}}}}
	file, err := Dialect{}.Manifests(t.Context(), domain.NewState(domain.Cluster{Name: "lab"}, plan.Tidy(), domain.Inventory{}, nil))
	require.NoError(t, err)
	assert.Regexp(t, `apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata:\n(  .*\n)*  name: allot-evicts-none\npreemptionPolicy: Never\nvalue: 0\n`, string(file))
}
