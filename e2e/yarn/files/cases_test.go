package files

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/hadoop"
	"github.com/allot-project/allot/internal/cluster/yarn"
	"github.com/allot-project/allot/internal/convert"
)

var (
	fromYARN = convert.Format(yarn.Kind)
	oneCore  = hadoop.Resources{hadoop.Memory: 1024, hadoop.VCores: 1}
)

func testFile(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return content
}

func (m manager) testSiteFiles(t *testing.T) {
	for _, name := range []string{"label-roundtrip.xml", "user-limit.xml", "inherited.xml"} {
		t.Run(name, func(t *testing.T) {
			m.load(t, testFile(t, name))
			before := m.queues(t)
			m.load(t, m.export(t, m.read(t, fromYARN, testFile(t, name))))
			assert.Equal(t, before, m.queues(t))
		})
	}
}

// A queue that Allot made runs two applications at once, since YARN lets the first one past its limit on masters.
func (m manager) testEveryQueueRunsWork(t *testing.T) {
	for name, format := range map[string]convert.Format{
		"quota-only.yaml": convert.PlanFile, "tenant-min.yaml": convert.PlanFile, "no-min.yaml": convert.PlanFile,
		"rounding.yaml": convert.PlanFile, "all-promised.yaml": convert.PlanFile,
		"label-roundtrip.xml": fromYARN, "user-limit.xml": fromYARN, "scheduler-conf.json": fromYARN,
	} {
		t.Run(name, func(t *testing.T) {
			plan := m.read(t, format, testFile(t, name))
			for name, q := range plan.Queues {
				q.Members = append(q.Members, "cy")
				plan.PutQueue(name, q)
			}
			m.awaitIdle(t)
			m.load(t, m.export(t, plan))
			want := map[string]int{}
			for name, q := range plan.Queues {
				for pool := range q.Allocations {
					app := hadoop.App{User: "cy", Queue: pathOf(plan, domain.QueueHolder(name)), Label: labelOf(pool), Containers: 1, Container: oneCore, Master: oneCore}
					if want[m.submit(t, app)] = 1; format == convert.PlanFile {
						want[m.submit(t, app)] = 1
					}
				}
			}
			require.NotEmpty(t, want)
			m.awaitContainers(t, want)
		})
	}
}

func (m manager) testUserLimit(t *testing.T) {
	m.awaitIdle(t)
	m.load(t, m.export(t, m.read(t, convert.PlanFile, testFile(t, "users.yaml"))))
	submit := func(user string) string {
		return m.submit(t, hadoop.App{User: user, Queue: "a", Containers: 1, Container: oneCore, Master: oneCore})
	}
	first, second := submit("bob"), submit("bob")
	m.awaitContainers(t, map[string]int{first: 1, second: 0, submit("ann"): 1, submit("ann"): 1})
	require.NoError(t, m.Kill(t.Context(), first))
	m.awaitContainers(t, map[string]int{second: 1})
}

func (m manager) testQuota(t *testing.T) {
	m.awaitIdle(t)
	plan := m.read(t, convert.PlanFile, []byte("version: 1\nqueues: {a: {members: [ann], quota: {gpu: 2, example.com/fpga: 1}}, b: {members: [ann]}}"))
	require.NoError(t, m.Load(t.Context(), m.export(t, plan)), "a restart checks the file before any node has joined")
	submit := func(queue, resource string, containers int) string {
		container := hadoop.Resources{hadoop.Memory: 1024, hadoop.VCores: 1, resource: 1}
		return m.submit(t, hadoop.App{User: "ann", Queue: queue, Containers: containers, Container: container})
	}
	require.NoError(t, m.KillNode(t.Context(), "n1"))
	limit := m.queues(t)["root.a"].in("").EffectiveMaxResource
	assert.Equal(t, []int64{2, 1}, []int64{limit[hadoop.GPU], limit[hadoop.FPGA]})

	gpus := submit("a", hadoop.GPU, 4)
	m.awaitContainers(t, map[string]int{gpus: 2})
	m.awaitContainers(t, map[string]int{gpus: 2, submit("b", hadoop.GPU, 6): 6})
}
