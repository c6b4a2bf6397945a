-- Made by TestTodaysDatabaseCanBecomeAFixture -dump. It stands for a release, so it is never edited.
-- {"Made":"2027-01-01T07:54:57.470871244Z","UsageDay":"2026-12-27","JobsDay":"2026-11-10","Token":"allot_COSN7AWPVCRJX7P4UVGBXJWNJZ","WebhookSecret":"whsec_vq5YcLZKRx3uTi2r250/G+cNXYWd5d9vBa6OHE7vW6U="}
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE EXTENSION IF NOT EXISTS pg_trgm WITH SCHEMA public;
COMMENT ON EXTENSION pg_trgm IS 'text similarity measurement and index searching based on trigrams';
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.audit_log (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    kind text NOT NULL,
    actor text NOT NULL,
    source text NOT NULL,
    cluster text DEFAULT ''::text NOT NULL,
    revision bigint DEFAULT 0 NOT NULL,
    summary text NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    hour timestamp with time zone,
    times bigint DEFAULT 1 NOT NULL
);
ALTER TABLE public.audit_log ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.audit_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.budget_alerts (
    cluster_id bigint NOT NULL,
    told jsonb NOT NULL
);
CREATE TABLE public.card_reads (
    cluster_id bigint NOT NULL,
    version text NOT NULL,
    read jsonb NOT NULL
);
CREATE TABLE public.card_watches (
    cluster_id bigint NOT NULL,
    key text NOT NULL,
    queue text NOT NULL,
    idle_since timestamp with time zone,
    noticed boolean NOT NULL,
    watch jsonb NOT NULL
);
CREATE TABLE public.changes (
    cluster_id bigint NOT NULL,
    kind text NOT NULL,
    version bigint NOT NULL,
    made_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    keys text[],
    namespaces boolean DEFAULT false NOT NULL
);
CREATE TABLE public.clusters (
    id bigint NOT NULL,
    name text NOT NULL,
    source text NOT NULL,
    credentials bytea,
    enforcing boolean DEFAULT false NOT NULL,
    revision bigint DEFAULT 0 NOT NULL,
    inventory_version bigint DEFAULT 0 NOT NULL,
    jobs_version bigint DEFAULT 0 NOT NULL,
    components jsonb DEFAULT '[]'::jsonb NOT NULL,
    synced_at timestamp with time zone,
    sync_error text DEFAULT ''::text NOT NULL,
    apply_report jsonb DEFAULT '{}'::jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    scheduler text DEFAULT 'kueue'::text NOT NULL,
    scheduler_settings jsonb DEFAULT '{}'::jsonb NOT NULL,
    identity jsonb DEFAULT '{}'::jsonb NOT NULL,
    recent_use_version bigint DEFAULT 0 NOT NULL
);
ALTER TABLE public.clusters ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.clusters_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.deliveries (
    id bigint NOT NULL,
    webhook_id bigint NOT NULL,
    message_id text NOT NULL,
    topic text NOT NULL,
    body text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    status text DEFAULT 'pending'::text NOT NULL,
    due_at timestamp with time zone NOT NULL,
    claimed_at timestamp with time zone,
    attempts integer DEFAULT 0 NOT NULL,
    attempted_at timestamp with time zone,
    outcome text DEFAULT ''::text NOT NULL
);
ALTER TABLE public.deliveries ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.deliveries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.drifts (
    cluster_id bigint NOT NULL,
    object text NOT NULL,
    queue text NOT NULL,
    change text NOT NULL,
    repairs bigint DEFAULT 1 NOT NULL,
    repaired_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.ended_jobs (
    cluster_id bigint NOT NULL,
    record text NOT NULL,
    ended timestamp with time zone NOT NULL,
    tenant_path text NOT NULL,
    queue text NOT NULL,
    user_name text NOT NULL,
    team text NOT NULL,
    outcome text NOT NULL,
    evicted boolean NOT NULL,
    words text NOT NULL,
    summary jsonb NOT NULL
);
CREATE TABLE public.form_memory (
    address bytea NOT NULL,
    user_id bigint NOT NULL,
    sealed bytea,
    touched_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.group_admins (
    user_id bigint NOT NULL,
    confirmed_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.group_mappings (
    id bigint NOT NULL,
    group_name text NOT NULL,
    role text NOT NULL,
    cluster_id bigint,
    holder_name text NOT NULL,
    CONSTRAINT group_mappings_check CHECK (((role = 'admin'::text) = (cluster_id IS NULL))),
    CONSTRAINT group_mappings_role_check CHECK ((role = ANY (ARRAY['admin'::text, 'tenant-admin'::text, 'member'::text])))
);
ALTER TABLE public.group_mappings ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.group_mappings_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.group_seats (
    cluster_id bigint NOT NULL,
    holder_kind text NOT NULL,
    holder_name text NOT NULL,
    user_name text NOT NULL,
    confirmed_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.identities (
    user_id bigint NOT NULL,
    issuer text NOT NULL,
    subject text NOT NULL,
    groups text[] DEFAULT '{}'::text[] NOT NULL,
    signed_on_at timestamp with time zone DEFAULT now() NOT NULL,
    tokens_until timestamp with time zone DEFAULT now() NOT NULL,
    invited boolean DEFAULT true NOT NULL
);
CREATE TABLE public.job_card_use (
    cluster_id bigint NOT NULL,
    record text NOT NULL,
    day date NOT NULL,
    model text NOT NULL,
    name text NOT NULL,
    tenant_path text NOT NULL,
    queue text NOT NULL,
    user_name text NOT NULL,
    team text NOT NULL,
    held bigint NOT NULL,
    measured bigint NOT NULL,
    busy bigint NOT NULL,
    idle bigint NOT NULL
);
CREATE TABLE public.job_clocks (
    cluster_id bigint NOT NULL,
    confirmed_at timestamp with time zone NOT NULL,
    exits_at timestamp with time zone
);
CREATE TABLE public.job_parts (
    cluster_id bigint NOT NULL,
    key text NOT NULL,
    record text NOT NULL,
    family text NOT NULL,
    submitted timestamp with time zone NOT NULL,
    ended timestamp with time zone,
    part jsonb NOT NULL,
    booked boolean DEFAULT false NOT NULL
);
CREATE TABLE public.jobs (
    cluster_id bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    job jsonb NOT NULL
);
CREATE TABLE public.kept_policies (
    cluster_id bigint NOT NULL,
    user_name text NOT NULL,
    queue text NOT NULL,
    pool text NOT NULL,
    policy jsonb NOT NULL
);
CREATE TABLE public.ledger_breaks (
    cluster_id bigint NOT NULL,
    since timestamp with time zone NOT NULL,
    until timestamp with time zone NOT NULL
);
CREATE TABLE public.ledger_days (
    cluster_id bigint NOT NULL,
    day text NOT NULL COLLATE pg_catalog."C",
    tenant_path text NOT NULL COLLATE pg_catalog."C",
    queue text NOT NULL COLLATE pg_catalog."C",
    user_name text NOT NULL COLLATE pg_catalog."C",
    billable text NOT NULL COLLATE pg_catalog."C",
    guaranteed bigint NOT NULL,
    borrowed bigint NOT NULL,
    idle bigint NOT NULL
);
CREATE TABLE public.ledger_steps (
    cluster_id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    tenant_path text NOT NULL COLLATE pg_catalog."C",
    queue text NOT NULL COLLATE pg_catalog."C",
    user_name text NOT NULL COLLATE pg_catalog."C",
    pool text NOT NULL COLLATE pg_catalog."C",
    resource text NOT NULL COLLATE pg_catalog."C",
    billable text NOT NULL COLLATE pg_catalog."C",
    amount bigint NOT NULL
);
CREATE TABLE public.ledger_terms (
    cluster_id bigint NOT NULL,
    holder text NOT NULL,
    since timestamp with time zone NOT NULL,
    until timestamp with time zone,
    terms jsonb NOT NULL
);
CREATE TABLE public.ledgers (
    cluster_id bigint NOT NULL,
    began timestamp with time zone NOT NULL,
    opens timestamp with time zone NOT NULL,
    closed text DEFAULT ''::text NOT NULL,
    settled timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    settled_in text DEFAULT ''::text NOT NULL,
    amended timestamp with time zone,
    edition bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.maintenance (
    cluster_id bigint NOT NULL,
    node text NOT NULL COLLATE pg_catalog."C",
    author text NOT NULL,
    note text NOT NULL,
    began_at timestamp with time zone NOT NULL,
    ends_at timestamp with time zone NOT NULL,
    planned boolean NOT NULL
);
CREATE TABLE public.namespaces (
    cluster_id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.node_card_use (
    cluster_id bigint NOT NULL,
    node text NOT NULL,
    day date NOT NULL,
    model text NOT NULL,
    held bigint NOT NULL,
    measured bigint NOT NULL,
    busy bigint NOT NULL,
    idle bigint NOT NULL
);
CREATE TABLE public.node_cards (
    cluster_id bigint NOT NULL,
    node text NOT NULL,
    cards jsonb NOT NULL
);
CREATE TABLE public.node_events (
    id bigint NOT NULL,
    cluster_id bigint NOT NULL,
    node text NOT NULL COLLATE pg_catalog."C",
    happened_at timestamp with time zone NOT NULL,
    state text NOT NULL,
    cause text NOT NULL,
    remark text NOT NULL,
    routine boolean NOT NULL,
    demo boolean NOT NULL
);
ALTER TABLE public.node_events ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.node_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.node_pods (
    cluster_id bigint NOT NULL,
    node text NOT NULL COLLATE pg_catalog."C",
    pods jsonb NOT NULL
);
CREATE TABLE public.nodes (
    cluster_id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    node jsonb NOT NULL
);
CREATE TABLE public.overlays (
    cluster_id bigint NOT NULL,
    "overlay" jsonb NOT NULL
);
CREATE TABLE public.prometheus_sources (
    cluster_id bigint NOT NULL,
    version text NOT NULL,
    source jsonb NOT NULL,
    secrets bytea
);
CREATE TABLE public.recent_uses (
    cluster_id bigint NOT NULL,
    recent jsonb NOT NULL
);
CREATE TABLE public.removed_users (
    name text NOT NULL
);
CREATE TABLE public.replays (
    id bigint NOT NULL,
    cluster_id bigint NOT NULL,
    user_id bigint NOT NULL,
    reach text NOT NULL,
    asked_at timestamp with time zone DEFAULT now() NOT NULL,
    question jsonb NOT NULL,
    plan jsonb NOT NULL,
    state text DEFAULT 'waiting'::text NOT NULL,
    attempt integer DEFAULT 0 NOT NULL,
    heard_at timestamp with time zone DEFAULT now() NOT NULL,
    percent integer DEFAULT 0 NOT NULL,
    failure text DEFAULT ''::text NOT NULL,
    answer jsonb DEFAULT '{}'::jsonb NOT NULL
);
ALTER TABLE public.replays ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.replays_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.requests (
    id bigint NOT NULL,
    user_name text NOT NULL,
    kind text NOT NULL,
    cluster text NOT NULL,
    queue text NOT NULL,
    pool text NOT NULL,
    extra jsonb NOT NULL,
    until timestamp with time zone,
    reason text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    lapses_at timestamp with time zone NOT NULL,
    status text DEFAULT 'pending'::text NOT NULL,
    granted_in bigint,
    decided_by text DEFAULT ''::text NOT NULL,
    answer text DEFAULT ''::text NOT NULL,
    decided_at timestamp with time zone,
    orphaned boolean DEFAULT false NOT NULL,
    hundredths bigint DEFAULT 0 NOT NULL,
    personal boolean DEFAULT false NOT NULL,
    tenant_path text DEFAULT ''::text NOT NULL
);
ALTER TABLE public.requests ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.requests_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.revisions (
    cluster_id bigint NOT NULL,
    number bigint NOT NULL,
    author text NOT NULL,
    summary text NOT NULL,
    plan jsonb,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    delta jsonb DEFAULT '{}'::jsonb NOT NULL,
    subjects text[] DEFAULT '{}'::text[] NOT NULL,
    "overlay" jsonb DEFAULT '{}'::jsonb NOT NULL,
    undo jsonb DEFAULT '{}'::jsonb NOT NULL
);
CREATE TABLE public.schema_migrations (
    version bigint NOT NULL,
    dirty boolean NOT NULL
);
CREATE TABLE public.seats (
    cluster_id bigint NOT NULL,
    holder_kind text NOT NULL,
    holder_name text NOT NULL,
    user_name text NOT NULL
);
CREATE TABLE public.sessions (
    token_digest bytea NOT NULL,
    user_id bigint NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE public.stamps (
    cluster_id bigint NOT NULL,
    stamp text NOT NULL,
    revision bigint NOT NULL
);
CREATE TABLE public.statements (
    cluster_id bigint NOT NULL,
    month text NOT NULL COLLATE pg_catalog."C",
    statement jsonb NOT NULL
);
CREATE TABLE public.time_plans (
    id bigint NOT NULL,
    cluster_id bigint NOT NULL,
    version bigint DEFAULT 1 NOT NULL,
    name text NOT NULL,
    remarks text NOT NULL,
    tenant text NOT NULL,
    zone text NOT NULL,
    days integer[] NOT NULL,
    opens integer NOT NULL,
    closes integer NOT NULL,
    priority integer NOT NULL,
    paused boolean NOT NULL,
    overrides jsonb NOT NULL
);
ALTER TABLE public.time_plans ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.time_plans_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.tokens (
    id bigint NOT NULL,
    user_id bigint NOT NULL,
    name text NOT NULL,
    digest bytea NOT NULL,
    read_only boolean NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    used_at timestamp with time zone
);
ALTER TABLE public.tokens ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.tokens_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.unmet_guarantees (
    cluster_id bigint NOT NULL,
    unmet jsonb NOT NULL
);
CREATE TABLE public.usage_clocks (
    cluster_id bigint NOT NULL,
    began_at timestamp with time zone NOT NULL,
    closed_at timestamp with time zone NOT NULL,
    demo_until timestamp with time zone,
    leapt_from timestamp with time zone,
    leapt_to timestamp with time zone,
    eras jsonb DEFAULT '[]'::jsonb NOT NULL
);
CREATE TABLE public.usage_lines (
    series_id bigint NOT NULL,
    track_id bigint NOT NULL,
    since timestamp with time zone NOT NULL,
    longest_wait bigint NOT NULL,
    base bigint[] NOT NULL,
    rate bigint[] NOT NULL
);
CREATE TABLE public.usage_series (
    id bigint NOT NULL,
    cluster_id bigint NOT NULL,
    kind text NOT NULL,
    tenant_path text NOT NULL,
    queue text NOT NULL,
    user_name text NOT NULL,
    pool text NOT NULL,
    resource text NOT NULL,
    model text NOT NULL,
    estimated boolean NOT NULL
);
ALTER TABLE public.usage_series ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.usage_series_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.usage_spans (
    track_id bigint NOT NULL,
    since timestamp with time zone NOT NULL,
    until timestamp with time zone NOT NULL,
    sampled bigint NOT NULL
);
CREATE TABLE public.usage_tracks (
    id bigint NOT NULL,
    cluster_id bigint NOT NULL,
    tidied_at timestamp with time zone NOT NULL
);
ALTER TABLE public.usage_tracks ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.usage_tracks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.users (
    id bigint NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    password_hash text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    generation bigint DEFAULT 0 NOT NULL,
    name_reused boolean DEFAULT false NOT NULL,
    CONSTRAINT users_role_check CHECK ((role = ANY (ARRAY['admin'::text, 'user'::text])))
);
ALTER TABLE public.users ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.users_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.webhooks (
    id bigint NOT NULL,
    name text NOT NULL,
    url text NOT NULL,
    topics text[] NOT NULL,
    paused boolean NOT NULL,
    secret bytea NOT NULL,
    old_secret bytea,
    old_secret_until timestamp with time zone
);
ALTER TABLE public.webhooks ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.webhooks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (1, '2027-01-01 07:54:57.17206+00', 'user', 'Allot', '', '', 0, 'Added the first admin, `admin`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (2, '2027-01-01 07:54:57.195049+00', 'sign-in', 'admin', '127.0.0.1', '', 0, 'Signed in', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (3, '2027-01-01 07:54:57.208167+00', 'cluster', 'admin', '127.0.0.1', 'lab', 0, 'Added the cluster from a list of 2 nodes', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (4, '2027-01-01 07:54:57.212592+00', 'user', 'admin', '127.0.0.1', '', 0, 'Added user `ann` with the role `user`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (5, '2027-01-01 07:54:57.21502+00', 'user', 'admin', '127.0.0.1', '', 0, 'Added user `bob` with the role `user`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (6, '2027-01-01 07:54:57.217425+00', 'user', 'admin', '127.0.0.1', '', 0, 'Added user `lead` with the role `user`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (7, '2027-01-01 07:54:57.228068+00', 'plan', 'admin', '127.0.0.1', 'lab', 1, 'Imported a plan file', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (8, '2027-01-01 07:54:57.233607+00', 'plan', 'admin', '127.0.0.1', 'lab', 2, 'Saved queue `theirs`', 'Paper deadline', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (9, '2027-01-01 07:54:57.238974+00', 'plan', 'admin', '127.0.0.1', 'lab', 3, 'Rolled back to revision 1', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (10, '2027-01-01 07:54:57.240512+00', 'cluster', 'Allot', '', 'lab', 0, 'Replaced the cluster''s source with the server''s own service account', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (11, '2027-01-01 07:54:57.249288+00', 'cluster', 'Allot', '', 'lab', 0, 'Changed the user prefix from `(blank)` to `oidc:`, and the name of `bob` to `robert`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (12, '2027-01-01 07:54:57.317578+00', 'webhook', 'admin', '127.0.0.1', '', 0, 'Added webhook `chat`, which calls `hooks.example`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (13, '2027-01-01 07:54:57.321738+00', 'sign-in', 'lead', '127.0.0.1', '', 0, 'Signed in', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (14, '2027-01-01 07:54:57.323732+00', 'token', 'lead', '127.0.0.1', '', 0, 'Made the read-only token `ci`, for 30 days', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (15, '2027-01-01 07:54:57.331489+00', 'group mapping', 'admin', '127.0.0.1', 'lab', 0, 'Mapped group `ml` to members of queue `ours`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (16, '2027-01-01 07:54:57.332609+00', 'group mapping', 'admin', '127.0.0.1', '', 0, 'Mapped group `ops` to admins', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (17, '2027-01-01 07:54:57.333954+00', 'user', 'Single sign-on', '', '', 0, 'Added user `cy` with the role `user`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (18, '2027-01-01 07:54:57.334439+00', 'user', 'Single sign-on', '', '', 0, 'Tied user `cy` to the subject `subject-of-cy` of `https://id.example`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (19, '2027-01-01 07:54:57.337474+00', 'plan', 'Single sign-on', '', 'lab', 4, 'Followed the groups of `cy`, who joined queue `ours`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (20, '2027-01-01 07:54:57.339481+00', 'sign-in', 'cy', '', '', 0, 'Signed in by single sign-on', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (21, '2027-01-01 07:54:57.340484+00', 'user', 'Single sign-on', '', '', 0, 'Added user `di` with the role `user`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (22, '2027-01-01 07:54:57.340712+00', 'user', 'Single sign-on', '', '', 0, 'Tied user `di` to the subject `subject-of-di` of `https://id.example`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (23, '2027-01-01 07:54:57.341317+00', 'user', 'Single sign-on', '', '', 0, 'Made `di` an admin, as one of their groups says', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (24, '2027-01-01 07:54:57.341921+00', 'sign-in', 'di', '', '', 0, 'Signed in by single sign-on', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (25, '2027-01-01 07:54:57.34509+00', 'user', 'Single sign-on', '', '', 0, 'Added user `ed` with the role `user`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (26, '2027-01-01 07:54:57.345313+00', 'user', 'Single sign-on', '', '', 0, 'Tied user `ed` to the subject `subject-of-ed` of `https://id.example`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (27, '2027-01-01 07:54:57.348254+00', 'plan', 'Single sign-on', '', 'lab', 5, 'Followed the groups of `ed`, who joined queue `ours`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (28, '2027-01-01 07:54:57.349698+00', 'sign-in', 'ed', '', '', 0, 'Signed in by single sign-on', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (29, '2027-01-01 07:54:57.352535+00', 'plan', 'admin', '127.0.0.1', 'lab', 6, 'Saved the allocation of queue `ours` in pool `default`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (30, '2027-01-01 07:54:57.357206+00', 'plan', 'Single sign-on', '', 'lab', 7, 'Followed the groups of `ed`, who left queue `ours`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (31, '2027-01-01 07:54:57.358842+00', 'sign-in', 'ed', '', '', 0, 'Signed in by single sign-on', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (32, '2027-01-01 07:54:57.361048+00', 'user', 'admin', '127.0.0.1', '', 0, 'Added user `gone` with the role `user`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (33, '2027-01-01 07:54:57.363036+00', 'user', 'admin', '127.0.0.1', '', 0, 'Removed user `gone`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (34, '2027-01-01 07:54:57.364865+00', 'sign-in', 'ann', '127.0.0.1', '', 0, 'Signed in', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (35, '2027-01-01 07:54:57.368246+00', 'request', 'ann', '127.0.0.1', 'lab', 0, 'Made request 1 of `ann` for 2 GPUs more in queue `ours`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (36, '2027-01-01 07:54:57.37289+00', 'plan', 'admin', '127.0.0.1', 'lab', 8, 'Approved request 1 of `ann` for 2 GPUs more in queue `ours`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (37, '2027-01-01 07:54:57.373581+00', 'request', 'admin', '127.0.0.1', 'lab', 0, 'Approved request 1 of `ann` for 2 GPUs more in queue `ours`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (38, '2027-01-01 07:54:57.376929+00', 'request', 'ann', '127.0.0.1', 'lab', 0, 'Made request 2 of `ann` for 25 GPU-hours more in the budget of queue `ours`', 'One more sweep', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (39, '2027-01-01 07:54:57.378875+00', 'time plan', 'admin', '127.0.0.1', 'lab', 0, 'Saved time plan `burst`: Mon and Tue, all day, UTC', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (40, '2027-01-01 07:54:57.380222+00', 'enforcement', 'admin', '127.0.0.1', 'lab', 0, 'Switched enforcement on', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (41, '2027-01-01 07:54:57.394511+00', 'node', 'admin', '127.0.0.1', 'lab', 0, 'Put `gpu-1` into maintenance until 2027-01-01 11:54 UTC', 'New fans', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (42, '2027-01-01 07:54:57.418123+00', 'plan', 'Allot', '', 'lab', 9, 'The budget of queue `ours` is spent', '11 of 10 GPU-hours are used this month.', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (43, '2027-01-01 07:54:57.44125+00', 'cluster', 'admin', '127.0.0.1', 'lab', 0, 'Saved the cluster''s Prometheus, at `prometheus.invalid`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (44, '2027-01-01 07:54:57.467404+00', 'cluster', 'Allot', '', 'remote', 0, 'Added the cluster from a kubeconfig', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (45, '2027-01-01 07:54:57.47068+00', 'cluster', 'Allot', '', 'hadoop', 0, 'Added the cluster from the scheduler''s API at https://yarn.invalid', '', NULL, 1);
INSERT INTO public.budget_alerts (cluster_id, told) VALUES (1, '{"queue/ours/": {"renews": "2027-02-01", "allowed": 1000, "percent": 100}}');
INSERT INTO public.card_reads (cluster_id, version, read) VALUES (1, '2LLKIO33XUPKYAAIQVMKAOVO5U', '{"at": "2027-01-01T07:54:57.377165377Z", "jobs": 0, "cards": 0, "stale": 0, "expires": "2027-01-01T07:55:57.377165377Z", "foreign": 0, "matched": 0}');
INSERT INTO public.card_watches (cluster_id, key, queue, idle_since, noticed, watch) VALUES (1, '15f7af879b67f431', 'theirs', '2027-01-01 04:54:57.377165+00', false, '{"job": {"key": "15f7af879b67f431", "name": "shell", "queue": "theirs"}, "user": "bob", "cards": {"held": 2000000, "idle": 2000000, "measured": 2000000}, "since": "2027-01-01T04:54:57.377165377Z"}');
INSERT INTO public.changes (cluster_id, kind, version, made_at, keys, namespaces) VALUES (1, 'nodes', 1, '2027-01-01 07:54:57.206192+00', '{gpu-1,gpu-2}', false);
INSERT INTO public.changes (cluster_id, kind, version, made_at, keys, namespaces) VALUES (1, 'nodes', 2, '2027-01-01 07:54:57.24243+00', '{}', false);
INSERT INTO public.changes (cluster_id, kind, version, made_at, keys, namespaces) VALUES (1, 'jobs', 1, '2027-01-01 07:54:57.247931+00', '{next,shell}', false);
INSERT INTO public.changes (cluster_id, kind, version, made_at, keys, namespaces) VALUES (1, 'nodes', 3, '2027-01-01 07:54:57.394734+00', '{gpu-1}', false);
INSERT INTO public.changes (cluster_id, kind, version, made_at, keys, namespaces) VALUES (1, 'nodes', 4, '2027-01-01 07:54:57.398028+00', '{gpu-1}', false);
INSERT INTO public.changes (cluster_id, kind, version, made_at, keys, namespaces) VALUES (1, 'nodes', 5, '2027-01-01 07:54:57.401423+00', '{}', true);
INSERT INTO public.clusters (id, name, source, credentials, enforcing, revision, inventory_version, jobs_version, components, synced_at, sync_error, apply_report, created_at, scheduler, scheduler_settings, identity, recent_use_version) OVERRIDING SYSTEM VALUE VALUES (1, 'lab', 'in-cluster', NULL, true, 9, 5, 1, '[{"kind": "job scheduler", "name": "Kueue"}, {"kind": "GPU manager", "name": "NVIDIA device plugin"}]', '2027-01-01 07:54:57.400118+00', '', '{"identity": "aa6cb30f4a72c67c", "revision": 8}', '2027-01-01 07:54:57.198083+00', 'kueue', '{}', '{"names": {"bob": "robert"}, "userPrefix": "oidc:"}', 1);
INSERT INTO public.clusters (id, name, source, credentials, enforcing, revision, inventory_version, jobs_version, components, synced_at, sync_error, apply_report, created_at, scheduler, scheduler_settings, identity, recent_use_version) OVERRIDING SYSTEM VALUE VALUES (2, 'remote', 'kubeconfig', '\xf55698636e283abb4266786832d8bca5c1d563775d7be0a95c4eaed5b8168fe14040f09c9d72f788d22d855b42ee01fc5ac099c7b8aa5ca13acf7438b42a4c8e18677aa9ff81738972ad659bb231aed012d4596b88ef3298d9603d6e5257c43d49edf0b1e5693df9e1ca475370f040b04ce10f9e3b527a96224596727d1dc015b40b92b760ddcb95289af118eacee512b3aae6faa7ec293501ef83384b345b01edc0e69a0eef16379c92ca8d5ceb9bf82260ae50261d09013da99f284aa5dfb7078dade7dad2229d3bc39ab434d0907ad649812356d3fbd8daa8930323d91e8924c27ede39e6419034a2dab96c4e25179d6e553955e257d7a0bd1356e3db2140f37a7f933d1264013122f0d7bbbed06aee7b1d64d24632ad8d190a414e818925c098545b4c99092713e1d17309874cfc0f', false, 0, 0, 0, '[]', NULL, '', '{"revision": 0}', '2027-01-01 07:54:57.466631+00', 'kueue', '{}', '{}', 0);
INSERT INTO public.clusters (id, name, source, credentials, enforcing, revision, inventory_version, jobs_version, components, synced_at, sync_error, apply_report, created_at, scheduler, scheduler_settings, identity, recent_use_version) OVERRIDING SYSTEM VALUE VALUES (3, 'hadoop', 'address', '\xbdb62cd1f0a1ad2d8fa74fff43aeadbd8dcc4c9f0b790c447e58d844d598e36ffaed70625d5d836849c6853cd38e4d44d41e321d9ed9d71633cb33dc3d90d5c6c8c74c2d268a5f79220920b831be4b11b3b4ce641fb207ef1d88d5cdbc602cb281bd0b2937587b91c719b3deec2a6e82078377b8dd519c4d5a19deedb68168aa6201d28ad9732a24ecc7157fe3d0700b9fd817f827b3841532df98e7410b88bd4c7326cf3fea22103d914816f3aab09b8e6c0fa357bb05c5f25fce762b2d0400709e2157a7d4addaaeb86633ce', false, 0, 0, 0, '[]', NULL, '', '{"revision": 0}', '2027-01-01 07:54:57.467792+00', 'yarn', '{"url": "https://yarn.invalid", "user": "allot@LAB"}', '{}', 0);
INSERT INTO public.deliveries (id, webhook_id, message_id, topic, body, created_at, status, due_at, claimed_at, attempts, attempted_at, outcome) OVERRIDING SYSTEM VALUE VALUES (1, 1, 'msg_75FIOC7RA7AGRU6RYI2YSQ3GKI', 'guarantee.unmet', '{"type":"guarantee.unmet","timestamp":"2027-01-01T07:54:57.398Z","text":"In cluster `lab`, the minimum of tenant `team` in pool `default` can no longer be guaranteed.","data":{"cluster":"lab","live":true,"allocations":[{"pool":"default","kind":"tenant","name":"team","minimum":{"cpu":120000,"gpu":12,"memory":1030792151040},"guaranteed":{"cpu":60000,"gpu":6,"memory":515396075520},"reasons":["Pool `default` is short of 8 GPUs: 1 node is cordoned.","Pool `default` is short of 80 cores: 1 node is cordoned.","Pool `default` is short of 640 GiB of memory: 1 node is cordoned."]}]}}', '2027-01-01 07:54:57.398973+00', 'pending', '2027-01-01 07:54:57.398973+00', NULL, 0, NULL, '');
INSERT INTO public.deliveries (id, webhook_id, message_id, topic, body, created_at, status, due_at, claimed_at, attempts, attempted_at, outcome) OVERRIDING SYSTEM VALUE VALUES (2, 1, 'msg_KNOQBVTAQCGSXOOJSI4WV6N2SE', 'budget.spent', '{"type":"budget.spent","timestamp":"2027-01-01T07:54:57.414Z","text":"In cluster `lab`, the budget of queue `ours` is spent: 11 of 10 GPU-hours are used this month. Until the budget is renewed or raised, no new job starts.","data":{"cluster":"lab","kind":"queue","name":"ours","percent":100,"gpu_hours":10,"used":11,"period":"month","when_spent":"hold","renews":"2027-01-31T23:00:00Z"}}', '2027-01-01 07:54:57.414672+00', 'pending', '2027-01-01 07:54:57.414672+00', NULL, 0, NULL, '');
INSERT INTO public.drifts (cluster_id, object, queue, change, repairs, repaired_at) VALUES (1, 'ClusterQueue ours', 'ours', 'deleted', 1, '2027-01-01 07:54:57.380685+00');
INSERT INTO public.ended_jobs (cluster_id, record, ended, tenant_path, queue, user_name, team, outcome, evicted, words, summary) VALUES (1, '08777fcdee1876eb', '2026-11-10 10:00:00+00', 'root/rivals/', 'theirs', 'bob', '', 'failed', false, 'sweep
sweep
bob
as bob left it.', '{"end": {"at": "2026-11-10T10:00:00Z", "reason": "As bob left it.", "outcome": "failed"}, "job": {"id": "sweep", "pod": {"gpu": 1}, "name": "sweep", "pods": 1, "user": "bob", "pools": null, "queue": "theirs", "requests": {"gpu": 1}, "submitted": "2026-11-10T00:00:00Z"}, "key": "08777fcdee1876eb", "ran": 36000000000000, "placed": "2026-11-10T00:00:00Z", "tenant": "root/rivals/", "waited": 0, "cardTime": 600000000}');
INSERT INTO public.ended_jobs (cluster_id, record, ended, tenant_path, queue, user_name, team, outcome, evicted, words, summary) VALUES (1, 'c610d1eb1dc9ca2d', '2026-11-10 10:00:00+00', 'root/team/', 'ours', 'ann', '', 'succeeded', false, 'train
train
ann
as ann left it.', '{"end": {"at": "2026-11-10T10:00:00Z", "reason": "As ann left it.", "outcome": "succeeded"}, "job": {"id": "train", "pod": {"cpu": 4000, "gpu": 2}, "name": "train", "pods": 1, "user": "ann", "pools": null, "queue": "ours", "requests": {"cpu": 4000, "gpu": 2}, "submitted": "2026-11-10T00:00:00Z"}, "key": "c610d1eb1dc9ca2d", "ran": 36000000000000, "placed": "2026-11-10T00:00:00Z", "tenant": "root/team/", "waited": 0, "cardTime": 1200000000}');
INSERT INTO public.ended_jobs (cluster_id, record, ended, tenant_path, queue, user_name, team, outcome, evicted, words, summary) VALUES (1, '74b72863cc5963d8', '2027-01-01 07:54:56+00', 'root/team/', 'ours', 'ann', '', 'succeeded', false, 'spent-1798790097402396276
spent-1798790097402396276
ann
', '{"end": {"at": "2027-01-01T07:54:56Z", "outcome": "succeeded"}, "job": {"id": "spent-1798790097402396276", "pod": null, "name": "spent-1798790097402396276", "pods": 1, "user": "ann", "pools": null, "queue": "ours", "requests": {"gpu": 39600}, "submitted": "2027-01-01T07:54:55Z"}, "key": "74b72863cc5963d8", "ran": 1000000000, "placed": "2027-01-01T07:54:55Z", "tenant": "root/team/", "waited": 0, "cardTime": 660000000}');
INSERT INTO public.form_memory (address, user_id, sealed, touched_at) VALUES ('\x7697fcb5aff3ec3a475634aea9c1600a3b89eb33c28bb9b80fd3eddd2ea2e587', 1, '\x998ab92c1ee4c2a3ab474b41ad2d90d453b2996a7b604053a1662ed17baed78e0cc42007b2a5be071be41afd11966e7e4cdfc026bc4c248fe730c2f404f16f6ad56c2e9860ea7b023f862a27d4af07653fcb47e6e418068b08b8001b3196e20e35531b3c21cf07e3ad69c22ad34015681f59f0d5d764da6f831bc8af8370ae7ee6b80a2149c7e5e7d285665f71d19a1c20742958c875b9f6a2c989e9e0849b90341c96f3abad5fd6384d5fd4fab20d49378e367ff530fdb5ee471e4290e5a1da573ef2f6b76f04ef27d12766c9b50df74b3e014929ae9bd573fe00799a387c9f27280ade3c4ecdb2309a82f5f72e3180c48c4ad4403248bc548bd506a3393033e2dd0c08783967c216eb9cd624de1653fc6d82ae9059a959e37f9a92b0384206021679ba4e02a26d7f803c35c832f76aa37168818931d9809390918f82e4049e00c62346fe2a0a498cdbaa22a91be586746d06e9b2b3f7cef112334df938928fd705736d0f5b483c80d79005a126e51e26494e4760a3783ee008ec9195d819ffc9d40b0dd4509c237fb6558f8dba2a7cf61c103b69bb38e580b5086daea07efc055c0462214eec8d61e847316b044eda38317aae7cb288d369f904f633a5a61dfd3018830f6a0984f11ec5ba688250f5d054aaf13966583ceecbd4b650121f34b73d25980d428f47ed13853fbf44db5d02fe6b64223011dfcf172229b8542694139530eb055bc83434e6b26665976aa6ed86fb7e0af77e504692d3f93b357d7aedee0f0e4f640c8b6912a08820296c37248a9807ca9c7178a21c1529d5bd13fe52cacd59434a8911c0c3a6ed7eab9ad14d6aa7829ce6af5735cd6524d914d4376e2262d810fdc8799a4470d5fb5921597b7fff8300db2ab9a1453d01b9ff95bb3b336dfd27e0f34cf773e0f02e58bc7064abae4f6ba4e90bf3b3ddd1b0a4d828da6390f8deb4ed795dab34b738e7017ecfd93d5a7a3d3225adc27ba8cd8f22d9fd818fe2691e295b557b73c5a5a7f6bbd6972505c599e34cbec635d748925325841ce74debeb8418e949eb74c6f795eeba982c3f72a8a8aca15aeefab5f48d09324ccfa32270d781ce8420f6ad804d5b962b72fea396070bc2e42d642065cc435169c61b1ba7dd088e7ec2aca7510e264e3d0a7cc29299defdc3d6d9131ce8fdd9b8a5e5dde363133b5353bd8f75cf8adef939d7aa8e0db7eb154bf28e39303b8d6ca36935a739ff37ef51c49a5b7028f1e759d5db24c81e5b548ec03206376980b0b91765d1081bbfe7e3bce73e12f6c8deb1411c9a17f4f7f17c4e883f7b1a3a6fed667488b370db27307c09327729a2fcd2ad586cb998fa40655f223d8a7b63341150597566877e3928f8589c60d37cefba4caec91a4d6987024d5a68c20a20557ef3d0d244aba4bba31b399a761e5d6deea6c6a27651884c22277961650266d7566d225141d23f08f81f48dbb6d96c35123db46a5345eae96f6dd90ebb32fc5e83d98d15357422fe83c42b97e6c7bb32cd0b4c567899fbef6a9805c6a7667c65191d3bc9d7f8147899539eac0b37769d8e20c82890f0de2f7518102c39656cf8dc9ae5254cdf595c43088620339c4a1039de81d5ce1ee1cc55734461c21241d71de8752eb3034335c67324d53ed8f4d7682081cd8a57319c2e405df626060deac1801422660e2596d02fd680a33c92832df6cccbcae1bd014a37b2ba5c05e123a6d59c23878ad9d977bb608ef19746f9971d933399584e2990c7073a8ba3e3173ecf278c177a6faccee4706265088ba8a163515346479ebc62b7a2fbdeaed08d68d74e9cba48b9a7e09397de65fa0a1d968c37128ad481b8ed13c2c444430a05d74d0b770f3202b5717ea4cf720efeba341689b0f0389a74ebf7272b3cd236de5b1a1d023b89285c6e29207d19ffb2656d75845e0905a8159e71595af3bc5ece71c7e2ace0e619489375c6ad9114630676c5f6071688081fc99e4c19624dd9f5707ccf0764b94809483785ef0360bc7b0358d2c507a3e6c139ab97573e571ba1c4fa3ba9c8026763f3d1df5b636b731a12fe4e92c696c98936469789b3d206d43cd98cc561bcf95265370056c43d3919cb2602bdc1f714eef115d550f5c6d7e45402ec3869ff7ab05431bd06a9da82a2c7c5335f0bbf1064e6a003f5aa32f959c35044da4d7c1de10cee718e167f8974d1fec0f7895fdffa7cbde37c1bc0db0d65c34e14a354e22af4110bb4103ed2c20b85ad6c5f46b342a1f280d4b4c4afaa29ba504efa5be80b38f936ce938bdd632ba7726dbe7767c00d8375f3931dd738dd638b18949b78a17b81b70cc57293808dee5b65894739fbd54f73f49ec9487c81f62800f081b1f9c6e308dc6db25d64374dbb2498a331d7b2cab1aa50862f8dcaba5b9a168a75603f2a0309f187e23db257cb2c9b61ecfaa41f98620b6365fdfb96a37f737d6a3d3a7513d4e7143c74d14b0b6aa78a467d53e1a3f3fa1b05a7c8e2980e190a09ded3c82cdcc0643d76c8a18bdefeedde500999e73558c31a764854fe07f686ffbf3e49d69ce6c90660e8f5b6817b93057beb914858ff4789c5a95e0a102746eda755713e8a376b603c415b0aff999deb27f1095dba6e7d696f4731b7a62c0de3315c6796c3ee070914f72f5db81951dc37b2c5fdae8b10e811f0d321c3226329133da5c10cd32a88663b906421e722e7d76f2575f32bcbb6a4e99d8d6f284a356348b78a09a01140533e6cfacaa2260656ce1d7f27c93fe1774204772dd6d226acebb21e48e35eb6f79cc0ca8b657cf284e9bc7d0e505a3a2eedab790ae6bbf89d3355e089e81dfdbaf58074f97673df494a8d567d36e821b1b4f9eb98bb0eb971c242e7f8339f11eda3615699e4cb9153ac56bc9b5d2f7d04d982588810c10c9e2d0acea6705d0bfe19be2b61a807a69c059b5e60bf93a02ca906fc844a8c16cdd9ef8f4149d39a1dfb4b60034449170a9cb73310bbdb7c812908407fbd31827bfd19a6901129ba74b40893f5cfad90c072a21e5583ac30d3a79c7b88dc2b1dd9186a9df5db5cdc57f4c3fa06b30814fe93f37444b500c0f7ffdd770e4b1a8452704f65737c87284881b92d13ec84166f002ce6680b08368a599499d6dc95fabf58d4e9096d87d68caaecadf973db35f62c2fefbb1a543361c32676e5008472da73bd0e73aa501e88dd800e513605fe050f46dbfd40976a9ec34d49e7fb257201e9b9816117ffc1f77773127a5c4ce9a57e6cc0f928759b471712d334c4b994b8bb6227bff600a2b0bdb049081ed66c3dd25eab5549a7747984d4fe41eb304c6c3372dea277378db9d7c3cb1dbb59961cf2803f099f0fed7e5d6f2ab349633864f231c55727ad1e79a6a6815d3973fef2ae67b0a8cfcb8d04bffed894a301282fd0d762ebb83b859fce63285acf20cee6c1fb03fbb7f3c29c9094151ccd44a3d74f0c48519d62e490f135ea090d956d86e2d24a99fdec4b71eadb7b0e90568f824db18f5917cfd4accdf57026f2c909fa31b3ddc065d9177c850c1a57e2e34ad2a94538bd4a88c1be9d8f3d391235cd17190f8303bc3521be1a32e8d40a7e761dc46d9156dca24776e75817342fc277dfb0f81c187bc8162b9839645920b9d9852441cbfd2496ce6da45b5639173e51d8889af261dedf286c1b39471e40418183f61405e907015beafea1be475838be76079d24656a3f10d050d79dd3fd4e51ed79d8fe0bdd32e52979f180ecd8b55cc1702f62a03b204abf0e38a4efcc25b1e5903a77af060fb163e5d81ded8c79f8fbd5e8aaa8e03553bf3e1d37364f1d3502eb33895f0d6aae00e030a38482847fa1dae951d348adc95f0a1d27544ce19af877a0c8e436e85639c97331ee86538e808af31f85873f9d29827a3d0586bc9c851251cad49d6786ebffd4de1242c5293fd918ba4a01d6385e47f29ce1660ccf49e48f6be26dd3550b082613d89660fe1b84babc7c760d6165409333c2bcf0ec690c6e2d95a34046a124de0e26aa764eded17441f6ae618ad977a97bb2b38f30471030aade2b27a6e16f837074d8d3005c100ab779d38345970f8c32688d22283a7bcd3ebbbca17c630e1b327133ef301924e94a02685cf0f7d4a04f6f36b6661724a050b98dda1674c44c62cf0300d5a63b9c9272053628903fd1a950c51c87986d962127c314c2865b3a5c560ba26a8ed49049f3c26e3c79006d53fcd2b2eb3c647ace0ab54b9819eaa68a5d81cabd6294277e19542b983a19a9abe9da394a97f9bad6c42e17d613bdd6d43c41c00c3945fc0ec643216a566cc954ba96c6c4e6461984604a18021df80bac11fd23ac1297e77e7877117d25eaea99b6ee6effd59833fa5a1f7b561433b2a9938826730140f517506d1355bca4f093b432398fc5501fc7768f43f18bf9635f24431563aedf15c69d5c1038507a83e7c4898e63ddfb33840f995a58996e6108a6371c18b6978f2af73719f04edd235a8fdfbf7472dc3933ac21497ec073a34b3b0c941e7dcaa318c7d424151f237a75a455f0d54434cff48fcfea490af69bc23ada0a5a4bbe6b4d250b17a128f268821c75ae8c34daee7fa2383343f6f9742011422ebea30b729376817b44258e11d34d5493e00653418241ae639de7c8b07e3142299f0d3cd5ec57e9cdc0f5400809d391cd9153a4e6b6d629a8d5c5ff3fc4e48c6cf511a179a80185705fa3e589f3b80f925b524bbcbee5be03373031dd28ac5c25ca11e6d68ae257d4bec8e2ad8e48cbfe8d1d3fde4bfba55a9d621c67b832d4b92221e5e7f22f247b4d26965ac5f2741529e4e538e71f5ec61e7a2a8f93c1f901a50005ecdbc39a6fa5526676ebba8342c5', '2027-01-01 07:54:57.318013+00');
INSERT INTO public.form_memory (address, user_id, sealed, touched_at) VALUES ('\xd51f7837038d9cae4cec297e34f2e378587e8307a308ef6e57585d6d5a9836f2', 1, '\x12496229f94f98f4d62f6691a4dff22c800a6ca8ddbf5d369afd6e6892a791c0426774d0bbebe398596b5d8d251d1e6816ce2da836af76de16c540d581074e1f09cff91edb4763357ec7e4721e50fa14493a8e6cdbd035611625285991bf6edbf9ebb109ed4ccdb213cb65f285d19a621d38fe69986c2b26bb23', '2027-01-01 07:54:57.374295+00');
INSERT INTO public.group_admins (user_id, confirmed_at) VALUES (6, '2027-01-01 07:54:57.340802+00');
INSERT INTO public.group_mappings (id, group_name, role, cluster_id, holder_name) OVERRIDING SYSTEM VALUE VALUES (1, 'ml', 'member', 1, 'ours');
INSERT INTO public.group_mappings (id, group_name, role, cluster_id, holder_name) OVERRIDING SYSTEM VALUE VALUES (2, 'ops', 'admin', NULL, '');
INSERT INTO public.group_seats (cluster_id, holder_kind, holder_name, user_name, confirmed_at) VALUES (1, 'queue', 'ours', 'cy', '2027-01-01 07:54:57.335062+00');
INSERT INTO public.identities (user_id, issuer, subject, groups, signed_on_at, tokens_until, invited) VALUES (5, 'https://id.example', 'subject-of-cy', '{ml}', '2027-01-01 07:54:57.339068+00', '2027-01-01 08:54:57.339078+00', false);
INSERT INTO public.identities (user_id, issuer, subject, groups, signed_on_at, tokens_until, invited) VALUES (6, 'https://id.example', 'subject-of-di', '{ops}', '2027-01-01 07:54:57.34166+00', '2027-01-01 08:54:57.34167+00', false);
INSERT INTO public.identities (user_id, issuer, subject, groups, signed_on_at, tokens_until, invited) VALUES (7, 'https://id.example', 'subject-of-ed', '{}', '2027-01-01 07:54:57.358547+00', '2027-01-01 08:54:57.358557+00', false);
INSERT INTO public.job_card_use (cluster_id, record, day, model, name, tenant_path, queue, user_name, team, held, measured, busy, idle) VALUES (1, '15f7af879b67f431', '2027-01-01', 'A100', 'shell', 'root/rivals/', 'theirs', 'bob', '', 360000000, 360000000, 0, 360000000);
INSERT INTO public.job_clocks (cluster_id, confirmed_at, exits_at) VALUES (1, '2027-01-01 07:54:57.404683+00', '2027-01-01 07:54:57.260653+00');
INSERT INTO public.job_parts (cluster_id, key, record, family, submitted, ended, part, booked) VALUES (1, '0195f86d55185e87', '0195f86d55185e87', '0195f86d55185e87', '2027-01-01 06:54:57.239425+00', NULL, '{"job": {"id": "next", "pod": {"cpu": 4000, "gpu": 1}, "name": "next", "pods": 1, "user": "ann", "pools": null, "queue": "ours", "requests": {"cpu": 4000, "gpu": 1}, "submitted": "2027-01-01T06:54:57.239425378Z"}, "tenant": "root/team/"}', true);
INSERT INTO public.job_parts (cluster_id, key, record, family, submitted, ended, part, booked) VALUES (1, '15f7af879b67f431', '15f7af879b67f431', '15f7af879b67f431', '2027-01-01 06:54:57.239424+00', NULL, '{"job": {"id": "shell", "pod": {"cpu": 4000, "gpu": 2}, "name": "shell", "pods": 1, "user": "bob", "pools": null, "queue": "theirs", "requests": {"cpu": 4000, "gpu": 2}, "submitted": "2027-01-01T06:54:57.239424183Z"}, "runs": [{"stays": [{"from": "2027-01-01T07:54:57.239424504Z", "node": "gpu-2", "pods": 1, "pool": "default", "cards": {"A100": 2000000}, "requests": {"cpu": 4000, "gpu": 2}}], "charged": {"default": {"cpu": 4000, "gpu": 2}}, "admitted": "2027-01-01T07:54:57.239424504Z"}], "tenant": "root/rivals/"}', true);
INSERT INTO public.job_parts (cluster_id, key, record, family, submitted, ended, part, booked) VALUES (1, '08777fcdee1876eb', '08777fcdee1876eb', '08777fcdee1876eb', '2026-11-10 00:00:00+00', '2026-11-10 10:00:00+00', '{"end": {"at": "2026-11-10T10:00:00Z", "reason": "As bob left it.", "outcome": "failed"}, "job": {"id": "sweep", "pod": {"gpu": 1}, "name": "sweep", "pods": 1, "user": "bob", "pools": null, "queue": "theirs", "requests": {"gpu": 1}, "submitted": "2026-11-10T00:00:00Z"}, "runs": [{"told": true, "stays": [{"from": "2026-11-10T00:00:00Z", "node": "gpu-1", "pods": 1, "pool": "default", "cards": {"A100": 1000000}, "requests": {"gpu": 1}}], "until": "2026-11-10T10:00:00Z", "charged": {"default": {"gpu": 1}}, "admitted": "2026-11-10T00:00:00Z"}], "tenant": "root/rivals/"}', true);
INSERT INTO public.job_parts (cluster_id, key, record, family, submitted, ended, part, booked) VALUES (1, 'c610d1eb1dc9ca2d', 'c610d1eb1dc9ca2d', 'c610d1eb1dc9ca2d', '2026-11-10 00:00:00+00', '2026-11-10 10:00:00+00', '{"end": {"at": "2026-11-10T10:00:00Z", "reason": "As ann left it.", "outcome": "succeeded"}, "job": {"id": "train", "pod": {"cpu": 4000, "gpu": 2}, "name": "train", "pods": 1, "user": "ann", "pools": null, "queue": "ours", "requests": {"cpu": 4000, "gpu": 2}, "submitted": "2026-11-10T00:00:00Z"}, "runs": [{"told": true, "stays": [{"from": "2026-11-10T00:00:00Z", "node": "gpu-1", "pods": 1, "pool": "default", "cards": {"A100": 2000000}, "requests": {"cpu": 4000, "gpu": 2}}], "until": "2026-11-10T10:00:00Z", "charged": {"default": {"cpu": 4000, "gpu": 2}}, "admitted": "2026-11-10T00:00:00Z"}], "tenant": "root/team/"}', true);
INSERT INTO public.job_parts (cluster_id, key, record, family, submitted, ended, part, booked) VALUES (1, '74b72863cc5963d8', '74b72863cc5963d8', '74b72863cc5963d8', '2027-01-01 07:54:55+00', '2027-01-01 07:54:56+00', '{"end": {"at": "2027-01-01T07:54:56Z", "outcome": "succeeded"}, "job": {"id": "spent-1798790097402396276", "pod": null, "name": "spent-1798790097402396276", "pods": 1, "user": "ann", "pools": null, "queue": "ours", "requests": {"gpu": 39600}, "submitted": "2027-01-01T07:54:55Z"}, "runs": [{"told": true, "stays": [{"from": "2027-01-01T07:54:55Z", "node": "gpu-1", "pods": 1, "pool": "default", "cards": {"A100": 39600000000}, "requests": {"gpu": 39600}}], "until": "2027-01-01T07:54:56Z", "admitted": "2027-01-01T07:54:55Z"}], "tenant": "root/team/"}', true);
INSERT INTO public.jobs (cluster_id, id, job) VALUES (1, 'next', '{"id": "next", "pod": {"cpu": 4000, "gpu": 1}, "name": "next", "pods": 1, "user": "ann", "pools": null, "queue": "ours", "requests": {"cpu": 4000, "gpu": 1}, "submitted": "2027-01-01T06:54:57.239425378Z"}');
INSERT INTO public.jobs (cluster_id, id, job) VALUES (1, 'shell', '{"id": "shell", "pod": {"cpu": 4000, "gpu": 2}, "name": "shell", "pods": 1, "user": "bob", "pools": null, "queue": "theirs", "placed": [{"node": "gpu-2", "pods": 1, "pool": "default", "requests": {"cpu": 4000, "gpu": 2}}], "granted": {"default": {"cpu": 4000, "gpu": 2}}, "started": "2027-01-01T07:54:57.239424504Z", "requests": {"cpu": 4000, "gpu": 2}, "submitted": "2027-01-01T06:54:57.239424183Z", "runningPods": 1}');
INSERT INTO public.kept_policies (cluster_id, user_name, queue, pool, policy) VALUES (1, 'ed', 'ours', 'default', '{"weight": 7}');
INSERT INTO public.ledger_breaks (cluster_id, since, until) VALUES (1, '2027-01-01 07:44:57+00', '2027-01-01 07:54:57+00');
INSERT INTO public.ledger_days (cluster_id, day, tenant_path, queue, user_name, billable, guaranteed, borrowed, idle) VALUES (1, '2026-11-10', 'root/rivals/', 'theirs', 'bob', 'gpu/A100', 0, 36000000000, 0);
INSERT INTO public.ledger_days (cluster_id, day, tenant_path, queue, user_name, billable, guaranteed, borrowed, idle) VALUES (1, '2026-11-10', 'root/team/', 'ours', 'ann', 'cpu', 144000000000, 0, 0);
INSERT INTO public.ledger_days (cluster_id, day, tenant_path, queue, user_name, billable, guaranteed, borrowed, idle) VALUES (1, '2026-11-10', 'root/team/', 'ours', 'ann', 'gpu/A100', 72000000000, 0, 0);
INSERT INTO public.ledger_steps (cluster_id, at, tenant_path, queue, user_name, pool, resource, billable, amount) VALUES (1, '9000-01-01 00:00:00+00', 'root/rivals/', 'theirs', 'bob', 'default', 'gpu', 'gpu/A100', -2000000);
INSERT INTO public.ledger_steps (cluster_id, at, tenant_path, queue, user_name, pool, resource, billable, amount) VALUES (1, '2027-01-01 07:54:57+00', 'root/rivals/', 'theirs', 'bob', 'default', 'cpu', 'cpu', 4000000);
INSERT INTO public.ledger_steps (cluster_id, at, tenant_path, queue, user_name, pool, resource, billable, amount) VALUES (1, '9000-01-01 00:00:00+00', 'root/rivals/', 'theirs', 'bob', 'default', 'cpu', 'cpu', -4000000);
INSERT INTO public.ledger_steps (cluster_id, at, tenant_path, queue, user_name, pool, resource, billable, amount) VALUES (1, '2027-01-01 07:54:57+00', 'root/rivals/', 'theirs', 'bob', 'default', 'gpu', 'gpu/A100', 2000000);
INSERT INTO public.ledger_steps (cluster_id, at, tenant_path, queue, user_name, pool, resource, billable, amount) VALUES (1, '2027-01-01 07:54:55+00', 'root/team/', 'ours', 'ann', 'default', 'gpu', 'gpu/A100', 39600000000);
INSERT INTO public.ledger_steps (cluster_id, at, tenant_path, queue, user_name, pool, resource, billable, amount) VALUES (1, '2027-01-01 07:54:56+00', 'root/team/', 'ours', 'ann', 'default', 'gpu', 'gpu/A100', -39600000000);
INSERT INTO public.ledger_terms (cluster_id, holder, since, until, terms) VALUES (1, 'queue/ours', '2026-11-10 00:00:00+00', NULL, '{"queue": "ours", "tenant": "root/team/", "promises": [{"pool": "default", "resource": "gpu", "guaranteed": 4000000}, {"pool": "default", "resource": "cpu", "guaranteed": 40000000}, {"pool": "default", "resource": "memory", "guaranteed": 320000000}]}');
INSERT INTO public.ledger_terms (cluster_id, holder, since, until, terms) VALUES (1, 'queue/theirs', '2026-11-10 00:00:00+00', NULL, '{"queue": "theirs", "tenant": "root/rivals/"}');
INSERT INTO public.ledgers (cluster_id, began, opens, closed, settled, settled_in, amended, edition) VALUES (1, '2026-11-10 00:00:00+00', '2026-12-31 23:00:00+00', '2026-12-01', '2027-01-01 07:00:00+00', 'Europe/Berlin', NULL, 16);
INSERT INTO public.maintenance (cluster_id, node, author, note, began_at, ends_at, planned) VALUES (1, 'gpu-1', 'admin', 'New fans', '2027-01-01 07:54:57.38613+00', '2027-01-01 11:54:57.38613+00', false);
INSERT INTO public.namespaces (cluster_id, name) VALUES (1, 'rivals-ns');
INSERT INTO public.namespaces (cluster_id, name) VALUES (1, 'team-nlp');
INSERT INTO public.node_card_use (cluster_id, node, day, model, held, measured, busy, idle) VALUES (1, 'gpu-2', '2027-01-01', 'A100', 360000000, 360000000, 0, 360000000);
INSERT INTO public.node_cards (cluster_id, node, cards) VALUES (1, 'gpu-2', '[{"idle": true, "index": "0", "percent": 0}, {"idle": true, "index": "1", "percent": 0}]');
INSERT INTO public.node_events (id, cluster_id, node, happened_at, state, cause, remark, routine, demo) OVERRIDING SYSTEM VALUE VALUES (1, 1, 'gpu-1', '2027-01-01 07:54:57.203584+00', 'idle', '', '', false, false);
INSERT INTO public.node_events (id, cluster_id, node, happened_at, state, cause, remark, routine, demo) OVERRIDING SYSTEM VALUE VALUES (2, 1, 'gpu-2', '2027-01-01 07:54:57.203584+00', 'idle', '', '', false, false);
INSERT INTO public.node_events (id, cluster_id, node, happened_at, state, cause, remark, routine, demo) OVERRIDING SYSTEM VALUE VALUES (3, 1, 'gpu-1', '2027-01-01 07:54:57.387652+00', 'idle', '', 'admin ordered maintenance until 2027-01-01 11:54 UTC: New fans', false, false);
INSERT INTO public.node_events (id, cluster_id, node, happened_at, state, cause, remark, routine, demo) OVERRIDING SYSTEM VALUE VALUES (4, 1, 'gpu-1', '2027-01-01 07:54:57.397013+00', 'maintenance', 'Cordoned outside Allot', '', false, false);
INSERT INTO public.node_pods (cluster_id, node, pods) VALUES (1, 'gpu-1', '[{"name": "server-0", "role": "outside", "requests": {"gpu": 3}, "namespace": "team-nlp", "ownerKind": "Deployment", "ownerName": "server"}, {"name": "notebook-0", "role": "outside", "requests": {"gpu": 1}, "namespace": "team-nlp", "ownerKind": "StatefulSet", "ownerName": "notebook"}]');
INSERT INTO public.node_pods (cluster_id, node, pods) VALUES (1, 'gpu-2', '[{"name": "server-0", "role": "outside", "requests": {"gpu": 3}, "namespace": "team-nlp", "ownerKind": "Deployment", "ownerName": "server"}, {"name": "secret-0", "role": "outside", "requests": {"gpu": 2}, "namespace": "rivals-ns", "ownerKind": "Job", "ownerName": "secret"}]');
INSERT INTO public.nodes (cluster_id, name, node) VALUES (1, 'gpu-2', '{"gpu": {"cards": 8, "model": "A100", "vendor": "NVIDIA", "requestAs": "nvidia.com/gpu", "memoryPerCard": 81920}, "name": "gpu-2", "ready": true, "labels": {"nvidia.com/gpu.memory": "81920", "nvidia.com/gpu.product": "A100"}, "healthy": {"cpu": 80000, "gpu": 8, "memory": 687194767360}, "installed": {"cpu": 80000, "gpu": 8, "memory": 687194767360}}');
INSERT INTO public.nodes (cluster_id, name, node) VALUES (1, 'gpu-1', '{"gpu": {"cards": 8, "model": "A100", "vendor": "NVIDIA", "requestAs": "nvidia.com/gpu", "memoryPerCard": 81920}, "name": "gpu-1", "ready": true, "labels": {"nvidia.com/gpu.memory": "81920", "nvidia.com/gpu.product": "A100"}, "healthy": {"cpu": 80000, "gpu": 8, "memory": 687194767360}, "cordoned": true, "installed": {"cpu": 80000, "gpu": 8, "memory": 687194767360}}');
INSERT INTO public.overlays (cluster_id, "overlay") VALUES (1, '{"active": [{"from": "0001-01-01T00:00:00Z", "until": "0001-01-01T00:00:00Z", "source": {"budgets": true}, "overrides": [{"value": {"set": true, "amount": 1798790097}, "setting": {"kind": "spent", "holder": {"Kind": "queue", "Name": "ours"}}}]}, {"from": "2027-01-01T07:54:57.369954597Z", "since": 8, "until": "2027-01-04T23:00:00Z", "source": {"request": 1}, "overrides": [{"extra": 2, "setting": {"kind": "cap", "pool": "default", "user": "ann", "holder": {"Kind": "queue", "Name": "ours"}, "resource": "gpu"}}], "membership": {"kind": "member", "user": "ann", "holder": {"Kind": "queue", "Name": "ours"}}}], "displaced": [{"setting": {"kind": "cap", "pool": "default", "user": "ann", "holder": {"Kind": "queue", "Name": "ours"}, "resource": "gpu"}, "written": {"set": true, "amount": 5}, "standing": {"set": true, "amount": 3}}, {"setting": {"kind": "spent", "holder": {"Kind": "queue", "Name": "ours"}}, "written": {"set": true, "amount": 1798790097}, "standing": {}}]}');
INSERT INTO public.prometheus_sources (cluster_id, version, source, secrets) VALUES (1, '2LLKIO33XUPKYAAIQVMKAOVO5U', '{"url": "https://prometheus.invalid", "auth": "token", "matchers": "cluster=\"east\""}', '\x2195e24868532776cb7f35b26721895ca9be8467f5084c97b486e74b159ff03359209f6c18b6d91a252a62d58dcf5b');
INSERT INTO public.recent_uses (cluster_id, recent) VALUES (1, '{"at": "2027-01-01T07:54:57.377165377Z", "spare": {"default": {"queue/theirs": {"gpu": 7200}}}}');
INSERT INTO public.removed_users (name) VALUES ('gone');
INSERT INTO public.replays (id, cluster_id, user_id, reach, asked_at, question, plan, state, attempt, heard_at, percent, failure, answer) OVERRIDING SYSTEM VALUE VALUES (1, 1, 1, 'all', '2027-01-01 07:54:57.306945+00', '{"basis": "present", "nodes": [{"like": "gpu-1", "change": -1}], "period": {"from": "2026-11-10T00:00:00Z", "until": "2026-11-11T00:00:00+01:00"}}', '{}', 'done', 1, '2027-01-01 07:54:57.309066+00', 100, '', '{"notes": ["No budget runs out under the plan that is tried, so none holds a job back.", "Allot has no plan from before 1 Jan 2027. Its first one stands in for that time."], "period": {"from": "2026-11-10T00:00:00Z", "until": "2026-11-11T00:00:00+01:00"}, "proposed": {"pools": {"default": {"gpus": [3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 0.521739, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], "cores": [4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 0.695652, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]}}, "queues": {"ours": {"cost": "50.40", "jobs": 1, "waits": 1, "started": 1, "evictions": 0, "gpu_hours": 20, "without_queue": 0, "wait_p95_seconds": 0, "wait_mean_seconds": 0, "wait_median_seconds": 0}, "theirs": {"cost": "25.00", "jobs": 1, "waits": 1, "started": 1, "evictions": 0, "gpu_hours": 10, "without_queue": 0, "wait_p95_seconds": 0, "wait_mean_seconds": 0, "wait_median_seconds": 0}}, "currency": "EUR"}, "recorded": {"pools": {"default": {"gpus": [3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 0.521739, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], "cores": [4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 0.695652, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]}}, "queues": {"ours": {"cost": "50.40", "jobs": 1, "waits": 1, "started": 1, "evictions": 0, "gpu_hours": 20, "without_queue": 0, "wait_p95_seconds": 0, "wait_mean_seconds": 0, "wait_median_seconds": 0}, "theirs": {"cost": "25.00", "jobs": 1, "waits": 1, "started": 1, "evictions": 0, "gpu_hours": 10, "without_queue": 0, "wait_p95_seconds": 0, "wait_mean_seconds": 0, "wait_median_seconds": 0}}, "currency": "EUR"}, "as_it_was": {"pools": {"default": {"gpus": [3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 0.521739, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], "cores": [4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 0.695652, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]}}, "queues": {"ours": {"cost": "50.40", "jobs": 1, "waits": 1, "started": 1, "evictions": 0, "gpu_hours": 20, "without_queue": 0, "wait_p95_seconds": 0, "wait_mean_seconds": 0, "wait_median_seconds": 0}, "theirs": {"cost": "25.00", "jobs": 1, "waits": 1, "started": 1, "evictions": 0, "gpu_hours": 10, "without_queue": 0, "wait_p95_seconds": 0, "wait_mean_seconds": 0, "wait_median_seconds": 0}}, "currency": "EUR"}}');
INSERT INTO public.requests (id, user_name, kind, cluster, queue, pool, extra, until, reason, created_at, lapses_at, status, granted_in, decided_by, answer, decided_at, orphaned, hundredths, personal, tenant_path) OVERRIDING SYSTEM VALUE VALUES (1, 'ann', 'quota', 'lab', 'ours', 'default', '{"gpu": 2}', '2027-01-04 23:00:00+00', '', '2027-01-01 07:54:57.36657+00', '2027-01-04 23:00:00+00', 'approved', 1, 'admin', '', '2027-01-01 07:54:57.369954+00', false, 0, false, '');
INSERT INTO public.requests (id, user_name, kind, cluster, queue, pool, extra, until, reason, created_at, lapses_at, status, granted_in, decided_by, answer, decided_at, orphaned, hundredths, personal, tenant_path) OVERRIDING SYSTEM VALUE VALUES (2, 'ann', 'budget', 'lab', 'ours', '', 'null', '2027-01-31 23:00:00+00', 'One more sweep', '2027-01-01 07:54:57.375391+00', '2027-01-31 07:54:57.375391+00', 'pending', NULL, '', '', NULL, false, 2500, false, '');
INSERT INTO public.revisions (cluster_id, number, author, summary, plan, created_at, reason, delta, subjects, "overlay", undo) VALUES (1, 1, 'admin', 'Imported a plan file', '{"pools": {"cloud": {"selector": "pool=cloud", "autoscale": {"node": {"cpu": 96000, "gpu": 8, "memory": 1099511627776}, "maxNodes": 4, "gpuResource": "amd.com/gpu"}, "tolerations": [{"key": "spot", "value": "true", "effect": "NoSchedule"}]}, "racks": {"selector": "pool=racks", "topology": ["zone", "rack"]}, "default": {"halfLife": 604800}}, "queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}, "theirs": {"quota": {"cpu": 160000, "gpu": 8, "memory": 1374389534720, "shared_gpu": 0, "nvidia.com/mig-1g.10gb": null}, "state": "open", "tenant": "rivals", "budgets": {"own": {"period": "month", "whenSpent": "borrow", "hundredths": 100000}}, "members": ["bob"], "ordering": "best-effort", "memoryUnit": "Gi", "allocations": {"default": {}}}}, "billing": {"zone": "Europe/Berlin", "prices": {"2026-01-01": {"cpu": 10000, "gpu": 1000000, "memory": 4000, "gpu/A100": 2500000}}, "currency": "EUR"}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}, "rivals": {"parent": "root", "allocations": {"default": {}}}}}', '2027-01-01 07:54:57.21942+00', '', '{"after": {"pools": {"cloud": {"selector": "pool=cloud", "autoscale": {"node": {"cpu": 96000, "gpu": 8, "memory": 1099511627776}, "maxNodes": 4, "gpuResource": "amd.com/gpu"}, "tolerations": [{"key": "spot", "value": "true", "effect": "NoSchedule"}]}, "racks": {"selector": "pool=racks", "topology": ["zone", "rack"]}, "default": {"halfLife": 604800}}, "queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}, "theirs": {"quota": {"cpu": 160000, "gpu": 8, "memory": 1374389534720, "shared_gpu": 0, "nvidia.com/mig-1g.10gb": null}, "state": "open", "tenant": "rivals", "budgets": {"own": {"period": "month", "whenSpent": "borrow", "hundredths": 100000}}, "members": ["bob"], "ordering": "best-effort", "memoryUnit": "Gi", "allocations": {"default": {}}}}, "billing": {"zone": "Europe/Berlin", "prices": {"2026-01-01": {"cpu": 10000, "gpu": 1000000, "memory": 4000, "gpu/A100": 2500000}}, "currency": "EUR"}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}, "rivals": {"parent": "root", "allocations": {"default": {}}}}}, "before": {}}', '{queue/ours,queue/theirs,root/,root/rivals/,root/team/,tenant/rivals,tenant/root,tenant/team}', '{}', '{}');
INSERT INTO public.revisions (cluster_id, number, author, summary, plan, created_at, reason, delta, subjects, "overlay", undo) VALUES (1, 2, 'admin', 'Saved queue `theirs`', NULL, '2027-01-01 07:54:57.231564+00', 'Paper deadline', '{"after": {"queues": {"theirs": {"quota": {"cpu": 160000, "gpu": 12, "memory": 1374389534720, "shared_gpu": 0, "nvidia.com/mig-1g.10gb": null}, "state": "open", "tenant": "rivals", "budgets": {"own": {"period": "month", "whenSpent": "borrow", "hundredths": 100000}}, "members": ["bob"], "ordering": "best-effort", "memoryUnit": "Gi", "allocations": {"default": {}}}}, "tenants": {"rivals": {"parent": "root", "allocations": {"default": {}}}}}, "before": {"queues": {"theirs": {"quota": {"cpu": 160000, "gpu": 8, "memory": 1374389534720, "shared_gpu": 0, "nvidia.com/mig-1g.10gb": null}, "state": "open", "tenant": "rivals", "budgets": {"own": {"period": "month", "whenSpent": "borrow", "hundredths": 100000}}, "members": ["bob"], "ordering": "best-effort", "memoryUnit": "Gi", "allocations": {"default": {}}}}, "tenants": {"rivals": {"parent": "root", "allocations": {"default": {}}}}}}', '{queue/theirs,root/,root/rivals/,tenant/rivals,tenant/root}', '{}', '{}');
INSERT INTO public.revisions (cluster_id, number, author, summary, plan, created_at, reason, delta, subjects, "overlay", undo) VALUES (1, 3, 'admin', 'Rolled back to revision 1', NULL, '2027-01-01 07:54:57.235875+00', '', '{"after": {"queues": {"theirs": {"quota": {"cpu": 160000, "gpu": 8, "memory": 1374389534720, "shared_gpu": 0, "nvidia.com/mig-1g.10gb": null}, "state": "open", "tenant": "rivals", "budgets": {"own": {"period": "month", "whenSpent": "borrow", "hundredths": 100000}}, "members": ["bob"], "ordering": "best-effort", "memoryUnit": "Gi", "allocations": {"default": {}}}}, "tenants": {"rivals": {"parent": "root", "allocations": {"default": {}}}}}, "before": {"queues": {"theirs": {"quota": {"cpu": 160000, "gpu": 12, "memory": 1374389534720, "shared_gpu": 0, "nvidia.com/mig-1g.10gb": null}, "state": "open", "tenant": "rivals", "budgets": {"own": {"period": "month", "whenSpent": "borrow", "hundredths": 100000}}, "members": ["bob"], "ordering": "best-effort", "memoryUnit": "Gi", "allocations": {"default": {}}}}, "tenants": {"rivals": {"parent": "root", "allocations": {"default": {}}}}}}', '{queue/theirs,root/,root/rivals/,tenant/rivals,tenant/root}', '{}', '{}');
INSERT INTO public.revisions (cluster_id, number, author, summary, plan, created_at, reason, delta, subjects, "overlay", undo) VALUES (1, 4, 'Single sign-on', 'Followed the groups of `cy`, who joined queue `ours`', NULL, '2027-01-01 07:54:57.335062+00', '', '{"after": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}, "before": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}}', '{queue/ours,root/,root/team/,tenant/root,tenant/team}', '{}', '{}');
INSERT INTO public.revisions (cluster_id, number, author, summary, plan, created_at, reason, delta, subjects, "overlay", undo) VALUES (1, 5, 'Single sign-on', 'Followed the groups of `ed`, who joined queue `ours`', NULL, '2027-01-01 07:54:57.345634+00', '', '{"after": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy", "ed"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}, "before": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}}', '{queue/ours,root/,root/team/,tenant/root,tenant/team}', '{}', '{}');
INSERT INTO public.revisions (cluster_id, number, author, summary, plan, created_at, reason, delta, subjects, "overlay", undo) VALUES (1, 6, 'admin', 'Saved the allocation of queue `ours` in pool `default`', NULL, '2027-01-01 07:54:57.351156+00', '', '{"after": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy", "ed"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ed": {"weight": 7}, "ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}, "before": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy", "ed"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}}', '{queue/ours,root/,root/team/,tenant/root,tenant/team}', '{}', '{}');
INSERT INTO public.revisions (cluster_id, number, author, summary, plan, created_at, reason, delta, subjects, "overlay", undo) VALUES (1, 7, 'Single sign-on', 'Followed the groups of `ed`, who left queue `ours`', NULL, '2027-01-01 07:54:57.354843+00', '', '{"after": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}, "before": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy", "ed"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ed": {"weight": 7}, "ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}}', '{queue/ours,root/,root/team/,tenant/root,tenant/team}', '{}', '{"lost": [{"seat": "ed", "place": "root/team/", "holder": {"Kind": "queue", "Name": "ours"}}]}');
INSERT INTO public.revisions (cluster_id, number, author, summary, plan, created_at, reason, delta, subjects, "overlay", undo) VALUES (1, 8, 'admin', 'Approved request 1 of `ann` for 2 GPUs more in queue `ours`', NULL, '2027-01-01 07:54:57.370163+00', '', '{"after": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 5}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}, "before": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}, "effects": [{"kind": "Added", "part": {"Pool": "", "Holder": {"Kind": "queue", "Name": "ours"}, "Scheduler": ""}, "effect": "grant", "fields": [{"label": "Temporary values", "joined": ["GPU limit of ann"]}], "attachment": "the grant of request 1 to `ann`"}]}', '{queue/ours,root/,root/team/,tenant/root,tenant/team}', '{"displaced": [{"setting": {"kind": "cap", "pool": "default", "user": "ann", "holder": {"Kind": "queue", "Name": "ours"}, "resource": "gpu"}, "written": {"set": true, "amount": 5}, "standing": {"set": true, "amount": 3}}]}', '{"altered": [{"from": "2027-01-01T07:54:57.369954597Z", "since": 8, "until": "2027-01-01T07:54:57.369954597Z", "source": {"request": 1}, "membership": {"kind": "member", "user": "ann", "holder": {"Kind": "queue", "Name": "ours"}}}]}');
INSERT INTO public.revisions (cluster_id, number, author, summary, plan, created_at, reason, delta, subjects, "overlay", undo) VALUES (1, 9, 'Allot', 'The budget of queue `ours` is spent', NULL, '2027-01-01 07:54:57.410388+00', '11 of 10 GPU-hours are used this month.', '{"after": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "spent": {"": 1798790097}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 5}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}, "before": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 5}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}}', '{queue/ours,root/,root/team/,tenant/root,tenant/team}', '{"displaced": [{"setting": {"kind": "cap", "pool": "default", "user": "ann", "holder": {"Kind": "queue", "Name": "ours"}, "resource": "gpu"}, "written": {"set": true, "amount": 5}, "standing": {"set": true, "amount": 3}}, {"setting": {"kind": "spent", "holder": {"Kind": "queue", "Name": "ours"}}, "written": {"set": true, "amount": 1798790097}, "standing": {}}]}', '{}');
INSERT INTO public.schema_migrations (version, dirty) VALUES (31, false);
INSERT INTO public.seats (cluster_id, holder_kind, holder_name, user_name) VALUES (1, 'tenant', 'team', 'lead');
INSERT INTO public.seats (cluster_id, holder_kind, holder_name, user_name) VALUES (1, 'queue', 'theirs', 'bob');
INSERT INTO public.seats (cluster_id, holder_kind, holder_name, user_name) VALUES (1, 'queue', 'ours', 'ann');
INSERT INTO public.seats (cluster_id, holder_kind, holder_name, user_name) VALUES (1, 'queue', 'ours', 'cy');
INSERT INTO public.sessions (token_digest, user_id, expires_at) VALUES ('\x56dd89b87a2542c5c1b770f101f0dced0a271a477e093d06b1c7779cad98e8eb', 1, '2027-01-08 07:54:57.194137+00');
INSERT INTO public.sessions (token_digest, user_id, expires_at) VALUES ('\x3878c5fdcbc32cebc36e3b1e0b2560a18543868c2029295e4ce165d2b00dc67f', 4, '2027-01-08 07:54:57.321535+00');
INSERT INTO public.sessions (token_digest, user_id, expires_at) VALUES ('\x35d808da0d013182b17795eb7e5382e1a32f5202eeeea6675db7916ab26df214', 5, '2027-01-01 08:54:57.339242+00');
INSERT INTO public.sessions (token_digest, user_id, expires_at) VALUES ('\x1a0bf1dacf3dd7be33428332f6f196853df005f521df300ae40e30f83b9080a3', 6, '2027-01-01 08:54:57.341745+00');
INSERT INTO public.sessions (token_digest, user_id, expires_at) VALUES ('\xc7e06f403d86033700d5598b3c0fdf00284a2918ece696518ffc1ad8d69ab33d', 7, '2027-01-01 08:54:57.349515+00');
INSERT INTO public.sessions (token_digest, user_id, expires_at) VALUES ('\x23541a6d21204875374b143dc6a672a1e9b817578d33b898520f507af1ad7437', 7, '2027-01-01 08:54:57.358646+00');
INSERT INTO public.sessions (token_digest, user_id, expires_at) VALUES ('\x89603b166cc518a514abd82fca6768a7017bb2d02b300304021647f188c98776', 2, '2027-01-08 07:54:57.364715+00');
INSERT INTO public.stamps (cluster_id, stamp, revision) VALUES (1, 'digest.random', 9);
INSERT INTO public.statements (cluster_id, month, statement) VALUES (1, '2026-11-01', '{"from": "2026-11-01T00:00:00+01:00", "zone": "Europe/Berlin", "began": "2026-11-10T00:00:00Z", "lines": [{"user": "bob", "price": 2500000, "queue": "theirs", "priced": true, "tenant": "root/rivals/", "billable": "gpu/A100", "borrowed": 36000000000}, {"user": "ann", "price": 10000, "queue": "ours", "priced": true, "tenant": "root/team/", "billable": "cpu", "guaranteed": 144000000000}, {"user": "ann", "price": 2500000, "queue": "ours", "priced": true, "tenant": "root/team/", "billable": "gpu/A100", "guaranteed": 72000000000}], "month": "2026-11-01", "until": "2026-12-01T00:00:00+01:00", "counted": "2026-12-01T00:00:00+01:00", "closedAt": "2027-01-01T07:54:57Z", "currency": "EUR", "decimals": 2}');
INSERT INTO public.statements (cluster_id, month, statement) VALUES (1, '2026-12-01', '{"from": "2026-11-30T23:00:00Z", "zone": "Europe/Berlin", "began": "2026-11-10T00:00:00Z", "month": "2026-12-01", "until": "2027-01-01T00:00:00+01:00", "counted": "2027-01-01T00:00:00+01:00", "closedAt": "2027-01-01T07:54:57Z", "currency": "EUR", "decimals": 2}');
INSERT INTO public.time_plans (id, cluster_id, version, name, remarks, tenant, zone, days, opens, closes, priority, paused, overrides) OVERRIDING SYSTEM VALUE VALUES (1, 1, 1, 'burst', '', 'team', 'UTC', '{1,2}', 0, 0, 0, false, '[{"value": {"set": true, "amount": 6}, "setting": {"kind": "min", "pool": "default", "holder": {"Kind": "queue", "Name": "ours"}, "resource": "gpu"}}]');
INSERT INTO public.tokens (id, user_id, name, digest, read_only, created_at, expires_at, used_at) OVERRIDING SYSTEM VALUE VALUES (1, 4, 'ci', '\x435803df622f75d6ee4ad6e3082e3fa480717ff9d2a75f9f777eaeb4a53f8f1f', true, '2027-01-01 07:54:57.322637+00', '2127-01-01 07:54:57.327246+00', NULL);
INSERT INTO public.unmet_guarantees (cluster_id, unmet) VALUES (1, '[{"kind": "tenant", "name": "team", "pool": "default"}]');
INSERT INTO public.usage_clocks (cluster_id, began_at, closed_at, demo_until, leapt_from, leapt_to, eras) VALUES (1, '2026-12-27 02:00:00+00', '2026-12-27 08:00:00+00', NULL, NULL, NULL, '[{"zone": "Europe/Berlin", "since": "2026-12-27T03:00:00Z"}]');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (22, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,0,4194304}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (16, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,2,0,0,0,0,0,12,16,10}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (17, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,4000,0,0,0,0,0,120000,160000,116000}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (4, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,983040,1310720,983040}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (1, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,0,32}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (11, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,0,384000}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (12, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,0,160000}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (5, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,0,1310720}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (6, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,0,16}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (7, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,2,0,0,0,0,0,12,16,10}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (13, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,4000,0,0,0,0,0,120000,160000,116000}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (8, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,983040,1310720,983040}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (18, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,327680,1310720,327680}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (19, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,2,0,3}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (14, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,4000}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (15, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,2000000}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (9, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,2,0,0,0,0,0,4,6,2}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (20, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,4000,0,0,0,0,0,40000,160000,36000}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (21, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,0,8}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (2, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,0,160000}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (3, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,0,1310720}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (10, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,2000000}');
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (1, 1, 'grant', 'root/', '', '', 'cloud', 'gpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (2, 1, 'grant', 'root/rivals/', 'theirs', '', 'default', 'cpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (3, 1, 'grant', 'root/rivals/', 'theirs', '', 'default', 'memory', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (4, 1, 'grant', 'root/', '', '', 'default', 'memory', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (5, 1, 'grant', 'root/rivals/', '', '', 'default', 'memory', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (6, 1, 'grant', 'root/rivals/', '', '', 'default', 'gpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (7, 1, 'grant', 'root/team/', '', '', 'default', 'gpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (8, 1, 'grant', 'root/team/', '', '', 'default', 'memory', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (9, 1, 'grant', 'root/team/', 'ours', '', 'default', 'gpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (10, 1, 'queue cards', 'root/team/', 'ours', '', 'default', '', 'A100', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (11, 1, 'grant', 'root/', '', '', 'cloud', 'cpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (12, 1, 'grant', 'root/rivals/', '', '', 'default', 'cpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (13, 1, 'grant', 'root/team/', '', '', 'default', 'cpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (14, 1, 'user', 'root/team/', 'ours', 'ann', 'default', 'cpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (15, 1, 'cards', 'root/team/', 'ours', 'ann', 'default', '', 'A100', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (16, 1, 'grant', 'root/', '', '', 'default', 'gpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (17, 1, 'grant', 'root/', '', '', 'default', 'cpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (18, 1, 'grant', 'root/team/', 'ours', '', 'default', 'memory', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (19, 1, 'user', 'root/team/', 'ours', 'ann', 'default', 'gpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (20, 1, 'grant', 'root/team/', 'ours', '', 'default', 'cpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (21, 1, 'grant', 'root/rivals/', 'theirs', '', 'default', 'gpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (22, 1, 'grant', 'root/', '', '', 'cloud', 'memory', '', false);
INSERT INTO public.usage_spans (track_id, since, until, sampled) VALUES (1, '2026-12-27 02:00:00+00', '2026-12-27 08:00:00+00', 0);
INSERT INTO public.usage_tracks (id, cluster_id, tidied_at) OVERRIDING SYSTEM VALUE VALUES (1, 1, '2026-12-27 08:00:00+00');
INSERT INTO public.users (id, name, role, password_hash, created_at, generation, name_reused) OVERRIDING SYSTEM VALUE VALUES (1, 'admin', 'admin', '$2a$04$JCxhHbWeczMmIYg.4IPvwut7dG7FmxaIZI1JRky7wY8I1HxjabCSO', '2027-01-01 07:54:57.16652+00', 0, false);
INSERT INTO public.users (id, name, role, password_hash, created_at, generation, name_reused) OVERRIDING SYSTEM VALUE VALUES (2, 'ann', 'user', '$2a$04$FxUhadk1YzYDhBN5St24kuY.b3Uh7HMCEk14bfXNOXjBmQU7fZHBe', '2027-01-01 07:54:57.212033+00', 0, false);
INSERT INTO public.users (id, name, role, password_hash, created_at, generation, name_reused) OVERRIDING SYSTEM VALUE VALUES (3, 'bob', 'user', '$2a$04$kKYIiQDWE6hq1jVcFvaHU.JnyMt29/aWRUpqRbC8j8ZK7FZYigG5y', '2027-01-01 07:54:57.214692+00', 0, false);
INSERT INTO public.users (id, name, role, password_hash, created_at, generation, name_reused) OVERRIDING SYSTEM VALUE VALUES (4, 'lead', 'user', '$2a$04$YqWNL1/YN9xGnn/azzxLQOwmDcgM0oZiupQyOLFfLoLYn5uvvK68m', '2027-01-01 07:54:57.21711+00', 0, false);
INSERT INTO public.users (id, name, role, password_hash, created_at, generation, name_reused) OVERRIDING SYSTEM VALUE VALUES (5, 'cy', 'user', '', '2027-01-01 07:54:57.333415+00', 0, false);
INSERT INTO public.users (id, name, role, password_hash, created_at, generation, name_reused) OVERRIDING SYSTEM VALUE VALUES (6, 'di', 'admin', '', '2027-01-01 07:54:57.34009+00', 0, false);
INSERT INTO public.users (id, name, role, password_hash, created_at, generation, name_reused) OVERRIDING SYSTEM VALUE VALUES (7, 'ed', 'user', '', '2027-01-01 07:54:57.342395+00', 0, false);
INSERT INTO public.webhooks (id, name, url, topics, paused, secret, old_secret, old_secret_until) OVERRIDING SYSTEM VALUE VALUES (1, 'chat', 'https://hooks.example/private-path', '{budget.spent,guarantee.unmet}', false, '\x9f9b9f4f575e9d516d58ec4cf12350d741d68000008e696ca03ac3f324e6788aac053348831f2da036e77c72b6463bc72a20fa7345f9e3b19d158cc3778ed12db8d487538d677aa0856050fe699d', NULL, NULL);
SELECT pg_catalog.setval('public.audit_log_id_seq', 45, true);
SELECT pg_catalog.setval('public.clusters_id_seq', 3, true);
SELECT pg_catalog.setval('public.deliveries_id_seq', 2, true);
SELECT pg_catalog.setval('public.group_mappings_id_seq', 2, true);
SELECT pg_catalog.setval('public.node_events_id_seq', 4, true);
SELECT pg_catalog.setval('public.replays_id_seq', 1, true);
SELECT pg_catalog.setval('public.requests_id_seq', 2, true);
SELECT pg_catalog.setval('public.time_plans_id_seq', 1, true);
SELECT pg_catalog.setval('public.tokens_id_seq', 1, true);
SELECT pg_catalog.setval('public.usage_series_id_seq', 22, true);
SELECT pg_catalog.setval('public.usage_tracks_id_seq', 1, true);
SELECT pg_catalog.setval('public.users_id_seq', 8, true);
SELECT pg_catalog.setval('public.webhooks_id_seq', 1, true);
ALTER TABLE ONLY public.audit_log
    ADD CONSTRAINT audit_log_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.budget_alerts
    ADD CONSTRAINT budget_alerts_pkey PRIMARY KEY (cluster_id);
ALTER TABLE ONLY public.card_reads
    ADD CONSTRAINT card_reads_pkey PRIMARY KEY (cluster_id);
ALTER TABLE ONLY public.card_watches
    ADD CONSTRAINT card_watches_pkey PRIMARY KEY (cluster_id, key);
ALTER TABLE ONLY public.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY (cluster_id, kind, version);
ALTER TABLE ONLY public.clusters
    ADD CONSTRAINT clusters_name_key UNIQUE (name);
ALTER TABLE ONLY public.clusters
    ADD CONSTRAINT clusters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.drifts
    ADD CONSTRAINT drifts_pkey PRIMARY KEY (cluster_id, object);
ALTER TABLE ONLY public.ended_jobs
    ADD CONSTRAINT ended_jobs_pkey PRIMARY KEY (cluster_id, record);
ALTER TABLE ONLY public.form_memory
    ADD CONSTRAINT form_memory_pkey PRIMARY KEY (address);
ALTER TABLE ONLY public.group_admins
    ADD CONSTRAINT group_admins_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY public.group_mappings
    ADD CONSTRAINT group_mappings_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.group_seats
    ADD CONSTRAINT group_seats_pkey PRIMARY KEY (cluster_id, holder_kind, holder_name, user_name);
ALTER TABLE ONLY public.identities
    ADD CONSTRAINT identities_issuer_subject_key UNIQUE (issuer, subject);
ALTER TABLE ONLY public.identities
    ADD CONSTRAINT identities_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY public.job_card_use
    ADD CONSTRAINT job_card_use_pkey PRIMARY KEY (cluster_id, record, day, model);
ALTER TABLE ONLY public.job_clocks
    ADD CONSTRAINT job_clocks_pkey PRIMARY KEY (cluster_id);
ALTER TABLE ONLY public.job_parts
    ADD CONSTRAINT job_parts_pkey PRIMARY KEY (cluster_id, key);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (cluster_id, id);
ALTER TABLE ONLY public.kept_policies
    ADD CONSTRAINT kept_policies_pkey PRIMARY KEY (cluster_id, user_name, queue, pool);
ALTER TABLE ONLY public.ledger_breaks
    ADD CONSTRAINT ledger_breaks_pkey PRIMARY KEY (cluster_id, since);
ALTER TABLE ONLY public.ledger_days
    ADD CONSTRAINT ledger_days_pkey PRIMARY KEY (cluster_id, day, tenant_path, queue, user_name, billable);
ALTER TABLE ONLY public.ledger_steps
    ADD CONSTRAINT ledger_steps_pkey PRIMARY KEY (cluster_id, at, tenant_path, queue, user_name, pool, resource, billable);
ALTER TABLE ONLY public.ledger_terms
    ADD CONSTRAINT ledger_terms_pkey PRIMARY KEY (cluster_id, holder, since);
ALTER TABLE ONLY public.ledgers
    ADD CONSTRAINT ledgers_pkey PRIMARY KEY (cluster_id);
ALTER TABLE ONLY public.maintenance
    ADD CONSTRAINT maintenance_pkey PRIMARY KEY (cluster_id, node);
ALTER TABLE ONLY public.namespaces
    ADD CONSTRAINT namespaces_pkey PRIMARY KEY (cluster_id, name);
ALTER TABLE ONLY public.node_card_use
    ADD CONSTRAINT node_card_use_pkey PRIMARY KEY (cluster_id, node, day, model);
ALTER TABLE ONLY public.node_cards
    ADD CONSTRAINT node_cards_pkey PRIMARY KEY (cluster_id, node);
ALTER TABLE ONLY public.node_events
    ADD CONSTRAINT node_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.node_pods
    ADD CONSTRAINT node_pods_pkey PRIMARY KEY (cluster_id, node);
ALTER TABLE ONLY public.nodes
    ADD CONSTRAINT nodes_pkey PRIMARY KEY (cluster_id, name);
ALTER TABLE ONLY public.overlays
    ADD CONSTRAINT overlays_pkey PRIMARY KEY (cluster_id);
ALTER TABLE ONLY public.prometheus_sources
    ADD CONSTRAINT prometheus_sources_pkey PRIMARY KEY (cluster_id);
ALTER TABLE ONLY public.recent_uses
    ADD CONSTRAINT recent_uses_pkey PRIMARY KEY (cluster_id);
ALTER TABLE ONLY public.removed_users
    ADD CONSTRAINT removed_users_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.replays
    ADD CONSTRAINT replays_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.revisions
    ADD CONSTRAINT revisions_pkey PRIMARY KEY (cluster_id, number);
ALTER TABLE ONLY public.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.seats
    ADD CONSTRAINT seats_pkey PRIMARY KEY (cluster_id, holder_kind, holder_name, user_name);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (token_digest);
ALTER TABLE ONLY public.stamps
    ADD CONSTRAINT stamps_pkey PRIMARY KEY (cluster_id, stamp);
ALTER TABLE ONLY public.statements
    ADD CONSTRAINT statements_pkey PRIMARY KEY (cluster_id, month);
ALTER TABLE ONLY public.time_plans
    ADD CONSTRAINT time_plans_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_digest_key UNIQUE (digest);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_user_id_name_key UNIQUE (user_id, name);
ALTER TABLE ONLY public.unmet_guarantees
    ADD CONSTRAINT unmet_guarantees_pkey PRIMARY KEY (cluster_id);
ALTER TABLE ONLY public.usage_clocks
    ADD CONSTRAINT usage_clocks_pkey PRIMARY KEY (cluster_id);
ALTER TABLE ONLY public.usage_lines
    ADD CONSTRAINT usage_lines_pkey PRIMARY KEY (series_id, track_id, since);
ALTER TABLE ONLY public.usage_series
    ADD CONSTRAINT usage_series_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.usage_spans
    ADD CONSTRAINT usage_spans_pkey PRIMARY KEY (track_id, since);
ALTER TABLE ONLY public.usage_tracks
    ADD CONSTRAINT usage_tracks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_name_key UNIQUE (name);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.webhooks
    ADD CONSTRAINT webhooks_name_key UNIQUE (name);
ALTER TABLE ONLY public.webhooks
    ADD CONSTRAINT webhooks_pkey PRIMARY KEY (id);
CREATE INDEX audit_log_at ON public.audit_log USING btree (at, id);
CREATE UNIQUE INDEX audit_log_failures ON public.audit_log USING btree (actor, hour) WHERE (hour IS NOT NULL);
CREATE INDEX card_watches_queue ON public.card_watches USING btree (cluster_id, queue);
CREATE INDEX deliveries_due ON public.deliveries USING btree (due_at) WHERE (status = 'pending'::text);
CREATE INDEX deliveries_webhook ON public.deliveries USING btree (webhook_id, id);
CREATE INDEX ended_jobs_evicted ON public.ended_jobs USING btree (cluster_id, ended DESC) WHERE evicted;
CREATE INDEX ended_jobs_gone ON public.ended_jobs USING btree (cluster_id, ended) INCLUDE (tenant_path, queue, user_name) WHERE ((outcome = 'gone'::text) AND (summary ? 'placed'::text));
CREATE INDEX ended_jobs_outcome ON public.ended_jobs USING btree (cluster_id, outcome, ended DESC) WHERE (outcome <> 'succeeded'::text);
CREATE INDEX ended_jobs_queue ON public.ended_jobs USING btree (cluster_id, queue, ended DESC);
CREATE INDEX ended_jobs_team ON public.ended_jobs USING btree (cluster_id, team, ended DESC) WHERE (team <> ''::text);
CREATE INDEX ended_jobs_time ON public.ended_jobs USING btree (cluster_id, ended DESC, record);
CREATE INDEX ended_jobs_user ON public.ended_jobs USING btree (cluster_id, user_name, ended DESC);
CREATE INDEX ended_jobs_words ON public.ended_jobs USING gin (words public.gin_trgm_ops) WITH (gin_pending_list_limit='256');
CREATE INDEX form_memory_age ON public.form_memory USING btree (touched_at);
CREATE INDEX form_memory_user ON public.form_memory USING btree (user_id);
CREATE UNIQUE INDEX group_mappings_once ON public.group_mappings USING btree (group_name, role, COALESCE(cluster_id, (0)::bigint), holder_name);
CREATE INDEX group_seats_user ON public.group_seats USING btree (user_name);
CREATE INDEX job_card_use_day ON public.job_card_use USING btree (cluster_id, day, queue);
CREATE INDEX job_parts_ended ON public.job_parts USING btree (cluster_id, ended);
CREATE INDEX job_parts_family ON public.job_parts USING btree (cluster_id, family, submitted);
CREATE INDEX job_parts_record ON public.job_parts USING btree (cluster_id, record);
CREATE INDEX job_parts_submitted ON public.job_parts USING btree (cluster_id, submitted, key);
CREATE INDEX job_parts_unbooked ON public.job_parts USING btree (cluster_id) WHERE (NOT booked);
CREATE INDEX ledger_days_queue ON public.ledger_days USING btree (cluster_id, queue, day);
CREATE INDEX ledger_steps_queue ON public.ledger_steps USING btree (cluster_id, queue, at);
CREATE INDEX ledger_steps_void ON public.ledger_steps USING btree (cluster_id) WHERE (amount = 0);
CREATE INDEX ledger_terms_until ON public.ledger_terms USING btree (cluster_id, until);
CREATE INDEX node_events_latest ON public.node_events USING btree (cluster_id, node, happened_at DESC, id DESC);
CREATE INDEX replays_open ON public.replays USING btree (id) WHERE (state = ANY (ARRAY['waiting'::text, 'running'::text]));
CREATE INDEX replays_user ON public.replays USING btree (user_id, cluster_id);
CREATE INDEX requests_granted ON public.requests USING btree (granted_in);
CREATE INDEX requests_pending ON public.requests USING btree (lapses_at) WHERE (status = 'pending'::text);
CREATE INDEX requests_queue ON public.requests USING btree (cluster, queue);
CREATE INDEX requests_user ON public.requests USING btree (user_name, id);
CREATE INDEX seats_user ON public.seats USING btree (user_name);
CREATE INDEX sessions_user ON public.sessions USING btree (user_id);
CREATE INDEX time_plans_cluster ON public.time_plans USING btree (cluster_id);
CREATE INDEX usage_lines_time ON public.usage_lines USING btree (track_id, since);
CREATE INDEX usage_lines_waits ON public.usage_lines USING btree (series_id, track_id, since) INCLUDE (longest_wait) WHERE (longest_wait > 0);
CREATE INDEX usage_series_user ON public.usage_series USING btree (cluster_id, user_name, queue);
CREATE INDEX users_in_order ON public.users USING btree (lower(name) COLLATE "C");
CREATE UNIQUE INDEX users_lower_name ON public.users USING btree (lower(name));
ALTER TABLE ONLY public.budget_alerts
    ADD CONSTRAINT budget_alerts_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.card_reads
    ADD CONSTRAINT card_reads_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.card_watches
    ADD CONSTRAINT card_watches_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.changes
    ADD CONSTRAINT changes_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_webhook_id_fkey FOREIGN KEY (webhook_id) REFERENCES public.webhooks(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.drifts
    ADD CONSTRAINT drifts_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.ended_jobs
    ADD CONSTRAINT ended_jobs_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.form_memory
    ADD CONSTRAINT form_memory_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.group_admins
    ADD CONSTRAINT group_admins_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.group_mappings
    ADD CONSTRAINT group_mappings_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.group_seats
    ADD CONSTRAINT group_seats_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.group_seats
    ADD CONSTRAINT group_seats_user_name_fkey FOREIGN KEY (user_name) REFERENCES public.users(name) ON DELETE CASCADE;
ALTER TABLE ONLY public.identities
    ADD CONSTRAINT identities_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.job_card_use
    ADD CONSTRAINT job_card_use_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.job_clocks
    ADD CONSTRAINT job_clocks_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.job_parts
    ADD CONSTRAINT job_parts_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.kept_policies
    ADD CONSTRAINT kept_policies_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.kept_policies
    ADD CONSTRAINT kept_policies_user_name_fkey FOREIGN KEY (user_name) REFERENCES public.users(name) ON DELETE CASCADE;
ALTER TABLE ONLY public.ledger_breaks
    ADD CONSTRAINT ledger_breaks_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.ledgers(cluster_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.ledger_days
    ADD CONSTRAINT ledger_days_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.ledgers(cluster_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.ledger_steps
    ADD CONSTRAINT ledger_steps_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.ledgers(cluster_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.ledger_terms
    ADD CONSTRAINT ledger_terms_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.ledgers(cluster_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.ledgers
    ADD CONSTRAINT ledgers_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.maintenance
    ADD CONSTRAINT maintenance_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.namespaces
    ADD CONSTRAINT namespaces_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.node_card_use
    ADD CONSTRAINT node_card_use_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.node_cards
    ADD CONSTRAINT node_cards_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.node_events
    ADD CONSTRAINT node_events_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.node_pods
    ADD CONSTRAINT node_pods_cluster_id_node_fkey FOREIGN KEY (cluster_id, node) REFERENCES public.nodes(cluster_id, name) ON DELETE CASCADE;
ALTER TABLE ONLY public.nodes
    ADD CONSTRAINT nodes_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.overlays
    ADD CONSTRAINT overlays_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.prometheus_sources
    ADD CONSTRAINT prometheus_sources_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.recent_uses
    ADD CONSTRAINT recent_uses_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.replays
    ADD CONSTRAINT replays_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.replays
    ADD CONSTRAINT replays_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_granted_in_fkey FOREIGN KEY (granted_in) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_user_name_fkey FOREIGN KEY (user_name) REFERENCES public.users(name) ON DELETE CASCADE;
ALTER TABLE ONLY public.revisions
    ADD CONSTRAINT revisions_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.seats
    ADD CONSTRAINT seats_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.seats
    ADD CONSTRAINT seats_user_name_fkey FOREIGN KEY (user_name) REFERENCES public.users(name);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.stamps
    ADD CONSTRAINT stamps_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.statements
    ADD CONSTRAINT statements_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.ledgers(cluster_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.time_plans
    ADD CONSTRAINT time_plans_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.unmet_guarantees
    ADD CONSTRAINT unmet_guarantees_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.usage_clocks
    ADD CONSTRAINT usage_clocks_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.usage_lines
    ADD CONSTRAINT usage_lines_track_id_fkey FOREIGN KEY (track_id) REFERENCES public.usage_tracks(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.usage_series
    ADD CONSTRAINT usage_series_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.usage_clocks(cluster_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.usage_spans
    ADD CONSTRAINT usage_spans_track_id_fkey FOREIGN KEY (track_id) REFERENCES public.usage_tracks(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.usage_tracks
    ADD CONSTRAINT usage_tracks_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.usage_clocks(cluster_id) ON DELETE CASCADE;
