CREATE TABLE files (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- A tool's file goes when the turn that called the tool does.
    turn uuid REFERENCES turns ON DELETE CASCADE,
    action text,
    name text NOT NULL,
    media_type text NOT NULL,
    content bytea NOT NULL,
    created timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX files_of_turn ON files (turn);

-- Uncompressed, so that substring() reads only the range that was asked for.
ALTER TABLE files ALTER content SET STORAGE EXTERNAL;
