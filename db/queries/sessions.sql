-- The lock and the hash keep a sign-in that races a password change from outliving it.
-- name: CreateSession :execrows
INSERT INTO sessions (token_digest, user_id, expires_at)
SELECT @token_digest, id, @expires_at FROM users
WHERE id = @user_id AND password_hash = @password_hash FOR SHARE;

-- name: GetVisitor :one
SELECT sqlc.embed(users),
    (SELECT coalesce(jsonb_agg(jsonb_build_object(
        'Cluster', clusters.name, 'Holder', jsonb_build_object('Kind', holder_kind, 'Name', holder_name), 'User', user_name
    ) ORDER BY clusters.name, holder_kind, holder_name), '[]')
    FROM seats JOIN clusters ON clusters.id = seats.cluster_id WHERE user_name = users.name)::jsonb AS seats,
    ARRAY(SELECT clusters.name FROM clusters WHERE clusters.source = @simulated ORDER BY clusters.name)::text[] AS simulated
FROM sessions JOIN users ON users.id = user_id
WHERE token_digest = @token_digest AND expires_at > now();

-- name: DeleteSession :one
WITH ended AS (DELETE FROM sessions WHERE token_digest = $1 RETURNING user_id)
SELECT name FROM users JOIN ended ON ended.user_id = users.id;

-- name: DeleteUserSessions :exec
DELETE FROM sessions WHERE user_id = $1;

-- name: DeleteExpiredSessions :exec
DELETE FROM sessions WHERE expires_at <= now();
