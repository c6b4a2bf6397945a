-- A track is a part of a history in which the clock only went forward, so that totals can run along it.
-- A cluster gets another only when its clock is set back.
CREATE TABLE usage_tracks (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    cluster_id bigint NOT NULL REFERENCES usage_clocks ON DELETE CASCADE,
    tidied_at  timestamptz NOT NULL -- its lines have the grains that are kept at this time
);

-- A time in which every minute was sampled. No two of a cluster overlap.
CREATE TABLE usage_spans (
    track_id bigint NOT NULL REFERENCES usage_tracks ON DELETE CASCADE,
    since    timestamptz NOT NULL,
    until    timestamptz NOT NULL,
    sampled  bigint NOT NULL, -- the track's minutes before it
    PRIMARY KEY (track_id, since)
);

-- The report.Line of a series from a sample that changed it until the next that did.
-- Of an older time, only the last in each bucket is kept, with the longest wait of them all.
CREATE TABLE usage_lines (
    series_id    bigint NOT NULL,
    track_id     bigint NOT NULL,
    since        timestamptz NOT NULL,
    longest_wait bigint NOT NULL,
    base         bigint[] NOT NULL,
    rate         bigint[] NOT NULL
);

ALTER TABLE usage_series DROP COLUMN seen_at;
DROP INDEX usage_series_queue;
CREATE INDEX usage_series_user ON usage_series (cluster_id, user_name, queue);

-- The tiers overlap. A bucket is carried over if it has minutes that the tier below has lost, unless a wider one is.
CREATE TEMPORARY TABLE covered ON COMMIT DROP AS
SELECT b.cluster_id, b.step, b.start, b.minutes, least(
    lead(b.start) OVER (PARTITION BY b.cluster_id, b.step ORDER BY b.start),
    b.start + CASE b.step WHEN 1440 THEN 1560 ELSE b.step END * interval '1 minute' -- a day can be longer than 24 hours
) AS until
FROM usage_buckets b JOIN usage_series s ON s.id = b.series_id AND s.kind = 'coverage';
CREATE INDEX ON covered (cluster_id, start);

CREATE TEMPORARY TABLE carried ON COMMIT DROP AS
SELECT * FROM covered wide WHERE wide.minutes > (
    SELECT coalesce(sum(fine.minutes), 0) FROM covered fine
    WHERE fine.cluster_id = wide.cluster_id AND fine.start >= wide.start AND fine.start < wide.until
      AND fine.step = CASE wide.step WHEN 1440 THEN 60 WHEN 60 THEN 10 WHEN 10 THEN 1 END
);
DELETE FROM carried fine USING carried wide
WHERE wide.cluster_id = fine.cluster_id AND wide.step > fine.step AND fine.start >= wide.start AND fine.start < wide.until;

-- What a clock sampled that ran ahead is a track like any other: the next sample begins a new one.
INSERT INTO usage_tracks (cluster_id, tidied_at)
SELECT cluster_id, least(closed_at, CASE WHEN closed_at - leapt_to < interval '7 days' THEN leapt_from END)
FROM usage_clocks WHERE cluster_id IN (SELECT cluster_id FROM carried);

-- Which of a bucket's minutes were sampled is not known, and makes no difference at its grain.
INSERT INTO usage_spans (track_id, since, until, sampled)
SELECT t.id, c.start, c.start + c.minutes * interval '1 minute', sum(c.minutes) OVER (PARTITION BY t.id ORDER BY c.start) - c.minutes
FROM carried c JOIN usage_tracks t USING (cluster_id);

-- Each series counts for itself and for its report.Series.Totals.
CREATE TEMPORARY TABLE totals ON COMMIT DROP AS
SELECT id AS part, cluster_id, 'queue ' || kind AS kind, tenant_path, queue, pool, model, estimated
FROM usage_series WHERE kind IN ('cards', 'waits')
UNION ALL
SELECT id, cluster_id, 'tenant waits', array_to_string(names[1:depth], '/') || '/', '', '', '', false
FROM usage_series, string_to_array(rtrim(tenant_path, '/'), '/') names, generate_series(1, cardinality(names)) depth
WHERE kind = 'waits';

DELETE FROM usage_series WHERE kind = 'coverage';
CREATE TEMPORARY TABLE counts ON COMMIT DROP AS SELECT id AS part, id AS whole FROM usage_series;
WITH added AS (
    INSERT INTO usage_series (cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated)
    SELECT DISTINCT cluster_id, kind, tenant_path, queue, '', pool, '', model, estimated FROM totals RETURNING *
)
INSERT INTO counts SELECT totals.part, added.id FROM totals JOIN added USING (cluster_id, kind, tenant_path, queue, pool, model, estimated);
ANALYZE carried, counts;

INSERT INTO usage_lines (series_id, track_id, since, longest_wait, base, rate)
SELECT counts.whole, t.id, b.start, max(b.longest_wait), ARRAY[
    sum(sum(b.minutes)) OVER running, sum(sum(b.used)) OVER running, sum(sum(b.unplaced)) OVER running,
    sum(sum(b.withheld)) OVER running, sum(sum(b.waiting)) OVER running, sum(sum(b.starts)) OVER running,
    sum(sum(b.waited)) OVER running, sum(sum(b.guaranteed)) OVER running, sum(sum(b.reachable)) OVER running,
    sum(sum(b.idle)) OVER running, sum(sum(b.starved)) OVER running, sum(sum(b.needed)) OVER running
]::bigint[], '{}'
FROM carried JOIN usage_buckets b USING (cluster_id, step, start) JOIN usage_tracks t USING (cluster_id)
JOIN counts ON counts.part = b.series_id
GROUP BY counts.whole, t.id, b.start
WINDOW running AS (PARTITION BY counts.whole, t.id ORDER BY b.start);

ALTER TABLE usage_lines ADD PRIMARY KEY (series_id, track_id, since), ADD FOREIGN KEY (track_id) REFERENCES usage_tracks ON DELETE CASCADE;
CREATE INDEX usage_lines_time ON usage_lines (track_id, since);
CREATE INDEX usage_lines_waits ON usage_lines (series_id, track_id, since) INCLUDE (longest_wait) WHERE longest_wait > 0;

DROP TRIGGER delete_buckets ON usage_clocks;
DROP FUNCTION delete_usage_buckets;
DROP TABLE usage_buckets;

-- A budget's page reads the ledger of one queue.
CREATE INDEX ledger_steps_queue ON ledger_steps (cluster_id, queue, at);
CREATE INDEX ledger_days_queue ON ledger_days (cluster_id, queue, day);

-- A search for what few jobs have must not read them all.
CREATE INDEX ended_jobs_outcome ON ended_jobs (cluster_id, outcome, ended DESC) WHERE outcome <> 'succeeded';
CREATE INDEX ended_jobs_evicted ON ended_jobs (cluster_id, ended DESC) WHERE evicted;
DO $$
BEGIN
    CREATE EXTENSION IF NOT EXISTS pg_trgm;
    CREATE INDEX ended_jobs_words ON ended_jobs USING gin (words gin_trgm_ops) WITH (gin_pending_list_limit = 256);
EXCEPTION WHEN insufficient_privilege OR feature_not_supported OR undefined_file OR undefined_object THEN
    RAISE NOTICE 'Past jobs are searched without an index: %', SQLERRM;
END
$$;
