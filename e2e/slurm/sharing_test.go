//go:build linux

package slurm

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/internal/cluster/slurm"
)

func inMain(queue string) place { return place{"lab.default." + queue, "main"} }

// awaitJobs waits until each job is as wanted: "running", "evicted", or the reason why it waits.
func (s *site) awaitJobs(t *testing.T, want map[string]string) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		got := map[string]string{}
		for line := range strings.Lines(s.must("squeue", "--noheader", "--Format=JobID,RestartCnt,State,Reason:40")) {
			switch job := strings.Fields(line); {
			case job[1] != "0":
				got[job[0]] = "evicted"
			case job[2] == "RUNNING":
				got[job[0]] = "running"
			default:
				got[job[0]] = job[3]
			}
		}
		assert.Equal(c, want, got)
	})
}

// testMinimum fills the 8 cards of the default pool from a queue within its minimum, and from one that has none.
func (s *site) testMinimum(t *testing.T) {
	const protected = "--qos=lab.default.a.protected"
	borrower, guaranteed := queueOf("ann"), queueOf("ann")
	borrower.Quota[domain.GPU], guaranteed.Quota[domain.GPU] = domain.Limit{}, domain.Limit{}
	s.apply(t, queues{"a": guaranteed, "b": borrower, "c": guaranteed})
	jobs := map[string]string{s.submit(t, "ann", inMain("c"), "--gres=gpu:1"): "running"}
	jobs[s.submit(t, "ann", inMain("b"), "--gres=none")] = "running" // evicting it would free no card
	large, small := s.submit(t, "ann", inMain("b"), "--gres=gpu:4"), s.submit(t, "ann", inMain("b"), "--gres=gpu:3")
	jobs[large], jobs[small] = "running", "running"
	s.awaitJobs(t, jobs)

	guaranteed.Allocations = domain.Allocations{domain.DefaultPool: {Min: domain.Shares{domain.GPU: {Amount: 4}}}}
	plan := queues{"a": guaranteed, "b": borrower, "c": guaranteed}
	state := s.apply(t, plan)
	ordinary, tooLarge := s.submit(t, "ann", inA), s.submit(t, "ann", inA, protected, "--gres=gpu:5")
	jobs[ordinary], jobs[tooLarge] = "Resources", "MaxGRESPerAccount"
	s.awaitJobs(t, jobs)
	eventually(t, func(c *assert.CollectT) {
		found, err := s.scheduler.Jobs(state)
		require.NoError(c, err)
		found = domain.Keep(found, func(job domain.Job) bool { return job.Protected })
		require.Len(c, found, 1)
		waits := explain.WhyWaits(state, found[0], slurm.Dialect{}.Forecast(state), func(domain.Holder) bool { return false })
		assert.Equal(c, explain.WaitMinimum, waits[0].Kind, waits[0].Text)
	})
	s.must("scancel", ordinary, tooLarge)
	delete(jobs, ordinary)
	delete(jobs, tooLarge)

	// Either of b's jobs makes room for 3 cards, and only one may go.
	first := s.submit(t, "ann", inA, protected, "--gres=gpu:3")
	s.awaitRunning(t, first)
	if jobs[first] = "running"; s.must("squeue", "--noheader", "--Format=RestartCnt", "--jobs="+large) != "0" {
		jobs[large] = "evicted"
	} else {
		jobs[small] = "evicted"
	}
	s.awaitJobs(t, jobs)

	// One more card is within the minimum, until the budget is spent.
	spent := guaranteed.Clone()
	spent.Budgets = domain.Budgets{Own: domain.Budget{Hours: domain.GPUHour, Period: domain.Monthly, WhenSpent: domain.SpentBorrow}, Spent: map[string]int64{"": 1}}
	s.apply(t, queues{"a": spent, "b": borrower, "c": guaranteed})
	eventually(t, func(c *assert.CollectT) {
		assert.Regexp(c, `MaxTRESPA=\S*gres/gpu=0`, s.must("scontrol", "show", "assoc_mgr", "flags=qos", "qos=lab.default.a.protected"))
	})
	second := s.submit(t, "ann", inA, protected)
	jobs[second] = "MaxCpuPerAccount"
	s.awaitJobs(t, jobs)
	s.apply(t, plan)
	s.awaitRunning(t, second)

	// The QOS outlasts the minimum while it has jobs, and the last borrower can leave the list.
	s.apply(t, queues{"a": borrower, "c": guaranteed})
	assert.Equal(t, "lab.default.a.protected", s.sacctmgr("show qos lab.default.a.protected format=Name"))
	s.apply(t, queues{"a": guaranteed, "c": guaranteed})
	assert.Empty(t, s.sacctmgr("show qos lab.default.c.protected format=Preempt"))
}

// testFilledMinimum has a queue's ordinary jobs hold all of its minimum of 4 cards, and then half.
func (s *site) testFilledMinimum(t *testing.T) {
	const qos = "lab.default.a.protected"
	borrower, guaranteed := queueOf("ann"), queueOf("ann")
	borrower.Quota[domain.GPU], guaranteed.Quota[domain.GPU] = domain.Limit{}, domain.Limit{}
	guaranteed.Allocations = domain.Allocations{domain.DefaultPool: {Min: domain.Shares{domain.GPU: {Amount: 4}}}}
	state := s.apply(t, queues{"a": guaranteed, "b": borrower})
	round := func(count int) {
		eventually(t, func(c *assert.CollectT) {
			found, err := s.scheduler.Jobs(state)
			require.NoError(c, err)
			require.Len(c, found, count)
			require.Empty(c, domain.Keep(found, func(job domain.Job) bool { return !job.Admitted() && !job.Protected }))
			assert.True(c, s.scheduler.Apply(t.Context(), state.WithJobs(found)).Settled())
		})
	}
	own, leaves := s.submit(t, "ann", inA, "--gres=gpu:2"), s.submit(t, "ann", inA, "--gres=gpu:2")
	lent := s.submit(t, "ann", inMain("b"), "--gres=gpu:4")
	round(3)
	s.sacctmgr("add qos marker") // slurmctld hears of changes a little later, and in order
	eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, s.must("scontrol", "show", "assoc_mgr", "flags=qos"), "QOS=marker")
	})
	s.sacctmgr("delete qos marker")
	claim := s.submit(t, "ann", inA, "--qos="+qos, "--gres=gpu:2")
	round(4)
	s.awaitJobs(t, map[string]string{own: "running", leaves: "running", lent: "running", claim: "Resources"})

	s.must("scancel", claim, leaves)
	s.awaitRunning(t, s.submit(t, "ann", inMain("b"), "--gres=gpu:2"))
	round(3)
	claim = s.submit(t, "ann", inA, "--qos="+qos, "--gres=gpu:2")
	round(4)
	s.awaitRunning(t, claim)
}

// testOrder adopts a site whose figures are higher than a plan's, and lets the same users wait in its accounts and in Allot's.
func (s *site) testOrder(t *testing.T) {
	accounts := []struct{ name, share, qos string }{{"big", "9000", "normal"}, {"small", "3000", "normal"}, {"gold", "2000", "gold"}, {"silver", "2000", "silver"}}
	s.sacctmgr("add qos gold Priority=50000")
	s.sacctmgr("add qos silver Priority=20000")
	for _, a := range accounts {
		s.sacctmgr("add account " + a.name + " Fairshare=" + a.share + " QOS=" + a.qos + " DefaultQOS=" + a.qos)
	}
	s.sacctmgr("add user ann Account=big,small,gold,silver Partition=main")
	files, err := s.scheduler.Existing(t.Context())
	require.NoError(t, err)
	state := s.state(t, nil)
	imported, err := slurm.Dialect{}.Import(files, state.Inventory)
	require.NoError(t, err)
	report := s.scheduler.Apply(t.Context(), state.With(imported.Plan.Tidy(), state.Inventory))
	require.True(t, report.Settled(), "%+v", report)
	assert.Empty(t, report.Warnings)

	// sshare tells what part of its level an account has, and sprio what a QOS adds to a job's priority.
	eventually(t, func(c *assert.CollectT) {
		for _, a := range accounts {
			var shares []float64
			for line := range strings.Lines(s.must("sshare", "--noheader", "--parsable2", "--format=User,NormShares", "--accounts="+a.name+",lab.main."+a.name)) {
				if share, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimPrefix(line, "|")), 64); err == nil {
					shares = append(shares, share)
				}
			}
			require.Len(c, shares, 2, a.name)
			assert.InEpsilon(c, shares[0], shares[1], 0.01, a.name)
		}
	})
	s.must("scontrol", "update", "PartitionName=main", "State=DOWN")
	for _, name := range []string{"gold", "silver"} {
		sites, allots := s.submit(t, "ann", place{name, "main"}), s.submit(t, "ann", place{"lab.main." + name, "main"})
		factor := func(id string) string { return s.must("sprio", "--noheader", "--format=%Q", "--jobs="+id) }
		assert.Equal(t, map[string]string{"gold": "10000", "silver": "4000"}[name], factor(sites))
		assert.Equal(t, factor(sites), factor(allots), name)
		s.must("scancel", sites, allots)
	}
	s.must("scontrol", "update", "PartitionName=main", "State=UP")

	eventually(t, func(c *assert.CollectT) { assert.NoError(c, s.scheduler.Uninstall(t.Context())) })
	s.sacctmgr("delete user ann")
	s.sacctmgr("delete account big,small,gold,silver")
	s.sacctmgr("delete qos gold,silver")
}

const slice domain.Resource = "nvidia.com/mig-1g.10gb"

// testSlices has one pool with both cards and slices.
func (s *site) testSlices(t *testing.T) {
	node := conformance.GPUNode("mig-1", nil)
	node.Offers[domain.GPU], node.Offers[slice] = 3, 7
	s.settings = []string{"AccountingStorageTRES=gres/gpu,gres/shard,gres/gpu:t4,gres/gpu:1g.10gb"}
	s.addNodes(node)
	s.awaitNode(t, node.Name, domain.NodeIdle)
	class, mixed := queueOf("ann"), queueOf("ann")
	class.Quota[domain.GPU], class.Quota[slice] = domain.LimitOf(0), domain.LimitOf(4)
	mixed.Quota[domain.GPU], mixed.Quota[slice] = domain.LimitOf(1), domain.LimitOf(2)
	s.apply(t, queues{"a": class, "b": mixed})

	jobs := map[string]string{}
	for _, job := range []struct{ queue, options, want string }{
		{"a", "--gres=gpu:t4:1", "QOSGrpGRES"},
		{"a", "--gres=gpu:1", "QOSMinGRES"},
		{"a", "--gres=gpu:1g.10gb:1,gpu:t4:1", "QOSGrpGRES"},
		{"a", "--gres=gpu:1 --qos=lab.a", "AssocGrpGRES"},
		{"a", "--gres=gpu:1g.10gb:3", "running"},
		{"a", "--gres=gpu:1g.10gb:1", "running"},
		{"a", "--gres=gpu:1g.10gb:1", "AssocGrpGRES"},
		{"a", "--gres=none --qos=lab.a", "running"},
		{"b", "--gres=gpu:2", "AssocGrpGRES"},
		{"b", "--gres=gpu:t4:1", "running"},
		{"b", "--gres=gpu:1g.10gb:2 --qos=lab.default.b.1g.10gb", "running"},
		{"b", "--gres=gpu:1g.10gb:1 --qos=lab.default.b.1g.10gb", "AssocGrpGRES"},
	} {
		id := s.submit(t, "ann", inMain(job.queue), strings.Fields(job.options)...)
		if jobs[id] = job.want; job.want == "running" {
			s.awaitRunning(t, id)
		}
	}
	s.awaitJobs(t, jobs)
}
