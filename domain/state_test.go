package domain_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	. "github.com/allot-project/allot/internal/scenario"
)

// inFull spells out all that a state works out.
func inFull(s *domain.State) (lines []string) {
	say := func(values ...any) { lines = append(lines, fmt.Sprintln(values...)) }
	say(s.Inventory.Nodes, s.Capacity.Resources, s.Digest())
	for _, pool := range s.Capacity.Pools {
		say(pool.Name, pool.Nodes, pool.Totals, pool.Up, pool.Models(), pool.Resources)
		for a := range pool.Root.All() {
			say(a.Holder, a.Weight, a.Figures, a.Forfeit != nil, InWords(a.Reasons(), Everything), s.Uses.In(a.Pool, a.Holder), s.Uses.Of(a.Holder))
		}
	}
	shape := explain.Shape{Replicas: 2, Replica: domain.Amounts{domain.GPU: 1}}
	fitter := explain.NewFitter(s, Forecast{}, AccessOf("admin", s.Plan), shape)
	for _, pool := range s.Capacity.Pools {
		for _, pods := range []domain.Amount{1, 8, 9, 16, 17} {
			job := domain.Job{Pods: pods, Pod: shape.Replica, Requests: shape.Replica.Times(pods)}
			say(explain.NewVacancy(s, job, pool.Name).Holds())
		}
	}
	for _, queue := range domain.SortedNames(s.Plan.Queues) {
		fit := fitter.Fit(queue)
		say(fit.Verdict, fit.Limit, len(fit.Nodes))
		for _, work := range s.Uses.Work(queue) {
			say(*work.Job, s.Uses.Position(work), explain.WhyNotAllRuns(s, work, Forecast{}, Everything))
		}
	}
	return lines
}

func fromScratch(s *domain.State) *domain.State {
	return domain.NewState(s.Cluster, s.Plan, domain.Inventory{Nodes: slices.Clone(s.Inventory.Nodes), Components: s.Inventory.Components}, domain.CopyJobs(s.Jobs))
}

func drawPlanChange(t *rapid.T, s *domain.State) *domain.State {
	plan, other := s.Plan.Clone(), DrawLayout(t).State().Plan
	h := OneOf(t, "holder", plan.Holders()...)
	switch queue := OneOf(t, "queue", domain.SortedNames(plan.Queues)...); OneOf(t, "edit", "allocation", "allocation", "queue", "move", "budget", "all") {
	case "allocation":
		pool := OneOf(t, "pool", plan.PoolNames()...)
		plan.PutAllocation(h, pool, Given(Queue("q", DrawAllocation(t, domain.DefaultPool))).Plan.Queues["q"].Allocations[domain.DefaultPool])
	case "queue":
		drawn := other.Queues["q0"]
		drawn.Tenant = plan.Queues[queue].Tenant
		plan.PutQueue(OneOf(t, "name", queue, "new"), drawn)
	case "move":
		if tenant, isTenant := plan.Tenants[h.Name]; isTenant {
			tenant.Parent = domain.RootTenant
			plan.PutTenant(h.Name, tenant)
		}
	case "budget":
		budgets := domain.Budgets{}
		if plan.BudgetsOf(h).IsZero() {
			budgets = domain.Budgets{Own: domain.Budget{Hours: 1, WhenSpent: domain.SpentBorrow}, Spent: map[string]int64{"": 1}}
		}
		plan.PutBudgets(h, budgets)
	default:
		plan = other
	}
	return s.With(plan, s.Inventory)
}

func drawNodeChange(t *rapid.T, s *domain.State) *domain.State {
	changed, gone := []domain.Node{}, []string{}
	for _, node := range s.Inventory.Nodes {
		switch OneOf(t, "node", "", "", "", "use", "use", "use", "use", "use", "health", "gone") {
		case "use":
			node.Used = domain.Amounts{domain.GPU: OneOf[domain.Amount](t, "GPUs", 0, 1, 8, 20), domain.CPU: OneOf[domain.Amount](t, "CPU", 0, 5000, 1<<62)}
			changed = append(changed, node)
		case "health":
			node.Ready = !node.Ready
			changed = append(changed, node)
		case "gone":
			gone = append(gone, node.Name)
		}
	}
	if added := Given(Node("z", "model=p1")).Inventory; rapid.IntRange(0, 5).Draw(t, "adds") == 0 && len(gone) == 0 && !slices.Contains(domain.NodeNames(changed), "z") {
		node, _ := added.Node("z")
		changed = append(changed, node)
	}
	next := s.WithNodes(changed, gone)
	want := domain.SortedSet(append(domain.Without(domain.NodeNames(s.Inventory.Nodes), gone), domain.NodeNames(changed)...))
	require.ElementsMatch(t, want, domain.NodeNames(next.Inventory.Nodes))
	for _, node := range changed {
		got, _ := next.Inventory.Node(node.Name)
		require.Equal(t, node, got)
	}
	return next
}

func drawJobChange(t *rapid.T, s *domain.State) *domain.State {
	byID := map[string]domain.Job{}
	for _, job := range slices.Concat(s.Jobs, DrawLayout(t).State().Jobs) {
		if rapid.IntRange(0, 2).Draw(t, "kept") > 0 {
			byID[job.ID] = *job
		}
	}
	var jobs []domain.Job
	for _, id := range domain.SortedNames(byID) {
		jobs = append(jobs, byID[id])
	}
	if rapid.Bool().Draw(t, "in any order") && len(jobs) > 0 {
		jobs = rapid.Permutation(jobs).Draw(t, "order")
	}
	next := s.WithJobs(jobs)
	require.Equal(t, jobs, domain.CopyJobs(next.Jobs))
	return next
}

func halved(s *domain.State) *domain.State {
	return s.WithCapacity(s.Capacity.Resized(s.Plan, func(pool *domain.PoolCapacity) domain.Amounts {
		amounts := maps.Clone(pool.Schedulable)
		amounts[domain.GPU] /= 2
		return amounts
	}))
}

func TestAStateThatIsMadeFromAnotherIsTheSameAsFromScratch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		state := DrawLayout(t).State()
		said := inFull(state)
		for range 4 {
			next := OneOf(t, "change", drawPlanChange, drawPlanChange, drawNodeChange, drawJobChange)(t, state)
			require.Equal(t, said, inFull(state), "the earlier state")
			state, said = next, inFull(next)
			require.Equal(t, inFull(fromScratch(state)), said)
			require.Equal(t, inFull(halved(fromScratch(state))), inFull(halved(state)))
		}
	})
}

func TestCountsOfJobsAgreeWithTheirFilters(t *testing.T) {
	two := Running("q", "gpu=1 pods=2")
	state := Given(Queue("q", ""), two, two, PodsOn(1, "n1", "n2"), two, PodsOn(0), two, func(s *Scenario) { s.Jobs[3].Stuck = true }, Waiting("q", "gpu=1"))
	for filter, want := range map[string]int{"": 5, domain.AnyAdmitted: 4, "running": 1, "starting": 1, "waiting-for-node": 1, "stuck": 1, "waiting": 1, "other": 0} {
		assert.Len(t, domain.Keep(state.Uses.Work("q"), func(work domain.Work) bool { return work.InState(filter) }), want, filter)
		assert.Equal(t, want, state.Uses.Held(domain.QueueHolder("q")).CountInState(filter), filter)
	}
}

// setSomething makes a value other than zero.
func setSomething(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString("a")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.Zero(v.Type().Key()), reflect.Zero(v.Type().Elem()))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
	case reflect.Struct:
		switch v.Interface().(type) {
		case domain.Limit:
			v.Set(reflect.ValueOf(domain.LimitOf(1)))
		case time.Time:
			v.Set(reflect.ValueOf(Epoch))
		default:
			setSomething(v.Field(0))
		}
	default:
		v.SetInt(1)
	}
}

func wantEachFieldCompared[T any](t *testing.T, h domain.Holder, planOf func(T) domain.Plan) {
	t.Helper()
	var zero T
	assert.True(t, planOf(zero).SameEntry(planOf(zero), h))
	for field := range reflect.TypeFor[T]().Fields() {
		var other T
		setSomething(reflect.ValueOf(&other).Elem().FieldByName(field.Name))
		assert.False(t, planOf(zero).SameEntry(planOf(other), h), "%T.%s", zero, field.Name)
	}
}

func TestEntriesThatDifferInAnyFieldAreNotTheSame(t *testing.T) {
	h := domain.QueueHolder("a")
	ofQueue := func(q domain.Queue) domain.Plan { return domain.Plan{Queues: map[string]domain.Queue{"a": q}} }
	ofAllocation := func(a domain.Allocation) domain.Plan {
		return ofQueue(domain.Queue{Allocations: domain.Allocations{"a": a}})
	}
	wantEachFieldCompared(t, h, ofQueue)
	wantEachFieldCompared(t, h, ofAllocation)
	wantEachFieldCompared(t, h, func(b domain.Budgets) domain.Plan { return ofQueue(domain.Queue{Budgets: b}) })
	wantEachFieldCompared(t, h, func(p domain.UserPolicy) domain.Plan {
		return ofAllocation(domain.Allocation{Policies: map[string]domain.UserPolicy{"a": p}})
	})
	wantEachFieldCompared(t, domain.TenantHolder("a"), func(tenant domain.Tenant) domain.Plan {
		return domain.Plan{Tenants: map[string]domain.Tenant{"a": tenant}}
	})
}

func TestNodesThatDifferInAnyFieldAreNotTheSame(t *testing.T) {
	assert.True(t, new(domain.Node).Same(new(domain.Node)))
	for field := range reflect.TypeFor[domain.Node]().Fields() {
		other := new(domain.Node)
		setSomething(reflect.ValueOf(other).Elem().FieldByName(field.Name))
		assert.False(t, other.Same(new(domain.Node)), field.Name)
	}
}

func TestAPlanThatGrowsStepByStepMeetsItsLimit(t *testing.T) {
	state := Given(Queue("a", ""), Queue("b", ""), Queue("c", ""), Queue("d", ""), Queue("e", ""), Queue("f", ""), Queue("g", ""), Queue("h", ""))
	grow := func(queue string, bytes int) string {
		plan := Edited(state, EditQueue(queue, func(q *domain.Queue) { q.Remarks = strings.Repeat("x", bytes) }))
		err := domain.Check(state, plan, nil)
		state = state.With(plan, state.Inventory)
		return fmt.Sprint(err)
	}
	assert.NotContains(t, grow("a", domain.MaxPlanBytes/2), "A plan can have")
	assert.Contains(t, grow("b", domain.MaxPlanBytes/2), "A plan can have at most 6,291,456 bytes")
}
