"""Counts the rows that Postgres reads, which unlike a time is the same on any machine."""

import json

from iriis.store import confirmations, conversations, ledger, messages, overviews, turns

FILL = """
    INSERT INTO conversations (name) VALUES ('long');
    INSERT INTO conversations (name) SELECT 'short' || n FROM generate_series(1, 500) n;
    INSERT INTO turns (id, conversation, number, status)
    SELECT gen_random_uuid(), id, n, CASE n WHEN 5000 THEN 'running' ELSE 'closed' END
    FROM conversations, generate_series(1, CASE name WHEN 'long' THEN 5000 ELSE 1 END) n;
    INSERT INTO messages (conversation, turn, role, text, created, placed)
    SELECT conversation, id, role, 'Hello.', created, created
    FROM turns, unnest('{user,assistant}'::text[]) role ORDER BY created, role DESC;
    INSERT INTO actions (id, conversation, turn, step, position, tool, tier, effect, outside)
    SELECT id, conversation, id, 0, 0, 'get_time', 'auto', 'read', false FROM turns;
    INSERT INTO action_details SELECT id, turn, '{}' FROM actions;
    INSERT INTO ledger SELECT id, 'succeeded' FROM actions;
    INSERT INTO files (turn, name, media_type, content) SELECT id, 'a', 'a/b', '' FROM turns;
    INSERT INTO confirmations (action, turn, question, expires, status)
    SELECT id, turn, '?', now(), 'approved' FROM actions;
"""


class Counting:
    """Stands where the database does, and notes the most rows that any part of a plan read."""

    def __init__(self, connection):
        self._connection = connection
        self.most = (0, "")

    def __getattr__(self, method):
        async def run(query, *arguments):
            explain = f"EXPLAIN (ANALYZE, FORMAT JSON) {query}"
            [plan] = await self._connection.fetchval(explain, *arguments)
            self.most = max(self.most, (rows_read(plan["Plan"]), json.dumps(plan)))
            return await getattr(self._connection, method)(query, *arguments)

        return run


def rows_read(node):
    own = (node["Actual Rows"] + node.get("Rows Removed by Filter", 0)) * node["Actual Loops"]
    return max([own, *map(rows_read, node.get("Plans", []))])


async def test_nothing_reads_the_whole_of_a_long_conversation(db):
    await db.execute(FILL)
    turn, long = await db.fetchrow("SELECT id, conversation FROM turns WHERE status = 'running'")
    last = await messages.locate(db, (await messages.newest(db, "long", None, 1)).items[0].id)
    await conversations.set_summary_due(db, long, last.id)
    reads = {
        "page": lambda db: messages.newest(db, "long", None, 50),
        "list": lambda db: overviews.latest(db, None, 50),
        "state": lambda db: overviews.pulse(db, "long"),
        "questions": lambda db: confirmations.open_in(db, "long"),
        "turn": lambda db: turns.read(db, turn),
        "history": lambda db: conversations.history(db, long, turn),
        "history so far": lambda db: conversations.history(db, long),
        "writes": lambda db: ledger.writes_done(db, long, 40),
        "fold": lambda db: conversations.next_fold(db, long),
        "link": lambda db: conversations.sources_of(db, last, "example.com"),
    }
    for statistics in ("none", "fresh"):
        for name, read in reads.items():
            await read(counting := Counting(db))
            assert counting.most[0] < 1000, (name, statistics, counting.most[1])
        await db.execute("ANALYZE")
