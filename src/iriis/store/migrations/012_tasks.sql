ALTER TABLE turns ADD mode text NOT NULL DEFAULT 'chat';
-- What an unattended step's status line said.
ALTER TABLE steps ADD status text;

CREATE TABLE tasks (
    -- Also the id of its hidden conversation.
    id uuid PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    title text NOT NULL,
    goal text NOT NULL,
    source text NOT NULL,
    -- The name of the conversation that it reports to.
    conversation text NOT NULL,
    repeat text,
    zone text NOT NULL,
    watch boolean NOT NULL,
    -- When this run was due, or the next is.
    at timestamptz NOT NULL,
    -- When it next needs looking at: to begin a round, or to stop one.
    due timestamptz NOT NULL,
    status text NOT NULL DEFAULT 'scheduled',
    steering text[] NOT NULL DEFAULT '{}',
    -- Rounds ever begun; of this run, those that count towards its limit, and failures in a row.
    runs int NOT NULL DEFAULT 0,
    rounds int NOT NULL DEFAULT 0,
    failures int NOT NULL DEFAULT 0,
    -- The first turn of this run, and the one that has yet to be taken stock of.
    first_turn uuid,
    turn uuid,
    -- The turn's brief is out of date.
    steered boolean NOT NULL DEFAULT false,
    result text,
    -- A digest of what a watch last read.
    seen text,
    created timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX tasks_open ON tasks (due) WHERE status = 'scheduled' OR turn IS NOT NULL;
CREATE INDEX tasks_in_order ON tasks (created, id);

-- The log. A round's report is its turn's reply.
CREATE TABLE rounds (
    task uuid REFERENCES tasks ON DELETE CASCADE,
    number int,
    turn uuid NOT NULL REFERENCES turns ON DELETE CASCADE,
    outcome text,
    ended timestamptz,
    PRIMARY KEY (task, number)
);
CREATE INDEX rounds_of_turn ON rounds (turn);
