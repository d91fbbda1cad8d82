-- The expert that the owner has stuck it to.
ALTER TABLE conversations ADD expert text;

ALTER TABLE turns
    -- The expert that acts in it, after those that called on each other to get there.
    ADD experts text[] NOT NULL DEFAULT '{}',
    -- For delegated work, the mode of what began it all.
    ADD behalf text;

-- Work that is done for a turn or a flow: an expert's, or a single call.
CREATE TABLE delegations (
    -- Also the id of its one turn, and of that turn's hidden conversation.
    id uuid PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    -- Null for a single call.
    expert text,
    -- The name of the conversation in which the owner is asked its questions.
    home text NOT NULL,
    -- The turns that wait for it, the outermost first.
    callers uuid[] NOT NULL,
    -- The call that began it, whose words it holds, or else the flow's job.
    action text REFERENCES action_details ON DELETE CASCADE,
    job uuid,
    -- If outside text may have shaped its brief: those of the brief's addresses that count as given.
    vouched text,
    status text NOT NULL DEFAULT 'open',
    -- Whether its result met the brief, and who says so. A judge may have had no verdict.
    verdict text,
    judge text,
    created timestamptz NOT NULL DEFAULT clock_timestamp(),
    ended timestamptz
);
CREATE INDEX delegations_open ON delegations (home) WHERE status = 'open';
CREATE INDEX delegations_below ON delegations USING gin (callers) WITH (fastupdate = off);
CREATE INDEX delegations_of_action ON delegations (action) WHERE action IS NOT NULL;
CREATE INDEX delegations_of_job ON delegations (job) WHERE job IS NOT NULL;
CREATE INDEX delegations_in_order ON delegations (created, id) WHERE expert IS NOT NULL;
CREATE INDEX delegations_unjudged ON delegations (id)
    WHERE status = 'done' AND expert IS NOT NULL AND judge IS NULL;

CREATE FUNCTION lose_delegation() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM conversations WHERE id = OLD.id;
    RETURN NULL;
END $$;
CREATE TRIGGER lost AFTER DELETE ON delegations FOR EACH ROW EXECUTE FUNCTION lose_delegation();

-- An expert's question that is still to be answered. Its words are its call's.
CREATE TABLE expert_questions (
    action text PRIMARY KEY REFERENCES action_details ON DELETE CASCADE,
    turn uuid NOT NULL REFERENCES turns ON DELETE CASCADE,
    expires timestamptz NOT NULL,
    answered boolean NOT NULL DEFAULT false
);
CREATE INDEX expert_questions_of_turn ON expert_questions (turn);

-- What the owner has told an expert at work, which it reads before the step of this number.
CREATE TABLE interjections (
    id uuid PRIMARY KEY,
    turn uuid NOT NULL REFERENCES turns ON DELETE CASCADE,
    step int NOT NULL,
    text text NOT NULL,
    -- Set if it is a message from the chat, with which it goes.
    message bigint REFERENCES messages ON DELETE CASCADE,
    created timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX interjections_of_turn ON interjections (turn);
CREATE INDEX interjections_of_message ON interjections (message) WHERE message IS NOT NULL;

-- What an expert's sources showed when it woke. It is kept until the turn closes.
CREATE TABLE briefings (turn uuid PRIMARY KEY REFERENCES turns ON DELETE CASCADE, text text NOT NULL);

CREATE TABLE expert_notes (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    expert text NOT NULL,
    team text,
    text text NOT NULL,
    action text NOT NULL UNIQUE REFERENCES action_details ON DELETE CASCADE,
    created timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- A turn that waits for an expert, or for the answer to an expert's question, is out of line too.
CREATE OR REPLACE VIEW turns_in_line AS
SELECT id, conversation, number, status FROM turns
WHERE status <> 'closed' AND (status = 'running' OR NOT EXISTS (
        SELECT FROM confirmations WHERE turn = turns.id AND confirmations.status = 'open'
    ) AND NOT EXISTS (
        SELECT FROM delegations WHERE callers @> ARRAY[turns.id] AND delegations.status = 'open'
    ) AND NOT EXISTS (
        SELECT FROM expert_questions WHERE turn = turns.id AND NOT answered AND expires > now()
    ));
