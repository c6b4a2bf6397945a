-- History is kept by name, so a user who takes the name of a removed one must not be shown all of it.
CREATE TABLE removed_users (name text PRIMARY KEY);
ALTER TABLE users ADD COLUMN name_reused boolean NOT NULL DEFAULT false;

-- Of earlier removals there is only the audit log.
INSERT INTO removed_users
SELECT DISTINCT split_part(summary, '`', 2) FROM audit_log WHERE kind = 'user' AND summary LIKE 'Removed user `%`';
UPDATE users SET name_reused = true WHERE name IN (SELECT name FROM removed_users);
