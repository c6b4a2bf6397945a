-- name: GetOverlay :one
SELECT overlay FROM overlays WHERE cluster_id = $1;

-- name: PutOverlay :exec
INSERT INTO overlays (cluster_id, overlay) VALUES ($1, $2)
ON CONFLICT (cluster_id) DO UPDATE SET overlay = excluded.overlay;

-- name: ListTimePlans :many
SELECT * FROM time_plans WHERE cluster_id = $1 ORDER BY name COLLATE "C", id;

-- name: CreateTimePlan :exec
INSERT INTO time_plans (cluster_id, name, remarks, tenant, zone, days, opens, closes, priority, paused, overrides)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11);

-- name: UpdateTimePlan :exec
UPDATE time_plans
SET version = version + 1, name = $2, remarks = $3, tenant = $4, zone = $5, days = $6, opens = $7, closes = $8, priority = $9, paused = $10, overrides = $11
WHERE id = $1;

-- name: DeleteTimePlan :exec
DELETE FROM time_plans WHERE id = $1;

-- name: CreateRequest :one
INSERT INTO requests (user_name, kind, cluster, queue, pool, extra, until, reason, created_at, lapses_at, hundredths, personal, tenant_path)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13) RETURNING id;

-- name: GetRequest :one
SELECT * FROM requests WHERE id = $1;

-- name: ListPendingRequests :many
SELECT * FROM requests WHERE user_name = @user_name AND status = 'pending' AND lapses_at > @now;

-- name: CountRequestsSince :one
SELECT count(*) FROM requests WHERE user_name = @user_name AND created_at > @since;

-- name: ListPendingRequestsIn :many
SELECT * FROM requests WHERE cluster = @cluster AND status = 'pending' AND lapses_at > @now ORDER BY id;

-- name: SearchRequests :many
SELECT sqlc.embed(requests), count(*) OVER () AS total FROM requests
WHERE (@everyones::boolean OR user_name = @reader OR NOT orphaned AND cluster || '/' || queue || tenant_path = ANY (@managed::text[]))
  AND (@status::text = '' OR status = @status)
  AND strpos(lower(user_name || ' ' || cluster || '/' || queue || tenant_path || ' ' || reason), lower(@search::text)) > 0
ORDER BY status <> 'pending', id DESC
OFFSET sqlc.arg('offset')::bigint LIMIT sqlc.arg('limit')::bigint;

-- name: DecideRequest :execrows
UPDATE requests SET status = $2, decided_by = $3, answer = $4, decided_at = $5, granted_in = $6
WHERE id = $1 AND status = 'pending';

-- name: SetRequestUntil :exec
UPDATE requests SET until = least(until, @until::timestamptz) WHERE id = @id;

-- name: SetGrantEnds :exec
UPDATE requests SET until = grants.until
FROM (SELECT unnest(@ids::bigint[]) AS id, unnest(@ends::timestamptz[]) AS until) AS grants
WHERE requests.id = grants.id AND requests.until <> grants.until;

-- name: ReopenRequests :many
UPDATE requests SET status = 'approved' WHERE id = ANY (@ids::bigint[]) AND status = 'ended' RETURNING id;

-- name: EndRequest :many
UPDATE requests SET status = 'ended' WHERE id = $1 RETURNING id;

-- name: LapseRequests :many
UPDATE requests SET status = 'lapsed', decided_at = lapses_at WHERE status = 'pending' AND lapses_at <= @now RETURNING id;

-- name: PruneRequests :exec
DELETE FROM requests WHERE id IN (
    SELECT id FROM (
        SELECT id, greatest(decided_at, CASE WHEN status = 'ended' THEN until END) AS closed_at,
               row_number() OVER (PARTITION BY user_name ORDER BY id DESC) AS place
        FROM requests WHERE status <> 'pending' AND (status <> 'approved' OR until IS NULL)
    ) AS closed
    WHERE closed_at < @expiry::timestamptz OR place > @kept::bigint
);
