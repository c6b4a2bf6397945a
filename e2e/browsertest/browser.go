// Package browsertest drives Chromium the way a person uses the console: it
// finds fields by their labels and buttons by their words, and works them with
// the mouse and the keyboard.
//
// Every step waits until it can be taken, and ends the test if it never can.
// An error in the browser's console, such as a violation of the content
// security policy, fails the test too.
package browsertest

import (
	"cmp"
	"context"
	"flag"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// timeout is generous by default, because tests share small machines with compilers.
var timeout = flag.Duration("timeout", 90*time.Second, "how long a step in the browser may take")

const pollInterval = 25 * time.Millisecond

// Browser is one tab of a Chromium with a profile of its own.
type Browser struct {
	t      testing.TB
	ctx    context.Context
	base   string
	screen Screen
	// impatient makes it send every form twice.
	impatient bool
}

// Scripting says whether pages may run JavaScript.
type Scripting bool

// The two ways in which every form has to work.
const (
	WithJavaScript    Scripting = true
	WithoutJavaScript Scripting = false
)

// Screen is what pages are shown on.
type Screen struct {
	Name          string
	Width, Height int64
	// Scheme is the value of the media feature prefers-color-scheme.
	Scheme string
}

// The screens that the console is made for.
var (
	Light = Screen{Name: "light", Width: 1280, Height: 900, Scheme: "light"}
	Dark  = Screen{Name: "dark", Width: 1280, Height: 900, Scheme: "dark"}
	Phone = Screen{Name: "phone", Width: 360, Height: 740, Scheme: "light"}

	DarkPhone = Screen{Name: "dark-phone", Width: 360, Height: 740, Scheme: "dark"}
)

// New starts a browser for the console at baseURL, on the Light screen. It ends
// with the test, leaving a screenshot if the test has failed. The program is
// the one that ALLOT_TEST_CHROMIUM names, or chromium on PATH.
func New(t testing.TB, baseURL string, scripting Scripting) *Browser {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("ALLOT_TEST_CHROMIUM"), "chromium"))
	require.NoError(t, err, "install Chromium, or name it in ALLOT_TEST_CHROMIUM")

	// The browser outlasts the test's context, for the last screenshot.
	ctx, release := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program),
		chromedp.StartTimeout(*timeout),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium's sandbox refuses root
	)...)
	t.Cleanup(release)
	ctx, closeTab := chromedp.NewContext(ctx)
	require.NoError(t, chromedp.Do(ctx), "start %s", program)

	b := &Browser{t: t, ctx: ctx, base: baseURL}
	var watcher sync.WaitGroup
	messages := chromedp.Console(ctx)
	watcher.Go(func() {
		for message, err := range messages {
			if err == nil && isFault(message) {
				t.Errorf("The browser's console says: %s (%s)", message, message.URL)
			}
		}
	})
	t.Cleanup(func() {
		defer watcher.Wait()
		defer closeTab()
		if t.Failed() {
			t.Logf("The last page is in %s", b.Screenshot("failed-"+t.Name()))
		}
	})

	b.do(
		command(emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !bool(scripting)}),
		command(emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}),
	)
	b.Use(Light)
	return b
}

// isFault lets a refused or unavailable page pass: Chromium logs it as an error, but
// it is an answer that tests ask for and read with Status.
func isFault(m chromedp.ConsoleMessage) bool {
	refused := strings.Contains(m.Text, "status of 4") || strings.Contains(m.Text, "status of 503")
	refusal := m.Source == "network" && refused && !strings.Contains(m.URL, "/static/")
	htmxEcho := strings.Contains(m.String(), "Response Status Error Code 503 ")
	return m.IsException() || m.Type == chromedp.ConsoleError && !refusal && !htmxEcho
}

// Use moves to another screen, and keeps the page.
func (b *Browser) Use(screen Screen) {
	b.t.Helper()
	b.screen = screen
	b.do(
		chromedp.EmulateViewport(screen.Width, screen.Height),
		command(emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.Scheme}},
		}),
	)
}
