-- `source` is a digest of the provider's address and key, so changing either starts afresh.
CREATE TABLE model_health (
    model text NOT NULL,
    source text NOT NULL,
    first_token_seconds double precision,
    measured_at timestamptz,
    resting_until timestamptz,
    retired boolean NOT NULL DEFAULT false,
    failure text,
    error text,
    token_limit int,
    image_limit int,
    limited_at timestamptz,
    PRIMARY KEY (model, source)
);

CREATE TABLE model_calls (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT now(),
    model text NOT NULL,
    purpose text NOT NULL,
    -- No foreign key: what was spent stays counted when its conversation is deleted.
    turn uuid,
    input_tokens int NOT NULL,
    output_tokens int NOT NULL,
    estimated boolean NOT NULL
);
CREATE INDEX ON model_calls (at);

-- One row at most. Until that time, the local model is kept free for the owner.
CREATE TABLE local_model_claim (
    single boolean PRIMARY KEY DEFAULT true CHECK (single),
    until timestamptz NOT NULL
);
