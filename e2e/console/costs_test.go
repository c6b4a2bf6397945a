package console

import (
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/browsertest"
)

func TestAPriceDatedIntoAClosedMonthLeavesItsStatement(t *testing.T) {
	c := startAsGiven(t, "--demo")
	b := c.browseAs(t, allottest.AdminName, browsertest.WithoutJavaScript)
	b.Open("/clusters/demo/usage")
	b.Click("Monthly statement")
	b.WaitForText("Simulated.")
	b.Choose("Month", time.Now().UTC().AddDate(0, 0, -34).Format("January 2006")) // it has jobs, and has closed
	b.Click("Show")
	b.WaitForText("will not change")
	closed, total := b.Address(), b.Texts("tr.total .num")
	require.Len(t, total, 6)
	b.Screenshot("statement")
	for _, by := range []string{"Tenant", "User"} {
		b.Click(by)
		assert.Equal(t, total, b.Texts("tr.total .num"), by)
	}

	b.Click("Tenant")
	b.Screenshot("statement-by-tenant")
	b.Click("Prices and time zone")
	b.Screenshot("prices")
	b.Click("Add prices")
	b.Fill("From", "2020-01-01")
	b.Fill("NVIDIA-L40S", "4,10")
	b.Click("OK")
	assert.Len(t, problems(b), 1)
	b.Fill("NVIDIA-L40S", "4.10")
	b.Click("Preview")
	b.WaitForText("dated into a closed month")
	b.Screenshot("prices-preview")
	b.Click("OK")
	b.WaitForText("Set the prices from 1 Jan 2020")
	b.Click("Change time zone")
	b.Fill("Time zone", "Asia/Kathmandu")
	b.Click("OK")
	b.WaitForText("follow Asia/Kathmandu")
	b.Open(closed)
	assert.Equal(t, total, b.Texts("tr.total .num"))

	c.post(t, "/users/student/password", url.Values{"password": {allottest.AdminPassword}})
	own := c.browseAs(t, "student", browsertest.WithJavaScript)
	own.Open(closed)
	own.Click("In detail")
	own.WaitForText("Your cost")
	assert.NotContains(t, own.Text(), "trainer")
	checkEveryScreen(own)
}
