CREATE TABLE webhooks (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    name text NOT NULL,
    digest bytea NOT NULL,
    -- It starts a task with this goal, which reports to this conversation;
    goal text,
    conversation text NOT NULL,
    -- or it sends this signal to a flow.
    flow text,
    signal text,
    created timestamptz NOT NULL DEFAULT clock_timestamp(),
    CHECK ((goal IS NULL) <> (flow IS NULL) AND (flow IS NULL) = (signal IS NULL))
);

-- These hold no words, and outlive their tasks, so that a late redelivery still does nothing.
CREATE TABLE webhook_deliveries (
    -- Also the id of its task, or of its signal.
    id uuid PRIMARY KEY,
    webhook uuid NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    received timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- Whether the task or the signal has been committed.
    taken boolean NOT NULL DEFAULT false
);
CREATE INDEX webhook_deliveries_in_order ON webhook_deliveries (webhook, received);

-- The body of the delivery that started it. It is outside text, so it is kept apart from the goal.
ALTER TABLE tasks ADD delivered text;

-- Another program's request that stands alone, in a hidden conversation that is soon erased.
CREATE TABLE visits (
    turn uuid PRIMARY KEY REFERENCES turns ON DELETE CASCADE,
    -- A digest of the request, by which a retry that has no id finds it.
    fingerprint bytea NOT NULL,
    created timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX visits_alike ON visits (fingerprint, created);
CREATE INDEX visits_in_order ON visits (created);
