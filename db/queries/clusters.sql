-- name: CreateCluster :one
INSERT INTO clusters (name, source, credentials) VALUES ($1, $2, $3) RETURNING *;

-- name: GetCluster :one
SELECT * FROM clusters WHERE name = $1;

-- name: LockCluster :one
SELECT * FROM clusters WHERE name = $1 FOR NO KEY UPDATE;

-- name: ListClusters :many
SELECT * FROM clusters ORDER BY name COLLATE "C";

-- name: SetSource :exec
UPDATE clusters SET source = $2, credentials = $3, scheduler = $4, scheduler_settings = $5,
    enforcing = false, sync_error = '', apply_report = $6 WHERE id = $1;

-- name: SetEnforcing :exec
UPDATE clusters SET enforcing = $2, apply_report = $3 WHERE id = $1 AND enforcing <> $2;

-- name: DeleteCluster :exec
DELETE FROM clusters WHERE id = $1;

-- name: Notify :exec
SELECT pg_notify(@channel::text, @payload::text);

-- name: TryLease :one
SELECT pg_try_advisory_lock(@space::int, @id::int);

-- name: EndLease :exec
SELECT pg_advisory_unlock(@space::int, @id::int);
