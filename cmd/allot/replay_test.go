package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/internal/jobfile"
)

func TestReplayRunsAFileOfJobsWithoutAServer(t *testing.T) {
	const command, jobs = "replay -f plan.yaml --nodes nodes.json --jobs ", jobfile.Header + `
one,vision,ann,0,3600,1,4,16Gi,8
two,vision,ann,600,1800,2,4,16Gi,4
huge,vision,ann,700,60,1,4,16Gi,9
`
	s := newShell(t)
	s.write("plan.yaml", labPlan)
	s.write("nodes.json", twoNodes)
	s.write("jobs.csv", jobs)

	queues := parsed[struct{ Queues map[string]map[string]any }](t, s.ok(command+"jobs.csv -o json")).Queues
	assert.Subset(t, queues["vision"], map[string]any{
		"jobs": 3.0, "started": 2.0, "evictions": 0.0, "gpu_hours": 12.0, "wait_median_seconds": 1500.0, "wait_p95_seconds": 3000.0,
	})
	assert.Subset(t, queues["speech"], map[string]any{"jobs": 0.0, "wait_p95_seconds": 0.0})

	shown := squeezed(s.reading(jobs).ok(command + "- --scheduler volcano"))
	assert.Contains(t, shown, "vision 3 2 0 12.00 25m0s 50m0s -\n")
	assert.Contains(t, shown, "1 job of queue `vision`, such as `huge`.")
	assert.Contains(t, shown, "The model is of Kueue, and the scheduler here is Volcano")

	assert.Contains(t, s.reading(jobs+"bad,vision,ann,soon,1,1,1,1,1\n").fails(exitRefused, command+"-"), "standard input, line 5: The time of submission `soon`")
}
