package slurm

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

const (
	sampleConf = `ClusterName=site  # a comment
NodeName=a,b CPUs=64
PartitionName=DEFAULT MaxTime=1-00:00:00
PartitionName=all Nodes=ALL
partitionname=main Nodes=a \
  Default=YES
PartitionName=east Nodes=b AllowAccounts=science`

	sampleDump = `Cluster - 'site':Fairshare=1:QOS='normal'
Parent - 'root'
User - 'root':DefaultAccount='root':AdminLevel='Administrator':Fairshare=1
Account - 'science':Description='Labs: all':Organization='uni':Fairshare=3000:GrpTRES=gres/gpu=6:GrpJobs=10:MaxJobs=4
Account - 'Class_1':Fairshare=1000:GrpTRES=cpu=16,gres/gpu:a100=2,gres/gpu=0:MaxWallDurationPerJob=1-00:00:00:GrpSubmitJobs=0
Account - 'lab.default':Organization='allot.lab'
Parent - 'science'
Account - 'physics':GrpJobs=50:DefaultQOS='fast'
Account - 'paused':GrpTRES=cpu=0,mem=0
Parent - 'physics'
User - 'ann':Partition='east':Fairshare=2:GrpTRES=mem=1.5G
User - 'bob':Partition='east'
User - 'gone':MaxSubmitJobs=0
Parent - 'lab.default'
User - 'ann'`

	sampleQOS = `Name|Priority|UsageFactor|GrpTRES|MaxTRESPU|MaxWall|
normal|0|1.000000||||
fast|100|1.000000|gres/gpu=4|cpu=8|02:00:00|`

	sampleQOSReply = `{"qos": [{"name": "normal", "id": 1, "flags": []}, {"name": "fast", "priority": {"set": true, "number": 100}, "limits": {"max": {
	"wall_clock": {"per": {"job": {"set": true, "number": 120}}},
	"active_jobs": {"count": {"set": false, "infinite": true, "number": 0}},
	"tres": {"total": [{"type": "gres", "name": "gpu", "count": 4}], "per": {"user": [{"type": "cpu", "name": "", "count": 8}]}}}}}]}`
)

// imported also holds the plan to Allot's rules.
func imported(t *testing.T, texts ...string) (plan domain.Plan, losses []string) {
	t.Helper()
	var files []textfile.File
	for i, text := range texts {
		files = append(files, textfile.File{Name: fmt.Sprint(i), Content: []byte(text)})
	}
	result, err := Dialect{}.Import(files, twoPartitions(t))
	require.NoError(t, err)
	state := stateOf(domain.Plan{}, twoPartitions(t))
	plan = domain.NewMerge(state, result.Plan, true).Plan
	require.NoError(t, domain.Check(state, plan, plan.RolesIfAllExist()))
	for _, loss := range result.Losses {
		losses = append(losses, loss.String())
	}
	return result.Plan.Tidy(), losses
}

func TestImport(t *testing.T) {
	plan, losses := imported(t, sampleConf, sampleDump, sampleQOS)
	assert.Equal(t, []string{"default", "east", "main"}, plan.PoolNames())
	assert.Equal(t, []string{"class-1", "paused", "physics"}, domain.SortedNames(plan.Queues))

	science := plan.Tenants["science"]
	assert.Equal(t, "Labs: all", science.Remarks)
	assert.Equal(t, domain.Shares{domain.GPU: {Amount: 6}}, science.Allocations["east"].Max)

	class := plan.Queues["class-1"]
	assert.Equal(t, domain.Limits{domain.CPU: domain.LimitOf(16 * domain.Core), domain.GPU: domain.LimitOf(0)}, class.Quota)
	assert.Equal(t, domain.QueueDraining, class.State)
	assert.Equal(t, 3*class.Allocations["main"].Weight+1, science.Allocations["main"].Weight, "1000 and 3000 become 333 and 1000")
	assert.Equal(t, domain.QueueHeld, plan.Queues["paused"].State)

	physics := plan.Queues["physics"]
	assert.Equal(t, []string{"ann", "bob"}, physics.Members)
	assert.Equal(t, []string{"east"}, physics.Pools())
	assert.Equal(t, domain.Limits{domain.GPU: domain.LimitOf(4)}, physics.Quota)
	assert.Equal(t, domain.LimitOf(10), physics.MaxApplications)
	assert.Equal(t, 100, physics.Priority)
	assert.Equal(t, []domain.Duration{domain.Day, 2 * domain.Hour}, []domain.Duration{class.MaxRunTime, physics.MaxRunTime})
	cpus, four := domain.LimitOf(8*domain.Core), domain.LimitOf(4)
	assert.Equal(t, map[string]domain.UserPolicy{
		domain.DefaultUser: {Weight: 1, Max: domain.Limits{domain.CPU: cpus}, MaxApplications: four},
		"ann":              {Weight: 2, Max: domain.Limits{domain.CPU: cpus, domain.Memory: domain.LimitOf(1536 * domain.MiB)}, MaxApplications: four},
	}, physics.Allocations["east"].Policies)

	for _, want := range []string{
		"0: Settings of the cluster: A plan has no place for the 1 setting",
		"0, line 4: Partition all: It shares nodes with `east` and `main`",
		"0, line 5: Partition main: A plan has no place for these, which stay in slurm.conf: `MaxTime=1-00:00:00`.",
		"1, line 4: Account science: Its `GrpTRES` holds over all partitions.",
		"1, line 5: Account class_1: Allot does not count `gres/gpu:a100`",
		"1, line 6: Account lab.default: Allot wrote it",
		"1, line 13: User gone: A limit of 0",
	} {
		assert.Contains(t, strings.Join(losses, "\n"), want)
	}

	crlf := strings.NewReplacer("\n", " \r\n")
	same, _ := imported(t, sampleQOSReply, "\ufeff"+crlf.Replace(sampleDump), crlf.Replace(sampleConf))
	assert.Equal(t, plan, same)
}

func TestWithoutADumpEachQOSIsAQueue(t *testing.T) {
	plan, _ := imported(t, sampleQOS)
	assert.Equal(t, []string{"fast", "normal"}, domain.SortedNames(plan.Queues))
	assert.Equal(t, domain.Limits{domain.GPU: domain.LimitOf(4)}, plan.Queues["fast"].Quota)
	assert.Empty(t, plan.Queues["normal"].Quota)
}

func TestBadFiles(t *testing.T) {
	for text, want := range map[string]string{
		"ClusterName=site":                                "The files have no partition, account or QOS.",
		"A=1\nkind: Queue":                                "f, line 2: `kind: Queue` is not a setting",
		"PartitionName=p Nodes=n[3-1]":                    "f, line 1: Partition p: The list of nodes must read like",
		"NodeName=n[1-9999]m[1-9999]\nPartitionName=p":    "f, line 1: Nodes n[1-9999]m[1-9999]: The list of nodes makes the files name more than",
		"Parent - 'root'\nParent - 'x'":                   "f, line 2: Parent x: No line before this one makes that account.",
		"Account - a\nAccount - a":                        "f, line 2: Account a: It is there twice.",
		"Account - a:GrpTRES=mem=12XB":                    "f, line 1: Account a: `GrpTRES` must read like",
		"Account - a:GrpJobs=many":                        "f, line 1: Account a: `GrpJobs` must be a whole number",
		"Account - a\nAccount - 'b':Description='x":       "f, line 2: Account b: `'x` must read like",
		"Name|GrpJobs\na":                                 "f, line 2: The row has 1 columns",
		"QOS - a\nQOS - a":                                "f, line 2: QOS a: It is there twice.",
		"NodeName=a":                                      "The files have no partition, account or QOS.",
		nodesJSON:                                         "f: The file lists nodes, and not partitions",
		nodeText("a", "OS=Linux 6.1"):                     "f: The file lists nodes, and not partitions",
		`{"associations": [{}]}`:                          "f: The file lists no QOS, which is all that an import takes as JSON.",
		"add account Name=physics":                        "f, line 1: The command for physics: Of sacctmgr's commands, Allot reads only those that it exported.",
		"add user Name=ann Account=x":                     "f, line 1: The command for ann: No line before this one makes the account `x`.",
		"add qos Name=a.q Description=allot.a Priority=x": "f, line 1: The command for a.q: `Priority` must be a whole number",
		"{\"qos\": [\n":                                   "f, line 2: The file is not valid JSON",
	} {
		_, err := Dialect{}.Import([]textfile.File{fileOf(text)}, domain.Inventory{})
		assert.ErrorContains(t, err, want)
	}
}

func TestHostlists(t *testing.T) {
	budget := maxHosts
	hosts, err := expandHosts("r[1-2]n[09-10,7]x,login", &budget)
	require.NoError(t, err)
	assert.Equal(t, strings.Fields("r1n09x r1n10x r1n7x r2n09x r2n10x r2n7x login"), hosts)
}

func FuzzImport(f *testing.F) {
	for _, sample := range []string{sampleConf, sampleDump, sampleQOS, sampleQOSReply} {
		f.Add(sample)
	}
	inventory := twoPartitions(f)
	empty := stateOf(domain.Plan{}, inventory)
	f.Fuzz(func(t *testing.T, text string) {
		result, err := Dialect{}.Import([]textfile.File{fileOf(text)}, inventory)
		if err != nil {
			require.IsType(t, &textfile.Error{}, err)
			return
		}
		plan := domain.NewMerge(empty, result.Plan, true).Plan
		for _, queue := range plan.Queues { // the cluster shares no GPU, which the preview rightly refuses
			queue.Quota[domain.SharedGPU] = domain.LimitOf(0)
		}
		require.NoError(t, domain.Check(empty, plan, plan.RolesIfAllExist()))
		manifests(t, stateOf(plan, inventory))
	})
}

func TestNoLimitOfZeroGoesUnnoticed(t *testing.T) {
	plan, losses := imported(t, "PartitionName=main Nodes=a MaxTime=00:00:00 AllowGroups=none", `Parent - 'root'
Account - 'shut':MaxSubmitJobs=0:GrpWall=00:00:00
Account - 'barred':DefaultQOS='closed'
Account - 'but-ann':MaxJobs=0
Parent - 'but-ann'
User - 'ann':MaxJobs=5`, "Name|MaxSubmitPU|\nclosed|0|")
	assert.Equal(t, domain.QueueDraining, plan.Queues["shut"].State)
	assert.Equal(t, domain.QueueDraining, plan.Queues["barred"].State)
	for _, loss := range []string{"MaxTime=00:00:00", "AllowGroups=none", "GrpWall=00:00:00", "past its account's limit of 0"} {
		assert.Contains(t, strings.Join(losses, "\n"), loss)
	}
}

func TestAQOSTableMayHaveItsColumnsInAnyOrder(t *testing.T) {
	read := func(table string) (domain.Plan, error) {
		imported, err := Dialect{}.Import([]textfile.File{{Content: []byte(table)}}, domain.Inventory{})
		return imported.Plan, err
	}
	for _, table := range []string{"Name|GrpTRES\nbig|gres/gpu=4\n", "GrpTRES|Name\ngres/gpu=4|big\n"} {
		plan, err := read(table)
		require.NoError(t, err)
		assert.Equal(t, domain.LimitOf(4), plan.Queues["big"].Quota[domain.GPU])
	}
	_, err := read("Name|GrpTRES\n|gres/gpu=4\n")
	require.ErrorContains(t, err, "Line 2: The row has no `Name`.")
}
