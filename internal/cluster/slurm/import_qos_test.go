package slurm

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
)

func sample(t *testing.T, name string) string {
	content, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(content)
}

func TestAQOSInADumpAndInAListIsMerged(t *testing.T) {
	plan, losses := imported(t, sample(t, "2505.dump"), sample(t, "2505.qos"))
	assert.Equal(t, domain.LimitOf(4), plan.Queues["vision"].Quota[domain.GPU])
	assert.Empty(t, losses)

	const accounts = "Cluster - 'site':QOS='fast'\nAccount - 'a'"
	const dump = "QOS - 'fast':Description='fast':GrpTRES=mem=2G,gres/gpu=4:MaxJobsPU=3:MaxWallDurationPerJob=120:MaxTRESPerJob=cpu=2:Priority=9\n" + accounts
	const table = "Name|Priority|GrpTRES|MaxJobsPU|MaxWall|MaxTRES|Descr\nfast|9|gres/gpu=4,mem=2048M|3|02:00:00|cpu=2|a|b"
	want, _ := imported(t, accounts, table)
	assert.Equal(t, 2*domain.Hour, want.Queues["a"].MaxRunTime)
	for _, files := range [][]string{{dump}, {dump, table}, {table, dump}} {
		plan, losses := imported(t, files...)
		assert.Equal(t, want, plan)
		require.Len(t, losses, 1)
		assert.Equal(t, 1, strings.Count(losses[0], "=cpu=2"))
	}
	_, losses = imported(t, dump, "Name|GrpTRES\nfast|gres/gpu=8")
	assert.Contains(t, losses, "1, line 2: QOS fast: Its `GrpTRES=gres/gpu=8` is left out, since an earlier file has `mem=2G,gres/gpu=4`.")
}

func TestTheQOSWins(t *testing.T) {
	plan, _ := imported(t, sample(t, "qos-wins.dump"), sample(t, "qos-wins.qos"))
	vision, speech := plan.Queues["vision"], plan.Queues["speech"]
	assert.Equal(t, domain.Limits{domain.GPU: domain.LimitOf(16)}, vision.Quota)
	assert.Equal(t, domain.LimitOf(10), vision.Allocations[domain.DefaultPool].Policies[domain.DefaultUser].MaxApplications)
	assert.Empty(t, speech.Quota)
	half := domain.Share{Percent: domain.Whole / 2}
	assert.Equal(t, domain.Shares{domain.GPU: half, domain.CPU: half}, speech.Allocations[domain.DefaultPool].Max)
}

func TestWhichLimitCounts(t *testing.T) {
	// What ann of the queue a, under the tenant t, is held to. 0 is no limit.
	type held struct {
		tenantGPUs, gpus, jobs, userGPUs, userJobs domain.Amount
		state                                      domain.QueueState
	}
	for name, c := range map[string]struct {
		qos, tenant, account, user, sibling, loss string
		want                                      held
	}{
		"each TRES by itself":      {qos: ":GrpTRES=cpu=8", account: ":GrpTRES=gres/gpu=4,cpu=2", want: held{gpus: 4}, loss: "its own for `cpu` is left out"},
		"a QOS before the user":    {qos: ":GrpTRES=gres/gpu=8:GrpJobs=9", user: ":GrpTRES=gres/gpu=1:GrpJobs=1", want: held{gpus: 8, jobs: 9}},
		"a QOS before the parent":  {qos: ":GrpTRES=gres/gpu=8", tenant: ":GrpTRES=gres/gpu=2", want: held{gpus: 8}},
		"a QOS before a hold":      {qos: ":GrpJobs=9", tenant: ":GrpJobs=0", sibling: ":QOS='normal'", want: held{jobs: 9}},
		"a hold hides no limit":    {tenant: ":GrpJobs=0", account: ":GrpJobs=5", want: held{jobs: 5, state: domain.QueueHeld}},
		"a parent that binds some": {qos: ":GrpTRES=gres/gpu=8", tenant: ":GrpTRES=gres/gpu=2", sibling: ":QOS='normal'", want: held{tenantGPUs: 2, gpus: 2}, loss: "lets it past the limit for `gres/gpu`"},
		"per account and Grp":      {qos: ":MaxTRESPerAccount=gres/gpu=6:MaxJobsPA=7", account: ":GrpTRES=gres/gpu=4:MaxJobs=1", want: held{gpus: 4, jobs: 7}},
		"per user and Grp":         {qos: ":MaxTRESPerUser=gres/gpu=6:MaxJobsPU=7", user: ":GrpTRES=gres/gpu=4:MaxJobs=1", want: held{userGPUs: 4, userJobs: 7}},
		"the nearest MaxJobs":      {tenant: ":MaxJobs=1", account: ":MaxJobs=2", user: ":MaxJobs=3", want: held{userJobs: 3}},
		"MaxJobs beside GrpJobs":   {account: ":MaxJobs=2", user: ":GrpJobs=9", want: held{userJobs: 2}},
		"reopened further down":    {tenant: ":MaxSubmitJobs=0", account: ":MaxSubmitJobs=5", loss: "`MaxSubmitJobs=5` is left out"},
		"closed by the QOS":        {qos: ":MaxSubmitJobsPA=0", want: held{state: domain.QueueDraining}},
		"normal among several":     {qos: ":GrpJobs=9", account: ":QOS='+normal'", want: held{}, loss: "may also ask for the QOS `q`"},
		"the one that is left":     {qos: ":GrpJobs=9", tenant: ":QOS='normal,q'", account: ":QOS='-normal'", want: held{jobs: 9}},
		"relative for each user":   {qos: ":Flags='Relative,NoDecay':MaxTRESPerUser=gres/gpu=50:MaxJobsPU=2", want: held{userJobs: 2}, loss: "cannot be a percentage"},
	} {
		t.Run(name, func(t *testing.T) {
			dump := "QOS - 'q'" + c.qos + "\nCluster - 'site':QOS='q'\nAccount - 't'" + c.tenant + "\nParent - 't'\nAccount - 'a'" + c.account
			if c.sibling != "" {
				dump += "\nAccount - 'b'" + c.sibling
			}
			plan, losses := imported(t, dump+"\nParent - 'a'\nUser - 'ann'"+c.user)
			queue := plan.Queues["a"]
			policy, _ := queue.Allocations[domain.DefaultPool].PolicyFor("ann")
			if c.want.state == "" {
				c.want.state = domain.QueueOpen
			}
			assert.Equal(t, c.want, held{
				plan.Tenants["t"].Allocations[domain.DefaultPool].Max[domain.GPU].Amount, queue.Quota[domain.GPU].Amount(), queue.MaxApplications.Amount(),
				policy.Max[domain.GPU].Amount(), policy.MaxApplications.Amount(), queue.State,
			})
			assert.Contains(t, strings.Join(losses, "\n"), c.loss)
		})
	}
}

func TestTheNormalQOSHoldsWhereNoneIsNamed(t *testing.T) {
	plan, _ := imported(t, "Cluster - 'site'\nAccount - 'a'", "Name|MaxWall\nnormal|01:00:00")
	assert.Equal(t, domain.Hour, plan.Queues["a"].MaxRunTime)
}

// The options are all that a dump of Slurm 26.05 writes, and all of its partitions.
func TestEverySettingIsKeptOrListed(t *testing.T) {
	const association = "DefaultQOS=other Fairshare=7 GrpTRESMins=cpu=7 GrpTRESRunMins=cpu=7 GrpTRES=cpu=7 GrpTRES=node=7 GrpJobs=7 GrpJobsAccrue=7 " +
		"GrpSubmitJobs=7 GrpWall=7 MaxTRESMinsPerJob=cpu=7 MaxTRESRunMins=cpu=7 MaxTRESPerJob=cpu=7 MaxTRESPerNode=cpu=7 MaxJobs=7 MaxJobsAccrue=7 " +
		"MaxSubmitJobs=7 MaxWallDurationPerJob=7 MinPrioThresh=7 Priority=7 QOS=+other Comment=x"
	const files = "QOS - 'normal'{QOS}\nCluster - 'site'{Cluster}\nAccount - 't'{Tenant}\nAccount - 'u'\nParent - 't'\nAccount - 'a'{Account}\nAccount - 'b'\n" +
		"Parent - 'a'\nUser - 'ann'{User}\x00PartitionName=main Nodes=a {Partition}"
	places := map[string]string{
		"Cluster": strings.Replace(association, "Fairshare=7", "", 1), "Tenant": association, "Account": association,
		"User": association + " AdminLevel=Operator Coordinator=a WCKeys=x DefaultWCKey=x Partition=other",
		"QOS": "Flags=DenyOnLimit Flags=OverPartQOS GraceTime=7 GrpJobsAccrue=7 GrpJobs=7 GrpSubmitJobs=7 GrpTRES=cpu=7 GrpTRESMins=cpu=7 GrpTRESRunMins=cpu=7 " +
			"GrpWall=7 LimitFactor=2.000000 MaxJobsPA=7 MaxJobsPU=7 MaxJobsAccruePA=7 MaxJobsAccruePU=7 MaxSubmitJobsPA=7 MaxSubmitJobsPU=7 MaxTRESMinsPerJob=cpu=7 " +
			"MaxTRESPerAccount=cpu=7 MaxTRESPerJob=cpu=7 MaxTRESPerNode=cpu=7 MaxTRESPerUser=cpu=7 MaxTRESRunMinsPerAccount=cpu=7 MaxTRESRunMinsPerUser=cpu=7 " +
			"MaxWallDurationPerJob=7 MinPrioThresh=7 MinTRESPerJob=cpu=7 Preempt=other PreemptMode=cancel PreemptExemptTime=7 Priority=7 UsageFactor=0.000000 UsageThreshold=0.5",
		"Partition": "AllocNodes=x AllowAccounts=u AllowGroups=x AllowQos=other Alternate=x CpuBind=core DefaultTime=7 DefCpuPerGPU=7 DefMemPerCPU=7 DefMemPerGPU=7 " +
			"DefMemPerNode=7 DenyAccounts=t DenyQos=normal DisableRootJobs=YES Exclusive=NODE ExclusiveTopo=YES ExclusiveUser=YES GraceTime=7 Hidden=YES LLN=YES " +
			"MaxCPUsPerNode=7 MaxCPUsPerSocket=7 MaxMemPerCPU=7 MaxMemPerNode=7 MaxNodes=7 MaxTime=7 MinNodes=7 OverSubscribe=FORCE OverTimeLimit=7 PowerDownOnIdle=YES " +
			"PreemptMode=CANCEL PriorityJobFactor=7 PriorityTier=7 QOS=other ReqResv=YES ResumeTimeout=7 RootOnly=YES SelectTypeParameters=CR_Core State=DOWN " +
			"SuspendTime=7 SuspendTimeout=7 Topology=x TRESBillingWeights=CPU=2",
	}
	with := func(place, option string) (domain.Plan, []string) {
		text := strings.Replace(files, "{"+place+"}", option, 1)
		for other := range places {
			text = strings.Replace(text, "{"+other+"}", "", 1)
		}
		return imported(t, strings.Split(text, "\x00")...)
	}
	plain, none := with("", "")
	require.Empty(t, none)
	for place, options := range places {
		for _, option := range strings.Fields(options) {
			if place != "Partition" {
				option = ":" + option
			}
			if plan, losses := with(place, option); len(losses) == 0 {
				assert.NotEqual(t, plain, plan, "%s %s", place, option)
			}
		}
	}
}
