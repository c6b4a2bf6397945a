package main

import (
	"encoding/json"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/controlplane"
)

// checkTeam waits until the team's notebook, model server and pipeline show as running jobs of its queue.
func checkTeam(t *testing.T, server *allottest.Server) {
	t.Helper()
	admin, err := server.Admin(t.Context())
	require.NoError(t, err)
	type job struct{ Kind, User string }
	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		body, err := admin.Get(t.Context(), "/api/v1"+clusterPath+"/jobs?queue=nlp&state=running")
		require.NoError(c, err)
		var page struct{ Items []job }
		require.NoError(c, json.Unmarshal(body, &page))
		assert.ElementsMatch(c, []job{{"StatefulSet", "eva"}, {"Deployment", "eva"}, {"Workflow", "system:serviceaccount:team-nlp:pipelines"}}, page.Items)
	}, 3*time.Minute, time.Second)
}

// checkTour takes the manual's tour as far as a job of the new team that has ended, and has a log.
func checkTour(t *testing.T, server *allottest.Server, cp *controlplane.ControlPlane) {
	t.Helper()
	ctx := t.Context()
	admin, err := server.Admin(ctx)
	require.NoError(t, err)
	shows := func(path, text string) (body []byte) {
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			body, err = admin.Get(ctx, path)
			require.NoError(c, err)
			assert.Contains(c, string(body), text)
		}, 3*time.Minute, time.Second, path)
		return body
	}
	shows(clusterPath+"/uncovered-pods", "simulator-")
	assert.NotContains(t, string(shows(clusterPath, "no quota covers")), "will soon stop working")

	queue := url.Values{"name": {"robotics"}, "cpu": {"32"}, "memory": {"256"}, "gpu": {"8"}, "namespaces": {"robotics"}}
	require.NoError(t, admin.Post(ctx, clusterPath+"/queues", queue))
	shows("/api/v1"+clusterPath+"/queues/robotics", `"applied"`)
	_, err = cp.Kubectl(ctx, nil, "--namespace", "robotics", "create", "job", "train", "--image", "busybox", "--", "sleep", "1")
	require.NoError(t, err)
	var ended struct{ Items []struct{ Key string } }
	require.NoError(t, json.Unmarshal(shows("/api/v1"+clusterPath+"/job-records?queue=robotics", `"succeeded"`), &ended))
	shows(clusterPath+"/jobs/"+ended.Items[0].Key+"/log", "line 1")
}
