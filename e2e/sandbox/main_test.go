package main

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/controlplane"
)

func TestJobsRunOnTheirPoolsNodesAndFinish(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var dir string
	err := run(ctx, func(server *allottest.Server, cp *controlplane.ControlPlane) {
		defer interrupt()
		dir = cp.Dir
		user, err := server.SignIn(ctx, "ann", allottest.AdminPassword)
		require.NoError(t, err)
		assert.EventuallyWithT(t, func(c *assert.CollectT) {
			finished, err := cp.Kubectl(ctx, nil, "get", "jobs", "-A", "--field-selector", "status.successful=1", "-o", "name")
			require.NoError(c, err)
			assert.Contains(c, finished, "job.batch/")

			page, err := user.Page(ctx, clusterPath+"/jobs?queue=vision")
			require.NoError(c, err)
			assert.Positive(c, page.Find("tr[data-job]").Length())
		}, 3*time.Minute, time.Second)
		checkUsageOfAnn(t, user)
		checkTeam(t, server)
		checkTour(t, server, cp)

		placed, err := cp.Kubectl(ctx, nil, "get", "pods", "-A", "--field-selector", "spec.nodeName!=", "-o",
			`jsonpath={range .items[*]}{.metadata.name} {.spec.nodeName}{"\n"}{end}`)
		require.NoError(t, err)
		assert.Contains(t, placed, "notebook-")
		for line := range strings.Lines(placed) {
			assert.Equal(t, strings.HasPrefix(line, "notebook-"), strings.Contains(line, " t4-1"), line)
		}
	})
	require.NoError(t, err)
	_, err = os.Stat(dir)
	assert.ErrorIs(t, err, os.ErrNotExist)
}
