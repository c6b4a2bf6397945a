package slurm

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// squeueRow reads a job of which squeue prints these cells, and nothing in the others.
func squeueRow(t *testing.T, cells map[string]string) []job {
	var text strings.Builder
	for _, column := range jobColumns {
		text.WriteString(cmp.Or(cells[column], map[string]string{"JobID": "7", "JobArrayID": "7", "WorkDir": "/w"}[column]) + "|")
	}
	jobs, err := parseJobs(text.String()+"\n", "|")
	require.NoError(t, err)
	return jobs
}

func TestJobStatesOfEveryRelease(t *testing.T) {
	assert.True(t, squeueRow(t, map[string]string{"State": "EXPEDITING"})[0].waits(), "from 25.11")
	assert.False(t, squeueRow(t, map[string]string{"State": "SIGNALING"})[0].waits())
	assert.Empty(t, squeueRow(t, map[string]string{"State": "REVOKED"}))
}

func TestTheDefaultLogOfEveryRelease(t *testing.T) {
	for release, stdout := range map[string]string{"22.05": "/w/slurm-7.out", "24.05": "/w/slurm-%A_%a.out", "25.11": "(null)"} {
		j := squeueRow(t, map[string]string{"JobArrayID": "5_2", "StdOut": stdout})[0]
		assert.Equal(t, "/w/slurm-5_2.out", j.outputPath(j.output.stdout), release)
	}
	j := squeueRow(t, map[string]string{"StdOut": "try-%r.out", "StdErr": "(null)", "RestartCnt": "2"})[0]
	assert.Equal(t, "/w/try-2.out", j.outputPath(j.output.stdout))
	assert.Empty(t, j.output.stderr)
}

func TestReasonsThatOnlyLookLikeThoseOfAQOS(t *testing.T) {
	for code, want := range map[string]string{"MaxPoweredUpNodes": "powered up", "MaxMemPerLimit": "its partition", "MaxGRESRunMinsPerUser": "QOS"} {
		_, obstacle := describeReason(code)
		assert.Contains(t, obstacle, want)
	}
}
