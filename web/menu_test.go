package web_test

import (
	"net/http"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheMenuNamesEachPageByItsTitle(t *testing.T) {
	c := newTeams(t)
	c.goLive()
	for user, start := range map[string]string{"admin": "/clusters/lab", "lead": "/clusters/lab", "ann": "/my/queues"} {
		client := c.signIn(user)
		links := client.page(start).Find("nav[aria-label=Main] a")
		require.Greater(t, links.Length(), 2)
		links.Each(func(_ int, link *goquery.Selection) {
			page := client.get(link.AttrOr("href", ""))
			if page.status == http.StatusSeeOther {
				page = client.page(page.header.Get("Location"))
			}
			if link.Text() != "Overview" { // which has the cluster's name, as the heading above it in the menu does
				assert.Equal(t, link.Text(), page.text("h1"), user)
			}
			assert.Equal(t, link.Text(), page.text("nav[aria-label=Main] [aria-current=page]"), user)
		})
	}
}
