package yarnlive

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/hadoop"
)

func (s *site) testConsole(t *testing.T) {
	const lab, api = "/clusters/lab", "/api/v1/clusters/lab"
	admin, err := allottest.New(t).Admin(t.Context())
	require.NoError(t, err)
	awaitText := func(path string, texts ...string) {
		t.Helper()
		eventually(t, func(c *assert.CollectT) {
			page, err := admin.Get(t.Context(), path)
			require.NoError(c, err)
			for _, text := range texts {
				assert.Contains(c, string(page), text)
			}
		})
	}
	id := s.start(t, job("ann", "root.legacy", 2), 2)
	require.NoError(t, admin.PostMultipart(t.Context(), "/clusters", url.Values{
		"name": {"lab"}, "scheduler": {"yarn"}, "scheduler_url": {s.URL + "/cluster"}, "scheduler_user": {hadoop.Admin},
	}))
	awaitText(api+"/nodes", `"gpu-1"`)

	require.NoError(t, admin.Post(t.Context(), lab+"/enforcement", url.Values{"enforce": {"on"}}))
	awaitText(api+"/enforcement", `"deletes":[{"kind":"queue","name":"legacy"}]`)
	assert.Equal(t, ownConfiguration, s.configuration(t), "nothing is written before an admin has chosen")
	_, err = admin.PostJSON(t.Context(), api+"/adopt?create_users=true", "")
	require.NoError(t, err)
	awaitText(api+"/enforcement", `"applied":1`)
	awaitText(api+"/jobs", id, `"running"`)

	s.edit(t, ofQueue("update", "root.legacy", entry("acl_submit_applications", "*")))
	awaitText(lab+"/enforcement", "Drift repaired", "acl_submit_applications was changed")
	s.refuses(t, job("bob", "root.legacy", 1), "does not have permission")

	page, err := admin.Page(t.Context(), lab+"/jobs")
	require.NoError(t, err)
	jobPage, _ := page.Find(`main a[href^="` + lab + `/jobs/"]`).Attr("href")
	awaitText(jobPage, "gpu-1")
	s.awaitRunning(t, id, 2)
	require.NoError(t, admin.Post(t.Context(), jobPage+"/stop", url.Values{"reason": {"It is a test."}}))
	s.awaitRunning(t, id, 0)
	awaitText(api+"/job-records", id, `"stopped"`)
	awaitText(lab+"/jobs.csv", "legacy")

	require.NoError(t, admin.Post(t.Context(), lab+"/withdraw", nil))
	assert.Equal(t, ownConfiguration, s.configuration(t))
}
