package yarn

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/conformance"
)

// console is one of Allot's clusters, as the admin sees it.
type console struct {
	admin *allottest.Client
	name  string
}

// signIn starts bin/allot, with the user ann.
func signIn(t *testing.T) *allottest.Client {
	t.Helper()
	admin, err := allottest.New(t).Admin(t.Context())
	require.NoError(t, err)
	require.NoError(t, admin.Post(t.Context(), "/users", formOf("username=ann", "password=long enough", "role=user")))
	return admin
}

// formOf reads fields that are written as "name=value".
func formOf(fields ...string) url.Values {
	form := url.Values{}
	for _, field := range fields {
		name, value, _ := strings.Cut(field, "=")
		form.Add(name, value)
	}
	return form
}

func eventually(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, conformance.Timeout, 5*conformance.Tick)
}

func (c console) post(t *testing.T, path string, fields ...string) {
	t.Helper()
	require.NoError(t, c.admin.Post(t.Context(), "/clusters/"+c.name+path, formOf(fields...)))
}

// createQueue creates one of ann's. Unless the fields say otherwise, its quota is more than there is.
func (c console) createQueue(t *testing.T, name string, fields ...string) {
	t.Helper()
	form := formOf("name="+name, "cpu=10000", "memory=100000", "gpu_mode=unlimited", "users=ann")
	maps.Copy(form, formOf(fields...))
	require.NoError(t, c.admin.Post(t.Context(), "/clusters/"+c.name+"/queues", form))
}

func (c console) readAPI(t require.TestingT, path string, into any) {
	body, err := c.admin.Get(context.Background(), "/api/v1/clusters/"+c.name+path)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(body, into))
}

// says waits until a page has the texts.
func (c console) says(t *testing.T, path string, texts ...string) {
	t.Helper()
	eventually(t, func(collect *assert.CollectT) {
		page, err := c.admin.Page(t.Context(), "/clusters/"+c.name+path)
		require.NoError(collect, err)
		for _, text := range texts {
			assert.Contains(collect, textOf(page), text)
		}
	})
}

// applied waits until a queue's page says that YARN has it as saved.
func (c console) applied(t *testing.T, queue string) {
	t.Helper()
	eventually(t, func(collect *assert.CollectT) {
		page, err := c.admin.Page(t.Context(), "/clusters/"+c.name+"/queues/"+queue)
		require.NoError(collect, err)
		assert.EqualValues(collect, domain.StatusApplied, page.Find("[data-status]").AttrOr("data-status", ""), textOf(page))
	})
}

func textOf(page *goquery.Document) string {
	return strings.Join(strings.Fields(page.Find("main").Text()), " ")
}
