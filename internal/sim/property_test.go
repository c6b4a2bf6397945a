package sim_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/internal/cluster/kueue"
	. "github.com/allot-project/allot/internal/scenario"
	"github.com/allot-project/allot/internal/sim"
)

// drawState adds members with policies, orderings and weights to a random cluster.
func drawState(t *rapid.T) *domain.State {
	layout := DrawLayout(t)
	layout.Jobs = nil
	for name, queue := range layout.State().Plan.Queues {
		layout.Queues = append(layout.Queues, EditQueue(name, func(q *domain.Queue) { q.Members = []string{"ann", "bob"} }))
		if _, has := queue.Allocations[domain.DefaultPool]; has && name == "q1" {
			layout.Queues = append(layout.Queues, Policy(name, "ann", "weight=2 max.gpu=6 max_applications=4"))
		}
		if name == "q2" {
			layout.Queues = append(layout.Queues, EditQueue(name, func(q *domain.Queue) { q.Ordering = domain.StrictFIFO }))
		}
	}
	return layout.State()
}

// drawActions returns what people do to jobs, one thing at a time.
func drawActions(t *rapid.T, state *domain.State) (actions []func(*sim.Model)) {
	for i := range rapid.IntRange(10, 80).Draw(t, "actions") {
		job := sim.Job{Duration: OneOf(t, "duration", time.Minute, time.Hour, 5*time.Hour), Resumes: i%2 == 0}
		job.ID, job.Queue, job.User = fmt.Sprintf("%03d", i), OneOf(t, "queue", domain.SortedNames(state.Plan.Queues)...), OneOf(t, "user", "ann", "bob")
		job.Pods, job.Priority, job.Protected = OneOf[domain.Amount](t, "pods", 1, 1, 1, 3), OneOf(t, "priority", 0, 0, 0, 1), OneOf(t, "protected", false, false, false, true)
		job.Pod = domain.Amounts{domain.GPU: OneOf[domain.Amount](t, "GPUs", 1, 1, 2, 4, 8), domain.CPU: OneOf[domain.Amount](t, "cores", 1, 4, 30) * domain.Core}
		earlier, pause := fmt.Sprintf("%03d", rapid.IntRange(0, i).Draw(t, "earlier")), OneOf(t, "pause", time.Second, 10*time.Minute)
		verb := rapid.IntRange(0, 15).Draw(t, "verb")
		actions = append(actions, func(m *sim.Model) {
			m.Advance(m.Now().Add(pause))
			verbs := []func(string) error{m.Stop, m.Hold, m.Release, func(id string) error { return m.SetPriority(id, job.Priority) }}
			if _, exists := m.Job(earlier); exists && verb >= 12 {
				require.NoError(t, verbs[verb-12](earlier))
			} else {
				require.NoError(t, m.Submit(job))
			}
		})
	}
	return actions
}

func start(state *domain.State, report func(sim.Event)) *sim.Model {
	return Must(sim.New(sim.Config{Now: Epoch, Plan: state.Plan, Nodes: state.Inventory.Nodes, Report: report}))
}

// stateOf is the model as Allot's pages would have it.
func stateOf(m *sim.Model, plan domain.Plan) *domain.State {
	var jobs []domain.Job
	for _, job := range m.Jobs() {
		jobs = append(jobs, job.Job)
	}
	return domain.NewState(domain.Cluster{Enforcing: true, Source: domain.SourceKubeconfig}, plan, domain.Inventory{Nodes: m.Nodes()}, jobs)
}

// The judge of a wait is Allot's own explanation, which is tested against real Kueue and shares no loop with the model.
func TestNoLimitIsPassedAndNoJobIsLeftWaitingInVain(t *testing.T) {
	evictions := 0
	rapid.Check(t, func(t *rapid.T) {
		given := drawState(t)
		m := start(given, func(e sim.Event) {
			if e.By != nil {
				evictions++
				require.False(t, e.Job.Protected, "protected work is evicted")
				require.True(t, e.Cause != domain.EvictedForPriority || e.Job.Queue == e.By.Queue && e.Job.Priority < e.By.Priority)
			}
		})
		for i, act := range drawActions(t, given) {
			if act(m); i%5 != 4 {
				continue
			}
			state := stateOf(m, given.Plan)
			checkLimits(t, state)
			forecast := kueue.Dialect{}.Forecast(state)
			for _, job := range state.Jobs {
				// The forecast overlooks that protected work beyond the minimum holds up a strict line too.
				if job.Waits() && (!job.Protected || given.Plan.Queues[job.Queue].Ordering != domain.StrictFIFO) {
					why := explain.WhyWaits(state, *job, forecast, Everything)[0]
					require.NotContains(t, []explain.WaitKind{explain.WaitScheduler, explain.WaitReclaiming, explain.WaitDisplacing}, why.Kind, "%s: %s\n%s", job.ID, why.Text, picture{state})
				}
			}
		}
	})
	require.Positive(t, evictions)
}

// picture shows a state in a failure's message.
type picture struct{ *domain.State }

func (p picture) String() string {
	lines := []string{string(Must(json.Marshal(p.Plan)))}
	for _, node := range p.Inventory.Nodes {
		lines = append(lines, fmt.Sprint(node.Name, " in ", p.Capacity.PoolOf(node.Name), " has ", node.Schedulable()))
	}
	for _, j := range p.Jobs {
		lines = append(lines, fmt.Sprintf("%s %s/%s %d×%v priority %d protected %t held %t on %v", j.ID, j.Queue, j.User, j.Pods, j.Pod, j.Priority, j.Protected, j.Paused, j.Placed))
	}
	return strings.Join(lines, "\n")
}

func checkLimits(t *rapid.T, state *domain.State) {
	for _, node := range state.Inventory.Nodes {
		require.True(t, domain.Fits(node.Used, node.Schedulable()), "node %s is overfull", node.Name)
	}
	for _, pool := range state.Capacity.Pools {
		for a := range pool.Root.All() {
			for r, figures := range a.Figures.All() {
				require.LessOrEqual(t, state.Uses.In(pool.Name, a.Holder).Used[r], figures.Reachable, "%s of %s", r, a.Holder)
			}
			require.True(t, state.Plan.MaxApplicationsOf(a.Holder).Allows(domain.Amount(state.Uses.Of(a.Holder).Admitted)))
			for user, policy := range a.Allocation.Policies {
				use := state.Uses.OfUser(pool.Name, a.Holder.Name, user)
				require.True(t, policy.Max[domain.GPU].Allows(use.Used[domain.GPU]) && policy.MaxApplications.Allows(domain.Amount(use.Admitted)))
			}
		}
	}
}

func TestTheSameCallsGiveTheSameEvents(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		state, later := drawState(t), drawState(t)
		actions := drawActions(t, state)
		run := func() (events []string) {
			m := start(state, func(e sim.Event) { events = append(events, describe(e)) })
			for i, act := range actions {
				if act(m); i == len(actions)/2 {
					m.Configure(later.Plan, later.Inventory.Nodes)
				}
			}
			m.Advance(m.Now().AddDate(0, 1, 0))
			require.False(t, slices.ContainsFunc(m.Jobs(), func(job sim.Job) bool { return job.Admitted() }), "all that starts ends")
			return events
		}
		require.Equal(t, run(), run())
	})
}

func TestAModelGoesOnFromItsOwnJobs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		state := drawState(t)
		m := start(state, nil)
		for _, act := range drawActions(t, state) {
			act(m)
		}
		resumed := Must(sim.New(sim.Config{Now: m.Now(), Plan: state.Plan, Nodes: m.Nodes(), Jobs: m.Jobs()}))
		require.Equal(t, m.Jobs(), resumed.Jobs())
		require.Equal(t, m.Nodes(), resumed.Nodes())
		next, _ := m.Next()
		resumedNext, _ := resumed.Next()
		require.Equal(t, next, resumedNext)
	})
}
