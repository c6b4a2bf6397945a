package console

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/browsertest"
)

func TestTheDemoLivesAndObeysItsForms(t *testing.T) {
	began := time.Now()
	c := console{Server: allottest.New(t, "--demo")}
	ready := time.Since(began)
	var err error
	c.script, err = c.Admin(t.Context())
	require.NoError(t, err)

	// The made-up past has evictions too, so only one since the start counts.
	var evicted string
	require.EventuallyWithT(t, func(e *assert.CollectT) {
		page, err := c.script.Page(t.Context(), "/clusters/demo/jobs?state=waiting")
		require.NoError(e, err)
		for _, link := range page.Find("tr[data-job] a[href*='/jobs/']").EachIter() {
			path := link.AttrOr("href", "")
			var job struct {
				Timeline []struct {
					At   time.Time
					Kind string
				}
			}
			body, err := c.script.Get(t.Context(), "/api/v1"+path)
			require.NoError(e, err)
			require.NoError(e, json.Unmarshal(body, &job))
			for _, entry := range job.Timeline {
				if entry.Kind == "evicted" && entry.At.After(began.Add(ready)) {
					evicted = path
					t.Logf("Ready after %v, and the first eviction after %v.", ready, entry.At.Sub(began))
					return
				}
			}
		}
		e.Errorf("no job has been evicted yet")
	}, 2*time.Minute, time.Second)

	b := c.browseAs(t, allottest.AdminName, browsertest.WithJavaScript)
	b.Open(evicted)
	b.WaitForText("are made up")
	b.Screenshot("demo-evicted-job")
	for _, page := range []string{"", "/jobs", "/heat-map"} {
		b.Open("/clusters/demo" + page)
		b.WaitForText("are made up")
		b.Screenshot("demo" + strings.ReplaceAll(page, "/", "-"))
	}

	b.Open("/clusters/demo/jobs?queue=data-prep")
	b.WaitForText("The queue is held")
	c.post(t, "/clusters/demo/queues/data-prep", url.Values{"state": {"open"}})
	b.WaitForText("In pool default")
	b.WaitForNoText("The queue is held")
	checkEveryScreen(b)
	b.Use(browsertest.Phone)
	b.Screenshot("demo-phone")
}
