package app

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/scenario"
)

var (
	admin = domain.User{Name: "admin", Role: domain.RoleAdmin}
	lead  = domain.User{Name: "ann", Role: domain.RoleUser}
)

// enforced is a cluster on which all is well, unless change says otherwise.
func enforced(change func(*domain.Cluster)) scenario.Step {
	return func(s *scenario.Scenario) {
		s.Cluster = domain.Cluster{Name: "lab", Source: domain.SourceInCluster, Scheduler: schedulers.All()[0], SyncedAt: time.Now(), Enforcing: true}
		s.Inventory.Components = append(s.Inventory.Components, domain.Component{Kind: domain.JobScheduler, Name: s.Cluster.Scheduler.Name})
		if change != nil {
			change(&s.Cluster)
		}
	}
}

// teams has ann's tenant "team" with the queue "ours", and the queue "theirs" beside it.
func teams(user domain.User, more ...scenario.Step) Scope {
	return newScope(user, scenario.Given(append(scenario.Steps{
		enforced(nil), scenario.Tenant("team", "admins=ann min.gpu=8"), scenario.Queue("ours", "tenant=team min.gpu=4"), scenario.Queue("theirs", "min.gpu=4"),
	}, more...)...))
}

// concernsAfter looks at a scope some time after its first job was submitted.
func concernsAfter(s Scope, passed time.Duration) []Concern {
	return situation{Scope: s, now: scenario.Epoch.Add(passed)}.concerns(concernKinds)
}

func summaries(concerns []Concern) (texts []string) {
	for _, c := range concerns {
		texts = append(texts, c.Summary)
	}
	return texts
}

func stuck(s *scenario.Scenario) { s.Jobs[len(s.Jobs)-1].Stuck = true }

func TestWhatNeedsAttentionAndWhoLearnsOfIt(t *testing.T) {
	type steps = scenario.Steps
	const same = "the same"
	for name, row := range map[string]struct {
		steps       steps
		admin, lead string
	}{
		"all is well":  {steps{scenario.Running("ours", "gpu=4")}, "", ""},
		"a stuck job":  {steps{scenario.Running("ours", "gpu=1"), stuck, scenario.Running("theirs", "gpu=1"), stuck}, "2 jobs are stuck, and hold quota.", "1 job is stuck, and holds quota."},
		"a long wait":  {steps{scenario.Waiting("theirs", "gpu=1")}, "1 job from over an hour ago is waiting.", ""},
		"a short wait": {steps{scenario.Waiting("ours", "gpu=1"), func(s *scenario.Scenario) { s.Jobs[0].Submitted = scenario.Epoch.Add(time.Hour) }}, "", ""},
		"a held job":   {steps{scenario.Waiting("ours", "gpu=1 paused")}, "", ""},
		"quota and no node": {
			steps{scenario.Running("ours", "gpu=1"), scenario.PodsOn(0)}, "1 job from over an hour ago is waiting.", same,
		},
		"failed cards":                    {steps{scenario.Node("n1", "unhealthy=2"), scenario.Node("n2", "unhealthy=1")}, "3 cards are unhealthy.", same},
		"failed cards under repair":       {steps{scenario.Node("n3", "unhealthy=2 cordoned")}, "", ""},
		"a node down in another's pool":   {steps{scenario.Node("n3", "down"), scenario.Pool("other", domain.Pool{Nodes: []string{"n3"}})}, "1 node is not ready.", ""},
		"minimums that the nodes miss":    {steps{scenario.Node("n2", "cordoned"), scenario.Queue("ours", "min.gpu=8")}, "3 guarantees cannot be met.", "2 guarantees cannot be met."},
		"daemons beside implied minimums": {steps{scenario.Queue("theirs", "min.gpu=8"), outside(domain.CPU, domain.Core)}, "", ""},
		"a pod outside the quotas":        {steps{outside(domain.GPU, 1)}, "Pods that no quota covers hold GPUs or other accelerators on 1 node.", ""},
		"a refused queue": {
			steps{enforced(func(c *domain.Cluster) { c.Report.Failed = map[string]string{"theirs": "no"} })}, "The cluster refuses 1 queue; Allot keeps trying.", "",
		},
		"a failed apply":   {steps{enforced(func(c *domain.Cluster) { c.Report.Failure = "no" })}, "The plan could not be applied; Allot keeps trying.", same},
		"a risky setting":  {steps{enforced(func(c *domain.Cluster) { c.Report.Warnings = []string{"x"} })}, "1 setting of the cluster puts the plan at risk.", ""},
		"enforcement off":  {steps{enforced(func(c *domain.Cluster) { c.Enforcing = false })}, "Enforcement is off.", same},
		"off after a half": {steps{enforced(func(c *domain.Cluster) { c.Enforcing, c.Report.Unfinished = false, true })}, domain.UnfinishedMessage, same},
		"a silent worker":  {steps{enforced(func(c *domain.Cluster) { c.SyncedAt = scenario.Epoch })}, "No worker is syncing this cluster.", same},
		"no scheduler":     {steps{scenario.WithoutComponents}, "Kueue was not found.", same},
	} {
		t.Run(name, func(t *testing.T) {
			if row.lead == same {
				row.lead = row.admin
			}
			for user, want := range map[*domain.User]string{&admin: row.admin, &lead: row.lead} {
				got := summaries(concernsAfter(teams(*user, row.steps...), 90*time.Minute))
				assert.Equal(t, domain.Without([]string{want}, []string{""}), got, user.Name)
			}
		})
	}
}

func outside(r domain.Resource, amount domain.Amount) scenario.Step {
	return func(s *scenario.Scenario) {
		s.Inventory.Nodes[0].Hold(domain.Pod{Role: domain.PodOutside, Requests: domain.Amounts{r: amount}})
	}
}

func TestKindsAreInOrderOfGravity(t *testing.T) {
	rank := map[Gravity]int{Critical: 1, Warning: 2, Notice: 3}
	for i, kind := range concernKinds[1:] {
		assert.LessOrEqual(t, rank[concernKinds[i].gravity], rank[kind.gravity], kind.name)
	}
}

func TestOneBacklogDoesNotHideAnother(t *testing.T) {
	var jobs scenario.Steps
	for range 10 {
		jobs = append(jobs, scenario.Waiting("theirs", "gpu=99"))
	}
	concerns := concernsAfter(teams(admin, append(jobs, scenario.Waiting("ours", "gpu=1"))...), 5*time.Hour)
	require.Len(t, concerns, 1)
	assert.Equal(t, 11, concerns[0].Total)
	var names []string
	for _, c := range concerns[0].Cases() {
		names = append(names, c.Label)
	}
	assert.Equal(t, []string{"job-1", "job-11", "job-2"}, names)
}

func TestASharedReasonIsSaidOnce(t *testing.T) {
	concerns := concernsAfter(teams(lead, scenario.Node("n2", "cordoned"), scenario.Queue("ours", "min.gpu=8")), 0)
	require.Len(t, concerns, 1)
	const lost = "Pool `default` is short of 8 GPUs: 1 node is cordoned."
	assert.Equal(t, []Case{
		{Link: Link{"team", "/clusters/lab/tenants/team"}, Text: "The tenant is guaranteed 5 of its 8 GPUs in pool `default`. " + lost, why: lost},
		{Link: Link{"ours", "/clusters/lab/pools/default/queues/ours"}, Text: "The queue is guaranteed 5 of its 8 GPUs in pool `default`.", why: lost},
	}, concerns[0].Cases())
}

func TestStandingsAreATreeOfTheLargestQueues(t *testing.T) {
	describe := func(s Scope) (rows []string) {
		standings, _ := s.Standings()
		for _, row := range standings {
			rows = append(rows, fmt.Sprintf("%d %s %s of %s", row.Depth, row.Holder.Name, row.Resource.Number(row.Used), row.Resource.Describe(row.Guaranteed)))
		}
		return rows
	}
	work := scenario.Steps{
		scenario.Queue("prep", "tenant=team"), scenario.Running("prep", "cpu=2"), scenario.Running("ours", "gpu=2"), scenario.Running("theirs", "gpu=6"),
	}
	team := []string{"0 team 2 of 8 GPUs", "1 ours 2 of 4 GPUs", "1 prep 2 of " + domain.CPU.Describe(0)}
	assert.Equal(t, append([]string{"0 theirs 6 of 4 GPUs"}, team...), describe(teams(admin, work...)))
	assert.Equal(t, team, describe(teams(lead, work...)))

	for i := range MaxStandings {
		work = append(work, scenario.Queue(fmt.Sprint("idle-", i), ""))
	}
	standings, omitted := teams(admin, work...).Standings()
	assert.Len(t, standings, MaxStandings+1)
	assert.Equal(t, 3, omitted)
}

func TestFirstStepsEndWithTheFirstEnforcedQueue(t *testing.T) {
	left := func(user domain.User, steps ...scenario.Step) (labels []string) {
		for _, step := range newScope(user, scenario.Given(steps...)).FirstSteps() {
			if !step.Done {
				labels = append(labels, step.Label)
			}
		}
		return labels
	}
	off, queue := enforced(func(c *domain.Cluster) { c.Enforcing = false }), scenario.Queue("a", "")
	all := []string{"Connect the cluster", "Have Kueue in the cluster", "Create a queue", "Switch enforcement on"}
	assert.Equal(t, all, left(admin, enforced(func(c *domain.Cluster) { c.Source, c.Enforcing = domain.SourceFile, false })))
	assert.Equal(t, all[1:], left(admin, off, scenario.WithoutComponents))
	assert.Equal(t, all[2:], left(admin, off))
	assert.Equal(t, all[3:], left(admin, off, queue))
	assert.Equal(t, all[2:3], left(admin, enforced(nil)))
	assert.Empty(t, left(admin, enforced(nil), queue))
	assert.Empty(t, left(admin, enforced(func(c *domain.Cluster) { c.Enforcing, c.Report = false, c.Report.Voided() }), queue), "it was on before")
	assert.Empty(t, left(lead, off))
}

// BenchmarkOverview has 5,000 nodes, 1,000 queues and 50,000 jobs, half of which have waited long.
func BenchmarkOverview(b *testing.B) {
	steps := scenario.Steps{enforced(nil), func(s *scenario.Scenario) {
		node := s.Inventory.Nodes[0]
		s.Inventory.Nodes = nil
		for i := range 5000 {
			node.Name, node.Ready = fmt.Sprintf("n%04d", i), i%100 != 0
			s.Inventory.Nodes = append(s.Inventory.Nodes, node)
		}
	}}
	for i := range 1000 {
		queue := fmt.Sprint("q", i)
		steps = append(steps, scenario.Queue(queue, "min.gpu=40"))
		for range 25 {
			steps = append(steps, scenario.Running(queue, "gpu=1"), scenario.Waiting(queue, "gpu=8"))
		}
	}
	state := scenario.Given(steps...)
	look := func(state *domain.State) {
		s := newScope(admin, state)
		s.Standings()
		for _, c := range concernsAfter(s, 1000*time.Hour) {
			c.Cases()
		}
	}
	b.Run("new state", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			fresh := state.WithSharedJobs(state.Jobs)
			b.StartTimer()
			look(fresh)
		}
	})
	b.Run("same state", func(b *testing.B) {
		look(state)
		for b.Loop() {
			look(state)
		}
	})
}
