package yunikorn

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
)

const adminsFile = `# Ask the platform team.
partitions:
  - name: default
    placementrules:
      - name: provided # first
      - {name: tag, value: namespace, create: true}
    settingoftomorrow: 1
    queues:
      - name: root
        queues:
          - name: Spark
            submitacl: ' analysts'
            resources:
              max: {vcore: 100, nvidia.com/gpu: 0}
`

func planOfA(edits ...func(*domain.Queue)) *domain.State {
	return newState(domain.Plan{Tenants: team(domain.Allocation{}), Queues: queues{"a": leaf(domain.Allocation{Max: gpus(6)}, edits...)}})
}

func TestMergeLeavesTheRestAsItWas(t *testing.T) {
	file, first := merged(t, adminsFile, planOfA(), nil)
	assert.True(t, strings.HasPrefix(file, adminsFile), file)
	assert.Empty(t, first.drifts)

	again, second := merged(t, file, planOfA(), first.paths)
	assert.Equal(t, file, again)
	assert.Empty(t, second.drifts)

	emptied, _ := merged(t, file, newState(domain.Plan{}), first.paths)
	assert.Equal(t, adminsFile, emptied)
}

func TestCommentsAroundTheDocumentStay(t *testing.T) {
	file, _ := merged(t, "# Licence\n\n"+adminsFile+"\n# The end\n", planOfA(), nil)
	assert.Regexp(t, `(?s)^# Licence\n.*# Ask the platform team.*# The end\n$`, file)
}

func TestAMovedQueueKeepsWhatTheAdminAdded(t *testing.T) {
	file, first := merged(t, adminsFile, planOfA(), nil)
	file = strings.Replace(file, "submitacl: ann,bob", "submitacl: ann,bob,system:serviceaccount:ci:runner ops\n            adminacl: carol", 1)
	file, second := merged(t, file, planOfA(underTeam, func(q *domain.Queue) { q.Members = []string{"bob"} }), first.paths)
	assert.NotContains(t, byPath(t, file), "root.a")
	assert.YAMLEq(t, `{submitacl: "bob,system:serviceaccount:ci:runner ops", adminacl: carol, resources: {max: {nvidia.com/gpu: 6}}}`, entryOf(t, file, "root.team.a"))
	assert.Empty(t, second.drifts, "a change of plan is no drift")
}

func TestDriftIsRepairedAndReported(t *testing.T) {
	file, first := merged(t, adminsFile, planOfA(), nil)
	for change, edit := range map[string]func(placed){
		"max changed":                func(p placed) { set(p.Node, newPlain("60"), "resources", keyMax, nvidiaGPU) },
		"submitacl changed":          func(p placed) { set(p.Node, newString(wildcard), keySubmitACL) },
		"deleted":                    func(p placed) { p.parent.remove(p.queue) },
		"Allot's marks were removed": func(p placed) { p.unmark() },
	} {
		c := parsed(t, file)
		for p := range c.all() {
			if p.path == "root.a" {
				edit(p)
			}
		}
		edited, err := render(c.document)
		require.NoError(t, err)
		repaired, result := merged(t, edited, planOfA(), first.paths)
		assert.Equal(t, []domain.Drift{{Object: "Queue root.a", Queue: "a", Change: change}}, result.drifts)
		assert.YAMLEq(t, entryOf(t, file, "root.a"), entryOf(t, repaired, "root.a"), change)
	}
}

func TestAnothersQueueIsNotTaken(t *testing.T) {
	state := newState(domain.Plan{Queues: queues{"spark": leaf(domain.Allocation{}), "a": leaf(domain.Allocation{})}})
	file, result := merged(t, adminsFile, state, nil)
	assert.Equal(t, []string{"spark"}, domain.SortedNames(result.failed))
	assert.Contains(t, result.failed["spark"], "not Allot's")
	assert.Equal(t, entryOf(t, adminsFile, "root.spark"), entryOf(t, file, "root.spark"))

	other := *state
	other.Cluster.Name = "other"
	unchanged, result := merged(t, file, &other, nil)
	assert.Equal(t, file, unchanged)
	assert.Contains(t, result.failed["a"], "a cluster named `lab`")
}

func TestUninstallKeepsImportedQueues(t *testing.T) {
	original := rootWith(`{name: Old, submitacl: ann, maxapplications: 4}`)
	plan, _ := mustImport(t, original)
	plan.PutQueue("new", leaf(domain.Allocation{}))
	file, result := merged(t, original, newState(plan), nil)
	require.Empty(t, result.failed)
	require.Contains(t, byPath(t, file), "root.new")

	c := parsed(t, file)
	uninstall(c, "lab")
	left, err := render(c.document)
	require.NoError(t, err)
	assert.YAMLEq(t, original, left)
}

func TestAnEditReachesNoOtherUserOfAnAnchor(t *testing.T) {
	original := rootWith(`{name: a, resources: &r {max: {vcore: 4}}}`, `{name: b, resources: *r}`)
	plan, _ := mustImport(t, original)
	plan.Queues["a"].Quota[domain.CPU] = domain.LimitOf(9 * domain.Core)
	file, _ := merged(t, original, newState(plan), nil)
	assert.YAMLEq(t, `resources: {max: {vcore: 9}}`, entryOf(t, file, "root.a"))
	assert.YAMLEq(t, `resources: {max: {vcore: 4}}`, entryOf(t, file, "root.b"))
}

func TestWarnings(t *testing.T) {
	warned := func(file string, state *domain.State) string {
		file, result := merged(t, file, state, nil)
		return strings.Join(warnings(parsed(t, file), state, result.paths, activity{}), "\n")
	}
	assert.Empty(t, warned(adminsFile, planOfA()))
	assert.Contains(t, warned(builtInConfig, planOfA()), "An ACL on `root` lets everyone submit")
	assert.Contains(t, warned(builtInConfig, planOfA()), warnPlacement)
	assert.Equal(t, warnPreemption, warned("partitions: [{preemption: {enabled: false}}]", planOfA()))
	assert.Equal(t, warnAmbiguous, warned(adminsFile, newState(planOfA().Plan, slicedNode(nvidiaGPU))))
	assert.Contains(t, warned(adminsFile, planOfA(func(q *domain.Queue) { q.Members = []string{"007"} })), "`007` cannot submit")
	stray := domain.Job{Queue: "a", Started: someTime, Charged: map[string]domain.Amounts{"east": {domain.GPU: 1}}}
	assert.Contains(t, warned(adminsFile, withEast(planOfA().Plan).WithJobs([]domain.Job{stray})), "Jobs of `a` run outside")
}

func TestAPodsPriorityCountsOnlyWithinItsQueue(t *testing.T) {
	file, _ := merged(t, adminsFile, planOfA(underTeam), nil)
	policies := map[string]string{}
	for p := range parsed(t, file).all() {
		policies[p.path] = p.property("priority.policy")
	}
	assert.Equal(t, map[string]string{"root": "", "root.spark": "", "root.team": "", "root.team.a": "fence"}, policies)
}

func TestAQueueDoesNotInheritAnotherOrder(t *testing.T) {
	file, _ := merged(t, "partitions: [{queues: [{name: root, properties: {application.sort.policy: fair}}]}]", planOfA(), nil)
	queues := byPath(t, file)
	assert.Equal(t, "fair", queues["root"].property("application.sort.policy"))
	assert.Equal(t, "fifo", queues["root.a"].property("application.sort.policy"))
}
