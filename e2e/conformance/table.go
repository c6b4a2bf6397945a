package conformance

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
)

// greedy is more jobs than the default pool can run.
const greedy = 18

// row is one line of the acceptance table.
type row struct {
	// These are as in a scenario.
	name   string
	proves domain.Feature
	needs  needs
	// plan posts the forms, and returns once they are applied.
	plan func(*testing.T)
	// jobs submits the jobs and checks which run. It does not use Allot.
	jobs func(*testing.T)
	// waits is why a job of queue "a" waits afterwards.
	waits explain.WaitKind
	// then is a further step, if there is one, for which Allot has to run.
	then func(*testing.T)
	// weighted rows need Allot to divide the surplus as demand changes.
	weighted bool
}

// tableScenarios has each row with Allot running, and then those that hold without it.
func (s *suite) tableScenarios() []scenario {
	var with, without []scenario
	for _, r := range slices.Concat(s.limitRows(), s.sharingRows(), s.userRows()) {
		with = append(with, scenario{name: r.name, proves: r.proves, needs: r.needs, test: func(t *testing.T) {
			r.plan(t)
			r.jobs(t)
			s.waitsFor(t, "a", r.waits)
			if r.then != nil {
				r.then(t)
			}
		}})
		if !r.weighted {
			without = append(without, scenario{name: r.name, prefix: "Allot is stopped: ", proves: r.proves, needs: r.needs, test: func(t *testing.T) {
				r.plan(t)
				s.server.Stop()
				defer func() { require.NoError(t, s.server.Restart(t.Context())) }()
				r.jobs(t)
			}})
		}
	}
	return append(with, without...)
}

// aloneRuns has queue "a" ask for more than there is, and checks how much it gets.
func (s *suite) aloneRuns(want int) func(*testing.T) {
	return func(t *testing.T) {
		s.ledger.Submit(t, greedy, GPUJob("a", ann))
		s.ledger.Settles(t, ByQueue, Counts{"a": want})
	}
}

func (s *suite) limitRows() []row {
	return []row{{
		name:   "a maximum of 6",
		proves: domain.FeatureMaximum,
		plan: func(t *testing.T) {
			s.createQueue(t, "a")
			s.allocate(t, "a", "max.gpu=6")
			s.applied(t, "a")
		},
		jobs:  s.aloneRuns(6),
		waits: explain.WaitQueueMaximum,
	}, {
		name:   "a GPU quota of None, then No limit",
		proves: domain.FeatureExclusiveGPU,
		needs:  needs{domain.FeatureQuota},
		plan: func(t *testing.T) {
			s.createQueue(t, "a", "gpu_mode=none")
			s.applied(t, "a")
		},
		jobs: func(t *testing.T) {
			s.ledger.Submit(t, 1, CPUJob("a", bob, 4))
			s.ledger.Submit(t, greedy, GPUJob("a", ann))
			s.ledger.Settles(t, ByUser, Counts{ann: 0, bob: 1})
		},
		waits: explain.WaitQueueMaximum,
		then: func(t *testing.T) {
			s.post(t, "/queues/a", "gpu_mode=unlimited")
			s.ledger.Settles(t, ByUser, Counts{ann: 16, bob: 1})
		},
	}, {
		name:  "a GPU quota of No limit",
		needs: needs{domain.FeatureExclusiveGPU},
		plan: func(t *testing.T) {
			s.createQueue(t, "a", "gpu_mode=unlimited")
			s.applied(t, "a")
		},
		jobs:  s.aloneRuns(16),
		waits: explain.WaitPoolFull,
	}, {
		name:   "an idle sibling reserves 4",
		proves: domain.FeatureReserved,
		plan: func(t *testing.T) {
			s.createQueue(t, "a")
			s.createQueue(t, "b")
			s.allocate(t, "b", "min.gpu=4", "reserved.gpu=4")
			s.applied(t, "a", "b")
		},
		jobs:  s.aloneRuns(12),
		waits: explain.WaitSiblingReserve,
	}, {
		name:   "a quota of 8 over two pools",
		proves: domain.FeatureQuota,
		needs:  needs{domain.FeaturePools},
		plan: func(t *testing.T) {
			s.createQueue(t, "a", "pool=east", "gpu_mode=limit", "gpu=8")
			s.post(t, "/pools/west/queues/a", "weight=1")
			s.applied(t, "a")
		},
		jobs:  s.aloneRuns(8),
		waits: explain.WaitQueueMaximum,
	}, {
		name:   "a maximum of 3 applications",
		proves: domain.FeatureMaxApplications,
		plan: func(t *testing.T) {
			s.createQueue(t, "a", "max_applications=3")
			s.applied(t, "a")
		},
		jobs:  s.aloneRuns(3),
		waits: explain.WaitMaxApplications,
	}, {
		name:   "a shared GPU quota of 32 GiB",
		proves: domain.FeatureSharedGPU,
		plan: func(t *testing.T) {
			s.createQueue(t, "a", "pool=shared", "gpu_mode=none", "shared_gpu_mode=limit", "shared_gpu=32")
			s.applied(t, "a")
		},
		jobs: func(t *testing.T) {
			s.ledger.Submit(t, 10, SharedJob("a", ann))
			s.ledger.Settles(t, ByQueue, Counts{"a": 4})
		},
		waits: explain.WaitQueueMaximum,
	}, {
		name:   "a tenant's maximum of 10",
		proves: domain.FeatureMaximum,
		plan: func(t *testing.T) {
			s.createTenant(t, "team")
			s.post(t, "/pools/default/tenants/team", "max.gpu=10")
			s.createQueue(t, "a", "tenant=team")
			s.createQueue(t, "b", "tenant=team")
			s.applied(t, "a", "b")
		},
		jobs: func(t *testing.T) {
			// "b" stays below its half, so that the split is the same with and without a division by weight.
			s.ledger.Submit(t, 4, GPUJob("b", bob))
			s.ledger.Settles(t, ByQueue, Counts{"b": 4})
			s.ledger.Submit(t, greedy, GPUJob("a", ann))
			s.ledger.Settles(t, ByQueue, Counts{"a": 6, "b": 4})
		},
		waits: explain.WaitTenantMaximum,
	}}
}

func (s *suite) sharingRows() []row {
	// pair plans queues "a" and "b", and any others with a weight of 4.
	pair := func(a, b []string, idle ...string) func(*testing.T) {
		return func(t *testing.T) {
			for _, queue := range idle {
				s.createQueue(t, queue)
				s.allocate(t, queue, "weight=4")
			}
			s.createQueue(t, "a")
			s.createQueue(t, "b")
			s.allocate(t, "a", a...)
			s.allocate(t, "b", b...)
			s.applied(t, "a", "b")
		}
	}
	// takenBack lets "a" have the whole pool, and then "b" ask for it too.
	takenBack := func(a, b int) func(*testing.T) {
		return func(t *testing.T) {
			s.aloneRuns(16)(t)
			s.ledger.Submit(t, greedy, GPUJob("b", bob))
			s.ledger.Settles(t, ByQueue, Counts{"a": a, "b": b})
			require.Equal(t, Counts{"a": a, "b": b}, s.ledger.NeverEvicted(ByQueue), "no more was taken than was needed")
		}
	}
	// kept lets "a" run 8 GPU jobs and some for CPUs, and then both ask for more.
	kept := func(cpuJobs int) func(*testing.T) {
		byQueueOfGPUJobs := func(job Job) string {
			if job.Pod[domain.GPU] == 0 {
				return "CPU only"
			}
			return job.Queue
		}
		return func(t *testing.T) {
			s.ledger.Submit(t, 8, GPUJob("a", ann))
			s.ledger.Submit(t, cpuJobs, CPUJob("a", ann, 5)) // small, so that a scheduler of pods can leave room on both nodes
			s.ledger.Settles(t, byQueueOfGPUJobs, Counts{"a": 8, "CPU only": cpuJobs})
			_, before := s.ledger.Totals()
			s.ledger.Submit(t, greedy, GPUJob("b", bob))
			// Or a scheduler that takes nothing back for a weight could give the last free card to "a".
			require.Eventually(t, func() bool { return s.ledger.Running(ByQueue)["b"] >= 8 }, Timeout, Tick)
			s.ledger.Submit(t, greedy-8, GPUJob("a", ann))
			s.ledger.Settles(t, byQueueOfGPUJobs, Counts{"a": 8, "b": 8, "CPU only": cpuJobs})
			_, after := s.ledger.Totals()
			require.Equal(t, before, after, "evictions")
		}
	}
	heavy, guaranteed := []string{"weight=100"}, []string{"weight=1", "min.gpu=8"}
	one, three := []string{"weight=1"}, []string{"weight=3"}
	minimum, weight := domain.FeatureMinimum, domain.FeatureWeight
	rows := []row{
		{name: "a minimum is taken back from a weight of 100", proves: minimum, plan: pair(heavy, guaranteed), jobs: takenBack(8, 8)},
		{name: "a minimum is kept against a weight of 100", proves: minimum, plan: pair(guaranteed, heavy), jobs: kept(0)},
		{name: "a minimum is kept while borrowing 90 CPUs", proves: minimum, plan: pair(guaranteed, heavy), jobs: kept(18)},
		{name: "weights of 1 and 3", proves: weight, plan: pair(one, three), jobs: takenBack(4, 12), weighted: true},
		{name: "weights of 1 and 3 beside an idle 4", proves: weight, plan: pair(one, three, "c"), jobs: takenBack(4, 12), weighted: true},
	}
	for i := range rows {
		rows[i].waits = explain.WaitPoolFull
	}
	return rows
}

func (s *suite) userRows() []row {
	bothRun := func(want Counts) func(*testing.T) {
		return func(t *testing.T) {
			s.ledger.Submit(t, 10, GPUJob("a", ann))
			s.ledger.Submit(t, 10, GPUJob("a", bob))
			s.ledger.Settles(t, ByUser, want)
		}
	}
	return []row{{
		name:   "a user's cap of 8 vCores and a default of 12",
		proves: domain.FeatureUserLimits,
		plan: func(t *testing.T) {
			s.createQueue(t, "a")
			s.allocate(t, "a",
				"policies.0.username="+domain.DefaultUser, "policies.0.weight=1", "policies.0.max_vcores=12",
				"policies.1.username="+ann, "policies.1.weight=1", "policies.1.max_vcores=8")
			s.applied(t, "a")
		},
		jobs:  bothRun(Counts{ann: 2, bob: 3}),
		waits: explain.WaitUserCap,
	}, {
		name:   "users of weight 1 and 3 under a maximum of 8",
		proves: domain.FeatureUserWeight,
		needs:  needs{domain.FeatureMaximum},
		plan: func(t *testing.T) {
			s.createQueue(t, "a")
			s.allocate(t, "a", "max.gpu=8",
				"policies.0.username="+ann, "policies.0.weight=1", "policies.1.username="+bob, "policies.1.weight=3")
			s.applied(t, "a")
		},
		jobs:     bothRun(Counts{ann: 2, bob: 6}),
		waits:    explain.WaitQueueMaximum,
		weighted: true,
	}, {
		name:   "2 applications for a user and 5 for the tenant",
		proves: domain.FeatureUserLimits,
		needs:  needs{domain.FeatureMaxApplications},
		plan: func(t *testing.T) {
			s.createTenant(t, "team", "max_applications=5")
			s.createQueue(t, "a", "tenant=team")
			s.allocate(t, "a", "policies.0.username="+ann, "policies.0.weight=1", "policies.0.max_applications=2")
			s.applied(t, "a")
		},
		jobs:  bothRun(Counts{ann: 2, bob: 3}),
		waits: explain.WaitMaxApplications,
	}}
}
