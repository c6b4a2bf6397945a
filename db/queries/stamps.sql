-- name: AddStamp :execrows
INSERT INTO stamps (cluster_id, stamp, revision) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: HasStamp :one
SELECT EXISTS (SELECT 1 FROM stamps WHERE cluster_id = $1 AND stamp = $2 AND revision <= $3);

-- name: ListPlansUpTo :many
SELECT number, plan, delta FROM revisions WHERE cluster_id = $1 AND number <= $2 ORDER BY number DESC LIMIT 20;
