-- Names this database's task queue, so that installations can share one Temporal.
CREATE TABLE installation (id uuid PRIMARY KEY DEFAULT gen_random_uuid());
INSERT INTO installation DEFAULT VALUES;

CREATE TABLE conversations (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    name text NOT NULL UNIQUE,
    created timestamptz NOT NULL DEFAULT now(),
    -- Only the owner's own. A title made from a message is not stored, so it goes with the message.
    title text,
    -- The time of the latest message, and a number that changes whenever the messages do.
    updated timestamptz NOT NULL DEFAULT '-infinity',
    version bigint NOT NULL DEFAULT 0,
    -- A task's own, which holds its rounds. It is in no list, search or export.
    hidden boolean NOT NULL DEFAULT false,
    turns int NOT NULL DEFAULT 0,
    summary text NOT NULL DEFAULT '',
    -- The (placed, id) of the last message that the summary covers.
    summary_placed timestamptz NOT NULL DEFAULT '-infinity',
    summary_message bigint NOT NULL DEFAULT 0,
    -- While set, the messages up to and including this one are due to join the summary.
    fold_through bigint,
    -- A deletion takes the next number, and a summary begun under an earlier one is thrown away.
    summary_fence int NOT NULL DEFAULT 0
);
CREATE INDEX conversations_by_activity ON conversations (updated, id);

-- The summary as it stood after each fold, so that a deletion need not start it over.
CREATE TABLE summary_checkpoints (
    conversation uuid REFERENCES conversations ON DELETE CASCADE,
    placed timestamptz,
    message bigint,
    summary text NOT NULL,
    PRIMARY KEY (conversation, placed, message)
);

-- By a digest of the conversation's name, since the count outlives the conversation.
CREATE TABLE erasures (digest text PRIMARY KEY, count int NOT NULL);

-- Ids that a client's outbox may still hold, and that must never run again.
CREATE TABLE deleted_turns (id uuid PRIMARY KEY);

CREATE TABLE turns (
    id uuid PRIMARY KEY,
    conversation uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
    number int NOT NULL,
    status text NOT NULL DEFAULT 'queued',
    created timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- Each attempt at a model step takes the next number, and only the latest may write.
    fence int NOT NULL DEFAULT 0,
    -- The workflow run of that attempt, and its {step, attempt number} there.
    run text,
    attempt int[],
    events int NOT NULL DEFAULT 0,
    interrupted boolean NOT NULL DEFAULT false,
    heard int,
    -- How many tokens of history the model had room for.
    history_room int,
    -- Set for a typed yes or no: the turn whose question it answered, and whose stream it joins.
    answers uuid REFERENCES turns ON DELETE CASCADE,
    -- Set for a retry: the turn that began its line of tries.
    first_try uuid,
    UNIQUE (conversation, number)
);
CREATE INDEX turns_retrying ON turns (first_try) WHERE first_try IS NOT NULL;
CREATE INDEX turns_open ON turns (conversation, number) WHERE status <> 'closed';
CREATE INDEX turns_answering ON turns (answers) WHERE answers IS NOT NULL;
CREATE UNIQUE INDEX turns_one_running ON turns (conversation) WHERE status = 'running';

CREATE TABLE messages (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    conversation uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
    turn uuid REFERENCES turns ON DELETE CASCADE,
    role text NOT NULL CHECK (role IN ('user', 'assistant')),
    text text NOT NULL,
    created timestamptz NOT NULL,
    -- The time that orders it. A reply takes its question's, so that the two stay together.
    placed timestamptz NOT NULL,
    -- Why no model could finish the reply. The owner reads it; later prompts leave it out.
    failure text,
    -- Its turn was retried, and had changed nothing. The owner still sees it; the model does not.
    superseded boolean NOT NULL DEFAULT false,
    UNIQUE (turn, role)
);
CREATE INDEX messages_in_order ON messages (conversation, placed, id);

-- One sequence for all, so that a conversation that is deleted and begun anew repeats no version.
CREATE SEQUENCE versions;

CREATE FUNCTION note_change() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    change record;
BEGIN
    FOR change IN SELECT conversation, max(created) AS latest FROM changed GROUP BY 1 LOOP
        UPDATE conversations
        SET version = nextval('versions'), updated = greatest(updated, change.latest)
        WHERE id = change.conversation;
    END LOOP;
    RETURN NULL;
END $$;
CREATE TRIGGER added AFTER INSERT ON messages
    REFERENCING NEW TABLE AS changed EXECUTE FUNCTION note_change();
CREATE TRIGGER replaced AFTER UPDATE ON messages
    REFERENCING NEW TABLE AS changed EXECUTE FUNCTION note_change();
CREATE TRIGGER deleted AFTER DELETE ON messages
    REFERENCING OLD TABLE AS changed EXECUTE FUNCTION note_change();

CREATE TABLE steps (
    turn uuid REFERENCES turns ON DELETE CASCADE,
    number int,
    ending text NOT NULL,
    message json NOT NULL,
    -- The sentence at which the claim gate closed. The owner is never given it.
    held text NOT NULL,
    PRIMARY KEY (turn, number)
);

CREATE TABLE events (
    turn uuid REFERENCES turns ON DELETE CASCADE,
    number int,
    name text NOT NULL,
    data jsonb NOT NULL,
    step int,
    PRIMARY KEY (turn, number)
);

-- The only writer of events. The row lock on the turn numbers them without gaps.
CREATE FUNCTION emit(in_turn uuid, in_name text, in_data jsonb, in_step int DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    next_number int;
BEGIN
    UPDATE turns SET events = events + 1 WHERE id = in_turn AND status <> 'closed'
    RETURNING events INTO next_number;
    IF FOUND THEN
        INSERT INTO events VALUES (in_turn, next_number, in_name, in_data, in_step);
        PERFORM pg_notify('iriis', 'events:' || in_turn);
    END IF;
END $$;
