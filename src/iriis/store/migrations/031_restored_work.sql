-- Work that came back from a backup, and that the Iriis which made the backup may have gone on with.
CREATE TABLE restored_work (
    -- A job, or the first turn of a request or of a task's run, which may be yet to begin.
    id uuid PRIMARY KEY
);
