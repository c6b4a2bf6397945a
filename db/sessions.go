package db

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/crypto/bcrypt"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/account"
	"github.com/allot-project/allot/domain/event"
)

func digest(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}

// CheckPassword returns account.ErrBadLogin unless the user exists and has this password.
func (s *Store) CheckPassword(ctx context.Context, name, password string) error {
	_, err := s.authenticate(ctx, name, password)
	return err
}

func (s *Store) authenticate(ctx context.Context, name, password string) (query.User, error) {
	row, err := s.userRow(ctx, name)
	switch {
	case errors.Is(err, domain.ErrNotFound), err == nil && row.PasswordHash == noPassword:
		_, _ = s.hash("") // take as long as for a real password, so that timing gives no names away
		return row, account.ErrBadLogin
	case err != nil:
		return row, err
	case bcrypt.CompareHashAndPassword([]byte(row.PasswordHash), []byte(password)) != nil,
		len(password) > domain.MaxPasswordBytes: // bcrypt would have ignored the rest
		return row, account.ErrBadLogin
	}
	return row, nil
}

// SignIn starts a session and returns its token. It logs a failure too.
func (s *Store) SignIn(ctx context.Context, name, password string) (string, error) {
	token := rand.Text()
	row, err := s.authenticate(ctx, name, password)
	if err == nil {
		err = s.startSession(ctx, row, token)
	}
	if errors.Is(err, account.ErrBadLogin) {
		// Hanging up must not keep a guess out of the log.
		err = cmp.Or(audit(context.WithoutCancel(ctx), s.queries, failedSignIn(row.Name)), err)
	}
	if err != nil {
		return "", err
	}
	return token, nil
}

// failedSignIn takes the name of a stored user, or none. What was typed is
// never logged: a name that no user has may be a password in the wrong field.
func failedSignIn(user string) event.Event {
	if user == "" {
		return event.Event{Kind: event.KindFailedSignIn, Actor: "(unknown)", Summary: "Tried a name that no user has"}
	}
	return event.Event{Kind: event.KindFailedSignIn, Actor: user, Summary: "Tried a wrong password"}
}

func (s *Store) startSession(ctx context.Context, user query.User, token string) error {
	if err := s.queries.DeleteExpiredSessions(ctx); err != nil {
		return err
	}
	return s.transact(ctx, func(q *query.Queries) error {
		created, err := q.CreateSession(ctx, query.CreateSessionParams{
			TokenDigest: digest(token), UserID: user.ID, PasswordHash: user.PasswordHash, ExpiresAt: time.Now().Add(account.SessionLifetime),
		})
		if created == 0 {
			return cmp.Or(err, account.ErrBadLogin)
		}
		return audit(ctx, q, event.Event{Kind: event.KindSignIn, Actor: user.Name, Summary: "Signed in"})
	})
}

// Visitor is a user with all that any page needs to know of them.
type Visitor struct {
	domain.User
	Seats []domain.Seat
	// Simulated is SimulatedClusters.
	Simulated []string
}

// SessionUser returns the user who holds the token, or account.ErrNoSession. Every page asks, so that takes one query.
func (s *Store) SessionUser(ctx context.Context, token string) (Visitor, error) {
	row, err := s.queries.GetVisitor(ctx, query.GetVisitorParams{TokenDigest: digest(token), Simulated: domain.SourceSimulated})
	if errors.Is(err, pgx.ErrNoRows) {
		err = account.ErrNoSession
	}
	if err != nil {
		return Visitor{}, err
	}
	visitor := Visitor{User: toUser(row.User), Simulated: row.Simulated}
	err = json.Unmarshal(row.Seats, &visitor.Seats)
	return visitor, err
}

// SignOut ends a session, if there is one.
func (s *Store) SignOut(ctx context.Context, token string) error {
	return s.transact(ctx, func(q *query.Queries) error {
		user, err := q.DeleteSession(ctx, digest(token))
		switch {
		case errors.Is(err, pgx.ErrNoRows):
			return nil
		case err != nil:
			return err
		}
		return audit(ctx, q, event.Event{Kind: event.KindSignOut, Actor: user, Summary: "Signed out"})
	})
}
