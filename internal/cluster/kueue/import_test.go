package kueue

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
	"github.com/allot-project/allot/internal/textfile"
)

// kueueObject is a document of three lines, and then the spec's.
func kueueObject(kind, name string, spec ...string) string {
	return fmt.Sprintf("---\n{apiVersion: kueue.x-k8s.io/v1beta2, kind: %s,\n metadata: {name: %q}, spec: {\n %s}}\n", kind, name, strings.Join(spec, ",\n "))
}

func withMetadata(object, fields string) string {
	return strings.Replace(object, "metadata: {", "metadata: {"+fields+", ", 1)
}

func labelledFlavor(name, nodeLabels string) string {
	return kueueObject("ResourceFlavor", name, "nodeLabels: {"+nodeLabels+"}")
}

var anyFlavor = kueueObject("ResourceFlavor", "any")

// quotasIn is a resource group. Each quota is a name, a nominal quota, and any further fields.
func quotasIn(flavor string, quotas ...string) string {
	for i, quota := range quotas {
		name, rest, _ := strings.Cut(quota, " ")
		quotas[i] = fmt.Sprintf("{name: %s, nominalQuota: %s}", name, rest)
	}
	return fmt.Sprintf("{flavors: [{name: %s, resources: [%s]}]}", flavor, strings.Join(quotas, ", "))
}

func groupsOf(groups ...string) string { return "resourceGroups: [" + strings.Join(groups, ", ") + "]" }

func inventoryOf(nodes ...domain.Node) domain.Inventory {
	return domain.Inventory{Nodes: nodes, Components: []domain.Component{{Kind: domain.GPUManager}, {Kind: domain.GPUSharing}}}
}

func labelled(node domain.Node, pairs ...string) domain.Node {
	node.Labels = map[string]string{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		node.Labels[key] = value
	}
	return node
}

var twoNodes = inventoryOf(labelled(gpuNode("gpu-1"), "gpu=a100", "spot=yes"), labelled(gpuNode("gpu-2"), "gpu=a100"))

func importText(inventory domain.Inventory, documents ...string) (cluster.Imported, error) {
	return Dialect{}.Import([]textfile.File{{Name: "in.yaml", Content: []byte(strings.Join(documents, ""))}}, inventory)
}

// checkRules judges a plan as an import into an empty one, whatever users it names.
func checkRules(plan domain.Plan, inventory domain.Inventory) error {
	roles := map[string]domain.Role{}
	for _, q := range plan.Queues {
		for _, member := range q.Members {
			roles[member] = domain.RoleUser
		}
	}
	return domain.Check(domain.NewState(domain.Cluster{Source: domain.SourceFile}, domain.Plan{}, inventory, nil), plan, roles)
}

func mustImport(t *testing.T, inventory domain.Inventory, documents ...string) (domain.Plan, string) {
	t.Helper()
	imported, err := importText(inventory, documents...)
	require.NoError(t, err)
	if len(inventory.Nodes) > 0 {
		require.NoError(t, checkRules(imported.Plan, inventory))
	}
	var losses strings.Builder
	for _, loss := range imported.Losses {
		fmt.Fprintln(&losses, loss)
	}
	return imported.Plan, losses.String()
}

func TestImportReadsQuantities(t *testing.T) {
	for quota, want := range map[string]domain.Shares{
		"memory 1Ti":                   {domain.Memory: {Amount: 1024 * domain.GiB}},
		"memory 1G":                    {domain.Memory: {Amount: 1e9}},
		"memory 1000000000":            {domain.Memory: {Amount: 1e9}},
		"cpu 1900m":                    {domain.CPU: {Amount: 1900}},
		"cpu 1.9":                      {domain.CPU: {Amount: 1900}},
		"cpu '1k'":                     {domain.CPU: {Amount: 1000 * domain.Core}},
		"amd.com/gpu 2":                gpus(2),
		"example.com/fpga 2":           {"example.com/fpga": {Amount: 2}},
		"nvidia.com/total-gpumem 2048": {domain.SharedGPU: {Amount: 2 * domain.SharedGiB}},
	} {
		plan, _ := mustImport(t, domain.Inventory{}, anyFlavor, kueueObject("ClusterQueue", "a", groupsOf(quotasIn("any", quota))))
		allocation := plan.Queues["a"].Allocations[domain.DefaultPool]
		assert.Equal(t, want, allocation.Min, quota)
		assert.Equal(t, want, allocation.Max, "%s: without a Cohort there is nobody to borrow from", quota)
	}
}

func TestImportOfATree(t *testing.T) {
	plan, _ := mustImport(t, twoNodes, anyFlavor,
		kueueObject("Cohort", "company", groupsOf(quotasIn("any", "nvidia.com/gpu 2"))),
		kueueObject("Cohort", "research", "parentName: company", groupsOf(quotasIn("any", "nvidia.com/gpu 1, borrowingLimit: 1, lendingLimit: 3"))),
		kueueObject("ClusterQueue", "vision", "cohortName: research", "queueingStrategy: StrictFIFO", "fairSharing: {weight: 750m}",
			groupsOf(quotasIn("any", "nvidia.com/gpu 4, borrowingLimit: 99, lendingLimit: 3", "pods 5, borrowingLimit: 0"))),
		kueueObject("ClusterQueue", "speech", "cohortName: research", "fairSharing: {weight: 0.5}", groupsOf(quotasIn("any", "nvidia.com/gpu 2"))),
		kueueObject("ClusterQueue", "web", "cohortName: company", "stopPolicy: Hold", groupsOf(quotasIn("any", "cpu 4", "nvidia.com/gpu 0, borrowingLimit: 0"))),
		kueueObject("ClusterQueue", "etl", "cohortName: company", groupsOf(quotasIn("any", "cpu 4"))))

	in := func(h domain.Holder) domain.Allocation { return plan.AllocationsOf(h)[domain.DefaultPool] }
	company, research := in(domain.TenantHolder("company")), in(domain.TenantHolder("research"))
	assert.Equal(t, domain.Shares{domain.GPU: {Amount: 9}, domain.CPU: {Amount: 8 * domain.Core}}, company.Min)
	assert.Equal(t, company.Min, company.Max, "a tree has its nominal quotas and no more")
	assert.Equal(t, []domain.Shares{gpus(7), gpus(8), gpus(4)}, []domain.Shares{research.Min, research.Max, research.Reserved})
	assert.Equal(t, "company", plan.Tenants["research"].Parent)

	vision, speech := in(domain.QueueHolder("vision")), in(domain.QueueHolder("speech"))
	assert.Equal(t, []domain.Shares{gpus(4), gpus(8), gpus(1)}, []domain.Shares{vision.Min, vision.Max, vision.Reserved})
	assert.Equal(t, []int{3, 2}, []int{vision.Weight, speech.Weight})
	assert.Equal(t, domain.LimitOf(5), plan.Queues["vision"].MaxApplications)
	assert.Equal(t, domain.StrictFIFO, plan.Queues["vision"].Ordering)
	assert.Equal(t, domain.QueueHeld, plan.Queues["web"].State)

	assert.Empty(t, speech.Max, "no borrowing limit is no maximum")
	assert.False(t, plan.Queues["speech"].Quota[domain.GPU].IsSet())
	assert.Equal(t, gpus(0), in(domain.QueueHolder("web")).Max, "a limit of 0 is one")
	assert.True(t, plan.Queues["etl"].Quota[domain.GPU].Forbids(), "what is not covered is forbidden")
}

func TestImportReadsEveryFormOfFile(t *testing.T) {
	const flavor = `{"apiVersion": "kueue.x-k8s.io/v1beta1", "kind": "ResourceFlavor", "metadata": {"name": "any"}}`
	const spec = `"metadata": {"name": "a"}, "spec": {"cohort": "team", "resourceGroups": [{"flavors": [{"name": "any", "resources": [{"name": "cpu", "nominalQuota": 3}]}]}]}`
	const clusterQueue = `{"apiVersion": "kueue.x-k8s.io/v1beta1", "kind": "ClusterQueue", ` + spec + `}`
	want, _ := mustImport(t, twoNodes, anyFlavor, kueueObject("ClusterQueue", "a", "cohortName: team", groupsOf(quotasIn("any", "cpu 3"))))
	require.Equal(t, "team", want.Queues["a"].Tenant)

	for form, contents := range map[string][]string{
		"documents":    {flavor + "\n---\n# nothing\n---\n" + clusterQueue},
		"files":        {clusterQueue, "\uFEFF" + flavor + "\r\n"},
		"a list":       {`{"apiVersion": "v1", "kind": "List", "items": [` + flavor + ",\n\t" + clusterQueue + `]}`},
		"a typed list": {flavor, `{"apiVersion": "kueue.x-k8s.io/v1beta1", "kind": "ClusterQueueList", "items": [{` + spec + `}]}`},
		"a merge key":  {flavor, "<<: {apiVersion: kueue.x-k8s.io/v1beta1, kind: ClusterQueue, " + spec + "}"},
	} {
		var files []textfile.File
		for i, content := range contents {
			files = append(files, textfile.File{Name: fmt.Sprint(i), Content: []byte(content)})
		}
		imported, err := Dialect{}.Import(files, twoNodes)
		require.NoError(t, err, form)
		assert.Equal(t, want, imported.Plan, form)
	}
}

func TestImportListsWhatHasNoEquivalent(t *testing.T) {
	cpu := groupsOf(quotasIn("any", "cpu 1"))
	clusterQueue := func(spec ...string) string { return kueueObject("ClusterQueue", "a", append(spec, cpu)...) }
	for _, test := range []struct{ documents, want string }{
		{clusterQueue("admissionChecksStrategy: {admissionChecks: [{name: x}]}"), "line 4: ClusterQueue a: `spec.admissionChecksStrategy` has no equivalent"},
		{clusterQueue("queueingStrategy: StrictFIFO", "cohort: old"), "line 5: ClusterQueue a: `spec.cohort` has no equivalent"},
		{clusterQueue("preemption: {withinClusterQueue: LowerOrNewerEqualPriority}"), "line 4: ClusterQueue a: `spec.preemption.withinClusterQueue: LowerOrNewerEqualPriority` is left out"},
		{clusterQueue("preemption: {borrowWithinCohort: {maxPriorityThreshold: 1}}"), "maxPriorityThreshold` has no equivalent"},
		{clusterQueue("cohortName: c"), "reclaimWithinCohort` is Never"},
		{clusterQueue("flavorFungibility: {whenCanBorrow: TryNextFlavor}"), "whenCanBorrow: TryNextFlavor` is left out"},
		{clusterQueue("stopPolicy: HoldAndDrain"), "evicts none either"},
		{clusterQueue("fairSharing: {weight: 0}"), "Its weight becomes 1"},
		{clusterQueue("namespaceSelector: {matchLabels: {team: a}}"), "line 4: ClusterQueue a: The selector is left out"},
		{clusterQueue() + clusterQueue(), "line 2: ClusterQueue a: It is defined again, and only the last counts (in.yaml, line 6)"},
		{kueueObject("ClusterQueue", "a"), "becomes a held queue"},
		{kueueObject("ClusterQueue", "a.b", cpu) + kueueObject("ClusterQueue", "a-b", cpu), "ClusterQueue a.b: Its name is taken, or is not one that a plan can have, so it becomes `a-b-2`"},
		{kueueObject("Cohort", "root"), "becomes `root-2`"},
		{kueueObject("ClusterQueue", "a", groupsOf(quotasIn("gone", "cpu 1"))), "ResourceFlavor gone is not among the objects"},
		{kueueObject("ClusterQueue", "a", groupsOf(quotasIn("any", "cpu 1, borowingLimit: 2"))), "resources[0].borowingLimit` has no equivalent"},
		{kueueObject("ClusterQueue", "a", groupsOf(quotasIn("any", "ephemeral-storage 1Gi"))), "`ephemeral-storage` is left out, so jobs may request any amount"},
		{clusterQueue(), "`spec.preemption.withinClusterQueue: Never` is left out"},
		{withMetadata(clusterQueue(), "labels: {team: a, cost: b}"), "line 3: ClusterQueue a: Its labels are left out, so Allot's objects do not have them: `cost` and `team`"},
		{withMetadata(kueueObject("Cohort", "c"), "annotations: {owner: ann}"), "Cohort c: Its annotations are left out"},
		{withMetadata(kueueObject("Topology", "t", "levels: [{nodeLabel: kubernetes.io/hostname}]"), "labels: {a: b}") +
			kueueObject("ResourceFlavor", "f", "topologyName: t"), "Topology t: Its labels are left out"},
		{kueueObject("ClusterQueue", "a", groupsOf(quotasIn("any", "gpu 1Gi"))), "`gpu` is left out, so the queue gets none"},
		{kueueObject("ClusterQueue", "a", groupsOf(quotasIn("any", "tokens 5"))), "No node offers `tokens`"},
		{kueueObject("ClusterQueue", "a", groupsOf(quotasIn("any", "memory 7Ei"))), "taken to mean no limit"},
		{kueueObject("ClusterQueue", "a", groupsOf(quotasIn("any", "nvidia.com/gpu 20"))), "its minimum there is lowered: GPU from 20 to 16"},
		{kueueObject("ClusterQueue", "a", "cohortName: c", groupsOf(quotasIn("any", "cpu 1, borrowingLimit: 2"))), "CPU from 3 cores to 1 core"},
		{kueueObject("ResourceFlavor", "f", "topologyName: racks"), "line 4: ResourceFlavor f: Topology racks is not among the objects"},
		{kueueObject("LocalQueue", "l", "clusterQueue: a", "fairSharing: {weight: 2}") + clusterQueue(), "line 5: LocalQueue l: `spec.fairSharing.weight` has no equivalent"},
		{kueueObject("LocalQueue", "l", "clusterQueue: a") + clusterQueue(), "line 2: LocalQueue l: It has no namespace"},
		{kueueObject("WorkloadPriorityClass", "high"), "line 2: WorkloadPriorityClass high: A plan has nothing for this kind"},
	} {
		_, losses := mustImport(t, twoNodes, test.documents, anyFlavor)
		assert.Contains(t, losses, test.want)
	}

	_, losses := mustImport(t, twoNodes, withMetadata(anyFlavor, "uid: x, annotations: {kubectl.kubernetes.io/last-applied-configuration: x}"), clusterQueue("stopPolicy: None", "admissionChecks: []", "namespaceSelector: {}",
		"preemption: {reclaimWithinCohort: Never, withinClusterQueue: LowerPriority, borrowWithinCohort: {policy: Never}}",
		"flavorFungibility: {whenCanBorrow: MayStopSearch, whenCanPreempt: TryNextFlavor}"))
	assert.Empty(t, losses, "what Allot does too is no loss")

	_, losses = mustImport(t, inventoryOf(hamiNode("hami")), anyFlavor, kueueObject("ClusterQueue", "a", groupsOf(quotasIn("any", "nvidia.com/gpucores 100"))))
	assert.Contains(t, losses, "any amount of it along with a shared GPU")
}

func TestImportTurnsLocalQueuesIntoBindings(t *testing.T) {
	documents := []string{anyFlavor}
	for _, name := range []string{"a", "b"} {
		documents = append(documents, kueueObject("ClusterQueue", name, groupsOf(quotasIn("any", "cpu 1"))))
	}
	for _, words := range []string{"both main a", "both default b", "one default a", "one other a", "unsaid x a", "unsaid y b", "kube-system default a", "gone default b"} {
		w := strings.Fields(words)
		documents = append(documents, fmt.Sprintf(
			"---\n{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {namespace: %s, name: %q}, spec: {clusterQueue: %s}}\n", w[0], w[1], w[2]))
	}
	inventory := twoNodes
	inventory.Namespaces = []string{"both", "kube-system", "one", "unsaid"}

	plan, losses := mustImport(t, inventory, documents...)
	assert.Equal(t, map[string]domain.Binding{
		"both":   {Queues: []string{"a", "b"}, Default: "b"},
		"one":    {Queues: []string{"a"}, Default: "a"},
		"unsaid": {Queues: []string{"a", "b"}, Default: "a"},
	}, plan.Bindings())
	assert.Equal(t, 3, strings.Count(losses, ": LocalQueue "), losses)
	for _, want := range []string{"Namespace `unsaid` has no LocalQueue named `default`", "A system namespace cannot be bound", "The cluster has no namespace `gone`"} {
		assert.Contains(t, losses, want)
	}
}

func TestImportRefusesBadFiles(t *testing.T) {
	quota := func(text string) string { return kueueObject("ClusterQueue", "a", groupsOf(quotasIn("any", text))) }
	for documents, want := range map[string]string{
		quota("memory 12XB"):     "in.yaml, line 4: ClusterQueue a: `spec.resourceGroups[0].flavors[0].resources[0].nominalQuota` is `12XB`, which is not a quantity",
		quota("cpu -1"):          "which is negative",
		quota("cpu 1e999999999"): "which is out of range",
		quota("cpu null"):        "nominalQuota` is required",
		kueueObject("ClusterQueue", "a", "resourceGroups: 3"):                                     "line 4: ClusterQueue a: `spec.resourceGroups` must be a list",
		kueueObject("ClusterQueue", "a", "stopPolicy: hold"):                                      "must be one of None, Hold, HoldAndDrain",
		kueueObject("ClusterQueue", "a", "stopPolicy: Hold", "stopPolicy: None"):                  "line 5: ClusterQueue a: A field is given twice",
		kueueObject("ClusterQueue", ""):                                                           "has no `metadata.name`",
		kueueObject("Cohort", "a", "parentName: b") + kueueObject("Cohort", "b", "parentName: a"): "circle of Cohorts",
		labelledFlavor("f", "a: b c"):                                                             "must be labels that a node can have",
		kueueObject("ResourceFlavor", "f", "tolerations: [{kee: a}]"):                             "`spec.tolerations` is not as Kubernetes defines it",
		strings.Replace(anyFlavor, "v1beta2", "v1alpha1", 1):                                      "not `v1alpha1`",
		strings.Replace(anyFlavor, "spec", "spek", 1):                                             "`spek` is no field of a ResourceFlavor",
		kueueObject("clusterqueue", "a"):                                                          "The kind is written `ClusterQueue`",
		"queues: {}":                                                                              "line 1: This is no Kubernetes object",
		kueueObject("Topology", "racks"):                                                          "There is no ResourceFlavor, Cohort or ClusterQueue",
	} {
		_, err := importText(twoNodes, documents)
		assert.ErrorContains(t, err, want)
		assert.ErrorAs(t, err, new(*textfile.Error))
	}
}

func TestImportMakesDisjointPoolsOfOverlappingFlavors(t *testing.T) {
	inventory := inventoryOf(twoNodes.Nodes[0], twoNodes.Nodes[1], labelled(gpuNode("gpu-3"), "gpu=t4"))
	plan, losses := mustImport(t, inventory, anyFlavor,
		labelledFlavor("a100", "gpu: a100"), labelledFlavor("a100-spot", "gpu: a100, spot: 'yes'"), labelledFlavor("t4", "gpu: t4"),
		kueueObject("ClusterQueue", "a", groupsOf(quotasIn("any", "cpu 20"), quotasIn("a100", "nvidia.com/gpu 6"))),
		kueueObject("ClusterQueue", "b", groupsOf(quotasIn("t4", "cpu 2"), quotasIn("a100-spot", "nvidia.com/gpu 1"))))

	assert.Equal(t, map[string]domain.Pool{"a100-spot": {Selector: "gpu=a100,spot=yes"}, "a100": {Nodes: []string{"gpu-2"}}, "t4": {Selector: "gpu=t4"}}, plan.Pools)
	a, b := plan.Queues["a"], plan.Queues["b"]
	require.Len(t, a.Allocations, 2)
	for _, pool := range []string{"a100", "a100-spot"} {
		assert.Equal(t, domain.Shares{domain.GPU: {Amount: 3}, domain.CPU: {Amount: 10 * domain.Core}}, a.Allocations[pool].Min)
	}
	assert.Equal(t, domain.Limits{domain.GPU: domain.LimitOf(6), domain.CPU: domain.LimitOf(20 * domain.Core), domain.SharedGPU: domain.LimitOf(0)}, a.Quota)
	assert.Contains(t, losses, "ResourceFlavor a100: It covers nodes of several pools")
	assert.Equal(t, []string{"t4", "a100-spot"}, b.Pools())
	assert.Equal(t, domain.Shares{domain.CPU: {Amount: 2 * domain.Core}, domain.GPU: {}}, b.Allocations["t4"].Max, "it had no GPUs of that flavor")
}

func TestImportSizesSharedGPUsByTheNodes(t *testing.T) {
	sliced := sharingNode("sliced", domain.GPUs{Sharing: domain.TimeSlicing, RequestAs: nvidiaGPU, SlotsPerCard: 4})
	plan, losses := mustImport(t, inventoryOf(labelled(hamiNode("hami"), "gpu=hami"), labelled(sliced, "gpu=sliced")),
		labelledFlavor("hami", "gpu: hami"), labelledFlavor("sliced", "gpu: sliced"),
		kueueObject("ClusterQueue", "a", groupsOf(quotasIn("sliced", "nvidia.com/gpu 3"), quotasIn("hami", "nvidia.com/gpu 10", "nvidia.com/gpumem 2048"))))

	assert.Equal(t, domain.Shares{domain.SharedGPU: {Amount: 12 * domain.SharedGiB}}, plan.Queues["a"].Allocations["sliced"].Min)
	assert.Equal(t, domain.Shares{domain.SharedGPU: {Amount: 2 * domain.SharedGiB}}, plan.Queues["a"].Allocations["hami"].Min)
	assert.Contains(t, losses, "The quota of `nvidia.com/gpu` is left out")
}

func TestImportKeepsTolerations(t *testing.T) {
	plan, _ := mustImport(t, twoNodes, kueueObject("ResourceFlavor", "a100", "nodeLabels: {gpu: a100}",
		"tolerations: [{key: nvidia.com/gpu, operator: Exists, tolerationSeconds: 5}]", "nodeTaints: [{key: spot, effect: NoSchedule}]"))

	body, _ := find(objectsOf(newState(plan, nil, twoNodes.Nodes...)), flavorKind, "allot-pool-a100--exclusive").Body.(owned.WithSpec[flavorSpec])
	usual := len(domain.UsualTolerations())
	require.Len(t, body.Spec.Tolerations, usual+1)
	assert.Equal(t, new(int64(5)), body.Spec.Tolerations[usual].TolerationSeconds)
	assert.Len(t, body.Spec.NodeTaints, 1)
	assert.Empty(t, keptWarnings(plan))

	plan.Unmodelled[Kind]["pools/a100"] = "{toleration: []}"
	assert.Len(t, keptWarnings(plan), 1)
}

func TestImportOfAllotsOwnManifests(t *testing.T) {
	noShared := func(q *domain.Queue) { q.Quota = domain.Limits{domain.SharedGPU: domain.LimitOf(0)} }
	original := domain.Plan{
		Pools:   map[string]domain.Pool{"shared": {Selector: "gpu=hami"}},
		Tenants: map[string]domain.Tenant{"team": {Parent: domain.RootTenant, Allocations: domain.Allocations{domain.DefaultPool: {Min: gpus(8), Max: gpus(12)}}}},
		Queues: queues{
			"blank": queue(domain.Allocation{}, noShared, func(q *domain.Queue) { q.State, q.MaxApplications = domain.QueueDraining, domain.LimitOf(7) }),
			"zero":  queue(domain.Allocation{Max: gpus(0)}, noShared, func(q *domain.Queue) { q.State, q.Members = domain.QueueHeld, []string{"a.b@example.com"} }),
			"hami": queue(domain.Allocation{}, func(q *domain.Queue) {
				q.Allocations = domain.Allocations{"shared": {Max: domain.Shares{domain.SharedGPU: {Amount: 4096}}}}
			}),
			"users": queue(domain.Allocation{Min: gpus(4), Max: gpus(10), Reserved: gpus(2), Policies: map[string]domain.UserPolicy{
				"ann": {Weight: 1, Max: domain.Limits{domain.GPU: domain.LimitOf(3)}, MaxApplications: domain.LimitOf(2)},
			}}, noShared, func(q *domain.Queue) { q.Tenant, q.Ordering = "team", domain.StrictFIFO }),
		},
	}
	inventory := inventoryOf(gpuNode("gpu-1"), gpuNode("gpu-2"), labelled(hamiNode("hami-1"), "gpu=hami"))
	manifests, err := Dialect{}.Manifests(t.Context(), newState(original, nil, inventory.Nodes...))
	require.NoError(t, err)

	for _, inventory := range []domain.Inventory{inventory, {}} {
		plan, losses := mustImport(t, inventory, string(manifests))
		assert.Equal(t, 1, strings.Count(losses, "\n"), losses)
		assert.Contains(t, losses, "for its cluster `lab`")
		assert.Equal(t, original.Pools, plan.Pools)
		assert.Equal(t, original.Holders(), plan.Holders())
		for name, want := range original.Queues {
			got := plan.Queues[name]
			assert.Equal(t, []any{want.Tenant, want.Members, want.State, want.MaxApplications}, []any{got.Tenant, got.Members, got.State, got.MaxApplications}, name)
			for pool, allocation := range want.Allocations {
				assert.Equal(t, allocation.Clone().Max, got.Allocations[pool].Max, name)
				assert.Equal(t, allocation.Clone().Policies, got.Allocations[pool].Policies, name)
				assert.Equal(t, allocation.Reserved[domain.GPU], got.Allocations[pool].Reserved[domain.GPU], name)
				assert.GreaterOrEqual(t, got.Allocations[pool].Min[domain.GPU].Amount, allocation.Min[domain.GPU].Amount, name)
			}
		}
		assert.Equal(t, gpus(12), plan.Tenants["team"].Allocations[domain.DefaultPool].Max)
		assert.Equal(t, domain.StrictFIFO, plan.Queues["users"].Ordering)
		assert.False(t, plan.Queues["blank"].Quota[domain.GPU].IsSet())
	}
}

// Whatever the quotas, and however flavors overlap, the plan can be saved.
func TestImportPassesTheRules(t *testing.T) {
	amount := rapid.SampledFrom([]string{"0", "0", "1", "3", "7", "100", "1Ti", "900P", "8Ei"})
	rapid.Check(t, func(t *rapid.T) {
		inventory := inventoryOf(twoNodes.Nodes[0], twoNodes.Nodes[1], gpuNode("gpu-3"), labelled(hamiNode("hami"), "spot=yes"))
		teams := rapid.SampledFrom([]string{"", "", "x", "y"})
		for i, node := range inventory.Nodes {
			inventory.Nodes[i] = taintedFor(teams.Draw(t, "taint"), node)
		}
		var documents []string
		for _, flavor := range [][2]string{{"any", ""}, {"a100", "gpu: a100"}, {"spot", "spot: 'yes'"}, {"none", "gpu: none"}} {
			documents = append(documents, flavorFor(teams.Draw(t, "toleration"), flavor[0], flavor[1]))
		}
		cohorts := rapid.IntRange(0, 11).Draw(t, "cohorts")
		for i := range cohorts + rapid.IntRange(1, 4).Draw(t, "queues") {
			var groups []string
			for _, flavor := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"any", "a100", "spot", "none"}), 0, 3, rapid.ID).Draw(t, "flavors") {
				quotas := rapid.SliceOfDistinct(rapid.SampledFrom([]string{"cpu", "memory", nvidiaGPU, hamiMemory, "pods", "x.io/y"}), rapid.ID).Draw(t, "resources")
				for j := range quotas {
					quotas[j] += " " + amount.Draw(t, "nominal")
					for _, limit := range rapid.SliceOfDistinct(rapid.SampledFrom([]string{"borrowingLimit", "lendingLimit"}), rapid.ID).Draw(t, "limits") {
						quotas[j] += ", " + limit + ": " + amount.Draw(t, limit)
					}
				}
				groups = append(groups, quotasIn(flavor, quotas...))
			}
			kind, field, parent := "Cohort", "parentName", "''"
			if i >= cohorts {
				kind, field = "ClusterQueue", "cohortName"
			}
			if up := min(i, cohorts) - 1 - rapid.SampledFrom([]int{0, 0, 0, 1, 99}).Draw(t, "parent"); up >= 0 {
				parent = fmt.Sprint("h", up)
			}
			documents = append(documents, kueueObject(kind, fmt.Sprint("h", i), field+": "+parent, "fairSharing: {weight: "+amount.Draw(t, "weight")+"}", groupsOf(groups...)))
		}
		imported, err := importText(inventory, documents...)
		require.NoError(t, err)
		require.NoError(t, checkRules(imported.Plan, inventory), documents)
		again, _ := importText(inventory, documents...)
		require.Equal(t, imported, again)
	})
}

func FuzzImport(f *testing.F) {
	own, err := Dialect{}.Manifests(f.Context(), newState(domain.Plan{Queues: queues{"a": queue(domain.Allocation{Policies: map[string]domain.UserPolicy{"ann": {Weight: 2}}})}}, nil))
	require.NoError(f, err)
	f.Add(string(own))
	f.Add(labelledFlavor("a100", "gpu: a100") + kueueObject("Cohort", "c", "parentName: d") + kueueObject("LocalQueue", "l", "clusterQueue: a") +
		kueueObject("ClusterQueue", "a", "cohortName: c", groupsOf(quotasIn("a100", "cpu 1, lendingLimit: 0", "pods 3"), quotasIn("any", "nvidia.com/gpu 2"))))
	f.Add(`{"apiVersion": "v1", "kind": "List", "items": [null, {"kind": "Cohort"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		imported, err := importText(twoNodes, text)
		if err != nil {
			require.ErrorAs(t, err, new(*textfile.Error))
			return
		}
		require.NoError(t, checkRules(imported.Plan, twoNodes))
	})
}
