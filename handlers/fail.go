package handlers

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/dustin/go-humanize"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/account"
	"github.com/allot-project/allot/internal/paths"
	"github.com/allot-project/allot/views"
)

// Fail answers with the page for an error. This is the one place where errors become statuses.
func (c *Call) Fail(err error) {
	if errors.Is(err, account.ErrNoSession) {
		c.toLogin()
		return
	}
	status, title, text := describe(err)
	if status == http.StatusInternalServerError && c.ctx().Err() == nil {
		c.Log.Error("request failed", "method", c.r.Method, "path", c.r.URL.Path, "error", err)
		if outage, found := c.App.Outage(c.ctx()); found {
			status, title, text = http.StatusServiceUnavailable, outage.Title, outage.Message
		}
	}
	if err := c.render(status, views.Error(c.shell(), title, text)); err != nil {
		http.Error(c.w, text, status)
	}
}

func describe(err error) (status int, title, text string) {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		limit := humanize.IBytes(uint64(tooLarge.Limit))
		return http.StatusRequestEntityTooLarge, "Too large", fmt.Sprintf("What was sent is over the limit of %s. Nothing was saved.", limit)
	}
	switch {
	case errors.Is(err, domain.ErrNotFound):
		return http.StatusNotFound, "Not found", err.Error()
	case errors.Is(err, domain.ErrForbidden):
		return http.StatusForbidden, "Not allowed", err.Error()
	case errors.Is(err, domain.ErrInUse), errors.Is(err, domain.ErrStale):
		return http.StatusConflict, "Not possible now", err.Error()
	case errors.Is(err, domain.ErrCluster):
		return http.StatusBadGateway, "The cluster failed", err.Error()
	case errors.Is(err, domain.ErrTooMany):
		return http.StatusTooManyRequests, "Too many at once", err.Error()
	case errors.Is(err, domain.ErrTooLarge):
		return http.StatusRequestEntityTooLarge, "Too large", err.Error()
	case errors.Is(err, domain.ErrUnreadable):
		return http.StatusBadRequest, "Unreadable form", err.Error()
	default:
		return http.StatusInternalServerError, "Something went wrong", "Allot could not finish this request. Its log has the cause."
	}
}

func (c *Call) toLogin() {
	switch {
	case c.inBackground() && c.r.Method == http.MethodPost: // a reload would empty the form
		c.w.WriteHeader(http.StatusUnauthorized)
	case c.inBackground():
		c.w.Header().Set("HX-Refresh", "true") // the page then leads to the sign-in itself
		c.w.WriteHeader(http.StatusUnauthorized)
	case c.r.Method == http.MethodGet && c.r.URL.RequestURI() != "/":
		_ = c.redirect(paths.With(paths.Login, "next", c.r.URL.RequestURI()))
	default:
		_ = c.redirect(paths.Login)
	}
}

// NotFound answers an address that no route has.
func NotFound(*Call) error {
	return domain.Refuse(domain.ErrNotFound, "There is no page at this address.")
}
