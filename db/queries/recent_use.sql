-- name: GetRecentUse :one
SELECT recent FROM recent_uses WHERE cluster_id = $1;

-- name: PutRecentUse :exec
WITH bumped AS (UPDATE clusters SET recent_use_version = recent_use_version + 1 WHERE id = @cluster_id)
INSERT INTO recent_uses (cluster_id, recent) VALUES (@cluster_id, @recent)
ON CONFLICT (cluster_id) DO UPDATE SET recent = excluded.recent;
