-- Made by TestTodaysDatabaseCanBecomeAFixture -dump. It stands for a release, so it is never edited.
-- {"Made":"2027-01-01T06:51:25.27910096Z","UsageDay":"2026-12-27","JobsDay":"2026-11-10","Token":"allot_42TBEIPRQ3DCQYBSQ3AWCTQDUP","WebhookSecret":"whsec_f1G2dpcNc66RBw2XvT7OR1w4WZpJv95yQG3BpzyE2Ic="}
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
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (1, '2027-01-01 06:51:24.48985+00', 'user', 'Allot', '', '', 0, 'Added the first admin, `admin`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (2, '2027-01-01 06:51:24.567793+00', 'sign-in', 'admin', '127.0.0.1', '', 0, 'Signed in', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (3, '2027-01-01 06:51:24.632077+00', 'cluster', 'admin', '127.0.0.1', 'lab', 0, 'Added the cluster from a list of 2 nodes', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (4, '2027-01-01 06:51:24.648186+00', 'user', 'admin', '127.0.0.1', '', 0, 'Added user `ann` with the role `user`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (5, '2027-01-01 06:51:24.655413+00', 'user', 'admin', '127.0.0.1', '', 0, 'Added user `bob` with the role `user`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (6, '2027-01-01 06:51:24.671734+00', 'user', 'admin', '127.0.0.1', '', 0, 'Added user `lead` with the role `user`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (7, '2027-01-01 06:51:24.723354+00', 'plan', 'admin', '127.0.0.1', 'lab', 1, 'Imported a plan file', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (8, '2027-01-01 06:51:24.744946+00', 'plan', 'admin', '127.0.0.1', 'lab', 2, 'Saved queue `theirs`', 'Paper deadline', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (9, '2027-01-01 06:51:24.759001+00', 'plan', 'admin', '127.0.0.1', 'lab', 3, 'Rolled back to revision 1', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (10, '2027-01-01 06:51:24.765673+00', 'cluster', 'Allot', '', 'lab', 0, 'Replaced the cluster''s source with the server''s own service account', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (11, '2027-01-01 06:51:24.795338+00', 'cluster', 'Allot', '', 'lab', 0, 'Changed the user prefix from `(blank)` to `oidc:`, and the name of `bob` to `robert`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (12, '2027-01-01 06:51:25.03835+00', 'webhook', 'admin', '127.0.0.1', '', 0, 'Added webhook `chat`, which calls `hooks.example`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (13, '2027-01-01 06:51:25.049232+00', 'sign-in', 'lead', '127.0.0.1', '', 0, 'Signed in', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (14, '2027-01-01 06:51:25.067879+00', 'token', 'lead', '127.0.0.1', '', 0, 'Made the read-only token `ci`, for 30 days', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (15, '2027-01-01 06:51:25.0865+00', 'group mapping', 'admin', '127.0.0.1', 'lab', 0, 'Mapped group `ml` to members of queue `ours`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (16, '2027-01-01 06:51:25.091347+00', 'group mapping', 'admin', '127.0.0.1', '', 0, 'Mapped group `ops` to admins', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (17, '2027-01-01 06:51:25.094605+00', 'user', 'Single sign-on', '', '', 0, 'Added user `cy` with the role `user`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (18, '2027-01-01 06:51:25.095212+00', 'user', 'Single sign-on', '', '', 0, 'Tied user `cy` to the subject `subject-of-cy` of `https://id.example`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (19, '2027-01-01 06:51:25.103987+00', 'plan', 'Single sign-on', '', 'lab', 4, 'Followed the groups of `cy`, who joined queue `ours`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (20, '2027-01-01 06:51:25.106322+00', 'sign-in', 'cy', '', '', 0, 'Signed in by single sign-on', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (21, '2027-01-01 06:51:25.107379+00', 'user', 'Single sign-on', '', '', 0, 'Added user `di` with the role `user`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (22, '2027-01-01 06:51:25.107838+00', 'user', 'Single sign-on', '', '', 0, 'Tied user `di` to the subject `subject-of-di` of `https://id.example`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (23, '2027-01-01 06:51:25.109149+00', 'user', 'Single sign-on', '', '', 0, 'Made `di` an admin, as one of their groups says', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (24, '2027-01-01 06:51:25.111049+00', 'sign-in', 'di', '', '', 0, 'Signed in by single sign-on', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (25, '2027-01-01 06:51:25.1147+00', 'user', 'Single sign-on', '', '', 0, 'Added user `ed` with the role `user`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (26, '2027-01-01 06:51:25.114965+00', 'user', 'Single sign-on', '', '', 0, 'Tied user `ed` to the subject `subject-of-ed` of `https://id.example`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (27, '2027-01-01 06:51:25.118824+00', 'plan', 'Single sign-on', '', 'lab', 5, 'Followed the groups of `ed`, who joined queue `ours`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (28, '2027-01-01 06:51:25.121687+00', 'sign-in', 'ed', '', '', 0, 'Signed in by single sign-on', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (29, '2027-01-01 06:51:25.128074+00', 'plan', 'admin', '127.0.0.1', 'lab', 6, 'Saved the allocation of queue `ours` in pool `default`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (30, '2027-01-01 06:51:25.137061+00', 'plan', 'Single sign-on', '', 'lab', 7, 'Followed the groups of `ed`, who left queue `ours`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (31, '2027-01-01 06:51:25.139348+00', 'sign-in', 'ed', '', '', 0, 'Signed in by single sign-on', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (32, '2027-01-01 06:51:25.14415+00', 'sign-in', 'ann', '127.0.0.1', '', 0, 'Signed in', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (33, '2027-01-01 06:51:25.14837+00', 'request', 'ann', '127.0.0.1', 'lab', 0, 'Made request 1 of `ann` for 2 GPUs more in queue `ours`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (34, '2027-01-01 06:51:25.158302+00', 'plan', 'admin', '127.0.0.1', 'lab', 8, 'Approved request 1 of `ann` for 2 GPUs more in queue `ours`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (35, '2027-01-01 06:51:25.160608+00', 'request', 'admin', '127.0.0.1', 'lab', 0, 'Approved request 1 of `ann` for 2 GPUs more in queue `ours`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (36, '2027-01-01 06:51:25.165273+00', 'request', 'ann', '127.0.0.1', 'lab', 0, 'Made request 2 of `ann` for 25 GPU-hours more in the budget of queue `ours`', 'One more sweep', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (37, '2027-01-01 06:51:25.170988+00', 'time plan', 'admin', '127.0.0.1', 'lab', 0, 'Saved time plan `burst`: Mon and Tue, all day, UTC', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (38, '2027-01-01 06:51:25.172368+00', 'enforcement', 'admin', '127.0.0.1', 'lab', 0, 'Switched enforcement on', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (39, '2027-01-01 06:51:25.179852+00', 'node', 'admin', '127.0.0.1', 'lab', 0, 'Put `gpu-1` into maintenance until 2027-01-01 10:51 UTC', 'New fans', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (40, '2027-01-01 06:51:25.207533+00', 'plan', 'Allot', '', 'lab', 9, 'The budget of queue `ours` is spent', '11 of 10 GPU-hours are used this month.', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (41, '2027-01-01 06:51:25.242776+00', 'cluster', 'admin', '127.0.0.1', 'lab', 0, 'Saved the cluster''s Prometheus, at `prometheus.invalid`', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (42, '2027-01-01 06:51:25.271822+00', 'cluster', 'Allot', '', 'remote', 0, 'Added the cluster from a kubeconfig', '', NULL, 1);
INSERT INTO public.audit_log (id, at, kind, actor, source, cluster, revision, summary, reason, hour, times) OVERRIDING SYSTEM VALUE VALUES (43, '2027-01-01 06:51:25.273424+00', 'cluster', 'Allot', '', 'hadoop', 0, 'Added the cluster from the scheduler''s API at https://yarn.invalid', '', NULL, 1);
INSERT INTO public.budget_alerts (cluster_id, told) VALUES (1, '{"queue/ours/": {"renews": "2027-02-01", "allowed": 1000, "percent": 100}}');
INSERT INTO public.card_reads (cluster_id, version, read) VALUES (1, 'MEDIMSRBHXZAR55XUYWFNSP3TM', '{"at": "2027-01-01T06:51:25.165583246Z", "jobs": 0, "cards": 0, "stale": 0, "expires": "2027-01-01T06:52:25.165583246Z", "foreign": 0, "matched": 0}');
INSERT INTO public.card_watches (cluster_id, key, queue, idle_since, noticed, watch) VALUES (1, '15f7af879b67f431', 'theirs', '2027-01-01 03:51:25.165583+00', false, '{"job": {"key": "15f7af879b67f431", "name": "shell", "queue": "theirs"}, "user": "bob", "cards": {"held": 2000000, "idle": 2000000, "measured": 2000000}, "since": "2027-01-01T03:51:25.165583246Z"}');
INSERT INTO public.changes (cluster_id, kind, version, made_at, keys, namespaces) VALUES (1, 'nodes', 1, '2027-01-01 06:51:24.610948+00', '{gpu-1,gpu-2}', false);
INSERT INTO public.changes (cluster_id, kind, version, made_at, keys, namespaces) VALUES (1, 'nodes', 2, '2027-01-01 06:51:24.771341+00', '{}', false);
INSERT INTO public.changes (cluster_id, kind, version, made_at, keys, namespaces) VALUES (1, 'jobs', 1, '2027-01-01 06:51:24.790093+00', '{next,shell}', false);
INSERT INTO public.changes (cluster_id, kind, version, made_at, keys, namespaces) VALUES (1, 'nodes', 3, '2027-01-01 06:51:25.180092+00', '{gpu-1}', false);
INSERT INTO public.changes (cluster_id, kind, version, made_at, keys, namespaces) VALUES (1, 'nodes', 4, '2027-01-01 06:51:25.184071+00', '{gpu-1}', false);
INSERT INTO public.changes (cluster_id, kind, version, made_at, keys, namespaces) VALUES (1, 'nodes', 5, '2027-01-01 06:51:25.190572+00', '{}', true);
INSERT INTO public.clusters (id, name, source, credentials, enforcing, revision, inventory_version, jobs_version, components, synced_at, sync_error, apply_report, created_at, scheduler, scheduler_settings, identity, recent_use_version) OVERRIDING SYSTEM VALUE VALUES (1, 'lab', 'in-cluster', NULL, true, 9, 5, 1, '[{"kind": "job scheduler", "name": "Kueue"}, {"kind": "GPU manager", "name": "NVIDIA device plugin"}]', '2027-01-01 06:51:25.188058+00', '', '{"identity": "aa6cb30f4a72c67c", "revision": 8}', '2027-01-01 06:51:24.572482+00', 'kueue', '{}', '{"names": {"bob": "robert"}, "userPrefix": "oidc:"}', 1);
INSERT INTO public.clusters (id, name, source, credentials, enforcing, revision, inventory_version, jobs_version, components, synced_at, sync_error, apply_report, created_at, scheduler, scheduler_settings, identity, recent_use_version) OVERRIDING SYSTEM VALUE VALUES (2, 'remote', 'kubeconfig', '\x8b0952844d80eff9fff9687dd1c0a3b055938e9d2899efd023c441d37f4d9a8bb6e66b2d598f87fe1b22f4230277153cf8e91aa4bf1a5e3f6149b2c8ef82fe9cb7b649350a5190b3b6eb2f9461bb5eade03ed26f275b16737d14480ab30f838266cfb3a19b5e93a0a06cdb4da7157baf8f97fe7cdafce0b3c8751237041b2a89eb3acd1da32f2025a0aceb307d3263c8ca46bae26698a254530fbdb458b88a42ded55e1356d46edde2501c57d7ea95b3c8f92f0cff4fc7fa843bd73cf90b282965c398709c0cd1db0fa71a69e24a83c75d9083889789df679f7e717a4b3f2cb91ee79e8460f3da9b2d6fa6494daba130b86b1ba6ddca930ca472d4766c0b99da29e0e12e89474f001532f603a8a216bcc42eb5d00a765cec191cbb1ec6a505c2f8cd018f8e72c983b583f13d67847b8212', false, 0, 0, 0, '[]', NULL, '', '{"revision": 0}', '2027-01-01 06:51:25.270725+00', 'kueue', '{}', '{}', 0);
INSERT INTO public.clusters (id, name, source, credentials, enforcing, revision, inventory_version, jobs_version, components, synced_at, sync_error, apply_report, created_at, scheduler, scheduler_settings, identity, recent_use_version) OVERRIDING SYSTEM VALUE VALUES (3, 'hadoop', 'address', '\x04b4d36cac0809f3d1c61d109a21c60a4f354e578cae86ceaedd22f369ca330ea4388d9e706fc3177b96e3417e817bfdc5cdde1da26613f9ab2419a57c24da96a7b0ec0feb1de29c6c62ec7163f3266a16a34e5f798343cf20fd2e01c6529343676458bbc76d50386f333e51cf8e54f199400561d7e4665809c18a8db0818492f952850cfc1750ec0bf47f3bcfbb12f1ed74ce750f60b8e151644778031b45d2e05ba4aa49e5f360d9ae9b120647ef2a84d755e95f7a4986582a3116bd30f9ba97c38230fd49e6f7b02aaf3120', false, 0, 0, 0, '[]', NULL, '', '{"revision": 0}', '2027-01-01 06:51:25.272556+00', 'yarn', '{"url": "https://yarn.invalid", "user": "allot@LAB"}', '{}', 0);
INSERT INTO public.deliveries (id, webhook_id, message_id, topic, body, created_at, status, due_at, claimed_at, attempts, attempted_at, outcome) OVERRIDING SYSTEM VALUE VALUES (1, 1, 'msg_4BB4P2M6NRDRI6R3U56EAM3HZL', 'guarantee.unmet', '{"type":"guarantee.unmet","timestamp":"2027-01-01T06:51:25.186Z","text":"In cluster `lab`, the minimum of tenant `team` in pool `default` can no longer be guaranteed.","data":{"cluster":"lab","live":true,"allocations":[{"pool":"default","kind":"tenant","name":"team","minimum":{"cpu":120000,"gpu":12,"memory":1030792151040},"guaranteed":{"cpu":60000,"gpu":6,"memory":515396075520},"reasons":["Pool `default` is short of 8 GPUs: 1 node is cordoned.","Pool `default` is short of 80 cores: 1 node is cordoned.","Pool `default` is short of 640 GiB of memory: 1 node is cordoned."]}]}}', '2027-01-01 06:51:25.186847+00', 'pending', '2027-01-01 06:51:25.186847+00', NULL, 0, NULL, '');
INSERT INTO public.deliveries (id, webhook_id, message_id, topic, body, created_at, status, due_at, claimed_at, attempts, attempted_at, outcome) OVERRIDING SYSTEM VALUE VALUES (2, 1, 'msg_ACMKJ7ZSC3KPHYGXWZGPNQEMYN', 'budget.spent', '{"type":"budget.spent","timestamp":"2027-01-01T06:51:25.205Z","text":"In cluster `lab`, the budget of queue `ours` is spent: 11 of 10 GPU-hours are used this month. Until the budget is renewed or raised, no new job starts.","data":{"cluster":"lab","kind":"queue","name":"ours","percent":100,"gpu_hours":10,"used":11,"period":"month","when_spent":"hold","renews":"2027-01-31T23:00:00Z"}}', '2027-01-01 06:51:25.205114+00', 'pending', '2027-01-01 06:51:25.205114+00', NULL, 0, NULL, '');
INSERT INTO public.drifts (cluster_id, object, queue, change, repairs, repaired_at) VALUES (1, 'ClusterQueue ours', 'ours', 'deleted', 1, '2027-01-01 06:51:25.172747+00');
INSERT INTO public.ended_jobs (cluster_id, record, ended, tenant_path, queue, user_name, team, outcome, evicted, words, summary) VALUES (1, '08777fcdee1876eb', '2026-11-10 10:00:00+00', 'root/rivals/', 'theirs', 'bob', '', 'failed', false, 'sweep
sweep
bob
as bob left it.', '{"end": {"at": "2026-11-10T10:00:00Z", "reason": "As bob left it.", "outcome": "failed"}, "job": {"id": "sweep", "pod": {"gpu": 1}, "name": "sweep", "pods": 1, "user": "bob", "pools": null, "queue": "theirs", "requests": {"gpu": 1}, "submitted": "2026-11-10T00:00:00Z"}, "key": "08777fcdee1876eb", "ran": 36000000000000, "placed": "2026-11-10T00:00:00Z", "tenant": "root/rivals/", "waited": 0, "cardTime": 600000000}');
INSERT INTO public.ended_jobs (cluster_id, record, ended, tenant_path, queue, user_name, team, outcome, evicted, words, summary) VALUES (1, 'c610d1eb1dc9ca2d', '2026-11-10 10:00:00+00', 'root/team/', 'ours', 'ann', '', 'succeeded', false, 'train
train
ann
as ann left it.', '{"end": {"at": "2026-11-10T10:00:00Z", "reason": "As ann left it.", "outcome": "succeeded"}, "job": {"id": "train", "pod": {"cpu": 4000, "gpu": 2}, "name": "train", "pods": 1, "user": "ann", "pools": null, "queue": "ours", "requests": {"cpu": 4000, "gpu": 2}, "submitted": "2026-11-10T00:00:00Z"}, "key": "c610d1eb1dc9ca2d", "ran": 36000000000000, "placed": "2026-11-10T00:00:00Z", "tenant": "root/team/", "waited": 0, "cardTime": 1200000000}');
INSERT INTO public.ended_jobs (cluster_id, record, ended, tenant_path, queue, user_name, team, outcome, evicted, words, summary) VALUES (1, 'cdce9647ec0df453', '2027-01-01 06:51:24+00', 'root/team/', 'ours', 'ann', '', 'succeeded', false, 'spent-1798786285192380894
spent-1798786285192380894
ann
', '{"end": {"at": "2027-01-01T06:51:24Z", "outcome": "succeeded"}, "job": {"id": "spent-1798786285192380894", "pod": null, "name": "spent-1798786285192380894", "pods": 1, "user": "ann", "pools": null, "queue": "ours", "requests": {"gpu": 39600}, "submitted": "2027-01-01T06:51:23Z"}, "key": "cdce9647ec0df453", "ran": 1000000000, "placed": "2027-01-01T06:51:23Z", "tenant": "root/team/", "waited": 0, "cardTime": 660000000}');
INSERT INTO public.form_memory (address, user_id, sealed, touched_at) VALUES ('\x4c4c8d37e4a98020cb1e1b0eacc6c369b77bd5f5d42fd3a3ace6791982f05222', 1, '\xa5e4de13c9695a90a158acdd06598f3086aa3fe057716663c949311537322a7a8430bf4d0c06617696ff8b2d7b8d15b191599f76af029e536031210f691ef99afba0c3726216f601f74ef3fe89db63ba06fbdc773d98f6d249cce7931c1e3cd2e10c573be4f76e092111fc1c7d4c6929e17b7299bebb38a288b4572c8adb6acd7e23c22859f3d9047652f7dc5bafbf56ad669e9a96f158969d8c02b605edb0636fb72c6d5f81e3311846bb98d4855fb77849a88ab2267ced6bfa939d5cbfc4d3f11a8822fb44f3060a91887ce836c529abb5de42c8aa53ca892f05fc258dec2de21def30402bc835703bb0f46b6f86c8c95680a82b3a9456baf97829da12223be5c032c65d1353a5a2cf441c429491021cb2119d798cf732cd02665ba42734ac38d5bae8d3d8cfee9ad1c5db13a19037a1e7aca5727a8badd2d5c85f47b73d2c83609b875f3d500c53beba79cc2dcc1c5c15c4d5c6bde100bce24a3198fb60e4eca8e6f31aa4d16da6d3a7220a74d4359965c272548f96fff9b62b1027c41f169027665317720a655c03abb0d08b404d62a5782eb0c076b677e76222982723576134f62de8ab98cfa6f187f7aa5aa5743292f5f951e6fc515bdba4719dcfefa8e26cd737f643861a446f0026975330e7008eed0e1a53e0373a54b0dbe8f03b433be215c94efd38c2ff11682c6ec6255bb21b91a2a3f2f8ffbe450104b25f9ff2c2faaff1b8669ef2db6a69ebad6323ccb549e02a141fd96a96749cba61fdce4ae0dbb2b84be1e97bfedda5495e4a512749a2b58d1caf8526bd939cded3f590f031731ca4b6a7f7272b3999500a3eb32ebdb7a174d2f6afe8a7dc9f60fdd1fdc031644f661cfb3d2e73859b373526bdf3655e191c409b585d3e85f9f0b34c12de990d4c450ee6b1c211fe969c8b0327a6dc0488bd764f61c861022b035d890cc4b1ca202f4ba6b33bec3b591e820241c848a83da235d65932e48cc44a93510a1a0328729bcb387189f7537bb1efda9fb72a2d9218cd636b9831a0433b5482b5c588e7efa90285265a7148216d454fa5d0c70eb3c2f1484f5e0f61c11817b37fb0e2ada03dba0326712e11754e8dca805790e75cc7deccc2a3711c0db4e031f517ae29e2db032a9c9c974d1e38b302fac28a1e864a348f6c1c54c47dbce32206069b2bcf3f2941fd1c4dc957375c6a759d69d62139e99f4b2c12847f68357489f1dbfe6c72e66a699fb7f740fd39cda2577f9f1cfb6c45522c951cb6cc178d1e471695eecb10b64f9d97f5a13538ccde0aa4bf17349a6023ef526c14281e5123a39328581d20ffc7f3aaa2139d00e28a649a60f9ea245dbc582051099531210a5a95c11f1943d0ade39e8b0e9923e3f2af4921d3587e2adf8294d9621de3274b7ec17274e0cc91da09e9e5ae35cfe9e40547acbd669b726b633fd04f65aaa7d5ef19f0a1431b5ac10e01f995a81f17e7393cb4edda1ccf346490e2ba78f47422fbd1d724c89a421327e0d52da63c957b20ca77adda963d40f4e5484edc137d6bccf90ad2375ed4390f9dbcba7fb73ab59628b56c7b5775829273604616b73aac0c0cf888e5922d42a2c9a57f0a38fd3f29482cd76d765d301dacf112a84471d2c070623bd4c08e93e0ffb428258a85d7e3decfe68320a0d933715a0530b89dd11af63a9ed3c0b54920c13ecf8f9fda3d4095f82b96a4f5ed78d9318428ebb3c1511850d181eed0064895acf0f7d44e6bb2d1761df49aff1fd970b85157a4415a84e99f7a2811fd32f5e232cc7cd7851ea3c112fb64f25bfd9bd336ee3c2a728fe811cd5d2207a72fce52670ff85625d43a2d1dce8e5f0ac3abcf94162cde9e8ef94033f54083055fb802e83bdbc32bda3a3f0101b22ed2f018b83ac0f31c099c550151bd64f4cb051cae6ab7964eaf00a8a8335cd0ae6fb37b003d2935564e189fc167896c13102a402e75623ecb3a9ccc3ec649b7747d27c38914f77c56e1723b6e608426cb71f7f08d9cf1db97178c76ca8ad687cf2be32812be24995c5081164b1abfb12cde11131d68d0dc755526105c8890d413ce10be0df2876c4fc3e34dbf76fca66e22131c2cd9c6c8371e2ff86d24251bb4d5ab77b74ed40a56a3156c258495a6df56c6643106ba37e4762013d3b9fb3e3fc7b65af59426c38372457ca19a1e14e6a4c54996a6d75f0dd08ff16c4ff18997c1ef0ca7dd3e3f1882f9bc89a93a251b98ccd6a78f0d9cea8cd3e9d1d972460cba56ca9e08446b0ffe3dacd30bc2b5350251473300ef628933eaaeba73653c663d0e01605d063fb9365805ca4ab77ac0a8db5134ecc2532f637dd6ac6fe69459c479bd9f100106cf2a0847d01a4b2c073fdad93ec622fbaaf3366a48343ab56e207d902929ad26ab1bf79661628386305f7197d09d8e558a5dab4dab9023aed9c6604c7fabd0df95be0df24385e0b892a65bf30ceeb209cd596b616606b06ccd68a165c2c8393b38a3f5ec561df4735f69b6089cf8c142fbacae477242e295eb96dcc183d33e17ffa9a66ad8827115e0e5fb321a17b1bf733b4aa8f316d1869de7e983119eb86ce55deef4800f1f5a5baa450f4f8a7ed1ff46bf396cabc936c871550d34afec2fd97b8960ea67c21a16244f93d83eef4b034fc6be73aff44925020021a17b6ce9ac75f21ebd930a19706dda3063093fc037f63adbe18b23ed07403decd4f757eb7e33abcdcaf6d4fb7476dde46d8201dc0478eba2d94b867ffd1c048d68fe29488c78695c0071396e23e818a0b314107c92c31adb04c436c13e9eb33e0ca24bd0c33863380cf4d45bee4447ef97167f6dbcd3595c8ba1345a867a1db9a15982bb86302c822edfdff11466d967a251a14993af99ca68fba92572c488fe8c3d5219e50788e8cad7a1640e94b86b9f967a35f57a3c5e33bec1c49fc101e95f228411baedaf69d0d0d9f588602612736df438db16617ba5ed08cf6848620f677ec5d09e923624c254e10f5e3d6d17a0048a2b6ca10fd9ac47a60c1f81a870c4360def1b32334c8f280b5d0e27b119ce6d4e4a81f4f5dbaed4310e54c9fef03c74cc35af9d4618ecda01db4121cc294769a6c60ea9b7380cc4ea5c2a44cffc569ecc56928cf59aebe364b93819693b21f7aad4f66bce46fa280d9806064961c20971a7162ad506ce9fa1375bdef0b8dac3f63303f9642789f66bf6d81745b95da5971bab9d376c548c5c28c632476857adf2570c4c2cba945c2a2b215abfd31adc64d6de9917af1c55791c3d606c5fee728bc9b91e8d790c846af645d62a68c8ef4c3b10eb78350fe32e27954b49f0f8351e015d83e84828530e317bbf0a22422069609af57d7a2b204c194c214365468899c495f207bf14a8072097045a4da2e62ecd522f77e256d6f1cff12e3c5b89df48c42fccc67d87157b7f3151e9166286a286b46ea0499fc9659c2d02fbb0cf7c76b28fd846fe52ed3bbd3ed72a937a4fbb11ac964a8c15b82eef7a3cd6887b0c4a6bd8039b4c79dde7182aadef55d0d778a3aae65871d0e8511c11ee52d7a68f29cca68e071e669f9f070d69466b03e430482d8836b95eeeeb892b6cc2833c7d711e2ff50e9c0f920e1f583a2bbeec81c78f9a0d672c74af708fbeeda889e94dadffcf1cd3f6d73f88e30235b4b87fe69beb3aa52e91b174adc0dc3a32b63e2113ed7ce193b5960b893031fdd3001fcd216583ecc42a836812543c40c4b80fbbc8a64861979c2722384a455504e17b4ef44b556af33d1d61bd80b05e96b14f734c3933c7090d748f2934f4f152f7f1f93c06f7d10b4642724a68aedfc1f727ed5e05558141abca1eea6c83eeb7992a4830f27361d51aae4869a98e2311defe16114b095796158802ccfed6c0a043b8f5e6b74f191eea87ec8c81e1c16d5f7881e724856b6a45aea54016fdb58b11d2cefb0753b38f822f861dfbe05fb8e2f1b31d59856fac1ea8fdc6263d261fed412781a8c3d6f42ac37b61430f3616e2bc14808fc43cb1ff78ec092ded9e56430a857760f021a8fefdc534b4422662d82312e9be096d277f6db3542f95003f73a9a4e84aa9ad1e0636c585b4b2f03ca036ae2dd5ea60ec318be1621b0bf8500343536ccc764923bab1faab02f9f3e771dd6851e14506a198becba060738fc14597094c9d9a4d3328e751e488a910a39086efb8d375209d49a561c2d936ce203f6813afb0c6c943a89c2c02500d8bffb95459653c064165952cfbde97bc6d19555f1fac8252a26a72227d0d50a6337762a7214782b6b68224ce6320607c7ee3d3a6cd1ec8165a10584dd537df290aa1e78147254e825541d8510addc70d554961a92d1b7c1ce10658bb67fac883141a79c7cb863874465497f6e10148473082c3f18901bc5c987d450abb8927477cbfa0c64946cb0837948b754b60789d8fca2b721b68547bb6958e3c43ed462d05d9a5da76696b0c17515697e7180ef82c54acb2f3cd79a6069988c8f1e8f6bc83abb19c3e40bb62aefd19ef17ce7407e43bd485c7066bb688e990e914275068c69ba142980d2a024348568dfb55138b8dd34ea8f5c216a6d9482d11de3656cf81b7c1df47313cfe0486395a385f7af22041491c8b6cca0ef33c92e06cc2628f4fa91f49bb3835cc772dc8019d45d76190aebc9b87e00c888c39fce63d0047084abaf34afa4fd91a3639d5061afb833a7ca2bb617d6bcec4a642935494c4853d3bea9100f58a0e74f41ea2c62d5d27842f1bc34239a46d1a7578b99ff756ebe7c689aad3f818963ff9ed98b99f156720d379da56c9487d10b1018083ec7053a155b6271a34588c38ad87578535743cc21a8b3e1652dace513da5efb5b79f49b51b70911d', '2027-01-01 06:51:25.039116+00');
INSERT INTO public.form_memory (address, user_id, sealed, touched_at) VALUES ('\xb437f11f0d3123d8a54ec968fd15b456ca255830333adacf844628582f63c724', 1, '\x58b0b91ea7bddd272abd41b3363c248b307bbe135c71424ce217994f4bf8ed52bcd07f733b0e1d2ce08d6e9b204c45d2c86dc955b756302ca5e4d1b1e2bb04c0c5c236bf2ea3a71ab0175f58de6fe86cd780d4e0374de03f7e2a5a4665cbd68e33e1ab528d1a6dd3204ad458df26f81c00486cf30a339dc30b85', '2027-01-01 06:51:25.161447+00');
INSERT INTO public.group_admins (user_id, confirmed_at) VALUES (6, '2027-01-01 06:51:25.108039+00');
INSERT INTO public.group_mappings (id, group_name, role, cluster_id, holder_name) OVERRIDING SYSTEM VALUE VALUES (1, 'ml', 'member', 1, 'ours');
INSERT INTO public.group_mappings (id, group_name, role, cluster_id, holder_name) OVERRIDING SYSTEM VALUE VALUES (2, 'ops', 'admin', NULL, '');
INSERT INTO public.group_seats (cluster_id, holder_kind, holder_name, user_name, confirmed_at) VALUES (1, 'queue', 'ours', 'cy', '2027-01-01 06:51:25.098441+00');
INSERT INTO public.identities (user_id, issuer, subject, groups, signed_on_at, tokens_until, invited) VALUES (5, 'https://id.example', 'subject-of-cy', '{ml}', '2027-01-01 06:51:25.105761+00', '2027-01-01 07:51:25.105777+00', false);
INSERT INTO public.identities (user_id, issuer, subject, groups, signed_on_at, tokens_until, invited) VALUES (6, 'https://id.example', 'subject-of-di', '{ops}', '2027-01-01 06:51:25.110616+00', '2027-01-01 07:51:25.110628+00', false);
INSERT INTO public.identities (user_id, issuer, subject, groups, signed_on_at, tokens_until, invited) VALUES (7, 'https://id.example', 'subject-of-ed', '{}', '2027-01-01 06:51:25.138535+00', '2027-01-01 07:51:25.138545+00', false);
INSERT INTO public.job_card_use (cluster_id, record, day, model, name, tenant_path, queue, user_name, team, held, measured, busy, idle) VALUES (1, '15f7af879b67f431', '2027-01-01', 'A100', 'shell', 'root/rivals/', 'theirs', 'bob', '', 360000000, 360000000, 0, 360000000);
INSERT INTO public.job_clocks (cluster_id, confirmed_at, exits_at) VALUES (1, '2027-01-01 06:51:25.196672+00', '2027-01-01 06:51:24.82419+00');
INSERT INTO public.job_parts (cluster_id, key, record, family, submitted, ended, part, booked) VALUES (1, '0195f86d55185e87', '0195f86d55185e87', '0195f86d55185e87', '2027-01-01 05:51:24.761694+00', NULL, '{"job": {"id": "next", "pod": {"cpu": 4000, "gpu": 1}, "name": "next", "pods": 1, "user": "ann", "pools": null, "queue": "ours", "requests": {"cpu": 4000, "gpu": 1}, "submitted": "2027-01-01T05:51:24.7616943Z"}, "tenant": "root/team/"}', true);
INSERT INTO public.job_parts (cluster_id, key, record, family, submitted, ended, part, booked) VALUES (1, '15f7af879b67f431', '15f7af879b67f431', '15f7af879b67f431', '2027-01-01 05:51:24.761693+00', NULL, '{"job": {"id": "shell", "pod": {"cpu": 4000, "gpu": 2}, "name": "shell", "pods": 1, "user": "bob", "pools": null, "queue": "theirs", "requests": {"cpu": 4000, "gpu": 2}, "submitted": "2027-01-01T05:51:24.76169312Z"}, "runs": [{"stays": [{"from": "2027-01-01T06:51:24.761693411Z", "node": "gpu-2", "pods": 1, "pool": "default", "cards": {"A100": 2000000}, "requests": {"cpu": 4000, "gpu": 2}}], "charged": {"default": {"cpu": 4000, "gpu": 2}}, "admitted": "2027-01-01T06:51:24.761693411Z"}], "tenant": "root/rivals/"}', true);
INSERT INTO public.job_parts (cluster_id, key, record, family, submitted, ended, part, booked) VALUES (1, '08777fcdee1876eb', '08777fcdee1876eb', '08777fcdee1876eb', '2026-11-10 00:00:00+00', '2026-11-10 10:00:00+00', '{"end": {"at": "2026-11-10T10:00:00Z", "reason": "As bob left it.", "outcome": "failed"}, "job": {"id": "sweep", "pod": {"gpu": 1}, "name": "sweep", "pods": 1, "user": "bob", "pools": null, "queue": "theirs", "requests": {"gpu": 1}, "submitted": "2026-11-10T00:00:00Z"}, "runs": [{"told": true, "stays": [{"from": "2026-11-10T00:00:00Z", "node": "gpu-1", "pods": 1, "pool": "default", "cards": {"A100": 1000000}, "requests": {"gpu": 1}}], "until": "2026-11-10T10:00:00Z", "charged": {"default": {"gpu": 1}}, "admitted": "2026-11-10T00:00:00Z"}], "tenant": "root/rivals/"}', true);
INSERT INTO public.job_parts (cluster_id, key, record, family, submitted, ended, part, booked) VALUES (1, 'c610d1eb1dc9ca2d', 'c610d1eb1dc9ca2d', 'c610d1eb1dc9ca2d', '2026-11-10 00:00:00+00', '2026-11-10 10:00:00+00', '{"end": {"at": "2026-11-10T10:00:00Z", "reason": "As ann left it.", "outcome": "succeeded"}, "job": {"id": "train", "pod": {"cpu": 4000, "gpu": 2}, "name": "train", "pods": 1, "user": "ann", "pools": null, "queue": "ours", "requests": {"cpu": 4000, "gpu": 2}, "submitted": "2026-11-10T00:00:00Z"}, "runs": [{"told": true, "stays": [{"from": "2026-11-10T00:00:00Z", "node": "gpu-1", "pods": 1, "pool": "default", "cards": {"A100": 2000000}, "requests": {"cpu": 4000, "gpu": 2}}], "until": "2026-11-10T10:00:00Z", "charged": {"default": {"cpu": 4000, "gpu": 2}}, "admitted": "2026-11-10T00:00:00Z"}], "tenant": "root/team/"}', true);
INSERT INTO public.job_parts (cluster_id, key, record, family, submitted, ended, part, booked) VALUES (1, 'cdce9647ec0df453', 'cdce9647ec0df453', 'cdce9647ec0df453', '2027-01-01 06:51:23+00', '2027-01-01 06:51:24+00', '{"end": {"at": "2027-01-01T06:51:24Z", "outcome": "succeeded"}, "job": {"id": "spent-1798786285192380894", "pod": null, "name": "spent-1798786285192380894", "pods": 1, "user": "ann", "pools": null, "queue": "ours", "requests": {"gpu": 39600}, "submitted": "2027-01-01T06:51:23Z"}, "runs": [{"told": true, "stays": [{"from": "2027-01-01T06:51:23Z", "node": "gpu-1", "pods": 1, "pool": "default", "cards": {"A100": 39600000000}, "requests": {"gpu": 39600}}], "until": "2027-01-01T06:51:24Z", "admitted": "2027-01-01T06:51:23Z"}], "tenant": "root/team/"}', true);
INSERT INTO public.jobs (cluster_id, id, job) VALUES (1, 'next', '{"id": "next", "pod": {"cpu": 4000, "gpu": 1}, "name": "next", "pods": 1, "user": "ann", "pools": null, "queue": "ours", "requests": {"cpu": 4000, "gpu": 1}, "submitted": "2027-01-01T05:51:24.7616943Z"}');
INSERT INTO public.jobs (cluster_id, id, job) VALUES (1, 'shell', '{"id": "shell", "pod": {"cpu": 4000, "gpu": 2}, "name": "shell", "pods": 1, "user": "bob", "pools": null, "queue": "theirs", "placed": [{"node": "gpu-2", "pods": 1, "pool": "default", "requests": {"cpu": 4000, "gpu": 2}}], "granted": {"default": {"cpu": 4000, "gpu": 2}}, "started": "2027-01-01T06:51:24.761693411Z", "requests": {"cpu": 4000, "gpu": 2}, "submitted": "2027-01-01T05:51:24.76169312Z", "runningPods": 1}');
INSERT INTO public.kept_policies (cluster_id, user_name, queue, pool, policy) VALUES (1, 'ed', 'ours', 'default', '{"weight": 7}');
INSERT INTO public.ledger_breaks (cluster_id, since, until) VALUES (1, '2027-01-01 06:41:24+00', '2027-01-01 06:51:24+00');
INSERT INTO public.ledger_days (cluster_id, day, tenant_path, queue, user_name, billable, guaranteed, borrowed, idle) VALUES (1, '2026-11-10', 'root/rivals/', 'theirs', 'bob', 'gpu/A100', 0, 36000000000, 0);
INSERT INTO public.ledger_days (cluster_id, day, tenant_path, queue, user_name, billable, guaranteed, borrowed, idle) VALUES (1, '2026-11-10', 'root/team/', 'ours', 'ann', 'cpu', 144000000000, 0, 0);
INSERT INTO public.ledger_days (cluster_id, day, tenant_path, queue, user_name, billable, guaranteed, borrowed, idle) VALUES (1, '2026-11-10', 'root/team/', 'ours', 'ann', 'gpu/A100', 72000000000, 0, 0);
INSERT INTO public.ledger_steps (cluster_id, at, tenant_path, queue, user_name, pool, resource, billable, amount) VALUES (1, '2027-01-01 06:51:24+00', 'root/rivals/', 'theirs', 'bob', 'default', 'gpu', 'gpu/A100', 2000000);
INSERT INTO public.ledger_steps (cluster_id, at, tenant_path, queue, user_name, pool, resource, billable, amount) VALUES (1, '9000-01-01 00:00:00+00', 'root/rivals/', 'theirs', 'bob', 'default', 'gpu', 'gpu/A100', -2000000);
INSERT INTO public.ledger_steps (cluster_id, at, tenant_path, queue, user_name, pool, resource, billable, amount) VALUES (1, '2027-01-01 06:51:24+00', 'root/rivals/', 'theirs', 'bob', 'default', 'cpu', 'cpu', 4000000);
INSERT INTO public.ledger_steps (cluster_id, at, tenant_path, queue, user_name, pool, resource, billable, amount) VALUES (1, '9000-01-01 00:00:00+00', 'root/rivals/', 'theirs', 'bob', 'default', 'cpu', 'cpu', -4000000);
INSERT INTO public.ledger_steps (cluster_id, at, tenant_path, queue, user_name, pool, resource, billable, amount) VALUES (1, '2027-01-01 06:51:23+00', 'root/team/', 'ours', 'ann', 'default', 'gpu', 'gpu/A100', 39600000000);
INSERT INTO public.ledger_steps (cluster_id, at, tenant_path, queue, user_name, pool, resource, billable, amount) VALUES (1, '2027-01-01 06:51:24+00', 'root/team/', 'ours', 'ann', 'default', 'gpu', 'gpu/A100', -39600000000);
INSERT INTO public.ledger_terms (cluster_id, holder, since, until, terms) VALUES (1, 'queue/ours', '2026-11-10 00:00:00+00', NULL, '{"queue": "ours", "tenant": "root/team/", "promises": [{"pool": "default", "resource": "gpu", "guaranteed": 4000000}, {"pool": "default", "resource": "cpu", "guaranteed": 40000000}, {"pool": "default", "resource": "memory", "guaranteed": 320000000}]}');
INSERT INTO public.ledger_terms (cluster_id, holder, since, until, terms) VALUES (1, 'queue/theirs', '2026-11-10 00:00:00+00', NULL, '{"queue": "theirs", "tenant": "root/rivals/"}');
INSERT INTO public.ledgers (cluster_id, began, opens, closed, settled, settled_in, amended, edition) VALUES (1, '2026-11-10 00:00:00+00', '2026-12-31 23:00:00+00', '2026-12-01', '2027-01-01 06:00:00+00', 'Europe/Berlin', NULL, 16);
INSERT INTO public.maintenance (cluster_id, node, author, note, began_at, ends_at, planned) VALUES (1, 'gpu-1', 'admin', 'New fans', '2027-01-01 06:51:25.17798+00', '2027-01-01 10:51:25.17798+00', false);
INSERT INTO public.namespaces (cluster_id, name) VALUES (1, 'rivals-ns');
INSERT INTO public.namespaces (cluster_id, name) VALUES (1, 'team-nlp');
INSERT INTO public.node_card_use (cluster_id, node, day, model, held, measured, busy, idle) VALUES (1, 'gpu-2', '2027-01-01', 'A100', 360000000, 360000000, 0, 360000000);
INSERT INTO public.node_cards (cluster_id, node, cards) VALUES (1, 'gpu-2', '[{"idle": true, "index": "0", "percent": 0}, {"idle": true, "index": "1", "percent": 0}]');
INSERT INTO public.node_events (id, cluster_id, node, happened_at, state, cause, remark, routine, demo) OVERRIDING SYSTEM VALUE VALUES (1, 1, 'gpu-1', '2027-01-01 06:51:24.587551+00', 'idle', '', '', false, false);
INSERT INTO public.node_events (id, cluster_id, node, happened_at, state, cause, remark, routine, demo) OVERRIDING SYSTEM VALUE VALUES (2, 1, 'gpu-2', '2027-01-01 06:51:24.587551+00', 'idle', '', '', false, false);
INSERT INTO public.node_events (id, cluster_id, node, happened_at, state, cause, remark, routine, demo) OVERRIDING SYSTEM VALUE VALUES (3, 1, 'gpu-1', '2027-01-01 06:51:25.17925+00', 'idle', '', 'admin ordered maintenance until 2027-01-01 10:51 UTC: New fans', false, false);
INSERT INTO public.node_events (id, cluster_id, node, happened_at, state, cause, remark, routine, demo) OVERRIDING SYSTEM VALUE VALUES (4, 1, 'gpu-1', '2027-01-01 06:51:25.182341+00', 'maintenance', 'Cordoned outside Allot', '', false, false);
INSERT INTO public.node_pods (cluster_id, node, pods) VALUES (1, 'gpu-1', '[{"name": "server-0", "role": "outside", "requests": {"gpu": 3}, "namespace": "team-nlp", "ownerKind": "Deployment", "ownerName": "server"}, {"name": "notebook-0", "role": "outside", "requests": {"gpu": 1}, "namespace": "team-nlp", "ownerKind": "StatefulSet", "ownerName": "notebook"}]');
INSERT INTO public.node_pods (cluster_id, node, pods) VALUES (1, 'gpu-2', '[{"name": "server-0", "role": "outside", "requests": {"gpu": 3}, "namespace": "team-nlp", "ownerKind": "Deployment", "ownerName": "server"}, {"name": "secret-0", "role": "outside", "requests": {"gpu": 2}, "namespace": "rivals-ns", "ownerKind": "Job", "ownerName": "secret"}]');
INSERT INTO public.nodes (cluster_id, name, node) VALUES (1, 'gpu-2', '{"gpu": {"cards": 8, "model": "A100", "vendor": "NVIDIA", "requestAs": "nvidia.com/gpu", "memoryPerCard": 81920}, "name": "gpu-2", "ready": true, "labels": {"nvidia.com/gpu.memory": "81920", "nvidia.com/gpu.product": "A100"}, "healthy": {"cpu": 80000, "gpu": 8, "memory": 687194767360}, "installed": {"cpu": 80000, "gpu": 8, "memory": 687194767360}}');
INSERT INTO public.nodes (cluster_id, name, node) VALUES (1, 'gpu-1', '{"gpu": {"cards": 8, "model": "A100", "vendor": "NVIDIA", "requestAs": "nvidia.com/gpu", "memoryPerCard": 81920}, "name": "gpu-1", "ready": true, "labels": {"nvidia.com/gpu.memory": "81920", "nvidia.com/gpu.product": "A100"}, "healthy": {"cpu": 80000, "gpu": 8, "memory": 687194767360}, "cordoned": true, "installed": {"cpu": 80000, "gpu": 8, "memory": 687194767360}}');
INSERT INTO public.overlays (cluster_id, "overlay") VALUES (1, '{"active": [{"from": "0001-01-01T00:00:00Z", "until": "0001-01-01T00:00:00Z", "source": {"budgets": true}, "overrides": [{"value": {"set": true, "amount": 1798786285}, "setting": {"kind": "spent", "holder": {"Kind": "queue", "Name": "ours"}}}]}, {"from": "2027-01-01T06:51:25.154944401Z", "since": 8, "until": "2027-01-04T23:00:00Z", "source": {"request": 1}, "overrides": [{"extra": 2, "setting": {"kind": "cap", "pool": "default", "user": "ann", "holder": {"Kind": "queue", "Name": "ours"}, "resource": "gpu"}}], "membership": {"kind": "member", "user": "ann", "holder": {"Kind": "queue", "Name": "ours"}}}], "displaced": [{"setting": {"kind": "cap", "pool": "default", "user": "ann", "holder": {"Kind": "queue", "Name": "ours"}, "resource": "gpu"}, "written": {"set": true, "amount": 5}, "standing": {"set": true, "amount": 3}}, {"setting": {"kind": "spent", "holder": {"Kind": "queue", "Name": "ours"}}, "written": {"set": true, "amount": 1798786285}, "standing": {}}]}');
INSERT INTO public.prometheus_sources (cluster_id, version, source, secrets) VALUES (1, 'MEDIMSRBHXZAR55XUYWFNSP3TM', '{"url": "https://prometheus.invalid", "auth": "token", "matchers": "cluster=\"east\""}', '\xc0d3d9a2d681806979d0b0a296970ae3ddc6a8fde5fa94cfb49a83475af79460b78cffc6e5d7547764ac32b7f4721c');
INSERT INTO public.recent_uses (cluster_id, recent) VALUES (1, '{"at": "2027-01-01T06:51:25.165583246Z", "spare": {"default": {"queue/theirs": {"gpu": 7200}}}}');
INSERT INTO public.replays (id, cluster_id, user_id, reach, asked_at, question, plan, state, attempt, heard_at, percent, failure, answer) OVERRIDING SYSTEM VALUE VALUES (1, 1, 1, 'all', '2027-01-01 06:51:24.978846+00', '{"basis": "present", "nodes": [{"like": "gpu-1", "change": -1}], "period": {"from": "2026-11-10T00:00:00Z", "until": "2026-11-11T00:00:00+01:00"}}', '{}', 'done', 1, '2027-01-01 06:51:24.998511+00', 100, '', '{"notes": ["No budget runs out under the plan that is tried, so none holds a job back.", "Allot has no plan from before 1 Jan 2027. Its first one stands in for that time."], "period": {"from": "2026-11-10T00:00:00Z", "until": "2026-11-11T00:00:00+01:00"}, "proposed": {"pools": {"default": {"gpus": [3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 0.521739, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], "cores": [4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 0.695652, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]}}, "queues": {"ours": {"cost": "50.40", "jobs": 1, "waits": 1, "started": 1, "evictions": 0, "gpu_hours": 20, "without_queue": 0, "wait_p95_seconds": 0, "wait_mean_seconds": 0, "wait_median_seconds": 0}, "theirs": {"cost": "25.00", "jobs": 1, "waits": 1, "started": 1, "evictions": 0, "gpu_hours": 10, "without_queue": 0, "wait_p95_seconds": 0, "wait_mean_seconds": 0, "wait_median_seconds": 0}}, "currency": "EUR"}, "recorded": {"pools": {"default": {"gpus": [3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 0.521739, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], "cores": [4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 0.695652, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]}}, "queues": {"ours": {"cost": "50.40", "jobs": 1, "waits": 1, "started": 1, "evictions": 0, "gpu_hours": 20, "without_queue": 0, "wait_p95_seconds": 0, "wait_mean_seconds": 0, "wait_median_seconds": 0}, "theirs": {"cost": "25.00", "jobs": 1, "waits": 1, "started": 1, "evictions": 0, "gpu_hours": 10, "without_queue": 0, "wait_p95_seconds": 0, "wait_mean_seconds": 0, "wait_median_seconds": 0}}, "currency": "EUR"}, "as_it_was": {"pools": {"default": {"gpus": [3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 0.521739, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], "cores": [4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 0.695652, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]}}, "queues": {"ours": {"cost": "50.40", "jobs": 1, "waits": 1, "started": 1, "evictions": 0, "gpu_hours": 20, "without_queue": 0, "wait_p95_seconds": 0, "wait_mean_seconds": 0, "wait_median_seconds": 0}, "theirs": {"cost": "25.00", "jobs": 1, "waits": 1, "started": 1, "evictions": 0, "gpu_hours": 10, "without_queue": 0, "wait_p95_seconds": 0, "wait_mean_seconds": 0, "wait_median_seconds": 0}}, "currency": "EUR"}}');
INSERT INTO public.requests (id, user_name, kind, cluster, queue, pool, extra, until, reason, created_at, lapses_at, status, granted_in, decided_by, answer, decided_at, orphaned, hundredths, personal, tenant_path) OVERRIDING SYSTEM VALUE VALUES (1, 'ann', 'quota', 'lab', 'ours', 'default', '{"gpu": 2}', '2027-01-04 23:00:00+00', '', '2027-01-01 06:51:25.145936+00', '2027-01-04 23:00:00+00', 'approved', 1, 'admin', '', '2027-01-01 06:51:25.154944+00', false, 0, false, '');
INSERT INTO public.requests (id, user_name, kind, cluster, queue, pool, extra, until, reason, created_at, lapses_at, status, granted_in, decided_by, answer, decided_at, orphaned, hundredths, personal, tenant_path) OVERRIDING SYSTEM VALUE VALUES (2, 'ann', 'budget', 'lab', 'ours', '', 'null', '2027-01-31 23:00:00+00', 'One more sweep', '2027-01-01 06:51:25.162768+00', '2027-01-31 06:51:25.162768+00', 'pending', NULL, '', '', NULL, false, 2500, false, '');
INSERT INTO public.revisions (cluster_id, number, author, summary, plan, created_at, reason, delta, subjects, "overlay", undo) VALUES (1, 1, 'admin', 'Imported a plan file', '{"pools": {"cloud": {"selector": "pool=cloud", "autoscale": {"node": {"cpu": 96000, "gpu": 8, "memory": 1099511627776}, "maxNodes": 4, "gpuResource": "amd.com/gpu"}, "tolerations": [{"key": "spot", "value": "true", "effect": "NoSchedule"}]}, "racks": {"selector": "pool=racks", "topology": ["zone", "rack"]}, "default": {"halfLife": 604800}}, "queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}, "theirs": {"quota": {"cpu": 160000, "gpu": 8, "memory": 1374389534720, "shared_gpu": 0, "nvidia.com/mig-1g.10gb": null}, "state": "open", "tenant": "rivals", "budgets": {"own": {"period": "month", "whenSpent": "borrow", "hundredths": 100000}}, "members": ["bob"], "ordering": "best-effort", "memoryUnit": "Gi", "allocations": {"default": {}}}}, "billing": {"zone": "Europe/Berlin", "prices": {"2026-01-01": {"cpu": 10000, "gpu": 1000000, "memory": 4000, "gpu/A100": 2500000}}, "currency": "EUR"}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}, "rivals": {"parent": "root", "allocations": {"default": {}}}}}', '2027-01-01 06:51:24.680657+00', '', '{"after": {"pools": {"cloud": {"selector": "pool=cloud", "autoscale": {"node": {"cpu": 96000, "gpu": 8, "memory": 1099511627776}, "maxNodes": 4, "gpuResource": "amd.com/gpu"}, "tolerations": [{"key": "spot", "value": "true", "effect": "NoSchedule"}]}, "racks": {"selector": "pool=racks", "topology": ["zone", "rack"]}, "default": {"halfLife": 604800}}, "queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}, "theirs": {"quota": {"cpu": 160000, "gpu": 8, "memory": 1374389534720, "shared_gpu": 0, "nvidia.com/mig-1g.10gb": null}, "state": "open", "tenant": "rivals", "budgets": {"own": {"period": "month", "whenSpent": "borrow", "hundredths": 100000}}, "members": ["bob"], "ordering": "best-effort", "memoryUnit": "Gi", "allocations": {"default": {}}}}, "billing": {"zone": "Europe/Berlin", "prices": {"2026-01-01": {"cpu": 10000, "gpu": 1000000, "memory": 4000, "gpu/A100": 2500000}}, "currency": "EUR"}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}, "rivals": {"parent": "root", "allocations": {"default": {}}}}}, "before": {}}', '{queue/ours,queue/theirs,root/,root/rivals/,root/team/,tenant/rivals,tenant/root,tenant/team}', '{}', '{}');
INSERT INTO public.revisions (cluster_id, number, author, summary, plan, created_at, reason, delta, subjects, "overlay", undo) VALUES (1, 2, 'admin', 'Saved queue `theirs`', NULL, '2027-01-01 06:51:24.737683+00', 'Paper deadline', '{"after": {"queues": {"theirs": {"quota": {"cpu": 160000, "gpu": 12, "memory": 1374389534720, "shared_gpu": 0, "nvidia.com/mig-1g.10gb": null}, "state": "open", "tenant": "rivals", "budgets": {"own": {"period": "month", "whenSpent": "borrow", "hundredths": 100000}}, "members": ["bob"], "ordering": "best-effort", "memoryUnit": "Gi", "allocations": {"default": {}}}}, "tenants": {"rivals": {"parent": "root", "allocations": {"default": {}}}}}, "before": {"queues": {"theirs": {"quota": {"cpu": 160000, "gpu": 8, "memory": 1374389534720, "shared_gpu": 0, "nvidia.com/mig-1g.10gb": null}, "state": "open", "tenant": "rivals", "budgets": {"own": {"period": "month", "whenSpent": "borrow", "hundredths": 100000}}, "members": ["bob"], "ordering": "best-effort", "memoryUnit": "Gi", "allocations": {"default": {}}}}, "tenants": {"rivals": {"parent": "root", "allocations": {"default": {}}}}}}', '{queue/theirs,root/,root/rivals/,tenant/rivals,tenant/root}', '{}', '{}');
INSERT INTO public.revisions (cluster_id, number, author, summary, plan, created_at, reason, delta, subjects, "overlay", undo) VALUES (1, 3, 'admin', 'Rolled back to revision 1', NULL, '2027-01-01 06:51:24.749891+00', '', '{"after": {"queues": {"theirs": {"quota": {"cpu": 160000, "gpu": 8, "memory": 1374389534720, "shared_gpu": 0, "nvidia.com/mig-1g.10gb": null}, "state": "open", "tenant": "rivals", "budgets": {"own": {"period": "month", "whenSpent": "borrow", "hundredths": 100000}}, "members": ["bob"], "ordering": "best-effort", "memoryUnit": "Gi", "allocations": {"default": {}}}}, "tenants": {"rivals": {"parent": "root", "allocations": {"default": {}}}}}, "before": {"queues": {"theirs": {"quota": {"cpu": 160000, "gpu": 12, "memory": 1374389534720, "shared_gpu": 0, "nvidia.com/mig-1g.10gb": null}, "state": "open", "tenant": "rivals", "budgets": {"own": {"period": "month", "whenSpent": "borrow", "hundredths": 100000}}, "members": ["bob"], "ordering": "best-effort", "memoryUnit": "Gi", "allocations": {"default": {}}}}, "tenants": {"rivals": {"parent": "root", "allocations": {"default": {}}}}}}', '{queue/theirs,root/,root/rivals/,tenant/rivals,tenant/root}', '{}', '{}');
INSERT INTO public.revisions (cluster_id, number, author, summary, plan, created_at, reason, delta, subjects, "overlay", undo) VALUES (1, 4, 'Single sign-on', 'Followed the groups of `cy`, who joined queue `ours`', NULL, '2027-01-01 06:51:25.098441+00', '', '{"after": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}, "before": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}}', '{queue/ours,root/,root/team/,tenant/root,tenant/team}', '{}', '{}');
INSERT INTO public.revisions (cluster_id, number, author, summary, plan, created_at, reason, delta, subjects, "overlay", undo) VALUES (1, 5, 'Single sign-on', 'Followed the groups of `ed`, who joined queue `ours`', NULL, '2027-01-01 06:51:25.115307+00', '', '{"after": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy", "ed"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}, "before": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}}', '{queue/ours,root/,root/team/,tenant/root,tenant/team}', '{}', '{}');
INSERT INTO public.revisions (cluster_id, number, author, summary, plan, created_at, reason, delta, subjects, "overlay", undo) VALUES (1, 6, 'admin', 'Saved the allocation of queue `ours` in pool `default`', NULL, '2027-01-01 06:51:25.124678+00', '', '{"after": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy", "ed"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ed": {"weight": 7}, "ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}, "before": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy", "ed"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}}', '{queue/ours,root/,root/team/,tenant/root,tenant/team}', '{}', '{}');
INSERT INTO public.revisions (cluster_id, number, author, summary, plan, created_at, reason, delta, subjects, "overlay", undo) VALUES (1, 7, 'Single sign-on', 'Followed the groups of `ed`, who left queue `ours`', NULL, '2027-01-01 06:51:25.132436+00', '', '{"after": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}, "before": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy", "ed"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ed": {"weight": 7}, "ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}}', '{queue/ours,root/,root/team/,tenant/root,tenant/team}', '{}', '{"lost": [{"seat": "ed", "place": "root/team/", "holder": {"Kind": "queue", "Name": "ours"}}]}');
INSERT INTO public.revisions (cluster_id, number, author, summary, plan, created_at, reason, delta, subjects, "overlay", undo) VALUES (1, 8, 'admin', 'Approved request 1 of `ann` for 2 GPUs more in queue `ours`', NULL, '2027-01-01 06:51:25.155341+00', '', '{"after": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 5}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}, "before": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 3}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}, "effects": [{"kind": "Added", "part": {"Pool": "", "Holder": {"Kind": "queue", "Name": "ours"}, "Scheduler": ""}, "effect": "grant", "fields": [{"label": "Temporary values", "joined": ["GPU limit of ann"]}], "attachment": "the grant of request 1 to `ann`"}]}', '{queue/ours,root/,root/team/,tenant/root,tenant/team}', '{"displaced": [{"setting": {"kind": "cap", "pool": "default", "user": "ann", "holder": {"Kind": "queue", "Name": "ours"}, "resource": "gpu"}, "written": {"set": true, "amount": 5}, "standing": {"set": true, "amount": 3}}]}', '{"altered": [{"from": "2027-01-01T06:51:25.154944401Z", "since": 8, "until": "2027-01-01T06:51:25.154944401Z", "source": {"request": 1}, "membership": {"kind": "member", "user": "ann", "holder": {"Kind": "queue", "Name": "ours"}}}]}');
INSERT INTO public.revisions (cluster_id, number, author, summary, plan, created_at, reason, delta, subjects, "overlay", undo) VALUES (1, 9, 'Allot', 'The budget of queue `ours` is spent', NULL, '2027-01-01 06:51:25.201851+00', '11 of 10 GPU-hours are used this month.', '{"after": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "spent": {"": 1798786285}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 5}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}, "before": {"queues": {"ours": {"quota": {"cpu": 160000, "gpu": 6, "memory": 1374389534720, "shared_gpu": 0}, "state": "open", "groups": ["nlp"], "tenant": "team", "budgets": {"own": {"period": "month", "whenSpent": "hold", "hundredths": 1000}, "members": {"defaultUser": {"period": "month", "whenSpent": "hold", "hundredths": 20000}}}, "members": ["ann", "cy"], "ordering": "best-effort", "stopIdle": {"after": 7200, "grace": 1800}, "defaultIn": ["team-nlp"], "maxRunTime": 129600, "memoryUnit": "Gi", "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"amount": 4}}, "policies": {"ann": {"max": {"gpu": 5}, "weight": 1}}}}, "serviceAccounts": ["team-nlp/pipelines"], "otherAccelerators": "none"}}, "tenants": {"team": {"admins": ["lead"], "parent": "root", "budgets": {"own": {"period": "quarter", "whenSpent": "tell", "hundredths": 500050}}, "namespaces": ["team-nlp"], "allocations": {"default": {"min": {"gpu": {"percent": 7500}}}}}}}}', '{queue/ours,root/,root/team/,tenant/root,tenant/team}', '{"displaced": [{"setting": {"kind": "cap", "pool": "default", "user": "ann", "holder": {"Kind": "queue", "Name": "ours"}, "resource": "gpu"}, "written": {"set": true, "amount": 5}, "standing": {"set": true, "amount": 3}}, {"setting": {"kind": "spent", "holder": {"Kind": "queue", "Name": "ours"}}, "written": {"set": true, "amount": 1798786285}, "standing": {}}]}', '{}');
INSERT INTO public.schema_migrations (version, dirty) VALUES (30, false);
INSERT INTO public.seats (cluster_id, holder_kind, holder_name, user_name) VALUES (1, 'tenant', 'team', 'lead');
INSERT INTO public.seats (cluster_id, holder_kind, holder_name, user_name) VALUES (1, 'queue', 'theirs', 'bob');
INSERT INTO public.seats (cluster_id, holder_kind, holder_name, user_name) VALUES (1, 'queue', 'ours', 'ann');
INSERT INTO public.seats (cluster_id, holder_kind, holder_name, user_name) VALUES (1, 'queue', 'ours', 'cy');
INSERT INTO public.sessions (token_digest, user_id, expires_at) VALUES ('\x363b72b442db2c3707a77d512103b6f784a3da64984854ca0b564094f3cf1e72', 1, '2027-01-08 06:51:24.564739+00');
INSERT INTO public.sessions (token_digest, user_id, expires_at) VALUES ('\xf21c197a2229f3b69949cf95ddf118ca0c9ff43073c7a53c0e7b1905d47ef2e9', 4, '2027-01-08 06:51:25.049015+00');
INSERT INTO public.sessions (token_digest, user_id, expires_at) VALUES ('\x9060b940947bb8906055992cd8ac377b9eda6c191b564f6325cc1fcb4c281d2a', 5, '2027-01-01 07:51:25.105966+00');
INSERT INTO public.sessions (token_digest, user_id, expires_at) VALUES ('\xe8177f04cf9daf876f9d8709eb6979215ce06045f66c328a582dd27d7ab9ab7e', 6, '2027-01-01 07:51:25.110826+00');
INSERT INTO public.sessions (token_digest, user_id, expires_at) VALUES ('\xb89479719697c6ea68cc3f2cba9379f1515a5c5e84e0b4bec2999f4d9e19cf9c', 7, '2027-01-01 07:51:25.121512+00');
INSERT INTO public.sessions (token_digest, user_id, expires_at) VALUES ('\x46c9f6fa48a1e067a07a333962850312ebb04143f2c6a007d709e433e9f74c7d', 7, '2027-01-01 07:51:25.139126+00');
INSERT INTO public.sessions (token_digest, user_id, expires_at) VALUES ('\xd259c6f048483992e842842a1bc7884fd837c3db400b21fd86d330ebda4e6757', 2, '2027-01-08 06:51:25.14139+00');
INSERT INTO public.stamps (cluster_id, stamp, revision) VALUES (1, 'digest.random', 9);
INSERT INTO public.statements (cluster_id, month, statement) VALUES (1, '2026-11-01', '{"from": "2026-11-01T00:00:00+01:00", "zone": "Europe/Berlin", "began": "2026-11-10T00:00:00Z", "lines": [{"user": "bob", "price": 2500000, "queue": "theirs", "priced": true, "tenant": "root/rivals/", "billable": "gpu/A100", "borrowed": 36000000000}, {"user": "ann", "price": 10000, "queue": "ours", "priced": true, "tenant": "root/team/", "billable": "cpu", "guaranteed": 144000000000}, {"user": "ann", "price": 2500000, "queue": "ours", "priced": true, "tenant": "root/team/", "billable": "gpu/A100", "guaranteed": 72000000000}], "month": "2026-11-01", "until": "2026-12-01T00:00:00+01:00", "counted": "2026-12-01T00:00:00+01:00", "closedAt": "2027-01-01T06:51:24Z", "currency": "EUR", "decimals": 2}');
INSERT INTO public.statements (cluster_id, month, statement) VALUES (1, '2026-12-01', '{"from": "2026-11-30T23:00:00Z", "zone": "Europe/Berlin", "began": "2026-11-10T00:00:00Z", "month": "2026-12-01", "until": "2027-01-01T00:00:00+01:00", "counted": "2027-01-01T00:00:00+01:00", "closedAt": "2027-01-01T06:51:24Z", "currency": "EUR", "decimals": 2}');
INSERT INTO public.time_plans (id, cluster_id, version, name, remarks, tenant, zone, days, opens, closes, priority, paused, overrides) OVERRIDING SYSTEM VALUE VALUES (1, 1, 1, 'burst', '', 'team', 'UTC', '{1,2}', 0, 0, 0, false, '[{"value": {"set": true, "amount": 6}, "setting": {"kind": "min", "pool": "default", "holder": {"Kind": "queue", "Name": "ours"}, "resource": "gpu"}}]');
INSERT INTO public.tokens (id, user_id, name, digest, read_only, created_at, expires_at, used_at) OVERRIDING SYSTEM VALUE VALUES (1, 4, 'ci', '\x2a4896480cfeb61f8036e022f7b980fc2e5a7d1160aae69f788a09e043cfff90', true, '2027-01-01 06:51:25.054277+00', '2127-01-01 06:51:25.078379+00', NULL);
INSERT INTO public.unmet_guarantees (cluster_id, unmet) VALUES (1, '[{"kind": "tenant", "name": "team", "pool": "default"}]');
INSERT INTO public.usage_clocks (cluster_id, began_at, closed_at, demo_until, leapt_from, leapt_to, eras) VALUES (1, '2026-12-27 02:00:00+00', '2026-12-27 08:00:00+00', NULL, NULL, NULL, '[{"zone": "Europe/Berlin", "since": "2026-12-27T03:00:00Z"}]');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (4, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,983040,1310720,983040}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (19, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,0,32}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (20, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,0,384000}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (5, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,0,4194304}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (12, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,2,0,0,0,0,0,12,16,10}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (13, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,4000,0,0,0,0,0,120000,160000,116000}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (6, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,0,16}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (10, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,0,160000}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (7, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,0,1310720}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (14, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,2,0,0,0,0,0,12,16,10}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (15, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,4000,0,0,0,0,0,120000,160000,116000}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (3, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,983040,1310720,983040}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (11, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,4000,0,0,0,0,0,40000,160000,36000}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (21, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,327680,1310720,327680}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (16, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,2,0,3}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (17, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,4000}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (8, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,2000000}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (18, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,2,0,0,0,0,0,4,6,2}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (9, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,0,1310720}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (22, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,0,8}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (1, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,0,0,0,0,0,0,0,160000}');
INSERT INTO public.usage_lines (series_id, track_id, since, longest_wait, base, rate) VALUES (2, 1, '2026-12-27 02:00:00+00', 0, '{}', '{1,2000000}');
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (1, 1, 'grant', 'root/rivals/', 'theirs', '', 'default', 'cpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (2, 1, 'queue cards', 'root/team/', 'ours', '', 'default', '', 'A100', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (3, 1, 'grant', 'root/team/', '', '', 'default', 'memory', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (4, 1, 'grant', 'root/', '', '', 'default', 'memory', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (5, 1, 'grant', 'root/', '', '', 'cloud', 'memory', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (6, 1, 'grant', 'root/rivals/', '', '', 'default', 'gpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (7, 1, 'grant', 'root/rivals/', '', '', 'default', 'memory', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (8, 1, 'cards', 'root/team/', 'ours', 'ann', 'default', '', 'A100', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (9, 1, 'grant', 'root/rivals/', 'theirs', '', 'default', 'memory', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (10, 1, 'grant', 'root/rivals/', '', '', 'default', 'cpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (11, 1, 'grant', 'root/team/', 'ours', '', 'default', 'cpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (12, 1, 'grant', 'root/', '', '', 'default', 'gpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (13, 1, 'grant', 'root/', '', '', 'default', 'cpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (14, 1, 'grant', 'root/team/', '', '', 'default', 'gpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (15, 1, 'grant', 'root/team/', '', '', 'default', 'cpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (16, 1, 'user', 'root/team/', 'ours', 'ann', 'default', 'gpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (17, 1, 'user', 'root/team/', 'ours', 'ann', 'default', 'cpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (18, 1, 'grant', 'root/team/', 'ours', '', 'default', 'gpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (19, 1, 'grant', 'root/', '', '', 'cloud', 'gpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (20, 1, 'grant', 'root/', '', '', 'cloud', 'cpu', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (21, 1, 'grant', 'root/team/', 'ours', '', 'default', 'memory', '', false);
INSERT INTO public.usage_series (id, cluster_id, kind, tenant_path, queue, user_name, pool, resource, model, estimated) OVERRIDING SYSTEM VALUE VALUES (22, 1, 'grant', 'root/rivals/', 'theirs', '', 'default', 'gpu', '', false);
INSERT INTO public.usage_spans (track_id, since, until, sampled) VALUES (1, '2026-12-27 02:00:00+00', '2026-12-27 08:00:00+00', 0);
INSERT INTO public.usage_tracks (id, cluster_id, tidied_at) OVERRIDING SYSTEM VALUE VALUES (1, 1, '2026-12-27 08:00:00+00');
INSERT INTO public.users (id, name, role, password_hash, created_at, generation) OVERRIDING SYSTEM VALUE VALUES (1, 'admin', 'admin', '$2a$04$yo455BG2isp9hJcMBa.gIODqlFrAlSGOt/wFZ8PVGMDRENiQ1TZEW', '2027-01-01 06:51:24.48687+00', 0);
INSERT INTO public.users (id, name, role, password_hash, created_at, generation) OVERRIDING SYSTEM VALUE VALUES (2, 'ann', 'user', '$2a$04$dkkTzPbKjxNV/0j0j9pLTe4KZWoT9Vv7Ehd4i3dhCTg4qgHFgaj7e', '2027-01-01 06:51:24.64639+00', 0);
INSERT INTO public.users (id, name, role, password_hash, created_at, generation) OVERRIDING SYSTEM VALUE VALUES (3, 'bob', 'user', '$2a$04$XTCn8gMVzxEpBTYsQ3BhTuBEsjk.E7yRimsyjupKpfUxlSo9S5gbe', '2027-01-01 06:51:24.653927+00', 0);
INSERT INTO public.users (id, name, role, password_hash, created_at, generation) OVERRIDING SYSTEM VALUE VALUES (4, 'lead', 'user', '$2a$04$s5p8T/0YdVYRw1AYFY.zSuxkFN4j6o5BwixieqhZHH/QQe9R5916e', '2027-01-01 06:51:24.667145+00', 0);
INSERT INTO public.users (id, name, role, password_hash, created_at, generation) OVERRIDING SYSTEM VALUE VALUES (5, 'cy', 'user', '', '2027-01-01 06:51:25.093045+00', 0);
INSERT INTO public.users (id, name, role, password_hash, created_at, generation) OVERRIDING SYSTEM VALUE VALUES (6, 'di', 'admin', '', '2027-01-01 06:51:25.10685+00', 0);
INSERT INTO public.users (id, name, role, password_hash, created_at, generation) OVERRIDING SYSTEM VALUE VALUES (7, 'ed', 'user', '', '2027-01-01 06:51:25.111605+00', 0);
INSERT INTO public.webhooks (id, name, url, topics, paused, secret, old_secret, old_secret_until) OVERRIDING SYSTEM VALUE VALUES (1, 'chat', 'https://hooks.example/private-path', '{budget.spent,guarantee.unmet}', false, '\xba6319f21b9d518d38a5e5ea10647479f77388889e6e8fe73afe9dab5a645eea38abf6d77c34146b9eaba363faa41bda0e06df649dc264c367b2ef7633fbe57827ef7849f3b23853eea51c08667d', NULL, NULL);
SELECT pg_catalog.setval('public.audit_log_id_seq', 43, true);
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
SELECT pg_catalog.setval('public.users_id_seq', 7, true);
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
