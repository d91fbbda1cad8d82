-- One row for each time that Iriis is to ring or to remind. A repeat adds the next when it is due.
CREATE TABLE calls (
    id uuid PRIMARY KEY,
    kind text NOT NULL CHECK (kind IN ('call', 'reminder')),
    -- The id of the first of its repeats.
    series uuid NOT NULL,
    at timestamptz NOT NULL,
    reason text NOT NULL,
    opening text,
    repeat text,
    -- The zone in which `at` was worked out.
    zone text NOT NULL,
    source text NOT NULL,
    -- By name, since it outlives a deleted conversation.
    conversation text NOT NULL,
    -- The missed call that this is the second ring of.
    again uuid UNIQUE REFERENCES calls ON DELETE CASCADE,
    status text NOT NULL DEFAULT 'scheduled',
    late boolean NOT NULL DEFAULT false,
    created timestamptz NOT NULL DEFAULT clock_timestamp(),
    rang timestamptz,
    -- Also set by a call-back, which leaves the status as it was.
    answered timestamptz
);
CREATE INDEX calls_open ON calls (at, id) WHERE status IN ('scheduled', 'ringing');
CREATE INDEX calls_in_order ON calls (kind, at, id);
CREATE INDEX calls_of_series ON calls (series);
