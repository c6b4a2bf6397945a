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

-- name: HasUsageBuckets :one
SELECT EXISTS (SELECT FROM usage_buckets WHERE cluster_id = @cluster_id AND step = ANY(@steps::bigint[]) AND start >= @since AND start < @until);

-- name: MarkUsageAsDemo :exec
UPDATE usage_clocks SET demo_until = closed_at WHERE cluster_id = $1;

-- name: ListUsageSeries :many
SELECT * FROM usage_series WHERE cluster_id = @cluster_id AND (kind <> 'user' OR user_name = @of_user);

-- name: ListUsageSeriesOfQueues :many
SELECT * FROM usage_series WHERE cluster_id = @cluster_id AND queue = ANY(@queues::text[]);

-- name: AddUsageSeries :copyfrom
INSERT INTO usage_series (cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated, seen_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10);

-- name: AddUsageBuckets :copyfrom
INSERT INTO usage_buckets (cluster_id, step, start, series_id,
    minutes, used, guaranteed, reachable, withheld, idle, starved, needed, waiting, starts, waited, longest_wait, unplaced)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17);

-- name: RollUpUsage :exec
-- A bucket is there already if the clock has been past it before. days has the starts of report.History.Days.
INSERT INTO usage_buckets
SELECT b.cluster_id, sqlc.arg(coarse)::bigint,
    greatest((sqlc.arg(days)::timestamptz[])[width_bucket(b.start, sqlc.arg(days)::timestamptz[])],
        CASE WHEN sqlc.arg(coarse)::bigint < 1440 THEN date_bin(sqlc.arg(coarse)::bigint * '1 minute'::interval, b.start, to_timestamp(0)) END) AS bin, b.series_id,
    sum(b.minutes), sum(b.used), sum(b.guaranteed), sum(b.reachable), sum(b.withheld), sum(b.idle),
    sum(b.starved), sum(b.needed), sum(b.waiting), sum(b.starts), sum(b.waited), max(b.longest_wait), sum(b.unplaced)
FROM usage_buckets b
WHERE b.cluster_id = @cluster_id AND b.step = @fine AND b.start >= @since AND b.start < @until
GROUP BY b.cluster_id, bin, b.series_id
ON CONFLICT (cluster_id, step, start, series_id) DO UPDATE SET
    minutes = excluded.minutes, used = excluded.used, guaranteed = excluded.guaranteed, reachable = excluded.reachable,
    withheld = excluded.withheld, idle = excluded.idle, starved = excluded.starved, needed = excluded.needed,
    waiting = excluded.waiting, starts = excluded.starts, waited = excluded.waited, longest_wait = excluded.longest_wait,
    unplaced = excluded.unplaced;

-- name: PruneUsageBuckets :exec
DELETE FROM usage_buckets WHERE cluster_id = @cluster_id AND step = @step AND start >= @since AND start < @before;

-- name: MarkUsageSeriesSeen :exec
UPDATE usage_series s SET seen_at = @until
WHERE s.id IN (SELECT b.series_id FROM usage_buckets b WHERE b.cluster_id = @cluster_id AND b.step = @step AND b.start >= @since);

-- name: PruneUsageSeries :exec
DELETE FROM usage_series WHERE cluster_id = @cluster_id AND seen_at < @before;

-- name: PlanForEachCall :exec
-- A plan that is kept for any arguments would search SumUsage's list of series anew for each row.
SELECT set_config('plan_cache_mode', 'force_custom_plan', true);

-- name: SumUsage :many
-- Adds up the chosen buckets of the chosen series: for each series or, if over_time is set, for each start.
SELECT (CASE WHEN @over_time::boolean THEN extract(epoch FROM b.start)::bigint ELSE b.series_id END)::bigint AS key,
    sum(b.minutes)::bigint AS minutes, sum(b.used)::bigint AS used, sum(b.guaranteed)::bigint AS guaranteed,
    sum(b.reachable)::bigint AS reachable, sum(b.withheld)::bigint AS withheld, sum(b.idle)::bigint AS idle,
    sum(b.starved)::bigint AS starved, sum(b.needed)::bigint AS needed, sum(b.waiting)::bigint AS waiting,
    sum(b.starts)::bigint AS starts, sum(b.waited)::bigint AS waited, max(b.longest_wait)::bigint AS longest_wait,
    sum(b.unplaced)::bigint AS unplaced
FROM (SELECT unnest(@steps::bigint[]) AS step, unnest(@starts::timestamptz[]) AS start) chosen
JOIN usage_buckets b ON b.step = chosen.step AND b.start = chosen.start
WHERE b.cluster_id = @cluster_id AND b.series_id = ANY(@series::bigint[])
GROUP BY key;
