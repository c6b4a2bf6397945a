-- name: StartUsageClock :exec
INSERT INTO usage_clocks (cluster_id, began_at, closed_at)
SELECT id, @at, @at FROM clusters WHERE id = @cluster_id
ON CONFLICT DO NOTHING;

-- name: GetUsageClock :one
SELECT * FROM usage_clocks WHERE cluster_id = $1;

-- name: LockUsageClock :one
SELECT * FROM usage_clocks WHERE cluster_id = $1 FOR NO KEY UPDATE;

-- name: SetUsageClock :exec
UPDATE usage_clocks SET closed_at = $2 WHERE cluster_id = $1;

-- name: SetUsageEras :exec
UPDATE usage_clocks SET eras = $2 WHERE cluster_id = $1;

-- name: LeapUsageClock :one
UPDATE usage_clocks SET leapt_from = closed_at, leapt_to = @leapt_to::timestamptz, began_at = least(began_at, @leapt_to::timestamptz)
WHERE cluster_id = @cluster_id RETURNING *;

-- name: MarkUsageAsDemo :exec
UPDATE usage_clocks SET demo_until = closed_at WHERE cluster_id = $1;

-- name: ListUsageTracks :many
SELECT * FROM usage_tracks WHERE cluster_id = $1 ORDER BY id;

-- name: AddUsageTrack :one
INSERT INTO usage_tracks (cluster_id, tidied_at) VALUES ($1, $2) RETURNING id;

-- name: SetUsageTrackTidied :exec
UPDATE usage_tracks SET tidied_at = $2 WHERE id = $1;

-- name: GetLastUsageSpan :one
-- It is the last of the latest track.
SELECT sqlc.embed(s), t.tidied_at FROM usage_tracks t JOIN usage_spans s ON s.track_id = t.id
WHERE t.cluster_id = $1 ORDER BY t.id DESC, s.since DESC LIMIT 1;

-- name: PutUsageSpan :exec
INSERT INTO usage_spans (track_id, since, until, sampled) VALUES ($1, $2, $3, $4)
ON CONFLICT (track_id, since) DO UPDATE SET until = excluded.until;

-- name: ListUsageSpans :many
SELECT * FROM usage_spans WHERE track_id = @track_id AND until > @since AND since < @until ORDER BY since;

-- name: HasUsageSpans :one
SELECT EXISTS (
    SELECT FROM usage_tracks t JOIN usage_spans s ON s.track_id = t.id WHERE t.cluster_id = @cluster_id AND s.until > @since AND s.since < @until
);

-- name: ListUsageSeries :many
-- The series of some users, or of nobody, that lie in some tenants or queues. all_cards adds every user's cards in the tenants.
SELECT * FROM usage_series
WHERE cluster_id = @cluster_id AND (user_name = ANY(@users::text[]) OR @all_cards::boolean AND kind = 'cards')
  AND (cardinality(@places::text[]) > 0 AND tenant_path ^@ ANY(@places::text[]) OR queue = ANY(@queues::text[]));

-- name: ListUsageSeriesOf :many
SELECT s.* FROM (SELECT DISTINCT unnest(@users::text[]) AS user_name, unnest(@queues::text[]) AS queue) asked
JOIN usage_series s ON s.cluster_id = @cluster_id AND s.user_name = asked.user_name AND s.queue = asked.queue;

-- name: AddUsageSeries :copyfrom
INSERT INTO usage_series (cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9);

-- name: AddUsageLines :copyfrom
INSERT INTO usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES ($1, $2, $3, $4, $5, $6);

-- name: ListUsageRates :many
-- One page of the series that have changed since a time, each with its latest rate.
SELECT sqlc.embed(s), latest.rate FROM usage_series s CROSS JOIN LATERAL (
    SELECT l.rate FROM usage_lines l WHERE l.series_id = s.id AND l.track_id = @track_id ORDER BY l.since DESC LIMIT 1
) latest
WHERE s.cluster_id = @cluster_id AND s.id > @after
  AND (@all_series::boolean OR s.id IN (SELECT c.series_id FROM usage_lines c WHERE c.track_id = @track_id AND c.since >= @since))
ORDER BY s.id LIMIT @page::bigint;

-- name: ListUsageLines :many
-- The line that each series was on just before a moment.
SELECT asked.id::bigint AS series_id, latest.base, latest.rate
FROM unnest(@series::bigint[]) AS asked (id) CROSS JOIN LATERAL (
    SELECT l.base, l.rate FROM usage_lines l WHERE l.series_id = asked.id AND l.track_id = @track_id AND l.since < @before ORDER BY l.since DESC LIMIT 1
) latest;

-- name: ListUsageLinesOverTime :many
-- The same before each of some moments, which are counted from 0.
SELECT (cut.number - 1)::bigint AS cut, latest.base, latest.rate
FROM unnest(@series::bigint[]) AS asked (id) CROSS JOIN unnest(@cuts::timestamptz[]) WITH ORDINALITY AS cut (at, number) CROSS JOIN LATERAL (
    SELECT l.base, l.rate FROM usage_lines l WHERE l.series_id = asked.id AND l.track_id = @track_id AND l.since < cut.at ORDER BY l.since DESC LIMIT 1
) latest;

-- name: ListLongestWaits :many
-- The longest wait of each series from each of some moments, which are counted from 0, until the next.
SELECT l.series_id, (width_bucket(l.since, @cuts::timestamptz[]) - 1)::bigint AS cut, max(l.longest_wait)::bigint AS longest_wait
FROM usage_lines l
WHERE l.series_id = ANY(@series::bigint[]) AND l.track_id = @track_id AND l.since >= @since AND l.since < @until AND l.longest_wait > 0
GROUP BY 1, 2;

-- name: ThinUsageLines :exec
-- It leaves each series its last line in each bucket of step minutes. days has the starts of report.History.Days.
WITH ranked AS (
    SELECT l.series_id, l.since, max(l.since) OVER bucket AS last, max(l.longest_wait) OVER bucket AS longest_wait
    FROM usage_lines l WHERE l.track_id = @track_id AND l.since >= @since AND l.since < @until
    WINDOW bucket AS (PARTITION BY l.series_id, width_bucket(l.since, sqlc.arg(days)::timestamptz[]),
        CASE WHEN sqlc.arg(step)::bigint < 1440 THEN date_bin(sqlc.arg(step)::bigint * '1 minute'::interval, l.since, to_timestamp(0)) END)
), dropped AS (
    DELETE FROM usage_lines d USING ranked r WHERE d.series_id = r.series_id AND d.track_id = @track_id AND d.since = r.since AND r.since < r.last
)
UPDATE usage_lines SET longest_wait = r.longest_wait FROM ranked r
WHERE usage_lines.series_id = r.series_id AND usage_lines.track_id = @track_id AND usage_lines.since = r.since AND r.since = r.last
  AND usage_lines.longest_wait < r.longest_wait;

-- name: PruneUsageLines :exec
-- Of the lines before a time, it leaves those that a later total runs on from.
DELETE FROM usage_lines l WHERE l.track_id = @track_id AND l.since < @before AND coalesce((
    SELECT min(n.since) < @before FROM usage_lines n WHERE n.series_id = l.series_id AND n.track_id = l.track_id AND n.since > l.since
), cardinality(l.rate) = 0);

-- name: PruneUsageSpans :exec
WITH spans AS (DELETE FROM usage_spans WHERE usage_spans.track_id = @track_id AND usage_spans.until <= @before)
DELETE FROM usage_tracks t WHERE t.id = @track_id AND NOT EXISTS (SELECT FROM usage_spans s WHERE s.track_id = t.id AND s.until > @before);

-- name: PruneUsageSeries :exec
DELETE FROM usage_series s WHERE s.cluster_id = $1 AND (SELECT true FROM usage_lines l WHERE l.series_id = s.id LIMIT 1) IS NULL;

-- name: PlanForEachCall :exec
-- A plan that is kept for any arguments cannot leave out the conditions that do not apply, and compiling one takes longer than running it.
SELECT set_config('plan_cache_mode', 'force_custom_plan', true), set_config('jit', 'off', true);
