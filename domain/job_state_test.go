package domain_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	. "github.com/allot-project/allot/internal/scenario"
)

func TestJobsAreCountedByTheirPods(t *testing.T) {
	two := Running("q", "gpu=1 pods=2")
	state := Given(Queue("q", ""), two, two, PodsOn(1, "n1", "n2"), two, PodsOn(0), two, func(s *Scenario) { s.Jobs[3].Stuck = true }, Waiting("q", "gpu=1"))
	for _, h := range []domain.Holder{domain.QueueHolder("q"), domain.TenantHolder(domain.RootTenant)} {
		use := state.Uses.Of(h)
		assert.Equal(t, "1 running, 1 starting, 1 stuck, 1 waiting for a node and 1 waiting for quota", use.DescribeJobs())
		assert.Equal(t, 4, use.Admitted, "all that hold quota count towards a limit")
	}
	placeless := Given(Queue("q", ""), two, PodsOn(0)).Uses.Of(domain.QueueHolder("q"))
	assert.Equal(t, "0 running and 1 waiting for a node", placeless.DescribeJobs())
}

func TestAPodInAnothersPlaceIsNoNewStart(t *testing.T) {
	first, later := Epoch.Add(time.Minute), Epoch.Add(time.Hour)
	before := Given().WithJobs([]domain.Job{{ID: "again", Started: Epoch, PlacedAt: first}, {ID: "first", Started: Epoch}, {ID: "same", Started: Epoch, PlacedAt: first}})
	jobs := before.Share([]domain.Job{{ID: "same", Started: Epoch, PlacedAt: later}, {ID: "again", Started: later, PlacedAt: later}, {ID: "first", Started: Epoch, PlacedAt: later}})
	assert.Equal(t, []time.Time{first, later, later}, []time.Time{jobs[0].WaitEnded(), jobs[1].WaitEnded(), jobs[2].WaitEnded()})
	assert.Same(t, before.Job("same"), jobs[0])
}

// podOf makes the latest job one of a Deployment's pods.
func podOf(deployment string) Step {
	return func(s *Scenario) {
		job := &s.Jobs[len(s.Jobs)-1]
		job.Kind, job.Name, job.Part = "Deployment", deployment, true
	}
}

func TestPodsThatAreAdmittedApartAreOneJob(t *testing.T) {
	runs, waits, web := Running("q", "gpu=1 user=ann"), Waiting("q", "gpu=1 user=ann"), podOf("web")
	state := Given(Queue("q", "max.gpu=3 users=ann"), runs, web, runs, web, runs, web, Waiting("q", "gpu=1"), waits, web, waits, web, Waiting("q", "gpu=1"))

	use, work := state.Uses.Of(domain.QueueHolder("q")), state.Uses.Work("q")
	assert.Equal(t, "1 running and 2 waiting", use.DescribeJobs())
	assert.Equal(t, []int{1, 3}, []int{use.Holding(), use.Admitted})
	assert.Equal(t, domain.Amount(3), use.Used[domain.GPU])
	if !assert.Len(t, work, 3) {
		return
	}
	assert.Equal(t, []int{2, 1, 3}, []int{state.Uses.Position(work[0]), state.Uses.Position(work[1]), state.Uses.Position(work[2])})
	assert.Equal(t, []domain.Amount{5, 3, 2, 5}, []domain.Amount{work[0].Pods, work[0].RunningPods, work[0].WaitingPods(), work[0].Requests[domain.GPU]})
	assert.Equal(t, domain.Amount(1), state.Jobs[0].Requests[domain.GPU], "the parts stay as they were")
	why := explain.WhyNotAllRuns(state, work[0], Forecast{}, func(domain.Holder) bool { return true })
	if assert.Len(t, why, 1) {
		assert.Equal(t, explain.WaitQueueMaximum, why[0].Kind)
	}

	stuck := Given(Queue("q", ""), runs, web, runs, web, func(s *Scenario) { s.Jobs[1].Stuck = true })
	assert.Equal(t, domain.JobStuck, stuck.Uses.Work("q")[0].State())
}

func TestMembersSeeTheirOwnWorkAndTheirTeams(t *testing.T) {
	plan := domain.Plan{Queues: map[string]domain.Queue{"q": {Tenant: domain.RootTenant, Members: []string{"ann"}, Namespaces: []string{"team"}}}}
	ann, outsider := domain.NewAccess(domain.User{Name: "ann"}, plan), domain.NewAccess(domain.User{Name: "bob"}, plan)
	for _, test := range []struct {
		namespace, user string
		seen, accepted  bool
	}{
		{"team", "ann", true, true},
		{"team", "", true, true},
		{"team", "system:serviceaccount:team:argo", true, true},
		{"team", "bob", false, true},
		{"team", domain.ClusterIdentity{UserPrefix: "oidc:"}.Submitter("ann"), false, true},
		{"allot-user-bob", "bob", false, false},
		{"elsewhere", "", false, true},
	} {
		job := domain.Job{Queue: "q", Namespace: test.namespace, User: test.user}
		assert.Equal(t, test.seen, ann.SeesJob(job), test)
		assert.False(t, outsider.SeesJob(job), test)
		assert.Equal(t, test.accepted, plan.Queues["q"].Accepts(job), test)
	}
}
