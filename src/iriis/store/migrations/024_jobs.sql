-- One run of a flow.
CREATE TABLE jobs (
    id uuid PRIMARY KEY,
    -- As `expert/name`.
    flow text NOT NULL,
    -- Not jsonb, here or below: a replay must see the keys in their first order.
    input json,
    -- The name of the conversation that it reports to.
    conversation text NOT NULL,
    -- The experts that led to its start, and the mode of the work that they served.
    callers text[] NOT NULL,
    behalf text NOT NULL,
    -- It has been given text that someone other than the owner may have written.
    outside boolean NOT NULL,
    status text NOT NULL,
    -- Only the attempt that took the latest number may write.
    fence int NOT NULL,
    due timestamptz,
    result json,
    -- Why it is parked, and the effect that the owner has to decide about.
    problem text,
    doubt uuid,
    created timestamptz NOT NULL,
    updated timestamptz NOT NULL
);
CREATE INDEX jobs_open ON jobs (flow) WHERE status IN ('running', 'waiting', 'parked');
CREATE INDEX jobs_in_order ON jobs (created, id);

-- The journal.
CREATE TABLE job_steps (
    id uuid PRIMARY KEY,
    job uuid NOT NULL REFERENCES jobs ON DELETE CASCADE,
    -- Null from a resume until the flow comes to this step again.
    place int,
    kind text NOT NULL,
    name text NOT NULL,
    fingerprint text NOT NULL,
    -- Of an effect, a digest of its tool and arguments alone.
    call text,
    status text NOT NULL,
    result json,
    due timestamptz,
    -- The delegation that does it.
    work uuid,
    -- The owner allows another effect of its name in its stead.
    waived boolean NOT NULL,
    started timestamptz NOT NULL,
    ended timestamptz,
    UNIQUE (job, place)
);

-- Those that no step has taken yet.
CREATE TABLE job_signals (
    number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    job uuid NOT NULL REFERENCES jobs ON DELETE CASCADE,
    name text NOT NULL,
    payload json,
    outside boolean NOT NULL,
    created timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX job_signals_in_order ON job_signals (job, name, number);

-- So that a signal sent again reaches nobody, not even a job that has begun since.
CREATE TABLE sent_signals (
    id uuid PRIMARY KEY,
    jobs uuid[] NOT NULL
);
