package console

import (
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/browsertest"
)

func TestEveryPageIsAccessibleAndFitsEveryScreen(t *testing.T) {
	c := start(t, "--demo")
	for _, reader := range []struct {
		role, user string
		// reaches shows that following links got to the depths of the console.
		reaches []string
	}{
		{"admin", allottest.AdminName, []string{"/users/*/delete", "/clusters/*/nodes/*", "/clusters/*/pools/*/queues/*"}},
		{"tenant admin", "research-lead", []string{"/clusters/*/new-queue", "/clusters/*/pools/*/queues/*"}},
		{"sub-user", "student", []string{"/account", "/clusters/*/queues/*/budget", "/clusters/*/queues/*"}},
	} {
		t.Run(reader.role, func(t *testing.T) {
			if reader.user != allottest.AdminName {
				c.post(t, "/users/"+reader.user+"/password", url.Values{"password": {password}})
			}
			b := c.browseAs(t, reader.user, browsertest.WithJavaScript)
			shapes := crawl(b, func() {
				assert.Equal(t, http.StatusOK, b.Status(), "a link leads to %s", b.Address())
				checkEveryScreen(b)
			})
			t.Logf("Checked %d pages: %v", len(shapes), shapes)
			assert.Subset(t, shapes, reader.reaches)

			b.Open("/no-such-page")
			assert.Equal(t, http.StatusNotFound, b.Status())
			checkEveryScreen(b)
		})
	}
	t.Run("signed out", func(t *testing.T) {
		b := browsertest.New(t, c.URL, browsertest.WithJavaScript)
		b.Open("/")
		checkEveryScreen(b)
		b.Fill("User name", "student")
		b.Fill("Password", "a wrong one")
		b.Submit()
		assert.Len(t, problems(b), 1)
		checkEveryScreen(b)
	})
}

// crawl follows links from the browser's page, calls visit on one page of each
// shape, and returns the shapes.
func crawl(b *browsertest.Browser, visit func()) []string {
	visited := map[string]bool{}
	for pending := []string{b.Address()}; len(pending) > 0; pending = pending[1:] {
		link := pending[0]
		if visited[shapeOf(link)] || isDownload(link) {
			continue
		}
		b.Open(link)
		if arrived := shapeOf(b.Address()); !visited[arrived] {
			visited[arrived] = true
			visit()
			pending = append(pending, b.Links()...)
		}
		visited[shapeOf(link)] = true
	}
	return slices.Sorted(maps.Keys(visited))
}

// shapeOf drops an address's query, and puts * for each name or number in it.
// Addresses alternate between a collection and a name in it, as /clusters/demo/queues/vision does.
func shapeOf(address string) string {
	address, _, _ = strings.Cut(address, "?")
	segments := strings.Split(address, "/")
	for i := 2; i < len(segments); i += 2 {
		if _, err := strconv.Atoi(segments[i]); err == nil || strings.HasSuffix(segments[i-1], "s") {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}

func isDownload(address string) bool { return path.Ext(shapeOf(address)) != "" }
