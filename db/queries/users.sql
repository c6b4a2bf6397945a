-- name: CreateUser :one
INSERT INTO users (name, role, password_hash, name_reused)
VALUES ($1, $2, $3, EXISTS (SELECT FROM removed_users WHERE removed_users.name = $1)) RETURNING *;

-- name: CreateFirstUser :execrows
INSERT INTO users (name, role, password_hash)
SELECT $1, $2, $3 WHERE NOT EXISTS (SELECT FROM users)
ON CONFLICT DO NOTHING;

-- name: GetUser :one
SELECT * FROM users WHERE lower(name) = lower(@name);

-- name: SearchUsers :many
WITH matching AS NOT MATERIALIZED (
    SELECT id FROM users WHERE (@search::text = '' OR strpos(lower(name), lower(@search::text)) > 0) AND (@role::text = '' OR role = @role::text)
      AND (NOT @restricted::boolean OR name = ANY (@among::text[]) OR lower(name) = lower(@search::text))
)
SELECT sqlc.embed(users), (SELECT count(*) FROM matching) AS total FROM users JOIN matching USING (id)
ORDER BY lower(name) COLLATE "C"
LIMIT sqlc.arg('limit')::bigint OFFSET sqlc.arg('offset')::bigint;

-- name: LockRoles :many
SELECT name, role FROM users WHERE name = ANY (@names::text[]) FOR KEY SHARE;

-- name: LockAdmins :many
SELECT id FROM users WHERE role = 'admin' ORDER BY id FOR NO KEY UPDATE;

-- name: LockUser :exec
SELECT FROM users WHERE id = $1 FOR UPDATE;

-- name: LockGeneration :one
SELECT generation FROM users WHERE id = $1 FOR UPDATE;

-- name: NextGeneration :exec
UPDATE users SET generation = generation + 1 WHERE id = $1;

-- name: SetPasswordHash :exec
UPDATE users SET password_hash = $2 WHERE id = $1;

-- name: SetRole :execrows
UPDATE users SET role = $2 WHERE id = $1 AND role <> $2;

-- name: DeleteUser :execrows
WITH noted AS (INSERT INTO removed_users SELECT leaving.name FROM users leaving WHERE leaving.id = $1 ON CONFLICT DO NOTHING)
DELETE FROM users WHERE users.id = $1;

-- name: ListSeats :many
SELECT clusters.name AS cluster, holder_kind, holder_name, user_name
FROM seats JOIN clusters ON clusters.id = cluster_id
WHERE user_name = ANY (@users::text[])
ORDER BY 1, 2, 3;
