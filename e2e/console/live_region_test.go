package console

import (
	"net/url"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/browsertest"
)

func TestLiveRegionRefreshesByItself(t *testing.T) {
	c := start(t, "--demo")
	resetPassword := func() { c.post(t, "/users/student/password", url.Values{"password": {password}}) }
	resetPassword()
	b := c.browseAs(t, "student", browsertest.WithJavaScript)
	b.Click("My queues")
	b.Click("Submit a job to vision")

	c.post(t, "/clusters/demo/queues/vision", url.Values{"remarks": {"Changed elsewhere"}})
	b.WaitForText("Changed elsewhere")
	assert.Contains(t, b.Text(), "kind: Job", "what the reader opened stays open")

	for presses := 0; b.Focused() != "Submit a job to vision"; presses++ {
		require.Less(t, presses, 60)
		b.Press(kb.Tab)
	}
	b.WaitForText("Updates are paused")
	b.Screenshot("live-paused")
	b.Click("Copy")
	b.WaitForNoText("Updates are paused")

	resetPassword() // which ends the session
	b.WaitForText("Sign in")
	assert.NotContains(t, b.Text(), "vision")
}
