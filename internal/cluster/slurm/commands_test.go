package slurm

import (
	"context"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
)

func TestNoOddNameReachesACommand(t *testing.T) {
	refuse := func(_ context.Context, program string, args ...string) (string, error) {
		t.Errorf("ran %s %q", program, args)
		return "", nil
	}
	for _, name := range []string{"a,b", "a[1-9]", "-a", "a b", `"a"`, "a=b", "a\nb", "$(a)"} {
		assert.Error(t, (&Source{run: refuse}).Cordon(t.Context(), name, true))
		assert.Error(t, (&Scheduler{run: refuse}).write(t.Context(), "site", change{verb: remove, keys: []key{{account: "a", user: name}}}))
		assert.NotEmpty(t, whyNoMember(name))
	}
	assert.Error(t, (&Source{run: refuse}).Cordon(t.Context(), "all", true))
}

func TestAMissingConfigurationIsNamed(t *testing.T) {
	_, err := commandsWith(filepath.Join(t.TempDir(), "gone.conf"))(t.Context(), "squeue")
	assert.ErrorContains(t, err, "gone.conf: no such file")
}

var squeueAnswer = answerOf("¦", jobColumns,
	row{"JobID": "7", "Name": "a|b\nc", "State": "RUNNING", "tres-alloc": "cpu=8,mem=1.50G,node=2,billing=8,gres/gpu=3,gres/gpu:a100=3", "NumNodes": "2", "NodeList": "n[1-2]"},
	row{"JobID": "8", "Account": "lab.east.q", "State": "PENDING", "Reason": "Dependency", "NumNodes": "1-4"},
	row{"JobID": "9", "Account": "physics"},
)

func TestJobs(t *testing.T) {
	jobs, err := parseJobs(squeueAnswer, "¦")
	require.NoError(t, err)
	state := stateOf(planOf(func(*domain.Queue) {}), twoPartitions(t))
	found := jobsIn(state, jobs)
	require.Len(t, found, 2)
	asked := domain.Amounts{domain.CPU: 8 * domain.Core, domain.Memory: 1536 * domain.MiB, domain.GPU: 3}
	assert.Equal(t, domain.Job{
		ID: "7", UID: "100", Name: "a|b\nc", Queue: "q", User: "ann", Pools: []string{"default"}, Requests: asked, Charged: map[string]domain.Amounts{"default": asked},
		Placed: []domain.Placed{
			{Node: "n1", Pool: "default", Pods: 1, Requests: domain.Amounts{domain.CPU: 4 * domain.Core, domain.Memory: 768 * domain.MiB, domain.GPU: 2}},
			{Node: "n2", Pool: "default", Pods: 1, Requests: domain.Amounts{domain.CPU: 4 * domain.Core, domain.Memory: 768 * domain.MiB, domain.GPU: 1}},
		}, RunningPods: 2,
		Pods: 2, Pod: domain.Amounts{domain.CPU: 4 * domain.Core, domain.Memory: 768 * domain.MiB, domain.GPU: 2},
		Submitted: time.Unix(100, 0).UTC(), Started: time.Unix(200, 0).UTC(),
	}, found[0])
	assert.False(t, found[1].Admitted())
	assert.Equal(t, []explain.Wait{{Kind: explain.WaitScheduler, Text: "It waits for a job that it depends on."}},
		explain.WhyWaits(state.WithJobs(found), found[1], Dialect{}.Forecast(state), func(domain.Holder) bool { return false }))

	_, err = parseJobs(strings.TrimSuffix(squeueAnswer, "¦\n"), "¦")
	assert.ErrorContains(t, err, "cut off")
}

func FuzzAnswers(f *testing.F) {
	f.Add(squeueAnswer)
	f.Add("site|root|||||cpu=1.5K,mem=2T|||+a,b|a|01:00:00\n")
	f.Fuzz(func(t *testing.T, text string) {
		jobs, _ := parseJobs(text, "¦")
		for _, j := range jobs {
			require.NotContains(t, j.name, "\x00")
		}
		b := books{cluster: "site", entries: map[key]settings{}, owners: map[key]string{}, elsewhere: map[key]bool{}}
		_ = b.enter(parseRows(text, 2), parseRows(text, 11), parseRows(text, len(qosOptions)+1))
		if limits, err := parseTRES(text); err == nil {
			again, err := parseTRES(limits.String())
			require.NoError(t, err)
			require.Equal(t, limits, again)
		}
	})
}
