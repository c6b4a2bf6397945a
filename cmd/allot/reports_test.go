package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/handlers/api"
)

func TestQueuesListsWhatTheCallerMaySee(t *testing.T) {
	s := newLab(t)
	assert.Contains(t, squeezed(s.ok("queues")), "GPU CPU (cores) MEMORY (GiB)\nspeech root open planned 0 0 0/0/16 0/0/160 0/0/1,280\nvision root open planned 0 0 0/8/12 ")
	assert.Equal(t, "No queues found.\n", s.ok("queues --state held"))
	assert.Equal(t, "[]\n", s.ok("queues nothing -o json"))

	output := s.as("ann", true).ok("queues -o json")
	queues := parsed[[]api.Queue](t, output)
	require.Len(t, queues, 1)
	assert.Equal(t, domain.Amount(8), queues[0].Guaranteed[domain.GPU])
	assert.Contains(t, output, `"shared_gpu": "0`, "zero stays apart from absent")
	assert.Contains(t, output, `"cpu": null`)
}

func TestQueuesReadsEveryPage(t *testing.T) {
	s := newLab(t)
	var plan strings.Builder
	for i := range 230 {
		fmt.Fprintf(&plan, "  more-%d:\n", i)
	}
	s.reading(labPlan + plan.String()).ok("apply -f -")
	queues := parsed[[]api.Queue](t, s.ok("queues -o json"))
	require.Len(t, queues, 232)
	assert.Equal(t, "vision", queues[231].Name)
}

func TestUsageHasTheSameHoursInEveryForm(t *testing.T) {
	s := newDemo(t)
	// Days that are over, so that the period does not move between the calls.
	day := func(ago int) string { return time.Now().UTC().AddDate(0, 0, -ago).Format(time.DateOnly) }
	command := "usage --by user --queue pretraining --from " + day(9) + " --to " + day(2)
	usage := parsed[api.UsageReport](t, s.ok(command+" -o json"))
	require.NotEmpty(t, usage.Hours)
	first := usage.Hours[0]
	require.Positive(t, first.GPUHours)

	shown := squeezed(s.ok(command))
	assert.Contains(t, shown, "USER GPU-HOURS\n"+first.User+" "+hundredths(first.GPUHours)+"\n")
	assert.Contains(t, shown, "made up")
	assert.NotContains(t, shown, "vision")
	assert.Regexp(t, fmt.Sprintf(`%s,.*%d`, first.User, int(first.GPUHours)), s.ok(command+" -o csv"))

	assert.Contains(t, s.fails(exitRefused, "usage --from yesterday"), "from: ")
	s.fails(exitWrongFlag, "usage --period 7d --to 2026-01-01")
}

func TestUsageThatWasNeverSampledIsNotZero(t *testing.T) {
	assert.Regexp(t, `^From .* UTC, of which 0% was sampled\.\n$`, newLab(t).ok("usage"))
}

func TestAStatementSaysWhatHasNoPrice(t *testing.T) {
	s := newBusyLab(t)
	state, err := s.store.State(t.Context(), "lab")
	require.NoError(t, err)
	start, gpus := domain.Calendar{}.Month(time.Now()).From.AddDate(0, -1, 0), domain.Amounts{domain.GPU: 2}
	job := domain.Job{ID: "old", Queue: "vision", User: "ann", Submitted: start, Started: start, Placed: []domain.Placed{{Pool: domain.DefaultPool, Requests: gpus}}}
	require.NoError(t, s.store.RecordExits(t.Context(), state, []domain.Exit{{Job: job, At: start.Add(time.Hour), Outcome: domain.Succeeded}}))

	command := "statement --by user --month " + start.Format("2006-01")
	shown := squeezed(s.ok(command))
	assert.Contains(t, shown, "ann 0.00 2.00 0.00 no price\n")
	assert.Contains(t, shown, "There is no price for 2.00 GPU-hours")
	assert.Contains(t, s.ok(command+" -o csv"), "\nann,0.00,2.00,0.00,")
}
