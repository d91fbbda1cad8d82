-- Its files are in a folder named by its id, which a sweep removes once the row is gone.
CREATE TABLE workspaces (
    id uuid PRIMARY KEY,
    conversation uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
    repository text NOT NULL,
    -- A conversation works in the one that it used last.
    used timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (conversation, repository)
);

-- The calls that must not run twice. One with no result was cut off.
CREATE TABLE workspace_calls (
    action text PRIMARY KEY REFERENCES action_details ON DELETE CASCADE,
    result text,
    failed boolean NOT NULL DEFAULT false
);

-- Changes for the owner to review. They are whole without their workspace, and never altered.
CREATE TABLE offers (
    id uuid PRIMARY KEY,
    action text NOT NULL REFERENCES action_details ON DELETE CASCADE,
    message bigint NOT NULL REFERENCES messages ON DELETE CASCADE,
    workspace uuid NOT NULL,
    repository text NOT NULL,
    title text NOT NULL,
    content bytea NOT NULL,
    digest text GENERATED ALWAYS AS (encode(sha256(content), 'hex')) STORED,
    hunks int NOT NULL,
    status text NOT NULL DEFAULT 'waiting' CHECK (status IN
        ('waiting', 'replaced', 'rejected', 'applying', 'applied', 'stale', 'failed')),
    approved int[],
    -- While it is being applied: each file, before and after.
    plan bytea,
    detail text NOT NULL DEFAULT '',
    created timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX offers_of_action ON offers (action);
CREATE INDEX offers_of_message ON offers (message);
-- The planner's statistics would keep words after their offer is gone.
ALTER TABLE offers ALTER title SET STATISTICS 0, ALTER content SET STATISTICS 0,
    ALTER plan SET STATISTICS 0, ALTER detail SET STATISTICS 0;
ALTER TABLE workspace_calls ALTER result SET STATISTICS 0;
