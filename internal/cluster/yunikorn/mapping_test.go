package yunikorn

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	"sigs.k8s.io/yaml"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

func TestMapping(t *testing.T) {
	one := func(allocation domain.Allocation, edits ...func(*domain.Queue)) domain.Plan {
		return domain.Plan{Queues: queues{"a": leaf(allocation, edits...)}}
	}
	quota := func(r domain.Resource, amount domain.Amount) func(*domain.Queue) {
		return func(q *domain.Queue) { q.Quota = domain.Limits{r: domain.LimitOf(amount)} }
	}
	state := func(state domain.QueueState) func(*domain.Queue) { return func(q *domain.Queue) { q.State = state } }
	cores := func(n domain.Amount) domain.Limits { return domain.Limits{domain.CPU: domain.LimitOf(n * domain.Core)} }
	var none domain.Allocation
	const members = `submitacl: "ann,bob"`

	for name, test := range map[string]struct {
		state *domain.State
		want  string
	}{
		"no limit is no entry": {newState(one(none)), members},
		"a minimum and a maximum": {newState(one(domain.Allocation{Min: gpus(2), Max: gpus(6)})),
			members + `, resources: {guaranteed: {nvidia.com/gpu: 2}, max: {nvidia.com/gpu: 6}}`},
		"the lower of quota and maximum": {newState(one(domain.Allocation{Max: gpus(6)}, quota(domain.GPU, 4))), members + `, resources: {max: {nvidia.com/gpu: 4}}`},
		"a lone zero stays in force":     {newState(one(none, quota(domain.GPU, 0))), members + `, resources: {max: {nvidia.com/gpu: 0, allot.keep-zeros: 1}}`},
		"parts of a core":                {newState(one(none, quota(domain.CPU, 2500))), members + `, resources: {max: {vcore: 2500m}}`},
		"shared memory, in whole replicas": {newState(one(none, quota(domain.SharedGPU, 10*domain.SharedGiB)), slicedNode("nvidia.com/gpu.shared")),
			members + `, resources: {max: {nvidia.com/gpu.shared: 2}}`},
		"less than one replica": {newState(one(none, quota(domain.SharedGPU, domain.SharedGiB)), slicedNode("nvidia.com/gpu.shared")),
			members + `, resources: {max: {nvidia.com/gpu.shared: 0, allot.keep-zeros: 1}}`},
		"no more than its pool has": {withEast(one(none)), members + `, resources: {max: {nvidia.com/gpu: 16, vcore: 160, memory: 1280Gi}}`},
		"less a sibling's reserve, and what that implies": {newState(domain.Plan{Queues: queues{"a": leaf(none), "b": leaf(domain.Allocation{Min: gpus(4), Reserved: gpus(4)})}}),
			members + `, resources: {max: {nvidia.com/gpu: 12, vcore: 120, memory: 960Gi}}`},
		"applications and priority": {newState(one(none, func(q *domain.Queue) { q.MaxApplications, q.Priority = domain.LimitOf(3), 7 })),
			members + `, maxapplications: 3, properties: {priority.offset: "7"}`},
		"the wildcard is last": {newState(one(domain.Allocation{Policies: policies{
			domain.DefaultUser: {Max: cores(12)}, "zoe": {Max: cores(8), MaxApplications: domain.LimitOf(2)},
		}})), members + `, limits: [{users: [zoe], maxresources: {vcore: 8}, maxapplications: 2}, {users: ["*"], maxresources: {vcore: 12}}]`},
		"a user's zero stays in force": {newState(one(domain.Allocation{Policies: policies{"ann": {Max: domain.Limits{domain.GPU: domain.LimitOf(0)}}}})),
			members + `, limits: [{users: [ann], maxresources: {nvidia.com/gpu: 0, allot.keep-zeros: 1}}]`},
		"a user's cap is not above the queue's": {newState(one(domain.Allocation{Policies: policies{"ann": {Max: cores(50)}}}, quota(domain.CPU, 9*domain.Core))),
			members + `, resources: {max: {vcore: 9}}, limits: [{users: [ann], maxresources: {vcore: 9}}]`},
		"held": {newState(one(none, state(domain.QueueHeld))),
			members + `, resources: {max: {pods: 0, allot.keep-zeros: 1}}, limits: [{users: ["*"], maxresources: {pods: 0, allot.keep-zeros: 1}}]`},
		"draining":                     {newState(one(none, state(domain.QueueDraining))), ""},
		"a name that YuniKorn refuses": {newState(one(none, func(q *domain.Queue) { q.Members = []string{"007", "null"} })), `submitacl: "null"`},
	} {
		t.Run(name, func(t *testing.T) {
			assert.YAMLEq(t, "{"+test.want+"}", entryOf(t, exported(t, test.state), "root.a"))
		})
	}
}

// YuniKorn refuses the whole file for a child that passes its parent, or lacks its maximum of applications.
func TestChildrenKeepWithinTheirTenant(t *testing.T) {
	plan := domain.Plan{Tenants: team(domain.Allocation{Max: gpus(10)}), Queues: queues{
		"a": leaf(domain.Allocation{}, underTeam, func(q *domain.Queue) { q.Quota = domain.Limits{domain.GPU: domain.LimitOf(99)} }),
	}}
	tenant := plan.Tenants["team"]
	tenant.MaxApplications = domain.LimitOf(5)
	plan.Tenants["team"] = tenant
	file := exported(t, newState(plan))
	assert.YAMLEq(t, `{maxapplications: 5, resources: {max: {nvidia.com/gpu: 10}}}`, entryOf(t, file, "root.team"))
	assert.YAMLEq(t, `{maxapplications: 5, resources: {max: {nvidia.com/gpu: 10}}, submitacl: "ann,bob"}`, entryOf(t, file, "root.team.a"))

	plan.Queues = nil
	assert.True(t, byPath(t, exported(t, newState(plan)))["root.team"].isParent(), "a tenant without queues takes no jobs")
}

func TestSampleJobNamesItsQueueAndPool(t *testing.T) {
	state := withEast(domain.Plan{Tenants: team(domain.Allocation{}), Queues: queues{"a": leaf(domain.Allocation{}, underTeam)}})
	manifest, err := Dialect{}.SampleJob(state, "a", "ann")
	require.NoError(t, err)
	var job batchv1.Job
	require.NoError(t, yaml.UnmarshalStrict([]byte(manifest), &job))
	pod := job.Spec.Template
	assert.Equal(t, "root.team.a", pod.Annotations[QueueLabel])
	assert.Equal(t, map[string]string{owned.PoolLabel: domain.DefaultPool}, pod.Spec.NodeSelector)
	assert.Equal(t, int64(1), pod.Spec.Containers[0].Resources.Limits.Name(nvidiaGPU, "").Value())

	_, err = Dialect{}.SampleJob(state, "a", "eve")
	assert.ErrorContains(t, err, "not a member")
}

func TestForecastOfReclaiming(t *testing.T) {
	job := func(queue string, n domain.Amount) domain.Job {
		return domain.Job{Queue: queue, Requests: domain.Amounts{domain.GPU: n}}
	}
	reclaims := func(asked domain.Amount, borrowersPriority int) bool {
		borrower := job("b", 16)
		borrower.Started, borrower.Charged = someTime, map[string]domain.Amounts{domain.DefaultPool: borrower.Requests}
		state := newState(domain.Plan{Queues: queues{
			"a": leaf(domain.Allocation{Min: gpus(4)}), "b": leaf(domain.Allocation{}, func(q *domain.Queue) { q.Priority = borrowersPriority }),
		}}).WithJobs([]domain.Job{borrower})
		return Dialect{}.Forecast(state).Reclaims(job("a", asked), domain.DefaultPool)
	}
	assert.True(t, reclaims(4, 0))
	assert.False(t, reclaims(5, 0), "above the minimum")
	assert.False(t, reclaims(4, 1), "from a higher priority")
}

func TestASpentBudgetLetsNoPodStart(t *testing.T) {
	hold := domain.Budget{Hours: domain.GPUHour, Period: domain.Monthly, WhenSpent: domain.SpentHold}
	export := func(edit func(*domain.Queue)) string {
		q := leaf(domain.Allocation{}, edit)
		q.Members = []string{"ann", "bob"}
		return exported(t, newState(domain.Plan{Queues: map[string]domain.Queue{"a": q}}))
	}
	spent := func(user string) func(*domain.Queue) {
		return func(q *domain.Queue) {
			q.Budgets = domain.Budgets{Own: hold, Members: map[string]domain.Budget{domain.DefaultUser: hold}, Spent: map[string]int64{user: 1}}
		}
	}
	assert.Equal(t, export(func(q *domain.Queue) { q.State = domain.QueueHeld }), export(spent("")))
	assert.Regexp(t, `(?s)limits:.*ann.*pods: "?0`, export(spent("ann")))
	assert.Equal(t, 1, strings.Count(export(spent("ann")), "pods:"))
}
