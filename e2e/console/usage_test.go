package console

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/browsertest"
)

func TestAnIdleGuaranteeIsGivenToAStarvedQueue(t *testing.T) {
	b := demoAdmin(t, browsertest.WithoutJavaScript)
	b.Open("/clusters/demo")
	b.Click("Usage")
	b.WaitForText("Demo data.")
	b.Click("7 days")
	b.WaitForText("16h unknown")
	b.Click("The figures of both charts")
	assert.Contains(t, b.Texts(".usage-figures td"), "Not sampled")

	b.Choose("Pool", "a100")
	b.Fill("From (UTC)", "last week")
	b.Click("Show")
	assert.Len(t, problems(b), 1)
	assert.Equal(t, "last week", b.Value("From (UTC)"))
	b.Fill("From (UTC)", "")
	b.Click("Show")
	b.WaitForText("GPU in pool a100")
	b.Click("GPU model")
	b.WaitForRow("GPU-hours", "NVIDIA-A100-SXM4-80GB")

	report := b.Address()
	for _, finding := range []string{"[data-finding='idle vision']", "[data-finding='starved speech']"} {
		b.Open(report)
		b.Click(b.Texts(finding + " .button")[0])
		b.Click("OK")
		b.WaitForText("Saved the allocation")
	}
	b.Open(report)
	assert.Empty(t, b.Texts("[data-finding='idle vision']"))
	assert.Contains(t, b.Texts("[data-finding='starved speech'] .button")[0], "Modify the allocation", "nothing is left to propose")
}

func TestASubUserReachesTheirOwnUsage(t *testing.T) {
	c := start(t, "--demo")
	c.post(t, "/users/student/password", url.Values{"password": {allottest.AdminPassword}})
	b := c.browseAs(t, "student", browsertest.WithJavaScript)
	b.Click("My queues")
	b.Click("Usage and waiting times of notebooks")
	b.WaitForText("Shared GPU of queue notebooks")
	b.Choose("Resource", "GPU")
	b.Choose("Queue", "vision")
	b.Choose("Use by", "Me")
	b.Click("Show")
	b.WaitForText("GPU of user student in queue vision")
	b.Click("In detail")
	assert.Equal(t, []string{"vision", "student"}, b.Texts("#hours tbody a"))
	assert.NotContains(t, b.Text(), "trainer")
	b.Click("The figures of both charts")
	checkEveryScreen(b)
}
