-- A cluster's domain.RecentUse. The version tells each process when its copy is out of date.
ALTER TABLE clusters ADD COLUMN recent_use_version bigint NOT NULL DEFAULT 0;

CREATE TABLE recent_uses (
    cluster_id bigint PRIMARY KEY REFERENCES clusters ON DELETE CASCADE,
    recent     jsonb NOT NULL
);
