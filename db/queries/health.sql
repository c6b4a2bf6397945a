-- name: ListHealth :many
-- Each cluster and webhook, with what the key must open. Every page of an admin asks, so it is one query.
SELECT 'cluster'::text AS kind, clusters.name, clusters.source::text AS source, clusters.credentials AS sealed,
    prometheus_sources.secrets AS prometheus, usage_clocks.closed_at, usage_clocks.leapt_from, usage_clocks.leapt_to
FROM clusters
LEFT JOIN prometheus_sources ON prometheus_sources.cluster_id = clusters.id
LEFT JOIN usage_clocks ON usage_clocks.cluster_id = clusters.id
UNION ALL
SELECT 'webhook', webhooks.name, '', webhooks.secret, NULL, NULL, NULL, NULL FROM webhooks
ORDER BY 2;
