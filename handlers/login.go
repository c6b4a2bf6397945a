package handlers

import (
	"errors"
	"net/http"
	"regexp"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/account"
	"github.com/allot-project/allot/internal/paths"
	"github.com/allot-project/allot/views"
)

// Home leads each user to their first page.
func Home(c *Call) error {
	if c.Manager {
		return c.redirect(paths.Clusters)
	}
	return c.redirect(paths.MyJobs)
}

// ShowLogin shows the sign-in page.
func ShowLogin(c *Call) error { return c.renderLogin(http.StatusOK, "", c.query().Get("next"), nil) }

func (c *Call) renderLogin(status int, name, next string, problems domain.Problems) error {
	var providers []views.Link
	if c.SignOn != nil {
		providers = append(providers, views.Link{Label: c.SignOn.Label, URL: paths.With(paths.SignOn, "next", next)})
	}
	return c.render(status, views.Login(name, next, problems, providers...))
}

// ownPage matches a path on this site. It leaves out all that a browser might take for another host.
var ownPage = regexp.MustCompile(`^(/[\w@%-][\w@%.-]*)+(\?[\w@%.=&+-]*)?$`)

func ownPageOrHome(address string) string {
	if ownPage.MatchString(address) {
		return address
	}
	return "/"
}

// Login starts a session.
func Login(c *Call) error {
	name, next := c.posted().Get("username"), c.posted().Get("next")
	err := c.Logins.Attempt(c.w, c.r, name, func() error { return c.signIn(name, c.password("password")) })
	refuse := func(status int, message string) error {
		return c.renderLogin(status, name, next, domain.Problems{{Field: "password", Message: message}})
	}
	switch {
	case errors.Is(err, domain.ErrTooMany):
		return refuse(http.StatusTooManyRequests, err.Error())
	case errors.Is(err, account.ErrBadLogin):
		return refuse(http.StatusUnprocessableEntity, "The user name or the password is wrong.")
	case err != nil:
		return err
	}
	return c.redirect(ownPageOrHome(next))
}

func (c *Call) signIn(name, password string) error {
	token, err := c.App.SignIn(c.ctx(), name, password)
	if err != nil {
		return err
	}
	return c.replaceSession(token)
}

// replaceSession ends the browser's session, if it has one, and gives it the new one.
func (c *Call) replaceSession(token string) error {
	if err := c.App.SignOut(c.ctx(), c.Cookies.Token(c.r)); err != nil {
		return err
	}
	return c.startSession(token)
}

// Logout ends the session, on the server too.
func Logout(c *Call) error {
	if err := c.App.SignOut(c.ctx(), c.Cookies.Token(c.r)); err != nil {
		return err
	}
	if err := c.Cookies.End(c.w, c.r); err != nil {
		return err
	}
	return c.redirect(paths.Login)
}
