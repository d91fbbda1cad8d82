-- What the owner chose in the app. One row.
CREATE TABLE owner (
    one boolean PRIMARY KEY DEFAULT true CHECK (one),
    set_up boolean NOT NULL DEFAULT false,
    timezone text
);
INSERT INTO owner DEFAULT VALUES;

CREATE TABLE keys (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    name text NOT NULL,
    kind text NOT NULL CHECK (kind IN ('key', 'device')),
    digest bytea NOT NULL UNIQUE,
    created timestamptz NOT NULL DEFAULT now(),
    last_used timestamptz,
    revoked timestamptz
);

CREATE TABLE sign_in_codes (
    digest bytea PRIMARY KEY,
    expires timestamptz NOT NULL
);

CREATE TABLE errors (
    number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id text NOT NULL,
    at timestamptz NOT NULL,
    source text NOT NULL,
    message text NOT NULL,
    trace text NOT NULL
);

-- Rewritten every few seconds and worthless after a crash, so not worth a disk flush.
CREATE UNLOGGED TABLE workers (
    id uuid PRIMARY KEY,
    seen timestamptz NOT NULL,
    state json NOT NULL
);

-- What the workers last saw of each MCP server.
CREATE TABLE tool_servers (
    name text PRIMARY KEY,
    state json NOT NULL
);
