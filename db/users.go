package db

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"golang.org/x/crypto/bcrypt"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/account"
	"github.com/allot-project/allot/domain/event"
)

// FirstAdmin is the name of the user whom the first start creates.
const FirstAdmin = "admin"

// noPassword is the hash of a user without a password. Nothing matches it.
const noPassword = ""

func toUser(row query.User) domain.User {
	return domain.User{
		ID: row.ID, Name: row.Name, Role: row.Role, Created: row.CreatedAt, Passwordless: row.PasswordHash == noPassword, Generation: row.Generation,
		NameReused: row.NameReused,
	}
}

func (s *Store) hash(password string) (string, error) {
	hash, err := bcrypt.GenerateFromPassword([]byte(password), s.passwordCost)
	return string(hash), err
}

// CreateUser adds a user. Bad input gives domain.Problems.
func (s *Store) CreateUser(ctx context.Context, name, password string, role domain.Role) (user domain.User, err error) {
	taken := domain.Problems{{Field: "username", Message: "There is already a user with this name."}}
	problems := account.CheckNewUser(name, password, role)
	if _, err := s.userRow(ctx, name); err == nil {
		problems = slices.Concat(taken, problems)
	}
	if len(problems) > 0 {
		return user, problems
	}
	hash, err := s.hash(password)
	if err != nil {
		return user, err
	}
	err = s.transact(ctx, func(q *query.Queries) (err error) {
		user, err = insertUser(ctx, q, name, hash, role)
		return err
	})
	if isDuplicate(err) {
		return domain.User{}, taken
	}
	return user, err
}

// insertUser stores a user whose name and role have been checked.
func insertUser(ctx context.Context, q *query.Queries, name, hash string, role domain.Role) (domain.User, error) {
	row, err := q.CreateUser(ctx, query.CreateUserParams{Name: name, Role: role, PasswordHash: hash})
	if err != nil {
		return domain.User{}, err
	}
	return toUser(row), auditUser(ctx, q, "Added user `%s` with the role `%s`", name, role)
}

// planForManyUsers keeps a transaction from the query plans that its connection made while there
// were few users. Those read the whole table, and the foreign key of the seats runs one for each seat.
func planForManyUsers(ctx context.Context, q *query.Queries) error { return q.PlanForEachCall(ctx) }

// freeUsernames returns those of the names that new users can have. Letter case makes no name another.
func freeUsernames(ctx context.Context, q *query.Queries, names []string) (free []string, err error) {
	var valid, lowercase []string
	for _, name := range names {
		if domain.CheckUsername(name) == nil {
			valid, lowercase = append(valid, name), append(lowercase, strings.ToLower(name))
		}
	}
	users, err := q.LockUsersNamed(ctx, lowercase)
	if err != nil {
		return nil, err
	}
	taken := map[string]bool{}
	for _, user := range users {
		taken[strings.ToLower(user.Name)] = true
	}
	for i, name := range valid {
		if !taken[lowercase[i]] {
			taken[lowercase[i]], free = true, append(free, name)
		}
	}
	return free, nil
}

// CreateFirstAdmin creates FirstAdmin if there are no users yet, and reports whether it did.
func (s *Store) CreateFirstAdmin(ctx context.Context, password string) (bool, error) {
	if err := domain.CheckPassword(password); err != nil {
		return false, fmt.Errorf("the admin password %w", err)
	}
	hash, err := s.hash(password)
	if err != nil {
		return false, err
	}
	var created int64
	err = s.transact(ctx, func(q *query.Queries) (err error) {
		created, err = q.CreateFirstUser(ctx, query.CreateFirstUserParams{Name: FirstAdmin, Role: domain.RoleAdmin, PasswordHash: hash})
		if created == 0 {
			return err
		}
		return auditUser(ctx, q, "Added the first admin, `%s`", FirstAdmin)
	})
	return created > 0, err
}

// User finds a user by name, in any letter case.
func (s *Store) User(ctx context.Context, name string) (domain.User, error) {
	row, err := s.userRow(ctx, name)
	return toUser(row), err
}

func (s *Store) userRow(ctx context.Context, name string) (query.User, error) {
	if domain.CheckUsername(name) != nil {
		return query.User{}, domain.NotFound("user", name)
	}
	row, err := s.queries.GetUser(ctx, name)
	if errors.Is(err, pgx.ErrNoRows) {
		err = domain.NotFound("user", name)
	}
	return row, err
}

// SearchUsers returns one page of the users that match, by name, and how many match in all.
func (s *Store) SearchUsers(ctx context.Context, search account.UserSearch) (users []domain.User, total int, err error) {
	if domain.CheckText(search.Text) == nil { // else no name holds it, and PostgreSQL would refuse it
		var rows []query.SearchUsersRow
		rows, err = s.queries.SearchUsers(ctx, query.SearchUsersParams{
			Search: search.Text, Role: string(search.Role), Restricted: search.Restricted, Among: search.Among,
			Offset: int64(search.Offset), Limit: int64(search.Limit),
		})
		for _, row := range rows {
			users, total = append(users, toUser(row.User)), int(row.Total)
		}
	}
	return users, total, err
}

// Seats returns the queues and tenants of the users, in all clusters.
func (s *Store) Seats(ctx context.Context, users ...string) ([]domain.Seat, error) {
	return listSeats(ctx, s.queries, users)
}

func listSeats(ctx context.Context, q *query.Queries, users []string) ([]domain.Seat, error) {
	rows, err := q.ListSeats(ctx, users)
	seats := make([]domain.Seat, len(rows))
	for i, row := range rows {
		seats[i] = domain.Seat{Cluster: row.Cluster, Holder: domain.Holder{Kind: row.HolderKind, Name: row.HolderName}, User: row.UserName}
	}
	return seats, err
}

// SetPassword changes a user's password and ends all their sessions and tokens, since whoever knew the old one could have made them.
func (s *Store) SetPassword(ctx context.Context, user domain.User, password string) error {
	var problems domain.Problems
	if !problems.Check("password", "Password", domain.CheckPassword(password)) {
		return problems
	}
	hash, err := s.hash(password)
	if err != nil {
		return err
	}
	return s.transact(ctx, func(q *query.Queries) error {
		if err := q.SetPasswordHash(ctx, query.SetPasswordHashParams{ID: user.ID, PasswordHash: hash}); err != nil {
			return err
		}
		if err := endSessionsAndTokens(ctx, q, user.ID); err != nil {
			return err
		}
		return auditUser(ctx, q, "Changed the password of `%s`", user.Name)
	})
}

// endSessionsAndTokens begins with the generation, whose lock waits for a token that is being made.
func endSessionsAndTokens(ctx context.Context, q *query.Queries, user int64) error {
	return errors.Join(q.NextGeneration(ctx, user), q.DeleteUserSessions(ctx, user), q.DeleteUserTokens(ctx, user))
}

// SetRole changes a user's role. The last admin stays one.
func (s *Store) SetRole(ctx context.Context, user domain.User, role domain.Role) error {
	var problems domain.Problems
	if !problems.Check("role", "Role", domain.CheckRole(role)) {
		return problems
	}
	return s.transact(ctx, func(q *query.Queries) error {
		if role != domain.RoleAdmin {
			if err := keepAnAdmin(ctx, q, user); err != nil {
				return err
			}
		}
		return setRole(ctx, q, user, role)
	})
}

// setRole gives a role that no group can take away.
func setRole(ctx context.Context, q *query.Queries, user domain.User, role domain.Role) error {
	if changed, err := q.SetRole(ctx, query.SetRoleParams{ID: user.ID, Role: role}); changed == 0 {
		return err
	}
	if err := q.ForgetGroupAdmin(ctx, user.ID); err != nil {
		return err
	}
	return auditUser(ctx, q, "Changed the role of `%s` to `%s`", user.Name, role)
}

// DeleteUser removes a user and ends their sessions, unless a plan names them.
// A preview only reports what would stand in the way.
func (s *Store) DeleteUser(ctx context.Context, user domain.User, preview bool) error {
	return s.transact(ctx, func(q *query.Queries) error {
		if !preview { // first, since a change of a plan locks its cluster before its users
			if err := forgetOtherNames(ctx, q, user.Name); err != nil {
				return err
			}
		}
		if err := keepAnAdmin(ctx, q, user); err != nil {
			return err
		}
		// With the lock, a plan that is about to name the user either is seen here or sees them gone.
		if err := q.LockUser(ctx, user.ID); err != nil {
			return err
		}
		seats, err := listSeats(ctx, q, []string{user.Name})
		if err != nil {
			return err
		}
		if err := account.ExpectNoSeats(seats); err != nil || preview {
			return err
		}
		if removed, err := q.DeleteUser(ctx, user.ID); removed == 0 {
			return err
		}
		return auditUser(ctx, q, "Removed user `%s`", user.Name)
	})
}

// keepAnAdmin locks all admins, so that two cannot remove each other.
func keepAnAdmin(ctx context.Context, q *query.Queries, leaving domain.User) error {
	admins, err := q.LockAdmins(ctx)
	return cmp.Or(err, account.ExpectAnotherAdmin(admins, leaving))
}

func auditUser(ctx context.Context, q *query.Queries, format string, args ...any) error {
	return audit(ctx, q, event.Event{Kind: event.KindUser, Summary: fmt.Sprintf(format, args...)})
}
