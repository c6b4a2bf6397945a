-- name: ListStepsTo :many
-- The last revision with a whole plan, up to the given one, and those after it. A later one whose plan is known comes in its place.
SELECT revisions.number, revisions.created_at, revisions.delta, (revisions.plan IS NOT NULL)::boolean AS whole,
    (CASE WHEN revisions.number <> @known OR revisions.created_at <> @known_at THEN revisions.plan END)::jsonb AS plan
FROM revisions
WHERE revisions.cluster_id = @cluster_id AND revisions.number <= @number AND revisions.number >= (
    SELECT max(whole.number) FROM revisions whole WHERE whole.cluster_id = @cluster_id AND whole.number <= @number
        AND (whole.plan IS NOT NULL OR whole.number = @known AND whole.created_at = @known_at)
) ORDER BY revisions.number;

-- name: GetRevisionOverlay :one
SELECT overlay FROM revisions WHERE cluster_id = $1 AND number = $2;

-- name: CreateRevision :exec
WITH advanced AS (UPDATE clusters SET revision = @number WHERE id = @cluster_id)
INSERT INTO revisions (cluster_id, number, author, summary, reason, plan, overlay, delta, subjects, undo)
VALUES (@cluster_id, @number, @author, @summary, @reason, @plan, @overlay, @delta, @subjects, @undo);

-- name: AddSeats :exec
INSERT INTO seats (cluster_id, holder_kind, holder_name, user_name)
SELECT @cluster_id, @holder_kind, @holder_name, unnest(@users::text[]);

-- name: DeleteSeats :exec
DELETE FROM seats WHERE cluster_id = $1 AND holder_kind = $2 AND holder_name = $3;

-- name: SearchRevisions :many
SELECT number, created_at, author, summary, reason, count(*) OVER () AS total FROM revisions
WHERE cluster_id = @cluster_id AND (@number::bigint = 0 OR number = @number::bigint)
  AND subjects @> @all_of::text[] AND (@everything::boolean OR subjects && @any_of::text[])
ORDER BY number DESC LIMIT sqlc.arg('limit')::bigint OFFSET sqlc.arg('offset')::bigint;

-- name: GetDelta :one
SELECT delta FROM revisions WHERE cluster_id = $1 AND number = $2;

-- name: ListUndos :many
SELECT undo FROM revisions WHERE cluster_id = $1 AND number > $2 AND undo <> '{}' ORDER BY number;
