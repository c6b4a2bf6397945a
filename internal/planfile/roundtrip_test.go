package planfile_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/schedulers"
)

func oneOf[T any](values ...T) *rapid.Generator[T] { return rapid.SampledFrom(values) }

func some[K comparable, V any](keys *rapid.Generator[K], values *rapid.Generator[V]) *rapid.Generator[map[K]V] {
	return rapid.MapOfN(keys, values, 0, 3)
}

// The names and texts favour what YAML would take for something else.
var (
	name  = oneOf("a", "b", "default", "no", "null", "true", "007", "1e3", "0x1f", "2026-01-01", "a.b@example.com")
	list  = rapid.SliceOfN(name, 0, 7)
	prose = rapid.OneOf(name, oneOf("<<", "~", "a: b", "a #b", "a\n", "a\n\nb\n\n"), rapid.String(), rapid.StringOf(oneOf([]rune("a \n\t:#-'\"|\r\u2028")...)))

	resource     = oneOf(domain.GPU, domain.SharedGPU, domain.CPU, domain.Memory, "example.com/fpga", "hugepages-2Mi", "gres:a,b")
	amount       = rapid.OneOf(oneOf(0, 1, 1500, domain.GiB, 1e9, domain.MaxAmount), rapid.Map(rapid.Int64Range(0, int64(domain.MaxAmount)), func(n int64) domain.Amount { return domain.Amount(n) }))
	limits       = some(resource, rapid.Map(amount, domain.LimitOf))
	quotas       = some(resource, rapid.OneOf(rapid.Just(domain.Limit{}), rapid.Map(amount, domain.LimitOf)))
	applications = oneOf(domain.Limit{}, domain.LimitOf(1), domain.LimitOf(domain.MaxApplications))
	duration     = oneOf(0, 1, 90*domain.Minute, domain.Day+domain.Second, domain.MaxDuration)
	shares       = some(resource, rapid.OneOf(
		rapid.Map(amount, func(a domain.Amount) domain.Share { return domain.Share{Amount: a} }),
		rapid.Map(rapid.Int64Range(1, int64(domain.Whole)), func(n int64) domain.Share { return domain.Share{Percent: domain.Percent(n)} })))
)

var policy = rapid.Custom(func(t *rapid.T) domain.UserPolicy {
	return domain.UserPolicy{Weight: oneOf(1, 2, 1000).Draw(t, "weight"), Max: limits.Draw(t, "max"), MaxApplications: applications.Draw(t, "applications")}
})

var toleration = rapid.Custom(func(t *rapid.T) domain.Toleration {
	return domain.Toleration{Key: name.Draw(t, "key"), Value: oneOf("", "true").Draw(t, "value"), Effect: oneOf("", "NoExecute").Draw(t, "effect")}
})

var autoscale = rapid.Custom(func(t *rapid.T) domain.Autoscale {
	return domain.Autoscale{
		MaxNodes: oneOf[domain.Amount](1, domain.MaxPoolNodes).Draw(t, "nodes"), Node: some(resource, amount).Draw(t, "node"),
		GPUResource: oneOf("", "amd.com/gpu").Draw(t, "cards"),
	}
})

func allocations(policies int) *rapid.Generator[map[string]domain.Allocation] {
	return some(name, rapid.OneOf(rapid.Just(domain.Allocation{}), rapid.Custom(func(t *rapid.T) domain.Allocation {
		return domain.Allocation{
			Weight: oneOf(0, 1, 1000).Draw(t, "weight"), Min: shares.Draw(t, "min"), Max: shares.Draw(t, "max"), Reserved: shares.Draw(t, "reserved"),
			Policies: rapid.MapOfN(name, policy, 0, policies).Draw(t, "policies"),
		}
	})))
}

func drawPlan(t *rapid.T) domain.Plan {
	small := domain.Budget{Hours: 1, Period: domain.Monthly, WhenSpent: domain.SpentTell}
	large := domain.Budget{Hours: domain.MaxGPUHours, Period: domain.Quarterly, WhenSpent: domain.SpentHold}
	plan := domain.Plan{}.Clone()
	for _, pool := range list.Draw(t, "pools") {
		plan.Pools[pool] = domain.Pool{
			Remarks: prose.Draw(t, "remarks"), Selector: prose.Draw(t, "selector"), Nodes: list.Draw(t, "nodes"), DedicatedTo: oneOf("", "a").Draw(t, "owner"),
			Tolerations: rapid.SliceOfN(toleration, 0, 3).Draw(t, "tolerations"), Topology: list.Draw(t, "topology"), Autoscale: rapid.Ptr(autoscale, true).Draw(t, "autoscale"),
			HalfLife: duration.Draw(t, "half-life"),
		}
	}
	tenants := []string{domain.RootTenant}
	for _, tenant := range rapid.SliceOfNDistinct(name, 0, 4, rapid.ID).Draw(t, "tenants") {
		plan.Tenants[tenant] = domain.Tenant{
			Parent: oneOf(tenants...).Draw(t, "parent"), Remarks: prose.Draw(t, "remarks"), Admins: list.Draw(t, "admins"), Namespaces: list.Draw(t, "namespaces"),
			MaxApplications: applications.Draw(t, "applications"), Allocations: allocations(0).Draw(t, "allocations"),
			Budgets: domain.Budgets{Own: oneOf(domain.Budget{}, small, large).Draw(t, "budget")},
		}
		tenants = append(tenants, tenant)
	}
	for _, queue := range list.Draw(t, "queues") {
		plan.Queues[queue] = domain.Queue{
			Tenant: oneOf(tenants...).Draw(t, "tenant"), Remarks: prose.Draw(t, "remarks"), Categories: some(oneOf(domain.Categories()...), prose).Draw(t, "categories"),
			OtherAccelerators: oneOf(domain.AcceleratorsAllowed, domain.AcceleratorsNone).Draw(t, "others"),
			Quota:             quotas.Draw(t, "quota"), MemoryUnit: oneOf(domain.UnitGi, domain.UnitMi).Draw(t, "unit"), Members: list.Draw(t, "members"),
			MaxApplications: applications.Draw(t, "applications"), Priority: oneOf(0, 1, 1000).Draw(t, "priority"),
			MaxRunTime:  duration.Draw(t, "run time"),
			StopIdle:    domain.IdleRule{After: duration.Draw(t, "idle time"), Grace: duration.Draw(t, "grace")},
			Ordering:    oneOf(domain.BestEffortFIFO, domain.StrictFIFO).Draw(t, "ordering"),
			State:       oneOf(domain.QueueOpen, domain.QueueHeld, domain.QueueDraining).Draw(t, "state"),
			Allocations: allocations(2).Draw(t, "allocations"), PoolOrder: list.Draw(t, "order"),
			Groups: list.Draw(t, "groups"), ServiceAccounts: list.Draw(t, "accounts"), Namespaces: list.Draw(t, "namespaces"), DefaultIn: list.Draw(t, "defaults"),
			Budgets: domain.Budgets{Own: oneOf(domain.Budget{}, small, large).Draw(t, "budget"), Members: some(name, oneOf(small, large)).Draw(t, "budgets")},
		}
	}
	for kind, settings := range some(oneOf(schedulers.All().Kinds()...), some(prose, prose)).Draw(t, "unmodelled") {
		plan.Unmodelled[kind] = settings
	}
	plan.Billing.Zone, plan.Billing.Currency = oneOf("", "Asia/Kathmandu").Draw(t, "zone"), oneOf[domain.Currency]("", "NOK").Draw(t, "currency")
	prices := some(oneOf[domain.Billable]("gpu", "gpu/A100 80GB", "cpu", "example.com/fpga"), oneOf[domain.Price](0, 1, 31611, 2e6, 1e15-1))
	for from, list := range some(oneOf[domain.Date]("2026-01-01", "2026-03-15"), prices).Draw(t, "prices") {
		plan.Billing.Prices[from] = list
	}
	return plan.Tidy()
}

func TestWhatIsWrittenReadsBackTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan := drawPlan(t)
		text := mustWrite(t, plan)
		back := mustRead(t, text)
		wantSame(t, plan, back)
		require.Empty(t, domain.Diff(plan, back))
		require.Equal(t, text, mustWrite(t, back))
	})
}

// The rules measure the JSON, so that a plan which they pass has a file that passes too.
func TestAFileHasNoMoreValuesThanItsPlansJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan := drawPlan(t)
		stored, err := json.Marshal(plan)
		require.NoError(t, err)
		file := strings.TrimPrefix(mustWrite(t, plan), "version: 1\n")
		require.LessOrEqual(t, domain.CountValues([]byte(file)), domain.CountValues(stored))
	})
}

// A new field of a plan fails here until it has a key in the format, and a value in drawPlan.
func TestTheFormatKnowsEveryFieldOfAPlan(t *testing.T) {
	for value, fields := range map[reflect.Type]int{
		reflect.TypeFor[domain.Plan](): 5, reflect.TypeFor[domain.Pool](): 8, reflect.TypeFor[domain.Tenant](): 7,
		reflect.TypeFor[domain.Queue](): 20, reflect.TypeFor[domain.IdleRule](): 2, reflect.TypeFor[domain.Allocation](): 5, reflect.TypeFor[domain.UserPolicy](): 3,
	} {
		assert.Equal(t, fields, value.NumField(), value)
	}
}
