-- The search index. Triggers write the words, so they are there at once, whoever adds the row.
-- A null vector is work for the embedder. No row is shared between texts, so writers never meet,
-- and counts of words are made when they are asked for, so nothing outlives a deletion.
DO $$
BEGIN
    CREATE EXTENSION IF NOT EXISTS vector;
    PERFORM 'halfvec'::regtype;
EXCEPTION WHEN OTHERS THEN
    RAISE EXCEPTION 'This Postgres has no usable pgvector (%). Install pgvector 0.7 or later on '
        'its server, and as a superuser run CREATE EXTENSION vector in this database (or ALTER '
        'EXTENSION vector UPDATE). Or unset DATABASE_URL to use the embedded Postgres.', SQLERRM;
END $$;

-- A text's words in order, without case, accents or the commonest English ones, as English stems.
-- Chinese, Japanese, Korean and Thai count by characters and their pairs, as spaces say too little.
-- The ranges are spelled out because what counts as a letter would depend on the server's locale.
CREATE FUNCTION search_terms(said text) RETURNS text[] LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    unspaced constant text := '[\u0e00-\u0eff\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3]';
    gap constant text := '[^a-z0-9\u00df-\u00f6\u00f8-\u02af\u0370-\u0588\u05d0-\u05f2'
        '\u0620-\u0669\u066e-\u06d3\u06d5-\u0963\u0966-\u1fff]+';
    plain text := lower(said);
    characters text[] := '{}';
BEGIN
    IF octet_length(plain) > length(plain) THEN
        plain := regexp_replace(
            normalize(said, NFKD), '[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u064b-\u0652]', '', 'g');
        plain := replace(lower(normalize(plain, NFC)), U&'\00df', 'ss');
        characters := ARRAY(
            SELECT term FROM (
                SELECT one, one || lead(one) OVER (ORDER BY place) AS pair
                FROM string_to_table(plain, NULL) WITH ORDINALITY AS spelled (one, place)
                WHERE plain ~ unspaced
            ) pairs, unnest(ARRAY[one, pair]) term
            WHERE term ~ ('^' || unspaced || '+$'));
        plain := regexp_replace(plain, unspaced, ' ', 'g');
    END IF;
    RETURN ARRAY(
        SELECT stem FROM regexp_split_to_table(plain, gap) word,
            unnest(ts_lexize('english_stem', left(word, 40))) stem
    ) || characters;
END $$;

-- The models read only so much, so a long message is searched in parts. Each part starts 600
-- characters after the last and overlaps the next, which keeps a word that is cut whole in one.
CREATE FUNCTION passage(said text, part int) RETURNS text LANGUAGE sql IMMUTABLE STRICT AS $$
    SELECT regexp_replace(
        regexp_replace(substr(said, part * 600 + 1, 700),
            CASE WHEN part > 0 THEN '^\S{1,25}\s' ELSE '^' END, ''),
        CASE WHEN substr(said, part * 600 + 701, 1) <> '' THEN '\s\S{1,25}$' ELSE '$' END, '')
$$;

-- A changed text gets new rows, so a vector that was being made for the old one finds no place.
CREATE TABLE passages (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    message bigint NOT NULL REFERENCES messages ON DELETE CASCADE,
    part int NOT NULL,
    conversation uuid NOT NULL,
    created timestamptz NOT NULL,
    terms text[] NOT NULL
);
CREATE INDEX passages_of_message ON passages (message);
CREATE INDEX passages_of_conversation ON passages (conversation);
-- The insert that fills the pending list has to empty it, and a reply may be waiting on that one.
CREATE INDEX passages_by_terms ON passages USING gin (terms) WITH (gin_pending_list_limit = 64);
-- The planner's statistics would keep words after their message is gone.
ALTER TABLE passages ALTER terms SET STATISTICS 0;

-- These are compared one by one, which is exact under any filter, and quick enough for a search.
CREATE TABLE passage_vectors (
    passage bigint PRIMARY KEY REFERENCES passages ON DELETE CASCADE,
    conversation uuid NOT NULL,
    created timestamptz NOT NULL,
    vector halfvec(384)
);
CREATE INDEX passage_vectors_of_conversation ON passage_vectors (conversation, created);
CREATE INDEX passage_vectors_due ON passage_vectors (created, passage) WHERE vector IS NULL;

CREATE FUNCTION index_message(said messages) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH added AS (
        INSERT INTO passages (message, part, conversation, created, terms)
        SELECT said.id, part, said.conversation, said.created, search_terms(passage(said.text, part))
        FROM generate_series(0, greatest(length(said.text) - 101, 0) / 600) part
        WHERE said.text <> '' AND NOT (SELECT hidden FROM conversations WHERE id = said.conversation)
        RETURNING id, conversation, created
    )
    INSERT INTO passage_vectors SELECT * FROM added;
END $$;

CREATE FUNCTION follow_message() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'UPDATE' THEN
        DELETE FROM passages WHERE message = OLD.id;
    END IF;
    PERFORM index_message(NEW);
    RETURN NULL;
END $$;
CREATE TRIGGER indexed AFTER INSERT ON messages FOR EACH ROW EXECUTE FUNCTION follow_message();
CREATE TRIGGER reindexed AFTER UPDATE OF text, created ON messages FOR EACH ROW
    WHEN ((OLD.text, OLD.created) <> (NEW.text, NEW.created)) EXECUTE FUNCTION follow_message();

-- Only active items are indexed. Their other rows hang on this one.
CREATE TABLE item_vectors (
    item bigint PRIMARY KEY REFERENCES mind ON DELETE CASCADE,
    vector halfvec(384)
);
CREATE INDEX item_vectors_due ON item_vectors (item) WHERE vector IS NULL;

-- One bit for each dimension: small enough to read all of them before each reply.
CREATE TABLE item_signs (
    item bigint PRIMARY KEY REFERENCES item_vectors ON DELETE CASCADE,
    signs bit(384) NOT NULL,
    kind text NOT NULL
);

-- A row for each word, so that a reply can read just the latest items of a common one.
CREATE TABLE item_terms (
    item bigint REFERENCES item_vectors ON DELETE CASCADE,
    -- BM25's factor for the word's count and the item's length, taking ten words as usual.
    weight real NOT NULL,
    term text COLLATE "C",
    kind text NOT NULL,
    PRIMARY KEY (term, item) INCLUDE (weight, kind)
);
CREATE INDEX item_terms_of_item ON item_terms (item);
ALTER TABLE item_terms ALTER term SET STATISTICS 0;

CREATE FUNCTION index_item(known mind) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    terms constant text[] := search_terms(known.text);
BEGIN
    INSERT INTO item_vectors VALUES (known.id);
    INSERT INTO item_terms
    SELECT known.id, count(*) * 2.2 / (count(*) + 0.72 + 0.048 * cardinality(terms)), term, known.kind
    FROM unnest(terms) term GROUP BY term;
END $$;

CREATE FUNCTION follow_item() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'UPDATE' THEN
        DELETE FROM item_vectors WHERE item = OLD.id;
    END IF;
    IF NEW.state = 'active' THEN
        PERFORM index_item(NEW);
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER indexed AFTER INSERT ON mind FOR EACH ROW EXECUTE FUNCTION follow_item();
CREATE TRIGGER reindexed AFTER UPDATE OF state, kind ON mind FOR EACH ROW
    WHEN ((OLD.state, OLD.kind) <> (NEW.state, NEW.kind)) EXECUTE FUNCTION follow_item();

SELECT count(index_message(messages)) FROM messages;
SELECT count(index_item(mind)) FROM mind WHERE state = 'active';
