package web_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/internal/cluster"
)

// jobDesk stands in for a cluster that is asked about jobs. The real ones are tested end to end.
type jobDesk struct {
	mu      sync.Mutex
	asked   []string
	failure error
}

func (d *jobDesk) open(string, domain.Origin) (cluster.JobControl, error) { return d, nil }

func (d *jobDesk) fail(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.failure = err
}

func (d *jobDesk) done() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.asked
}

func (d *jobDesk) Act(_ context.Context, _ *domain.State, work domain.Work, action domain.JobAction) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.failure == nil {
		d.asked = append(d.asked, action.Past(work.Name))
	}
	return d.failure
}

func (*jobDesk) Logs(context.Context, *domain.State, []domain.Job) ([]string, error) {
	return []string{"main", "sidecar"}, nil
}

func (*jobDesk) ReadLog(_ context.Context, _ *domain.State, parts []domain.Job, r cluster.LogRequest) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader(fmt.Sprintf("<script>%s of %s, last %d</script>", r.Name, parts[0].Name, r.Tail))), nil
}

func jobPath(job domain.Job) string { return "/clusters/lab/jobs/" + job.Key() }

func (c *console) exit(exits ...domain.Exit) {
	c.t.Helper()
	require.NoError(c.t, c.store.RecordExits(c.t.Context(), c.state(), exits))
}

// ranAnHour ended so long ago.
func ranAnHour(job domain.Job, ago time.Duration, outcome domain.Outcome, reason string) domain.Exit {
	end := time.Now().Add(-ago)
	job.Submitted, job.Started = end.Add(-90*time.Minute), end.Add(-time.Hour)
	return domain.Exit{Job: job, At: end, Outcome: outcome, Reason: reason}
}

func TestAnEvictionNamesWhoeverItsReaderMayKnow(t *testing.T) {
	c := newTeams(t)
	victim, rival := runningJob("victim", "ours", "ann", 2), runningJob("bobs-job", "theirs", "bob", 8)
	c.goLive(rival, victim)
	c.exit(domain.Exit{Job: victim, At: time.Now(), Eviction: &domain.Eviction{Cause: domain.EvictedForGuarantee, By: rival.Ref()}, Message: "preempted for theirs"})

	for _, user := range []string{"ann", "lead"} {
		page := c.signIn(user).page(jobPath(victim))
		assert.Contains(t, page.text("[data-entry=evicted]"), "It was evicted for a job of another queue", user)
		assert.NotRegexp(t, `theirs|bob|`+rival.Key(), page.body, user)
		c.signIn(user).get(jobPath(rival)).want(http.StatusNotFound)
	}
	page := c.admin.page(jobPath(victim))
	assert.Contains(t, page.text("[data-entry=evicted]"), "evicted for job bobs-job of queue theirs")
	assert.Contains(t, page.text("[data-entry=evicted] details"), "preempted for theirs")
	assert.Equal(t, jobPath(rival), page.Find("[data-entry=evicted] a").AttrOr("href", ""))
}

func TestEndedJobsAreSearchedWithinReach(t *testing.T) {
	c := newTeams(t)
	c.addUsers("cy")
	c.admin.post(queuesPath+"/ours", "users=ann", "users=cy").wantSaved()
	c.goLive()
	failed := ranAnHour(runningJob("Sweep", "ours", "ann", 4), time.Minute, domain.Failed, "It ran out of memory.")
	c.exit(failed, failed,
		ranAnHour(runningJob("old", "ours", "ann", 1), 100*time.Hour, domain.Succeeded, ""),
		ranAnHour(runningJob("cys", "ours", "cy", 1), time.Hour, domain.Succeeded, ""),
		ranAnHour(runningJob("bobs", "theirs", "bob", 1), 2*time.Hour, domain.Succeeded, ""))
	found := func(user, query string) string {
		return c.signIn(user).page("/clusters/lab/job-history?" + query).text("[data-ended-job] th a")
	}

	assert.Equal(t, "Sweep old", found("ann", ""))
	assert.Equal(t, "Sweep cys old", found("lead", ""))
	assert.Equal(t, "Sweep cys bobs old", found("admin", ""))
	for query, want := range map[string]string{
		"q=sweep": "Sweep", "q=of+MEMORY": "Sweep", "q=%25": "", "outcome=succeeded&queue=ours": "cys old", "user=bob": "bobs", "evicted=true": "",
		"to=" + time.Now().UTC().Add(-48*time.Hour).Format(time.DateOnly): "old",
	} {
		assert.Equal(t, want, found("admin", query), query)
	}
	assert.Empty(t, found("ann", "queue=theirs"))
	c.admin.get("/clusters/lab/job-history?from=soon").wantProblem("from", "From")
	assert.Regexp(t, `Sweep ?ann ours failed ?It ran out of memory\. .* 30m 60m 4 old`, c.signIn("ann").page("/my/jobs").text("[data-ended-job]"))

	// A queue's past stays with its place, and does not pass to a namesake.
	c.admin.post(queuesPath + "/theirs/delete").wantSaved()
	c.addQueue("theirs", "tenant=team", "users=ann")
	assert.Equal(t, "Sweep cys old", found("lead", ""))
	c.admin.post(queuesPath+"/ours", "users=cy").wantSaved()
	assert.Empty(t, found("ann", ""))
	c.signIn("ann").get(jobPath(failed.Job)).want(http.StatusNotFound)

	require.NoError(t, c.store.PruneJobRecords(t.Context(), c.state().Cluster, time.Now().Add(-50*time.Hour)))
	assert.Equal(t, "Sweep cys bobs", found("admin", ""))
	c.admin.get(jobPath(runningJob("old", "ours", "ann", 1))).want(http.StatusNotFound)
	c.exit(ranAnHour(runningJob("ancient", "ours", "cy", 1), journal.Retention+time.Hour, domain.Succeeded, ""))
	assert.Empty(t, found("admin", "q=ancient"))
}

func TestADeploymentHasOneRecordWhileItsPodsComeAndGo(t *testing.T) {
	c := newTeams(t)
	pod := func(id string) domain.Job {
		job := runningJob("web", "ours", "ann", 1)
		job.ID, job.Kind, job.Part, job.Submitted = id, "Deployment", true, time.Now()
		return job
	}
	first, second := pod("web-1"), pod("web-2")
	c.goLive(first)
	for _, jobs := range [][]domain.Job{{first, second}, {second}} {
		require.NoError(t, c.store.SaveJobs(t.Context(), c.state().Cluster, jobs))
	}
	assert.Equal(t, "running", c.admin.page(jobPath(first)).Find(".standing [data-state]").AttrOr("data-state", ""))
	assert.Zero(t, c.admin.page("/clusters/lab/job-history").Find("[data-ended-job]").Length())

	require.NoError(t, c.store.SaveJobs(t.Context(), c.state().Cluster, nil))
	require.NoError(t, c.store.SaveJobs(t.Context(), c.state().Cluster, []domain.Job{pod("web-3")}))
	assert.Equal(t, "web", c.admin.page("/clusters/lab/job-history").text("[data-ended-job] th a"), "a later Deployment of that name is another job")
	assert.Equal(t, 2, c.admin.page(jobPath(second)).Find("[data-entry=submitted]").Length())
}

func newEnforcedJob(t *testing.T) (*console, domain.Job) {
	t.Helper()
	c := newTeams(t)
	job := runningJob("train", "ours", "ann", 2)
	job.Kind, job.UID = "Job", "1"
	c.goLive(job)
	require.NoError(t, c.store.SetEnforcing(t.Context(), "lab", true, ""))
	return c, job
}

func TestActionsOnAJobAreAskedForAndAudited(t *testing.T) {
	c, job := newEnforcedJob(t)
	ann := c.signIn("ann")
	assert.Equal(t, "Hold Change priority Stop", ann.page(jobPath(job)).text(".standing .button"))

	hold := ann.page(jobPath(job) + "/hold")
	assert.Empty(t, c.desk.done(), "asking does nothing")
	for range 2 {
		ann.post(jobPath(job)+"/hold", with(hold.fields(), "reason=<b>lunch</b>")...).wantSaved()
	}
	ann.post(jobPath(job)+"/priority", "priority=highest", "reason=kept").wantProblem("priority", "must be low, normal or urgent")
	c.signIn("lead").post(jobPath(job)+"/priority", "priority=urgent").wantSaved()
	assert.Equal(t, []string{"held train", "gave train urgent priority"}, c.desk.done())
	assert.Regexp(t, `ann held it\. Their reason: <b>lunch</b> .* lead gave it urgent priority\.`, ann.page(jobPath(job)).text("[data-entry=action]"))
	assert.Regexp(t, `lead .* Gave job train of ann in queue ours urgent priority .* ann .* Held job train .*lunch`, c.admin.page("/audit?kind=job").text("tbody"))

	ann.post(jobPath(job) + "/stop").wantSaved()
	require.NoError(t, c.store.SaveJobs(t.Context(), c.state().Cluster, nil))
	assert.Contains(t, ann.page(jobPath(job)).text(".standing"), "It was stopped. That was at the request of ann.")
	assert.Contains(t, ann.post(jobPath(job)+"/stop").want(http.StatusConflict).text("[role=alert]"), "The job has ended.")
}

func TestAnActionThatCannotBeDoneSaysWhy(t *testing.T) {
	c, job := newEnforcedJob(t)
	c.desk.fail(errors.New("dial 10.0.0.1: refused"))
	refused := c.signIn("ann").post(jobPath(job)+"/stop", "reason=typed").want(http.StatusBadGateway)
	assert.NotContains(t, refused.body, "10.0.0.1")
	assert.Contains(t, refused.fields(), "reason=typed")
	assert.Contains(t, c.admin.post(jobPath(job)+"/stop").want(http.StatusBadGateway).body, "10.0.0.1")
	assert.Contains(t, c.admin.page("/audit?kind=job").text("tbody"), "which failed")
	assert.Zero(t, c.admin.page(jobPath(job)).Find("[data-entry=action]").Length())

	require.NoError(t, c.store.SetEnforcing(t.Context(), "lab", false, ""))
	assert.Contains(t, c.admin.post(jobPath(job)+"/stop").want(http.StatusConflict).text("[role=alert]"), "Enforcement is off")
}

func TestNoJobIsActedOnWhileTheClusterIsAhead(t *testing.T) {
	c, job := newEnforcedJob(t)
	lab := c.state().Cluster
	require.NoError(t, c.store.SaveReport(t.Context(), lab, domain.ApplyReport{Revision: domain.NoRevision, Ahead: domain.NewAhead("a.b", nil, lab.Revision)}))

	assert.Empty(t, c.admin.page(jobPath(job)).text(".standing .button"))
	for _, verb := range []string{"/stop", "/hold", "/priority"} {
		assert.Contains(t, c.admin.post(jobPath(job)+verb, "priority=low").want(http.StatusConflict).text("[role=alert]"), domain.AheadMessage)
	}
	assert.Empty(t, c.desk.done())
	c.admin.page(jobPath(job) + "/log")
}

func TestATeamsJobIsSeenButNotControlledByItsMembers(t *testing.T) {
	c := newTeams(t)
	c.admin.post(queuesPath+"/ours", "namespaces=shop").wantSaved()
	job := runningJob("pipeline", "ours", "", 1)
	job.Namespace = "shop"
	c.goLive(job)
	ann := c.signIn("ann")
	assert.Zero(t, ann.page(jobPath(job)).Find(".standing .button, [data-log]").Length())
	ann.post(jobPath(job) + "/stop").want(http.StatusForbidden)
	ann.get(jobPath(job) + "/log").want(http.StatusForbidden)
	c.signIn("lead").page(jobPath(job) + "/log")

	c.exit(domain.Exit{Job: job, At: time.Now(), Outcome: domain.Succeeded})
	assert.Equal(t, "pipeline", ann.page("/my/jobs").text("[data-ended-job] th a"))
}

func TestAddingAPodToAnothersJobGivesNoControlOfIt(t *testing.T) {
	c, job := newEnforcedJob(t)
	c.admin.post(queuesPath+"/ours", "users=ann", "users=bob").wantSaved()
	job.Part = true
	added := job
	added.ID, added.User, added.Submitted = "added", "bob", time.Now()
	require.NoError(t, c.store.SaveJobs(t.Context(), c.state().Cluster, []domain.Job{added, job}))
	c.signIn("bob").post(jobPath(added) + "/hold").want(http.StatusForbidden)
	c.signIn("bob").get(jobPath(added) + "/log").want(http.StatusForbidden)
}

func TestALogIsPlainText(t *testing.T) {
	c, job := newEnforcedJob(t)
	ann := c.signIn("ann")
	log := ann.page(jobPath(job) + "/log")
	assert.Equal(t, "<script>main of train, last 0</script>", log.body)
	assert.Equal(t, []string{"text/plain; charset=utf-8", "nosniff"}, []string{log.header.Get("Content-Type"), log.header.Get("X-Content-Type-Options")})
	assert.Contains(t, ann.page(ann.page(jobPath(job)+"?log=sidecar").Find("[data-log]").AttrOr("data-log", "")).body, "sidecar of train, last 500")
	c.signIn("bob").get(jobPath(job) + "/log").want(http.StatusNotFound)
}
