package yarnlive

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/hadoop"
	"github.com/allot-project/allot/internal/cluster/yarn"
	. "github.com/allot-project/allot/internal/scenario"
)

func TestScheduler(t *testing.T) {
	s := newSite(t, hadoop.Options{Site: hadoop.Properties{ // a store with which YARN can validate, unlike LevelDB
		"yarn.scheduler.configuration.store.class": "fs", "yarn.scheduler.configuration.fs.path": "file://" + t.TempDir(),
	}})
	for _, test := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"a change by hand is put back", s.testDrift},
		{"a queue that leaves or moves drains first", s.testRetiring},
		{"a refusal has YARN's words and changes nothing", s.testRefusal},
		{"what is not Allot's is left alone", s.testOthers},
		{"a queue that is imported later outlasts the plan", s.testLateImport},
		{"applications are read, stopped and recorded", s.testJobs},
		{"what Allot wrote is stamped and read back", s.testReadingBack},
		{"an admin connects, adopts and withdraws in the console", s.testConsole},
		{"a queue at its quota holds up no other", s.testPassingAQuota},
		{"a tenant at its maximum holds up no other", s.testPassingATenant},
		{"a preempted application is recorded as evicted", s.testEviction},
	} {
		passed := t.Run(test.name, func(t *testing.T) {
			s.connect(t)
			test.run(t)
			s.killAll(t)
			eventually(t, func(c *assert.CollectT) { assert.NoError(c, s.scheduler.Uninstall(t.Context())) })
			assert.Equal(t, ownConfiguration, s.configuration(t), "after withdrawing")
		})
		require.True(t, passed, "the rest would start from what it left")
	}
	s.start(t, job("ann", "root.legacy", 1), 1)
}

func (s *site) killAll(t *testing.T) {
	text, err := s.Get(t.Context(), "/apps?states=ACCEPTED,RUNNING")
	require.NoError(t, err)
	var reply struct {
		Apps struct{ App []struct{ ID string } }
	}
	require.NoError(t, json.Unmarshal(text, &reply))
	for _, app := range reply.Apps.App {
		require.NoError(t, s.Kill(t.Context(), app.ID))
	}
}

var vision = Queue("vision", "users=ann min.gpu=2 quota.gpu=2")

func (s *site) testDrift(t *testing.T) {
	state, report := s.apply(t, vision)
	assert.Equal(t, domain.ApplyReport{}, report)
	written := s.configuration(t)
	assert.Equal(t, "7", written[prefix+"node-locality-delay"], "the site's own setting")
	s.refuses(t, job("bob", "root.vision", 1), "does not have permission")

	version, err := s.Get(t.Context(), "/scheduler-conf/version")
	require.NoError(t, err)
	assert.Equal(t, domain.ApplyReport{}, s.scheduler.Apply(t.Context(), state))
	again, err := s.Get(t.Context(), "/scheduler-conf/version")
	require.NoError(t, err)
	assert.JSONEq(t, string(version), string(again), "nothing is written twice")

	s.edit(t, ofQueue("update", "root.vision", entry("acl_submit_applications", "bob")+entry("max-parallel-apps", "0")+entry("state", "STOPPED")))
	assert.Equal(t, domain.ApplyReport{Repaired: []domain.Drift{
		{Object: "Queue root.vision", Queue: "vision", Change: "acl_submit_applications, max-parallel-apps, state was changed"},
	}}, s.scheduler.Apply(t.Context(), state))
	assert.Equal(t, written, s.configuration(t))
	s.refuses(t, job("bob", "root.vision", 1), "does not have permission")
	s.start(t, job("ann", "root.vision", 1), 1)
	require.ErrorIs(t, s.scheduler.Uninstall(t.Context()), domain.ErrInUse)
	assert.Equal(t, written, s.configuration(t), "a refused withdrawal changes nothing")
}

func (s *site) testRetiring(t *testing.T) {
	old := s.start(t, job("ann", "root.legacy", 2), 2)
	s.apply(t, Queue("vision", "min.gpu=100%"))
	s.apply(t, Queue("vision", "weight=3"), Queue("speech", "weight=1"))
	_, report := s.apply(t, vision)
	assert.Contains(t, strings.Join(report.Warnings, " "), "`root.legacy` is not in the plan")
	s.refuses(t, job("ann", "root.legacy", 1), "STOPPED")
	moving := s.start(t, job("ann", "root.vision", 2), 2)

	moved := Steps{Tenant("lab", "min.gpu=8"), Queue("vision", "tenant=lab users=ann min.gpu=8")}
	state, _ := s.apply(t, moved...)
	s.awaitJob(t, state, moving, func(c *assert.CollectT, job domain.Job) { assert.Equal(c, "vision", job.Queue) })
	// The new queue is owed all 8 cards, and gets them only as the others end.
	heir := s.start(t, job("ann", "root.lab.vision", 8), 4)
	require.NoError(t, s.Finish(t.Context(), old))
	s.awaitRunning(t, heir, 6)
	eventually(t, func(c *assert.CollectT) {
		assert.Empty(c, s.scheduler.Apply(t.Context(), state).Failure)
		assert.Equal(c, "lab,vision", s.configuration(t)[prefix+"root.queues"])
	})
	events, err := s.Events(t.Context(), 0)
	require.NoError(t, err)
	most := 0
	for _, event := range events {
		if event.ID == moving {
			assert.GreaterOrEqual(t, len(event.Nodes), most, "it never loses a container")
			most = len(event.Nodes)
		}
	}

	require.NoError(t, s.Kill(t.Context(), heir))
	s.apply(t, vision)
	s.start(t, job("ann", "root.vision", 0), 0)
	assert.Contains(t, s.scheduler.Apply(t.Context(), s.state(t, Tenant("vision", ""), Queue("a", "tenant=vision users=ann"))).Failure, "until it is empty")
	s.killAll(t)
	eventually(t, func(c *assert.CollectT) {
		assert.Empty(c, s.scheduler.Apply(t.Context(), s.state(t, Tenant("vision", ""), Queue("a", "tenant=vision users=ann"))).Failure)
	})
	s.start(t, job("ann", "root.vision.a", 1), 1)
}

func (s *site) testRefusal(t *testing.T) {
	s.apply(t, vision)
	written := s.configuration(t)
	report := s.scheduler.Apply(t.Context(), s.state(t, Queue("vision", "users=bob"), func(s *Scenario) {
		s.Plan.Unmodelled[yarn.Kind] = domain.Unmodelled{"queue/vision/ordering-policy": "by-whim"}
	}))
	assert.Regexp(t, "validation failed.*by-whim", report.Failure)
	assert.Equal(t, written, s.configuration(t))
	s.refuses(t, job("bob", "root.vision", 1), "does not have permission")
	s.start(t, job("ann", "root.vision", 1), 1)

	stranger := s.origin()
	stranger.Settings.User = "bob"
	_, scheduler, err := yarn.Dialect{}.Connect("lab", stranger, nil)
	require.NoError(t, err)
	assert.Contains(t, scheduler.Apply(t.Context(), s.state(t, vision)).Failure, "`bob` must be in `yarn.admin.acl`")
}

func (s *site) testOthers(t *testing.T) {
	state, _ := s.apply(t, vision, Queue("speech", ""))
	s.edit(t, ofQueue("add", "root.guests", entry("capacity", "[memory=1024,vcores=1]"))+
		"<global-updates>"+entry(prefix+"queue-mappings", "u:bob:root.speech")+"</global-updates>")
	_, report := s.apply(t, Queue("vision", "users=ann,bob min.gpu=2 quota.gpu=2"))
	assert.Contains(t, strings.Join(report.Warnings, " "), "added to YARN's queues: `root.guests`")
	assert.Contains(t, strings.Join(report.Warnings, " "), "does not let go of `root.speech`")
	written := s.configuration(t)
	assert.Equal(t, "[memory=1024,vcores=1]", written[prefix+"root.guests.capacity"])
	assert.Equal(t, "ann,bob", written[prefix+"root.vision.acl_submit_applications"])

	_, twin, err := yarn.Dialect{}.Connect("twin", s.origin(), nil)
	require.NoError(t, err)
	assert.Contains(t, twin.Apply(t.Context(), state).Failure, "as the cluster `lab`")
	require.NoError(t, twin.Uninstall(t.Context()))
	assert.Equal(t, written, s.configuration(t))

	s.edit(t, ofQueue("update", "root.guests", entry("state", "STOPPED")))
	s.edit(t, "<remove-queue>root.guests</remove-queue><global-updates><entry><key>"+prefix+"queue-mappings</key></entry></global-updates>")
}

func (s *site) testLateImport(t *testing.T) {
	state, _ := s.apply(t, Queue("vision", "users=ann"))
	s.edit(t, ofQueue("add", "root.guests", entry("capacity", "1w")+entry("acl_submit_applications", "bob")+entry("ordering-policy", "fair")))
	files, err := s.scheduler.Existing(t.Context())
	require.NoError(t, err)
	read, err := yarn.Dialect{}.Import(files, state.Inventory)
	require.NoError(t, err)
	_, report := s.apply(t, func(s *Scenario) { s.Plan = read.Plan })
	require.Empty(t, report.Warnings)
	running := s.start(t, job("bob", "root.guests", 1), 1)

	require.NoError(t, s.scheduler.Uninstall(t.Context()))
	left := s.configuration(t)
	assert.Equal(t, []string{"legacy,guests", "fair"}, []string{left[prefix+"root.queues"], left[prefix+"root.guests.ordering-policy"]})
	s.start(t, job("bob", "root.guests", 2), 2)
	s.awaitRunning(t, running, 1)
	s.refuses(t, job("ann", "root.guests", 1), "does not have permission")

	s.killAll(t)
	eventually(t, func(c *assert.CollectT) {
		text, err := s.Get(t.Context(), "/apps?states=ACCEPTED,RUNNING")
		require.NoError(c, err)
		assert.NotContains(c, string(text), "root.guests")
	})
	s.edit(t, ofQueue("update", "root.guests", entry("state", "STOPPED")))
	s.edit(t, "<remove-queue>root.guests</remove-queue>")
}

func (s *site) testJobs(t *testing.T) {
	began := time.Now()
	state, _ := s.apply(t, Queue("vision", "users=ann min.gpu=4 max_applications=1"), Queue("speech", "users=bob min.gpu=4"))
	first := s.start(t, job("ann", "root.vision", 3), 3)
	held := domain.Amounts{domain.GPU: 3, domain.CPU: 3 * domain.Core, domain.Memory: 3 * 1024 * domain.MiB}
	running := s.awaitJob(t, state, first, func(c *assert.CollectT, job domain.Job) {
		assert.Equal(c, []domain.Placed{{Node: "gpu-1", Pool: domain.DefaultPool, Pods: 3, Requests: held}}, job.Placed)
	})
	assert.Equal(t, []any{"train <b>", "ann", domain.JobRunning, held}, []any{running.Name, running.User, running.State(), running.Requests})

	managed := job("ann", "root.vision", 1)
	managed.Master, managed.LifetimeSeconds = hadoop.Resources{hadoop.Memory: 512, hadoop.VCores: 1}, 3600
	second, err := s.Submit(t.Context(), managed)
	require.NoError(t, err)
	waiting := s.awaitJob(t, state, second, func(c *assert.CollectT, job domain.Job) { assert.Equal(c, domain.Core, job.Requests[domain.CPU]) })
	assert.Equal(t, []any{domain.JobWaiting, domain.Duration(3600)}, []any{waiting.State(), waiting.MaxRunTime})

	short := job("bob", "root.speech", 1)
	short.LifetimeSeconds = 2
	third, err := s.Submit(t.Context(), short)
	require.NoError(t, err)

	control, err := yarn.Dialect{}.Control("lab", s.origin())
	require.NoError(t, err)
	stop := func(job domain.Job) error {
		return control.Act(t.Context(), state, domain.Work{Parts: []*domain.Job{&job}}, domain.JobAction{Verb: domain.StopJob})
	}
	elsewhere := running
	elsewhere.Queue = "speech"
	require.ErrorIs(t, stop(elsewhere), domain.ErrNotFound, "the right to stop it was judged by another queue")
	require.NoError(t, stop(waiting))
	require.NoError(t, stop(waiting))
	require.NoError(t, s.Finish(t.Context(), first))

	exits := map[string]domain.Exit{}
	collect := func(c *assert.CollectT) {
		require.NoError(c, s.scheduler.Exits(t.Context(), state, began, func(told []domain.Exit) error {
			for _, exit := range told {
				exits[exit.Job.ID] = exit
			}
			return nil
		}))
		outcomes := map[string]domain.Outcome{}
		for _, id := range []string{first, second, third} {
			outcomes[id] = exits[id].Outcome
		}
		assert.Equal(c, map[string]domain.Outcome{first: domain.Succeeded, second: domain.Stopped, third: domain.TimedOut}, outcomes)
	}
	eventually(t, collect)
	assert.Equal(t, "It was killed by yarn.", exits[second].Reason)

	clear(exits)
	s.connect(t)
	eventually(t, collect)
	assert.True(t, exits[first].Surmised, "a new connection has only what YARN remembers")
	assert.Equal(t, running.Key(), exits[first].Job.Key())
	assert.Positive(t, exits[first].Job.Requests[domain.Memory])
}

func (s *site) testEviction(t *testing.T) {
	state, _ := s.apply(t, Queue("vision", "users=ann min.gpu=6"), Queue("speech", "users=bob min.gpu=2"))
	s.start(t, job("bob", "root.speech", 2), 2)
	borrower := s.start(t, job("bob", "root.speech", 1), 1)
	s.awaitJob(t, state, borrower, func(c *assert.CollectT, job domain.Job) { assert.True(c, job.Admitted()) })
	s.start(t, job("ann", "root.vision", 6), 6)
	s.awaitJob(t, state, borrower, func(c *assert.CollectT, job domain.Job) { assert.False(c, job.Admitted()) })
	var evictions []domain.Exit
	require.NoError(t, s.scheduler.Exits(t.Context(), state, time.Now(), func(told []domain.Exit) error {
		evictions = domain.Keep(told, func(exit domain.Exit) bool { return exit.Job.ID == borrower })
		return nil
	}))
	require.Len(t, evictions, 1)
	assert.Equal(t, &domain.Eviction{Cause: domain.EvictedForGuarantee}, evictions[0].Eviction)
}

func (s *site) testPassingAQuota(t *testing.T) {
	s.passes(t, "root.small", Queue("small", "users=bob quota.gpu=1"))
}

func (s *site) testPassingATenant(t *testing.T) {
	s.passes(t, "root.lab.small", Tenant("lab", "max.gpu=1"), Queue("small", "tenant=lab users=bob"))
}

// passes has a queue wait at its limit of one card, while another comes to use much more of its capacity, and so is last in YARN's order.
func (s *site) passes(t *testing.T, limited string, steps ...Step) {
	state, _ := s.apply(t, append(steps, Queue("large", "users=ann"), Queue("idle", "weight=6"))...)
	planned := s.configuration(t)
	round := func(c *assert.CollectT) {
		jobs, err := s.scheduler.Jobs(state)
		require.NoError(c, err)
		report := s.scheduler.Apply(t.Context(), domain.NewState(state.Cluster, state.Plan, state.Inventory, jobs))
		assert.Equal(c, domain.ApplyReport{}, report)
	}
	blocked := s.start(t, job("bob", limited, 2), 1)
	passing, err := s.Submit(t.Context(), job("ann", "root.large", 7))
	require.NoError(t, err)
	s.awaitRunningWhile(t, passing, 7, round)
	eventually(t, func(c *assert.CollectT) {
		round(c)
		assert.Equal(c, planned, s.configuration(t), "once no other waits")
	})
	s.awaitRunning(t, blocked, 1)
	events, err := s.Events(t.Context(), 0)
	require.NoError(t, err)
	own := domain.Keep(events, func(event hadoop.Event) bool { return event.ID == blocked })
	assert.True(t, slices.IsSortedFunc(own, func(a, b hadoop.Event) int { return len(a.Nodes) - len(b.Nodes) }), "no container was lost: %v", own)
}

func (s *site) testReadingBack(t *testing.T) {
	conformance.ReadsBack(t, s.scheduler, func(queues map[string]domain.Queue) *domain.State {
		state, _ := s.apply(t, func(s *Scenario) { s.Plan.Queues = queues })
		return state
	})
}

func TestAClusterWithHadoopsDefaultsIsToldWhatToSet(t *testing.T) {
	s := newSite(t, hadoop.Options{Site: hadoop.Properties{"yarn.acl.enable": "false", "yarn.resourcemanager.scheduler.monitor.enable": "false"}})
	s.connect(t)
	state := s.state(t, vision)
	report := s.scheduler.Apply(t.Context(), state)
	assert.Contains(t, report.Failure, "Set `yarn.scheduler.configuration.store.class`")
	require.Len(t, report.Warnings, 2)
	assert.Contains(t, report.Warnings[0], "`yarn.acl.enable` false, so anyone can submit")
	assert.Contains(t, report.Warnings[1], "preemption off")
	_, err := s.scheduler.Existing(t.Context())
	assert.ErrorContains(t, err, "Upload its `capacity-scheduler.xml`")

	state = s.state(t, Queue("legacy", "users=ann"))
	file, err := yarn.Dialect{}.Manifests(t.Context(), state)
	require.NoError(t, err)
	require.NoError(t, s.Refresh(t.Context(), file))
	stranger := s.start(t, job("bob", "root.legacy", 1), 1)
	s.awaitJob(t, state, stranger, func(c *assert.CollectT, job domain.Job) { assert.Equal(c, domain.JobRunning, job.State()) })
}
