-- In order of precedence: an action's status is the greatest of its entries.
CREATE TYPE action_status AS ENUM
    ('intended', 'started', 'unknown', 'declined', 'failed', 'succeeded');

-- No foreign keys: the ledger outlives the conversations that it records.
CREATE TABLE actions (
    id text PRIMARY KEY,
    number bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    conversation uuid NOT NULL,
    turn uuid NOT NULL,
    step int NOT NULL,
    position int NOT NULL,
    tool text NOT NULL,
    tier text NOT NULL,
    effect text NOT NULL,
    -- Its result is outside text.
    outside boolean NOT NULL,
    created timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX actions_of_turn ON actions (turn);
CREATE INDEX actions_of_conversation ON actions (conversation, number);
CREATE INDEX writes_of_conversation ON actions (conversation, number) WHERE effect <> 'read';

CREATE TABLE ledger (
    action text REFERENCES actions,
    status action_status,
    -- A code for why it was started or declined.
    reason text,
    at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (action, status)
);
CREATE UNIQUE INDEX ledger_one_outcome ON ledger (action)
    WHERE status IN ('declined', 'failed', 'succeeded');
CREATE UNIQUE INDEX ledger_started_or_declined ON ledger (action)
    WHERE status IN ('started', 'declined');

CREATE FUNCTION refuse_edit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'The ledger is append-only.';
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON actions
    EXECUTE FUNCTION refuse_edit();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger
    EXECUTE FUNCTION refuse_edit();

-- The words sit beside the ledger, and go when their turn does.
CREATE TABLE action_details (
    action text PRIMARY KEY REFERENCES actions,
    turn uuid NOT NULL REFERENCES turns ON DELETE CASCADE,
    -- json, not jsonb, which would reorder the keys.
    arguments json NOT NULL,
    result text NOT NULL DEFAULT ''
);
CREATE INDEX action_details_of_turn ON action_details (turn);

CREATE VIEW action_states AS
SELECT actions.*, entries.*, details.action IS NULL AS erased,
       coalesce(details.arguments, '{}') AS arguments, coalesce(details.result, '') AS result
FROM actions
-- The limit forces a look-up. For a plain join, the planner may choose to read the whole table.
LEFT JOIN LATERAL (SELECT * FROM action_details WHERE action = actions.id LIMIT 1) details ON true,
LATERAL (
    SELECT max(status)::text AS status, max(reason) AS reason,
           bool_or(status = 'started') AS started,
           coalesce(bool_or(reason = 'approved'), false) AS confirmed,
           extract(epoch FROM max(at) FILTER (WHERE status IN ('failed', 'succeeded'))
                            - max(at) FILTER (WHERE status = 'started'))::float AS seconds
    FROM ledger WHERE ledger.action = actions.id
) entries;
