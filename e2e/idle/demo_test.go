package idle

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/browsertest"
)

func TestTheDemoHasSimulatedWaste(t *testing.T) {
	t.Parallel()
	server := allottest.New(t, "--demo")
	r := &rig{t: t}
	var err error
	r.admin, err = server.Admin(t.Context())
	require.NoError(t, err)
	r.eventually(func(c *assert.CollectT) {
		page, err := r.admin.Page(t.Context(), "/clusters/demo/idle-cards")
		require.NoError(c, err)
		assert.Positive(c, page.Find("[data-idle-job]").Length(), "jobs that are idle now")
	})

	b := browsertest.New(t, server.URL, browsertest.WithoutJavaScript)
	b.SignIn(allottest.AdminName, allottest.AdminPassword)
	b.Open("/clusters/demo/idle-cards")
	b.Choose("Rank", "Queues")
	b.Choose("Period", "Last 30 days")
	b.Click("Show")
	b.WaitForText("Waste by queue")
	assert.Greater(t, len(b.Texts("[data-waste]")), 5)
	assert.NotEmpty(t, b.Texts("[data-simulated]"))
	b.Screenshot("idle-demo")
}
