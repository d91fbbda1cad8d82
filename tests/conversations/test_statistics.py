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


async def test_nor_of_a_call_that_was_relayed(db):
    await db.execute(
        """
        INSERT INTO desktop_requests (id, session, request, answer)
        SELECT gen_random_uuid(), gen_random_uuid(), 'Who?', 'Dana.' FROM generate_series(1, 3);
        ANALYZE desktop_requests
        """
    )
    sampled = await db.fetch("SELECT attname FROM pg_stats WHERE tablename = 'desktop_requests'")
    assert {row[0] for row in sampled} == {"id", "session", "wanted"}


async def test_one_who_is_no_superuser_can_run_those_migrations(db):
    async with db.acquire() as connection:
        await connection.execute(
            """
            BEGIN;
            CREATE ROLE tenant;
            DO $$ DECLARE name text; BEGIN
                FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' LOOP
                    EXECUTE format('ALTER TABLE %I OWNER TO tenant', name);
                END LOOP;
            END $$;
            SET LOCAL ROLE tenant;
            ALTER TABLE messages ALTER text SET STATISTICS -1
            """
        )
        try:
            for number in (30, 32):
                await connection.execute(migration_files()[number].read_text())
            target = "SELECT attstattarget FROM pg_attribute WHERE attname = 'text' AND attrelid = "
            assert await connection.fetchval(f"{target} 'messages'::regclass") == 0
        finally:
            await connection.execute("ROLLBACK")
