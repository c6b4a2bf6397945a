-- A request to raise a budget. One for a tenant's has that tenant's path, and no queue.
ALTER TABLE requests
    ADD COLUMN hundredths  bigint NOT NULL DEFAULT 0, -- of a GPU-hour
    ADD COLUMN personal    boolean NOT NULL DEFAULT false,
    ADD COLUMN tenant_path text NOT NULL DEFAULT '';

-- A budget.Told.
CREATE TABLE budget_alerts (
    cluster_id bigint PRIMARY KEY REFERENCES clusters ON DELETE CASCADE,
    told       jsonb NOT NULL
);
