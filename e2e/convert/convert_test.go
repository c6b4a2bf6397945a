package convert

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/repo"
	"github.com/allot-project/allot/internal/cluster/kueue"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/cluster/slurm"
	"github.com/allot-project/allot/internal/convert"
	"github.com/allot-project/allot/internal/textfile"
)

// configuration is one file, or a directory of files that belong together.
type configuration struct {
	name  string
	from  domain.SchedulerKind
	paths []string
}

// slurmNodeLists are the files that configure nothing, and serve as the nodes instead.
var slurmNodeLists = []string{"slurm/slurmrestd-25.11-nodes.json", "slurm/scontrol-show-nodes.txt"}

func data(name string) string { return repo.Data(filepath.Join("configs", name)) }

func configurations(t *testing.T) (all []configuration) {
	t.Helper()
	for _, kind := range schedulers.All().Kinds() {
		entries, err := os.ReadDir(data(string(kind)))
		require.NoError(t, err)
		for _, entry := range entries {
			c := configuration{name: string(kind) + "/" + entry.Name(), from: kind}
			if c.paths = []string{data(c.name)}; entry.IsDir() {
				c.paths, err = filepath.Glob(data(c.name + "/*"))
				require.NoError(t, err)
			}
			if !slices.Contains(slurmNodeLists, c.name) {
				all = append(all, c)
			}
		}
		require.True(t, slices.ContainsFunc(all, func(c configuration) bool { return c.from == kind }), "no configuration of %s", kind)
	}
	return all
}

func (c configuration) convert(t *testing.T, to string, flags ...string) (file []byte, report string) {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), repo.Path("bin/allot"), slices.Concat([]string{"convert", "--from", string(c.from), "--to", to}, flags, c.paths)...)
	cmd.Stderr = &stderr
	file, err := cmd.Output()
	require.NoError(t, err, "`make build` builds it\n%s", &stderr)
	return file, stderr.String()
}

// outcome is one conversion: the plan that the configuration comes to, the one that the target's file comes to, and the report.
type outcome struct {
	plan, back domain.Plan
	report     string
}

func read(format convert.Format, file []byte, inventory domain.Inventory) (domain.Plan, error) {
	source, err := format.Read([]textfile.File{{Content: file}}, inventory)
	return source.Plan, err
}

// forEveryPair converts each configuration for each scheduler. The flags name the inventory's nodes, if it has any.
func forEveryPair(t *testing.T, inventory domain.Inventory, flags []string, test func(*testing.T, outcome)) {
	t.Helper()
	for _, c := range configurations(t) {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			planFile, _ := c.convert(t, string(convert.PlanFile), flags...)
			plan, err := read(convert.PlanFile, planFile, inventory)
			require.NoError(t, err)
			require.NotEmpty(t, plan.Queues)
			for _, to := range schedulers.All().Kinds() {
				t.Run(string(to), func(t *testing.T) {
					file, report := c.convert(t, string(to), flags...)
					assertUnmodelledIsReported(t, plan, to, report)
					if o, readable := readBack(t, plan, to, file, inventory); readable {
						o.report = report
						test(t, o)
					}
				})
			}
		})
	}
}

func assertUnmodelledIsReported(t *testing.T, plan domain.Plan, to domain.SchedulerKind, report string) {
	t.Helper()
	for kind, settings := range plan.Unmodelled {
		_, listed, _ := strings.Cut(report, "Other settings of "+schedulers.All().Get(kind).Name)
		for key := range settings {
			assert.Equal(t, kind != to, strings.Contains(listed, "`"+key+"`"), key)
		}
	}
}

// readBack imports the target's file. What cannot be read back must at least be named in it.
func readBack(t *testing.T, plan domain.Plan, to domain.SchedulerKind, file []byte, inventory domain.Inventory) (o outcome, readable bool) {
	t.Helper()
	o.plan = plan.Clone()
	var err error
	if to != slurm.Kind { // whose file has commands
		o.back, err = read(convert.Format(to), file, inventory)
		// A tenant without queues or nodes has limits of all zeros in YuniKorn, which a plan cannot have.
		if readable = err == nil; !readable {
			require.ErrorContains(t, err, "allows neither `vcore` nor `memory`", "%s", file)
		}
	}
	for name, queue := range plan.Queues {
		// Under user policies, Kueue has a ClusterQueue for each member, and so none for a queue without members.
		perMember := to == kueue.Kind && len(queue.Members) == 0 && len(queue.Allocations[domain.DefaultPool].Policies) > 0
		if _, found := o.back.Queues[name]; !readable || perMember && !found {
			assert.Contains(t, string(file), name)
			delete(o.plan.Queues, name)
		}
	}
	return o, readable
}

// minimums adds up the amounts that a queue is guaranteed over its pools.
func minimums(queue domain.Queue) domain.Amounts {
	total := domain.Amounts{}
	for _, allocation := range queue.Allocations {
		for r, share := range allocation.Min {
			total[r] += share.Amount
		}
	}
	return total
}

func TestEveryConfigurationKeepsItsQueuesAndMinimumsWithoutNodes(t *testing.T) {
	forEveryPair(t, domain.Inventory{}, nil, func(t *testing.T, o outcome) {
		assert.NotContains(t, o.report, "would refuse")
		require.Equal(t, domain.SortedNames(o.plan.Queues), domain.SortedNames(o.back.Queues))
		rounding := domain.Amounts{}
		if strings.Contains(o.report, "the figures are rounded") {
			rounding = domain.Amounts{domain.CPU: domain.Core - 1, domain.Memory: domain.MiB - 1}
		}
		if strings.Contains(o.report, "less a vCore and 1 MB for each sibling") {
			siblings := domain.Amount(len(o.plan.Queues) - 1)
			rounding.Add(domain.Amounts{domain.CPU: siblings * domain.Core, domain.Memory: siblings * domain.MiB})
		}
		for name, queue := range o.plan.Queues {
			for r, amount := range minimums(queue) {
				// It is more where a scheduler's figure includes a share of what nobody claims.
				assert.GreaterOrEqual(t, minimums(o.back.Queues[name])[r], amount-rounding[r], "%s of %s", r, name)
			}
		}
	})
}

func TestEveryConfigurationKeepsItsGPULimitsOnRealNodes(t *testing.T) {
	for _, list := range slurmNodeLists {
		content, err := os.ReadFile(data(list))
		require.NoError(t, err)
		inventory, err := schedulers.Dialect(slurm.Kind).ReadNodes(textfile.File{Content: content})
		require.NoError(t, err)
		require.Positive(t, domain.Total(inventory.Nodes).Schedulable[domain.GPU])
		reachable := func(plan domain.Plan) map[string]domain.Amount {
			capacity, cards := domain.NewCapacity(plan, inventory), map[string]domain.Amount{}
			for queue := range plan.Queues {
				cards[queue] = 0
				for _, allotment := range capacity.AllotmentsOf(domain.QueueHolder(queue)) {
					cards[queue] += allotment.Figures.Of(domain.GPU).Reachable
				}
			}
			return cards
		}
		t.Run(filepath.Base(list), func(t *testing.T) {
			flags := []string{"--nodes", data(list), "--nodes-from", string(slurm.Kind)}
			forEveryPair(t, inventory, flags, func(t *testing.T, o outcome) {
				assert.NotContains(t, o.report, "They assume")
				assert.Equal(t, reachable(o.plan), reachable(o.back))
			})
		})
	}
}
