package migrations_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/migrations"
)

func TestEarlierRemovalsAreReadFromTheAuditLog(t *testing.T) {
	t.Parallel()
	url := databaseBefore(t, "0031")
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer func() { require.NoError(t, conn.Close(t.Context())) }()
	_, err = conn.Exec(t.Context(), `
		INSERT INTO users (id, name, role, password_hash) OVERRIDING SYSTEM VALUE VALUES (1, 'ann', 'user', ''), (2, 'bob', 'user', '');
		INSERT INTO audit_log (kind, actor, source, summary) SELECT 'user', 'admin', 'web', replace(summary, '"', chr(96))
		FROM unnest(ARRAY['Removed user "ann"', 'Removed user "ann"', 'Removed user "cy"', 'Changed the password of "bob"']) summary`)
	require.NoError(t, err)

	require.NoError(t, migrations.Up(url))

	require.Equal(t, []int{1}, column(t, url, "SELECT id FROM users WHERE name_reused"))
	require.Equal(t, []int{2}, column(t, url, "SELECT count(*) FROM removed_users"))
}
