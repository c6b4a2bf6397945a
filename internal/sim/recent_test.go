package sim_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
	. "github.com/allot-project/allot/internal/scenario"
	"github.com/allot-project/allot/internal/sim"
)

func halfLife(d domain.Duration) Step { return Pool(domain.DefaultPool, domain.Pool{HalfLife: d}) }

// count returns how many events of a kind a queue's jobs have had.
func (l *lab) count(queue string, kind sim.EventKind) (n int) {
	for _, event := range l.events {
		if words := strings.Fields(event); strings.HasPrefix(words[1], queue) && words[2] == string(kind) {
			n++
		}
	}
	return n
}

func TestJobsThatNeedAllThatIsSpareTakeTurns(t *testing.T) {
	tenants := Steps{halfLife(domain.Day), Tenant("x", ""), Tenant("y", ""), Queue("a", "tenant=x"), Queue("b", "tenant=y"), Queue("c", "tenant=y")}
	for name, c := range map[string]struct {
		steps    Steps
		finished [3]int
	}{
		"not without a half-life": {Steps{Queue("a", ""), Queue("b", "")}, [3]int{80, 0, 0}},
		"equal weights":           {Steps{halfLife(domain.Day), Queue("a", ""), Queue("b", "")}, [3]int{40, 40, 0}},
		"weights of 1 and 3":      {Steps{halfLife(domain.Day), Queue("a", "weight=1"), Queue("b", "weight=3")}, [3]int{20, 60, 0}},
		"tenants first":           {tenants, [3]int{40, 20, 20}},
		"a priority first":        {Steps{halfLife(domain.Day), Queue("a", "priority=1"), Queue("b", "")}, [3]int{80, 0, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			l, queues := newLab(t, c.steps...), []string{"a", "b", "c"}
			for _, queue := range queues {
				l.submit(100, queue, "pods=2 gpu=8", lasting(time.Hour))
			}
			l.Advance(Epoch.Add(80 * time.Hour))
			for i, queue := range queues {
				assert.InDelta(t, c.finished[i], l.count(queue, sim.Finished), 1, queue)
			}
			assert.Zero(t, l.count("", sim.Evicted))
		})
	}
}

func TestWhoUsedLittleGetsWhatBecomesFree(t *testing.T) {
	l := newLab(t, halfLife(domain.Day), Queue("a", ""), Queue("b", ""))
	l.submit(3000, "a", "gpu=1", lasting(time.Hour))
	l.Advance(Epoch.Add(48*time.Hour + time.Minute))
	l.submit(3000, "b", "gpu=1", lasting(time.Hour))
	assert.Equal(t, 8, l.count("a", sim.Evicted), "no more than the weights alone would evict")
	l.runs("a=8 b=8")

	l.Advance(l.Now().Add(2 * time.Hour))
	assert.Zero(t, l.count("", sim.Evicted))
	l.runs("a=2 b=14")

	l.Advance(l.Now().Add(7 * 24 * time.Hour))
	assert.Zero(t, l.count("", sim.Evicted), "as the two draw level")
	recent := l.Recent()
	assert.InEpsilon(t, recent.Of(domain.DefaultPool, domain.QueueHolder("a"), domain.GPU), recent.Of(domain.DefaultPool, domain.QueueHolder("b"), domain.GPU), 0.15)
}

func TestJobsThatOutlastTheHalfLifeAreNotEvictedInTurn(t *testing.T) {
	l := newLab(t, halfLife(domain.Hour), Queue("a", ""), Queue("b", ""))
	l.submit(200, "a", "gpu=1", lasting(10*time.Hour))
	l.Advance(Epoch.Add(3 * time.Hour))
	l.submit(200, "b", "gpu=1", lasting(7*time.Hour+time.Minute))
	l.runs("a=8 b=8")
	l.Advance(Epoch.Add(150 * time.Hour))
	assert.Zero(t, l.count("", sim.Evicted))
	assert.InEpsilon(t, 10*l.count("a", sim.Finished), 7*l.count("b", sim.Finished), 0.1)
}

func TestRecentUseLeavesMinimumsAndUnusedRoomAlone(t *testing.T) {
	l := newLab(t, halfLife(domain.Day), Queue("a", "weight=1 min.gpu=4"), Queue("b", "weight=1"))
	l.submit(16, "a", "gpu=1", lasting(72*time.Hour))
	l.Advance(Epoch.Add(72 * time.Hour))
	l.submit(16, "b", "gpu=1", lasting(time.Hour))
	l.submit(16, "a", "gpu=1")
	l.runs("a=4 b=12")

	l.submit(1, "b", "pods=2 gpu=8")
	l.Advance(l.Now().Add(3 * time.Hour))
	l.runs("a=16") // b is next in turn, and cannot use what is free
}

func TestAMaxRunTimeEndsAJob(t *testing.T) {
	limit := func(d domain.Duration) Step { return EditQueue("a", func(q *domain.Queue) { q.MaxRunTime = d }) }
	own := func(d domain.Duration) func(*sim.Job) { return func(j *sim.Job) { j.MaxRunTime = d } }
	l := newLab(t, Queue("a", ""), limit(2*domain.Hour))
	l.submit(1, "a", "gpu=1")
	l.submit(1, "a", "gpu=1", own(domain.Hour))
	l.submit(1, "a", "gpu=1", own(domain.Day), lasting(2*time.Hour))
	l.submit(1, "a", "gpu=1")
	l.change(limit(domain.Minute))
	l.Advance(Epoch.Add(30 * time.Minute))
	assert.NoError(t, l.Hold("a4"))
	l.Advance(Epoch.Add(40 * time.Minute))
	assert.NoError(t, l.Release("a4"))
	l.runs("a=4")
	l.Advance(Epoch.Add(24 * time.Hour))
	l.saw("1h0m0s a2 timed-out", "2h0m0s a1 timed-out", "2h0m0s a3 finished", "2h10m0s a4 timed-out")
}
