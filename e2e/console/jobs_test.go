package console

import (
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/browsertest"
)

// The demo's queue data-prep is held, so its jobs stay until the test opens it.
func TestASubUserFollowsAndControlsTheirJobs(t *testing.T) {
	bothWays(t, func(t *testing.T, scripting browsertest.Scripting) {
		c := startAsGiven(t, "--demo")
		c.post(t, "/clusters/demo/queues/data-prep", url.Values{"users": {"student"}})
		b := c.browseAsDemoUser(t, "student", scripting)
		require.Equal(t, "/my/jobs", b.Address())
		until := func(text string) {
			t.Helper()
			require.Eventually(t, func() bool {
				b.Reload()
				return len(b.Texts(text)) > 0
			}, time.Minute, time.Second, text)
		}

		b.Open("/clusters/demo/jobs?queue=data-prep")
		until("tr[data-job] + tr[data-job]")
		names := b.Texts("tr[data-job] th a")
		b.Click(names[0])
		b.Click("Stop")
		b.Fill("Reason", "wrong <b>data</b>")
		b.Click("Stop")
		until("[data-outcome=stopped]")
		assert.Contains(t, b.Text(), "student stopped it. Their reason: wrong <b>data</b>")

		b.Click("My jobs")
		b.Click(names[1])
		b.Click("Hold")
		b.Click("Hold")
		until(".standing [data-wait=paused]")
		b.Click("Release")
		b.Click("Release")
		until(".standing [data-wait=held]")
		b.Click("Change priority")
		b.Tick("Urgent")
		if scripting == browsertest.WithJavaScript {
			b.Screenshot("job-priority")
			checkEveryScreen(b)
		}
		b.Click("Change priority")
		b.WaitForText("student gave it urgent priority")

		if scripting == browsertest.WithJavaScript {
			b.WaitForText("no log until it has started")
			c.post(t, "/clusters/demo/queues/data-prep", url.Values{"state": {"open"}})
			b.WaitForText("It started on")
			b.WaitForText("[simulated] step 50")
			b.Screenshot("job")
			checkEveryScreen(b)
			b.Use(browsertest.Phone)
			b.Screenshot("job-phone")
			b.Use(browsertest.Light)
		}
		b.Click("My jobs")
		b.Screenshot("my-jobs")
		b.Click("Job history of demo")
		b.Choose("Outcome", "stopped")
		b.Click("Search")
		b.WaitForText("That was at the request of student")
		assert.Contains(t, b.Texts("[data-ended-job] th a"), names[0])
	})
}
