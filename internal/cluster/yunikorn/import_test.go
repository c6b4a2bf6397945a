package yunikorn

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

const fullFile = `partitions:
  - name: default
    placementrules: [{name: provided}, {name: tag, value: namespace, create: true}]
    nodesortpolicy: {type: binpacking}
    queues:
      - name: root
        adminacl: " admins"
        queues:
          - name: Research_Lab
            maxapplications: 20
            resources: {guaranteed: {nvidia.com/gpu: 8}, max: {nvidia.com/gpu: 12}}
            childtemplate: {maxapplications: 2}
            queues:
              - name: vision
                submitacl: ann,bob interns
                maxapplications: 10
                properties: {priority.offset: "5", application.sort.policy: fair}
                resources: {guaranteed: {nvidia.com/gpu: 4, vcore: 2500m}, max: {nvidia.com/gpu: 6, memory: 64Gi}}
                limits:
                  - {limit: interns, groups: [interns], maxapplications: 1}
                  - {users: [ann], maxresources: {nvidia.com/gpu: 2}, maxapplications: 3}
                  - {users: ["*"], maxresources: {vcore: 8}}
          - {name: no-gpus, submitacl: "*", resources: {max: {nvidia.com/gpu: 0, vcore: 10}}}
          - {name: any-gpus, resources: {max: {vcore: 10}}}
`

func TestImport(t *testing.T) {
	plan, losses := mustImport(t, fullFile)
	lab, vision := plan.Tenants["research-lab"], plan.Queues["vision"]
	assert.Equal(t, domain.LimitOf(20), lab.MaxApplications)
	assert.Equal(t, gpus(12), lab.Allocations[domain.DefaultPool].Max)
	assert.Equal(t, "research-lab", vision.Tenant)
	assert.Equal(t, []string{"ann", "bob"}, vision.Members)
	assert.Equal(t, []string{"interns"}, vision.Groups)
	assert.Equal(t, 5, vision.Priority)
	assert.Equal(t, domain.LimitOf(64*domain.GiB), vision.Quota[domain.Memory])
	allocation := vision.Allocations[domain.DefaultPool]
	assert.Equal(t, domain.Shares{domain.GPU: {Amount: 4}, domain.CPU: {Amount: 2500}}, allocation.Min)
	assert.Equal(t, policies{
		"ann":              {Weight: 1, Max: domain.Limits{domain.GPU: domain.LimitOf(2)}, MaxApplications: domain.LimitOf(3)},
		domain.DefaultUser: {Weight: 1, Max: domain.Limits{domain.CPU: domain.LimitOf(8 * domain.Core)}},
	}, allocation.Policies)
	assert.Equal(t, domain.LimitOf(0), plan.Queues["no-gpus"].Quota[domain.GPU])
	assert.Equal(t, domain.Limit{}, plan.Queues["any-gpus"].Quota[domain.GPU])

	for line, word := range map[int]string{
		3: "placementrules", 4: "nodesortpolicy", 7: "adminacl", 9: "Named `research-lab`", 12: "childtemplate",
		17: "application.sort.policy", 19: "on groups", 23: "everyone",
	} {
		assert.Regexp(t, fmt.Sprintf(`(?m)^%s.*%s`, textfile.At("in.yaml", line), word), losses)
	}
}

func TestRoundTrip(t *testing.T) {
	plan, _ := mustImport(t, fullFile)
	inPlace, result := merged(t, fullFile, newState(plan), nil)
	require.Empty(t, result.failed)
	for _, file := range []string{exported(t, newState(plan)), inPlace} {
		for _, path := range []string{"root", "root.research_lab.vision", "root.no-gpus", "root.any-gpus"} {
			assert.YAMLEq(t, entryOf(t, fullFile, path), entryOf(t, file, path), path)
		}
		assert.Contains(t, file, "placementrules: [{name: provided}, {name: tag, value: namespace, create: true}]")
		assert.Contains(t, file, "name: Research_Lab")
		assert.Contains(t, file, "childtemplate: {maxapplications: 2}")

		again, _ := mustImport(t, file)
		assert.Equal(t, plan.Queues, again.Queues)
		assert.Equal(t, plan.Tenants, again.Tenants)
	}
}

func TestALoneZeroAndAHoldSurviveARoundTrip(t *testing.T) {
	plan, losses := mustImport(t, rootWith(`{name: a, resources: {max: {nvidia.com/gpu: 0}}}`, `{name: b}`))
	assert.Contains(t, losses, "YuniKorn ignores a `max` whose values are all zero")
	held := plan.Queues["b"]
	held.State = domain.QueueHeld
	plan.PutQueue("b", held)

	again, losses := mustImport(t, exported(t, newState(plan)))
	assert.Empty(t, losses)
	assert.Equal(t, plan.Queues["a"], again.Queues["a"])
	assert.Equal(t, domain.LimitOf(0), again.Queues["a"].Quota[domain.GPU])
	assert.Equal(t, domain.QueueHeld, again.Queues["b"].State)
}

// A cluster that autoscales is promised more than it has at the moment.
func TestImportLowersGuaranteesToTheNodes(t *testing.T) {
	plan, losses := mustImport(t, rootWith(
		`{name: a, resources: {guaranteed: {vcore: 500}}}`,
		`{name: t, queues: [{name: b, resources: {guaranteed: {vcore: 300, nvidia.com/gpu: 4}}}]}`))
	assert.Equal(t, domain.Shares{domain.CPU: {Amount: 100 * domain.Core}}, plan.Queues["a"].Allocations[domain.DefaultPool].Min)
	assert.Equal(t, domain.Shares{domain.CPU: {Amount: 60 * domain.Core}, domain.GPU: {Amount: 4}}, plan.Queues["b"].Allocations[domain.DefaultPool].Min)
	assert.Regexp(t, "line 5: Queue `root.a`: .* CPU from 500 cores to 100 cores", losses)
}

func TestImportListsWhatALimitLoses(t *testing.T) {
	_, losses := mustImport(t, rootWith(`{name: a, submitacl: ann, limits: [{limit: until May, users: [ann], maxapplications: 1}]}`))
	assert.Contains(t, losses, "The description `until May` is left out")
}

func TestEqualNamesInTwoParents(t *testing.T) {
	plan, _ := mustImport(t, rootWith(`{name: x, queues: [{name: dev}]}`, `{name: y, queues: [{name: dev}]}`))
	assert.Equal(t, []string{"dev", "y-dev"}, domain.SortedNames(plan.Queues))
	assert.Equal(t, "root.y.dev", newTree(plan).pathOf("y-dev"))
}

func TestImportReadsEveryFormOfFile(t *testing.T) {
	bare := rootWith(`{name: a, maxapplications: 3}`)
	block := "queues.yaml: |\n    " + strings.ReplaceAll(bare, "\n", "\n    ") + "\n"
	configMap := func(name string) string { return "kind: ConfigMap\nmetadata: {name: " + name + "}\ndata:\n  " }
	want, _ := mustImport(t, bare)
	for name, file := range map[string]string{
		"a ConfigMap":         configMap(ConfigMapName) + block,
		"a list, as JSON":     fmt.Sprintf(`{"kind": "List", "items": [{"kind": "ConfigMap", "data": {"queues.yaml": %q}}]}`, bare),
		"Helm values":         "yunikornDefaults:\n  " + block,
		"beside the defaults": configMap(defaultsName) + "queues.yaml: 'partitions: []'\n---\n" + configMap(ConfigMapName) + block,
		"saved on Windows":    "\ufeff" + strings.ReplaceAll(bare, "\n", "\r\n"),
		"without its root":    "partitions: [{queues: [{name: a, maxapplications: 3}]}]",
	} {
		plan, _ := mustImport(t, file)
		assert.Equal(t, want.Queues, plan.Queues, name)
	}
}

func TestImportRefusesBadFiles(t *testing.T) {
	maximum := func(entries string) string { return rootWith(`{name: a, resources: {max: {` + entries + `}}}`) }
	for _, test := range []struct {
		file  string
		line  int
		cause string
	}{
		{"a: 1", 0, "no queue configuration"},
		{"partitions:\n- a: [\n", 2, "not valid YAML"},
		{"partitions: [{name: gpu}]", 1, "no partition named `default`"},
		{rootWith(`{name: a}`, `{name: A}`), 6, "two queues named"},
		{rootWith(`{name: a.b}`), 5, "needs a `name`"},
		{rootWith(`{name: a, maxApplications: 3}`), 5, "no setting `maxApplications`"},
		{rootWith(`{name: a, maxapplications: -1}`), 5, "whole number"},
		{rootWith(`{name: a, submitacl: "ann, bob ops"}`), 5, "one space only"},
		{rootWith(`{name: a, limits: [{users: [ann]}, {users: [ann]}]}`), 5, "two limits"},
		{maximum("vcore: 1.5"), 5, "not a quantity"},
		{maximum("memory: 9000Ei"), 5, "too large"},
		{maximum("cpu: 4"), 5, "CPU is `vcore`"},
		{maximum("vcore: 1, vcore: 2"), 5, "set twice"},
		{rootWith(`{name: a, resources: {max: {vcore: 1}, guaranteed: {vcore: 2}}}`), 5, "guaranteed more"},
		{rootWith(`{name: t, resources: {max: {vcore: 1}}, queues: [{name: a, resources: {max: {vcore: 2}}}]}`), 5, "above that of a queue over it"},
		{"kind: ConfigMap\ndata:\n  queues.yaml: |\n    partitions:\n    - queues: 3\n", 5, "must be a list"},
		{"kind: ConfigMap\nbinaryData: {queues.yaml.gz: H4sI}", 2, "compressed"},
		{rootWith("{name: a}") + "---\n" + rootWith("{name: b}"), 7, "second queue configuration"},
	} {
		_, err := importText(test.file)
		var refusal *textfile.Error
		require.ErrorAs(t, err, &refusal, test.file)
		assert.ErrorContains(t, err, test.cause)
		assert.Equal(t, test.line, refusal.Line, test.cause)
	}
}

// Whatever is imported can be saved, and written back over the file and in place of it.
func FuzzImport(f *testing.F) {
	f.Add(fullFile)
	f.Add(exported(f, planOfA(func(q *domain.Queue) { q.State = domain.QueueHeld })))
	f.Add(rootWith(`&a {name: a, parent: true, resources: {guaranteed: {memory: 1G, pods: 3}}}`, `{<<: *a, name: b, parent: false}`))
	f.Fuzz(func(t *testing.T, text string) {
		imported, err := importText(text)
		if err != nil {
			require.ErrorAs(t, err, new(*textfile.Error))
			return
		}
		require.NoError(t, checkRules(imported.Plan))
		state := newState(imported.Plan)
		file := exported(t, state)
		again, _ := merged(t, file, state, nil)
		require.YAMLEq(t, file, again)
	})
}
