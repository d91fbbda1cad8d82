-- The outbox. A row is committed together with whatever it tells of.
CREATE TABLE deliveries (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    kind text NOT NULL,
    title text NOT NULL,
    -- Its words are those of one of these, and it goes when they do.
    message bigint REFERENCES messages ON DELETE CASCADE,
    confirmation uuid REFERENCES confirmations ON DELETE CASCADE,
    text text,
    -- The call that it rings for, or that was missed.
    call uuid,
    -- Null for all of them.
    channels text[],
    created timestamptz NOT NULL DEFAULT clock_timestamp(),
    planned boolean NOT NULL DEFAULT false,
    -- It is no longer to be sent, and is to be taken back wherever it may have arrived.
    withdrawn boolean NOT NULL DEFAULT false
);
CREATE INDEX deliveries_of_message ON deliveries (message) WHERE message IS NOT NULL;
CREATE INDEX deliveries_of_question ON deliveries (confirmation) WHERE confirmation IS NOT NULL;
CREATE INDEX deliveries_of_call ON deliveries (call) WHERE call IS NOT NULL;
CREATE INDEX deliveries_unplanned ON deliveries (created) WHERE NOT planned;

-- One for each device, topic or chat that a delivery goes to.
CREATE TABLE sends (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    delivery uuid NOT NULL REFERENCES deliveries ON DELETE CASCADE,
    channel text NOT NULL,
    target text NOT NULL,
    status text NOT NULL DEFAULT 'pending'
        CHECK (status IN ('pending', 'sent', 'failed', 'withdrawing', 'withdrawn')),
    tries int NOT NULL DEFAULT 0,
    due timestamptz NOT NULL DEFAULT now(),
    error text,
    -- What the channel has noted of the parts that have gone out.
    parts text[] NOT NULL DEFAULT '{}',
    UNIQUE (delivery, channel, target)
);
CREATE INDEX sends_open ON sends (delivery) WHERE status IN ('pending', 'withdrawing');

ALTER TABLE turns
    -- Set if it came by a channel, which is then where its reply and its questions go.
    ADD channel text,
    -- Whoever streams it keeps this a little ahead.
    ADD watched_until timestamptz NOT NULL DEFAULT now() + interval '3 s';

-- For a message that is no turn's reply: the turns whose receipts and files it carries.
ALTER TABLE messages ADD work uuid[];
