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

const a100 = "/clusters/demo/pools/a100"

func TestDivideAPool(t *testing.T) {
	bothWays(t, func(t *testing.T, scripting browsertest.Scripting) {
		b := demoAdmin(t, scripting)
		b.Open(a100)
		b.Screenshot("distribution")
		b.Click("Divide this pool")
		b.Screenshot("divide")
	})
}

var _, _, _, _, _, _, _ = fmt.Sprint, url.Parse, strings.Repeat, kb.Tab, assert.Equal, require.Equal, allottest.AdminName
