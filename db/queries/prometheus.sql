-- name: GetPrometheus :one
SELECT s.version, s.source, s.secrets, coalesce(r.read, '{}')::jsonb AS last_read
FROM prometheus_sources s LEFT JOIN card_reads r ON r.cluster_id = s.cluster_id AND r.version = s.version
WHERE s.cluster_id = $1;

-- name: PutPrometheus :exec
INSERT INTO prometheus_sources (cluster_id, version, source, secrets) VALUES ($1, $2, $3, $4)
ON CONFLICT (cluster_id) DO UPDATE SET version = excluded.version, source = excluded.source, secrets = excluded.secrets;

-- name: DeletePrometheus :exec
DELETE FROM prometheus_sources WHERE cluster_id = $1;
