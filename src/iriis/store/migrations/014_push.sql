-- The key that signs every Web Push. Subscriptions are bound to it, so it is made only once.
CREATE TABLE vapid (
    one boolean PRIMARY KEY DEFAULT true CHECK (one),
    private_key text NOT NULL
);

CREATE TABLE push_subscriptions (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    -- The key of the device. Null for a key of IRIIS_KEYS, which has no row.
    key uuid REFERENCES keys ON DELETE CASCADE,
    name text NOT NULL,
    -- The address at which the device had opened the app.
    origin text,
    endpoint text NOT NULL UNIQUE,
    p256dh bytea NOT NULL,
    auth bytea NOT NULL,
    created timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE FUNCTION end_subscriptions() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM push_subscriptions WHERE key = NEW.id;
    RETURN NULL;
END $$;

CREATE TRIGGER revoked_devices_get_no_push AFTER UPDATE OF revoked ON keys
FOR EACH ROW WHEN (NEW.revoked IS NOT NULL) EXECUTE FUNCTION end_subscriptions();

ALTER TABLE sends
    -- When a try last ended, and when the service took it.
    ADD tried timestamptz,
    ADD accepted timestamptz;

CREATE INDEX deliveries_by_time ON deliveries (created, id);
CREATE INDEX sends_by_target ON sends (channel, target, tried) WHERE tried IS NOT NULL;
