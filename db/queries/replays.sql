-- name: CountOpenReplays :one
SELECT count(*) AS of_all, count(*) FILTER (WHERE user_id = @user_id AND reach = @reach) AS of_user
FROM replays WHERE cluster_id = @cluster_id AND state IN ('waiting', 'running');

-- name: CreateReplay :one
INSERT INTO replays (cluster_id, user_id, reach, question, plan) VALUES ($1, $2, $3, $4, $5) RETURNING id;

-- name: TrimReplays :exec
DELETE FROM replays WHERE replays.state NOT IN ('waiting', 'running') AND replays.id IN (
    SELECT own.id FROM replays own WHERE own.cluster_id = @cluster_id AND own.user_id = @user_id ORDER BY own.id DESC OFFSET @kept::bigint
);

-- name: PruneReplays :exec
DELETE FROM replays WHERE asked_at < $1;

-- name: ListReplays :many
SELECT id, asked_at, question, state, percent, failure FROM replays
WHERE cluster_id = $1 AND user_id = $2 AND reach = $3 ORDER BY id DESC;

-- name: GetReplayAnswer :one
SELECT answer FROM replays WHERE id = $1;

-- name: CancelReplay :exec
UPDATE replays SET state = 'cancelled', plan = '{}' WHERE id = $1 AND state IN ('waiting', 'running');

-- name: ClaimReplay :one
UPDATE replays SET state = 'running', attempt = attempt + 1, heard_at = now(), percent = 0
WHERE replays.id = (
    SELECT due.id FROM replays due
    WHERE due.state IN ('waiting', 'running') AND (due.state = 'waiting' OR due.heard_at < now() - interval '30 seconds')
    ORDER BY due.id LIMIT 1 FOR UPDATE SKIP LOCKED
) RETURNING replays.id, replays.attempt, replays.reach, replays.question, replays.plan,
    (SELECT clusters.name FROM clusters WHERE clusters.id = replays.cluster_id)::text AS cluster,
    (SELECT users.name FROM users WHERE users.id = replays.user_id)::text AS user_name;

-- name: NoteReplayProgress :execrows
UPDATE replays SET heard_at = now(), percent = $3 WHERE id = $1 AND attempt = $2 AND state = 'running';

-- name: FinishReplay :exec
UPDATE replays SET state = $3, failure = $4, answer = $5, percent = 100, plan = '{}' WHERE id = $1 AND attempt = $2 AND state = 'running';

-- name: FindFirstJobPart :one
SELECT submitted FROM job_parts
WHERE cluster_id = @cluster_id AND submitted < @until AND (ended IS NULL OR ended >= @since::timestamptz) ORDER BY submitted LIMIT 1;

-- name: ListJobPartsInOrder :many
SELECT submitted, key, part FROM job_parts
WHERE cluster_id = @cluster_id AND (submitted, key) > (@after_time::timestamptz, @after_key::text)
  AND submitted < @until AND (ended IS NULL OR ended >= @since::timestamptz)
ORDER BY submitted, key LIMIT 1000;

-- The revision that was in force at a time, or else the first, and those that followed until another.
-- name: ListRevisionTimes :many
SELECT revisions.number, revisions.created_at FROM revisions
WHERE revisions.cluster_id = @cluster_id AND (revisions.created_at < @until OR revisions.number = 1) AND revisions.number >= (
    SELECT coalesce(max(old.number), 0) FROM revisions old WHERE old.cluster_id = @cluster_id AND old.created_at <= @since
) ORDER BY revisions.number;
