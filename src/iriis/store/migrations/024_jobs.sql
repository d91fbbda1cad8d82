-- One run of a flow.
CREATE TABLE jobs (
    id uuid PRIMARY KEY,
    -- As `expert/name`.
    flow text NOT NULL,
    -- Not jsonb, here or below: a replay must see the keys in their first order.
    input json,
    -- The name of the conversation that it reports to.
    conversation text NOT NULL,
    -- The experts that led to its start, and the mode whose limits it keeps to.
    callers text[] NOT NULL,
    behalf text NOT NULL,
    -- Someone other than the owner may have written its input, or a signal that it took.
    outside boolean NOT NULL,
    status text NOT NULL,
    -- Only the attempt that took the latest number may write.
    fence int NOT NULL,
    -- When its wait ends. Once the job is over, it is set until the owner has been told.
    due timestamptz,
    result json,
    -- Why it is parked, and the effect that the owner has to decide about.
    problem text,
    doubt uuid,
    created timestamptz NOT NULL,
    updated timestamptz NOT NULL
);
CREATE INDEX jobs_open ON jobs (flow) WHERE status IN ('running', 'waiting', 'parked');
CREATE INDEX jobs_due ON jobs (due) WHERE due IS NOT NULL;
CREATE INDEX jobs_in_order ON jobs (created, id);

-- The journal.
CREATE TABLE job_steps (
    -- Also the id of the delegation that does it, if one does.
    id uuid PRIMARY KEY,
    job uuid NOT NULL REFERENCES jobs ON DELETE CASCADE,
    -- Null from a resume until the flow comes to this step again.
    place int,
    kind text NOT NULL,
    name text NOT NULL,
    -- Empty once the step is void, and no replay may find it.
    fingerprint text NOT NULL,
    -- Of an effect, a digest of its tool and arguments alone.
    call text,
    status text NOT NULL,
    result json,
    due timestamptz,
    -- The owner allows another effect of its name in its stead.
    waived boolean NOT NULL,
    started timestamptz NOT NULL,
    ended timestamptz,
    UNIQUE (job, place)
);
CREATE INDEX job_steps_waiting ON job_steps (job) WHERE status = 'waiting';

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
