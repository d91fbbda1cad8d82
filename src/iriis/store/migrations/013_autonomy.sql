ALTER TABLE owner
    ADD autonomy boolean NOT NULL DEFAULT false,
    ADD rest_from time NOT NULL DEFAULT '22:00',
    ADD rest_until time NOT NULL DEFAULT '08:00',
    ADD daily_tokens int NOT NULL DEFAULT 100000,
    ADD daily_reach_outs int NOT NULL DEFAULT 3,
    -- Why it has stopped waking, until a model works again.
    ADD halted text;

CREATE TABLE projects (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind text NOT NULL CHECK (kind IN ('project', 'hobby')),
    title text NOT NULL,
    -- Who began it: `owner` or `autonomy`.
    source text NOT NULL,
    active boolean NOT NULL DEFAULT true,
    created timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX projects_by_title ON projects (lower(title));

-- Each time that Iriis thought on its own. The first of a day is its plan.
CREATE TABLE wakes (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- The wake before it, so that two attempts cannot both follow one.
    follows bigint NOT NULL UNIQUE,
    at timestamptz NOT NULL,
    thought text NOT NULL,
    action text NOT NULL,
    detail text NOT NULL,
    -- Why the action was not carried out. Null if it was.
    withheld text,
    -- How long it chose to sleep.
    minutes int NOT NULL,
    -- The call or the task that it made.
    made uuid,
    project bigint REFERENCES projects ON DELETE SET NULL
);
CREATE INDEX wakes_in_order ON wakes (at);
CREATE INDEX wakes_of_project ON wakes (project) WHERE project IS NOT NULL;

-- A wake's words may quote anything that it was shown.
ALTER TABLE grounds
    ADD wake bigint REFERENCES wakes ON DELETE CASCADE,
    DROP CONSTRAINT grounds_check,
    ADD CHECK (num_nonnulls(source, action, wake) = 1 AND num_nonnulls(message, item, digest) = 1);
CREATE INDEX grounds_of_wake ON grounds (wake) WHERE wake IS NOT NULL;

CREATE FUNCTION blank_wake() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE wakes SET thought = '[deleted]', detail = '' WHERE id = OLD.wake;
    RETURN NULL;
END $$;
CREATE TRIGGER blanked AFTER DELETE ON grounds
    FOR EACH ROW WHEN (OLD.wake IS NOT NULL) EXECUTE FUNCTION blank_wake();

CREATE INDEX turns_by_time ON turns (created) WHERE mode = 'chat';
