package api

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/account"
	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/internal/httpd"
	"github.com/allot-project/allot/internal/paths"
)

// call is one request, with who made it and the cluster that it is about.
type call struct {
	Services
	app.Caller
	app.Scope
	// token is zero for a caller with a session or a password.
	token   account.Token
	request huma.Context
	// identifyAgain is nil for a caller with a password.
	identifyAgain func(context.Context) (app.Caller, error)
}

type callKey struct{}

func callOf(ctx context.Context) *call {
	return ctx.Value(callKey{}).(*call) //nolint:errcheck // admitting put it there
}

// ctx says who is calling, and with which token, for the audit log.
func (c *call) ctx() context.Context {
	source, _, _ := net.SplitHostPort(c.request.RemoteAddr()) // failing that, the entry has no source
	if c.token.ID != 0 {
		source += ", token " + c.token.Name
	}
	return event.WithActor(c.request.Context(), event.Actor{Name: c.User.Name, Source: source})
}

// param returns a name from the address.
func (c *call) param(key string) string { return c.request.Param(key) }

// part returns the pool, tenant, queue or allocation in the address.
func (c *call) part() domain.Part {
	return paths.PartOf(c.param("pool"), c.param("tenant"), c.param("queue"))
}

// at builds the cluster's addresses, which the API has under Prefix.
func (c *call) at() paths.Cluster { return paths.Cluster(c.Cluster.Name) }

// reload brings the cluster up to date, for an answer that shows a change.
func (c *call) reload() (err error) {
	c.Scope, err = c.App.Reload(c.ctx(), c.Scope)
	return err
}

// id returns the number in the address, or 0, which nothing has.
func (c *call) id() int64 {
	id, _ := strconv.ParseInt(c.param("id"), 10, 64)
	return id
}

func (r registry) admitting(op operation) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		request, w := humachi.Unwrap(ctx)
		c := &call{Services: r.services, request: ctx}
		err := c.admit(op, w, request)
		httpd.NoteUser(request, c.User.Name)
		if err != nil {
			r.refuse(ctx, err)
			return
		}
		httpd.AwaitBody(w, request)
		next(huma.WithValue(ctx, callKey{}, c))
	}
}

func (c *call) admit(op operation, w http.ResponseWriter, request *http.Request) (err error) {
	if err := c.identify(op, w, request); err != nil {
		return err
	}
	if c.Scope, err = c.App.Admit(c.ctx(), c.Caller, op.who, c.param("cluster")); err != nil {
		return err
	}
	for _, name := range c.SimulatedIn(c.Scope) {
		w.Header().Add("Allot-Simulated", name)
	}
	query, err := url.ParseQuery(request.URL.RawQuery)
	if err != nil {
		return domain.Refuse(domain.ErrUnreadable, "The query could not be read: %v.", err)
	}
	// A guard that the caller believes in is never dropped in silence.
	trial, reads := slices.Equal(query["dry_run"], []string{"true"}), c.request.Operation().Method == http.MethodGet
	switch {
	case query.Has("dry_run") && !trial && !slices.Equal(query["dry_run"], []string{"false"}):
		return invalid("query.dry_run", "Give `dry_run` once, as `true` or `false`.")
	case c.token.ReadOnly && !reads && (!trial || !c.takes("dry_run")):
		return domain.Refuse(domain.ErrForbidden, "This token is read-only.")
	case request.Header.Get("If-Match") != "" && !reads && !c.takes("If-Match"):
		return invalid("header.If-Match", "This operation has no `ETag` to match.")
	case !reads && request.ContentLength > c.request.Operation().MaxBodyBytes:
		return &http.MaxBytesError{Limit: c.request.Operation().MaxBodyBytes}
	}
	return nil
}

func (c *call) takes(parameter string) bool {
	return slices.ContainsFunc(c.request.Operation().Parameters, func(p *huma.Param) bool { return p.Name == parameter })
}

var errUnidentified = errors.New("unidentified")

// identify takes a token, a password where the operation wants one, or the console's session.
func (c *call) identify(op operation, w http.ResponseWriter, request *http.Request) (err error) {
	scheme, secret, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	name, password, basic := request.BasicAuth()
	wanted, challenge := "Send a personal token, as `Authorization: Bearer TOKEN`.", "Bearer"
	if op.byPassword {
		wanted, challenge = "Send your name and password by Basic authentication. A token cannot make another.", `Basic realm="Allot"`
	}

	switch {
	case scheme == "":
		session := c.Cookies.Token(request)
		c.identifyAgain = func(ctx context.Context) (app.Caller, error) { return c.App.BySession(ctx, session) }
		c.Caller, err = c.identifyAgain(c.ctx())
	case op.byPassword && basic:
		err = c.Logins.Attempt(w, request, name, func() (err error) {
			c.Caller, err = c.App.ByPassword(c.ctx(), name, password)
			return err
		})
	case !op.byPassword && strings.EqualFold(scheme, "Bearer"):
		c.identifyAgain = func(ctx context.Context) (app.Caller, error) {
			caller, _, err := c.App.ByToken(ctx, strings.TrimSpace(secret))
			return caller, err
		}
		c.Caller, c.token, err = c.App.ByToken(c.ctx(), strings.TrimSpace(secret))
	default:
		err = account.ErrNoSession
	}
	switch {
	case errors.Is(err, account.ErrBadToken):
		wanted = "This token is unknown, expired or revoked."
	case errors.Is(err, account.ErrBadLogin):
		wanted = "The user name or the password is wrong."
	case !errors.Is(err, account.ErrNoSession):
		return err
	}
	c.request.SetHeader("WWW-Authenticate", challenge)
	return domain.Refuse(errUnidentified, "%s", wanted)
}
