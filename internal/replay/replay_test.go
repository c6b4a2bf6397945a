package replay_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/domain/whatif"
	"github.com/allot-project/allot/internal/jobfile"
	"github.com/allot-project/allot/internal/replay"
	. "github.com/allot-project/allot/internal/scenario"
	"github.com/allot-project/allot/internal/sim"
)

func hour(n float64) time.Time { return Epoch.Add(time.Duration(n * float64(time.Hour))) }

func hours(from, until float64) domain.Interval {
	return domain.Interval{From: hour(from), Until: hour(until)}
}

func rows(lines ...string) replay.Jobs {
	return replay.FromFile(jobfile.Reader{}, strings.NewReader(jobfile.Header+"\n"+strings.Join(lines, "\n")))
}

func setupOf(state *domain.State, period domain.Interval) replay.Setup {
	return replay.Setup{Plan: state.Plan, Nodes: state.Inventory.Nodes, Period: period}
}

// recorded is a job of queue "a", with 8 GPUs on n1. Each pair of times is a run, and all but the last end in an eviction. An end of 0 is none.
func recorded(name string, submitted, ended float64, runs ...float64) journal.Part {
	size := domain.Amounts{domain.GPU: 8}
	part := journal.Part{Tenant: "root/", Job: domain.Job{ID: name, Name: name, Queue: "a", Submitted: hour(submitted), Pods: 1, Pod: size, Requests: size}}
	for ; len(runs) > 0; runs = runs[2:] {
		run := journal.Run{Admitted: hour(runs[0]), Stays: []journal.Stay{{
			Placed: domain.Placed{Node: "n1", Pool: domain.DefaultPool, Pods: 1, Requests: size}, Cards: map[string]domain.Amount{"": 8 * domain.HeldUnit}, From: hour(runs[0]),
		}}}
		if runs[1] > 0 {
			run.Until = hour(runs[1])
		}
		if runs[1] != ended {
			run.Eviction = &domain.Eviction{Cause: domain.EvictedForGuarantee}
		}
		part.Runs = append(part.Runs, run)
	}
	if ended > 0 {
		part.End = &journal.End{At: hour(ended)}
	}
	return part
}

func records(parts ...journal.Part) replay.Jobs {
	return func(visit func(replay.Job) error) (err error) {
		for i := 0; i < len(parts) && err == nil; i++ {
			err = visit(replay.FromRecord(parts[i]))
		}
		return err
	}
}

func TestFiguresOfAFile(t *testing.T) {
	state := Given(Queue("a", "users=ann min.gpu=8"), Queue("b", "min.gpu=8"))
	side, err := replay.Play(setupOf(state, domain.Interval{}), rows(
		"first,a,ann,0,7200,1,1,1,8", "borrows,a,stranger,0,7200,1,1,1,8", "reclaims,b,,3600,3600,1,1,1,8",
		"huge,b,,3600,60,1,1,1,9", "lost,gone,,0,60,1,1,1,1", "late,b,,3600,3600,1,1,1,8"))
	require.NoError(t, err)
	assert.Equal(t, map[string]whatif.QueueFigures{
		"a":    {Jobs: 2, Started: 2, Evictions: 1, GPUHours: 40, Waits: 2},
		"b":    {Jobs: 3, Started: 2, Unstarted: []string{"huge"}, GPUHours: 16, Waits: 2, WaitMean: 1800, WaitMedian: 1800, WaitP95: 3600},
		"gone": {Jobs: 1, Unplanned: 1, Unstarted: []string{"lost"}},
	}, side.Queues)
	assert.Contains(t, side.Notes[0], "1 job")
}

func TestStrangersFallUnderTheDefaultPolicy(t *testing.T) {
	state := Given(Queue("a", "users=ann"), Policy("a", domain.DefaultUser, "max.gpu=4"))
	side, err := replay.Play(setupOf(state, domain.Interval{}), rows("1,a,eve,0,60,1,0,0,4", "2,a,eve,0,60,1,0,0,4", "3,a,,0,60,1,0,0,4"))
	require.NoError(t, err)
	assert.Equal(t, whatif.QueueFigures{Jobs: 3, Started: 3, GPUHours: 0.2, Waits: 3, WaitMean: 20, WaitP95: 60}, side.Queues["a"])
}

func TestHowLongARecordedJobNeeds(t *testing.T) {
	for name, c := range map[string]struct {
		part      journal.Part
		duration  time.Duration
		resumes   bool
		withdrawn time.Time
	}{
		"it ran once":             {part: recorded("j", 0, 3, 1, 3), duration: 2 * time.Hour},
		"it started afresh":       {part: recorded("j", 0, 6, 1, 2, 3, 6), duration: 3 * time.Hour},
		"it kept its work":        {part: recorded("j", 0, 6, 1, 4, 5, 6), duration: 4 * time.Hour, resumes: true},
		"it still runs":           {part: recorded("j", 0, 0, 1, 0), duration: sim.Forever},
		"it was stopped, waiting": {part: recorded("j", 0, 2), duration: sim.Forever, withdrawn: hour(2)},
		"it was stopped, evicted": {part: recorded("j", 0, 5, 1, 2), duration: sim.Forever, withdrawn: hour(5)},
	} {
		job := replay.FromRecord(c.part)
		assert.Equal(t, []any{c.duration, c.resumes, c.withdrawn}, []any{job.Duration, job.Resumes, job.Withdrawn}, name)
	}
}

func TestAJobThatNeverRanIsCountedButEvictsNobody(t *testing.T) {
	assert.True(t, replay.FromRecord(recorded("j", 0, 2)).Row(hour(3)).NeverRan)
	assert.False(t, replay.FromRecord(recorded("j", 0, 0, 1, 0)).Row(hour(3)).NeverRan)

	state := Given(Queue("a", "min.gpu=8"), Queue("b", ""))
	side, err := replay.Play(setupOf(state, domain.Interval{}), rows("borrows,b,,0,3600,2,1,1,8", "cancelled,a,,60,unknown,1,1,1,8"))
	require.NoError(t, err)
	assert.Equal(t, whatif.QueueFigures{Jobs: 1, Unstarted: []string{"cancelled"}}, side.Queues["a"])
	assert.Zero(t, side.Queues["b"].Evictions)
}

func TestAJobHeldBeforeThePeriodEvictsNobody(t *testing.T) {
	held, borrower := recorded("held", 0, 0, 0, 1), recorded("borrower", 2, 12, 2, 12)
	held.Job.Paused, held.Job.Queue, held.Job.Pods, held.Job.Requests = true, "b", 2, domain.Amounts{domain.GPU: 16}
	side, err := replay.Play(setupOf(Given(Queue("a", ""), Queue("b", "min.gpu=16")), hours(10, 20)), records(held, borrower))
	require.NoError(t, err)
	assert.Equal(t, whatif.QueueFigures{Jobs: 1, Started: 1, GPUHours: 16}, side.Queues["a"])
}

func TestABudgetThatIsSpentTodayHoldsNoPastJob(t *testing.T) {
	state := Given(Queue("a", ""))
	state.Plan.PutBudgets(domain.QueueHolder("a"), domain.Budgets{Own: domain.Budget{Hours: 1, WhenSpent: domain.SpentHold}, Spent: map[string]int64{"": 1}})
	require.True(t, state.Plan.IsHeld("a"))
	side, err := replay.Play(replay.Setup{Plan: whatif.Unspent(state.Plan), Nodes: state.Inventory.Nodes}, rows("j,a,,0,60,1,1,1,1"))
	require.NoError(t, err)
	assert.Equal(t, 1, side.Queues["a"].Started)
	assert.Contains(t, strings.Join(replay.Caveats(domain.SchedulerInfo{}, state.Plan), " "), "No budget runs out")
}

func TestAPeriodUnderItsRevisions(t *testing.T) {
	// The queue could have 8 GPUs until hour 12, and then all 16.
	narrow, wide := Given(Queue("a", "max.gpu=8")), Given(Queue("a", ""))
	wide.Plan.Billing = &domain.Billing{Currency: "EUR", Prices: domain.Prices{"2026-01-01": {domain.BillableGPU: 1e6}, "2026-01-02": {domain.BillableGPU: 2e6}}}
	was := setupOf(narrow, hours(10, 30))
	was.Revisions = []replay.Revision{{At: hour(12), Load: func() (domain.Plan, error) { return wide.Plan, nil }}}
	jobs := records(
		recorded("over", 0, 5, 0, 5), recorded("carried", 6, 14, 6, 14), recorded("given-up", 10, 10.5),
		recorded("lasts", 11, 0, 12, 0), recorded("future", 31, 0))

	c, err := replay.Compare(was, setupOf(wide, was.Period), wide.Plan, jobs)
	require.NoError(t, err)
	assert.Equal(t, whatif.QueueFigures{
		Jobs: 3, Started: 2, Unstarted: []string{"given-up"}, GPUHours: 8 * (4 + 18), Waits: 2, WaitMean: 2700, WaitMedian: 2700, WaitP95: 3600, Cost: "224.00",
	}, c.Recorded.Queues["a"])
	assert.Equal(t, c.Recorded, c.Was)
	assert.True(t, c.IsClose("a"))
	assert.Equal(t, whatif.QueueFigures{Jobs: 3, Started: 3, GPUHours: 8 * (4 + 0.5 + 19), Waits: 2, Cost: "236.00"}, c.Proposed.Queues["a"])
	use := c.Was.Pools[domain.DefaultPool].GPUs
	assert.Equal(t, []float64{8, 16, 8}, []float64{use[0], use[15], use[119]})

	t.Run("a job whose node is removed keeps its work", func(t *testing.T) {
		side, err := replay.Play(setupOf(Given(Queue("a", ""), WithoutNode("n1")), was.Period), records(recorded("carried", 6, 14, 6, 14)))
		require.NoError(t, err)
		assert.Equal(t, whatif.QueueFigures{Jobs: 1, Started: 1, GPUHours: 32}, side.Queues["a"])
	})
	t.Run("it can be stopped", func(t *testing.T) {
		was.Pace = func(time.Time) error { return context.Canceled }
		_, err := replay.Play(was, jobs)
		assert.ErrorIs(t, err, context.Canceled)
	})
}

func TestAddedNodesJoinTheirModelsPool(t *testing.T) {
	state := Given(SecondPool, Queue("a", "pool=second"))
	plan, nodes, problems := whatif.NodesForReplay(state, []whatif.NodeChange{{Like: "n2", Change: 2}, {Like: "n1", Change: -1}})
	require.Empty(t, problems)
	capacity := domain.NewCapacity(plan, domain.Inventory{Nodes: nodes})
	assert.Equal(t, []int{0, 3}, []int{len(capacity.Pool(domain.DefaultPool).Nodes), len(capacity.Pool("second").Nodes)})

	_, _, problems = whatif.NodesForReplay(state, []whatif.NodeChange{{Like: "n1", Change: -2}, {Like: "n9", Change: 1}, {Like: "n2", Change: 1 << 40}})
	assert.Len(t, problems, 3)
}

// bursts keeps queue "hog" full, and gives another queue a job every two hours: one in the first half of two days, one in the second.
func bursts(first, second string) replay.Jobs {
	var lines []string
	for at := range 48 {
		start := hour(float64(at)).Unix()
		for i := range 4 {
			lines = append(lines, fmt.Sprintf("h,hog,,%d,%d,1,0,0,2", start, 5400+i*60))
		}
		if queue := map[bool]string{true: first, false: second}[at < 24]; at%2 == 1 && queue != "" {
			lines = append(lines, fmt.Sprintf("b,%s,,%d,600,1,0,0,8", queue, start+300))
		}
	}
	return func(visit func(replay.Job) error) error {
		return rows(lines...)(func(job replay.Job) error {
			job.Ended = job.Submitted // so that none is carried into the second half
			return visit(job)
		})
	}
}

func TestSuggestions(t *testing.T) {
	state := Given(Queue("hog", "min.gpu=16 reserved.gpu=2"), Queue("small", ""))
	suggest := func(jobs replay.Jobs) (domain.Plan, *whatif.PlanSuggestion) {
		search := replay.Search{State: state, Access: AccessOf("admin", state.Plan), Pool: domain.DefaultPool, Period: hours(0, 48), Jobs: jobs}
		search.Pace = func(float64) error { return nil }
		plan, suggestion, err := search.Suggest()
		require.NoError(t, err)
		return plan, suggestion
	}

	plan, suggestion := suggest(bursts("small", "small"))
	assert.Equal(t, "small", suggestion.Fitted.Before.Queue)
	assert.True(t, suggestion.HeldOut.Gains(), "%+v", suggestion)
	assert.Empty(t, AccessOf("admin", state.Plan).Violations(state, plan))
	assert.Equal(t, domain.Amount(2), plan.Queues["hog"].Allocations[domain.DefaultPool].Reserved[domain.GPU].Amount)
	assert.Equal(t, "set.default.queue.hog.min.gpu", suggestion.Settings[0].Field)

	_, suggestion = suggest(bursts("small", ""))
	assert.True(t, suggestion.Fitted.Gains())
	assert.False(t, suggestion.HeldOut.Gains(), "%+v", suggestion)

	_, suggestion = suggest(bursts("", "small"))
	assert.Empty(t, suggestion.Settings, "the search must not see the second half")
}
