-- name: GetJobClock :one
SELECT confirmed_at, exits_at FROM job_clocks WHERE cluster_id = $1;

-- name: SetJobClock :exec
INSERT INTO job_clocks (cluster_id, confirmed_at) VALUES ($1, $2)
ON CONFLICT (cluster_id) DO UPDATE SET confirmed_at = excluded.confirmed_at;

-- name: SetExitsClock :exec
UPDATE job_clocks SET exits_at = confirmed_at WHERE cluster_id = $1;

-- name: GetJobParts :many
SELECT key, record, part, booked FROM job_parts WHERE cluster_id = @cluster_id AND key = ANY(@keys::text[]);

-- name: ListLastingJobKeys :many
SELECT key FROM job_parts WHERE cluster_id = $1 AND ended IS NULL;

-- The latest record of each family.
-- name: ListJobKin :many
SELECT families.family::text AS family, latest.record::text AS record, count(parts.ended) AS ended_parts,
    bool_or(parts.ended IS NULL) AS lasts, coalesce(max(parts.ended), 'epoch')::timestamptz AS ended
FROM unnest(@families::text[]) AS families (family)
CROSS JOIN LATERAL (
    SELECT newest.record FROM job_parts newest
    WHERE newest.cluster_id = @cluster_id AND newest.family = families.family ORDER BY newest.submitted DESC LIMIT 1
) latest
JOIN job_parts parts ON parts.cluster_id = @cluster_id AND parts.record = latest.record
GROUP BY 1, 2;

-- name: PutJobParts :exec
INSERT INTO job_parts (cluster_id, key, record, family, submitted, ended, part, booked)
SELECT @cluster_id, value ->> 'Key', value ->> 'Record', value ->> 'Family',
    (value #>> '{Part,job,submitted}')::timestamptz, (value #>> '{Part,end,at}')::timestamptz, value -> 'Part', true
FROM jsonb_array_elements(@parts::jsonb)
ON CONFLICT (cluster_id, key) DO UPDATE SET submitted = excluded.submitted, ended = excluded.ended, part = excluded.part, booked = true
WHERE job_parts.part <> excluded.part OR NOT job_parts.booked;

-- name: ListPartsOfRecords :many
SELECT record, part FROM job_parts
WHERE job_parts.cluster_id = @cluster_id AND record = ANY(@records::text[])
ORDER BY record, submitted, key;

-- name: ListLastingRecords :many
SELECT DISTINCT record FROM job_parts WHERE cluster_id = @cluster_id AND record = ANY(@records::text[]) AND ended IS NULL;

-- name: DeleteEndedJobs :exec
DELETE FROM ended_jobs WHERE cluster_id = @cluster_id AND record = ANY(@records::text[]);

-- name: AddEndedJobs :copyfrom
INSERT INTO ended_jobs (cluster_id, record, ended, tenant_path, queue, user_name, team, outcome, evicted, words, summary)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11);

-- Rows beyond the page are only counted, so their summaries are not read.
-- name: SearchEndedJobs :many
WITH found AS MATERIALIZED (
    SELECT j.record, j.ended FROM ended_jobs j
    WHERE j.cluster_id = @cluster_id AND j.ended >= @since AND j.ended < @until
      AND (cardinality(@places::text[]) > 0 AND j.tenant_path ^@ ANY(@places::text[])
        OR j.user_name = @reader::text AND j.queue = ANY(@queues::text[]) AND j.ended >= @own_since
        OR j.team <> '' AND j.team = ANY(@teams::text[]))
      AND (@queue::text = '' OR j.queue = @queue::text)
      AND (@user_name::text = '' OR j.user_name = @user_name::text)
      AND (@outcome::text = '' OR j.outcome = @outcome::text)
      AND (j.evicted OR NOT @evicted::boolean)
      AND (@pattern::text = '%%' OR j.words LIKE @pattern::text)
    ORDER BY j.ended DESC, j.record
    LIMIT @count_to::bigint
), page AS (
    SELECT found.record FROM found ORDER BY found.ended DESC, found.record LIMIT sqlc.arg('limit')::bigint OFFSET sqlc.arg('offset')::bigint
)
SELECT listed.summary, (SELECT count(*) FROM found) AS total
FROM page JOIN ended_jobs listed ON listed.cluster_id = @cluster_id AND listed.record = page.record
ORDER BY listed.ended DESC, listed.record;

-- name: PruneJobRecords :execrows
WITH pruned AS (
    DELETE FROM ended_jobs WHERE ended_jobs.cluster_id = @cluster_id AND ended_jobs.record IN (
        SELECT old.record FROM ended_jobs old WHERE old.cluster_id = @cluster_id AND old.ended < @before LIMIT 2000
    ) RETURNING ended_jobs.record
)
DELETE FROM job_parts WHERE job_parts.cluster_id = @cluster_id AND job_parts.record IN (SELECT pruned.record FROM pruned);

-- name: DeleteJobRecords :exec
WITH summaries AS (DELETE FROM ended_jobs WHERE ended_jobs.cluster_id = @cluster_id),
     clock AS (DELETE FROM job_clocks WHERE job_clocks.cluster_id = @cluster_id)
DELETE FROM job_parts WHERE job_parts.cluster_id = @cluster_id;
