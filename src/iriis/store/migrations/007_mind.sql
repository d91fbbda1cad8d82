-- What Iriis knows. A row's text never changes: a correction is a new row of the same line.
CREATE TABLE mind (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- The id that all its versions share. Null until it has a second.
    line bigint,
    kind text NOT NULL,
    text text NOT NULL,
    state text NOT NULL CHECK (state IN ('active', 'review', 'replaced', 'retired')),
    importance real NOT NULL CHECK (importance BETWEEN 1 AND 10),
    uses int NOT NULL DEFAULT 0,
    created timestamptz NOT NULL,
    last_used timestamptz NOT NULL,
    -- When it was last said. Nothing that was said earlier may correct it.
    affirmed timestamptz NOT NULL,
    expires timestamptz,
    -- A rule's domain, or the tool whose failure taught a lesson.
    topic text,
    -- A mood's, from -1 to 1.
    valence real,
    -- For finding what a new item repeats or corrects.
    terms text[] NOT NULL,
    slot text NOT NULL DEFAULT ''
);
CREATE INDEX mind_versions ON mind (coalesce(line, id));
CREATE INDEX mind_foremost ON mind (kind, importance DESC, affirmed DESC) WHERE state = 'active';
CREATE INDEX mind_by_terms ON mind USING gin (terms) WHERE state IN ('active', 'review');
CREATE INDEX mind_by_slot ON mind USING hash (slot) WHERE state IN ('active', 'review');

CREATE VIEW active_mind AS
SELECT * FROM mind WHERE state = 'active' AND (expires IS NULL OR expires > now());

-- Each occasion on which an item was learned.
CREATE TABLE sources (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    item bigint NOT NULL REFERENCES mind ON DELETE CASCADE,
    origin text NOT NULL,
    -- Names the occasion, so that none counts twice.
    occasion text NOT NULL,
    -- A file's name, or the tools that gave outside text.
    label text,
    at timestamptz NOT NULL,
    UNIQUE (item, occasion)
);

CREATE TABLE sittings (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    conversation uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
    -- The `placed` of its first and last messages. It is open until it has an end.
    started timestamptz NOT NULL,
    ended timestamptz,
    digest text,
    -- A deletion takes the next number, and a digest begun under an earlier one is thrown away.
    fence int NOT NULL DEFAULT 0
);
CREATE INDEX sittings_of_conversation ON sittings (conversation, started);
CREATE INDEX sittings_by_end ON sittings (conversation, ended);
CREATE INDEX sittings_in_order ON sittings (started);
CREATE UNIQUE INDEX sittings_one_open ON sittings (conversation) WHERE ended IS NULL;

-- A source, or a tool's result, rests on a message, an item or a digest, and cannot outlive it.
CREATE TABLE grounds (
    source bigint REFERENCES sources ON DELETE CASCADE,
    action text REFERENCES action_details ON DELETE CASCADE,
    message bigint REFERENCES messages ON DELETE CASCADE,
    item bigint REFERENCES mind ON DELETE CASCADE,
    digest uuid REFERENCES sittings ON DELETE CASCADE,
    CHECK (num_nonnulls(source, action) = 1 AND num_nonnulls(message, item, digest) = 1)
);
CREATE INDEX grounds_of_source ON grounds (source) WHERE source IS NOT NULL;
CREATE INDEX grounds_of_action ON grounds (action) WHERE action IS NOT NULL;
CREATE INDEX grounds_on_message ON grounds (message) WHERE message IS NOT NULL;
CREATE INDEX grounds_on_item ON grounds (item) WHERE item IS NOT NULL;
CREATE INDEX grounds_on_digest ON grounds (digest) WHERE digest IS NOT NULL;

-- Its result quoted something that was deleted, and stays blank even if it is still to arrive.
ALTER TABLE action_details ADD withheld boolean NOT NULL DEFAULT false;

CREATE FUNCTION lose_ground() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM sources WHERE id = OLD.source;
    UPDATE action_details SET withheld = true, result = '[deleted]' WHERE action = OLD.action;
    RETURN NULL;
END $$;
CREATE TRIGGER lost AFTER DELETE ON grounds FOR EACH ROW EXECUTE FUNCTION lose_ground();

CREATE FUNCTION lose_source() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM mind WHERE id = OLD.item AND NOT EXISTS (SELECT FROM sources WHERE item = OLD.item);
    RETURN NULL;
END $$;
CREATE TRIGGER lost AFTER DELETE ON sources FOR EACH ROW EXECUTE FUNCTION lose_source();

-- Learning that is still to do. A row goes in the transaction that applies its result.
CREATE TABLE studies (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind text NOT NULL,
    -- A turn, a sitting, or else the installation.
    subject uuid NOT NULL,
    added timestamptz NOT NULL DEFAULT clock_timestamp(),
    due timestamptz NOT NULL DEFAULT clock_timestamp(),
    tries int NOT NULL DEFAULT 0,
    UNIQUE (kind, subject)
);

ALTER TABLE owner
    ADD learning boolean NOT NULL DEFAULT true,
    ADD journal boolean NOT NULL DEFAULT true,
    ADD last_night timestamptz NOT NULL DEFAULT now();
