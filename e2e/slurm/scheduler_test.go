//go:build linux

package slurm

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/internal/cluster/slurm"
)

// site is a cluster with accounts of its own, and Allot's connection to it.
type site struct {
	*rig
	source    *slurm.Source
	scheduler *slurm.Scheduler
	// own is the database before Allot has written to it.
	own string
}

func TestScheduler(t *testing.T) {
	r := newRig(t)
	r.addNodes(conformance.GPUNode("gpu-1", nil), conformance.GPUNode("east-1", map[string]string{"zone": "East"}))
	s := &site{rig: r, source: slurm.NewSource(r.conf), scheduler: slurm.Connect(r.conf, "lab")}
	s.sacctmgr("add qos fast Priority=5 MaxTRESPerUser=gres/gpu=2")
	s.sacctmgr("add account physics GrpTRES=gres/gpu=4,mem=1536G QOS=fast DefaultQOS=fast")
	s.sacctmgr("add user bob Account=physics Partition=East")
	s.own = s.database()

	ctx, stop := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	watching.Go(func() { s.source.Watch(ctx, func() {}) })
	watching.Go(func() { s.scheduler.Watch(ctx, func() {}) })
	t.Cleanup(func() { stop(); watching.Wait() })
	s.awaitNode(t, "gpu-1", domain.NodeIdle)

	for _, test := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"a removed member is barred, and deleted once their jobs have ended", s.testRemovedMember},
		{"names that are keywords or very long stay names", s.testNames},
		{"a Unix group's users, and a member under another name, can submit", s.testGroups},
		{"a change by hand is put back", s.testDrift},
		{"what is not Allot's is left alone", s.testOthers},
		{"a MaxWall that the site set is kept", s.testSiteWall},
		{"jobs say why they wait", s.testReasons},
		{"Max applications holds over two pools", s.testMaxApplications},
		{"protected work takes a minimum back, and no more", s.testMinimum},
		{"protected work evicts no one while other jobs fill the minimum", s.testFilledMinimum},
		{"an adopted site keeps its order", s.testOrder},
		{"maintenance drains a node", s.testDrain},
		{"the exported file writes what Apply would", s.testExport},
		{"the present configuration is imported", s.testImport},
		{"what Allot wrote is stamped and read back", func(t *testing.T) {
			conformance.ReadsBack(t, s.scheduler, func(queues queues) *domain.State { return s.apply(t, queues) })
		}},
		{"slices are usable, and let no card through", s.testSlices}, // last, since it adds a node
	} {
		t.Run(test.name, func(t *testing.T) {
			test.run(t)
			for _, partition := range []string{"main", "East"} {
				s.must("scancel", "--partition="+partition)
			}
			eventually(t, func(c *assert.CollectT) { assert.NoError(c, s.scheduler.Uninstall(t.Context())) })
			assert.Equal(t, s.own, s.database(), "after withdrawing")
		})
	}
	t.Run("nothing is written that Slurm would ignore", func(t *testing.T) {
		r.settings = []string{"AccountingStorageEnforce=associations"}
		r.addNodes()
		report := slurm.Connect(r.conf, "lab").Apply(t.Context(), s.state(t, queues{"a": queueOf("ann")}))
		assert.Contains(t, report.Failure, "AccountingStorageEnforce=limits,qos")
		assert.Equal(t, s.own, s.database())
	})
}

func eventually(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, conformance.Timeout, 2*conformance.Tick)
}

func (s *site) sacctmgr(command string) string {
	return s.must("sacctmgr", append([]string{"--immediate", "--noheader", "--parsable2"}, strings.Fields(command)...)...)
}

func (s *site) database() string {
	return strings.Join([]string{s.sacctmgr("show association"), s.sacctmgr("show account"), s.sacctmgr("show user"), s.sacctmgr("show qos")}, "\n")
}

func (s *site) membersOf(account string) []string {
	return strings.Fields(s.sacctmgr("show association format=User where Account=" + account))
}

func (s *site) awaitNode(t *testing.T, name string, want domain.NodeState) (node domain.Node) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		inventory, err := s.source.Inventory()
		require.NoError(c, err)
		node, _ = inventory.Node(name)
		assert.Equal(c, want, node.State())
	})
	return node
}

type queues = map[string]domain.Queue

// queueOf may use 2 GPUs in the default pool.
func queueOf(members ...string) domain.Queue {
	queue := domain.NewQueue()
	queue.Members, queue.Quota[domain.GPU], queue.Allocations = members, domain.LimitOf(2), domain.Allocations{domain.DefaultPool: {}}
	return queue
}

func (s *site) state(t *testing.T, queues queues) *domain.State {
	var inventory domain.Inventory
	eventually(t, func(c *assert.CollectT) {
		var err error
		inventory, err = s.source.Inventory()
		assert.NoError(c, err)
	})
	plan := domain.Plan{Pools: map[string]domain.Pool{"east": {Selector: "zone=East"}}, Queues: queues}
	return domain.NewState(domain.Cluster{Name: "lab", Scheduler: slurm.Dialect{}.Info()}, plan.Tidy(), inventory, nil)
}

func (s *site) apply(t *testing.T, queues queues) *domain.State {
	t.Helper()
	state := s.state(t, queues)
	report := s.scheduler.Apply(t.Context(), state)
	require.True(t, report.Settled(), "%+v", report)
	require.Empty(t, report.Warnings)
	return state
}

func (s *site) submit(t *testing.T, user string, at place, options ...string) string {
	t.Helper()
	id, err := submit(t.Context(), conformance.GPUJob("", user), at, options...)
	require.NoError(t, err)
	return id
}

func (s *site) awaitRunning(t *testing.T, id string) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		state, _ := run(t.Context(), "", "squeue", "--noheader", "--format=%T %r", "--jobs="+id)
		assert.Equal(c, "RUNNING None", state)
	})
}

var (
	inA = place{"lab.default.a", "main"}
	inB = place{"lab.east.b", "East"}
)

func (s *site) testGroups(t *testing.T) {
	queue := queueOf("robert@example.com")
	queue.Groups = []string{"chemists", "nobody-has-this"}
	state := s.state(t, queues{"a": queue})
	state.Cluster.Identity.Names = map[string]string{"robert@example.com": "bob"}
	report := s.scheduler.Apply(t.Context(), state)
	require.Empty(t, report.Failed)
	require.Len(t, report.Warnings, 1)
	assert.Contains(t, report.Warnings[0], "cannot list the Unix group `nobody-has-this`")

	_, err := submit(t.Context(), conformance.GPUJob("", "stranger"), inA)
	require.ErrorIs(t, err, conformance.ErrRefused)
	s.awaitRunning(t, s.submit(t, "ann", inA))
	s.awaitRunning(t, s.submit(t, "bob", inA))
	eventually(t, func(c *assert.CollectT) {
		jobs, err := s.scheduler.Jobs(state)
		require.NoError(c, err)
		require.Len(c, jobs, 2)
		assert.ElementsMatch(c, []string{"ann", "robert@example.com"}, []string{jobs[0].User, jobs[1].User})
	})

	s.apply(t, queues{"a": queueOf("bob")})
	_, err = submit(t.Context(), conformance.GPUJob("", "ann"), inA)
	assert.ErrorIs(t, err, conformance.ErrRefused)
}

func (s *site) testRemovedMember(t *testing.T) {
	s.apply(t, queues{"a": queueOf("ann", "bob")})
	b := queueOf("ann")
	b.Allocations = domain.Allocations{"east": {}}
	s.apply(t, queues{"a": queueOf("ann", "bob"), "b": b})
	job := s.submit(t, "ann", inA)
	s.awaitRunning(t, job)

	without := queues{"a": queueOf("bob"), "b": b}
	s.apply(t, without)
	_, err := submit(t.Context(), conformance.GPUJob("", "ann"), inA)
	require.ErrorIs(t, err, conformance.ErrRefused)
	assert.ErrorContains(t, s.scheduler.Uninstall(t.Context()), "User ann in account lab.default.a: it has jobs")
	s.apply(t, without)
	assert.Equal(t, []string{"ann", "bob"}, s.membersOf(inA.account))
	s.awaitRunning(t, job)

	s.apply(t, queues{"a": queueOf("ann", "bob"), "b": b})
	again := s.submit(t, "ann", inA)
	s.awaitRunning(t, again)

	s.must("scancel", job, again)
	state := s.state(t, without)
	eventually(t, func(c *assert.CollectT) {
		assert.Empty(c, s.scheduler.Apply(t.Context(), state).Warnings)
		assert.Equal(c, []string{"bob"}, s.membersOf(inA.account))
	})
	assert.Equal(t, inB.account, s.sacctmgr("show user ann format=DefaultAccount"))
	s.awaitRunning(t, s.submit(t, "ann", inB))
}

func (s *site) testNames(t *testing.T) {
	long := strings.Repeat("q", domain.MaxNameLength-1)
	state := s.apply(t, queues{"set": queueOf("all", "set", "where"), long + "a": queueOf("ann"), long + "b": queueOf("ann")})
	assert.Equal(t, []string{"all", "set", "where"}, s.membersOf("lab.default.set"))

	for queue, user := range map[string]string{"set": "where", long + "a": "ann", long + "b": "ann"} {
		sample, err := slurm.Dialect{}.SampleJob(state, queue, user)
		require.NoError(t, err)
		_, err = run(t.Context(), user, "sh", "-c", "export SBATCH_OUTPUT=/dev/null; "+sample)
		require.NoError(t, err)
	}
	s.apply(t, queues{"set": queueOf("set", "where")})
	assert.Equal(t, []string{"set", "where"}, s.membersOf("lab.default.set"))
}

func (s *site) testDrift(t *testing.T) {
	s.apply(t, queues{"a": queueOf("ann", "bob")})
	written := s.database()
	s.sacctmgr("modify account lab.default.a set GrpTRES=gres/gpu=-1,cpu=1")
	s.sacctmgr("modify user ann where Account=lab.default.a set QOS+=fast")
	s.sacctmgr("add user ann,stranger Account=lab.default.a")

	// A change of the plan makes Allot read again, as it otherwise would within half a minute.
	report := s.scheduler.Apply(t.Context(), s.state(t, queues{"a": queueOf("ann", "bob"), "b": queueOf()}))
	assert.Equal(t, []domain.Drift{
		{Object: "Account lab.default.a", Queue: "a", Change: "GrpTRES was changed"},
		{Object: "User ann in account lab.default.a", Queue: "a", Change: "DefaultQOS, QOS was changed"},
	}, report.Repaired)
	s.apply(t, queues{"a": queueOf("ann", "bob")})
	assert.Equal(t, written, s.database())
}

func (s *site) testOthers(t *testing.T) {
	s.apply(t, queues{"a": queueOf("ann")})
	s.sacctmgr("add account guest Parent=lab.default.a")
	s.sacctmgr("add account lab.default.b Parent=root GrpJobs=9")

	report := s.scheduler.Apply(t.Context(), s.state(t, queues{"b": queueOf("ann")}))
	assert.Equal(t, map[string]string{"b": "Account lab.default.b exists and is not Allot's, so Allot leaves it alone."}, report.Failed)
	assert.Contains(t, strings.Join(report.Warnings, "\n"), "Account lab.default.a is no longer in the plan, but is still there")
	assert.Error(t, s.scheduler.Uninstall(t.Context()))
	assert.Equal(t, "lab.default.a|", s.sacctmgr("show association format=ParentName,GrpJobs where Account=guest"))
	assert.Equal(t, "root|9", s.sacctmgr("show association format=ParentName,GrpJobs where Account=lab.default.b"))
	s.sacctmgr("delete account guest,lab.default.b")
}

func (s *site) testSiteWall(t *testing.T) {
	plain, timed := queueOf("ann"), queueOf("ann")
	timed.MaxRunTime = 5 * domain.Hour
	s.apply(t, queues{"a": plain, "b": plain, "c": plain})
	s.sacctmgr("modify account lab.default.a set MaxWall=2:00:00")
	s.sacctmgr("modify qos lab.b set MaxWall=1-03:00:00")
	// Each Allot is a new one, which knows only what Slurm tells it.
	jobsGet := func(queue domain.Queue, want ...string) {
		t.Helper()
		report := slurm.Connect(s.conf, "lab").Apply(t.Context(), s.state(t, queues{"a": queue, "b": queue, "c": queue}))
		require.True(t, report.Settled(), "%+v", report)
		eventually(t, func(c *assert.CollectT) {
			var got []string
			for _, name := range []string{"a", "b", "c"} {
				id := s.submit(t, "ann", place{"lab.default." + name, "main"}, "--hold")
				got = append(got, s.must("squeue", "--noheader", "--format=%l", "--jobs="+id))
			}
			assert.Equal(c, want, got)
		})
	}
	jobsGet(plain, "2:00:00", "1-03:00:00", "UNLIMITED")
	jobsGet(timed, "5:00:00", "5:00:00", "5:00:00")
	timed.MaxRunTime = domain.Hour
	jobsGet(timed, "1:00:00", "1:00:00", "1:00:00")
	jobsGet(plain, "2:00:00", "1-03:00:00", "UNLIMITED")
}

func (s *site) testReasons(t *testing.T) {
	state := s.apply(t, queues{"a": queueOf("ann")})
	first := s.submit(t, "ann", inA, "--job-name=a|b\nc", "--gres=gpu:t4:2")
	s.awaitRunning(t, first)
	want := map[string]string{
		first:                             "",
		s.submit(t, "ann", inA):           "The queue's quota is 2 GPUs, with 2 in use; the job asks for 1.",
		s.submit(t, "ann", inA, "--hold"): "Its owner holds it, until `scontrol release`.",
		s.submit(t, "ann", inA, "--begin=now+1hour"):   "Its earliest start time has not come.",
		s.submit(t, "ann", inA, "--dependency="+first): "It waits for a job that it depends on.",
	}
	s.submit(t, "bob", place{"physics", "East"})
	eventually(t, func(c *assert.CollectT) {
		jobs, err := s.scheduler.Jobs(state)
		require.NoError(c, err)
		got := map[string]string{}
		for _, job := range jobs {
			if got[job.ID] = ""; job.Admitted() {
				assert.Equal(c, "a|b\nc", job.Name)
				assert.Equal(c, domain.Amounts{domain.GPU: 2, domain.CPU: 4 * domain.Core, domain.Memory: domain.MiB}, job.Charged[domain.DefaultPool])
			} else {
				got[job.ID] = explain.WhyWaits(state.WithJobs(jobs), job, slurm.Dialect{}.Forecast(state.WithJobs(jobs)), func(domain.Holder) bool { return false })[0].Text
			}
		}
		assert.Equal(c, want, got)
	})
	assert.EqualValues(t, 2, s.awaitNode(t, "gpu-1", domain.NodeBusy).Used[domain.GPU])
}

func (s *site) testMaxApplications(t *testing.T) {
	a := queueOf("ann")
	a.MaxApplications, a.Quota[domain.GPU], a.Allocations["east"] = domain.LimitOf(2), domain.Limit{}, domain.Allocation{}
	state := s.apply(t, queues{"a": a})
	awaitRunningIn := func(partitions ...string) {
		eventually(t, func(c *assert.CollectT) {
			assert.Empty(c, s.scheduler.Apply(t.Context(), state).Failure)
			running := strings.Fields(s.must("squeue", "--noheader", "--states=RUNNING", "--format=%P"))
			assert.LessOrEqual(t, len(running), 2)
			assert.ElementsMatch(c, partitions, running)
		})
	}
	first := s.submit(t, "ann", inA)
	s.submit(t, "ann", inA)
	awaitRunningIn("main", "main")

	s.submit(t, "ann", place{"lab.east.a", "East"})
	awaitRunningIn("main", "main")
	s.must("scancel", first)
	awaitRunningIn("main", "East")
}

func (s *site) testDrain(t *testing.T) {
	s.apply(t, queues{"a": queueOf("ann")})
	running := s.submit(t, "ann", inA)
	s.awaitRunning(t, running)
	require.NoError(t, s.source.Cordon(t.Context(), "gpu-1", true))
	assert.True(t, s.awaitNode(t, "gpu-1", domain.NodeMaintenance).OwnCordon)
	waiting := s.submit(t, "ann", inA)
	eventually(t, func(c *assert.CollectT) {
		assert.Regexp(c, "DRAINED|ReqNodeNotAvail", s.must("squeue", "--noheader", "--format=%r", "--jobs="+waiting))
	})
	s.awaitRunning(t, running)
	require.NoError(t, s.source.Cordon(t.Context(), "gpu-1", false))
	s.awaitRunning(t, waiting)

	s.must("scontrol", "update", "NodeName=east-1", "State=DRAIN", "Reason=fan")
	for _, on := range []bool{true, false} {
		require.NoError(t, s.source.Cordon(t.Context(), "east-1", on))
		assert.Equal(t, "fan", s.must("sinfo", "--noheader", "--list-reasons", "--format=%E"))
		assert.NoError(t, s.source.Cordon(t.Context(), "has-left", on))
	}
	s.must("scontrol", "update", "NodeName=east-1", "State=UNDRAIN")
}

func (s *site) testExport(t *testing.T) {
	a := queueOf("ann", "bob")
	a.Priority, a.State, a.Quota[domain.Memory] = 3, domain.QueueHeld, domain.LimitOf(1500*domain.GiB+domain.MiB)
	state := s.state(t, queues{"a": a})
	file, err := slurm.Dialect{}.Manifests(t.Context(), state)
	require.NoError(t, err)
	s.write("allot.sacctmgr", 0o644, strings.ReplaceAll(string(file), "Cluster=lab", "Cluster="+slurmName))
	firstLine, _, _ := strings.Cut(string(file), "\n")
	_, err = run(t.Context(), "", "sh", "-c", "cd "+s.dir+"; "+strings.TrimPrefix(firstLine, "# Run with: "))
	require.NoError(t, err)

	written := s.database()
	s.apply(t, queues{"a": a})
	// The file cannot know that Slurm tracks shards, which no node has.
	assert.Equal(t, written, strings.ReplaceAll(s.database(), "gres/shard=0,", ""))
}

func (s *site) testImport(t *testing.T) {
	state := s.apply(t, queues{"a": queueOf("ann")})
	files, err := s.scheduler.Existing(t.Context())
	require.NoError(t, err)
	imported, err := slurm.Dialect{}.Import(files, state.Inventory)
	require.NoError(t, err)

	assert.Equal(t, []string{"physics"}, domain.SortedNames(imported.Plan.Queues))
	physics := imported.Plan.Queues["physics"]
	assert.Equal(t, domain.Limits{domain.GPU: domain.LimitOf(4), domain.Memory: domain.LimitOf(1536 * domain.GiB)}, physics.Quota)
	assert.Equal(t, []string{"bob"}, physics.Members)
	assert.Equal(t, 5, physics.Priority)
	assert.Equal(t, domain.LimitOf(2), physics.Allocations["east"].Policies[domain.DefaultUser].Max[domain.GPU])
	assert.Equal(t, map[string]string{"east-1": "east", "gpu-1": "main"}, domain.AssignNodes(imported.Plan, state.Inventory.Nodes))
	require.Len(t, imported.Losses, 3)
	assert.Equal(t, "Account lab.default", imported.Losses[0].Subject)
	for _, ofPartition := range imported.Losses[1:] {
		assert.Contains(t, ofPartition.Reason, "stay in slurm.conf: `PreemptMode=REQUEUE`.")
	}
}
