package convert

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kueue"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/cluster/slurm"
	"github.com/allot-project/allot/internal/cluster/volcano"
	"github.com/allot-project/allot/internal/cluster/yarn"
	"github.com/allot-project/allot/internal/cluster/yunikorn"
	"github.com/allot-project/allot/internal/demo"
	"github.com/allot-project/allot/internal/textfile"
)

const (
	toKueue = Format(kueue.Kind)
	toYARN  = Format(yarn.Kind)
)

func source(t *testing.T, body string) Source {
	t.Helper()
	s, err := PlanFile.Read([]textfile.File{{Name: "plan.yaml", Content: []byte("version: 1\n" + body)}}, domain.Inventory{})
	require.NoError(t, err)
	return s
}

func written(t *testing.T, to Format, body string) Result {
	t.Helper()
	result, err := Target{Format: to, Cluster: "lab"}.Write(source(t, body))
	require.NoError(t, err)
	return result
}

func lines(losses []cluster.Loss) string {
	var text strings.Builder
	for _, loss := range losses {
		fmt.Fprintln(&text, loss)
	}
	return text.String()
}

func TestEveryFeatureIsFoundByItsSettingAlone(t *testing.T) {
	settings := map[domain.Feature]string{
		domain.FeatureQuota:           "quota: {cpu: 1}",
		domain.FeatureExclusiveGPU:    "quota: {gpu: 0}",
		domain.FeatureSharedGPU:       "quota: {shared_gpu: 1Gi}",
		domain.FeatureMaxApplications: "maxApplications: 1",
		domain.FeatureMembers:         "members: [ann]",
		domain.FeatureGroups:          "groups: [nlp]",
		domain.FeatureServiceAccounts: "serviceAccounts: [nlp/argo]",
		domain.FeatureNamespaces:      "namespaces: [nlp]",
		domain.FeaturePriority:        "priority: 1",
		domain.FeatureOrdering:        "ordering: strict",
		domain.FeatureStopIdle:        "stopIdle: {after: 1h, grace: 1h}",
		domain.FeatureMaxRunTime:      "maxRunTime: 1h",
		domain.FeatureBudgetBorrow:    "budget: {gpuHours: 1, period: month, whenSpent: borrow}",
		domain.FeatureBudgetHold:      "budget: {gpuHours: 1, period: month, whenSpent: hold}",
		domain.FeatureMemberHold:      "perMember: {defaultUser: {budget: {gpuHours: 1, period: month, whenSpent: hold}}}",
		domain.FeatureState:           "state: held",
		domain.FeaturePools:           "allocations: {a100: {}}",
		domain.FeaturePoolOrder:       "poolOrder: [default]",
		domain.FeatureWeight:          "allocations: {default: {weight: 2}}",
		domain.FeatureMinimum:         "allocations: {default: {min: {cpu: 5%}}}",
		domain.FeatureMaximum:         "allocations: {default: {max: {cpu: 0}}}",
		domain.FeatureReserved:        "allocations: {default: {reserved: {cpu: 1}}}",
		domain.FeatureUserWeight:      "allocations: {default: {policies: {defaultUser: {weight: 2}}}}",
		domain.FeatureUserLimits:      "allocations: {default: {policies: {defaultUser: {maxApplications: 2}}}}",
	}
	uses := func(setting string, feature domain.Feature) bool {
		return source(t, "queues: {q: {"+setting+"}}").Plan.FeaturesOf(domain.QueueHolder("q"))[feature]
	}
	ofPools := map[domain.Feature]string{
		domain.FeatureTolerations:  "tolerations: [{key: ml}]",
		domain.FeatureTopology:     "topology: [rack]",
		domain.FeatureAutoscale:    "autoscale: {maxNodes: 2}",
		domain.FeatureFairOverTime: "halfLife: 7d",
	}
	for _, feature := range domain.Features() {
		if feature == domain.FeatureJobPriority || feature == domain.FeatureProtected {
			continue // jobs ask for these, and no plan does
		}
		if setting, isPools := ofPools[feature]; isPools {
			assert.True(t, source(t, "pools: {p: {"+setting+"}}").Plan.Pools["p"].Features()[feature], feature)
			assert.False(t, domain.Pool{}.Features()[feature], feature)
			continue
		}
		assert.True(t, uses(settings[feature], feature), feature)
		assert.False(t, uses("quota: {shared_gpu: 0}, allocations: {default: {min: {cpu: 0}}}", feature), feature)
	}
}

func TestTheReportNamesWhatTheTargetCannotDoAndWhoseItIs(t *testing.T) {
	const plan = `
tenants: {lab: {admins: [lead]}}
queues:
  plain: {remarks: Odd jobs}
  strict: {members: [ann], ordering: strict, allocations: {default: {min: {gpu: 2}, reserved: {gpu: 1}}}}
unmodelled: {yarn: {yarn.scheduler.capacity.node-locality-delay: 40}}`

	yarn := written(t, toYARN, plan)
	assert.Contains(t, lines(yarn.Losses), "Ordering of queue `strict`: YARN cannot enforce this. It passes over")
	assert.Contains(t, lines(yarn.Losses), "Members of queue `strict`: YARN approximates this.")
	assert.Contains(t, lines(yarn.Losses), "`yarn.acl.enable`")
	assert.Contains(t, lines(yarn.Losses), "Admins of tenant `lab`")
	assert.Contains(t, lines(yarn.Losses), "Remarks and categories of queue `plain`")
	assert.NotContains(t, lines(yarn.Losses), "Exclusive GPU")
	assert.NotContains(t, lines(yarn.Losses), "node-locality-delay")
	assert.Contains(t, string(yarn.Content), "node-locality-delay")

	kueue := written(t, toKueue, plan)
	assert.NotContains(t, lines(kueue.Losses), "Reserved")
	assert.Contains(t, lines(kueue.Losses), "the file lacks `yarn.scheduler.capacity.node-locality-delay`")
	assert.Contains(t, lines(kueue.Caveats), "Members of queue `plain`: There are none")

	assert.Empty(t, written(t, PlanFile, plan).Losses)
}

func TestRoundingIsReported(t *testing.T) {
	const plan = "queues: {a: {quota: {cpu: 300m}}, b: {allocations: {default: {min: {memory: 1G}}}}, whole: {quota: {cpu: 2, memory: 1Gi}}}"
	assert.Contains(t, lines(written(t, toYARN, plan).Losses), "CPU or memory of queues `a` and `b`: YARN counts whole cores")
	assert.NotContains(t, lines(written(t, toKueue, plan).Losses), "rounded")

	const percentages = "queues: {a: {quota: {cpu: 48}, allocations: {default: {min: {cpu: 1%}}}}, half: {allocations: {default: {min: {cpu: 50%}}}}}"
	assert.Contains(t, lines(written(t, toYARN, percentages).Losses), "CPU or memory of queue `a`: YARN counts whole cores")
}

func TestAStandInHoldsTheMinimumsAndReachesTheLimits(t *testing.T) {
	const rest = ", 100 cores, 100 GiB of memory"
	for body, want := range map[string]string{
		"queues: {a: {allocations: {default: {min: {gpu: 3}}}}, b: {allocations: {default: {min: {gpu: 4}}}}}":   "7 GPUs" + rest,
		"queues: {a: {allocations: {default: {min: {gpu: 3}}}}, b: {quota: {gpu: 9}}}":                           "9 GPUs" + rest,
		"queues: {a: {allocations: {default: {min: {gpu: 25%}}}}}":                                               "100 GPUs" + rest,
		"queues: {a: {allocations: {default: {min: {gpu: 25%}}}}, b: {allocations: {default: {min: {gpu: 6}}}}}": "8 GPUs" + rest,
		"pools: {unused: {selector: a=b}}\nqueues: {a: {quota: {gpu: 0, cpu: 1.5, memory: 2Gi}}}":                "100 GPUs, 1.5 cores, 2 GiB of memory",
		"tenants: {t: {allocations: {default: {min: {gpu: 30%}}}}}\n" +
			"queues: {a: {tenant: t, allocations: {default: {min: {gpu: 4}}}}}": "14 GPUs" + rest,
	} {
		caveats := lines(written(t, toKueue, body).Caveats)
		assert.Contains(t, caveats, "the pool has "+want+", and nothing else", body)
		assert.NotContains(t, caveats, "refuse", body)
	}
}

func TestNothingIsAssumedWhereTheFileDoesNotDependOnTheNodes(t *testing.T) {
	result := written(t, toYARN, `queues: {a: {members: [ann], allocations: {default: {min: {gpu: 100%, cpu: 100%, memory: 100%}}}}}`)
	assert.Empty(t, result.Caveats)
}

func TestGivenNodesDecideTheFigures(t *testing.T) {
	inventory, err := demo.Inventory()
	require.NoError(t, err)
	result, err := Target{Format: toKueue, Cluster: "lab", Inventory: inventory}.Write(source(t, `
pools: {h100: {selector: node-group=h100}, gone: {selector: node-group=k80}}
queues:
  a: {members: [ann], allocations: {h100: {min: {gpu: 100%}}, gone: {min: {gpu: 1}}}}`))
	require.NoError(t, err)
	cards := domain.NewCapacity(source(t, "pools: {h100: {selector: node-group=h100}}").Plan, inventory).Pool("h100").Schedulable[domain.GPU]
	assert.Contains(t, string(result.Content), fmt.Sprintf("name: nvidia.com/gpu\n        nominalQuota: \"%d\"", cards))
	assert.Contains(t, lines(result.Caveats), "Pool `gone`: None of the nodes is in it")
	assert.Contains(t, lines(result.Caveats), "plan.yaml, line 5: Allot would refuse the plan: Queue `a` in pool `gone`: Minimum GPU can be at most 0")
	assert.NotContains(t, lines(result.Caveats), "assume")
}

func TestABrokenPlanIsWrittenOnlyAsAPlanFile(t *testing.T) {
	for body, want := range map[string]string{
		"tenants: {a: {parent: b}, b: {parent: a}}": "cannot be moved under itself",
		"queues: {a: {allocations: {none: {}}}}":    "no pool named `none`",
		"pools: {p: {selector: 'a in'}}":            "Pool `p`",
	} {
		_, err := Target{Format: toKueue}.Write(source(t, body))
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, "plan.yaml, line 2: ")
		assert.Contains(t, lines(written(t, PlanFile, body).Caveats), want)
	}
}

func TestSharedGPUsAreNotGuessedAt(t *testing.T) {
	const plan = "queues: {a: {quota: {shared_gpu: 8Gi}}}"
	_, err := Target{Format: toKueue}.Write(source(t, plan))
	require.ErrorContains(t, err, "Give the list of nodes")
	assert.Contains(t, lines(written(t, toYARN, plan).Losses), "Shared GPU of queue `a`: YARN cannot enforce this")
}

func TestALimitOfZeroIsWrittenWithoutNodes(t *testing.T) {
	for _, plan := range []string{
		"queues: {q: {members: [ann], quota: {gpu: %s}, allocations: {default: {}}}}",
		"queues: {q: {members: [ann], allocations: {default: {max: {gpu: %s}}}}}",
		"tenants: {t: {allocations: {default: {max: {gpu: %s}}}}}\nqueues: {q: {tenant: t, members: [ann], allocations: {default: {}}}}",
	} {
		for kind, zero := range map[domain.SchedulerKind]string{
			volcano.Kind: `nvidia.com/gpu: "0"`, yunikorn.Kind: `nvidia.com/gpu: "?0`, slurm.Kind: "gres/gpu=0", yarn.Kind: "yarn.io/gpu=0",
		} {
			assert.Regexp(t, zero, string(written(t, Format(kind), fmt.Sprintf(plan, "0")).Content), "%s: %s", kind, plan)
		}
	}
	banned := written(t, Format(slurm.Kind), "queues: {q: {members: [ann], quota: {shared_gpu: 0}, allocations: {default: {}}}}")
	assert.Contains(t, lines(banned.Caveats), "no node shares its cards")
}

func TestAPoolOfNamedNodesNeedsNoListOfThem(t *testing.T) {
	for _, kind := range schedulers.All().Kinds() {
		assert.NotEmpty(t, written(t, Format(kind), "pools: {p: {nodes: [n1]}}\nqueues: {q: {allocations: {p: {}}}}").Content, kind)
	}
}
