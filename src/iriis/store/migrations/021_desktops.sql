ALTER TABLE keys
    DROP CONSTRAINT keys_kind_check,
    ADD CONSTRAINT keys_kind_check CHECK (kind IN ('key', 'device', 'desktop'));

-- `session` names one socket, and the process that holds it keeps `seen` fresh.
CREATE TABLE desktops (
    key uuid PRIMARY KEY REFERENCES keys ON DELETE CASCADE,
    session uuid,
    seen timestamptz NOT NULL DEFAULT now(),
    system text NOT NULL,
    servers json NOT NULL DEFAULT '[]',
    version bigint NOT NULL DEFAULT 0
);

-- What passes between a worker and a socket's holder. Unlogged, so that no word reaches the WAL.
-- The holder empties `request` as it takes it, and the worker keeps `wanted` fresh while it waits.
CREATE UNLOGGED TABLE desktop_requests (
    id uuid PRIMARY KEY,
    session uuid NOT NULL,
    request bytea,
    answer bytea,
    wanted timestamptz NOT NULL DEFAULT now()
);
