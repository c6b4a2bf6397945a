package app

import (
	"context"
	"errors"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/account"
)

// BySession identifies the holder of a session's token, or returns account.ErrNoSession.
func (a *App) BySession(ctx context.Context, token string) (Caller, error) {
	visitor, err := a.store.SessionUser(ctx, token)
	return newCaller(visitor), err
}

// ByToken identifies the owner of a personal token, or returns account.ErrBadToken.
func (a *App) ByToken(ctx context.Context, secret string) (Caller, account.Token, error) {
	user, token, err := a.store.TokenUser(ctx, secret)
	if err != nil {
		return Caller{User: user}, token, err
	}
	c, err := a.caller(ctx, user)
	return c, token, err
}

// ByPassword identifies a user for one call. It is a sign-in that ends at once, so that it is refused and logged as any other.
func (a *App) ByPassword(ctx context.Context, name, password string) (Caller, error) {
	session, err := a.store.SignIn(ctx, name, password)
	if err != nil {
		return Caller{}, err
	}
	c, err := a.BySession(ctx, session)
	return c, errors.Join(err, a.store.SignOut(ctx, session))
}

// SignIn starts a session and returns its token, or account.ErrBadLogin.
func (a *App) SignIn(ctx context.Context, name, password string) (string, error) {
	return a.store.SignIn(ctx, name, password)
}

// ErrNoSignOn is the answer where there is no single sign-on.
var ErrNoSignOn = domain.Refuse(domain.ErrNotFound, "Single sign-on is not set up here.")

// SignOn starts a session for someone whom the provider has identified, and returns its token.
func (a *App) SignOn(ctx context.Context, id account.Identity) (string, error) {
	if a.signOn == nil {
		return "", ErrNoSignOn
	}
	return a.store.SignOn(ctx, id, *a.signOn)
}

// SignOut ends a session, if there is one.
func (a *App) SignOut(ctx context.Context, token string) error { return a.store.SignOut(ctx, token) }

// CheckPassword returns account.ErrBadLogin unless this is the caller's password.
func (a *App) CheckPassword(ctx context.Context, c Caller, password string) error {
	return a.store.CheckPassword(ctx, c.User.Name, password)
}

// FormMemory returns the place of that name where something about a user's form is kept.
func (a *App) FormMemory(user int64, name string) db.FormMemory {
	return a.store.FormMemory(user, name)
}
