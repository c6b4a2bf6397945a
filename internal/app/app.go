// Package app holds Allot's use cases, on typed input. The console and the API
// decode a request, call one of them, and show the result. Neither reaches the database.
//
// Admit checks a caller's role before any use case runs. One that is said to be for admins relies on
// that. One within a cluster takes the Scope that Admit returned, and judges by its Access.
package app

import (
	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain/account"
	"github.com/allot-project/allot/internal/cluster"
)

// App is the use cases. It is safe for concurrent use.
type App struct {
	store *db.Store
	// signOn is nil where there is no single sign-on.
	signOn  *account.SignOnRules
	control cluster.Controller
	readers logReaders
}

// New returns the use cases on a store. signOn is nil where there is no single sign-on.
func New(store *db.Store, signOn *account.SignOnRules, control cluster.Controller) *App {
	return &App{store: store, signOn: signOn, control: control}
}
