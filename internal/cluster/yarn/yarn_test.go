package yarn

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/textfile"
)

// configuration writes "name=value" as one property to a line, from line 2.
func configuration(entries ...string) textfile.File {
	lines := []string{"<configuration>"}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		lines = append(lines, fmt.Sprintf("<property><name>%s%s</name><value>%s</value></property>", prefix, name, value))
	}
	return textfile.File{Name: "c.xml", Content: []byte(strings.Join(append(lines, "</configuration>"), "\n"))}
}

type machine struct {
	state, label        string
	memory, cores, gpus int
}

func nodeList(machines ...machine) textfile.File {
	var nodes []string
	for i, m := range machines {
		labels := ""
		if m.label != "" {
			labels = `"` + m.label + `"`
		}
		nodes = append(nodes, fmt.Sprintf(`{"id": "h%d:8041", "state": %q, "nodeLabels": [%s], "totalResource": {"memory": %d, "vCores": %d,
			"resourceInformations": {"resourceInformation": [{"name": "yarn.io/gpu", "value": %d, "maximumAllocation": 9223372036854776000}]}}}`,
			i, m.state, labels, m.memory, m.cores, m.gpus))
	}
	return textfile.File{Content: []byte(`{"nodes": {"node": [` + strings.Join(nodes, ",") + `]}}`)}
}

func inventoryOf(t testing.TB, machines ...machine) domain.Inventory {
	inventory, err := Dialect{}.ReadNodes(nodeList(machines...))
	require.NoError(t, err)
	return inventory
}

var (
	plain    = machine{"RUNNING", "", 102400, 40, 8}
	labelled = machine{"RUNNING", "Big_GPU", 204800, 80, 16}
)

func stateOf(plan domain.Plan, inventory domain.Inventory) *domain.State {
	return domain.NewState(domain.Cluster{Source: domain.SourceFile, Scheduler: Dialect{}.Info()}, plan, inventory, nil)
}

// imported also holds the plan to Allot's rules, if there are nodes.
func imported(t *testing.T, inventory domain.Inventory, file textfile.File) cluster.Imported {
	t.Helper()
	result, err := Dialect{}.Import([]textfile.File{file}, inventory)
	require.NoError(t, err)
	if len(inventory.Nodes) > 0 {
		roles := map[string]domain.Role{"ann": domain.RoleUser, "bob": domain.RoleUser}
		require.NoError(t, domain.Check(stateOf(domain.Plan{}, inventory), result.Plan, roles))
	}
	return result
}

func exported(t *testing.T, plan domain.Plan, inventory domain.Inventory) (textfile.File, map[string]string) {
	t.Helper()
	content, err := Dialect{}.Manifests(t.Context(), stateOf(plan, inventory))
	require.NoError(t, err)
	file := textfile.File{Content: content}
	properties, err := readProperties(file)
	require.NoError(t, err)
	values := map[string]string{}
	for _, p := range properties {
		values[strings.TrimPrefix(p.name, prefix)] = p.value
	}
	return file, values
}

func TestRoundTrips(t *testing.T) {
	for name, entries := range map[string][]string{
		"percentages, labels and what Allot does not model": {
			"node-locality-delay=40", "queue-mappings=u:%user:%user", "root.queues=Lab_1,adhoc", "root.acl_administer_queue= ops",
			"root.adhoc.capacity=12.5", "root.adhoc.maximum-capacity=50", "root.adhoc.acl_submit_applications=*",
			"root.adhoc.user-limit-factor=2.5", "root.adhoc.state=STOPPED", "root.adhoc.max-parallel-apps=3",
			"root.Lab_1.capacity=87.5", "root.Lab_1.queues=adhoc,held", "root.Lab_1.accessible-node-labels=*",
			"root.Lab_1.accessible-node-labels.Big_GPU.capacity=100", "root.Lab_1.state=STOPPED",
			"root.Lab_1.adhoc.capacity=70", "root.Lab_1.adhoc.accessible-node-labels.Big_GPU.capacity=100",
			"root.Lab_1.adhoc.acl_submit_applications=ann,bob,svc$ ops,staff", "root.Lab_1.adhoc.priority=5",
			"root.Lab_1.held.capacity=30", "root.Lab_1.held.max-parallel-apps=0", "root.Lab_1.held.accessible-node-labels= ",
			"root.adhoc.accessible-node-labels= ", "root.gone.capacity=5",
		},
		"weights": {"root.queues=a,b,c", "root.a.capacity=1w", "root.b.capacity=2w", "root.c.capacity=0w", "root.b.maximum-capacity=80"},
		"percentages under weights": {
			"root.queues=a,t", "root.a.capacity=1w", "root.t.capacity=3w", "root.t.queues=b,c", "root.t.b.capacity=25", "root.t.c.capacity=75",
		},
		"amounts": {
			"root.queues=a,t", "root.a.capacity=[memory=1024,vcores=2,yarn.io/gpu=0]", "root.a.maximum-capacity=[memory=4096,vcores=8,yarn.io/gpu=0]",
			"root.t.capacity=[memory=2048,vcores=4,yarn.io/gpu=6]", "root.t.queues=b", "root.t.b.capacity=[memory=2048,vcores=4,yarn.io/gpu=2]",
		},
		"cards under another name": {"root.queues=a", "root.a.capacity=[memory=1024,vcores=2,gpu=1]"},
		"a queue without the default partition": {
			"root.queues=a,b", "root.a.capacity=100", "root.b.capacity=0", "root.b.maximum-capacity=0",
			"root.a.accessible-node-labels= ", "root.b.accessible-node-labels=Big_GPU", "root.b.accessible-node-labels.Big_GPU.capacity=100",
		},
	} {
		for nodes, inventory := range map[string]domain.Inventory{"with nodes": inventoryOf(t, plain, labelled), "without": {}} {
			if nodes == "without" && strings.Contains(entries[1], "[") {
				continue // amounts need the nodes
			}
			t.Run(name+" "+nodes, func(t *testing.T) {
				first := imported(t, inventory, configuration(entries...)).Plan
				file, values := exported(t, first, inventory)
				for _, entry := range entries {
					key, want, _ := strings.Cut(entry, "=")
					assert.Equal(t, want, values[key], key)
				}
				second := imported(t, inventory, file).Plan
				first.Unmodelled, second.Unmodelled = nil, nil // which gains the defaults that the export spelt out
				assert.Empty(t, domain.Differences(first, second))
			})
		}
	}
}

func TestImportListsWhatItDoesNotModel(t *testing.T) {
	result := imported(t, inventoryOf(t, plain), configuration(
		"resource-calculator="+dominantCalculator, "root.acl_submit_applications= ", "root.acl_administer_queue= ",
		"root.queues=My_Queue", "root.My_Queue.user-limit-factor=1", "root.My_Queue.user-limit-factor=2",
		"root.My_Queue.capacity=[memory=1Gi,vcores=1]", "root.My_Queue.maximum-capacity=[memory=2G,vcores=2]",
		"root.My_Queue.acl_submit_applications=ann,svc$ staff"))
	var losses []string
	for _, loss := range result.Losses {
		losses = append(losses, loss.String())
	}
	assert.Equal(t, []string{
		"c.xml, line 2: resource-calculator: " + keptAsItIs,
		"c.xml, line 3: root.acl_submit_applications: " + keptAsItIs,
		"c.xml, line 4: root.acl_administer_queue: " + keptAsItIs,
		"c.xml, line 5: root.My_Queue: It is queue `my-queue` in Allot, and keeps its name in YARN.",
		"c.xml, line 6: root.My_Queue.user-limit-factor: It is set again at line 7, and the later value counts.",
		"c.xml, line 7: root.My_Queue.user-limit-factor: " + keptAsItIs,
		"c.xml, line 9: root.My_Queue.maximum-capacity: It leaves out `yarn.io/gpu`, which YARN takes as a maximum of 0. So does the import.",
		"c.xml, line 10: root.My_Queue.acl_submit_applications: These cannot be members, and stay on the list in YARN: `svc$`.",
	}, losses)
	queue := result.Plan.Queues["my-queue"]
	assert.Equal(t, []string{"ann"}, queue.Members)
	assert.Equal(t, []string{"staff"}, queue.Groups)
	assert.Equal(t, domain.Shares{domain.Memory: {Amount: 1907 * domain.MiB}, domain.CPU: {Amount: 2000}, domain.GPU: {}}, queue.Allocations["default"].Max)
}

func TestFractionsAreScaledOrRounded(t *testing.T) {
	plan := imported(t, inventoryOf(t, plain), configuration("root.queues=a,t", "root.a.capacity=0.5w", "root.t.capacity=1.5w",
		"root.t.queues=x,y,z", "root.t.x.capacity=33.333", "root.t.y.capacity=33.333", "root.t.z.capacity=33.333")).Plan
	_, values := exported(t, plan, inventoryOf(t, plain))
	assert.Subset(t, values, map[string]string{"root.a.capacity": "5w", "root.t.capacity": "15w", "root.t.x.capacity": "33.34", "root.t.z.capacity": "33.33"})
	assert.EqualValues(t, 2, stateOf(plan, inventoryOf(t, plain)).Capacity.Allotment("default", domain.QueueHolder("a")).Figures.Of(domain.GPU).Guaranteed)
}

// The figures are those of Hadoop's TestAbsoluteResourceConfiguration: two nodes of 125 GiB and 20 vCores, and then one.
// Its queues have no GPUs, so these get a card for each vCore, which Hadoop scales by the same rule.
func TestEffectiveCapacityIsHadoops(t *testing.T) {
	vector := func(gib, cores int) string {
		return fmt.Sprintf("[memory=%d,vcores=%d,yarn.io/gpu=%[2]d]", gib*1024, cores)
	}
	up := machine{"RUNNING", "", 125 * 1024, 20, 20}
	lost := up
	lost.state = "LOST"
	plan := imported(t, inventoryOf(t, up, up), configuration("root.queues=queueA,queueB,queueC,queueD",
		"root.queueA.capacity="+vector(100, 10), "root.queueA.maximum-capacity="+vector(200, 30),
		"root.queueB.capacity="+vector(50, 10), "root.queueB.maximum-capacity="+vector(150, 30),
		"root.queueC.capacity="+vector(25, 5), "root.queueC.maximum-capacity="+vector(150, 20),
		"root.queueD.capacity="+vector(25, 5), "root.queueD.maximum-capacity="+vector(150, 20))).Plan

	type figures struct{ minMB, minCores, maxMB, maxCores domain.Amount }
	check := func(inventory domain.Inventory, want map[string]figures, roundedDown domain.Amount) {
		capacity := stateOf(plan, inventory).Capacity
		for queue, w := range want {
			got := capacity.Allotment("default", domain.QueueHolder(queue)).Figures
			memory, cpu, gpu := got.Of(domain.Memory), got.Of(domain.CPU), got.Of(domain.GPU)
			assert.Equal(t, w, figures{memory.Guaranteed / domain.MiB, cpu.Guaranteed / domain.Core, memory.Reachable / domain.MiB, cpu.Reachable / domain.Core}, queue)
			assert.Equal(t, w.maxCores, gpu.Reachable, queue)
			assert.Equal(t, w.minCores+map[bool]domain.Amount{true: roundedDown}[w.minCores == 6], gpu.Guaranteed, queue)
		}
	}
	check(inventoryOf(t, up, up), map[string]figures{
		"queuea": {102400, 10, 204800, 30}, "queueb": {51200, 10, 153600, 30}, "queuec": {25600, 5, 153600, 20},
	}, 0)
	// Hadoop rounds 6⅔ cards down and guarantees 18 of 20. Allot's shares add up, so the two largest remainders get a card more.
	check(inventoryOf(t, up, lost), map[string]figures{
		"queuea": {64000, 6, 128000, 20}, "queueb": {32000, 6, 128000, 20}, "queuec": {16000, 3, 128000, 20},
	}, 1)
}

func planOf(edit func(domain.Plan, *domain.Queue)) domain.Plan {
	plan, queue := domain.Plan{}.Clone(), domain.NewQueue()
	queue.Quota, queue.Allocations = domain.Limits{}, domain.Allocations{"default": {}}
	edit(plan, &queue)
	plan.PutQueue("a", queue)
	return plan
}

func TestExport(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(domain.Plan, *domain.Queue)
		want map[string]string
	}{
		"only members get in": {
			func(_ domain.Plan, q *domain.Queue) { q.Members = []string{"bob", "ann"} },
			map[string]string{
				"root.a.acl_submit_applications": "ann,bob", "root.acl_submit_applications": " ", "root.acl_administer_queue": " ",
				"root.a.capacity": "1w", "root.a.user-limit-factor": anyMultiple, "resource-calculator": dominantCalculator,
			},
		},
		"no GPUs, and no limit on the rest": {
			func(_ domain.Plan, q *domain.Queue) { q.Quota[domain.GPU] = domain.LimitOf(0) },
			map[string]string{"root.a.maximum-capacity": "[memory=102400,vcores=40,yarn.io/gpu=0]"},
		},
		"no memory is not no limit": {
			func(_ domain.Plan, q *domain.Queue) { q.Quota[domain.Memory] = domain.LimitOf(0) },
			map[string]string{"root.a.maximum-capacity": "[memory=1,vcores=40,yarn.io/gpu=8]"},
		},
		"a GPU minimum brings CPU and memory": {
			func(_ domain.Plan, q *domain.Queue) {
				q.Allocations["default"] = domain.Allocation{Min: domain.Shares{domain.GPU: {Amount: 2}}}
			},
			map[string]string{"root.a.capacity": "[memory=25600,vcores=10,yarn.io/gpu=2]"},
		},
		"a percentage of GPUs alone limits nothing else": {
			func(_ domain.Plan, q *domain.Queue) {
				q.Allocations["default"] = domain.Allocation{Max: domain.Shares{domain.GPU: {Percent: 50_00}}}
			},
			map[string]string{"root.a.maximum-capacity": "[memory=102400,vcores=40,yarn.io/gpu=4]"},
		},
		"a quota is split over pools": {
			func(p domain.Plan, q *domain.Queue) {
				p.PutPool("big", domain.Pool{Selector: PartitionLabel + "=Big_GPU"})
				q.Quota[domain.GPU], q.Allocations["big"], q.PoolOrder = domain.LimitOf(6), domain.Allocation{}, []string{"big"}
			},
			map[string]string{
				"root.a.maximum-capacity":                                "[memory=102400,vcores=40,yarn.io/gpu=2]",
				"root.a.accessible-node-labels.Big_GPU.maximum-capacity": "[memory=204800,vcores=80,yarn.io/gpu=4]",
				"root.a.default-node-label-expression":                   "Big_GPU",
				"root.accessible-node-labels.Big_GPU.capacity":           "100",
			},
		},
		"an empty tenant is no queue, and a twin gets a name of its own": {
			func(p domain.Plan, _ *domain.Queue) {
				p.PutTenant("empty", domain.Tenant{Parent: "root"})
				p.PutTenant("a", domain.Tenant{Parent: "root"})
				p.PutQueue("b", domain.Queue{Tenant: "a"})
			},
			map[string]string{"root.queues": "a,a_queue", "root.a.b.maximum-capacity": "0"},
		},
		"kept text stays text": {
			func(p domain.Plan, _ *domain.Queue) {
				p.Unmodelled[Kind] = domain.Unmodelled{"queue/a/x": "</value><b>&"}
			},
			map[string]string{"root.a.x": "</value><b>&"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			plan, machines := planOf(c.edit), []machine{plain}
			if len(plan.Pools) > 0 {
				machines = append(machines, labelled)
			}
			_, values := exported(t, plan, inventoryOf(t, machines...))
			assert.Subset(t, values, c.want)
		})
	}
}

func TestALifetimeIsAMaxRunTime(t *testing.T) {
	inventory := inventoryOf(t, plain)
	plan := imported(t, inventory, configuration("root.queues=a", "root.a.capacity=100",
		"root.a.maximum-application-lifetime=7200", "root.a.default-application-lifetime=3600")).Plan
	queue := plan.Queues["a"]
	require.Equal(t, 2*domain.Hour, queue.MaxRunTime)
	queue.MaxRunTime = domain.Minute
	plan.Queues["a"] = queue
	_, properties := exported(t, plan, inventory)
	assert.Equal(t, "60", properties["root.a.maximum-application-lifetime"])
	assert.Equal(t, "60", properties["root.a.default-application-lifetime"], "YARN refuses a default above the maximum")
}

func TestExportWithoutNodesInventsNoLimit(t *testing.T) {
	plan := planOf(func(_ domain.Plan, q *domain.Queue) { q.Quota[domain.GPU] = domain.LimitOf(4) })
	_, err := Dialect{}.Manifests(t.Context(), stateOf(plan, domain.Inventory{}))
	require.ErrorContains(t, err, "Give the cluster's nodes")
}

func TestRefusals(t *testing.T) {
	for want, file := range map[string]textfile.File{
		"line 3: `yarn.scheduler.capacity.root.a.capacity` must be a percentage": configuration("root.queues=a", "root.a.capacity=12,5"),
		"add up to 90, not 100":                  configuration("root.queues=a,b", "root.a.capacity=40", "root.b.capacity=50"),
		"is a weight, but its sibling's at line": configuration("root.queues=a,b", "root.a.capacity=40", "root.b.capacity=5w"),
		"has `vcores=50%`":                       configuration("root.queues=a", "root.a.capacity=[memory=1,vcores=50%]"),
		"has `memory=12XB`":                      configuration("root.queues=a", "root.a.capacity=[memory=12XB]"),
		"more memory than Allot can count":       configuration("root.queues=a", "root.a.capacity=[memory=999999999999Ti]"),
		"names the queue `a` twice":              configuration("root.queues=a,a"),
		"must be `RUNNING` or `STOPPED`":         configuration("root.queues=a", "root.a.state=PAUSED"),
		"must be a whole number":                 configuration("root.queues=a", "root.a.max-parallel-apps=ten"),
		"has no queues":                          configuration("node-locality-delay=1"),
		"Line 2: The file is not valid XML":      {Content: []byte("<configuration>\n<property></configuration>")},
		"Line 2: Allot reads only `<property>`":  {Content: []byte("<configuration>\n<xi:include href='x'/></configuration>")},
		"does not start with `<configuration>`":  {Content: []byte("queues: []")},
	} {
		_, err := Dialect{}.Import([]textfile.File{file}, domain.Inventory{})
		assert.ErrorContains(t, err, want)
	}
}

func TestReadNodes(t *testing.T) {
	inventory := inventoryOf(t, labelled, machine{"UNHEALTHY", "", 1024, 1, 2}, machine{"DECOMMISSIONING", "", 1024, 1, 1}, machine{"SHUTDOWN", "", 1024, 1, 4})
	totals := domain.Total(inventory.Nodes)
	assert.EqualValues(t, 19, totals.Installed[domain.GPU])
	assert.Equal(t, domain.Amounts{domain.GPU: 16, domain.CPU: 80 * domain.Core, domain.Memory: 200 * domain.GiB}, totals.Schedulable)
	assert.Equal(t, "Big_GPU", inventory.Nodes[0].Labels[PartitionLabel])
	assert.Equal(t, "Not ready: UNHEALTHY", inventory.Nodes[1].Why())

	old, err := Dialect{}.ReadNodes(textfile.File{Content: []byte(`{"nodes": {"node": [{"id": "h:1", "state": "RUNNING",
		"usedMemoryMB": 1024, "availMemoryMB": 3072, "usedVirtualCores": 1, "availableVirtualCores": 7}]}}`)})
	require.NoError(t, err)
	assert.Equal(t, domain.Amounts{domain.CPU: 8 * domain.Core, domain.Memory: 4 * domain.GiB}, old.Nodes[0].Installed)

	for content, want := range map[string]string{
		"<nodes/>": "Line 1: The file is not valid JSON", `{"nodes": null}`: "lists no nodes", "{\n\"nodes\": 3}": "Line 2: The value of `nodes` has the wrong type",
		`{"nodes": {"node": [{"id": "a", "state": "NEW"}, {"id": "a", "state": "NEW"}]}}`:                        "`a` twice",
		`{"nodes": {"node": [{"id": "a", "state": "RUNNING", "totalResource": {"memory": null, "vCores": 8}}]}}`: "`a` has only one of `memory` and `vCores`",
	} {
		_, err := Dialect{}.ReadNodes(textfile.File{Content: []byte(content)})
		assert.ErrorContains(t, err, want)
	}
}

func FuzzImport(f *testing.F) {
	f.Add(configuration("root.queues=a,t", "root.a.capacity=1.5w", "root.t.capacity=3w", "root.t.queues=b", "root.t.b.capacity=100",
		"root.t.accessible-node-labels=x", "root.t.accessible-node-labels.x.maximum-capacity=-1").Content)
	f.Add(configuration("root.queues=a", "root.a.capacity=[memory=1Gi,vcores=1,gpu=1]", "root.a.acl_submit_applications=ann g").Content)
	inventory := inventoryOf(f, plain)
	f.Fuzz(func(t *testing.T, content []byte) {
		if result, err := (Dialect{}).Import([]textfile.File{{Content: content}}, inventory); err == nil {
			exported(t, result.Plan, inventory)
		}
	})
}

func FuzzReadNodes(f *testing.F) {
	f.Add(nodeList(plain, labelled).Content)
	f.Fuzz(func(t *testing.T, content []byte) {
		inventory, _ := Dialect{}.ReadNodes(textfile.File{Content: content})
		for r, amount := range domain.Total(inventory.Nodes).Installed {
			require.Positive(t, amount, r)
		}
	})
}

func TestAStoppedParentStopsItsQueuesUntilOneIsOpened(t *testing.T) {
	inventory := inventoryOf(t, plain)
	plan := imported(t, inventory, configuration("root.queues=p", "root.p.capacity=100", "root.p.state=STOPPED", "root.p.queues=a", "root.p.a.capacity=100")).Plan
	_, values := exported(t, plan, inventory)
	assert.Equal(t, []string{"STOPPED", "STOPPED"}, []string{values["root.p.state"], values["root.p.a.state"]})

	opened := plan.Queues["a"]
	opened.State = domain.QueueOpen
	plan.PutQueue("a", opened)
	_, values = exported(t, plan, inventory)
	assert.Equal(t, []string{"RUNNING", "RUNNING"}, []string{values["root.p.state"], values["root.p.a.state"]})
}

func TestAThirdResourceBringsTheCalculatorThatCountsIt(t *testing.T) {
	withoutGPUs := inventoryOf(t, machine{"RUNNING", "", 1024, 4, 0})
	plan := imported(t, withoutGPUs, configuration("root.queues=a", "root.a.capacity=100")).Plan
	_, values := exported(t, plan, withoutGPUs)
	assert.NotContains(t, values, "resource-calculator", "yarn-site.xml may set it")

	_, values = exported(t, plan, inventoryOf(t, plain))
	assert.Equal(t, dominantCalculator, values["resource-calculator"])
}

func TestMinimumsThatCannotHoldAreLoweredAndListed(t *testing.T) {
	result := imported(t, inventoryOf(t, plain, plain), configuration(
		"root.queues=a,b", "root.a.capacity=[memory=1024,vcores=1,yarn.io/gpu=24]", "root.b.capacity=[memory=1024,vcores=1,yarn.io/gpu=8]"))
	assert.Equal(t, domain.Amount(12), result.Plan.Queues["a"].Allocations[domain.DefaultPool].Min[domain.GPU].Amount)
	assert.Contains(t, fmt.Sprint(result.Losses), "GPU from 24 to 12")

	result = imported(t, inventoryOf(t, plain), configuration(
		"root.queues=p,b", "root.b.capacity=100", "root.p.maximum-capacity=0", "root.p.queues=a", "root.p.a.capacity=100"))
	assert.Contains(t, fmt.Sprint(result.Losses), "root.p.a.capacity: A maximum of 0")
}

func TestANodeNeedsAKnownState(t *testing.T) {
	_, err := Dialect{}.ReadNodes(nodeList(machine{state: "running fine"}))
	assert.ErrorContains(t, err, "`h0:8041` has no `state`")
}

// A user is held to the capacity by parts of the whole cluster, of which one card is an eighth, and 40 vCores a tenth.
func TestAShareByWeightLeavesNoCardOfAGPUPartitionIdle(t *testing.T) {
	inventory, err := Dialect{}.ReadNodes(nodeList(machine{"RUNNING", "", 8000, 40, 8}, machine{"RUNNING", "plain", 72000, 360, 0}))
	require.NoError(t, err)
	plan, queue := domain.Plan{}.Clone(), domain.NewQueue()
	queue.Quota[domain.GPU], queue.Allocations = domain.LimitOf(8), domain.Allocations{domain.DefaultPool: {}}
	plan.Queues["a"] = queue
	plan.PutPool("plain", domain.Pool{Selector: PartitionLabel + "=plain"})
	written, err := planProperties(domain.NewState(domain.Cluster{Source: domain.SourceFile}, plan, inventory, nil))
	require.NoError(t, err)
	assert.Equal(t, "[memory=1000,vcores=5,yarn.io/gpu=0]", written[prefix+"root.a.capacity"])
}
