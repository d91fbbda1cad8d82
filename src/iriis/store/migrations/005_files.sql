CREATE TABLE files (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    turn uuid REFERENCES turns ON DELETE CASCADE,
    -- A tool's file is erased with the rest of its result, and cannot arrive after that.
    action text REFERENCES action_details ON DELETE CASCADE,
    name text NOT NULL,
    media_type text NOT NULL,
    content bytea NOT NULL,
    created timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX files_of_turn ON files (turn);
CREATE INDEX files_of_action ON files (action);

-- Uncompressed, so that substring() reads only the range that was asked for.
ALTER TABLE files ALTER content SET STORAGE EXTERNAL;
