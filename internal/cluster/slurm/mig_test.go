package slurm

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
)

func slicesOn(t *testing.T, gres ...string) *domain.State {
	var nodes []string
	for i, each := range gres {
		nodes = append(nodes, nodeText(string(rune('a'+i)), "Partitions=gpu Gres="+each))
	}
	return stateOf(planOf(func(q *domain.Queue) { q.Quota["nvidia.com/mig-1g.10gb"] = domain.LimitOf(4) }), readNodes(t, nodes...))
}

func TestSlicesBesideCardsGetAQOSThatAdmitsNoCard(t *testing.T) {
	state := slicesOn(t, "gpu:a100:3,gpu:1g.10gb:7")
	file := manifests(t, state)
	assert.Contains(t, file, "AccountingStorageTRES=cpu,gres/gpu,gres/gpu:1g.10gb,gres/gpu:a100,mem\n")
	assert.Contains(t, file, "add qos Name=lab.default.q.1g.10gb Description=allot.lab GrpTRES=gres/gpu=7,gres/gpu:a100=0 MinTRESPerJob=gres/gpu:1g.10gb=1 ")
	assert.Contains(t, file, " GrpTRES=gres/gpu=0,gres/gpu:1g.10gb=4 Parent=lab.default\n")
	assert.Contains(t, file, " DefaultQOS=lab.default.q.1g.10gb Fairshare=1 QOS=lab.default.q.1g.10gb,lab.q\n")

	sample, err := Dialect{}.SampleJob(state, "q", "ann")
	require.NoError(t, err)
	assert.Contains(t, sample, "# For a job without a slice, add --qos=lab.q.\n")
	assert.Contains(t, sample, " --gres=gpu:1g.10gb:1 ")
}

func TestAProfileWithASignGetsAQOSThatCanBeWritten(t *testing.T) {
	plan := planOf(func(q *domain.Queue) { q.Quota["nvidia.com/mig-1g.10gb+me"] = domain.LimitOf(1) })
	l := sampleLayout(stateOf(plan, readNodes(t, nodeText("a", "Partitions=gpu Gres=gpu:a100:3,gpu:nvidia_a100_1g.10gb+me:1"))))
	for _, e := range l.entries {
		assert.True(t, e.key.plain(), e.key)
	}
	assert.Equal(t, "lab.default.q.1g.10gb_me,lab.q", l.entries[len(l.entries)-1].settings[qosList])
}

func TestSlicesAloneRaiseTheLimitOnGPUs(t *testing.T) {
	state := slicesOn(t, "gpu:1g.10gb:7,gpu:3g.40gb:2")
	assert.Contains(t, manifests(t, state), " GrpTRES=gres/gpu=4,gres/gpu:1g.10gb=4,gres/gpu:3g.40gb=0 ")

	l, found := sampleLayout(state), map[key]settings{}
	for _, e := range l.entries {
		found[e.key] = e.settings
	}
	assert.Equal(t, domain.LimitOf(0), l.readBack(found, &books{}).Plan.Queues["q"].Quota[domain.GPU])
}

func TestCardsThatSlurmCannotTellFromSlicesStayOutOfReach(t *testing.T) {
	for want, state := range map[string]*domain.State{
		"`AccountingStorageTRES` has `gres/gpu:a100`": slicesOn(t, "gpu:a100:3,gpu:1g.10gb:7"),
		"every card has a `Type`":                     slicesOn(t, "gpu:3", "gpu:1g.10gb:7"),
	} {
		l := newLayout(state, target{tracked: map[string]bool{tresGPU: true, "gres/gpu:1g.10gb": true}, live: true})
		require.Len(t, l.warnings, 1)
		assert.Contains(t, domain.SortedNames(l.warnings)[0], want)
		assert.Equal(t, "lab.q", l.entries[len(l.entries)-1].settings[qosList])
	}
}
