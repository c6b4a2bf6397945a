package api_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

func TestJobsSayWhyTheyWait(t *testing.T) {
	s := newTeams(t)
	s.admin.patch(ours, `{"members": ["ann", "bob"]}`).ok()
	s.admin.patch(ourShare, `{"max": {"gpu": 4}}`).ok()
	blocked := waiting("b", "ours", "ann", 2)
	blocked.Message = "the scheduler's word"
	s.goLive(running("a", "ours", "bob", 4), blocked, running("c", "theirs", "bob", 1))

	s.as("ann").get(lab+"/jobs").has("items.*.name", `["b"]`, "items.0.position", "1", "items.0.why.0.kind", `"queue-maximum"`, "items.0.message", "")
	s.as("lead").get(lab+"/jobs").has("items.*.name", `["a", "b"]`, "items.0.granted.default.gpu", "4")
	s.admin.get(lab+"/jobs?state=waiting").has("items.*.message", `["the scheduler's word"]`)
	s.admin.get(lab+"/jobs?user=bob&queue=theirs").has("items.*.name", `["c"]`)
}

func TestJobsShowTheirPriorityAndProtection(t *testing.T) {
	s := newTeams(t)
	server, urgent := running("a", "ours", "ann", 1), waiting("b", "ours", "ann", 1)
	server.Protected, urgent.Priority = true, domain.PriorityUrgent
	s.goLive(server, urgent)
	s.admin.get(lab+"/jobs").has("items.*.priority", `["normal", "urgent"]`, "items.*.protected", "[true, false]")
}

func TestAJobIsRunningOnlyIfItsPodsRun(t *testing.T) {
	s := newTeams(t)
	runs, stuck, unplaced := running("a", "ours", "ann", 1), running("b", "ours", "ann", 2), running("c", "ours", "ann", 4)
	stuck.RunningPods, stuck.Stuck, stuck.PodReason, stuck.Placed[0].Node = 0, true, "CrashLoopBackOff", "n1"
	unplaced.RunningPods, unplaced.Placed = 0, nil
	s.goLive(runs, stuck, unplaced, waiting("d", "ours", "ann", 1))

	s.admin.get(lab+"/jobs").has("items.*.state", `["running", "stuck", "waiting-for-node", "waiting"]`, "items.*.running_pods", "[1, 0, 0, 0]",
		"items.1.why.0.kind", `"pod"`, "items.1.why.0.text", `"CrashLoopBackOff"`, "items.1.placed.0.node", `"n1"`)
	s.as("ann").get(lab+"/jobs?state=stuck").has("items.*.name", `["b"]`, "items.0.placed.0.pods", "1", "items.0.placed.0.node", "")
	s.admin.get(lab+"/jobs?state=running").has("items.*.name", `["a"]`)
	s.admin.get(lab+"/jobs?state=admitted").has("items.*.name", `["a", "b", "c"]`)
	s.admin.get(ours).has("admitted", "3", "running", "1", "stuck", "1", "waiting", "1", "used.gpu", "7")
	s.admin.get(perUser+"/user/ann").has("queues.runningApplications", `["id-a"]`, "queues.resourceUsage.vcore", "3000")
}

func TestFitRanksTheCallersQueues(t *testing.T) {
	s := newTeams(t)
	s.admin.patch(ourShare, `{"max": {"gpu": 4}}`).ok()
	s.admin.get("/fit?gpu=8").has("items.*.queue", `["theirs", "ours"]`, "items.*.verdict", `["now", "never"]`, "items.0.headroom", "2", "items.0.nodes.0.replicas", "1")
	s.admin.get("/fit?gpu=8&offset=1").has("items.*.queue", `["ours"]`, "total", "2")
	s.as("ann").get("/fit?gpu=1&replicas=2&queues=managed").has("items.*.queue", `["ours"]`, "items.0.headroom", "4")
	s.admin.get("/fit").wantProblem("query.cpu", "Enter what a replica needs")
	s.admin.get("/fit?gpu=1&model=H100").wantProblem("query.model", "model")
}

const perUser = "/ws/v1/partition/lab/usage"

func TestUsagePerUserHasYuniKornsShape(t *testing.T) {
	s := newTeams(t)
	s.admin.patch(lab+"/queues/theirs", `{"members": ["ann", "bob"]}`).ok()
	s.admin.patch(ourShare+"/policies/defaultUser", `{"max": {"cpu": 12, "memory": "1Gi", "gpu": 0}, "max_applications": 3}`).ok()
	s.goLive(running("a", "ours", "ann", 2), waiting("b", "ours", "ann", 1), running("c", "theirs", "ann", 1), running("d", "theirs", "", 1))

	const inOurs = `"resourceUsage": {"vcore": 2000, "nvidia.com/gpu": 2}, "runningApplications": ["id-a"]`
	const inTheirs = `"resourceUsage": {"vcore": 1000, "nvidia.com/gpu": 1}, "runningApplications": ["id-c"]`
	s.admin.get(perUser+"/user/ann").has("", `{"userName": "ann", "queues": {
		"queuePath": "root", "resourceUsage": {"vcore": 3000, "nvidia.com/gpu": 3}, "runningApplications": ["id-a", "id-c"], "children": [
			{"queuePath": "root.rivals", `+inTheirs+`, "children": [{"queuePath": "root.rivals.theirs", `+inTheirs+`}]},
			{"queuePath": "root.team", `+inOurs+`, "children": [{"queuePath": "root.team.ours", `+inOurs+`,
				"maxResources": {"vcore": 12000, "memory": 1073741824, "nvidia.com/gpu": 0}, "maxApplications": 3}]}]}}`)
	s.admin.get(perUser+"/users").has("*.userName", `["ann", "bob"]`, "1.queues.resourceUsage", "")

	s.as("lead").get(perUser+"/users").has("*.userName", `["ann"]`, "0.queues.runningApplications", `["id-a"]`)
	s.as("ann").get(perUser+"/users").has("*.userName", `["ann"]`, "0.queues.children.*.queuePath", `["root.ours", "root.theirs"]`)
	s.as("ann").get(perUser + "/user/bob").want(http.StatusNotFound)
}

func TestAUsersLimitsAddUpOverPools(t *testing.T) {
	s := newTeams(t)
	const spare, queue = lab + "/pools/spare/queues/ours", "queues.children.0."
	s.admin.post(lab+"/pools", `{"name": "spare", "nodes": ["gpu-2"], "dedicated_to": "team"}`).want(http.StatusCreated)
	s.admin.patch(spare, `{}`).want(http.StatusCreated)
	s.admin.patch(ourShare+"/policies/ann", `{"max": {"gpu": 2, "cpu": 8}, "max_applications": 1}`).ok()
	ann := s.as("ann")
	ann.get(perUser+"/user/ann").has(queue+"queuePath", `"root.ours"`, queue+"maxResources", "", queue+"maxApplications", "")

	s.admin.patch(spare+"/policies/defaultUser", `{"max": {"gpu": 3}, "max_applications": 1}`).ok()
	ann.get(perUser+"/user/ann").has(queue+"maxResources", `{"nvidia.com/gpu": 5}`, queue+"maxApplications", "2")
}

// noJobControl stands in for a cluster that has lost every job. What a real one does is tested end to end.
func noJobControl(string, domain.Origin) (cluster.JobControl, error) {
	return nil, domain.Refuse(domain.ErrNotFound, "The cluster no longer has the job.")
}

func TestAJobHasItsRecordAndTimeline(t *testing.T) {
	s := newTeams(t)
	job := running("train", "ours", "ann", 2)
	job.Kind, job.UID = "Job", "1"
	s.goLive(job)
	ann, path := s.as("ann"), lab+"/jobs/"+job.Key()
	ann.get(lab+"/jobs").has("items.0.key", `"`+job.Key()+`"`)
	ann.get(path).ok().has("current.state", `"running"`, "timeline.0.kind", `"submitted"`, "nodes.0.pool", `"default"`)
	s.as("bob").get(path).want(http.StatusNotFound)

	require.NoError(t, s.store.SetEnforcing(t.Context(), "lab", true, ""))
	ann.post(path+"/priority?dry_run=true", `{"priority": "low"}`).ok().has("dry_run", "true")
	ann.post(path+"/priority", `{"priority": "top"}`).wantProblem("body.priority", "must be low, normal or urgent")
	ann.post(path+"/hold", `{"priority": "low"}`).wantProblem("body.priority", "takes no priority")

	exit := domain.Exit{Job: job, At: job.Started.Add(90 * time.Minute), Outcome: domain.TimedOut}
	require.NoError(t, s.store.RecordExits(t.Context(), s.state(), []domain.Exit{exit}))
	ann.get(lab+"/job-records?outcome=timed-out").ok().has("total", "1", "items.0.gpu_hours", "3", "items.0.ran_seconds", "5400")
	ann.post(path+"/stop", "").want(http.StatusConflict)
}
