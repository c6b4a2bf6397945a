-- When a cluster's stored jobs were last known to be current, and all of its exits to be recorded.
CREATE TABLE job_clocks (
    cluster_id   bigint PRIMARY KEY REFERENCES clusters ON DELETE CASCADE,
    confirmed_at timestamptz NOT NULL,
    exits_at     timestamptz
);

-- One journal.Part. Records refer to nothing in the plan, so they outlive their queues and users.
CREATE TABLE job_parts (
    cluster_id bigint NOT NULL REFERENCES clusters ON DELETE CASCADE,
    key        text NOT NULL,
    record     text NOT NULL,
    family     text NOT NULL,
    submitted  timestamptz NOT NULL,
    ended      timestamptz,
    part       jsonb NOT NULL,
    PRIMARY KEY (cluster_id, key)
);
CREATE INDEX job_parts_record ON job_parts (cluster_id, record);
CREATE INDEX job_parts_family ON job_parts (cluster_id, family, submitted);
CREATE INDEX job_parts_ended ON job_parts (cluster_id, ended);

-- The journal.Summary of each record whose parts have all ended, with what it is searched by.
CREATE TABLE ended_jobs (
    cluster_id  bigint NOT NULL REFERENCES clusters ON DELETE CASCADE,
    record      text NOT NULL,
    ended       timestamptz NOT NULL,
    tenant_path text NOT NULL,
    queue       text NOT NULL,
    user_name   text NOT NULL,
    team        text NOT NULL, -- "queue/namespace", for a job that no person is known to have submitted
    outcome     text NOT NULL,
    evicted     boolean NOT NULL,
    words       text NOT NULL,
    summary     jsonb NOT NULL,
    PRIMARY KEY (cluster_id, record)
);
CREATE INDEX ended_jobs_time ON ended_jobs (cluster_id, ended DESC, record);
CREATE INDEX ended_jobs_queue ON ended_jobs (cluster_id, queue, ended DESC);
CREATE INDEX ended_jobs_user ON ended_jobs (cluster_id, user_name, ended DESC);
CREATE INDEX ended_jobs_team ON ended_jobs (cluster_id, team, ended DESC) WHERE team <> '';
