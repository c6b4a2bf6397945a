-- One whatif.Run. Any process may take one that waits, or one whose process has gone silent.
CREATE TABLE replays (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    cluster_id bigint NOT NULL REFERENCES clusters ON DELETE CASCADE,
    user_id    bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    reach      text NOT NULL,
    asked_at   timestamptz NOT NULL DEFAULT now(),
    question   jsonb NOT NULL,
    plan       jsonb NOT NULL,
    state      text NOT NULL DEFAULT 'waiting',
    attempt    integer NOT NULL DEFAULT 0,
    heard_at   timestamptz NOT NULL DEFAULT now(),
    percent    integer NOT NULL DEFAULT 0,
    failure    text NOT NULL DEFAULT '',
    answer     jsonb NOT NULL DEFAULT '{}'
);
CREATE INDEX replays_user ON replays (user_id, cluster_id);
CREATE INDEX replays_open ON replays (id) WHERE state IN ('waiting', 'running');

CREATE INDEX job_parts_submitted ON job_parts (cluster_id, submitted, key);
