-- A spoken conversation, from a wake to sleep. It holds none of its words.
CREATE TABLE voice_sessions (
    id uuid PRIMARY KEY,
    began timestamptz NOT NULL DEFAULT clock_timestamp(),
    by_call boolean NOT NULL,
    -- How often its socket was opened again.
    resumes int NOT NULL DEFAULT 0,
    -- Why it fell asleep, if it did.
    asleep text,
    -- Milliseconds from the wake to each stage.
    timings jsonb NOT NULL DEFAULT '{}',
    -- The bytes of the owner's sound that are dealt with.
    taken bigint NOT NULL DEFAULT 0,
    -- Whether a call's opening has been heard, or talked over.
    opened boolean NOT NULL DEFAULT false,
    -- The turn being read out, which a crash may have kept from existing, and its sentences heard.
    turn uuid,
    heard int NOT NULL DEFAULT 0
);
CREATE INDEX voice_sessions_in_order ON voice_sessions (began, id);

-- The session in which the owner said it.
ALTER TABLE turns ADD voice uuid;
