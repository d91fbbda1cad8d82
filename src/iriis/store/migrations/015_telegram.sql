-- One row: the bot, the chat that it is paired to, and how polling fares. Never the token.
CREATE TABLE telegram (
    bot bigint,
    username text,
    polled timestamptz,
    problem text,
    -- A private chat has the id of its user.
    chat bigint,
    owner text,
    -- Where the owner's messages go. Null for the default.
    conversation text,
    -- The digest of the pairing code, and the sender of each wrong guess at it.
    code bytea,
    code_expires timestamptz,
    guessers bigint[] NOT NULL DEFAULT '{}'
);
INSERT INTO telegram DEFAULT VALUES;

-- A name, not a reference, since the owner can choose a conversation that has yet to begin.
CREATE FUNCTION leave_conversation() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE telegram SET conversation = NULL WHERE conversation = OLD.name;
    RETURN NULL;
END $$;
CREATE TRIGGER left_by_telegram AFTER DELETE ON conversations
    FOR EACH ROW EXECUTE FUNCTION leave_conversation();

-- Those that have been acted on. No high-water mark: after a quiet week, ids start anew anywhere.
CREATE TABLE telegram_updates (
    id bigint PRIMARY KEY,
    handled timestamptz NOT NULL DEFAULT now()
);

-- What each message of the chat belongs to. Both sides' ids are one rising sequence.
CREATE TABLE telegram_messages (
    chat bigint,
    id bigint,
    by_owner boolean NOT NULL,
    conversation uuid REFERENCES conversations ON DELETE SET NULL,
    -- The question that it shows.
    confirmation uuid,
    PRIMARY KEY (chat, id)
);
CREATE INDEX telegram_messages_of_conversation ON telegram_messages (conversation);
CREATE INDEX telegram_questions ON telegram_messages (confirmation) WHERE confirmation IS NOT NULL;
