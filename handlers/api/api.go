// Package api is the JSON API. It has one file for each kind of thing, with its
// operations and their JSON. A body becomes the typed input of a use
// case that the console calls too, so the API has no rules of its own.
package api

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/go-chi/chi/v5"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/internal/paths"
	"github.com/allot-project/allot/internal/session"
)

// Prefix starts the address of every operation that is not in another program's shape.
const Prefix = "/api/v1"

// The patterns that operations are built on. Addresses are a public interface.
const (
	clustersPath = Prefix + "/clusters"
	clusterPath  = clustersPath + "/{cluster}"
	queuePath    = clusterPath + "/queues/{queue}"
	tenantPath   = clusterPath + "/tenants/{tenant}"
	poolPath     = clusterPath + "/pools/{pool}"
)

// The most that a body may hold.
const (
	MaxBodyBytes   = 1 << 20
	MaxUploadBytes = 64 << 20
)

const (
	signedIn = app.SignedIn
	managers = app.Managers
	admins   = app.Admins
)

// huma has these as variables only.
func init() {
	huma.ValidateStrictCasing = true
	huma.DefaultArrayNullable = false
}

// Services is what the operations share.
type Services struct {
	App *app.App
	// Cookies and Logins are the console's, whose session is good here too.
	Cookies *session.Cookies
	Logins  *session.LoginLimit
	Log     *slog.Logger
}

// registry adds operations to the API, under one heading of its documentation.
type registry struct {
	huma.API
	services Services
	heading  string
}

func (r registry) all() {
	r.tokens()
	r.clusters()
	r.overviews()
	r.enforcement()
	r.nodes()
	r.maintenance()
	r.pools()
	r.tenants()
	r.queues()
	r.allocations()
	r.policies()
	r.jobs()
	r.jobRecords()
	r.fit()
	r.yunikorn()
	r.history()
	r.replays()
	r.audit()
	r.timePlans()
	r.temporary()
	r.requests()
	r.budgets()
	r.users()
	r.usage()
	r.cards()
	r.prometheus()
	r.costs()
	r.groupMappings()
	r.planFile()
	r.webhooks()
	r.adoption()
}

// under starts a heading, or continues one.
func (r registry) under(heading string) registry {
	document := r.OpenAPI()
	if !slices.ContainsFunc(document.Tags, func(tag *huma.Tag) bool { return tag.Name == heading }) {
		document.Tags = append(document.Tags, &huma.Tag{Name: heading})
	}
	r.heading = heading
	return r
}

// Register adds the API and its OpenAPI document to the router, and returns the document.
func Register(router chi.Router, services Services) *huma.OpenAPI {
	r := registry{services: services, API: humachi.New(router, huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info:     &huma.Info{Title: "Allot", Version: "1", Description: introduction},
			Security: []map[string][]string{{"token": {}}},
			Components: &huma.Components{SecuritySchemes: map[string]*huma.SecurityScheme{
				"token":    {Type: "http", Scheme: "bearer", Description: "A personal token."},
				"password": {Type: "http", Scheme: "basic", Description: "A user's name and password, for making a token."},
			}},
		},
		Formats:                      map[string]huma.Format{"application/json": jsonFormat, "json": jsonFormat},
		RejectUnknownQueryParameters: true,
		Transformers:                 []huma.Transformer{tidyProblem},
	})}
	r.all()

	router.Get(paths.OpenAPI, r.constant("application/json", func() ([]byte, error) { return json.Marshal(r.OpenAPI()) }))
	for _, method := range methods {
		router.Method(method, "/api/*", r.noOperation(router))
		router.Method(method, "/ws/*", r.noOperation(router))
	}
	return r.OpenAPI()
}

// constant serves, to anyone, what is made once.
func (r registry) constant(mediaType string, produce func() ([]byte, error)) http.HandlerFunc {
	produce = sync.OnceValues(produce)
	return func(w http.ResponseWriter, request *http.Request) {
		content, err := produce()
		if err != nil {
			r.refuse(humachi.NewContext(&huma.Operation{}, request, w), err)
			return
		}
		w.Header().Set("Content-Type", mediaType)
		_, _ = w.Write(content) // a reader who has left is nothing to act on
	}
}

var methods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

// noOperation answers in JSON where the console would answer with a page.
func (r registry) noOperation(router chi.Router) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		allowed := strings.Join(keep(methods, func(method string) bool {
			return !strings.HasSuffix(router.Find(chi.NewRouteContext(), method, request.URL.EscapedPath()), "*")
		}), ", ")
		err := domain.Refuse(domain.ErrNotFound, "There is no operation at this address. `%s` lists them.", paths.APIReference)
		if allowed != "" {
			w.Header().Set("Allow", allowed)
			err = huma.Error405MethodNotAllowed("This address takes " + allowed + ".")
		}
		r.refuse(humachi.NewContext(&huma.Operation{}, request, w), err)
	}
}

// operation is what the API says of one method and address.
type operation struct {
	who app.Audience
	// route is a method and a pattern. Handlers read the pattern's names with call.param.
	route string
	// id names the operation in generated clients.
	id, summary, description string

	// status is that of success, if it is not 200, or 204 where there is no body.
	status int
	// maxBody is in place of MaxBodyBytes.
	maxBody int64
	// file is the media type of an answer that is a download.
	file string
	// byPassword takes a password, and no token.
	byPassword bool
}

var patternName = regexp.MustCompile(`\{(\w+)\}`)

// LeastRole is the extension of OpenAPI that names an operation's audience.
const LeastRole = "x-least-role"

var audienceNames = map[app.Audience]string{signedIn: "user", managers: "tenant admin", admins: "admin"}

// add registers an operation. Its caller is admitted before what they sent is read.
func add[In, Out any](r registry, op operation, handle func(*call, *In) (*Out, error)) {
	method, pattern, _ := strings.Cut(op.route, " ")
	described := huma.Operation{
		OperationID: op.id, Method: method, Path: pattern, Summary: op.summary, Description: op.description, Tags: []string{r.heading},
		DefaultStatus: op.status, MaxBodyBytes: max(op.maxBody, MaxBodyBytes), BodyReadTimeout: time.Minute,
		Extensions:  map[string]any{LeastRole: audienceNames[op.who]},
		Middlewares: huma.Middlewares{r.admitting(op)},
	}
	if op.file != "" {
		content := map[string]*huma.MediaType{op.file: {Schema: &huma.Schema{Type: huma.TypeString}}}
		described.Responses = map[string]*huma.Response{"200": {Content: content}}
	}
	if op.byPassword {
		described.Security = []map[string][]string{{"password": {}}}
	}
	for _, name := range patternName.FindAllStringSubmatch(pattern, -1) {
		described.Parameters = append(described.Parameters, &huma.Param{Name: name[1], In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}})
	}
	huma.Register(r.API, described, func(ctx context.Context, in *In) (*Out, error) {
		c := callOf(ctx)
		out, err := handle(c, in)
		if err != nil {
			return nil, r.problemOf(c.request, err)
		}
		return out, nil
	})
}

const introduction = "All that the console does, under the same rules and roles. Send a personal token as `Authorization: Bearer TOKEN`.\n\n" +
	"In a change, a field that is left out keeps its value, `null` blanks it, and `0` is zero: a limit of `0` forbids, and `null` is no limit. " +
	"`dry_run=true` previews a change, and `If-Match` keeps it from overwriting another's.\n\n" +
	"Settings are written as in the forms: `8`, `\"500m\"`, `\"64Gi\"` or `\"25%\"`. " +
	"Measured amounts are whole numbers: `cpu` in millicores, `memory` in bytes, `gpu` in cards and `shared_gpu` in MiB.\n\n" +
	"An error is `application/problem+json`, and each of its `errors` has the `location` of the field at fault."
