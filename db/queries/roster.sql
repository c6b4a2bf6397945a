-- name: LockUsersNamed :many
SELECT name, role FROM users WHERE lower(name) = ANY (@lowercase_names::text[]) FOR KEY SHARE;

-- name: CreateUsers :exec
INSERT INTO users (name, role, password_hash, name_reused)
SELECT added.name, @role::text, @password_hash::text, EXISTS (SELECT FROM removed_users WHERE removed_users.name = added.name)
FROM (SELECT unnest(@names::text[]) AS name) added;
