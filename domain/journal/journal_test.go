package journal_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/domain/journal"
	. "github.com/allot-project/allot/internal/scenario"
)

func TestMain(m *testing.M) { Main(m) }

func lab() *domain.State {
	return Given(Node("n1", "model=A100"), Node("n2", "model=H100"), Queue("a", ""), Queue("b", ""))
}

func at(minute int) time.Time { return Epoch.Add(time.Duration(minute) * time.Minute) }

func seen(minute int) journal.Moment { return journal.Moment{Since: at(minute), Now: at(minute)} }

// waiting asks for two pods of 2 GPUs.
func waiting() domain.Job {
	return domain.Job{ID: "train", Name: "train", Queue: "a", User: "ann", Pods: 2, Requests: domain.Amounts{domain.GPU: 4}, Submitted: Epoch}
}

func running(since int, nodes ...string) domain.Job {
	job := waiting()
	job.Started, job.Charged = at(since), map[string]domain.Amounts{"default": job.Requests}
	for _, node := range nodes {
		job.Placed = append(job.Placed, domain.Placed{Node: node, Pool: "default", Pods: 1, Requests: domain.Amounts{domain.GPU: 2}})
	}
	return job
}

var reclaimed = &domain.Eviction{Cause: domain.EvictedForGuarantee, By: domain.JobRef{Key: "k", Name: "rival", Queue: "b"}}

func summary(parts ...journal.Part) journal.Summary {
	return journal.Record{Parts: parts}.Summary(at(1000))
}

func told(reader journal.Reader, parts ...journal.Part) string {
	var lines []string
	for _, entry := range (journal.Record{Parts: parts}).Timeline(reader) {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%.0f %s %s", entry.At.Sub(Epoch).Minutes(), entry.Text, entry.Message)))
	}
	return strings.Join(lines, "\n")
}

func TestATimelineTellsAJobsWholeLife(t *testing.T) {
	s, p := lab(), journal.Part{}
	p.See(s, waiting(), seen(0))
	p.Wait(journal.Wait{At: at(0), Kind: explain.WaitPoolFull, Text: "The pool is full."})
	p.Wait(journal.Wait{At: at(5), Kind: explain.WaitPoolFull, Text: "The pool is still full."})
	p.See(s, running(10, "n1", "n2"), seen(10))
	p.Leave(s, domain.Exit{Job: running(10), At: at(40), Eviction: reclaimed, Message: "Preempted."})
	p.See(s, waiting(), seen(41))
	p.Wait(journal.Wait{At: at(41), Kind: explain.WaitPoolFull, Text: "The pool is full again."})
	p.Act(journal.Act{At: at(45), By: "lead", JobAction: domain.JobAction{Verb: domain.RankJob, Priority: domain.PriorityUrgent}})
	p.Leave(s, domain.Exit{Job: running(60, "n1"), At: at(90), Outcome: domain.Failed, Reason: "Its exit code was 3.\x00"})

	assert.Equal(t, "0 Submitted to queue `a`.\n0 The pool is full.\n10 It got its quota in pool `default`.\n10 It started on `n1` and `n2`.\n"+
		"40 It was evicted for job `rival` of queue `b`, since it ran on borrowed capacity that was guaranteed to that job. Preempted.\n"+
		"41 The pool is full again.\n45 `lead` gave it urgent priority.\n60 It got its quota in pool `default`.\n60 It started on `n1`.\n"+
		"90 It failed. Its exit code was 3.", told(journal.Reader{Access: AccessOf("admin", s.Plan)}, p))
	got := summary(p)
	assert.Equal(t, []any{"3", 1, time.Hour, 30 * time.Minute}, []any{got.CardTime.Hours().String(), got.Evictions, got.Ran, got.Waited})
	assert.Equal(t, map[string]domain.Amount{"H100": 2e6}, p.Runs[0].Stays[1].Cards)

	assert.Contains(t, told(journal.Reader{Access: AccessOf("stranger", s.Plan)}, p), "40 It was evicted for a job of another queue, since it ran on borrowed capacity that was guaranteed to that job.\n")
}

func TestOnlyPodsOnNodesAreCharged(t *testing.T) {
	s, p := lab(), journal.Part{}
	p.See(s, running(0), seen(0))
	first := running(0, "n1")
	first.PlacedAt = at(60)
	p.See(s, first, seen(61))
	p.See(s, running(0, "n1", "n2"), seen(120))
	p.See(s, running(0, "n2"), seen(150))
	p.Leave(s, domain.Exit{Job: running(0, "n1", "n2"), At: at(180), Outcome: domain.Succeeded})
	assert.Equal(t, "5", summary(p).CardTime.Hours().String(), "2 GPUs for 90 minutes, and 2 for 60")
	assert.Equal(t, time.Hour, summary(p).Waited)
}

func TestTimeThatNobodySawIsNotCharged(t *testing.T) {
	s, p := lab(), journal.Part{}
	p.See(s, running(0, "n1"), seen(0))
	p.Miss(journal.NewMoment(at(30), at(600)))
	assert.Equal(t, journal.End{At: at(30), Outcome: domain.Gone}, *p.End)
	assert.Equal(t, "1", summary(p).CardTime.Hours().String())

	p.Leave(s, domain.Exit{Job: running(0), At: at(120), Outcome: domain.Succeeded})
	assert.Equal(t, "4", summary(p).CardTime.Hours().String(), "unless the cluster remembers it")
}

func TestAJobThatComesBackGoesOn(t *testing.T) {
	s, p := lab(), journal.Part{}
	p.See(s, running(0, "n1"), seen(0))
	p.Miss(seen(10))
	p.See(s, running(0, "n1"), seen(11))
	require.Nil(t, p.End, "it was only out of sight")

	p.Leave(s, domain.Exit{Job: running(0), At: at(30), Outcome: domain.Failed})
	p.See(s, running(0, "n1"), seen(30))
	require.NotNil(t, p.End, "a sighting from before its end")

	requeued := waiting()
	requeued.Submitted = at(50)
	p.See(s, requeued, seen(50))
	assert.Nil(t, p.End)
	assert.Equal(t, Epoch, p.Job.Submitted)
}

func TestExitsMayComeInAnyOrderAndAgain(t *testing.T) {
	s := lab()
	rapid.Check(t, func(t *rapid.T) {
		var exits []domain.Exit
		now, minutes := 0, 0
		runs := rapid.IntRange(1, 5).Draw(t, "runs")
		for range runs {
			start := now + rapid.IntRange(1, 20).Draw(t, "wait")
			now = start + rapid.IntRange(1, 20).Draw(t, "length")
			exits, minutes = append(exits, domain.Exit{Job: running(start, "n1"), At: at(now), Eviction: reclaimed}), minutes+now-start
		}
		exits[runs-1].Eviction, exits[runs-1].Outcome = nil, domain.Succeeded

		var p journal.Part
		for _, exit := range exits { // Allot sees some of the runs, and notices their ends late
			if rapid.Bool().Draw(t, "seen") {
				p.See(s, exit.Job, journal.Moment{Since: exit.Job.Started, Now: exit.Job.Started})
			}
		}
		if p.Job.ID != "" && rapid.Bool().Draw(t, "missed") {
			p.Miss(seen(now + 5))
		}
		for _, exit := range rapid.Permutation(append(exits, exits...)).Draw(t, "order") {
			p.Leave(s, exit)
		}
		got := summary(p)
		assert.Equal(t, &journal.End{At: at(now), Outcome: domain.Succeeded}, got.End)
		assert.Equal(t, []any{runs - 1, time.Duration(minutes) * time.Minute}, []any{got.Evictions, got.Ran})
	})
}

func ended(from, until int, outcome domain.Outcome) (p journal.Part) {
	job := running(from, "n1")
	job.ID, job.Part, job.Submitted = fmt.Sprint("part-", from, until), true, at(from)
	p.Leave(lab(), domain.Exit{Job: job, At: at(until), Outcome: outcome, Reason: string(outcome)})
	return p
}

func TestAJobOfSeveralPartsEndsAsAWhole(t *testing.T) {
	retried := summary(ended(0, 10, domain.Failed), ended(10, 20, domain.Succeeded))
	assert.Equal(t, domain.Succeeded, retried.End.Outcome)
	assert.Equal(t, domain.Amount(4), retried.Job.Requests[domain.GPU], "parts that follow one another do not add up")

	cleanUp := ended(10, 20, domain.Succeeded)
	cleanUp.Job.Requests = domain.Amounts{domain.CPU: domain.Core}
	assert.Equal(t, domain.Failed, summary(ended(0, 10, domain.Failed), cleanUp).End.Outcome)

	array := summary(ended(0, 10, domain.Failed), ended(0, 20, domain.Succeeded))
	assert.Equal(t, "It failed. 1 of its 2 parts did not succeed. failed", array.End.Sentence())
	assert.Equal(t, []any{domain.Amount(8), 20 * time.Minute, "1"}, []any{array.Job.Requests[domain.GPU], array.Ran, array.CardTime.Hours().String()})

	stopped := ended(0, 10, domain.Gone)
	stopped.Act(journal.Act{At: at(10), By: "ann", JobAction: domain.JobAction{Verb: domain.StopJob}})
	assert.Equal(t, "It was stopped. That was at the request of `ann`.", summary(stopped).End.Sentence())
}

func TestANamesakeGetsARecordOfItsOwn(t *testing.T) {
	first, overlapping, afterwards := ended(0, 10, domain.Succeeded), ended(5, 20, domain.Succeeded), ended(30, 40, domain.Succeeded)
	kin := journal.Kin{}.With(first).With(overlapping)
	assert.Equal(t, first.Job.Key(), kin.Key)
	assert.Equal(t, afterwards.Job.Key(), kin.With(afterwards).Key)

	afterwards.Job.Object = "the same workflow"
	assert.Equal(t, first.Job.Key(), kin.With(afterwards).Key)
}

func TestCausesThatAlternateForEverTakeBoundedRoom(t *testing.T) {
	var p journal.Part
	p.See(lab(), waiting(), seen(0))
	for i := range 500 {
		p.Wait(journal.Wait{At: at(i), Kind: []explain.WaitKind{explain.WaitPoolFull, explain.WaitBehind}[i%2]})
	}
	require.Len(t, p.Waits, 50)
	assert.Equal(t, []time.Time{at(0), at(499)}, []time.Time{p.Waits[0].At, p.Waits[49].At})
}

func TestAPodThatNoRoundSawIsChargedOnce(t *testing.T) {
	s, p := lab(), journal.Part{}
	p.See(s, running(0, "n1"), seen(0))
	for range 2 {
		p.Leave(s, domain.Exit{Job: running(0, "n1", "n2", "n3"), At: at(60), Outcome: domain.Succeeded})
	}
	assert.Equal(t, "4", summary(p).CardTime.Hours().String(), "a third pod can only have taken another's place")
}

func TestAnEvictionWithoutItsStartFindsItsRun(t *testing.T) {
	s, p := lab(), journal.Part{}
	p.See(s, running(0, "n1"), seen(0))
	p.See(s, waiting(), seen(35))
	for _, minute := range []int{30, 50, 30, 50} {
		p.Leave(s, domain.Exit{Job: waiting(), At: at(minute), Eviction: reclaimed})
	}
	assert.Equal(t, []any{2, "1"}, []any{summary(p).Evictions, summary(p).CardTime.Hours().String()})
}

func TestPodsThatComeAndGoForEverTakeBoundedRoom(t *testing.T) {
	s, p := lab(), journal.Part{}
	for minute := range 900 {
		p.See(s, running(0, []string{"n1", "n2"}[minute%2]), seen(minute))
	}
	p.Miss(seen(900))
	assert.Less(t, len(p.Runs[0].Stays), 210)
	assert.InDelta(t, 30, summary(p).CardTime.Hours().InexactFloat64(), 0.01)
}
