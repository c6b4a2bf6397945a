package console

import (
	"testing"

	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/browsertest"
)

func TestRecentUseAndMaxRunTime(t *testing.T) {
	b := startAsGiven(t, "--demo").browseAs(t, allottest.AdminName, browsertest.WithJavaScript)
	show := func(text, picture string) {
		b.WaitForText(text)
		checkEveryScreen(b)
		b.Screenshot(picture)
	}
	b.Open("/clusters/demo/pools/a100/edit")
	b.Fill("Half-life", "a week")
	b.Click("OK")
	show("Half-life must be whole days", "half-life")
	b.Fill("Half-life", "7d")
	b.Click("OK")
	b.Open("/clusters/demo/pools/a100")
	show("counts half after 7 days", "recent-use")

	b.Open("/clusters/demo/queues/speech/edit")
	b.Fill("Max run time", "36h")
	b.Click("Preview")
	show("The max run time of 1 day 12 hours does not stop", "max-run-time")
	b.Click("OK")
	show("Max run time 1 day 12 hours", "queue-over-time")
}
