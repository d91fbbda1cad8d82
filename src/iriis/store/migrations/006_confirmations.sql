-- A question about one action, whose arguments are fixed. It is answered once.
CREATE TABLE confirmations (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    action text NOT NULL UNIQUE REFERENCES actions,
    turn uuid NOT NULL REFERENCES turns ON DELETE CASCADE,
    question text NOT NULL,
    command text,
    status text NOT NULL DEFAULT 'open',
    created timestamptz NOT NULL DEFAULT clock_timestamp(),
    expires timestamptz NOT NULL,
    answered timestamptz
);
CREATE INDEX confirmations_of_turn ON confirmations (turn);

-- The turns that could run. One that waits for the owner has stepped out of line.
CREATE VIEW turns_in_line AS
SELECT id, conversation, number, status FROM turns
WHERE status <> 'closed' AND (status = 'running' OR NOT EXISTS (
    SELECT FROM confirmations WHERE turn = turns.id AND confirmations.status = 'open'));

CREATE TABLE allowed_tools (
    tool text PRIMARY KEY,
    created timestamptz NOT NULL DEFAULT now()
);
