-- name: OpenLedger :exec
INSERT INTO ledgers (cluster_id, began, opens) VALUES (@cluster_id, @at, @at) ON CONFLICT DO NOTHING;

-- name: GetLedger :one
SELECT sqlc.embed(l), coalesce(c.confirmed_at, l.began)::timestamptz AS seen, coalesce(c.exits_at, c.confirmed_at, l.began)::timestamptz AS told,
    greatest(l.began, (
        SELECT max(b.until) FROM ledger_breaks b WHERE b.cluster_id = l.cluster_id AND extract(epoch FROM b.until - b.since) >= @long_break::bigint
    ))::timestamptz AS watched
FROM ledgers l LEFT JOIN job_clocks c ON c.cluster_id = l.cluster_id
WHERE l.cluster_id = @cluster_id;

-- name: AmendLedger :exec
UPDATE ledgers SET amended = least(amended, @at::timestamptz), opens = CASE WHEN closed = '' THEN least(opens, @at::timestamptz) ELSE opens END
WHERE cluster_id = @cluster_id AND (@at::timestamptz < least(amended, settled) OR closed = '' AND @at::timestamptz < opens);

-- name: BackdateLedger :exec
UPDATE ledgers SET began = @at WHERE cluster_id = @cluster_id AND began > @at;

-- name: SettleLedger :exec
UPDATE ledgers SET settled = @settled, settled_in = @settled_in, amended = NULL, edition = edition + 1 WHERE cluster_id = @cluster_id;

-- name: ListUnbookedJobKeys :many
SELECT key FROM job_parts WHERE cluster_id = $1 AND NOT booked LIMIT 2000;

-- name: AddLedgerSteps :exec
INSERT INTO ledger_steps (cluster_id, at, tenant_path, queue, user_name, pool, resource, billable, amount)
SELECT @cluster_id, unnest(@ats::timestamptz[]), unnest(@tenants::text[]), unnest(@queues::text[]), unnest(@users::text[]),
    unnest(@pools::text[]), unnest(@resources::text[]), unnest(@billables::text[]), unnest(@amounts::bigint[])
ON CONFLICT (cluster_id, at, tenant_path, queue, user_name, pool, resource, billable) DO UPDATE SET amount = ledger_steps.amount + excluded.amount;

-- name: DeleteVoidLedgerSteps :exec
DELETE FROM ledger_steps WHERE cluster_id = $1 AND amount = 0;

-- What is held at a moment is what the later steps give back.
-- name: ListLedgerHoldings :many
SELECT tenant_path, queue, user_name, pool, resource, billable, (-sum(amount))::bigint AS held FROM ledger_steps
WHERE cluster_id = @cluster_id AND at > @at
  AND (@queue::text = '' OR queue = @queue::text) AND (NOT @only_gpus::boolean OR billable = 'gpu' OR billable ^@ 'gpu/')
GROUP BY tenant_path, queue, user_name, pool, resource, billable HAVING sum(amount) <> 0;

-- name: ListLedgerSteps :many
SELECT * FROM ledger_steps WHERE cluster_id = @cluster_id AND at > @since AND at <= @until AND amount <> 0
  AND (@queue::text = '' OR queue = @queue::text) AND (NOT @only_gpus::boolean OR billable = 'gpu' OR billable ^@ 'gpu/')
ORDER BY at;

-- name: ListLedgerTerms :many
SELECT * FROM ledger_terms WHERE cluster_id = @cluster_id AND (until IS NULL OR until > @since::timestamptz) AND since <= @until::timestamptz;

-- Where the queues stood, or one of them, without what they were promised.
-- name: ListLedgerPlaces :many
SELECT since, until, (terms ->> 'tenant')::text AS tenant_path, (terms ->> 'queue')::text AS queue FROM ledger_terms
WHERE cluster_id = @cluster_id AND (until IS NULL OR until > @since::timestamptz) AND since <= @until::timestamptz
  AND (@holder::text = '' OR holder = @holder::text) AND terms ? 'queue';

-- Terms of a later time are those of a clock that ran ahead.
-- name: DropLaterLedgerTerms :exec
WITH dropped AS (DELETE FROM ledger_terms t WHERE t.cluster_id = @cluster_id AND t.since >= @at)
UPDATE ledger_terms SET until = NULL WHERE ledger_terms.cluster_id = @cluster_id AND ledger_terms.since < @at AND ledger_terms.until >= @at;

-- name: EndLedgerTerms :exec
UPDATE ledger_terms SET until = @at::timestamptz WHERE cluster_id = @cluster_id AND until IS NULL AND holder = ANY(@holders::text[]);

-- name: AddLedgerTerms :copyfrom
INSERT INTO ledger_terms (cluster_id, holder, since, terms) VALUES ($1, $2, $3, $4);

-- name: AddLedgerBreak :exec
INSERT INTO ledger_breaks (cluster_id, since, until) VALUES ($1, $2, $3) ON CONFLICT (cluster_id, since) DO UPDATE SET until = excluded.until;

-- name: DropLaterLedgerBreaks :exec
DELETE FROM ledger_breaks WHERE cluster_id = @cluster_id AND until > @after;

-- name: ListLedgerBreaks :many
SELECT since, until FROM ledger_breaks WHERE cluster_id = @cluster_id AND until > @since AND since < @until;

-- It replaces the days from first to day with the entries of day, and writes only those that differ.
-- name: PutLedgerDay :exec
WITH entries AS (
    SELECT unnest(@tenants::text[]) AS tenant_path, unnest(@queues::text[]) AS queue, unnest(@users::text[]) AS user_name,
        unnest(@billables::text[]) AS billable, unnest(@guaranteed::bigint[]) AS guaranteed, unnest(@borrowed::bigint[]) AS borrowed,
        unnest(@idle::bigint[]) AS idle
), dropped AS (
    DELETE FROM ledger_days d WHERE d.cluster_id = @cluster_id AND d.day >= @first::text AND d.day <= @day::text AND NOT EXISTS (
        SELECT FROM entries e
        WHERE d.day = @day::text AND (e.tenant_path, e.queue, e.user_name, e.billable) = (d.tenant_path, d.queue, d.user_name, d.billable)
    )
)
INSERT INTO ledger_days (cluster_id, day, tenant_path, queue, user_name, billable, guaranteed, borrowed, idle)
SELECT @cluster_id, @day::text, e.tenant_path, e.queue, e.user_name, e.billable, e.guaranteed, e.borrowed, e.idle FROM entries e
ON CONFLICT (cluster_id, day, tenant_path, queue, user_name, billable) DO UPDATE
SET guaranteed = excluded.guaranteed, borrowed = excluded.borrowed, idle = excluded.idle
WHERE (ledger_days.guaranteed, ledger_days.borrowed, ledger_days.idle) <> (excluded.guaranteed, excluded.borrowed, excluded.idle);

-- name: SumLedgerDays :many
SELECT tenant_path, queue, user_name, billable, sum(guaranteed)::bigint AS guaranteed, sum(borrowed)::bigint AS borrowed, sum(idle)::bigint AS idle
FROM ledger_days WHERE cluster_id = @cluster_id AND day >= @first::text AND day < @before::text
GROUP BY tenant_path, queue, user_name, billable;

-- name: SumGPUTime :many
SELECT (CASE WHEN @by_day::boolean THEN day ELSE '' END)::text AS on_day, tenant_path, queue, user_name, sum(guaranteed + borrowed)::bigint AS used
FROM ledger_days
WHERE cluster_id = @cluster_id AND day >= @first::text AND day < @before::text AND (billable = 'gpu' OR billable ^@ 'gpu/') AND guaranteed + borrowed > 0
  AND tenant_path ^@ @tenant::text AND (@queue::text = '' OR queue = @queue::text) AND (@user_name::text = '' OR user_name = @user_name::text)
GROUP BY on_day, tenant_path, queue, user_name;

-- name: CountGoneJobs :many
SELECT tenant_path, queue, user_name, count(*) AS jobs FROM ended_jobs
WHERE cluster_id = @cluster_id AND outcome = 'gone' AND summary ? 'placed' AND ended >= @since AND ended < @until
GROUP BY tenant_path, queue, user_name;

-- name: CloseMonth :exec
WITH closed AS (UPDATE ledgers SET closed = @month, opens = @until WHERE ledgers.cluster_id = @cluster_id),
steps AS (DELETE FROM ledger_steps s WHERE s.cluster_id = @cluster_id AND s.at <= @until),
terms AS (DELETE FROM ledger_terms t WHERE t.cluster_id = @cluster_id AND t.until <= @until),
breaks AS (DELETE FROM ledger_breaks b WHERE b.cluster_id = @cluster_id AND b.until <= @until),
days AS (DELETE FROM ledger_days d WHERE d.cluster_id = @cluster_id AND d.day < @keep_from::text)
INSERT INTO statements (cluster_id, month, statement) VALUES (@cluster_id, @month, @statement);

-- name: GetStatement :one
SELECT statement FROM statements WHERE cluster_id = $1 AND month = $2;

-- name: ListClosedMonths :many
SELECT month FROM statements WHERE cluster_id = $1 ORDER BY month;

-- name: DeleteLedger :exec
DELETE FROM ledgers WHERE cluster_id = $1;
