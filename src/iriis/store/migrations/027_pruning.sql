-- Its events have been cut down to what a replayed stream needs.
ALTER TABLE turns ADD pruned boolean NOT NULL DEFAULT false;
CREATE INDEX turns_unpruned ON turns (created) WHERE status = 'closed' AND NOT pruned;
