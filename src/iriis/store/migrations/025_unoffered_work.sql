-- Whether it has been written to since its last offer. If so, applying that does not close it.
ALTER TABLE workspaces ADD unoffered boolean NOT NULL DEFAULT false;
