-- A ledger.Book. Like the records, all of the ledger refers to nothing in the plan.
CREATE TABLE ledgers (
    cluster_id bigint PRIMARY KEY REFERENCES clusters ON DELETE CASCADE,
    began      timestamptz NOT NULL,
    opens      timestamptz NOT NULL,
    closed     text NOT NULL DEFAULT '',
    settled    timestamptz NOT NULL DEFAULT 'epoch',
    settled_in text NOT NULL DEFAULT '',
    amended    timestamptz,
    edition    bigint NOT NULL DEFAULT 0
);

-- Whether the part's steps are in the ledger.
ALTER TABLE job_parts ADD COLUMN booked boolean NOT NULL DEFAULT false;
CREATE INDEX job_parts_unbooked ON job_parts (cluster_id) WHERE NOT booked;

-- ledger.Steps, for the months that are open.
CREATE TABLE ledger_steps (
    cluster_id  bigint NOT NULL REFERENCES ledgers ON DELETE CASCADE,
    at          timestamptz NOT NULL,
    tenant_path text COLLATE "C" NOT NULL,
    queue       text COLLATE "C" NOT NULL,
    user_name   text COLLATE "C" NOT NULL,
    pool        text COLLATE "C" NOT NULL,
    resource    text COLLATE "C" NOT NULL,
    billable    text COLLATE "C" NOT NULL,
    amount      bigint NOT NULL,
    PRIMARY KEY (cluster_id, at, tenant_path, queue, user_name, pool, resource, billable)
);
CREATE INDEX ledger_steps_void ON ledger_steps (cluster_id) WHERE amount = 0;

-- ledger.DatedTerms. A row is added only when a holder's terms change.
CREATE TABLE ledger_terms (
    cluster_id bigint NOT NULL REFERENCES ledgers ON DELETE CASCADE,
    holder     text NOT NULL,
    since      timestamptz NOT NULL,
    until      timestamptz,
    terms      jsonb NOT NULL,
    PRIMARY KEY (cluster_id, holder, since)
);
CREATE INDEX ledger_terms_until ON ledger_terms (cluster_id, until);

-- The times at which nobody saw a cluster's jobs.
CREATE TABLE ledger_breaks (
    cluster_id bigint NOT NULL REFERENCES ledgers ON DELETE CASCADE,
    since      timestamptz NOT NULL,
    until      timestamptz NOT NULL,
    PRIMARY KEY (cluster_id, since)
);

-- One ledger.Entry.
CREATE TABLE ledger_days (
    cluster_id  bigint NOT NULL REFERENCES ledgers ON DELETE CASCADE,
    day         text COLLATE "C" NOT NULL,
    tenant_path text COLLATE "C" NOT NULL,
    queue       text COLLATE "C" NOT NULL,
    user_name   text COLLATE "C" NOT NULL,
    billable    text COLLATE "C" NOT NULL,
    guaranteed  bigint NOT NULL,
    borrowed    bigint NOT NULL,
    idle        bigint NOT NULL,
    PRIMARY KEY (cluster_id, day, tenant_path, queue, user_name, billable)
);

-- The ledger.Statement of each month that has closed. Nothing updates or prunes these.
CREATE TABLE statements (
    cluster_id bigint NOT NULL REFERENCES ledgers ON DELETE CASCADE,
    month      text COLLATE "C" NOT NULL,
    statement  jsonb NOT NULL,
    PRIMARY KEY (cluster_id, month)
);

CREATE INDEX ended_jobs_gone ON ended_jobs (cluster_id, ended) INCLUDE (tenant_path, queue, user_name)
WHERE outcome = 'gone' AND summary ? 'placed';

-- The report.Era of each time zone that usage has been rolled up in.
ALTER TABLE usage_clocks ADD COLUMN eras jsonb NOT NULL DEFAULT '[]';
