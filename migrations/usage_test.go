package migrations_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain/report"
	"github.com/allot-project/allot/internal/dbtest"
	"github.com/allot-project/allot/migrations"
)

// usageInBuckets samples 40 days, with gaps, and a few minutes that a wrong clock put into 2096. It keeps each tier as long as Allot did.
const usageInBuckets = `
INSERT INTO clusters (name, source) VALUES ('lab', 'none');
INSERT INTO usage_clocks (cluster_id, began_at, closed_at) SELECT id, '2026-02-01Z', '2026-03-13 05:37Z' FROM clusters;
INSERT INTO usage_series (cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated, seen_at)
SELECT id, kind, path, queue, v.name, '', '', '', false, now() FROM clusters, (VALUES
    ('coverage', '', '', ''), ('grant', 'root/', 'a', ''), ('cards', 'root/', 'a', 'ann'), ('cards', 'root/', 'a', ''),
    ('waits', 'root/', 'a', 'ann'), ('waits', 'root/team/', 'b', 'bob')) v (kind, path, queue, name);
CREATE TABLE sampled AS
SELECT s.cluster_id, s.id AS series_id, at, 1 + (extract(epoch FROM at)::bigint / 60 * s.id) % 11 AS n
FROM usage_series s, (
    SELECT generate_series('2026-02-01Z'::timestamptz, '2026-03-13 01:00Z', '613 minutes')
    UNION SELECT generate_series('2026-03-13 02:00Z'::timestamptz, '2026-03-13 05:36Z', '7 minutes')
    UNION SELECT generate_series('2096-01-01 00:05Z'::timestamptz, '2096-01-01 00:07Z', '1 minute')
) times (at);
INSERT INTO usage_buckets
SELECT cluster_id, step, date_bin(step * interval '1 minute', at, to_timestamp(0)) AS start, series_id, count(*),
    sum(n), 2 * sum(n), 3 * sum(n), 4 * sum(n), 5 * sum(n), 6 * sum(n), 7 * sum(n), 8 * sum(n), 9 * sum(n), 10 * sum(n), max(n), 11 * sum(n)
FROM sampled JOIN (VALUES
    (1, '2026-03-13 03:30Z'::timestamptz, 'infinity'::timestamptz), (10, '2026-03-11 05:00Z', '2026-03-13 05:30Z'),
    (60, '2026-02-06Z', '2026-03-13 05:00Z'), (1440, '2026-02-01Z', '2026-03-13Z')) tiers (step, since, until) ON at >= since AND at < until
GROUP BY 1, 2, 3, 4;
CREATE TABLE sampled_series AS TABLE usage_series`

// databaseBefore returns the URL of a database that has the migrations before one.
func databaseBefore(t *testing.T, number string) string {
	t.Helper()
	url, earlier := dbtest.EmptyURL(t), fstest.MapFS{}
	names, err := filepath.Glob("*.sql")
	require.NoError(t, err)
	for _, name := range names {
		if name < number {
			data, err := os.ReadFile(name)
			require.NoError(t, err)
			earlier[name] = &fstest.MapFile{Data: data}
		}
	}
	require.NoError(t, migrations.UpFrom(url, earlier))
	return url
}

func TestUsageKeepsEverySampleWhenItsBucketsBecomeLines(t *testing.T) {
	t.Parallel()
	url := databaseBefore(t, "0029")
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer func() { require.NoError(t, conn.Close(t.Context())) }()
	_, err = conn.Exec(t.Context(), usageInBuckets)
	require.NoError(t, err)

	require.NoError(t, migrations.Up(url))

	// Each span is a bucket. Its line must have the totals of all minutes before the next, and the longest wait of its own.
	rows, err := conn.Query(t.Context(), `
		SELECT s.kind, span.since, l.base, l.longest_wait, span.sampled + extract(epoch FROM span.until - span.since)::bigint / 60,
			count(DISTINCT m.at), count(*), sum(m.n)::bigint, max(m.n) FILTER (WHERE m.at >= span.since)
		FROM (SELECT *, lead(since, 1, 'infinity') OVER (ORDER BY since) AS next FROM usage_spans) span
		CROSS JOIN usage_series s
		JOIN usage_lines l ON l.series_id = s.id AND l.since = span.since
		JOIN sampled_series part ON part.id = s.id OR s.kind = 'queue ' || part.kind AND s.queue = part.queue
			OR s.kind = 'tenant ' || part.kind AND part.tenant_path ^@ s.tenant_path
		JOIN sampled m ON m.series_id = part.id AND m.at < span.next
		GROUP BY s.id, 2, 3, 4, 5`)
	require.NoError(t, err)
	var (
		kind                string
		since               time.Time
		base                []int64
		longest, sampled, n int64
		want                report.Sums
		minutes             int64
	)
	checked, err := pgx.ForEachRow(rows, []any{&kind, &since, &base, &longest, &sampled, &minutes, &want.Minutes, &want.Used, &n}, func() error {
		u := want.Used
		require.Equal(t, report.Sums{
			Minutes: want.Minutes, Used: u, Guaranteed: 2 * u, Reachable: 3 * u, Withheld: 4 * u, Idle: 5 * u,
			Starved: 6 * u, Needed: 7 * u, Waiting: 8 * u, Starts: 9 * u, Waited: 10 * u, Unplaced: 11 * u,
		}, report.VectorOf(base).Since(report.Vector{}), "%s from %v", kind, since)
		require.Equal(t, []int64{minutes, n}, []int64{sampled, longest}, "%s from %v", kind, since)
		return nil
	})
	require.NoError(t, err)
	// Five series, with three totals of queues and two of tenants, at the finest grain that was kept.
	require.Equal(t, []int{int(checked.RowsAffected())}, column(t, url, `SELECT 10 * count(DISTINCT date_bin(CASE
		WHEN at >= '2026-03-13 03:30Z' THEN 1 WHEN at >= '2026-03-11 05:00Z' THEN 10 WHEN at >= '2026-02-06Z' THEN 60 ELSE 1440
		END * interval '1 minute', at, to_timestamp(0))) FROM sampled`))
}
