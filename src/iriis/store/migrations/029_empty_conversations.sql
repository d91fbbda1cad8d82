-- A conversation may have no message yet, and a cursor cannot hold an infinite time.
ALTER TABLE conversations ALTER updated SET DEFAULT '1900-01-01 00:00+00';
UPDATE conversations SET updated = now() WHERE updated = '-infinity' AND NOT hidden;
