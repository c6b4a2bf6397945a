package web_test

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/go-chi/chi/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/dbtest"
	"github.com/allot-project/allot/internal/secret"
	"github.com/allot-project/allot/web"
)

func TestMain(m *testing.M) { os.Exit(dbtest.Main(m)) }

// password is every test user's.
const password = "correct-horse"

// console is Allot's server on a database of its own, without a worker.
type console struct {
	t           *testing.T
	url         string
	databaseURL string
	store       *db.Store
	router      chi.Router
	admin       *client
	desk        *jobDesk
}

// newConsole starts an empty console, and makes the test parallel.
func newConsole(t *testing.T) *console {
	t.Helper()
	t.Parallel()
	return consoleOn(t, dbtest.URL(t), secret.Generate())
}

func consoleOn(t *testing.T, databaseURL string, key secret.Key) *console {
	t.Helper()
	c := &console{t: t, databaseURL: databaseURL, desk: new(jobDesk)}
	var err error
	c.store, err = db.Open(t.Context(), db.Config{URL: c.databaseURL, Key: key, PasswordCost: bcrypt.MinCost, Schedulers: schedulers.All()})
	require.NoError(t, err)
	t.Cleanup(c.store.Close)
	_, err = c.store.CreateFirstAdmin(t.Context(), password)
	require.NoError(t, err)

	c.router = web.New(web.Config{Store: c.store, Key: key, Control: c.desk.open, Log: slog.New(slog.NewTextHandler(t.Output(), nil))})
	server := httptest.NewServer(c.router)
	t.Cleanup(server.Close)
	c.url = server.URL
	c.admin = c.signIn(db.FirstAdmin)
	return c
}

// newLab starts a console with the planning-only cluster "lab", of the nodes
// gpu-1 and gpu-2 with 8 GPUs, 80 cores and 640 GiB each, and the sub-users ann and bob.
func newLab(t *testing.T) *console {
	t.Helper()
	c := newConsole(t)
	c.admin.upload("/clusters", "lab", "nodes", nodeList(gpuNode("gpu-1"), gpuNode("gpu-2"))).wantSaved()
	c.addUsers("ann", "bob")
	return c
}

// newTeams is newLab with a plan: the tenant "team" (admin: lead; minimum 8
// GPUs) holds ann's queue "ours", and the tenant "rivals" holds bob's queue "theirs".
func newTeams(t *testing.T) *console {
	t.Helper()
	c := newLab(t)
	c.addUsers("lead")
	c.admin.post("/clusters/lab/tenants", "name=team", "admins=lead").wantSaved()
	c.admin.post("/clusters/lab/tenants", "name=rivals").wantSaved()
	c.admin.post("/clusters/lab/pools/default/tenants/team", "min.gpu=8").wantSaved()
	c.addQueue("ours", "tenant=team", "users=ann")
	c.addQueue("theirs", "tenant=rivals", "users=bob")
	return c
}

func gpuNode(name string) string {
	return node(name, `"nvidia.com/gpu.product": "A100", "nvidia.com/gpu.memory": "81920"`, `"cpu": "80", "memory": "640Gi", "nvidia.com/gpu": "8"`)
}

// node is a Ready node, from the JSON members of its labels and of its capacity.
func node(name, labels, capacity string) string {
	return fmt.Sprintf(`{"apiVersion": "v1", "kind": "Node", "metadata": {"name": %q, "labels": {%s}},
		"status": {"capacity": {%[3]s}, "allocatable": {%[3]s}, "conditions": [{"type": "Ready", "status": "True"}]}}`, name, labels, capacity)
}

func nodeList(nodes ...string) []byte {
	return []byte(`{"apiVersion": "v1", "kind": "List", "items": [` + strings.Join(nodes, ",") + `]}`)
}

func (c *console) addUsers(names ...string) {
	c.t.Helper()
	for _, name := range names {
		c.admin.post("/users", "username="+name, "password="+password, "role=user").wantSaved()
	}
}

// addQueue adds a queue to lab whose quota is all of it, unless the fields say otherwise.
func (c *console) addQueue(name string, fields ...string) {
	c.t.Helper()
	c.admin.post("/clusters/lab/queues", with([]string{"name=" + name, "cpu=160", "memory=1280", "gpu=16"}, fields...)...).wantSaved()
}

// state is lab as it is stored.
func (c *console) state() *domain.State {
	c.t.Helper()
	state, err := c.store.State(c.t.Context(), "lab")
	require.NoError(c.t, err)
	return state
}

// goLive makes lab a live cluster with Kueue and these jobs, by storing what a worker would.
func (c *console) goLive(jobs ...domain.Job) {
	c.t.Helper()
	ctx, state := c.t.Context(), c.state()
	inventory := state.Inventory
	inventory.Components = append([]domain.Component{{Kind: domain.JobScheduler, Name: "Kueue"}}, inventory.Components...)
	require.NoError(c.t, c.store.SetOrigin(ctx, "lab", domain.Origin{Kind: domain.SourceInCluster}))
	require.NoError(c.t, c.store.SaveInventory(ctx, state.Cluster, domain.Inventory{}, inventory))
	require.NoError(c.t, c.store.SaveJobs(ctx, state.Cluster, jobs))
}

// client is a browser that follows no redirects.
type client struct {
	t    *testing.T
	url  string
	http *http.Client
}

func (c *console) anonymous() *client {
	jar, err := cookiejar.New(nil)
	require.NoError(c.t, err)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &client{t: c.t, url: c.url, http: &http.Client{Jar: jar, CheckRedirect: stay}}
}

func (c *console) signIn(user string) *client {
	c.t.Helper()
	client := c.anonymous()
	client.post("/login", "username="+user, "password="+password).wantSaved()
	return client
}

// send makes a request with headers given as name and value in turn.
func (c *client) send(method, path string, body io.Reader, headers ...string) *response {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, body)
	require.NoError(c.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	answer, err := c.http.Do(request)
	require.NoError(c.t, err)
	content, err := io.ReadAll(answer.Body)
	require.NoError(c.t, err)
	require.NoError(c.t, answer.Body.Close())
	page, err := goquery.NewDocumentFromReader(bytes.NewReader(content))
	require.NoError(c.t, err)
	return &response{Document: page, t: c.t, request: method + " " + path, status: answer.StatusCode, header: answer.Header, body: string(content)}
}

func (c *client) get(path string) *response {
	c.t.Helper()
	return c.send(http.MethodGet, path, nil)
}

// page gets a page that must be there.
func (c *client) page(path string) *response {
	c.t.Helper()
	return c.get(path).want(http.StatusOK)
}

// post posts fields that are given as "name=value".
func (c *client) post(path string, fields ...string) *response {
	c.t.Helper()
	values := url.Values{}
	for _, field := range fields {
		name, value, _ := strings.Cut(field, "=")
		values.Add(name, value)
	}
	return c.send(http.MethodPost, path, strings.NewReader(values.Encode()), "Content-Type", "application/x-www-form-urlencoded")
}

// upload posts a name and one file.
func (c *client) upload(path, name, field string, file []byte) *response {
	c.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	require.NoError(c.t, form.WriteField("name", name))
	part, err := form.CreateFormFile(field, "upload")
	require.NoError(c.t, err)
	_, err = part.Write(file)
	require.NoError(c.t, err)
	require.NoError(c.t, form.Close())
	return c.send(http.MethodPost, path, &body, "Content-Type", form.FormDataContentType())
}

type response struct {
	*goquery.Document
	t       *testing.T
	request string
	status  int
	header  http.Header
	body    string
}

func (r *response) want(status int) *response {
	r.t.Helper()
	require.Equal(r.t, status, r.status, "%s: %s", r.request, r.text("[role=alert], .alone, main > p"))
	return r
}

func (r *response) wantSaved() *response {
	r.t.Helper()
	return r.want(http.StatusSeeOther)
}

// wantProblem expects a refused form whose message stands beside the field, and in the summary as a link to it.
func (r *response) wantProblem(field, message string) *response {
	r.t.Helper()
	r.want(http.StatusUnprocessableEntity)
	require.Contains(r.t, r.text(fmt.Sprintf("[id=%q]", field+"-error")), message, "%s: beside %s; the summary has: %s", r.request, field, r.text(".error-summary"))
	require.Contains(r.t, r.text(fmt.Sprintf(".error-summary a[href=%q]", "#"+field)), message, "%s: in the summary", r.request)
	require.Equal(r.t, 1, r.Find(fmt.Sprintf("[id=%q]", field)).Length(), "%s: the summary's link needs one target", r.request)
	return r
}

// text is what the selected elements read, with a space wherever the markup parts it.
func (r *response) text(selector string) string {
	selected := r.Find(selector).Clone()
	selected.Find("td, th, dd, dt, div, li, p, dd > span").AfterHtml(" ")
	return strings.Join(strings.Fields(strings.Join(selected.Map(func(_ int, s *goquery.Selection) string { return s.Text() }), " ")), " ")
}

// fields is what a browser would post of the page's main form, as it stands.
func (r *response) fields() []string {
	var fields []string
	r.Find("main form[method=post]").First().Find("input, select, textarea").Not("[disabled]").Each(func(_ int, s *goquery.Selection) {
		value := s.AttrOr("value", "")
		switch {
		case s.Is("[type=radio], [type=checkbox]") && !s.Is("[checked]"):
			return
		case s.Is("select"):
			value = s.Find("option[selected]").AttrOr("value", s.Find("option").AttrOr("value", ""))
		case s.Is("textarea"):
			value = s.Text()
		}
		fields = append(fields, s.AttrOr("name", "")+"="+value)
	})
	return fields
}

// with returns the fields with those of the same names replaced.
func with(fields []string, changes ...string) []string {
	changed := map[string]bool{}
	for _, change := range changes {
		name, _, _ := strings.Cut(change, "=")
		changed[name] = true
	}
	for _, field := range fields {
		if name, _, _ := strings.Cut(field, "="); !changed[name] {
			changes = append(changes, field)
		}
	}
	return changes
}
