package sim_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	. "github.com/allot-project/allot/internal/scenario"
	"github.com/allot-project/allot/internal/sim"
)

func TestMain(m *testing.M) { Main(m) }

// lab is a model that keeps its events as lines of text.
type lab struct {
	*sim.Model
	t      *testing.T
	steps  Steps
	events []string
	serial map[string]int
}

func newLab(t *testing.T, steps ...Step) *lab {
	l, state := &lab{t: t, steps: steps, serial: map[string]int{}}, Given(steps...)
	l.Model = Must(sim.New(sim.Config{Now: Epoch, Plan: state.Plan, Nodes: state.Inventory.Nodes, Report: func(e sim.Event) {
		if e.Kind != sim.Submitted && e.Kind != sim.Admitted {
			l.events = append(l.events, describe(e))
		}
	}}))
	return l
}

func describe(e sim.Event) string {
	line := fmt.Sprint(e.At.Sub(Epoch), " ", e.Job.ID, " ", e.Kind)
	if e.Kind == sim.Placed {
		for _, placed := range e.Job.Placed {
			line += fmt.Sprintf(" %s:%d", placed.Node, placed.Pods)
		}
	}
	if e.Cause != "" {
		line += " " + string(e.Cause)
	}
	if e.By != nil {
		line += " by " + e.By.ID
	}
	return line
}

func (l *lab) change(steps ...Step) {
	l.steps = append(l.steps, steps...)
	state := Given(l.steps...)
	l.Configure(state.Plan, state.Inventory.Nodes)
}

// submit names a queue's jobs a1, a2 and so on. They run for ever, unless an edit says otherwise.
func (l *lab) submit(count int, queue, fields string, edits ...func(*sim.Job)) {
	for range count {
		l.serial[queue]++
		job := sim.Job{Job: *Given(Waiting(queue, fields)).Jobs[0], Duration: sim.Forever}
		job.ID, job.Submitted = fmt.Sprint(queue, l.serial[queue]), time.Time{}
		for _, edit := range edits {
			edit(&job)
		}
		require.NoError(l.t, l.Submit(job))
	}
}

func lasting(d time.Duration) func(*sim.Job) { return func(j *sim.Job) { j.Duration = d } }

func protected(j *sim.Job) { j.Protected = true }

// saw checks the events since the last look.
func (l *lab) saw(want ...string) {
	l.t.Helper()
	assert.Equal(l.t, want, l.events)
	l.events = nil
}

// runs checks the GPUs on nodes, as "a=4 b/ann=12", and forgets the events so far.
func (l *lab) runs(want string) {
	l.t.Helper()
	gpus := map[string]domain.Amount{}
	for _, job := range l.Jobs() {
		if job.State() == domain.JobRunning {
			gpus[strings.TrimSuffix(job.Queue+"/"+job.User, "/")] += job.Requests[domain.GPU]
		}
	}
	var got []string
	for _, name := range domain.SortedNames(gpus) {
		got = append(got, fmt.Sprint(name, "=", gpus[name]))
	}
	assert.Equal(l.t, want, strings.Join(got, " "))
	l.events = nil
}

func TestTwoGreedyQueues(t *testing.T) {
	for name, c := range map[string]struct {
		steps       Steps
		alone, both string
	}{
		"weights":           {Steps{Queue("a", "weight=1"), Queue("b", "weight=3")}, "a=16", "a=4 b=12"},
		"an idle weight":    {Steps{Queue("a", "weight=1"), Queue("b", "weight=3"), Queue("c", "weight=4")}, "a=16", "a=4 b=12"},
		"a minimum":         {Steps{Queue("a", "weight=100"), Queue("b", "weight=1 min.gpu=8")}, "a=16", "a=8 b=8"},
		"a maximum":         {Steps{Queue("a", "max.gpu=6"), Queue("b", "")}, "a=6", "a=6 b=10"},
		"an idle reserve":   {Steps{Queue("a", ""), Queue("b", ""), Queue("c", "min.gpu=4 reserved.gpu=4")}, "a=12", "a=6 b=6"},
		"a queue priority":  {Steps{Queue("a", "weight=100 min.gpu=2"), Queue("b", "priority=10")}, "a=16", "a=2 b=14"},
		"a tenant maximum":  {Steps{Tenant("t", "max.gpu=10"), Queue("a", "tenant=t"), Queue("b", "tenant=t")}, "a=10", "a=5 b=5"},
		"a tenant minimum":  {Steps{Tenant("t", "weight=1 min.gpu=12"), Queue("a", "weight=100"), Queue("b", "tenant=t")}, "a=16", "a=4 b=12"},
		"applications":      {Steps{Tenant("t", "max_applications=5"), Queue("a", "tenant=t max_applications=3"), Queue("b", "tenant=t")}, "a=3", "a=3 b=2"},
		"a held queue":      {Steps{Queue("a", "state=held"), Queue("b", "")}, "", "b=16"},
		"a cordoned node":   {Steps{Node("n2", "cordoned"), Queue("a", ""), Queue("b", "")}, "a=8", "a=4 b=4"},
		"an unhealthy card": {Steps{Node("n2", "unhealthy=2"), Queue("a", ""), Queue("b", "")}, "a=14", "a=7 b=7"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t, c.steps...)
			l.submit(18, "a", "gpu=1 cpu=4")
			l.runs(c.alone)
			l.submit(18, "b", "gpu=1 cpu=4")
			l.runs(c.both)
		})
	}
}

func TestUserPolicies(t *testing.T) {
	l := newLab(t, Queue("a", "users=ann,bob max.gpu=8"), Policy("a", "ann", "weight=1"), Policy("a", "bob", "weight=3"))
	l.submit(10, "a", "user=ann gpu=1")
	l.submit(10, "a", "user=bob gpu=1")
	l.submit(1, "a", "user=stranger gpu=1")
	l.runs("a/ann=2 a/bob=6")

	l.change(Queue("a", "max.gpu=16"), Policy("a", "ann", "max.gpu=3"), Policy("a", "bob", "max_applications=7"))
	l.runs("a/ann=3 a/bob=7")
}

func TestAnEvictedJobKeepsItsPlaceAndMayKeepItsProgress(t *testing.T) {
	for resumes, end := range map[bool]string{false: "1h30m0s", true: "1h10m0s"} {
		l := newLab(t, Queue("a", ""), Queue("b", "min.gpu=8"))
		l.submit(1, "a", "gpu=8")
		l.submit(1, "a", "gpu=8", lasting(time.Hour), func(j *sim.Job) { j.Resumes = resumes })
		l.submit(1, "a", "gpu=8")
		l.Advance(Epoch.Add(20 * time.Minute))
		l.submit(1, "b", "gpu=8", lasting(10*time.Minute))
		l.Advance(Epoch.Add(2 * time.Hour))
		l.saw("0s a1 placed n1:1", "0s a2 placed n2:1", "20m0s a2 evicted guarantee by b1", "20m0s b1 placed n2:1",
			"30m0s b1 finished", "30m0s a2 placed n2:1", end+" a2 finished", end+" a3 placed n2:1")
	}
}

func TestWhatAnEvictionLeavesOverGoesFirstToTheQueueThatEvicted(t *testing.T) {
	l := newLab(t, Queue("a", "max.gpu=0"), Queue("b", "min.gpu=8"), Queue("c", "min.gpu=4"))
	l.submit(1, "b", "gpu=4")
	l.submit(1, "c", "gpu=4")
	l.submit(1, "c", "gpu=8")
	l.submit(1, "c", "gpu=4")
	l.submit(2, "a", "gpu=4")
	l.runs("b=4 c=12")
	l.change(Queue("a", "min.gpu=4 max.gpu=16"))
	l.runs("a=8 b=4 c=4")
}

func TestPriorityEvictsInItsOwnQueueOnly(t *testing.T) {
	l := newLab(t, Queue("a", ""), Queue("b", ""))
	l.submit(1, "b", "gpu=8 priority=-5")
	l.submit(2, "a", "gpu=4")
	l.runs("a=8 b=8")
	l.submit(1, "a", "gpu=4 priority=1")
	l.saw("0s a2 evicted priority by a3", "0s a3 placed n2:1")

	require.NoError(t, l.SetPriority("a1", -1))
	l.saw("0s a1 evicted priority by a2", "0s a2 placed n2:1")
	require.NoError(t, l.SetPriority("a1", 2))
	l.saw("0s a2 evicted priority by a1", "0s a1 placed n2:1")
}

func TestHoldReleaseAndStop(t *testing.T) {
	l := newLab(t, Queue("a", "max.gpu=1"))
	l.submit(3, "a", "gpu=1")
	require.NoError(t, l.Hold("a2"))
	require.NoError(t, l.Hold("a1"))
	l.saw("0s a1 placed n1:1", "0s a1 evicted hold", "0s a3 placed n1:1")
	require.NoError(t, l.Release("a2"))
	require.NoError(t, l.Release("a2"))
	require.NoError(t, l.Stop("a3"))
	require.NoError(t, l.Stop("a2"))
	l.saw("0s a3 stopped", "0s a2 placed n1:1", "0s a2 stopped")
	assert.ErrorIs(t, l.Stop("a2"), domain.ErrNotFound)
}

func TestStrictOrderHoldsUpSmallJobs(t *testing.T) {
	l := newLab(t, Queue("a", "max.gpu=4 ordering=strict"))
	l.submit(1, "a", "gpu=2")
	l.submit(1, "a", "gpu=1 pods=3")
	l.submit(1, "a", "gpu=1")
	l.runs("a=2")
	l.change(Queue("a", "ordering=best-effort"))
	l.runs("a=3")
}

func TestProtectedWorkStaysWithinItsMinimumAndIsNeverEvicted(t *testing.T) {
	l := newLab(t, Queue("a", "weight=1 min.gpu=4"), Queue("b", "weight=100"))
	l.submit(16, "b", "gpu=1")
	l.submit(6, "a", "gpu=1", protected)
	l.runs("a=4 b=12")
	l.change(Queue("a", "min.gpu=1"), Queue("b", "min.gpu=15"))
	l.saw()
	require.NoError(t, l.Stop("a1"))
	l.runs("a=3 b=13")
}

func TestPoolOrder(t *testing.T) {
	l := newLab(t, Pool("second", domain.Pool{Selector: "host=n2"}), Queue("a", "weight=1 pool=second"), Prefers("second"))
	l.submit(1, "a", "gpu=1 pool=default")
	l.submit(2, "a", "gpu=6")
	l.saw("0s a1 placed n1:1", "0s a2 placed n2:1", "0s a3 placed n1:1")
}

func TestAGangStartsWholeOnTheFullestNodes(t *testing.T) {
	l := newLab(t, Queue("a", ""))
	l.submit(1, "a", "gpu=5")
	l.submit(1, "a", "gpu=4 pods=2", lasting(time.Hour))
	l.submit(1, "a", "gpu=2 pods=4")
	l.Advance(Epoch.Add(time.Hour))
	l.saw("0s a1 placed n1:1", "0s a2 placed n2:2", "1h0m0s a2 finished", "1h0m0s a3 placed n2:4")
	l.submit(1, "a", "gpu=1 pods=4")
	l.saw()
}

func TestAJobStaysWithinOneRack(t *testing.T) {
	l := newLab(t, Node("n1", "model=x"), Node("n2", "model=y"), Node("n3", "model=y"), Queue("a", ""),
		Pool(domain.DefaultPool, domain.Pool{Topology: []string{"model"}}))
	l.submit(2, "a", "gpu=4 pods=3", func(j *sim.Job) { j.Within = "model" })
	l.saw("0s a1 placed n2:2 n3:1")
}

func TestANodeIsClearedWhereKueuesOwnOrderFreesNone(t *testing.T) {
	l := newLab(t, Queue("a", ""), Queue("b", "min.gpu=8"))
	for i := range 4 {
		l.submit(1, "a", "gpu=4", func(j *sim.Job) { j.Selector = map[string]string{"host": fmt.Sprint("n", 1+i%2)} })
	}
	l.runs("a=16")
	l.submit(1, "b", "gpu=8")
	l.saw("0s a3 evicted guarantee by b1", "0s a1 evicted guarantee by b1", "0s b1 placed n1:1")
}

func TestKueueHasItsTurnBeforeANodeIsCleared(t *testing.T) {
	l := newLab(t, Queue("a", "max.gpu=0"), Queue("b", "min.gpu=13"))
	l.submit(1, "b", "gpu=4")
	l.submit(1, "b", "gpu=3")
	l.submit(1, "b", "gpu=6")
	l.submit(1, "b", "gpu=1")
	l.submit(1, "a", "gpu=3")
	l.submit(1, "a", "gpu=1")
	l.runs("b=14")
	l.change(Queue("a", "min.gpu=3 max.gpu=3"))
	l.saw("0s a2 placed n2:1")
}

func TestACordonEvictsNothingAndALostNodeDoes(t *testing.T) {
	l := newLab(t, Queue("a", ""), Queue("b", ""))
	l.submit(2, "a", "gpu=8")
	l.submit(2, "b", "gpu=8")
	l.runs("a=8 b=8")
	l.change(Node("n1", "cordoned"), func(s *Scenario) { s.Inventory.Nodes[0].ImpairedAt = Epoch })
	l.saw()
	require.NoError(t, l.Stop("a1"))
	l.saw("0s a1 stopped")
	l.change(Node("n1", ""), WithoutNode("n2"), Queue("b", "state=held"))
	l.saw("0s b1 evicted node", "0s a2 placed n1:1")
}

func TestAnEditIsNoReasonToEvict(t *testing.T) {
	l := newLab(t, Queue("a", "users=ann,bob"))
	l.submit(18, "a", "user=ann gpu=1")
	l.runs("a/ann=16")
	l.change(Policy("a", "ann", "max.gpu=15"))
	require.NoError(t, l.Stop("a1"))
	l.saw("0s a1 stopped")
	require.NoError(t, l.Stop("a2"))
	l.runs("a/ann=15")
}

func TestAShareOfACardMustFitOneCard(t *testing.T) {
	hami := func(s *Scenario) {
		s.Inventory.Nodes[0].GPU = domain.GPUs{Cards: 2, MemoryPerCard: 16 * domain.SharedGiB, Sharing: domain.HAMi, RequestAs: "nvidia.com/gpu"}
	}
	l := newLab(t, WithoutNode("n2"), Node("n1", "has.gpu=0 has.shared_gpu=32"), hami, Queue("a", ""))
	l.submit(3, "a", "shared_gpu=10", lasting(time.Hour))
	third, _ := l.Job("a3")
	assert.Equal(t, domain.JobWaitingForNode, third.State(), "Kueue admits it by the total")
	l.Advance(Epoch.Add(time.Hour))
	l.saw("0s a1 placed n1:1", "0s a2 placed n1:1", "1h0m0s a1 finished", "1h0m0s a2 finished", "1h0m0s a3 placed n1:1")
}

func TestAPoolGrowsToItsDeclaredSize(t *testing.T) {
	grows := domain.Pool{Selector: "host=n2", Autoscale: &domain.Autoscale{MaxNodes: 3, Node: domain.Amounts{domain.GPU: 8, domain.CPU: 80 * domain.Core}}}
	l := newLab(t, Pool("second", grows), Queue("a", "pool=second"))
	l.submit(4, "a", "gpu=8")
	l.runs("a=24")
	l.change(Queue("b", ""))
	require.NoError(t, l.Stop("a2"))
	l.saw("0s a2 stopped", "0s a4 placed :1")
}

func TestBadJobsAreRefusedAndHopelessOnesWait(t *testing.T) {
	l := newLab(t, Queue("a", ""))
	l.submit(1, "a", "gpu=9")
	l.submit(1, "a", "example.com/fpga=1")
	l.submit(1, "missing", "gpu=1")
	l.saw()
	assert.Len(t, l.Jobs(), 3)

	for want, job := range map[string]domain.Job{
		"no ID": {}, "already": {ID: "a1"}, "negative count": {ID: "x", Pods: -1},
		"too much": {ID: "x", Pods: 2, Pod: domain.Amounts{domain.Memory: domain.MaxAmount}},
	} {
		assert.ErrorContains(t, l.Submit(sim.Job{Job: job}), want)
	}
}
