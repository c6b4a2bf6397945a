-- Which nodes or jobs each of a cluster's latest versions changed, so that a process reads only those.
-- It reads them all where a version is missing here.
CREATE TABLE changes (
    cluster_id bigint NOT NULL REFERENCES clusters ON DELETE CASCADE,
    kind       text NOT NULL, -- 'nodes' or 'jobs'
    version    bigint NOT NULL,
    -- Tells a version from one of the same number in a restored backup's future.
    made_at    timestamptz NOT NULL DEFAULT clock_timestamp(),
    keys       text[], -- NULL for too many to list
    namespaces boolean NOT NULL DEFAULT false,
    PRIMARY KEY (cluster_id, kind, version)
);

ALTER TABLE nodes DROP COLUMN version;
ALTER TABLE jobs DROP COLUMN version;
