package db

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/roster"
)

// RosterImport is a list of users and their seats that an admin wants added.
type RosterImport struct {
	By     domain.User
	Roster roster.Roster
	// Faults were found in reading it. They are returned with its conflicts.
	Faults roster.Faults
	// Cluster is for the rows that name none. It may be empty.
	Cluster string
	// Reason and Preview are those of an Edit.
	Reason  string
	Preview bool
}

// ImportRoster adds all of the users and seats, or none. Bad input gives domain.Problems.
func (s *Store) ImportRoster(ctx context.Context, in RosterImport) (result roster.Additions, err error) {
	err = s.transact(ctx, func(q *query.Queries) error {
		if err := planForManyUsers(ctx, q); err != nil {
			return err
		}
		rows, present, err := s.lockPresent(ctx, q, in.Roster)
		if err != nil {
			return err
		}
		if _, exists := present.Plans[in.Cluster]; in.Cluster != "" && !exists {
			return domain.Problems{{Field: "cluster", Message: domain.NotFound("cluster", in.Cluster).Error()}}
		}
		var conflicts roster.Faults
		result, conflicts = in.Roster.Additions(present, in.Cluster)
		if err := slices.Concat(in.Faults, conflicts).Err(); err != nil {
			return err
		}
		if err := s.addRoster(ctx, q, rows, in, &result); err != nil || !in.Preview {
			return err
		}
		return errRolledBack
	})
	switch {
	case errors.Is(err, errRolledBack):
		return result, nil
	case isDuplicate(err):
		return result, domain.Refuse(domain.ErrStale, "Someone has just added one of these users. Nothing was saved; try again.")
	}
	return result, err
}

// lockPresent locks every cluster, by name, so that two imports cannot wait for each other.
func (s *Store) lockPresent(ctx context.Context, q *query.Queries, list roster.Roster) (rows []query.Cluster, present roster.Present, err error) {
	present = roster.Present{Users: map[string]domain.User{}, Plans: map[string]domain.Plan{}}
	clusters, err := q.ListClusters(ctx)
	if err != nil {
		return nil, present, err
	}
	for _, listed := range clusters {
		row, err := q.LockCluster(ctx, listed.Name)
		if errors.Is(err, pgx.ErrNoRows) {
			continue // removed this moment
		} else if err != nil {
			return nil, present, err
		}
		state, err := s.stateAt(ctx, q, row)
		if err != nil {
			return nil, present, err
		}
		overlay, err := readOverlay(ctx, q, row.ID)
		if err != nil {
			return nil, present, err
		}
		rows, present.Plans[row.Name] = append(rows, row), overlay.Lasting(state.Plan)
	}

	names := make([]string, len(list.Entries))
	for i, entry := range list.Entries {
		names[i] = strings.ToLower(entry.User)
	}
	users, err := q.LockUsersNamed(ctx, names)
	for _, user := range users {
		present.Users[strings.ToLower(user.Name)] = domain.User{Name: user.Name, Role: user.Role}
	}
	return rows, present, err
}

func (s *Store) addRoster(ctx context.Context, q *query.Queries, clusters []query.Cluster, in RosterImport, add *roster.Additions) error {
	if err := insertUsers(ctx, q, add.Users); err != nil {
		return err
	}
	for _, row := range clusters {
		if !slices.ContainsFunc(add.Seats, func(seat domain.Seat) bool { return seat.Cluster == row.Name }) {
			continue
		}
		edit := Edit{By: in.By, Summary: "Imported members and tenant admins", Reason: in.Reason, Preview: in.Preview, kind: editSeats}
		edit.Apply = func(plan domain.Plan, _ *domain.State) error {
			add.Seat(row.Name, plan)
			return nil
		}
		out, err := s.change(ctx, q, row, edit)
		if err != nil {
			return err
		}
		warnings := slices.Concat(out.After.WarningsSince(out.Before), out.warnings(in.By))
		add.Changes = append(add.Changes, roster.Change{Cluster: row.Name, Differences: out.Differences(in.By), Warnings: warnings})
	}
	return nil
}

// insertUsers adds users without a password, many at a time, since the clusters are locked meanwhile.
func insertUsers(ctx context.Context, q *query.Queries, users []domain.User) error {
	const perAuditEntry = 50
	byRole := map[string][]string{}
	for _, user := range users {
		byRole[string(user.Role)] = append(byRole[string(user.Role)], user.Name)
	}
	for _, role := range domain.SortedNames(byRole) {
		for names := range slices.Chunk(byRole[role], perAuditEntry) {
			if err := q.CreateUsers(ctx, query.CreateUsersParams{Names: names, Role: role, PasswordHash: noPassword}); err != nil {
				return err
			}
			if err := auditUser(ctx, q, "Imported with the role `%s`: `%s`", role, strings.Join(names, "`, `")); err != nil {
				return err
			}
		}
	}
	return nil
}
