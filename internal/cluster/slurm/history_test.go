package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

// row has the cells of an answer that differ from those of usualRow.
type row map[string]string

var usualRow = row{
	"Account": "lab.default.q", "UserName": "ann", "User": "ann", "UID": "61000", "UserID": "61000", "Partition": "main", "PriorityLong": "5",
	"RestartCnt": "0", "SubmitTime": "100", "StartTime": "200", "AllocTRES": "cpu=1", "NNodes": "1", "NodeList": "n1", "ExitCode": "0:0",
}

func answerOf(mark string, columns []string, rows ...row) string {
	var text strings.Builder
	for _, r := range rows {
		for _, column := range columns {
			text.WriteString(cmp.Or(r[column], usualRow[column]) + mark)
		}
		text.WriteString("\n")
	}
	return text.String()
}

// fakeSlurm answers squeue and sacct from rows, and heeds the filters by time and ID.
type fakeSlurm struct {
	queue, accounting []row
	down              bool
}

func (f *fakeSlurm) run(_ context.Context, program string, args ...string) (string, error) {
	option := func(name string) string {
		for _, arg := range args {
			if value, is := strings.CutPrefix(arg, name); is {
				return value
			}
		}
		return ""
	}
	switch {
	case program == "squeue":
		mark, _, _ := strings.Cut(option("--Format=JobID:"), ",")
		return answerOf(mark, jobColumns, f.queue...), nil
	case program == "getent":
		return "boss:x:7:7::/:/bin/sh\n", nil
	case strings.Contains(option("--format="), "StdOut"):
		return "", errors.New(`sacct: sacct: error: Invalid field requested: "StdOut"`)
	case f.down:
		return "", errors.New("sacct: Connection refused")
	}
	rows := domain.Keep(f.accounting, func(r row) bool {
		if ids := option("--jobs="); ids != "" {
			return slices.Contains(strings.Split(ids, ","), r["JobIDRaw"])
		}
		end := parseTime(r["End"])
		return !end.Before(parseTime(option("--starttime=uts"))) && !end.After(parseTime(option("--endtime=uts")))
	})
	return answerOf(option("--delimiter="), attemptColumns, rows...), nil
}

var testStart = time.Now().Truncate(time.Second).UTC()

func ago(minutes int) string {
	return strconv.FormatInt(testStart.Add(-time.Duration(minutes)*time.Minute).Unix(), 10)
}

// ended is an attempt that waited for a minute and ran for a minute.
func ended(id, state string, minutesAgo int, more ...string) row {
	r := row{"JobIDRaw": id, "JobID": id, "State": state, "Submit": ago(minutesAgo + 2), "Start": ago(minutesAgo + 1), "End": ago(minutesAgo)}
	for cell := range slices.Chunk(more, 2) {
		r[cell[0]] = cell[1]
	}
	return r
}

type watched struct {
	*Scheduler
	state *domain.State
}

func watch(t *testing.T, f *fakeSlurm) watched {
	w := watched{Connect("", "lab"), stateOf(planOf(func(*domain.Queue) {}), twoPartitions(t))}
	w.run = f.run
	require.ErrorIs(t, w.Exits(t.Context(), w.state, testStart.AddDate(0, 0, -31), nil), cluster.ErrNotSynced)
	return w
}

// round reads once, and then does what the worker does.
func (w watched) round(t *testing.T) (jobs []domain.Job, exits []domain.Exit) {
	t.Helper()
	w.Refresh(t.Context())
	w.history.Refresh(t.Context())
	jobs, err := w.Jobs(w.state)
	require.NoError(t, err)
	err = w.Exits(t.Context(), w.state, time.Time{}, func(given []domain.Exit) error { exits = given; return nil })
	if !errors.Is(err, cluster.ErrNotSynced) {
		require.NoError(t, err)
	}
	return jobs, exits
}

func TestExitsSayHowAJobEnded(t *testing.T) {
	w := watch(t, &fakeSlurm{accounting: []row{
		ended("1", "COMPLETED", 30*24*60), ended("2", "FAILED", 900, "ExitCode", "3:0"), ended("3", "FAILED", 800, "ExitCode", "0:11"),
		ended("4", "OUT_OF_MEMORY", 700, "ExitCode", "0:125"), ended("5", "TIMEOUT", 600), ended("6", "CANCELLED by 61000", 500),
		ended("7", "CANCELLED by 7", 400, "NodeList", "None assigned"), ended("8", "NODE_FAIL", 300), ended("9", "PREEMPTED", 200),
		ended("11", "FAILED", 1, "JobID", "10_4", "ExitCode", "1:0"),
		ended("12", "FAILED", 1, "Account", "physics"), ended("13", "FAILED", 32*24*60),
	}})
	_, exits := w.round(t)
	var got []string
	for _, e := range exits {
		got = append(got, fmt.Sprint(e.Job.ID, " ", e.Outcome, " ", e.Job.Admitted(), " ", cmp.Or(e.Eviction, &domain.Eviction{}).Cause, ": ", e.Reason))
	}
	assert.Equal(t, []string{
		"1 succeeded true : ", "2 failed true : It ended with exit code 3.", "3 failed true : It was ended by signal 11.",
		"4 failed true : It ran out of memory.", "5 timed-out true : It reached its time limit.", "6 stopped true : Its owner cancelled it.",
		"7 stopped false : It was cancelled by boss.", "8 failed true node: One of its nodes failed. It was not put back in line.",
		"9 failed true priority: Slurm preempted it, and does not record for which job. It was not put back in line.",
		"11 failed true : Job 10_4: It ended with exit code 1.",
	}, got)
	_, exits = w.round(t)
	assert.Empty(t, exits, "what was kept is not given again")
}

func TestAJobKeepsItsKeyAndAReusedIDDoesNot(t *testing.T) {
	f := &fakeSlurm{
		accounting: []row{ended("5", "COMPLETED", 900), ended("5", "NODE_FAIL", 60), ended("5", "RESIZING", 50), ended("5", "PREEMPTED", 1)},
		queue:      []row{{"JobID": "5", "State": "COMPLETING", "RestartCnt": "2", "SubmitTime": ago(52), "StartTime": ago(51)}},
	}
	w := watch(t, f)
	jobs, exits := w.round(t)
	require.Len(t, exits, 2, "the preemption waits until Slurm has cleaned up")
	assert.NotEqual(t, jobs[0].Key(), exits[0].Job.Key())
	assert.Equal(t, jobs[0].Key(), exits[1].Job.Key())
	assert.Empty(t, exits[1].Outcome)

	f.queue = []row{{"JobID": "5", "State": "PENDING", "RestartCnt": "2", "SubmitTime": ago(0)}}
	f.down = true
	w.Refresh(t.Context())
	_, unread := w.Snapshot()
	require.NoError(t, unread, "a requeue that was watched needs no accounting")
	f.down = false
	waiting, exits := w.round(t)
	require.Len(t, exits, 1)
	assert.Equal(t, []string{jobs[0].Key(), jobs[0].Key()}, []string{waiting[0].Key(), exits[0].Job.Key()})
	assert.Equal(t, parseTime(ago(51)), exits[0].Job.Started, "a resize starts no new run")
	assert.Empty(t, exits[0].Outcome)
}

func TestARequeuedJobIsKnownThoughAccountingLags(t *testing.T) {
	f := &fakeSlurm{queue: []row{{"JobID": "5", "State": "RUNNING", "RestartCnt": "1", "SubmitTime": ago(-10)}}}
	w := watch(t, f)
	jobs, _ := w.round(t)
	assert.Empty(t, jobs, "it would get a second record")

	f.accounting = []row{ended("5", "RUNNING", 3, "End", "Unknown"), ended("5", "RUNNING", -12, "End", "Unknown")}
	jobs, _ = w.round(t)
	require.Len(t, jobs, 1)
	assert.Equal(t, ago(5), jobs[0].UID)
}

func TestNoExitIsLostToAFailure(t *testing.T) {
	f := &fakeSlurm{}
	w := watch(t, f)
	w.round(t)
	f.down, w.history.from = true, testStart.Add(-2*time.Hour)
	w.history.Refresh(t.Context())
	require.ErrorContains(t, w.Exits(t.Context(), w.state, time.Time{}, nil), "refused")
	f.down = false
	w.round(t)

	f.accounting = []row{ended("1", "COMPLETED", 90)} // slurmctld sends it late
	w.history.failed = w.history.failed.Add(-2 * accountingLag)
	w.round(t)
	w.history.Refresh(t.Context())
	require.ErrorIs(t, w.Exits(t.Context(), w.state, time.Time{}, func([]domain.Exit) error { return assert.AnError }), assert.AnError)
	_, exits := w.round(t)
	assert.Len(t, exits, 1)
}

func TestAnEvictionNeedsNeitherAStartNorAName(t *testing.T) {
	for _, state := range []string{"PREEMPTED", "NODE_FAIL", "REQUEUED"} {
		jobs, exits := watch(t, &fakeSlurm{
			accounting: []row{ended("5", state, 1, "NodeList", "None assigned", "Start", "None", "JobName", "allocation", "UID", "0", "User", "root")},
			queue:      []row{{"JobID": "5", "Name": "train", "State": "PENDING", "RestartCnt": "1", "SubmitTime": ago(-10)}},
		}).round(t)
		require.Len(t, jobs, 1, state)
		require.Len(t, exits, 1, state)
		assert.Equal(t, ago(3), jobs[0].UID)
		assert.Equal(t, []string{jobs[0].Key(), "train", jobs[0].User}, []string{exits[0].Job.Key(), exits[0].Job.Name, exits[0].Job.User})
		assert.NotNil(t, exits[0].Eviction)
		assert.Empty(t, exits[0].Outcome)
		assert.False(t, exits[0].Job.Admitted())
	}
}

func TestAStoredJobKeepsItsKeyWithoutAccounting(t *testing.T) {
	stored, _ := watch(t, &fakeSlurm{queue: []row{{"JobID": "5", "State": "RUNNING"}}}).round(t)
	for _, requeued := range []string{ago(-10), ago(30)} {
		restarted := watch(t, &fakeSlurm{queue: []row{{"JobID": "5", "State": "PENDING", "RestartCnt": "1", "SubmitTime": requeued}}})
		restarted.state = restarted.state.WithJobs(stored)
		for range 2 {
			jobs, _ := restarted.round(t)
			require.Len(t, jobs, 1)
			assert.Equal(t, stored[0].Key(), jobs[0].Key())
		}
	}
}

func TestARequeueInventsNoRun(t *testing.T) {
	f := &fakeSlurm{queue: []row{{"JobID": "5", "State": "RUNNING"}}}
	w := watch(t, f)
	running, _ := w.round(t)
	for _, guess := range []string{ago(1), ago(0)} {
		f.queue = []row{{"JobID": "5", "State": "COMPLETING", "RestartCnt": "1", "StartTime": guess}}
		jobs, _ := w.round(t)
		assert.Equal(t, running[0].Started, jobs[0].Started)
	}
	jobs, _ := watch(t, f).round(t)
	assert.False(t, jobs[0].Admitted(), "its start was never seen")
}

func TestExitsSayWhenAllIsTold(t *testing.T) {
	f := &fakeSlurm{}
	w := watch(t, f)
	result := func() error {
		w.history.Refresh(t.Context())
		return w.Exits(t.Context(), w.state, time.Time{}, func([]domain.Exit) error { return nil })
	}
	w.history.unkept = make([]departure, mostUnkept)
	require.ErrorIs(t, result(), cluster.ErrNotSynced, "reading has paused")
	require.NoError(t, result())

	f.down = true
	require.ErrorContains(t, result(), "refused")
	f.down = false
	require.ErrorIs(t, result(), cluster.ErrNotSynced, "slurmctld has yet to send what it saved up")
	w.history.failed = w.history.failed.Add(-2 * accountingLag)
	require.ErrorIs(t, result(), cluster.ErrNotSynced)
	require.NoError(t, result())
}
