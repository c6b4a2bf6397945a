package idle_test

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/domain/idle"
	. "github.com/allot-project/allot/internal/scenario"
)

func TestMain(m *testing.M) { Main(m) }

const (
	scrape = 15 * time.Second
	// missing is the reading of a scrape that failed.
	missing = -1
)

var (
	began = Epoch.Add(24 * time.Hour)
	rule  = domain.IdleRule{After: 10 * domain.Minute, Grace: 5 * domain.Minute}
)

// exported is a series, with its reading at each time since the lab began.
type exported struct {
	idle.Series
	reading func(time.Duration) float64
}

func steady(percent float64) func(time.Duration) float64 {
	return func(time.Duration) float64 { return percent }
}

// between is idle but for some time.
func between(from, until time.Duration, percent float64) func(time.Duration) float64 {
	return func(at time.Duration) float64 {
		if from <= at && at <= until {
			return percent
		}
		return 0
	}
}

func cardOf(pod, node string, index int, reading func(time.Duration) float64) exported {
	return exported{idle.Series{Hosts: []string{node}, Card: idle.Card{Index: fmt.Sprint(index)}, Holder: idle.Holder{Pod: pod}}, reading}
}

// lab has a round each minute. Its job-1 has the pod ns/a with two cards of n1, in a queue with the rule.
type lab struct {
	state    *domain.State
	pods     map[string][]string
	series   []exported
	obstacle string

	minute   int
	previous time.Time
	found    idle.Findings
	tally    idle.Tally
	// story has each piece of news and each stop, with its minute.
	story []string
}

func stateWith(steps ...Step) *domain.State {
	return Given(append([]Step{
		OnCluster(domain.Cluster{Source: domain.SourceInCluster, Enforcing: true}), Queue("q", ""),
		EditQueue("q", func(q *domain.Queue) { q.StopIdle = rule }), Running("q", "gpu=2"), PodsOn(1, "n1"),
	}, steps...)...)
}

func newLab(series []exported, steps ...Step) *lab {
	return &lab{state: stateWith(steps...), pods: map[string][]string{"job-1": {"ns/a"}}, series: series}
}

func twoCards(second func(time.Duration) float64) []exported {
	return []exported{cardOf("ns/a", "n1", 0, steady(0)), cardOf("ns/a", "n1", 1, second)}
}

func (l *lab) runTo(minute int) *lab {
	for ; l.minute <= minute; l.minute++ {
		now := began.Add(time.Duration(l.minute) * time.Minute)
		round := idle.Round{State: l.state, Pods: l.pods, From: l.previous, Now: now, Obstacle: func(domain.Work) string { return l.obstacle }}
		for _, e := range l.series {
			for at := cmp.Or(l.previous, now).Add(-idle.Overlap).Truncate(scrape).Add(scrape); !at.After(now); at = at.Add(scrape) {
				if percent := e.reading(at.Sub(began)); percent != missing {
					e.Samples = append(e.Samples, idle.Sample{At: at, Percent: percent})
				}
			}
			round.Series = append(round.Series, e.Series)
		}
		l.found, l.previous = round.Judge(l.found.Watches), now
		for _, entry := range l.found.Entries {
			l.tally = l.tally.Plus(entry.Tally)
		}
		for _, news := range l.found.News {
			l.story = append(l.story, fmt.Sprint(l.minute, " ", map[event.Topic]string{event.TopicIdleNotice: "notice", event.TopicIdleCancelled: "cancelled"}[news.Topic]))
		}
		for _, watch := range l.found.Watches {
			if watch.Due(l.state.Plan.Queues["q"].StopIdle) {
				watch.Notice.Stopped, l.story = true, append(l.story, fmt.Sprint(l.minute, " stop"))
			}
		}
	}
	return l
}

func (l *lab) watch() idle.Watch { return l.found.Watches[idle.WatchKey(l.state.Uses.Work("q")[0])] }

func editJob(change func(*domain.Job)) Step {
	return func(s *Scenario) { change(&s.Jobs[len(s.Jobs)-1]) }
}

func TestWhenAnIdleJobIsStopped(t *testing.T) {
	const minute = time.Minute
	encoder := cardOf("ns/a", "n1", 1, steady(30))
	encoder.Side = true
	onlyEncoder := cardOf("ns/a", "n1", 1, steady(0))
	onlyEncoder.Side = true
	for name, c := range map[string]struct {
		series []exported
		steps  []Step
		want   []string
	}{
		"after its time and its grace": {series: twoCards(steady(0.4)), want: []string{"10 notice", "15 stop"}},
		"one reading between two rounds starts the count again": {
			series: twoCards(between(8*minute+scrape, 8*minute+scrape, 1)), want: []string{"20 notice", "25 stop"},
		},
		"waking up in the last moment cancels the notice": {
			series: twoCards(between(15*minute, 15*minute, 90)), want: []string{"10 notice", "15 cancelled", "27 notice"},
		},
		"one missed scrape cancels it": {
			series: twoCards(between(12*minute+scrape, 12*minute+scrape, missing)), want: []string{"10 notice", "13 cancelled", "24 notice", "29 stop"},
		},
		"readings that end just before the grace does": {series: twoCards(between(15*minute, time.Hour, missing)), want: []string{"10 notice", "16 cancelled"}},
		"one busy card":                         {series: twoCards(steady(50))},
		"one card without metrics":              {series: twoCards(steady(missing))},
		"a busy video encoder":                  {series: append(twoCards(steady(0)), encoder)},
		"a card known only by its encoder":      {series: append(twoCards(steady(missing)), onlyEncoder)},
		"more cards than it holds":              {series: append(twoCards(steady(0)), cardOf("ns/a", "n1", 2, steady(0)))},
		"a namesake's cards on another node":    {series: []exported{cardOf("ns/a", "n2", 0, steady(0)), cardOf("ns/a", "n2", 1, steady(0))}},
		"a namesake's cards in another cluster": {series: []exported{cardOf("ns/a", "far", 0, steady(0)), cardOf("ns/a", "far", 1, steady(0))}},
		"a protected job":                       {series: twoCards(steady(0)), steps: []Step{editJob(func(j *domain.Job) { j.Protected = true })}},
		"a job that still starts":               {series: twoCards(steady(0)), steps: []Step{PodsOn(0, "n1")}},
		"a job with another accelerator":        {series: twoCards(steady(0)), steps: []Step{editJob(func(j *domain.Job) { j.Placed[0].Requests[FPGA] = 1 })}},
		"enforcement off":                       {series: twoCards(steady(0)), steps: []Step{func(s *Scenario) { s.Cluster.Enforcing = false }}},
		"a queue that has not opted in":         {series: twoCards(steady(0)), steps: []Step{EditQueue("q", func(q *domain.Queue) { q.StopIdle = domain.IdleRule{} })}},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, newLab(c.series, c.steps...).runTo(30).story) })
	}
}

func TestWhatChangesDuringANotice(t *testing.T) {
	withRule := func(after, grace domain.Duration) func(*lab) {
		return func(l *lab) {
			l.state = stateWith(EditQueue("q", func(q *domain.Queue) {
				q.StopIdle = domain.IdleRule{After: after * domain.Minute, Grace: grace * domain.Minute}
			}))
		}
	}
	for name, c := range map[string]struct {
		change func(*lab)
		want   []string
	}{
		"Allot restarts":            {func(l *lab) { l.previous = time.Time{} }, []string{"13 cancelled", "23 notice", "28 stop"}},
		"Allot is down for long":    {func(l *lab) { l.previous, l.minute = time.Time{}, 18 }, []string{"18 cancelled", "28 notice"}},
		"Prometheus is down":        {func(l *lab) { l.series = nil }, []string{"13 cancelled"}},
		"enforcement goes off":      {func(l *lab) { l.state = stateWith(func(s *Scenario) { s.Cluster.Enforcing = false }) }, []string{"13 cancelled"}},
		"the scheduler cannot":      {func(l *lab) { l.obstacle = "No." }, []string{"13 cancelled"}},
		"it loses its nodes":        {func(l *lab) { l.state = stateWith(PodsOn(0)) }, []string{"13 cancelled"}},
		"it is admitted again":      {func(l *lab) { l.state = stateWith(editJob(func(j *domain.Job) { j.Started = began })) }, []string{"13 cancelled", "23 notice", "28 stop"}},
		"the rule goes":             {withRule(0, 0), []string{"13 cancelled"}},
		"the grace gets shorter":    {withRule(1, 1), []string{"15 stop"}},
		"the grace gets longer":     {withRule(10, 9), []string{"19 stop"}},
		"the idle time gets longer": {withRule(20, 5), []string{"13 cancelled", "20 notice", "25 stop"}},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(twoCards(steady(0))).runTo(12)
			require.Equal(t, []string{"10 notice"}, l.story)
			c.change(l)
			assert.Equal(t, c.want, l.runTo(30).story[1:])
		})
	}
}

func TestAJobThatWasIdleBeforeTheRuleGetsAllItsGrace(t *testing.T) {
	l := newLab(twoCards(steady(0)), EditQueue("q", func(q *domain.Queue) { q.StopIdle = domain.IdleRule{} })).runTo(59)
	l.state = stateWith()
	assert.Equal(t, []string{"60 notice", "65 stop"}, l.runTo(70).story)
}

func TestEveryPartOfAJobMustBeIdle(t *testing.T) {
	asPart := editJob(func(j *domain.Job) { j.Part, j.Name = true, "server" })
	for percent, want := range map[float64][]string{0: {"10 notice", "15 stop"}, 20: nil, missing: nil} {
		l := newLab(append(twoCards(steady(0)), cardOf("ns/b", "n2", 0, steady(percent))), asPart, Running("q", "gpu=1"), PodsOn(1, "n2"), asPart)
		l.pods["job-2"] = []string{"ns/b"}
		assert.Equal(t, want, l.runTo(20).story, percent)
	}
	assert.Empty(t, newLab(twoCards(steady(0)), asPart, Waiting("q", "gpu=1"), asPart).runTo(20).story, "a part that waits has not had its turn")
}

func TestASharedCardTellsOnlyWhenAllOfItRests(t *testing.T) {
	sharing := func(s *Scenario) {
		node := &s.Inventory.Nodes[0]
		node.GPU = domain.GPUs{Cards: 1, Sharing: domain.TimeSlicing}
		node.Installed = domain.Amounts{domain.SharedGPU: 16 * domain.SharedGiB}
		job := &s.Jobs[0]
		job.Requests = domain.Amounts{domain.SharedGPU: 4 * domain.SharedGiB}
		job.Placed[0].Requests = job.Requests
	}
	for name, c := range map[string]struct {
		series []exported
		doubt  idle.Doubt
	}{
		"all rest":                              {[]exported{cardOf("ns/a", "n1", 0, steady(0)), cardOf("ns/b", "n1", 0, steady(0))}, ""},
		"its own 0 beside a busy neighbour":     {[]exported{cardOf("ns/a", "n1", 0, steady(0)), cardOf("ns/b", "n1", 0, steady(80))}, idle.SharedCard},
		"its own 0 on a busy card":              {[]exported{cardOf("ns/a", "n1", 0, steady(0)), cardOf("", "n1", 0, steady(80))}, idle.SharedCard},
		"the whole card's work under its label": {[]exported{cardOf("ns/a", "n1", 0, steady(80))}, idle.SharedCard},
		"a busy card that may be its second":    {[]exported{cardOf("ns/a", "n1", 0, steady(0)), cardOf("ns/b", "n1", 1, steady(80))}, idle.Partial},
		"the card under its neighbour's label":  {[]exported{cardOf("ns/b", "n1", 0, steady(0))}, idle.NoMetrics},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(c.series, sharing).runTo(20)
			assert.Equal(t, c.doubt, l.watch().Doubt)
			assert.Equal(t, c.doubt == "", len(l.story) > 0)
			assert.Equal(t, "0.0833", l.tally.Held.Hours().String(), "a quarter of a card for 20 minutes")
			assert.Equal(t, c.doubt == "", l.tally.Idle == l.tally.Held)
			assert.Zero(t, l.tally.Busy, "nobody is given another's work")
		})
	}
}

func TestTheTallySetsUseBesideAllocation(t *testing.T) {
	l := newLab(twoCards(steady(60))).runTo(30)
	l.series = nil
	l.runTo(45)
	l.previous, l.minute = time.Time{}, 600
	l.runTo(600)
	hours := []string{l.tally.Held.Hours().String(), l.tally.Unknown().Hours().String(), l.tally.Idle.Hours().String()}
	assert.Equal(t, []string{"1.5", "0.5", "0.5"}, hours)
	percent, _ := l.tally.Percent()
	assert.InDelta(t, 30, percent, 0)
}

func TestACardsFormerHolderLeavesNothingToTheNext(t *testing.T) {
	during := func(from, until time.Duration, percent float64) func(time.Duration) float64 {
		return func(at time.Duration) float64 {
			if at < from || at > until {
				return missing
			}
			return percent
		}
	}
	l := newLab([]exported{
		cardOf("ns/former", "n1", 0, during(-time.Hour, -2*scrape, 100)), cardOf("ns/a", "n1", 0, during(-scrape, time.Hour, 20)), cardOf("ns/a", "n1", 1, steady(20)),
	}).runTo(0)
	percent, _ := l.watch().Cards.Percent()
	assert.InDelta(t, 20, percent, 0)
}

func TestReadingsThatAreTooFarApartTellNothing(t *testing.T) {
	sparse := func(at time.Duration) float64 {
		if at%(90*time.Second) == 0 {
			return 0
		}
		return missing
	}
	l := newLab([]exported{cardOf("ns/a", "n1", 0, sparse), cardOf("ns/a", "n1", 1, sparse)}).runTo(30)
	assert.Empty(t, l.story)
	assert.Equal(t, idle.Coverage{Stale: 2, Jobs: 1}, l.found.Coverage)
}

func TestNoStopWithoutEveryReadingIdle(t *testing.T) {
	var stops int
	rapid.Check(t, func(t *rapid.T) {
		upsets := rapid.MapOfN(rapid.IntRange(0, 160), rapid.SampledFrom([]float64{missing, 1, 100}), 0, 5).Draw(t, "upsets")
		restart := rapid.IntRange(0, 60).Draw(t, "restart")
		l := newLab(twoCards(func(at time.Duration) float64 { return upsets[int(at/scrape)] }))
		for l.minute <= 40 {
			if l.minute == restart {
				l.previous = time.Time{}
			}
			if minute := l.minute; l.runTo(minute).watch().Notice != nil && l.watch().Notice.Stopped {
				stops++
				for i := range upsets {
					require.False(t, (minute-15)*4 < i && i <= minute*4, "scrape %d, and a stop in minute %d", i, minute)
				}
				require.False(t, minute-15 < restart && restart <= minute)
				require.Equal(t, fmt.Sprint(minute-5, " notice"), l.story[len(l.story)-2])
				return
			}
		}
	})
	assert.Positive(t, stops)
}
