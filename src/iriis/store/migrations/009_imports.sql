-- The ids that imported messages had in their export. One outlives its message, so that importing
-- again does not bring back what the owner deleted.
CREATE TABLE imported_messages (
    conversation uuid REFERENCES conversations ON DELETE CASCADE,
    key text,
    PRIMARY KEY (conversation, key)
);

CREATE INDEX sources_imported ON sources (occasion) WHERE origin = 'import';
