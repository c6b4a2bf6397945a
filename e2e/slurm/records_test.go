//go:build linux

package slurm

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/conformance"
)

// console is `allot serve` on a rig, as ann reaches it through the API.
type console struct {
	*rig
	server *allottest.Server
	token  string
}

// record is what the tests read of the API's jobs.
type record struct {
	Key, Name, Reason string
	Outcome           domain.Outcome
	Requests          domain.Amounts
	Evictions         int
	Nodes             []struct{ Node string }
	Timeline          []struct{ Kind, Text string }
	Current           *struct {
		State    domain.JobState
		Priority string
	}
}

func TestJobRecords(t *testing.T) {
	const password = "a long enough password"
	c := &console{rig: newJobRig(t), server: allottest.New(t)}
	admin, err := c.server.Admin(t.Context())
	require.NoError(t, err)
	require.NoError(t, admin.Post(t.Context(), "/users", url.Values{"username": {"ann"}, "password": {password}, "role": {"user"}}))
	require.NoError(t, admin.AddClusterByCommand(t.Context(), "lab", "--slurm-conf", c.conf))
	eventually(t, func(collect *assert.CollectT) {
		_, err := admin.Get(t.Context(), "/clusters/lab/nodes/gpu-1")
		assert.NoError(collect, err)
	})
	require.NoError(t, admin.Post(t.Context(), "/clusters/lab/queues", url.Values{
		"name": {"a"}, "cpu": {"100"}, "memory": {"100"}, "gpu_mode": {"unlimited"}, "users": {"ann"},
	}))
	require.NoError(t, admin.Post(t.Context(), "/clusters/lab/enforcement", url.Values{"enforce": {"on"}}))
	eventually(t, func(collect *assert.CollectT) {
		places, _ := placesOf(t.Context(), "a")
		assert.NotEmpty(collect, places)
	})
	var token struct{ Secret string }
	request := c.request(t.Context(), t, "/tokens", `{"name": "test", "days": 1}`)
	request.SetBasicAuth("ann", password)
	decode(t, request, &token)
	c.token = token.Secret

	t.Run("short jobs", c.testShortJobs)
	t.Run("hold, release, priority and stop", c.testActions)
	t.Run("logs", c.testLogs)
	t.Run("a preemption, and jobs that end while Allot is down", c.testDowntime)

	var gone struct{ Items []record }
	c.call(t, "/job-records?outcome=gone", "", &gone)
	assert.Empty(t, gone.Items)
}

// request is a POST if it has a body.
func (c *console) request(ctx context.Context, t require.TestingT, path, body string) *http.Request {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, c.server.URL+"/api/v1"+path, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	return request
}

func send(t require.TestingT, request *http.Request) (status int, text string) {
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(body)
}

func decode(t require.TestingT, request *http.Request, into any) {
	status, text := send(t, request)
	require.Less(t, status, 300, text)
	require.NoError(t, json.Unmarshal([]byte(text), into))
}

func (c *console) call(t require.TestingT, path, body string, into any) {
	decode(t, c.request(context.Background(), t, "/clusters/lab"+path, body), into)
}

// listed returns the address of a job that has not ended.
func (c *console) listed(t *testing.T, name string) (path string) {
	t.Helper()
	eventually(t, func(collect *assert.CollectT) {
		var jobs struct{ Items []record }
		c.call(collect, "/jobs", "", &jobs)
		named := domain.Keep(jobs.Items, func(job record) bool { return job.Name == name })
		require.Len(collect, named, 1)
		path = "/jobs/" + named[0].Key
	})
	return path
}

func (c *console) await(t *testing.T, path string, holds func(record) bool) {
	t.Helper()
	eventually(t, func(collect *assert.CollectT) {
		var job record
		c.call(collect, path, "", &job)
		assert.True(collect, holds(job), "%+v, now %+v", job, job.Current)
	})
}

func runs(job record) bool {
	return job.Current != nil && job.Current.State == domain.JobRunning
}

// ended waits for the only record of a name.
func (c *console) ended(t *testing.T, name string, outcome domain.Outcome) (job record) {
	t.Helper()
	eventually(t, func(collect *assert.CollectT) {
		var records struct{ Items []record }
		c.call(collect, "/job-records?queue=a&user=ann&q="+url.QueryEscape(name), "", &records)
		require.Len(collect, records.Items, 1)
		require.Equal(collect, outcome, records.Items[0].Outcome)
		c.call(collect, "/jobs/"+records.Items[0].Key, "", &job)
	})
	return job
}

func story(job record) string {
	var lines []string
	for _, entry := range job.Timeline {
		lines = append(lines, entry.Kind+": "+entry.Text)
	}
	return strings.Join(lines, "\n")
}

// restart lifts the two minutes for which Slurm keeps a requeued job from starting.
func (c *console) restart(t *testing.T, id string) {
	c.awaitState(t, id, "PENDING BeginTime")
	c.must("scontrol", "update", "JobId="+id, "StartTime=now+2")
}

func (c *console) testShortJobs(t *testing.T) {
	c.batch(t, "quick", "true", "--gres=gpu:2")
	c.batch(t, "broken", "exit 3")
	c.batch(t, "sweep", "test $SLURM_ARRAY_TASK_ID != 2", "--array=1-3%1")

	quick := c.ended(t, "quick", domain.Succeeded)
	require.Len(t, quick.Nodes, 1)
	assert.Regexp(t, "^gpu-[12]$", quick.Nodes[0].Node)
	assert.EqualValues(t, 2, quick.Requests[domain.GPU])
	assert.Equal(t, "It ended with exit code 3.", c.ended(t, "broken", domain.Failed).Reason)
	c.await(t, "/jobs/"+c.ended(t, "sweep", domain.Failed).Key, func(job record) bool {
		return strings.HasPrefix(job.Reason, "1 of its 3 parts") && strings.HasSuffix(job.Reason, "_2: It ended with exit code 1.")
	})
}

func (c *console) testActions(t *testing.T) {
	id := c.batch(t, "steered", lasting(), "--gres=gpu:8", "--nodelist=gpu-1")
	path := c.listed(t, "steered")
	c.await(t, path, runs)

	older := c.batch(t, "older", lasting(), "--gres=gpu:8", "--nodelist=gpu-1")
	newer := c.batch(t, "newer", lasting(), "--gres=gpu:8", "--nodelist=gpu-1")
	newerPath := c.listed(t, "newer")
	for _, priority := range []string{"urgent", "normal", "low", "urgent"} {
		c.call(t, newerPath+"/priority", `{"priority": "`+priority+`"}`, new(any))
		c.await(t, newerPath, func(job record) bool { return job.Current.Priority == priority })
	}

	c.call(t, path+"/hold", "{}", new(any))
	c.awaitState(t, id, "PENDING JobHeldUser")
	c.awaitState(t, newer, "RUNNING")
	c.awaitState(t, older, "PENDING")
	c.must("scancel", older, newer)
	c.await(t, path, func(job record) bool { return job.Current != nil && strings.Contains(story(job), "and held") })

	c.call(t, path+"/release", "{}", new(any))
	c.restart(t, id)
	c.await(t, path, runs)
	c.call(t, path+"/stop", "{}", new(any))
	c.awaitState(t, id, "CANCELLED")
	job := c.ended(t, "steered", domain.Stopped)
	assert.Equal(t, 2, strings.Count(story(job), "started: "), story(job))
	assert.Contains(t, c.ended(t, "older", domain.Stopped).Reason, "cancelled by root")
}

func (c *console) testLogs(t *testing.T) {
	id := c.batch(t, "talker", "echo one; echo two; until test -e go-on || ! test -e .; do sleep 0.2; done; echo three")
	path := "/clusters/lab" + c.listed(t, "talker") + "/log"
	eventually(t, func(collect *assert.CollectT) {
		_, text := send(collect, c.request(t.Context(), collect, path, ""))
		assert.Equal(collect, "one\ntwo\n", text)
	})
	ctx, cancel := context.WithTimeout(t.Context(), conformance.Timeout)
	defer cancel()
	response, err := http.DefaultClient.Do(c.request(ctx, t, path+"?follow=true&tail=1", ""))
	require.NoError(t, err)
	defer response.Body.Close()
	log := bufio.NewReader(response.Body)
	line, err := log.ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, "two\n", line)
	c.write("home/go-on", 0o644)
	rest, err := io.ReadAll(log)
	require.NoError(t, err, "the log ends with the job")
	assert.Equal(t, "three\n", string(rest))
	c.awaitState(t, id, "COMPLETED")

	c.write("private", 0o600, "only for root")
	c.batch(t, "curious", "true", "--output="+c.path("private"))
	status, text := send(t, c.request(t.Context(), t, "/clusters/lab/jobs/"+c.ended(t, "curious", domain.Failed).Key+"/log", ""))
	assert.Equal(t, http.StatusNotFound, status)
	assert.Contains(t, text, "cannot read")
	assert.NotContains(t, text, "only for root")
}

func (c *console) testDowntime(t *testing.T) {
	id := c.batch(t, "victim", lasting(), "--gres=gpu:8", "--nodelist=gpu-1")
	ending := c.batch(t, "ending", lasting(), "--nodelist=gpu-2")
	path := c.listed(t, "victim")
	c.await(t, path, runs)
	c.await(t, c.listed(t, "ending"), runs)

	c.server.Stop()
	c.must("sbatch", "--partition=top", "--nodelist=gpu-1", "--gres=gpu:8", "--mem=1", "--output=/dev/null", "--wrap=true")
	c.restart(t, id)
	c.must("scancel", "--batch", "--signal=USR1", ending)
	c.awaitState(t, c.batch(t, "unseen", "exit 7"), "FAILED")
	c.awaitState(t, ending, "FAILED")
	c.awaitState(t, id, "RUNNING")
	require.NoError(t, c.server.Restart(t.Context()))

	assert.Equal(t, "It ended with exit code 7.", c.ended(t, "unseen", domain.Failed).Reason)
	assert.Equal(t, "It was ended by signal 10.", c.ended(t, "ending", domain.Failed).Reason)
	c.await(t, path, func(job record) bool {
		return runs(job) && job.Evictions == 1 && strings.Contains(story(job), "Slurm preempted it")
	})
	c.call(t, path+"/stop", "{}", new(any))
	assert.Equal(t, 1, c.ended(t, "victim", domain.Stopped).Evictions)
}
