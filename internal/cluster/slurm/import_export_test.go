package slurm

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

func TestAnExportIsImportedAsTheSamePlan(t *testing.T) {
	want := planOf(func(q *domain.Queue) {
		q.Tenant, q.Priority, q.MaxRunTime, q.MaxApplications = "team", 7, 2*domain.Hour, domain.LimitOf(4)
		q.Quota = domain.Limits{domain.CPU: domain.LimitOf(8 * domain.Core), domain.Memory: domain.LimitOf(3 * domain.GiB), domain.GPU: domain.LimitOf(2)}
		q.Allocations[domain.DefaultPool] = domain.Allocation{Weight: 3, Policies: map[string]domain.UserPolicy{
			"bob": {Weight: 2, MaxApplications: domain.LimitOf(3), Max: domain.Limits{domain.GPU: domain.LimitOf(1)}},
		}}
	})
	other := domain.NewQueue()
	other.Members, other.State, other.Quota = []string{"ann"}, domain.QueueDraining, domain.Limits{domain.GPU: domain.LimitOf(8)}
	other.Allocations = domain.Allocations{"east": {Weight: 1}}
	want.Queues["other"] = other
	want.Tenants = map[string]domain.Tenant{"team": {Parent: domain.RootTenant, MaxApplications: domain.LimitOf(5), Allocations: domain.Allocations{
		domain.DefaultPool: {Weight: 2, Max: domain.Shares{domain.GPU: {Amount: 6}}},
	}}}
	file := manifests(t, stateOf(want, twoPartitions(t)))

	for _, text := range []string{file, "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n")} {
		plan, _ := imported(t, text)
		assert.Equal(t, want.Tidy(), plan)
		assert.Equal(t, file, manifests(t, stateOf(plan, twoPartitions(t))))
	}
	withoutNodes, err := Dialect{}.Import([]textfile.File{fileOf(file)}, domain.Inventory{})
	require.NoError(t, err)
	assert.Equal(t, want.Tidy(), withoutNodes.Plan.Tidy())

	_, losses := imported(t, strings.Replace(file, "Priority=7", "Priority=7 UsageFactor=2", 1))
	assert.Contains(t, strings.Join(losses, "\n"), "lab.q: A plan has no place for these: `UsageFactor=2`.")
	empty, _ := imported(t, manifests(t, stateOf(domain.Plan{}, twoPartitions(t))))
	assert.Empty(t, empty.Queues)
}
