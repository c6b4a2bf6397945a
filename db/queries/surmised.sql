-- When the jobs with some IDs lived, of those that have ended since a time.
-- name: ListJobLives :many
SELECT (part #>> '{job,id}')::text AS id, submitted, ended::timestamptz AS ended FROM job_parts
WHERE cluster_id = @cluster_id AND ended >= @since::timestamptz AND part #>> '{job,id}' = ANY(@ids::text[]);
