package browsertest

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/repo"
)

// WaitForText waits until the page shows the text. Any run of white space counts as one space.
func (b *Browser) WaitForText(text string) {
	b.t.Helper()
	b.await("hasText", text)
}

// WaitForNoText waits until the page does not show the text.
func (b *Browser) WaitForNoText(text string) {
	b.t.Helper()
	b.await("lacksText", text)
}

// WaitForRow waits until the table with this label has a row that starts with these cells.
func (b *Browser) WaitForRow(table string, cells ...string) {
	b.t.Helper()
	b.await("hasRow", append([]string{table}, cells...)...)
}

// Text returns all that the page shows.
func (b *Browser) Text() string {
	b.t.Helper()
	return ask[string](b, "text")
}

// Texts returns the text of each visible element that a CSS selector matches.
func (b *Browser) Texts(selector string) []string {
	b.t.Helper()
	return ask[[]string](b, "texts", selector)
}

// Value returns what a field holds.
func (b *Browser) Value(label string) string {
	b.t.Helper()
	return ask[string](b, "value", label)
}

// Chosen returns what is chosen in a list, or in a group of radio buttons or checkboxes.
func (b *Browser) Chosen(label string) []string {
	b.t.Helper()
	return ask[[]string](b, "chosen", label)
}

// Enabled reports whether a field can be used.
func (b *Browser) Enabled(label string) bool {
	b.t.Helper()
	return ask[bool](b, "isEnabled", label)
}

// Focused returns the label or the words of the element that has the focus.
func (b *Browser) Focused() string {
	b.t.Helper()
	return ask[string](b, "focused")
}

// Address returns the page's path and query.
func (b *Browser) Address() string {
	b.t.Helper()
	return ask[string](b, "address")
}

// Status returns the HTTP status with which the page came.
func (b *Browser) Status() int {
	b.t.Helper()
	return ask[int](b, "status")
}

// Links returns the path and query of each link that stays within the console.
func (b *Browser) Links() []string {
	b.t.Helper()
	return ask[[]string](b, "links")
}

// Screenshot saves the whole page as e2e/artifacts/NAME.png, and returns that file's path.
func (b *Browser) Screenshot(name string) string {
	b.t.Helper()
	const lossless = 100
	b.await("scrollToTop") // or what sticks to the window is pictured halfway down
	picture, err := run(b, chromedp.FullScreenshot(lossless))
	require.NoError(b.t, err)
	path := repo.Path("e2e/artifacts/" + strings.ReplaceAll(name, "/", "-") + ".png")
	require.NoError(b.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(b.t, os.WriteFile(path, picture, 0o644))
	return path
}

// Unfold opens the first few parts that the page has folded away, so that checks see them.
func (b *Browser) Unfold() {
	b.t.Helper()
	b.await("unfold")
}
