-- name: GetCardRead :one
SELECT read FROM card_reads WHERE cluster_id = $1;

-- name: PutCardRead :exec
INSERT INTO card_reads (cluster_id, version, read) VALUES ($1, $2, $3)
ON CONFLICT (cluster_id) DO UPDATE SET version = excluded.version, read = excluded.read;

-- name: ListCardWatches :many
SELECT key, watch FROM card_watches WHERE cluster_id = $1;

-- name: GetCardWatch :one
SELECT watch FROM card_watches WHERE cluster_id = $1 AND key = $2;

-- name: ListIdleWatches :many
SELECT watch FROM card_watches
WHERE cluster_id = @cluster_id AND queue = ANY(@queues::text[]) AND (noticed OR idle_since <= @since::timestamptz)
ORDER BY noticed DESC, idle_since, key;

-- name: SumCardWatches :one
SELECT coalesce(sum((watch #> '{cards,held}')::bigint), 0)::bigint AS held, coalesce(sum((watch #> '{cards,measured}')::bigint), 0)::bigint AS measured,
    coalesce(sum((watch #> '{cards,busy}')::bigint), 0)::bigint AS busy, coalesce(sum((watch #> '{cards,idle}')::bigint), 0)::bigint AS idle
FROM card_watches WHERE cluster_id = $1 AND queue = $2;

-- name: PutCardWatches :exec
INSERT INTO card_watches (cluster_id, key, queue, idle_since, noticed, watch)
SELECT @cluster_id, key, value #>> '{job,queue}', (value ->> 'since')::timestamptz, value ? 'notice', value FROM jsonb_each(@watches::jsonb)
ON CONFLICT (cluster_id, key) DO UPDATE SET idle_since = excluded.idle_since, noticed = excluded.noticed, watch = excluded.watch
WHERE card_watches.watch <> excluded.watch;

-- name: DeleteOtherCardWatches :exec
DELETE FROM card_watches WHERE cluster_id = @cluster_id AND key NOT IN (SELECT unnest(@keep::text[]));

-- name: GetNodeCards :one
SELECT cards FROM node_cards WHERE cluster_id = $1 AND node = $2;

-- name: PutNodeCards :exec
INSERT INTO node_cards (cluster_id, node, cards) SELECT @cluster_id, key, value FROM jsonb_each(@nodes::jsonb)
ON CONFLICT (cluster_id, node) DO UPDATE SET cards = excluded.cards WHERE node_cards.cards <> excluded.cards;

-- name: DeleteOtherNodeCards :exec
DELETE FROM node_cards WHERE cluster_id = @cluster_id AND node NOT IN (SELECT unnest(@keep::text[]));

-- name: AddCardUse :exec
WITH entries AS (
    SELECT value ->> 'Key' AS key, (value ->> 'Day')::date AS day, value ->> 'Model' AS model, value ->> 'Node' AS node, value ->> 'Name' AS name,
        value ->> 'Tenant' AS tenant_path, value ->> 'Queue' AS queue, value ->> 'User' AS user_name, value ->> 'Team' AS team,
        (value -> 'held')::bigint AS held, coalesce((value -> 'measured')::bigint, 0) AS measured,
        coalesce((value -> 'busy')::bigint, 0) AS busy, coalesce((value -> 'idle')::bigint, 0) AS idle
    FROM jsonb_array_elements(@entries::jsonb)
), by_node AS (
    INSERT INTO node_card_use AS u (cluster_id, node, day, model, held, measured, busy, idle)
    SELECT @cluster_id, e.node, e.day, e.model, sum(e.held), sum(e.measured), sum(e.busy), sum(e.idle) FROM entries e WHERE e.node <> '' GROUP BY 2, 3, 4
    ON CONFLICT (cluster_id, node, day, model) DO UPDATE
    SET held = u.held + excluded.held, measured = u.measured + excluded.measured, busy = u.busy + excluded.busy, idle = u.idle + excluded.idle
)
INSERT INTO job_card_use AS u (cluster_id, record, day, model, name, tenant_path, queue, user_name, team, held, measured, busy, idle)
SELECT @cluster_id, coalesce(p.record, e.key), e.day, e.model, max(e.name), max(e.tenant_path), max(e.queue), max(e.user_name), max(e.team),
    sum(e.held), sum(e.measured), sum(e.busy), sum(e.idle)
FROM entries e LEFT JOIN job_parts p ON p.cluster_id = @cluster_id AND p.key = e.key GROUP BY 2, 3, 4
ON CONFLICT (cluster_id, record, day, model) DO UPDATE
SET held = u.held + excluded.held, measured = u.measured + excluded.measured, busy = u.busy + excluded.busy, idle = u.idle + excluded.idle;

-- name: ListCardUseOfJob :many
SELECT day::text AS day, model, held, measured, busy, idle FROM job_card_use WHERE cluster_id = $1 AND record = $2;

-- name: ListCardUseOfNode :many
SELECT day::text AS day, model, held, measured, busy, idle FROM node_card_use
WHERE cluster_id = @cluster_id AND node = @node AND node_card_use.day >= (@first::text)::date;

-- name: ListCardUseOfQueue :many
SELECT day::text AS day, model, sum(held)::bigint AS held, sum(measured)::bigint AS measured, sum(busy)::bigint AS busy, sum(idle)::bigint AS idle
FROM job_card_use WHERE cluster_id = @cluster_id AND queue = @queue AND tenant_path = @tenant_path AND job_card_use.day >= (@first::text)::date
GROUP BY 1, 2;

-- Prices has each day's price of each model, and under '' that of any other. The row of the total comes first.
-- name: RankWaste :many
WITH seen AS (
    SELECT CASE @by::text WHEN 'job' THEN j.record WHEN 'queue' THEN j.queue ELSE j.user_name END AS subject,
        j.name, j.queue, j.user_name, j.day, j.model, j.held, j.measured, j.busy, j.idle
    FROM job_card_use j
    WHERE @by::text <> 'node' AND j.cluster_id = @cluster_id AND j.day >= (@first::text)::date
      AND (j.tenant_path ^@ ANY(@places::text[])
        OR j.user_name = @reader::text AND j.queue = ANY(@queues::text[]) AND j.day > (@own_after::text)::date
        OR j.team <> '' AND j.team = ANY(@teams::text[]))
      AND (@queue::text = '' OR j.queue = @queue::text)
    UNION ALL
    SELECT n.node, '', '', '', n.day, n.model, n.held, n.measured, n.busy, n.idle FROM node_card_use n
    WHERE @by::text = 'node' AND n.cluster_id = @cluster_id AND n.day >= (@first::text)::date
), prices AS (
    SELECT (value ->> 'Day')::date AS day, value ->> 'Model' AS model, (value ->> 'Price')::numeric AS price FROM jsonb_array_elements(@prices::jsonb)
), sums AS (
    SELECT s.subject, max(s.name) AS name, max(s.queue) AS queue, max(s.user_name) AS user_name,
        sum(s.held) AS held, sum(s.measured) AS measured, sum(s.busy) AS busy, sum(s.idle) AS idle,
        coalesce(sum(s.idle * coalesce(own.price, other.price)), 0) AS cost,
        coalesce(sum(s.idle) FILTER (WHERE coalesce(own.price, other.price) IS NULL), 0) AS unpriced
    FROM seen s LEFT JOIN prices own ON own.day = s.day AND own.model = s.model LEFT JOIN prices other ON other.day = s.day AND other.model = ''
    GROUP BY ROLLUP (s.subject) HAVING count(*) > 0
), ranked AS (
    SELECT t.*, count(*) OVER () - 1 AS total,
        row_number() OVER (ORDER BY t.subject IS NOT NULL, CASE WHEN @by_cost::boolean THEN t.cost END DESC, t.idle DESC, t.measured - t.busy DESC, t.subject) - 1 AS place
    FROM sums t
)
SELECT coalesce(r.subject, '')::text AS key, r.name::text AS name, r.queue::text AS queue, r.user_name::text AS user_name, r.held::bigint AS held,
    r.measured::bigint AS measured, r.busy::bigint AS busy, r.idle::bigint AS idle, r.cost::text AS cost, r.unpriced::bigint AS unpriced, r.total::bigint AS total
FROM ranked r WHERE r.place = 0 OR r.place > sqlc.arg('offset')::bigint AND r.place <= sqlc.arg('offset')::bigint + sqlc.arg('limit')::bigint ORDER BY r.place;

-- name: PruneJobCardUse :exec
DELETE FROM job_card_use WHERE cluster_id = @cluster_id AND day < (@first::text)::date;

-- name: PruneNodeCardUse :exec
DELETE FROM node_card_use WHERE cluster_id = @cluster_id AND day < (@first::text)::date;
