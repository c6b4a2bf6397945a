package domain

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"
)

// Role is what a user may do everywhere. A tenant admin is a user whom a
// tenant lists among its admins.
type Role string

// The roles.
const (
	RoleAdmin Role = "admin"
	RoleUser  Role = "user"
)

// Limits on accounts.
const (
	MaxUsernameLength = 128
	MinPasswordLength = 8
	MaxPasswordBytes  = 72 // all that bcrypt reads
)

// User is someone who can sign in.
type User struct {
	ID      int64
	Name    string
	Role    Role
	Created time.Time
	// Passwordless is set for a user who can get in by single sign-on only.
	Passwordless bool
	// Generation counts how often all the user's sessions and tokens were ended.
	Generation int64
	// NameReused is set if a user who has been removed had the name before.
	NameReused bool
}

// OwnSince is from when on all that was recorded under the user's name is theirs. It is zero unless
// someone else had the name, since people often run jobs before they get an account.
func (u User) OwnSince() time.Time {
	if u.NameReused {
		return u.Created
	}
	return time.Time{}
}

// IsAdmin reports whether the user may do everything.
func (u User) IsAdmin() bool { return u.Role == RoleAdmin }

// Seat is a user's place in a plan: a queue's member or a tenant's admin.
type Seat struct {
	Cluster string
	Holder  Holder
	User    string
}

// UsersOf returns a queue's members or a tenant's admins.
func (p Plan) UsersOf(h Holder) []string {
	if h.IsQueue() {
		return p.Queues[h.Name].Members
	}
	return p.Tenants[h.Name].Admins
}

var usernamePattern = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9._@-]*$`)

// CheckUsername checks the name of a user.
func CheckUsername(name string) error {
	switch {
	case name == "":
		return errors.New("is required")
	case !usernamePattern.MatchString(name):
		return errors.New("can hold only letters, digits and . _ - @, and cannot start with . - or @")
	case len(name) > MaxUsernameLength:
		return fmt.Errorf("can have at most %d characters", MaxUsernameLength)
	case strings.EqualFold(name, DefaultUser):
		return errors.New("is that of the built-in user policy; choose another")
	}
	return nil
}

// CheckPassword checks a new password.
func CheckPassword(password string) error {
	switch {
	case utf8.RuneCountInString(password) < MinPasswordLength:
		return fmt.Errorf("must have at least %d characters", MinPasswordLength)
	case len(password) > MaxPasswordBytes:
		return fmt.Errorf("can have at most %d bytes; this has %d", MaxPasswordBytes, len(password))
	}
	return CheckText(password)
}

// CheckRole checks a role that came from outside.
func CheckRole(role Role) error {
	if role != RoleAdmin && role != RoleUser {
		return errors.New("must be `admin` or `user`")
	}
	return nil
}
