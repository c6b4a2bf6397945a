-- name: ListNodes :many
SELECT node FROM nodes WHERE cluster_id = @cluster_id ORDER BY name;

-- name: PutNodes :many
INSERT INTO nodes (cluster_id, name, node)
SELECT @cluster_id, value ->> 'name', value FROM jsonb_array_elements(@nodes::jsonb)
ON CONFLICT (cluster_id, name) DO UPDATE SET node = excluded.node WHERE nodes.node <> excluded.node
RETURNING name;

-- name: DeleteOtherNodes :many
DELETE FROM nodes WHERE cluster_id = @cluster_id AND name NOT IN (SELECT unnest(@keep::text[])) RETURNING name;

-- name: MarkSynced :one
WITH earlier AS (SELECT was.components FROM clusters was WHERE was.id = @id)
UPDATE clusters SET synced_at = now(), sync_error = '', components = @components WHERE clusters.id = @id
RETURNING (clusters.components <> (SELECT earlier.components FROM earlier))::boolean AS other_components;

-- name: MarkNodesChanged :one
UPDATE clusters SET inventory_version = inventory_version + 1 WHERE id = $1 RETURNING inventory_version;

-- name: GetClusterByID :one
SELECT * FROM clusters WHERE id = $1;

-- name: SetSyncError :exec
UPDATE clusters SET sync_error = $2 WHERE id = $1 AND sync_error <> $2;

-- name: ListJobsFrom :many
SELECT job FROM jobs WHERE cluster_id = @cluster_id AND id >= @first ORDER BY id LIMIT @most;

-- name: ListNamedJobs :many
SELECT job FROM jobs WHERE cluster_id = @cluster_id AND id = ANY(@ids::text[]) ORDER BY id;

-- name: PutJobs :many
INSERT INTO jobs (cluster_id, id, job)
SELECT @cluster_id, value ->> 'id', value FROM jsonb_array_elements(@jobs::jsonb)
ON CONFLICT (cluster_id, id) DO UPDATE SET job = excluded.job WHERE jobs.job <> excluded.job
RETURNING id;

-- name: DeleteJobs :exec
DELETE FROM jobs WHERE cluster_id = @cluster_id AND id = ANY(@ids::text[]);

-- name: MarkJobsChanged :one
UPDATE clusters SET jobs_version = jobs_version + 1 WHERE id = $1 RETURNING jobs_version;

-- name: SetApplyReport :exec
UPDATE clusters SET apply_report = $2 WHERE id = $1 AND apply_report <> $2;

-- name: RecordDrift :exec
INSERT INTO drifts (cluster_id, object, queue, change) VALUES ($1, $2, $3, $4)
ON CONFLICT (cluster_id, object) DO UPDATE
SET change = excluded.change, repairs = drifts.repairs + 1, repaired_at = now();

-- name: ListDrifts :many
SELECT * FROM drifts
WHERE cluster_id = @cluster_id AND (@queue::text = '' OR queue = @queue) AND repaired_at > now() - interval '7 days'
ORDER BY repaired_at DESC, object LIMIT 50;
