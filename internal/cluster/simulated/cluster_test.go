package simulated_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/cluster/simulated"
	. "github.com/allot-project/allot/internal/scenario"
)

// aMinuteEach lets the job named "bad" fail.
type aMinuteEach struct{}

func (aMinuteEach) Act(time.Time, *domain.State) ([]domain.Job, []string) { return nil, nil }

func (aMinuteEach) Fate(job domain.Job) simulated.Fate {
	return simulated.Fate{Duration: time.Minute, Failure: map[string]string{"bad": "It broke."}[job.Name]}
}

type lab struct {
	*simulated.Cluster
	t     *testing.T
	state *domain.State
}

// inLab runs a test on a clock of its own, with room for two jobs.
func inLab(t *testing.T, test func(*testing.T, lab)) {
	synctest.Test(t, func(t *testing.T) {
		state := Given(Queue("a", ""))
		c, err := simulated.New(simulated.Config{Plan: state.Plan, Inventory: state.Inventory, Since: time.Now(), Workload: aMinuteEach{}})
		require.NoError(t, err)
		test(t, lab{c, t, state})
	})
}

func job(name string) domain.Job {
	return domain.Job{ID: name, UID: "1", Name: name, Queue: "a", Pod: domain.Amounts{domain.GPU: 8}}
}

func (l lab) submit(names ...string) {
	for _, name := range names {
		require.NoError(l.t, l.Submit(job(name)))
		time.Sleep(time.Second)
	}
}

func (l lab) act(job domain.Job, verb domain.JobVerb, priority int) error {
	time.Sleep(time.Second)
	return l.Act(l.t.Context(), l.state, domain.Work{Job: &job, Parts: []*domain.Job{&job}}, domain.JobAction{Verb: verb, Priority: priority})
}

func (l lab) exits() (lines []string) {
	require.NoError(l.t, l.Exits(l.t.Context(), l.state, time.Time{}, func(exits []domain.Exit) error {
		for _, exit := range exits {
			words := []string{exit.Job.Name, string(exit.Outcome), exit.Reason}
			if exit.Eviction != nil {
				words = append(words, string(exit.Eviction.Cause), exit.Eviction.By.Name)
			}
			lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
		}
		return nil
	}))
	return lines
}

func TestActionsAndEndsAreToldOnce(t *testing.T) {
	inLab(t, func(t *testing.T, l lab) {
		l.submit("bad", "second", "third")
		require.NoError(t, l.act(job("third"), domain.RankJob, domain.PriorityUrgent))
		require.NoError(t, l.act(job("third"), domain.HoldJob, 0))
		require.NoError(t, l.act(job("second"), domain.StopJob, 0))
		require.NoError(t, l.act(job("second"), domain.StopJob, 0))
		require.NoError(t, l.act(job("third"), domain.ReleaseJob, 0))
		namesake := job("third")
		namesake.UID = "0"
		require.ErrorIs(t, l.act(namesake, domain.HoldJob, 0), domain.ErrNotFound)
		time.Sleep(time.Hour)

		failure := errors.New("the database is away")
		require.ErrorIs(t, l.Exits(t.Context(), l.state, time.Time{}, func([]domain.Exit) error { return failure }), failure)
		assert.Equal(t, []string{"second priority third", "third hold", "second stopped", "bad failed It broke.", "third succeeded"}, l.exits())
		assert.Empty(t, l.exits())
	})
}

func TestALogGrowsUntilItsJobEnds(t *testing.T) {
	inLab(t, func(t *testing.T, l lab) {
		read := func(request cluster.LogRequest) []string {
			log, err := l.ReadLog(t.Context(), l.state, []domain.Job{job("bad")}, request)
			require.NoError(t, err)
			return strings.Split(strings.TrimSpace(string(Must(io.ReadAll(log)))), "\n")
		}
		l.submit("bad", "second", "waits")
		assert.Empty(t, Must(l.Logs(t.Context(), l.state, []domain.Job{job("waits")})))
		assert.Len(t, read(cluster.LogRequest{Name: "bad-0"}), 2)

		all := read(cluster.LogRequest{Name: "bad-0", Follow: true})
		assert.Len(t, all, 32)
		for _, line := range all {
			assert.Contains(t, line, "[simulated]")
		}
		assert.Equal(t, all[30:], read(cluster.LogRequest{Name: "bad-0", Tail: 2}))
		assert.Contains(t, all[31], "It broke.")

		_, err := l.ReadLog(t.Context(), l.state, []domain.Job{job("bad")}, cluster.LogRequest{Name: "second-0"})
		assert.ErrorIs(t, err, domain.ErrNotFound)
	})
}

func TestAClusterGoesOnFromItsJobsAndCordons(t *testing.T) {
	inLab(t, func(t *testing.T, l lab) {
		l.submit("first")
		require.NoError(t, l.Cordon(t.Context(), "n2", true))
		l.submit("second")
		stored := simulated.Config{Plan: l.state.Plan, Inventory: Must(l.Inventory()), Jobs: Must(l.Jobs(l.state)), Since: time.Now(), Workload: aMinuteEach{}}
		began := stored.Jobs[0].Started

		time.Sleep(90 * time.Second)
		l.Cluster = Must(simulated.New(stored))
		assert.Equal(t, []string{"first succeeded"}, l.exits())
		second := Must(l.Jobs(l.state))[0]
		assert.Equal(t, began.Add(time.Minute), second.Started)
		assert.Equal(t, "n1", second.Placed[0].Node)
		assert.Equal(t, "second-0", Must(l.Inventory()).Pods["n1"][0].Name)
	})
}

func TestNoRealSchedulerIsAskedAboutASimulatedCluster(t *testing.T) {
	origin := domain.Origin{Kind: domain.SourceSimulated, Scheduler: schedulers.All().Default().Kind}
	_, _, err := schedulers.Connect("demo", origin)
	require.ErrorContains(t, err, "A simulated cluster")
	_, err = schedulers.Control("demo", origin)
	require.ErrorContains(t, err, "A simulated cluster")
}
