-- name: AddChange :exec
WITH trimmed AS (
    DELETE FROM changes WHERE changes.cluster_id = @cluster_id AND changes.kind = @kind AND changes.version = @obsolete
)
INSERT INTO changes (cluster_id, kind, version, keys, namespaces) VALUES (@cluster_id, @kind, @version, @keys, @namespaces);

-- name: ListChanges :many
SELECT version, made_at, keys, namespaces FROM changes
WHERE cluster_id = @cluster_id AND kind = @kind AND version >= @first AND version <= @last ORDER BY version;
