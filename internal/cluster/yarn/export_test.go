package yarn_test

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/yarn"
	"github.com/allot-project/allot/internal/planfile"
	"github.com/allot-project/allot/internal/textfile"
)

func planFrom(t *testing.T, body string) domain.Plan {
	t.Helper()
	document, err := planfile.Read(textfile.File{Content: []byte("version: 1\n" + body)})
	require.NoError(t, err)
	return document.Plan.Clone()
}

// exported writes the plan for a node in each of the states. One has 102,400 MB, 40 vCores and 8 GPUs.
func exported(t *testing.T, plan domain.Plan, source domain.SourceKind, states ...string) map[string]string {
	t.Helper()
	var nodes []string
	for i, state := range states {
		nodes = append(nodes, fmt.Sprintf(`{"id": "h%d:1", "state": %q, "totalResource": {"memory": 102400, "vCores": 40,
			"resourceInformations": {"resourceInformation": [{"name": "yarn.io/gpu", "value": 8}]}}}`, i, state))
	}
	inventory, err := yarn.Dialect{}.ReadNodes(textfile.File{Content: []byte(`{"nodes": {"node": [` + strings.Join(nodes, ",") + `]}}`)})
	require.NoError(t, err)
	content, err := yarn.Dialect{}.Manifests(t.Context(), domain.NewState(domain.Cluster{Source: source}, plan, inventory, nil))
	require.NoError(t, err)
	var file struct {
		Properties []struct {
			Name  string `xml:"name"`
			Value string `xml:"value"`
		} `xml:"property"`
	}
	require.NoError(t, xml.Unmarshal(content, &file))
	values := map[string]string{}
	for _, p := range file.Properties {
		values[strings.TrimPrefix(p.Name, "yarn.scheduler.capacity.")] = p.Value
	}
	return values
}

// The tests in e2e/yarn/files show what YARN makes of such values.
func TestEveryQueueGetsWhatItNeedsToRunWork(t *testing.T) {
	for name, c := range map[string]struct {
		plan string
		want map[string]string
	}{
		"without minimums, shares go by weight up to the tightest limit": {
			"queues: {a: {quota: {gpu: 1}}, b: {quota: {gpu: 8}}}",
			map[string]string{
				"root.a.capacity": "[memory=12800,vcores=5,yarn.io/gpu=0]", "root.b.capacity": "[memory=89600,vcores=35,yarn.io/gpu=0]",
				"root.maximum-capacity": "[memory=1000000000,vcores=1000000000,yarn.io/gpu=1000000000]",
			},
		},
		"beside a minimum, a queue gets a token": {
			"queues: {a: {allocations: {default: {min: {gpu: 4}}}}, b: {}}",
			map[string]string{
				"root.a.capacity": "[memory=51200,vcores=20,yarn.io/gpu=4]", "root.b.capacity": "[memory=1,vcores=1,yarn.io/gpu=0]",
				"root.b.maximum-applications": "10000", "root.b.user-limit-factor": "1000000", "root.b.maximum-am-resource-percent": "0.5",
			},
		},
		"where all is promised, the token costs no card": {
			"queues: {a: {allocations: {default: {min: {gpu: 100%}}}}, b: {}}",
			map[string]string{"root.a.capacity": "[memory=102399,vcores=39,yarn.io/gpu=8]", "root.b.capacity": "[memory=1,vcores=1,yarn.io/gpu=0]"},
		},
		"rounded cores add up": {
			"queues: {a: {quota: {cpu: 40}, allocations: {default: {min: {cpu: 4%}}}}, b: {allocations: {default: {min: {cpu: 19%}}}}, c: {allocations: {default: {min: {cpu: 77%}}}}}",
			map[string]string{
				"root.a.capacity": "[memory=1,vcores=2,yarn.io/gpu=0]", "root.b.capacity": "[memory=1,vcores=7,yarn.io/gpu=0]", "root.c.capacity": "[memory=1,vcores=31,yarn.io/gpu=0]",
			},
		},
		"a quota above the pool lifts no other": {
			"queues: {a: {quota: {cpu: 1000, gpu: 2}}}",
			map[string]string{"root.a.maximum-capacity": "[memory=102400,vcores=40,yarn.io/gpu=2]"},
		},
		"a reserve lowers the others' maximums": {
			"queues: {a: {allocations: {default: {min: {gpu: 2}, reserved: {gpu: 2}}}}, b: {}}",
			map[string]string{"root.b.maximum-capacity": "[memory=76800,vcores=30,yarn.io/gpu=6]"},
		},
		"a user's weight gets a floor under which it counts": {
			"queues: {a: {members: [ann], allocations: {default: {policies: {ann: {weight: 4}}}}}}",
			map[string]string{"root.a.user-settings.ann.weight": "4", "root.a.minimum-user-limit-percent": "1"},
		},
		"no queue at all": {"", map[string]string{"root.queues": "default", "root.default.state": "STOPPED"}},
	} {
		t.Run(name, func(t *testing.T) {
			values := exported(t, planFrom(t, c.plan), domain.SourceFile, "RUNNING")
			assert.Subset(t, values, c.want)
		})
	}
}

func TestManyQueuesTakeAtMostATenthOfTheGuaranteedCores(t *testing.T) {
	plan := "queues:\n  a: {allocations: {default: {min: {gpu: 8}}}}\n"
	for i := range 100 {
		plan += fmt.Sprintf("  q%d: {}\n", i)
	}
	values := exported(t, planFrom(t, plan), domain.SourceFile, "RUNNING")
	assert.Equal(t, "[memory=102300,vcores=36,yarn.io/gpu=8]", values["root.a.capacity"])
}

func TestOnlyALiveClusterFollowsTheNodesThatWork(t *testing.T) {
	plan := planFrom(t, "queues: {a: {allocations: {default: {min: {gpu: 12}}}}, b: {allocations: {default: {min: {gpu: 4}}}}}")
	for source, want := range map[domain.SourceKind]string{domain.SourceFile: "gpu=12]", domain.SourceSimulated: "gpu=6]"} {
		assert.Contains(t, exported(t, plan, source, "RUNNING", "LOST")["root.a.capacity"], want)
	}
}

func TestAUsersLimitHoldsOnlyIfAllTheirQueuesHaveOne(t *testing.T) {
	const limited = "{members: [ann, bob], allocations: {default: {policies: {defaultUser: {maxApplications: 2}}}}}"
	values := exported(t, planFrom(t, "queues: {a: "+limited+", b: "+limited+", c: {members: [bob]}}"), domain.SourceFile, "RUNNING")
	assert.Equal(t, "4", values["user.ann.max-parallel-apps"])
	assert.NotContains(t, values, "user.bob.max-parallel-apps")

	values = exported(t, planFrom(t, "queues: {a: "+limited+", open: {groups: [staff]}}"), domain.SourceFile, "RUNNING")
	assert.NotContains(t, values, "user.ann.max-parallel-apps")
}

func TestSpentBudgets(t *testing.T) {
	for name, c := range map[string]struct {
		user       string
		whenSpent  domain.Consequence
		key, value string
	}{
		"hold a queue":   {"", domain.SpentHold, "root.a.max-parallel-apps", "0"},
		"hold a member":  {"ann", domain.SpentHold, "user.ann.max-parallel-apps", "0"},
		"take a minimum": {"", domain.SpentBorrow, "root.a.capacity", "[memory=1,vcores=1,yarn.io/gpu=0]"},
	} {
		plan := planFrom(t, "queues: {a: {members: [ann], allocations: {default: {min: {gpu: 100%}}}}}")
		q, budget := plan.Queues["a"], domain.Budget{Hours: 1, WhenSpent: c.whenSpent}
		q.Budgets = domain.Budgets{Own: budget, Members: map[string]domain.Budget{"ann": budget}, Spent: map[string]int64{c.user: 1}}
		plan.PutQueue("a", q)
		values := exported(t, plan, domain.SourceFile, "RUNNING")
		assert.Equal(t, c.value, values[c.key], name)
	}
}
