// Package web is Allot's HTTP server: the routes, who may use each, and the
// limits and headers that apply to all.
package web

import (
	"fmt"
	"log/slog"
	"net/http"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"golang.org/x/sync/semaphore"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/account"
	"github.com/allot-project/allot/handlers"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/httpd"
	"github.com/allot-project/allot/internal/secret"
	"github.com/allot-project/allot/internal/session"
	"github.com/allot-project/allot/static"
)

// The most that a post may hold.
const (
	MaxAnonymousBytes = 16 << 10 // before sign-in
	MaxFormBytes      = 1 << 20
	MaxUploadBytes    = 64 << 20
)

// MaxRefusedBytes is the most that is read at one time of all larger posts whose senders were not admitted.
const MaxRefusedBytes = 8 * MaxFormBytes

// Config is what the console needs.
type Config struct {
	Store *db.Store
	Key   secret.Key
	// SignOn is nil where there is no single sign-on.
	SignOn *handlers.SignOn
	// Control reaches a cluster for a job's log, or to act on the job.
	Control cluster.Controller
	Log     *slog.Logger

	// Proxies may speak for their clients.
	Proxies httpd.Proxies
	// Observers hear of each request.
	Observers []httpd.Observer
	// Metrics, unless nil, is served at /metrics. It admits its own callers.
	Metrics http.Handler
}

type server struct {
	*handlers.Services
	refusedBytes *semaphore.Weighted
}

// New returns the console.
func New(config Config) chi.Router {
	var signOn *account.SignOnRules
	if config.SignOn != nil {
		signOn = &config.SignOn.Rules
	}
	s := server{&handlers.Services{
		App: app.New(config.Store, signOn, config.Control), Log: config.Log, SignOn: config.SignOn,
		Cookies: session.NewCookies(config.Key, account.SessionLifetime), Logins: session.NewLoginLimit(), Tickets: session.NewTickets(config.Key),
	}, semaphore.NewWeighted(MaxRefusedBytes)}

	crossSite := http.NewCrossOriginProtection()
	crossSite.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.NewCall(w, r).Fail(domain.Refuse(domain.ErrForbidden, "This form was sent from another site, so it was refused."))
	}))

	router := chi.NewRouter()
	router.Use(config.Proxies.Handler, httpd.Observe(config.Log, config.Observers...), middleware.GetHead, securityHeaders, crossSite.Handler,
		middleware.Compress(5, "text/html", "text/css", "text/javascript", "application/yaml"))
	router.NotFound(s.serve(signedIn, handlers.NotFound))
	router.Get("/livez", alive)
	router.Get("/readyz", s.ready)
	if config.Metrics != nil {
		router.Get("/metrics", config.Metrics.ServeHTTP)
	}
	router.Get(static.Prefix+"*", static.Handler)
	routes{s, router, chi.NewRouter()}.all()
	return router
}

// alive does not ask the database, since a restart would not bring that back.
func alive(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") }

func (s server) ready(w http.ResponseWriter, r *http.Request) {
	if err := s.App.Ready(r.Context()); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	_, _ = fmt.Fprintln(w, "ok")
}

// serve answers a request that has no body to read.
func (s server) serve(who app.Audience, handle handlers.Func) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		call := s.NewCall(w, r)
		err := call.Admit(who)
		httpd.NoteUser(r, call.User.Name)
		if err == nil {
			err = handle(call)
		}
		if err != nil {
			call.Fail(err)
		}
	}
}

// servePost admits the caller before it reads up to limit bytes of theirs.
func (s server) servePost(limit int64, who app.Audience, handle handlers.Func) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		call := s.NewCall(w, r)
		defer call.Close()
		err := call.Admit(who)
		httpd.NoteUser(r, call.User.Name)
		if err != nil {
			err = s.turnAway(call, r.ContentLength, err)
		} else {
			if who != anyone {
				httpd.AwaitBody(w, r)
			}
			if err = call.ReadBody(limit); err == nil {
				err = handle(call)
			}
		}
		if err != nil {
			call.Fail(err)
		}
	}
}

// turnAway reads a refused post, which may be a form whose session has ended. It gets
// a stranger's time, and more than a stranger's size only while the shared allowance lasts.
func (s server) turnAway(call *handlers.Call, size int64, refusal error) error {
	if size > MaxAnonymousBytes {
		if size > MaxFormBytes || !s.refusedBytes.TryAcquire(size) {
			return call.TurnAwayUnread(refusal)
		}
		defer s.refusedBytes.Release(size)
	}
	if call.ReadBody(max(size, MaxAnonymousBytes)) != nil {
		return refusal
	}
	return call.TurnAway(refusal)
}

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; " +
	"connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"

func securityHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}
