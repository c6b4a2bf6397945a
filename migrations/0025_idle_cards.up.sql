-- Where a cluster's GPU metrics are. The secrets are sealed, and NULL if there are none.
CREATE TABLE prometheus_sources (
    cluster_id bigint PRIMARY KEY REFERENCES clusters ON DELETE CASCADE,
    version    text NOT NULL,
    source     jsonb NOT NULL,
    secrets    bytea
);

-- The outcome of the latest read, and the version of the source that it was made with.
CREATE TABLE card_reads (
    cluster_id bigint PRIMARY KEY REFERENCES clusters ON DELETE CASCADE,
    version    text NOT NULL,
    read       jsonb NOT NULL
);

-- What that read found: one idle.Watch for each job that holds cards, and the cards of each node.
CREATE TABLE card_watches (
    cluster_id bigint NOT NULL REFERENCES clusters ON DELETE CASCADE,
    key        text NOT NULL,
    queue      text NOT NULL,
    idle_since timestamptz,
    noticed    boolean NOT NULL,
    watch      jsonb NOT NULL,
    PRIMARY KEY (cluster_id, key)
);
CREATE INDEX card_watches_queue ON card_watches (cluster_id, queue);

CREATE TABLE node_cards (
    cluster_id bigint NOT NULL REFERENCES clusters ON DELETE CASCADE,
    node       text NOT NULL,
    cards      jsonb NOT NULL,
    PRIMARY KEY (cluster_id, node)
);

-- One idle.Tally for each job's record, day of the cluster's calendar and GPU model.
CREATE TABLE job_card_use (
    cluster_id  bigint NOT NULL REFERENCES clusters ON DELETE CASCADE,
    record      text NOT NULL,
    day         date NOT NULL,
    model       text NOT NULL,
    name        text NOT NULL,
    tenant_path text NOT NULL,
    queue       text NOT NULL,
    user_name   text NOT NULL,
    team        text NOT NULL, -- as in ended_jobs
    held        bigint NOT NULL,
    measured    bigint NOT NULL,
    busy        bigint NOT NULL,
    idle        bigint NOT NULL,
    PRIMARY KEY (cluster_id, record, day, model)
);
CREATE INDEX job_card_use_day ON job_card_use (cluster_id, day, queue);

-- The same time, by node.
CREATE TABLE node_card_use (
    cluster_id bigint NOT NULL REFERENCES clusters ON DELETE CASCADE,
    node       text NOT NULL,
    day        date NOT NULL,
    model      text NOT NULL,
    held       bigint NOT NULL,
    measured   bigint NOT NULL,
    busy       bigint NOT NULL,
    idle       bigint NOT NULL,
    PRIMARY KEY (cluster_id, node, day, model)
);
