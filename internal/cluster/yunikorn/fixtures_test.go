package yunikorn

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/textfile"
)

type (
	queues   = map[string]domain.Queue
	tenants  = map[string]domain.Tenant
	policies = map[string]domain.UserPolicy
)

func gpuNode(name string) domain.Node {
	offers := domain.Amounts{domain.GPU: 8, domain.CPU: 80 * domain.Core, domain.Memory: 640 * domain.GiB}
	return domain.Node{Name: name, Ready: true, Installed: offers, Healthy: offers, GPU: domain.GPUs{Cards: 8, RequestAs: nvidiaGPU}}
}

// slicedNode offers 2 cards of 16 GiB as 4 replicas each.
func slicedNode(requestAs string) domain.Node {
	offers := domain.Amounts{domain.SharedGPU: 32 * domain.SharedGiB, domain.CPU: 32 * domain.Core, domain.Memory: 128 * domain.GiB}
	gpus := domain.GPUs{Cards: 2, MemoryPerCard: 16 * domain.SharedGiB, Sharing: domain.TimeSlicing, SlotsPerCard: 4, RequestAs: requestAs}
	return domain.Node{Name: "s", Ready: true, Installed: offers, Healthy: offers, GPU: gpus}
}

// twoNodes have 16 GPUs and 160 CPUs.
var twoNodes = domain.Inventory{
	Nodes:      []domain.Node{gpuNode("gpu-1"), gpuNode("gpu-2")},
	Components: []domain.Component{{Kind: domain.GPUManager, Name: "NVIDIA device plugin"}},
}

func newState(plan domain.Plan, more ...domain.Node) *domain.State {
	inventory := domain.Inventory{Nodes: append(more, twoNodes.Nodes...), Components: twoNodes.Components}
	return domain.NewState(domain.Cluster{Name: "lab", Source: domain.SourceFile}, plan, inventory, nil)
}

// withEast adds a pool of one node.
func withEast(plan domain.Plan) *domain.State {
	east := gpuNode("east-1")
	east.Labels = map[string]string{"site": "east"}
	plan.Pools = map[string]domain.Pool{"east": {Selector: "site=east"}}
	return newState(plan, east)
}

func leaf(allocation domain.Allocation, edits ...func(*domain.Queue)) domain.Queue {
	q := domain.Queue{
		Tenant: domain.RootTenant, Members: []string{"ann", "bob"}, State: domain.QueueOpen,
		Allocations: domain.Allocations{domain.DefaultPool: allocation},
	}
	for _, edit := range edits {
		edit(&q)
	}
	return q
}

func underTeam(q *domain.Queue) { q.Tenant = "team" }

func team(allocation domain.Allocation) tenants {
	return tenants{"team": {Parent: domain.RootTenant, Allocations: domain.Allocations{domain.DefaultPool: allocation}}}
}

func gpus(n domain.Amount) domain.Shares { return domain.Shares{domain.GPU: {Amount: n}} }

// rootWith has each of the root's children on a line, from line 5.
func rootWith(children ...string) string {
	return "partitions:\n- queues:\n  - name: root\n    queues:\n    - " + strings.Join(children, "\n    - ") + "\n"
}

func parsed(t testing.TB, text string) *config {
	t.Helper()
	c, err := parseConfig(textfile.File{Content: []byte(text)})
	require.NoError(t, err)
	return c
}

// merged returns the file after a merge, as it reads back.
func merged(t testing.TB, text string, state *domain.State, before map[domain.Holder]string) (string, outcome) {
	t.Helper()
	c := parsed(t, text)
	result, err := merge(c, state, before)
	require.NoError(t, err)
	text, err = render(c.document)
	require.NoError(t, err)
	return text, result
}

func byPath(t testing.TB, text string) map[string]placed {
	t.Helper()
	found := map[string]placed{}
	for p := range parsed(t, text).all() {
		found[p.path] = p
	}
	return found
}

// entryOf returns a queue's entry without its name, its children and Allot's marks.
func entryOf(t testing.TB, text, path string) string {
	t.Helper()
	p, ok := byPath(t, text)[path]
	require.True(t, ok, "%s is not in\n%s", path, text)
	p.unmark()
	for key := range leafProperties {
		p.setProperty(key, "")
	}
	set(p.Node, nil, "name")
	set(p.Node, nil, "queues")
	entry, err := render(p.Node)
	require.NoError(t, err)
	return entry
}

// exported returns the queues.yaml in the state's manifests.
func exported(t testing.TB, state *domain.State) string {
	t.Helper()
	manifests, err := Dialect{}.Manifests(t.Context(), state)
	require.NoError(t, err)
	configMap, err := parseDocument(textfile.File{Content: manifests})
	require.NoError(t, err)
	return text(configMap, "data", ConfigKey)
}

func importText(text string) (cluster.Imported, error) {
	return Dialect{}.Import([]textfile.File{{Name: "in.yaml", Content: []byte(text)}}, twoNodes)
}

// checkRules judges a plan as an import into an empty one, whatever users it names.
func checkRules(plan domain.Plan) error {
	roles := map[string]domain.Role{}
	for _, q := range plan.Queues {
		for _, member := range q.Members {
			roles[member] = domain.RoleUser
		}
	}
	return domain.Check(newState(domain.Plan{}), plan, roles)
}

func mustImport(t testing.TB, text string) (plan domain.Plan, losses string) {
	t.Helper()
	imported, err := importText(text)
	require.NoError(t, err)
	require.NoError(t, checkRules(imported.Plan))
	for _, loss := range imported.Losses {
		losses += fmt.Sprintln(loss)
	}
	return imported.Plan, losses
}
