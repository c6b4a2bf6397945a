package web_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/whatif"
	"github.com/allot-project/allot/internal/jobfile"
	"github.com/allot-project/allot/internal/worker"
)

const replaysPath = "/clusters/lab/replays"

// newReplayable is newTeams with records. On each of two days, "ours" ran two jobs of 8 GPUs side by side for an hour, and "theirs" one later.
func newReplayable(t *testing.T) *console {
	t.Helper()
	c := newTeams(t)
	c.goLive()
	c.execute("UPDATE revisions SET created_at = now() - interval '9 days'")
	var exits []domain.Exit
	for i, queue := range []string{"ours", "ours", "theirs", "ours", "ours", "theirs"} {
		at, size := time.Now().Truncate(time.Hour).Add(time.Duration(i/3*48+i%3/2*2-72)*time.Hour), domain.Amounts{domain.GPU: 8}
		name := fmt.Sprint(queue, "-", i)
		exits = append(exits, domain.Exit{At: at.Add(time.Hour), Outcome: domain.Succeeded, Job: domain.Job{
			ID: name, Name: name, Queue: queue, Submitted: at, Started: at, Pods: 1, Pod: size, Requests: size, Charged: map[string]domain.Amounts{domain.DefaultPool: size},
			Placed: []domain.Placed{{Node: fmt.Sprint("gpu-", 1+i%2), Pool: domain.DefaultPool, Pods: 1, Requests: size}},
		}})
	}
	require.NoError(t, c.store.RecordExits(t.Context(), c.state(), exits))
	return c
}

func (c *console) workOnReplay() {
	c.t.Helper()
	require.NoError(c.t, worker.Worker{Store: c.store, Log: slog.Default()}.RunNextReplay(c.t.Context()))
}

// replayed runs what a post has started, and returns its page and what the API says of it.
func (c *console) replayed(by *client, started *response) (*response, whatif.Comparison) {
	c.t.Helper()
	address := started.wantSaved().header.Get("Location")
	c.workOnReplay()
	var run struct{ Answer whatif.Comparison }
	require.NoError(c.t, json.Unmarshal([]byte(by.get("/api/v1"+address).want(http.StatusOK).body), &run))
	return by.page(address), run.Answer
}

func proposalIn(t *testing.T, preview *response) string {
	t.Helper()
	link, err := url.Parse(preview.want(http.StatusOK).Find("#change-preview a[href*='/replays?']").AttrOr("href", ""))
	require.NoError(t, err)
	require.Equal(t, replaysPath, link.Path)
	return link.Query().Get("proposal")
}

func TestAPreviewIsReplayedAndNothingIsSaved(t *testing.T) {
	c := newReplayable(t)
	revision := c.state().Cluster.Revision
	proposal := proposalIn(t, c.admin.post(defaultPool+"/queues/ours", "max.gpu=8", "action=preview"))
	assert.Contains(t, c.admin.page(replaysPath+"?proposal="+proposal).text("#proposal"), "ours")

	page, answer := c.replayed(c.admin, c.admin.post(replaysPath, "proposal="+proposal))
	assert.Equal(t, answer.Recorded.Queues, answer.Was.Queues)
	assert.Equal(t, []float64{0, 3600, 32}, []float64{answer.Was.Queues["ours"].WaitP95, answer.Proposed.Queues["ours"].WaitP95, answer.Proposed.Queues["ours"].GPUHours})
	assert.Contains(t, page.body, "close to the record for 2 of 2 queues")
	assert.Equal(t, revision, c.state().Cluster.Revision)

	page, answer = c.replayed(c.admin, c.admin.post(replaysPath, "proposal="+proposalIn(t, c.admin.post("/clusters/lab/queues/theirs/delete", "action=preview"))))
	assert.Equal(t, 2, answer.Proposed.Queues["theirs"].Unplanned)
	assert.Contains(t, page.text("#unstarted"), "The plan has no such queue")

	_, answer = c.replayed(c.admin, c.admin.post(replaysPath, "nodes.gpu-1=-1"))
	assert.Equal(t, 1800.0, answer.Proposed.Queues["ours"].WaitMedian)

	page, answer = c.replayed(c.admin, c.admin.upload(replaysPath, "", "plan", []byte("version: 1\nqueues: {ours: {quota: {gpu: 8}}}")))
	assert.Equal(t, 3600.0, answer.Proposed.Queues["ours"].WaitP95)
	assert.Equal(t, "A plan file", page.text("h1"))

	c.admin.post(replaysPath, "nodes.gpu-1=-3").wantProblem("nodes.gpu-1", "At most 2 nodes")
	c.admin.post(replaysPath, "from=2020-01-01", "to=2020-02-01").wantProblem("from", "No job is recorded")
	assert.Contains(t, c.admin.post(replaysPath, "proposal="+proposal[:20]).want(http.StatusUnprocessableEntity).body, "damaged or incomplete")
}

func TestAProposalTooLongForALinkIsPosted(t *testing.T) {
	c := newReplayable(t)
	var groups []string
	for range 300 {
		groups = append(groups, rand.Text())
	}
	preview := c.admin.post("/clusters/lab/queues/ours", "groups="+strings.Join(groups, "\n"), "action=preview").want(http.StatusOK)
	require.Equal(t, replaysPath, preview.Find("#change-preview button").AttrOr("formaction", ""))
	assert.Contains(t, c.admin.post(replaysPath, with(preview.fields(), "action=preview")...).want(http.StatusOK).text("#proposal"), "ours")
}

func TestATenantAdminReplaysOnlyTheirOwn(t *testing.T) {
	c := newReplayable(t)
	lead := c.signIn("lead")
	started := lead.post(replaysPath, "proposal="+proposalIn(t, lead.post(defaultPool+"/queues/ours", "max.gpu=8", "action=preview")))
	page, answer := c.replayed(lead, started)
	assert.Equal(t, []string{"ours"}, domain.SortedNames(answer.Proposed.Queues))
	assert.NotRegexp(t, `\b(theirs|rivals)\b`, page.body)
	var gpuHours float64
	for _, gpus := range answer.Recorded.Pools[domain.DefaultPool].GPUs {
		gpuHours += gpus * answer.Period.Until.Sub(answer.Period.From).Hours() / 120
	}
	assert.InDelta(t, 32, gpuHours, 0.01, "the chart has only their use")

	lead.post(replaysPath, "proposal="+proposalIn(t, c.admin.post(defaultPool+"/tenants/team", "min.gpu=16", "action=preview"))).want(http.StatusForbidden)
	lead.post(replaysPath, "nodes.gpu-1=2").want(http.StatusForbidden)
	file := lead.get("/clusters/lab/jobs.csv").want(http.StatusOK).body
	assert.Regexp(t, "^"+jobfile.Header+`\n(ours-\d,ours,,[-0-9T:]+Z,3600,1,0,0,8\n){4}$`, file)

	address := started.header.Get("Location")
	c.admin.get(address).want(http.StatusNotFound)
	c.admin.post("/clusters/lab/tenants/rivals", "admins=lead").wantSaved()
	c.admin.post("/clusters/lab/tenants/team", "admins=").wantSaved()
	lead.get(address).want(http.StatusNotFound)
}

func TestASuggestionFillsInTheDivision(t *testing.T) {
	c := newReplayable(t)
	page, answer := c.replayed(c.admin, c.admin.post(replaysPath, "basis=suggested", "pool=default"))
	assert.Empty(t, answer.Suggestion.Settings)
	assert.Contains(t, page.text("#suggestion"), "nothing to gain")

	// Now a job of "theirs" comes a minute after "ours" has filled the pool, all of which is guaranteed to it.
	c.execute("DELETE FROM job_parts WHERE part #>> '{job,queue}' = 'theirs'")
	var exits []domain.Exit
	for _, ago := range []time.Duration{72 * time.Hour, 24 * time.Hour} {
		at, size := time.Now().Truncate(time.Hour).Add(time.Minute-ago), domain.Amounts{domain.GPU: 8}
		exits = append(exits, domain.Exit{At: at.Add(69 * time.Minute), Outcome: domain.Succeeded, Job: domain.Job{
			ID: fmt.Sprint(ago), Queue: "theirs", Submitted: at, Started: at.Add(59 * time.Minute), Pods: 1, Pod: size, Requests: size,
			Placed: []domain.Placed{{Node: "gpu-1", Pool: domain.DefaultPool, Pods: 1, Requests: size}},
		}})
	}
	require.NoError(t, c.store.RecordExits(t.Context(), c.state(), exits))
	c.admin.post(dividePath, teamMin+"=16", oursMin+"=16").wantSaved()
	revision := c.state().Cluster.Revision

	page, _ = c.replayed(c.admin, c.admin.post(replaysPath, "basis=suggested", "pool=default"))
	assert.Contains(t, page.text("#suggestion"), "shortens the worst p95 wait from 59m")
	assert.Equal(t, revision, c.state().Cluster.Revision)
	c.admin.press(c.admin.page(page.Find("#suggestion a").AttrOr("href", ""))).wantSaved()
	assert.NotContains(t, c.minimums(), "ours=16")
}

func TestReplaysAreLimitedCancelledTakenOverAndPruned(t *testing.T) {
	c, ctx := newReplayable(t), t.Context()
	start := func() string { return c.admin.post(replaysPath).wantSaved().header.Get("Location") }
	first, second := start(), start()
	c.admin.post(replaysPath).want(http.StatusTooManyRequests)
	assert.Equal(t, 1, c.admin.page(first).Find("progress").Length())

	claimed, _, err := c.store.ClaimReplay(ctx)
	require.NoError(t, err)
	c.admin.post(first + "/cancel").wantSaved()
	wanted, err := c.store.NoteReplayProgress(ctx, claimed, 50)
	require.NoError(t, err)
	assert.False(t, wanted)
	assert.Contains(t, c.admin.page(first).body, "You cancelled")

	claimed, _, err = c.store.ClaimReplay(ctx) // by a process that then dies
	require.NoError(t, err)
	c.workOnReplay()
	assert.Contains(t, c.admin.page(second).body, "Replaying: 0%")
	c.execute("UPDATE replays SET heard_at = now() - interval '1 minute'")
	c.workOnReplay()
	require.NoError(t, c.store.FinishReplay(ctx, claimed, whatif.Comparison{}, "It came back too late."))
	assert.Contains(t, c.admin.page(second).text("#queues"), "theirs")

	require.NoError(t, c.store.PruneReplays(ctx, time.Now().Add(time.Minute)))
	c.admin.get(second).want(http.StatusNotFound)
}
