package volcano

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/textfile"
)

// document has three lines, and then one for each field of the spec.
func document(metadata string, spec ...string) string {
	return fmt.Sprintf("---\n{apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue,\n metadata: {name: %s}, spec: {\n %s}}\n", metadata, strings.Join(spec, ",\n "))
}

func onGroups(groups string) string {
	return "affinity: {nodeGroupAffinity: {" + requiredField + ": [" + groups + "]}}"
}

func annotated(name, path, weights string) string {
	return fmt.Sprintf("%s, annotations: {%s: %s, %s: %s}", name, hierarchyAnnotation, path, weightsAnnotation, weights)
}

func importText(inventory domain.Inventory, text string) (cluster.Imported, error) {
	return Dialect{}.Import([]textfile.File{{Name: "in.yaml", Content: []byte(text)}}, inventory)
}

func requireValid(t require.TestingT, plan domain.Plan) {
	roles := map[string]domain.Role{}
	for _, user := range plan.Users() {
		roles[user] = domain.RoleUser
	}
	require.NoError(t, domain.Check(domain.NewState(domain.Cluster{Source: domain.SourceFile}, domain.Plan{}, lab, nil), plan, roles))
}

func mustImport(t require.TestingT, documents ...string) (plan domain.Plan, losses string) {
	imported, err := importText(lab, strings.Join(documents, ""))
	require.NoError(t, err)
	requireValid(t, imported.Plan)
	return imported.Plan, fmt.Sprint(imported.Losses)
}

func TestImportATree(t *testing.T) {
	plan, _ := mustImport(t,
		document("vision", "parent: team", "priority: 7", "weight: 3", "capability: {nvidia.com/gpu: 9, memory: 16Gi}",
			"deserved: {nvidia.com/gpu: 6}", "guarantee: {resource: {nvidia.com/gpu: 3}}"),
		document("team", onGroups("default, east"), "deserved: {nvidia.com/gpu: 12}", "capability: {nvidia.com/gpu: 18}"),
		document("notebooks", onGroups("shared"), "capability: {volcano.sh/vgpu-memory: 2048, nvidia.com/gpu: 0}"))

	assert.Equal(t, []string{domain.DefaultPool, "east", "shared"}, plan.PoolNames())
	vision, team := plan.Queues["vision"], plan.Tenants["team"]
	assert.Equal(t, "team", vision.Tenant)
	assert.Equal(t, 7, vision.Priority)
	assert.Equal(t, domain.Limits{domain.GPU: domain.LimitOf(9), domain.Memory: domain.LimitOf(16 * domain.GiB)}, vision.Quota)
	assert.Equal(t, domain.Allocation{Weight: 3, Min: gpus(2), Reserved: gpus(1)}.Clone(), vision.Allocations["east"])
	assert.Equal(t, domain.Allocation{Weight: 1, Min: gpus(8), Reserved: gpus(2), Max: gpus(12)}.Clone(), team.Allocations[domain.DefaultPool])
	assert.Equal(t, domain.Limits{domain.GPU: domain.LimitOf(0), domain.SharedGPU: domain.LimitOf(8 * domain.SharedGiB)}, plan.Queues["notebooks"].Quota)
}

func TestImportTheAnnotationsTree(t *testing.T) {
	plan, _ := mustImport(t, document(annotated("a", "root/eng/prod", "1/2/1.5")), document(annotated("b", "eng/dev", "2/1")), document(annotated("c", "root/c", "1/8")))
	for h, weight := range map[domain.Holder]int{domain.QueueHolder("a"): 3, domain.QueueHolder("b"): 2, domain.QueueHolder("c"): 8, domain.TenantHolder("eng"): 2} {
		assert.Equal(t, weight, plan.AllocationsOf(h)[domain.DefaultPool].Weight, h)
	}
	assert.Equal(t, "eng", plan.Queues["b"].Tenant)
}

func TestImportZeros(t *testing.T) {
	plan, losses := mustImport(t, document("a", "capability: {cpu: 0, nvidia.com/gpu: 0, volcano.sh/vgpu-number: 0, volcano.sh/vgpu-memory: 9}"))
	assert.Equal(t, domain.Limits{domain.GPU: domain.LimitOf(0), domain.SharedGPU: domain.LimitOf(0)}, plan.Queues["a"].Quota)
	assert.Contains(t, losses, "line 4: Queue a: Volcano reads `spec.capability.cpu: 0` as no limit")

	file, err := Dialect{}.Manifests(t.Context(), newState(domain.Plan{Queues: queues{"a": queueIn("east", domain.Allocation{Max: domain.Shares{domain.CPU: {}}})}}))
	require.NoError(t, err)
	plan, _ = mustImport(t, string(file))
	assert.Equal(t, domain.Shares{domain.CPU: {}}, plan.Queues["a"].Allocations["east"].Max)
}

var lossy = map[string]string{
	"line 4: Queue a: `reclaimable: false` is left out":        document("a", "reclaimable: false"),
	"line 4: Queue a: `spec.capabilty` has no equivalent":      document("a", "capabilty: {cpu: 1}"),
	"`spec.guarantee.cpu` has no equivalent":                   document("a", "guarantee: {cpu: 1}"),
	"`spec.capability.pods` is left out":                       document("a", "capability: {pods: 5}"),
	"`spec.capability.volcano.sh/vgpu-cores` is left out":      document("a", "capability: {volcano.sh/vgpu-cores: 5}"),
	"Queue root: `spec.capability` has no equivalent":          document("a") + document("root", "capability: {cpu: 1}"),
	"The annotation `volcano.sh/x` has no equivalent":          document("a, annotations: {volcano.sh/x: y}"),
	"The annotation `example.com/owner` has no equivalent":     document("a, annotations: {example.com/owner: y}"),
	"The label `team` has no equivalent":                       document("a, labels: {team: y}"),
	"`spec.type` has no equivalent":                            document("a", "type: cloud"),
	"`spec.extendClusters` has no equivalent":                  document("a", "extendClusters: [{name: b, weight: 1}]"),
	"still passes over a job that does not fit":                document("a", "dequeueStrategy: fifo"),
	"take nothing back for a weight":                           document("a", "weight: 2") + document("b"),
	"Its priority becomes 1000":                                document("a", "priority: 5000"),
	"Its priority is left out":                                 document("t", "priority: 5") + document("a", "parent: t"),
	"Its weight becomes 1":                                     document("a", "weight: 65535") + document("b"),
	"so it becomes `team-a`":                                   document("team.a"),
	"Its parent `t` is not among the objects":                  document("a", "parent: t"),
	"GPU from 99 to 24":                                        document("a", "deserved: {nvidia.com/gpu: 99}"),
	"promised more than its capability":                        document("a", "deserved: {cpu: 9}, capability: {cpu: 2}"),
	"its own figures are raised":                               document("t", "deserved: {cpu: 1}") + document("a", "parent: t, deserved: {cpu: 2}"),
	"A capability is below these figures":                      document("t", "capability: {cpu: 1}") + document("a", "parent: t, deserved: {cpu: 2}"),
	"Node group Big_One: Its name is not one":                  document("a", onGroups("Big_One")),
	"No node is in the group `west`":                           document("a", onGroups("west")),
	"Queue b: It names no node group":                          document("a", onGroups("east")) + document("b"),
	"allows no node group, so it becomes a held queue":         document("a", "affinity: {nodeGroupAntiAffinity: {"+requiredField+": [east]}}"),
	"It is Closed, and becomes a held queue":                   document("a}, status: {state: Closed"),
	"ConfigMap c: A plan has nothing for this kind":            document("a") + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}",
	"Queues: Volcano does not say who may submit to a Queue.":  document("a"),
	"It gives `eng` another weight than an earlier Queue does": document(annotated("a", "eng/a", "1/1")) + document(annotated("b", "eng/b", "2/1")),
}

func TestImportListsLosses(t *testing.T) {
	for want, text := range lossy {
		_, losses := mustImport(t, text)
		assert.Contains(t, losses, want)
	}
}

func TestImportRefuses(t *testing.T) {
	for want, text := range map[string]string{
		"There is no Queue": document("root"),
		"line 4: Queue a: `spec.deserved.cpu` is `lots`":         document("a", "deserved: {cpu: lots}"),
		"`spec.capability.cpu` is `-1`, which is negative":       document("a", "capability: {cpu: -1}"),
		"`spec.capability.cpu` is required":                      document("a", "capability: {cpu: }"),
		"`spec.weight` must be a whole number":                   document("a", "weight: 1.5"),
		"`spec.reclaimable` is not as Kubernetes defines it":     document("a", "reclaimable: maybe"),
		"line 4: Queue a: Its parents form a circle":             document("a", "parent: b") + document("b", "parent: a"),
		"must have a weight for each of the 2 parts":             document(annotated("a", "root/a", "1")),
		"line 2: QUEUE a: `kind` must be `Queue`":                strings.Replace(document("a"), "Queue", "QUEUE", 1),
		"must be numbers above 0":                                document(annotated("a", "root/a", "1/0")),
		"which no node can have as a label":                      document("a", onGroups("'a b'")),
		"Allot reads `scheduling.volcano.sh/v1beta1`, not":       strings.Replace(document("a"), "v1beta1", "v2", 1),
		"line 3: Queue a: `capability` is no field of a Queue. ": document("a}, capability: {cpu: 1"),
	} {
		_, err := importText(lab, text)
		assert.ErrorContains(t, err, want)
	}
}

func TestAllotsOwnQueuesComeBackWithTheSameEffect(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		state := newState(drawPlan(t))
		file, err := Dialect{}.Manifests(t.Context(), state)
		require.NoError(t, err)
		plan, losses := mustImport(t, string(file))
		require.NotContains(t, losses, "left out")
		require.Equal(t, state.Plan.Holders(), plan.Holders())
		require.Equal(t, []string{"ann"}, plan.Queues["a"].Members)
		capacity := domain.NewCapacity(plan, lab)
		for _, h := range plan.Holders() {
			for _, a := range state.Capacity.AllotmentsOf(h) {
				if slices.ContainsFunc(slices.Collect(a.All()), func(below *domain.Allotment) bool { return below.Holder.IsQueue() }) {
					require.Equal(t, a.Weight, capacity.Allotment(a.Pool, h).Weight, "the weight of %s in %s", h, a.Pool)
				}
				was, is := a.Figures.Of(domain.GPU), capacity.Allotment(a.Pool, h).Figures.Of(domain.GPU)
				require.Equal(t, []domain.Amount{was.Guaranteed, was.Reserved, was.Reachable}, []domain.Amount{is.Guaranteed, is.Reserved, is.Reachable}, "%s in %s", h, a.Pool)
			}
		}
	})
}

func FuzzImport(f *testing.F) {
	own, err := Dialect{}.Manifests(f.Context(), newState(domain.Plan{Queues: queues{"a": queueIn("east", domain.Allocation{Min: gpus(1), Max: gpus(2)})}}))
	require.NoError(f, err)
	f.Add(string(own))
	for _, name := range domain.SortedNames(lossy) {
		f.Add(lossy[name])
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, errWithoutNodes := importText(domain.Inventory{}, text)
		imported, err := importText(lab, text)
		if err != nil {
			require.ErrorAs(t, err, new(*textfile.Error))
			return
		}
		require.NoError(t, errWithoutNodes)
		requireValid(t, imported.Plan)
	})
}
