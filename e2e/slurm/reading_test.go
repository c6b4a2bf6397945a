//go:build linux

package slurm

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/internal/cluster/slurm"
)

// TestReading compares what Allot reads of a site with what Slurm does there.
func TestReading(t *testing.T) {
	r := newRig(t)
	r.addNodes(conformance.GPUNode("gpu-1", nil), conformance.SharingNode("shared-1", map[string]string{"zone": "shared"}))
	t.Log(r.must("sinfo", "--version"))
	s := &site{rig: r, source: slurm.NewSource(r.conf), scheduler: slurm.Connect(r.conf, "lab")}
	ctx, stop := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	watching.Go(func() { s.source.Watch(ctx, func() {}) })
	t.Cleanup(func() { stop(); watching.Wait() })
	s.awaitNode(t, "gpu-1", domain.NodeIdle)

	t.Run("an import has the limits that Slurm holds jobs to", s.testImportedLimits)
	t.Run("a card with shards is free for a whole job until one is taken", s.testCardsBothWays)
}

// fill submits jobs of ann's, and returns how many run once Slurm has found a limit for the rest.
func (s *site) fill(t *testing.T, at place, pod domain.Amounts, jobs int) (running int) {
	for range jobs {
		eventually(t, func(c *assert.CollectT) { // slurmctld hears of an association a moment later
			_, err := submit(t.Context(), conformance.Job{Name: "fill", User: "ann", Pod: pod}, at)
			assert.NoError(c, err)
		})
	}
	eventually(t, func(c *assert.CollectT) {
		text, err := run(t.Context(), "", "squeue", "--noheader", "--format=%T/%r", "--account="+at.account)
		require.NoError(c, err)
		running = strings.Count(text, "RUNNING")
		assert.Equal(c, jobs, running+strings.Count(text, "PENDING/QOS")+strings.Count(text, "PENDING/Assoc")+strings.Count(text, "PENDING/Max"), text)
	})
	return running
}

func (s *site) testImportedLimits(t *testing.T) {
	sites := []struct {
		qos, parent, account, user string
		want                       int
	}{
		{qos: "GrpTRES=gres/gpu=3", parent: "GrpTRES=gres/gpu=1", account: "GrpTRES=gres/gpu=1", user: "GrpTRES=gres/gpu=1", want: 3},
		{qos: "MaxJobsPerUser=3 LimitFactor=1", account: "MaxJobs=1", want: 3},
		{qos: "MaxTRESPerAccount=gres/gpu=3 MaxJobsPerAccount=3", account: "GrpTRES=gres/gpu=2 MaxJobs=1", want: 2},
		{qos: "MaxTRESPerUser=gres/gpu=3", parent: "MaxJobs=2", user: "GrpJobs=3", want: 2},
	}
	for i, c := range sites {
		s.sacctmgr(fmt.Sprintf("add qos q%d %s", i, c.qos))
		s.sacctmgr(fmt.Sprintf("add account t%d QOS=q%[1]d %s", i, c.parent))
		s.sacctmgr(fmt.Sprintf("add account a%d Parent=t%[1]d %s", i, c.account))
		s.sacctmgr(fmt.Sprintf("add user ann Account=a%d Partition=main %s", i, c.user))
	}
	files, err := s.scheduler.Existing(t.Context())
	require.NoError(t, err)
	imported, err := slurm.Dialect{}.Import(files, s.state(t, nil).Inventory)
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(imported.Losses), "LimitFactor=1")
	assert.Contains(t, fmt.Sprint(imported.Losses), "stay in slurm.conf: `PreemptMode=REQUEUE`.", "no default of a partition is a loss")

	const jobs = 4
	plan := imported.Plan.Tidy()
	for i, c := range sites {
		name := fmt.Sprint("a", i)
		queue := plan.Queues[name]
		policy, _ := queue.Allocations["main"].PolicyFor("ann")
		planned := min(queue.Quota[domain.GPU].Cap(jobs), queue.MaxApplications.Cap(jobs), policy.Max[domain.GPU].Cap(jobs), policy.MaxApplications.Cap(jobs))
		if share, limited := plan.Tenants[queue.Tenant].Allocations["main"].Max[domain.GPU]; limited {
			planned = min(planned, share.Amount)
		}
		assert.EqualValues(t, c.want, planned, "in the plan: %+v", c)
		assert.Equal(t, c.want, s.fill(t, place{name, "main"}, domain.Amounts{domain.GPU: 1}, jobs), "in Slurm: %+v", c)
		s.must("scancel", "--account="+name)
	}
}

func (s *site) testCardsBothWays(t *testing.T) {
	at := place{"cards", "shared"}
	s.sacctmgr("add account cards")
	s.sacctmgr("add user ann Account=cards")
	for _, step := range []struct {
		pod              domain.Amounts
		cards, sharedGiB domain.Amount
	}{{domain.Amounts{domain.GPU: 1}, 3, 48}, {domain.Amounts{domain.SharedGPU: 8 * domain.SharedGiB}, 2, 40}} {
		eventually(t, func(c *assert.CollectT) {
			_, err := submit(t.Context(), conformance.Job{Name: "card", User: "ann", Pod: step.pod}, at)
			assert.NoError(c, err)
		})
		eventually(t, func(c *assert.CollectT) {
			inventory, err := s.source.Inventory()
			require.NoError(c, err)
			node, _ := inventory.Node("shared-1")
			assert.Equal(c, step.cards, node.Free(domain.GPU))
			assert.Equal(c, step.sharedGiB*domain.SharedGiB, node.Free(domain.SharedGPU))
		})
	}
}
