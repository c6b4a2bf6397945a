-- name: GetBudgetAlerts :one
SELECT told FROM budget_alerts WHERE cluster_id = $1;

-- name: PutBudgetAlerts :exec
INSERT INTO budget_alerts (cluster_id, told) VALUES ($1, $2) ON CONFLICT (cluster_id) DO UPDATE SET told = excluded.told;
