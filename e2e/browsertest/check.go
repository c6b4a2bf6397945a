package browsertest

import (
	_ "embed"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

//go:embed third_party/axe-core/axe.min.js
var axeScript string

// CheckAccessibility fails the test for each of axe-core's rules that the page
// breaks. It needs a browser with JavaScript.
func (b *Browser) CheckAccessibility() {
	b.t.Helper()
	if !ask[bool](b, "hasAxe") {
		_, err := run(b, chromedp.Evaluate[any](axeScript))
		require.NoError(b.t, err)
	}
	for _, violation := range ask[[]string](b, "violations") {
		b.t.Errorf("%s on the %s screen: %s", b.Address(), b.screen.Name, violation)
	}
}

// CheckWidth fails the test if the page or any part of it scrolls sideways, or if
// text is cut off, runs out of its box, or is squeezed until a short word breaks.
func (b *Browser) CheckWidth() {
	b.t.Helper()
	if excess := ask[int](b, "overflow"); excess > 0 {
		b.t.Errorf("%s is %d px too wide for the %s screen", b.Address(), excess, b.screen.Name)
	}
	for _, misfit := range ask[[]string](b, "misfits") {
		b.t.Errorf("%s on the %s screen: %s", b.Address(), b.screen.Name, misfit)
	}
}
