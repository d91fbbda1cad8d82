from iriis.store.database import migration_files

SAMPLED = "SELECT array_agg(attname) FROM pg_stats s WHERE s::text LIKE '%quokka%'"


async def test_the_planner_keeps_no_sample_of_what_was_said(db):
    await db.execute(
        """
        INSERT INTO conversations (name) VALUES ('main');
        INSERT INTO messages (conversation, role, text, created, placed)
        SELECT id, 'user', 'My quokka, ' || n, now(), now()
        FROM conversations, generate_series(1, 3) n;
        ALTER TABLE messages ALTER text SET STATISTICS -1;  -- As in an older database.
        ANALYZE messages
        """
    )
    assert await db.fetchval(SAMPLED) == ["text"]
    await db.execute(migration_files()[30].read_text())
    await db.execute("ANALYZE messages")
    assert await db.fetchval(SAMPLED) is None
