package slurm

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
)

// No row of sacct's is lost or made to begin before its job, whatever its cells hold.
func FuzzAccounting(f *testing.F) {
	f.Add(answerOf("¦", attemptColumns,
		row{"JobIDRaw": "7", "JobName": "allocation", "State": "NODE_FAIL", "AllocTRES": "cpu=8,gres/gpu=1", "NodeList": "n[1-2]", "Submit": "100", "Start": "110", "End": "200"},
		row{"JobIDRaw": "7", "JobName": "a\x00", "State": "CANCELLED by 0", "ReqTRES": "cpu=x", "Submit": "210", "End": "Unknown", "Timelimit": "1-00:00:00"},
	))
	f.Fuzz(func(t *testing.T, text string) {
		sacct := func(_ context.Context, _ string, args ...string) (string, error) {
			option := args[slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--delimiter=") })]
			return strings.ReplaceAll(text, "¦", strings.TrimPrefix(option, "--delimiter=")), nil
		}
		attempts, err := readAttempts(t.Context(), sacct, attemptColumns)
		if err != nil {
			return
		}
		require.Len(t, attempts, strings.Count(text, "¦")/len(attemptColumns))
		link(attempts)
		for _, a := range attempts {
			assert.False(t, a.first.After(a.submitted))
			assert.NotContains(t, a.name, "\x00")
			_, err := json.Marshal([]any{a.first, a.started, a.end})
			require.NoError(t, err)
			for r, amount := range a.tres.amounts(0) {
				assert.GreaterOrEqual(t, amount, domain.Amount(0), r)
			}
		}
	})
}

func FuzzWall(f *testing.F) {
	for _, seed := range []string{"90", "1:30", "1:30:00", "2-12", "2-12:30", "999999-999999999:0:1", "UNLIMITED"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d := parseWall(text)
		assert.GreaterOrEqual(t, d, domain.Duration(0))
		if d <= domain.MaxDuration {
			assert.Equal(t, wholeMinutes(d), parseWall(formatWall(d)))
		}
	})
}
