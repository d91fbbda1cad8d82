-- A file's place among those of its call, so that a call that is run again adds none twice.
ALTER TABLE files ADD position int;
CREATE UNIQUE INDEX files_once ON files (action, position);

-- The files that the owner attached to a message. An upload goes with the last message that has it.
CREATE TABLE attachments (
    message bigint REFERENCES messages ON DELETE CASCADE,
    file bigint REFERENCES files ON DELETE CASCADE,
    PRIMARY KEY (message, file)
);
CREATE INDEX attachments_of_file ON attachments (file);

CREATE FUNCTION drop_upload() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM files WHERE id = OLD.file AND turn IS NULL
    AND NOT EXISTS (SELECT FROM attachments WHERE file = OLD.file);
    RETURN NULL;
END $$;
CREATE TRIGGER detached AFTER DELETE ON attachments FOR EACH ROW EXECUTE FUNCTION drop_upload();

CREATE TABLE readings (
    file bigint PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    text text NOT NULL,
    picture bytea,
    -- Why the text is missing, or stops short.
    problem text NOT NULL,
    -- Set if the problem may pass, so that the file is read anew after this.
    expires timestamptz
);

-- What a later turn read of a file goes with the file.
CREATE FUNCTION unquote_files() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM gone) THEN
        UPDATE action_details SET result = '[deleted]' FROM actions
        WHERE actions.id = action AND tool = 'inspect_file'
        AND substring(result FROM '^File ([0-9]{1,18})\M')::bigint IN (SELECT file FROM gone);
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER deleted AFTER DELETE ON readings
    REFERENCING OLD TABLE AS gone EXECUTE FUNCTION unquote_files();
