package console

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/browsertest"
)

// In the demo, research has 48 GPUs here, of which vision has 24 and speech 8. Product and its queue ranking have 24.
const (
	a100Policy   = "/clusters/demo/pools/a100"
	a100Division = a100Policy + "/divide"
)

func TestMoveGPUsBetweenTenants(t *testing.T) {
	bothWays(t, func(t *testing.T, scripting browsertest.Scripting) {
		b := demoAdmin(t, scripting)
		b.Open(a100Policy)
		b.Screenshot("distribution")
		b.Click("Divide this pool")
		b.Click("Memory")
		b.Fill("Maximum memory of queue speech", "900")
		b.Click("GPU")
		b.Fill("GPU to move", "16")
		b.Choose("From", "queue ranking")
		b.Choose("To", "queue vision")
		b.Click("Move")
		assert.Equal(t, "64", b.Value("Minimum GPU of tenant research"))
		b.Screenshot("divide")
		b.Click("Preview")
		b.WaitForText("What would change")
		b.Click("OK")

		require.Equal(t, a100Policy, b.Address(), problems(b))
		assert.Contains(t, b.Texts("[data-holder='queue/vision'] [data-label=Minimum]")[0], "40 (62.5%)")
		assert.Contains(t, b.Texts("[data-holder='tenant/product'] [data-label=Minimum]")[0], "8 (")
		b.Click("Memory")
		assert.Contains(t, b.Texts("[data-holder='queue/speech'] [data-label=Maximum]")[0], "900 (")
	})
}

func TestATenantAdminDividesByKeyboardAndSeesSumsAsTheyType(t *testing.T) {
	c := start(t, "--demo")
	c.post(t, "/users/research-lead/password", url.Values{"password": {password}})
	b := c.browseAs(t, "research-lead", browsertest.WithJavaScript)
	b.Open(a100Division)
	assert.NotRegexp(t, "product|ranking", b.Text())
	b.Click("Preview")

	b.Fill("Minimum GPU of queue speech", "12")
	b.WaitForText("52 of 48 GPUs in minimums, 4 too many · 1 field changed · 1 problem")
	b.WaitForText("Minimum GPU can be at most 8")
	b.WaitForNoText("What would change")
	b.Screenshot("divide-typing")
	b.Press(strings.Repeat(kb.Tab, 4))
	require.Equal(t, "Minimum GPU of queue vision", b.Focused())
	b.Press("20")
	b.WaitForText("48 of 48 GPUs in minimums, 0 unclaimed · 2 fields changed")
	b.WaitForNoText("can be at most")
	assert.Equal(t, "Minimum GPU of queue vision", b.Focused())
	b.Submit()

	require.Equal(t, a100Policy, b.Address(), problems(b))
	assert.Contains(t, b.Texts("[data-holder='queue/speech'] [data-label=Minimum]")[0], "12 (25%)")
}

func TestTwelveTeamsWithLongNamesFitEveryScreen(t *testing.T) {
	c := start(t, "--demo")
	long := func(kind string, i int) string {
		return fmt.Sprintf("%.60s-%02d", kind+strings.Repeat("multimodalfoundation", 3), i)
	}
	for i := range 12 {
		if i%4 == 0 {
			c.post(t, "/clusters/demo/tenants", url.Values{"name": {long("org", i/4)}, "pool": {"a100"}})
		}
		c.post(t, "/clusters/demo/queues", url.Values{
			"name": {long("team", i)}, "tenant": {long("org", i/4)}, "pool": {"a100"}, "cpu": {"2000"}, "memory": {"20000"}, "gpu": {"64"},
		})
	}
	b := c.browseAs(t, allottest.AdminName, browsertest.WithJavaScript)
	look := func(name string) {
		for _, screen := range []browsertest.Screen{browsertest.Phone, browsertest.DarkPhone, browsertest.Dark, browsertest.Light} {
			b.Use(screen)
			b.CheckAccessibility()
			b.CheckWidth()
			b.Screenshot(name + "-" + screen.Name)
		}
	}
	b.Open(a100Division)
	b.Click("By last month's use")
	b.WaitForText("by the use in")
	b.Click("Divide evenly")
	b.WaitForText(", 0 unclaimed")
	b.Click("Preview")
	look("divide-twelve")
	b.Click("OK")
	look("distribution-twelve")
	b.Click("Memory")
	look("distribution-memory")
}
