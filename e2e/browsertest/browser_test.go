package browsertest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/browsertest"
)

// serve answers every request with a page around body, under a policy that forbids inline styles.
func serve(t *testing.T, body string) string { return serveUnder(t, "style-src 'none'", body) }

func serveUnder(t *testing.T, policy, body string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		fmt.Fprintf(w, `<!DOCTYPE html><html lang="en"><title>Test</title><main><h1>Test</h1>%s</main>`, body)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestFillsInAForm(t *testing.T) {
	url := serve(t, `<form>
		<label>Name <input name="name" value="old"></label>
		<select name="unit" aria-label="Unit"><option>Gi<option>Mi</select>
		<fieldset><legend>Mode</legend><label><input type="radio" name="mode" value="limit">Limit</label></fieldset>
		<label><input type="checkbox" name="member">Member</label>
		<label>File <input type="file" name="file"></label>
		<button>OK</button>
	</form><script>document.write("Scripts run.")</script>`)
	file := filepath.Join(t.TempDir(), "nodes.json")
	require.NoError(t, os.WriteFile(file, nil, 0o600))

	for _, scripting := range []browsertest.Scripting{browsertest.WithJavaScript, browsertest.WithoutJavaScript} {
		b := browsertest.New(t, url, scripting)
		b.Open("/")
		b.Fill("Name", "new")
		b.Choose("Unit", "Mi")
		b.Choose("Mode", "Limit")
		b.Tick("Member")
		b.Upload("File", file)
		b.Click("OK")
		assert.Equal(t, "/?name=new&unit=Mi&mode=limit&member=on&file=nodes.json", b.Address())
		assert.Equal(t, bool(scripting), strings.Contains(b.Text(), "Scripts run."))
	}
}

// complaints takes the errors of a test that is meant to have some.
type complaints struct {
	testing.TB
	mu   sync.Mutex
	text string
}

func (c *complaints) Errorf(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.text += fmt.Sprintf(format+"\n", args...)
}

func TestNoticesFaults(t *testing.T) {
	url := serve(t, `<input size="200"><p style="color: red">Red</p><script>throw new Error("broken")</script>`)
	var got complaints
	t.Run("on a faulty page", func(t *testing.T) {
		got.TB = t
		b := browsertest.New(&got, url, browsertest.WithJavaScript)
		b.Open("/")
		b.Use(browsertest.Phone)
		b.CheckAccessibility()
		b.CheckWidth()
	})
	for _, want := range []string{"Content Security Policy", "Error: broken", "Form elements must have labels", "too wide for the phone"} {
		assert.Contains(t, got.text, want)
	}
}

func TestNoticesWhatDoesNotFit(t *testing.T) {
	url := serveUnder(t, "style-src 'unsafe-inline'", `<style>p { width: 40px; white-space: nowrap }</style>
		<p id="scroller" style="overflow: auto">Far too many words</p>
		<p id="ellipsis" style="overflow: hidden; text-overflow: ellipsis">Far too many words</p>
		<p id="low" style="overflow: hidden; white-space: normal; height: 1em">Far too many words</p>
		<p id="spill">Far too many words</p>
		<p id="squeezed" style="white-space: normal; overflow-wrap: anywhere">Guarantee</p>`)
	sound := serveUnder(t, "style-src 'unsafe-inline'", `<p style="width: 90px; overflow-wrap: anywhere">A `+strings.Repeat("long", 15)+` name</p>
		<p style="width: 1px; overflow: hidden; clip-path: inset(50%)">For screen readers</p>`)
	got := complaints{TB: t}
	b := browsertest.New(&got, "", browsertest.WithJavaScript)
	b.Open(sound)
	b.CheckWidth()
	require.Empty(t, got.text)

	b.Open(url)
	b.CheckWidth()
	for _, want := range []string{
		"#scroller scrolls sideways", "#ellipsis is cut off", "#low is cut off", "#spill runs out of its box", `#squeezed breaks the word "Guarantee"`,
	} {
		assert.Contains(t, got.text, want)
	}
}
