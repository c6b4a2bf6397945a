package yunikorn

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/allot-project/allot/domain"
)

var someTime = time.Unix(1_700_000_000, 0).UTC()

// The replies have the shape of YuniKorn 1.8's, less the fields that Allot passes over.
const (
	queuesReply = `{"queuename": "root", "children": [
		{"queuename": "root.a", "properties": {"allot.owner": "lab/queue/a", "allot.path": "root.a"}},
		{"queuename": "root.b"},
		{"queuename": "root.c", "properties": {"allot.owner": "other/queue/a", "allot.path": "root.c"}}]}`
	podFields = `"allocationTags": {"kubernetes.io/meta/namespace": "ns"}, "priority": "2",
		"resource": {"vcore": 4000, "nvidia.com/gpu": 1, "pods": 1}`
	applicationsReply = `[
		{"applicationID": "waits", "queueName": "root.a", "user": "eve", "submissionTime": 1700000000000000000, "startTime": -62135596800000,
		 "requests": [{"allocationKey": "1", ` + podFields + `, "allocationLog": [{"message": "old"}, {"message": "Not enough\u0000"}]}]},
		{"applicationID": "runs", "queueName": "root.a", "user": "ann", "submissionTime": 1700000000000000000, "startTime": 1700000005000,
		 "requests": [{"allocationKey": "2", ` + podFields + `}],
		 "allocations": [{"allocationKey": "4", "nodeId": "east-1", ` + podFields + `}, {"allocationKey": "3", "nodeId": "gpu-1", ` + podFields + `}]},
		{"applicationID": "ended", "queueName": "root.a", "applicationState": "Completing"},
		{"applicationID": "in the admin's queue of that name", "queueName": "root.b", "requests": [{}]},
		{"applicationID": "in another cluster's", "queueName": "root.c", "requests": [{}]}]`
)

func serve(t testing.TB, handler http.HandlerFunc) api {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	a, err := newAPI(&rest.Config{BearerToken: "secret"}, domain.SchedulerSettings{URL: server.URL + "/"})
	require.NoError(t, err)
	return a
}

func activityOf(t *testing.T, applications string) (activity, error) {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"), "the cluster's credentials go to the API server only")
		fmt.Fprint(w, map[string]string{"/ws/v1/partition/default/queues": queuesReply, "/ws/v1/partition/default/applications/active": applications}[r.URL.Path])
	}).activity(t.Context())
}

func TestJobs(t *testing.T) {
	now, err := activityOf(t, applicationsReply)
	require.NoError(t, err)
	pods := func(n domain.Amount) domain.Amounts {
		return domain.Amounts{domain.GPU: n, domain.CPU: 4 * n * domain.Core}
	}
	state := withEast(domain.Plan{Queues: queues{"a": leaf(domain.Allocation{}), "b": leaf(domain.Allocation{})}})
	assert.Equal(t, []domain.Job{{
		ID: "runs", UID: "1700000000000000000", Name: "runs", Namespace: "ns", Queue: "a", User: "ann", Priority: 2, Requests: pods(3), Pod: pods(1), Pods: 3,
		Submitted: someTime, Started: someTime.Add(5 * time.Second), Charged: map[string]domain.Amounts{"east": pods(1), domain.DefaultPool: pods(1)},
	}, {
		ID: "waits", UID: "1700000000000000000", Name: "waits", Namespace: "ns", Queue: "a", Priority: 2, Requests: pods(1), Pod: pods(1), Pods: 1,
		Submitted: someTime, Message: "Not enough\ufffd",
	}}, now.jobs(state))

	imported, _ := mustImport(t, rootWith("{name: B}", "{name: c}"))
	jobs := now.jobs(newState(imported))
	require.Len(t, jobs, 1, "an imported queue has its jobs before Allot has marked it")
	assert.Equal(t, "b", jobs[0].Queue)

	moved := planOfA(underTeam)
	assert.Len(t, now.jobs(moved), 2, "jobs at a queue's former path")
	assert.Equal(t, map[string]bool{"a": true}, movedQueues(moved, map[domain.Holder]string{domain.QueueHolder("a"): "root.team.a"}, now))
}

func TestAWaitingShareIsSizedByItsQueuesCards(t *testing.T) {
	state := domain.NewState(domain.Cluster{}, planOfA().Plan, domain.Inventory{Nodes: []domain.Node{slicedNode(nvidiaGPU)}}, nil)
	one := pod{Requests: quantities{nvidiaGPU: 1}}
	assert.Equal(t, domain.Amounts{domain.SharedGPU: 4 * domain.SharedGiB}, one.on(likelyCards(state, "a")))
	assert.Equal(t, domain.Amounts{domain.GPU: 1}, one.on(likelyCards(newState(state.Plan, slicedNode(nvidiaGPU)), "a")))
}

func TestFaultsOfTheAPI(t *testing.T) {
	for cause, handler := range map[string]http.HandlerFunc{
		"HTTP status 500":        func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "private", http.StatusInternalServerError) },
		"HTTP status 302":        func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/private", http.StatusFound) },
		"not answer as YuniKorn": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>private") },
		"not written: bad max size": func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, `{"allowed": false, "reason": "bad max size"}`)
		},
		"YuniKorn refuses": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{}`) },
	} {
		err := serve(t, handler).validate(t.Context(), "")
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), "private")
	}
}

func FuzzJobs(f *testing.F) {
	f.Add(applicationsReply)
	state := withEast(planOfA().Plan)
	f.Fuzz(func(t *testing.T, reply string) {
		now, _ := activityOf(t, reply) // a refused reply has no jobs
		for _, job := range state.WithJobs(now.jobs(state)).Jobs {
			require.False(t, strings.ContainsRune(job.ID+job.User+job.Namespace+job.Message, 0))
			require.Equal(t, job.Admitted(), len(job.Charged) > 0)
		}
	})
}
