CREATE TABLE manuals (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    file bigint NOT NULL UNIQUE REFERENCES files ON DELETE CASCADE,
    status text NOT NULL DEFAULT 'reading',
    -- How many of its passages can be searched so far.
    indexed int NOT NULL DEFAULT 0,
    -- Why it cannot be searched, or only in part.
    problem text NOT NULL DEFAULT '',
    created timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE TABLE manual_passages (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    manual uuid NOT NULL REFERENCES manuals ON DELETE CASCADE,
    -- The page, or the heading that it stands under.
    place text NOT NULL,
    text text NOT NULL,
    terms text[] COLLATE "C" NOT NULL
);
CREATE INDEX manual_passages_of_manual ON manual_passages (manual);
CREATE INDEX manual_passages_by_terms ON manual_passages USING gin (terms);
-- The planner's statistics would keep words after their manual is gone.
ALTER TABLE manual_passages
    ALTER place SET STATISTICS 0, ALTER text SET STATISTICS 0, ALTER terms SET STATISTICS 0;

-- Up to `most` passages that have all the terms. With a limit, the planner would try the table.
CREATE FUNCTION manual_passages_with(wanted text[], most int) RETURNS bigint[]
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN ARRAY(SELECT id FROM manual_passages WHERE terms @> wanted LIMIT most);
END $$;

-- A manual outlives the messages that attached its file.
CREATE OR REPLACE FUNCTION drop_upload() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM files WHERE id = OLD.file AND turn IS NULL
    AND NOT EXISTS (SELECT FROM attachments WHERE file = OLD.file)
    AND NOT EXISTS (SELECT FROM manuals WHERE file = OLD.file);
    RETURN NULL;
END $$;

-- What a turn found in a manual goes with the manual.
CREATE FUNCTION unquote_manual() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE action_details SET result = '[deleted]' FROM actions
    WHERE actions.id = action AND tool = 'search_manuals'
    AND strpos(result, '(file ' || OLD.file || ')') > 0;
    RETURN NULL;
END $$;
CREATE TRIGGER deleted AFTER DELETE ON manuals FOR EACH ROW EXECUTE FUNCTION unquote_manual();

CREATE INDEX measurements_of_instrument ON measurements (instrument, id);

-- A review of video, or the report of a run. Its result is its message, and it goes with that.
CREATE TABLE camera_jobs (
    id uuid PRIMARY KEY,
    kind text NOT NULL,
    status text NOT NULL DEFAULT 'running',
    conversation text NOT NULL,
    camera uuid REFERENCES cameras ON DELETE SET NULL,
    run uuid REFERENCES runs ON DELETE SET NULL,
    -- The clip that is reviewed, or the report that was made.
    file bigint REFERENCES files ON DELETE SET NULL,
    question text NOT NULL DEFAULT '',
    message bigint REFERENCES messages ON DELETE CASCADE,
    created timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX camera_jobs_of_message ON camera_jobs (message);
CREATE INDEX camera_jobs_of_file ON camera_jobs (file);

-- A camera's pictures, kept only until their review ends.
CREATE TABLE review_frames (
    job uuid REFERENCES camera_jobs ON DELETE CASCADE,
    number int,
    seconds float8 NOT NULL,
    picture bytea NOT NULL,
    PRIMARY KEY (job, number)
);

CREATE FUNCTION untell_job() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM camera_events
    WHERE camera = OLD.camera AND OLD.id::text IN (data ->> 'id', data ->> 'job');
    RETURN NULL;
END $$;
CREATE TRIGGER deleted AFTER DELETE ON camera_jobs FOR EACH ROW EXECUTE FUNCTION untell_job();
