-- The ids under which other programs have made a task or a call. They hold no words, and outlive
-- what they made, so that a late retry still does nothing.
CREATE TABLE creations (id uuid PRIMARY KEY, made uuid NOT NULL);
