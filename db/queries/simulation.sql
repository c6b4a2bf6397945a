-- name: SetMaintenancePlanned :exec
UPDATE maintenance SET planned = $2 WHERE cluster_id = $1;

-- name: ListClusterNamesBySource :many
SELECT name FROM clusters WHERE source = $1 ORDER BY name;

-- name: GetLastStampedRevision :one
SELECT coalesce(max(revision), @present::bigint)::bigint FROM stamps WHERE cluster_id = @cluster_id;

-- name: DeleteCardUseAndReplays :exec
WITH of_jobs AS (DELETE FROM job_card_use WHERE job_card_use.cluster_id = @cluster_id),
     of_nodes AS (DELETE FROM node_card_use WHERE node_card_use.cluster_id = @cluster_id),
     watches AS (DELETE FROM card_watches WHERE card_watches.cluster_id = @cluster_id),
     cards AS (DELETE FROM node_cards WHERE node_cards.cluster_id = @cluster_id)
DELETE FROM replays WHERE replays.cluster_id = @cluster_id;
