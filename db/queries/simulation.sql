-- name: SetMaintenancePlanned :exec
UPDATE maintenance SET planned = $2 WHERE cluster_id = $1;

-- name: ListClusterNamesBySource :many
SELECT name FROM clusters WHERE source = $1 ORDER BY name;

-- name: GetLastStampedRevision :one
SELECT coalesce(max(revision), @present::bigint)::bigint FROM stamps WHERE cluster_id = @cluster_id;
