package web_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
)

func waitingJob(name, queue, user string, gpus domain.Amount) domain.Job {
	asked := domain.Amounts{domain.GPU: gpus, domain.CPU: 4 * domain.Core}
	return domain.Job{ID: name, Name: name, Queue: queue, User: user, Requests: asked, Pod: asked, Pods: 1, Submitted: time.Now().Add(-time.Hour)}
}

// admittedJob holds quota, and has no pod on a node.
func admittedJob(name, queue, user string, gpus domain.Amount) domain.Job {
	job := runningJob(name, queue, user, gpus)
	job.Placed, job.RunningPods = nil, 0
	return job
}

func runningJob(name, queue, user string, gpus domain.Amount) domain.Job {
	job := waitingJob(name, queue, user, gpus)
	job.Started, job.Charged = time.Now(), map[string]domain.Amounts{"default": job.Requests}
	job.Placed, job.RunningPods = []domain.Placed{{Pool: "default", Pods: 1, Requests: job.Requests}}, 1
	return job
}

func TestMemberSeesTheirQueuesPolicyAndJobsOnly(t *testing.T) {
	c := newTeams(t)
	c.addUsers("cy")
	c.admin.post(queuesPath+"/ours", "users=ann", "users=cy").wantSaved()
	c.admin.post(defaultPool+"/queues/ours", "min.gpu=6", "policies.0.max_gpu=4", "policies.1.username=cy", "policies.1.max_gpu=7").wantSaved()
	waiting := waitingJob("mine-2", "ours", "ann", 2)
	waiting.Message = "the scheduler names theirs"
	c.goLive(runningJob("mine-1", "ours", "ann", 3), waiting, runningJob("cys-job", "ours", "cy", 1), runningJob("bobs-job", "theirs", "bob", 12))

	ann := c.signIn("ann")
	assert.Equal(t, "/my/jobs", ann.get("/").header.Get("Location"))
	for _, path := range []string{"/my/queues", queuesPath + "/ours"} {
		page := ann.page(path)
		assert.Contains(t, page.text("[data-quota=gpu]"), "Exclusive GPU 16 6 16 4 of 16", path)
		assert.Contains(t, page.text("[data-user]"), "ann defaultUser 1 4 3 in use", path)
		assert.Contains(t, page.text("[data-job=mine-2]"), "position 1", path)
		assert.Contains(t, page.text("[data-wait=user-cap]"), "is 4 GPUs, with 3 in use; the job asks for 2", path)
		assert.Contains(t, page.text("pre"), `queue-name: "ours"`, path)
		assert.NotRegexp(t, `theirs|bobs-job|\bcy\b|cys-job`, page.body, path)
	}
	assert.Equal(t, 2, ann.page("/clusters/lab/jobs").Find("[data-job]").Length())
	assert.Equal(t, 3, c.signIn("lead").page("/clusters/lab/jobs").Find("[data-job]").Length())
	assert.Contains(t, c.admin.page("/clusters/lab/jobs?state=waiting").text("tbody"), "the scheduler names theirs")
}

func TestDistributionShowsWhatIsBorrowedAndLent(t *testing.T) {
	c := newTeams(t)
	c.admin.post(defaultPool+"/queues/ours", "min.gpu=8").wantSaved()
	c.goLive(runningJob("a", "ours", "ann", 2), runningJob("b", "theirs", "bob", 12))
	assert.Contains(t, c.cell("ours", "gpu"), "2 (4 lent)")
	assert.Contains(t, c.cell("theirs", "gpu"), "12 (12 borrowed)")
}

func TestQueueWithJobsIsDrainedBeforeItIsDeleted(t *testing.T) {
	c := newTeams(t)
	running := runningJob("train", "ours", "ann", 1)
	c.goLive(running, waitingJob("next", "ours", "ann", 1), waitingJob("last", "ours", "ann", 1))
	jobsAre := func(jobs ...domain.Job) {
		require.NoError(t, c.store.SaveJobs(t.Context(), c.state().Cluster, jobs))
	}

	refusal := c.admin.post(queuesPath + "/ours/delete").want(http.StatusConflict)
	assert.Regexp(t, "1 running and 2 waiting: train, (next and last|last and next)", refusal.text("[role=alert]"))
	c.admin.post(refusal.Find("form:has([value=draining])").AttrOr("action", ""), "state=draining").wantSaved()
	assert.Contains(t, c.admin.page(queuesPath+"/ours").text(".notice.warn"), "has 3 jobs left")

	jobsAre(running)
	assert.Contains(t, c.admin.page(queuesPath+"/ours").text(".notice.warn"), "has 1 job left")
	c.admin.post(queuesPath + "/ours/delete").want(http.StatusConflict)
	jobsAre()
	c.admin.post(queuesPath + "/ours/delete").wantSaved()
}

func TestJobsThatCanNeverStartSaySo(t *testing.T) {
	c := newTeams(t)
	c.goLive(admittedJob("admitted", "ours", "ann", 9), waitingJob("waiting", "theirs", "bob", 9), waitingJob("orphan", "ours", "bob", 1))
	page := c.admin.page("/clusters/lab/jobs")
	for _, job := range []string{"admitted", "waiting"} {
		assert.Contains(t, page.text("[data-job="+job+"] [data-wait=never-fits]"), "A replica asks for 9 GPUs", job)
	}
	assert.Contains(t, page.text("[data-job=orphan] [data-wait=not-member]"), "bob is no longer a member")
}
