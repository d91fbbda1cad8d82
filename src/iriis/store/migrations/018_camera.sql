CREATE TABLE instruments (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    name text NOT NULL,
    unit text NOT NULL DEFAULT '',
    minimum float8,
    maximum float8,
    low float8,
    high float8,
    created timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE TABLE procedures (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    title text NOT NULL,
    -- [{instruction, criteria, instrument}]
    steps jsonb NOT NULL,
    created timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- One time through a procedure. It has a copy, so an edit changes no record of the past.
CREATE TABLE runs (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    title text NOT NULL,
    steps jsonb NOT NULL,
    step int NOT NULL DEFAULT 0,
    streak int NOT NULL DEFAULT 0,
    -- When the last verdict on a step came.
    judged timestamptz,
    -- When this step came up. A picture from before then says nothing of it.
    since timestamptz NOT NULL DEFAULT clock_timestamp(),
    began timestamptz NOT NULL DEFAULT clock_timestamp(),
    ended timestamptz
);

CREATE TABLE run_steps (
    run uuid REFERENCES runs ON DELETE CASCADE,
    step int,
    -- 'seen' by the model twice in a row, called 'done' by the owner, or 'skipped'.
    how text NOT NULL,
    note text NOT NULL DEFAULT '',
    photo bytea,
    at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (run, step)
);

-- One use of a camera, which outlasts a dropped socket.
CREATE TABLE cameras (
    id uuid PRIMARY KEY,
    conversation text NOT NULL,
    began timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- The socket that has the frames, which keeps `open_until` ahead while it lives.
    peer uuid NOT NULL,
    open_until timestamptz NOT NULL,
    goal text NOT NULL DEFAULT '',
    coach boolean NOT NULL DEFAULT false,
    notice boolean NOT NULL DEFAULT false,
    instrument uuid REFERENCES instruments ON DELETE SET NULL,
    run uuid REFERENCES runs ON DELETE SET NULL,
    events int NOT NULL DEFAULT 0
);

CREATE TABLE measurements (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    camera uuid REFERENCES cameras ON DELETE SET NULL,
    run uuid REFERENCES runs ON DELETE CASCADE,
    step int,
    instrument uuid REFERENCES instruments ON DELETE SET NULL,
    name text NOT NULL,
    value float8 NOT NULL,
    unit text NOT NULL,
    source text NOT NULL,
    in_range boolean,
    at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX measurements_of_camera ON measurements (camera, id);
CREATE INDEX measurements_of_run ON measurements (run, id);

-- One picture shown to a model. It goes with the message or the call that asked for it.
CREATE TABLE looks (
    id uuid PRIMARY KEY,
    camera uuid NOT NULL REFERENCES cameras ON DELETE CASCADE,
    kind text NOT NULL,
    question text NOT NULL,
    status text NOT NULL DEFAULT 'waiting',
    turn uuid UNIQUE REFERENCES turns ON DELETE CASCADE,
    message bigint REFERENCES messages ON DELETE CASCADE,
    action text REFERENCES action_details ON DELETE CASCADE,
    picture bytea,
    percept jsonb,
    verdict jsonb,
    problem text NOT NULL DEFAULT '',
    created timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX looks_of_camera ON looks (camera, created);
CREATE INDEX looks_of_message ON looks (message);
CREATE INDEX looks_of_action ON looks (action);
CREATE INDEX open_looks ON looks (camera) WHERE status IN ('waiting', 'ready');

-- On their way to a camera's sockets, which other processes may hold.
CREATE TABLE camera_events (
    camera uuid REFERENCES cameras ON DELETE CASCADE,
    number int,
    -- The one socket that it is for, if not for all.
    peer uuid,
    look uuid REFERENCES looks ON DELETE CASCADE,
    data jsonb NOT NULL,
    created timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (camera, number)
);
CREATE INDEX camera_events_of_look ON camera_events (look);
