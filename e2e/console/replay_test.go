package console

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/browsertest"
)

func TestTheDemosPastIsReplayed(t *testing.T) {
	c := console{Server: allottest.New(t, "--demo")}
	b := c.browseAs(t, allottest.AdminName, browsertest.WithJavaScript)
	b.Open("/clusters/demo/queues/vision/edit")
	b.Fill("Max applications", "2")
	b.Click("Preview")
	b.WaitForText("Replay past jobs")
	b.Screenshot("replay-preview")
	var link string
	for _, address := range b.Links() {
		if strings.Contains(address, "/replays?proposal=") {
			link = address
		}
	}
	require.NotEmpty(t, link)

	b.Open(link)
	checkEveryScreen(b)
	b.Screenshot("replay-form")
	b.Click("Start the replay")
	b.WaitForText("How close the model came")
	b.WaitForText("are made up")
	checkEveryScreen(b)
	b.Screenshot("replay-answer")
	b.Use(browsertest.Phone)
	b.Screenshot("replay-answer-phone")

	b = c.browseAs(t, allottest.AdminName, browsertest.WithoutJavaScript)
	b.Open("/clusters/demo/pools/a100")
	b.Click("Suggest a plan")
	b.Click("Start the replay")
	b.Screenshot("replay-progress")
	b.Open(b.Address() + "?watch")
	b.WaitForText("Worst p95 wait")
	b.Screenshot("replay-suggestion")
}
