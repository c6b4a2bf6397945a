package files

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/hadoop"
	"github.com/allot-project/allot/internal/cluster/yarn"
	"github.com/allot-project/allot/internal/convert"
	"github.com/allot-project/allot/internal/textfile"
)

const (
	prefix = "yarn.scheduler.capacity."
	// label is the one node label, and the name of its pool.
	label = "gpu"
	// patience only ends a wait that would otherwise never end.
	patience, pause = 3 * time.Minute, 100 * time.Millisecond
)

var labelPool = domain.Pool{Selector: yarn.PartitionLabel + "=" + label}

// manager is a ResourceManager, and its nodes as Allot reads them.
type manager struct {
	*hadoop.Cluster
	inventory domain.Inventory
}

func TestFiles(t *testing.T) {
	m := manager{Cluster: hadoop.New(t, hadoop.Options{Site: hadoop.Properties{
		prefix + "resource-calculator": "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
	}})}
	offers := hadoop.Resources{hadoop.Memory: 262144, hadoop.VCores: 24, hadoop.GPU: 8, hadoop.FPGA: 3}
	require.NoError(t, m.AddNodes(t.Context(),
		hadoop.Node{Name: "n0", Offers: offers}, hadoop.Node{Name: "n1", Offers: offers}, hadoop.Node{Name: "n2", Label: label, Offers: offers}))
	nodes, err := m.Get(t.Context(), "/nodes")
	require.NoError(t, err)
	m.inventory, err = yarn.Dialect{}.ReadNodes(textfile.File{Content: nodes})
	require.NoError(t, err)

	t.Run("random plans load, and come back the same", m.testRandomPlans)
	t.Run("a site's file comes back the same", m.testSiteFiles)
	t.Run("every queue runs work", m.testEveryQueueRunsWork)
	t.Run("a member runs no more than their policy allows", m.testUserLimit)
	t.Run("a quota holds, also when a node is lost", m.testQuota) // the last, since it loses one
}

func (m manager) read(t *testing.T, format convert.Format, content []byte) domain.Plan {
	t.Helper()
	source, err := format.Read([]textfile.File{{Content: content}}, m.inventory)
	require.NoError(t, err)
	source.Plan = source.Plan.Clone()
	source.Plan.PutPool(label, labelPool)
	_, err = source.Check(yarn.Kind, m.inventory)
	require.NoError(t, err, "%s", content)
	return source.Plan
}

func (m manager) state(plan domain.Plan) *domain.State {
	return domain.NewState(domain.Cluster{Source: domain.SourceFile, Scheduler: yarn.Dialect{}.Info()}, plan, m.inventory, nil)
}

func (m manager) export(t *testing.T, plan domain.Plan) []byte {
	t.Helper()
	file, err := yarn.Dialect{}.Manifests(t.Context(), m.state(plan))
	require.NoError(t, err)
	return file
}

// load removes every queue, so that nothing of them is left, and refreshes from the file. That is far quicker than a restart.
func (m manager) load(t *testing.T, file []byte) {
	t.Helper()
	empty := hadoop.Properties{prefix + "root.queues": "none", prefix + "root.none.capacity": "100", prefix + "root.none.state": "STOPPED"}
	for path := range m.queues(t) {
		empty[prefix+path+".state"] = "STOPPED"
	}
	require.NoError(t, m.Refresh(t.Context(), empty.XML()))
	require.NoError(t, m.Refresh(t.Context(), file), "%s", file)
}

// queue is the ResourceManager's view of a queue, without what it uses.
type queue struct {
	QueuePath, State, Mode, OrderingPolicyInfo, DefaultNodeLabelExpression string
	NodeLabels                                                             []string
	MaxParallelApps, QueuePriority                                         int
	MaxApplications, MaxApplicationsPerUser                                int
	MaxApplicationLifetime, DefaultApplicationLifetime                     int
	UserLimit, UserLimitFactor                                             float64

	QueueAcls struct {
		QueueACL []struct{ AccessType, AccessControlList string }
	}
	Capacities struct{ QueueCapacitiesByPartition []partition }
	Queues     *struct{ Queue []queue }
}

type partition struct {
	PartitionName                              string
	MaxAMLimitPercentage                       float64
	EffectiveMinResource, EffectiveMaxResource resources
}

type resources hadoop.Resources

func (r *resources) UnmarshalJSON(text []byte) error {
	var reply struct {
		ResourceInformations struct {
			ResourceInformation []struct {
				Name  string
				Value int64
			}
		}
	}
	err := json.Unmarshal(text, &reply)
	*r = resources{}
	for _, entry := range reply.ResourceInformations.ResourceInformation {
		(*r)[entry.Name] = entry.Value
	}
	return err
}

func (q queue) in(label string) partition {
	for _, p := range q.Capacities.QueueCapacitiesByPartition {
		if p.PartitionName == label {
			return p
		}
	}
	return partition{}
}

// queues returns those below the root by their paths, each with the partitions in which it can run something.
func (m manager) queues(t *testing.T) map[string]queue {
	t.Helper()
	text, err := m.Get(t.Context(), "/scheduler")
	require.NoError(t, err)
	var reply struct{ Scheduler struct{ SchedulerInfo queue } }
	require.NoError(t, json.Unmarshal(text, &reply))
	byPath := map[string]queue{}
	for line := reply.Scheduler.SchedulerInfo.Queues.Queue; len(line) > 0; line = line[1:] {
		q := line[0]
		if q.Queues != nil {
			line = append(line, q.Queues.Queue...)
		}
		partitions := slices.DeleteFunc(q.Capacities.QueueCapacitiesByPartition, func(p partition) bool {
			return p.EffectiveMaxResource[hadoop.VCores] == 0 || !q.mayUse(p.PartitionName)
		})
		slices.SortFunc(partitions, func(a, b partition) int { return strings.Compare(a.PartitionName, b.PartitionName) })
		q.Queues, q.NodeLabels, q.Capacities.QueueCapacitiesByPartition = nil, nil, partitions
		byPath[q.QueuePath] = q
	}
	return byPath
}

func (q queue) mayUse(label string) bool {
	return label == "" || slices.Contains(q.NodeLabels, label) || slices.Contains(q.NodeLabels, "*")
}

// submit ends the application with the test.
func (m manager) submit(t *testing.T, app hadoop.App) string {
	t.Helper()
	id, err := m.Submit(t.Context(), app)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, m.Kill(context.WithoutCancel(t.Context()), id)) })
	return id
}

// awaitContainers waits until each application runs exactly so many.
func (m manager) awaitContainers(t *testing.T, want map[string]int) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		running, err := m.Running(t.Context())
		require.NoError(c, err)
		for id, count := range want {
			assert.Len(c, running[id], count, id)
		}
	}, patience, pause)
}

// awaitIdle waits for the applications of earlier tests to end.
func (m manager) awaitIdle(t *testing.T) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		text, err := m.Get(t.Context(), "/metrics")
		require.NoError(c, err)
		var reply struct {
			ClusterMetrics struct{ AppsPending, AppsRunning, AllocatedMB int }
		}
		require.NoError(c, json.Unmarshal(text, &reply))
		assert.Zero(c, reply.ClusterMetrics)
	}, patience, pause)
}

func pathOf(plan domain.Plan, h domain.Holder) string {
	path := h.Name
	for tenant := range plan.Ancestors(h) {
		path = tenant + "." + path
	}
	return path
}

func labelOf(pool string) string { return strings.TrimPrefix(pool, domain.DefaultPool) }
